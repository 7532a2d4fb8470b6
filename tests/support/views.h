/* Matrices and digests in every layout, form and memory that the API takes. */
#ifndef VIEWS_H
#define VIEWS_H

#include "support/test.h"

typedef enum layout {
    LAYOUT_PACKED, /* both strides 0 */
    LAYOUT_PADDED_ROWS,
    LAYOUT_COLUMNS,
    LAYOUT_PADDED_COLUMNS,
    LAYOUT_SPARSE,    /* neither stride is 1 */
    LAYOUT_POINTERS,  /* a pointer for each column, last column first in memory */
    LAYOUT_QUADRATIC, /* pointers into Winterfell's columns of extension degree 2 */
    LAYOUT_CUBIC,
    N_LAYOUTS
} layout;

typedef struct view_kind {
    layout layout;
    goldleaf_form form;
    goldleaf_memory memory;
    uint32_t offset; /* bytes past a 64-byte boundary */
} view_kind;

/* Fewer rows than this may be hashed without vectors. */
#define VECTOR_ROWS 5

#define N_VIEW_KINDS (N_LAYOUTS * 2 * 3)
#define HOST_PACKED ((view_kind){LAYOUT_PACKED, GOLDLEAF_FORM_PLAIN, GOLDLEAF_MEMORY_HOST, 0})

/* Each combination of layout, form and memory, for index < N_VIEW_KINDS, at a random offset. */
view_kind nth_view_kind(fixture *t, uint64_t index);
view_kind random_view_kind(fixture *t);

/* A view of packed `values`, or of guard words if they are NULL. Guard words fill the gaps. Its
 * kind is appended to the test's note. */
goldleaf_matrix place_matrix(fixture *t, const uint64_t *values, uint64_t rows, uint64_t columns,
                             view_kind kind);

/* A pointer into the placed array that holds the view. */
const void *matrix_array(goldleaf_matrix view);

/* Fails unless the view holds the packed, canonical `values`, and its gaps are untouched. */
#define expect_matrix(t, view, values) check_matrix(t, view, values, __FILE__, __LINE__)
void check_matrix(fixture *t, goldleaf_matrix view, const uint64_t *values, const char *file,
                  int line);

/* A copy of `digests`, or guard words, in a random memory and at a random offset. */
goldleaf_digests place_digests(fixture *t, const void *digests, uint64_t count);

goldleaf_digests host_digests(goldleaf_digest *digests, uint64_t count);

#endif
