/* One pass of a radix sort: count a digit, then scatter by it. */
#include "cpu/sort.h"

#include <string.h>

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED uint64_t load(const char *items, uint64_t index, size_t size)
{
    uint64_t item = 0;
    memcpy(&item, items + index * size, size);
    return item;
}

SPECIALISED uint64_t count_digit(uint64_t *counts, const char *in, uint64_t count, gl_digit digit,
                                 const char *model, size_t size)
{
    uint64_t mask = (UINT64_C(1) << digit.bits) - 1, first = load(model, 0, size), varying = 0;
    memset(counts, 0, sizeof *counts << digit.bits);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t item = load(in, i, size);
        varying |= item ^ first;
        counts[item >> digit.shift & mask]++;
    }
    return varying;
}

SPECIALISED void scatter(char *out, const uint64_t *starts, const char *in, uint64_t count,
                         gl_digit digit, size_t size)
{
    uint64_t mask = (UINT64_C(1) << digit.bits) - 1, next[GL_SORT_MAX_BINS];
    memcpy(next, starts, sizeof *starts << digit.bits);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t item = load(in, i, size);
        memcpy(out + next[item >> digit.shift & mask]++ * size, &item, size);
    }
}

#define DEFINE_KERNELS(name, size)                                                                 \
    static uint64_t count_##name(uint64_t *counts, const char *in, uint64_t count, gl_digit digit, \
                                 const char *model)                                                \
    {                                                                                              \
        return count_digit(counts, in, count, digit, model, size);                                 \
    }                                                                                              \
    static void scatter_##name(char *out, const uint64_t *starts, const char *in, uint64_t count,  \
                               gl_digit digit)                                                     \
    {                                                                                              \
        scatter(out, starts, in, count, digit, size);                                              \
    }
DEFINE_KERNELS(narrow, 4)
DEFINE_KERNELS(wide, 8)

const gl_sort_kernel_table GL_KERNELS(gl_sort_kernels) = {
    .narrow = {.count = count_narrow, .scatter = scatter_narrow},
    .wide = {.count = count_wide, .scatter = scatter_wide},
};
