/* goldleaf beside its GPU peers and the card's ceilings, in one run. */
#ifndef HARNESS_CUH
#define HARNESS_CUH

#include "goldleaf.h"

#include <cuda_runtime.h>

#include <functional>
#include <regex>
#include <string>
#include <vector>

/* Queues a job on the harness's stream. */
using work = std::function<void()>;

/* Each is per second. */
struct ceilings {
    double copy_bytes; /* read plus written */
    double upload_bytes, download_bytes;
    double integer_squarings, squarings;
    double compressions;
};

struct result {
    std::string job, peer;
    double seconds, peer_seconds, ceiling_seconds; /* the last two are 0 if there is none */
};

struct harness {
    cudaStream_t stream;
    goldleaf_context *context; /* asynchronous, on that stream */
    std::regex filter;
    ceilings rates;
    std::vector<result> results;

    bool wants(const std::string &job) const;

    /* The median device time of each, taking them in turn. */
    std::vector<double> time(const std::vector<work> &jobs) const;

    /* Times ours against the fastest of the peer's ways, and reports the row. The caller has
     * compared their outputs. */
    void compare(const std::string &job, double ceiling_seconds, const work &ours,
                 const std::string &peer = "", const std::vector<work> &theirs = {});

    /* These end the program with a message on failure. */
    void check(goldleaf_status status) const;
    void expect_equal(const std::string &job, const void *ours, const void *theirs,
                      uint64_t n_bytes) const;
};

void check_cuda(cudaError_t error);

/* Device memory, filled with seeded canonical field elements. */
struct device_words {
    uint64_t *data;
    uint64_t count;

    device_words(const harness &bench, uint64_t n_words);
    device_words(const device_words &) = delete;
    ~device_words();
};

ceilings measure_ceilings(const harness &bench);
void benchmark_transforms(harness &bench);
void benchmark_hashes(harness &bench);
void benchmark_sorts(harness &bench);

#endif
