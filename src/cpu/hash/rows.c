/* Row hashing: splits the rows among threads, and puts their digests in order. */
#include "cpu/hash/hash.h"
#include "math/bits.h"

/* Rows so wide that one task takes longer are hashed in slices, so the caller can still cancel. */
#define SLICE_NANOSECONDS 15000000
/* Digests that wait on the stack for their places. */
#define WAITING_DIGESTS 512
#define LONG_RUN_ROWS 256
#define RUN_NANOSECONDS 700 /* for the run of one column */
#define LEAST_TASKS_PER_THREAD 8
/* With more columns than this, long runs of each column matter more than runs of digests. */
#define MOST_COLUMNS_FOR_FOUR_STRANDS 8
/* So many digests would not stay in the caches until they are read. */
#define LEAST_STREAMED_DIGESTS (1 << 16)

/* An order puts neighbouring rows' digests far apart. So that whole cache lines are written, the
 * rows are taken as `n_strands` runs, `apart` rows from each other, whose digests are neighbours.
 */
typedef struct absorb_job {
    gl_hash_tasks tasks; /* over the rows of every first strand */
    goldleaf_digest *out;
    const goldleaf_matrix *in;
    const gl_absorb *step;
    const gl_leaf_order *order;
    uint64_t n_strands, apart;
    const gl_order_kernels *places;
    bool streams;
} absorb_job;

static void absorb_run(const absorb_job *job, goldleaf_digest *out, uint64_t first, uint64_t count)
{
    gl_rows rows = {job->in, first, count, .first_state = first, .is_final = job->step->raw};
    job->tasks.kernels->absorb(out, &rows, job->step);
}

/* `count` rows of each strand, from row `first` of the first. */
static void absorb_strands(const absorb_job *job, uint64_t first, uint64_t count)
{
    _Alignas(64) goldleaf_digest waiting[WAITING_DIGESTS];
    gl_strands strands = {waiting, first, count, job->n_strands, job->apart, job->streams};
    for (uint64_t strand = 0; strand < job->n_strands; strand++)
        absorb_run(job, waiting + strand * count, first + strand * job->apart, count);
    job->places->scatter(job->out, &strands, job->order);
}

static void absorb_task(const void *opaque, uint64_t index, uint32_t worker)
{
    (void)worker;
    const absorb_job *job = opaque;
    uint64_t at = index * job->tasks.per_task;
    uint64_t end = gl_min(at + job->tasks.per_task, job->in->rows / job->n_strands);
    if (!job->order) {
        absorb_run(job, job->out ? job->out + at : NULL, at, end - at);
        return;
    }
    for (uint64_t count; at < end; at += count) {
        uint64_t within = at % job->apart;
        count = gl_min(gl_min(WAITING_DIGESTS / job->n_strands, end - at), job->apart - within);
        absorb_strands(job, (at - within) * job->n_strands + within, count);
    }
}

/* Neighbours differ in the top bits of a reversed point, or else in the coset. */
static void choose_strands(absorb_job *job)
{
    const gl_row_map *map = &job->order->map;
    uint64_t coset_rows = gl_two_to(job->order->log_rows), rows = job->in->rows;
    for (uint64_t n = 2;
         n <= (job->in->columns <= MOST_COLUMNS_FOR_FOUR_STRANDS ? GL_MOST_STRANDS : 2); n *= 2) {
        uint64_t apart = map->reversed && map->row_step == 1 ? coset_rows / n
                         : map->coset_step == 1              ? coset_rows
                                                             : 0;
        if (apart >= GL_BLOCK_ROWS && rows % gl_max(n * apart, coset_rows) == 0) {
            job->n_strands = n;
            job->apart = apart;
            job->streams = map->reversed && rows >= LEAST_STREAMED_DIGESTS;
        }
    }
}

