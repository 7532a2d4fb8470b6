/* goldleaf across machines: one commitment, whose work and memory the ranks of a communicator
 * share.
 *
 * The rules of goldleaf.h hold. A collective function must be called by every rank, with the same
 * shape, options and indices. If it fails on any rank it soon returns on all of them, with the
 * same status and the same line in `message`. A failure of MPI itself goes to the communicator's
 * error handler; if that returns, the status is GOLDLEAF_ERROR_IO, on the ranks that saw it.
 */
#ifndef GOLDLEAF_MPI_H
#define GOLDLEAF_MPI_H

#include <goldleaf.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GOLDLEAF_MPI_MESSAGE_BYTES 512

/** As in goldleaf_commit_options. */
typedef struct goldleaf_mpi_options {
    goldleaf_convention convention;
    goldleaf_hash hash;
    uint64_t blowup;
    uint64_t coset_shift;
} goldleaf_mpi_options;

typedef struct goldleaf_mpi_range {
    uint64_t first, count;
} goldleaf_mpi_range;

/** The rows of a trace of this shape that a rank reads: consecutive, in rank order, and as equal
 *  in number as the split allows. With a tiny trace, some ranks read none. */
GOLDLEAF_API goldleaf_mpi_range goldleaf_mpi_rows(uint64_t rows, uint64_t columns, int rank,
                                                  int ranks);

typedef struct goldleaf_mpi_commitment goldleaf_mpi_commitment;

/** Collective. Commits to a trace, with the root and the openings that goldleaf_commit() gives.
 *
 *  `reader` has the shape of the whole trace, and is asked for this rank's goldleaf_mpi_rows(),
 *  each once, in order. A rank computes on its context's GPU if that has one, and otherwise on
 *  its CPU; ranks may differ. The context and the communicator must outlive the commitment.
 *  `message` may be NULL. */
GOLDLEAF_API goldleaf_status goldleaf_mpi_commit(goldleaf_context *context,
                                                 goldleaf_mpi_commitment **commitment,
                                                 MPI_Comm communicator,
                                                 const goldleaf_trace_reader *reader,
                                                 const goldleaf_mpi_options *options,
                                                 char message[GOLDLEAF_MPI_MESSAGE_BYTES]);

GOLDLEAF_API goldleaf_digest
goldleaf_mpi_commitment_root(const goldleaf_mpi_commitment *commitment);

/** log2(rows * blowup): the length of a path. */
GOLDLEAF_API uint32_t goldleaf_mpi_commitment_depth(const goldleaf_mpi_commitment *commitment);

/** Collective. Gives every rank what goldleaf_commitment_open() would. `rows` or `paths` may be
 *  NULL, on all ranks alike. Rows are recomputed, so ask for many indices in one call. */
GOLDLEAF_API goldleaf_status goldleaf_mpi_commitment_open(goldleaf_mpi_commitment *commitment,
                                                          uint64_t *rows, goldleaf_digest *paths,
                                                          const uint64_t *indices,
                                                          uint64_t n_indices,
                                                          char message[GOLDLEAF_MPI_MESSAGE_BYTES]);

/** This rank's share of the last collective call: seconds, which add up to all of it, and bytes. */
typedef struct goldleaf_mpi_timings {
    double read, interpolate, extend, hash, tree;
    double exchange;     /* with the waiting for other ranks */
    uint64_t bytes_sent; /* rows and leaves, to other ranks */
} goldleaf_mpi_timings;

GOLDLEAF_API goldleaf_mpi_timings
goldleaf_mpi_commitment_timings(const goldleaf_mpi_commitment *commitment);

/** Frees this rank's share; NULL is allowed. */
GOLDLEAF_API void goldleaf_mpi_commitment_destroy(goldleaf_mpi_commitment *commitment);

#ifdef __cplusplus
}
#endif

#endif
