/* The advanced sort: split by the top digit until a bucket fits the cache, then finish it there.
 *
 * Digits start at the highest bit in which a bucket's keys differ, so that narrow and few-valued
 * keys take fewer passes. Small buckets are one task each; a large one is split by all threads. */
#include "cpu/sort.h"

#define MAX_INSERTION 12
#define LOG_LEAF 14          /* the size to aim for */
#define LOG_CLUSTERED_LEAF 7 /* the same, for the parts of a leaf whose keys cluster */
#define MIN_DIGIT_BITS 4     /* which limits the depth of the recursion to 17 */
#define SPREAD_DIGIT_BITS 7  /* with fewer bins, items queue for each other's cursors */
#define STAGED_BYTES (UINT64_C(2) << 20)
#define CHAINED_BYTES (UINT64_C(2) << 20)

/* `items` is the caller's input, or equals `out` or `spare`. */
typedef struct bucket {
    const char *items;
    char *out, *spare;
    uint64_t count;
    uint64_t varying; /* includes every bit in which two of the items differ */
    uint64_t *bounds; /* free space for the bounds of its parts, and of theirs */
    double share;     /* of the call's progress */
} bucket;

typedef enum part_state {
    IN_CHAINS,
    UNSORTED,
    SORTED
} part_state;

/* A bucket after its scatter. */
typedef struct partition {
    const gl_sorter *sorter;
    bucket whole;
    uint64_t n_parts;
    uint8_t *states;
    const gl_chained_split *chained;
} partition;

static goldleaf_status sort_bucket(const gl_sorter *sorter, bucket range);

static uint64_t digit_mask(gl_digit digit)
{
    return (gl_two_to(digit.bits) - 1) << digit.shift;
}

/* It holds the highest varying bit, and all of them if one pass can take them. */
static gl_digit top_digit(uint64_t count, uint64_t varying_key)
{
    if (!varying_key)
        return (gl_digit){0, 1};
    uint32_t top = gl_log2(varying_key) + 1, log_count = gl_log2(count + count / 8);
    uint32_t span = top - (uint32_t)__builtin_ctzll(varying_key);
    if (span <= gl_min(GL_SORT_MAX_DIGIT_BITS, log_count + 1))
        return (gl_digit){top - span, span};

    uint64_t bits =
        count > GL_SORT_MAX_LEAF
            ? gl_max(log_count - LOG_LEAF, SPREAD_DIGIT_BITS)
            : gl_max(log_count, LOG_CLUSTERED_LEAF + MIN_DIGIT_BITS) - LOG_CLUSTERED_LEAF;
    if (bits > GL_SORT_MAX_DIGIT_BITS)
        bits = gl_min(gl_max(bits / 2, SPREAD_DIGIT_BITS + 1), GL_SORT_MAX_DIGIT_BITS);
    bits = gl_min(bits, span);
    return (gl_digit){top - (uint32_t)bits, (uint32_t)bits};
}

static uint64_t sample_step(uint64_t count, uint64_t n_samples)
{
    return count / n_samples | 1;
}

/* Nearly always the top digit that the count will confirm. */
static gl_digit guess_top_digit(const gl_sorter *sorter, bucket range)
{
    uint64_t last = gl_item_load(range.items, range.count - 1, sorter->size), varying = 0;
    for (uint64_t i = 0; i < range.count; i += sample_step(range.count, 32))
        varying |= gl_item_load(range.items, i, sorter->size) ^ last;
    return top_digit(range.count, varying & sorter->key_mask);
}

static bucket part_of(const partition *parts, uint64_t index)
{
    bucket part = parts->whole;
    uint64_t first = part.bounds[index], offset = first * parts->sorter->size;
    part.count = part.bounds[index + 1] - first;
    part.items += offset;
    part.out += offset;
    part.spare += offset;
    part.bounds += parts->n_parts + 1;
    part.share *= (double)part.count / (double)parts->whole.count;
    return part;
}

static bool is_one_task(const partition *parts, bucket part)
{
    uint64_t fair_share = parts->whole.count / (2 * parts->sorter->n_threads);
    return !parts->sorter->cpu ||
           part.count <= gl_min(GL_SORT_MAX_TASK, gl_max(fair_share, 2 * GL_SORT_MAX_LEAF));
}

