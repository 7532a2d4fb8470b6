/* Finding a GPU, making and ending its device, and its errors, memory and launches. */
#include "cuda/twiddles.cuh"
#include "os.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FORKED "CUDA cannot be used after fork() once the parent has started it: use the CPU, or start the process with exec (in Python, the spawn method)"

/* Why a GPU cannot be used, in words that say what to do about it. */
static void explain(char *reason, size_t size, cudaError_t error)
{
    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    if (error == cudaErrorInitializationError)
        snprintf(reason, size, "CUDA did not start; one cause: " FORKED);
    else if (error == cudaErrorStubLibrary || (error == cudaErrorInsufficientDriver && !driver))
        snprintf(reason, size, "no NVIDIA driver is installed");
    else if (error == cudaErrorInsufficientDriver || error == cudaErrorUnsupportedPtxVersion)
        snprintf(reason, size,
                 "the NVIDIA driver is too old: it supports CUDA %d.%d, and this build needs %d.%d",
                 driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
                 CUDART_VERSION % 1000 / 10);
    else if (error == cudaErrorNoDevice)
        snprintf(reason, size, "the NVIDIA driver shows no GPU (check CUDA_VISIBLE_DEVICES)");
    else if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        snprintf(reason, size,
                 "this build has no kernels for this GPU: add it to CMAKE_CUDA_ARCHITECTURES");
    else
        snprintf(reason, size, "%s", cudaGetErrorString(error));
    (void)cudaGetLastError(); /* a caller that shares the runtime must not find it */
}

goldleaf_status gl_cuda_check(gl_cuda *cuda, cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return GOLDLEAF_OK;
    char reason[256];
    explain(reason, sizeof reason, error);
    return GL_FAIL(cuda->device.call,
                   error == cudaErrorMemoryAllocation ? GOLDLEAF_ERROR_MEMORY
                                                      : GOLDLEAF_ERROR_DEVICE,
                   "CUDA could not %s: %s", action, reason);
}

goldleaf_status gl_cuda_check_address(gl_cuda *cuda, const void *address)
{
    cudaPointerAttributes attributes;
    GL_CUDA_TRY(cuda, cudaPointerGetAttributes(&attributes, address), "look up an address");
    if (attributes.type == cudaMemoryTypeUnregistered)
        return GL_REFUSE(cuda->device.call, "an operand is marked as device memory, and is not");
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != cuda->index)
        return GL_REFUSE(cuda->device.call, "an operand is on GPU %d, and the context on GPU %d",
                         attributes.device, cuda->index);
    return GOLDLEAF_OK;
}

/* The limit is the kernel's, for the whole process, so every context sets the same: the most. */
static goldleaf_status allow_large_tiles(gl_cuda *cuda, const void *kernel)
{
    uint32_t i = 0;
    while (i < GL_N_LARGE_KERNELS - 1 && cuda->large_kernels[i] && cuda->large_kernels[i] != kernel)
        i++;
    if (cuda->large_kernels[i] == kernel)
        return GOLDLEAF_OK;
    cudaFuncAttributes attributes;
    GL_CUDA_TRY(cuda, cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
    size_t most = cuda->properties.sharedMemPerBlockOptin - attributes.sharedSizeBytes;
    GL_CUDA_TRY(cuda,
                cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)most),
                "give a kernel its shared memory");
    cuda->large_kernels[i] = kernel;
    return GOLDLEAF_OK;
}

goldleaf_status gl_cuda_queue(gl_cuda *cuda, cudaStream_t stream, const void *kernel,
                              uint64_t n_blocks, uint32_t n_threads, uint32_t shared_bytes,
                              void **arguments)
{
    if (n_blocks > (uint64_t)cuda->properties.maxGridSize[0])
        return GL_REFUSE(cuda->device.call, "the job needs more blocks than CUDA can launch");
    if (shared_bytes)
        GL_TRY(allow_large_tiles(cuda, kernel));
    return gl_cuda_check(cuda,
                         cudaLaunchKernel(kernel, dim3((uint32_t)n_blocks), dim3(n_threads),
                                          arguments, shared_bytes, stream),
                         "launch a kernel");
}

