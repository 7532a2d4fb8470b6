/* Rescue-Prime, RPO and RPX. The state stays in the L1 cache, and each step is a short loop over
 * its independent elements. Sizes are those of products.h. */
#include "cpu/hash/kernels/circulant.h"
#include "cpu/hash/kernels/permutations.h"
#include "math/round_constants.h"

#define WIDTH GL_RESCUE_WIDTH

#define ROOT_SIZE 416.0                    /* of x^(1/7) */
#define MIXED_SIZE (160 * ROOT_SIZE + 2.0) /* a row of the matrix adds up to 160 */

static const gl_constant rp64_constants[] = {GL_RP64_CONSTANTS(GL_AS_CONSTANT)};
static const gl_constant rpo_constants[] = {GL_RPO_CONSTANTS(GL_AS_CONSTANT)};

const gl_constant *GL_KERNELS(gl_rescue_constants)(gl_permutation permutation)
{
    if (permutation == GL_PERMUTATION_RESCUE_PRIME)
        return rp64_constants;
    return permutation == GL_PERMUTATION_RPO || permutation == GL_PERMUTATION_RPX ? rpo_constants
                                                                                  : NULL;
}

/* ---- The linear layer ---- */

/* All three residues of this matrix happen to be whole. Ways past the first `count` lanes are left
 * alone. */
GL_STEP void mix(gl_batch *state, uint32_t count)
{
    static const int32_t row[WIDTH] = {GL_RESCUE_MDS_ROW};
    for (uint32_t part = 0; part < GL_PARTS; part++)
        if (part % GL_WAYS * GL_LANES < count)
            gl_circulant(state, part, row, WIDTH);
}

typedef struct rounds {
    gl_batch *state;
    uint32_t count;
    const gl_constant *constants;
} rounds;

/* Adds a row of constants. Out: carried. */
GL_STEP void add_constants(const rounds *run, uint32_t row)
{
    for (uint32_t i = 0; i < WIDTH; i++) {
        gl_batch sum;
        gl_batch_add_constant(&sum, &run->state[i], &run->constants[row * WIDTH + i]);
        GL_VERIFY(gl_batch_within(&sum, MIXED_SIZE));
        gl_batch_carry(&run->state[i], &sum);
    }
}

static void linear_layer(const rounds *run, uint32_t row)
{
    mix(run->state, run->count);
    add_constants(run, row);
}

/* ---- The S-boxes, on n batches ---- */

GL_STEP void carry_all(gl_batch *x, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++)
        gl_batch_carry(&x[i], &x[i]);
}

GL_STEP void mul_all(gl_batch *out, const gl_batch *x, const gl_batch *y, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++)
        gl_batch_mul(&out[i], &x[i], &y[i]);
}

/* From a carried x the sizes are 1.63, 3.53, 13.4, 181 and 32800, so there is a carry after each
 * five squarings but the last. */
GL_INLINE bool carries_after(uint32_t n_squarings)
{
    return n_squarings != 0 && n_squarings % 5 == 0;
}

/* 32 registers hold so many batches, which are enough to hide a squaring's latency. */
#if defined(GL_ISA_AVX512)
#define HELD_BATCHES 3
#define EACH_HELD(i) GL_UNROLL for (uint32_t i = 0; (i) < HELD_BATCHES * GL_WAYS; (i)++)

GL_STEP void square_held(gl_batch *out, const gl_batch *x, uint32_t times)
{
    gl_part held[HELD_BATCHES * GL_WAYS][GL_LIMBS];
    EACH_HELD (i)
        gl_read_way(held[i], &x[i / GL_WAYS], i % GL_WAYS);
    for (uint32_t done = 0; done < times; done++) {
        if (carries_after(done))
            EACH_HELD (i)
                gl_limbs_carry(held[i]);
        EACH_HELD (i) {
            gl_limbs_square(held[i], held[i]);
            if (i % 2) /* GCC would start more at once, and spill */
                __asm__ volatile(""
                                 : "+v"(held[i - 1][0]), "+v"(held[i - 1][1]), "+v"(held[i][0]),
                                   "+v"(held[i][1]));
        }
    }
    EACH_HELD (i)
        gl_write_way(&out[i / GL_WAYS], i % GL_WAYS, held[i]);
}
#endif

/* out = x^(2^times) */
GL_STEP void square_all(gl_batch *out, const gl_batch *x, uint32_t n, uint32_t times)
{
#if defined(HELD_BATCHES)
    for (; n >= HELD_BATCHES; n -= HELD_BATCHES, x += HELD_BATCHES, out += HELD_BATCHES)
        square_held(out, x, times);
#endif
    for (uint32_t done = 0; done < times; done++, x = out) {
        if (carries_after(done)) {
            for (uint32_t i = 0; i < n; i++) {
                gl_batch carried;
                gl_batch_carry(&carried, &x[i]);
                gl_batch_square(&out[i], &carried);
            }
        } else {
            for (uint32_t i = 0; i < n; i++)
                gl_batch_square(&out[i], &x[i]);
        }
    }
}

/* In: carried. */
GL_STEP void seventh_powers(gl_batch *x, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        gl_batch even, odd;
        gl_batch_square(&even, &x[i]);
        gl_batch_mul(&odd, &even, &x[i]);
        gl_batch_square(&even, &even);
        gl_batch_mul(&x[i], &even, &odd);
    }
}

/* x^(1/7) in 63 squarings and 8 multiplications. With u = 1111111111 in octal and v = 8u + 1, the
 * exponent is 2^36 u + 6v + 1. Comments give the exponent and the size. In: carried. */
