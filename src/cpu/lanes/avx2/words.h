/* Four words a vector, in AVX2. lanes.h describes the operations. */
#include <immintrin.h>

#define GL_LOG_LANES 2
#define GL_PIN(x) __asm__("" : "+x"(x))

typedef uint64_t gl_lanes __attribute__((vector_size(32), may_alias));

GL_INLINE gl_lanes gl_lanes_load(const uint64_t *words)
{
    return (gl_lanes)_mm256_loadu_si256((const __m256i_u *)words);
}

GL_INLINE void gl_lanes_store(uint64_t *words, gl_lanes x)
{
    _mm256_storeu_si256((__m256i_u *)words, (__m256i)x);
}

/* Plain moves: masked ones are slow on AMD, and emulators fault on their masked-out words. */
GL_INLINE gl_lanes gl_lanes_load_some(const uint64_t *words, uint64_t count)
{
    if (count == 4)
        return gl_lanes_load(words);
    return (gl_lanes){count > 0 ? words[0] : 0, count > 1 ? words[1] : 0, count > 2 ? words[2] : 0};
}

GL_INLINE void gl_lanes_store_some(uint64_t *words, gl_lanes x, uint64_t count)
{
    if (count == 4) {
        gl_lanes_store(words, x);
        return;
    }
    if (count > 0)
        words[0] = x[0];
    if (count > 1)
        words[1] = x[1];
    if (count > 2)
        words[2] = x[2];
}

GL_INLINE void gl_lanes_stream(uint64_t *words, gl_lanes x)
{
    _mm256_stream_si256((__m256i *)words, (__m256i)x);
}

GL_INLINE void gl_lanes_stream_fence(void)
{
    _mm_sfence();
}

GL_INLINE gl_lanes gl_lanes_splat(uint64_t word)
{
    return (gl_lanes)_mm256_set1_epi64x((long long)word);
}

/* A shuffle leaves the shift units free, and costs only the load if x is in memory. */
GL_INLINE gl_lanes gl_lanes_high(gl_lanes x)
{
    return (gl_lanes)_mm256_movehdup_ps((__m256)x);
}

GL_INLINE gl_lanes gl_lanes_join(gl_lanes low, gl_lanes high)
{
    return (gl_lanes)_mm256_blend_epi32((__m256i)low, (__m256i)_mm256_moveldup_ps((__m256)high),
                                        0xAA);
}

#define GL_HAS_SIGNED_SHIFT 0

GL_INLINE gl_lanes gl_lanes_shift_down(gl_lanes x, unsigned bits)
{
    return x >> bits;
}

GL_INLINE gl_lanes gl_lanes_lift24(gl_lanes x)
{
    const uint64_t even = 0x8080020100808080, odd = 0x80800A0908808080;
    return (gl_lanes)_mm256_shuffle_epi8((__m256i)x, (__m256i)(gl_lanes){even, odd, even, odd});
}

GL_INLINE gl_lanes gl_lanes_mul32(gl_lanes a, gl_lanes b)
{
    return (gl_lanes)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* The comparison is signed, so both sides are offset by 2^63. */
GL_INLINE gl_lanes gl_lanes_add_if_less(gl_lanes x, gl_lanes y, gl_lanes a, gl_lanes b)
{
    const uint64_t top = UINT64_C(1) << 63;
    return x + (y & (gl_lanes)_mm256_cmpgt_epi64((__m256i)(b ^ top), (__m256i)(a ^ top)));
}

GL_INLINE gl_lanes gl_lanes_canonical(gl_lanes x)
{
    return gl_lanes_add_if_less(x, gl_lanes_splat(GL_EPSILON), gl_lanes_splat(GL_P - 1), x);
}

GL_INLINE void gl_lanes_transpose(gl_lanes x[4])
{
    __m256i even01 = _mm256_unpacklo_epi64((__m256i)x[0], (__m256i)x[1]);
    __m256i odd01 = _mm256_unpackhi_epi64((__m256i)x[0], (__m256i)x[1]);
    __m256i even23 = _mm256_unpacklo_epi64((__m256i)x[2], (__m256i)x[3]);
    __m256i odd23 = _mm256_unpackhi_epi64((__m256i)x[2], (__m256i)x[3]);
    x[0] = (gl_lanes)_mm256_permute2x128_si256(even01, even23, 0x20);
    x[1] = (gl_lanes)_mm256_permute2x128_si256(odd01, odd23, 0x20);
    x[2] = (gl_lanes)_mm256_permute2x128_si256(even01, even23, 0x31);
    x[3] = (gl_lanes)_mm256_permute2x128_si256(odd01, odd23, 0x31);
}
