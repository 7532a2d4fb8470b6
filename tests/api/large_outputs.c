/* Outputs larger than the caches and the staging buffers, which are written by other code than
 * small ones: around the cache where alignment allows, and in several transfers. */
#include "support/transforms.h"
#include "support/views.h"

typedef enum producer {
    BY_NTT,
    BY_LDE,
    BY_COMMIT
} producer;

static void produce(fixture *t, producer by, goldleaf_matrix out, goldleaf_matrix coefficients,
                    goldleaf_ntt_options domain)
{
    if (by == BY_NTT) {
        expect_ok(t, goldleaf_ntt(t->context, out, coefficients, &domain));
    } else if (by == BY_LDE) {
        goldleaf_lde_options options = {domain.convention, .from_coefficients = true};
        expect_ok(t, goldleaf_lde(t->context, out, coefficients, &options));
    } else {
        goldleaf_commitment *commitment;
        goldleaf_commit_options options = {domain.convention,
                                           GOLDLEAF_HASH_BLAKE3,
                                           (goldleaf_keep)random_below(t, 3),
                                           .from_coefficients = true,
                                           .blowup = out.rows / coefficients.rows,
                                           .extension = out};
        expect_ok(t, goldleaf_commit(t->context, &commitment, coefficients, &options));
        goldleaf_commitment_destroy(commitment);
    }
}

static void check_layouts(fixture *t, uint64_t rows, uint64_t columns, uint64_t blowup,
                          goldleaf_convention convention)
{
    /* Rows and columns that all start a cache line, that some do, and that none does. */
    const view_kind kinds[] = {{LAYOUT_PACKED, .offset = 0},
                               {LAYOUT_COLUMNS, .offset = 0},
                               {LAYOUT_PADDED_COLUMNS, .offset = 0},
                               {LAYOUT_PACKED, .offset = 8},
                               {LAYOUT_PADDED_ROWS, .offset = 0},
                               {LAYOUT_POINTERS, .offset = 0},
                               {LAYOUT_PACKED, GOLDLEAF_FORM_MONTGOMERY, .offset = 0}};
    struct array *start = t->arrays;
    goldleaf_ntt_options domain = {convention, .coset_shift = 7};
    domain.order = convention ? GOLDLEAF_ORDER_BIT_REVERSED : GOLDLEAF_ORDER_NATURAL;
    uint64_t n = rows * blowup, *coefficients = geometric_columns(t, rows, columns);
    goldleaf_matrix in = goldleaf_matrix_row_major(coefficients, rows, columns);
    goldleaf_matrix first = place_matrix(t, NULL, n, columns, kinds[0]);
    produce(t, blowup == 1 ? BY_NTT : BY_LDE, first, in, domain);
    expect_geometric_values(first.data, n, coefficients, rows, columns, domain);

    for (size_t i = 1; i < (columns == 1 ? 4 : COUNT_OF(kinds)); i++) {
        struct array *mark = t->arrays;
        producer by = blowup == 1 ? BY_NTT : (producer)(1 + random_below(t, 2));
        view_kind kind = kinds[i];
        /* Only a commit converts its values as it writes them. */
        by = by == BY_LDE && kind.form == GOLDLEAF_FORM_MONTGOMERY ? BY_COMMIT : by;
        kind.memory = (goldleaf_memory)random_below(t, t->is_gpu ? 3 : 1);
        note(t, "%" PRIu64 " x %" PRIu64 " blowup %" PRIu64 ", convention %d, producer %d", rows,
             columns, blowup, (int)convention, (int)by);
        goldleaf_matrix out = place_matrix(t, NULL, n, columns, kind);
        produce(t, by, out, in, domain);
        expect_matrix(t, out, first.data);
        free_arrays_since(t, mark);
    }
    free_arrays_since(t, start);
}

TEST_ON(ON_EVERY_ISA, in_every_layout_and_order)
{
    if (t->size < SIZE_NORMAL)
        skip_because(t, "too slow for this size");
    uint64_t scale = t->is_gpu || t->size == SIZE_FULL ? 4 : 1;
    for (goldleaf_convention convention = 0; convention < 2; convention++) {
        check_layouts(t, scale << 13, convention ? 24 : 21, 8, convention);
        check_layouts(t, scale << 16, convention ? 21 : 24, 1, convention);
    }
    check_layouts(t, scale << 12, 72, 4, GOLDLEAF_CONVENTION_WINTERFELL);
    check_layouts(t, scale << 20, 1, 2, GOLDLEAF_CONVENTION_PLONKY3);
    check_layouts(t, scale << 20, 1, 1, GOLDLEAF_CONVENTION_WINTERFELL);
    /* Many tiles of short columns, of which the last has one. */
    check_layouts(t, scale << 8, 4097, 1, GOLDLEAF_CONVENTION_WINTERFELL);
}
