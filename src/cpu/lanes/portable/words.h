/* One word a lane, in plain C. lanes.h describes the operations. */
#define GL_LOG_LANES 0
#define GL_PIN(x) __asm__("" : "+r"(x))

typedef uint64_t gl_lanes;

GL_INLINE gl_lanes gl_lanes_load(const uint64_t *words)
{
    return *words;
}

GL_INLINE void gl_lanes_store(uint64_t *words, gl_lanes x)
{
    *words = x;
}

GL_INLINE gl_lanes gl_lanes_load_some(const uint64_t *words, uint64_t count)
{
    return count ? *words : 0;
}

GL_INLINE void gl_lanes_store_some(uint64_t *words, gl_lanes x, uint64_t count)
{
    if (count)
        *words = x;
}

GL_INLINE void gl_lanes_stream(uint64_t *words, gl_lanes x)
{
    *words = x;
}

GL_INLINE void gl_lanes_stream_fence(void)
{
}

GL_INLINE gl_lanes gl_lanes_splat(uint64_t word)
{
    return word;
}

GL_INLINE gl_lanes gl_lanes_high(gl_lanes x)
{
    return x >> 32;
}

GL_INLINE gl_lanes gl_lanes_join(gl_lanes low, gl_lanes high)
{
    return (uint32_t)low | high << 32;
}

#define GL_HAS_SIGNED_SHIFT 1

GL_INLINE gl_lanes gl_lanes_shift_down(gl_lanes x, unsigned bits)
{
    return (uint64_t)((int64_t)x >> bits);
}

GL_INLINE gl_lanes gl_lanes_lift24(gl_lanes x)
{
    return (x & 0xFFFFFF) << 24;
}

GL_INLINE gl_lanes gl_lanes_mul32(gl_lanes a, gl_lanes b)
{
    return (uint64_t)(uint32_t)a * (uint32_t)b;
}

/* A mask, since a branch here would be mispredicted half the time. */
GL_INLINE gl_lanes gl_lanes_add_if_less(gl_lanes x, gl_lanes y, gl_lanes a, gl_lanes b)
{
    return x + (y & -(uint64_t)(a < b));
}

GL_INLINE gl_lanes gl_lanes_canonical(gl_lanes x)
{
    return gl_canonical(x);
}

GL_INLINE void gl_lanes_transpose(const gl_lanes x[1])
{
    (void)x;
}
