/* The two sweeps of four_step.h. A *strip* is the array of vectors of one small transform. */
#include "cpu/four_step.h"

#include "cpu/kernels/passes.h"
#include "math/bits.h"
#include "os.h"

#define PREFETCH_ROWS 8

static gl_lanes *work_column(const gl_four_step *job, uint64_t column, uint64_t coset)
{
    const gl_coset_job *cosets = job->cosets;
    return (gl_lanes *)(cosets->tile +
                        ((column * cosets->tile_cosets + coset) << cosets->log_rows));
}

/* A task of the first sweep. Its strip v * n_columns + c has vector v of column c. */
typedef struct patch {
    uint64_t column, n_columns;
    uint64_t j2, n_vectors;
} patch;

static void gather_from_column(gl_lanes *strips, const gl_four_step *job, patch at)
{
    uint64_t n1 = gl_two_to(job->first->log_size), n2 = gl_two_to(job->second->log_size);
    const uint64_t *words = gl_element(&job->in, at.j2, at.column);
    for (uint64_t j1 = 0; j1 < n1; j1++, words += n2)
        for (uint64_t v = 0; v < at.n_vectors; v++) {
            __builtin_prefetch(words + PREFETCH_ROWS * n2 + v * GL_LANES);
            strips[v * (n1 + 1) + j1] = gl_lanes_canonical(gl_lanes_load(words + v * GL_LANES));
        }
}

static uint64_t input_row(const gl_four_step *job, uint64_t j1, uint64_t j2)
{
    return job->in_reversed ? ((uint64_t)job->second->reversed[j2] << job->first->log_size) +
                                  job->first->reversed[j1]
                            : (j1 << job->second->log_size) + j2;
}

static void gather_from_rows(gl_lanes *strips, const gl_four_step *job, patch at)
{
    uint64_t n1 = gl_two_to(job->first->log_size), row_stride = job->in.row_stride;
    const uint64_t *corner = gl_element(&job->in, 0, at.column);
    uint64_t ahead = (row_stride << job->second->log_size) * 2;
    for (uint64_t j1 = 0; j1 < n1; j1++)
        for (uint64_t v = 0; v < at.n_vectors; v++)
            for (uint64_t first = 0; first < at.n_columns; first += GL_LANES) {
                uint64_t count = gl_min(GL_LANES, at.n_columns - first);
                gl_lanes x[GL_LANES];
                GL_UNROLL
                for (unsigned lane = 0; lane < GL_LANES; lane++) {
                    const uint64_t *words =
                        corner + input_row(job, j1, at.j2 + v * GL_LANES + lane) * row_stride +
                        first;
                    __builtin_prefetch(words + ahead);
                    x[lane] = gl_lanes_load_some(words, count);
                }
                gl_lanes_transpose(x);
                GL_UNROLL
                for (unsigned c = 0; c < GL_LANES; c++)
                    if (c < count)
                        strips[(v * at.n_columns + first + c) * (n1 + 1) + j1] =
                            gl_lanes_canonical(x[c]);
            }
}

static void gather_words(gl_lanes *strips, const gl_four_step *job, patch at)
{
    uint64_t n1 = gl_two_to(job->first->log_size);
    const uint64_t *top = gl_element(&job->in, 0, at.column);
    for (uint64_t v = 0; v < at.n_vectors; v++)
        for (uint64_t j1 = 0; j1 < n1; j1++) {
            uint64_t *words = (uint64_t *)&strips[v * (n1 + 1) + j1];
            for (unsigned lane = 0; lane < GL_LANES; lane++)
                words[lane] = gl_canonical(
                    top[input_row(job, j1, at.j2 + v * GL_LANES + lane) * job->in.row_stride]);
        }
}

static void transpose_to_work(gl_lanes *column, const gl_lanes *strip, const gl_four_step *job,
                              uint64_t j2)
{
    uint64_t n1 = gl_two_to(job->first->log_size), n2 = gl_two_to(job->second->log_size);
    gl_lanes *out = column + j2;
    for (uint64_t k1 = 0; k1 < n1; k1 += GL_LANES, out += n2) {
        gl_lanes x[GL_LANES];
        GL_UNROLL
        for (unsigned lane = 0; lane < GL_LANES; lane++)
            x[lane] = strip[job->first->reversed[k1 + lane]];
        gl_lanes_transpose(x);
        GL_UNROLL
        for (unsigned lane = 0; lane < GL_LANES; lane++)
            out[lane] = x[lane];
    }
}

