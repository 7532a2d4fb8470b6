/* Two words a vector, in NEON. lanes.h describes the operations. */
#include <arm_neon.h>

#define GL_LOG_LANES 1
#define GL_PIN(x) __asm__("" : "+w"(x))

typedef uint64_t gl_lanes __attribute__((vector_size(16), may_alias));

GL_INLINE gl_lanes gl_lanes_load(const uint64_t *words)
{
    return (gl_lanes)vld1q_u64(words);
}

GL_INLINE void gl_lanes_store(uint64_t *words, gl_lanes x)
{
    vst1q_u64(words, (uint64x2_t)x);
}

GL_INLINE gl_lanes gl_lanes_load_some(const uint64_t *words, uint64_t count)
{
    return (gl_lanes){count > 0 ? words[0] : 0, count > 1 ? words[1] : 0};
}

GL_INLINE void gl_lanes_store_some(uint64_t *words, gl_lanes x, uint64_t count)
{
    if (count > 0)
        words[0] = x[0];
    if (count > 1)
        words[1] = x[1];
}

/* Arm cores notice streaming writes by themselves. */
GL_INLINE void gl_lanes_stream(uint64_t *words, gl_lanes x)
{
    gl_lanes_store(words, x);
}

GL_INLINE void gl_lanes_stream_fence(void)
{
}

GL_INLINE gl_lanes gl_lanes_splat(uint64_t word)
{
    return (gl_lanes)vdupq_n_u64(word);
}

GL_INLINE gl_lanes gl_lanes_high(gl_lanes x)
{
    return x >> 32;
}

GL_INLINE gl_lanes gl_lanes_join(gl_lanes low, gl_lanes high)
{
    return (gl_lanes)vsliq_n_u64((uint64x2_t)low, (uint64x2_t)high, 32);
}

#define GL_HAS_SIGNED_SHIFT 1

GL_INLINE gl_lanes gl_lanes_shift_down(gl_lanes x, unsigned bits)
{
    return (gl_lanes)((int64x2_t)x >> bits);
}

GL_INLINE gl_lanes gl_lanes_lift24(gl_lanes x)
{
    return (x & 0xFFFFFF) << 24;
}

GL_INLINE gl_lanes gl_lanes_mul32(gl_lanes a, gl_lanes b)
{
    return (gl_lanes)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

GL_INLINE gl_lanes gl_lanes_add_if_less(gl_lanes x, gl_lanes y, gl_lanes a, gl_lanes b)
{
    return x + (y & (gl_lanes)vcltq_u64((uint64x2_t)a, (uint64x2_t)b));
}

GL_INLINE gl_lanes gl_lanes_canonical(gl_lanes x)
{
    return gl_lanes_add_if_less(x, gl_lanes_splat(GL_EPSILON), gl_lanes_splat(GL_P - 1), x);
}

GL_INLINE void gl_lanes_transpose(gl_lanes x[2])
{
    gl_lanes first = (gl_lanes)vzip1q_u64((uint64x2_t)x[0], (uint64x2_t)x[1]);
    x[1] = (gl_lanes)vzip2q_u64((uint64x2_t)x[0], (uint64x2_t)x[1]);
    x[0] = first;
}
