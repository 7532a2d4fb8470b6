/* Poseidon2's round constants, moved to where adding them is free.
 *
 * A full round's constant goes back through the linear layer before it, and into sums that make the
 * limbs there anyway. Those limbs are positive, and the layer keeps them so: they need no bias. */
#ifndef GL_POSEIDON2_CONSTANTS_CUH
#define GL_POSEIDON2_CONSTANTS_CUH

#include "cuda/field/limbs.cuh"
#include "math/round_constants.h"

/* Each of the next two takes a constant in the form that the function after it makes.
 * In: lazy. Out: both limbs positive and below 2^34, and the high one at least 2^32. */

/* word + constant. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_split_plus(uint64_t word, gl_biased constant)
{
    return {gl_limb_of<Limb>((word & GL_EPSILON) + constant.low),
            gl_limb_of<Limb>((word >> 32) + constant.high)};
}

static inline gl_biased gl_addend_of_word(uint64_t constant)
{
    uint64_t rest = gl_sub(constant, GL_EPSILON); /* less phi^2 */
    return {rest & GL_EPSILON, (rest >> 32) + gl_two_to(32)};
}

/* gl_split_product() + constant. It adds constant.low + constant.high / phi + 3 phi^2. */
template <typename Limb>
GL_DEVICE gl_pair<Limb> gl_split_product_plus(uint64_t a, uint64_t b, gl_biased constant)
{
    gl_wide product = gl_raised_product(a, b, constant.high);
    uint32_t w0 = (uint32_t)product, w1 = (uint32_t)(product >> 32);
    uint32_t w2 = (uint32_t)(product >> 64), w3 = (uint32_t)(product >> 96);
    return {gl_limb_of<Limb>(constant.low + w1 + w2),
            gl_limb_of<Limb>(3 * gl_two_to(32) + w3 - w1 - w0)};
}

/* With halves r0 and r1, r0 + r1 + (phi - 1 - r1) / phi is rest + phi. */
static inline gl_biased gl_addend_of_product(uint64_t constant)
{
    uint64_t rest = gl_sub(constant, 3 * GL_EPSILON + gl_two_to(32));
    return {(rest & GL_EPSILON) + (rest >> 32), GL_EPSILON - (rest >> 32)};
}

/* With a multiple of p that takes a size below 2^36 to limbs between 2^32 and 2^38. */
static inline gl_biased gl_with_small_bias(uint64_t constant)
{
    return {(constant & GL_EPSILON) + gl_two_to(37) + 32, (constant >> 32) + gl_two_to(37) - 64};
}

/* In the order of their use: WIDTH for the input, and for each of four rounds of S-boxes; those of
 * the partial rounds and of the round after, with the small bias; and four more rounds'. They make
 * up for the EXCESS that an S-box adds as it joins its input, and for the last join's 1. */
template <int WIDTH, uint64_t EXCESS> struct gl_poseidon2_constants {
    gl_biased values[GL_POSEIDON2_N_CONSTANTS(WIDTH) + 2 * WIDTH];

    explicit gl_poseidon2_constants(const uint64_t *words)
    {
        const uint64_t zeros[WIDTH] = {};
        gl_biased *next = values;
        auto add_round = [&](gl_biased (*addend_of)(uint64_t), const uint64_t *after,
                             uint64_t less) {
            uint64_t before[WIDTH];
            undo_layer(before, after, less);
            for (uint64_t word : before)
                *next++ = addend_of(word);
        };
        for (int round = 0; round < GL_POSEIDON2_HALF_FULL_ROUNDS; round++, words += WIDTH)
            add_round(round ? gl_addend_of_product : gl_addend_of_word, words, EXCESS);
        add_round(gl_addend_of_product, zeros, 0);
        for (int i = 0; i < GL_POSEIDON2_PARTIAL_ROUNDS + WIDTH; i++)
            *next++ = gl_with_small_bias(gl_sub(*words++, EXCESS));
        for (int round = 1; round < GL_POSEIDON2_HALF_FULL_ROUNDS; round++, words += WIDTH)
            add_round(gl_addend_of_product, words, EXCESS);
        add_round(gl_addend_of_product, zeros, 1);
    }

    /* What the layer takes to after[i] - less. It is the circulant of 2, 3, 1, 1 on each of n
     * groups, which that of -4, 3, -11, 17 over 35 undoes, and then adds the groups' sum to each.
     */
    static void undo_layer(uint64_t (&before)[WIDTH], const uint64_t *after, uint64_t less)
    {
        constexpr uint64_t N = WIDTH / 4, SCALE = gl_one_over(35 * (N + 1));
        const uint64_t inverse[4] = {GL_P - 4, 3, GL_P - 11, 17};
        uint64_t groups[WIDTH] = {}, sums[4] = {};
        for (int i = 0; i < WIDTH; i++) {
            for (int j = 0; j < 4; j++) {
                uint64_t word = gl_sub(after[i - i % 4 + (i + j) % 4], less);
                groups[i] = gl_add(groups[i], gl_mul(inverse[j], word));
            }
            sums[i % 4] = gl_add(sums[i % 4], groups[i]);
        }
        for (int i = 0; i < WIDTH; i++)
            before[i] = gl_mul(gl_sub(gl_mul(N + 1, groups[i]), sums[i % 4]), SCALE);
    }
};

#endif
