/* Poseidon2 of width 8, 12 or 16. The state stays in pairs of limbs; only an S-box's input is
 * joined.
 *
 * A partial round takes element i to d[i] * x[i] + the sum of all. The sum of those that pass no
 * S-box is carried every round, so the whole is below 2^34 + 2^33 / 1000, and an element grows by
 * its own d, at most 4, alone: eight rounds from a carry stay below 2^50, and six from a full round
 * below 2^52. They end with a size below 2^36. */
#ifndef GL_POSEIDON2_CUH
#define GL_POSEIDON2_CUH

#include "cuda/hash/poseidon.cuh"
#include "cuda/hash/poseidon2_constants.cuh"

#define GL_ROUNDS_A_CARRY 8
#define GL_FIRST_RUN (GL_POSEIDON2_PARTIAL_ROUNDS % GL_ROUNDS_A_CARRY)
static_assert(GL_FIRST_RUN == 6, "the first run needs no carry before it");

/* An S-box takes positive limbs, of which the high one is at least 2^32, and gives the factors of
 * (x + EXCESS)^7. */
template <uint64_t EXCESS> struct gl_exact_sbox {
    template <typename Limb> __device__ __forceinline__ gl_factors operator()(gl_pair<Limb> x)
    {
        return gl_factors_of(
            gl_join_halves_lazily(gl_integer_of(x.low) + (EXCESS - 1), gl_integer_of(x.high)));
    }
};

/* The least upper half of some words, which it compares two at a time. */
struct gl_least_half {
    uint32_t least = UINT32_MAX, waiting = UINT32_MAX;
    bool is_odd = false; /* folds, since every loop has an even number of S-boxes */

    __device__ __forceinline__ uint64_t noted(uint64_t word)
    {
        if (is_odd)
            least = gl_least_of(least, waiting, (uint32_t)(word >> 32));
        waiting = (uint32_t)(word >> 32);
        is_odd = !is_odd;
        return word;
    }
};

#define GL_MOST_LIMB_TOP 191 /* over 2^32: 35 * 4 from a linear layer, and 33 of the small bias */

/* gl_exact_sbox<2^32>, by sums that may wrap around. About one permutation in 2^16 ends in doubt,
 * and is done again. */
struct gl_hasty_sbox {
    gl_least_half joined, reduced;

    template <typename Limb> __device__ __forceinline__ gl_factors operator()(gl_pair<Limb> x)
    {
        GL_VERIFY(max(gl_integer_of(x.low), gl_integer_of(x.high)) >> 32 <= GL_MOST_LIMB_TOP);
        uint64_t word = joined.noted(gl_hasty_join(gl_integer_of(x.low), gl_integer_of(x.high)));
        uint64_t square = reduced.noted(gl_hasty_reduce(gl_raised_square(word)));
        return {reduced.noted(gl_hasty_reduce(gl_raised_product(square, word))),
                reduced.noted(gl_hasty_reduce(gl_raised_square(square)))};
    }

    __device__ __forceinline__ bool is_sure(void) const
    {
        GL_VERIFY(!joined.is_odd && !reduced.is_odd);
        return joined.least > 2 * GL_MOST_LIMB_TOP && reduced.least >= GL_LEAST_SURE_HALF;
    }
};

/* A partial round's S-box. Out: size below 3 * 2^32. */
template <typename Limb, typename Sbox>
GL_DEVICE gl_pair<Limb> gl_lone_power(gl_pair<Limb> x, gl_biased constant, Sbox &sbox)
{
    gl_factors factors = sbox(x + constant);
    return gl_split_product<Limb>(factors.cube, factors.fourth);
}

