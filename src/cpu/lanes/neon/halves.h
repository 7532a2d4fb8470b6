/* Four halves a vector, in NEON, in natural order. ../halves.h describes the operations. */
#define GL_HALF_WAYS 2u
#define GL_HALF_SPILLS 0

GL_INLINE void gl_lanes_load_quads(gl_lanes x[4], const uint64_t *words, uint64_t stride)
{
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i += 2) {
        x[i] = gl_lanes_load(words + i);
        x[i + 1] = gl_lanes_load(words + stride + i);
        gl_lanes_transpose(x + i);
    }
}

GL_INLINE void gl_lanes_store_quads(uint64_t *words, uint64_t stride, const gl_lanes x[4])
{
    GL_UNROLL
    for (uint64_t i = 0; i < 4; i += 2) {
        gl_lanes rows[2] = {x[i], x[i + 1]};
        gl_lanes_transpose(rows);
        gl_lanes_store(words + i, rows[0]);
        gl_lanes_store(words + stride + i, rows[1]);
    }
}

GL_INLINE void gl_halves_split(gl_halves halves[2], const gl_lanes words[2])
{
    halves[0] = (gl_halves)vuzp1q_u32((uint32x4_t)words[0], (uint32x4_t)words[1]);
    halves[1] = (gl_halves)vuzp2q_u32((uint32x4_t)words[0], (uint32x4_t)words[1]);
}

GL_INLINE void gl_halves_unsplit(gl_lanes words[2], const gl_halves halves[2])
{
    words[0] = (gl_lanes)vzip1q_u32((uint32x4_t)halves[0], (uint32x4_t)halves[1]);
    words[1] = (gl_lanes)vzip2q_u32((uint32x4_t)halves[0], (uint32x4_t)halves[1]);
}

/* The shift-and-insert takes its count as a literal. */
GL_INLINE gl_halves gl_halves_rotate(gl_halves x, uint32_t bits)
{
    uint32x4_t raised = (uint32x4_t)(x << (32 - bits));
    switch (bits) {
    case 16:
        return (gl_halves)vrev32q_u16((uint16x8_t)x);
    case 12:
        return (gl_halves)vsriq_n_u32(raised, (uint32x4_t)x, 12);
    case 8:
        return (gl_halves)vsriq_n_u32(raised, (uint32x4_t)x, 8);
    case 7:
        return (gl_halves)vsriq_n_u32(raised, (uint32x4_t)x, 7);
    default:
        return x >> bits | (gl_halves)raised;
    }
}
