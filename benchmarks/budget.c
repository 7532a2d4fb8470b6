/* Times one commit under several memory budgets, and checks that the roots agree.
 *
 *     bench-budget cpu|cuda HASH LOG_ROWS COLUMNS MIB...
 *
 * A budget of 0 MiB is none. Each time is the second of two calls, from pinned host memory. */
#include "goldleaf.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(goldleaf_status status, const goldleaf_context *context)
{
    if (status == GOLDLEAF_OK)
        return;
    fprintf(stderr, "bench-budget: %s\n", goldleaf_context_message(context));
    exit(3);
}

static goldleaf_digest commit_twice(goldleaf_context *context, goldleaf_matrix trace,
                                    const goldleaf_commit_options *options)
{
    goldleaf_digest root;
    goldleaf_context_trim(context);
    for (int call = 0; call < 2; call++) {
        goldleaf_commitment *commitment;
        require(goldleaf_commit(context, &commitment, trace, options), context);
        root = goldleaf_commitment_root(commitment);
        goldleaf_commitment_destroy(commitment);
    }
    return root;
}

int main(int argc, char **argv)
{
    goldleaf_commit_options options = {.convention = GOLDLEAF_CONVENTION_PLONKY3};
    while (argc > 5 && goldleaf_hash_name(options.hash) &&
           strcmp(goldleaf_hash_name(options.hash), argv[2]) != 0)
        options.hash++;
    if (argc <= 5 || !goldleaf_hash_name(options.hash)) {
        fprintf(stderr, "usage: bench-budget cpu|cuda HASH LOG_ROWS COLUMNS MIB...\n");
        return 2;
    }
    goldleaf_context *context;
    goldleaf_context_options on = {.device = strcmp(argv[1], "cuda") == 0 ? GOLDLEAF_DEVICE_CUDA
                                                                          : GOLDLEAF_DEVICE_CPU};
    goldleaf_status status = goldleaf_context_create(&context, &on);
    require(status, context);

    uint64_t rows = UINT64_C(1) << strtoul(argv[3], NULL, 10), columns = strtoul(argv[4], NULL, 10);
    void *buffer;
    require(goldleaf_buffer_allocate(context, &buffer, rows * columns * 8, GOLDLEAF_MEMORY_PINNED),
            context);
    uint64_t *words = buffer;
    for (uint64_t i = 0; i < rows * columns; i++)
        words[i] = (i ^ i >> 17) * (i + UINT64_C(0x9E3779B97F4A7C15));

    goldleaf_digest first;
    bool agree = true;
    for (int i = 5; i < argc; i++) {
        options.memory_budget = strtoull(argv[i], NULL, 10) << 20;
        goldleaf_digest root =
            commit_twice(context, goldleaf_matrix_row_major(words, rows, columns), &options);
        if (i == 5)
            first = root;
        agree &= memcmp(&root, &first, sizeof root) == 0;
        goldleaf_timings timings;
        goldleaf_context_timings(context, &timings);
        printf("budget %6s MiB: %8.3f s, peak %6" PRIu64 " MiB, root %016" PRIx64 "...\n", argv[i],
               timings.total, timings.peak_bytes >> 20, __builtin_bswap64(root.words[0]));
    }
    goldleaf_buffer_free(context, buffer);
    goldleaf_context_destroy(context);
    return agree ? 0 : 1;
}
