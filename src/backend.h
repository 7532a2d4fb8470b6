/* The operations that a device provides. The API has checked every argument before it calls one.
 *
 * Unless an operation says otherwise, its operands are in the device's own memory, aligned only as
 * their type is, and are not empty. A matrix has explicit strides, may hold any words, and is read
 * or written in its `form`; only the CPU is given one with `column_data`. A GPU queues operations
 * in order and may return before they run. */
#ifndef GL_BACKEND_H
#define GL_BACKEND_H

#include "call.h"
#include "pool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gl_device gl_device;

/* Columns are absorbed in multiples of this many: a whole number of blocks of every hash. */
#define GL_BLOCK_COLUMNS 8
/* Hash states are allocated for a multiple of this many rows. */
#define GL_BLOCK_ROWS 64
#define GL_MAX_COSETS 64

typedef enum gl_phase {
    GL_PHASE_OTHER,
    GL_PHASE_INTERPOLATE,
    GL_PHASE_EXTEND,
    GL_PHASE_HASH,
    GL_PHASE_TREE
} gl_phase;

/* goldleaf_ntt(), resolved. `out` is disjoint from `in`, or the same words. */
typedef struct gl_ntt_job {
    goldleaf_matrix out, in;
    uint32_t log_rows;
    uint64_t root;  /* of order 2^log_rows; not inverted for the inverse, nor is the shift */
    uint64_t shift; /* canonical, not 0 */
    bool inverse;
    bool bit_reversed; /* the order of the values: the output, or the input of the inverse */
    goldleaf_ntt_algorithm algorithm;
} gl_ntt_job;

/* One step of row hashing: it takes columns from `first_column` on, a multiple of
 * GL_BLOCK_COLUMNS. The step that reaches `width` writes digests. */
typedef struct gl_absorb {
    goldleaf_hash_options options;
    uint64_t first_column, width;
    /* gl_state_words() words for each row, in a layout of the device's choice, aligned to 64
     * bytes. The first step does not read it. NULL if one step takes the whole width. */
    uint64_t *states;
} gl_absorb;

/* Point i of coset k goes to row k * coset_step + i * row_step, with i bit-reversed first if the
 * job says so. */
typedef struct gl_row_map {
    uint64_t row_step, coset_step;
} gl_row_map;

/* The unit of LDE and commit: evaluates a group of columns at shifts[k] * root^i, and hands the
 * values to whichever of `tile`, `values` and `absorb` want them. */
typedef struct gl_coset_job {
    const uint64_t *coefficients; /* canonical, plain, column after column, 64-byte aligned */
    uint64_t columns;
    uint32_t log_rows;
    uint64_t root;
    uint32_t n_cosets; /* a power of two; 1 if there are fewer than GL_BLOCK_ROWS rows */
    uint64_t shifts[GL_MAX_COSETS];
    bool bit_reversed;

    /* Working space, 64-byte aligned: column c of coset k is 2^log_rows words at
     * tile + ((c * tile_cosets + k) << log_rows). With keep_tile, point i is left there, canonical
     * and plain, at position tile_position(i). */
    uint64_t *tile;
    uint64_t tile_cosets;
    bool keep_tile;

    goldleaf_matrix values; /* wanted if it has rows */
    gl_row_map value_map;

    const gl_absorb *absorb; /* wanted unless NULL; has n_cosets << log_rows states */
    goldleaf_digest *leaves; /* written by the step that reaches the width */
    gl_row_map leaf_map;
} gl_coset_job;

/* out[i * out_step] = the parent of left[i * in_step] and right[i * in_step], for i < count.
 * `out` is disjoint from the inputs, or is one of them with both steps 1. */
typedef struct gl_merge_job {
    goldleaf_digest *out;
    const goldleaf_digest *left, *right;
    uint64_t count, out_step, in_step;
    goldleaf_hash_options options;
} gl_merge_job;

/* goldleaf_sort(), resolved: `bits` is not 0, and `out` is disjoint from `in` or equal to it. */
typedef struct gl_sort_job {
    void *out;
    const void *in;
    uint64_t count;
    goldleaf_sort_options options;
} gl_sort_job;

/* An LDE or commit, as far as it bears on the best size of a gl_coset_job. */
typedef struct gl_workload {
    uint32_t log_rows; /* of a coset */
    uint64_t columns, n_cosets;
    bool hashed;
    goldleaf_hash hash;
    bool uploads, downloads; /* the trace comes from the host; the values go to it */
    bool writes_values, keeps_tiles;
    bool uploads_rows; /* the host's trace is row-major */
} gl_workload;

typedef struct gl_job_size {
    uint64_t columns;  /* a multiple of GL_BLOCK_COLUMNS, or the whole width */
    uint32_t n_cosets; /* a power of two */
} gl_job_size;

