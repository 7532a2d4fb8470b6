/* The CPU's fastest transform, behind the `auto` NTT, LDE and commit: Bailey's four-step algorithm,
 * with two sweeps over memory and vector lanes that run along each column.
 *
 * With n = n1 * n2, input j = j1 * n2 + j2 and output k = k1 + n1 * k2:
 *   1. for each j2, transform over j1 (lanes are neighbouring j2), and transpose into `work`;
 *   2. for each k1, multiply by (shift * root^k1)^j2 and transform over j2 (lanes are neighbouring
 *      k1). These values are written, and most often hashed, while they are in the cache.
 * No table has more than max(n1, n2) entries. A column of `work`, and of a tile that is kept, is
 * indexed [k1 / lanes][j2, then k2 bit-reversed][k1 % lanes]. */
#ifndef GL_FOUR_STEP_H
#define GL_FOUR_STEP_H

#include "cpu/ntt/twiddles.h"
#include "math/bits.h"

/* A task holds up to this many small transforms, so that it moves whole cache lines. */
#define GL_STRIPS GL_BLOCK_COLUMNS
/* Two such vectors make a cache line. */
#define GL_LOG_PAIRED_LANES 2

typedef struct gl_four_step {
    const gl_cpu *cpu;
    const gl_coset_job *cosets; /* its coefficients are ignored; its tile is `work` */
    goldleaf_matrix in;
    bool in_reversed;
    uint64_t scale; /* multiplies every value */
    /* Value k is written times out_scale * out_ratio^k. The scale is 1 or GL_TO_MONTGOMERY. */
    uint64_t out_scale, out_ratio;
    bool prefetches;                   /* the input and `work` are not in the nearest caches */
    bool streams_work, streams_values; /* these are not in any, so their stores bypass them */
    bool is_transformed;      /* the tile has its values already, and is only to be hashed */
    bool passes_write_values; /* which go only to packed columns, in natural order */
    uint64_t task_bands;      /* neighbours that a task takes, to stream those the better */

    const gl_passes *first, *second;       /* of n1 and of n2 points */
    const gl_factor *shifted;              /* n1 for each coset; NULL if the only shift is 1 */
    uint64_t patch_columns, patch_vectors; /* a task of the first sweep, across and along j2 */
    uint64_t band_columns;                 /* of a task of the second */
    uint64_t n_bands;
    uint64_t n_patches, n_band_tasks; /* the tasks of each sweep */
    uint32_t n_threads;

    uint64_t *scratch;
    uint64_t scratch_words; /* for each worker */
    double (*seconds)[8];   /* for each worker, on a line of its own: what it spent hashing */
} gl_four_step;

typedef struct gl_four_step_kernels {
    uint32_t log_lanes;
    uint32_t twist_vectors; /* the size of a factor that differs from lane to lane */
    gl_factor_filler fill_factors;
    gl_task first_sweep, second_sweep;
} gl_four_step_kernels;

GL_DECLARE_KERNELS(gl_four_step_kernels, gl_four_step);
extern const gl_four_step_kernels gl_four_step_avx512_ifma;

static inline uint64_t gl_band_strips(uint32_t log_lanes, uint64_t columns)
{
    uint64_t n_strips = gl_min(GL_STRIPS, columns);
    return log_lanes == GL_LOG_PAIRED_LANES ? n_strips + 2 : gl_max(n_strips, 2);
}

/* The strips and twists of a task of the second sweep, in whole lines: hashing's scratch follows. A
 * lone column has twists for one butterfly's inputs and for each butterfly. */
static inline uint64_t gl_band_words(const gl_four_step_kernels *kernels, uint64_t n2,
                                     uint64_t columns)
{
    uint64_t n_twists = columns > 1 ? n2 : gl_min(n2, gl_two_to(GL_MAX_LOG_RADIX) + n2 / 8);
    uint64_t n_vectors =
        gl_band_strips(kernels->log_lanes, columns) * (n2 + 1) + kernels->twist_vectors * n_twists;
    return gl_round_up(n_vectors << kernels->log_lanes, 8);
}

goldleaf_status gl_four_step_ntt(gl_cpu *cpu, const gl_ntt_job *job);

#endif
