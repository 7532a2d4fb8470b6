/* The CUDA device, and what every launcher needs. */
#ifndef GL_CUDA_CUH
#define GL_CUDA_CUH

#include "device/device.h"
#include "math/bits.h"

#include <cuda_runtime.h>

#define GL_WARP 32
#define GL_DEVICE static __device__ __forceinline__

/* Code for older architectures has integer limbs only: none of them has doubles at the full rate.
 */
#define GL_FIRST_WITH_DOUBLES 900

#define GL_N_MARKS 64
#define GL_N_SLOTS 4
#define GL_SLOT_BYTES (UINT64_C(8) << 20)
#define GL_N_TABLES 32
#define GL_N_LARGE_KERNELS 128

/* A stream, and the events on it that split a call's time among the fields of its timings. */
struct gl_timeline {
    cudaStream_t stream;
    cudaEvent_t marks[GL_N_MARKS];
    double *accounts[GL_N_MARKS]; /* what the time from each mark on goes to; NULL for nothing */
    uint64_t n_made, n_settled;
};

/* Pinned memory that host data passes through. */
struct gl_slot {
    char *bytes;
    cudaEvent_t free;
};

struct gl_table_key {
    uint64_t root;
    uint32_t log_order, log_points, log_radix;
};

struct gl_cuda {
    gl_device device;
    gl_device *cpu;
    cudaStream_t stream; /* orders all kernels */
    cudaDeviceProp properties;
    uint32_t group_size; /* the caller's choice, or 0 */
    uint32_t most_lanes; /* see gl_cuda_limit_lanes(); or 0 */

    int index;
    int64_t process;
    bool started, owns_stream, in_call;
    void *driver; /* libcuda, for the two calls that the runtime lacks */
    int (*get_context)(void **context);
    int (*set_context)(void *context);
    void *callers_context;
    const void *large_kernels[GL_N_LARGE_KERNELS]; /* allowed all of the shared memory */

    bool timed;
    gl_phase phase;
    goldleaf_timings timings;
    gl_timeline main, uploads;
    cudaEvent_t polls[2];
    uint64_t n_polls;
    double polled; /* `done` at the last poll */

    gl_slot slots[GL_N_SLOTS];
    uint64_t n_slot_uses;
    char *staging; /* a slot's counterpart on the device */
    cudaEvent_t handover;
    bool uploads_ordered; /* the stream of uploads is behind all that they could disturb */

    struct gl_twiddles *tables;
    gl_table_key table_keys[GL_N_TABLES];
    uint64_t n_tables_made;
};

static inline gl_cuda *gl_cuda_of(gl_device *device)
{
    return (gl_cuda *)device;
}

#define GL_CUDA_FORKED                                                                             \
    "CUDA cannot be used after fork() once the parent has started it: use the CPU, or start the "  \
    "process with exec (in Python, the spawn method)"

/* An error, in words that say what to do about it. */
void gl_cuda_explain(char *reason, size_t size, cudaError_t error);

/* Turns a CUDA error into a status and the call's message. `action` completes "could not ...". */
goldleaf_status gl_cuda_check(gl_cuda *cuda, cudaError_t error, const char *action);

#define GL_CUDA_TRY(cuda, expression, action) GL_TRY(gl_cuda_check(cuda, expression, action))

/* Fills in cuda->device.card, once the streams and slots are made. Fails if the build has no code
 * for the GPU. */
goldleaf_status gl_cuda_measure(gl_cuda *cuda);

/* Refuses an address that kernels cannot use, since touching it would end the CUDA context. */
goldleaf_status gl_cuda_check_address(gl_cuda *cuda, const void *address);

/* Threads in a block of a kernel whose shape is free. It must compile for up to 1024. */
static inline uint32_t gl_cuda_group_size(const gl_cuda *cuda, uint32_t best)
{
    return cuda->group_size ? cuda->group_size : best;
}

/* Charges what follows on the timeline to a field of cuda->timings, or to nothing if NULL. */
goldleaf_status gl_cuda_charge(gl_cuda *cuda, gl_timeline *timeline, double *account);
/* Charges what follows on the main stream to the current phase. */
goldleaf_status gl_cuda_charge_kernel(gl_cuda *cuda);
/* Waits for both streams, and fills in the call's timings. */
goldleaf_status gl_cuda_settle(gl_cuda *cuda);

goldleaf_status gl_cuda_queue(gl_cuda *cuda, cudaStream_t stream, const void *kernel,
                              uint64_t n_blocks, uint32_t n_threads, uint32_t shared_bytes,
                              void **arguments);

template <typename T> struct gl_exactly {
    typedef T type;
};

/* Queues a kernel, with the arguments converted to its parameters. */
template <typename... Parameters>
static goldleaf_status gl_cuda_launch_on(gl_cuda *cuda, cudaStream_t stream,
                                         void (*kernel)(Parameters...), uint64_t n_blocks,
                                         uint32_t n_threads, uint32_t shared_bytes,
                                         typename gl_exactly<Parameters>::type... arguments)
{
    void *pointers[] = {&arguments...};
    return gl_cuda_queue(cuda, stream, (const void *)kernel, n_blocks, n_threads, shared_bytes,
                         pointers);
}

/* The same on the main stream, charged to the current phase. */
template <typename... Parameters>
static goldleaf_status gl_cuda_launch(gl_cuda *cuda, void (*kernel)(Parameters...),
                                      uint64_t n_blocks, uint32_t n_threads, uint32_t shared_bytes,
                                      typename gl_exactly<Parameters>::type... arguments)
{
    GL_TRY(gl_cuda_charge_kernel(cuda));
    return gl_cuda_launch_on(cuda, cuda->stream, kernel, n_blocks, n_threads, shared_bytes,
                             arguments...);
}

/* Marks that `done` (0 to 1) of the current operation is queued. If the call has a progress
 * callback, this waits for the mark before, reports it, and fails if the caller cancels. */
goldleaf_status gl_cuda_poll(gl_cuda *cuda, double done);

/* Element (b, r, c) of a stack of matrices is at data[b * batch + r * row + c * column]. */
struct gl_stack {
    uint64_t *data;
    uint64_t batch, row, column;
};

/* out = in * factor, canonical. The two are disjoint, or the same words. The caller charges it. */
goldleaf_status gl_cuda_copy_stack(gl_cuda *cuda, cudaStream_t stream, gl_stack out, gl_stack in,
                                   uint64_t batches, uint64_t rows, uint64_t columns,
                                   uint64_t factor);

GL_DEVICE uint64_t gl_thread_index(void)
{
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* gl_reverse_bits(), for kernels. */
GL_DEVICE uint32_t gl_reversed(uint32_t index, uint32_t n_bits)
{
    return (uint32_t)((uint64_t)__brev(index) >> (32 - n_bits));
}

/* The operations of gl_backend. */
goldleaf_status gl_cuda_copy_bytes(gl_device *device, void *out, goldleaf_memory out_memory,
                                   const void *in, goldleaf_memory in_memory, uint64_t n_bytes);
goldleaf_status gl_cuda_copy_matrix(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                                    bool ahead);
goldleaf_status gl_cuda_gather(gl_device *device, uint64_t *out, const uint64_t *words,
                               const uint64_t *offsets, uint64_t count, uint64_t n_words,
                               uint64_t stride);

#endif
