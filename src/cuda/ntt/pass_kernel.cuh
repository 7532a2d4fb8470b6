/* The kernel of a pass, for pass.cu alone.
 *
 * A block takes a tile of lines through two or three stages of radix 16 or 32, in registers, with
 * shared memory between them. The first stage reads global memory and the last writes it, each with
 * its threads laid along whatever is contiguous there.
 *
 * The butterflies use a fixed root, of which the transform's is the power `turn`. Only addresses in
 * the tile, and the order of the twiddles, make up for that. */
#ifndef GL_PASS_KERNEL_CUH
#define GL_PASS_KERNEL_CUH

#include "cuda/ntt/butterfly.cuh"
#include "cuda/ntt/pass_prefetch.cuh"

/* The compiler would merge the plain loads of for_each_point()'s branches, and hold every address.
 */
GL_DEVICE uint64_t load_here(const uint64_t *address)
{
    uint64_t word;
    asm volatile("ld.global.u64 %0, [%1];" : "=l"(word) : "l"(address));
    return word;
}

/* The twists of a task's points. */
template <typename Stages, twist_kind TWIST, int RADIX>
GL_DEVICE void find_twists(uint64_t (&twists)[RADIX], const parameters &p, const line &of,
                           uint32_t task)
{
    constexpr int LOG_TASKS = Stages::LOG_TASKS;
    if constexpr (TWIST == TWIST_TABLE || TWIST == TWIST_WOVEN_TABLE) {
        constexpr int LOG_WOVEN = TWIST == TWIST_WOVEN_TABLE ? LOG_WOVEN_LINES : 0;
        uint32_t table_line = of.coset << p.bits_above | of.frequency;
        gl_load_factors(twists,
                        p.twists + (table_line >> LOG_WOVEN << (LOG_WOVEN + Stages::LOG_POINTS)),
                        task << LOG_WOVEN | low_bits(table_line, LOG_WOVEN), LOG_TASKS + LOG_WOVEN);
    } else if constexpr (TWIST == TWIST_SERIES) {
        const uint64_t *shifts = p.twists + (of.coset << Stages::LOG_POINTS);
        uint32_t exponent_bits = p.bits_above + LOG_TASKS;
        uint64_t first = gl_root_power(p.twiddles, of.frequency * task, exponent_bits);
        uint64_t ratio = gl_root_power(p.twiddles, of.frequency << LOG_TASKS, exponent_bits);
        twists[0] = gl_product(first, p.twists ? __ldg(shifts + gl_factor_place(0, task, LOG_TASKS))
                                               : p.scale);
        if (p.twists)
            ratio = gl_product(ratio, __ldg(shifts + gl_factor_place(1, 0, LOG_TASKS)));
#pragma unroll
        for (int j = 1; j < RADIX; j++)
            twists[j] = gl_product(twists[j - 1], ratio);
    }
}

/* Reads a task's points, twists them, and leaves their transform in the tile, a slot a row. */
template <typename Point, typename Stages, twist_kind TWIST>
GL_DEVICE void first_stage(const parameters &p, uint64_t *tile, const line *lines)
{
    constexpr int LOG_TASKS = Stages::LOG_TASKS, RADIX = 1 << Stages::LOG_RADIX;
#pragma unroll 1
    for (uint32_t number = threadIdx.x; number < p.n_tasks; number += blockDim.x) {
        place at = place_of(p.in, number, LOG_TASKS);
        if (lines[at.line].in == NO_LINE)
            continue;
        uint64_t words[RADIX], twists[RADIX];
        for_each_point<Stages>(p.in, lines[at.line].in, at.task,
                               [&](int e, const uint64_t &word) { words[e] = load_here(&word); });
        find_twists<Stages, TWIST>(twists, p, lines[at.line], at.task);
        Point points[RADIX];
#pragma unroll
        for (int j = 0; j < RADIX; j++)
            points[j] = TWIST == TWIST_NONE ? gl_point_of<Point>(words[j])
                                            : gl_twisted_point<Point>(words[j], twists[j]);
        gl_small_transform<true>(words, points);
        cursor<Stages> target(p, tile, at.line, 0, place_in_row<Stages>(p, at.task));
#pragma unroll
        for (int slot = 0; slot < RADIX; slot++)
            target.down(slot) = words[slot];
    }
}

/* The transform of every STEP-th word from `source` on, times a butterfly's twiddles, of which the
 * first is 1. */
template <typename Point, bool LAZY, int STEP, int RADIX, typename Cursor>
GL_DEVICE void twiddled_transform(uint64_t (&words)[RADIX], Cursor source, const uint64_t *table,
                                  uint32_t butterfly, uint32_t log_count)
{
    uint64_t twiddles[RADIX];
    gl_load_factors(twiddles, table, butterfly, log_count);
    Point points[RADIX];
    points[0] = gl_point_of<Point>(source.along(0));
#pragma unroll
    for (int j = 1; j < RADIX; j++)
        points[j] = gl_twisted_point<Point>(source.along(j * STEP), twiddles[j]);
    gl_small_transform<LAZY>(words, points);
}

template <typename Point, typename Stages>
GL_DEVICE void middle_stage(const parameters &p, uint64_t *tile)
{
    constexpr int STEP = 1 << Stages::LOG_LAST_RADIX;
#pragma unroll 1
    for (uint32_t task = threadIdx.x; task < p.n_tasks; task += blockDim.x) {
        /* A butterfly takes every STEP-th word of the row that holds one first frequency. */
        uint32_t frequency = task % GL_RADIX, row = frequency * p.turn % GL_RADIX;
        uint32_t line_number = task / (GL_RADIX * STEP), first_word = task / GL_RADIX % STEP;
        cursor<Stages> points(p, tile, line_number, row, first_word);
        uint64_t words[GL_RADIX];
        twiddled_transform<Point, true, STEP>(words, points, p.twiddles->middle, frequency,
                                              GL_LOG_RADIX);
#pragma unroll
        for (int k = 0; k < GL_RADIX; k++)
            points.along(k * STEP) = words[k];
    }
}

