#include "cpu/kernels/passes.h"

typedef enum factors {
    NO_FACTORS,
    TWIDDLES,
    TWISTS
} factors;

typedef struct pass {
    gl_lanes *out;
    const gl_lanes *in;
    uint32_t log_size, log_stride;
    const uint8_t *slots;
    const gl_twiddle *twiddles;
    const gl_twist *twists;
    gl_lookahead ahead;
} pass;

/* Issues the runs that are due once `done` of the pass's 2^log_size vectors are. */
GL_INLINE void prefetch_due(pass *at, uint64_t *issued, uint64_t done)
{
    for (; *issued << at->log_size < done * at->ahead.n_runs; ++*issued) {
        const uint64_t *run = at->ahead.start + *issued * at->ahead.run_stride;
        for (uint64_t line = 0; line < at->ahead.n_lines; line++)
            __builtin_prefetch(run + line * at->ahead.line_stride, 0, 2);
    }
}

GL_INLINE void run_pass(pass at, unsigned log_radix, factors kind)
{
    const unsigned radix = 1u << log_radix;
    uint64_t stride = UINT64_C(1) << at.log_stride, issued = 0;
    uint64_t offsets[1 << GL_MAX_LOG_RADIX];
    for (unsigned t = 0; t < radix; t++)
        offsets[t] = at.slots[t] * stride;

    for (uint64_t butterfly = 0; butterfly << log_radix >> at.log_size == 0; butterfly++) {
        prefetch_due(&at, &issued, (butterfly + 1) << log_radix);
        uint64_t block = butterfly >> at.log_stride;
        uint64_t first = butterfly + (block * (radix - 1) << at.log_stride);
        const gl_twiddle *twiddles = at.twiddles + block * (radix - 1);
        gl_lanes x[1 << GL_MAX_LOG_RADIX];
        GL_UNROLL
        for (unsigned t = 0; t < radix; t++) {
            uint64_t i = first + t * stride;
            x[t] = at.in[i];
            if (kind == TWISTS)
                x[t] = gl_twiddled(
                    x[t], gl_twiddle_from_lanes(at.twists[i].for_low, at.twists[i].for_high));
            else if (kind == TWIDDLES && t > 0)
                x[t] = gl_twiddled(x[t], gl_twiddle_splat(&twiddles[t - 1]));
        }
        gl_shift_dft(x, log_radix);
        GL_UNROLL
        for (unsigned t = 0; t < radix; t++)
            at.out[first + offsets[t]] = x[t];
    }
}

GL_INLINE void run_pass_of_radix(pass at, uint32_t log_radix, factors kind)
{
    switch (log_radix) {
    case 0:
        run_pass(at, 0, kind);
        break;
    case 1:
        run_pass(at, 1, kind);
        break;
    case 2:
        run_pass(at, 2, kind);
        break;
    case 3:
        run_pass(at, 3, kind);
        break;
    default:
        run_pass(at, 4, kind);
    }
}

void GL_KERNELS(gl_run_passes)(gl_lanes *out, const gl_lanes *in, const gl_passes *passes,
                               const gl_twiddle *shifted, const gl_twist *twists,
                               const gl_lookahead ahead[GL_LOOKAHEADS])
{
    pass at = {.out = out,
               .in = in,
               .log_size = passes->log_size,
               .log_stride = passes->log_size,
               .twiddles = shifted ? shifted : passes->twiddles,
               .twists = twists};
    for (uint32_t index = 0; index < passes->n_passes; index++) {
        uint32_t log_radix = passes->log_radix[index];
        uint64_t n_blocks = UINT64_C(1) << (at.log_size - at.log_stride);
        uint32_t from_last = passes->n_passes - 1 - index;
        at.ahead = from_last < GL_LOOKAHEADS ? ahead[from_last] : (gl_lookahead){0};
        at.log_stride -= log_radix;
        at.slots = passes->slots[index];
        if (index > 0 || shifted)
            run_pass_of_radix(at, log_radix, TWIDDLES);
        else if (twists)
            run_pass_of_radix(at, log_radix, TWISTS);
        else
            run_pass_of_radix(at, log_radix, NO_FACTORS);
        at.twiddles += (n_blocks << log_radix) - n_blocks;
        at.in = out;
    }
}
