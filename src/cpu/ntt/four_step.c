/* Sizes the transforms of four_step.h, and prepares their tables and memory. */
#include "cpu/ntt/sweeps.h"

#include "cpu/ntt/short.h"
#include "math/bits.h"
#include "os/os.h"

#include <string.h>

#define WORD sizeof(uint64_t)
#define NANOSECONDS_PER_LEVEL 0.2
/* A group of columns is as wide as these allow, since whole rows move fastest. */
#define GROUP_COLUMNS UINT64_C(128)
#define GROUP_BYTES (UINT64_C(512) << 20)
/* A task hashes a whole group of a band, and cannot be cancelled. */
#define MOST_HASHED_COLUMNS UINT64_C(2048)

static const gl_four_step_kernels *vector_kernels(const gl_cpu *cpu)
{
#if defined(__x86_64__)
    if (cpu->uses_ifma)
        return &gl_four_step_avx512_ifma;
#endif
    return GL_SELECT_KERNELS(cpu->isa, gl_four_step);
}

/* A band gives up to n_parts tasks. A tile that is kept has the order of one part. */
static gl_split split_rows(const gl_cpu *cpu, uint32_t log_rows, uint64_t n_parts)
{
    /* A band has at least GL_BLOCK_ROWS rows, which also leaves n1 and n2 a vector each. short.h
     * takes fewer, in the order and within the memory of this split. */
    if (gl_is_short(log_rows))
        return (gl_split){&gl_four_step_portable, 0, log_rows};
    const gl_four_step_kernels *kernels = vector_kernels(cpu);

    /* A sweep of one pass is cheapest, while the other's strips fit the second-level cache. */
    uint32_t log_n2 = log_rows <= 12   ? (uint32_t)gl_min(6, log_rows - 3)
                      : log_rows <= 17 ? log_rows - 6
                                       : (uint32_t)gl_max(10, (log_rows + 1) / 2);
    /* Narrower bands, until every thread has a task. */
    while (log_n2 > 4 && n_parts << (log_rows - log_n2 - kernels->log_lanes) < cpu->threads)
        log_n2--;
    log_n2 = (uint32_t)gl_max(log_n2, gl_log2(GL_BLOCK_ROWS) - kernels->log_lanes);
    return (gl_split){kernels, log_rows - log_n2, log_n2};
}

uint64_t gl_cpu_tile_position(const gl_device *device, uint32_t log_rows, uint64_t point)
{
    gl_split sizes = split_rows((const gl_cpu *)device, log_rows, 1);
    uint32_t log_lanes = sizes.kernels->log_lanes;
    uint64_t k1 = point % gl_two_to(sizes.log_n1), lane = k1 % gl_two_to(log_lanes);
    return ((k1 - lane) << sizes.log_n2) +
           (gl_reverse_bits(point >> sizes.log_n1, sizes.log_n2) << log_lanes) + lane;
}

static uint64_t worker_words(gl_split sizes, uint64_t columns, uint64_t hash_words)
{
    uint64_t lanes = gl_two_to(sizes.kernels->log_lanes);
    uint64_t n1 = gl_two_to(sizes.log_n1), n2 = gl_two_to(sizes.log_n2);
    uint64_t first = (GL_STRIPS + 1) * (n1 + 1) * lanes;
    uint64_t second = gl_band_words(sizes.kernels, n2, columns) +
                      hash_words * gl_round_up(n2 * lanes, GL_BLOCK_ROWS);
    return gl_round_up(gl_max(first, second), 8);
}

/* The words for each row of a band that hash_band() needs. */
static uint64_t hash_words(const gl_absorb *step)
{
    if (!step)
        return 0;
    return 4 + (step->states || step->width <= GL_STRIPS
                    ? 0
                    : gl_state_words(step->options.hash, step->width, false));
}

static uint64_t shared_bytes(gl_split sizes, uint64_t n_cosets, uint64_t n_threads)
{
    return n_threads * sizeof(double[8]) + n_cosets * sizeof(gl_factor) * gl_two_to(sizes.log_n1);
}

/* Under a budget, the words for all the workers' scratch: fewer threads run if they need more. */
static uint64_t budgeted_room(gl_split sizes)
{
    return gl_max(gl_two_to(sizes.log_n1 + sizes.log_n2), GL_CACHE_BYTES / WORD);
}

