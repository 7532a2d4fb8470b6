#include "commands.h"

#include "io/writer.h"
#include "support/context.h"

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t next_word(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* The context only refuses an absent device, as in every other command. */
static cli_status generate(goldleaf_context *context, const cli_arguments *arguments)
{
    (void)context;
    cli_writer writer;
    CLI_TRY(cli_writer_open(&writer, arguments));
    CLI_TRY(
        cli_writer_begin(&writer, (cli_contents){.shape = {arguments->rows, arguments->columns}}));
    uint64_t state = arguments->seed, words[1 << 14];
    for (uint64_t left = arguments->rows * arguments->columns, n; left; left -= n) {
        n = left < CLI_LENGTH(words) ? left : CLI_LENGTH(words);
        for (size_t i = 0; i < n; i++)
            words[i] = next_word(&state) % GOLDLEAF_MODULUS;
        CLI_TRY(cli_writer_append(&writer, words, n));
    }
    return cli_writer_end(&writer);
}

static cli_status run(const cli_arguments *arguments)
{
    return cli_with_context(arguments, NULL, generate);
}

const cli_command cli_random_command = {
    .name = "random",
    .summary = "Write a matrix of SplitMix64's outputs mod p, row by row.",
    .example = "goldleaf random --rows 1024 --columns 8 --seed 1 -o trace.npy",
    .options = CLI_WITH_OUTPUT | CLI_WITH_CONTEXT,
    .required = CLI_WITH(OUTPUT) | CLI_WITH(ROWS) | CLI_WITH(COLUMNS) | CLI_WITH(SEED),
    .run = run,
};
