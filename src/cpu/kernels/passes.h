/* Runs a gl_passes on an array of vectors: GL_LANES transforms at once, one in each lane. */
#ifndef GL_PASSES_H
#define GL_PASSES_H

#include "cpu/kernels/butterfly.h"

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

/* Natural order in, bit-reversed out; `out` may be `in`. Out: canonical. At most one of these:
 *   shifted   from gl_shift_twiddles(), to evaluate on a coset
 *   twists    a factor for each input, which may then be lazy; otherwise it must be canonical
 * `ahead` is prefetched a little with each butterfly, so that memory and arithmetic overlap. */
void GL_KERNELS(gl_run_passes)(gl_lanes *out, const gl_lanes *in, const gl_passes *passes,
                               const gl_twiddle *shifted, const gl_twist *twists,
                               const gl_lookahead ahead[GL_LOOKAHEADS]);

#endif
