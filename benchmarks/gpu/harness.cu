/* Usage: gpu-peers [FILTER] > results.json. The table goes to standard error. */
#include "harness.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

constexpr int REPETITIONS = 7;
constexpr int BLOCKS = 1024, THREADS = 256;
constexpr long long HEAD_START_CYCLES = 400000;

[[noreturn]] static void fail(const std::string &message)
{
    fprintf(stderr, "gpu-peers: %s\n", message.c_str());
    exit(1);
}

void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        fail(cudaGetErrorString(error));
}

void harness::check(goldleaf_status status) const
{
    if (status != GOLDLEAF_OK)
        fail(goldleaf_context_message(context));
}

bool harness::wants(const std::string &job) const
{
    return std::regex_search(job, filter);
}

static __global__ void fill(uint64_t *words, uint64_t count)
{
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS) {
        uint64_t z = (i + 1) * 0x9E3779B97F4A7C15u; /* SplitMix64 */
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
        z = (z ^ z >> 27) * 0x94D049BB133111EBu;
        words[i] = (z ^ z >> 31) % GOLDLEAF_MODULUS;
    }
}

device_words::device_words(const harness &bench, uint64_t n_words) : count(n_words)
{
    check_cuda(cudaMalloc(&data, count * sizeof *data));
    fill<<<BLOCKS, THREADS, 0, bench.stream>>>(data, count);
}

device_words::~device_words()
{
    check_cuda(cudaFree(data));
}

static __device__ bool differed;

static __global__ void compare_words(const uint32_t *a, const uint32_t *b, uint64_t count)
{
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        if (a[i] != b[i])
            differed = true;
}

void harness::expect_equal(const std::string &job, const void *ours, const void *theirs,
                           uint64_t n_bytes) const
{
    compare_words<<<BLOCKS, THREADS, 0, stream>>>((const uint32_t *)ours, (const uint32_t *)theirs,
                                                  n_bytes / sizeof(uint32_t));
    check_cuda(cudaGetLastError());
    check_cuda(cudaStreamSynchronize(stream));
    bool differs;
    check_cuda(cudaMemcpyFromSymbol(&differs, differed, sizeof differs));
    if (differs)
        fail(job + ": the outputs differ");
}

/* Holds the stream while the host queues a job, so that neither side is timed on its host code. */
static __global__ void hold(void)
{
    for (long long start = clock64(); clock64() - start < HEAD_START_CYCLES;)
        ;
}

std::vector<double> harness::time(const std::vector<work> &jobs) const
{
    cudaEvent_t start, stop;
    check_cuda(cudaEventCreate(&start));
    check_cuda(cudaEventCreate(&stop));
    std::vector<std::vector<double>> samples(jobs.size());
    for (int round = 0; round <= REPETITIONS; round++) {
        for (size_t i = 0; i < jobs.size(); i++) {
            hold<<<1, 1, 0, stream>>>();
            check_cuda(cudaEventRecord(start, stream));
            jobs[i]();
            check_cuda(cudaGetLastError());
            check_cuda(cudaEventRecord(stop, stream));
            check_cuda(cudaEventSynchronize(stop));
            float milliseconds;
            check_cuda(cudaEventElapsedTime(&milliseconds, start, stop));
            if (round > 0) /* the first warms up */
                samples[i].push_back(milliseconds * 1e-3);
        }
    }
    check_cuda(cudaEventDestroy(start));
    check_cuda(cudaEventDestroy(stop));
    std::vector<double> medians;
    for (std::vector<double> &times : samples) {
        std::sort(times.begin(), times.end());
        medians.push_back(times[REPETITIONS / 2]);
    }
    return medians;
}

void harness::compare(const std::string &job, double ceiling_seconds, const work &ours,
                      const std::string &peer, const std::vector<work> &theirs)
{
    std::vector<work> jobs = theirs;
    jobs.push_back(ours);
    std::vector<double> times = time(jobs);
    double best = theirs.empty() ? 0 : *std::min_element(times.begin(), times.end() - 1);
    results.push_back({job, peer, times.back(), best, ceiling_seconds});
    fprintf(stderr, "%-52s %9.4f ms %4.0f%% of ceiling", job.c_str(), times.back() * 1e3,
            100 * ceiling_seconds / times.back());
    if (best)
        fprintf(stderr, "  %5.2fx %s (%.4f ms)", best / times.back(), peer.c_str(), best * 1e3);
    fprintf(stderr, "\n");
}

static void print_json(const harness &bench)
{
    goldleaf_context_info info;
    goldleaf_context_describe(bench.context, &info);
    const ceilings &rates = bench.rates;
    printf("{\"device\": \"%s\", \"build\": \"%s\", \"repetitions\": %d,\n", info.device_name,
           std::regex_replace(goldleaf_build_info(), std::regex("[\"\\\\]"), "\\$&").c_str(),
           REPETITIONS);
    printf(" \"per_second\": {\"copy_bytes\": %.4g, \"upload_bytes\": %.4g, "
           "\"download_bytes\": %.4g, \"integer_squarings\": %.4g, \"squarings\": %.4g, "
           "\"blake3_compressions\": %.4g},\n \"jobs\": [",
           rates.copy_bytes, rates.upload_bytes, rates.download_bytes, rates.integer_squarings,
           rates.squarings, rates.compressions);
    const char *separator = "";
    for (const result &row : bench.results) {
        printf("%s\n  {\"job\": \"%s\", \"seconds\": %.5g, \"ceiling_seconds\": %.5g", separator,
               row.job.c_str(), row.seconds, row.ceiling_seconds);
        if (row.peer_seconds)
            printf(", \"peer\": \"%s\", \"peer_seconds\": %.5g", row.peer.c_str(),
                   row.peer_seconds);
        printf("}");
        separator = ",";
    }
    printf("]}\n");
}

int main(int argc, char **argv)
{
    harness bench = {};
    bench.filter = std::regex(argc > 1 ? argv[1] : "");
    check_cuda(cudaStreamCreateWithFlags(&bench.stream, cudaStreamNonBlocking));
    goldleaf_context_options options = {};
    options.device = GOLDLEAF_DEVICE_CUDA;
    options.asynchronous = true;
    options.cuda_stream = bench.stream;
    bench.check(goldleaf_context_create(&bench.context, &options));

    const ceilings &rates = bench.rates = measure_ceilings(bench);
    fprintf(stderr,
            "copy %.0f GB/s, upload %.1f GB/s, download %.1f GB/s\n"
            "%.0f G squarings/s (%.0f in integers alone), %.1f G BLAKE3 compressions/s\n",
            rates.copy_bytes / 1e9, rates.upload_bytes / 1e9, rates.download_bytes / 1e9,
            rates.squarings / 1e9, rates.integer_squarings / 1e9, rates.compressions / 1e9);
    benchmark_transforms(bench);
    benchmark_hashes(bench);
    benchmark_sorts(bench);
    print_json(bench);
    goldleaf_context_destroy(bench.context);
    return 0;
}