/* A whole state in one thread. */
template <typename Limb, int WIDTH> struct gl_poseidon2_whole {
    typedef gl_pair<Limb> pair;

    /* The size grows at most 35 times. */
    GL_DEVICE void external(pair (&state)[WIDTH])
    {
        pair sums[4];
#pragma unroll
        for (int i = 0; i < WIDTH; i += 4) {
            pair *x = state + i;
            pair front = x[0] + x[1], back = x[2] + x[3], all = front + back;
            pair with_1 = all + x[1], with_3 = all + x[3];
            x[3] = with_3 + x[0] * 2;
            x[1] = with_1 + x[2] * 2;
            x[0] = with_1 + front;
            x[2] = with_3 + back;
#pragma unroll
            for (int j = 0; j < 4; j++)
                sums[j] = i ? sums[j] + x[j] : x[j];
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            state[i] = state[i] + sums[i % 4];
    }

    GL_DEVICE gl_dyadic diagonal(int i)
    {
        return gl_poseidon2_diagonal(WIDTH, i);
    }

    /* The element after the first whose d is the opposite of element i's, or 0. */
    GL_DEVICE int twin(int i)
    {
        int found = 0;
#pragma unroll
        for (int j = 1; j < WIDTH; j++)
            if (diagonal(j).shift == diagonal(i).shift &&
                diagonal(j).numerator == -diagonal(i).numerator)
                found = j;
        return found;
    }

    GL_DEVICE pair scaled(pair x, int numerator, uint32_t shift)
    {
        return (shift == 32 ? gl_over_phi(x)
                : shift     ? gl_shift_down(x, (int)shift)
                            : x) *
               numerator;
    }

    /* x / 2d, for a d that is 3 or a power of two. */
    GL_DEVICE pair over_twice(pair x, gl_dyadic d)
    {
        constexpr uint64_t SIXTH = gl_one_over(6);
        if (d.numerator == 3)
            return gl_split_product<Limb>(gl_lazy_join(gl_bias(x)), gl_to_montgomery(SIXTH));
        return d.shift ? x * (1 << (d.shift - 1)) : gl_shift_down(x, __ffs(d.numerator));
    }

    /* Twins x and y, with d and -d, enter the sum only by their mean m. Each m is d^2 times the
     * last but one, + sum, if that before the first is taken as (x - y) / 2d. So the two places
     * hold the last two means in turn, and a round updates only one. */
    GL_DEVICE void partial_round(pair (&state)[WIDTH], pair power, bool odd)
    {
        pair sum = state[1];
#pragma unroll
        for (int i = 2; i < WIDTH; i++) {
            if (!twin(i))
                sum = sum + state[i];
            else if ((diagonal(i).numerator < 0) == odd)
                sum = sum + state[i] * 2;
        }
        sum = gl_carry(sum);
        state[0] = sum + power * (1 + diagonal(0).numerator);
        sum = sum + power;
#pragma unroll
        for (int i = 1; i < WIDTH; i++) {
            gl_dyadic d = diagonal(i);
            if (!twin(i))
                state[i] = sum + scaled(state[i], d.numerator, d.shift);
            else if ((d.numerator < 0) != odd)
                state[i] = sum + scaled(state[i], d.numerator * d.numerator, 2 * d.shift);
        }
    }

    template <typename Sbox>
    GL_DEVICE void partial_rounds(pair (&state)[WIDTH], const gl_biased *constants, Sbox &sbox)
    {
#pragma unroll
        for (int i = 1; i < WIDTH; i++) {
            if (!twin(i) || diagonal(i).numerator < 0)
                continue;
            pair difference = state[i] - state[twin(i)];
            state[i] = gl_shift_down(state[i] + state[twin(i)], 1);
            state[twin(i)] = over_twice(difference, diagonal(i));
        }
        /* In a single loop, ptxas would issue the carries every time, under a predicate. */
#pragma unroll 1
        for (int round = 0, end = GL_FIRST_RUN; end <= GL_POSEIDON2_PARTIAL_ROUNDS;
             end += GL_ROUNDS_A_CARRY) {
#pragma unroll 1
            do {
                partial_round(state, gl_lone_power(state[0], constants[round], sbox), false);
                partial_round(state, gl_lone_power(state[0], constants[round + 1], sbox), true);
            } while ((round += 2) < end);
#pragma unroll
            for (int i = 2; i < WIDTH; i++)
                if (diagonal(i).shift % 32 == 0)
                    state[i] = gl_carry(state[i]);
        }
        state[1] = gl_carry(state[1]); /* its d is 1 */
#pragma unroll
        for (int i = 1; i < WIDTH; i++) {
            if (!twin(i) || diagonal(i).numerator < 0)
                continue;
            pair half_difference = scaled(state[twin(i)], diagonal(i).numerator, diagonal(i).shift);
            state[twin(i)] = state[i] - half_difference;
            state[i] = state[i] + half_difference;
        }
    }
};

/* Word k of lane j is element k * LANES + j. Lanes past the width only keep step. */
template <typename Limb, int WIDTH, uint32_t LANES> struct gl_poseidon2_spread {
    typedef gl_pair<Limb> pair;
    static constexpr uint32_t WORDS = (WIDTH + LANES - 1) / LANES;

    GL_DEVICE uint32_t lane(void)
    {
        return threadIdx.x % LANES;
    }

    /* Adds up the lanes that differ only in their bits from FIRST_BIT on. */
    template <uint32_t FIRST_BIT> GL_DEVICE pair across_lanes(pair own)
    {
        pair sum = LANES <= WIDTH || lane() < WIDTH ? own : pair{};
#pragma unroll
        for (uint32_t bit = FIRST_BIT; bit < LANES; bit *= 2)
            sum = sum + gl_from_lane<LANES>(sum, lane() ^ bit);
        return sum;
    }

    /* Each group of four is multiplied by the circulant of 2, 3, 1, 1. */
    GL_DEVICE void external(pair (&state)[WORDS])
    {
        pair sum;
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++) {
            pair next = gl_from_lane<4>(state[k], lane() + 1), two = state[k] + next;
            state[k] = two * 2 + next + gl_from_lane<4>(two, lane() + 2);
            sum = k ? sum + state[k] : state[k];
        }
        sum = across_lanes<4>(sum);
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            state[k] = state[k] + sum;
    }

    GL_DEVICE gl_dyadic diagonal(uint32_t k)
    {
        uint32_t packed = 0;
#pragma unroll
        for (uint32_t j = 0; j < LANES && j < WIDTH; j++) {
            gl_dyadic d = gl_poseidon2_diagonal(WIDTH, LANES * k + j);
            packed = lane() == j ? (uint32_t)d.numerator << 8 | d.shift : packed;
        }
        return {(int32_t)packed >> 8, packed & 0xFF};
    }

    /* Every lane follows the first element, so the S-boxes never wait for another lane. */
    GL_DEVICE void partial_rounds(pair (&state)[WORDS], const gl_biased *constants,
                                  gl_exact_sbox<1> sbox)
    {
        pair first = gl_from_lane<LANES>(state[0], 0);
#pragma unroll 1
        for (int round = 0; round < GL_POSEIDON2_PARTIAL_ROUNDS; round += 2) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                pair power = gl_lone_power(first, constants[round + half], sbox);
                pair sum = lane() ? state[0] : pair{};
#pragma unroll
                for (uint32_t k = 1; k < WORDS; k++)
                    sum = sum + state[k];
                sum = gl_carry(across_lanes<1>(sum));
                first = sum + power * (1 + gl_poseidon2_diagonal(WIDTH, 0).numerator);
                sum = sum + power;
#pragma unroll
                for (uint32_t k = 0; k < WORDS; k++) {
                    gl_dyadic d = diagonal(k);
                    state[k] = sum + gl_shift_down(state[k], (int)d.shift) * d.numerator;
                }
            }
            if ((round + 2) % GL_ROUNDS_A_CARRY == GL_FIRST_RUN) {
#pragma unroll
                for (uint32_t k = 0; k < WORDS; k++)
                    state[k] = gl_carry(state[k]);
            }
        }
        state[0] = lane() ? state[0] : first;
    }
};

