/* Tables of roots of unity, which a context computes once. */
#ifndef GL_TWIDDLES_H
#define GL_TWIDDLES_H

#include "cpu/cpu.h"
#include "math/field.h"

#define GL_MAX_LOG_RADIX 6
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

/* The same for gl_limbs_twiddled(): w times the weight of each limb. */
typedef struct gl_limb_twiddle {
    uint64_t for_limb[4];
} gl_limb_twiddle;

/* A transform of 2^log_size points, from natural to bit-reversed order, by decimation in frequency.
 *
 * Each pass takes small DFTs at the root 2^(192 / radix), and then, unless it is the last,
 * multiplies by twiddles. Other roots of that order only permute the DFT's outputs, which the
 * tables list in the order in which a butterfly makes them. */
typedef struct gl_passes {
    struct gl_passes *next;
    uint64_t root;
    uint64_t divisor; /* of the results, since each pass divides by 2^32: the caller undoes it */
    uint32_t log_size, n_passes;
    uint32_t log_radix[GL_MAX_PASSES];
    uint8_t frequencies[GL_MAX_PASSES][1 << GL_MAX_LOG_RADIX];
    uint8_t slots[GL_MAX_PASSES][1 << GL_MAX_LOG_RADIX]; /* the frequencies, bit-reversed */
    uint32_t *reversed;                                  /* each index, bit-reversed */
    gl_limb_twiddle twiddles[]; /* for each pass, for each butterfly of a block, for each output */
} gl_passes;

/* These return NULL, with the message set, if there is no memory. `root` has order 2^log_size. */
const gl_passes *gl_passes_for(gl_cpu *cpu, uint64_t root, uint32_t log_size);

/* Entry h + j is the j-th power of the root of order 2h, for j < h < 2^log_size. The table is
 * valid until the next call of this function. */
const uint64_t *gl_radix2_table(gl_cpu *cpu, uint64_t root, uint32_t log_size);

/* out[j] = the twiddle of ratio^j, for j < count, and the spare entry after them. */
void gl_twiddle_powers(gl_twiddle *out, uint64_t count, uint64_t ratio);

void gl_twiddles_destroy(gl_cpu *cpu);

#endif