static void sort_small_part(const void *job, uint64_t index, uint32_t worker)
{
    const partition *parts = job;
    bucket part = part_of(parts, index);
    if (parts->states[index] == SORTED || !is_one_task(parts, part))
        return;
    gl_sorter alone = *parts->sorter;
    if (alone.cpu) {
        gl_sort_space *space = alone.spaces + worker;
        alone.cpu = NULL;
        alone.n_threads = 1;
        alone.spaces = space;
        alone.counts = space->counts;
        part.bounds = space->bounds;
        if (part.items == part.out && part.count * alone.size <= sizeof space->spare)
            part.spare = space->spare;
    }
    sort_bucket(&alone, part);
    parts->states[index] = SORTED;
}

static goldleaf_status sort_parts(const partition *parts)
{
    const gl_sorter *sorter = parts->sorter;
    double small_share = 0;
    for (uint64_t index = 0; sorter->cpu && index < parts->n_parts; index++) {
        bucket part = part_of(parts, index);
        if (parts->states[index] != SORTED && is_one_task(parts, part))
            small_share += part.share;
    }
    goldleaf_status status =
        gl_sort_for(sorter, small_share, parts->n_parts, sort_small_part, parts);
    for (uint64_t index = 0; index < parts->n_parts; index++) {
        if (parts->states[index] == SORTED)
            continue;
        bucket part = part_of(parts, index);
        if (status == GOLDLEAF_OK)
            status = sort_bucket(sorter, part);
        else if (part.items != part.out)
            memcpy(part.out, part.items, part.count * sorter->size);
    }
    return status;
}

static bool takes_one_pass(const gl_sorter *sorter, bucket range)
{
    uint64_t varying_key = range.varying & sorter->key_mask;
    return !(varying_key & ~digit_mask(top_digit(range.count, varying_key)));
}

static bool is_leaf(const gl_sorter *sorter, bucket range)
{
    return range.count > MAX_INSERTION && range.count <= GL_SORT_MAX_LEAF &&
           !takes_one_pass(sorter, range);
}

static bool sort_leaf(const gl_sorter *sorter, bucket range)
{
    gl_items items = {range.items, range.count, sorter->size};
    gl_leaf leaf = {&items, 1, range.count, range.varying, sorter->key_mask};
    return is_leaf(sorter, range) &&
           sorter->leaf_kernels->sort(range.out, &leaf, sorter->spaces->local);
}

/* Counts the top digit, and narrows range->varying. */
static goldleaf_status count_top_digit(gl_sort_pass *pass, bucket *range)
{
    gl_digit guess = pass->digit = guess_top_digit(pass->sorter, *range);
    GL_TRY(gl_sort_count(pass, 0.15 * range->share, &range->varying));
    pass->digit = top_digit(range->count, range->varying & pass->sorter->key_mask);
    if (digit_mask(pass->digit) == digit_mask(guess))
        return GOLDLEAF_OK;
    return gl_sort_count(pass, 0, &range->varying);
}

/* Leaves range->items where they all are, even if cancelled. */
static goldleaf_status split_and_sort(const gl_sorter *sorter, bucket *range)
{
    gl_sort_pass pass = {
        .sorter = sorter,
        .out = range->items == range->out ? range->spare : range->out,
        .in = range->items,
        .count = range->count,
        .staged = range->count * sorter->size >= STAGED_BYTES,
    };
    uint32_t assumed_top = gl_log2(range->varying & sorter->key_mask);
    GL_TRY(count_top_digit(&pass, range));
    if (!(range->varying & sorter->key_mask))
        return GOLDLEAF_OK;
    if (gl_log2(range->varying & sorter->key_mask) < assumed_top && sort_leaf(sorter, *range)) {
        range->items = range->out;
        return GOLDLEAF_OK;
    }

    GL_TRY(gl_sort_scatter(&pass, 0.35 * range->share));
    range->items = pass.out;
    range->varying &= ~digit_mask(pass.digit);
    range->share *= 0.5;
    if (!(range->varying & sorter->key_mask))
        return GOLDLEAF_OK;

    uint8_t states[GL_SORT_MAX_BINS];
    partition parts = {sorter, *range, gl_two_to(pass.digit.bits), states, NULL};
    memset(states, UNSORTED, parts.n_parts);
    memcpy(range->bounds, sorter->counts, parts.n_parts * sizeof *range->bounds);
    range->bounds[parts.n_parts] = range->count;
    range->items = range->out;
    return sort_parts(&parts);
}

