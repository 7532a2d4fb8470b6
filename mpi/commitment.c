/* The public calls: check the arguments on every rank, then run the steps. */
#include "forest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct goldleaf_mpi_commitment {
    gm_job job; /* the last one */
    gm_columns columns;
    gm_forest forest;
};

/* Collective. Whether all ranks ask for the same commit, and one process would accept it. */
static bool check_commit(gm_job *job, const goldleaf_trace_reader *reader,
                         const goldleaf_mpi_options *options)
{
    const goldleaf_commit_options single = {.convention = options->convention,
                                            .hash = options->hash,
                                            .blowup = options->blowup,
                                            .coset_shift = options->coset_shift};
    uint64_t n_bytes;
    GM_STEP(job, read,
            goldleaf_commit_least_memory(job->context, &n_bytes, reader->rows, reader->columns,
                                         &single));
    const uint64_t facts[] = {reader->rows,  reader->columns, options->convention,
                              options->hash, options->blowup, options->coset_shift};
    return gm_agree_on(job, facts, sizeof facts / sizeof *facts, "the shape or the options");
}

static void commit(gm_job *job, goldleaf_mpi_commitment *made, const goldleaf_trace_reader *reader,
                   const goldleaf_mpi_options *options)
{
    gm_columns *columns = &made->columns;
    if (options)
        columns->options = *options;
    if (!columns->options.blowup)
        columns->options.blowup = 8;
    if (!columns->options.coset_shift)
        columns->options.coset_shift = 7;
    if (!check_commit(job, reader, &columns->options))
        return;

    columns->split = gm_split_of(reader->rows, reader->columns, job->rank, job->ranks);
    columns->width = reader->columns;
    gm_columns_begin(job, columns);
    gm_columns_interpolate(job, columns, reader);
    gm_forest_hash_leaves(job, &made->forest, columns);
    gm_columns_end(job, columns);
    if (gm_agree(job))
        gm_forest_grow(job, &made->forest);
}

goldleaf_status goldleaf_mpi_commit(goldleaf_context *context, goldleaf_mpi_commitment **commitment,
                                    MPI_Comm communicator, const goldleaf_trace_reader *reader,
                                    const goldleaf_mpi_options *options,
                                    char message[GOLDLEAF_MPI_MESSAGE_BYTES])
{
    gm_job job;
    gm_job_start(&job, context, communicator);
    goldleaf_mpi_commitment *made = NULL;
    if (!context || !commitment || !reader || !reader->read)
        gm_fail(&job, GOLDLEAF_ERROR_ARGUMENT, "the context, commitment or reader is NULL");
    else if (!(made = calloc(1, sizeof *made)))
        gm_fail(&job, GOLDLEAF_ERROR_MEMORY, "out of memory");
    if (gm_agree(&job) && made)
        commit(&job, made, reader, options);

    const goldleaf_status status = gm_job_finish(&job, message);
    if (made)
        made->job = job;
    if (status != GOLDLEAF_OK)
        goldleaf_mpi_commitment_destroy(made);
    if (commitment)
        *commitment = status == GOLDLEAF_OK ? made : NULL;
    return status;
}

goldleaf_digest goldleaf_mpi_commitment_root(const goldleaf_mpi_commitment *commitment)
{
    return goldleaf_tree_root(commitment->forest.top);
}

uint32_t goldleaf_mpi_commitment_depth(const goldleaf_mpi_commitment *commitment)
{
    return gm_forest_depth(&commitment->forest);
}

goldleaf_mpi_timings goldleaf_mpi_commitment_timings(const goldleaf_mpi_commitment *commitment)
{
    return commitment->job.timings;
}

typedef struct wanted_row {
    gm_place place;
    uint64_t *out;
} wanted_row;

