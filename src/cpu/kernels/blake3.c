/* BLAKE3 of BATCH rows or pairs of digests at once, one a lane.
 *
 * A row of several chunks keeps a stack with the value of one complete subtree for each set bit in
 * the count of finished chunks. Between steps, a batch's states are its chaining values, then
 * the stack, one entry for each bit. */
#include "math/blake3.h"
#include "hash/blocks.h"

/* GOLDLEAF_MAX_COLUMNS is 2^17 chunks. */
#define MAX_STACK 17
_Static_assert(GOLDLEAF_MAX_COLUMNS <= GL_BLAKE3_CHUNK_WORDS << MAX_STACK, "the stack holds a row");

#define WAYS GL_HALF_WAYS
#define BATCH (WAYS * GL_HALVES)

/* A chaining value or a digest of each lane; two of them are a message. */
typedef struct value {
    gl_halves halves[WAYS][8];
} value;

typedef struct block_info {
    uint32_t chunk, n_bytes, flags;
} block_info;

/* Interleaved steps of a round: each needs four registers, and a fifth without a rotation. */
#define STEPS_AT_ONCE (GL_LOG_LANES == 3 ? 4 : 2)
#define EACH_STEP(k) GL_UNROLL for (uint32_t k = 0; (k) < STEPS_AT_ONCE; (k)++)

#define HALF_ROUNDS (2 * GL_BLAKE3_ROUNDS)

/* Where a word of the state is before a half round. Short of registers, the rows are in `spilled`
 * between the first and the last, but for row 1, on which each G waits. */
GL_INLINE gl_halves *place(gl_halves v[16], gl_halves spilled[16], uint32_t half_round,
                           uint32_t step, uint32_t row)
{
    bool is_spilled = GL_HALF_SPILLS && row != 1 && half_round % HALF_ROUNDS != 0;
    return (is_spilled ? spilled : v) + gl_blake3_operand(step, row);
}

/* The function G on a few columns or diagonals, interleaved. */
GL_INLINE void mix(gl_halves v[16], gl_halves spilled[16], const gl_halves *left,
                   const gl_halves *right, uint32_t half_round, uint32_t first_column)
{
    const uint32_t round = half_round / 2, first_step = half_round % 2 * 4 + first_column;
    gl_halves a[STEPS_AT_ONCE], b[STEPS_AT_ONCE], c[STEPS_AT_ONCE], d[STEPS_AT_ONCE];
    EACH_STEP (k) {
        a[k] = *place(v, spilled, half_round, first_step + k, 0);
        b[k] = *place(v, spilled, half_round, first_step + k, 1);
        c[k] = *place(v, spilled, half_round, first_step + k, 2);
        d[k] = *place(v, spilled, half_round, first_step + k, 3);
    }
    GL_UNROLL
    for (uint32_t half = 0; half < 2; half++) {
        EACH_STEP (k) {
            uint32_t word = gl_blake3_schedule(round, 2 * (first_step + k) + half);
            a[k] += (word < 8 ? left : right)[word % 8];
            GL_PIN(a[k]); /* b is the last to be ready */
        }
        EACH_STEP (k) {
            a[k] += b[k];
            d[k] = gl_halves_rotate(d[k] ^ a[k], half ? 8 : 16);
        }
        EACH_STEP (k) {
            c[k] += d[k];
            b[k] = gl_halves_rotate(b[k] ^ c[k], half ? 7 : 12);
        }
    }
    EACH_STEP (k) {
        *place(v, spilled, half_round + 1, first_step + k, 0) = a[k];
        *place(v, spilled, half_round + 1, first_step + k, 3) = d[k];
        *place(v, spilled, half_round + 1, first_step + k, 2) = c[k];
        *place(v, spilled, half_round + 1, first_step + k, 1) = b[k];
    }
}

