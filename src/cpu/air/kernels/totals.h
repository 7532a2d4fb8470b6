/* The sum of an instruction's terms, unreduced. Operands are canonical, and so is what
 * gl_total_reduce() gives. */
#ifndef GL_TOTALS_H
#define GL_TOTALS_H

#include "cpu/lanes/sums.h"

typedef enum gl_shape {
    GL_ANY_SIZE,
    GL_POWER_OF_TWO,
    GL_UNIT
} gl_shape;

/* A factor that is smaller than GL_SMALL_LIMIT. Its shape and sign are constants at each use. */
typedef struct gl_small {
    gl_shape shape;
    bool is_negative;
    gl_lanes size, bits; /* `bits` is the logarithm of a power of two */
} gl_small;

/* Out: at most p. */
GL_INLINE gl_lanes gl_with_sign(gl_lanes a, gl_small factor)
{
    if (factor.is_negative)
        return GL_P - a;
    return a;
}

#if defined(GL_HAS_MUL52)

#define GL_TOTALS_AT_ONCE 8

/* low + middle * 2^52 + high * 2^104, with limbs below 2^60, 2^60 and 2^51. */
typedef struct gl_total {
    gl_lanes low, middle, high;
} gl_total;

/* The low limb starts with more than is ever taken from it, and the rest make that up to p. */
GL_INLINE gl_total gl_total_of(gl_lanes constant)
{
    const uint64_t mask = (UINT64_C(1) << 52) - 1, bias = UINT64_C(1) << 59, rest = GL_P - bias;
    return (gl_total){(constant & mask) + (bias + (rest & mask)), (constant >> 52) + (rest >> 52),
                      gl_lanes_splat(0)};
}

GL_INLINE void gl_total_add_small(gl_total *sum, gl_lanes a, gl_small factor)
{
    a = gl_with_sign(a, factor);
    sum->low = gl_lanes_add_low52(sum->low, a, factor.size);
    if (factor.shape == GL_ANY_SIZE)
        sum->middle = gl_lanes_add_low52(gl_lanes_add_high52(sum->middle, a, factor.size), a >> 52,
                                         factor.size);
    else
        sum->middle += a >> (52 - factor.bits);
}

/* The products read only the low 52 bits of each operand. a's top has up to 32 more. */
GL_INLINE void gl_total_add_product(gl_total *sum, gl_lanes a, gl_lanes b, gl_small factor)
{
    a = gl_with_sign(a, factor);
    gl_lanes a_top = a >> 52, b_top = b >> 52;
    if (factor.shape == GL_POWER_OF_TWO) {
        a_top = a >> (52 - factor.bits);
        a <<= factor.bits;
    } else if (factor.shape == GL_ANY_SIZE) {
        a_top = gl_lanes_add_high52(gl_lanes_mul32(a_top, factor.size), a, factor.size);
        a = gl_lanes_add_low52(gl_lanes_splat(0), a, factor.size);
    }
    sum->low = gl_lanes_add_low52(sum->low, a, b);
    sum->middle = gl_lanes_add_high52(sum->middle, a, b);
    sum->high = gl_lanes_add_high52(sum->high, a_top, b);
    sum->middle = gl_lanes_add_low52(sum->middle, a_top, b);
    sum->high = gl_lanes_add_high52(sum->high, a, b_top);
    sum->middle = gl_lanes_add_low52(sum->middle, a, b_top);
    sum->high = gl_lanes_add_low52(sum->high, a_top, b_top);
}

/* What lies from 2^96 up is subtracted. After a carry the sum is below 2^60, so its correction
 * cannot carry again. */
GL_INLINE gl_lanes gl_total_reduce(gl_total sum)
{
    gl_lanes low = sum.low - (sum.high << 8) - (sum.middle >> 44);
    gl_lanes word = low + (sum.middle << 52);
    word = gl_lanes_add_if_less(word, gl_lanes_splat(GL_EPSILON), word, low);
    return gl_lanes_add(word, gl_lanes_times_epsilon(sum.middle >> 12));
}

#elif GL_LOG_LANES > 0

#define GL_TOTALS_TAKE_SUMS
#if defined(GL_ISA_AVX2)
#define GL_TOTALS_AT_ONCE 4
#define GL_TOTALS_TAKE_PLAIN_TERMS /* with only signed comparisons, a sum mod p costs more */
#else
#define GL_TOTALS_AT_ONCE 8
#endif

/* A term adds at most 2^55 to a limb, or takes at most 2^52 from it. */
typedef gl_split_sum gl_total;

