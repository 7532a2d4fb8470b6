/* Paths of the GPU's kernels that only particular shapes or values reach. */
#include "cuda/hash/lanes.h"
#include "runtime/context.h"
#include "support/transforms.h"
#include "support/views.h"

static goldleaf_matrix on_device(fixture *t, const uint64_t *values, uint64_t rows,
                                 uint64_t columns, layout arrangement)
{
    view_kind kind = {arrangement, GOLDLEAF_FORM_PLAIN, GOLDLEAF_MEMORY_DEVICE, 0};
    return place_matrix(t, values, rows, columns, kind);
}

/* From rows into columns, which lays lines abreast in the later passes, and back into rows. */
static void check_both_ways(fixture *t, uint64_t rows, uint64_t columns)
{
    struct array *mark = t->arrays;
    goldleaf_ntt_options options = {(goldleaf_convention)random_below(t, 2),
                                    .order = GOLDLEAF_ORDER_NATURAL, .coset_shift = 7};
    note(t, "%" PRIu64 " x %" PRIu64 ", convention %d", rows, columns, (int)options.convention);
    uint64_t *coefficients = geometric_columns(t, rows, columns);
    uint64_t *values = new_words(t, rows * columns);
    goldleaf_matrix by_rows = on_device(t, coefficients, rows, columns, LAYOUT_PACKED);
    goldleaf_matrix by_columns = on_device(t, NULL, rows, columns, LAYOUT_COLUMNS);
    expect_ok(t, goldleaf_ntt(t->context, goldleaf_matrix_row_major(values, rows, columns), by_rows,
                              &options));
    expect_geometric_values(values, rows, coefficients, rows, columns, options);
    expect_ok(t, goldleaf_ntt(t->context, by_columns, by_rows, &options));
    expect_matrix(t, by_columns, values);

    options.inverse = true;
    by_rows = on_device(t, NULL, rows, columns, LAYOUT_PACKED);
    expect_ok(t, goldleaf_ntt(t->context, by_rows, by_columns, &options));
    expect_matrix(t, by_rows, coefficients);
    free_arrays_since(t, mark);
}

/* That takes 16 columns and 2^23 words. The last passes have 2^6, 2^10 and 2^11 points, and then
 * 2^9 and 2^10 with radix 32. */
TEST_ON(ON_GPU, many_columns_share_tables_of_twists)
{
    if (t->size == SIZE_TINY)
        skip_because(t, "too large for this size");
    check_both_ways(t, 1 << 11, 4097);
    if (t->size > SIZE_QUICK) {
        check_both_ways(t, 1 << 19, 16);
        check_both_ways(t, 1 << 21, 16);
    }
    gl_cuda_limit_lanes(t->context->gpu, 1);
    check_both_ways(t, 1 << 17, 67);
    check_both_ways(t, 1 << 19, 17);
}

/* Whole and partial tiles of every width, and later passes, whose twists are a series. */
TEST_ON(ON_GPU, radix_32_in_tiles_of_every_width)
{
    const uint64_t shapes[][2] = {{512, 1},    {1024, 5},    {512, 203},  {1 << 17, 1},
                                  {1024, 531}, {1024, 1061}, {512, 1061}, {1 << 19, 5}};
    gl_cuda_limit_lanes(t->context->gpu, 1);
    for (size_t i = 0; i < by_size(t, 4, 8, 8, 8); i++)
        check_both_ways(t, shapes[i][0], shapes[i][1]);
}

/* Edge words go in or come out. Montgomery form and reversed columns go back through the tile. */
TEST_ON(ON_GPU, radix_32_with_every_kind_of_view)
{
    gl_cuda_limit_lanes(t->context->gpu, 1);
    for (uint64_t index = 0; index < 2 * N_VIEW_KINDS; index += by_size(t, 7, 1, 1, 1)) {
        struct array *mark = t->arrays;
        uint64_t rows = UINT64_C(512) << index % 2, columns = 1 + random_below(t, 9);
        view_kind from = random_view_kind(t), to = nth_view_kind(t, index / 2);
        goldleaf_lde_options options = {(goldleaf_convention)random_below(t, 2),
                                        .order = (goldleaf_order)random_below(t, 3),
                                        .coset_shift = random_shift(t)};
        note(t, "%" PRIu64 " x %" PRIu64 ", convention %d order %d", rows, columns,
             (int)options.convention, (int)options.order);
        uint64_t *values = random_below(t, 2)
                               ? edge_values(t, rows * columns, from.form)
                               : trace_with_edge_values(t, rows, columns, to.form, options);
        uint64_t *want = new_words(t, 2 * rows * columns);
        ref_lde(want, new_words(t, rows * columns), values, rows, columns, 2, options);
        goldleaf_matrix in = place_matrix(t, values, rows, columns, from);
        goldleaf_matrix out = place_matrix(t, NULL, 2 * rows, columns, to);
        expect_ok(t, goldleaf_lde(t->context, out, in, &options));
        expect_matrix(t, out, want);
        free_arrays_since(t, mark);
    }
}

/* An S-box's input wraps around in a hasty join only if it is small. With no other small word in
 * the permutation, nothing else would have it done again. */
TEST_ON(ON_GPU, poseidon2_notices_one_small_word_anywhere)
{
    enum {
        WIDTH = 8
    };
    const goldleaf_hash_options options = {.hash = GOLDLEAF_HASH_POSEIDON2_W8};
    const uint64_t smalls[] = {0, 1, UINT32_MAX, UINT64_C(3) << 32, UINT64_C(40) << 32};
    uint64_t count = ref_layer_count(options.hash) * WIDTH * COUNT_OF(smalls);
    goldleaf_digest *in = new_digests(t, 2 * count), *want = new_digests(t, count);
    goldleaf_digest *got = new_digests(t, count);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t state[WIDTH];
        for (int k = 0; k < WIDTH; k++)
            state[k] = random_word(t) % GOLDLEAF_MODULUS;
        state[i % WIDTH] = smalls[i / WIDTH % COUNT_OF(smalls)];
        ref_unpermute(options.hash, state, (uint32_t)(i / WIDTH / COUNT_OF(smalls)));
        memcpy(in + 2 * i, state, sizeof state);
        ref_permute(options.hash, state);
        memcpy(want + i, state, sizeof *want);
    }
    gl_cuda_limit_lanes(t->context->gpu, 1);
    expect_ok(t, goldleaf_merge(t->context, host_digests(got, count), host_digests(in, 2 * count),
                                &options));
    expect_digests(got, want, count);
}

/* A block holds at most 512 chunks, and fewer rows the more chunks they have. */
TEST_ON(ON_GPU, few_blake3_rows_take_a_thread_a_chunk)
{
    const uint64_t shapes[][2] = {{67, 129}, {9, 2633}, {5, 16385}, {3, 65536}, {2, 65537}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint64_t rows = shapes[i][0], columns = shapes[i][1];
        uint64_t *values = edge_values(t, rows * columns, GOLDLEAF_FORM_PLAIN);
        goldleaf_digest *got = new_digests(t, rows), *want = new_digests(t, rows);
        note(t, "%" PRIu64 " x %" PRIu64, rows, columns);
        ref_hash_rows(GOLDLEAF_HASH_BLAKE3, want, values, rows, columns);
        expect_ok(t, goldleaf_hash_rows(t->context, host_digests(got, rows),
                                        on_device(t, values, rows, columns, LAYOUT_COLUMNS),
                                        &(goldleaf_hash_options){.hash = GOLDLEAF_HASH_BLAKE3}));
        expect_digests(got, want, rows);
    }
}
