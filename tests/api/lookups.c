/* LogUp columns. */
#include "support/airs.h"

static void expect_lookups(fixture *t, const air_model *m, bool normalised, uint64_t blowup)
{
    uint64_t degree = m->air.description.field.degree;
    uint64_t n_words = m->air.rows * m->air.description.lookup_columns * degree;
    uint64_t *got = new_words(t, n_words + degree);
    air_session s;
    goldleaf_polynomials *columns;
    expect_ok(t, open_air(&s, t->context, m, blowup, 0));
    expect_ok(t,
              goldleaf_lookup_columns(s.scope, &columns, got + n_words, NULL, s.program, &s.inputs,
                                      normalised ? &(goldleaf_lookup_options){true} : NULL));
    expect_ok(t, take_coefficients(GOLDLEAF_OK, columns, got));
    expect_words(got, want_lookups(t, m, normalised), n_words + degree);
    close_air(&s);
}

static goldleaf_violation expect_failure(fixture *t, const air_model *m)
{
    air_session s;
    goldleaf_polynomials *columns;
    goldleaf_violation violation;
    uint64_t total[GOLDLEAF_MAX_DEGREE];
    expect_ok(t, open_air(&s, t->context, m, 0, 0));
    expect_violation(
        t, m,
        goldleaf_lookup_columns(s.scope, &columns, total, &violation, s.program, &s.inputs, NULL),
        &violation);
    assert_null(columns);
    close_air(&s);
    return violation;
}

TEST(random_fractions_sum_as_defined)
{
    for (uint64_t i = 0; i < by_size(t, 10, 10, 30, 1000); i++) {
        struct array *mark = t->arrays;
        uint64_t rows = UINT64_C(1) << (i * 7 + i / 10) % 9;
        note(t, "case %" PRIu64 ": %" PRIu64 " rows", i, rows);
        air_model m = random_lookups(t, fields[i % N_FIELDS], rows,
                                     (uint32_t)random_below(t, rows < 64 ? 40 : 8));
        expect_lookups(t, &m, random_below(t, 2), 2 * random_below(t, 2));
        free_arrays_since(t, mark);
    }
}

TEST_ON(ON_EVERY_DEVICE, a_tall_trace)
{
    uint64_t rows = by_size(t, 1 << 10, 1 << 12, t->is_gpu ? 1 << 17 : 1 << 15, 1 << 20);
    air_model m = random_lookups(t, fields[1], rows, 2);
    expect_lookups(t, &m, true, 0);
}

/* Fraction i is word i over (challenge - element i % 3). */
static air_model plain_fractions(fixture *t, goldleaf_extension_field field, uint64_t rows,
                                 uint32_t count)
{
    air_model m = start_air(t, field, rows, count, 16 * (uint64_t)count);
    for (uint64_t i = 0; i < rows * 3 * field.degree; i++)
        m.air.traces[FREE_ELEMENTS][i] = random_word(t);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t alpha = add_node(&m, GOLDLEAF_NODE_CHALLENGE, 0, 0);
        uint32_t tuple = add_node(&m, GOLDLEAF_NODE_CELL, FREE_ELEMENTS, i % 3);
        uint32_t denominator = add_node(&m, GOLDLEAF_NODE_SUBTRACT, alpha, tuple);
        add_fraction(&m, add_node(&m, GOLDLEAF_NODE_CELL, FREE_WORDS, i), denominator, 1 + i / 2);
    }
    return m;
}

/* So many are cut into parts, which all add to the rows' sums. */
TEST(a_thousand_fractions)
{
    const uint32_t count = 1001;
    air_model m = plain_fractions(t, fields[1], by_size(t, 2, 4, 64, 256), count);
    m.air.description.lookup_columns = 2 + count / 2;
    finish_air(t, &m);
    expect_lookups(t, &m, false, 0);
}

UNIT_TEST(a_zero_denominator_is_skipped_or_named_and_spoils_no_neighbour)
{
    for (uint64_t i = 0; i < N_FIELDS; i++) {
        const uint64_t rows = 128, row = i ? random_below(t, rows) : rows - 1;
        uint64_t degree = fields[i].degree;
        note(t, "field %" PRIu64 ", row %" PRIu64, i, row);
        air_model m = plain_fractions(t, fields[i], rows, 5);
        memcpy(m.air.traces[FREE_ELEMENTS] + (3 * row + 1) * degree, m.air.inputs.challenges,
               8 * degree);
        uint64_t *multiplicities = m.air.traces[FREE_WORDS] + 5 * row;
        multiplicities[1] = 0;
        multiplicities[4] = GOLDLEAF_MODULUS;
        expect_lookups(t, &m, false, 0);

        multiplicities[4] = 1;
        goldleaf_violation violation = expect_failure(t, &m);
        assert_true(violation.row == row && violation.index == 4 && violation.is_fraction);
    }
}

static uint32_t unless_boolean(air_model *m, uint32_t node)
{
    return add_node(m, GOLDLEAF_NODE_SUBTRACT, add_node(m, GOLDLEAF_NODE_MULTIPLY, node, node),
                    node);
}

TEST_ON(ON_EVERY_DEVICE, flags_that_are_not_exclusive_are_named)
{
    air_model m = plain_fractions(t, fields[1], 256, 2);
    uint32_t a = m.fractions[0].numerator, b = m.fractions[1].numerator;
    add_constraint(&m, unless_boolean(&m, a));
    add_constraint(&m, unless_boolean(&m, b));
    add_constraint(&m, unless_boolean(&m, add_node(&m, GOLDLEAF_NODE_ADD, a, b)));
    uint64_t *flags = m.air.traces[FREE_WORDS];
    for (uint64_t i = 0; i < 2 * 256; i++)
        flags[i] = i % 3 == 0;
    expect_lookups(t, &m, false, 0);

    flags[2 * 200] = flags[2 * 200 + 1] = 1;
    goldleaf_violation violation = expect_failure(t, &m);
    assert_true(violation.row == 200 && violation.index == 2 && !violation.is_fraction);
    flags[2 * 77 + 1] = GOLDLEAF_MODULUS - 1;
    violation = expect_failure(t, &m);
    assert_true(violation.row == 77 && violation.index == 1 && !violation.is_fraction);
}

TEST_ON(ON_CPU, each_kind_of_program_has_its_own_calls)
{
    air_model lookups = random_lookups(t, fields[1], 4, 1);
    air_model constraints = random_air(t, fields[1], 4, 2, 1);
    air_session s, other;
    goldleaf_polynomials *made;
    uint64_t total[2];
    expect_ok(t, open_air(&s, t->context, &lookups, 0, 0));
    expect_ok(t, open_air(&other, t->context, &constraints, 0, 0));
    expect_refused(t, goldleaf_trace_check(s.scope, NULL, s.program, &s.inputs));
    expect_refused(t, goldleaf_quotient(s.scope, &made, NULL, s.program, &s.inputs, total, NULL));
    expect_refused(t, goldleaf_lookup_columns(other.scope, &made, total, NULL, other.program,
                                              &other.inputs, NULL));
    expect_refused(t,
                   goldleaf_lookup_columns(s.scope, &made, NULL, NULL, s.program, &s.inputs, NULL));
    s.inputs.n_assertions = 1;
    expect_refused(
        t, goldleaf_lookup_columns(s.scope, &made, total, NULL, s.program, &s.inputs, NULL));
    close_air(&other);
    close_air(&s);
}