static void first_sweep(const void *untyped, uint64_t index, uint32_t worker)
{
    const gl_four_step *job = untyped;
    uint64_t n1 = gl_two_to(job->first->log_size), n2 = gl_two_to(job->second->log_size);
    uint64_t patches_per_column = n2 / (job->strip_vectors * GL_LANES);
    patch at = {.column = index / patches_per_column * job->strip_columns,
                .j2 = index % patches_per_column * job->strip_vectors * GL_LANES,
                .n_vectors = job->strip_vectors};
    at.n_columns = gl_min(job->strip_columns, job->in.columns - at.column);

    /* Strips lie one vector further apart than they are long, to spread them over cache sets. */
    gl_lanes *strips = (gl_lanes *)(job->scratch + worker * job->scratch_words);
    gl_lanes *values = strips + GL_STRIPS * (n1 + 1);
    if (job->strip_columns > 1)
        gather_from_rows(strips, job, at);
    else if (job->in.row_stride == 1 && !job->in_reversed)
        gather_from_column(strips, job, at);
    else
        gather_words(strips, job, at);

    for (uint64_t coset = 0; coset < job->cosets->n_cosets; coset++)
        for (uint64_t strip = 0; strip < at.n_vectors * at.n_columns; strip++) {
            GL_KERNELS(gl_run_passes)
            (values, strips + strip * (n1 + 1), job->first,
             job->shifted ? job->shifted + coset * n1 : NULL, NULL);
            transpose_to_work(work_column(job, at.column + strip % at.n_columns, coset), values,
                              job, at.j2 + strip / at.n_columns * GL_LANES);
        }
}

/* A task of the second sweep, at one group of its columns. */
typedef struct band {
    uint64_t coset, k1;
    uint64_t column, n_columns;
    uint64_t n2;
    gl_lanes *strips; /* n2 + 1 vectors apart */
} band;

/* twists[j2] = scale * (shift * root^k1)^j2, in independent chains that hide the latency. */
static void fill_twists(gl_twist *twists, const gl_four_step *job, band at)
{
    const gl_coset_job *cosets = job->cosets;
    gl_lanes ratio = gl_lanes_powers(gl_mul(cosets->shifts[at.coset], gl_pow(cosets->root, at.k1)),
                                     cosets->root);
    gl_twiddle one = gl_twiddle_of(1);
    gl_lanes for_low = gl_lanes_splat(gl_mul(one.for_low, job->scale));
    twists[0] = (gl_twist){for_low, gl_lanes_from_montgomery(for_low)};
    for (uint64_t chains = 1, j2 = 1; j2 < at.n2; chains *= 2, ratio = gl_lanes_mul(ratio, ratio)) {
        gl_lanes ratio_for_low = gl_lanes_mul(ratio, gl_lanes_splat(one.for_low));
        gl_lanes_twiddle step =
            gl_twiddle_from_lanes(ratio_for_low, gl_lanes_from_montgomery(ratio_for_low));
        for (uint64_t end = chains < 16 ? 2 * chains : at.n2; j2 < end; j2++) {
            /* for_high = for_low * -2^32 = for_low * 2^-64. */
            for_low = gl_twiddled(twists[j2 - chains].for_low, step);
            twists[j2] = (gl_twist){for_low, gl_lanes_from_montgomery(for_low)};
        }
    }
}

/* The value in `lane` of a strip's vector `position` belongs in row lanes[lane] + row_of(position).
 */
typedef struct row_finder {
    uint64_t lanes[GL_LANES];
    const uint32_t *reversed; /* NULL if the rows are bit-reversed, as the positions are */
    uint64_t step;
} row_finder;