/* That of the hasty join, or for a spread state, which is never hasty, of the exact one. */
template <uint32_t LANES> constexpr uint64_t gl_sbox_excess = LANES == 1 ? UINT64_C(1) << 32 : 1;

template <typename Limb, int WIDTH, uint32_t LANES>
using gl_poseidon2_family =
    gl_poseidon_family<Limb, WIDTH, LANES, gl_poseidon2_constants<WIDTH, gl_sbox_excess<LANES>>>;

template <typename Limb, int WIDTH, uint32_t LANES>
struct gl_poseidon2_hasher : gl_poseidon2_family<Limb, WIDTH, LANES> {
    typedef gl_poseidon2_family<Limb, WIDTH, LANES> family;
    typedef std::conditional_t<LANES == 1, gl_poseidon2_whole<Limb, WIDTH>,
                               gl_poseidon2_spread<Limb, WIDTH, LANES>>
        layers;
    using family::family, family::lane, family::WORDS;

    GL_DEVICE uint32_t position(uint32_t k)
    {
        return k * LANES + lane();
    }

    /* Leaves the state as gl_join_halves() wants it. */
    template <typename Sbox>
    __device__ __forceinline__ void rounds(gl_pair<Limb> (&state)[WORDS],
                                           const uint64_t (&words)[WORDS], Sbox &sbox) const
    {
        const gl_biased *constants = this->round_constants;
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            state[k] = gl_split_plus<Limb>(words[k], constants[position(k) % WIDTH]);
        layers::external(state);
#pragma unroll 1
        for (int round = 1; round <= 2 * GL_POSEIDON2_HALF_FULL_ROUNDS; round++) {
            constants += WIDTH;
#pragma unroll
            for (uint32_t k = 0; k < WORDS; k++) {
                gl_factors factors = sbox(state[k]);
                state[k] = gl_split_product_plus<Limb>(factors.cube, factors.fourth,
                                                       constants[position(k) % WIDTH]);
            }
            layers::external(state);
            if (round == GL_POSEIDON2_HALF_FULL_ROUNDS) {
                layers::partial_rounds(state, constants + WIDTH, sbox);
                constants += WIDTH + GL_POSEIDON2_PARTIAL_ROUNDS;
#pragma unroll
                for (uint32_t k = 0; k < WORDS; k++)
                    state[k] = state[k] + constants[position(k) % WIDTH];
            }
        }
    }

    /* Lanes must keep step, so only a whole state is tried in haste first.
     * In: lazy. Out: canonical. */
    __device__ __forceinline__ void permute(uint64_t (&words)[WORDS]) const
    {
        gl_pair<Limb> state[WORDS];
        gl_hasty_sbox hasty;
        gl_exact_sbox<gl_sbox_excess<LANES>> exact;
        if constexpr (LANES == 1)
            rounds(state, words, hasty);
        if (LANES > 1 || !hasty.is_sure()) {
            /* Or the first layer would be shared, and held in twice the registers. */
#pragma unroll
            for (uint32_t k = 0; k < WORDS; k++)
                asm volatile("" : "+l"(words[k]));
            rounds(state, words, exact);
        }
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            words[k] = gl_join_halves(gl_integer_of(state[k].low), gl_integer_of(state[k].high));
    }
};

#endif
