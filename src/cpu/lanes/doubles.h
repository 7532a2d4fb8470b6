/* GL_LANES doubles side by side, where the instruction set has vectors with a fused multiply-add.
 *
 * gl_doubles takes C's operators. Each ISA/doubles.h adds:
 *   fma(a, b, c)         a * b + c, rounded once
 *   round(x)             the nearest integer
 *   gl_enter_nearest()   rounds to nearest with every trap masked, and returns the caller's mode
 *   gl_leave_nearest()   restores that mode, and the caller's exception flags
 *   GL_WAYS              how many independent vectors it takes to keep the units busy
 * Compilers move arithmetic across a change of mode, so it must sit in a call between the two. */
#ifndef GL_DOUBLES_H
#define GL_DOUBLES_H

#include "lanes.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "goldleaf needs exact floating-point arithmetic: build it without -ffast-math or -Ofast"
#endif

typedef double gl_doubles __attribute__((vector_size(sizeof(gl_lanes))));

#if defined(GL_ISA_AVX512)
#include "avx512/doubles.h"
#elif defined(GL_ISA_AVX2)
#include "avx2/doubles.h"
#else
#include "neon/doubles.h"
#endif

/* Subtracting zero changes no double, so this is a plain broadcast. */
GL_INLINE gl_doubles gl_doubles_splat(double x)
{
    return x - (gl_doubles){0};
}

#endif
