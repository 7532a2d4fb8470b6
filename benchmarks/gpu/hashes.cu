/* Hashes, trees and commits. Only Poseidon2 has a peer, whose digests differ; `goldleaf bench`
 * checks the same jobs' results. */
#include "boojum.cuh"

/* In products of 32-bit halves, of which a squaring needs 3 and a multiplication 4. x^7 is two of
 * each, and x^(1/7) is 63 squarings and 8 multiplications. */
constexpr double SBOX_PRODUCTS = 2 * 3 + 2 * 4;
constexpr double RESCUE_PRODUCTS = 7 * 12 * (63 * 3 + 8 * 4 + SBOX_PRODUCTS);
constexpr double POSEIDON2_PRODUCTS = (8 * 12 + 22) * SBOX_PRODUCTS;
/* 7 rounds of 8 mixes, each with 4 exclusive ors and 4 rotations. Its sums can go to another pipe.
 */
constexpr double BLAKE3_LOGIC = 7 * 8 * 8;

static double seconds_a_block(const harness &bench, goldleaf_hash hash)
{
    if (hash == GOLDLEAF_HASH_BLAKE3)
        return BLAKE3_LOGIC / bench.rates.logic;
    return (hash == GOLDLEAF_HASH_RP64 ? RESCUE_PRODUCTS : POSEIDON2_PRODUCTS) /
           bench.rates.products;
}

static goldleaf_digests digests(const device_words &words)
{
    return {(goldleaf_digest *)words.data, words.count / 4, GOLDLEAF_MEMORY_DEVICE};
}

static void merge(harness &bench, goldleaf_hash hash, uint64_t count)
{
    std::string job =
        std::string("merge/") + goldleaf_hash_name(hash) + "/" + std::to_string(count);
    if (!bench.wants(job))
        return;
    device_words in(bench, 8 * count), out(bench, 4 * count);
    goldleaf_hash_options options = {hash, GOLDLEAF_CONSTANTS_AUTO};
    bench.compare(job, count * seconds_a_block(bench, hash), [&] {
        bench.check(goldleaf_merge(bench.context, digests(out), digests(in), &options));
    });
}

static void merkle(harness &bench, goldleaf_hash hash, uint64_t count)
{
    std::string job =
        std::string("merkle/") + goldleaf_hash_name(hash) + "/" + std::to_string(count);
    if (!bench.wants(job))
        return;
    device_words leaves(bench, 4 * count), nodes(bench, 4 * count);
    goldleaf_merkle_options options = {hash, GOLDLEAF_CONSTANTS_AUTO, GOLDLEAF_MERKLE_AUTO};
    device_words their_tree(bench, 8 * count);
    std::vector<peer> peers;
    if (hash == GOLDLEAF_HASH_POSEIDON2_W12)
        peers = {{"boojum-cuda", {boojum_tree(bench, their_tree, nullptr)}}};
    bench.compare(
        job, count * seconds_a_block(bench, hash),
        [&] {
            bench.check(goldleaf_merkle(bench.context, digests(nodes), digests(leaves), &options));
        },
        peers);
}

static work commit_job(const harness &bench, goldleaf_matrix trace, goldleaf_convention convention,
                       goldleaf_hash hash)
{
    goldleaf_commit_options options = {};
    options.convention = convention;
    options.hash = hash;
    options.blowup = 8;
    return [=, &bench] {
        goldleaf_commitment *commitment;
        bench.check(goldleaf_commit(bench.context, &commitment, trace, &options));
        goldleaf_commitment_destroy(commitment);
    };
}

/* The ceiling is the hashing or one write of the extension, whichever is longer. */
static void commit(harness &bench, goldleaf_convention convention, goldleaf_hash hash)
{
    const uint64_t rows = 1 << 20, columns = 64, blowup = 8;
    std::string job = std::string("commit/") +
                      (convention == GOLDLEAF_CONVENTION_PLONKY3 ? "plonky3/" : "winterfell/") +
                      goldleaf_hash_name(hash) + "/1048576x64x8";
    if (!bench.wants(job))
        return;
    device_words words(bench, rows * columns);
    goldleaf_matrix trace = goldleaf_matrix_row_major(words.data, rows, columns);
    trace.memory = GOLDLEAF_MEMORY_DEVICE;
    double ceiling =
        std::max(rows * blowup * (columns / 8 + 1) * seconds_a_block(bench, hash),
                 (1 + blowup) * words.count * sizeof(uint64_t) / bench.rates.copy_bytes);
    const work ours = commit_job(bench, trace, convention, hash);
    if (hash != GOLDLEAF_HASH_POSEIDON2_W12)
        return bench.compare(job, ceiling, ours);
    device_words their_trace(bench, words.count), extension(bench, blowup * words.count);
    device_words tree(bench, 8 * blowup * rows);
    const work hashing = boojum_tree(bench, tree, &extension);
    std::vector<work> ways;
    for (bool is_reversed : {false, true})
        for (const work &extend : boojum_lde(bench, extension, their_trace, is_reversed))
            ways.push_back([=] { extend(), hashing(); });
    bench.compare(job, ceiling, ours, {{"boojum-cuda", ways}});
}

/* From the host, where the ceiling is the upload. The kernels wait for the host, so the events span
 * the whole call. */
static void commit_from_host(harness &bench, bool by_rows, goldleaf_memory memory)
{
    const uint64_t rows = 1 << 20, columns = 64, n_bytes = rows * columns * sizeof(uint64_t);
    std::string job = std::string("commit/plonky3/blake3/1048576x64x8/") +
                      (memory == GOLDLEAF_MEMORY_PINNED ? "pinned-" : "pageable-") +
                      (by_rows ? "rows" : "columns");
    if (!bench.wants(job))
        return;
    goldleaf_matrix trace = {NULL,
                             NULL,
                             rows,
                             columns,
                             by_rows ? columns : 1,
                             by_rows ? 1 : rows,
                             memory,
                             GOLDLEAF_FORM_PLAIN};
    bench.check(goldleaf_buffer_allocate(bench.context, (void **)&trace.data, n_bytes, memory));
    bench.check(goldleaf_buffer_copy(bench.context, trace.data, memory,
                                     device_words(bench, rows * columns).data,
                                     GOLDLEAF_MEMORY_DEVICE, n_bytes));
    bench.compare(job, n_bytes / bench.rates.upload_bytes,
                  commit_job(bench, trace, GOLDLEAF_CONVENTION_PLONKY3, GOLDLEAF_HASH_BLAKE3));
    goldleaf_buffer_free(bench.context, trace.data);
}

void benchmark_hashes(harness &bench)
{
    merge(bench, GOLDLEAF_HASH_RP64, 1 << 24);
    for (goldleaf_hash hash :
         {GOLDLEAF_HASH_RP64, GOLDLEAF_HASH_BLAKE3, GOLDLEAF_HASH_POSEIDON2_W12})
        merkle(bench, hash, 1 << 24);
    commit(bench, GOLDLEAF_CONVENTION_PLONKY3, GOLDLEAF_HASH_BLAKE3);
    commit(bench, GOLDLEAF_CONVENTION_PLONKY3, GOLDLEAF_HASH_POSEIDON2_W12);
    commit(bench, GOLDLEAF_CONVENTION_WINTERFELL, GOLDLEAF_HASH_RP64);
    for (goldleaf_memory memory : {GOLDLEAF_MEMORY_HOST, GOLDLEAF_MEMORY_PINNED})
        for (bool by_rows : {false, true})
            commit_from_host(bench, by_rows, memory);
}
