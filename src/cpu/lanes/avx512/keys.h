/* Sixteen keys a vector, in AVX-512. lanes/keys.h describes the operations. */
#define GL_LOG_KEY_LANES 4

typedef uint32_t gl_keys __attribute__((vector_size(64)));

GL_INLINE gl_keys gl_keys_min(gl_keys a, gl_keys b)
{
    return (gl_keys)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

GL_INLINE gl_keys gl_keys_max(gl_keys a, gl_keys b)
{
    return (gl_keys)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

GL_INLINE gl_keys gl_keys_min_halves(gl_keys a, gl_keys b)
{
    return (gl_keys)_mm512_min_epu16((__m512i)a, (__m512i)b);
}

GL_INLINE gl_keys gl_keys_max_halves(gl_keys a, gl_keys b)
{
    return (gl_keys)_mm512_max_epu16((__m512i)a, (__m512i)b);
}

GL_INLINE gl_lanes gl_keys_zip_lower(gl_keys a, gl_keys b)
{
    return (gl_lanes)_mm512_unpacklo_epi32((__m512i)a, (__m512i)b);
}

GL_INLINE gl_lanes gl_keys_zip_upper(gl_keys a, gl_keys b)
{
    return (gl_lanes)_mm512_unpackhi_epi32((__m512i)a, (__m512i)b);
}
