/* The spy's view of the CUDA runtime. */
#include "support/spy.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>

/* A request that the runtime itself refuses, which leaves its last error set as a real one does. */
#define IMPOSSIBLE_BYTES ((size_t)1 << 50)

typedef struct gpu_block {
    struct gpu_block *next;
    void *address;
    int64_t n_bytes;
} gpu_block;

static gpu_block *gpu_blocks;
static pthread_mutex_t gpu_blocks_mutex = PTHREAD_MUTEX_INITIALIZER;

static cudaError_t hold(cudaError_t error)
{
    spy.n_held += error == cudaSuccess;
    return error;
}

cudaError_t spy_cudaMalloc(void **address, size_t n_bytes)
{
    uint64_t capacity = spy.plan.gpu_capacity;
    bool fails =
        must_fail(SPY_MEMORY) || (capacity && (uint64_t)spy.gpu_bytes + n_bytes > capacity);
    cudaError_t error = hold(cudaMalloc(address, fails ? IMPOSSIBLE_BYTES : n_bytes));
    if (error != cudaSuccess)
        return error;
    gpu_block *block = malloc(sizeof *block);
    if (!block)
        abort();
    pthread_mutex_lock(&gpu_blocks_mutex);
    *block = (gpu_block){gpu_blocks, *address, (int64_t)n_bytes};
    gpu_blocks = block;
    spy.gpu_bytes += block->n_bytes;
    if (spy.gpu_bytes > spy.most_gpu_bytes)
        spy.most_gpu_bytes = spy.gpu_bytes;
    pthread_mutex_unlock(&gpu_blocks_mutex);
    return cudaSuccess;
}

cudaError_t spy_cudaFree(void *address)
{
    pthread_mutex_lock(&gpu_blocks_mutex);
    gpu_block **link = &gpu_blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    gpu_block *block = *link;
    if (block) {
        *link = block->next;
        spy.gpu_bytes -= block->n_bytes;
        free(block);
    }
    pthread_mutex_unlock(&gpu_blocks_mutex);
    spy.n_held -= address != NULL;
    return cudaFree(address);
}

cudaError_t spy_cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    cudaError_t error = cudaMemGetInfo(free_bytes, total_bytes);
    if (spy.plan.gpu_capacity) {
        *total_bytes = spy.plan.gpu_capacity;
        *free_bytes = spy.plan.gpu_capacity - (uint64_t)spy.gpu_bytes;
    }
    return error;
}

cudaError_t spy_cudaHostAlloc(void **address, size_t n_bytes, unsigned flags)
{
    return must_fail(SPY_MEMORY) ? cudaErrorMemoryAllocation
                                 : hold(cudaHostAlloc(address, n_bytes, flags));
}

cudaError_t spy_cudaMallocHost(void **address, size_t n_bytes)
{
    return must_fail(SPY_MEMORY) ? cudaErrorMemoryAllocation
                                 : hold(cudaMallocHost(address, n_bytes));
}

cudaError_t spy_cudaFreeHost(void *address)
{
    spy.n_held -= address != NULL;
    return cudaFreeHost(address);
}

#define CREATE(call) (must_fail(SPY_CUDA_OBJECT) ? cudaErrorMemoryAllocation : hold(call))

cudaError_t spy_cudaStreamCreate(cudaStream_t *stream)
{
    return CREATE(cudaStreamCreate(stream));
}

cudaError_t spy_cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return CREATE(cudaStreamCreateWithFlags(stream, flags));
}

cudaError_t spy_cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return CREATE(cudaStreamCreateWithPriority(stream, flags, priority));
}

cudaError_t spy_cudaStreamDestroy(cudaStream_t stream)
{
    spy.n_held--;
    return cudaStreamDestroy(stream);
}

cudaError_t spy_cudaEventCreate(cudaEvent_t *event)
{
    return CREATE(cudaEventCreate(event));
}

cudaError_t spy_cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return CREATE(cudaEventCreateWithFlags(event, flags));
}

cudaError_t spy_cudaEventDestroy(cudaEvent_t event)
{
    spy.n_held--;
    return cudaEventDestroy(event);
}
