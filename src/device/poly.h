/* A device's operations for transforms and polynomials. */
#ifndef GL_DEVICE_POLY_H
#define GL_DEVICE_POLY_H

#include "device/hash.h"
#include "goldleaf/transform.h"
#include "math/scan.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GL_MAX_COSETS 64
/* About the share of a CPU's caches that each thread has, for its part of a tile. */
#define GL_THREAD_CACHE_BYTES (UINT64_C(1) << 20)

/* goldleaf_ntt(), resolved. `out` is disjoint from `in`, or the same words. */
typedef struct gl_ntt_job {
    goldleaf_matrix out, in;
    uint32_t log_rows;
    uint64_t root;  /* of order 2^log_rows; not inverted for the inverse, nor is the shift */
    uint64_t shift; /* canonical, not 0 */
    bool inverse;
    bool bit_reversed; /* the order of the values: the output, or the input of the inverse */
    goldleaf_ntt_algorithm algorithm;
    uint64_t spread_words; /* if not 0, the size of the whole that `out` is a part of */
} gl_ntt_job;

/* The unit of LDE and commit: evaluates a group of columns at shifts[k] * root^i, and hands the
 * values to whichever of `tile`, `values` and `absorb` want them. */
typedef struct gl_coset_job {
    const uint64_t *coefficients; /* canonical, plain, column after column, 64-byte aligned */
    uint64_t coefficient_stride;  /* from one column to the next; 0 if they are packed */
    uint64_t columns;
    uint32_t log_rows;
    uint64_t root;
    uint32_t n_cosets; /* a power of two; 1 if there are fewer than GL_BLOCK_ROWS rows */
    uint64_t shifts[GL_MAX_COSETS];

    /* Working space, 64-byte aligned: column c of coset k is 2^log_rows words at
     * tile + ((c * tile_cosets + k) << log_rows). With keep_tile, point i is left there, canonical
     * and plain, at position tile_position(i). */
    uint64_t *tile;
    uint64_t tile_cosets;
    uint64_t tile_columns; /* 0 for all. Fewer do on a CPU, if only `values` are wanted */
    bool keep_tile;

    goldleaf_matrix values; /* wanted if it has rows; on a CPU, may overwrite the coefficients */
    gl_row_map value_map;
    uint64_t spread_words; /* if not 0, the size of the whole that the values are a part of */

    const gl_absorb *absorb; /* wanted unless NULL; has n_cosets << log_rows states */
    goldleaf_digest *leaves; /* written by the step that reaches the width */
    gl_row_map leaf_map;
} gl_coset_job;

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

typedef struct gl_poly_operations {
    /* The most memory that one ntt (auto), evaluate or copy of this many rows, columns and cosets
     * takes for itself, tables and staging included. Other operations take no more. */
    uint64_t (*scratch_bytes)(const gl_device *device, uint32_t log_rows, gl_job_size size);
    gl_job_size (*best_job_size)(const gl_device *device, const gl_workload *workload);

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

    /* out(r, k) = the sum of in(r, c) * weights[c * out.columns + k] over c, plus out(r, k) if it
     * `adds`. The views are plain and disjoint, with canonical words and no column_data. The
     * weights are any words in host memory, and may change on return. */
    goldleaf_status (*combine)(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                               const uint64_t *weights, bool adds);
    /* out[c * weights.columns + k] = the sum of in(r, c) * weights(r, k) over r. The views are
     * likewise, with a row stride of 1. `out` is a host array, complete on return. */
    goldleaf_status (*dot)(gl_device *device, uint64_t *out, goldleaf_matrix in,
                           goldleaf_matrix weights);
    /* The best length of a scan's chunks: a power of two, from 4. */
    uint64_t (*scan_length)(const gl_device *device, uint64_t count);
    goldleaf_status (*scan)(gl_device *device, const gl_scan_job *job);
    /* Writes each of n_runs runs of `length` words `times` over, unchanged. Both of those are
     * powers of two. */
    goldleaf_status (*repeat)(gl_device *device, uint64_t *out, const uint64_t *in, uint64_t n_runs,
                              uint64_t length, uint64_t times);
} gl_poly_operations;

extern const gl_poly_operations gl_cpu_poly_operations, gl_cuda_poly_operations;

#ifdef __cplusplus
}
#endif

#endif
