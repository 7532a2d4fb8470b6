/* Words times prepared factors, as limbs that are not reduced.
 *
 * On vectors, x w = x0 w + x1 (w 2^32) for the halves of x. Both multipliers are cut at bit 48 and
 * into pieces so short that no sum of products carries. */
#ifndef GL_NTT_PRODUCTS_H
#define GL_NTT_PRODUCTS_H

#include "cpu/kernels/ntt_limbs.h"
#include "cpu/twiddles.h"

#define GL_PRODUCT_BITS 51 /* the limbs of every product are within this */

#if GL_LOG_LANES == 0
#define GL_PIECES 1
#elif defined(GL_HAS_MUL52)
#define GL_PIECES 4
#else
#define GL_PIECES 6
#endif

/* A gl_factor that may differ from lane to lane. */
typedef struct gl_twist {
    gl_lanes pieces[GL_PIECES];
} gl_twist;

/* In: lazy. */
GL_INLINE gl_twist gl_twist_of(gl_lanes w)
{
#if GL_PIECES == 1
    return (gl_twist){{w}};
#else
    gl_lanes v = gl_lanes_add(w << 32, gl_lanes_times_epsilon(gl_lanes_high(w)));
#if GL_PIECES == 4
    /* Times 16, so that a product's halves, which meet at bit 52, are those at bit 48. */
    return (gl_twist){{w << 4, w >> 48, v << 4, v >> 48}};
#else
    const uint64_t first = (1u << 17) - 1, second = (1u << 31) - 1;
    return (gl_twist){{w & first, w >> 17 & second, w >> 48, v & first, v >> 17 & second, v >> 48}};
#endif
#endif
}

/* A vector at a time, like gl_limbs_store(). */
GL_INLINE void gl_twist_store(gl_twist *out, gl_twist twist)
{
    GL_UNROLL
    for (unsigned i = 0; i < GL_PIECES; i++)
        out->pieces[i] = twist.pieces[i];
}

/* In: lazy. */
GL_INLINE gl_limbs gl_twisted(gl_lanes x, gl_twist twist)
{
    const gl_lanes *w = twist.pieces;
#if GL_PIECES == 1
    gl_lanes low, high;
    gl_lanes_mul_wide(&low, &high, x, w[0]);
    return (gl_limbs){(low & GL_LIMB_MASK) - (high >> 32), (high & GL_EPSILON) << 16 | low >> 48};
#elif GL_PIECES == 4
    const gl_lanes zero = gl_lanes_splat(0), x0 = x & GL_EPSILON, x1 = x >> 32;
    gl_lanes low = gl_lanes_add_low52(gl_lanes_add_low52(zero, x0, w[0]), x1, w[2]);
    gl_lanes high = gl_lanes_add_high52(gl_lanes_add_high52(zero, x0, w[0]), x1, w[2]);
    return (gl_limbs){low >> 4, gl_lanes_add_low52(gl_lanes_add_low52(high, x0, w[1]), x1, w[3])};
#else
    gl_lanes x1 = gl_lanes_high(x);
    gl_lanes low = gl_lanes_mul32(x, w[0]) + gl_lanes_mul32(x1, w[3]);
    gl_lanes middle = gl_lanes_mul32(x, w[1]) + gl_lanes_mul32(x1, w[4]);
    gl_lanes high = gl_lanes_mul32(x, w[2]) + gl_lanes_mul32(x1, w[5]);
    return (gl_limbs){low + (middle << 17 & GL_LIMB_MASK), high + (middle >> 31)};
#endif
}

/* Pieces for mul32, which ignores upper halves, take half a word each and are loaded overlapping.
 */
#define GL_PIECE_BYTES (GL_PIECES == 6 ? sizeof(uint32_t) : sizeof(uint64_t))

GL_INLINE void gl_store_factor(gl_factor *out, uint64_t w)
{
    gl_twist twist = gl_twist_of(gl_lanes_splat(w));
    *out = (gl_factor){{0}};
    GL_UNROLL
    for (unsigned i = 0; i < GL_PIECES; i++)
        memcpy((char *)out + i * GL_PIECE_BYTES, &twist.pieces[i], GL_PIECE_BYTES);
}

GL_INLINE gl_twist gl_twist_splat(const gl_factor *factor)
{
    gl_twist twist;
    GL_UNROLL
    for (unsigned i = 0; i < GL_PIECES; i++) {
        uint64_t piece;
        memcpy(&piece, (const char *)factor + i * GL_PIECE_BYTES, sizeof piece);
        twist.pieces[i] = gl_lanes_splat(piece);
    }
    return twist;
}

/* x * twist / 2^32. In and out: lazy. */
GL_INLINE gl_lanes gl_twisted_word(gl_lanes x, gl_twist twist)
{
    return gl_limbs_to_word(gl_limbs_ready_for_word(gl_twisted(x, twist)));
}

#endif