/* The caller's context is saved through the driver: the runtime could only restore its device, and
 * would start GPU 0 for a caller that had none. */
static goldleaf_status enter(gl_cuda *cuda, void **callers_context)
{
    *callers_context = NULL;
    if (cuda->process != gl_os_process())
        return GL_FAIL(cuda->device.call, GOLDLEAF_ERROR_DEVICE, FORKED);
    (void)cuda->get_context(callers_context);
    return gl_cuda_check(cuda, cudaSetDevice(cuda->index), "start the GPU");
}

static void leave(gl_cuda *cuda, void *callers_context)
{
    if (cuda->process == gl_os_process())
        (void)cuda->set_context(callers_context);
}

static goldleaf_status begin(gl_device *device, bool timed)
{
    gl_cuda *cuda = gl_cuda_of(device);
    cuda->timed = timed;
    cuda->phase = GL_PHASE_OTHER;
    cuda->timings = {};
    cuda->main.n_made = cuda->main.n_settled = cuda->uploads.n_made = cuda->uploads.n_settled = 0;
    cuda->polled = 0;
    cuda->uploads_ordered = false;
    goldleaf_status status = enter(cuda, &cuda->callers_context);
    cuda->in_call = status == GOLDLEAF_OK;
    if (!cuda->in_call)
        leave(cuda, cuda->callers_context);
    return status;
}

static goldleaf_status end(gl_device *device, bool wait)
{
    gl_cuda *cuda = gl_cuda_of(device);
    if (!cuda->in_call)
        return GOLDLEAF_OK;
    cuda->in_call = false;
    goldleaf_status status = wait ? gl_cuda_settle(cuda) : GOLDLEAF_OK;
    leave(cuda, cuda->callers_context);
    return status;
}

static void enter_phase(gl_device *device, gl_phase phase)
{
    gl_cuda_of(device)->phase = phase;
}

static goldleaf_status allocate(gl_device *device, void **block, uint64_t n_bytes,
                                goldleaf_memory memory)
{
    gl_cuda *cuda = gl_cuda_of(device);
    bool pinned = memory == GOLDLEAF_MEMORY_PINNED;
    void *callers_context;
    *block = NULL;
    goldleaf_status status = enter(cuda, &callers_context);
    if (status == GOLDLEAF_OK && cuda->in_call) /* the wait is no kernel's time */
        status = gl_cuda_charge(cuda, &cuda->main, NULL);
    if (status == GOLDLEAF_OK)
        status = gl_cuda_check(
            cuda, pinned ? cudaMallocHost(block, n_bytes) : cudaMalloc(block, n_bytes), "allocate");
    if (status == GOLDLEAF_ERROR_MEMORY)
        gl_set_message(device->call, "out of %s memory: %" PRIu64 " more bytes are needed",
                       pinned ? "pinned" : "GPU", n_bytes);
    leave(cuda, callers_context);
    return status;
}

/* Freeing waits for queued work. The child of a fork has none of the memory. */
static void release(gl_device *device, void *block, uint64_t, goldleaf_memory memory)
{
    gl_cuda *cuda = gl_cuda_of(device);
    void *callers_context;
    if (!block || cuda->process != gl_os_process())
        return;
    if (enter(cuda, &callers_context) == GOLDLEAF_OK)
        (void)(memory == GOLDLEAF_MEMORY_PINNED ? cudaFreeHost(block) : cudaFree(block));
    leave(cuda, callers_context);
}

static uint64_t free_bytes(gl_device *device)
{
    gl_cuda *cuda = gl_cuda_of(device);
    void *callers_context;
    size_t n_free = 0, total;
    bool known = enter(cuda, &callers_context) == GOLDLEAF_OK &&
                 cudaMemGetInfo(&n_free, &total) == cudaSuccess;
    leave(cuda, callers_context);
    return known ? n_free : UINT64_MAX;
}

static goldleaf_status zero(gl_device *device, void *out, uint64_t n_bytes)
{
    gl_cuda *cuda = gl_cuda_of(device);
    GL_TRY(gl_cuda_check_address(cuda, out));
    GL_TRY(gl_cuda_charge_kernel(cuda));
    return gl_cuda_check(cuda, cudaMemsetAsync(out, 0, n_bytes, cuda->stream), "zero memory");
}

