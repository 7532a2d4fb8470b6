/* Quotients of constraint programs, and the check of a trace. */
#include "support/airs.h"

static goldleaf_quotient_options whole(uint64_t cosets)
{
    return (goldleaf_quotient_options){cosets, 7, GOLDLEAF_CHUNKS_BY_COSET, cosets, NULL};
}

static goldleaf_quotient_options random_options(fixture *t, uint64_t cosets)
{
    return (goldleaf_quotient_options){
        cosets, random_below(t, 3) ? 7 : random_word(t), (goldleaf_chunking)random_below(t, 2),
        random_below(t, 2) ? cosets : 1 + random_below(t, cosets), NULL};
}

TEST(random_programs_give_the_quotient_by_definition)
{
    for (uint64_t i = 0; i < by_size(t, 10, 20, 50, 2000); i++) {
        struct array *mark = t->arrays;
        uint64_t rows = UINT64_C(1) << (i * 7 + i / 10) % 9, cosets = 1 << random_below(t, 4);
        uint64_t blowup = (UINT64_C(1) << random_below(t, 5)) / 2;
        note(t, "case %" PRIu64 ": %" PRIu64 " rows, %" PRIu64 " cosets", i, rows, cosets);
        air_model m =
            random_air(t, fields[i % N_FIELDS], rows, 1 + (uint32_t)random_below(t, cosets + 2),
                       (uint32_t)random_below(t, 24));
        expect_quotient(t, &m, blowup, random_options(t, cosets));
        free_arrays_since(t, mark);
    }
}

/* Enough work for tiers and parts, in runs of falling degree that share nothing. */
static air_model tiered_air(fixture *t, goldleaf_extension_field field, uint64_t rows,
                            uint32_t n_constraints)
{
    air_model m = start_air(t, field, rows, 40, 64 * (uint64_t)n_constraints);
    for (uint32_t i = 0; i < n_constraints; i++) {
        uint32_t product = add_constant(&m, 1);
        for (uint32_t degree = 2 + i / 8 % 4 * 2; degree--;) {
            uint32_t cell = add_node(&m, GOLDLEAF_NODE_CELL + degree % 2, FREE_WORDS,
                                     (uint32_t)random_below(t, 40));
            cell = add_node(&m, GOLDLEAF_NODE_ADD, cell, add_constant(&m, random_word(t)));
            product = add_node(&m, GOLDLEAF_NODE_MULTIPLY, product, cell);
        }
        add_constraint(&m, bind_node(&m, product));
    }
    finish_air(t, &m);
    return m;
}

UNIT_TEST(constraints_of_several_degrees_add_up)
{
    for (uint64_t cosets = 4; cosets <= by_size(t, 8, 8, 16, 32); cosets *= 2) {
        note(t, "%" PRIu64 " cosets", cosets);
        air_model m = tiered_air(t, fields[1 + cosets % 3], 128, 256);
        add_assertion(t, &m, (goldleaf_assertion){.first_row = 3, .stride = 4}, true);
        expect_quotient(t, &m, 4, random_options(t, cosets));
    }
}

/* Enough rows for every thread, and for the widest tiles of a GPU. */
TEST_ON(ON_EVERY_DEVICE, a_tall_trace)
{
    uint64_t rows = by_size(t, 1 << 10, 1 << 12, t->is_gpu ? 1 << 17 : 1 << 14, 1 << 18);
    air_model m = random_air(t, fields[1], rows, 3, 8);
    expect_quotient(t, &m, 2, whole(2));
    m = tiered_air(t, fields[1], rows / 8, t->is_gpu ? 192 : 32);
    expect_quotient(t, &m, 2, whole(2));
}