/* Rows are hashed from left to right, so their bands stay whole. */
static uint64_t most_parts(const gl_coset_job *cosets)
{
    return cosets->absorb || cosets->keep_tile ? 1 : gl_max(gl_tile_columns(cosets) / GL_STRIPS, 1);
}

/* Completes a job that has its inputs, its scales and its `cosets`, and runs it. */
static goldleaf_status run(gl_cpu *cpu, gl_four_step job)
{
    const gl_coset_job *cosets = job.cosets;
    const uint64_t columns = gl_tile_columns(cosets);
    gl_split sizes = split_rows(cpu, cosets->log_rows, most_parts(cosets));
    uint64_t n1 = gl_two_to(sizes.log_n1), n2 = gl_two_to(sizes.log_n2);
    job.cpu = cpu;
    gl_factor_filler fill_factors = sizes.kernels->fill_factors;
    job.first = gl_passes_for(cpu, fill_factors, gl_pow(cosets->root, n2), sizes.log_n1);
    job.second = gl_passes_for(cpu, fill_factors, gl_pow(cosets->root, n1), sizes.log_n2);
    if (!job.first || !job.second)
        return GOLDLEAF_ERROR_MEMORY;
    job.scale = gl_mul(job.scale, gl_mul(job.first->divisor, job.second->divisor));

    double row_nanoseconds = NANOSECONDS_PER_LEVEL * (cosets->log_rows + 4) * (double)columns;
    double sweep_nanoseconds = row_nanoseconds / 2;
    if (cosets->absorb)
        row_nanoseconds += gl_cpu_hash_nanoseconds(&cpu->device, cosets->absorb->options.hash) *
                           (double)gl_divide_up(cosets->columns, GL_BLOCK_COLUMNS);
    job.scratch_words = worker_words(sizes, columns, hash_words(cosets->absorb));
    uint64_t n_tasks = gl_count_bands(sizes, cosets->n_cosets) * columns;
    if (cpu->device.pool.limit)
        n_tasks = gl_min(n_tasks, budgeted_room(sizes) / job.scratch_words);
    uint32_t n_threads = job.n_threads =
        gl_threads_for(cpu, n_tasks, row_nanoseconds * (double)(n1 * n2 * cosets->n_cosets));
    job.scratch = gl_pool_take(&cpu->device, n_threads * job.scratch_words * WORD +
                                                 shared_bytes(sizes, cosets->n_cosets, n_threads));
    if (!job.scratch)
        return GOLDLEAF_ERROR_MEMORY;
    job.seconds = (double(*)[8])(job.scratch + n_threads * job.scratch_words);
    memset(job.seconds, 0, n_threads * sizeof *job.seconds);
    if (cosets->n_cosets > 1 || cosets->shifts[0] != 1) {
        gl_factor *shifted = (gl_factor *)(job.seconds + n_threads);
        for (uint32_t coset = 0; coset < cosets->n_cosets; coset++)
            gl_fill_input_factors(shifted + coset * n1, job.first,
                                  gl_pow(cosets->shifts[coset], n2));
        job.shifted = shifted;
    }
    goldleaf_status status = gl_run_sweeps(cpu, &job, sizes, sweep_nanoseconds / row_nanoseconds);
    gl_pool_give(&cpu->device, job.scratch);
    return status;
}

goldleaf_status gl_cpu_evaluate(gl_device *device, const gl_coset_job *job)
{
    if (gl_is_short(job->log_rows))
        return gl_short_evaluate(gl_as_cpu(device), job);
    uint64_t rows = gl_two_to(job->log_rows);
    uint64_t form = job->values.form == GOLDLEAF_FORM_MONTGOMERY ? GL_TO_MONTGOMERY : 1;
    bool needs_plain = job->absorb || job->keep_tile;
    return run(gl_as_cpu(device),
               (gl_four_step){.cosets = job,
                              .in = {.data = (uint64_t *)job->coefficients,
                                     .rows = rows,
                                     .columns = job->columns,
                                     .row_stride = 1,
                                     .column_stride = gl_max(job->coefficient_stride, rows)},
                              .scale = needs_plain ? 1 : form,
                              .out_scale = needs_plain ? form : 1,
                              .out_ratio = 1});
}

