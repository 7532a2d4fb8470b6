#include "cpu/ntt/sweeps.h"

#define WORD sizeof(uint64_t)
#define LINE_BYTES 64
/* About what stays in a core's own cache from one sweep to the next. */
#define NEAR_CACHE_BYTES (UINT64_C(256) << 10)
/* Threads run at different speeds, and with fewer tasks each they wait long for the slowest. */
#define TASKS_PER_THREAD 8
#define TASK_STRIPS 32

static uint64_t wanted_tasks(uint32_t n_threads)
{
    return n_threads > 1 ? TASKS_PER_THREAD * (uint64_t)n_threads : 1;
}

static void shape_tasks(gl_four_step *job, gl_split sizes)
{
    bool by_rows = job->in.column_stride == 1 && job->in.row_stride > 1;
    job->patch_columns = by_rows ? gl_min(GL_STRIPS, job->in.columns) : 1;
    job->patch_vectors = gl_min(gl_two_to(gl_log2(GL_STRIPS / job->patch_columns)),
                                gl_two_to(sizes.log_n2 - sizes.kernels->log_lanes));
    job->n_patches = gl_divide_up(job->in.columns, job->patch_columns) *
                     (gl_two_to(sizes.log_n2 - sizes.kernels->log_lanes) / job->patch_vectors);

    job->n_bands = gl_count_bands(sizes, job->cosets->n_cosets) / job->task_bands;
    uint64_t n_parts =
        job->cosets->absorb ? 1 : gl_divide_up(wanted_tasks(job->n_threads), job->n_bands);
    /* Fewer columns would not repay their twists, and rows are written a line at a time. */
    uint64_t unit = job->passes_write_values ? GL_STRIPS / 2 : GL_STRIPS;
    job->band_columns = gl_round_up(gl_divide_up(job->in.columns, n_parts), unit);
    job->n_band_tasks = job->n_bands * gl_divide_up(job->in.columns, job->band_columns);
}

/* A job for some of the columns of another. */
typedef struct group {
    gl_four_step job;
    gl_coset_job cosets;
} group;

static void take_group(group *self, const gl_four_step *whole, uint64_t first, uint64_t most)
{
    self->job = *whole;
    self->cosets = *whole->cosets;
    self->job.cosets = &self->cosets;
    self->cosets.columns = gl_min(most, whole->in.columns - first);
    self->cosets.values = goldleaf_matrix_columns(self->cosets.values, first, self->cosets.columns);
    self->job.in = goldleaf_matrix_columns(whole->in, first, self->cosets.columns);
}

/* Where too few bands would be hashed to keep the threads busy, they all transform the tile first.
 */
static goldleaf_status sweep_bands(gl_cpu *cpu, group *self, gl_split sizes)
{
    gl_four_step *job = &self->job;
    const gl_task task = sizes.kernels->second_sweep;
    if (self->cosets.absorb && 2 * job->n_bands <= job->n_threads && job->in.columns > GL_STRIPS) {
        double share = gl_split_step(cpu->device.call);
        const gl_absorb *step = self->cosets.absorb;
        self->cosets.absorb = NULL;
        self->cosets.keep_tile = true;
        shape_tasks(job, sizes);
        gl_next_step(cpu->device.call, share / 2);
        GL_TRY(gl_parallel_for(cpu, job->n_threads, job->n_band_tasks, task, job));

        self->cosets.absorb = step;
        self->cosets.values.rows = 0;
        job->is_transformed = true;
        shape_tasks(job, sizes);
        gl_next_step(cpu->device.call, share / 2);
    }
    return gl_parallel_for(cpu, job->n_threads, job->n_band_tasks, task, job);
}

static goldleaf_status sweep_groups(gl_cpu *cpu, const gl_four_step *whole, gl_split sizes,
                                    double first_part)
{
    gl_call *call = cpu->device.call;
    const uint32_t n_threads = whole->n_threads;
    double share_of_a_column = gl_split_step(call) / (double)whole->in.columns;
    group some;
    for (uint64_t first = 0; first < whole->in.columns; first += some.cosets.columns) {
        take_group(&some, whole, first, gl_tile_columns(whole->cosets));
        gl_four_step *job = &some.job;
        shape_tasks(job, sizes);
        double share = share_of_a_column * (double)job->in.columns;
        gl_next_step(call, share * first_part);
        GL_TRY(gl_parallel_for(cpu, n_threads, job->n_patches, sizes.kernels->first_sweep, job));
        gl_next_step(call, share * (1 - first_part));
        GL_TRY(sweep_bands(cpu, &some, sizes));
    }

    double hashing = 0;
    for (uint32_t worker = 0; worker < n_threads; worker++)
        hashing += whole->seconds[worker][0];
    hashing /= (double)gl_min(n_threads, gl_count_bands(sizes, whole->cosets->n_cosets));
    call->timings.hash += hashing;
    cpu->phase_start += hashing;
    return GOLDLEAF_OK;
}