/* The check of the trace runs on its own words, which no extension has scrambled. */
TEST(edge_words_meet_in_every_operation)
{
    uint64_t rows = 1;
    while (rows < n_edge_words * n_edge_words)
        rows *= 2;
    air_model m = start_air(t, fields[0], rows, 2, 16384);
    for (uint64_t row = 0; row < rows; row++) {
        m.air.traces[FREE_WORDS][2 * row] = edge_words[row % n_edge_words];
        m.air.traces[FREE_WORDS][2 * row + 1] = edge_words[row / n_edge_words % n_edge_words];
    }
    const uint64_t factors[] = {
        1, 2, 3, 7, (1 << 20) - 1, (1 << 20) - 1, 1 << 20, UINT32_MAX, GOLDLEAF_MODULUS / 2};
    for (uint32_t i = 0; i < 2 * COUNT_OF(factors); i++) {
        uint32_t sum = add_constant(&m, edge_words[i % n_edge_words]);
        for (uint32_t k = 0; k < (i % 3 ? 70 : 1); k++) {
            uint32_t a = add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, 0);
            uint32_t b = add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, 1);
            a = add_node(&m, GOLDLEAF_NODE_ADD, a, add_constant(&m, k));
            b = k % 4 == 3 ? add_constant(&m, factors[i / 2]) : b;
            b = add_node(&m, GOLDLEAF_NODE_ADD, b, add_constant(&m, k % 4 == 3 ? 0 : i));
            b = add_node(&m, GOLDLEAF_NODE_MULTIPLY, a, b);
            if (i % 3 == 2)
                b = add_node(&m, GOLDLEAF_NODE_MULTIPLY, b, add_constant(&m, factors[i / 2]));
            sum = add_node(&m, GOLDLEAF_NODE_ADD + i % 2, sum, b);
        }
        add_constraint(&m, bind_node(&m, sum));
    }
    finish_air(t, &m);
    air_session s;
    expect_ok(t, open_air(&s, t->context, &m, 0, 0));
    expect_ok(t, goldleaf_trace_check(s.scope, NULL, s.program, &s.inputs));
    close_air(&s);
}

/* All the terms of a sum have the same words and sign, which takes its limbs to their bounds. */
TEST(the_longest_sums_with_every_kind_of_factor)
{
    enum {
        N_TERMS = 64
    };
    const uint64_t factors[] = {1, 2, 4, 7, 1 << 19, (1 << 20) - 1, 1 << 20, GOLDLEAF_MODULUS >> 1};
    const uint32_t n_sums = 4 * COUNT_OF(factors), cells = N_TERMS + n_sums;
    uint64_t rows = 1;
    while (rows < n_edge_words * n_edge_words)
        rows *= 2;
    air_model m = start_air(t, fields[0], rows, cells, 16384);
    for (uint64_t row = 0; row < rows; row++)
        for (uint32_t cell = 0; cell < cells; cell++)
            m.air.traces[FREE_WORDS][row * cells + cell] =
                edge_words[(cell < N_TERMS ? row : row / n_edge_words) % n_edge_words];
    for (uint32_t i = 0; i < n_sums; i++) {
        uint32_t sum = add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, N_TERMS + i), other = sum;
        for (uint32_t k = 0; k < N_TERMS; k++) {
            uint32_t term = add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, k);
            if (i / 2 % 2)
                term = add_node(&m, GOLDLEAF_NODE_MULTIPLY, term, other);
            term = add_node(&m, GOLDLEAF_NODE_MULTIPLY, term, add_constant(&m, factors[i / 4]));
            sum = add_node(&m, GOLDLEAF_NODE_ADD + i % 2, sum, term);
        }
        add_constraint(&m, bind_node(&m, sum));
    }
    finish_air(t, &m);
    air_session s;
    expect_ok(t, open_air(&s, t->context, &m, 0, 0));
    expect_ok(t, goldleaf_trace_check(s.scope, NULL, s.program, &s.inputs));
    close_air(&s);
}

TEST_ON(ON_EVERY_DEVICE, every_kind_of_assertion_in_every_view)
{
    const uint64_t rows = 256;
    air_model m = start_air(t, fields[3], rows, 3, 1);
    for (uint64_t row = 5; row < rows; row += 16)
        m.air.traces[FREE_WORDS][3 * row] = GOLDLEAF_MODULUS + 9;
    finish_air(t, &m);
    add_assertion(t, &m, (goldleaf_assertion){FREE_WORDS, 0, 5, .stride = 16}, false);
    add_assertion(t, &m, (goldleaf_assertion){FREE_WORDS, 1, 5, .stride = 16}, true);
    for (uint32_t i = 0; i < 24; i++) {
        uint64_t stride = (UINT64_C(1) << i / 2 % 10) / 2;
        uint64_t first_row = i % 3 ? random_below(t, stride ? stride : rows) : 0;
        add_assertion(t, &m, (goldleaf_assertion){i % 2, i % 3, first_row, .stride = stride}, true);
    }
    goldleaf_quotient_options options = {4, 7, GOLDLEAF_CHUNKS_BY_DEGREE, 2, NULL};
    uint64_t *want = want_quotient(t, &m, options), *got = new_words(t, rows * 6);
    for (uint64_t i = 0; i < m.air.inputs.n_assertions + 3; i++) {
        goldleaf_matrix *view = i < 3 ? &m.periodic[i] : &m.assertions[i - 3].values;
        view_kind kind = nth_view_kind(t, i);
        kind.memory = GOLDLEAF_MEMORY_HOST;
        *view = place_matrix(t, view->data, view->rows, view->columns, kind);
    }
    air_session s;
    goldleaf_polynomials *quotient;
    expect_ok(t, open_air(&s, t->context, &m, 4, 0));
    expect_ok(t, goldleaf_trace_check(s.scope, NULL, s.program, &s.inputs));
    expect_ok(
        t, goldleaf_quotient(s.scope, &quotient, NULL, s.program, &s.inputs, m.weights, &options));
    expect_ok(t, take_coefficients(GOLDLEAF_OK, quotient, got));
    expect_words(got, want, rows * 6);
    close_air(&s);
}