/* A task does as many butterflies as make its points. If STAGED, it leaves them in the tile. */
template <typename Point, typename Stages, bool STAGED>
GL_DEVICE void last_stage(const parameters &p, uint32_t output, uint64_t *tile, const line *lines)
{
    constexpr int LOG_TASKS = Stages::LOG_TASKS, LOG_RADIX = Stages::LOG_LAST_RADIX;
    constexpr int BUTTERFLIES = 1 << (Stages::LOG_RADIX - LOG_RADIX);
    const side out = p.out[output];
#pragma unroll 1
    for (uint32_t number = threadIdx.x; number < p.n_tasks; number += blockDim.x) {
        place at = place_of(out, number, LOG_TASKS);
        if (lines[at.line].in == NO_LINE)
            continue;
        uint64_t words[BUTTERFLIES][1 << LOG_RADIX];
#pragma unroll
        for (int i = 0; i < BUTTERFLIES; i++) {
            uint32_t ending = at.task + (i << LOG_TASKS);
            cursor<Stages> points = butterfly_at<Stages>(p, tile, at.line, ending);
            twiddled_transform<Point, false, 1>(words[i], points, p.twiddles->last, ending,
                                                Stages::LOG_POINTS - LOG_RADIX);
#pragma unroll
            for (int k = 0; STAGED && k < 1 << LOG_RADIX; k++)
                points.along(k) = words[i][k];
        }
        if constexpr (!STAGED)
            for_each_point<Stages>(
                out, lines[at.line].out[output], at.task,
                [&](int e, uint64_t &word) { word = words[e % BUTTERFLIES][e / BUTTERFLIES]; });
    }
}

/* Copies a finished tile out, a word at a time, with threads along whatever is contiguous. */
template <typename Stages>
GL_DEVICE void write_tile(const parameters &p, uint32_t output, uint64_t *tile, const line *lines)
{
    constexpr int LOG_RADIX = Stages::LOG_LAST_RADIX, LOG_ENDINGS = Stages::LOG_POINTS - LOG_RADIX;
    const side &out = p.out[output];
#pragma unroll 2
    for (uint32_t e = threadIdx.x; e < 1u << (Stages::LOG_POINTS + p.log_lines); e += blockDim.x) {
        place at = place_of(out, e, Stages::LOG_POINTS);
        if (lines[at.line].in == NO_LINE)
            continue;
        uint32_t frequency = out.reversed ? gl_reversed(at.task, Stages::LOG_POINTS) : at.task;
        uint32_t ending = frequency % (1 << LOG_ENDINGS);
        uint64_t word =
            butterfly_at<Stages>(p, tile, at.line, ending).along(frequency >> LOG_ENDINGS);
        char *target = (char *)out.layout.data + lines[at.line].out[output];
        *(uint64_t *)(target + at.task * out.point_bytes) =
            out.factor ? gl_product(word, out.factor) : word;
    }
}

template <typename Point, typename Stages> GL_DEVICE void transform_tile(const parameters &p)
{
    extern __shared__ uint64_t tile[];
    line *lines = (line *)(tile + (p.line_pitch << p.log_lines));
    uint64_t first_line = (uint64_t)blockIdx.x << p.log_lines;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < 1u << p.log_lines; i += blockDim.x)
        lines[i] = locate_line(p, Stages::LOG_POINTS, first_line + i);
    const char *ahead = find_prefetch(p, Stages::LOG_POINTS);
    __syncthreads();
    if (ahead)
        prefetch(p, ahead);
    if (Stages::LOG_POINTS > GL_LOG_RADIX && p.twist == TWIST_SERIES)
        first_stage<Point, Stages, TWIST_SERIES>(p, tile, lines);
    else if (Stages::LOG_POINTS > GL_LOG_RADIX && p.twist == TWIST_WOVEN_TABLE)
        first_stage<Point, Stages, TWIST_WOVEN_TABLE>(p, tile, lines);
    else if (p.twist == TWIST_TABLE)
        first_stage<Point, Stages, TWIST_TABLE>(p, tile, lines);
    else
        first_stage<Point, Stages, TWIST_NONE>(p, tile, lines);
    __syncthreads();
    if constexpr (Stages::HAS_MIDDLE) {
        middle_stage<Point, Stages>(p, tile);
        __syncthreads();
    }
#pragma unroll 1
    for (uint32_t output = 0; output < p.n_direct; output++)
        last_stage<Point, Stages, false>(p, output, tile, lines);
    if (p.n_direct < p.n_outputs) {
        __syncthreads();
        last_stage<Point, Stages, true>(p, p.n_direct, tile, lines);
        __syncthreads();
#pragma unroll 1
        for (uint32_t output = p.n_direct; output < p.n_outputs; output++)
            write_tile<Stages>(p, output, tile, lines);
    }
}

template <typename Limb, typename Stages>
static __global__ void __launch_bounds__(Stages::MOST_THREADS, 1)
    transform_lines(const __grid_constant__ parameters p)
{
    if constexpr (gl_is_compiled<Limb>)
        transform_tile<gl_point<Limb>, Stages>(p);
}

#endif
