/* The integer sequences that C cannot express. On Hopper a wide multiplication holds up a scheduler
 * for about four cycles and anything else for one, but the ALU takes only every other. So these
 * avoid multiplications, and are written so that ptxas merges their sums three at a time. */
#ifndef GL_CARRY_CUH
#define GL_CARRY_CUH

#include "cuda/runtime/cuda.cuh"

/* A multiplier that the compiler cannot see, so that it keeps the multiply-adds that use it. */
static __constant__ uint32_t gl_opaque_one = 1;
/* Likewise addends, which ptxas would otherwise take out of their wide multiplications. */
static __constant__ uint64_t gl_opaque_wide_one = 1, gl_opaque_wide_two = 2;

/* Adds p to {low, high} under the predicate `p`. Without the last .cc, ptxas would select. */
#define GL_ADD_P_IF "@p add.cc.u32 low, low, 1;\n @p addc.cc.u32 high, high, 0xFFFFFFFF;\n"

/* (low + high * 2^64) / 2^64 mod p, by Montgomery's reduction, which for this p only adds: it
 * subtracts from `high` a word below p, and adds p after a borrow. As the word is at most
 * 2^64 - 2^32, the upper half rises exactly when there was one.
 * In: lazy. Out: canonical if `high` is. */
GL_DEVICE uint64_t gl_montgomery_reduce(uint64_t low, uint64_t high)
{
    uint64_t result;
    asm("{\n"
        ".reg .u32 w0, w1, w2, w3, sum, low, high;\n"
        ".reg .u64 plus, minus;\n"
        ".reg .pred p;\n"
        "mov.b64 {w0, w1}, %1;\n"
        "mov.b64 {w2, w3}, %2;\n"
        "add.cc.u32 sum, w0, w1;\n"
        "addc.u32 w1, sum, 0;\n"
        "cvt.u64.u32 plus, w1;\n"
        "mov.b64 minus, {w0, sum};\n"
        "add.u64 plus, plus, %2;\n"
        "sub.u64 plus, plus, minus;\n"
        "mov.b64 {low, high}, plus;\n"
        "setp.gt.u32 p, high, w3;\n" GL_ADD_P_IF "mov.b64 %0, {low, high};\n"
        "}"
        : "=l"(result)
        : "l"(low), "l"(high));
    return result;
}

/* a^2 + extra * 2^33, in three wide multiplications where the compiler takes four.
 * In: `extra` at most 1. */
GL_DEVICE gl_wide gl_wide_square(uint64_t a, uint64_t extra = 0)
{
    uint64_t low, high;
    asm("{\n"
        ".reg .u32 a0, a1, w0, w1, w2, w3, m0, m1;\n"
        ".reg .u64 product;\n"
        "mov.b64 {a0, a1}, %2;\n"
        "mul.wide.u32 product, a0, a0;\n"
        "mov.b64 {w0, w1}, product;\n"
        "mov.b64 {m0, m1}, %3;\n"
        "mad.lo.cc.u32 m0, a0, a1, m0;\n"
        "madc.hi.u32 m1, a0, a1, m1;\n"
        "shr.u32 w3, m1, 31;\n"
        "shf.l.wrap.b32 w2, m0, m1, 1;\n"
        "shl.b32 m0, m0, 1;\n"
        "add.cc.u32 w1, w1, m0;\n"
        "madc.lo.cc.u32 w2, a1, a1, w2;\n"
        "madc.hi.u32 w3, a1, a1, w3;\n"
        "mov.b64 %0, {w0, w1};\n"
        "mov.b64 %1, {w2, w3};\n"
        "}"
        : "=l"(low), "=l"(high)
        : "l"(a), "l"(extra));
    return (gl_wide)high << 64 | low;
}

/* a * b + raise * 2^32, for the price of a * b. In: `raise` below 2^32, and opaque. */
GL_DEVICE gl_wide gl_raised_product(uint64_t a, uint64_t b, uint64_t raise = gl_opaque_wide_two)
{
    uint64_t low, high;
    asm("{\n"
        ".reg .u32 a0, a1, b0, b1, w0, w1, w2, w3, m0;\n"
        ".reg .u64 product;\n"
        "mov.b64 {a0, a1}, %2;\n"
        "mov.b64 {b0, b1}, %3;\n"
        "mov.b64 {m0, w2}, %4;\n"
        "mad.lo.cc.u32 m0, a0, b1, m0;\n"
        "madc.hi.u32 w2, a0, b1, w2;\n"
        "mad.lo.cc.u32 m0, a1, b0, m0;\n"
        "madc.hi.cc.u32 w2, a1, b0, w2;\n"
        "addc.u32 w3, %5, 0;\n"
        "mul.wide.u32 product, a0, b0;\n"
        "mov.b64 {w0, w1}, product;\n"
        "add.cc.u32 w1, w1, m0;\n"
        "madc.lo.cc.u32 w2, a1, b1, w2;\n"
        "madc.hi.u32 w3, a1, b1, w3;\n"
        "mov.b64 %0, {w0, w1};\n"
        "mov.b64 %1, {w2, w3};\n"
        "}"
        : "=l"(low), "=l"(high)
        : "l"(a), "l"(b), "l"(raise), "r"((uint32_t)(raise >> 32)));
    return (gl_wide)high << 64 | low;
}

/* a^2 + 2^33. */
GL_DEVICE gl_wide gl_raised_square(uint64_t a)
{
    return gl_wide_square(a, gl_opaque_wide_one);
}

