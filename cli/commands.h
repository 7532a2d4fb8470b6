/* The commands, each defined in the file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "support/options.h"

extern const cli_command cli_commit_command;
extern const cli_command cli_ntt_command;
extern const cli_command cli_lde_command;
extern const cli_command cli_hash_command;
extern const cli_command cli_merkle_command;
extern const cli_command cli_verify_command;
extern const cli_command cli_sort_command;
extern const cli_command cli_random_command;
extern const cli_command cli_bench_command;
extern const cli_command cli_devices_command;

#endif
