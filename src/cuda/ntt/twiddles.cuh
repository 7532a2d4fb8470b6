/* Tables of roots of unity, cached on the device. Every entry is in Montgomery form. */
#ifndef GL_TWIDDLES_CUH
#define GL_TWIDDLES_CUH

#include "cuda/field/field.cuh"

#define GL_LOG_RADIX 4 /* of a stage in registers, as a rule */
#define GL_RADIX (1 << GL_LOG_RADIX)
#define GL_MAX_LOG_POINTS (3 * GL_LOG_RADIX)
#define GL_WINDOW_BITS 10
#define GL_WINDOW (1 << GL_WINDOW_BITS)

/* For a root w of order 2^log_order, and for lines of R = 2^log_points points, whose root is u.
 * A stage's table has the factor of point j of butterfly k at gl_factor_place(j * turn, k). */
struct __align__(16) gl_twiddles
{
    uint64_t windows[4][GL_WINDOW];        /* [level][i] = w^(i * GL_WINDOW^level) */
    uint64_t middle[GL_RADIX * GL_RADIX];  /* u^(j * k * R / 256) */
    uint64_t last[1 << GL_MAX_LOG_POINTS]; /* u^(j * k) */
};

/* How a line is transformed: by a first stage of radix 2^log_radix, by a middle one of the same if
 * more than as much remains, and by a last one for the rest. */
struct gl_stages {
    uint32_t log_points, log_radix;

    /* log2 of the butterflies in the first stage. */
    __host__ __device__ constexpr uint32_t log_tasks(void) const
    {
        return log_points - log_radix;
    }

    __host__ __device__ constexpr bool has_middle(void) const
    {
        return log_tasks() > log_radix;
    }

    __host__ __device__ constexpr uint32_t log_last_radix(void) const
    {
        return log_tasks() - (has_middle() ? log_radix : 0);
    }

    /* Radix 32 takes 168 registers, where 16 takes 96. */
    __host__ __device__ constexpr bool is_wide(void) const
    {
        return log_radix > GL_LOG_RADIX;
    }
};

/* Whether radix 32 would spare such a line a stage. */
static constexpr bool gl_may_be_wide(uint32_t log_points)
{
    return log_points > 2 * GL_LOG_RADIX && log_points <= 2 * (GL_LOG_RADIX + 1);
}

static constexpr gl_stages gl_stages_of(uint32_t log_points, bool wide)
{
    return {log_points, log_points < GL_LOG_RADIX
                            ? log_points
                            : GL_LOG_RADIX + (wide && gl_may_be_wide(log_points))};
}

/* Where a table for 2^log_count butterflies has a factor: a thread loads two at once, and its
 * neighbour the next two. */
GL_DEVICE uint32_t gl_factor_place(uint32_t point, uint32_t butterfly, uint32_t log_count)
{
    return 2 * ((point / 2 << log_count) + butterfly) + point % 2;
}

/* The same for a first stage, by a point's number in its line. */
GL_DEVICE uint32_t gl_twist_place(uint32_t point, gl_stages stages)
{
    uint32_t log_tasks = stages.log_tasks();
    return gl_factor_place(point >> log_tasks, point & ((1u << log_tasks) - 1), log_tasks);
}

template <int RADIX>
GL_DEVICE void gl_load_factors(uint64_t (&factors)[RADIX], const uint64_t *table,
                               uint32_t butterfly, uint32_t log_count)
{
    table += gl_factor_place(0, butterfly, log_count);
    if constexpr (RADIX == 1)
        factors[0] = __ldg(table);
#pragma unroll
    for (int j = 0; j + 1 < RADIX; j += 2) {
        ulonglong2 both = __ldg((const ulonglong2 *)(table + gl_factor_place(j, 0, log_count)));
        factors[j] = both.x;
        factors[j + 1] = both.y;
    }
}

/* The odd t for which 2^(192 / n * t) is the root of order n, the radix of a line's first stage. */
uint32_t gl_turn_of(gl_table_key key);

/* The tables stay valid for the work that is queued before the next call. */
goldleaf_status gl_cuda_twiddles(gl_cuda *cuda, const gl_twiddles **twiddles, gl_table_key key);

/* w^exponent, for an exponent below 2^bits. */
GL_DEVICE uint64_t gl_root_power(const gl_twiddles *twiddles, uint32_t exponent, uint32_t bits)
{
    GL_VERIFY((uint64_t)exponent >> bits == 0);
    uint64_t power = __ldg(&twiddles->windows[0][exponent % GL_WINDOW]);
    uint64_t second = __ldg(&twiddles->windows[1][exponent / GL_WINDOW % GL_WINDOW]);
    power = gl_product(power, second);
#pragma unroll 1
    for (uint32_t level = 2; level * GL_WINDOW_BITS < bits; level++) {
        uint32_t digit = (exponent >> (level * GL_WINDOW_BITS)) % GL_WINDOW;
        power = gl_product(power, __ldg(&twiddles->windows[level][digit]));
    }
    return power;
}

#endif
