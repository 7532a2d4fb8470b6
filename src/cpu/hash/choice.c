/* Which kernels serve a hash, what they cost, and how their work is split among threads. */
#include "cpu/hash/hash.h"
#include "math/bits.h"

/* A task takes at most about this long, and a job has this many for each thread if it can. */
#define TASK_NANOSECONDS 100000
#define TASKS_PER_THREAD 8

/* Roughly what one permutation or compression takes, on a core like Zen 4. */
typedef struct cost {
    uint32_t portable, avx2, avx512; /* nanoseconds, in a whole batch */
    uint32_t most_scalar;            /* up to this many are done sooner one or two at a time */
} cost;

static const cost costs[GL_N_PERMUTATIONS] = {
    [GL_PERMUTATION_RESCUE_PRIME] = {10700, 2000, 1830, 0},
    [GL_PERMUTATION_RPO] = {10700, 2000, 1830, 0},
    [GL_PERMUTATION_RPX] = {5600, 1080, 980, 1},
    [GL_PERMUTATION_POSEIDON2_12] = {1400, 250, 160, 3},
    [GL_PERMUTATION_POSEIDON2_8] = {1000, 180, 115, 3},
    [GL_PERMUTATION_POSEIDON2_16] = {1800, 330, 210, 3},
    [GL_PERMUTATION_POSEIDON_8] = {2000, 260, 190, 2},
    [GL_PERMUTATION_POSEIDON_12] = {3600, 400, 290, 2},
    [GL_PERMUTATION_KECCAK_F] = {350, 110, 45, 0},
    [GL_PERMUTATION_BLAKE3] = {80, 13, 8, 3},
    [GL_PERMUTATION_SHA256] = {200, 30, 18, 4},
};

const gl_hash_kernels *gl_hash_kernels_for(const gl_cpu *cpu, goldleaf_hash hash, uint64_t count)
{
    gl_permutation permutation = gl_hash_spec_of(hash).permutation;
    bool is_few = count <= costs[permutation].most_scalar;
    goldleaf_isa isa = is_few ? GOLDLEAF_ISA_PORTABLE : cpu->isa;
    switch (permutation) {
    case GL_PERMUTATION_KECCAK_F:
        return GL_SELECT_KERNELS(isa, gl_keccak_kernels);
    case GL_PERMUTATION_BLAKE3:
        return GL_SELECT_KERNELS(isa, gl_blake3_kernels);
    case GL_PERMUTATION_SHA256:
#if defined(__x86_64__)
        /* The SHA instructions beat eight lanes, but not sixteen. */
        if (cpu->uses_sha_ni && isa != GOLDLEAF_ISA_AVX512)
            return &gl_sha256_ni_kernels_avx2;
#endif
        return GL_SELECT_KERNELS(count > 1 ? cpu->isa : isa, gl_sha256_kernels);
#if defined(__x86_64__)
    case GL_PERMUTATION_POSEIDON2_8:
    case GL_PERMUTATION_POSEIDON2_12:
    case GL_PERMUTATION_POSEIDON2_16:
        if (cpu->uses_ifma && !is_few)
            return &gl_algebraic_kernels_avx512_ifma;
        return GL_SELECT_KERNELS(isa, gl_algebraic_kernels);
#endif
    default:
        return GL_SELECT_KERNELS(isa, gl_algebraic_kernels);
    }
}

uint64_t gl_permutation_nanoseconds(goldleaf_isa isa, goldleaf_hash hash)
{
    const cost *row = &costs[gl_hash_spec_of(hash).permutation];
    if (isa == GOLDLEAF_ISA_NEON)
        return 2 * (uint64_t)row->avx2;
    return isa == GOLDLEAF_ISA_AVX512 ? row->avx512
           : isa == GOLDLEAF_ISA_AVX2 ? row->avx2
                                      : row->portable;
}

double gl_cpu_hash_nanoseconds(const gl_device *cpu, goldleaf_hash hash)
{
    uint64_t nanoseconds = gl_permutation_nanoseconds(((const gl_cpu *)cpu)->isa, hash);
    return (double)nanoseconds * GL_BLOCK_COLUMNS / gl_hash_spec_of(hash).rate;
}

gl_hash_tasks gl_split_hashes(const gl_cpu *cpu, goldleaf_hash hash, uint64_t count,
                              uint64_t item_nanoseconds)
{
    gl_hash_tasks result = {.kernels = gl_hash_kernels_for(cpu, hash, count)};
    uint64_t batch = result.kernels->batch;
    result.n_threads =
        gl_threads_for(cpu, gl_divide_up(count, batch), (double)count * (double)item_nanoseconds);
    result.per_task = TASK_NANOSECONDS / item_nanoseconds;
    if (result.n_threads > 1)
        result.per_task = gl_min(result.per_task, count / result.n_threads / TASKS_PER_THREAD);
    result.per_task = gl_max(result.per_task / batch, 1) * batch;
    result.n_tasks = gl_divide_up(count, result.per_task);
    return result;
}
