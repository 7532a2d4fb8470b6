/* Rows, nodes and puzzles through a compression function of 8 words. */
#ifndef GL_CHAIN_CUH
#define GL_CHAIN_CUH

#include "cuda/hash/hasher.cuh"
#include "device/hash.h"

typedef uint64_t gl_message_block[GL_BLOCK_COLUMNS];

/* A row's saved chaining values: the present one, then any that the hasher keeps. */
struct gl_saved_values {
    uint64_t *words;
    uint64_t stride;

    __device__ __forceinline__ goldleaf_digest load(uint32_t index) const
    {
        goldleaf_digest value;
#pragma unroll
        for (uint32_t i = 0; i < GL_DIGEST_WORDS; i++)
            value.words[i] = words[(index * GL_DIGEST_WORDS + i) * stride];
        return value;
    }

    __device__ __forceinline__ void save(uint32_t index, goldleaf_digest value) const
    {
#pragma unroll
        for (uint32_t i = 0; i < GL_DIGEST_WORDS; i++)
            words[(index * GL_DIGEST_WORDS + i) * stride] = value.words[i];
    }
};

GL_DEVICE uint32_t gl_half(const uint64_t *words, uint32_t i)
{
    return (uint32_t)(words[i / 2] >> (i % 2 * 32));
}

GL_DEVICE uint32_t gl_rotate_right(uint32_t x, uint32_t bits)
{
    return x >> bits | x << (32 - bits);
}

template <typename Hasher> struct gl_chain {
    const Hasher &hasher;

    GL_DEVICE void pad(gl_message_block &block, uint32_t column, uint32_t width)
    {
#pragma unroll
        for (uint32_t i = 0; i < GL_BLOCK_COLUMNS; i++)
            block[i] = column + i < width ? block[i] : Hasher::padding(width, column + i);
    }

    GL_DEVICE void load_whole(gl_message_block &block, const gl_row_part &row, uint32_t column)
    {
        const uint64_t *source = row.words + (column - row.first_column) * row.column_stride;
        if (row.column_stride == 1) {
            gl_load_words<GL_BLOCK_COLUMNS>(block, source);
        } else {
#pragma unroll
            for (uint32_t i = 0; i < GL_BLOCK_COLUMNS; i++)
                block[i] = source[i * row.column_stride];
        }
        gl_make_canonical(block, row.kind);
    }

    /* A block that an earlier step began, or that this one does not fill. False if a later step
     * must finish it: its words then wait in the state. */
    GL_DEVICE bool load_part(gl_message_block &block, const gl_row_part &row, uint32_t column)
    {
        uint32_t count = row.end_column - row.first_column;
#pragma unroll
        for (uint32_t i = 0; i < GL_BLOCK_COLUMNS; i++) {
            uint32_t in_part = column + i - row.first_column; /* wraps around before it */
            block[i] = in_part < count ? row.words[in_part * row.column_stride] : 0;
        }
        gl_make_canonical(block, row.kind);
        bool waits = row.end_column < min(row.width, column + GL_BLOCK_COLUMNS);
#pragma unroll
        for (uint32_t i = 0; i + 1 < GL_BLOCK_COLUMNS; i++) {
            uint64_t pending = (row.pending_at + i) * row.state_stride;
            if (column + i < row.first_column)
                block[i] = row.state[pending];
            else if (waits)
                row.state[pending] = block[i];
        }
        pad(block, column, row.width);
        return !waits;
    }

    /* Whichever of the two the block needs. */
    GL_DEVICE bool load(gl_message_block &block, const gl_row_part &row, uint32_t column)
    {
        if (column < row.first_column || column + GL_BLOCK_COLUMNS > row.end_column)
            return load_part(block, row, column);
        load_whole(block, row, column);
        return true;
    }

    __device__ __forceinline__ void hash_row(goldleaf_digest *out, const gl_row_part &row, bool)
    {
        uint64_t own[Hasher::MOST_SAVED * GL_DIGEST_WORDS];
        gl_saved_values saved = {row.state ? row.state : own, row.state ? row.state_stride : 1};
        goldleaf_digest value = row.first_column ? saved.load(0) : Hasher::start();
        bool ends = row.end_column == row.width;
        uint32_t end = ends ? Hasher::padded_words(row.width) : row.end_column;
#pragma unroll 1
        for (uint32_t column = row.first_column - row.first_column % GL_BLOCK_COLUMNS; column < end;
             column += GL_BLOCK_COLUMNS) {
            gl_message_block block;
            if (!load(block, row, column))
                break;
            value = Hasher::compress(value, block, column, row.width);
            value = Hasher::after_block(saved, value, column, row.width);
        }
        if (ends)
            gl_store_digest(out, Hasher::finish(value));
        else
            saved.save(0, value);
    }

    /* Unrolled, a block of nothing but padding folds to constants. */
    template <uint32_t ARITY, int UNROLLED>
    GL_DEVICE goldleaf_digest node(const gl_children &children)
    {
        constexpr uint32_t WIDTH = ARITY * GL_DIGEST_WORDS;
        goldleaf_digest value = Hasher::start();
#pragma unroll UNROLLED
        for (uint32_t column = 0; column < Hasher::padded_words(WIDTH);
             column += GL_BLOCK_COLUMNS) {
            gl_message_block block = {};
            if (column < WIDTH) {
                gl_load_words<GL_DIGEST_WORDS>(block,
                                               (column ? children.at[2] : children.at[0])->words);
                gl_load_words<GL_DIGEST_WORDS>(block + GL_DIGEST_WORDS,
                                               (column ? children.at[3] : children.at[1])->words);
            } else {
                pad(block, WIDTH, WIDTH);
            }
            value = Hasher::compress(value, block, column, WIDTH);
        }
        return Hasher::finish(value);
    }

    __device__ __forceinline__ void merge(goldleaf_digest *out, const gl_children &children,
                                          bool active)
    {
        if (active)
            gl_store_digest(out, children.arity == 2 ? node<2, 2>(children) : node<4, 1>(children));
    }

    /* The word that a puzzle looks at. */
    __device__ __forceinline__ uint64_t attempt(const gl_grind_job &job, uint64_t witness)
    {
        goldleaf_digest value = Hasher::start();
#pragma unroll 1
        for (uint32_t column = 0; column < Hasher::padded_words(job.n_words);
             column += GL_BLOCK_COLUMNS) {
            gl_message_block block;
#pragma unroll
            for (uint32_t i = 0; i < GL_BLOCK_COLUMNS; i++)
                block[i] = i == job.witness_at ? witness : job.words[i];
            pad(block, column, job.n_words);
            value = Hasher::compress(value, block, column, job.n_words);
        }
        return gl_pick(Hasher::finish(value).words, job.result_at);
    }
};

#endif