/* (X - 1 / w)^300 has a degree above the rows', though no prover counts it. */
TEST_ON(ON_EVERY_DEVICE, nested_transitions_count_towards_the_degree)
{
    for (uint32_t count = 1; count < 400; count += count < 4 ? 1 : 148) {
        note(t, "%" PRIu32 " selectors", count);
        air_model m = start_air(t, fields[1], 128, 1, 1000);
        uint32_t cell = add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, 0);
        uint32_t node = bind_node(&m, add_node(&m, GOLDLEAF_NODE_MULTIPLY, cell, cell));
        for (uint32_t i = 0; i < count; i++)
            node = add_node(&m, GOLDLEAF_NODE_MULTIPLY, node,
                            add_node(&m, GOLDLEAF_NODE_TRANSITION, 0, 0));
        add_constraint(&m, node);
        finish_air(t, &m);
        expect_quotient(t, &m, 0, whole(8));
    }
}

TEST_ON(ON_EVERY_DEVICE, a_wrong_cell_is_named_or_gives_the_quotient_by_definition)
{
    uint64_t n_named = 0, n_exact = 0;
    for (uint64_t i = 0; i < by_size(t, 8, 16, 48, 1000); i++) {
        struct array *mark = t->arrays;
        uint64_t rows = i % 4 ? 128 : 1 << random_below(t, 9), cosets = 2u << random_below(t, 3);
        note(t, "case %" PRIu64, i);
        air_model m = i % 8 == 1 ? tiered_air(t, fields[1], rows, 128)
                                 : random_air(t, fields[i % N_FIELDS], rows, 5, 10);
        goldleaf_violation violation;
        do {
            uint32_t trace = (uint32_t)random_below(t, REF_MAX_TRACES);
            uint64_t n_words = rows * ref_trace_columns(&m.air, trace);
            m.air.traces[trace][n_words ? random_below(t, n_words) : 0] ^= 1;
            m.air.description.exemptions %= rows;
        } while (!ref_air_violation(&violation, &m.air));

        air_session s;
        goldleaf_polynomials *quotient;
        goldleaf_quotient_options options = random_options(t, cosets);
        expect_ok(t, open_air(&s, t->context, &m, 2, 0));
        violation = (goldleaf_violation){UINT64_MAX, 0, true};
        expect_violation(t, &m, goldleaf_trace_check(s.scope, &violation, s.program, &s.inputs),
                         &violation);
        violation = (goldleaf_violation){UINT64_MAX, 0, true};
        goldleaf_status status = goldleaf_quotient(s.scope, &quotient, &violation, s.program,
                                                   &s.inputs, m.weights, &options);
        if (status == GOLDLEAF_OK) {
            uint64_t n_words = rows * options.chunks * m.air.description.field.degree;
            uint64_t *got = new_words(t, n_words);
            expect_ok(t, take_coefficients(status, quotient, got));
            expect_words(got, want_quotient(t, &m, options), n_words);
            n_exact++;
        } else {
            expect_violation(t, &m, status, &violation);
            assert_null(quotient);
            n_named++;
        }
        close_air(&s);
        free_arrays_since(t, mark);
    }
    assert_true(n_named > 0 && n_exact > 0);
}

