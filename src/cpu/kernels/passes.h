/* Runs a gl_passes on an array of vectors: GL_LANES transforms at once, one in each lane. */
#ifndef GL_PASSES_H
#define GL_PASSES_H

#include "cpu/kernels/twiddled.h"

/* A gl_twiddle that differs from lane to lane. */
typedef struct gl_twist {
    gl_lanes for_low, for_high;
} gl_twist;

/* Memory that the caller needs next: n_runs runs of n_lines cache lines. Strides count words. */
typedef struct gl_lookahead {
    const uint64_t *start;
    uint64_t n_runs, run_stride;
    uint64_t n_lines, line_stride;
} gl_lookahead;

#define GL_LOOKAHEADS 2

/* A factor for each input, in one of these two ways or in neither. With `outer`, input
 * j + t * stride of the first pass has the product of twists[t] and outer[j]. */
typedef struct gl_factors {
    const gl_twiddle *twiddles;
    const gl_twist *twists, *outer;
} gl_factors;

/* Two strips, or one that is named twice. The first pass reads vector j at in + j * in_step words,
 * and the passes work in `out`, which may be the input. With a natural_step, the last pass writes
 * value k to natural + k * natural_step instead. */
typedef struct gl_strip_pair {
    gl_lanes *out[2];
    const uint64_t *in[2];
    uint64_t in_step;
    uint64_t *natural[2];
    uint64_t natural_step;
} gl_strip_pair;

/* Butterflies run in pairs, so strips that are a single butterfly should too. */
static inline uint64_t gl_strips_together(const gl_passes *passes)
{
    return passes->n_passes == 1 ? 2 : 1;
}

/* Multiplies by the factors, transforms from natural to bit-reversed order, and divides by the
 * passes' divisor. In: lazy. Out: canonical. `ahead` is prefetched a little at a time, so that
 * memory and arithmetic overlap. */
void GL_KERNELS(gl_run_passes)(gl_strip_pair strips, const gl_passes *passes, gl_factors factors,
                               const gl_lookahead ahead[GL_LOOKAHEADS]);

#endif