/* Leaves all the items in range.out, even if cancelled. */
static goldleaf_status sort_bucket(const gl_sorter *sorter, bucket range)
{
    if (range.count <= MAX_INSERTION) {
        memmove(range.out, range.items, range.count * sorter->size);
        gl_insertion_sort(range.out, 1, range.count, sorter->size, sorter->key_mask);
        return GOLDLEAF_OK;
    }
    if (sort_leaf(sorter, range))
        return GOLDLEAF_OK;
    goldleaf_status status =
        range.varying & sorter->key_mask ? split_and_sort(sorter, &range) : GOLDLEAF_OK;
    return gl_sort_settle(sorter, range.out, range.items, range.count, status);
}

/* Sorts a part straight from its chains if it is a leaf, and otherwise only collects it: until
 * all parts are out of the spare array, none can use it. */
static void unchain_part(const void *job, uint64_t index, uint32_t worker)
{
    const partition *parts = job;
    const gl_sorter *sorter = parts->sorter;
    gl_sort_space *space = sorter->spaces + worker;
    bucket part = part_of(parts, index);
    parts->states[index] = SORTED;
    if (is_leaf(sorter, part)) {
        gl_leaf leaf = {space->pieces, gl_chains_list(parts->chained, index, space->pieces),
                        part.count, part.varying, sorter->key_mask};
        if (sorter->leaf_kernels->sort(part.out, &leaf, space->local))
            return;
    }
    gl_chains_gather(parts->chained, index, part.out);
    parts->states[index] = UNSORTED;
}

static goldleaf_status sort_chained(const gl_chained_split *split, bucket all)
{
    const gl_sorter *sorter = split->sorter;
    GL_TRY(gl_chains_scatter(split, 0.4, all.bounds, &all.varying));
    if (digit_mask(top_digit(all.count, all.varying & sorter->key_mask)) !=
        digit_mask(split->digit)) {
        all.share = 0.6;
        return sort_bucket(sorter, all);
    }

    all.items = all.out;
    all.varying &= ~digit_mask(split->digit);
    all.share = 0.1;
    uint8_t states[GL_SORT_MAX_BINS] = {IN_CHAINS};
    partition parts = {sorter, all, gl_two_to(split->digit.bits), states, split};
    goldleaf_status status = gl_sort_for(sorter, 0.5, parts.n_parts, unchain_part, &parts);
    if (status == GOLDLEAF_OK)
        return sort_parts(&parts);
    for (uint64_t index = 0; index < parts.n_parts; index++)
        if (states[index] == IN_CHAINS)
            gl_chains_gather(split, index, part_of(&parts, index).out);
    return status;
}

/* Chains pay when most parts are leaves. Returns the spare bytes that they need, or 0. */
static uint64_t plan_chains(gl_chained_split *split)
{
    split->digit = top_digit(split->count, split->sorter->key_mask);
    bool suited = split->count * split->sorter->size >= CHAINED_BYTES &&
                  split->count >> split->digit.bits <= GL_SORT_MAX_LEAF &&
                  split->digit.shift > GL_SORT_MAX_DIGIT_BITS;
    return suited ? gl_chains_plan(split) : 0;
}

/* Whether a sample shows no part with a sixteenth of the items, and more than a pass left. */
static bool spreads_evenly(const gl_sorter *sorter, bucket all, gl_digit digit)
{
    uint8_t hits[GL_SORT_MAX_BINS] = {0};
    for (uint64_t i = 0; i < all.count; i += sample_step(all.count, 128))
        if (++hits[(gl_item_load(all.items, i, sorter->size) & digit_mask(digit)) >> digit.shift] >
            8)
            return false;
    return digit.shift > GL_SORT_MAX_DIGIT_BITS;
}

uint64_t gl_sort_buckets_spare_bytes(const gl_sorter *sorter, uint64_t count)
{
    gl_chained_split split = {.sorter = sorter, .count = count};
    return gl_max(count * sorter->size, plan_chains(&split));
}

goldleaf_status gl_sort_buckets(const gl_sorter *sorter, const gl_sort_job *job, char *spare)
{
    bucket all = {
        .items = job->in,
        .out = job->out,
        .spare = spare,
        .count = job->count,
        .varying = UINT64_MAX >> (64 - 8 * sorter->size),
        .bounds = sorter->bounds,
        .share = 1,
    };
    gl_chained_split split = {.sorter = sorter, .in = job->in, .spare = spare, .count = job->count};
    if (plan_chains(&split)) {
        gl_digit guess = guess_top_digit(sorter, all);
        if (guess.bits == split.digit.bits && spreads_evenly(sorter, all, guess)) {
            split.digit = guess;
            return sort_chained(&split, all);
        }
    }
    return sort_bucket(sorter, all);
}
