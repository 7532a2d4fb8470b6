/* Corners where a plausible design goes wrong without giving a wrong root. */
#include "support/spy.h"
#include "support/trees.h"

typedef struct reports {
    uint64_t count, n_stalled;
    double last;
} reports;

static bool count_report(void *user, double fraction)
{
    reports *heard = user;
    heard->count++;
    heard->n_stalled += fraction <= heard->last;
    heard->last = fraction;
    return true;
}

/* On one thread and with the spy's fast clock, every task reports. */
static void hear_every_task(fixture *t, reports *heard)
{
    t->options.threads = 1;
    replace_context(t, t->options);
    *heard = (reports){0};
    goldleaf_context_set_progress(t->context, count_report, heard);
    begin_plan((spy_plan){.fast_clock = true});
}

static void expect_steady(reports *heard)
{
    assert_true(heard->count >= 16);
    assert_in_range(heard->n_stalled, 0, heard->count / 4);
    *heard = (reports){0};
}

TEST_ON(ON_CPU, progress_of_a_transform_does_not_stall)
{
    const uint64_t shapes[][2] = {{1 << 17, 2}, {1 << 17, 2}, {512, 2}};
    const goldleaf_ntt_algorithm algorithms[] = {GOLDLEAF_NTT_AUTO, GOLDLEAF_NTT_SIX_STEP,
                                                 GOLDLEAF_NTT_DFT};
    uint64_t *words = new_words(t, 1 << 18);
    reports heard;
    hear_every_task(t, &heard);
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        note(t, "algorithm %d", (int)algorithms[i]);
        goldleaf_matrix view = goldleaf_matrix_row_major(words, shapes[i][0], shapes[i][1]);
        expect_ok(t, goldleaf_ntt(t->context, view, view,
                                  &(goldleaf_ntt_options){.algorithm = algorithms[i]}));
        expect_steady(&heard);
    }
}

TEST_ON(ON_CPU, progress_of_a_commit_and_its_opening_does_not_stall)
{
    uint64_t rows = 1 << 14, indices[256];
    goldleaf_matrix trace = goldleaf_matrix_row_major(new_words(t, rows * 8), rows, 8);
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        indices[i] = random_below(t, 2 * rows);
    goldleaf_commit_options options = {
        .hash = GOLDLEAF_HASH_BLAKE3, .keep = GOLDLEAF_KEEP_COEFFICIENTS, .blowup = 2};
    goldleaf_commitment *commitment;
    reports heard;
    hear_every_task(t, &heard);
    expect_ok(t, goldleaf_commit(t->context, &commitment, trace, &options));
    expect_steady(&heard);
    expect_ok(t, goldleaf_commitment_open(commitment, new_words(t, 8 * COUNT_OF(indices)), NULL,
                                          indices, COUNT_OF(indices)));
    goldleaf_commitment_destroy(commitment);
    expect_steady(&heard);
}

TEST_ON(ON_CPU, one_wide_row_is_hashed_in_groups)
{
    uint64_t columns = 1 << 15;
    model want = make_model(t, 1, columns, random_commit_options(t, GOLDLEAF_HASH_BLAKE3, 1));
    goldleaf_commitment *commitment;
    want.options.keep = GOLDLEAF_KEEP_COEFFICIENTS;
    expect_ok(t, goldleaf_commit(t->context, &commitment,
                                 goldleaf_matrix_row_major(want.trace, 1, columns), &want.options));
    expect_commitment(t, commitment, &want);
    goldleaf_commitment_destroy(commitment);
}

TEST_ON(ON_EVERY_DEVICE, a_destroyed_context_calls_back_no_more)
{
    goldleaf_context *context;
    goldleaf_tree *tree;
    reports heard = {0};
    goldleaf_digests leaves = host_digests(new_digests(t, 2), 2);
    assert_int_equal(goldleaf_context_create(&context, &t->options), GOLDLEAF_OK);
    assert_int_equal(goldleaf_tree_create(context, &tree, leaves, NULL), GOLDLEAF_OK);
    goldleaf_context_set_progress(context, count_report, &heard);
    goldleaf_context_destroy(context);
    assert_int_equal(goldleaf_tree_level(tree, leaves), GOLDLEAF_OK);
    goldleaf_tree_destroy(tree);
    assert_int_equal(heard.count, 0);
}

/* A trace a little wider than a block takes less memory whole than in groups. */
TEST_ON(ON_EVERY_DEVICE, the_least_budget_is_the_least_for_narrow_traces)
{
    for (uint64_t columns = 8; columns <= by_size(t, 9, 10, 14, 24); columns++) {
        model want = make_model(t, 1024, columns,
                                (goldleaf_commit_options){.convention = GOLDLEAF_CONVENTION_PLONKY3,
                                                          .hash = GOLDLEAF_HASH_BLAKE3,
                                                          .keep = GOLDLEAF_KEEP_TREE,
                                                          .blowup = 4});
        note_model(t, &want);
        goldleaf_matrix trace = goldleaf_matrix_row_major(want.trace, want.rows, columns);
        goldleaf_commitment *commitment;
        uint64_t least;
        expect_ok(
            t, goldleaf_commit_least_memory(t->context, &least, want.rows, columns, &want.options));
        want.options.memory_budget = least - 1;
        expect_refused(t, goldleaf_commit(t->context, &commitment, trace, &want.options));
        want.options.memory_budget = least;
        expect_ok(t, goldleaf_commit(t->context, &commitment, trace, &want.options));
        expect_commitment(t, commitment, &want);
        goldleaf_commitment_destroy(commitment);
    }
}

TEST_ON(ON_CPU, thousands_of_objects_stay_apart_and_are_not_hoarded)
{
    enum {
        N_OBJECTS = 3000
    };
    goldleaf_tree *trees[N_OBJECTS];
    void *buffers[N_OBJECTS];
    int64_t n_held = spy.n_held;
    for (uint64_t i = 0; i < N_OBJECTS; i++) {
        expect_ok(t, goldleaf_buffer_allocate(t->context, &buffers[i], sizeof(goldleaf_digest),
                                              GOLDLEAF_MEMORY_HOST));
        *(goldleaf_digest *)buffers[i] = (goldleaf_digest){{i}};
        expect_ok(t,
                  goldleaf_tree_create(t->context, &trees[i], host_digests(buffers[i], 1), NULL));
    }
    for (uint64_t i = 0; i < N_OBJECTS; i++) {
        goldleaf_digest leaf;
        expect_ok(t, goldleaf_tree_level(trees[i], host_digests(&leaf, 1)));
        assert_int_equal(leaf.words[0], i);
        goldleaf_tree_destroy(trees[i]);
        goldleaf_buffer_free(t->context, buffers[i]);
    }
    assert_in_range(spy.n_held - n_held, 0, N_OBJECTS / 4);
}
