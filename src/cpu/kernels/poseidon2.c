/* Poseidon2 of widths 12 and 8. Sizes are those of hash/batch.h.
 *
 * A partial round sets s = sum + d s for each element s but the first. Two elements whose d differ
 * in sign are carried as u, their mean, which obeys u[t + 1] = sum[t] + d^2 u[t - 1]: one operation
 * for the two. The last two values of u take turns in the elements' places.
 *
 * Only the sum is reduced in every round. An element grows by |d| a round, or gains fractional
 * bits if |d| < 1, and is reduced as seldom as that allows. */
#include "hash/permutations.h"
#include "math/round_constants.h"

#define HALF_ROUNDS GL_POSEIDON2_HALF_FULL_ROUNDS
#define PARTIAL_ROUNDS GL_POSEIDON2_PARTIAL_ROUNDS

/* A row of the external matrix adds up to at most 28. */
#define MIXED_SIZE (28 * GL_SEVENTH_POWER_SIZE)
/* A carried element, twice an S-box, and a constant. */
#define SUM_SIZE 22.0
/* With |d| = 4, eight rounds take a carried u to 0.87 * 4^8 + 22 * (4^8 - 1) / 15 < 2^17.3. */
#define CARRY_PERIOD 8
/* The terms with |d| < 1 add up to under 2^7.4 by the time that they have this many fractional
 * bits. Earlier they are larger, but by less than the bits they lack. */
#define FRACTION_BITS 12

static const gl_constant constants_12[] = {GL_POSEIDON2_12_CONSTANTS(GL_AS_CONSTANT)};
static const gl_constant constants_8[] = {GL_POSEIDON2_8_CONSTANTS(GL_AS_CONSTANT)};

/* ---- Full rounds ---- */

/* The circulant 2 3 1 1. */
GL_INLINE void mix_four(gl_part x[4])
{
    gl_part front = x[0] + x[1], back = x[2] + x[3], all = front + back;
    gl_part with_1 = all + x[1], with_3 = all + x[3];
    x[1] = gl_part_scale_add(x[2], 2, 0, with_1);
    x[3] = gl_part_scale_add(x[0], 2, 0, with_3);
    x[0] = with_1 + front;
    x[2] = with_3 + back;
}

GL_INLINE void external_layer(gl_batch *state, uint32_t width)
{
    for (uint32_t part = 0; part < GL_PARTS; part++) {
        gl_part x[GL_MAX_WIDTH], sums[4];
        GL_UNROLL
        for (uint32_t i = 0; i < width; i++)
            x[i] = state[i].parts[part];
        GL_UNROLL
        for (uint32_t i = 0; i < width; i += 4)
            mix_four(x + i);
        GL_UNROLL
        for (uint32_t i = 0; i < width; i++)
            sums[i % 4] = i < 4 ? x[i] : sums[i % 4] + x[i];
        GL_UNROLL
        for (uint32_t i = 0; i < width; i++)
            state[i].parts[part] = x[i] + sums[i % 4];
    }
}

static __attribute__((noinline)) void mix(gl_batch *state, uint32_t width)
{
    if (width == 12)
        external_layer(state, 12);
    else
        external_layer(state, 8);
}

/* In: whole. Out: MIXED_SIZE. */
static __attribute__((noinline)) void full_rounds(gl_batch *state, uint32_t width,
                                                  const gl_constant *constants)
{
    for (uint32_t round = 0; round < HALF_ROUNDS; round++) {
        for (uint32_t i = 0; i < width; i++) {
            gl_batch x;
            gl_batch_add_constant(&x, &state[i], constants++);
            gl_batch_carry(&x, &x);
            gl_batch_seventh_power(&state[i], &x);
        }
        mix(state, width);
    }
}

/* ---- The diagonal. Constant arguments fold to constants. ---- */

GL_INLINE int32_t eighths(uint32_t width, uint32_t i)
{
    const int32_t wide[] = {GL_POSEIDON2_12_DIAGONAL_EIGHTHS};
    const int32_t narrow[] = {GL_POSEIDON2_8_DIAGONAL_EIGHTHS};
    return width == 12 ? wide[i] : narrow[i];
}

