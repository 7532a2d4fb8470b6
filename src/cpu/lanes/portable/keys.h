/* Four keys a vector, in whatever the compiler has. lanes/keys.h describes the operations. */
#define GL_LOG_KEY_LANES 2

typedef uint32_t gl_keys __attribute__((vector_size(16)));
typedef uint16_t gl_key_halves __attribute__((vector_size(16)));

GL_INLINE gl_keys gl_keys_min(gl_keys a, gl_keys b)
{
    return a ^ ((a ^ b) & (gl_keys)(a > b));
}

GL_INLINE gl_keys gl_keys_max(gl_keys a, gl_keys b)
{
    return b ^ ((a ^ b) & (gl_keys)(a > b));
}

GL_INLINE gl_keys gl_keys_min_halves(gl_keys a, gl_keys b)
{
    return a ^ ((a ^ b) & (gl_keys)((gl_key_halves)a > (gl_key_halves)b));
}

GL_INLINE gl_keys gl_keys_max_halves(gl_keys a, gl_keys b)
{
    return b ^ ((a ^ b) & (gl_keys)((gl_key_halves)a > (gl_key_halves)b));
}