static void seventh_roots(gl_batch *x, uint32_t n)
{
    gl_batch kept[WIDTH], t[WIDTH];
    square_all(t, x, n, 3);
    mul_all(kept, t, x, n); /* 011: 12.7 */
    carry_all(kept, n);
    square_all(t, kept, n, 6);
    mul_all(t, t, kept, n); /* 01111: 2.42 */
    square_all(t, t, n, 3); /* 2130 */
    mul_all(kept, t, x, n); /* 011111: 1860 */
    carry_all(kept, n);
    square_all(t, kept, n, 15);
    mul_all(t, t, kept, n); /* u: 28600 */
    carry_all(t, n);
    square_all(t, t, n, 3);
    mul_all(kept, t, x, n); /* v: 12.7 */
    square_all(t, t, n, 2); /* 2^5 u: 32800 */
    carry_all(t, n);
    square_all(t, t, n, 29);
    mul_all(t, t, kept, n); /* 2^34 u + v: 2300 */
    carry_all(t, n);
    square_all(t, t, n, 1);
    mul_all(t, t, kept, n); /* 2^35 u + 3v: 21.8 */
    square_all(t, t, n, 1);
    mul_all(x, t, x, n); /* 416 */
    for (uint32_t i = 0; i < n; i++)
        GL_VERIFY(gl_batch_within(&x[i], ROOT_SIZE));
}

/* An S-box treats all elements alike, so those of a few states are packed into fewer batches. */
static void substitute(const rounds *run, void (*sbox)(gl_batch *x, uint32_t n))
{
    uint32_t count = run->count, n = (WIDTH * count + GL_BATCH - 1) / GL_BATCH;
    if (4 * n > 3 * WIDTH) {
        sbox(run->state, WIDTH);
        return;
    }
    gl_batch packed[WIDTH];
    memset(&packed[n - 1], 0, sizeof *packed);
    for (uint32_t i = 0, at = 0; i < WIDTH; i++)
        for (uint32_t lane = 0; lane < count; lane++, at++)
            gl_batch_copy_lane(&packed[at / GL_BATCH], at % GL_BATCH, &run->state[i], lane);
    sbox(packed, n);
    for (uint32_t i = 0, at = 0; i < WIDTH; i++)
        for (uint32_t lane = 0; lane < count; lane++, at++)
            gl_batch_copy_lane(&run->state[i], lane, &packed[at / GL_BATCH], at % GL_BATCH);
}

/* ---- RPX's cubic extension, F[x] / (x^3 - x - 1) ---- */

/* `out` may be an input. In and out: carried. */
static void cubic_mul(gl_batch *out, const gl_batch *x, const gl_batch *y)
{
    /* The products of pairs of coefficients; a square has each mixed one twice. */
    gl_batch same[3], forward[3], backward[3];
    const gl_batch *mirrored = forward;
    if (x == y) {
        square_all(same, x, 3, 1);
    } else {
        mul_all(same, x, y, 3);
        mul_all(backward, x + 1, y, 2);
        mul_all(backward + 2, x + 2, y, 1);
        mirrored = backward;
    }
    mul_all(forward, x, y + 1, 2);
    mul_all(forward + 2, x, y + 2, 1);
    for (uint32_t part = 0; part < GL_PARTS; part++) {
        gl_part linear = forward[0].parts[part] + mirrored[0].parts[part];
        gl_part cubic = forward[1].parts[part] + mirrored[1].parts[part];
        gl_part quadratic = forward[2].parts[part] + mirrored[2].parts[part] + same[1].parts[part];
        gl_part quartic = same[2].parts[part];
        out[0].parts[part] = same[0].parts[part] + cubic;
        out[1].parts[part] = linear + cubic + quartic;
        out[2].parts[part] = quadratic + quartic;
    }
    carry_all(out, 3);
}

/* In and out: carried. */
static void cubic_seventh_powers(gl_batch *state)
{
    for (gl_batch *x = state; x < state + WIDTH; x += 3) {
        gl_batch power[3];
        cubic_mul(power, x, x);
        cubic_mul(power, power, x);
        cubic_mul(power, power, power);
        cubic_mul(x, power, x);
    }
}

/* ---- The permutations ---- */

void GL_KERNELS(gl_rescue_prime)(gl_batch *state, uint32_t count, const gl_constant *constants)
{
    const rounds run = {state, count, constants ? constants : rp64_constants};
    carry_all(state, WIDTH);
    for (uint32_t round = 0; round < GL_RESCUE_ROUNDS; round++) {
        substitute(&run, seventh_powers);
        linear_layer(&run, 2 * round);
        substitute(&run, seventh_roots);
        linear_layer(&run, 2 * round + 1);
    }
}

static void rpo_round(const rounds *run, uint32_t round)
{
    linear_layer(run, 2 * round);
    substitute(run, seventh_powers);
    linear_layer(run, 2 * round + 1);
    substitute(run, seventh_roots);
}

void GL_KERNELS(gl_rpo)(gl_batch *state, uint32_t count, const gl_constant *constants)
{
    const rounds run = {state, count, constants ? constants : rpo_constants};
    for (uint32_t round = 0; round < GL_RESCUE_ROUNDS; round++)
        rpo_round(&run, round);
}

void GL_KERNELS(gl_rpx)(gl_batch *state, uint32_t count, const gl_constant *constants)
{
    const rounds run = {state, count, constants ? constants : rpo_constants};
    for (uint32_t round = 0; round < GL_RESCUE_ROUNDS - 1; round += 2) {
        rpo_round(&run, round);
        add_constants(&run, 2 * (round + 1));
        cubic_seventh_powers(state);
    }
    linear_layer(&run, 2 * (GL_RESCUE_ROUNDS - 1));
}
