/* The factors between the two sweeps of four_step.h, for the band that starts at k1. */
#ifndef GL_TWISTS_H
#define GL_TWISTS_H

#include "cpu/lanes/twiddled.h"
#include "cpu/ntt/kernels/strips.h"

/* powers[j] = first * ratio^j for j < count, a power of two. Doubling keeps the products
 * independent. */
static void fill_powers(gl_lanes *powers, uint64_t count, uint64_t first, gl_lanes ratio)
{
    powers[0] = gl_lanes_splat(first);
    for (uint64_t known = 1; known < count; known *= 2, ratio = gl_lanes_mul_lazy(ratio, ratio))
        for (uint64_t j = 0; j < known; j++)
            powers[known + j] = gl_lanes_mul_lazy(powers[j], ratio);
}

/* twists[j * n_powers + t] = powers[t] * ratio^j, for j < n_rows. Overwrites the powers. */
static void fill_twists(gl_stored_twist *twists, uint64_t n_rows, gl_lanes *powers,
                        uint64_t n_powers, gl_lanes ratio)
{
    gl_twist step = gl_twist_of(gl_lanes_mul_lazy(ratio, gl_lanes_splat(GL_PASS_DIVISOR)));
    for (uint64_t j = 0; j < n_rows; j++)
        for (uint64_t t = 0; t < n_powers; t++) {
            if (j > 0)
                powers[t] = gl_twisted_word(powers[t], step);
            gl_twist_store(twists++, gl_twist_of(powers[t]));
        }
}

static gl_lanes squared_times(gl_lanes x, uint32_t times)
{
    for (uint32_t done = 0; done < times; done++)
        x = gl_lanes_mul_lazy(x, x);
    return x;
}

/* Input j2 has the factor scale * (shift * root^k1)^j2. A table of them all pays only if columns
 * share it; a lone column multiplies by two factors from short tables. */
static gl_factors gl_make_twists(gl_stored_twist *twists, const gl_four_step *job, uint64_t coset,
                                 uint64_t k1)
{
    const gl_coset_job *cosets = job->cosets;
    uint32_t log_stride = job->second->log_size - job->second->log_radix[0];
    uint64_t stride = gl_two_to(log_stride), radix = gl_two_to(job->second->log_radix[0]);
    gl_lanes ratio =
        gl_lanes_powers(gl_mul(cosets->shifts[coset], gl_pow(cosets->root, k1)), cosets->root);
    gl_lanes powers[1u << GL_MAX_LOG_RADIX];
    bool is_whole = cosets->columns > 1 || stride == 1;
    fill_powers(powers, radix, job->scale, squared_times(ratio, log_stride));
    fill_twists(twists, is_whole ? stride : 1, powers, radix, ratio);
    if (is_whole)
        return (gl_factors){.twists = twists};

    const uint32_t log_chains = 3; /* a pass that is not the last has a stride of 8 or more */
    fill_powers(powers, gl_two_to(log_chains), GL_PASS_DIVISOR, ratio);
    fill_twists(twists + radix, stride >> log_chains, powers, gl_two_to(log_chains),
                squared_times(ratio, log_chains));
    return (gl_factors){.twists = twists, .outer = twists + radix};
}

#endif
