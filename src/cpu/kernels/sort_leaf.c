/* Sorts a bucket that fits the cache, with one scatter and no count.
 *
 * The top digit deals the items into columns of about 16. Neighbouring columns lie side by side, so
 * one sorting network (Batcher's odd-even merge sort, 1968) sorts a column in each lane.
 *
 * A column holds 32-bit tags. An item that is nothing but a 32-bit key is its own tag. Otherwise
 * the tag is the key's next bits above the item's index, which keeps the network stable. */
#include "cpu/kernels/sort.h"
#include "cpu/lanes/keys.h"

#define LOG_MEAN_ROWS 4
#define LOG_NETWORK_ROWS 5
#define NETWORK_ROWS (1u << LOG_NETWORK_ROWS)
#define MAX_ROWS 64
#define MAX_COLUMNS (GL_SORT_MAX_LEAF >> LOG_MEAN_ROWS)
#define ROW_PADDING 16 /* a cache line, so that a column's rows fall in different sets */
#define LINE_BYTES 64
#define AHEAD 3 /* pieces that are fetched before they are needed */

/* The networks index only by constants. Sanitizers would take ten times as long to compile them. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))

typedef struct table {
    uint32_t ends[MAX_COLUMNS]; /* the index of each column's next tag */
    uint32_t tags[MAX_ROWS * (MAX_COLUMNS + ROW_PADDING)];
    char items[GL_SORT_MAX_LEAF * sizeof(uint64_t)]; /* what the indices refer to */
} table;
_Static_assert(sizeof(table) <= GL_SORT_LOCAL_BYTES, "the table must fit the working space");

typedef struct layout {
    uint32_t columns, stride;
    gl_digit top;
    uint32_t tag_shift; /* takes the bits below that digit to the top of 64 */
    uint32_t index_mask;
} layout;

/* False if the item's column is full. */
GL_INLINE bool deal_item(table *dealt, layout shape, uint64_t item, uint32_t index, bool indexed)
{
    uint64_t column = gl_extract_field(item, gl_digit_mask(shape.top), shape.top.shift);
    uint32_t place = dealt->ends[column];
    dealt->ends[column] = place + shape.stride;
    if (__builtin_expect(place >= MAX_ROWS * shape.stride, 0))
        return false;
    dealt->tags[place] =
        indexed ? ((uint32_t)(item << shape.tag_shift >> 32) & ~shape.index_mask) + index
                : (uint32_t)item;
    return true;
}

/* False if a column overflows. Meanwhile fetches the next piece, and the output. */
GL_INLINE bool deal(table *dealt, layout shape, const gl_leaf *leaf, const char *out, uint64_t size,
                    bool indexed)
{
    for (uint32_t column = 0; column < shape.columns; column++)
        dealt->ends[column] = column;
    uint32_t done = 0, per_line = (uint32_t)(LINE_BYTES / size);
    for (uint64_t piece = 0; piece < leaf->n_pieces; piece++) {
        const char *in = leaf->pieces[piece].data, *end = in + leaf->pieces[piece].count * size;
        const char *ahead = leaf->pieces[gl_min(piece + AHEAD, leaf->n_pieces - 1)].data;
        for (; end - in >= LINE_BYTES; in += LINE_BYTES, ahead += LINE_BYTES, done += per_line) {
            __builtin_prefetch(ahead, 0, 2);
            __builtin_prefetch(out + done * size, 0, 2);
            if (indexed)
                memcpy(dealt->items + done * size, in, LINE_BYTES);
            GL_UNROLL
            for (unsigned i = 0; i < per_line; i++)
                if (!deal_item(dealt, shape, gl_item_load(in, i, size), done + i, indexed))
                    return false;
        }
        for (; in < end; in += size, done++) {
            if (indexed)
                memcpy(dealt->items + done * size, in, size);
            if (!deal_item(dealt, shape, gl_item_load(in, 0, size), done, indexed))
                return false;
        }
    }
    return true;
}

