/* Both kernels read their matrix once, from memory, and serve two outputs from each vector. */
#include "cpu/poly/linear.h"

#include "cpu/lanes/sums.h"

/* `combine` follows this many columns at a time, which the prefetchers can track. */
#define STREAMS 16
#define WORDS_AHEAD 64

_Static_assert(GL_DOT_ROWS <= GL_SUM_TERMS, "dot's sums may take every row");

GL_INLINE gl_lanes load_spaced(const uint64_t *words, uint64_t stride, uint64_t count)
{
    if (stride == 1)
        return count == GL_LANES ? gl_lanes_load(words) : gl_lanes_load_some(words, count);
    uint64_t packed[GL_LANES] = {0};
    for (uint64_t lane = 0; lane < count; lane++)
        packed[lane] = words[lane * stride];
    return gl_lanes_load(packed);
}

GL_INLINE void store_spaced(uint64_t *words, uint64_t stride, uint64_t count, gl_lanes x)
{
    if (stride == 1) {
        gl_lanes_store_some(words, x, count);
        return;
    }
    uint64_t packed[GL_LANES];
    gl_lanes_store(packed, x);
    for (uint64_t lane = 0; lane < count; lane++)
        words[lane * stride] = packed[lane];
}

/* `count` rows from `row` on, of up to STREAMS columns, into one column or two. */
GL_INLINE void combine_vector(const goldleaf_matrix *out, const goldleaf_matrix *in,
                              const gl_weight *weights, bool adds, uint64_t row, uint64_t count,
                              uint64_t in_stride)
{
    gl_sum sums[2] = {gl_empty_sum(), gl_empty_sum()};
    const uint64_t *words = in->data + row * in_stride;
    /* Near the end of these columns, look to the start of the next ones. */
    uint64_t ahead = row + WORDS_AHEAD < in->rows
                         ? WORDS_AHEAD
                         : WORDS_AHEAD + STREAMS * in->column_stride - in->rows;
    for (uint64_t c = 0; c < in->columns; c++, words += in->column_stride) {
        __builtin_prefetch((const char *)((uintptr_t)words + ahead * sizeof *words));
        gl_lanes x = load_spaced(words, in_stride, count);
        gl_sum_add_weighted(&sums[0], x, &weights[2 * c]);
        gl_sum_add_weighted(&sums[1], x, &weights[2 * c + 1]);
    }
    GL_UNROLL
    for (unsigned k = 0; k < 2; k++) {
        if (k == out->columns)
            break;
        uint64_t *to = out->data + k * out->column_stride + row * out->row_stride;
        gl_lanes total = gl_split_sum_reduce(gl_sum_split(sums[k]));
        if (adds)
            total = gl_lanes_add(total, load_spaced(to, out->row_stride, count));
        store_spaced(to, out->row_stride, count, total);
    }
}

static void combine(goldleaf_matrix out, goldleaf_matrix in, const uint64_t *weights, bool adds)
{
    for (uint64_t first = 0; first < in.columns; first += STREAMS, adds = true) {
        const goldleaf_matrix some =
            goldleaf_matrix_columns(in, first, gl_min(STREAMS, in.columns - first));
        for (uint64_t k = 0; k < out.columns; k += 2) {
            const goldleaf_matrix pair =
                goldleaf_matrix_columns(out, k, gl_min(2, out.columns - k));
            gl_weight splits[2 * STREAMS];
            for (uint64_t i = 0; i < 2 * some.columns; i++)
                splits[i] =
                    gl_weight_of(weights[(first + i / 2) * out.columns + k + i % pair.columns]);
            uint64_t row = 0;
            for (; in.row_stride == 1 && row + GL_LANES <= in.rows; row += GL_LANES)
                combine_vector(&pair, &some, splits, adds, row, GL_LANES, 1);
            for (; row < in.rows; row += GL_LANES)
                combine_vector(&pair, &some, splits, adds, row, gl_min(GL_LANES, in.rows - row),
                               in.row_stride);
        }
    }
}

/* `sums` has the low and the high halves of the first weights, then those of the second. */
GL_INLINE void dot_vector(gl_sum sums[4], const uint64_t *words, const uint64_t *first,
                          const uint64_t *second, uint64_t count)
{
    gl_thirds x = gl_thirds_of(load_spaced(words, 1, count));
    GL_UNROLL
    for (size_t k = 0; k < 2; k++) {
        gl_lanes weight = load_spaced(k ? second : first, 1, count);
        gl_sum_add(&sums[2 * k], x, weight);
        gl_sum_add(&sums[2 * k + 1], x, gl_lanes_high(weight));
    }
}

/* The lanes have at most GL_SUM_TERMS terms in all, so they add up without a carry. */
GL_INLINE uint64_t add_lanes(gl_sum sum, gl_wide total)
{
    GL_UNROLL
    for (unsigned i = 0; i < 3; i++) {
        uint64_t words[GL_LANES], part = 0;
        gl_lanes_store(words, sum.parts[i]);
        GL_UNROLL
        for (unsigned lane = 0; lane < GL_LANES; lane++)
            part += words[lane];
        total += (gl_wide)part << GL_THIRD_BITS * i;
    }
    return gl_reduce((uint64_t)total, (uint64_t)(total >> 64));
}

GL_INLINE uint64_t total_of(gl_sum low, gl_sum high, uint64_t total)
{
    return add_lanes(low, ((gl_wide)add_lanes(high, 0) << 32) + total);
}

static void dot(uint64_t *out, goldleaf_matrix in, goldleaf_matrix weights)
{
    for (uint64_t c = 0; c < in.columns; c++, out += weights.columns) {
        const uint64_t *column = in.data + c * in.column_stride;
        const uint64_t *next = c + 1 < in.columns ? column + in.column_stride : column;
        for (uint64_t k = 0; k < weights.columns; k += 2) {
            bool has_second = k + 1 < weights.columns;
            const uint64_t *first = weights.data + k * weights.column_stride;
            const uint64_t *second = has_second ? first + weights.column_stride : first;
            gl_sum sums[4] = {gl_empty_sum(), gl_empty_sum(), gl_empty_sum(), gl_empty_sum()};
            uint64_t row = 0;
            for (; row + GL_LANES <= in.rows; row += GL_LANES) {
                __builtin_prefetch(next + row, 0, 2);
                dot_vector(sums, column + row, first + row, second + row, GL_LANES);
            }
            if (row < in.rows)
                dot_vector(sums, column + row, first + row, second + row, in.rows - row);
            out[k] = total_of(sums[0], sums[1], out[k]);
            if (has_second)
                out[k + 1] = total_of(sums[2], sums[3], out[k + 1]);
        }
    }
}

const gl_linear_kernels GL_KERNELS(gl_linear) = {combine, dot};
