/* How the ranks share a matrix, and the exchange between its two distributions.
 *
 * The n rows form P parts of m rows, both powers of two. Each rank holds a strip: the same range
 * of rows of every part, as a matrix with one long row for each part. In round t of an exchange,
 * rank r trades with every rank, for the whole of part t * ranks + r.
 *
 *              rank 0   rank 1   rank 2
 *     part 0 [ ...... | ...... | ...... ]   whole on rank 0, in round 0
 *     part 1 [ ...... | ...... | ...... ]   whole on rank 1, in round 0
 *       ...
 *
 * A transform of size n is one of size P down the strips, and one of size m within each part. No
 * rank ever needs a whole column, so the width does not limit the number of ranks. */
#ifndef GM_SPLIT_H
#define GM_SPLIT_H

#include "job.h"

typedef struct gm_split {
    uint64_t parts, part_rows; /* P and m */
    uint64_t rank, ranks, rounds;
    uint64_t own_parts;       /* that this rank has whole: one a round, but perhaps the last */
    goldleaf_mpi_range strip; /* this rank's rows of each part */
    uint64_t strip_stride;    /* in rows, from one part's piece of the strip to the next */
} gm_split;

gm_split gm_split_of(uint64_t rows, uint64_t columns, int rank, int ranks);

/* The part that this rank has whole in a round below own_parts. */
static inline uint64_t gm_own_part(const gm_split *split, uint64_t round)
{
    return round * split->ranks + split->rank;
}

typedef enum gm_direction {
    GM_TO_PARTS,
    GM_TO_STRIPS
} gm_direction;

/* Collective: one round, on rows of `width` words. `pieces` is this rank's strip, from the first
 * part of the round. Says whether no rank has failed. */
bool gm_exchange(gm_job *job, const gm_split *split, uint64_t round, gm_direction direction,
                 void *part, void *pieces, uint64_t width);

/* The least k for which 2^k >= n. */
static inline uint32_t gm_log2(uint64_t n)
{
    return n > 1 ? 64 - (uint32_t)__builtin_clzll(n - 1) : 0;
}

/* i with its bits reversed, as an index below n, a power of two. */
static inline uint64_t gm_reverse(uint64_t i, uint64_t n)
{
    uint64_t reversed = 0;
    for (; n > 1; n /= 2, i /= 2)
        reversed = 2 * reversed + i % 2;
    return reversed;
}

#endif