/* `out` may be any input, and a NULL `chain` is the IV. Prefetches `ahead`, a little at a time. */
GL_INLINE void compress(value *out, const value *chain, const value *left, const value *right,
                        block_info info, const gl_lookahead *ahead)
{
    gl_halves v[WAYS][16], memory[WAYS][16], (*spilled)[16] = memory;
    const uint32_t row_3[4] = {info.chunk, 0, info.n_bytes, info.flags};
    GL_UNROLL
    for (uint32_t at = 0; at < 4 * WAYS; at++) {
        uint32_t way = at / 4, i = at % 4;
        v[way][i] = chain ? chain->halves[way][i] : gl_halves_splat(gl_blake3_iv(i));
        v[way][4 + i] = chain ? chain->halves[way][4 + i] : gl_halves_splat(gl_blake3_iv(4 + i));
        v[way][8 + i] = gl_halves_splat(gl_blake3_iv(i));
        v[way][12 + i] = gl_halves_splat(row_3[i]);
    }
    GL_UNROLL
    for (uint32_t half_round = 0; half_round < HALF_ROUNDS; half_round++) {
        /* Hiding a pointer keeps its target in memory. Compilers would spill in worse places. */
        __asm__("" : "+r"(left), "+r"(right));
        if (GL_HALF_SPILLS)
            __asm__ volatile("" : "+r"(spilled));
        if (half_round < 8)
            gl_prefetch_group(ahead, BATCH, half_round);
        GL_UNROLL
        for (uint32_t at = 0; at < 4 * WAYS; at += STEPS_AT_ONCE) {
            uint32_t way = at / 4;
            mix(v[way], spilled[way], left->halves[way], right->halves[way], half_round, at % 4);
        }
    }
    GL_UNROLL
    for (uint32_t at = 0; at < 4 * WAYS; at++) {
        uint32_t way = at / 4, i = at % 4;
        out->halves[way][i] = v[way][i] ^ v[way][8 + i];
        out->halves[way][4 + i] = v[way][4 + i] ^ v[way][12 + i];
    }
}

/* ---- Digests ---- */

GL_INLINE void read_way(gl_halves out[8], const goldleaf_digest *in, uint64_t step)
{
    gl_lanes words[GL_HALF_GROUPS][GL_DIGEST_WORDS];
    GL_UNROLL
    for (size_t group = 0; group < GL_HALF_GROUPS; group++)
        gl_load_digests(words[group], in + group * GL_LANES * step, step);
    GL_UNROLL
    for (size_t i = 0; i < GL_DIGEST_WORDS; i++)
        gl_halves_split(&out[2 * i], (gl_lanes[2]){words[0][i], words[GL_HALF_GROUPS - 1][i]});
}

GL_INLINE void write_way(goldleaf_digest *out, uint64_t step, const gl_halves in[8])
{
    gl_lanes split[GL_DIGEST_WORDS][GL_HALF_GROUPS];
    GL_UNROLL
    for (size_t i = 0; i < GL_DIGEST_WORDS; i++)
        gl_halves_unsplit(split[i], &in[2 * i]);
    GL_UNROLL
    for (size_t group = 0; group < GL_HALF_GROUPS; group++) {
        gl_lanes words[] = {split[0][group], split[1][group], split[2][group], split[3][group]};
        gl_store_digests(out + group * GL_LANES * step, step, words);
    }
}

/* Reads the first `count` lanes, or all if there are no more. */
GL_INLINE void read_digests(value *out, const goldleaf_digest *in, uint64_t step, uint64_t count)
{
    goldleaf_digest padded[BATCH];
    in = gl_pad_digests(padded, BATCH, in, &step, count);
    for (size_t way = 0; way < WAYS; way++)
        read_way(out->halves[way], in + way * GL_HALVES * step, step);
}

GL_INLINE void write_digests(goldleaf_digest *out, uint64_t step, const value *in)
{
    GL_UNROLL
    for (size_t way = 0; way < WAYS; way++)
        write_way(out + way * GL_HALVES * step, step, in->halves[way]);
}