/* Each limb starts with more than is ever taken from it, and the rest makes that a multiple of p.
 */
GL_INLINE gl_total gl_total_of(gl_lanes constant)
{
    const uint64_t bias = UINT64_C(1) << 59, rest = GL_P - bias - (bias >> 32) * GL_EPSILON;
    return (gl_total){(constant & GL_EPSILON) + (bias + (rest & GL_EPSILON)),
                      (constant >> 32) + (bias + (rest >> 32))};
}

GL_INLINE void add_limbs(gl_total *sum, gl_lanes low, gl_lanes high, gl_small factor)
{
    sum->low = factor.is_negative ? sum->low - low : sum->low + low;
    sum->high = factor.is_negative ? sum->high - high : sum->high + high;
}

GL_INLINE void gl_total_add_small(gl_total *sum, gl_lanes a, gl_small factor)
{
    add_limbs(sum, gl_lanes_mul32(a, factor.size), gl_lanes_mul32(gl_lanes_high(a), factor.size),
              factor);
}

/* Out: lazy. What lies from 2^64 up gives a canonical addend, so the carry's correction cannot
 * carry again. */
GL_INLINE gl_lanes times_small(gl_lanes a, gl_lanes size)
{
    gl_lanes low = gl_lanes_mul32(a, size);
    gl_lanes high = gl_lanes_mul32(gl_lanes_high(a), size) + (low >> 32);
    gl_lanes addend = gl_lanes_times_epsilon(gl_lanes_high(high));
    gl_lanes word = gl_lanes_join(low, high) + addend;
    return gl_lanes_add_if_less(word, gl_lanes_splat(GL_EPSILON), word, addend);
}

/* The product's quarters give (w0 - w2 - w3) + (w1 + w2) * 2^32. */
GL_INLINE void gl_total_add_product(gl_total *sum, gl_lanes a, gl_lanes b, gl_small factor)
{
    if (factor.shape == GL_ANY_SIZE)
        a = times_small(a, factor.size);
    gl_lanes a_high = gl_lanes_high(a), b_high = gl_lanes_high(b);
    gl_lanes bottom = gl_lanes_mul32(a, b);
    gl_lanes cross = gl_lanes_mul32(a_high, b) + (bottom >> 32);
    gl_lanes middle = gl_lanes_mul32(a, b_high) + (cross & GL_EPSILON);
    gl_lanes top = gl_lanes_mul32(a_high, b_high) + (cross >> 32) + (middle >> 32);
    gl_lanes low = (bottom & GL_EPSILON) - (top & GL_EPSILON) - (top >> 32);
    gl_lanes high = (middle & GL_EPSILON) + (top & GL_EPSILON);
    if (factor.shape == GL_POWER_OF_TWO)
        add_limbs(sum, low << factor.bits, high << factor.bits, factor);
    else
        add_limbs(sum, low, high, factor);
}

GL_INLINE void gl_total_add_sum(gl_total *sum, gl_sum other)
{
    gl_split_sum limbs = gl_sum_split(other);
    sum->low += limbs.low;
    sum->high += limbs.high;
}

GL_INLINE gl_lanes gl_total_reduce(gl_total sum)
{
    return gl_split_sum_reduce(sum);
}

#else

#define GL_TOTALS_AT_ONCE 2

/* low + carries * 2^128. */
typedef struct gl_total {
    gl_wide low;
    uint64_t carries;
} gl_total;

GL_INLINE gl_total gl_total_of(gl_lanes constant)
{
    return (gl_total){constant, 0};
}

GL_INLINE void gl_total_add_product(gl_total *sum, gl_lanes a, gl_lanes b, gl_small factor)
{
    a = gl_with_sign(factor.shape == GL_UNIT ? a : gl_mul(a, factor.size), factor);
    gl_wide product = (gl_wide)a * b;
    sum->low += product;
    sum->carries += sum->low < product;
}

GL_INLINE void gl_total_add_small(gl_total *sum, gl_lanes a, gl_small factor)
{
    factor.shape = GL_UNIT;
    gl_total_add_product(sum, a, factor.size, factor);
}

/* 2^128 is -2^32. */
GL_INLINE gl_lanes gl_total_reduce(gl_total sum)
{
    uint64_t high = (uint64_t)(sum.low >> 64);
    uint64_t low = gl_lanes_sub((uint64_t)sum.low, high >> 32 | sum.carries << 32);
    return gl_lanes_add(low, gl_lanes_times_epsilon(high));
}

#endif

#endif
