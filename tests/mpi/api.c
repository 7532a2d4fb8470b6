/* The MPI library against one process's commit, on whatever number of ranks runs this. cmocka
 * would leave the other ranks waiting after a failed assertion, so a failure aborts the job. */
#include <goldleaf_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

enum {
    OPENINGS = 6,
    MAX_DEPTH = 16,
    MAX_COLUMNS = 140
};

static goldleaf_context *context;
static int rank, ranks, cases;
static char message[GOLDLEAF_MPI_MESSAGE_BYTES];

static void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d, case %d, line %d: %s [%s]\n", rank, cases, line, condition, message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

typedef struct source {
    uint64_t columns;
    uint64_t next_row;
    bool fails;
} source;

static uint64_t cell(uint64_t i)
{
    static const uint64_t edges[] = {0, GOLDLEAF_MODULUS - 1, GOLDLEAF_MODULUS, UINT64_MAX};
    const uint64_t mixed = (i + 1) * (i + 77) * UINT64_C(0x9E3779B97F4A7C15);
    return mixed >> 60 ? mixed : edges[i % 4];
}

static bool read_rows(void *user, uint64_t *out, uint64_t first_row, uint64_t n_rows)
{
    source *from = user;
    REQUIRE(first_row == from->next_row);
    from->next_row += n_rows;
    for (uint64_t i = 0; i < n_rows * from->columns; i++)
        out[i] = cell(first_row * from->columns + i);
    return !from->fails;
}

static goldleaf_status commit(goldleaf_mpi_commitment **commitment, MPI_Comm communicator,
                              uint64_t rows, source from, const goldleaf_mpi_options *options)
{
    int member, members;
    MPI_Comm_rank(communicator, &member);
    MPI_Comm_size(communicator, &members);
    const goldleaf_mpi_range share = goldleaf_mpi_rows(rows, from.columns, member, members);
    from.next_row = share.first;
    const goldleaf_trace_reader reader = {rows, from.columns, read_rows, &from};
    cases++;
    const goldleaf_status status =
        goldleaf_mpi_commit(context, commitment, communicator, &reader, options, message);
    REQUIRE((status == GOLDLEAF_OK) == (*commitment != NULL));
    REQUIRE(status != GOLDLEAF_OK || from.next_row == share.first + share.count);
    return status;
}

typedef struct openings {
    uint64_t rows[OPENINGS * MAX_COLUMNS];
    goldleaf_digest paths[OPENINGS * MAX_DEPTH], root;
} openings;

static void compare(MPI_Comm communicator, uint64_t rows, uint64_t columns,
                    goldleaf_mpi_options options)
{
    const uint64_t n = rows * (options.blowup ? options.blowup : 8);
    const uint64_t indices[OPENINGS] = {n - 1, 0, n / 3, n / 2, n / 3, cell((uint64_t)cases) % n};
    openings expected = {0}, got = {0};

    source whole = {.columns = columns};
    const goldleaf_trace_reader reader = {rows, columns, read_rows, &whole};
    const goldleaf_commit_options single_options = {.convention = options.convention,
                                                    .hash = options.hash,
                                                    .blowup = options.blowup,
                                                    .coset_shift = options.coset_shift};
    goldleaf_commitment *single;
    REQUIRE(!goldleaf_commit_stream(context, &single, &reader, &single_options));
    REQUIRE(!goldleaf_commitment_open(single, expected.rows, expected.paths, indices, OPENINGS));
    expected.root = goldleaf_commitment_root(single);

    goldleaf_mpi_commitment *shared;
    REQUIRE(!commit(&shared, communicator, rows, whole, &options));
    REQUIRE(!goldleaf_mpi_commitment_open(shared, got.rows, got.paths, indices, OPENINGS, message));
    got.root = goldleaf_mpi_commitment_root(shared);
    REQUIRE(goldleaf_mpi_commitment_depth(shared) == goldleaf_commitment_depth(single));
    REQUIRE(memcmp(&got, &expected, sizeof got) == 0);
    goldleaf_mpi_commitment_destroy(shared);
    goldleaf_commitment_destroy(single);
}

static void test_shapes(goldleaf_convention convention)
{
    static const uint64_t shapes[][3] = {{1, 1, 1},  {1, 3, 8},    {2, 1, 2},    {4, 140, 1},
                                         {8, 9, 16}, {64, 2, 0},   {256, 17, 4}, {2048, 1, 2},
                                         {32, 5, 1}, {1024, 3, 2}, {16384, 2, 2}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        compare(MPI_COMM_WORLD, shapes[i][0], shapes[i][1],
                (goldleaf_mpi_options){convention, GOLDLEAF_HASH_BLAKE3, shapes[i][2], i % 2 * 3});
    for (goldleaf_hash hash = 0; goldleaf_hash_name(hash); hash++)
        compare(MPI_COMM_WORLD, 16, 11, (goldleaf_mpi_options){convention, hash, 2, 0});
}

static void test_separate_communicators(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    compare(half, 32, 3 + (uint64_t)rank % 2, (goldleaf_mpi_options){0});
    MPI_Comm_free(&half);
}

static void test_shares_are_even(void)
{
    static const int sizes[] = {1, 3, 5, 64, 1000, 1024};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint64_t next = 0;
        for (int member = 0; member < sizes[i]; member++) {
            const goldleaf_mpi_range share = goldleaf_mpi_rows(1 << 30, 1, member, sizes[i]);
            REQUIRE(share.first == next && (double)share.count < 1.02 * (1 << 30) / sizes[i]);
            next += share.count;
        }
        REQUIRE(next == 1 << 30);
    }
}