/* Merges the sorted halves of x[first ... first + 2 * half - 1]. Rows from n_rows on stand for
 * the largest tag, so their comparators drop out. */
GL_INLINE UNSANITIZED void merge_rows(gl_keys *x, unsigned first, unsigned log_half,
                                      unsigned n_rows)
{
    unsigned length = 2u << log_half;
    GL_UNROLL
    for (unsigned step = 0; step <= log_half; step++) {
        unsigned distance = 1u << (log_half - step);
        GL_UNROLL
        for (unsigned i = 0; i < length; i++) {
            unsigned low = first + i, high = low + distance;
            if ((step == 0) == !(i & distance) && i + distance < length && high < n_rows) {
                gl_keys least = gl_keys_min(x[low], x[high]);
                x[high] = gl_keys_max(x[low], x[high]);
                x[low] = least;
            }
        }
    }
}

/* Loads and sorts eight rows. Lanes past a column's height take the largest tag. */
GL_INLINE UNSANITIZED void sort_eight_rows(gl_keys *x, const uint32_t *tags, uint64_t stride,
                                           gl_keys heights, unsigned first, unsigned n_rows)
{
    GL_UNROLL
    for (unsigned row = first; row < first + 8; row++) {
        x[row] = ~(gl_keys){0};
        if (row < n_rows)
            x[row] =
                gl_keys_load(tags + row * stride) | (gl_keys)((gl_signed_keys)heights <= (int)row);
    }
    GL_UNROLL
    for (unsigned row = first; row < first + 8; row += 2)
        merge_rows(x, row, 0, n_rows);
    merge_rows(x, first, 1, n_rows);
    merge_rows(x, first + 4, 1, n_rows);
    merge_rows(x, first, 2, n_rows);
}

/* Writes the first n_rows tags of each lane's column, sorted, from out[starts[lane]] on. Whole
 * vectors are stored, in an order in which later stores mend what earlier ones overran; up to
 * NETWORK_ROWS words past the last column are overwritten. */
GL_INLINE UNSANITIZED void sort_rows(char *out, const uint32_t *starts, const uint32_t *tags,
                                     uint64_t stride, gl_keys heights, unsigned n_rows)
{
    gl_keys x[NETWORK_ROWS];
    sort_eight_rows(x, tags, stride, heights, 0, n_rows);
    sort_eight_rows(x, tags, stride, heights, 8, n_rows);
    merge_rows(x, 0, 3, n_rows);
    if (n_rows > 16) {
        sort_eight_rows(x, tags, stride, heights, 16, n_rows);
        sort_eight_rows(x, tags, stride, heights, 24, n_rows);
        merge_rows(x, 16, 3, n_rows);
        merge_rows(x, 0, 4, n_rows);
    }
    GL_UNROLL
    for (unsigned back = GL_KEY_LANES; back <= NETWORK_ROWS; back += GL_KEY_LANES) {
        unsigned row = NETWORK_ROWS - back;
        if (row >= n_rows)
            continue;
        gl_keys_transpose(x + row);
        GL_UNROLL
        for (unsigned lane = 0; lane < GL_KEY_LANES; lane++)
            gl_keys_store(out + ((uint64_t)starts[lane] + row) * sizeof *tags, x[row + lane]);
    }
}

