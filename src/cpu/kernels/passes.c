#include "cpu/kernels/passes.h"

typedef enum factors {
    NO_FACTORS,
    TWIDDLES,
    TWISTS
} factors;

typedef struct pass {
    gl_lanes *out;
    const gl_lanes *in;
    uint64_t n_blocks, stride;
    const uint8_t *slots;
    const gl_twiddle *twiddles;
    const gl_twist *twists;
} pass;

GL_INLINE void run_pass(pass at, unsigned log_radix, factors kind)
{
    const unsigned radix = 1u << log_radix;
    uint64_t offsets[1 << GL_MAX_LOG_RADIX];
    for (unsigned t = 0; t < radix; t++)
        offsets[t] = at.slots[t] * at.stride;

    for (uint64_t block = 0; block < at.n_blocks; block++) {
        const gl_twiddle *twiddles = at.twiddles + block * (radix - 1);
        uint64_t start = block * radix * at.stride;
        for (uint64_t j = start; j < start + at.stride; j++) {
            gl_lanes x[1 << GL_MAX_LOG_RADIX];
            GL_UNROLL
            for (unsigned t = 0; t < radix; t++) {
                uint64_t i = j + t * at.stride;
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
                at.out[j + offsets[t]] = x[t];
        }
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
                               const gl_twiddle *shifted, const gl_twist *twists)
{
    pass at = {.out = out,
               .in = in,
               .n_blocks = 1,
               .stride = UINT64_C(1) << passes->log_size,
               .twiddles = shifted ? shifted : passes->twiddles,
               .twists = twists};
    for (uint32_t index = 0; index < passes->n_passes; index++) {
        uint32_t log_radix = passes->log_radix[index];
        at.stride >>= log_radix;
        at.slots = passes->slots[index];
        if (index > 0 || shifted)
            run_pass_of_radix(at, log_radix, TWIDDLES);
        else if (twists)
            run_pass_of_radix(at, log_radix, TWISTS);
        else
            run_pass_of_radix(at, log_radix, NO_FACTORS);
        at.twiddles += (at.n_blocks << log_radix) - at.n_blocks;
        at.n_blocks <<= log_radix;
        at.in = out;
    }
}
