/* The kernels of a hash that chains a compression function over blocks of 8 words. The file that
 * includes this, after values.h, defines:
 *
 *   engine, open_engine(engine, width)   what it prepares for rows of that many words
 *   take_block(engine, chain, message, place, ahead)
 *       takes a block into the values at `chain`, of which gl_state_words() gives the number. The
 *       first block does not read them, and the last leaves the digest in chain[0]. It may change
 *       the message, and prefetches `ahead`.
 *
 * Between steps, the states are each batch's values in turn, and then the pending words: word j of
 * row r is j * state_stride + r words further on. */

/* A column-major view that must come from memory is taken in passes of up to this many rows, so
 * that each column is read in runs. */
#define MOST_PASS_ROWS 256
#define OWN_VALUES (24576 / sizeof(value))
_Static_assert(OWN_VALUES >= 18, "a batch of the widest rows has room");

GL_INLINE void read_block(value message[2], gl_columns block, uint32_t columns, bool reduces)
{
    GL_UNROLL
    for (size_t i = 0; i < GL_BLOCK_COLUMNS; i++) {
        if (i < columns)
            read_word(message, i, block.words + i * block.stride, reduces);
        else
            splat_word(message, i, 0);
    }
}

/* The same after `held` pending words, which the new ones join unless the block is complete. */
static void read_split_block(value message[2], gl_columns block, uint32_t columns, bool reduces,
                             uint64_t *pending, uint64_t stride, uint32_t held, bool is_complete)
{
    /* The next pass reads or writes the same pending words of its rows. */
    for (uint32_t i = is_complete ? 0 : held; i < (is_complete ? held : held + columns); i++)
        for (uint32_t word = 0; word < BATCH; word += 8)
            __builtin_prefetch(pending + i * stride + MOST_PASS_ROWS + word, 0, GL_TO_SECOND_LEVEL);
    for (uint32_t i = 0; i < GL_BLOCK_COLUMNS; i++) {
        if (i >= held + columns)
            splat_word(message, i, 0);
        else if (i >= held)
            read_word(message, i, block.words + (i - held) * block.stride, reduces);
        else if (is_complete)
            read_word(message, i, pending + i * stride, false);
    }
    for (uint32_t i = held; i < held + columns && !is_complete; i++)
        write_word(pending + i * stride, message, i);
}

static void write_some_digests(goldleaf_digest *out, uint64_t step, const value *in, uint64_t count)
{
    goldleaf_digest partial[BATCH];
    write_digests(count >= BATCH ? out : partial, count >= BATCH ? step : 1, in);
    if (count < BATCH)
        copy_digests(out, step, partial, count);
}

typedef struct absorber {
    engine engine;
    const gl_rows *rows;
    const gl_absorb *step;
    uint64_t state_words, pass_rows;
} absorber;

/* Takes `columns` of the row's, from `column` on and within one block, for the batch at `offset`.
 */
GL_INLINE void absorb_block(const absorber *self, value *chain, uint64_t offset, uint64_t column,
                            uint32_t columns, uintptr_t next_use)
{
    _Alignas(64) uint64_t buffer[GL_BLOCK_COLUMNS * BATCH];
    value message[2];
    const gl_rows *rows = self->rows;
    const gl_absorb *step = self->step;
    const uint64_t in_view = column - step->first_column;
    const uint32_t held = column % GL_BLOCK_COLUMNS;
    const bool is_complete = held + columns == GL_BLOCK_COLUMNS || column + columns == step->width;
    gl_columns block = gl_fetch_block(buffer, BATCH, rows, offset, in_view, columns);
    if (columns == GL_BLOCK_COLUMNS && rows->is_final)
        read_block(message, block, GL_BLOCK_COLUMNS, false);
    else if (columns == GL_BLOCK_COLUMNS)
        read_block(message, block, GL_BLOCK_COLUMNS, true);
    else if (held == 0 && is_complete)
        read_block(message, block, columns, !rows->is_final);
    else
        read_split_block(message, block, columns, !rows->is_final,
                         step->states + self->state_words * step->state_stride + rows->first_state +
                             offset,
                         step->state_stride, held, is_complete);
    if (!is_complete)
        return;
    gl_lookahead ahead = gl_block_after(BATCH, rows, offset, in_view, 1, self->pass_rows, next_use);
    block_place place = {column - held, step->width, held + columns,
                         (uint32_t)gl_min(BATCH, rows->count - offset)};
    take_block(&self->engine, chain, message, &place, &ahead);
}

