#include "support/transforms.h"

uint64_t random_shift(fixture *t)
{
    const uint64_t choices[] = {0, 0, 1, random_edge(t), random_word(t), ref_root(0, 16)};
    uint64_t shift = choices[random_below(t, COUNT_OF(choices))];
    return shift == GOLDLEAF_MODULUS ? 0 : shift;
}

uint64_t *edge_values(fixture *t, uint64_t count, goldleaf_form form)
{
    uint64_t factor = form == GOLDLEAF_FORM_MONTGOMERY ? ref_inverse(UINT32_MAX) : 1;
    uint64_t *values = new_words(t, count);
    for (uint64_t i = 0; i < count; i++)
        values[i] = ref_mul(random_edge(t), factor);
    return values;
}

uint64_t *trace_with_edge_values(fixture *t, uint64_t rows, uint64_t columns, goldleaf_form form,
                                 goldleaf_lde_options options)
{
    uint64_t *trace = edge_values(t, rows * columns, form);
    goldleaf_ntt_options from_coset = {options.convention, .inverse = true,
                                       .coset_shift =
                                           options.coset_shift ? options.coset_shift : 7};
    ref_ntt(trace, trace, rows, columns, from_coset);
    if (!options.from_coefficients)
        ref_ntt(trace, trace, rows, columns,
                (goldleaf_ntt_options){.convention = options.convention});
    return trace;
}

uint64_t *geometric_columns(fixture *t, uint64_t rows, uint64_t columns)
{
    uint64_t *words = new_words(t, rows * columns);
    for (uint64_t c = 0; c < columns; c++) {
        words[c] = 1;
        words[columns + c] = random_below(t, GOLDLEAF_MODULUS);
    }
    for (uint64_t r = 2; r < rows; r++)
        for (uint64_t c = 0; c < columns; c++)
            words[r * columns + c] = ref_mul(words[(r - 1) * columns + c], words[columns + c]);
    return words;
}

/* The value f at x satisfies f * (ax - 1) = (ax)^rows - 1, and x^rows repeats every `blowup`
 * points. */
void expect_geometric_values(const uint64_t *values, uint64_t n_values,
                             const uint64_t *coefficients, uint64_t rows, uint64_t columns,
                             goldleaf_ntt_options options)
{
    uint64_t root = ref_root(options.convention, n_values), blowup = n_values / rows;
    bool reversed = options.order == GOLDLEAF_ORDER_BIT_REVERSED;
    uint64_t *numerators = test_malloc(blowup * sizeof *numerators);

    /* From a row that ends in `ones` one bits to the next, the point grows by steps[ones]. */
    uint64_t steps[33], jumps[33];
    for (uint64_t ones = 0, row = 0; row < n_values; ones++, row = 2 * row + 1) {
        jumps[ones] = reversed ? ref_reverse(row + 1, n_values) - ref_reverse(row, n_values) : 1;
        steps[ones] = ref_pow(root, jumps[ones] % n_values);
    }
    for (uint64_t c = 0; c < columns; c++) {
        uint64_t ax = ref_mul(coefficients[columns + c], options.coset_shift), point = 0;
        for (uint64_t k = 0; k < blowup; k++)
            numerators[k] = ref_sub(ref_pow(ref_mul(ax, ref_pow(root, k)), rows), 1);
        for (uint64_t row = 0; row < n_values; row++) {
            uint64_t value = values[row * columns + c];
            if (value >= GOLDLEAF_MODULUS ||
                ref_mul(value, ax - 1) != numerators[point & (blowup - 1)])
                fail_msg("element (%" PRIu64 ", %" PRIu64 ") is wrong", row, c);
            int ones = __builtin_ctzll(~row);
            ax = ref_mul(ax, steps[ones]);
            point += jumps[ones];
        }
    }
    test_free(numerators);
}
