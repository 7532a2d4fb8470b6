/* The second sweep of four_step.h: from `work`, through n2-point transforms, to the hash and to the
 * output's layout. */
#include "cpu/hash/hash.h"
#include "cpu/lanes/twiddled.h"
#include "cpu/ntt/kernels/twists.h"
#include "os/os.h"

/* The most columns of a row that are streamed together. */
#define STREAMED_COLUMNS 64
#define RUN_POSITIONS 4

/* A task, at one group of its columns. */
typedef struct band {
    uint64_t task, coset, k1;
    uint64_t column, n_columns, end; /* the last is that of the task's columns */
    uint64_t n2;
    gl_lanes *strips; /* in the worker's scratch, or in the tile if that is kept */
    uint64_t apart;   /* vectors from one strip to the next */
} band;

/* The value in `lane` of a strip's vector `position` belongs in row lanes[lane] + row_of(position).
 */
typedef struct row_finder {
    uint64_t lanes[GL_LANES];
    const uint32_t *reversed; /* NULL if the rows are bit-reversed, as the positions are */
    uint64_t step, row_stride;
} row_finder;

static row_finder find_rows(const gl_four_step *job, band at, gl_row_map map, uint64_t row_stride)
{
    bool reversed = map.reversed;
    row_finder rows = {.reversed = reversed ? NULL : job->second->reversed,
                       .step = map.row_step * row_stride << (reversed ? 0 : job->first->log_size),
                       .row_stride = row_stride};
    for (unsigned lane = 0; lane < GL_LANES; lane++) {
        uint64_t point = reversed ? job->first->reversed[at.k1 + lane] * at.n2 : at.k1 + lane;
        rows.lanes[lane] = (at.coset * map.coset_step + point * map.row_step) * row_stride;
    }
    return rows;
}

GL_INLINE uint64_t row_of(const row_finder *rows, uint64_t position)
{
    return (rows->reversed ? rows->reversed[position] : position) * rows->step;
}

static bool writes_rows(const goldleaf_matrix *out)
{
    return out->column_stride == 1 && out->row_stride > 1;
}

/* Only whole lines may bypass the cache. */
static bool streams_rows(const gl_four_step *job, band at)
{
    const goldleaf_matrix *out = &job->cosets->values;
    return job->streams_values && at.n_columns % GL_LINE_WORDS == 0 &&
           out->row_stride % GL_LINE_WORDS == 0 && gl_starts_a_line(gl_element(out, 0, at.column));
}

static bool streams_column(const gl_four_step *job, const uint64_t *first)
{
    return job->streams_values && GL_LANES == GL_LINE_WORDS && gl_starts_a_line(first) &&
           job->cosets->values.row_stride * job->cosets->value_map.row_step == 1;
}

GL_INLINE bool rows_collide(const row_finder *rows, band at)
{
    return rows->reversed && gl_runs_collide(at.n2, rows->step, rows->row_stride);
}

/* A vector of each of up to GL_STRIPS strips, `apart` from each other, into a row for each lane. */
GL_INLINE void write_square(uint64_t *words, const row_finder *rows, const gl_lanes *vectors,
                            uint64_t apart, uint64_t n_columns, bool streams, bool to_montgomery)
{
    gl_lanes x[GL_STRIPS];
    GL_UNROLL
    for (unsigned c = 0; c < GL_STRIPS; c++) {
        x[c] = vectors[(c < n_columns ? c : 0) * apart];
        x[c] = to_montgomery ? gl_lanes_to_montgomery(x[c]) : x[c];
    }
    GL_UNROLL
    for (unsigned c = 0; c < GL_STRIPS; c += GL_LANES)
        if (c < n_columns)
            gl_lanes_transpose(x + c);
    GL_UNROLL
    for (unsigned i = 0; i < GL_STRIPS; i++) {
        unsigned lane = i / (GL_STRIPS / GL_LANES), c = i % (GL_STRIPS / GL_LANES) * GL_LANES;
        if (c + GL_LANES <= n_columns)
            gl_put(words + rows->lanes[lane] + c, x[c + lane], streams);
        else if (c < n_columns)
            gl_lanes_store_some(words + rows->lanes[lane] + c, x[c + lane], n_columns - c);
    }
}