static void absorb(goldleaf_digest *out, const gl_rows *rows, const gl_absorb *step)
{
    value own_chains[OWN_VALUES];
    absorber self;
    open_engine(&self.engine, step->width);
    self.rows = rows;
    self.step = step;
    self.state_words = gl_state_words(step->options.hash, step->width, false);
    const uint64_t n_values = self.state_words / GL_DIGEST_WORDS;
    self.pass_rows = gl_is_column_major(rows->view) && !rows->is_cached
                         ? gl_min(OWN_VALUES / n_values * BATCH, MOST_PASS_ROWS)
                         : BATCH;
    const uint64_t end = step->first_column + rows->view->columns;
    const bool finishes = end == step->width, is_resumed = step->first_column != 0 || !finishes;

    for (uint64_t first = 0; first < rows->count; first += self.pass_rows) {
        const uint64_t last = gl_min(first + self.pass_rows, rows->count);
        value *chains = own_chains;
        if (is_resumed)
            chains = (value *)(step->states + (rows->first_state + first) * self.state_words);
        for (uint64_t column = step->first_column, columns; column < end; column += columns) {
            columns = gl_min(GL_BLOCK_COLUMNS - column % GL_BLOCK_COLUMNS, end - column);
            value *chain = chains;
            for (uint64_t offset = first; offset < last; offset += BATCH, chain += n_values) {
                uintptr_t next_use = finishes
                                         ? address_of(out, offset)
                                         : (uintptr_t)chain + 8 * self.state_words * self.pass_rows;
                absorb_block(&self, chain, offset, column, (uint32_t)columns, next_use);
                if (column + columns == step->width)
                    write_some_digests(out + offset, 1, chain, rows->count - offset);
            }
        }
    }
}

static void merge(const gl_merge_job *job)
{
    engine prepared;
    block_place place = {.width = (uint64_t)job->arity * GL_DIGEST_WORDS,
                         .columns = GL_BLOCK_COLUMNS};
    open_engine(&prepared, place.width);
    for (uint64_t i = 0; i < job->count; i += BATCH) {
        goldleaf_digest *out = job->out + i * job->out_step;
        value node, children[2];
        place.count = (uint32_t)gl_min(BATCH, job->count - i);
        for (size_t child = 0; child < job->arity; child += 2) {
            const goldleaf_digest *const *in = job->children + child;
            const uint64_t *steps = job->in_steps + child;
            gl_lookahead ahead = batch_ahead(address_of(in[0], (i + (uint64_t)BATCH) * steps[0]),
                                             steps[0], (uintptr_t)out);
            read_digests(&children[0], in[0] + i * steps[0], steps[0], place.count);
            read_digests(&children[1], in[1] + i * steps[1], steps[1], place.count);
            place.column = child * GL_DIGEST_WORDS;
            take_block(&prepared, &node, children, &place, &ahead);
        }
        write_some_digests(out, job->out_step, &node, place.count);
    }
}

static uint64_t grind(const gl_grind_job *job)
{
    _Alignas(64) uint64_t words[BATCH];
    engine prepared;
    open_engine(&prepared, job->n_words);
    const block_place place = {0, job->n_words, job->n_words, BATCH};
    const gl_lookahead nothing = {.digests = (uintptr_t)words};
    uint64_t witness = GL_NO_WITNESS;
    for (uint64_t done = 0; done < job->count && witness == GL_NO_WITNESS; done += BATCH) {
        value digest, message[2];
        GL_UNROLL
        for (size_t i = 0; i < GL_BLOCK_COLUMNS; i++)
            splat_word(message, i, job->words[i]);
        gl_number_lanes(words, BATCH, job->first + done);
        read_word(message, job->witness_at, words, false);
        take_block(&prepared, &digest, message, &place, &nothing);
        write_word(words, &digest, job->result_at);
        witness = gl_first_witness(job, done, words, BATCH);
    }
    return witness;
}

#define CHAINED_KERNELS(fold)                                                                      \
    {                                                                                              \
        BATCH, absorb, merge, fold, NULL, grind                                                    \
    }
