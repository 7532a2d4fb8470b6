/* Four keys a vector, in NEON. lanes/keys.h describes the operations. */
#define GL_LOG_KEY_LANES 2

typedef uint32_t gl_keys __attribute__((vector_size(16)));

GL_INLINE gl_keys gl_keys_min(gl_keys a, gl_keys b)
{
    return (gl_keys)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

GL_INLINE gl_keys gl_keys_max(gl_keys a, gl_keys b)
{
    return (gl_keys)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

GL_INLINE gl_keys gl_keys_min_halves(gl_keys a, gl_keys b)
{
    return (gl_keys)vminq_u16((uint16x8_t)a, (uint16x8_t)b);
}

GL_INLINE gl_keys gl_keys_max_halves(gl_keys a, gl_keys b)
{
    return (gl_keys)vmaxq_u16((uint16x8_t)a, (uint16x8_t)b);
}

GL_INLINE gl_lanes gl_keys_zip_lower(gl_keys a, gl_keys b)
{
    return (gl_lanes)vzip1q_u32((uint32x4_t)a, (uint32x4_t)b);
}

GL_INLINE gl_lanes gl_keys_zip_upper(gl_keys a, gl_keys b)
{
    return (gl_lanes)vzip2q_u32((uint32x4_t)a, (uint32x4_t)b);
}
