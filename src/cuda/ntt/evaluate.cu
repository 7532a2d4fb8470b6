/* The unit of LDE and commit, and its best size. */
#include "cuda/hash/operations.cuh"
#include "cuda/ntt/ntt.cuh"

#define LOG_TILE_WORDS 28
#define SECTOR_COSETS 8
#define UPLOAD_GROUPS 8
#define LEAST_RUN_COLUMNS 32
#define LOG_LEAST_UPLOAD_WORDS 19
#define LOG_GROUPED_BLAKE3_ROWS 10

static goldleaf_status extend(gl_cuda *cuda, const gl_coset_job *job)
{
    gl_transform t = {};
    t.in = gl_columns_layout((uint64_t *)job->coefficients, job->log_rows, GL_ROWS_STRAIGHT);
    t.in.column_stride = gl_max(job->coefficient_stride, t.in.column_stride);
    t.work = gl_columns_layout(job->tile, job->log_rows, GL_ROWS_STRAIGHT);
    t.work.coset_stride = gl_two_to(job->log_rows);
    t.work.column_stride = job->tile_cosets << job->log_rows;
    if (job->keep_tile || job->absorb) {
        t.out[0] = t.work;
        t.out[t.n_outputs++].order = GL_ROWS_TILED;
    }
    const goldleaf_matrix *values = &job->values;
    if (values->rows) {
        GL_TRY(gl_cuda_check_address(cuda, values->data));
        t.out[t.n_outputs++] = {values->data,
                                job->value_map.row_step * values->row_stride,
                                values->column_stride,
                                job->value_map.coset_step * values->row_stride,
                                job->value_map.reversed ? GL_ROWS_STRAIGHT : GL_ROWS_REVERSED,
                                gl_form_factor(values->form, GOLDLEAF_FORM_PLAIN)};
    }
    t.columns = job->columns;
    t.log_rows = job->log_rows;
    t.log_cosets = gl_log2(job->n_cosets);
    t.root = job->root;
    t.scale = 1;
    t.shifts = job->shifts;
    return t.n_outputs ? gl_cuda_transform(cuda, &t) : GOLDLEAF_OK;
}

goldleaf_status gl_cuda_evaluate(gl_device *device, const gl_coset_job *job)
{
    gl_cuda *cuda = gl_cuda_of(device);
    gl_phase outer = cuda->phase;
    cuda->phase = GL_PHASE_EXTEND;
    goldleaf_status status = extend(cuda, job);
    if (status == GOLDLEAF_OK && job->absorb) {
        goldleaf_matrix tile = {};
        tile.data = job->tile;
        tile.rows = (uint64_t)job->n_cosets << job->log_rows;
        tile.columns = job->columns;
        tile.row_stride = 1;
        tile.column_stride = job->tile_cosets << job->log_rows;
        gl_tile_order order = {job->log_rows, gl_log_tiled_points(job->log_rows), job->leaf_map};
        cuda->phase = GL_PHASE_HASH;
        status = gl_cuda_hash_rows(cuda, job->leaves, tile, job->absorb, &order);
    } else if (status == GOLDLEAF_OK) {
        status = gl_cuda_poll(cuda, 1);
    }
    cuda->phase = outer;
    return status;
}

uint64_t gl_cuda_tile_position(const gl_device *, uint32_t log_rows, uint64_t point)
{
    uint32_t log_points = gl_log_tiled_points(log_rows);
    uint32_t log_lines = log_rows - log_points;
    return gl_reverse_bits(point, log_lines) << log_points | point >> log_lines;
}

uint64_t gl_cuda_scratch_bytes(const gl_device *, uint32_t log_rows, gl_job_size size)
{
    uint64_t work = gl_columns_at_once(log_rows, size.columns) << log_rows;
    /* A smaller job may have a table where this one has none. */
    uint64_t tables = 0;
    for (uint32_t log_cosets = 0; size.n_cosets >> log_cosets; log_cosets++)
        tables = gl_max(tables, gl_table_words(log_rows, size.columns, log_cosets));
    return (work + tables) * sizeof(uint64_t) + GL_SLOT_BYTES + GL_N_TABLES * sizeof(gl_twiddles);
}

/* Whole rows spare the hash states, and let a row-major output be written in long runs. Only an
 * upload is better in narrow groups, each with all its cosets to hide the next. */
gl_job_size gl_cuda_best_job_size(const gl_device *, const gl_workload *workload)
{
    /* Columns times cosets. A tile that is kept takes no more memory for being larger. */
    uint64_t room = gl_two_to(LOG_TILE_WORDS + workload->keeps_tiles) >> workload->log_rows;
    uint64_t most_cosets = gl_min(workload->n_cosets, GL_MAX_COSETS);
    uint64_t columns = room;
    /* In natural order the cosets interleave, and a column needs several to fill its sectors. */
    uint64_t least_cosets = workload->writes_values ? gl_min(most_cosets, SECTOR_COSETS) : 1;
    columns /= least_cosets;
    /* Only whole rows are hashed by chunks, which for so few saves more than the upload takes. */
    bool is_short = workload->hashed && workload->hash == GOLDLEAF_HASH_BLAKE3 &&
                    workload->log_rows < LOG_GROUPED_BLAKE3_ROWS;
    if (workload->uploads && !is_short) {
        uint64_t least = gl_two_to(LOG_LEAST_UPLOAD_WORDS) >> workload->log_rows;
        /* The host packs short runs of a row slowly, which only a slow hash hides. */
        if (workload->uploads_rows && (!workload->hashed || workload->hash == GOLDLEAF_HASH_BLAKE3))
            least = gl_max(least, LEAST_RUN_COLUMNS);
        columns = gl_min(gl_max(workload->columns / UPLOAD_GROUPS, least), room / most_cosets);
    }
    columns = gl_min(gl_round_up(gl_max(columns, 1), GL_BLOCK_COLUMNS), workload->columns);
    uint64_t n_cosets = gl_two_to(gl_log2(gl_max(room / columns, least_cosets)));
    return {columns, (uint32_t)gl_min(n_cosets, most_cosets)};
}
