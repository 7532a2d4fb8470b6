/* GL_HALVES 32-bit lanes, and the moves between digests, words and halves.
 *
 * The halves of GL_HALF_GROUPS vectors of words fill one gl_halves, which takes C's operators. The
 * order of its lanes is whatever the instruction set shuffles fastest. Each halves.h adds:
 *   gl_lanes_load_quads(x[4], words, stride)    lane l of x[i] is words[l * stride + i]
 *   gl_lanes_store_quads(words, stride, x[4])   the inverse
 *   split(halves[2], words[GL_HALF_GROUPS])     the low halves, and the high ones
 *   unsplit(words[GL_HALF_GROUPS], halves[2])   the inverse
 *   rotate(x, bits)                             to the right, by a constant
 *   GL_HALF_WAYS                                how many BLAKE3 states run together
 *   GL_HALF_SPILLS                              1 if a state takes every register
 *   GL_KEEP_ORDER(x)                            optional: keeps x's operation where it is written
 */
#ifndef GL_HALVES_H
#define GL_HALVES_H

#include "lanes.h"

#if GL_LOG_LANES == 0
#define GL_HALF_GROUPS 1u
typedef uint32_t gl_halves;
#else
#define GL_HALF_GROUPS 2u
typedef uint32_t gl_halves __attribute__((vector_size(sizeof(gl_lanes)), may_alias));
#endif
#define GL_HALVES (GL_HALF_GROUPS * GL_LANES)

#if defined(GL_ISA_AVX512)
#include "avx512/halves.h"
#elif defined(GL_ISA_AVX2)
#include "avx2/halves.h"
#elif defined(GL_ISA_NEON)
#include "neon/halves.h"
#else
#include "portable/halves.h"
#endif

#ifndef GL_KEEP_ORDER
#define GL_KEEP_ORDER(x) (void)0
#endif

GL_INLINE gl_halves gl_halves_splat(uint32_t half)
{
    return (gl_halves){0} + half;
}

#endif
