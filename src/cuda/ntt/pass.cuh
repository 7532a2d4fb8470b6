/* One pass of a transform over memory.
 *
 * The index of an element is  | bits_above | a digit of log_points bits | bits_below |.  A *line*
 * is the elements of one column and coset that differ in the digit alone. Passes go from the top
 * digit down, each replacing its digit with the reversed frequency, so the last leaves value k at
 * index reverse(k). The polynomial of a line is evaluated on a coset of its own: point j is first
 * multiplied by (shift * root^reverse(the bits above))^(j << bits_below), its *twist*.
 *
 * So 2^20 points may take a pass with (bits_above, log_points, bits_below) = (0, 10, 10), whose
 * lines have a stride of 1024 rows, and then one with (10, 10, 0), whose lines are runs. */
#ifndef GL_PASS_CUH
#define GL_PASS_CUH

#include "cuda/ntt/twiddles.cuh"

#define GL_MAX_OUTPUTS 2

typedef enum gl_row_order {
    GL_ROWS_STRAIGHT, /* the row is the index */
    GL_ROWS_REVERSED, /* the row is the reversed index */
    GL_ROWS_TILED     /* straight, but with the frequency of the last digit left unreversed */
} gl_row_order;

/* Where a transform's elements are. Strides count words. */
struct gl_layout {
    uint64_t *data;
    uint64_t row_stride, column_stride, coset_stride;
    gl_row_order order;
    uint64_t factor; /* of an output: multiplies what is written */
};

/* A pass's blocks: each takes 2^log_lines lines. */
struct gl_pass_shape {
    gl_stages stages; /* of over GL_RADIX points, except in the first pass */
    uint32_t log_lines, threads;
};

/* Of a block, and so of a multiprocessor: this is what sets a thread's registers. */
static constexpr uint32_t gl_most_pass_threads(gl_stages stages)
{
    return stages.is_wide() ? 384 : 640;
}

struct gl_pass {
    gl_layout in, out[GL_MAX_OUTPUTS];
    uint32_t n_outputs;
    uint64_t columns;
    uint32_t log_cosets, bits_above, bits_below;
    gl_pass_shape shape;
    uint64_t root; /* of the whole transform */
    /* NULL, or for each coset (shift^(2^bits_below))^j for every j of a line, in Montgomery form,
     * at gl_twist_place(j). */
    const uint64_t *shift_powers;
    /* NULL, or room for all twists, which the columns then share: 2^(bits_above + log_points) words
     * for each coset, from 2^8 to 2^31 in all. */
    uint64_t *twists;
    uint64_t scale; /* multiplies everything; 1 if there are shifts or bits_above is 0 */
};

/* Whether neighbours in memory are neighbours in a row, and there are enough to fill a sector. */
static inline bool gl_is_row_major(const gl_layout *layout, uint64_t columns)
{
    return columns >= 4 && layout->column_stride < layout->row_stride;
}

/* Whether neighbours in memory are instead the same point of neighbouring cosets. */
static inline bool gl_interleaves_cosets(const gl_layout *layout, uint64_t columns,
                                         uint32_t log_cosets)
{
    return log_cosets > 0 && layout->coset_stride > 0 &&
           layout->coset_stride < layout->row_stride && !gl_is_row_major(layout, columns);
}

uint32_t gl_pass_shared_bytes(gl_pass_shape shape);

goldleaf_status gl_cuda_run_pass(gl_cuda *cuda, const gl_pass *pass);

#endif