/* The element past the first whose d is the opposite of element i's, or 0. */
GL_INLINE uint32_t opposite(uint32_t width, uint32_t i)
{
    uint32_t found = 0;
    GL_UNROLL
    for (uint32_t j = 1; j < width; j++)
        found = eighths(width, j) == -eighths(width, i) ? j : found;
    return found;
}

/* The fractional bits that a product with n / 8 gains. */
GL_INLINE uint32_t fraction_bits(int32_t n)
{
    return 3 - (uint32_t)__builtin_ctz((uint32_t)n | 8);
}

/* x * d^power + y, for d = n / 8 and a power of 1 or 2. */
GL_INLINE gl_part diagonal_step(gl_part x, int32_t n, uint32_t power, gl_part y)
{
    int32_t numerator = n / (8 >> fraction_bits(n));
    return gl_part_scale_add(x, power == 2 ? numerator * numerator : numerator,
                             power * fraction_bits(n), y);
}

/* ---- Partial rounds ---- */

/* The sum of the elements past the first, as two terms: fractions would overflow the other. */
typedef struct rest {
    gl_batch whole, fractional;
} rest;

/* Adds the element or pair i, whose value or mean is x, to one of totals[2]. */
GL_INLINE void accumulate(gl_part totals[2], gl_part x, uint32_t width, uint32_t i)
{
    gl_part *total = &totals[fraction_bits(eighths(width, i)) != 0];
    *total = gl_part_scale_add(x, opposite(width, i) ? 2 : 1, 0, *total);
}

GL_INLINE bool follows_its_pair(uint32_t width, uint32_t i)
{
    return opposite(width, i) != 0 && opposite(width, i) < i;
}

/* Turns each pair into its mean and half its difference. */
GL_INLINE void enter_pairs(rest *out, gl_batch *state, uint32_t width)
{
    for (uint32_t part = 0; part < GL_PARTS; part++) {
        gl_part totals[2] = {-(gl_part){0}, -(gl_part){0}};
        GL_UNROLL
        for (uint32_t i = 1; i < width; i++) {
            if (follows_its_pair(width, i))
                continue;
            gl_part x = state[i].parts[part];
            if (opposite(width, i)) {
                gl_part *other = &state[opposite(width, i)].parts[part];
                state[i].parts[part] = x = gl_part_scale(x + *other, 1, 1);
                *other = x - *other;
            }
            accumulate(totals, x, width, i);
        }
        out->whole.parts[part] = totals[0];
        out->fractional.parts[part] = totals[1];
    }
}

/* The pair is u[t] + d u[t - 1] and u[t] - d u[t - 1]. With a whole d these are whole, although
 * u may hold a half. The number of rounds is even, so u[t] is in the first place. */
GL_INLINE void leave_pairs(gl_batch *state, uint32_t width)
{
    for (uint32_t part = 0; part < GL_PARTS; part++) {
        GL_UNROLL
        for (uint32_t i = 1; i < width; i++) {
            uint32_t j = opposite(width, i);
            if (j > i) {
                gl_part now = state[i].parts[part], before = state[j].parts[part];
                state[i].parts[part] = diagonal_step(before, eighths(width, i), 1, now);
                state[j].parts[part] = diagonal_step(before, eighths(width, j), 1, now);
            }
        }
    }
}

/* Takes the elements past the first through one round, and sums them. In round 0 a pair's second
 * place holds half its difference, which stands for d u[-1]. */
GL_INLINE void advance(rest *out, gl_batch *state, const gl_batch *sum, uint32_t width, bool is_odd,
                       bool is_first)
{
    GL_VERIFY(gl_batch_within(sum, SUM_SIZE));
    for (uint32_t part = 0; part < GL_PARTS; part++) {
        gl_part totals[2] = {-(gl_part){0}, -(gl_part){0}}, addend = sum->parts[part];
        GL_UNROLL
        for (uint32_t i = 1; i < width; i++) {
            if (follows_its_pair(width, i))
                continue;
            uint32_t j = opposite(width, i);
            gl_part *place = &state[j && !is_odd ? j : i].parts[part];
            *place = diagonal_step(*place, eighths(width, i), j && !is_first ? 2 : 1, addend);
            accumulate(totals, *place, width, i);
        }
        out->whole.parts[part] = totals[0];
        out->fractional.parts[part] = totals[1];
    }
}

