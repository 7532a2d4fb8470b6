/* The library's contexts and statuses, as the command uses them. */
#ifndef CLI_CONTEXT_H
#define CLI_CONTEXT_H

#include "support/options.h"

/* Makes the context that --device, --isa, --threads and --group-size ask for. With a `label`,
 * which must outlive it, long calls show their progress. After a failure *context is NULL. */
cli_status cli_context_create(goldleaf_context **context, const cli_arguments *arguments,
                              const char *label);

/* Runs `work` with such a context. */
cli_status cli_with_context(const cli_arguments *arguments, const char *label,
                            cli_status (*work)(goldleaf_context *, const cli_arguments *));

/* What --threads came to. */
uint32_t cli_thread_count(const goldleaf_context *context);

/* Refuses an extension that would have more rows than the field allows. */
cli_status cli_check_blowup(uint64_t rows, uint64_t blowup);

/* Turns a call's status into the command's, and records the context's message. */
cli_status cli_check(const goldleaf_context *context, goldleaf_status status);

#endif
