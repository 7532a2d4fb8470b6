/* Commitments, with everything that they can keep, take and give. */
#include "support/trees.h"

#define N_KEEPS 3

/* The trace comes in a random view or from a reader; the extension and the coefficients may go to
 * random views, the latter over the trace too. All are freed before the commitment is used. */
static void check_commit(fixture *t, model want, goldleaf_keep keep)
{
    struct array *mark = t->arrays;
    want.options.keep = keep;
    note_model(t, &want);
    goldleaf_commit_options options = want.options;
    goldleaf_matrix trace =
        place_matrix(t, want.trace, want.rows, want.columns, random_view_kind(t));
    bool streams = random_below(t, 4) == 0, overwrites = !streams && random_below(t, 4) == 0;
    if (random_below(t, 2))
        options.extension = place_matrix(t, NULL, want.n_leaves, want.columns, random_view_kind(t));
    if (overwrites)
        options.coefficients = trace;
    else if (random_below(t, 3) == 0)
        options.coefficients = place_matrix(t, NULL, want.rows, want.columns, random_view_kind(t));

    goldleaf_commitment *commitment;
    trace_source source;
    goldleaf_trace_reader reader = read_model(&source, &want);
    expect_ok(t, streams ? goldleaf_commit_stream(t->context, &commitment, &reader, &options)
                         : goldleaf_commit(t->context, &commitment, trace, &options));
    assert_int_equal(source.next_row, streams ? want.rows : 0);
    if (options.extension.rows)
        expect_matrix(t, options.extension, want.extension);
    if (options.coefficients.rows)
        expect_matrix(t, options.coefficients, want.coefficients);
    if (!overwrites)
        expect_unchanged(t, matrix_array(trace));
    free_arrays_since(t, mark);

    expect_commitment(t, commitment, &want);
    goldleaf_commitment_destroy(commitment);
}

static void check_shape(fixture *t, goldleaf_hash hash, uint64_t rows, uint64_t columns,
                        uint64_t blowup, uint64_t n_keeps)
{
    struct array *mark = t->arrays;
    model want = make_model(t, rows, columns, random_commit_options(t, hash, blowup));
    for (uint64_t i = 0, first = random_below(t, N_KEEPS); i < n_keeps; i++)
        check_commit(t, want, (goldleaf_keep)((first + i) % N_KEEPS));
    free_arrays_since(t, mark);
}

TEST_ON(ON_EVERY_DEVICE, no_options_mean_rp64_at_blowup_8)
{
    model want = make_model(t, 2, 3, (goldleaf_commit_options){0});
    goldleaf_commitment *commitment;
    expect_ok(t, goldleaf_commit(t->context, &commitment,
                                 goldleaf_matrix_row_major(want.trace, 2, 3), NULL));
    assert_int_equal(goldleaf_commitment_depth(commitment), 4);
    expect_commitment(t, commitment, &want);
    goldleaf_commitment_destroy(commitment);
}

TEST(every_hash)
{
    for (goldleaf_hash hash = 0; hash < N_HASHES; hash++) {
        check_shape(t, hash, 4, 1 + random_below(t, 16), 2, by_size(t, 1, 1, N_KEEPS, N_KEEPS));
        check_shape(t, hash, by_size(t, 128, 64, 128, 1024), 9 + random_below(t, 12),
                    by_size(t, 2, 1, 2, 8), by_size(t, 1, 1, N_KEEPS, N_KEEPS));
    }
}

TEST_ON(ON_CPU, more_threads_than_a_short_trace_has_bands)
{
    t->options.threads = 16;
    replace_context(t, t->options);
    for (uint64_t blowup = 1; blowup <= 2; blowup++)
        check_shape(t, GOLDLEAF_HASH_BLAKE3, 64, by_size(t, 1100, 1100, 2633, 10000), blowup,
                    N_KEEPS);
}

