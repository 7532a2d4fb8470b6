#include "cpu/twiddles.h"

#include "math/bits.h"

#include <stdlib.h>

/* Output k of the DFT at the root 2^(192 / radix) is output k / u at that root's u-th power. */
static void fill_slots(uint8_t *slots, uint64_t root_of_radix, uint32_t log_radix)
{
    uint64_t radix = gl_two_to(log_radix), u = 1;
    while (u < radix && gl_pow(2, 192 / radix * u) != root_of_radix)
        u += 2;
    for (uint64_t k = 0; k < radix; k++)
        slots[gl_reverse_bits(u * k % radix, log_radix)] = (uint8_t)gl_reverse_bits(k, log_radix);
}

static void fill_passes(gl_passes *passes)
{
    uint32_t log_size = passes->log_size, done = 0;
    passes->n_passes = (uint32_t)gl_max(1, gl_divide_up(log_size, GL_MAX_LOG_RADIX));
    gl_twiddle *next = passes->twiddles;
    for (uint32_t pass = 0; pass < passes->n_passes; pass++) {
        /* Small radices go first, where the long strides make inputs share cache sets. */
        uint32_t log_radix = (log_size - done) / (passes->n_passes - pass);
        passes->log_radix[pass] = log_radix;
        fill_slots(passes->slots[pass], gl_pow(passes->root, gl_two_to(log_size - log_radix)),
                   log_radix);
        uint64_t stride_root = gl_pow(passes->root, gl_two_to(log_size - done - log_radix));
        for (uint64_t block = 0; block < gl_two_to(done); block++) {
            uint64_t step = gl_pow(stride_root, gl_reverse_bits(block, done)), power = 1;
            for (uint64_t t = 1; t < gl_two_to(log_radix); t++) {
                power = gl_mul(power, step);
                *next++ = gl_twiddle_of(power);
            }
        }
        done += log_radix;
    }
    for (uint64_t index = 0; index < gl_two_to(log_size); index++)
        passes->reversed[index] = (uint32_t)gl_reverse_bits(index, log_size);
}

const gl_passes *gl_passes_for(gl_cpu *cpu, uint64_t root, uint32_t log_size)
{
    for (const gl_passes *known = cpu->passes; known; known = known->next)
        if (known->root == root)
            return known;

    uint64_t size = gl_two_to(log_size);
    gl_passes *passes = calloc(1, sizeof *passes + size * (sizeof(gl_twiddle) + sizeof(uint32_t)));
    if (!passes) {
        gl_set_message(cpu->device.call, "out of memory");
        return NULL;
    }
    passes->root = root;
    passes->log_size = log_size;
    passes->reversed = (uint32_t *)(passes->twiddles + size);
    fill_passes(passes);
    passes->next = cpu->passes;
    cpu->passes = passes;
    return passes;
}

void gl_shift_twiddles(gl_twiddle *out, const gl_passes *passes, uint64_t shift)
{
    const gl_twiddle *in = passes->twiddles;
    for (uint32_t pass = 0, done = 0; pass < passes->n_passes; done += passes->log_radix[pass++]) {
        uint32_t log_radix = passes->log_radix[pass];
        uint64_t per_block = gl_two_to(log_radix) - 1, count = per_block << done;
        uint64_t step = gl_pow(shift, gl_two_to(passes->log_size - done - log_radix)), power = 1;
        for (uint64_t t = 0; t < per_block; t++) {
            power = gl_mul(power, step);
            for (uint64_t i = t; i < count; i += per_block)
                out[i] = gl_twiddle_times(in[i], power);
        }
        in += count;
        out += count;
    }
    *out = (gl_twiddle){0};
}

const uint64_t *gl_radix2_table(gl_cpu *cpu, uint64_t root, uint32_t log_size)
{
    /* A table serves every smaller size of the same family of roots. */
    uint64_t half = gl_two_to(log_size) / 2;
    if (cpu->radix2 && log_size <= cpu->log_radix2 && (half < 2 || cpu->radix2[half + 1] == root))
        return cpu->radix2;

    free(cpu->radix2);
    cpu->log_radix2 = log_size;
    uint64_t *table = cpu->radix2 = malloc(sizeof *table << log_size);
    if (!table) {
        gl_set_message(cpu->device.call, "out of memory");
        return NULL;
    }
    for (uint64_t j = 0; j < half; j++)
        table[half + j] = j ? gl_mul(table[half + j - 1], root) : 1;
    for (uint64_t i = half; i-- > 1;)
        table[i] = table[2 * i];
    return table;
}

void gl_twiddles_destroy(gl_cpu *cpu)
{
    while (cpu->passes) {
        gl_passes *next = cpu->passes->next;
        free(cpu->passes);
        cpu->passes = next;
    }
    free(cpu->radix2);
}