static __attribute__((noinline)) void carry(gl_batch *x)
{
    gl_batch_carry(x, x);
}

static __attribute__((noinline)) void make_whole(gl_batch *x)
{
    GL_VERIFY(gl_batch_within(x, GL_MAX_SUM_SIZE / (1 << FRACTION_BITS)));
    gl_batch_make_whole(x, x);
}

/* Reduces the elements that are due after this many rounds. With d = 1 none ever is. */
GL_INLINE void reduce_due(gl_batch *state, uint32_t width, uint32_t rounds)
{
    GL_UNROLL
    for (uint32_t i = 1; i < width; i++) {
        int32_t n = eighths(width, i);
        uint32_t bits = fraction_bits(n);
        if (bits == 0 && n != 8 && rounds % CARRY_PERIOD == 0)
            carry(&state[i]);
        if (bits != 0 && rounds != 0 &&
            (rounds % (FRACTION_BITS / bits) == 0 || rounds == PARTIAL_ROUNDS))
            make_whole(&state[i]);
    }
}

/* The first element has d = -2, so with y its S-box it becomes rest - y. Takes `first`, which is
 * carried and includes its round's constant, to the same for the next round. */
static __attribute__((noinline)) void substitute_first(gl_batch *sum, gl_batch *first,
                                                       const rest *others, const gl_constant *next)
{
    gl_batch x, y;
    gl_batch_seventh_power(&y, first);
    gl_batch_make_whole(&x, &others->fractional);
    GL_EACH_PART (part)
        x.parts[part] += others->whole.parts[part] + gl_part_of_constant(next, part);
    GL_EACH_PART (part)
        x.parts[part] -= y.parts[part];
    gl_batch_carry(&x, &x);
    GL_EACH_PART (part) {
        first->parts[part] = x.parts[part];
        sum->parts[part] =
            gl_part_scale_add(y.parts[part], 2, 0, x.parts[part] - gl_part_of_constant(next, part));
    }
}

/* In: MIXED_SIZE. Out: whole, and under 2^17. */
GL_INLINE void partial_rounds(gl_batch *state, uint32_t width, const gl_constant *constants)
{
    static const gl_constant zero[] = {GL_AS_CONSTANT(UINT64_C(0))};
    rest others;
    gl_batch sum;
    gl_batch_add_constant(state, state, constants);
    carry(state);
    enter_pairs(&others, state, width);
    for (uint32_t round = 0; round < PARTIAL_ROUNDS; round++) {
        reduce_due(state, width, round);
        substitute_first(&sum, state, &others,
                         round + 1 < PARTIAL_ROUNDS ? &constants[round + 1] : zero);
        if (round == 0)
            advance(&others, state, &sum, width, false, true);
        else
            advance(&others, state, &sum, width, round % 2, false);
    }
    leave_pairs(state, width);
    reduce_due(state, width, PARTIAL_ROUNDS);
}

GL_INLINE void permute(gl_batch *state, uint32_t width, const gl_constant *constants)
{
    const gl_constant *partial = constants + (size_t)HALF_ROUNDS * width;
    mix(state, width);
    full_rounds(state, width, constants);
    for (uint32_t i = 0; i < width; i++)
        GL_VERIFY(gl_batch_within(&state[i], MIXED_SIZE));
    partial_rounds(state, width, partial);
    full_rounds(state, width, partial + PARTIAL_ROUNDS);
}

void GL_KERNELS(gl_poseidon2_12)(gl_batch *state, uint32_t count, const gl_scratch_pad *pad)
{
    (void)count, (void)pad;
    permute(state, 12, constants_12);
}

void GL_KERNELS(gl_poseidon2_8)(gl_batch *state, uint32_t count, const gl_scratch_pad *pad)
{
    (void)count, (void)pad;
    permute(state, 8, constants_8);
}
