/* Field elements as four signed limbs of 24 bits, in which a DFT of up to 64 points has no carries.
 *
 * p divides 2^96 + 1, so x = l0 + l1 2^24 + l2 2^48 + l3 2^72 can be reduced mod that. The 8th root
 * of unity, 2^24, then only moves the limbs up one place and negates the one that wraps, and the
 * 64th, 2^3, also shifts bits between them. A limb takes half a word, so a gl_limbs holds two
 * vectors of elements: side 0 in the low halves, and side 1 in the high ones. */
#ifndef GL_NTT_LIMBS_H
#define GL_NTT_LIMBS_H

#include "cpu/lanes/lanes.h"
#include "cpu/twiddles.h"

#define GL_LIMB_MASK 0xFFFFFF

typedef int32_t gl_limb __attribute__((vector_size(sizeof(gl_lanes))));
typedef uint32_t gl_limb_bits __attribute__((vector_size(sizeof(gl_lanes))));

typedef struct gl_limbs {
    gl_limb at[4];
} gl_limbs;

/* In: lazy. Out: limbs below 2^24, 2^24, 2^16 and 1, and not negative. */
GL_INLINE gl_limbs gl_limbs_of(gl_lanes side0, gl_lanes side1)
{
    gl_limb_bits low = (gl_limb_bits)gl_lanes_join(side0, side1);
    gl_limb_bits high = (gl_limb_bits)gl_lanes_join_high(side0, side1);
    return (gl_limbs){{(gl_limb)(low & GL_LIMB_MASK),
                       (gl_limb)((low >> 24) | ((high << 8) & GL_LIMB_MASK)), (gl_limb)(high >> 16),
                       (gl_limb){0}}};
}

/* x * 2^exponent. Out: if bits move between limbs, each is within 2^24 plus an eighth of the
 * largest of x's; otherwise they only change places and signs. The exponent is a multiple of 3. */
GL_INLINE gl_limbs gl_limbs_times_two_to(gl_limbs x, unsigned exponent)
{
    unsigned places = exponent / 24 % 8, bits = exponent % 24;
    gl_limbs moved, out;
    GL_UNROLL
    for (unsigned i = 0; i < 4; i++)
        moved.at[(i + places) % 4] = (i + places) / 4 == 1 ? -x.at[i] : x.at[i];
    if (bits == 0)
        return moved;
    GL_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        gl_limb kept = (gl_limb)((gl_limb_bits)moved.at[i] << bits) & GL_LIMB_MASK;
        gl_limb carried = moved.at[(i + 3) % 4] >> (24 - bits);
        out.at[i] = i == 0 ? kept - carried : kept + carried;
    }
    return out;
}

/* The DFT of up to 8 points at the root 2^(192 / radix), from natural to bit-reversed order. Each
 * limb of an output is a sum of one limb of each input; but for output 0, half are subtracted. */
GL_INLINE void gl_limbs_dft(gl_limbs *x, unsigned log_radix)
{
    GL_UNROLL
    for (unsigned level = 0; level < log_radix; level++) {
        unsigned half = 1u << (log_radix - 1 - level);
        GL_UNROLL
        for (unsigned pair = 0; pair < (1u << log_radix) / 2; pair++) {
            unsigned j = pair % half, first = 2 * (pair - j) + j, places = 4 / half * j;
            gl_limbs a = x[first], b = x[first + half];
            GL_UNROLL
            for (unsigned i = 0; i < 4; i++) {
                x[first].at[i] = a.at[i] + b.at[i];
                x[first + half].at[(i + places) % 4] =
                    i + places < 4 ? a.at[i] - b.at[i] : b.at[i] - a.at[i];
            }
        }
    }
}

/* Adds a multiple of p whose limbs all lie between 2^29 + 2^24 and 2^29 + 2^25. */
GL_INLINE gl_limbs gl_limbs_made_positive(gl_limbs x)
{
    const int32_t base = (1 << 29) + (1 << 24);
    const gl_wide ones = 1 + ((gl_wide)1 << 24) + ((gl_wide)1 << 48) + ((gl_wide)1 << 72);
    const uint64_t rest = GL_P - (uint64_t)(ones * (uint32_t)base % GL_P);
    GL_UNROLL
    for (unsigned i = 0; i < 4; i++)
        x.at[i] += base + (int32_t)((gl_wide)rest >> 24 * i & GL_LIMB_MASK);
    return x;
}

/* The limbs of one side, each in the low half of a word. */
GL_INLINE void gl_limbs_side(gl_lanes y[4], gl_limbs x, unsigned side)
{
    GL_UNROLL
    for (unsigned i = 0; i < 4; i++)
        y[i] = side ? (gl_lanes)x.at[i] >> 32 : (gl_lanes)x.at[i];
}

/* (low + high 2^32) / 2^32, as in gl_twiddled(). In: high + (low >> 32) does not overflow.
 * Out: canonical if that sum is. */
GL_INLINE gl_lanes gl_divided_by_2_32(gl_lanes low, gl_lanes high)
{
    return gl_lanes_sub(high + (low >> 32), gl_lanes_times_epsilon(low));
}

/* x / 2^32, which is cheaper than x. In: limbs from 2^23 to 2^31. Out: canonical.
 * As 2^72 = 2^8 (2^32 - 1), x = low + high 2^32, with low in (0, 2^56) and high below 2^48. */
GL_INLINE gl_lanes gl_limbs_to_word(gl_limbs x, unsigned side)
{
    gl_lanes y[4];
    gl_limbs_side(y, x, side);
    gl_lanes top = gl_lanes_mul32(y[3], gl_lanes_splat(1u << 8));
    gl_lanes low = (y[0] & (side ? UINT64_MAX : GL_EPSILON)) +
                   gl_lanes_mul32(y[1], gl_lanes_splat(1u << 24)) - top;
    gl_lanes high = gl_lanes_mul32(y[2], gl_lanes_splat(1u << 16)) + top;
    GL_VERIFY(gl_lanes_at_most(low, UINT64_C(1) << 56) &&
              gl_lanes_at_most(high, UINT64_C(1) << 48));
    return gl_divided_by_2_32(low, high);
}

/* x * w / 2^32. In: positive limbs whose sum is below 2^32 - 2, so that no sum of products
 * overflows. Out: lazy. */
GL_INLINE gl_lanes gl_limbs_twiddled(gl_limbs x, unsigned side, const gl_limb_twiddle *w)
{
    gl_lanes y[4], low = gl_lanes_splat(0), high = low;
    gl_limbs_side(y, x, side);
    GL_VERIFY(gl_lanes_at_most((y[0] & GL_EPSILON) + (y[1] & GL_EPSILON) + (y[2] & GL_EPSILON) +
                                   (y[3] & GL_EPSILON),
                               GL_EPSILON - 2));
    GL_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        uint64_t upper;
        memcpy(&upper, (const char *)&w->for_limb[i] + 4, sizeof upper);
        low += gl_lanes_mul32(y[i], gl_lanes_splat(w->for_limb[i]));
        high += gl_lanes_mul32(y[i], gl_lanes_splat(upper));
    }
    return gl_divided_by_2_32(low, high);
}

#endif
