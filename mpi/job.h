/* One collective call, as a rank sees it.
 *
 * A rank that fails must not leave the others waiting in an exchange. So it only records the
 * failure and skips its own work, until the next gm_agree(), which comes before every exchange
 * and tells all ranks. From then on, nothing communicates. */
#ifndef GM_JOB_H
#define GM_JOB_H

#include "goldleaf_mpi.h"

typedef struct gm_job {
    goldleaf_context *context;
    MPI_Comm communicator;
    int rank, ranks;
    goldleaf_status status; /* of the first failure */
    bool stopped;           /* every rank knows of a failure, or MPI cannot tell them */
    char message[GOLDLEAF_MPI_MESSAGE_BYTES];
    goldleaf_mpi_timings timings;
    double lap_start;
} gm_job;

void gm_job_start(gm_job *job, goldleaf_context *context, MPI_Comm communicator);

/* Collective. Gives the status on which the ranks agree, and its message. */
goldleaf_status gm_job_finish(gm_job *job, char message[GOLDLEAF_MPI_MESSAGE_BYTES]);

void gm_fail(gm_job *job, goldleaf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each records the failure of a call, to goldleaf or to MPI, and says whether it succeeded. */
bool gm_check(gm_job *job, goldleaf_status status);
bool gm_check_mpi(gm_job *job, int code);

/* Adds the seconds since the last lap to a phase. */
void gm_lap(gm_job *job, double *phase);

/* Makes a call to goldleaf, unless this rank has failed, and counts its time in a phase. */
#define GM_STEP(job, phase, call)                                                                  \
    do {                                                                                           \
        if ((job)->status == GOLDLEAF_OK)                                                          \
            gm_check(job, call);                                                                   \
        gm_lap(job, &(job)->timings.phase);                                                        \
    } while (0)

/* A buffer of the context, or NULL if this rank has failed. */
void *gm_allocate(gm_job *job, uint64_t count, uint64_t size, goldleaf_memory memory);

/* Collective. Whether no rank has failed. */
bool gm_agree(gm_job *job);

/* Collective. The same, where a rank also fails if its words are not rank 0's. */
bool gm_agree_on(gm_job *job, const uint64_t *words, uint64_t count, const char *what);

/* Collective. Gives every rank each word that one of them has set, where the others have 0. */
bool gm_combine(gm_job *job, void *words, uint64_t count);

static inline uint64_t gm_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#endif
