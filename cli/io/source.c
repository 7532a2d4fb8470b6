#include "io/source.h"

#include <inttypes.h>

cli_source cli_source_of(const cli_arguments *arguments)
{
    return (cli_source){
        .path = arguments->input,
        .format = arguments->input_format,
        .values = CLI_VALUES_FIELD,
        .columns = arguments->columns,
        .columns_rule = "--columns says",
        .skip_rows = arguments->skip_rows,
        .as_written = arguments->as_written,
        .memory_limit = arguments->memory ? 0 : 32 * CLI_MIB,
    };
}

const char *cli_too_large(cli_values values)
{
    if (values == CLI_VALUES_FIELD)
        return "is not a field element: it must be below p = 18446744069414584321";
    return values == CLI_VALUES_U32 ? "does not fit in 32 bits" : "does not fit in 64 bits";
}

cli_status cli_check_shape(const cli_source *source, const char *name, cli_shape shape,
                           const char *hint)
{
    const char *rows = source->digests ? "leaves" : "rows";
    if (shape.rows == 0 && source->may_be_empty)
        return CLI_OK;
    if (shape.rows == 0 || shape.columns == 0)
        return cli_fail(CLI_BAD_INPUT, "%s is empty: it has 0 %s%s", name,
                        shape.rows ? "columns" : rows, hint);
    if (shape.columns > GOLDLEAF_MAX_COLUMNS)
        return cli_fail(CLI_BAD_INPUT, "%s has %" PRIu64 " columns, above the limit of %" PRIu64,
                        name, shape.columns, GOLDLEAF_MAX_COLUMNS);
    if (source->columns && shape.columns != source->columns)
        return cli_fail(CLI_BAD_INPUT, "%s has %" PRIu64 " column%s, where %s %" PRIu64, name,
                        shape.columns, shape.columns == 1 ? "" : "s", source->columns_rule,
                        source->columns);
    if (source->power_of_two && shape.rows > GOLDLEAF_MAX_ROWS)
        return cli_fail(CLI_BAD_INPUT, "%s has %" PRIu64 " %s, above the limit of 2^32", name,
                        shape.rows, rows);
    if (source->power_of_two && (shape.rows & (shape.rows - 1)))
        return cli_fail(CLI_BAD_INPUT, "%s has %" PRIu64 " %s, which is not a power of two%s", name,
                        shape.rows, rows, hint);
    return CLI_OK;
}