GL_INLINE void write_to_rows(uint64_t *corner, band at, row_finder rows)
{
    const bool prefetches = rows_collide(&rows, at);
    for (uint64_t position = 0; position < at.n2; position++) {
        if (prefetches && position + GL_RUNS_AHEAD < at.n2)
            gl_prefetch_rows(corner + row_of(&rows, position + GL_RUNS_AHEAD), rows.lanes, GL_LANES,
                             at.n_columns);
        write_square(corner + row_of(&rows, position), &rows, at.strips + position, at.apart,
                     at.n_columns, false, false);
    }
}

/* Any number of whole lines of each row. Strips that waited in the tile may have left the caches,
 * where they all share the same sets, so each is read for a run of positions at a time. */
GL_INLINE void stream_to_rows(uint64_t *corner, band at, row_finder rows, bool to_montgomery)
{
    const uint64_t run = gl_min(RUN_POSITIONS, at.n2);
    for (uint64_t first = 0; first < at.n2; first += run)
        for (uint64_t c = 0; c < at.n_columns; c += GL_STRIPS) {
            const gl_lanes *strips = at.strips + c * at.apart;
            const gl_lanes *next =
                c + GL_STRIPS < at.n_columns ? strips + GL_STRIPS * at.apart : at.strips + run;
            for (uint64_t position = first; position < first + run; position++) {
                GL_UNROLL
                for (unsigned i = 0; i < GL_STRIPS; i++)
                    __builtin_prefetch(next + i * at.apart + position);
                write_square(corner + row_of(&rows, position) + c, &rows, strips + position,
                             at.apart, GL_STRIPS, true, to_montgomery);
            }
        }
}

static void write_to_column(uint64_t *top, const gl_lanes *strip, const gl_four_step *job, band at,
                            const row_finder *rows)
{
    const gl_coset_job *cosets = job->cosets;
    bool packed = cosets->values.row_stride == 1 && cosets->value_map.row_step == 1;
    bool streams = streams_column(job, top + rows->lanes[0]);
    if (packed && !cosets->value_map.reversed) {
        for (uint64_t position = 0; position < at.n2; position++)
            gl_put(top + rows->lanes[0] + row_of(rows, position), strip[position], streams);
    } else if (packed) {
        for (uint64_t position = 0; position < at.n2; position += GL_LANES) {
            gl_lanes x[GL_LANES];
            memcpy(x, strip + position, sizeof x);
            gl_lanes_transpose(x);
            GL_UNROLL
            for (unsigned lane = 0; lane < GL_LANES; lane++)
                gl_put(top + rows->lanes[lane] + position, x[lane], streams);
        }
    } else {
        const uint64_t *words = (const uint64_t *)strip;
        for (uint64_t position = 0; position < at.n2; position++)
            for (unsigned lane = 0; lane < GL_LANES; lane++)
                top[rows->lanes[lane] + row_of(rows, position)] = *words++;
    }
}

/* Returns the band with its scaled values in `scratch`, so that a tile that is kept stays plain. */
static band scale_output(const gl_four_step *job, band at, gl_lanes *scratch)
{
    gl_lanes factor =
        gl_lanes_powers(gl_mul(job->out_scale, gl_pow(job->out_ratio, at.k1)), job->out_ratio);
    gl_lanes ratio = gl_lanes_splat(gl_pow(job->out_ratio, gl_two_to(job->first->log_size)));
    for (uint64_t k2 = 0; k2 < at.n2; k2++, factor = gl_lanes_mul_lazy(factor, ratio))
        for (uint64_t c = 0; c < at.n_columns; c++) {
            uint64_t position = job->second->reversed[k2];
            scratch[c * (at.n2 + 1) + position] =
                gl_lanes_mul(at.strips[c * at.apart + position], factor);
        }
    at.strips = scratch;
    at.apart = at.n2 + 1;
    return at;
}

