#include "forest.h"

#include <string.h>

enum {
    DIGEST_WORDS = sizeof(goldleaf_digest) / sizeof(uint64_t),
    GPU_ROWS = 1 << 19 /* that fill a GPU with hashes, a few times over */
};

static bool is_natural(const gm_forest *forest)
{
    return forest->options.convention == GOLDLEAF_CONVENTION_WINTERFELL;
}

static goldleaf_digests host_digests(goldleaf_digest *data, uint64_t count)
{
    return (goldleaf_digests){.data = data, .count = count};
}

static goldleaf_digest *allocate_digests(gm_job *job, uint64_t count)
{
    return gm_allocate(job, count, sizeof(goldleaf_digest), GOLDLEAF_MEMORY_HOST);
}

gm_place gm_forest_place(const gm_forest *forest, uint64_t index)
{
    const uint64_t blowup = forest->options.blowup, n_parts = blowup * forest->split.parts;
    const uint64_t m = forest->split.part_rows;
    const uint64_t among_parts =
        is_natural(forest) ? index % n_parts : gm_reverse(index / m, n_parts);
    return (gm_place){.coset = among_parts % blowup,
                      .part = among_parts / blowup,
                      .row = is_natural(forest) ? index / n_parts : index % m};
}

/* Whether this rank has a leaf, and if so its place among the rank's own. */
static bool find_leaf(const gm_forest *forest, uint64_t *own, uint64_t index)
{
    const gm_split *split = &forest->split;
    if (is_natural(forest)) {
        *own = index - split->strip.first * forest->subtree_leaves; /* may wrap */
        return *own < forest->own_subtrees * forest->subtree_leaves;
    }
    const gm_place place = gm_forest_place(forest, index);
    const uint64_t subtree = place.coset * split->own_parts + place.part / split->ranks;
    *own = subtree * split->part_rows + place.row;
    return place.part % split->ranks == split->rank;
}

static void plan(gm_forest *forest, const gm_columns *columns)
{
    const gm_split *split = &columns->split;
    const uint64_t blowup = columns->options.blowup;
    *forest = (gm_forest){.split = *split, .options = columns->options};
    if (is_natural(forest)) {
        forest->subtrees = split->part_rows;
        forest->subtree_leaves = split->parts * blowup;
        forest->own_subtrees = split->strip.count;
    } else {
        forest->subtrees = split->parts * blowup;
        forest->subtree_leaves = split->part_rows;
        forest->own_subtrees = split->own_parts * blowup;
    }
}

/* Collective. Takes the digests of a coset's parts to their leaves, in Winterfell's order. */
static void deal_leaves(gm_job *job, gm_forest *forest, goldleaf_digest *digests,
                        goldleaf_digest *pieces, uint64_t coset)
{
    const gm_split *split = &forest->split;
    for (uint64_t round = 0, first = 0; round < split->rounds; round++, first += split->ranks) {
        goldleaf_digest *part = digests + round * split->part_rows;
        if (!gm_exchange(job, split, round, GM_TO_STRIPS, part, pieces, DIGEST_WORDS))
            return;
        const uint64_t n_parts = gm_min(split->ranks, split->parts - first);
        for (uint64_t row = 0; row < split->strip.count; row++)
            for (uint64_t i = 0; i < n_parts; i++)
                forest->leaves[(row * split->parts + first + i) * forest->options.blowup + coset] =
                    pieces[i * split->strip_stride + row];
        gm_lap(job, &job->timings.tree);
    }
}

/* How many parts to hash in one call. A CPU is best with what it has just computed. */
static uint64_t parts_to_batch(const gm_job *job, const gm_split *split)
{
    goldleaf_context_info info;
    goldleaf_context_describe(job->context, &info);
    const uint64_t wanted = info.device == GOLDLEAF_DEVICE_CUDA ? GPU_ROWS / split->part_rows : 0;
    return wanted && split->own_parts ? gm_min(wanted, split->own_parts) : 1;
}

/* Collective. The digests of this rank's parts of a coset. `rows` has room for a batch. */
static void hash_coset(gm_job *job, goldleaf_digest *digests, gm_columns *columns, uint64_t *rows,
                       uint64_t batch, uint64_t coset)
{
    const gm_split *split = &columns->split;
    const uint64_t m = split->part_rows;
    const goldleaf_hash_options options = {.hash = columns->options.hash};
    gm_columns_start_coset(job, columns, coset);
    for (uint64_t round = 0; round < split->rounds; round++) {
        if (!gm_columns_fetch_part(job, columns, round) || round == split->own_parts)
            return;
        const uint64_t waiting = round % batch;
        goldleaf_matrix view =
            gm_part_view(columns, rows + waiting * m * columns->width, GOLDLEAF_MEMORY_DEVICE);
        gm_columns_finish_part(job, columns, view, coset, round);
        if (waiting + 1 < batch && round + 1 < split->own_parts)
            continue;
        view.data = rows;
        view.rows = (waiting + 1) * m;
        const goldleaf_digests out = host_digests(digests + (round - waiting) * m, view.rows);
        GM_STEP(job, hash, goldleaf_hash_rows(job->context, out, view, &options));
    }
}

