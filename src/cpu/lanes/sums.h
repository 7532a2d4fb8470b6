/* Sums of products, reduced once. One factor is cut into thirds of 22 bits and the other into
 * halves, so each partial product is below 2^54, and a lane takes GL_SUM_TERMS of them. */
#ifndef GL_SUMS_H
#define GL_SUMS_H

#include "cpu/lanes/lanes.h"
#include "cpu/lanes/weight.h"

#define GL_SUM_TERMS 1024

typedef struct gl_thirds {
    gl_lanes parts[3];
} gl_thirds;

/* parts[i] counts units of 2^(22 i). */
typedef struct gl_sum {
    gl_lanes parts[3];
} gl_sum;

/* In: lazy. */
GL_INLINE gl_thirds gl_thirds_of(gl_lanes x)
{
    const uint64_t mask = (UINT64_C(1) << GL_THIRD_BITS) - 1;
    return (gl_thirds){{x & mask, (x >> GL_THIRD_BITS) & mask, x >> 2 * GL_THIRD_BITS}};
}

GL_INLINE gl_sum gl_empty_sum(void)
{
    return (gl_sum){{gl_lanes_splat(0), gl_lanes_splat(0), gl_lanes_splat(0)}};
}

/* Adds one term: x times the low half of `half`. */
GL_INLINE void gl_sum_add(gl_sum *sum, gl_thirds x, gl_lanes half)
{
    GL_UNROLL
    for (unsigned i = 0; i < 3; i++)
        sum->parts[i] += gl_lanes_mul32(x.parts[i], half);
}

/* Adds two terms: x times the weight. In: lazy. */
GL_INLINE void gl_sum_add_weighted(gl_sum *sum, gl_lanes x, const gl_weight *weight)
{
    GL_UNROLL
    for (unsigned i = 0; i < 2 * 3; i++) {
        uint64_t third;
        memcpy(&third, &weight->thirds[i], sizeof third);
        sum->parts[i % 3] = gl_lanes_pinned_add(
            sum->parts[i % 3], gl_lanes_mul32(gl_lanes_splat(third), i < 3 ? x : gl_lanes_high(x)));
    }
}

/* low + high * 2^32 */
typedef struct gl_split_sum {
    gl_lanes low, high;
} gl_split_sum;

/* The second part straddles 2^32, and the third 2^64. A multiple of p keeps the low limb positive.
 * In: at most 128 terms. Out: low is below 2^61 + 2^43, and high below 2^52. */
GL_INLINE gl_split_sum gl_sum_split(gl_sum sum)
{
    const unsigned below_32 = 32 - GL_THIRD_BITS, below_64 = 64 - 2 * GL_THIRD_BITS;
    const uint64_t bias = UINT64_C(1) << 42;
    gl_lanes top = sum.parts[2] >> below_64;
    gl_lanes low = sum.parts[0] + (sum.parts[1] << GL_THIRD_BITS & GL_EPSILON);
    gl_lanes high = (sum.parts[1] >> below_32) + (sum.parts[2] << (32 - below_64) & GL_EPSILON);
    return (gl_split_sum){low + (bias + 1 - top), high + (top + (GL_EPSILON - (bias >> 32)))};
}

/* In: limbs below 2^63 and 2^62. Out: canonical, since both addends are. */
GL_INLINE gl_lanes gl_split_sum_reduce(gl_split_sum sum)
{
    return gl_lanes_add(sum.high << 32, sum.low + gl_lanes_times_epsilon(gl_lanes_high(sum.high)));
}

#endif