static row_finder find_rows(const gl_four_step *job, band at, gl_row_map map, uint64_t row_stride)
{
    bool reversed = job->cosets->bit_reversed;
    row_finder rows = {.reversed = reversed ? NULL : job->second->reversed,
                       .step = map.row_step * row_stride << (reversed ? 0 : job->first->log_size)};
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

GL_INLINE void put(uint64_t *words, gl_lanes x, bool streams)
{
    if (streams)
        gl_lanes_stream(words, x);
    else
        gl_lanes_store(words, x);
}

static bool on_a_line(const uint64_t *words)
{
    return (uintptr_t)words % 64 == 0;
}

static void write_to_rows(const gl_four_step *job, band at, const row_finder *rows)
{
    const goldleaf_matrix *out = &job->cosets->values;
    uint64_t *corner = gl_element(out, 0, at.column);
    bool streams = job->streams && on_a_line(corner) && out->row_stride % 8 == 0 &&
                   at.n_columns % 8 == 0 && GL_LANES == 8;
    for (uint64_t position = 0; position < at.n2; position++) {
        uint64_t *words = corner + row_of(rows, position);
        uint64_t *later = corner + row_of(rows, (position + 2) & (at.n2 - 1));
        for (uint64_t first = 0; first < at.n_columns; first += GL_LANES) {
            uint64_t count = gl_min(GL_LANES, at.n_columns - first);
            gl_lanes x[GL_LANES];
            GL_UNROLL
            for (unsigned c = 0; c < GL_LANES; c++)
                x[c] = at.strips[(first + (c < count ? c : 0)) * (at.n2 + 1) + position];
            gl_lanes_transpose(x);
            GL_UNROLL
            for (unsigned lane = 0; lane < GL_LANES; lane++) {
                if (!streams)
                    __builtin_prefetch(later + rows->lanes[lane] + first + count - 1, 1);
                if (count == GL_LANES)
                    put(words + rows->lanes[lane] + first, x[lane], streams);
                else
                    gl_lanes_store_some(words + rows->lanes[lane] + first, x[lane], count);
            }
        }
    }
}

static void write_to_column(uint64_t *top, const gl_lanes *strip, const gl_four_step *job, band at,
                            const row_finder *rows)
{
    const gl_coset_job *cosets = job->cosets;
    bool packed = cosets->values.row_stride == 1 && cosets->value_map.row_step == 1;
    bool streams = job->streams && on_a_line(top + rows->lanes[0]) && GL_LANES == 8;
    if (packed && !cosets->bit_reversed) {
        for (uint64_t position = 0; position < at.n2; position++)
            put(top + rows->lanes[0] + row_of(rows, position), strip[position], streams);
    } else if (packed) {
        for (uint64_t position = 0; position < at.n2; position += GL_LANES) {
            gl_lanes x[GL_LANES];
            memcpy(x, strip + position, sizeof x);
            gl_lanes_transpose(x);
            GL_UNROLL
            for (unsigned lane = 0; lane < GL_LANES; lane++)
                put(top + rows->lanes[lane] + position, x[lane], streams);
        }
    } else {
        const uint64_t *words = (const uint64_t *)strip;
        for (uint64_t position = 0; position < at.n2; position++)
            for (unsigned lane = 0; lane < GL_LANES; lane++)
                top[rows->lanes[lane] + row_of(rows, position)] = *words++;
    }
}

static void scale_output(const gl_four_step *job, band at)
{
    gl_lanes factor =
        gl_lanes_powers(gl_mul(job->out_scale, gl_pow(job->out_ratio, at.k1)), job->out_ratio);
    gl_lanes ratio = gl_lanes_splat(gl_pow(job->out_ratio, gl_two_to(job->first->log_size)));
    for (uint64_t k2 = 0; k2 < at.n2; k2++, factor = gl_lanes_mul_lazy(factor, ratio))
        for (uint64_t c = 0; c < at.n_columns; c++) {
            gl_lanes *x = &at.strips[c * (at.n2 + 1) + job->second->reversed[k2]];
            *x = gl_lanes_mul(*x, factor);
        }
}

static void write_values(const gl_four_step *job, band at)
{
    const goldleaf_matrix *out = &job->cosets->values;
    if (job->out_scale != 1 || job->out_ratio != 1)
        scale_output(job, at);
    row_finder rows = find_rows(job, at, job->cosets->value_map, out->row_stride);
    if (out->column_stride == 1 && out->row_stride > 1)
        write_to_rows(job, at, &rows);
    else
        for (uint64_t c = 0; c < at.n_columns; c++)
            write_to_column(gl_element(out, 0, at.column + c), at.strips + c * (at.n2 + 1), job, at,
                            &rows);
    gl_lanes_stream_fence();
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
        step.states = spare + 4 * gl_round_up(n_rows, GL_BLOCK_ROWS);
        first_row = 0;
    }
    gl_cpu_absorb_tile(job->cpu, digests, (const uint64_t *)at.strips, n_rows + GL_LANES,
                       at.n_columns, first_row, n_rows, &step);
    if (step.first_column + at.n_columns < step.width)
        return;

    row_finder rows = find_rows(job, at, cosets->leaf_map, 1);
    for (uint64_t position = 0; position < at.n2; position++)
        for (unsigned lane = 0; lane < GL_LANES; lane++)
            cosets->leaves[rows.lanes[lane] + row_of(&rows, position)] = *digests++;
}

static void second_sweep(const void *untyped, uint64_t index, uint32_t worker)
{
    const gl_four_step *job = untyped;
    const gl_coset_job *cosets = job->cosets;
    band at = {.coset = index % cosets->n_cosets,
               .k1 = index / cosets->n_cosets * GL_LANES,
               .n2 = gl_two_to(job->second->log_size),
               .strips = (gl_lanes *)(job->scratch + worker * job->scratch_words)};
    gl_twist *twists = (gl_twist *)(at.strips + GL_STRIPS * (at.n2 + 1));
    fill_twists(twists, job, at);

    for (; at.column < cosets->columns; at.column += GL_STRIPS) {
        at.n_columns = gl_min(GL_STRIPS, cosets->columns - at.column);
        for (uint64_t c = 0; c < at.n_columns; c++) {
            gl_lanes *strip = at.strips + c * (at.n2 + 1);
            gl_lanes *work = work_column(job, at.column + c, at.coset) + at.k1 / GL_LANES * at.n2;
            GL_KERNELS(gl_run_passes)(strip, work, job->second, NULL, twists);
            if (cosets->keep_tile)
                memcpy(work, strip, at.n2 * sizeof *strip);
        }
        if (cosets->absorb) {
            double start = gl_os_seconds();
            hash_band(job, at, (uint64_t *)(twists + at.n2));
            job->seconds[worker][0] += gl_os_seconds() - start;
        }
        if (cosets->values.rows)
            write_values(job, at);
    }
}

const gl_four_step_kernels GL_KERNELS(gl_four_step) = {GL_LOG_LANES, first_sweep, second_sweep};
