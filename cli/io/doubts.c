#include "io/doubts.h"

/* A spreadsheet keeps 15 digits, and may print zeros for the rest. One long number that goes on
 * past them clears the file. A round one, such as 10^18, is no evidence either way. */
static void observe_rounding(cli_doubts *doubts, uint64_t value, cli_place place)
{
    static const uint64_t SIXTEEN_DIGITS = UINT64_C(1000000000000000);
    uint64_t n_lost = 0;
    for (; value >= SIXTEEN_DIGITS; value /= 10, n_lost++)
        doubts->is_not_rounded |= value % 10 != 0;
    if (n_lost == 0 || value % 10000 == 0)
        return;
    if (doubts->n_lost_digits == 0)
        doubts->first_rounded = place;
    doubts->n_lost_digits += n_lost;
}

/* "12,034" on every line may be one column. Without a group that starts with 0, which nobody would
 * write as a cell beside unpadded ones, it is two. */
static void observe_grouping(cli_doubts *doubts, cli_span cell, cli_place place)
{
    const size_t length = cli_span_length(cell);
    const bool is_padded = *cell.start == '0';
    if (place.column == 1 ? length > 3 || is_padded : length != 3)
        doubts->is_not_grouped = true;
    else if (is_padded && !doubts->first_padded_group.line)
        doubts->first_padded_group = place;
}

void cli_doubts_observe(cli_doubts *doubts, cli_span cell, uint64_t value, cli_place place,
                        uint64_t row)
{
    if (place.column == 1) {
        if (row == 0)
            doubts->counter_start = value;
        doubts->is_not_counter |= doubts->counter_start > 1 || value != doubts->counter_start + row;
    }
    if (doubts->is_not_rounded && doubts->is_not_grouped)
        return;
    if (cli_starts_with(cell, "0x") || cli_starts_with(cell, "0X")) {
        doubts->is_not_grouped = true;
        return;
    }
    observe_rounding(doubts, value, place);
    observe_grouping(doubts, cell, place);
}

cli_status cli_doubts_settle(const cli_doubts *doubts, const cli_source *source, const char *name)
{
    enum {
        TOO_MANY_ZEROS = 6 /* once in a million by chance, and more than one number can lose */
    };
    if (source->as_written)
        return CLI_OK;
    if (!doubts->is_not_rounded && doubts->n_lost_digits >= TOO_MANY_ZEROS)
        return cli_fail(CLI_BAD_INPUT,
                        CLI_PLACE
                        "this and every other long number has only zeros after its 15th "
                        "digit, as a spreadsheet rounds them; export them as text, or pass "
                        "--as-written if they are exact",
                        name, doubts->first_rounded.line, doubts->first_rounded.column);
    if (!doubts->is_not_grouped && doubts->first_padded_group.line)
        return cli_fail(CLI_BAD_INPUT,
                        CLI_PLACE "every line reads as one number with thousands separators; write "
                                  "plain digits, or pass --as-written if these are separate cells",
                        name, doubts->first_padded_group.line, doubts->first_padded_group.column);
    return CLI_OK;
}
