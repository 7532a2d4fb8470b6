#include "boojum.cuh"

#include <ntt.cu>
#include <poseidon2/gl/poseidon2_gl_st.cu>

/* In a file of its own, because it reuses the other's names. */
extern "C" __global__ void poseidon2_gl_mt_nodes_kernel(const field<4> *values, base_field *results,
                                                        unsigned count);

constexpr uint32_t ROWS = 1u << BOOJUM_LOG_ROWS, BLOWUP = 1u << BOOJUM_LOG_BLOWUP;
constexpr uint32_t DIGEST_WORDS = 4, WARP = 32, THREADS = 128;

static powers_layer_data powers(uint64_t base, uint32_t log_count, bool is_reversed)
{
    std::vector<uint64_t> words(1u << log_count);
    for (uint64_t i = 0, power = 1; i < words.size(); i++) {
        uint64_t reversed = 0;
        for (uint32_t bit = 0; bit < log_count; bit++)
            reversed = reversed << 1 | (i >> bit & 1);
        words[is_reversed ? reversed : i] = power;
        power = goldleaf_field_multiply(power, base);
    }
    base_field *table;
    check_cuda(cudaMalloc(&table, words.size() * sizeof *table));
    check_cuda(cudaMemcpy(table, words.data(), words.size() * sizeof *table, cudaMemcpyDefault));
    return {table, (1u << log_count) - 1, log_count};
}

/* The first 2^log_count powers of `base`, as a fine table and a coarse one. */
static void set_powers(powers_data &symbol, uint64_t base, uint32_t log_count, uint32_t coarse_bits,
                       bool is_reversed)
{
    const uint32_t fine_bits = log_count - coarse_bits;
    const powers_data data = {
        powers(base, fine_bits, is_reversed),
        powers(goldleaf_field_power(base, 1u << fine_bits), coarse_bits, is_reversed)};
    check_cuda(cudaMemcpyToSymbol(symbol, &data, sizeof data));
}

static bool make_tables()
{
    auto invert = [](uint64_t x) { return goldleaf_field_power(x, GOLDLEAF_MODULUS - 2); };
    const uint64_t root = goldleaf_field_root(GOLDLEAF_CONVENTION_PLONKY3, OMEGA_LOG_ORDER);
    set_powers(powers_data_w, root, OMEGA_LOG_ORDER, 12, false);
    set_powers(powers_data_w_bitrev_for_ntt, root, OMEGA_LOG_ORDER - 1, 12, true);
    set_powers(powers_data_w_inv_bitrev_for_ntt, invert(root), OMEGA_LOG_ORDER - 1, 12, true);
    /* This split leaves only 2^10 entries of each table in use. */
    set_powers(powers_data_g_f, 7, OMEGA_LOG_ORDER, 20, false);
    uint64_t inverses[OMEGA_LOG_ORDER + 1];
    for (uint32_t i = 0; i <= OMEGA_LOG_ORDER; i++)
        inverses[i] = invert(UINT64_C(1) << i);
    check_cuda(cudaMemcpyToSymbol(inv_sizes, inverses, sizeof inverses));
    check_cuda(cudaDeviceSynchronize());
    return true;
}

struct columns {
    uint64_t *data;
    uint32_t stride;
};

/* 2^20 points take two launches, of 8 levels and 12, which turn one order into the other. `coset`
 * is negative for none. */
static void transform(cudaStream_t stream, columns out, columns in, uint32_t count,
                      bool in_reversed, bool inverse, int coset)
{
    using namespace ntt;
    const bool extends = coset >= 0;
    const auto first =
        in_reversed ? b2n_initial_9_to_12_stages_block : n2b_nonfinal_7_or_8_stages_block;
    const auto last =
        in_reversed ? b2n_noninitial_7_or_8_stages_block : n2b_final_9_to_12_stages_block;
    const uint32_t levels = in_reversed ? 12 : 8, log_blowup = extends ? BOOJUM_LOG_BLOWUP : 0;
    const uint32_t index = extends ? coset : 0;
    const dim3 grid(ROWS / 4096, (count + NTTS_PER_BLOCK - 1) / NTTS_PER_BLOCK);
    base_field *to = (base_field *)out.data;
    first<<<grid, 512, 0, stream>>>((base_field *)in.data, to, in.stride, out.stride, 0, levels,
                                    BOOJUM_LOG_ROWS, inverse, count, log_blowup, index);
    last<<<grid, 512, 0, stream>>>(to, to, out.stride, out.stride, levels, BOOJUM_LOG_ROWS - levels,
                                   BOOJUM_LOG_ROWS, inverse, count, log_blowup, index);
}