void gm_forest_hash_leaves(gm_job *job, gm_forest *forest, gm_columns *columns)
{
    plan(forest, columns);
    const gm_split *split = &forest->split;
    const uint64_t m = split->part_rows, batch = parts_to_batch(job, split);
    forest->leaves = allocate_digests(job, forest->own_subtrees * forest->subtree_leaves);
    uint64_t *rows =
        gm_allocate(job, batch * m * columns->width, sizeof *rows, GOLDLEAF_MEMORY_DEVICE);
    goldleaf_digest *staged = NULL, *pieces = NULL;
    if (is_natural(forest)) {
        staged = allocate_digests(job, split->rounds * m);
        pieces = allocate_digests(job, split->ranks * split->strip_stride);
    }

    for (uint64_t coset = 0; coset < forest->options.blowup && gm_agree(job); coset++) {
        goldleaf_digest *digests = staged ? staged : forest->leaves + coset * split->own_parts * m;
        hash_coset(job, digests, columns, rows, batch, coset);
        if (staged)
            deal_leaves(job, forest, staged, pieces, coset);
    }
    goldleaf_buffer_free(job->context, pieces);
    goldleaf_buffer_free(job->context, staged);
    goldleaf_buffer_free(job->context, rows);
}

/* This rank's nodes at a height above its leaves. */
static goldleaf_digests level(const gm_forest *forest, uint32_t height)
{
    const uint64_t n = forest->own_subtrees * forest->subtree_leaves, count = n >> height;
    return host_digests(height ? forest->nodes + (n - 2 * count) : forest->leaves, count);
}

void gm_forest_grow(gm_job *job, gm_forest *forest)
{
    const uint32_t height = gm_log2(forest->subtree_leaves);
    forest->nodes = allocate_digests(job, forest->own_subtrees * (forest->subtree_leaves - 1));
    const goldleaf_hash_options options = {.hash = forest->options.hash};
    for (uint32_t h = 0; h < height && forest->own_subtrees; h++)
        GM_STEP(job, tree,
                goldleaf_merge(job->context, level(forest, h + 1), level(forest, h), &options));

    const goldleaf_digests roots =
        host_digests(allocate_digests(job, forest->subtrees), forest->subtrees);
    for (uint64_t i = 0, own; i < roots.count && job->status == GOLDLEAF_OK; i++)
        roots.data[i] = find_leaf(forest, &own, i << height)
                            ? level(forest, height).data[own >> height]
                            : (goldleaf_digest){{0}};
    gm_combine(job, roots.data, roots.count * DIGEST_WORDS);
    const goldleaf_merkle_options top_options = {.hash = options.hash};
    GM_STEP(job, tree, goldleaf_tree_create(job->context, &forest->top, roots, &top_options));
    goldleaf_buffer_free(job->context, roots.data);
}

uint32_t gm_forest_depth(const gm_forest *forest)
{
    return gm_log2(forest->subtrees * forest->subtree_leaves);
}

void gm_forest_paths(gm_job *job, gm_forest *forest, goldleaf_digest *paths,
                     const uint64_t *indices, uint64_t n_indices)
{
    const uint32_t depth = gm_forest_depth(forest), height = gm_log2(forest->subtree_leaves);
    memset(paths, 0, n_indices * depth * sizeof *paths);
    for (uint64_t i = 0, own; i < n_indices; i++) {
        if (!find_leaf(forest, &own, indices[i]))
            continue;
        goldleaf_digest *path = paths + i * depth;
        for (uint32_t h = 0; h < height; h++)
            path[h] = level(forest, h).data[(own >> h) ^ 1];
        const uint64_t subtree = indices[i] >> height;
        GM_STEP(job, tree, goldleaf_tree_open(forest->top, NULL, path + height, &subtree, 1));
    }
    gm_combine(job, paths, n_indices * depth * DIGEST_WORDS);
}

void gm_forest_free(goldleaf_context *context, gm_forest *forest)
{
    goldleaf_tree_destroy(forest->top);
    goldleaf_buffer_free(context, forest->nodes);
    goldleaf_buffer_free(context, forest->leaves);
}