static int compare_places(const void *left, const void *right)
{
    const gm_place *a = left, *b = right;
    if (a->coset != b->coset)
        return a->coset < b->coset ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

/* Collective. Computes each coset, round and part that holds any of the rows once. They are sorted
 * by place, and every rank walks the same list. */
static void recompute_rows(gm_job *job, gm_columns *columns, const wanted_row *wanted, uint64_t n)
{
    const uint64_t ranks = columns->split.ranks, width = columns->width;
    const goldleaf_matrix part = gm_part_view(columns, columns->part, GOLDLEAF_MEMORY_PINNED);
    for (uint64_t i = 0; i < n; i++) {
        const gm_place place = wanted[i].place, last = wanted[i ? i - 1 : 0].place;
        const uint64_t round = place.part / ranks;
        const bool is_new_coset = i == 0 || place.coset != last.coset;
        if (is_new_coset)
            gm_columns_start_coset(job, columns, place.coset);
        if ((is_new_coset || round != last.part / ranks) &&
            !gm_columns_fetch_part(job, columns, round))
            return;
        if (place.part != gm_own_part(&columns->split, round))
            continue;
        if (is_new_coset || place.part != last.part)
            gm_columns_finish_part(job, columns, part, place.coset, round);
        memcpy(wanted[i].out, part.data + place.row * width, width * sizeof(uint64_t));
    }
}

static void open_rows(goldleaf_mpi_commitment *commitment, uint64_t *rows, const uint64_t *indices,
                      uint64_t n_indices)
{
    gm_job *job = &commitment->job;
    gm_columns *columns = &commitment->columns;
    wanted_row *wanted = gm_allocate(job, n_indices, sizeof *wanted, GOLDLEAF_MEMORY_HOST);
    gm_columns_begin(job, columns);
    if (gm_agree(job)) {
        for (uint64_t i = 0; i < n_indices; i++)
            wanted[i] = (wanted_row){gm_forest_place(&commitment->forest, indices[i]),
                                     rows + i * columns->width};
        qsort(wanted, n_indices, sizeof *wanted, compare_places);
        memset(rows, 0, n_indices * columns->width * sizeof *rows);
        recompute_rows(job, columns, wanted, n_indices);
    }
    gm_columns_end(job, columns);
    goldleaf_buffer_free(job->context, wanted);
    gm_combine(job, rows, n_indices * columns->width);
}

goldleaf_status goldleaf_mpi_commitment_open(goldleaf_mpi_commitment *commitment, uint64_t *rows,
                                             goldleaf_digest *paths, const uint64_t *indices,
                                             uint64_t n_indices,
                                             char message[GOLDLEAF_MPI_MESSAGE_BYTES])
{
    gm_job *job = &commitment->job;
    gm_job_start(job, job->context, job->communicator);
    const uint64_t n_leaves = UINT64_C(1) << goldleaf_mpi_commitment_depth(commitment);
    if (n_indices && !indices)
        gm_fail(job, GOLDLEAF_ERROR_ARGUMENT, "the indices are NULL");
    for (uint64_t i = 0; i < n_indices && indices; i++)
        if (indices[i] >= n_leaves)
            gm_fail(job, GOLDLEAF_ERROR_ARGUMENT,
                    "index %" PRIu64 " is out of range: there are %" PRIu64 " leaves", indices[i],
                    n_leaves);

    const uint64_t facts[] = {n_indices, rows != NULL, paths != NULL};
    if (gm_agree_on(job, facts, sizeof facts / sizeof *facts, "the openings") &&
        gm_agree_on(job, indices, n_indices, "the indices") && n_indices && indices) {
        if (rows)
            open_rows(commitment, rows, indices, n_indices);
        if (paths)
            gm_forest_paths(job, &commitment->forest, paths, indices, n_indices);
    }
    return gm_job_finish(job, message);
}

void goldleaf_mpi_commitment_destroy(goldleaf_mpi_commitment *commitment)
{
    if (!commitment)
        return;
    gm_forest_free(commitment->job.context, &commitment->forest);
    goldleaf_buffer_free(commitment->job.context, commitment->columns.coefficients);
    free(commitment);
}