/* Calls `visit` on every event of the device, until it fails. */
static cudaError_t each_event(gl_cuda *cuda, cudaError_t (*visit)(cudaEvent_t *, unsigned flags))
{
    cudaError_t error = visit(&cuda->handover, cudaEventDisableTiming);
    for (uint32_t i = 0; i < 2 && !error; i++)
        error = visit(&cuda->polls[i], cudaEventDisableTiming);
    for (uint32_t i = 0; i < GL_N_SLOTS && !error; i++)
        error = visit(&cuda->slots[i].free, cudaEventDisableTiming);
    for (uint32_t i = 0; i < 2 * GL_N_MARKS && !error; i++)
        error = visit(&(i % 2 ? cuda->uploads : cuda->main).marks[i / 2], cudaEventDefault);
    return error;
}

static cudaError_t destroy_event(cudaEvent_t *event, unsigned)
{
    return *event ? cudaEventDestroy(*event) : cudaSuccess;
}

static void destroy(gl_device *device)
{
    gl_cuda *cuda = gl_cuda_of(device);
    void *callers_context;
    if (cuda->started && cuda->process == gl_os_process()) {
        if (enter(cuda, &callers_context) == GOLDLEAF_OK) {
            release(device, cuda->staging, 0, GOLDLEAF_MEMORY_DEVICE);
            release(device, cuda->tables, 0, GOLDLEAF_MEMORY_DEVICE);
            release(device, cuda->slots[0].bytes, 0, GOLDLEAF_MEMORY_PINNED);
            (void)each_event(cuda, destroy_event);
            if (cuda->uploads.stream)
                (void)cudaStreamDestroy(cuda->uploads.stream);
            if (cuda->owns_stream)
                (void)cudaStreamDestroy(cuda->stream);
        }
        leave(cuda, callers_context);
    }
    if (cuda->driver)
        (void)dlclose(cuda->driver);
    free(cuda);
}

static const gl_backend backend = {destroy,
                                   begin,
                                   end,
                                   enter_phase,
                                   allocate,
                                   release,
                                   free_bytes,
                                   gl_cuda_scratch_bytes,
                                   gl_cuda_best_job_size,
                                   gl_cuda_copy_bytes,
                                   gl_cuda_copy_matrix,
                                   zero,
                                   gl_cuda_gather,
                                   gl_cuda_field_apply,
                                   gl_cuda_ntt,
                                   gl_cuda_fold,
                                   gl_cuda_evaluate,
                                   gl_cuda_tile_position,
                                   gl_cuda_absorb,
                                   gl_cuda_merge,
                                   gl_cuda_merkle,
                                   gl_cuda_sort};

/* Loads only if the build has code for the GPU. */
static __global__ void probe(void)
{
}

/* Makes streams, events and buffers, on the current GPU. */
static goldleaf_status equip(gl_cuda *cuda)
{
    cudaFuncAttributes attributes;
    GL_CUDA_TRY(cuda, cudaFuncGetAttributes(&attributes, probe), "load its kernels");
    if (!cuda->stream) {
        GL_CUDA_TRY(cuda, cudaStreamCreate(&cuda->stream), "make a stream");
        cuda->owns_stream = true;
    }
    cuda->main.stream = cuda->stream;
    /* An upload's kernels must get in between the blocks of a long hash. */
    int lowest, highest;
    GL_CUDA_TRY(cuda, cudaDeviceGetStreamPriorityRange(&lowest, &highest), "make a stream");
    GL_CUDA_TRY(cuda,
                cudaStreamCreateWithPriority(&cuda->uploads.stream, cudaStreamNonBlocking, highest),
                "make a stream");
    GL_CUDA_TRY(cuda, each_event(cuda, cudaEventCreateWithFlags), "make an event");

    gl_device *device = &cuda->device;
    GL_TRY(allocate(device, (void **)&cuda->staging, GL_SLOT_BYTES, GOLDLEAF_MEMORY_DEVICE));
    GL_TRY(allocate(device, (void **)&cuda->tables, GL_N_TABLES * sizeof(gl_twiddles),
                    GOLDLEAF_MEMORY_DEVICE));
    GL_TRY(allocate(device, (void **)&cuda->slots[0].bytes, GL_N_SLOTS * GL_SLOT_BYTES,
                    GOLDLEAF_MEMORY_PINNED));
    for (uint32_t i = 1; i < GL_N_SLOTS; i++)
        cuda->slots[i].bytes = cuda->slots[0].bytes + i * GL_SLOT_BYTES;
    return GOLDLEAF_OK;
}

