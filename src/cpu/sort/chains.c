/* A split with no counting pass. Each chunk of the input fills chains of runs in its own part of
 * the spare array, and a bucket is its chains from all the chunks, in order. */
#include "cpu/sort/sort.h"

#define MAX_CHUNKS 256
#define MAX_CHUNK_ITEMS (4 * GL_SORT_MAX_TASK) /* a task here is only one pass */
/* Runs are at least 512 bytes, and each chunk may leave one of them short. */
_Static_assert(GL_SORT_MAX_PIECES >= GL_SORT_MAX_LEAF * 8 / 512 + MAX_CHUNKS, "room for a leaf");

static uint64_t chunk_length(const gl_chained_split *split)
{
    return gl_divide_up(split->count, split->n_chunks);
}

static uint64_t chunk_runs(const gl_chained_split *split)
{
    return chunk_length(split) * split->sorter->size / split->run_bytes +
           gl_two_to(split->digit.bits);
}

static uint64_t chunk_bytes(const gl_chained_split *split)
{
    return gl_round_up(chunk_runs(split) * (split->run_bytes + sizeof(uint32_t)), 64);
}

static gl_chains chunk_chains(const gl_chained_split *split, uint64_t chunk)
{
    char *runs = split->spare + chunk * chunk_bytes(split);
    return (gl_chains){
        .runs = runs,
        .links = (uint32_t *)(runs + chunk_runs(split) * split->run_bytes),
        .counts = gl_sort_chunk_counts(split->sorter, split->digit, chunk),
        .run_bytes = split->run_bytes,
    };
}

uint64_t gl_chains_plan(gl_chained_split *split)
{
    const gl_sorter *sorter = split->sorter;
    split->n_chunks = gl_round_up(gl_divide_up(split->count, MAX_CHUNK_ITEMS), sorter->n_threads);
    /* Memory is quicker in longer runs, which pay once a bin fills enough of them. Narrow items
     * lose more when the runs outgrow a cache. */
    const uint64_t enough = sorter->size == 4 ? 64 : 16;
    uint64_t n_bytes = chunk_length(split) * sorter->size;
    uint64_t staged = gl_min(GL_SORT_LOCAL_BYTES, gl_two_to(gl_log2(n_bytes / enough | 1)));
    split->run_bytes = (uint32_t)gl_max(gl_run_bytes(split->digit), staged >> split->digit.bits);
    uint64_t unfilled = (uint64_t)split->run_bytes << split->digit.bits;
    if (split->n_chunks > MAX_CHUNKS || n_bytes < 2 * unfilled)
        return 0;
    return split->n_chunks * chunk_bytes(split);
}

static void scatter_chunk(const void *job, uint64_t chunk, uint32_t worker)
{
    const gl_chained_split *split = job;
    const gl_sorter *sorter = split->sorter;
    uint64_t length = chunk_length(split), first = chunk * length;
    gl_items items = {split->in + first * sorter->size, gl_min(length, split->count - first),
                      sorter->size};
    gl_chains chains = chunk_chains(split, chunk);
    chains.counts[gl_two_to(split->digit.bits)] = sorter->pass_kernels->scatter_chained(
        chains, items, split->digit, gl_item_load(split->in, 0, sorter->size),
        sorter->spaces[worker].local);
}

goldleaf_status gl_chains_scatter(const gl_chained_split *split, double share, uint64_t *bounds,
                                  uint64_t *varying)
{
    GL_TRY(gl_sort_for(split->sorter, share, split->n_chunks, scatter_chunk, split));
    *varying = gl_sort_varying(split->sorter, split->digit, split->n_chunks);
    bounds[0] = 0;
    for (uint64_t bin = 0; bin < gl_two_to(split->digit.bits); bin++) {
        bounds[bin + 1] = bounds[bin];
        for (uint64_t chunk = 0; chunk < split->n_chunks; chunk++)
            bounds[bin + 1] += gl_sort_chunk_counts(split->sorter, split->digit, chunk)[bin];
    }
    return GOLDLEAF_OK;
}

/* Lists a bucket's pieces, or copies them to `out`, whichever is given. */
static uint64_t walk(const gl_chained_split *split, uint64_t bin, gl_items *pieces, char *out)
{
    uint64_t size = split->sorter->size, run_bytes = split->run_bytes, n_pieces = 0;
    uint64_t run_items = run_bytes / size;
    for (uint64_t chunk = 0; chunk < split->n_chunks; chunk++) {
        gl_chains chains = chunk_chains(split, chunk);
        for (uint64_t left = chains.counts[bin], run = bin; left; run = chains.links[run]) {
            gl_items piece = {chains.runs + run * run_bytes, gl_min(left, run_items), size};
            left -= piece.count;
            if (pieces) {
                pieces[n_pieces++] = piece;
            } else {
                memcpy(out, piece.data, piece.count * size);
                out += piece.count * size;
            }
        }
    }
    return n_pieces;
}

uint64_t gl_chains_list(const gl_chained_split *split, uint64_t bin, gl_items *pieces)
{
    return walk(split, bin, pieces, NULL);
}

void gl_chains_gather(const gl_chained_split *split, uint64_t bin, char *out)
{
    walk(split, bin, NULL, out);
}