/* One instruction from Hopper on. */
GL_DEVICE uint32_t gl_least_of(uint32_t a, uint32_t b, uint32_t c)
{
    asm("min.u32 %0, %0, %1;\n min.u32 %0, %0, %2;" : "+&r"(a) : "r"(b), "r"(c));
    return a;
}

#define GL_LEAST_SURE_HALF 3

/* (raised - 2^33) / 2^64 mod p, in four instructions where gl_montgomery_reduce() takes seven.
 * With quarters w, and w3 - w1 - w0 + 2^33 = sum + top * 2^32, that is
 * w1 + w2 - top + (sum + top) * 2^32, which is below 2^64 + 3 * 2^32 and is left to wrap around.
 * Out: lazy if its upper half is at least GL_LEAST_SURE_HALF, and otherwise perhaps wrong. */
GL_DEVICE uint64_t gl_hasty_reduce(gl_wide raised)
{
    uint64_t result;
    asm("{\n"
        ".reg .u32 w0, w1, w2, w3, sum, top;\n"
        ".reg .u64 total, term;\n"
        "mov.b64 {w0, w1}, %1;\n"
        "mov.b64 {w2, w3}, %2;\n"
        "mov.b64 total, {w3, 2};\n"
        "cvt.u64.u32 term, w1;\n"
        "sub.u64 total, total, term;\n"
        "cvt.u64.u32 term, w0;\n"
        "sub.u64 total, total, term;\n"
        "mov.b64 {sum, top}, total;\n"
        "mov.b64 total, {w1, sum};\n"
        "mov.b64 term, {w2, top};\n"
        "add.u64 total, total, term;\n"
        "cvt.u64.u32 term, top;\n"
        "sub.u64 %0, total, term;\n"
        "}"
        : "=l"(result)
        : "l"((uint64_t)raised), "l"((uint64_t)(raised >> 64)));
    return result;
}

/* {low, high} = %1 + (h0 + 1) * 2^32 + h1 * (2^32 - 1) modulo 2^64, where %2 is {h0, h1}. */
#define GL_FOLD_HALVES                                                                             \
    ".reg .u32 low, high, h0, h1, flipped;\n"                                                      \
    "mov.b64 {low, high}, %1;\n"                                                                   \
    "mov.b64 {h0, h1}, %2;\n"                                                                      \
    "not.b32 flipped, h1;\n"                                                                       \
    "sub.cc.u32 low, low, h1;\n"                                                                   \
    "subc.u32 high, high, flipped;\n"                                                              \
    "add.u32 high, high, h0;\n"

/* low + high * 2^32 + 1 mod p. In: both below 2^62. Out: canonical.
 * With the top half of `high` folded down, and 2^32 - 1 too much, the sum carries exactly when the
 * result would reach p, and the lost 2^64 then takes off both p and the excess. Otherwise adding p,
 * with a carry, takes off the excess. */
GL_DEVICE uint64_t gl_join_halves(uint64_t low, uint64_t high)
{
    uint64_t result;
    asm("{\n" GL_FOLD_HALVES ".reg .pred p;\n"
        "setp.ge.u32 p, high, h0;\n" GL_ADD_P_IF "mov.b64 %0, {low, high};\n"
        "}"
        : "=l"(result)
        : "l"(low), "l"(high));
    return result;
}

/* The same in four instructions, not five. In: both below 2^62, and `high` at least 2^32.
 * Out: lazy. With l and h for their halves, h0 + l1 + h1 = sum + carry * 2^32 and top = h1 + carry,
 * it is l0 + 1 - top + (sum + carry) * 2^32. That cannot fall below 0, as sum + carry is at least
 * 1, nor reach 2^64, as `top` is at least 1 and a carry leaves `sum` below 2^31. */
GL_DEVICE uint64_t gl_join_halves_lazily(uint64_t low, uint64_t high)
{
    uint64_t result;
    asm("{\n"
        ".reg .u32 l0, l1, h0, h1, sum, top;\n"
        ".reg .u64 total, term;\n"
        "mov.b64 {l0, l1}, %1;\n"
        "mov.b64 {h0, h1}, %2;\n"
        "cvt.u64.u32 term, l1;\n"
        "add.u64 total, term, %2;\n"
        "cvt.u64.u32 term, h1;\n"
        "add.u64 total, total, term;\n"
        "mov.b64 {sum, top}, total;\n"
        "mov.b64 total, {l0, sum};\n"
        "mov.b64 term, {1, top};\n"
        "add.u64 total, total, term;\n"
        "mov.b64 term, {top, h1};\n"
        "sub.u64 %0, total, term;\n"
        "}"
        : "=l"(result)
        : "l"(low), "l"(high));
    return result;
}

/* low + high * 2^32 + 2^32 mod p, in two instructions: l0 - h1 + (l1 + h1 + 1 + h0) * 2^32 is left
 * to wrap around. Out: lazy if its upper half is above l1 + h1, and otherwise perhaps wrong. */
GL_DEVICE uint64_t gl_hasty_join(uint64_t low, uint64_t high)
{
    uint64_t result;
    asm("{\n" GL_FOLD_HALVES "mov.b64 %0, {low, high};\n}" : "=l"(result) : "l"(low), "l"(high));
    return result;
}

/* a + b, on the multiplier's pipe. */
GL_DEVICE uint32_t gl_add_by_multiplier(uint32_t a, uint32_t b)
{
    uint32_t sum;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(gl_opaque_one), "r"(b));
    return sum;
}

#endif
