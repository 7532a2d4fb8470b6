/* The commitment of commit.c, made by several ranks, none of which sees the whole trace. */
#include <goldleaf_mpi.h>
#include <stdio.h>

enum {
    ROWS = 1024,
    COLUMNS = 4
};

static bool make_rows(void *user, uint64_t *out, uint64_t first_row, uint64_t n_rows)
{
    (void)user;
    for (uint64_t i = 0; i < n_rows * COLUMNS; i++)
        out[i] = first_row * COLUMNS + i;
    return true;
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    goldleaf_context *context;
    const goldleaf_context_options one_core = {.device = GOLDLEAF_DEVICE_CPU, .threads = 1};
    if (goldleaf_context_create(&context, &one_core) != GOLDLEAF_OK) {
        fprintf(stderr, "%s\n", goldleaf_context_message(context));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    const goldleaf_trace_reader reader = {.rows = ROWS, .columns = COLUMNS, .read = make_rows};
    goldleaf_mpi_commitment *commitment;
    char message[GOLDLEAF_MPI_MESSAGE_BYTES];
    const goldleaf_status status =
        goldleaf_mpi_commit(context, &commitment, MPI_COMM_WORLD, &reader, NULL, message);
    if (rank == 0 && status == GOLDLEAF_OK) {
        const goldleaf_digest root = goldleaf_mpi_commitment_root(commitment);
        for (size_t i = 0; i < sizeof root; i++)
            printf("%02x", ((const unsigned char *)&root)[i]);
        printf("\n");
    } else if (rank == 0) {
        fprintf(stderr, "%s\n", message);
    }
    goldleaf_mpi_commitment_destroy(commitment);
    goldleaf_context_destroy(context);
    MPI_Finalize();
    return status != GOLDLEAF_OK;
}
