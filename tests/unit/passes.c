/* The NTT's limbs at the edges of their bounds. Random inputs cancel, and stay far from them; a
 * square wave between 0 and the largest word adds up in the output of its frequency. */
#include "cpu/kernels/passes.h"
#include "support/test.h"

#include <stdlib.h>

static void check_square_waves(fixture *t, uint32_t log_size, uint64_t phase)
{
    uint64_t size = UINT64_C(1) << log_size, n_words = size * GL_LANES;
    gl_call call = {0};
    gl_cpu cpu = {.device.call = &call};
    const gl_passes *passes =
        gl_passes_for(&cpu, GL_KERNELS(gl_fill_factors),
                      ref_root(GOLDLEAF_CONVENTION_WINTERFELL, size), log_size);
    gl_lanes *strip = aligned_alloc(64, size * sizeof *strip);
    assert_true(passes && strip);

    /* Butterfly j of the first pass gets frequency j, and each lane a phase of its own. */
    uint64_t radix = UINT64_C(1) << passes->log_radix[0], stride = size / radix;
    uint64_t *in = new_words(t, n_words), *expected = new_words(t, n_words);
    for (uint64_t i = 0; i < n_words; i++) {
        uint64_t row = i / GL_LANES, angle = row / stride * (row % stride) + phase + i % GL_LANES;
        in[i] = angle % radix < radix / 2 ? UINT64_MAX : 0;
    }
    ref_ntt(expected, in, size, GL_LANES,
            (goldleaf_ntt_options){.order = GOLDLEAF_ORDER_BIT_REVERSED});

    uint64_t scale = ref_inverse(ref_pow(2, 32 * (uint64_t)passes->n_passes));
    for (uint64_t i = 0; i < n_words; i++)
        expected[i] = ref_mul(expected[i], scale);
    const gl_lookahead nothing[GL_LOOKAHEADS] = {{0}};
    GL_KERNELS(gl_run_passes)
    (&(gl_strip){strip, in, GL_LANES, .canonical = true}, passes, (gl_factors){0}, nothing);
    assert_memory_equal(strip, expected, size * sizeof *strip);
    free(strip);
    gl_twiddles_destroy(&cpu);
}

UNIT_TEST(square_waves_fill_the_limbs)
{
    for (uint32_t log_size = 6; log_size <= 12; log_size += 2)
        for (uint64_t phase = 0; phase < 64; phase += by_size(t, 32, 8, GL_LANES, GL_LANES))
            check_square_waves(t, log_size, phase);
}
