#include "columns.h"

#include <inttypes.h>
#include <string.h>

static uint64_t strip_stride(const gm_columns *columns)
{
    return columns->split.strip_stride * columns->width;
}

static goldleaf_matrix strip_view(const gm_columns *columns, uint64_t *data, goldleaf_memory memory)
{
    return (goldleaf_matrix){.data = data,
                             .rows = columns->split.parts,
                             .columns = columns->split.strip.count * columns->width,
                             .row_stride = strip_stride(columns),
                             .column_stride = 1,
                             .memory = memory};
}

goldleaf_matrix gm_part_view(const gm_columns *columns, uint64_t *data, goldleaf_memory memory)
{
    return (goldleaf_matrix){.data = data,
                             .rows = columns->split.part_rows,
                             .columns = columns->width,
                             .memory = memory};
}

static uint64_t *allocate_strip(gm_job *job, const gm_columns *columns, goldleaf_memory memory)
{
    return gm_allocate(job, columns->split.parts * strip_stride(columns), sizeof(uint64_t), memory);
}

void gm_columns_begin(gm_job *job, gm_columns *columns)
{
    columns->strip = allocate_strip(job, columns, GOLDLEAF_MEMORY_PINNED);
    columns->part = gm_allocate(job, columns->split.part_rows * columns->width, sizeof(uint64_t),
                                GOLDLEAF_MEMORY_PINNED);
}

void gm_columns_end(gm_job *job, gm_columns *columns)
{
    goldleaf_buffer_free(job->context, columns->strip);
    goldleaf_buffer_free(job->context, columns->part);
    columns->strip = columns->part = NULL;
}

/* The natural-order point of the extension, with no shift, in that coset and row of it. */
static uint64_t point(const gm_columns *columns, uint64_t coset, uint64_t row)
{
    const goldleaf_mpi_options *options = &columns->options;
    const uint64_t n_leaves = columns->split.parts * columns->split.part_rows * options->blowup;
    const uint64_t root = goldleaf_field_root(options->convention, gm_log2(n_leaves));
    return goldleaf_field_power(root, coset + row * options->blowup);
}

static uint64_t shifted_point(const gm_columns *columns, uint64_t coset, uint64_t row)
{
    return goldleaf_field_multiply(columns->options.coset_shift, point(columns, coset, row));
}

static bool exchange(gm_job *job, gm_columns *columns, uint64_t round, gm_direction direction)
{
    const gm_split *split = &columns->split;
    return gm_exchange(job, split, round, direction, columns->part,
                       columns->strip + round * split->ranks * strip_stride(columns),
                       columns->width);
}

/* Deals this rank's rows to the parts of its strip, a part's worth at a time. Every rank takes as
 * many turns as the one with the most rows, so that a failure stops the reading everywhere. */
static void read_strip(gm_job *job, gm_columns *columns, const goldleaf_trace_reader *reader)
{
    const gm_split *split = &columns->split;
    const uint64_t first = split->strip.first * split->parts;
    const uint64_t count = split->strip.count * split->parts;
    const uint64_t most = (split->part_rows + split->ranks - 1) / split->ranks * split->parts;
    for (uint64_t done = 0; done < most && gm_agree(job); done += split->part_rows) {
        const uint64_t n = done < count ? gm_min(count - done, split->part_rows) : 0;
        if (n && !reader->read(reader->user, columns->part, first + done, n)) {
            gm_fail(job, GOLDLEAF_ERROR_IO, "cannot read the trace from row %" PRIu64,
                    first + done);
            continue;
        }
        for (uint64_t row = done; row < done + n; row++) {
            const uint64_t place = row % split->parts * split->strip_stride + row / split->parts;
            memcpy(columns->strip + place * columns->width,
                   columns->part + (row - done) * columns->width,
                   columns->width * sizeof(uint64_t));
        }
        gm_lap(job, &job->timings.read);
    }
}

void gm_columns_interpolate(gm_job *job, gm_columns *columns, const goldleaf_trace_reader *reader)
{
    const gm_split *split = &columns->split;
    columns->coefficients = allocate_strip(job, columns, GOLDLEAF_MEMORY_DEVICE);
    read_strip(job, columns, reader);

    goldleaf_ntt_options options = {.convention = columns->options.convention, .inverse = true};
    const goldleaf_matrix part = gm_part_view(columns, columns->part, GOLDLEAF_MEMORY_PINNED);
    for (uint64_t round = 0; round < split->rounds && !job->stopped; round++) {
        exchange(job, columns, round, GM_TO_PARTS);
        options.coset_shift = point(columns, 0, gm_own_part(split, round));
        if (round < split->own_parts)
            GM_STEP(job, interpolate, goldleaf_ntt(job->context, part, part, &options));
        exchange(job, columns, round, GM_TO_STRIPS);
    }

    options.coset_shift = 1;
    const goldleaf_matrix in = strip_view(columns, columns->strip, GOLDLEAF_MEMORY_PINNED);
    const goldleaf_matrix out = strip_view(columns, columns->coefficients, GOLDLEAF_MEMORY_DEVICE);
    if (in.columns)
        GM_STEP(job, interpolate, goldleaf_ntt(job->context, out, in, &options));
}

void gm_columns_start_coset(gm_job *job, gm_columns *columns, uint64_t coset)
{
    const uint64_t shift = shifted_point(columns, coset, 0);
    const goldleaf_ntt_options options = {
        .convention = columns->options.convention,
        .coset_shift = goldleaf_field_power(shift, columns->split.part_rows),
    };
    const goldleaf_matrix in = strip_view(columns, columns->coefficients, GOLDLEAF_MEMORY_DEVICE);
    const goldleaf_matrix out = strip_view(columns, columns->strip, GOLDLEAF_MEMORY_PINNED);
    if (in.columns)
        GM_STEP(job, extend, goldleaf_ntt(job->context, out, in, &options));
}

bool gm_columns_fetch_part(gm_job *job, gm_columns *columns, uint64_t round)
{
    return exchange(job, columns, round, GM_TO_PARTS);
}

void gm_columns_finish_part(gm_job *job, gm_columns *columns, goldleaf_matrix out, uint64_t coset,
                            uint64_t round)
{
    const bool is_natural = columns->options.convention == GOLDLEAF_CONVENTION_WINTERFELL;
    const goldleaf_ntt_options options = {
        .convention = columns->options.convention,
        .order = is_natural ? GOLDLEAF_ORDER_NATURAL : GOLDLEAF_ORDER_BIT_REVERSED,
        .coset_shift = shifted_point(columns, coset, gm_own_part(&columns->split, round)),
    };
    const goldleaf_matrix in = gm_part_view(columns, columns->part, GOLDLEAF_MEMORY_PINNED);
    GM_STEP(job, extend, goldleaf_ntt(job->context, out, in, &options));
}
