/* One half a lane, in plain C. ../halves.h describes the operations. */
#define GL_HALF_WAYS 1u
#define GL_HALF_SPILLS 0

GL_INLINE void gl_lanes_load_quads(gl_lanes x[4], const uint64_t *words, uint64_t stride)
{
    (void)stride;
    memcpy(x, words, 4 * sizeof *x);
}

GL_INLINE void gl_lanes_store_quads(uint64_t *words, uint64_t stride, const gl_lanes x[4])
{
    (void)stride;
    memcpy(words, x, 4 * sizeof *x);
}

GL_INLINE void gl_halves_split(gl_halves halves[2], const gl_lanes words[1])
{
    halves[0] = (uint32_t)words[0];
    halves[1] = (uint32_t)(words[0] >> 32);
}

GL_INLINE void gl_halves_unsplit(gl_lanes words[1], const gl_halves halves[2])
{
    words[0] = gl_lanes_join(halves[0], halves[1]);
}

GL_INLINE gl_halves gl_halves_rotate(gl_halves x, uint32_t bits)
{
    return x >> bits | x << (32 - bits);
}
