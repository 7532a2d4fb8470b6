/* Inputs for transforms: random options, and large columns whose values have a closed form. */
#ifndef TRANSFORMS_H
#define TRANSFORMS_H

#include "support/test.h"

/* 0 (the default) or any word that is not 0 mod p. */
uint64_t random_shift(fixture *t);

/* Values whose words in the given form are random_edge(). */
uint64_t *edge_values(fixture *t, uint64_t count, goldleaf_form form);

/* A trace whose extension has edge_values() on its first coset. */
uint64_t *trace_with_edge_values(fixture *t, uint64_t rows, uint64_t columns, goldleaf_form form,
                                 goldleaf_lde_options options);

/* A packed matrix whose columns are 1, a, a^2 ..., each with a random a. Two rows or more. */
uint64_t *geometric_columns(fixture *t, uint64_t rows, uint64_t columns);

/* Checks every value of such columns, taken as coefficients, on a coset of n_values points. Takes
 * linear time. The options' shift and order are explicit. */
void expect_geometric_values(const uint64_t *values, uint64_t n_values,
                             const uint64_t *coefficients, uint64_t rows, uint64_t columns,
                             goldleaf_ntt_options options);

#endif
