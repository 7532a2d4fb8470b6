/* Runs routines on a GPU. */
#include "cuda/air/interpreter.cuh"

#include <stdlib.h>
#include <string.h>

#define WIDE_ROWS 4 /* of a thread, unless the rows are few */
#define WARPS_PER_MULTIPROCESSOR 16
/* A team has a worker for so many slots, since its block then has shared memory for most. */
#define SLOTS_PER_WORKER 24
/* Shared memory that is left to the first-level cache. */
#define CACHE_BYTES (32 << 10)
/* A short trace gets more groups of parts, until each block has about this many items. */
#define ITEMS_PER_BLOCK 4
#define MOST_FAR_BYTES (UINT64_C(1) << 30)
/* The weights can change a routine's size by a few words, and the next proof should still find its
 * block in the pool. */
#define LAYOUT_GRAIN_BYTES 2048
/* Steps times rows, in a launch between two reports of progress. */
#define LAUNCH_WORK (UINT64_C(1) << 35)

/* The job's arrays, in one block that is uploaded. The columns come first. */
struct layout {
    uint64_t uniforms, outputs, starts, steps, end;
};

static layout layout_of(const gl_routine_job *job)
{
    const gl_routine *routine = job->routine;
    layout l;
    l.uniforms = routine->n_columns * sizeof(gl_column);
    l.outputs = l.uniforms + job->n_uniforms * sizeof(uint64_t);
    l.starts = l.outputs + job->n_outputs * sizeof(uint64_t *);
    l.steps = l.starts + (routine->n_parts * routine->team + 1) * sizeof(uint32_t);
    l.end = l.steps + gl_most_steps(routine) * sizeof(gl_step);
    return l;
}

static gl_step *write_groups(gl_step *steps, uint32_t *starts, const gl_routine *routine,
                             uint32_t n_groups)
{
    gl_step *end = steps;
    *starts = 0;
    for (uint32_t group = 0; group < n_groups; group++) {
        for (uint32_t worker = 0; worker < routine->team; worker++) {
            for (uint32_t part = group; part < routine->n_parts; part += n_groups)
                end = gl_write_steps(end, routine, &routine->parts[part], worker);
            *++starts = (uint32_t)(end - steps);
        }
    }
    return end;
}

static goldleaf_status upload(gl_device *device, gl_interpreter_job *launch, char *block,
                              const gl_routine_job *job)
{
    layout l = layout_of(job);
    char *host = (char *)malloc(l.end);
    if (!host)
        return GL_FAIL(device->call, GOLDLEAF_ERROR_MEMORY, "out of memory");
    memcpy(host, job->columns, l.uniforms);
    memcpy(host + l.uniforms, job->uniforms, l.outputs - l.uniforms);
    memcpy(host + l.outputs, job->outputs, l.starts - l.outputs);
    gl_step *end = write_groups((gl_step *)(host + l.steps), (uint32_t *)(host + l.starts),
                                job->routine, launch->n_groups);
    launch->columns = (const gl_column *)block;
    launch->uniforms = (const uint64_t *)(block + l.uniforms);
    launch->outputs = (uint64_t *const *)(block + l.outputs);
    launch->starts = (const uint32_t *)(block + l.starts);
    launch->steps = (const gl_step *)(block + l.steps);
    goldleaf_status status = gl_cuda_copy_bytes(device, block, GOLDLEAF_MEMORY_DEVICE, host,
                                                GOLDLEAF_MEMORY_HOST, (char *)end - host);
    free(host);
    return status;
}

struct plan {
    void (*kernel)(gl_interpreter_job);
    uint64_t tile_rows, n_tiles, n_blocks;
    uint64_t shared_bytes, far_bytes;
    gl_interpreter_job launch;
};

static void place_slots(plan *p, const gl_cuda *cuda, const gl_routine *routine)
{
    const cudaDeviceProp &card = cuda->properties;
    uint64_t blocks_at_once = WARPS_PER_MULTIPROCESSOR / routine->team;
    uint64_t slot_bytes = p->tile_rows * sizeof(uint64_t);
    uint64_t ready_bytes = routine->team * GL_WARP * sizeof(gl_ready_step);
    uint64_t share = gl_less(card.sharedMemPerMultiprocessor, CACHE_BYTES) / blocks_at_once;
    share = gl_min(gl_less(share, card.reservedSharedMemPerBlock), card.sharedMemPerBlockOptin);
    p->launch.n_near = (uint32_t)gl_min(routine->n_slots, gl_less(share, ready_bytes) / slot_bytes);
    p->launch.n_far = routine->n_slots - p->launch.n_near;
    p->shared_bytes = ready_bytes + p->launch.n_near * slot_bytes;
    p->far_bytes = p->launch.n_far * slot_bytes;
    p->n_blocks = blocks_at_once * card.multiProcessorCount;
    uint64_t ceiling = cuda->device.pool.ceiling;
    if (p->far_bytes)
        p->n_blocks =
            gl_min(p->n_blocks,
                   gl_divide_up(gl_min(MOST_FAR_BYTES, ceiling ? ceiling / 8 + 1 : UINT64_MAX),
                                p->far_bytes));
}

