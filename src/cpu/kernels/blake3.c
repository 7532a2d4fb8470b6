/* BLAKE3 of GL_HALVES rows or pairs of digests at once, one a lane.
 *
 * A row of several chunks keeps a stack with the value of one complete subtree for each set bit in
 * the count of finished chunks. Between steps, a batch's states are its chaining values, then
 * the stack, one entry for each bit. */
#include "math/blake3.h"
#include "hash/blocks.h"

/* GOLDLEAF_MAX_COLUMNS is 2^17 chunks. */
#define MAX_STACK 17
_Static_assert(GOLDLEAF_MAX_COLUMNS <= GL_BLAKE3_CHUNK_WORDS << MAX_STACK, "the stack holds a row");

/* A chaining value or a digest of each lane; two of them are a message. */
typedef struct value {
    gl_halves halves[8];
} value;

typedef struct block_info {
    uint32_t chunk, n_bytes, flags;
} block_info;

/* Half of the function G on four columns or diagonals, interleaved. */
GL_INLINE void half_round(gl_halves v[16], const value *left, const value *right, uint32_t round,
                          uint32_t first_step, uint32_t half)
{
#define EACH_STEP(step)                                                                            \
    GL_UNROLL for (uint32_t step = first_step; (step) < first_step + 4; (step)++)
#define ROW(row) v[gl_blake3_operand(step, row)]
    EACH_STEP (step) {
        uint32_t word = gl_blake3_schedule(round, 2 * step + half);
        ROW(0) += (word < 8 ? left : right)->halves[word % 8];
        ROW(0) += ROW(1);
    }
    EACH_STEP (step)
        ROW(3) = gl_halves_rotate(ROW(3) ^ ROW(0), half ? 8 : 16);
    EACH_STEP (step)
        ROW(2) += ROW(3);
    EACH_STEP (step)
        ROW(1) = gl_halves_rotate(ROW(1) ^ ROW(2), half ? 7 : 12);
}

/* `out` may be any input. */
static __attribute__((noinline)) void compress(value *out, const value *chain, const value *left,
                                               const value *right, block_info info)
{
    gl_halves v[16];
    GL_UNROLL
    for (uint32_t i = 0; i < 8; i++)
        v[i] = chain->halves[i];
    GL_UNROLL
    for (uint32_t i = 0; i < 4; i++)
        v[8 + i] = gl_halves_splat(gl_blake3_iv(i));
    v[12] = gl_halves_splat(info.chunk);
    v[13] = gl_halves_splat(0);
    v[14] = gl_halves_splat(info.n_bytes);
    v[15] = gl_halves_splat(info.flags);
    GL_UNROLL
    for (uint32_t round = 0; round < GL_BLAKE3_ROUNDS; round++) {
        GL_UNROLL
        for (uint32_t quarter = 0; quarter < 4; quarter++)
            half_round(v, left, right, round, quarter / 2 * 4, quarter % 2);
    }
    GL_UNROLL
    for (uint32_t i = 0; i < 8; i++)
        out->halves[i] = v[i] ^ v[8 + i];
}

GL_INLINE void set_iv(value *iv)
{
    GL_UNROLL
    for (uint32_t i = 0; i < 8; i++)
        iv->halves[i] = gl_halves_splat(gl_blake3_iv(i));
}

/* ---- Digests ---- */

GL_INLINE void read_digests(value *out, const goldleaf_digest *in, uint64_t step)
{
    gl_lanes words[GL_HALF_GROUPS][GL_DIGEST_WORDS];
    GL_UNROLL
    for (size_t group = 0; group < GL_HALF_GROUPS; group++)
        gl_load_digests(words[group], in + group * GL_LANES * step, step);
    GL_UNROLL
    for (size_t i = 0; i < GL_DIGEST_WORDS; i++)
        gl_halves_split(&out->halves[2 * i],
                        (gl_lanes[2]){words[0][i], words[GL_HALF_GROUPS - 1][i]});
}

GL_INLINE void write_digests(goldleaf_digest *out, uint64_t step, const value *in)
{
    GL_UNROLL
    for (size_t group = 0; group < GL_HALF_GROUPS; group++) {
        gl_lanes words[GL_DIGEST_WORDS];
        GL_UNROLL
        for (size_t i = 0; i < GL_DIGEST_WORDS; i++) {
            gl_lanes groups[GL_HALF_GROUPS];
            gl_halves_unsplit(groups, &in->halves[2 * i]);
            words[i] = groups[group];
        }
        gl_store_digests(out + group * GL_LANES * step, step, words);
    }
}

/* The same for the first `count` lanes, or all if there are no more. */
static void read_some_digests(value *out, const goldleaf_digest *in, uint64_t step, uint64_t count)
{
    goldleaf_digest padded[GL_HALVES];
    in = gl_pad_digests(padded, GL_HALVES, in, &step, count);
    read_digests(out, in, step);
}

static void write_some_digests(goldleaf_digest *out, uint64_t step, const value *in, uint64_t count)
{
    goldleaf_digest padded[GL_HALVES];
    bool is_whole = count >= GL_HALVES;
    write_digests(is_whole ? out : padded, is_whole ? step : 1, in);
    for (uint64_t lane = 0; !is_whole && lane < count; lane++)
        out[lane * step] = padded[lane];
}

/* ---- Rows ---- */

