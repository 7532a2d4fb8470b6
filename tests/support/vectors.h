/* The known answers: flat JSON objects, one on each line. */
#ifndef VECTORS_H
#define VECTORS_H

#include "support/test.h"

/* Calls `check` for each line of a file in tests/vectors, or in $GOLDLEAF_TEST_VECTORS. It returns
 * false for a case that is too large for t->size. */
void for_each_vector(fixture *t, const char *file_name, bool (*check)(fixture *, const char *line));

bool vector_has(const char *line, const char *key);
bool vector_says(const char *line, const char *key, const char *text);
uint64_t vector_number(const char *line, const char *key);
goldleaf_hash vector_hash(const char *line);
goldleaf_convention vector_convention(const char *line);

/* A digest, or item number `index` of a list of them. */
goldleaf_digest vector_digest(const char *line, const char *key, uint64_t index);

/* The case's input: SplitMix64 from its seed, mod p. */
uint64_t *vector_input(fixture *t, const char *line, uint64_t count);

#endif