/* A partial batch is written whole into a buffer, and then copied. */
static void copy_digests(goldleaf_digest *out, uint64_t step, const goldleaf_digest *buffer,
                         uint64_t count)
{
    for (uint64_t lane = 0; lane < count; lane++)
        out[lane * step] = buffer[lane];
}

/* ---- Rows ---- */

GL_STEP __attribute__((nonnull)) void compress_block(value *out, const value *chain,
                                                     const value *left, const value *right,
                                                     const block_info *info,
                                                     const gl_lookahead *ahead)
{
    compress(out, chain, left, right, *info, ahead);
}

static void set_iv(value *iv)
{
    for (uint32_t way = 0; way < WAYS; way++)
        for (uint32_t i = 0; i < 8; i++)
            iv->halves[way][i] = gl_halves_splat(gl_blake3_iv(i));
}

GL_INLINE void read_block(value message[2], gl_columns block, uint32_t columns)
{
    GL_UNROLL
    for (size_t at = 0; at < GL_BLAKE3_BLOCK_WORDS * WAYS; at++) {
        size_t i = at / WAYS, way = at % WAYS;
        const uint64_t *top = block.words + way * GL_HALVES;
        gl_lanes words[GL_HALF_GROUPS];
        GL_UNROLL
        for (size_t group = 0; group < GL_HALF_GROUPS; group++)
            words[group] = i < columns ? gl_lanes_load(top + i * block.stride + group * GL_LANES)
                                       : gl_lanes_splat(0);
        gl_halves_split(&message[i / 4].halves[way][2 * (i % 4)], words);
    }
}

/* `chain` is the value of chunk number `chunk`. Joins it with the subtrees that it completes and
 * pushes the result; or, after the last chunk, joins the whole stack into the digest. */
static void end_chunk(value *chain, value *stack, const value *iv, uint32_t chunk, bool is_last,
                      const gl_lookahead *ahead)
{
    for (uint32_t level = 0; !is_last || chunk >> level != 0; level++) {
        if (chunk >> level & 1) {
            uint32_t root = is_last && chunk >> level == 1 ? GL_BLAKE3_ROOT : 0;
            compress_block(chain, iv, &stack[level], chain,
                           &(block_info){0, GL_BLAKE3_BLOCK_BYTES, GL_BLAKE3_PARENT | root}, ahead);
        } else if (!is_last) {
            stack[level] = *chain;
            return;
        }
    }
}

static void absorb(goldleaf_digest *out, const gl_rows *rows, const gl_absorb *step)
{
    _Alignas(64) uint64_t buffer[GL_BLOCK_COLUMNS * BATCH];
    value iv, message[2], own_state[1 + MAX_STACK];
    set_iv(&iv);
    const uint64_t end = step->first_column + rows->view->columns;
    const uint64_t state_words = gl_state_words(GOLDLEAF_HASH_BLAKE3, step->width);
    const bool is_resumed = step->first_column != 0 || end != step->width;
    for (uint64_t offset = 0; offset < rows->count; offset += BATCH) {
        value *chain = own_state;
        if (is_resumed)
            chain = (value *)(step->states + (rows->first_state + offset) * state_words);
        uintptr_t next_use = end == step->width
                                 ? (uintptr_t)(out + offset)
                                 : (uintptr_t)chain + 8 * state_words * (uint64_t)BATCH;
        for (uint64_t column = step->first_column; column < end; column += GL_BLOCK_COLUMNS) {
            uint32_t columns = (uint32_t)gl_min(GL_BLOCK_COLUMNS, end - column);
            gl_columns block =
                gl_fetch_block(buffer, BATCH, rows, offset, column - step->first_column, columns);
            gl_lookahead ahead =
                gl_block_after(BATCH, rows, offset, column - step->first_column, next_use);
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
            compress_block(chain, starts ? &iv : chain, &message[0], &message[1],
                           &(block_info){chunk, 8 * columns, flags}, &ahead);
            if (ends)
                end_chunk(chain, chain + 1, &iv, chunk, is_last, &ahead);
        }
        if (end != step->width)
            continue;
        goldleaf_digest partial[BATCH];
        bool is_whole = rows->count - offset >= BATCH;
        write_digests(is_whole ? out + offset : partial, 1, chain);
        if (!is_whole)
            copy_digests(out + offset, 1, partial, rows->count - offset);
    }
}

