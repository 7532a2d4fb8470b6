/* Eight halves a vector, in AVX2, for items 0 1 4 5 2 3 6 7. ../halves.h describes the operations.
 */
#define GL_HALF_WAYS 1u
#define GL_HALF_SPILLS 1
#define GL_KEEP_ORDER(x) __asm__ volatile("" : "+x"(x))

/* The loads and stores move the 128-bit halves, which spares the shuffles across them. */
GL_INLINE void gl_lanes_load_quads(gl_lanes x[4], const uint64_t *words, uint64_t stride)
{
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i += 2) {
        __m256i even = _mm256_loadu2_m128i((const __m128i_u *)(words + 2 * stride + i),
                                           (const __m128i_u *)(words + i));
        __m256i odd = _mm256_loadu2_m128i((const __m128i_u *)(words + 3 * stride + i),
                                          (const __m128i_u *)(words + stride + i));
        x[i] = (gl_lanes)_mm256_unpacklo_epi64(even, odd);
        x[i + 1] = (gl_lanes)_mm256_unpackhi_epi64(even, odd);
    }
}

GL_INLINE void gl_lanes_store_quads(uint64_t *words, uint64_t stride, const gl_lanes x[4])
{
    gl_lanes rows[4] = {x[0], x[1], x[2], x[3]};
    gl_lanes_transpose(rows);
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i++)
        gl_lanes_store(words + i * stride, rows[i]);
}

GL_INLINE void gl_halves_split(gl_halves halves[2], const gl_lanes words[2])
{
    halves[0] = (gl_halves)_mm256_shuffle_ps((__m256)words[0], (__m256)words[1], 0x88);
    halves[1] = (gl_halves)_mm256_shuffle_ps((__m256)words[0], (__m256)words[1], 0xDD);
}

GL_INLINE void gl_halves_unsplit(gl_lanes words[2], const gl_halves halves[2])
{
    words[0] = (gl_lanes)_mm256_unpacklo_epi32((__m256i)halves[0], (__m256i)halves[1]);
    words[1] = (gl_lanes)_mm256_unpackhi_epi32((__m256i)halves[0], (__m256i)halves[1]);
}

GL_INLINE gl_halves gl_halves_rotate(gl_halves x, uint32_t bits)
{
    if (bits % 8 != 0)
        return x >> bits | x << (32 - bits);
    const gl_halves bytes = {0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C,
                             0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C};
    return (gl_halves)_mm256_shuffle_epi8((__m256i)x,
                                          (__m256i)(bytes >> bits | bytes << (32 - bits)));
}