/* Threads that share a tile pass all of it between their caches. So with many short columns, each
 * takes a few through both sweeps, in a part of the tile that is its own. */
typedef struct solo_job {
    const gl_four_step *whole;
    gl_split sizes;
    uint64_t columns; /* of a task; 0 if the threads must share */
} solo_job;

static solo_job plan_solos(const gl_four_step *job, gl_split sizes)
{
    const gl_coset_job *cosets = job->cosets;
    uint64_t fitting = GL_THREAD_CACHE_BYTES / WORD / cosets->tile_cosets >> cosets->log_rows;
    uint64_t columns = gl_min(fitting, gl_tile_columns(cosets) / job->n_threads);
    bool suits = job->n_threads > 1 && !cosets->absorb && !cosets->keep_tile &&
                 cosets->values.row_stride == 1 && columns >= GL_BLOCK_COLUMNS;
    uint64_t blocks = columns / 2 / GL_BLOCK_COLUMNS;
    /* One block of each row would share its cache lines with two other threads. */
    suits = suits && (job->in.row_stride == 1 || blocks > 1);
    return (solo_job){job, sizes, suits ? gl_max(blocks, 1) * GL_BLOCK_COLUMNS : 0};
}

static void solo_task(const void *untyped, uint64_t index, uint32_t worker)
{
    const solo_job *solo = untyped;
    group own;
    take_group(&own, solo->whole, index * solo->columns, solo->columns);
    own.cosets.tile += worker * solo->columns * own.cosets.tile_cosets << own.cosets.log_rows;
    own.job.streams_work = false;
    own.job.n_threads = 1;
    shape_tasks(&own.job, solo->sizes);
    for (uint64_t patch = 0; patch < own.job.n_patches; patch++)
        solo->sizes.kernels->first_sweep(&own.job, patch, worker);
    for (uint64_t band = 0; band < own.job.n_band_tasks; band++)
        solo->sizes.kernels->second_sweep(&own.job, band, worker);
}

static bool columns_start_lines(const gl_coset_job *cosets)
{
    uintptr_t any = cosets->value_map.coset_step * WORD;
    for (uint64_t c = 0; c < cosets->columns; c++)
        any |= (uintptr_t)gl_element(&cosets->values, 0, c);
    return any % LINE_BYTES == 0;
}

static void choose_moves(gl_four_step *job, gl_split sizes)
{
    const gl_coset_job *cosets = job->cosets;
    const goldleaf_matrix *values = &cosets->values;
    uint64_t work_bytes = cosets->n_cosets * gl_tile_columns(cosets) * WORD << cosets->log_rows;
    job->prefetches = work_bytes > NEAR_CACHE_BYTES;
    job->streams_work = work_bytes > GL_CACHE_BYTES / 4 || (cosets->keep_tile && job->prefetches);
    /* Streaming two lines at a time costs up to 10%, and one thread has bandwidth to spare. */
    if (sizes.kernels->log_lanes == GL_LOG_PAIRED_LANES && job->n_threads == 1)
        job->streams_work = false;
    job->streams_values =
        gl_max(values->rows * values->columns, cosets->spread_words) * WORD >= GL_CACHE_BYTES;
    job->passes_write_values = values->rows &&
                               values->row_stride * cosets->value_map.row_step == 1 &&
                               !cosets->value_map.reversed && !cosets->absorb &&
                               !cosets->keep_tile && job->out_scale == 1 && job->out_ratio == 1;
    job->task_bands = 1;
    if (!job->passes_write_values || !job->streams_values || !columns_start_lines(cosets))
        return;
    /* A task's last strip leaves with no arithmetic to hide it, so it should be one of many. */
    uint64_t n_strips = gl_tile_columns(cosets), n_tasks = gl_count_bands(sizes, 1);
    if (sizes.kernels->log_lanes == GL_LOG_PAIRED_LANES && n_tasks > 1 && n_strips >= GL_STRIPS / 2)
        job->task_bands = 2;
    while (sizes.kernels->log_lanes > GL_LOG_PAIRED_LANES &&
           job->task_bands * n_strips < TASK_STRIPS &&
           n_tasks / job->task_bands >= 2 * wanted_tasks(job->cpu->threads))
        job->task_bands *= 2;
}

goldleaf_status gl_run_sweeps(gl_cpu *cpu, gl_four_step *job, gl_split sizes, double first_part)
{
    choose_moves(job, sizes);
    solo_job solo = plan_solos(job, sizes);
    if (solo.columns == 0)
        return sweep_groups(cpu, job, sizes, first_part);
    return gl_parallel_for(cpu, job->n_threads, gl_divide_up(job->in.columns, solo.columns),
                           solo_task, &solo);
}