/* Groups of about equal width, in whole blocks, that hold at least the caches' worth. */
static uint64_t group_columns(const gl_cpu *cpu, uint32_t log_rows, uint64_t columns)
{
    uint64_t most = gl_min(GROUP_COLUMNS, GROUP_BYTES / WORD >> log_rows);
    uint64_t cached_bytes = gl_max(GL_CACHE_BYTES / 2, cpu->threads * GL_THREAD_CACHE_BYTES);
    most = gl_max(gl_max(most, GL_BLOCK_COLUMNS), cached_bytes / WORD >> log_rows);
    uint64_t even = gl_divide_up(columns, gl_divide_up(columns, most));
    return gl_min(columns, gl_round_up(even, GL_BLOCK_COLUMNS));
}

goldleaf_status gl_four_step_ntt(gl_cpu *cpu, const gl_ntt_job *job)
{
    /* Where there are no rows to move whole, a group need only share its twists. */
    bool has_rows = job->in.column_stride == 1 || job->out.column_stride == 1;
    uint64_t columns =
        has_rows ? group_columns(cpu, job->log_rows, job->in.columns)
                 : gl_min(job->in.columns, gl_max(4, GL_CACHE_BYTES / 2 / WORD >> job->log_rows));
    gl_coset_job cosets = {.columns = job->in.columns,
                           .log_rows = job->log_rows,
                           .root = job->inverse ? gl_pow(job->root, job->in.rows - 1) : job->root,
                           .n_cosets = 1,
                           .shifts = {job->inverse ? 1 : job->shift},
                           .tile = gl_pool_take(&cpu->device, columns * WORD << job->log_rows),
                           .tile_cosets = 1,
                           .tile_columns = columns,
                           .values = job->out,
                           .spread_words = job->spread_words,
                           .value_map = {1, 0, job->bit_reversed && !job->inverse}};
    gl_four_step step = {.cosets = &cosets,
                         .in = job->in,
                         .in_reversed = job->bit_reversed && job->inverse,
                         .scale = gl_mul(gl_form_factor(job->out.form, job->in.form),
                                         job->inverse ? gl_inverse_of_two_to(job->log_rows) : 1),
                         .out_scale = 1,
                         .out_ratio = job->inverse && job->shift != 1 ? gl_inverse(job->shift) : 1};
    goldleaf_status status = cosets.tile ? run(cpu, step) : GOLDLEAF_ERROR_MEMORY;
    gl_pool_give(&cpu->device, cosets.tile);
    return status;
}

uint64_t gl_cpu_scratch_bytes(const gl_device *device, uint32_t log_rows, gl_job_size size)
{
    const gl_cpu *cpu = (const gl_cpu *)device;
    gl_split sizes = split_rows(cpu, log_rows, 1);
    gl_split widest = split_rows(cpu, log_rows, gl_max(size.columns / GL_STRIPS, 1));
    uint64_t most_hash_words =
        4 + gl_max(GL_MAX_STATE_WORDS, gl_state_words(GOLDLEAF_HASH_BLAKE3, size.columns, false));
    uint64_t words =
        gl_max(worker_words(sizes, size.columns, size.columns > GL_STRIPS ? most_hash_words : 4),
               worker_words(widest, size.columns, 0));
    uint64_t n_threads = gl_min(cpu->threads, gl_count_bands(sizes, size.n_cosets) * size.columns);
    uint64_t workers_words = gl_min(n_threads * words, gl_max(words, budgeted_room(sizes)));
    return (size.columns * WORD << log_rows) + workers_words * WORD +
           shared_bytes(sizes, size.n_cosets, n_threads);
}

gl_job_size gl_cpu_best_job_size(const gl_device *device, const gl_workload *workload)
{
    const gl_cpu *cpu = (const gl_cpu *)device;
    gl_split sizes = split_rows(cpu, workload->log_rows, 1);
    gl_job_size size = {group_columns(cpu, workload->log_rows, workload->columns), 1};
    if (workload->hashed)
        size.columns = gl_min(size.columns, MOST_HASHED_COLUMNS);

    /* More cosets share the reading of the coefficients if they fit the cache or take no memory,
     * give threads enough bands to finish together, and fill whole lines of a narrow output. */
    for (; size.n_cosets < gl_min(workload->n_cosets, GL_MAX_COSETS); size.n_cosets *= 2) {
        uint64_t row_words = size.n_cosets * size.columns;
        bool fits = row_words * WORD << workload->log_rows <= GL_CACHE_BYTES / 4;
        bool few_bands = gl_count_bands(sizes, size.n_cosets) < UINT64_C(16) * (cpu->threads - 1);
        bool is_free = workload->keeps_tiles && size.columns == workload->columns;
        if (!is_free && !fits && !few_bands && !(workload->writes_values && row_words < 32))
            break;
    }
    return size;
}