static void write_values(const gl_four_step *job, band at, gl_lanes *scratch)
{
    const goldleaf_matrix *out = &job->cosets->values;
    const bool streams = writes_rows(out) && streams_rows(job, at);
    const bool converts = streams && job->out_ratio == 1 && job->out_scale == GL_TO_MONTGOMERY;
    if (!converts && (job->out_scale != 1 || job->out_ratio != 1))
        at = scale_output(job, at, scratch);
    row_finder rows = find_rows(job, at, job->cosets->value_map, out->row_stride);
    if (converts)
        stream_to_rows(gl_element(out, 0, at.column), at, rows, true);
    else if (streams)
        stream_to_rows(gl_element(out, 0, at.column), at, rows, false);
    else if (writes_rows(out))
        write_to_rows(gl_element(out, 0, at.column), at, rows);
    else
        for (uint64_t c = 0; c < at.n_columns; c++)
            write_to_column(gl_element(out, 0, at.column + c), at.strips + c * at.apart, job, at,
                            &rows);
}

/* `spare` has room for a digest and a state for each of the band's rows. */
static void hash_band(const gl_four_step *job, band at, uint64_t *spare)
{
    const gl_coset_job *cosets = job->cosets;
    uint64_t n_rows = at.n2 * GL_LANES;
    uint64_t first_row = (at.coset << cosets->log_rows) + at.k1 * at.n2;
    goldleaf_digest *digests = (goldleaf_digest *)spare;
    gl_absorb step = *cosets->absorb;
    step.first_column += at.column;
    if (!step.states && step.width > GL_STRIPS) {
        step.state_stride = gl_round_up(n_rows, GL_BLOCK_ROWS);
        step.states = spare + 4 * step.state_stride;
        first_row = 0;
    }
    gl_cpu_absorb_tile(job->cpu, digests, (const uint64_t *)at.strips, at.apart * GL_LANES,
                       at.n_columns, first_row, n_rows, &step);
    if (step.first_column + at.n_columns < step.width)
        return;

    row_finder rows = find_rows(job, at, cosets->leaf_map, 1);
    for (uint64_t position = 0; position < at.n2; position++)
        for (unsigned lane = 0; lane < GL_LANES; lane++)
            cosets->leaves[rows.lanes[lane] + row_of(&rows, position)] = *digests++;
}

/* Tasks go through the cosets, then the bands, and then the runs of columns. */
static band find_band(const gl_four_step *job, uint64_t task)
{
    uint64_t number = task % job->n_bands, column = task / job->n_bands * job->band_columns;
    return (band){.task = task,
                  .coset = number % job->cosets->n_cosets,
                  .k1 = number / job->cosets->n_cosets * GL_LANES * job->task_bands,
                  .column = column,
                  .end = gl_min(column + job->band_columns, job->cosets->columns),
                  .n2 = gl_two_to(job->second->log_size)};
}

static gl_lanes *band_work(const gl_four_step *job, band at, uint64_t c)
{
    return gl_work_column(job, at.column + c, at.coset) + at.k1 / GL_LANES * at.n2;
}

static gl_lookahead lines_of_work(const gl_lanes *work, band at)
{
    uint64_t run = (uint64_t)GL_LINE_WORDS * GL_LINE_WORDS;
    return (gl_lookahead){(const uint64_t *)work, GL_LANES * at.n2 / run, run, GL_LINE_WORDS,
                          GL_LINE_WORDS};
}

/* The work of the column after c, or the first of the task that this thread is likely to take next.
 */
static gl_lookahead work_ahead(const gl_four_step *job, band at, uint64_t c)
{
    bool is_last = at.column + ++c == at.end;
    if (!job->prefetches || (is_last && at.task + job->n_threads >= job->n_band_tasks))
        return (gl_lookahead){0};
    return lines_of_work(is_last ? band_work(job, find_band(job, at.task + job->n_threads), 0)
                                 : band_work(job, at, c),
                         at);
}

