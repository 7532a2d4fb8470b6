/* Splits a transform into passes, and chooses their shapes and the layout between them. */
#include "cuda/ntt/ntt.cuh"

#define MAX_PASSES 4
#define LOG_TILE 12           /* points, unless strided memory needs more */
#define LOG_SECTOR_LINES 2    /* lines that fill a 32-byte sector */
#define LOG_STRIDED_POINTS 10 /* the longest lines of which a tile holds two sectors abreast */
#define LOG_TWO_STAGES (2 * GL_LOG_RADIX)
#define LOG_UNCACHED_WORDS 24
#define LOG_WIDE_WORDS 16 /* for each multiprocessor */
#define LEAST_HALVED_THREADS 128
#define SHARING_COLUMNS 16 /* that repay a table of twists, if there are words enough */
#define LOG_SHARING_WORDS 23
#define LOG_MOST_TWISTS 25
#define LOG_SCRATCH_WORDS 26 /* enough that the last blocks of a launch do not matter */

struct plan {
    uint32_t n_passes;
    uint32_t log_points[MAX_PASSES];
    gl_pass_shape shapes[MAX_PASSES];
};

static bool fits(const gl_cuda *cuda, gl_stages stages, uint32_t log_lines)
{
    return gl_pass_shared_bytes({stages, log_lines, 0}) <= cuda->properties.sharedMemPerBlockOptin;
}

/* The last pass over a tile reads and writes whole lines, so they can be the longest; the others
 * do best with 2^8 points, in two stages. */
uint32_t gl_log_tiled_points(uint32_t log_rows)
{
    if (log_rows <= GL_MAX_LOG_POINTS)
        return log_rows;
    uint32_t earlier_passes = log_rows <= GL_MAX_LOG_POINTS + LOG_STRIDED_POINTS ? 1 : 2;
    uint32_t bits_left = log_rows - earlier_passes * LOG_TWO_STAGES;
    return (uint32_t)gl_min(gl_max(bits_left, LOG_TWO_STAGES), GL_MAX_LOG_POINTS);
}

/* Adds the fewest passes that cover `bits`, as even as they can be. */
static void add_passes(plan *p, uint32_t bits, uint32_t most)
{
    for (uint32_t left = (uint32_t)gl_divide_up(bits, most); left; left--) {
        p->log_points[p->n_passes++] = bits / left;
        bits -= bits / left;
    }
}

static bool is_one_pass(uint32_t log_rows, uint64_t columns, const gl_layout *in,
                        const gl_layout *out)
{
    bool strided = gl_is_row_major(in, columns) || gl_is_row_major(out, columns);
    return log_rows <= (strided ? LOG_STRIDED_POINTS : GL_MAX_LOG_POINTS);
}

/* Two passes of 2^11 points, only a sector abreast, beat three if they write columns, two tiles
 * share a multiprocessor, and the data is too large for the L2 cache. */
static uint32_t log_longest_lines(const gl_cuda *cuda, const gl_transform *t, const gl_layout *last)
{
    constexpr uint32_t LONGER = LOG_STRIDED_POINTS + 1;
    bool writes_columns = !gl_is_row_major(last, t->columns) &&
                          !gl_interleaves_cosets(last, t->columns, t->log_cosets);
    bool suits = writes_columns && t->log_rows > 2 * LOG_STRIDED_POINTS &&
                 t->log_rows <= 2 * LONGER && t->columns << t->log_rows >> LOG_UNCACHED_WORDS &&
                 fits(cuda, gl_stages_of(LONGER, false), LOG_SECTOR_LINES + 1);
    return suits ? LONGER : LOG_STRIDED_POINTS;
}

/* Its longer code takes some microseconds more to start, and the shorter lines gain less from it.
 */
static bool repays_radix_32(const gl_cuda *cuda, uint32_t log_points, uint64_t n_lines)
{
    uint64_t words_each = (n_lines << log_points) / (uint64_t)cuda->properties.multiProcessorCount;
    return words_each >> (LOG_WIDE_WORDS + (log_points < LOG_STRIDED_POINTS)) ||
           cuda->most_lanes == 1;
}

/* A tile is as small as keeps a block's threads busy, so that many blocks share a multiprocessor,
 * but wide enough for strided memory. */
