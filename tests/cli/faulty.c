/* Wraps the calls that `goldleaf bench` times on the CPU, and spoils their results as $FAULT says:
 *
 *   bit    one bit of the output is wrong (a commit is of another trace)
 *   idle   a call that names an algorithm writes nothing
 *   swap   a sort exchanges its first two items; a commit uses another hash
 *
 * The checks' own calls, which take a single row or pair, are left alone. */
#include <stdlib.h>
#include <string.h>

#include "goldleaf.h"

#define WRAP(name, ...)                                                                            \
    goldleaf_status __real_goldleaf_##name(goldleaf_context *context, __VA_ARGS__);                \
    goldleaf_status __wrap_goldleaf_##name(goldleaf_context *context, __VA_ARGS__)

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static goldleaf_status spoil(goldleaf_status status, void *byte, uint64_t count)
{
    if (count > 1 && has_fault("bit"))
        *(unsigned char *)byte ^= 1;
    return status;
}

WRAP(hash_rows, goldleaf_digests out, goldleaf_matrix in, const goldleaf_hash_options *options)
{
    return spoil(__real_goldleaf_hash_rows(context, out, in, options), out.data + out.count - 1,
                 out.count);
}

WRAP(merge, goldleaf_digests out, goldleaf_digests in, const goldleaf_hash_options *options)
{
    return spoil(__real_goldleaf_merge(context, out, in, options), out.data + out.count - 1,
                 out.count);
}

WRAP(merkle, goldleaf_digests out, goldleaf_digests in, const goldleaf_merkle_options *options)
{
    if (options->algorithm && has_fault("idle"))
        return GOLDLEAF_OK;
    return spoil(__real_goldleaf_merkle(context, out, in, options), out.data + 3, out.count);
}

WRAP(ntt, goldleaf_matrix out, goldleaf_matrix in, const goldleaf_ntt_options *options)
{
    if (options->algorithm && has_fault("idle"))
        return GOLDLEAF_OK;
    return spoil(__real_goldleaf_ntt(context, out, in, options), out.data + 101, out.rows);
}

WRAP(lde, goldleaf_matrix out, goldleaf_matrix in, const goldleaf_lde_options *options)
{
    return spoil(__real_goldleaf_lde(context, out, in, options), out.data + 101, out.rows);
}

WRAP(commit, goldleaf_commitment **out, goldleaf_matrix in, const goldleaf_commit_options *options)
{
    goldleaf_commit_options changed = *options;
    if (has_fault("swap"))
        changed.hash = GOLDLEAF_HASH_RPX;
    (void)spoil(GOLDLEAF_OK, in.data + 101, in.rows);
    return spoil(__real_goldleaf_commit(context, out, in, &changed), in.data + 101, in.rows);
}

WRAP(sort, void *out, const void *in, uint64_t count, const goldleaf_sort_options *options)
{
    if (options->algorithm && has_fault("idle"))
        return GOLDLEAF_OK;
    const goldleaf_status status = __real_goldleaf_sort(context, out, in, count, options);
    if (has_fault("swap")) {
        uint64_t *items = out, first = items[0];
        items[0] = items[1];
        items[1] = first;
    }
    return spoil(status, (char *)out + 400, count);
}

WRAP(buffer_copy, void *out, goldleaf_memory out_memory, const void *in, goldleaf_memory in_memory,
     uint64_t n_bytes)
{
    return spoil(__real_goldleaf_buffer_copy(context, out, out_memory, in, in_memory, n_bytes),
                 (char *)out + 101, n_bytes);
}
