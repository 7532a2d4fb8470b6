/* A butterfly of radix 8 r is r DFTs of 8 points, shifts, and 8 DFTs of r points, all on limbs.
 * Two butterflies run together, one on each side of the limbs.
 *
 * Bounds. The first DFTs give limbs within 2^26, or from 0 to 2^27 for their output 0, which is not
 * shifted. So the second give limbs within 2^29, whose magnitudes sum to under 2^30 + 2^23, or
 * limbs from 0 to 2^30 for the butterfly's output 0, whose twiddle is always 1. */
#include "cpu/kernels/passes.h"

#include "cpu/kernels/ntt_limbs.h"
#include "math/bits.h"

#define MAX_RADIX (1u << GL_MAX_LOG_RADIX)

/* One side of a pair of butterflies. */
typedef struct butterfly {
    const uint64_t *in;
    uint64_t *out;
    const gl_limb_twiddle *twiddles; /* one for each output; the last pass has no use for them */
} butterfly;

/* Three bits, reversed. */
GL_INLINE unsigned reverse3(unsigned k)
{
    return (k & 1) << 2 | (k & 2) | k >> 2;
}

/* Output k goes to middle[8 k], times the 64th root to the power k * turn. */
GL_INLINE void first_dft(gl_limbs *middle, const uint64_t *side0, const uint64_t *side1,
                         uint64_t stride, unsigned turn)
{
    gl_limbs x[8];
    GL_UNROLL
    for (unsigned t = 0; t < 8; t++)
        x[t] = gl_limbs_of(gl_lanes_load(side0 + t * stride), gl_lanes_load(side1 + t * stride));
    gl_limbs_dft(x, 3);
    GL_UNROLL
    for (unsigned k = 0; k < 8; k++)
        middle[8 * k] = gl_limbs_times_two_to(x[reverse3(k)], 3 * k * turn);
}

#define FIRST_DFT(turn)                                                                            \
    case turn:                                                                                     \
        first_dft(middle + t, side0 + t * stride, side1 + t * stride, stride * r, turn);           \
        break

static void first_dfts(gl_limbs *middle, const uint64_t *side0, const uint64_t *side1,
                       uint64_t stride, uint32_t log_radix)
{
    if (log_radix <= 3) {
        for (uint64_t t = 0; t >> log_radix == 0; t++)
            middle[t] =
                gl_limbs_of(gl_lanes_load(side0 + t * stride), gl_lanes_load(side1 + t * stride));
        return;
    }
    for (uint64_t t = 0, r = gl_two_to(log_radix - 3); t < r; t++)
        switch (t << (GL_MAX_LOG_RADIX - log_radix)) {
            FIRST_DFT(0);
            FIRST_DFT(1);
            FIRST_DFT(2);
            FIRST_DFT(3);
            FIRST_DFT(4);
            FIRST_DFT(5);
            FIRST_DFT(6);
        default:
            FIRST_DFT(7);
        }
}

typedef struct pass {
    uint32_t log_radix, log_stride;
    uint64_t in_step, out_step; /* words from one input, or slot, of a butterfly to the next */
    const uint8_t *slots;
    gl_lookahead ahead[GL_LOOKAHEADS];
    uint64_t due[GL_LOOKAHEADS];  /* runs to prefetch with each second DFT, times 2^16 */
    uint64_t owed[GL_LOOKAHEADS]; /* the fraction that is left over */
} pass;

GL_INLINE void prefetch_due(pass *at)
{
    GL_UNROLL
    for (unsigned i = 0; i < GL_LOOKAHEADS; i++) {
        gl_lookahead *ahead = &at->ahead[i];
        for (at->owed[i] += at->due[i]; at->owed[i] >> 16; at->owed[i] -= 1u << 16) {
            for (uint64_t line = 0; line < ahead->n_lines; line++)
                __builtin_prefetch(ahead->start + line * ahead->line_stride, 0, 2);
            ahead->start += ahead->run_stride;
        }
    }
}

GL_INLINE void second_dfts(const butterfly sides[2], const gl_limbs *middle, pass *at,
                           unsigned log_r, bool twiddles)
{
    const unsigned r = 1u << log_r;
    uint64_t *out[2] = {sides[0].out, sides[1].out};
    const gl_limb_twiddle *w[2] = {sides[0].twiddles, sides[1].twiddles};
    const uint8_t *slots = at->slots;
    uint64_t out_step = at->out_step;
    for (unsigned first = 0, radix = 1u << at->log_radix; first < radix; first += r, middle += 8) {
        prefetch_due(at);
        gl_limbs x[8];
        GL_UNROLL
        for (unsigned t = 0; t < r; t++)
            x[t] = t ? middle[t] : gl_limbs_made_positive(middle[t]);
        gl_limbs_dft(x, log_r);
        GL_UNROLL
        for (unsigned t = 0; t < r; t++) {
            uint64_t offset = slots[first + t] * out_step;
            GL_UNROLL
            for (unsigned side = 0; side < 2; side++)
                gl_lanes_store(out[side] + offset,
                               twiddles && first + t > 0
                                   ? gl_limbs_twiddled(x[t], side, &w[side][first + t])
                                   : gl_limbs_to_word(x[t], side));
        }
    }
}