static bool cancel_later(void *calls_left, double fraction)
{
    (void)fraction;
    return (*(int *)calls_left)-- > 0;
}

/* The last rank fails at each of its calls to goldleaf in turn, in a commit and then an opening. */
static void test_a_failure_at_each_step(goldleaf_convention convention)
{
    const goldleaf_mpi_options options = {convention, GOLDLEAF_HASH_BLAKE3, 2, 0};
    goldleaf_status status = GOLDLEAF_ERROR_CANCELLED;
    int allowed = 0;
    for (; status != GOLDLEAF_OK; allowed++) {
        int calls_left = allowed;
        goldleaf_context_set_progress(context, rank == ranks - 1 ? cancel_later : NULL,
                                      &calls_left);
        goldleaf_mpi_commitment *commitment;
        status = commit(&commitment, MPI_COMM_WORLD, 16, (source){.columns = 1}, &options);
        openings got;
        const uint64_t indices[] = {0, 31, 9};
        if (status == GOLDLEAF_OK)
            status =
                goldleaf_mpi_commitment_open(commitment, got.rows, got.paths, indices, 3, NULL);
        goldleaf_mpi_commitment_destroy(commitment);
        goldleaf_context_set_progress(context, NULL, NULL);
        REQUIRE(status == GOLDLEAF_OK || status == GOLDLEAF_ERROR_CANCELLED);
    }
    REQUIRE(allowed > 5);
}

static void test_refusals(void)
{
    const bool is_last = rank == ranks - 1;
    const source two_columns = {.columns = 2};
    goldleaf_mpi_commitment *made;
    REQUIRE(commit(&made, MPI_COMM_WORLD, 24, two_columns, NULL) == GOLDLEAF_ERROR_ARGUMENT);
    REQUIRE(strstr(message, "24") && !strstr(message, "rank"));

    char culprit[32];
    snprintf(culprit, sizeof culprit, "rank %d: ", ranks - 1);
    const source broken = {.columns = 2, .fails = is_last};
    REQUIRE(commit(&made, MPI_COMM_WORLD, 256, broken, NULL) == GOLDLEAF_ERROR_IO);
    REQUIRE(strstr(message, "cannot read") && (ranks == 1 || strstr(message, culprit)));

    REQUIRE(!commit(&made, MPI_COMM_WORLD, 4, two_columns, NULL));
    uint64_t row[2], index = is_last ? 32 : 0;
    REQUIRE(goldleaf_mpi_commitment_open(made, row, NULL, &index, 1, message) ==
            GOLDLEAF_ERROR_ARGUMENT);
    REQUIRE(strstr(message, "index 32"));
    index = is_last;
    REQUIRE((goldleaf_mpi_commitment_open(made, row, NULL, &index, 1, message) == GOLDLEAF_OK) ==
            (ranks == 1));
    REQUIRE(!goldleaf_mpi_commitment_open(made, NULL, NULL, NULL, 0, message));
    REQUIRE(!goldleaf_mpi_commitment_open(made, row, NULL, is_last ? NULL : &index, 0, message));
    goldleaf_mpi_commitment_destroy(made);

    if (ranks > 1) {
        const goldleaf_mpi_options differing = {.blowup = is_last ? 2 : 4};
        REQUIRE(commit(&made, MPI_COMM_WORLD, 4, two_columns, &differing) ==
                GOLDLEAF_ERROR_ARGUMENT);
        REQUIRE(strstr(message, culprit) && strstr(message, "differ"));
    }
}

/* With the argument "cuda", even ranks use the GPU. */
int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool on_gpu = argc > 1 && !strcmp(argv[1], "cuda") && rank % 2 == 0;
    const goldleaf_context_options options = {
        .device = on_gpu ? GOLDLEAF_DEVICE_CUDA : GOLDLEAF_DEVICE_CPU, .threads = 1};
    REQUIRE(!goldleaf_context_create(&context, &options));

    test_shares_are_even();
    test_refusals();
    for (goldleaf_convention each = 0; each <= GOLDLEAF_CONVENTION_PLONKY3; each++) {
        test_a_failure_at_each_step(each);
        test_shapes(each);
    }
    test_separate_communicators();

    goldleaf_context_destroy(context);
    MPI_Finalize();
    if (rank == 0)
        printf("%d commits passed on %d ranks\n", cases, ranks);
    return 0;
}
