/* Sixteen halves a vector, in AVX-512, for items 0 1 8 9 2 3 10 11 4 5 12 13 6 7 14 15.
 * ../halves.h describes the operations. */
#define GL_HALF_WAYS 2u
#define GL_HALF_SPILLS 0
#define GL_KEEP_ORDER(x) __asm__ volatile("" : "+v"(x))

/* Transposes the 4 x 4 words in each half of the vectors. */
GL_INLINE void gl_lanes_transpose_quads(gl_lanes out[4], const gl_lanes in[4])
{
    const __m512i first = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
    const __m512i second = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
    __m512i even01 = _mm512_unpacklo_epi64((__m512i)in[0], (__m512i)in[1]);
    __m512i odd01 = _mm512_unpackhi_epi64((__m512i)in[0], (__m512i)in[1]);
    __m512i even23 = _mm512_unpacklo_epi64((__m512i)in[2], (__m512i)in[3]);
    __m512i odd23 = _mm512_unpackhi_epi64((__m512i)in[2], (__m512i)in[3]);
    out[0] = (gl_lanes)_mm512_permutex2var_epi64(even01, first, even23);
    out[1] = (gl_lanes)_mm512_permutex2var_epi64(odd01, first, odd23);
    out[2] = (gl_lanes)_mm512_permutex2var_epi64(even01, second, even23);
    out[3] = (gl_lanes)_mm512_permutex2var_epi64(odd01, second, odd23);
}

GL_INLINE void gl_lanes_load_quads(gl_lanes x[4], const uint64_t *words, uint64_t stride)
{
    gl_lanes rows[4];
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i++) {
        __m256i near = _mm256_loadu_si256((const __m256i_u *)(words + i * stride));
        __m256i far = _mm256_loadu_si256((const __m256i_u *)(words + (i + 4) * stride));
        rows[i] = (gl_lanes)_mm512_inserti64x4(_mm512_castsi256_si512(near), far, 1);
    }
    gl_lanes_transpose_quads(x, rows);
}

GL_INLINE void gl_lanes_store_quads(uint64_t *words, uint64_t stride, const gl_lanes x[4])
{
    gl_lanes rows[4];
    gl_lanes_transpose_quads(rows, x);
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i++)
        _mm256_storeu_si256((__m256i_u *)(words + i * stride),
                            _mm512_castsi512_si256((__m512i)rows[i]));
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i++)
        _mm256_storeu_si256((__m256i_u *)(words + (i + 4) * stride),
                            _mm512_extracti64x4_epi64((__m512i)rows[i], 1));
}

GL_INLINE void gl_halves_split(gl_halves halves[2], const gl_lanes words[2])
{
    halves[0] = (gl_halves)_mm512_shuffle_ps((__m512)words[0], (__m512)words[1], 0x88);
    halves[1] = (gl_halves)_mm512_shuffle_ps((__m512)words[0], (__m512)words[1], 0xDD);
}

GL_INLINE void gl_halves_unsplit(gl_lanes words[2], const gl_halves halves[2])
{
    words[0] = (gl_lanes)_mm512_unpacklo_epi32((__m512i)halves[0], (__m512i)halves[1]);
    words[1] = (gl_lanes)_mm512_unpackhi_epi32((__m512i)halves[0], (__m512i)halves[1]);
}

/* Compilers make this one instruction. */
GL_INLINE gl_halves gl_halves_rotate(gl_halves x, uint32_t bits)
{
    return x >> bits | x << (32 - bits);
}
