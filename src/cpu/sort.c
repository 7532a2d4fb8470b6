/* Stable radix sort: the workspace, and the two algorithms that go from the lowest digit up. */
#include "cpu/sort.h"

#define DIGIT_BITS 8
#define ITEM_NANOSECONDS 1.0 /* of one loop over the items */

GL_DECLARE_KERNELS(gl_sort_pass_kernels, gl_sort_pass_kernels);
GL_DECLARE_KERNELS(gl_sort_leaf_kernels, gl_sort_leaf_kernels);

/* Moves the items to and fro, and leaves `*items` where they all are, even if cancelled. */
static goldleaf_status run_passes(const gl_sorter *sorter, const gl_sort_job *job, char *spare,
                                  const char **items)
{
    uint32_t bits = job->options.bits, n_passes = (uint32_t)gl_divide_up(bits, DIGIT_BITS);
    uint64_t varying = UINT64_MAX;
    for (uint32_t shift = 0; shift < bits; shift += DIGIT_BITS) {
        gl_sort_pass pass = {
            .sorter = sorter,
            .in = *items,
            .count = job->count,
            .digit = {shift, (uint32_t)gl_min(DIGIT_BITS, bits - shift)},
            .staged = job->options.algorithm == GOLDLEAF_SORT_STANDARD,
        };
        uint64_t digit_mask = (gl_two_to(pass.digit.bits) - 1) << shift;
        if (varying & digit_mask)
            GL_TRY(gl_sort_count(&pass, 0.25 / n_passes, &varying));
        if (!(varying & digit_mask))
            continue;

        /* From the input, start on the side that makes the last pass end in the output. */
        bool to_output = true;
        for (uint32_t later = shift + DIGIT_BITS; later < bits; later += DIGIT_BITS)
            to_output ^= ((varying & sorter->key_mask) >> later & (gl_two_to(DIGIT_BITS) - 1)) != 0;
        pass.out = *items == spare || (to_output && *items != job->out) ? job->out : spare;
        GL_TRY(gl_sort_scatter(&pass, 0.75 / n_passes));
        *items = pass.out;
    }
    return GOLDLEAF_OK;
}

static goldleaf_status sort_digits(const gl_sorter *sorter, const gl_sort_job *job, char *spare)
{
    const char *items = job->in;
    goldleaf_status status = run_passes(sorter, job, spare, &items);
    return gl_sort_settle(sorter, job->out, items, job->count, status);
}

goldleaf_status gl_cpu_sort(gl_device *device, const gl_sort_job *job)
{
    gl_cpu *cpu = gl_as_cpu(device);
    gl_sorter sorter = {
        .cpu = cpu,
        .n_threads = gl_threads_for(cpu, job->count, (double)job->count * ITEM_NANOSECONDS),
        .pass_kernels = GL_SELECT_KERNELS(cpu->isa, gl_sort_pass_kernels),
        .leaf_kernels = GL_SELECT_KERNELS(cpu->isa, gl_sort_leaf_kernels),
        .size = job->options.type == GOLDLEAF_SORT_U32 ? 4 : 8,
        .key_mask = UINT64_MAX >> (64 - job->options.bits),
        .in_place = job->out == job->in,
    };
    bool by_digits = job->options.algorithm == GOLDLEAF_SORT_SIMPLE ||
                     job->options.algorithm == GOLDLEAF_SORT_STANDARD;
    uint64_t spare_bytes =
        by_digits ? job->count * sorter.size : gl_sort_buckets_spare_bytes(&sorter, job->count);
    uint64_t space_bytes = sorter.n_threads * sizeof(gl_sort_space);
    uint64_t count_bytes = gl_round_up(
        (GL_SORT_MAX_BOUNDS + gl_sort_count_words(&sorter, job->count)) * sizeof(uint64_t), 64);
    char *workspace = gl_pool_take(device, space_bytes + count_bytes + spare_bytes);
    if (!workspace)
        return GOLDLEAF_ERROR_MEMORY;
    sorter.spaces = (gl_sort_space *)workspace;
    sorter.bounds = (uint64_t *)(workspace + space_bytes);
    sorter.counts = sorter.bounds + GL_SORT_MAX_BOUNDS;
    char *spare = workspace + space_bytes + count_bytes;

    device->call->step_share = 0; /* the loops declare their own shares */
    goldleaf_status status =
        by_digits ? sort_digits(&sorter, job, spare) : gl_sort_buckets(&sorter, job, spare);
    gl_pool_give(device, workspace);
    return status;
}