/* Strip c's share of the lines that write_values() will have to read before it writes them. */
static gl_lookahead values_ahead(const gl_four_step *job, band at, uint64_t c)
{
    const gl_coset_job *cosets = job->cosets;
    const goldleaf_matrix *out = &cosets->values;
    if (!job->prefetches || out->rows == 0)
        return (gl_lookahead){0};
    row_finder rows = find_rows(job, at, cosets->value_map, out->row_stride);
    bool by_rows = writes_rows(out);
    const uint64_t *corner = gl_element(out, 0, at.column + (by_rows ? 0 : c)) + rows.lanes[0];
    if (by_rows ? streams_rows(job, at) || rows_collide(&rows, at) : streams_column(job, corner))
        return (gl_lookahead){0};

    /* Either way the lanes are evenly spaced, though not in order if they are bit-reversed. */
    uint64_t width = by_rows ? at.n_columns : 1;
    uint64_t lane_step = cosets->value_map.row_step * out->row_stride
                         << (cosets->value_map.reversed ? cosets->log_rows - GL_LOG_LANES : 0);
    gl_lookahead lines = cosets->value_map.reversed
                             ? gl_lines_of(corner, GL_LANES, lane_step, at.n2, rows.step, width)
                             : gl_lines_of(corner, at.n2, rows.step, GL_LANES, lane_step, width);
    if (cosets->value_map.reversed)
        lines = (gl_lookahead){lines.start, lines.n_lines, lines.line_stride, GL_LANES, lane_step};
    return by_rows ? gl_part_of(lines, c, at.n_columns) : lines;
}

static gl_strip strip_of(const gl_four_step *job, band at, uint64_t c, gl_lanes *out)
{
    return (gl_strip){.out = out,
                      .in = (uint64_t *)band_work(job, at, c),
                      .in_step = GL_LANES,
                      .finish = GL_FINISH_CANONICAL};
}

static void transform_strips(const gl_four_step *job, band at, gl_factors factors)
{
    for (uint64_t c = 0; c < at.n_columns; c++) {
        gl_strip strip = strip_of(job, at, c, at.strips + c * at.apart);
        gl_lookahead ahead[] = {work_ahead(job, at, c), values_ahead(job, at, c)};
        GL_KERNELS(gl_run_passes)(&strip, job->second, factors, ahead);
    }
}

/* Two strips take turns, so that a streamed column can leave during the next one's passes. */
static void transform_to_columns(const gl_four_step *job, band task, gl_stored_twist *twists)
{
    const gl_coset_job *cosets = job->cosets;
    uint64_t step = gl_two_to(job->first->log_size), turn = 0;
    gl_backlog backlog = {0};
    for (uint64_t left = job->task_bands; left-- > 0; task.k1 += GL_LANES) {
        gl_factors factors = gl_make_twists(twists, job, task.coset, task.k1);
        uint64_t row = task.coset * cosets->value_map.coset_step + task.k1;
        for (band at = task; at.column < at.end; at.column++) {
            gl_strip strip = strip_of(job, at, 0, at.strips + turn++ % 2 * at.apart);
            uint64_t *top = gl_element(&cosets->values, row, at.column);
            bool streams = streams_column(job, top), ends_band = at.column + 1 == at.end;
            strip.backlog = backlog;
            if (streams && (left > 0 || !ends_band)) {
                backlog = (gl_backlog){{strip.out}, top, step};
            } else {
                backlog = (gl_backlog){0};
                strip.natural = top;
                strip.natural_step = step;
                strip.finish = streams ? GL_FINISH_STREAMED : GL_FINISH_CANONICAL;
            }
            gl_lookahead ahead[] = {left > 0 && ends_band
                                        ? lines_of_work(band_work(job, task, 0) + at.n2, at)
                                        : work_ahead(job, at, 0),
                                    values_ahead(job, at, 0)};
            GL_KERNELS(gl_run_passes)(&strip, job->second, factors, ahead);
        }
    }
}

/* The same where two bands make a line. The first band of some columns waits in the strips for the
 * second, which takes turns in two more. */
