/* The trace's columns as polynomials, shared among the ranks: Bailey's four-step transform.
 *
 * Coefficient j1 * m + j2 is row j2 of part j1. The value at s * w^(k1 + P * k2), where w has
 * order n, is row k2 of part k1. Since f(x) = sum of x^j2 * f_j2(x^m), a coset is:
 *
 *   1. down the strips, each f_j2 at s^m * (w^m)^k1: a transform of size P with shift s^m;
 *   2. within part k1, those as coefficients: a transform of size m with shift s * w^k1.
 *
 * The shifts stand for the twiddles. Interpolation undoes the same two steps, with s = 1. */
#ifndef GM_COLUMNS_H
#define GM_COLUMNS_H

#include "split.h"

typedef struct gm_columns {
    gm_split split;
    goldleaf_mpi_options options; /* with the defaults filled in */
    uint64_t width;
    uint64_t *coefficients; /* this rank's strip, on its device */
    uint64_t *strip, *part; /* on the host, where MPI reaches them, and only during a call */
} gm_columns;

/* Allocates, and frees, `strip` and `part`. */
void gm_columns_begin(gm_job *job, gm_columns *columns);
void gm_columns_end(gm_job *job, gm_columns *columns);

/* Collective. Reads the trace, and allocates and computes the coefficients. */
void gm_columns_interpolate(gm_job *job, gm_columns *columns, const goldleaf_trace_reader *reader);

/* Step 1, for the coset that holds the extension's rows coset + i * blowup in natural order. */
void gm_columns_start_coset(gm_job *job, gm_columns *columns, uint64_t coset);

/* Collective. Brings this rank's part of a round to `part`. Says whether no rank has failed. */
bool gm_columns_fetch_part(gm_job *job, gm_columns *columns, uint64_t round);

/* Step 2: the rows of the part that was fetched, in the convention's order. `out` may be `part`. */
void gm_columns_finish_part(gm_job *job, gm_columns *columns, goldleaf_matrix out, uint64_t coset,
                            uint64_t round);

/* The view of a part's worth of words. */
goldleaf_matrix gm_part_view(const gm_columns *columns, uint64_t *data, goldleaf_memory memory);

#endif
