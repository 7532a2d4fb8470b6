/* The floating-point mode of AVX2 and AVX-512. doubles.h describes the operations. */
typedef unsigned gl_float_mode;

GL_INLINE gl_float_mode gl_enter_nearest(void)
{
    gl_float_mode mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST | _MM_EXCEPT_INEXACT);
    return mode;
}

GL_INLINE void gl_leave_nearest(gl_float_mode mode)
{
    _mm_setcsr(mode);
}
