/* The CPU back end. Files in this folder split work among threads; files in kernels/ do it, and
 * are compiled once for each instruction set. */
#ifndef GL_CPU_H
#define GL_CPU_H

#include "backend.h"
#include "math/field.h"

typedef struct gl_cpu {
    gl_device device;
    goldleaf_isa isa;
    bool uses_ifma; /* AVX-512's 52-bit products, which the NTT has kernels for */
    uint32_t threads;
    struct gl_workers *workers;
    struct gl_passes *passes; /* these three belong to twiddles.c */
    uint64_t *radix2;
    uint32_t log_radix2;
    gl_phase phase;
    double call_start, phase_start;
} gl_cpu;

static inline gl_cpu *gl_as_cpu(gl_device *device)
{
    return (gl_cpu *)device;
}

/* What a word is multiplied by, on its way from one form to another. */
static inline uint64_t gl_form_factor(goldleaf_form out, goldleaf_form in)
{
    return out == in ? 1 : out == GOLDLEAF_FORM_MONTGOMERY ? GL_TO_MONTGOMERY : GL_FROM_MONTGOMERY;
}

/* A kernel file defines its table as GL_KERNELS(name); the dispatcher declares all the copies with
 * GL_DECLARE_KERNELS and picks one with GL_SELECT_KERNELS. */
#define GL_PASTE_(a, b) a##_##b
#define GL_PASTE(a, b) GL_PASTE_(a, b)
#define GL_KERNELS(name) GL_PASTE(name, GL_ISA)
#define GL_DECLARE_KERNELS(type, name)                                                             \
    extern const type name##_portable, name##_avx2, name##_avx512, name##_neon
#if defined(__x86_64__)
#define GL_SELECT_KERNELS(isa, name)                                                               \
    ((isa) == GOLDLEAF_ISA_AVX512 ? &name##_avx512                                                 \
     : (isa) == GOLDLEAF_ISA_AVX2 ? &name##_avx2                                                   \
                                  : &name##_portable)
#elif defined(__aarch64__)
#define GL_SELECT_KERNELS(isa, name) ((isa) == GOLDLEAF_ISA_NEON ? &name##_neon : &name##_portable)
#else
#define GL_SELECT_KERNELS(isa, name) ((void)(isa), &name##_portable)
#endif

/* `worker` is below the number of threads that run the loop, and names a task's scratch memory. */
typedef void (*gl_task)(const void *job, uint64_t index, uint32_t worker);

/* How many threads n_tasks repay, if together they take about this long on one. */
uint32_t gl_threads_for(const gl_cpu *cpu, uint64_t n_tasks, double nanoseconds);

/* Runs task(job, 0 ... n_tasks - 1) on up to n_threads threads, the caller's among them. Tasks
 * start in order, must not wait for each other, should take under 20 ms and may use 256 KiB of
 * stack. Fails only if the caller cancels; threads that cannot start are done without. */
goldleaf_status gl_parallel_for(gl_cpu *cpu, uint32_t n_threads, uint64_t n_tasks, gl_task task,
                                const void *job);

void gl_workers_destroy(gl_cpu *cpu);

bool gl_cpu_has_ifma(void);

/* The operations of backend.h. */
uint64_t gl_cpu_scratch_bytes(const gl_device *device, uint32_t log_rows, gl_job_size size);
gl_job_size gl_cpu_best_job_size(const gl_device *device, const gl_workload *workload);
goldleaf_status gl_cpu_copy_bytes(gl_device *device, void *out, goldleaf_memory out_memory,
                                  const void *in, goldleaf_memory in_memory, uint64_t n_bytes);
goldleaf_status gl_cpu_copy_matrix(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                                   bool ahead);
goldleaf_status gl_cpu_zero(gl_device *device, void *out, uint64_t n_bytes);
goldleaf_status gl_cpu_gather(gl_device *device, uint64_t *out, const uint64_t *words,
                              const uint64_t *offsets, uint64_t count, uint64_t n_words,
                              uint64_t stride);
goldleaf_status gl_cpu_field_apply(gl_device *device, uint64_t *out, const uint64_t *a,
                                   const uint64_t *b, uint64_t count,
                                   goldleaf_field_operation operation);
goldleaf_status gl_cpu_ntt(gl_device *device, const gl_ntt_job *job);
goldleaf_status gl_cpu_fold(gl_device *device, uint64_t *out, uint32_t log_out, const uint64_t *in,
                            uint32_t log_in, uint64_t columns, uint64_t factor);
goldleaf_status gl_cpu_evaluate(gl_device *device, const gl_coset_job *job);
uint64_t gl_cpu_tile_position(const gl_device *device, uint32_t log_rows, uint64_t point);
goldleaf_status gl_cpu_absorb(gl_device *device, goldleaf_digest *out, goldleaf_matrix in,
                              const gl_absorb *step);
goldleaf_status gl_cpu_merge(gl_device *device, const gl_merge_job *job);
goldleaf_status gl_cpu_merkle(gl_device *device, goldleaf_digest *nodes,
                              const goldleaf_digest *leaves, uint64_t n_leaves,
                              const goldleaf_merkle_options *options);
goldleaf_status gl_cpu_sort(gl_device *device, const gl_sort_job *job);

/* Absorbs n_rows rows on the calling thread, from inside a task: element (r, c) is the canonical
 * word tile[c * column_stride + r], its state is number first_row + r (first_row is a multiple of
 * GL_BLOCK_ROWS), and its digest goes to out[r]. */
void gl_cpu_absorb_tile(const gl_cpu *cpu, goldleaf_digest *out, const uint64_t *tile,
                        uint64_t column_stride, uint64_t columns, uint64_t first_row,
                        uint64_t n_rows, const gl_absorb *step);

#endif
