/* The loops around butterfly.h, which they specialise for each radix and each kind of factor. */
#include "cpu/lanes/steps.h"
#include "cpu/ntt/kernels/butterfly.h"

typedef struct prefetcher {
    gl_lookahead ahead;
    uint64_t due;  /* runs to prefetch with each second DFT, times 2^16 */
    uint64_t owed; /* the fraction that is left over */
} prefetcher;

GL_INLINE void prefetch_due(prefetcher all[GL_LOOKAHEADS])
{
    GL_UNROLL
    for (unsigned i = 0; i < GL_LOOKAHEADS; i++) {
        gl_lookahead *ahead = &all[i].ahead;
        for (all[i].owed += all[i].due; all[i].owed >> 16; all[i].owed -= 1u << 16) {
            for (uint64_t line = 0; line < ahead->n_lines; line++)
                __builtin_prefetch(ahead->start + line * ahead->line_stride, 0, 2);
            ahead->start += ahead->run_stride;
        }
    }
}

typedef struct writer {
    gl_backlog backlog;
    const uint32_t *next, *end; /* in the table of reversed indices */
} writer;

GL_INLINE void write_some(writer *self, unsigned count)
{
    if (!GL_HAS_BACKLOG || self->next == self->end)
        return;
    gl_stream_backlog(&self->backlog, self->next, count);
    self->next += count;
}

GL_INLINE void first_dfts(gl_limbs *middle, inputs in, uint64_t n, unsigned log_r, scaling how)
{
    for (uint64_t t = 0; t < n; t++)
        first_dft(middle, &in, t, n, log_r, how);
}

GL_INLINE void first_dfts_of_radix(gl_limbs *middle, inputs in, uint32_t log_radix, scaling how)
{
    if (log_radix == 6)
        first_dfts(middle, in, 8, 3, how);
    else if (log_radix == 5)
        first_dfts(middle, in, 8, 2, how);
    else if (log_radix == 4)
        first_dfts(middle, in, 8, 1, how);
    else if (log_radix == 3)
        first_dfts(middle, in, 8, 0, how);
    else if (log_radix == 2)
        first_dfts(middle, in, 1, 2, how);
    else if (log_radix == 1)
        first_dfts(middle, in, 1, 1, how);
    else
        first_dfts(middle, in, 1, 0, how);
}

GL_STEP void first_half(gl_limbs *middle, const inputs *in, uint32_t log_radix)
{
    if (in->factors.shared)
        first_dfts_of_radix(middle, *in, log_radix, BY_SHARED);
    else if (in->factors.outer)
        first_dfts_of_radix(middle, *in, log_radix, BY_TWO_TWISTS);
    else if (in->factors.twists)
        first_dfts_of_radix(middle, *in, log_radix, BY_TWISTS);
    else
        first_dfts_of_radix(middle, *in, log_radix, UNSCALED);
}

GL_INLINE void second_dfts(outputs out, const gl_limbs *middle, uint32_t log_radix,
                           prefetcher *prefetchers, writer *late, gl_finish how)
{
    if (log_radix < 3) {
        prefetch_due(prefetchers);
        for (unsigned k = 0; k >> log_radix == 0; k++)
            output(out, k, middle[k], how);
        return;
    }
    const unsigned skipped = (1u << (GL_MAX_LOG_RADIX - log_radix)) - 1;
    GL_UNROLL
    for (unsigned turn = 0; turn < 8; turn++) {
        if (turn & skipped)
            continue;
        prefetch_due(prefetchers);
        write_some(late, 4);
        second_dft(out, middle, turn, how);
        out.slots += 8;
        middle += 8;
    }
}

GL_STEP void second_half(const outputs *out, const gl_limbs *middle, uint32_t log_radix,
                         prefetcher *prefetchers, writer *late, gl_finish how)
{
    if (how == GL_FINISH_LAZY)
        second_dfts(*out, middle, log_radix, prefetchers, late, GL_FINISH_LAZY);
    else if (how == GL_FINISH_STREAMED && GL_LANES == GL_LINE_WORDS)
        second_dfts(*out, middle, log_radix, prefetchers, late, GL_FINISH_STREAMED);
    else
        second_dfts(*out, middle, log_radix, prefetchers, late, GL_FINISH_CANONICAL);
}

/* The factors of the first pass's butterfly j. */
GL_INLINE gl_factors factors_from(gl_factors all, uint64_t j, uint64_t radix)
{
    if (all.outer)
        all.outer += j;
    else if (all.twists)
        all.twists += j * radix;
    else if (all.shared)
        all.shared += j * radix;
    return all;
}

void GL_KERNELS(gl_run_passes)(const gl_strip *strip, const gl_passes *passes, gl_factors factors,
                               const gl_lookahead ahead[GL_LOOKAHEADS])
{
    gl_limbs middle[1u << GL_MAX_LOG_RADIX];
    const gl_factor *twiddles = passes->twiddles;
    uint32_t log_stride = passes->log_size;
    prefetcher prefetchers[GL_LOOKAHEADS] = {{.ahead = ahead[0]}, {.ahead = ahead[1]}};
    writer late = {strip->backlog, passes->reversed,
                   passes->reversed + (strip->backlog.strips[0] ? gl_two_to(log_stride) : 0)};
    for (uint32_t index = 0; index < passes->n_passes; index++) {
        uint32_t log_radix = passes->log_radix[index];
        log_stride -= log_radix;
        uint64_t stride = gl_two_to(log_stride), radix = gl_two_to(log_radix);
        bool is_first = index == 0, is_last = index + 1 == passes->n_passes;
        bool natural = is_last && strip->natural_step != 0;
        gl_finish how = is_last ? strip->finish : GL_FINISH_LAZY;
        uint64_t count = gl_two_to(passes->log_size - log_radix);
        uint64_t n_dfts = count * gl_divide_up(radix, 8) * passes->n_passes;
        for (unsigned i = 0; i < GL_LOOKAHEADS; i++)
            prefetchers[i].due = ahead[i].n_runs ? gl_divide_up(ahead[i].n_runs << 16, n_dfts) : 0;

        inputs in = {.word_step = (is_first ? strip->in_step : GL_LANES) * stride};
        outputs out = {.step = natural ? strip->natural_step * count : GL_LANES * stride,
                       .slots = natural ? passes->frequencies[index] : passes->slots[index]};
        for (uint64_t block = 0; block < count * radix; block += stride * radix) {
            for (uint64_t j = 0; j < stride; j++) {
                uint64_t *packed = (uint64_t *)(strip->out + block + j);
                in.words = is_first ? strip->in + j * strip->in_step : packed;
                in.factors = is_first ? factors_from(factors, j, radix)
                                      : (gl_factors){.shared = block ? twiddles : NULL};
                out.words = natural ? strip->natural + passes->reversed[block] * strip->natural_step
                                    : packed;
                first_half(middle, &in, log_radix);
                second_half(&out, middle, log_radix, prefetchers, &late, how);
            }
            twiddles += is_first ? 0 : radix;
        }
    }
    while (GL_HAS_BACKLOG && late.next != late.end)
        write_some(&late, 4);
}

void GL_KERNELS(gl_fill_factors)(gl_factor *out, uint64_t count, uint64_t first, uint64_t ratio)
{
    for (uint64_t j = 0, power = first; j < count; j++, power = gl_mul(power, ratio))
        gl_store_factor(&out[j], power);
}