/* Sorts GL_KEY_LANES columns into `out`, and returns how many tags they hold. */
static UNSANITIZED uint32_t sort_columns(char *out, const table *dealt, layout shape,
                                         uint32_t first)
{
    /* An end is height * stride + column; the quotient is exact for heights up to MAX_ROWS. */
    uint32_t reciprocal = (1u << 24) / shape.stride + 1;
    gl_keys heights = gl_keys_load(dealt->ends + first) * reciprocal >> 24;
    uint32_t height[GL_KEY_LANES], starts[GL_KEY_LANES], total = 0, tallest = 0;
    gl_keys_store(height, heights);
    for (unsigned lane = 0; lane < GL_KEY_LANES; lane++) {
        starts[lane] = total;
        total += height[lane];
        tallest = height[lane] > tallest ? height[lane] : tallest;
    }

    const uint32_t *tags = dealt->tags + first;
    if (tallest <= 16)
        sort_rows(out, starts, tags, shape.stride, heights, 16);
    else if (tallest <= 26)
        sort_rows(out, starts, tags, shape.stride, heights, 26);
    else
        sort_rows(out, starts, tags, shape.stride, heights, NETWORK_ROWS);

    for (unsigned lane = 0; tallest > NETWORK_ROWS && lane < GL_KEY_LANES; lane++) {
        char *column = out + starts[lane] * sizeof *tags;
        for (uint32_t row = NETWORK_ROWS; row < height[lane]; row++)
            gl_item_store(column, row, sizeof *tags, tags[row * shape.stride + lane]);
        gl_insertion_sort(column, NETWORK_ROWS, height[lane], sizeof *tags, UINT32_MAX);
    }
    return total;
}

#define MAX_GROUP (GL_KEY_LANES * MAX_ROWS + NETWORK_ROWS)

static __attribute__((noinline)) bool sort_keys(char *out, const gl_leaf *leaf, layout shape,
                                                table *dealt)
{
    if (!deal(dealt, shape, leaf, out, 4, false))
        return false;
    uint64_t done = 0;
    for (uint32_t column = 0; column < shape.columns; column += GL_KEY_LANES) {
        bool has_room = done + MAX_GROUP <= leaf->count;
        uint64_t n = sort_columns(has_room ? out + 4 * done : dealt->items, dealt, shape, column);
        if (!has_room)
            memcpy(out + 4 * done, dealt->items, 4 * n);
        done += n;
    }
    return true;
}

/* `tied`: the tags lack some of the keys' bits, so equal tags may leave neighbours out of order. */
GL_INLINE bool sort_indexed(char *out, const gl_leaf *leaf, layout shape, table *dealt, bool tied,
                            uint64_t size)
{
    if (!deal(dealt, shape, leaf, out, size, true))
        return false;
    for (uint32_t column = 0; column < shape.columns; column += GL_KEY_LANES) {
        uint32_t tags[MAX_GROUP];
        uint64_t n = sort_columns((char *)tags, dealt, shape, column);
#pragma GCC unroll 4
        for (uint64_t i = 0; i < n; i++)
            gl_item_store(out, i, size,
                          gl_item_load(dealt->items, tags[i] & shape.index_mask, size));
        if (tied)
            gl_insertion_sort(out, 1, n, size, leaf->key_mask);
        out += n * size;
    }
    return true;
}

static bool sort(char *out, const gl_leaf *leaf, void *local)
{
    /* Columns of 9 to 18 items, unless that leaves lanes empty. */
    uint32_t log_columns = gl_log2(gl_max(leaf->count / 9, GL_KEY_LANES));
    uint32_t key_bits = gl_log2(leaf->varying & leaf->key_mask) + 1;
    if (key_bits <= log_columns)
        return false;
    uint32_t rest_bits = key_bits - log_columns, index_bits = gl_log2(leaf->count) + 1;
    layout shape = {
        .columns = 1u << log_columns,
        .stride = (1u << log_columns) + ROW_PADDING,
        .top = {rest_bits, log_columns},
        .tag_shift = 64 - rest_bits,
        .index_mask = (1u << index_bits) - 1,
    };
    bool tied = rest_bits + index_bits > 32;
    if (leaf->pieces->size == 8)
        return sort_indexed(out, leaf, shape, local, tied, 8);
    if (leaf->varying & ~leaf->key_mask)
        return sort_indexed(out, leaf, shape, local, tied, 4);
    return sort_keys(out, leaf, shape, local);
}

const gl_sort_leaf_kernels GL_KERNELS(gl_sort_leaf_kernels) = {sort};
