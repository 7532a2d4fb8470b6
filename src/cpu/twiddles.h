/* Tables of roots of unity, which a context computes once. */
#ifndef GL_TWIDDLES_H
#define GL_TWIDDLES_H

#include "cpu/cpu.h"
#include "math/field.h"

#define GL_MAX_LOG_RADIX 4
#define GL_MAX_PASSES 6

/* A factor w, prepared so that a product needs no 128-bit sum; see gl_twiddled(). Both words are
 * canonical. Kernels read 4 bytes past one, so an array needs a spare entry at its end. */
typedef struct gl_twiddle {
    uint64_t for_low;  /* w * 2^32 */
    uint64_t for_high; /* -w * 2^64 */
} gl_twiddle;

/* The twiddle of w * factor. */
static inline gl_twiddle gl_twiddle_times(gl_twiddle twiddle, uint64_t factor)
{
    return (gl_twiddle){gl_mul(twiddle.for_low, factor), gl_mul(twiddle.for_high, factor)};
}

static inline gl_twiddle gl_twiddle_of(uint64_t w)
{
    return gl_twiddle_times((gl_twiddle){UINT64_C(1) << 32, GL_P - GL_EPSILON}, w);
}

/* A transform of 2^log_size points, from natural to bit-reversed order, in a few passes.
 *
 * Each pass splits every block, a polynomial mod x^length - c, into `radix` blocks. It multiplies
 * input t of a butterfly by a twiddle that depends on the block and on t alone, then takes a small
 * DFT at the root 2^(192 / radix). Other roots of that order only permute the outputs. */
typedef struct gl_passes {
    struct gl_passes *next;
    uint64_t root;
    uint32_t log_size, n_passes;
    uint32_t log_radix[GL_MAX_PASSES];
    uint8_t slots[GL_MAX_PASSES][1 << GL_MAX_LOG_RADIX]; /* where each output of the DFT goes */
    uint32_t *reversed;                                  /* each index, bit-reversed */
    gl_twiddle twiddles[]; /* radix - 1 for each block of each pass: 2^log_size - 1 in all */
} gl_passes;

/* These return NULL, with the message set, if there is no memory. `root` has order 2^log_size. */
const gl_passes *gl_passes_for(gl_cpu *cpu, uint64_t root, uint32_t log_size);

/* Entry h + j is the j-th power of the root of order 2h, for j < h < 2^log_size. The table is
 * valid until the next call of this function. */
const uint64_t *gl_radix2_table(gl_cpu *cpu, uint64_t root, uint32_t log_size);

/* The passes' twiddles for the points shift * root^k. */
void gl_shift_twiddles(gl_twiddle *out, const gl_passes *passes, uint64_t shift);

void gl_twiddles_destroy(gl_cpu *cpu);

#endif
