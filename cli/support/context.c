#include "support/context.h"

#include <inttypes.h>

static bool show_progress(void *label, double fraction)
{
    cli_progress_show(label, fraction);
    return true;
}

cli_status cli_context_create(goldleaf_context **context, const cli_arguments *arguments,
                              const char *label)
{
    const goldleaf_context_options options = {
        .device = arguments->device,
        .isa = arguments->isa,
        .threads = (uint32_t)arguments->threads,
        .cuda_index = (uint32_t)arguments->cuda_index,
        .group_size = (uint32_t)arguments->group_size,
    };
    const goldleaf_status created = goldleaf_context_create(context, &options);
    const cli_status status = cli_check(*context, created);
    if (status != CLI_OK) {
        goldleaf_context_destroy(*context);
        *context = NULL;
    } else if (label) {
        goldleaf_context_set_progress(*context, show_progress, (void *)label);
    }
    return status;
}

cli_status cli_with_context(const cli_arguments *arguments, const char *label,
                            cli_status (*work)(goldleaf_context *, const cli_arguments *))
{
    goldleaf_context *context = NULL;
    CLI_TRY(cli_context_create(&context, arguments, label));
    const cli_status status = work(context, arguments);
    goldleaf_context_destroy(context);
    return status;
}

uint32_t cli_thread_count(const goldleaf_context *context)
{
    goldleaf_context_info info;
    goldleaf_context_describe(context, &info);
    return info.threads;
}

cli_status cli_check_blowup(uint64_t rows, uint64_t blowup)
{
    if (rows > GOLDLEAF_MAX_ROWS / blowup)
        return cli_fail(CLI_BAD_INPUT,
                        "%" PRIu64 " rows x --blowup %" PRIu64 " is above the limit of 2^32 rows",
                        rows, blowup);
    return CLI_OK;
}

cli_status cli_check(const goldleaf_context *context, goldleaf_status status)
{
    cli_progress_clear();
    if (status == GOLDLEAF_OK)
        return CLI_OK;
    const char *cause = goldleaf_context_message(context);
    if (status == GOLDLEAF_ERROR_PROOF)
        return cli_fail(CLI_NOT_VALID, CLI_INVALID "%s", cause);
    return cli_fail(status == GOLDLEAF_ERROR_ARGUMENT ? CLI_BAD_INPUT : CLI_MACHINE_FAILED, "%s",
                    cause);
}
