/* The CUDA device, and what every launcher needs. */
#ifndef GL_CUDA_CUH
#define GL_CUDA_CUH

#include "backend.h"
#include "math/bits.h"

#include <cuda_runtime.h>

#define GL_WARP 32
#define GL_DEVICE static __device__ __forceinline__

struct gl_cuda {
    gl_device device;
    gl_device *cpu;
    cudaStream_t stream; /* orders all kernels */
    cudaDeviceProp properties;
    uint32_t group_size; /* the caller's choice, or 0 */
};

static inline gl_cuda *gl_cuda_of(gl_device *device)
{
    return (gl_cuda *)device;
}

/* Turns a CUDA error into a status and the call's message. `action` completes "could not ...". */
goldleaf_status gl_cuda_check(gl_cuda *cuda, cudaError_t error, const char *action);

/* Threads in a block of a kernel whose shape is free. It must compile for up to 1024. */
static inline uint32_t gl_cuda_group_size(const gl_cuda *cuda, uint32_t best)
{
    return cuda->group_size ? cuda->group_size : best;
}

/* Queues a kernel on the device's stream. */
goldleaf_status gl_cuda_queue(gl_cuda *cuda, const void *kernel, uint64_t n_blocks,
                              uint32_t n_threads, uint32_t shared_bytes, void **arguments);

template <typename T> struct gl_exactly {
    typedef T type;
};

/* The same, with the arguments converted to the kernel's parameters. */
template <typename... Parameters>
static goldleaf_status gl_cuda_launch(gl_cuda *cuda, void (*kernel)(Parameters...),
                                      uint64_t n_blocks, uint32_t n_threads, uint32_t shared_bytes,
                                      typename gl_exactly<Parameters>::type... arguments)
{
    void *pointers[] = {&arguments...};
    return gl_cuda_queue(cuda, (const void *)kernel, n_blocks, n_threads, shared_bytes, pointers);
}

/* Marks that `done` (0 to 1) of the current operation is queued. If the call has a progress
 * callback, this waits for the mark before, reports it, and fails if the caller cancels. */
goldleaf_status gl_cuda_poll(gl_cuda *cuda, double done);

goldleaf_status gl_cuda_sort(gl_device *device, const gl_sort_job *job);

#endif
