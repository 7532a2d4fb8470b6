/* Runs a gl_passes on an array of vectors: GL_LANES transforms at once, one in each lane. */
#ifndef GL_PASSES_H
#define GL_PASSES_H

#include "cpu/ntt/kernels/products.h"

#define GL_LINE_WORDS 8u

GL_INLINE void gl_put(uint64_t *words, gl_lanes x, bool streams)
{
    if (streams)
        gl_lanes_stream(words, x);
    else
        gl_lanes_store(words, x);
}

/* Memory that the caller needs next: n_runs runs of n_lines cache lines. Strides count words. */
typedef struct gl_lookahead {
    const uint64_t *start;
    uint64_t n_runs, run_stride;
    uint64_t n_lines, line_stride;
} gl_lookahead;

#define GL_LOOKAHEADS 2

/* A factor for each input, in one of these two ways or in neither. Input t of the first pass's
 * butterfly j has number j * radix + t; or, with `outer`, twists[t] * outer[j] / 2^32. */
typedef struct gl_factors {
    const gl_factor *shared;
    const gl_stored_twist *twists, *outer;
} gl_factors;

/* How a pass writes its values. */
typedef enum gl_finish {
    GL_FINISH_LAZY,
    GL_FINISH_CANONICAL,
    GL_FINISH_STREAMED /* canonical, in whole lines past the cache: the caller fences */
} gl_finish;

/* The values of earlier strips, in whole lines: value k is streamed from strips[i][reversed[k]] to
 * out + k * step + i * GL_LANES. With a step of many lines they all take the same way to memory,
 * which is then a third as fast, so they are written a few at a time among the arithmetic. */
typedef struct gl_backlog {
    const gl_lanes *strips[2]; /* as many as make a line; the first is NULL for none */
    uint64_t *out;
    uint64_t step;
} gl_backlog;

#define GL_HAS_BACKLOG (2 * GL_LANES >= GL_LINE_WORDS)

/* Writes the next `count` values, whose entries in the table of reversed indices are given. */
GL_INLINE void gl_stream_backlog(gl_backlog *self, const uint32_t *reversed, uint64_t count)
{
    const gl_backlog backlog = *self;
#pragma GCC unroll 4
    for (uint64_t k = 0; k < count; k++) {
        uint64_t *line = backlog.out + k * backlog.step, position = reversed[k];
        gl_lanes_stream(line, backlog.strips[0][position]);
        if (GL_LANES < GL_LINE_WORDS)
            gl_lanes_stream(line + GL_LANES, backlog.strips[1][position]);
    }
    self->out += count * backlog.step;
}

/* The first pass reads vector j at in + j * in_step words, and the passes work in `out`, which may
 * be the input. With a natural_step, the last pass writes value k to natural + k * natural_step
 * instead. */
typedef struct gl_strip {
    gl_lanes *out;
    const uint64_t *in;
    uint64_t in_step;
    uint64_t *natural;
    uint64_t natural_step;
    gl_finish finish;
    gl_backlog backlog; /* of as many values */
} gl_strip;

/* Multiplies by the factors, transforms from natural to bit-reversed order, and divides by the
 * passes' divisor. In: lazy. `ahead` is prefetched a little at a time, so that memory and
 * arithmetic overlap. */
void GL_KERNELS(gl_run_passes)(const gl_strip *strip, const gl_passes *passes, gl_factors factors,
                               const gl_lookahead ahead[GL_LOOKAHEADS]);

void GL_KERNELS(gl_fill_factors)(gl_factor *out, uint64_t count, uint64_t first, uint64_t ratio);

#endif
