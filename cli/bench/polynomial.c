#include "bench/polynomial.h"

#include "bench/workspace.h"

enum {
    WEIGHT_SEED = 2,
    N_WEIGHTS = 256
};

static uint64_t (*const add)(uint64_t, uint64_t) = goldleaf_field_add;
static uint64_t (*const subtract)(uint64_t, uint64_t) = goldleaf_field_subtract;
static uint64_t (*const multiply)(uint64_t, uint64_t) = goldleaf_field_multiply;
static uint64_t (*const power)(uint64_t, uint64_t) = goldleaf_field_power;

bench_evaluation bench_evaluate_coefficients(uint64_t point, uint64_t columns)
{
    return (bench_evaluation){
        .point = point, .columns = columns, .power = 1, .denominator = 1, .canonical = true};
}

bench_evaluation bench_evaluate_values(uint64_t point, uint64_t columns,
                                       goldleaf_convention convention, uint64_t n, uint64_t shift)
{
    bench_evaluation evaluation = bench_evaluate_coefficients(point, columns);
    evaluation.n = n;
    evaluation.shift = evaluation.power = shift;
    evaluation.root = goldleaf_field_root(convention, (uint32_t)__builtin_ctzll(n));
    return evaluation;
}

/* Each product is below 2^96, and there are at most 2^24 of them. */
static uint64_t weighted_sum(const uint64_t *row, uint64_t columns, const uint32_t *weights)
{
    if (columns == 1)
        return row[0];
    unsigned __int128 sum = 0;
    for (uint64_t c = 0; c < columns; c++)
        sum += (unsigned __int128)row[c] * (uint32_t)(weights[c % N_WEIGHTS] + c / N_WEIGHTS);
    return add(multiply((uint64_t)(sum >> 64), UINT32_MAX), (uint64_t)sum); /* 2^64 = 2^32 - 1 */
}

void bench_evaluation_add(bench_evaluation *evaluation, const uint64_t *rows, uint64_t n_rows)
{
    bench_evaluation e = *evaluation;
    uint32_t weights[N_WEIGHTS];
    for (uint64_t c = 0; c < N_WEIGHTS; c++)
        weights[c] = (uint32_t)bench_random(WEIGHT_SEED, c);
    for (const uint64_t *row = rows; row < rows + n_rows * e.columns; row += e.columns) {
        for (uint64_t c = 0; c < e.columns; c++)
            e.canonical &= row[c] < GOLDLEAF_MODULUS;
        const uint64_t term = multiply(weighted_sum(row, e.columns, weights), e.power);
        if (e.n) {
            /* Adds value * x / (point - x) to the fraction, which needs no inversion yet. */
            const uint64_t distance = subtract(e.point, e.power);
            e.numerator = add(multiply(e.numerator, distance), multiply(term, e.denominator));
            e.denominator = multiply(e.denominator, distance);
        } else {
            e.numerator = add(e.numerator, term);
        }
        e.power = multiply(e.power, e.n ? e.root : e.point);
    }
    *evaluation = e;
}

/* The barycentric formula over a coset, f(z) = (z^n - s^n) / (n s^n) * sum of f(x) x / (z - x).
 * The sum's denominator is the product of all z - x, which is z^n - s^n and cancels. */
uint64_t bench_evaluation_result(const bench_evaluation *evaluation)
{
    if (!evaluation->n)
        return evaluation->numerator;
    const uint64_t divisor = multiply(evaluation->n, power(evaluation->shift, evaluation->n));
    return multiply(evaluation->numerator, power(divisor, GOLDLEAF_MODULUS - 2));
}
