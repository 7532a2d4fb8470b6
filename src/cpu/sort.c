/* Stable radix sort, from the lowest digit up. */
#include "cpu/sort.h"

#include "math/bits.h"

#include <string.h>

GL_DECLARE_KERNELS(gl_sort_kernel_table, gl_sort_kernels);

goldleaf_status gl_cpu_sort(gl_device *device, const gl_sort_job *job)
{
    const gl_sort_kernel_table *table = GL_SELECT_KERNELS(gl_as_cpu(device)->isa, gl_sort_kernels);
    uint64_t size = job->options.type == GOLDLEAF_SORT_U32 ? 4 : 8;
    const gl_sort_kernels *kernels = size == 4 ? &table->narrow : &table->wide;
    char *spare = gl_pool_take(device, job->count * size);
    if (!spare)
        return GOLDLEAF_ERROR_MEMORY;
    const char *from = job->in;
    for (uint32_t shift = 0; shift < job->options.bits; shift += 8) {
        gl_digit digit = {shift, (uint32_t)gl_min(8, job->options.bits - shift)};
        uint64_t starts[256], total = 0;
        kernels->count(starts, from, job->count, digit, from);
        for (uint64_t bin = 0; bin < gl_two_to(digit.bits); bin++) {
            total += starts[bin];
            starts[bin] = total - starts[bin];
        }
        char *to = from == spare ? job->out : spare;
        kernels->scatter(to, starts, from, job->count, digit);
        from = to;
    }
    if (from != job->out)
        memcpy(job->out, from, job->count * size);
    gl_pool_give(device, spare);
    return GOLDLEAF_OK;
}
