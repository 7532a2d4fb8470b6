/* BLAKE3. Its rotations and XORs fill the ALU, so the additions go to the
 * multiplier: the compiler does that for all but those with three terms, which are split here. */
#ifndef GL_BLAKE3_CUH
#define GL_BLAKE3_CUH

#include "cuda/hash/chain.cuh"
#include "math/blake3.h"

GL_DEVICE goldleaf_digest gl_blake3_start(void)
{
    goldleaf_digest start;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++)
        start.words[i] = gl_blake3_iv(2 * i) | (uint64_t)gl_blake3_iv(2 * i + 1) << 32;
    return start;
}

GL_DEVICE goldleaf_digest gl_blake3_compress(goldleaf_digest chaining,
                                             const uint64_t (&block)[GL_BLAKE3_BLOCK_WORDS],
                                             uint32_t chunk, uint32_t n_bytes, uint32_t flags)
{
    uint32_t v[16];
#pragma unroll
    for (uint32_t i = 0; i < 12; i++)
        v[i] = i < 8 ? gl_half(chaining.words, i) : gl_blake3_iv(i - 8);
    v[12] = chunk;
    v[13] = 0; /* no row has 2^32 chunks */
    v[14] = n_bytes;
    v[15] = flags;
#pragma unroll
    for (uint32_t round = 0; round < GL_BLAKE3_ROUNDS; round++) {
#pragma unroll
        for (uint32_t position = 0; position < 16; position++) {
            uint32_t step = position / 2;
            uint32_t &a = v[gl_blake3_operand(step, 0)], &b = v[gl_blake3_operand(step, 1)];
            uint32_t &c = v[gl_blake3_operand(step, 2)], &d = v[gl_blake3_operand(step, 3)];
            a = b + gl_add_by_multiplier(gl_half(block, gl_blake3_schedule(round, position)), a);
            d = gl_rotate_right(d ^ a, position % 2 ? 8 : 16);
            c += d;
            b = gl_rotate_right(b ^ c, position % 2 ? 7 : 12);
        }
    }
    goldleaf_digest out;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++)
        out.words[i] = (v[2 * i] ^ v[2 * i + 8]) | (uint64_t)(v[2 * i + 1] ^ v[2 * i + 9]) << 32;
    return out;
}

struct gl_blake3_hasher : gl_hasher {
    static constexpr bool IS_CHAIN = true;
    static constexpr uint32_t LEVELS = 17, MOST_SAVED = 1 + LEVELS, MOST_THREADS = 1024;
    static_assert(GOLDLEAF_MAX_COLUMNS == GL_BLAKE3_CHUNK_WORDS << LEVELS, "the tree of chunks");

    __device__ __forceinline__ gl_blake3_hasher(const gl_hash_choice &, const constants &)
    {
    }

    GL_DEVICE goldleaf_digest start(void)
    {
        return gl_blake3_start();
    }

    GL_DEVICE goldleaf_digest finish(goldleaf_digest value)
    {
        return value;
    }

    GL_DEVICE uint32_t padded_words(uint32_t width)
    {
        return width;
    }

    GL_DEVICE uint64_t padding(uint32_t, uint32_t)
    {
        return 0;
    }

    GL_DEVICE bool ends_chunk(uint32_t column, uint32_t width)
    {
        uint32_t next = column + GL_BLAKE3_BLOCK_WORDS;
        return next >= width || next % GL_BLAKE3_CHUNK_WORDS == 0;
    }

    GL_DEVICE goldleaf_digest compress(goldleaf_digest value, const gl_message_block &block,
                                       uint32_t column, uint32_t width)
    {
        uint32_t count = min(GL_BLAKE3_BLOCK_WORDS, width - column);
        uint32_t chunk = column / GL_BLAKE3_CHUNK_WORDS;
        uint32_t flags = (column % GL_BLAKE3_CHUNK_WORDS == 0 ? GL_BLAKE3_CHUNK_START : 0) |
                         (ends_chunk(column, width) ? GL_BLAKE3_CHUNK_END : 0) |
                         (column + count == width && chunk == 0 ? GL_BLAKE3_ROOT : 0);
        return gl_blake3_compress(value, block, chunk, count * sizeof(uint64_t), flags);
    }

    GL_DEVICE goldleaf_digest parent(goldleaf_digest left, goldleaf_digest right, bool is_root)
    {
        gl_message_block block;
#pragma unroll
        for (uint32_t i = 0; i < GL_DIGEST_WORDS; i++) {
            block[i] = left.words[i];
            block[GL_DIGEST_WORDS + i] = right.words[i];
        }
        return gl_blake3_compress(start(), block, 0, GL_BLAKE3_BLOCK_BYTES,
                                  GL_BLAKE3_PARENT | (is_root ? GL_BLAKE3_ROOT : 0));
    }

    /* Saved value 1 + l is a subtree of level l if bit l of the chunk's number is set. A finished
     * chunk joins those below its lowest clear bit and waits there; the last joins them all.
     * Returns what the next block starts from. */
    GL_DEVICE goldleaf_digest after_block(gl_saved_values saved, goldleaf_digest value,
                                          uint32_t column, uint32_t width)
    {
        if (!ends_chunk(column, width))
            return value;
        bool last = column + GL_BLAKE3_BLOCK_WORDS >= width;
        uint32_t level = 0, chunk = column / GL_BLAKE3_CHUNK_WORDS;
#pragma unroll 1
        for (; last ? chunk != 0 : chunk & 1; chunk >>= 1, level++) {
            if (!(chunk & 1))
                continue;
            value = parent(saved.load(1 + level), value, last && chunk == 1);
        }
        if (last)
            return value;
        saved.save(1 + level, value);
        return start();
    }
};

/* The chaining value of one chunk of a whole row. */
GL_DEVICE goldleaf_digest gl_blake3_chunk(const gl_row_part &row, uint32_t chunk)
{
    goldleaf_digest value = gl_blake3_start();
    uint32_t first = chunk * GL_BLAKE3_CHUNK_WORDS;
    uint32_t end = min(first + GL_BLAKE3_CHUNK_WORDS, row.width);
#pragma unroll 1
    for (uint32_t column = first; column < end; column += GL_BLOCK_COLUMNS) {
        gl_message_block block;
        gl_chain<gl_blake3_hasher>::load(block, row, column);
        value = gl_blake3_hasher::compress(value, block, column, row.width);
    }
    return value;
}

#endif
