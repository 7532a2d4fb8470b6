/* Poseidon of width 8 or 12, and what Poseidon2 shares with it. */
#ifndef GL_POSEIDON_CUH
#define GL_POSEIDON_CUH

#include "cuda/hash/circulant.cuh"

/* Round constants travel as a kernel's parameter, so the caller's own cost nothing more. */
template <int WIDTH> struct gl_poseidon_constants {
    gl_biased values[GL_POSEIDON2_N_CONSTANTS(WIDTH)];

    explicit gl_poseidon_constants(const uint64_t *words)
    {
        for (int i = 0; i < GL_POSEIDON2_N_CONSTANTS(WIDTH); i++)
            values[i] = gl_with_bias(words[i]);
    }
};

/* The last two factors of x^7, both lazy. With theirs, the products lose 2^(6 * 64) = 1. */
struct gl_factors {
    uint64_t cube, fourth;
};

GL_DEVICE gl_factors gl_factors_of(uint64_t x)
{
    uint64_t square = gl_square(x);
    return {gl_product(square, x), gl_square(square)};
}

/* (x + constant)^7. Out: size below 3 * 2^32. */
template <typename Limb>
GL_DEVICE gl_pair<Limb> gl_poseidon_sbox(gl_pair<Limb> x, gl_biased constant)
{
    gl_factors factors = gl_factors_of(gl_lazy_join(x + constant));
    return gl_split_product<Limb>(factors.cube, factors.fourth);
}

template <typename Limb, int WIDTH, uint32_t N_LANES, typename Constants>
struct gl_poseidon_family : gl_hasher {
    typedef Limb limb;
    typedef Constants constants;
    static constexpr uint32_t LANES = N_LANES, WORDS = (WIDTH + LANES - 1) / LANES;
    /* With registers to spare, ptxas interleaves more of eight S-boxes than it has carries for. */
    static constexpr uint32_t MOST_THREADS = WORDS == 8 && gl_is_double<Limb> ? 1024 : 512;
    gl_hash_spec spec;
    const gl_biased *round_constants;

    /* A state's width settles its rate. */
    __device__ __forceinline__ gl_poseidon_family(const gl_hash_choice &choice,
                                                  const constants &own)
        : spec(gl_spec_like(WIDTH == 8    ? GOLDLEAF_HASH_POSEIDON2_W8
                            : WIDTH == 12 ? GOLDLEAF_HASH_POSEIDON2_W12
                                          : GOLDLEAF_HASH_POSEIDON2_W16,
                            choice)),
          round_constants(own.values)
    {
        /* The constant cache would serve the lanes one after another. */
        if constexpr (LANES > 1)
            round_constants = gl_shared_copy(own.values);
    }

    GL_DEVICE uint32_t lane(void)
    {
        return threadIdx.x % LANES;
    }
};

template <typename Limb, int WIDTH, uint32_t LANES>
struct gl_poseidon_hasher : gl_poseidon_family<Limb, WIDTH, LANES, gl_poseidon_constants<WIDTH>> {
    typedef gl_poseidon_family<Limb, WIDTH, LANES, gl_poseidon_constants<WIDTH>> family;
    typedef std::conditional_t<WIDTH == 8, gl_circulant<false, GL_POSEIDON_8_MDS_ROW>,
                               gl_circulant<false, GL_POSEIDON_12_MDS_ROW>>
        matrix;
    using family::family, family::lane, family::WORDS;
    static constexpr int ROUNDS = 2 * GL_POSEIDON2_HALF_FULL_ROUNDS + GL_POSEIDON2_PARTIAL_ROUNDS;

    GL_DEVICE uint32_t position(uint32_t k)
    {
        return lane() * WORDS + k;
    }

    /* In: lazy. Out: canonical. */
    __device__ __forceinline__ void permute(uint64_t (&words)[WORDS]) const
    {
        const gl_biased *constants = this->round_constants;
        gl_pair<Limb> state[WORDS];
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            state[k] = gl_split<Limb>(words[k]);
#pragma unroll 1
        for (int round = 0; round < ROUNDS; round++) {
            int partial = round - GL_POSEIDON2_HALF_FULL_ROUNDS;
            bool full = partial < 0 || partial >= GL_POSEIDON2_PARTIAL_ROUNDS;
            if constexpr (LANES == 1)
                whole_round(state, constants, full, partial % 2);
            else
                spread_round(state, constants, full);
            constants += full ? WIDTH : 1;
        }
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            words[k] = gl_join(gl_bias(state[k]));
    }

    /* The rows sum to at most 67, so two rounds from S-boxes or carries stay below 2^46. */
    GL_DEVICE void whole_round(gl_pair<Limb> (&state)[WORDS], const gl_biased *constants, bool full,
                               bool carries)
    {
        gl_pair<Limb> in[WORDS];
        state[0] = gl_poseidon_sbox(state[0], constants[0]);
        if (full) {
#pragma unroll
            for (uint32_t k = 1; k < WORDS; k++)
                state[k] = gl_poseidon_sbox(state[k], constants[k]);
        } else if (carries) {
#pragma unroll
            for (uint32_t k = 1; k < WORDS; k++)
                state[k] = gl_carry(state[k]);
        }
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            in[k] = state[k];
        matrix::times(state, in);
    }

    GL_DEVICE void spread_round(gl_pair<Limb> (&state)[WORDS], const gl_biased *constants,
                                bool full)
    {
        uint64_t words[WORDS];
        if (full) {
#pragma unroll
            for (uint32_t k = 0; k < WORDS; k++)
                words[k] = gl_seventh_power(gl_join(state[k] + constants[position(k)]));
        } else {
            uint64_t power = gl_seventh_power(gl_join(state[0] + constants[0]));
#pragma unroll
            for (uint32_t k = 0; k < WORDS; k++)
                words[k] = position(k) == 0 ? power : gl_join(gl_bias(state[k]));
        }
#pragma unroll
        for (uint32_t k = 0; k < WORDS; k++)
            state[k] = {};
        matrix::template add_spread<LANES>(state, words, lane());
    }
};

#endif