typedef struct gl_backend {
    /* Frees everything but the pool, which is already empty. */
    void (*destroy)(gl_device *device);

    /* Bracket every call. `end` runs after a failure too. If `wait`, it waits for queued work and
     * for host outputs, and fills in the call's timings but for `total` and `peak_bytes`. */
    goldleaf_status (*begin)(gl_device *device, bool timed);
    goldleaf_status (*end)(gl_device *device, bool wait);
    /* Charges later operations to a phase. `evaluate` itself tells EXTEND from HASH. */
    void (*enter_phase)(gl_device *device, gl_phase phase);

    /* DEVICE or PINNED memory, aligned to 64 bytes. Back ends take scratch from device->pool. */
    goldleaf_status (*allocate)(gl_device *device, void **block, uint64_t n_bytes,
                                goldleaf_memory memory);
    void (*release)(gl_device *device, void *block, uint64_t n_bytes, goldleaf_memory memory);
    /* Bytes that can still be allocated; UINT64_MAX if the device cannot tell. */
    uint64_t (*free_bytes)(gl_device *device);
    /* The most memory that one ntt (auto), evaluate or copy of this many rows, columns and cosets
     * takes for itself, tables and staging included. Other operations take no more. */
    uint64_t (*scratch_bytes)(const gl_device *device, uint32_t log_rows, gl_job_size size);
    gl_job_size (*best_job_size)(const gl_device *device, const gl_workload *workload);

    /* Copies take any memory and any view. On return a host output is complete, and a host input
     * may be changed unless `ahead`. That flag promises that the input stays as it is until `end`,
     * and that no earlier operation of this call uses `out`, so an upload need not wait for them.
     */
    goldleaf_status (*copy_bytes)(gl_device *device, void *out, goldleaf_memory out_memory,
                                  const void *in, goldleaf_memory in_memory, uint64_t n_bytes);
    goldleaf_status (*copy_matrix)(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                                   bool ahead);
    goldleaf_status (*zero)(gl_device *device, void *out, uint64_t n_bytes);
    /* out[i * n_words + j] = words[offsets[i] + j * stride], unchanged, for i < count.
     * `out` and `offsets` are host arrays, and `out` is complete on return. */
    goldleaf_status (*gather)(gl_device *device, uint64_t *out, const uint64_t *words,
                              const uint64_t *offsets, uint64_t count, uint64_t n_words,
                              uint64_t stride);

    goldleaf_status (*field_apply)(gl_device *device, uint64_t *out, const uint64_t *a,
                                   const uint64_t *b, uint64_t count,
                                   goldleaf_field_operation operation);
    goldleaf_status (*ntt)(gl_device *device, const gl_ntt_job *job);
    /* Reduces polynomials mod x^m - factor, m = 2^log_out <= 2^log_in: out[j] = the sum of
     * in[j + t * m] * factor^t. Both sides are canonical and plain, column after column. */
    goldleaf_status (*fold)(gl_device *device, uint64_t *out, uint32_t log_out, const uint64_t *in,
                            uint32_t log_in, uint64_t columns, uint64_t factor);
    goldleaf_status (*evaluate)(gl_device *device, const gl_coset_job *job);
    uint64_t (*tile_position)(const gl_device *device, uint32_t log_rows, uint64_t point);

    /* Any number of rows. `out` is written by the step that reaches the width. */
    goldleaf_status (*absorb)(gl_device *device, goldleaf_digest *out, goldleaf_matrix in,
                              const gl_absorb *step);
    goldleaf_status (*merge)(gl_device *device, const gl_merge_job *job);
    /* goldleaf_merkle(), for two leaves or more. */
    goldleaf_status (*merkle)(gl_device *device, goldleaf_digest *nodes,
                              const goldleaf_digest *leaves, uint64_t n_leaves,
                              const goldleaf_merkle_options *options);

    goldleaf_status (*sort)(gl_device *device, const gl_sort_job *job);
} gl_backend;

/* The first member of each back end's own struct. */
struct gl_device {
    const gl_backend *backend;
    gl_call *call;
    gl_pool pool;
    bool is_gpu;
    char name[128];
};

/* `options` has its instruction set and thread count resolved. */
goldleaf_status gl_cpu_create(gl_device **device, gl_call *call,
                              const goldleaf_context_options *options);
/* NULL if this CPU and this build run the instruction set, otherwise why not. */
const char *gl_cpu_lacks(goldleaf_isa isa);
void gl_cpu_name(char *name, size_t capacity);
/* Roughly what a block of GL_BLOCK_COLUMNS elements takes to hash on one thread. */
double gl_cpu_hash_nanoseconds(const gl_device *cpu, goldleaf_hash hash);

/* `cpu` outlives the GPU, which may use its copy_matrix to pack host data on all cores. */
goldleaf_status gl_cuda_create(gl_device **device, gl_call *call,
                               const goldleaf_context_options *options, gl_device *cpu);
/* The CUDA entries of goldleaf_devices(). */
size_t gl_cuda_list(goldleaf_device_info *devices, size_t capacity);

/* Words of state that a row of `width` elements carries from one step to the next: a sponge's
 * state, or BLAKE3's chaining value and one more for each level of the tree of 128-word chunks. */
static inline uint64_t gl_state_words(goldleaf_hash hash, uint64_t width)
{
    if (hash != GOLDLEAF_HASH_BLAKE3)
        return 12;
    uint64_t words = 4;
    for (uint64_t covered = 128; covered < width; covered *= 2)
        words += 4;
    return words;
}

static inline uint64_t *gl_element(const goldleaf_matrix *matrix, uint64_t row, uint64_t column)
{
    uint64_t *top = matrix->column_data ? matrix->column_data[column]
                                        : matrix->data + column * matrix->column_stride;
    return top + row * matrix->row_stride;
}

#ifdef __cplusplus
}
#endif

#endif
