#include "split.h"

#include <stdlib.h>

static goldleaf_mpi_range strip_of(const gm_split *split, uint64_t rank)
{
    const uint64_t first = split->part_rows * rank / split->ranks;
    return (goldleaf_mpi_range){first, split->part_rows * (rank + 1) / split->ranks - first};
}

gm_split gm_split_of(uint64_t rows, uint64_t columns, int rank, int ranks)
{
    /* Eight parts a rank keep a part small beside a strip. Where the ranks do not divide the
     * parts, sixteen or more keep the idle share of the last round under 6%. Transforms of fewer
     * than 64 points make poor use of vectors. */
    const uint64_t a_part_each = UINT64_C(1) << gm_log2((uint64_t)ranks);
    uint64_t parts = a_part_each * (a_part_each == (uint64_t)ranks ? 8 : 16);
    parts = parts < 64 ? 64 : parts;
    /* In a short trace, strips need rows as much as ranks need parts. */
    while (parts > rows || (parts > a_part_each && parts * parts > 2 * rows))
        parts /= 2;
    /* A row of a strip must not be wider than a matrix may be. */
    while (rows / parts * columns > GOLDLEAF_MAX_COLUMNS)
        parts *= 2;

    gm_split split = {.parts = parts, .part_rows = rows / parts};
    split.rank = (uint64_t)rank;
    split.ranks = (uint64_t)ranks;
    split.rounds = (parts + split.ranks - 1) / split.ranks;
    split.strip = strip_of(&split, split.rank);
    split.own_parts = (parts + split.ranks - 1 - split.rank) / split.ranks;
    /* Nine cache lines between long pieces keep them out of each other's cache sets. */
    split.strip_stride = split.strip.count + gm_min(71 / columns + 1, split.strip.count / 16);
    return split;
}

goldleaf_mpi_range goldleaf_mpi_rows(uint64_t rows, uint64_t columns, int rank, int ranks)
{
    if (rank < 0 || rank >= ranks || rows == 0 || rows > GOLDLEAF_MAX_ROWS || columns == 0 ||
        columns > GOLDLEAF_MAX_COLUMNS)
        return (goldleaf_mpi_range){0, 0};
    const gm_split split = gm_split_of(rows, columns, rank, ranks);
    return (goldleaf_mpi_range){split.strip.first * split.parts, split.strip.count * split.parts};
}

/* One side of an all-to-all, in rows. A part has at most 2^24, so the ints do not overflow. */
typedef struct side {
    void *data;
    int *counts, *offsets;
} side;

static void all_to_all(gm_job *job, side to, side from, uint64_t width)
{
    MPI_Datatype row;
    if (!gm_check_mpi(job, MPI_Type_contiguous((int)width, MPI_UINT64_T, &row)))
        return;
    if (gm_check_mpi(job, MPI_Type_commit(&row)))
        gm_check_mpi(job, MPI_Alltoallv(from.data, from.counts, from.offsets, row, to.data,
                                        to.counts, to.offsets, row, job->communicator));
    MPI_Type_free(&row);
    for (int other = 0; other < job->ranks; other++)
        if (other != job->rank)
            job->timings.bytes_sent += (uint64_t)from.counts[other] * width * sizeof(uint64_t);
    gm_lap(job, &job->timings.exchange);
}

bool gm_exchange(gm_job *job, const gm_split *split, uint64_t round, gm_direction direction,
                 void *part, void *pieces, uint64_t width)
{
    const uint64_t ranks = split->ranks;
    int *table = calloc(4 * ranks, sizeof *table);
    if (!table)
        gm_fail(job, GOLDLEAF_ERROR_MEMORY, "out of memory");
    if (gm_agree(job) && table) {
        const side whole = {part, table, table + ranks};
        const side strip = {pieces, table + 2 * ranks, table + 3 * ranks};
        for (uint64_t other = 0; other < ranks; other++) {
            if (round < split->own_parts) {
                whole.counts[other] = (int)strip_of(split, other).count;
                whole.offsets[other] = (int)strip_of(split, other).first;
            }
            if (round * ranks + other < split->parts) {
                strip.counts[other] = (int)split->strip.count;
                strip.offsets[other] = (int)(other * split->strip_stride);
            }
        }
        if (direction == GM_TO_PARTS)
            all_to_all(job, whole, strip, width);
        else
            all_to_all(job, strip, whole, width);
    }
    free(table);
    return !job->stopped;
}
