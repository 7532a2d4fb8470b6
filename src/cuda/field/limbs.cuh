/* Sums and small multiples of field elements. Throughout, phi = 2^32, so phi^2 = phi - 1 and
 * phi^3 = -1.
 *
 * They work on pairs of signed limbs, which have the room to need no carries. A Limb is an int64_t,
 * or where doubles are fast a subnormal double: its bits are those of the integer, so nothing is
 * converted, and the work goes to a pipe that is otherwise idle. */
#ifndef GL_LIMBS_CUH
#define GL_LIMBS_CUH

#include "cuda/field/field.cuh"

#include <type_traits>

template <typename Limb> constexpr bool gl_is_double = std::is_same_v<Limb, double>;

/* A kernel leaves out its body unless this holds. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < GL_FIRST_WITH_DOUBLES
template <typename Limb> constexpr bool gl_is_compiled = !gl_is_double<Limb>;
#else
template <typename Limb> constexpr bool gl_is_compiled = true;
#endif

/* The instance of a template, whose first argument is the Limb, for the card. */
#define GL_FOR_CARD(cuda, name)                                                                    \
    (gl_uses_doubles(&(cuda)->device.card) ? name<double> : name<int64_t>)

/* In: below 2^53. */
template <typename Limb> GL_DEVICE Limb gl_limb_of(uint64_t integer)
{
    if constexpr (gl_is_double<Limb>)
        return __longlong_as_double((long long)integer);
    else
        return (int64_t)integer;
}

/* In: positive, below 2^53. */
GL_DEVICE uint64_t gl_integer_of(double limb)
{
    return (uint64_t)__double_as_longlong(limb);
}

GL_DEVICE uint64_t gl_integer_of(int64_t limb)
{
    return (uint64_t)limb;
}

/* limb = quotient * 2^bits + remainder, with |remainder| < 2^bits. */
template <typename Limb> struct gl_division {
    Limb quotient, remainder;
};

/* 2^exponent, in two instructions if that is not a constant. */
GL_DEVICE double gl_real_power_of_two(int exponent)
{
    return __longlong_as_double((long long)(1023 + exponent) << 52);
}

/* A subnormal product is rounded to a whole number of units. */
GL_DEVICE gl_division<double> gl_divide(double limb, int bits)
{
    double quotient = __dmul_rn(limb, gl_real_power_of_two(-bits));
    return {quotient, __fma_rn(quotient, -gl_real_power_of_two(bits), limb)};
}

GL_DEVICE gl_division<int64_t> gl_divide(int64_t limb, int bits)
{
    return {limb >> bits, limb & (int64_t)(gl_two_to(bits) - 1)};
}

/* low + high * phi. Its *size* is the larger magnitude of the two, and stays below 2^53. */
template <typename Limb> struct gl_pair {
    Limb low, high;
};

template <typename Limb> GL_DEVICE gl_pair<Limb> operator+(gl_pair<Limb> a, gl_pair<Limb> b)
{
    return {a.low + b.low, a.high + b.high};
}

template <typename Limb> GL_DEVICE gl_pair<Limb> operator-(gl_pair<Limb> a, gl_pair<Limb> b)
{
    return {a.low - b.low, a.high - b.high};
}

template <typename Limb> GL_DEVICE gl_pair<Limb> operator*(gl_pair<Limb> a, int factor)
{
    return {a.low * (Limb)factor, a.high * (Limb)factor};
}

