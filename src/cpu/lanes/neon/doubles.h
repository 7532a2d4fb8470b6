/* Two doubles a vector, in NEON. ../doubles.h describes the operations. */
#define GL_WAYS 4

GL_INLINE gl_doubles gl_doubles_fma(gl_doubles a, gl_doubles b, gl_doubles c)
{
    return (gl_doubles)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

GL_INLINE gl_doubles gl_doubles_round(gl_doubles x)
{
    return (gl_doubles)vrndnq_f64((float64x2_t)x);
}

typedef struct gl_float_mode {
    uint64_t control, status;
} gl_float_mode;

GL_INLINE gl_float_mode gl_enter_nearest(void)
{
    gl_float_mode mode;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr\n\tmsr fpcr, xzr"
                     : "=r"(mode.control), "=r"(mode.status)
                     :
                     : "memory");
    return mode;
}

GL_INLINE void gl_leave_nearest(gl_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1"
                     :
                     : "r"(mode.control), "r"(mode.status)
                     : "memory");
}
