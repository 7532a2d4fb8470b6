/* A factor, cut up for the sums of sums.h. */
#ifndef GL_WEIGHT_H
#define GL_WEIGHT_H

#include "math/bits.h"
#include "math/field.h"

#define GL_THIRD_BITS 22

/* The thirds of w, and of w * 2^32, which the two halves of a word take. Each is loaded as a word,
 * whose upper half the products ignore. */
typedef struct gl_weight {
    uint32_t thirds[2 * 3 + 1];
} gl_weight;

static inline gl_weight gl_weight_of(uint64_t w)
{
    gl_weight weight = {{0}};
    for (unsigned half = 0; half < 2; half++, w = gl_mul(w, gl_two_to(32)))
        for (unsigned i = 0; i < 3; i++)
            weight.thirds[3 * half + i] = (w >> GL_THIRD_BITS * i) % (1u << GL_THIRD_BITS);
    return weight;
}

#endif
