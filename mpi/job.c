#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    COMPARED_WORDS = 1 << 9,
    COMBINED_WORDS = 1 << 20 /* MPI counts are ints, and a reduction takes a copy */
};

void gm_job_start(gm_job *job, goldleaf_context *context, MPI_Comm communicator)
{
    *job = (gm_job){.context = context, .communicator = communicator};
    int initialized = 0, finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized || communicator == MPI_COMM_NULL) {
        gm_fail(job, GOLDLEAF_ERROR_ARGUMENT, "MPI is not running, or the communicator is null");
        job->stopped = true;
        return;
    }
    job->lap_start = MPI_Wtime();
    if (gm_check_mpi(job, MPI_Comm_rank(communicator, &job->rank)))
        gm_check_mpi(job, MPI_Comm_size(communicator, &job->ranks));
}

goldleaf_status gm_job_finish(gm_job *job, char message[GOLDLEAF_MPI_MESSAGE_BYTES])
{
    gm_agree(job);
    if (message)
        memcpy(message, job->message, sizeof job->message);
    return job->status;
}

void gm_fail(gm_job *job, goldleaf_status status, const char *format, ...)
{
    if (job->status != GOLDLEAF_OK)
        return;
    job->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->message, sizeof job->message, format, arguments);
    va_end(arguments);
}

bool gm_check(gm_job *job, goldleaf_status status)
{
    if (status != GOLDLEAF_OK)
        gm_fail(job, status, "%s", goldleaf_context_message(job->context));
    return status == GOLDLEAF_OK;
}

bool gm_check_mpi(gm_job *job, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, cause, &length);
    gm_fail(job, GOLDLEAF_ERROR_IO, "MPI failed: %s", cause);
    job->stopped = true;
    return false;
}

void gm_lap(gm_job *job, double *phase)
{
    const double now = MPI_Wtime();
    *phase += now - job->lap_start;
    job->lap_start = now;
}

void *gm_allocate(gm_job *job, uint64_t count, uint64_t size, goldleaf_memory memory)
{
    void *buffer = NULL;
    if (job->status == GOLDLEAF_OK)
        gm_check(job,
                 goldleaf_buffer_allocate(job->context, &buffer, count ? count * size : 1, memory));
    return buffer;
}

/* Every rank takes the failure of `first`, which names itself unless all have failed. */
static void share_failure(gm_job *job, int first, bool all_failed)
{
    struct {
        goldleaf_status status;
        char message[GOLDLEAF_MPI_MESSAGE_BYTES];
    } failure = {.status = job->status};
    memcpy(failure.message, job->message, sizeof failure.message);
    if (!gm_check_mpi(job, MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, job->communicator)))
        return;
    job->status = GOLDLEAF_OK;
    if (all_failed)
        gm_fail(job, failure.status, "%s", failure.message);
    else
        gm_fail(job, failure.status, "rank %d: %s", first, failure.message);
    job->stopped = true;
}

bool gm_agree(gm_job *job)
{
    if (job->stopped)
        return false;
    const bool failed = job->status != GOLDLEAF_OK;
    int least[2] = {failed ? job->rank : job->ranks, failed};
    const int code = MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_INT, MPI_MIN, job->communicator);
    if (gm_check_mpi(job, code) && least[0] < job->ranks)
        share_failure(job, least[0], least[1]);
    gm_lap(job, &job->timings.exchange);
    return !job->stopped;
}

bool gm_agree_on(gm_job *job, const uint64_t *words, uint64_t count, const char *what)
{
    for (uint64_t done = 0; done < count && gm_agree(job); done += COMPARED_WORDS) {
        uint64_t first_ranks[COMPARED_WORDS];
        const size_t n = gm_min(count - done, COMPARED_WORDS);
        memcpy(first_ranks, words + done, n * sizeof *words);
        gm_check_mpi(job, MPI_Bcast(first_ranks, (int)n, MPI_UINT64_T, 0, job->communicator));
        if (memcmp(first_ranks, words + done, n * sizeof *words) != 0)
            gm_fail(job, GOLDLEAF_ERROR_ARGUMENT, "%s differ from rank 0's", what);
    }
    return gm_agree(job);
}

bool gm_combine(gm_job *job, void *words, uint64_t count)
{
    for (uint64_t done = 0; done < count && gm_agree(job); done += COMBINED_WORDS) {
        const int n = (int)gm_min(count - done, COMBINED_WORDS);
        gm_check_mpi(job, MPI_Allreduce(MPI_IN_PLACE, (uint64_t *)words + done, n, MPI_UINT64_T,
                                        MPI_BOR, job->communicator));
    }
    return gm_agree(job);
}
