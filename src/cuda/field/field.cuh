/* Products of field elements, as words. limbs.cuh has sums and small multiples. */
#ifndef GL_FIELD_CUH
#define GL_FIELD_CUH

#include "cuda/field/carry.cuh"

/* The factor that gl_product() takes off again. In: lazy. Out: canonical. */
GL_INLINE uint64_t gl_to_montgomery(uint64_t a)
{
    return gl_mul(a, GL_TO_MONTGOMERY);
}

/* 1 / divisor, as (k * p + 1) / divisor, which for a small constant folds to a constant. */
static __host__ __device__ constexpr uint64_t gl_one_over(uint64_t divisor)
{
    uint64_t k = 0;
    while ((k * (GL_P % divisor) + 1) % divisor)
        k++;
    return k * (GL_P / divisor) + (k * (GL_P % divisor) + 1) / divisor;
}

/* a * b / 2^64. In: lazy. Out: canonical if a or b is. */
GL_DEVICE uint64_t gl_product(uint64_t a, uint64_t b)
{
    gl_wide product = (gl_wide)a * b;
    return gl_montgomery_reduce((uint64_t)product, (uint64_t)(product >> 64));
}

/* gl_product(a, a). */
GL_DEVICE uint64_t gl_square(uint64_t a)
{
    gl_wide square = gl_wide_square(a);
    return gl_montgomery_reduce((uint64_t)square, (uint64_t)(square >> 64));
}

/* base^exponent, with the base and the result in Montgomery form. In, out: canonical. */
GL_DEVICE uint64_t gl_power(uint64_t base, uint64_t exponent)
{
    uint64_t result = GL_TO_MONTGOMERY;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = gl_product(result, base);
        base = gl_product(base, base);
    }
    return result;
}

/* x^7. The products lose 2^(6 * 64), which is 1. In, out: lazy. */
GL_DEVICE uint64_t gl_seventh_power(uint64_t x)
{
    uint64_t square = gl_square(x);
    return gl_product(gl_product(square, x), gl_square(square));
}

#endif
