/* What the CPU's sorts share. An item is a 4-byte or an 8-byte word whose low bits are its key, so
 * a pair is a little-endian 8-byte word with a key of at most 32 bits. */
#ifndef GL_CPU_SORT_H
#define GL_CPU_SORT_H

#include "cpu/cpu.h"

#define GL_SORT_MAX_DIGIT_BITS 11
#define GL_SORT_MAX_BINS (1 << GL_SORT_MAX_DIGIT_BITS)
/* A thread's working space, aligned to 64 bytes. Kernels touch only what they need of it. */
#define GL_SORT_LOCAL_BYTES (UINT64_C(1) << 20)

typedef struct gl_digit {
    uint32_t shift, bits;
} gl_digit;

/* For one size of item. Counts are below 2^32. */
typedef struct gl_sort_kernels {
    /* Writes how often each value of the digit occurs. Returns the bits in which any item differs
     * from `*model`. */
    uint64_t (*count)(uint64_t *counts, const char *in, uint64_t count, gl_digit digit,
                      const char *model);
    /* Both put the items whose digit is d, in order, from out[starts[d]] on. */
    void (*scatter)(char *out, const uint64_t *starts, const char *in, uint64_t count,
                    gl_digit digit);
    void (*scatter_staged)(char *out, const uint64_t *starts, const char *in, uint64_t count,
                           gl_digit digit, char *local);
} gl_sort_kernels;

typedef struct gl_sort_kernel_table {
    gl_sort_kernels narrow, wide;
} gl_sort_kernel_table;

#endif