/* All columns at once, or a few that stay in cache between the launches. */
static std::vector<work> in_groups(uint32_t n_columns,
                                   const std::function<void(uint64_t first, uint32_t count)> &job)
{
    [[maybe_unused]] static const bool has_tables = make_tables();
    std::vector<work> ways;
    for (uint32_t count : {2u, 4u, 8u, n_columns})
        ways.push_back([=] {
            for (uint32_t first = 0; first < n_columns; first += count)
                job(first, count);
        });
    return ways;
}

std::vector<work> boojum_ntt(const harness &bench, const device_words &words)
{
    return in_groups(words.count / ROWS, [&](uint64_t first, uint32_t count) {
        const columns group = {words.data + first * ROWS, ROWS};
        transform(bench.stream, group, group, count, false, false, -1);
    });
}

std::vector<work> boojum_lde(const harness &bench, const device_words &out, const device_words &in,
                             bool is_reversed)
{
    return in_groups(in.count / ROWS, [&, is_reversed](uint64_t first, uint32_t count) {
        const columns group = {in.data + first * ROWS, ROWS};
        transform(bench.stream, group, group, count, is_reversed, true, -1);
        for (uint32_t coset = 0; coset < BLOWUP; coset++)
            transform(bench.stream, {out.data + (first * BLOWUP + coset) * ROWS, BLOWUP * ROWS},
                      group, count, !is_reversed, false, coset);
    });
}

static __global__ void normalise(uint64_t *out, const uint64_t *in, uint32_t log_cosets,
                                 bool is_reversed)
{
    const uint64_t i = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    const uint64_t point = i % ((uint64_t)ROWS << log_cosets), coset = point % (1u << log_cosets);
    const uint32_t row = point >> log_cosets, reversed = __brev(row) >> (32 - BOOJUM_LOG_ROWS);
    out[i] = in[i - point + coset * ROWS + (is_reversed ? reversed : row)] % GOLDLEAF_MODULUS;
}

void boojum_normalise(const harness &bench, const device_words &out, const device_words &in,
                      uint32_t log_cosets, bool is_reversed)
{
    normalise<<<in.count / THREADS, THREADS, 0, bench.stream>>>(out.data, in.data, log_cosets,
                                                                is_reversed);
}

/* A level that fits on the card at once gets three threads for each state. */
work boojum_tree(const harness &bench, const device_words &tree, const device_words *matrix)
{
    using namespace poseidon2::goldilocks;
    const dim3 shared_block(WARP, TILES_PER_STATE);
    int blocks, multiprocessors;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, poseidon2_gl_mt_nodes_kernel,
                                                             WARP * TILES_PER_STATE, 0));
    check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    return [=, &bench, &tree] {
        uint32_t count = tree.count / DIGEST_WORDS / 2;
        base_field *level = (base_field *)tree.data;
        if (matrix)
            poseidon2_gl_st_leaves_kernel<<<count / THREADS, THREADS, 0, bench.stream>>>(
                (base_field *)matrix->data, level, 1, matrix->count / count, count, false, false);
        while (count > 1) {
            const field<4> *children = (const field<4> *)level;
            level += DIGEST_WORDS * count;
            count /= 2;
            if (count > WARP * blocks * multiprocessors)
                poseidon2_gl_st_nodes_kernel<<<count / THREADS, THREADS, 0, bench.stream>>>(
                    children, level, count);
            else
                poseidon2_gl_mt_nodes_kernel<<<(count + WARP - 1) / WARP, shared_block, 0,
                                               bench.stream>>>(children, level, count);
        }
    };
}