/* ---- Trees ---- */

/* Writes the parents of children[0] and children[1]. Unless `above` is NULL, they also become the
 * first or the second half of the children of the batch above. */
GL_STEP void merge_batch(goldleaf_digest *out, uint64_t step, value above[2], uint64_t half,
                         const value children[2], const gl_lookahead *ahead)
{
    value parents;
    compress(&parents, NULL, &children[0], &children[1],
             (block_info){0, GL_BLAKE3_BLOCK_BYTES, GL_BLAKE3_ONE_BLOCK}, ahead);
    write_digests(out, step, &parents);
    if (!above)
        return;
    GL_UNROLL
    for (uint32_t i = 0; i < 8; i++) {
#if WAYS == 1
        above[half].halves[0][i] = parents.halves[0][i];
#else
        gl_halves x = parents.halves[0][i], y = parents.halves[1][i];
        above[0].halves[half][i] = gl_halves_children(x, y, 0);
        above[1].halves[half][i] = gl_halves_children(x, y, 1);
#endif
    }
}

/* The left children of the next batch, which usually share a line with the right ones, and the
 * parents of this one. */
GL_INLINE gl_lookahead children_after(const goldleaf_digest *left, uint64_t step,
                                      const goldleaf_digest *parents)
{
    uint64_t bytes = step * sizeof *left;
    return (gl_lookahead){(uintptr_t)left + BATCH * bytes, BATCH / 8 * bytes, bytes,
                          (uintptr_t)parents};
}

static void merge(const gl_merge_job *job)
{
    for (uint64_t i = 0; i < job->count; i += BATCH) {
        uint64_t at = i * job->in_step, count = job->count - i;
        goldleaf_digest *out = job->out + i * job->out_step, partial[BATCH];
        gl_lookahead ahead = children_after(job->left + at, job->in_step, out);
        value children[2];
        read_digests(&children[0], job->left + at, job->in_step, count);
        read_digests(&children[1], job->right + at, job->in_step, count);
        if (count >= BATCH) {
            merge_batch(out, job->out_step, NULL, 0, children, &ahead);
        } else {
            merge_batch(partial, 1, NULL, 0, children, &ahead);
            copy_digests(out, job->out_step, partial, count);
        }
    }
}

/* Depth first, so that a batch of nodes waits in lanes for its neighbour and is never read back. */
static void fold(const gl_subtrees *job)
{
    value children[GL_MAX_FOLDED_LEVELS][2];
    for (uint64_t batch = 0; batch < job->count / (2 * (uint64_t)BATCH); batch++) {
        const goldleaf_digest *bottom = job->level + job->first + 2 * batch * BATCH;
        read_digests(&children[0][0], bottom, 2, BATCH);
        read_digests(&children[0][1], bottom + 1, 2, BATCH);
        for (uint32_t up = 0;; up++) {
            uint64_t index = batch >> up;
            bool is_top = up + 1 == job->n_levels;
            goldleaf_digest *out =
                job->nodes + ((job->width + job->first) >> (up + 1)) + index * BATCH;
            gl_lookahead ahead = children_after(bottom, 2, out);
            merge_batch(out, 1, is_top ? NULL : children[up + 1], index % 2, children[up], &ahead);
            if (is_top || index % 2 == 0)
                break;
        }
    }
}

const gl_hash_kernels GL_KERNELS(gl_blake3_kernels) = {BATCH, absorb, merge, fold};
