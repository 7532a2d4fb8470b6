#include "support/views.h"

#include <stdio.h>

static const uint64_t montgomery_one = UINT32_MAX; /* 2^64 mod p */

static uint32_t random_offset(fixture *t)
{
    return random_below(t, 3) == 0 ? 0 : 8 * (uint32_t)random_below(t, 8);
}

view_kind nth_view_kind(fixture *t, uint64_t index)
{
    return (view_kind){.layout = (layout)(index % N_LAYOUTS),
                       .form = (goldleaf_form)(index / N_LAYOUTS % 2),
                       .memory = (goldleaf_memory)(index / N_LAYOUTS / 2 % 3),
                       .offset = random_offset(t)};
}

/* Pinned memory is slow to allocate, so it is picked less often. */
static goldleaf_memory random_memory(fixture *t)
{
    uint64_t choice = random_below(t, 15);
    return choice == 0 ? GOLDLEAF_MEMORY_PINNED : (goldleaf_memory)(choice % 2);
}

view_kind random_view_kind(fixture *t)
{
    view_kind kind = nth_view_kind(t, random_word(t));
    kind.memory = random_memory(t);
    return kind;
}

/* Where element (0, column) is, and how far apart the rows are. */
static uint64_t column_start(layout shape, uint64_t rows, uint64_t columns, uint64_t column,
                             uint64_t *row_stride)
{
    const uint64_t row_strides[N_LAYOUTS] = {columns, columns + 3, 1, 1, 2 * columns + 1, 1, 2, 3};
    const uint64_t column_strides[LAYOUT_POINTERS] = {1, 1, rows, rows + 5, 2};
    uint64_t degree = *row_stride = row_strides[shape];
    if (shape < LAYOUT_POINTERS)
        return column * column_strides[shape];
    uint64_t from_last = (columns - 1) / degree - column / degree;
    return from_last * (rows * degree + 1) + column % degree;
}

/* Small Montgomery words get their other spelling when the value had it or is odd. */
static uint64_t word_in_form(uint64_t value, goldleaf_form form)
{
    if (form == GOLDLEAF_FORM_PLAIN)
        return value;
    uint64_t word = ref_mul(value, montgomery_one);
    bool respell = word < UINT32_MAX && (value >= GOLDLEAF_MODULUS || value % 2);
    return respell ? word + GOLDLEAF_MODULUS : word;
}

goldleaf_matrix place_matrix(fixture *t, const uint64_t *values, uint64_t rows, uint64_t columns,
                             view_kind kind)
{
    size_t length = strlen(t->note);
    snprintf(t->note + length, sizeof t->note - length, " [layout %d form %d memory %d +%u]",
             (int)kind.layout, (int)kind.form, (int)kind.memory, kind.offset);

    uint64_t *starts = new_words(t, columns), row_stride = 0, n_words = 0;
    for (uint64_t c = 0; c < columns; c++) {
        starts[c] = column_start(kind.layout, rows, columns, c, &row_stride);
        uint64_t end = starts[c] + (rows - 1) * row_stride + 1;
        n_words = end > n_words ? end : n_words;
    }
    uint64_t *words = values ? new_words(t, n_words) : NULL;
    for (uint64_t r = 0; values && r < rows; r++)
        for (uint64_t c = 0; c < columns; c++)
            words[starts[c] + r * row_stride] = word_in_form(values[r * columns + c], kind.form);
    uint64_t *data = place(t, words, n_words * sizeof *words, kind.memory, kind.offset);

    goldleaf_matrix view = {
        .rows = rows, .columns = columns, .memory = kind.memory, .form = kind.form};
    if (kind.layout >= LAYOUT_POINTERS) {
        uint64_t **pointers = place(t, NULL, columns * sizeof *pointers, GOLDLEAF_MEMORY_HOST, 0);
        for (uint64_t c = 0; c < columns; c++)
            pointers[c] = data + starts[c];
        view.column_data = pointers;
        view.row_stride = row_stride == 1 ? 0 : row_stride;
        return view;
    }
    view.data = data;
    if (kind.layout != LAYOUT_PACKED) {
        view.column_stride = column_start(kind.layout, rows, columns, 1, &view.row_stride);
    }
    return view;
}

const void *matrix_array(goldleaf_matrix view)
{
    return view.column_data ? view.column_data[0] : view.data;
}

static ptrdiff_t element_offset(const goldleaf_matrix *view, uint64_t row, uint64_t column)
{
    if (view->column_data)
        return view->column_data[column] - view->column_data[0] +
               (ptrdiff_t)(row * (view->row_stride ? view->row_stride : 1));
    if (view->row_stride == 0 && view->column_stride == 0)
        return (ptrdiff_t)(row * view->columns + column);
    return (ptrdiff_t)(row * view->row_stride + column * view->column_stride);
}

void check_matrix(fixture *t, goldleaf_matrix view, const uint64_t *values, const char *file,
                  int line)
{
    const uint64_t *words = fetch(t, matrix_array(view));
    ptrdiff_t lowest = 0, highest = 0;
    uint64_t n_not_guards = 0;
    for (uint64_t r = 0; r < view.rows; r++) {
        for (uint64_t c = 0; c < view.columns; c++) {
            ptrdiff_t offset = element_offset(&view, r, c);
            uint64_t want = values[r * view.columns + c];
            if (view.form == GOLDLEAF_FORM_MONTGOMERY)
                want = ref_mul(want, montgomery_one);
            if (words[offset] != want) {
                print_error("element (%" PRIu64 ", %" PRIu64 ") is %016" PRIx64
                            ", expected %016" PRIx64 "\n",
                            r, c, words[offset], want);
                _fail(file, line);
            }
            n_not_guards += want != GUARD_WORD;
            lowest = offset < lowest ? offset : lowest;
            highest = offset > highest ? offset : highest;
        }
    }
    for (ptrdiff_t offset = lowest; offset <= highest; offset++)
        n_not_guards -= words[offset] != GUARD_WORD;
    if (n_not_guards != 0) {
        print_error("words between the view's elements were written\n");
        _fail(file, line);
    }
}

goldleaf_digests place_digests(fixture *t, const void *digests, uint64_t count)
{
    goldleaf_memory memory = random_memory(t);
    uint64_t n_bytes = count * sizeof(goldleaf_digest);
    return (goldleaf_digests){place(t, digests, n_bytes, memory, random_offset(t)), count, memory};
}

goldleaf_digests host_digests(goldleaf_digest *digests, uint64_t count)
{
    return (goldleaf_digests){digests, count, GOLDLEAF_MEMORY_HOST};
}