GL_INLINE void second_dfts_of_radix(const butterfly sides[2], const gl_limbs *middle, pass *at,
                                    bool twiddles)
{
    switch (at->log_radix > 3 ? at->log_radix - 3 : at->log_radix) {
    case 0:
        second_dfts(sides, middle, at, 0, twiddles);
        break;
    case 1:
        second_dfts(sides, middle, at, 1, twiddles);
        break;
    case 2:
        second_dfts(sides, middle, at, 2, twiddles);
        break;
    default:
        second_dfts(sides, middle, at, 3, twiddles);
    }
}

GL_INLINE gl_lanes_twiddle twiddle_of(const gl_twist *twist)
{
    return gl_twiddle_from_lanes(twist->for_low, twist->for_high);
}

static void scale_inputs(gl_lanes *out, const uint64_t *in, const gl_factors *factors,
                         uint64_t first, const pass *at)
{
    uint64_t radix = gl_two_to(at->log_radix), stride = gl_two_to(at->log_stride);
    uint64_t in_step = at->in_step;
    if (factors->outer) {
        gl_lanes_twiddle outer = twiddle_of(&factors->outer[first]);
#pragma GCC unroll 8
        for (uint64_t t = 0; t < radix; t++)
            out[t] = gl_twiddled(gl_lanes_load(in + t * in_step), twiddle_of(&factors->twists[t]));
#pragma GCC unroll 8
        for (uint64_t t = 0; t < radix; t++)
            out[t] = gl_twiddled(out[t], outer);
    } else if (factors->twists) {
        const gl_twist *twist = factors->twists + first;
#pragma GCC unroll 8
        for (uint64_t t = 0; t < radix; t++, twist += stride)
            out[t] = gl_twiddled(gl_lanes_load(in + t * in_step), twiddle_of(twist));
    } else {
        const gl_twiddle *twiddle = factors->twiddles + first;
#pragma GCC unroll 8
        for (uint64_t t = 0; t < radix; t++, twiddle += stride)
            out[t] = gl_twiddled(gl_lanes_load(in + t * in_step), gl_twiddle_splat(twiddle));
    }
}

void GL_KERNELS(gl_run_passes)(gl_strip_pair strips, const gl_passes *passes, gl_factors factors,
                               const gl_lookahead ahead[GL_LOOKAHEADS])
{
    gl_limbs middle[MAX_RADIX];
    gl_lanes scaled[2][MAX_RADIX];
    const gl_limb_twiddle *twiddles = passes->twiddles;
    bool two_strips = strips.out[0] != strips.out[1];
    pass at = {.log_stride = passes->log_size, .ahead = {ahead[0], ahead[1]}};
    for (uint32_t index = 0; index < passes->n_passes; index++) {
        at.log_radix = passes->log_radix[index];
        at.log_stride -= at.log_radix;
        uint64_t stride = gl_two_to(at.log_stride);
        bool is_last = index + 1 == passes->n_passes;
        bool natural = is_last && strips.natural_step != 0;
        bool scales = index == 0 && (factors.twiddles || factors.twists);
        uint64_t count = gl_two_to(passes->log_size - at.log_radix);
        uint64_t step = two_strips || count == 1 ? 1 : 2;
        uint64_t n_dfts = count / step * (at.log_radix > 3 ? 8 : 1) * passes->n_passes;
        for (unsigned i = 0; i < GL_LOOKAHEADS; i++)
            at.due[i] = gl_divide_up(ahead[i].n_runs << 16, n_dfts);

        uint64_t in_step = index == 0 ? strips.in_step : GL_LANES;
        at.in_step = in_step * stride;
        at.out_step = natural ? strips.natural_step * count : GL_LANES * stride;
        at.slots = natural ? passes->frequencies[index] : passes->slots[index];

        for (uint64_t pair = 0; pair < count; pair += step) {
            butterfly sides[2];
            for (unsigned side = 0; side < 2; side++) {
                uint64_t number = pair + side * (step - 1), j = number % stride;
                uint64_t first = ((number - j) << at.log_radix) + j;
                uint64_t *packed = (uint64_t *)(strips.out[side] + first);
                sides[side] = (butterfly){index == 0 ? strips.in[side] + first * in_step : packed,
                                          natural ? strips.natural[side] + passes->reversed[first] *
                                                                               strips.natural_step
                                                  : packed,
                                          twiddles + (j << at.log_radix)};
                if (scales) {
                    scale_inputs(scaled[side], sides[side].in, &factors, first, &at);
                    sides[side].in = (uint64_t *)scaled[side];
                }
            }
            first_dfts(middle, sides[0].in, sides[1].in, scales ? GL_LANES : at.in_step,
                       at.log_radix);
            if (is_last)
                second_dfts_of_radix(sides, middle, &at, false);
            else
                second_dfts_of_radix(sides, middle, &at, true);
        }
        twiddles += gl_two_to(at.log_stride + at.log_radix);
    }
}
