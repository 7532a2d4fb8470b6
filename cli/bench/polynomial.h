/* Checks transforms in linear time, with scalar arithmetic and no transform.
 *
 * The columns of a matrix are summed with random 32-bit weights into one polynomial, which is
 * evaluated at one point as its rows go by. Two matrices that describe different polynomials give
 * the same value with a probability of about 2^-32. */
#ifndef BENCH_POLYNOMIAL_H
#define BENCH_POLYNOMIAL_H

#include "goldleaf.h"

typedef struct bench_evaluation {
    uint64_t point, columns;
    uint64_t n, shift, root; /* of a domain; all 0 for coefficients */
    uint64_t power;          /* of the point, or the domain's next element */
    uint64_t numerator, denominator;
    bool canonical; /* every word so far was below p */
} bench_evaluation;

/* The rows will be coefficients, lowest first. */
bench_evaluation bench_evaluate_coefficients(uint64_t point, uint64_t columns);

/* The rows will be the values at shift * w^0 ... shift * w^(n-1). */
bench_evaluation bench_evaluate_values(uint64_t point, uint64_t columns,
                                       goldleaf_convention convention, uint64_t n, uint64_t shift);

void bench_evaluation_add(bench_evaluation *evaluation, const uint64_t *rows, uint64_t n_rows);
uint64_t bench_evaluation_result(const bench_evaluation *evaluation);

#endif
