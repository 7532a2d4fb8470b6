/* NTT and LDE beside sppark's and boojum-cuda's, whose roots are Plonky3's. All take columns that
 * lie one after another. */
#include "boojum.cuh"

#define FEATURE_GOLDILOCKS
#include <ff/goldilocks.hpp>
#include <ntt/ntt.cuh>
#include <util/all_gpus.cpp>

#include <deque>

constexpr int MOST_STREAMS = 4;

/* sppark offers its LDE only on host memory; these are its steps between the transfers. */
struct sppark : NTT {
    static void ntt(stream_t &stream, uint64_t *column, uint32_t log_rows, bool reverses)
    {
        Base_dev_ptr(stream, (fr_t *)column, log_rows,
                     reverses ? InputOutputOrder::NR : InputOutputOrder::NN, Direction::forward,
                     Type::standard);
    }

    static void lde(stream_t &stream, uint64_t *out, uint64_t *column, uint32_t log_rows,
                    uint32_t log_blowup)
    {
        Base_dev_ptr(stream, (fr_t *)column, log_rows, InputOutputOrder::NR, Direction::inverse,
                     Type::standard);
        LDE_launch(stream, (fr_t *)out, (fr_t *)column,
                   NTTParameters::all()[stream.id()].partial_group_gen_powers, log_rows,
                   log_blowup);
        Base_dev_ptr(stream, (fr_t *)out, log_rows + log_blowup, InputOutputOrder::RN,
                     Direction::forward, Type::standard);
    }
};

using column_job = std::function<void(stream_t &, uint64_t column)>;

/* sppark takes a column a call, so it may spread them over streams, whichever number suits it. */
static std::vector<work> on_streams(const harness &bench, uint64_t columns, const column_job &job)
{
    static std::deque<stream_t> streams;
    while (streams.size() < MOST_STREAMS)
        streams.emplace_back(0);
    std::vector<work> ways;
    for (uint64_t n_streams = 1; n_streams <= std::min<uint64_t>(columns, MOST_STREAMS);
         n_streams *= 2)
        ways.push_back([=, &bench] {
            event_t fork(bench.stream);
            for (uint64_t i = 0; i < n_streams; i++)
                fork.wait(streams[i]);
            for (uint64_t column = 0; column < columns; column++)
                job(streams[column % n_streams], column);
            for (uint64_t i = 0; i < n_streams; i++)
                event_t(streams[i]).wait(bench.stream);
        });
    return ways;
}

static goldleaf_matrix view(const device_words &words, uint64_t columns, bool by_rows)
{
    uint64_t rows = words.count / columns;
    return {words.data,
            NULL,
            rows,
            columns,
            by_rows ? columns : 1,
            by_rows ? 1 : rows,
            GOLDLEAF_MEMORY_DEVICE,
            GOLDLEAF_FORM_PLAIN};
}

/* In place. boojum-cuda only leaves bit-reversed order. */
static void ntt(harness &bench, uint32_t log_rows, uint64_t columns, bool reverses)
{
    std::string job = "ntt/" + std::to_string(1u << log_rows) + "x" + std::to_string(columns) +
                      (reverses ? "/bit-reversed" : "");
    if (!bench.wants(job))
        return;
    device_words ours(bench, columns << log_rows), theirs(bench, ours.count);
    goldleaf_ntt_options options = {};
    options.convention = GOLDLEAF_CONVENTION_PLONKY3;
    options.order = reverses ? GOLDLEAF_ORDER_BIT_REVERSED : GOLDLEAF_ORDER_NATURAL;
    auto run = [&](bool by_rows) -> work {
        goldleaf_matrix matrix = view(ours, columns, by_rows);
        return [=, &bench] { bench.check(goldleaf_ntt(bench.context, matrix, matrix, &options)); };
    };
    std::vector<work> ways = on_streams(bench, columns, [&](stream_t &stream, uint64_t column) {
        sppark::ntt(stream, theirs.data + (column << log_rows), log_rows, reverses);
    });
    run(false)();
    ways.back()();
    bench.expect_equal(job, ours.data, theirs.data, ours.count * sizeof(uint64_t));
    double ceiling = 2.0 * ours.count * sizeof(uint64_t) / bench.rates.copy_bytes;
    std::vector<peer> peers = {{"sppark", ways}};
    device_words others(bench, ours.count);
    if (reverses) {
        peers.push_back({"boojum-cuda", boojum_ntt(bench, others)});
        peers.back().ways[0]();
        boojum_normalise(bench, others, others, 0, false);
        bench.expect_equal(job, ours.data, others.data, ours.count * sizeof(uint64_t));
    }
    bench.compare(job, ceiling, run(false), peers);
    if (columns > 1 && !reverses)
        bench.compare(job + "/row-major", ceiling, run(true));
}

/* To natural order, but boojum-cuda leaves its cosets apart, and has the order that suits it. */
static void lde(harness &bench, uint64_t columns)
{
    const uint32_t log_rows = BOOJUM_LOG_ROWS, log_blowup = BOOJUM_LOG_BLOWUP;
    std::string job = "lde/" + std::to_string(1u << log_rows) + "x" + std::to_string(columns) +
                      "x" + std::to_string(1u << log_blowup);
    if (!bench.wants(job))
        return;
    device_words trace(bench, columns << log_rows), their_trace(bench, trace.count);
    device_words ours(bench, trace.count << log_blowup), theirs(bench, ours.count);
    goldleaf_lde_options options = {};
    options.convention = GOLDLEAF_CONVENTION_PLONKY3;
    options.order = GOLDLEAF_ORDER_NATURAL;
    auto run = [&](bool by_rows) -> work {
        goldleaf_matrix out = view(ours, columns, by_rows), in = view(trace, columns, by_rows);
        return [=, &bench] { bench.check(goldleaf_lde(bench.context, out, in, &options)); };
    };
    std::vector<work> ways = on_streams(bench, columns, [&](stream_t &stream, uint64_t column) {
        sppark::lde(stream, theirs.data + (column << (log_rows + log_blowup)),
                    their_trace.data + (column << log_rows), log_rows, log_blowup);
    });
    run(false)();
    ways.back()();
    bench.expect_equal(job, ours.data, theirs.data, ours.count * sizeof(uint64_t));
    double ceiling = (double)(trace.count + ours.count) * sizeof(uint64_t) / bench.rates.copy_bytes;
    device_words other_trace(bench, trace.count), others(bench, ours.count);
    std::vector<work> other_ways;
    for (bool is_reversed : {false, true}) {
        const std::vector<work> some = boojum_lde(bench, others, other_trace, is_reversed);
        boojum_normalise(bench, other_trace, trace, 0, is_reversed);
        some[0]();
        boojum_normalise(bench, theirs, others, log_blowup, is_reversed);
        bench.expect_equal(job, ours.data, theirs.data, ours.count * sizeof(uint64_t));
        other_ways.insert(other_ways.end(), some.begin(), some.end());
    }
    bench.compare(job, ceiling, run(false), {{"sppark", ways}, {"boojum-cuda", other_ways}});
    bench.compare(job + "/row-major", ceiling, run(true));
}

void benchmark_transforms(harness &bench)
{
    for (uint32_t log_rows : {20, 24})
        ntt(bench, log_rows, 1, false);
    for (bool reverses : {false, true})
        ntt(bench, BOOJUM_LOG_ROWS, 64, reverses);
    lde(bench, 64);
}