TEST_ON(ON_EVERY_DEVICE, a_broken_assertion_is_named)
{
    for (uint64_t stride = 0; stride <= 8; stride += 8) {
        air_model m = start_air(t, fields[2], 256, 3, 1);
        finish_air(t, &m);
        add_assertion(t, &m, (goldleaf_assertion){FREE_WORDS, 2, .first_row = 255}, true);
        add_assertion(t, &m, (goldleaf_assertion){FREE_ELEMENTS, 1, 6, .stride = stride}, true);
        m.assertions[1].values.data[stride ? 41 : 1] ^= 4;
        air_session s;
        goldleaf_polynomials *quotient;
        goldleaf_violation violation;
        goldleaf_quotient_options options = whole(2);
        expect_ok(t, open_air(&s, t->context, &m, 2, 0));
        expect_violation(t, &m,
                         goldleaf_quotient(s.scope, &quotient, &violation, s.program, &s.inputs,
                                           m.weights, &options),
                         &violation);
        assert_int_equal(violation.row, stride ? 166 : 6);
        close_air(&s);
    }
}

TEST_ON(ON_EVERY_DEVICE, values_from_the_caller_and_a_lifted_addend)
{
    for (uint64_t i = 0; i < by_size(t, 8, 16, N_VIEW_KINDS, 200); i++) {
        uint64_t rows = 1 << random_below(t, 9), short_rows = i % 2 ? rows : (rows + 3) / 4;
        note(t, "case %" PRIu64, i);
        air_model m = random_air(t, fields[i % N_FIELDS], rows, 3, 2);
        goldleaf_quotient_options options = random_options(t, 1 << random_below(t, 4));
        uint64_t degree = m.air.description.field.degree, columns = options.chunks * degree;
        uint64_t *values = new_words(t, rows * options.cosets * degree);
        uint64_t *want = new_words(t, rows * columns), *got = new_words(t, rows * columns);
        uint64_t *addend = random_words(t, short_rows * columns);
        ref_quotient_values(values, &m.air, m.weights, options);
        ref_quotient_chunks(want, values, rows, degree, m.air.convention, options);
        for (uint64_t k = 0; k < short_rows * columns; k++) {
            uint64_t *word = want + k / columns * (rows / short_rows) * columns + k % columns;
            *word = ref_add(*word, addend[k]);
        }

        air_session s;
        goldleaf_polynomials *quotient;
        expect_ok(t, open_air(&s, t->context, &m, 0, 0));
        expect_ok(
            t, goldleaf_polynomials_create(
                   s.scope, &options.addend, goldleaf_matrix_row_major(addend, short_rows, columns),
                   &(goldleaf_polynomials_options){m.air.convention, .from_coefficients = true}));
        expect_ok(t, goldleaf_quotient(s.scope, &quotient, NULL, s.program, &s.inputs, m.weights,
                                       &options));
        expect_ok(t, take_coefficients(GOLDLEAF_OK, quotient, got));
        expect_words(got, want, rows * columns);

        goldleaf_matrix view = place_matrix(t, values, rows * options.cosets, degree,
                                            nth_view_kind(t, i % N_VIEW_KINDS));
        got = new_words(t, rows * columns);
        expect_ok(
            t, goldleaf_quotient_from_values(s.scope, &quotient, view, m.air.convention, &options));
        expect_ok(t, take_coefficients(GOLDLEAF_OK, quotient, got));
        expect_words(got, want, rows * columns);
        goldleaf_polynomials_destroy(options.addend);
        close_air(&s);
    }
}

TEST_ON(ON_EVERY_DEVICE, a_budget_changes_no_quotient)
{
    const uint64_t rows = by_size(t, 512, 1024, 2048, 8192);
    air_model m = tiered_air(t, fields[1], rows, 96);
    goldleaf_quotient_options options = whole(8);
    uint64_t *want = want_quotient(t, &m, options);
    /* Its eight cosets would take more than either. */
    for (uint64_t traces = 4; traces <= 7; traces += 3) {
        uint64_t budget = traces * rows * 142 * 8 + (1 << 20) / 2, *got = new_words(t, rows * 16);
        air_session s;
        goldleaf_polynomials *quotient;
        goldleaf_scope_info info;
        expect_ok(t, open_air(&s, t->context, &m, 8, budget));
        expect_ok(t, goldleaf_quotient(s.scope, &quotient, NULL, s.program, &s.inputs, m.weights,
                                       &options));
        expect_ok(t, take_coefficients(GOLDLEAF_OK, quotient, got));
        expect_words(got, want, rows * 16);
        goldleaf_scope_describe(s.scope, &info);
        assert_in_range(info.peak_bytes, 1, budget);
        close_air(&s);
    }
}
