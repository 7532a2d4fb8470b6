/* BLAKE3's constants and message schedule, in plain C that CUDA also compiles. */
#ifndef GL_BLAKE3_H
#define GL_BLAKE3_H

#include "math/field.h"

#define GL_BLAKE3_ROUNDS 7
#define GL_BLAKE3_BLOCK_BYTES 64
#define GL_BLAKE3_BLOCK_WORDS 8 /* field elements */
#define GL_BLAKE3_CHUNK_WORDS 128

#define GL_BLAKE3_CHUNK_START 1u
#define GL_BLAKE3_CHUNK_END 2u
#define GL_BLAKE3_PARENT 4u
#define GL_BLAKE3_ROOT 8u
/* A Merkle node is the plain hash of 64 bytes, not one of BLAKE3's own parents. */
#define GL_BLAKE3_ONE_BLOCK (GL_BLAKE3_CHUNK_START | GL_BLAKE3_CHUNK_END | GL_BLAKE3_ROOT)

#define GL_BLAKE3_IV                                                                               \
    0x6A09E667u, 0xBB67AE85u, 0x3C6EF372u, 0xA54FF53Au, 0x510E527Fu, 0x9B05688Cu, 0x1F83D9ABu,     \
        0x5BE0CD19u

/* Constant arguments fold to a constant, here and below. */
GL_INLINE uint32_t gl_blake3_iv(uint32_t index)
{
    const uint32_t iv[8] = {GL_BLAKE3_IV};
    return iv[index];
}

/* The message word that a round reads at `position`. A round is a hexadecimal digit a position,
 * from the left; each is the one before, under the permutation that round 1 shows. */
GL_INLINE uint32_t gl_blake3_schedule(uint32_t round, uint32_t position)
{
    const uint64_t rounds[GL_BLAKE3_ROUNDS] = {
        0x0123456789ABCDEFu, 0x263A704D1BC59EF8u, 0x34ACD27E6590BF81u, 0xA7C9E3DF40B25816u,
        0xCD9BFAE872530164u, 0x9EB58CF1D30A2647u, 0xBF501986EA2C347Du};
    return (uint32_t)(rounds[round] >> (60 - 4 * position)) & 15;
}

/* The state word that step `step` (0 to 7: four columns, then four diagonals) of a round mixes in
 * row `row` (0 to 3). The step adds the message words at positions 2 * step and 2 * step + 1. */
GL_INLINE uint32_t gl_blake3_operand(uint32_t step, uint32_t row)
{
    return 4 * row + (step + step / 4 * row) % 4;
}

#endif