static void transform_in_pairs(const gl_four_step *job, band at, gl_stored_twist *twists)
{
    const gl_coset_job *cosets = job->cosets;
    uint64_t row = at.coset * cosets->value_map.coset_step + at.k1;
    uint64_t step = gl_two_to(job->first->log_size);
    gl_backlog backlog = {0};
    for (; at.column < at.end; at.column += GL_STRIPS) {
        band sides[] = {at, at};
        sides[1].k1 += GL_LANES;
        uint64_t n_columns = gl_min(GL_STRIPS, at.end - at.column);
        for (uint64_t side = 0; side < 2; side++) {
            gl_factors factors = gl_make_twists(twists, job, at.coset, sides[side].k1);
            for (uint64_t c = 0; c < n_columns; c++) {
                gl_lanes *first = at.strips + (2 + c) * at.apart;
                gl_strip strip =
                    strip_of(job, sides[side], c, side ? at.strips + c % 2 * at.apart : first);
                strip.backlog = backlog;
                gl_lookahead ahead[GL_LOOKAHEADS] = {
                    c + 1 < n_columns ? work_ahead(job, sides[side], c)
                    : side == 0       ? lines_of_work(band_work(job, sides[1], 0), at)
                                      : work_ahead(job, at, c)};
                GL_KERNELS(gl_run_passes)(&strip, job->second, factors, ahead);
                backlog = (gl_backlog){{side ? first : NULL, strip.out},
                                       gl_element(&cosets->values, row, at.column + c),
                                       step};
            }
        }
    }
    gl_stream_backlog(&backlog, job->second->reversed, at.n2);
}

/* Streamed rows wait in the tile until several of their lines are ready: see gl_backlog. */
static uint64_t columns_to_write_at_once(const gl_four_step *job, band at)
{
    at.n_columns = at.end - at.column;
    bool waits = job->cosets->values.rows && writes_rows(&job->cosets->values) &&
                 streams_rows(job, at) && job->out_ratio == 1;
    return waits && at.n_columns > GL_STRIPS ? STREAMED_COLUMNS : GL_STRIPS;
}

static void transform_and_use(const gl_four_step *job, band at, gl_stored_twist *twists,
                              uint32_t worker)
{
    const gl_coset_job *cosets = job->cosets;
    uint64_t *spare =
        (uint64_t *)at.strips + gl_band_words(&GL_KERNELS(gl_four_step), at.n2, cosets->columns);
    gl_factors factors =
        job->is_transformed ? (gl_factors){0} : gl_make_twists(twists, job, at.coset, at.k1);
    const uint64_t first_column = at.column, run_columns = columns_to_write_at_once(job, at);
    band run = at;
    for (; at.column < at.end; at.column += GL_STRIPS) {
        at.n_columns = gl_min(GL_STRIPS, at.end - at.column);
        if (cosets->keep_tile || run_columns > GL_STRIPS) {
            at.strips = band_work(job, at, 0);
            at.apart = (cosets->tile_cosets << cosets->log_rows) / GL_LANES;
        }
        if (!job->is_transformed)
            transform_strips(job, at, factors);
        if (cosets->absorb) {
            double start = gl_os_seconds();
            hash_band(job, at, spare);
            job->seconds[worker][0] += gl_os_seconds() - start;
        }
        if ((at.column - first_column) % run_columns == 0)
            run = at;
        run.n_columns = at.column + at.n_columns - run.column;
        bool ends_run = run.n_columns == run_columns || at.column + GL_STRIPS >= at.end;
        if (cosets->values.rows && ends_run)
            write_values(job, run, gl_worker_strips(job, worker));
    }
}

static void second_sweep(const void *untyped, uint64_t index, uint32_t worker)
{
    const gl_four_step *job = untyped;
    band at = find_band(job, index);
    at.strips = gl_worker_strips(job, worker);
    at.apart = at.n2 + 1;
    uint64_t n_strips = gl_band_strips(GL_LOG_LANES, job->cosets->columns);
    gl_stored_twist *twists = (gl_stored_twist *)(at.strips + n_strips * at.apart);
    if (GL_LOG_LANES == GL_LOG_PAIRED_LANES && job->task_bands > 1)
        transform_in_pairs(job, at, twists);
    else if (job->passes_write_values)
        transform_to_columns(job, at, twists);
    else
        transform_and_use(job, at, twists, worker);
    gl_lanes_stream_fence();
}

const gl_four_step_kernels GL_KERNELS(gl_four_step) = {GL_LOG_LANES, GL_STORED_PIECES,
                                                       GL_KERNELS(gl_fill_factors),
                                                       GL_KERNELS(gl_first_sweep), second_sweep};