GL_INLINE void read_block(value message[2], gl_columns block, uint32_t columns)
{
    GL_UNROLL
    for (size_t i = 0; i < GL_BLAKE3_BLOCK_WORDS; i++) {
        gl_lanes words[GL_HALF_GROUPS] = {0};
        GL_UNROLL
        for (size_t group = 0; group < GL_HALF_GROUPS; group++)
            if (i < columns)
                words[group] = gl_lanes_load(block.words + i * block.stride + group * GL_LANES);
        gl_halves_split(&message[i / 4].halves[2 * (i % 4)], words);
    }
}

/* `chain` is the value of chunk number `chunk`. Joins it with the subtrees that it completes and
 * pushes the result; or, after the last chunk, joins the whole stack into the digest. */
static void end_chunk(value *chain, value *stack, const value *iv, uint32_t chunk, bool is_last)
{
    for (uint32_t level = 0; !is_last || chunk >> level != 0; level++) {
        if (chunk >> level & 1) {
            uint32_t root = is_last && chunk >> level == 1 ? GL_BLAKE3_ROOT : 0;
            compress(chain, iv, &stack[level], chain,
                     (block_info){0, GL_BLAKE3_BLOCK_BYTES, GL_BLAKE3_PARENT | root});
        } else if (!is_last) {
            stack[level] = *chain;
            return;
        }
    }
}

static void absorb(goldleaf_digest *out, const gl_rows *rows, const gl_absorb *step)
{
    _Alignas(64) uint64_t buffer[GL_BLOCK_COLUMNS * GL_HALVES];
    value iv, message[2], own_state[1 + MAX_STACK];
    set_iv(&iv);
    const uint64_t end = step->first_column + rows->view->columns;
    const uint64_t state_words = gl_state_words(GOLDLEAF_HASH_BLAKE3, step->width);
    const bool is_resumed = step->first_column != 0 || end != step->width;
    for (uint64_t offset = 0; offset < rows->count; offset += GL_HALVES) {
        value *chain = own_state;
        if (is_resumed)
            chain = (value *)(step->states + (rows->first_state + offset) * state_words);
        for (uint64_t column = step->first_column; column < end; column += GL_BLOCK_COLUMNS) {
            uint32_t columns = (uint32_t)gl_min(GL_BLOCK_COLUMNS, end - column);
            gl_columns block = gl_fetch_block(buffer, GL_HALVES, rows, offset,
                                              column - step->first_column, columns);
            if (columns == GL_BLOCK_COLUMNS)
                read_block(message, block, GL_BLOCK_COLUMNS);
            else
                read_block(message, block, columns);

            uint32_t chunk = (uint32_t)(column / GL_BLAKE3_CHUNK_WORDS);
            bool is_last = column + columns == step->width;
            bool starts = column % GL_BLAKE3_CHUNK_WORDS == 0;
            bool ends = is_last || (column + columns) % GL_BLAKE3_CHUNK_WORDS == 0;
            uint32_t flags = (starts ? GL_BLAKE3_CHUNK_START : 0) |
                             (ends ? GL_BLAKE3_CHUNK_END : 0) |
                             (is_last && chunk == 0 ? GL_BLAKE3_ROOT : 0);
            compress(chain, starts ? &iv : chain, &message[0], &message[1],
                     (block_info){chunk, 8 * columns, flags});
            if (ends)
                end_chunk(chain, chain + 1, &iv, chunk, is_last);
        }
        if (end == step->width)
            write_some_digests(out + offset, 1, chain, rows->count - offset);
    }
}

/* ---- Trees ---- */

static const block_info node_info = {0, GL_BLAKE3_BLOCK_BYTES, GL_BLAKE3_ONE_BLOCK};

static void merge(const gl_merge_job *job)
{
    value iv, left, right;
    set_iv(&iv);
    for (uint64_t i = 0; i < job->count; i += GL_HALVES) {
        read_some_digests(&left, job->left + i * job->in_step, job->in_step, job->count - i);
        read_some_digests(&right, job->right + i * job->in_step, job->in_step, job->count - i);
        compress(&left, &iv, &left, &right, node_info);
        write_some_digests(job->out + i * job->out_step, job->out_step, &left, job->count - i);
    }
}

/* Depth first, so that a batch of nodes waits in lanes for its neighbour and is never read back. */
static void fold(const gl_subtrees *job)
{
    value iv, left, right, waiting[GL_MAX_FOLDED_LEVELS][2];
    set_iv(&iv);
    for (uint64_t batch = 0; batch < job->count / (2 * (uint64_t)GL_HALVES); batch++) {
        const goldleaf_digest *children = job->level + job->first + 2 * batch * GL_HALVES;
        read_digests(&left, children, 2);
        read_digests(&right, children + 1, 2);
        for (uint32_t up = 0;; up++) {
            uint64_t index = batch >> up;
            value *pair = waiting[up];
            compress(&pair[index % 2], &iv, &left, &right, node_info);
            write_digests(job->nodes + ((job->width + job->first) >> (up + 1)) + index * GL_HALVES,
                          1, &pair[index % 2]);
            if (index % 2 == 0 || up + 1 == job->n_levels)
                break;
            GL_UNROLL
            for (uint32_t i = 0; i < 8; i++) {
                left.halves[i] = gl_halves_children(pair[0].halves[i], pair[1].halves[i], 0);
                right.halves[i] = gl_halves_children(pair[0].halves[i], pair[1].halves[i], 1);
            }
        }
    }
}

const gl_hash_kernels GL_KERNELS(gl_blake3_kernels) = {GL_HALVES, absorb, merge, fold};