/* In: lazy. Out: size below 2^32. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_split(uint64_t word)
{
    return {gl_limb_of<Limb>(word & GL_EPSILON), gl_limb_of<Limb>(word >> 32)};
}

/* gl_product(), left unreduced. In: lazy. Out: size below 3 * 2^32.
 * The product's quarters give (w1 + w2) + (w3 - w1 - w0) phi. Adding 2 phi^2 - 2 phi + 2 = 0 fixes
 * the sign of each limb. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_split_product(uint64_t a, uint64_t b)
{
    gl_wide product = (gl_wide)a * b;
    uint32_t w0 = (uint32_t)product, w1 = (uint32_t)(product >> 32);
    uint32_t w2 = (uint32_t)(product >> 64), w3 = (uint32_t)(product >> 96);
    return {-gl_limb_of<Limb>(2 * GL_EPSILON - w1 - w2),
            gl_limb_of<Limb>(gl_two_to(33) + w3 - w1 - w0)};
}

/* a * phi. The size at most doubles. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_times_phi(gl_pair<Limb> a)
{
    return {-a.high, a.low + a.high};
}

/* a / phi = a * (1 - phi). The size at most doubles. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_over_phi(gl_pair<Limb> a)
{
    return {a.low + a.high, -a.low};
}

/* In: both limbs even. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_halve(gl_pair<Limb> a)
{
    return {gl_divide(a.low, 1).quotient, gl_divide(a.high, 1).quotient};
}

/* a * 2^bits, for 0 <= bits < 96.
 * Out: size below 2^32 + 2 + size(a) / 2^(31 - bits % 32); with integers and from 32 bits on, 2^32
 * more. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_shift_up(gl_pair<Limb> a, int bits)
{
    int rest = bits % 32;
    gl_division<Limb> low = gl_divide(a.low, 32 - rest), high = gl_divide(a.high, 32 - rest);
    Limb unit = (Limb)gl_two_to(rest), middle = high.remainder * unit + low.quotient;
    /* a * 2^rest = first + second * phi. Each power of phi takes two of these three. */
    Limb first = low.remainder * unit - high.quotient, second = middle + high.quotient;
    Limb both = low.remainder * unit + middle;
    return bits < 32   ? gl_pair<Limb>{first, second}
           : bits < 64 ? gl_pair<Limb>{-second, both}
                       : gl_pair<Limb>{-both, first};
}

/* The same element. Out: size below 2^32 + 2^23. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_carry(gl_pair<Limb> a)
{
    return gl_shift_up(a, 0);
}

/* a / 2^bits, for 0 <= bits <= 32. Out: size below 2^33 + 1 + size(a) / 2^bits. */
template <typename Limb> GL_DEVICE gl_pair<Limb> gl_shift_down(gl_pair<Limb> a, int bits)
{
    gl_division<Limb> low = gl_divide(a.low, bits), high = gl_divide(a.high, bits);
    Limb unit = (Limb)gl_two_to(32 - bits);
    return {low.quotient + (low.remainder + high.remainder) * unit,
            high.quotient - low.remainder * unit};
}

/* The *bias* is what gl_join() needs added to a pair: -1, and a multiple of p that makes
 * both limbs positive. It costs nothing as part of a constant that is added anyway. */
#define GL_BIAS_LOW ((UINT64_C(1) << 52) + (UINT64_C(1) << 20) - 1)
#define GL_BIAS_HIGH ((UINT64_C(1) << 52) - (UINT64_C(1) << 21))
#define GL_JOIN_LIMIT (UINT64_C(7) << 49)

/* A constant with the bias added, as the bits of its limbs. */
struct __align__(16) gl_biased
{
    uint64_t low, high;
};
#define GL_AS_BIASED(word) {((word)&GL_EPSILON) + GL_BIAS_LOW, ((word) >> 32) + GL_BIAS_HIGH},

static inline gl_biased gl_with_bias(uint64_t word)
{
    gl_biased biased[] = {GL_AS_BIASED(word)};
    return biased[0];
}

template <typename Limb> GL_DEVICE gl_pair<Limb> operator+(gl_pair<Limb> a, gl_biased b)
{
    return a + gl_pair<Limb>{gl_limb_of<Limb>(b.low), gl_limb_of<Limb>(b.high)};
}

template <typename Limb> GL_DEVICE gl_pair<Limb> gl_bias(gl_pair<Limb> a)
{
    return a + gl_biased{GL_BIAS_LOW, GL_BIAS_HIGH};
}

template <typename Limb> GL_DEVICE uint64_t gl_checked_bits(Limb biased)
{
    GL_VERIFY(gl_integer_of(biased) - (GL_BIAS_HIGH - GL_JOIN_LIMIT) < 2 * GL_JOIN_LIMIT);
    return gl_integer_of(biased);
}

/* In: a pair of size below GL_JOIN_LIMIT, plus the bias. Out: canonical. */
template <typename Limb> GL_DEVICE uint64_t gl_join(gl_pair<Limb> biased)
{
    return gl_join_halves(gl_checked_bits(biased.low), gl_checked_bits(biased.high));
}

/* The same. Out: lazy. */
template <typename Limb> GL_DEVICE uint64_t gl_lazy_join(gl_pair<Limb> biased)
{
    return gl_join_halves_lazily(gl_checked_bits(biased.low), gl_checked_bits(biased.high));
}

#endif
