#include "backend.h"
#include "math/bits.h"

#include <stdlib.h>

/* Idle blocks are kept up to this many, and up to the most that was ever in use at once plus this
 * many bytes: enough for a prover's cycle of shapes, without hoarding. */
#define MAX_IDLE_BLOCKS 256
#define SPARE_BYTES (UINT64_C(64) << 20)

typedef struct gl_block {
    struct gl_block *next;
    void *memory;
    uint64_t n_bytes;
    bool idle;
} gl_block;

/* Frees idle blocks, but for the most recent ones that fit in `allowed` bytes. */
static void keep_idle_within(gl_device *device, uint64_t allowed)
{
    gl_pool *pool = &device->pool;
    uint32_t kept = 0;
    for (gl_block **link = &pool->blocks; *link;) {
        gl_block *block = *link;
        if (block->idle && (block->n_bytes > allowed || kept == MAX_IDLE_BLOCKS)) {
            *link = block->next;
            pool->idle_bytes -= block->n_bytes;
            device->backend->release(device, block->memory, block->n_bytes, GOLDLEAF_MEMORY_DEVICE);
            free(block);
            continue;
        }
        if (block->idle) {
            allowed -= block->n_bytes;
            kept++;
        }
        link = &block->next;
    }
}

/* A budget is planned to the byte, so under a limit only an exact fit will do. */
static gl_block *best_idle_block(const gl_pool *pool, uint64_t n_bytes)
{
    uint64_t slack = pool->limit ? 0 : n_bytes / 4;
    gl_block *best = NULL;
    for (gl_block *block = pool->blocks; block; block = block->next)
        if (block->idle && block->n_bytes >= n_bytes && block->n_bytes - n_bytes <= slack &&
            (!best || block->n_bytes < best->n_bytes))
            best = block;
    return best;
}

static gl_block *new_block(gl_device *device, uint64_t n_bytes)
{
    gl_pool *pool = &device->pool;
    uint64_t in_use = pool->used_bytes + n_bytes;
    keep_idle_within(device, pool->limit ? pool->limit - gl_min(pool->limit, in_use)
                                         : pool->most_bytes + SPARE_BYTES);

    gl_block *block = malloc(sizeof *block);
    if (!block) {
        gl_set_message(device->call, "out of memory");
        return NULL;
    }
    *block = (gl_block){.n_bytes = n_bytes, .idle = true};
    while (device->backend->allocate(device, &block->memory, n_bytes, GOLDLEAF_MEMORY_DEVICE) !=
           GOLDLEAF_OK) {
        if (pool->idle_bytes == 0) {
            free(block);
            return NULL;
        }
        gl_pool_trim(device);
    }
    block->next = pool->blocks;
    pool->blocks = block;
    pool->idle_bytes += n_bytes;
    return block;
}

void *gl_pool_take(gl_device *device, uint64_t n_bytes)
{
    gl_pool *pool = &device->pool;
    n_bytes = gl_max(n_bytes, 1);
    gl_block *block = best_idle_block(pool, n_bytes);
    if (!block)
        block = new_block(device, n_bytes);
    if (!block)
        return NULL;
    block->idle = false;
    pool->idle_bytes -= block->n_bytes;
    pool->used_bytes += block->n_bytes;
    pool->peak_bytes = gl_max(pool->peak_bytes, pool->used_bytes);
    pool->most_bytes = gl_max(pool->most_bytes, pool->used_bytes);
    return block->memory;
}

void gl_pool_give(gl_device *device, void *block)
{
    gl_pool *pool = &device->pool;
    for (gl_block **link = &pool->blocks; block && *link; link = &(*link)->next) {
        gl_block *given = *link;
        if (given->memory != block)
            continue;
        given->idle = true;
        pool->used_bytes -= given->n_bytes;
        pool->idle_bytes += given->n_bytes;
        *link = given->next;
        given->next = pool->blocks;
        pool->blocks = given;
        return;
    }
}

void gl_pool_trim(gl_device *device)
{
    keep_idle_within(device, 0);
    device->pool.most_bytes = device->pool.used_bytes;
}

void gl_pool_set_limit(gl_device *device, uint64_t n_bytes)
{
    gl_pool *pool = &device->pool;
    pool->limit = n_bytes ? pool->used_bytes + gl_min(n_bytes, UINT64_MAX / 2) : 0;
    if (n_bytes)
        keep_idle_within(device, n_bytes);
}
