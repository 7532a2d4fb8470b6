/* Brings a later block's input into the L2 cache. For pass.cu alone.
 *
 * A tile of long lines is only 64 bytes abreast, and memory is far slower in such pieces than in
 * runs. So the tiles of a *group*, which lie side by side, each fetch the whole width of a later
 * group for their share of the points. A tile of contiguous lines is a group by itself. */
#ifndef GL_PASS_PREFETCH_CUH
#define GL_PASS_PREFETCH_CUH

#include "cuda/ntt/pass_addresses.cuh"

#define LOG_CACHE_LINE_WORDS 4
#define LOG_GROUP_LINES 6
#define TILES_AHEAD 16 /* a whole number of groups; with many more, the cache drops them unused */
#define LOG_WARP 5

/* For parameters that are otherwise complete. */
static prefetch_plan plan_prefetch(const parameters &p, uint32_t log_points)
{
    prefetch_plan plan = {};
    if (p.in.log_abreast) {
        plan.log_group = (uint32_t)gl_less(LOG_GROUP_LINES, p.log_lines);
        plan.log_unit_lines = LOG_CACHE_LINE_WORDS;
        plan.tiles_ahead = TILES_AHEAD;
    } else {
        plan.log_unit_points = LOG_CACHE_LINE_WORDS;
        plan.tiles_ahead = TILES_AHEAD >> p.log_cosets;
    }
    plan.log_units = plan.log_group + p.log_lines - plan.log_unit_lines;
    uint32_t log_tile = log_points + p.log_lines, log_step = LOG_CACHE_LINE_WORDS + LOG_WARP;
    bool is_dense =
        p.in.log_abreast ? p.coset_at == p.log_lines : p.in.point_bytes == sizeof(uint64_t);
    if (is_dense && plan.log_units <= LOG_WARP && log_tile >= log_step)
        plan.n_steps = 1u << (log_tile - log_step);
    return plan;
}

/* Where this thread's prefetches start, or NULL. */
GL_DEVICE const char *find_prefetch(const parameters &p, uint32_t log_points)
{
    const prefetch_plan &plan = p.prefetch;
    uint32_t coset = low_bits(blockIdx.x, p.log_cosets), tile = blockIdx.x >> p.log_cosets;
    bool is_repeated = coset && !p.in.layout.coset_stride;
    if (!plan.n_steps || threadIdx.x + GL_WARP < blockDim.x || is_repeated)
        return NULL;
    uint32_t lane = threadIdx.x % GL_WARP, share = low_bits(tile, plan.log_group);
    uint32_t in_group = low_bits(lane, plan.log_units) << plan.log_unit_lines;
    uint64_t later = (uint64_t)tile - share + plan.tiles_ahead + (in_group >> p.log_lines);
    uint64_t number =
        (later << p.log_cosets | coset) << p.log_lines | low_bits(in_group, p.log_lines);
    uint64_t line_bytes = locate_line(p, log_points, number).in;
    uint32_t point =
        (share << (log_points - plan.log_group)) + (lane >> plan.log_units << plan.log_unit_points);
    return line_bytes == NO_LINE
               ? NULL
               : (const char *)p.in.layout.data + line_bytes + point * p.in.point_bytes;
}

GL_DEVICE void prefetch(const parameters &p, const char *address)
{
    const prefetch_plan &plan = p.prefetch;
    uint64_t step = p.in.point_bytes << (LOG_WARP - plan.log_units + plan.log_unit_points);
#pragma unroll 1
    for (uint32_t i = 0; i < plan.n_steps; i++, address += step)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

#endif
