// goldleaf's sort beside Highway's vqsort, which always runs on one thread.
//
//     sort-peers [--isa avx512|avx2|neon] [--threads N] [--repetitions N] [sort/TYPE/COUNT ...]
//
// Both sort a fresh copy of the same random items in place, in turn, in the same buffer. Prints a
// line of JSON for each job, with the medians, and fails if the outputs differ.
#include "goldleaf.h"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <getopt.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

struct Settings {
    std::string isa = "avx512";
    uint32_t threads = 1;
    unsigned long repetitions = 9;
};

struct Medians {
    double peer, ours;
};

void check(goldleaf_context *context, goldleaf_status status)
{
    if (status != GOLDLEAF_OK)
        throw std::runtime_error(goldleaf_context_message(context));
}

// Holds both libraries to the instruction set. Highway's better targets have lower bits.
goldleaf_context *create_context(const Settings &settings)
{
    goldleaf_context_options options = {};
    options.device = GOLDLEAF_DEVICE_CPU;
    options.threads = settings.threads;
    if (settings.isa == "avx512") {
        options.isa = GOLDLEAF_ISA_AVX512;
    } else if (settings.isa == "avx2") {
        options.isa = GOLDLEAF_ISA_AVX2;
        hwy::DisableTargets(HWY_AVX2 - 1);
    } else if (settings.isa == "neon") {
        options.isa = GOLDLEAF_ISA_NEON;
    } else {
        throw std::runtime_error("--isa is avx512, avx2 or neon");
    }
    goldleaf_context *context;
    goldleaf_status status = goldleaf_context_create(&context, &options);
    check(context, status);
    return context;
}

template <typename Work> double seconds_of(Work work)
{
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Leaves out the first, which warms up.
double median(std::vector<double> seconds)
{
    std::sort(seconds.begin() + 1, seconds.end());
    return seconds[(seconds.size() + 1) / 2];
}

// Highway keeps a pair's key in the high half.
uint64_t swap_halves(uint64_t pair)
{
    return pair << 32 | pair >> 32;
}

template <typename Word, typename PeerItem>
Medians measure(goldleaf_context *context, const Settings &settings, goldleaf_sort_type type,
                size_t count)
{
    bool pairs = type == GOLDLEAF_SORT_PAIRS;
    auto to_peer = [=](Word item) { return pairs ? static_cast<Word>(swap_halves(item)) : item; };
    // A pair's value is its index, so the stable order is the order of the peer's whole words.
    std::vector<Word> input(count), expected(count);
    std::mt19937_64 random(1);
    for (size_t i = 0; i < count; i++)
        input[i] = static_cast<Word>(pairs ? random() >> 32 | uint64_t{i} << 32 : random());
    std::transform(input.begin(), input.end(), expected.begin(), to_peer);
    std::sort(expected.begin(), expected.end());

    void *buffer;
    check(context,
          goldleaf_buffer_allocate(context, &buffer, count * sizeof(Word), GOLDLEAF_MEMORY_HOST));
    Word *items = static_cast<Word *>(buffer), *end = items + count;
    goldleaf_sort_options options = {};
    options.type = type;
    std::vector<double> peer, ours;
    for (unsigned long repetition = 0; repetition <= settings.repetitions; repetition++) {
        std::transform(input.begin(), input.end(), items, to_peer);
        peer.push_back(seconds_of(
            [&] { hwy::VQSort(static_cast<PeerItem *>(buffer), count, hwy::SortAscending()); }));
        // vqsort is not stable: order the values of equal keys.
        for (Word *first = items, *last; pairs && first < end; first = last) {
            last = std::find_if(first, end, [&](uint64_t item) { return (item ^ *first) >> 32; });
            std::sort(first, last);
        }
        bool agree = std::equal(items, end, expected.begin());

        std::copy(input.begin(), input.end(), items);
        ours.push_back(seconds_of(
            [&] { check(context, goldleaf_sort(context, items, items, count, &options)); }));
        std::transform(items, end, items, to_peer);
        if (!agree || !std::equal(items, end, expected.begin()))
            throw std::runtime_error("the outputs differ");
    }
    goldleaf_buffer_free(context, buffer);
    return {median(peer), median(ours)};
}

void run(goldleaf_context *context, const Settings &settings, const std::string &job)
{
    std::smatch parts;
    if (!std::regex_match(job, parts, std::regex("sort/(u32|u64|pairs)/([1-9][0-9]{0,8})")))
        throw std::runtime_error("a job is sort/u32/COUNT, sort/u64/COUNT or sort/pairs/COUNT");
    size_t count = std::stoul(parts[2]);
    Medians medians =
        parts[1] == "u32" ? measure<uint32_t, uint32_t>(context, settings, GOLDLEAF_SORT_U32, count)
        : parts[1] == "u64"
            ? measure<uint64_t, uint64_t>(context, settings, GOLDLEAF_SORT_U64, count)
            : measure<uint64_t, hwy::K32V32>(context, settings, GOLDLEAF_SORT_PAIRS, count);
    goldleaf_context_info info;
    goldleaf_context_describe(context, &info);
    std::printf(R"({"job": "%s", "isa": "%s", "threads": %u, "peer": "Highway %d.%d vqsort", )"
                R"("peer_seconds": %.9f, "seconds": %.9f})"
                "\n",
                job.c_str(), settings.isa.c_str(), info.threads, HWY_MAJOR, HWY_MINOR, medians.peer,
                medians.ours);
}

Settings parse_options(int argc, char **argv)
{
    const option options[] = {{"isa", required_argument, nullptr, 'i'},
                              {"threads", required_argument, nullptr, 't'},
                              {"repetitions", required_argument, nullptr, 'r'},
                              {}};
    Settings settings;
    for (int letter; (letter = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        if (letter == 'i')
            settings.isa = optarg;
        else if (letter == 't')
            settings.threads = static_cast<uint32_t>(std::stoul(optarg));
        else if (letter == 'r')
            settings.repetitions = std::max(1UL, std::stoul(optarg));
        else
            throw std::runtime_error("the options are --isa, --threads and --repetitions");
    }
    return settings;
}

} // namespace

int main(int argc, char **argv)
try {
    Settings settings = parse_options(argc, argv);
    std::vector<std::string> jobs(argv + optind, argv + argc);
    if (jobs.empty())
        jobs = {"sort/u32/4194304", "sort/pairs/4194304"};
    std::unique_ptr<goldleaf_context, decltype(&goldleaf_context_destroy)> context(
        create_context(settings), goldleaf_context_destroy);
    for (const std::string &job : jobs)
        run(context.get(), settings, job);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "sort-peers: %s\n", error.what());
    return 1;
}
