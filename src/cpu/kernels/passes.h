/* Runs a gl_passes on an array of vectors: GL_LANES transforms at once, one in each lane. */
#ifndef GL_PASSES_H
#define GL_PASSES_H

#include "cpu/kernels/butterfly.h"

/* A gl_twiddle that differs from lane to lane. */
typedef struct gl_twist {
    gl_lanes for_low, for_high;
} gl_twist;

/* Natural order in, bit-reversed out; `out` may be `in`. Out: canonical. At most one of these:
 *   shifted   from gl_shift_twiddles(), to evaluate on a coset
 *   twists    a factor for each input, which may then be lazy; otherwise it must be canonical */
void GL_KERNELS(gl_run_passes)(gl_lanes *out, const gl_lanes *in, const gl_passes *passes,
                               const gl_twiddle *shifted, const gl_twist *twists);

#endif
