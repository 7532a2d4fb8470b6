#ifndef GM_COMMAND_H
#define GM_COMMAND_H

#include "support/options.h"

extern const cli_command gm_commit_command;

/* Collective. Gives every rank the status of the first one that failed, which prints its cause. */
cli_status gm_settle(cli_status status);

/* Collective. Where the options leave it open, gives this rank its share of its machine's cores,
 * and its own GPU. */
void gm_place_rank(cli_arguments *arguments);

#endif