/* Whether the rows are so few that they are better spread thinly. */
static bool is_short(const gl_cuda *cuda, const gl_routine *routine, uint64_t rows)
{
    uint64_t n_warps = rows / (WIDE_ROWS * GL_WARP) * routine->n_parts * routine->team;
    return n_warps < 4 * (uint64_t)cuda->properties.multiProcessorCount;
}

static plan plan_of(const gl_cuda *cuda, const gl_routine_job *job)
{
    const gl_routine *routine = job->routine;
    bool is_narrow = is_short(cuda, routine, job->rows);
    plan p = {};
    p.kernel = is_narrow ? gl_interpret<1> : gl_interpret<WIDE_ROWS>;
    p.tile_rows = is_narrow ? GL_WARP : WIDE_ROWS * GL_WARP;
    p.n_tiles = gl_divide_up(job->rows, p.tile_rows);
    place_slots(&p, cuda, routine);
    p.launch.rows = job->rows;
    p.launch.n_groups =
        (uint32_t)gl_min(routine->n_parts, gl_divide_up(ITEMS_PER_BLOCK * p.n_blocks, p.n_tiles));
    p.n_blocks = gl_min(p.n_blocks, p.n_tiles * p.launch.n_groups);
    p.far_bytes *= p.n_blocks;
    return p;
}

static goldleaf_status launch_all(gl_cuda *cuda, plan *p, const gl_routine *routine)
{
    gl_interpreter_job &launch = p->launch;
    uint64_t most_tiles =
        gl_round_up(gl_divide_up(LAUNCH_WORK / p->tile_rows, gl_most_steps(routine)), p->n_blocks);
    for (; launch.first_tile < p->n_tiles; launch.first_tile += most_tiles) {
        launch.n_tiles = (uint32_t)gl_min(most_tiles, p->n_tiles - launch.first_tile);
        GL_TRY(gl_cuda_launch(cuda, p->kernel, p->n_blocks, routine->team * GL_WARP,
                              (uint32_t)p->shared_bytes, launch));
        GL_TRY(
            gl_cuda_poll(cuda, (double)(launch.first_tile + launch.n_tiles) / (double)p->n_tiles));
    }
    return GOLDLEAF_OK;
}

static goldleaf_status run(gl_device *device, const gl_routine_job *job)
{
    gl_cuda *cuda = gl_cuda_of(device);
    plan p = plan_of(cuda, job);
    uint64_t n_bytes = p.far_bytes + gl_round_up(layout_of(job).end, LAYOUT_GRAIN_BYTES);
    char *block = (char *)gl_pool_take(device, n_bytes);
    if (!block)
        return GOLDLEAF_ERROR_MEMORY;
    p.launch.far_slots = (uint64_t *)block;
    goldleaf_status status = upload(device, &p.launch, block + p.far_bytes, job);
    if (status == GOLDLEAF_OK)
        status = launch_all(cuda, &p, job->routine);
    gl_pool_give(device, block);
    return status;
}

static uint32_t best_team(const gl_routine *routine)
{
    uint32_t team = 1;
    while (team < GL_MAX_TEAM && team * SLOTS_PER_WORKER < routine->n_slots)
        team *= 2;
    return team;
}

static __global__ void lower_to_nonzero(unsigned long long *least, const uint64_t *words,
                                        uint64_t count)
{
    uint64_t i = gl_thread_index();
    if (i < count && words[i] && i < __ldcg(least))
        atomicMin(least, (unsigned long long)i);
}

static goldleaf_status search(gl_device *device, uint64_t *index, unsigned long long *least,
                              const uint64_t *words, uint64_t count)
{
    gl_cuda *cuda = gl_cuda_of(device);
    uint32_t threads = gl_cuda_group_size(cuda, 256);
    GL_TRY(gl_cuda_copy_bytes(device, least, GOLDLEAF_MEMORY_DEVICE, &count, GOLDLEAF_MEMORY_HOST,
                              sizeof count));
    GL_TRY(gl_cuda_launch(cuda, lower_to_nonzero, gl_divide_up(count, threads), threads, 0, least,
                          words, count));
    return gl_cuda_copy_bytes(device, index, GOLDLEAF_MEMORY_HOST, least, GOLDLEAF_MEMORY_DEVICE,
                              sizeof *index);
}

static goldleaf_status find_nonzero(gl_device *device, uint64_t *index, const uint64_t *words,
                                    uint64_t count)
{
    auto *least = (unsigned long long *)gl_pool_take(device, sizeof(uint64_t));
    goldleaf_status status =
        least ? search(device, index, least, words, count) : GOLDLEAF_ERROR_MEMORY;
    gl_pool_give(device, least);
    return status;
}

const gl_air_operations gl_cuda_air_operations = {best_team, run, find_nonzero};
