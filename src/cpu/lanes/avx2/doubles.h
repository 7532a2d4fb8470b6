/* Four doubles a vector, in AVX2. ../doubles.h describes the operations. */
#include "../x86/rounding.h"

#define GL_WAYS 8

GL_INLINE gl_doubles gl_doubles_fma(gl_doubles a, gl_doubles b, gl_doubles c)
{
    return _mm256_fmadd_pd(a, b, c);
}

GL_INLINE gl_doubles gl_doubles_round(gl_doubles x)
{
    return _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