static goldleaf_status start(gl_cuda *cuda, uint32_t index)
{
    gl_call *call = cuda->device.call;
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error) {
        explain(call->message, sizeof call->message, error);
        return GOLDLEAF_ERROR_DEVICE;
    }
    if (index >= (uint32_t)count)
        return GL_FAIL(call, GOLDLEAF_ERROR_DEVICE, "there is no GPU %u: CUDA shows %d", index,
                       count);
    cuda->index = (int)index;
    GL_CUDA_TRY(cuda, cudaGetDeviceProperties(&cuda->properties, cuda->index), "describe the GPU");
    snprintf(cuda->device.name, sizeof cuda->device.name, "%.127s", cuda->properties.name);

    cuda->driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!cuda->driver)
        return GL_FAIL(call, GOLDLEAF_ERROR_DEVICE, "cannot load the NVIDIA driver: %s", dlerror());
    cuda->get_context = (int (*)(void **))dlsym(cuda->driver, "cuCtxGetCurrent");
    cuda->set_context = (int (*)(void *))dlsym(cuda->driver, "cuCtxSetCurrent");

    void *callers_context;
    goldleaf_status status = enter(cuda, &callers_context);
    cuda->started = status == GOLDLEAF_OK;
    if (cuda->started)
        status = equip(cuda);
    leave(cuda, callers_context);
    return status;
}

goldleaf_status gl_cuda_create(gl_device **device, gl_call *call,
                               const goldleaf_context_options *options, gl_device *cpu)
{
    *device = NULL;
    gl_cuda *cuda = (gl_cuda *)calloc(1, sizeof *cuda);
    if (!cuda)
        return GL_FAIL(call, GOLDLEAF_ERROR_MEMORY, "out of memory");
    cuda->device.backend = &backend;
    cuda->device.call = call;
    cuda->device.is_gpu = true;
    cuda->cpu = cpu;
    cuda->stream = (cudaStream_t)options->cuda_stream;
    cuda->group_size = options->group_size;
    cuda->process = gl_os_process();
    goldleaf_status status = start(cuda, options->cuda_index);
    if (status == GOLDLEAF_OK)
        *device = &cuda->device;
    else
        destroy(&cuda->device);
    return status;
}

/* Whether the build names the GPU's generation, so that it need not be started to find out. */
static bool was_built_for(const cudaDeviceProp *properties)
{
    const int architectures[] = {__CUDA_ARCH_LIST__};
    for (int built : architectures)
        if (built / 100 == properties->major && built / 10 % 10 <= properties->minor)
            return true;
    return false;
}

static void describe(goldleaf_device_info *info)
{
    cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, (int)info->cuda_index);
    if (error)
        return explain(info->reason, sizeof info->reason, error);
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    info->memory_bytes = properties.totalGlobalMem;
    info->available = was_built_for(&properties);
    if (info->available)
        return;

    gl_call call = {};
    goldleaf_context_options options = {};
    options.cuda_index = info->cuda_index;
    gl_device *device;
    info->available = gl_cuda_create(&device, &call, &options, NULL) == GOLDLEAF_OK;
    if (info->available)
        destroy(device);
    snprintf(info->reason, sizeof info->reason, "%.255s", call.message);
}

size_t gl_cuda_list(goldleaf_device_info *devices, size_t capacity)
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    size_t n_entries = error || count == 0 ? 1 : (size_t)count;
    for (uint32_t i = 0; i < gl_min(n_entries, capacity); i++) {
        devices[i] = {GOLDLEAF_DEVICE_CUDA, GOLDLEAF_ISA_AUTO, i, false, 0, "CUDA", ""};
        if (error || count == 0)
            explain(devices[i].reason, sizeof devices[i].reason, error ? error : cudaErrorNoDevice);
        else
            describe(&devices[i]);
    }
    return n_entries;
}