TEST(every_height_and_blowup)
{
    uint64_t most = by_size(t, 1 << 8, 1 << 8, 1 << 12, 1 << 16);
    for (uint64_t rows = 1; rows <= most; rows *= by_size(t, 4, 2, 2, 2))
        for (uint64_t blowup = 1; rows * blowup <= most; blowup *= by_size(t, 8, 2, 2, 2))
            check_shape(t, GOLDLEAF_HASH_BLAKE3, rows,
                        1 + random_below(t, rows * blowup * 4 > most ? 3 : 19), blowup,
                        by_size(t, 1, 1, N_KEEPS, N_KEEPS));
}

TEST(every_width)
{
    for (uint64_t columns = 1; columns <= by_size(t, 35, 35, 70, 300);
         columns += by_size(t, 6, 2, 1, 1))
        check_shape(t, GOLDLEAF_HASH_BLAKE3,
                    UINT64_C(16) << random_below(t, by_size(t, 4, 3, 4, 7)), columns, 2, 1);
    const uint64_t several_chunks[] = {129, 128, 264, 515};
    for (size_t i = 0; i < by_size(t, 1, 1, 4, 4); i++)
        check_shape(t, GOLDLEAF_HASH_BLAKE3, 64, several_chunks[i], 2,
                    by_size(t, 1, N_KEEPS, N_KEEPS, N_KEEPS));
    for (uint64_t rows = 1; rows < 64; rows *= by_size(t, 64, 4, 2, 2))
        check_shape(t, GOLDLEAF_HASH_BLAKE3, rows, 208, 1, 1);
    check_shape(t, GOLDLEAF_HASH_BLAKE3, 2, by_size(t, 70, 1000, 5000, 70000), 2, 1);
}

TEST_ON(ON_EVERY_ISA, large_traces)
{
    uint64_t most = t->is_gpu ? by_size(t, 1 << 16, 1 << 21, 1 << 24, 1 << 26)
                              : by_size(t, 1 << 14, 1 << 15, 1 << 20, 1 << 25);
    for (uint64_t columns = 1; columns < 100; columns = 4 * columns + 1) {
        uint64_t blowup = UINT64_C(2) << random_below(t, 3), rows = 1;
        while (2 * rows * blowup * (columns + 3) <= most)
            rows *= 2;
        check_shape(t, GOLDLEAF_HASH_BLAKE3, rows, columns, blowup, by_size(t, 1, 2, 3, 3));
    }
}

TEST_ON(ON_EVERY_DEVICE, one_call_opens_every_row_and_each_verifies)
{
    const uint64_t rows = by_size(t, 64, 128, 1024, 8192), columns = 11, n = 4 * rows;
    for (int variant = 0; variant < 4; variant++) {
        goldleaf_commit_options options = {(goldleaf_convention)(variant / 2), GOLDLEAF_HASH_BLAKE3,
                                           (goldleaf_keep)(variant % 2), .blowup = 4};
        model want = make_model(t, rows, columns, options);
        goldleaf_commitment *commitment;
        expect_ok(t,
                  goldleaf_commit(t->context, &commitment,
                                  goldleaf_matrix_row_major(want.trace, rows, columns), &options));
        uint32_t depth = goldleaf_commitment_depth(commitment);
        uint64_t *indices = new_words(t, n), *opened = new_words(t, n * columns);
        goldleaf_digest *paths = new_digests(t, n * depth);
        for (uint64_t i = 0; i < n; i++)
            indices[i] = i * 37 % n;
        expect_ok(t, goldleaf_commitment_open(commitment, opened, paths, indices, n));
        goldleaf_commitment_destroy(commitment);
        for (uint64_t i = 0; i < n; i++) {
            goldleaf_claim claim = {want.nodes[1], options.hash, n, indices[i], columns};
            expect_ok(t, goldleaf_verify_row(t->context, &claim, opened + i * columns, columns,
                                             paths + i * depth, depth));
        }
    }
}