static gl_pass_shape shape_of(const gl_cuda *cuda, uint32_t log_points, bool strided,
                              uint64_t n_lines)
{
    uint32_t log_lines = LOG_TILE - (uint32_t)gl_max(log_points, GL_LOG_RADIX), least = 0;
    if (strided) {
        log_lines =
            (uint32_t)gl_max(log_lines, LOG_SECTOR_LINES + (log_points <= LOG_STRIDED_POINTS));
        least = LOG_SECTOR_LINES;
    }
    uint64_t enough_blocks = (uint64_t)cuda->properties.multiProcessorCount;
    gl_stages stages = gl_stages_of(log_points, repays_radix_32(cuda, log_points, n_lines));
    while (log_lines > least && n_lines >> log_lines < enough_blocks)
        log_lines--;
    while (!fits(cuda, stages, log_lines))
        log_lines--;
    /* Two tasks a thread make for more and smaller blocks, if there are blocks and room enough. */
    bool is_wanted = n_lines >> log_lines >= 4 * enough_blocks || stages.is_wide();
    uint32_t threads = 1u << (log_lines + stages.log_tasks());
    if (threads > LEAST_HALVED_THREADS && is_wanted && fits(cuda, stages, log_lines + 1))
        threads /= 2;
    threads = (uint32_t)gl_min(threads, gl_two_to(gl_log2(gl_most_pass_threads(stages))));
    return {stages, log_lines, (uint32_t)gl_max(threads, GL_WARP)};
}

static plan plan_of(const gl_cuda *cuda, const gl_transform *t)
{
    plan p = {};
    const gl_layout *last = &t->out[t->n_outputs - 1];
    if (t->out[0].order == GL_ROWS_TILED) {
        uint32_t log_tiled = gl_log_tiled_points(t->log_rows);
        add_passes(&p, t->log_rows - log_tiled, LOG_STRIDED_POINTS);
        p.log_points[p.n_passes++] = log_tiled;
    } else if (is_one_pass(t->log_rows, t->columns, &t->in, last)) {
        p.log_points[p.n_passes++] = t->log_rows;
    } else {
        add_passes(&p, t->log_rows, log_longest_lines(cuda, t, last));
    }
    for (uint32_t i = 0; i < p.n_passes; i++) {
        const gl_layout *in = i == 0 ? &t->in : &t->work;
        bool strided =
            i + 1 < p.n_passes || gl_is_row_major(in, t->columns) ||
            gl_is_row_major(last, t->columns) ||
            gl_interleaves_cosets(last, t->columns, t->log_cosets) ||
            (i > 0 && (in->order == GL_ROWS_REVERSED || last->order == GL_ROWS_REVERSED));
        uint64_t n_lines = t->columns << (t->log_rows - p.log_points[i] + t->log_cosets);
        p.shapes[i] = shape_of(cuda, p.log_points[i], strided, n_lines);
    }
    return p;
}

struct shift_job {
    uint64_t shifts[GL_MAX_COSETS];
    uint32_t log_cosets, log_rows, n_passes;
    gl_stages stages[MAX_PASSES];
};

/* Each pass's gl_pass.shift_powers, one after another. */
static __global__ void fill_shift_powers(uint64_t *powers, const __grid_constant__ shift_job job)
{
    uint64_t i = gl_thread_index();
    uint32_t bits_below = job.log_rows;
    for (uint32_t pass = 0; pass < job.n_passes; pass++) {
        uint32_t log_points = job.stages[pass].log_points;
        bits_below -= log_points;
        if (i >> log_points >> job.log_cosets == 0) {
            uint64_t shift = gl_to_montgomery(job.shifts[i >> log_points]);
            uint32_t point = (uint32_t)i & ((1u << log_points) - 1);
            powers[i - point + gl_twist_place(point, job.stages[pass])] =
                gl_power(shift, (uint64_t)point << bits_below);
            return;
        }
        powers += gl_two_to(log_points + job.log_cosets);
        i -= gl_two_to(log_points + job.log_cosets);
    }
}

static goldleaf_status run_passes(gl_cuda *cuda, const gl_transform *t, const plan *p,
                                  const uint64_t *shift_powers, uint64_t *twists)
{
    gl_pass pass = {};
    pass.columns = t->columns;
    pass.log_cosets = t->log_cosets;
    pass.root = t->root;
    pass.shift_powers = shift_powers;
    for (uint32_t i = 0; i < p->n_passes; i++) {
        bool last = i + 1 == p->n_passes;
        pass.shape = p->shapes[i];
        pass.bits_below = t->log_rows - pass.bits_above - pass.shape.stages.log_points;
        pass.in = i == 0 ? t->in : t->work;
        pass.n_outputs = last ? t->n_outputs : 1;
        for (uint32_t k = 0; k < pass.n_outputs; k++)
            pass.out[k] = last ? t->out[k] : t->work;
        pass.twists = i > 0 ? twists : NULL;
        pass.scale = 1;
        /* The twists of a later pass take a factor for nothing. */
        if (last && i > 0 && !t->shifts) {
            pass.scale = t->scale;
        } else if (last) {
            for (uint32_t k = 0; k < pass.n_outputs; k++)
                pass.out[k].factor = gl_mul(pass.out[k].factor, t->scale);
        }
        GL_TRY(gl_cuda_run_pass(cuda, &pass));
        pass.bits_above += pass.shape.stages.log_points;
        if (shift_powers)
            pass.shift_powers += gl_two_to(pass.shape.stages.log_points + t->log_cosets);
    }
    return GOLDLEAF_OK;
}

