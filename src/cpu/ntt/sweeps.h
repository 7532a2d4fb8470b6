/* Runs the two sweeps of four_step.h on threads. */
#ifndef GL_SWEEPS_H
#define GL_SWEEPS_H

#include "cpu/ntt/four_step.h"

/* About what stays in the shared cache from one sweep to the next. */
#define GL_CACHE_BYTES (UINT64_C(8) << 20)

typedef struct gl_split {
    const gl_four_step_kernels *kernels;
    uint32_t log_n1, log_n2;
} gl_split;

static inline uint64_t gl_count_bands(gl_split sizes, uint64_t n_cosets)
{
    return n_cosets << (sizes.log_n1 - sizes.kernels->log_lanes);
}

static inline uint64_t gl_tile_columns(const gl_coset_job *cosets)
{
    return cosets->tile_columns ? gl_min(cosets->tile_columns, cosets->columns) : cosets->columns;
}

/* Takes a job that lacks only the shape of its tasks and the way that its words move. `first_part`
 * is the first sweep's part of the time. */
goldleaf_status gl_run_sweeps(gl_cpu *cpu, gl_four_step *job, gl_split sizes, double first_part);

#endif
