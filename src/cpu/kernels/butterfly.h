/* The arithmetic of the NTT: products with twiddles, and DFTs of up to 16 points that need only
 * shifts. All results are canonical. Counts of instructions are for AVX-512. */
#ifndef GL_BUTTERFLY_H
#define GL_BUTTERFLY_H

#include "cpu/lanes/lanes.h"
#include "cpu/twiddles.h"

/* A gl_twiddle in each lane, as four halves; the upper half of each word is ignored. */
typedef struct gl_lanes_twiddle {
    gl_lanes low0, low1, high0, high1;
} gl_lanes_twiddle;

GL_INLINE gl_lanes_twiddle gl_twiddle_from_lanes(gl_lanes for_low, gl_lanes for_high)
{
    return (gl_lanes_twiddle){for_low, gl_lanes_high(for_low), for_high, gl_lanes_high(for_high)};
}

/* Loading at an offset of 4 bytes gives the upper halves with no arithmetic. */
GL_INLINE gl_lanes_twiddle gl_twiddle_splat(const gl_twiddle *twiddle)
{
    uint64_t low1, high1;
    memcpy(&low1, (const char *)twiddle + 4, sizeof low1);
    memcpy(&high1, (const char *)twiddle + 12, sizeof high1);
    return (gl_lanes_twiddle){gl_lanes_splat(twiddle->for_low), gl_lanes_splat(low1),
                              gl_lanes_splat(twiddle->for_high), gl_lanes_splat(high1)};
}

/* x * w, in 17 instructions. In: lazy.
 *
 * With f = 2^32 and x = x0 + x1 f, x w f = x0 for_low - x1 for_high = bottom + top f. Dividing by
 * f leaves top + (bottom >> 32) + (bottom mod f) / f, and 1 / f = -(f - 1). Each product of halves
 * is at most (f - 1)^2, and stays below p when a half is added. */
GL_INLINE gl_lanes gl_twiddled(gl_lanes x, gl_lanes_twiddle w)
{
#if GL_LOG_LANES == 0
    /* Montgomery's reduction of x * -w 2^64, negated. */
    gl_lanes low, high;
    gl_lanes_mul_wide(&low, &high, x, w.high0);
    gl_lanes quotient = low + (low << 32);
    return gl_lanes_sub(quotient - (quotient >> 32) - (quotient < low), high);
#else
    gl_lanes x1 = gl_lanes_high(x);
    gl_lanes bottom = gl_lanes_sub(gl_lanes_mul32(x, w.low0), gl_lanes_mul32(x1, w.high0));
    gl_lanes top = gl_lanes_mul32(x, w.low1) + (bottom >> 32);
    GL_VERIFY(gl_lanes_at_most(top, GL_P - 1));
    return gl_lanes_sub(gl_lanes_sub(top, gl_lanes_mul32(x1, w.high1)),
                        gl_lanes_times_epsilon(bottom));
#endif
}

/* x * 2^k for 0 < k < 32, in 7 instructions. In: lazy. The addend is below 2^63, so the sum is
 * below 2p. */
GL_INLINE gl_lanes gl_shifted_up(gl_lanes x, unsigned k)
{
    return gl_lanes_add(x << k, gl_lanes_times_epsilon(x >> (64 - k)));
}

/* x / 2^k for 0 < k < 64, in 6 instructions up to k = 32 and 10 above. In: lazy.
 * The bits shifted out weigh 2^-32 = -(2^32 - 1), and the next 32 weigh 2^-64 = -2^32. */
GL_INLINE gl_lanes gl_shifted_down(gl_lanes x, unsigned k)
{
    if (k <= 32)
        return gl_lanes_sub(x >> k, gl_lanes_times_epsilon(x << (32 - k)));
    return gl_lanes_sub(gl_lanes_sub(x >> k, gl_lanes_times_epsilon(x >> (k - 32))), x << (96 - k));
}

/* (a, b) = (a + b, (a - b) * 2^k) for k < 96 other than 32, using 2^96 = -1. In: canonical. */
GL_INLINE void gl_butterfly(gl_lanes *a, gl_lanes *b, unsigned k)
{
    GL_VERIFY(gl_lanes_at_most(*a, GL_P - 1) && gl_lanes_at_most(*b, GL_P - 1));
    gl_lanes sum = gl_lanes_add(*a, *b);
    *b = k == 0   ? gl_lanes_sub(*a, *b)
         : k < 32 ? gl_shifted_up(gl_lanes_sub(*a, *b), k)
                  : gl_shifted_down(gl_lanes_sub(*b, *a), 96 - k);
    *a = sum;
}

/* The DFT at the root 2^(192 / radix), from natural to bit-reversed order. In: canonical. */
GL_INLINE void gl_shift_dft(gl_lanes *x, unsigned log_radix)
{
    GL_UNROLL
    for (unsigned level = 0; level < log_radix; level++) {
        unsigned half = 1u << (log_radix - 1 - level);
        GL_UNROLL
        for (unsigned pair = 0; pair < (1u << log_radix) / 2; pair++) {
            unsigned j = pair % half, first = 2 * (pair - j) + j;
            gl_butterfly(&x[first], &x[first + half], 96 / half * j);
        }
    }
}

/* first * step^lane. In: lazy. */
static inline gl_lanes gl_lanes_powers(uint64_t first, uint64_t step)
{
    uint64_t powers[GL_LANES];
    for (unsigned lane = 0; lane < GL_LANES; lane++)
        powers[lane] = lane ? gl_mul(powers[lane - 1], step) : gl_canonical(first);
    return gl_lanes_load(powers);
}

#endif