static goldleaf_status prepare_shifts(gl_cuda *cuda, uint64_t *powers, const gl_transform *t,
                                      const plan *p)
{
    shift_job job = {{}, t->log_cosets, t->log_rows, p->n_passes, {}};
    uint64_t n_powers = 0;
    for (uint32_t i = 0; i < p->n_passes; i++) {
        job.stages[i] = p->shapes[i].stages;
        n_powers += gl_two_to(p->log_points[i] + t->log_cosets);
    }
    for (uint32_t k = 0; k < 1u << t->log_cosets; k++)
        job.shifts[k] = t->shifts[k];
    return gl_cuda_launch(cuda, fill_shift_powers, gl_divide_up(n_powers, 128), 128, 0, powers,
                          job);
}

static uint64_t twist_words(uint32_t log_rows, uint64_t columns, uint32_t log_cosets)
{
    uint32_t log_words = log_rows + log_cosets;
    bool repays = columns >= SHARING_COLUMNS && columns << log_words >> LOG_SHARING_WORDS;
    return repays && log_rows > LOG_STRIDED_POINTS && log_words <= LOG_MOST_TWISTS
               ? gl_two_to(log_words)
               : 0;
}

/* The lines of all passes together have fewer than twice the most points. */
uint64_t gl_table_words(uint32_t log_rows, uint64_t columns, uint32_t log_cosets)
{
    return twist_words(log_rows, columns, log_cosets) +
           gl_two_to((uint32_t)gl_min(log_rows, GL_MAX_LOG_POINTS) + 1 + log_cosets);
}

goldleaf_status gl_cuda_transform(gl_cuda *cuda, const gl_transform *t)
{
    plan p = plan_of(cuda, t);
    uint64_t n_twists = p.n_passes > 1 ? twist_words(t->log_rows, t->columns, t->log_cosets) : 0;
    if (!t->shifts && !n_twists)
        return run_passes(cuda, t, &p, NULL, NULL);

    uint64_t *tables = (uint64_t *)gl_pool_take(
        &cuda->device, gl_table_words(t->log_rows, t->columns, t->log_cosets) * sizeof(uint64_t));
    if (!tables)
        return GOLDLEAF_ERROR_MEMORY;
    uint64_t *powers = t->shifts ? tables + n_twists : NULL;
    goldleaf_status status = powers ? prepare_shifts(cuda, powers, t, &p) : GOLDLEAF_OK;
    if (status == GOLDLEAF_OK)
        status = run_passes(cuda, t, &p, powers, n_twists ? tables : NULL);
    gl_pool_give(&cuda->device, tables);
    return status;
}

uint64_t gl_columns_at_once(uint32_t log_rows, uint64_t columns)
{
    return gl_min(columns, gl_max(gl_two_to(LOG_SCRATCH_WORDS) >> log_rows, GL_BLOCK_COLUMNS));
}

/* A pass can change the layout only where one side has whole lines together: the first when it
 * writes REVERSED columns, and the last when it reads STRAIGHT ones. */
static gl_layout best_work_layout(const gl_transform *t)
{
    bool in_by_rows = gl_is_row_major(&t->in, t->columns);
    bool out_by_rows = gl_is_row_major(&t->out[0], t->columns);
    gl_layout work = gl_columns_layout(NULL, t->log_rows, t->out[0].order);
    if (in_by_rows && out_by_rows) {
        work.row_stride = gl_columns_at_once(t->log_rows, t->columns);
        work.column_stride = 1;
    } else if (in_by_rows || out_by_rows) {
        work.order = in_by_rows ? GL_ROWS_REVERSED : GL_ROWS_STRAIGHT;
    }
    return work;
}

goldleaf_status gl_cuda_transform_columns(gl_cuda *cuda, gl_transform t)
{
    gl_layout in = t.in, out = t.out[0];
    uint64_t columns = t.columns;
    t.work = best_work_layout(&t);
    bool out_serves = t.work.order == out.order &&
                      gl_is_row_major(&t.work, columns) == gl_is_row_major(&out, columns) &&
                      (in.data != out.data || in.order == out.order);
    if (out_serves || is_one_pass(t.log_rows, columns, &in, &out)) {
        t.work = out;
        t.work.factor = 1;
        return gl_cuda_transform(cuda, &t);
    }

    uint64_t step = gl_columns_at_once(t.log_rows, columns);
    t.work.data = (uint64_t *)gl_pool_take(&cuda->device, step * sizeof(uint64_t) << t.log_rows);
    goldleaf_status status = t.work.data ? GOLDLEAF_OK : GOLDLEAF_ERROR_MEMORY;
    for (uint64_t first = 0; first < columns && status == GOLDLEAF_OK; first += step) {
        t.in = gl_from_column(in, first);
        t.out[0] = gl_from_column(out, first);
        t.columns = gl_min(step, columns - first);
        status = gl_cuda_transform(cuda, &t);
    }
    gl_pool_give(&cuda->device, t.work.data);
    return status;
}
