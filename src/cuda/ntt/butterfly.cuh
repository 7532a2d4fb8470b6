/* Transforms of up to 32 points in registers. Their roots are powers of two, as 2^192 = 1. */
#ifndef GL_BUTTERFLY_CUH
#define GL_BUTTERFLY_CUH

#include "cuda/field/triple.cuh"

/* What the butterflies work on. Without fast doubles, a triple is cheaper than a pair. */
template <typename Limb>
using gl_point = std::conditional_t<gl_is_double<Limb>, gl_pair<double>, gl_triple>;

/* A butterfly's place in a transform: it makes outputs k and k + n / 2 of n. Those are added to
 * others and never multiplied again if it `is_first`, and multiplied next if it `is_odd`. */
struct gl_site {
    int n, k;
    bool is_first, is_odd;
};

/* a * 2^bits, for bits below 96, by plain multiples of the limbs: the size grows by bits % 32, and
 * from 32 on by one more. */
GL_DEVICE gl_pair<double> gl_grown(gl_pair<double> a, int bits)
{
    gl_pair<double> turned = bits >= 64 ? gl_over_phi(a) * -1 : bits >= 32 ? gl_times_phi(a) : a;
    return turned * (1 << bits % 32);
}

/* even +- odd * 2^(192 / n * k). A shift takes seven operations, so a pair grows instead wherever
 * it has the room: by 2^12, 2^36 and 2^72, and at a first site below the fifth level by 2^48. An
 * odd transform of 8 also leaves outputs 1 and 5 too large by 2^8, which the next level takes off.
 */
GL_DEVICE void gl_butterfly(gl_pair<double> &sum, gl_pair<double> &difference, gl_pair<double> even,
                            gl_pair<double> odd, gl_site at)
{
    int bits = 192 / at.n * at.k;
    bool grows = bits % 12 == 0 && bits % 32 <= (at.is_first && at.n <= 16 ? 16 : 12);
    if (at.n == 8 && at.k == 1 && at.is_odd) {
        even = even * (1 << 8);
        bits += 8;
        grows = true;
    } else if (at.n == 16 && at.k % 4 == 1) {
        bits -= 8;
    }
    gl_pair<double> turned = grows ? gl_grown(odd, bits) : gl_shift_up(odd, bits);
    sum = even + turned;
    difference = even - turned;
}

/* Only 6 to 24 bits raise the height by as many, and only 6 and 12 can follow another of those. */
GL_DEVICE void gl_butterfly(gl_triple &sum, gl_triple &difference, gl_triple even, gl_triple odd,
                            gl_site at)
{
    int bits = 192 / at.n * at.k;
    gl_triple turned = bits == 30  ? gl_negated_shift(gl_negated_shift(odd, 54), 72)
                       : bits > 32 ? gl_negated_shift(odd, bits)
                       : bits > 12 ? odd << bits
                       : bits      ? gl_carry(odd) << bits
                                   : odd;
    (bits >= 30 ? difference : sum) = even + turned;
    (bits >= 30 ? sum : difference) = even - turned;
}

/* out[k] = the sum of in[j * STEP] * 2^(192 / N * j * k).
 * Pairs go from a size below 3 * 2^32 to one below 3.1 * 2^50. That is 2^48 times eight inputs,
 * whose signs alternate, and of which each limb and their sum lie in an interval of 3 * 2^32. Other
 * paths add below 2^49.76, at worst by 2^72 after two levels and 2^36 at the fifth.
 * Triples go from a height below 2 to one below 20 * 2^24: 2^24 times eight inputs and a shifted
 * sum, at the fifth level. */
template <int N, int STEP = 1, bool IS_FIRST = true, bool IS_ODD = false, typename Point>
GL_DEVICE void gl_butterflies(Point *out, const Point *in)
{
    if constexpr (N == 1) {
        out[0] = in[0];
    } else {
        Point even[N / 2], odd[N / 2];
        gl_butterflies<N / 2, 2 * STEP, IS_FIRST, false>(even, in);
        gl_butterflies<N / 2, 2 * STEP, false, true>(odd, in + STEP);
#pragma unroll
        for (int k = 0; k < N / 2; k++)
            gl_butterfly(out[k], out[k + N / 2], even[k], odd[k], gl_site{N, k, IS_FIRST, IS_ODD});
    }
}

/* The same, to words, which are canonical unless LAZY. Every output has in[0] as a term, so one
 * bias serves them all. */
template <bool LAZY, int N, typename Point>
GL_DEVICE void gl_small_transform(uint64_t (&out)[N], Point (&in)[N])
{
    Point values[N];
    in[0] = gl_bias(in[0]);
    gl_butterflies<N>(values, in);
#pragma unroll
    for (int k = 0; k < N; k++)
        out[k] = LAZY ? gl_lazy_join(values[k]) : gl_join(values[k]);
}

/* In: lazy. */
template <typename Point> GL_DEVICE Point gl_point_of(uint64_t word)
{
    if constexpr (std::is_same_v<Point, gl_triple>)
        return gl_triple_of(word);
    else
        return gl_split<double>(word);
}

/* gl_product(), as a point. In: lazy. */
template <typename Point> GL_DEVICE Point gl_twisted_point(uint64_t word, uint64_t twist)
{
    if constexpr (std::is_same_v<Point, gl_triple>)
        return gl_triple_product(word, twist);
    else
        return gl_split_product<double>(word, twist);
}

#endif