TEST_ON(ON_EVERY_DEVICE, commitments_of_one_context_are_independent)
{
    model wants[2 * N_KEEPS];
    goldleaf_commitment *commitments[COUNT_OF(wants)];
    for (size_t i = 0; i < COUNT_OF(wants); i++) {
        goldleaf_commit_options options = random_commit_options(t, GOLDLEAF_HASH_BLAKE3, 4);
        options.keep = (goldleaf_keep)(i % N_KEEPS);
        wants[i] = make_model(t, 128, 9, options);
        expect_ok(t, goldleaf_commit(t->context, &commitments[i],
                                     goldleaf_matrix_row_major(wants[i].trace, 128, 9), &options));
    }
    for (size_t i = 0; i < COUNT_OF(wants); i++) {
        note_model(t, &wants[i]);
        expect_commitment(t, commitments[i], &wants[i]);
        goldleaf_commitment_destroy(commitments[i]);
        goldleaf_context_trim(t->context);
    }
}

TEST_ON(ON_EVERY_DEVICE, a_failing_reader_ends_the_commit)
{
    const uint64_t rows = by_size(t, 256, 1024, 1 << 15, 1 << 18);
    model want = make_model(t, rows, 9, random_commit_options(t, GOLDLEAF_HASH_BLAKE3, 1));
    const uint64_t failing_rows[] = {0, rows / 2, rows - 1};
    for (size_t i = 0; i < COUNT_OF(failing_rows); i++) {
        trace_source source;
        goldleaf_trace_reader reader = read_model(&source, &want);
        source.failing_row = failing_rows[i];
        goldleaf_commitment *commitment = NULL;
        expect_status(t, goldleaf_commit_stream(t->context, &commitment, &reader, &want.options),
                      GOLDLEAF_ERROR_IO);
        assert_null(commitment);
        assert_false(source.misused);
    }
    check_commit(t, want, GOLDLEAF_KEEP_EVERYTHING);
}

TEST_ON(ON_EVERY_DEVICE, what_a_commitment_lacks_is_refused)
{
    for (goldleaf_keep keep = 0; keep < N_KEEPS; keep++) {
        model want = make_model(
            t, 8, 3, (goldleaf_commit_options){.hash = GOLDLEAF_HASH_BLAKE3, keep, .blowup = 2});
        goldleaf_commitment *commitment;
        expect_ok(t, goldleaf_commit(t->context, &commitment,
                                     goldleaf_matrix_row_major(want.trace, 8, 3), &want.options));
        uint64_t *out = new_words(t, 64), *rows = keep == GOLDLEAF_KEEP_TREE ? NULL : out;
        goldleaf_digest *paths = new_digests(t, 8);
        const uint64_t outside[] = {16, 17, UINT64_C(1) << 32, UINT64_MAX};
        for (size_t i = 0; i < COUNT_OF(outside); i++)
            expect_refused(t, goldleaf_commitment_open(commitment, rows, paths,
                                                       (uint64_t[]){0, outside[i]}, 2));
        expect_refused(t, goldleaf_commitment_open(commitment, rows, paths, NULL, 1));
        expect_refused(
            t, goldleaf_commitment_open(commitment, paths->words + 1, paths, (uint64_t[]){0}, 1));
        expect_ok(t, goldleaf_commitment_open(commitment, rows, paths, outside, 0));
        const uint64_t shapes[][2] = {{16, 3}, {4, 3}, {8, 2}, {8, 4}, {8, 3}};
        for (size_t i = 0; i < COUNT_OF(shapes) - (keep != GOLDLEAF_KEEP_TREE); i++)
            expect_refused(
                t, goldleaf_commitment_coefficients(
                       commitment, goldleaf_matrix_row_major(out, shapes[i][0], shapes[i][1])));
        if (keep == GOLDLEAF_KEEP_TREE)
            expect_refused(t, goldleaf_commitment_open(commitment, out, paths, (uint64_t[]){0}, 1));
        expect_unchanged(t, out);
        expect_unchanged(t, paths);
        expect_commitment(t, commitment, &want);
        goldleaf_commitment_destroy(commitment);
    }
}