static goldleaf_status absorb_at_once(gl_cpu *cpu, goldleaf_digest *out, goldleaf_matrix in,
                                      const gl_absorb *step, const gl_leaf_order *order)
{
    goldleaf_hash hash = step->options.hash;
    bool finishes = step->first_column + in.columns == step->width;
    absorb_job job = {.out = out, &in, step, finishes ? order : NULL, 1, in.rows};
    job.places = GL_SELECT_KERNELS(cpu->isa, gl_order);
    if (job.order)
        choose_strands(&job);
    uint64_t row_nanoseconds = gl_divide_up(in.columns, gl_hash_spec_of(hash).rate) *
                               gl_permutation_nanoseconds(cpu->isa, hash);
    uint64_t rows = in.rows / job.n_strands;
    job.tasks = gl_split_hashes(cpu, hash, rows, row_nanoseconds * job.n_strands);
    if (in.row_stride == 1) {
        /* Short runs of many columns come slowly from memory, which only a fast hash notices. */
        uint64_t longest = gl_min(SLICE_NANOSECONDS / row_nanoseconds,
                                  rows / job.tasks.n_threads / LEAST_TASKS_PER_THREAD);
        uint64_t wanted = gl_min(RUN_NANOSECONDS * in.columns / row_nanoseconds, LONG_RUN_ROWS);
        uint64_t run = gl_min(longest, wanted) / GL_BLOCK_ROWS * GL_BLOCK_ROWS;
        job.tasks.per_task = gl_max(job.tasks.per_task, run);
        job.tasks.n_tasks = gl_divide_up(rows, job.tasks.per_task);
    }
    return gl_parallel_for(cpu, job.tasks.n_threads, job.tasks.n_tasks, absorb_task, &job);
}

static goldleaf_status absorb_in_slices(gl_cpu *cpu, goldleaf_digest *out, goldleaf_matrix in,
                                        gl_absorb step, const gl_leaf_order *order,
                                        uint64_t slice_columns)
{
    gl_call *call = cpu->device.call;
    const double share_of_a_column = gl_split_step(call) / (double)in.columns;
    for (uint64_t first = 0; first < in.columns; first += slice_columns) {
        goldleaf_matrix slice = in;
        slice.columns = gl_min(slice_columns, in.columns - first);
        if (in.column_data)
            slice.column_data += first;
        else
            slice.data += first * in.column_stride;
        gl_next_step(call, share_of_a_column * (double)slice.columns);
        GL_TRY(absorb_at_once(cpu, out, slice, &step, order));
        step.first_column += slice.columns;
    }
    return GOLDLEAF_OK;
}

goldleaf_status gl_cpu_absorb(gl_device *device, goldleaf_digest *out, goldleaf_matrix in,
                              const gl_absorb *step, const gl_leaf_order *order)
{
    gl_cpu *cpu = gl_as_cpu(device);
    goldleaf_hash hash = step->options.hash;
    uint64_t batch_nanoseconds = gl_hash_kernels_for(cpu, hash, UINT64_MAX)->batch *
                                 gl_permutation_nanoseconds(cpu->isa, hash);
    uint64_t slice_columns = SLICE_NANOSECONDS / batch_nanoseconds * gl_hash_spec_of(hash).rate;
    if (in.columns <= slice_columns)
        return absorb_at_once(cpu, out, in, step, order);
    if (step->states)
        return absorb_in_slices(cpu, out, in, *step, order, slice_columns);

    gl_absorb resumable = *step;
    resumable.state_stride = gl_round_up(in.rows, GL_BLOCK_ROWS);
    uint64_t n_words = resumable.state_stride * gl_state_words(hash, step->width, false);
    resumable.states = gl_pool_take(device, n_words * sizeof *resumable.states);
    if (!resumable.states)
        return GOLDLEAF_ERROR_MEMORY;
    goldleaf_status status = absorb_in_slices(cpu, out, in, resumable, order, slice_columns);
    gl_pool_give(device, resumable.states);
    return status;
}

void gl_cpu_absorb_tile(const gl_cpu *cpu, goldleaf_digest *out, const uint64_t *tile,
                        uint64_t column_stride, uint64_t columns, uint64_t first_row,
                        uint64_t n_rows, const gl_absorb *step)
{
    const goldleaf_matrix view = {.data = (uint64_t *)tile,
                                  .rows = n_rows,
                                  .columns = columns,
                                  .row_stride = 1,
                                  .column_stride = column_stride};
    const gl_rows rows = {&view, 0, n_rows, first_row, .is_final = true, .is_cached = true};
    gl_hash_kernels_for(cpu, step->options.hash, n_rows)->absorb(out, &rows, step);
}
