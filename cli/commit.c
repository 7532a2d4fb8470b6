#include "commands.h"

#include "io/load.h"
#include "io/proof.h"
#include "support/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What the process holds besides the library's working memory: code, stacks and file buffers. */
static const uint64_t OWN_BYTES = 4 * CLI_MIB;

typedef struct trace {
    cli_reader reader;
    uint32_t n_threads;
    cli_status status; /* of the last read */
    double read_seconds;
} trace;

static bool read_rows(void *user, uint64_t *out, uint64_t first_row, uint64_t n_rows)
{
    trace *t = user;
    const double start = cli_now();
    t->status = cli_reader_read_parallel(&t->reader, out, first_row, n_rows, t->n_threads);
    if (first_row + n_rows == t->reader.shape.rows)
        cli_reader_close(&t->reader); /* frees a converted copy before the heavy work */
    t->read_seconds += cli_now() - start;
    return t->status == CLI_OK;
}

/* --memory is the whole process's on a CPU, and the device's on a GPU. */
static cli_status set_budget(goldleaf_context *context, goldleaf_commit_options *options,
                             const cli_arguments *arguments, cli_shape shape)
{
    if (!arguments->memory)
        return CLI_OK;
    const uint64_t own = arguments->device == GOLDLEAF_DEVICE_CUDA ? 0 : OWN_BYTES;
    uint64_t least = 0;
    CLI_TRY(cli_check(context, goldleaf_commit_least_memory(context, &least, shape.rows,
                                                            shape.columns, options)));
    if (arguments->memory < least + own)
        return cli_fail(CLI_BAD_INPUT,
                        "the memory budget is too small for %" PRIu64 " rows x %" PRIu64
                        " columns: the least that would do is --memory %" PRIu64 "M",
                        shape.rows, shape.columns, (least + own + CLI_MIB - 1) / CLI_MIB);
    options->memory_budget = arguments->memory - own;
    return CLI_OK;
}

static cli_status write_proofs(goldleaf_context *context, goldleaf_commitment *commitment,
                               cli_output *const *outputs, const cli_arguments *arguments,
                               uint64_t columns)
{
    const size_t count = arguments->n_opens;
    if (count == 0)
        return CLI_OK;
    const uint32_t depth = goldleaf_commitment_depth(commitment);
    uint64_t *rows = cli_allocate(count * columns, sizeof *rows);
    goldleaf_digest *paths = cli_allocate(count * depth, sizeof *paths);
    cli_status status = rows && paths ? CLI_OK : CLI_MACHINE_FAILED;
    if (status == CLI_OK)
        status = cli_check(
            context, goldleaf_commitment_open(commitment, rows, paths, arguments->opens, count));
    if (status == CLI_OK)
        status = cli_proofs_write_rows(outputs, arguments, rows, columns, paths, depth);
    free(rows);
    free(paths);
    return status;
}

typedef struct summary {
    goldleaf_context_info info;
    goldleaf_timings timings;
    double open_seconds, total_seconds;
} summary;

static void print_phase(const char *name, double seconds)
{
    (void)fprintf(stderr, "%-16s %10.3f ms\n", name, 1e3 * seconds);
}

static void print_summary(const summary *s, const trace *t, const cli_arguments *arguments)
{
    const bool on_gpu = s->info.device == GOLDLEAF_DEVICE_CUDA;
    (void)fprintf(stderr,
                  "trace            %" PRIu64 " rows x %" PRIu64 " columns, blowup %" PRIu64
                  ", %s, %s\n"
                  "device           %s (%s)\n"
                  "instruction set  %s, %" PRIu32 " thread%s%s\n",
                  t->reader.shape.rows, t->reader.shape.columns, arguments->blowup,
                  goldleaf_hash_name(arguments->hash),
                  cli_choice_name(CLI_OPTION_CONVENTION, arguments->convention),
                  cli_choice_name(CLI_OPTION_DEVICE, s->info.device), s->info.device_name,
                  cli_choice_name(CLI_OPTION_ISA, s->info.isa), s->info.threads,
                  s->info.threads == 1 ? "" : "s", on_gpu ? " (the host's)" : "");
    print_phase("read", t->read_seconds);
    if (on_gpu)
        print_phase("upload", s->timings.upload);
    print_phase("interpolate", s->timings.interpolate);
    print_phase("extend", s->timings.extend);
    print_phase("hash", s->timings.hash);
    print_phase("tree", s->timings.tree);
    if (arguments->n_opens)
        print_phase("open", s->open_seconds);
    print_phase("total", s->total_seconds);
}

static cli_status commit_trace(goldleaf_context *context, trace *t, summary *s,
                               const cli_arguments *arguments)
{
    const cli_shape shape = t->reader.shape;
    goldleaf_commit_options options = {.convention = arguments->convention,
                                       .hash = arguments->hash,
                                       .keep = arguments->keep,
                                       .blowup = arguments->blowup};
    cli_output *outputs[CLI_MAX_OPENINGS];
    CLI_TRY(cli_check_blowup(shape.rows, arguments->blowup));
    CLI_TRY(set_budget(context, &options, arguments, shape));
    CLI_TRY(cli_proofs_open(outputs, arguments, shape.rows * arguments->blowup, shape.columns));

    const goldleaf_trace_reader reader = {shape.rows, shape.columns, read_rows, t};
    goldleaf_commitment *commitment = NULL;
    const goldleaf_status committed =
        goldleaf_commit_stream(context, &commitment, &reader, &options);
    CLI_TRY(t->status);
    CLI_TRY(cli_check(context, committed));
    goldleaf_context_describe(context, &s->info);
    goldleaf_context_timings(context, &s->timings);

    const double start = cli_now();
    const goldleaf_digest root = goldleaf_commitment_root(commitment);
    const cli_status status = write_proofs(context, commitment, outputs, arguments, shape.columns);
    s->open_seconds = cli_now() - start;
    goldleaf_commitment_destroy(commitment);
    return status == CLI_OK ? cli_publish_root(root) : status;
}

static cli_status commit(goldleaf_context *context, const cli_arguments *arguments)
{
    const double start = cli_now();
    cli_source source = cli_source_of(arguments);
    source.power_of_two = true;
    trace t = {.n_threads = cli_thread_count(context)};
    CLI_TRY(cli_reader_open(&t.reader, &source));
    t.read_seconds = cli_now() - start;

    summary s;
    const cli_status status = commit_trace(context, &t, &s, arguments);
    cli_reader_close(&t.reader);
    s.total_seconds = cli_now() - start;
    if (status == CLI_OK)
        print_summary(&s, &t, arguments);
    return status;
}

static cli_status run(const cli_arguments *arguments)
{
    return cli_with_context(arguments, "committing", commit);
}

const cli_command cli_commit_command = {
    .name = "commit",
    .operand = "TRACE",
    .summary = "Extend a trace, hash its rows, and print the root of their tree.",
    .details = "The trace has a power-of-two number of rows, and the tree rows x blowup leaves.\n"
               "A raw trace needs --columns. What does not fit in --memory goes to $TMPDIR.",
    .example = "goldleaf commit trace.npy --hash blake3 --open 5 --proof proof.json",
    .options = CLI_WITH(BLOWUP) | CLI_WITH(HASH) | CLI_WITH(CONVENTION) | CLI_WITH_OPENINGS |
               CLI_WITH(MEMORY) | CLI_WITH(KEEP) | CLI_WITH_MATRIX | CLI_WITH_CONTEXT,
    .run = run,
};
