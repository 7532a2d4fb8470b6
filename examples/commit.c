/* Commits to a small trace, opens a row of its extension, and verifies the opening. */
#include <goldleaf.h>
#include <stdio.h>

enum {
    ROWS = 1024,
    COLUMNS = 4,
    BLOWUP = 8,
    DEPTH = 13 /* log2(ROWS * BLOWUP) */
};

int main(void)
{
    static uint64_t trace[ROWS * COLUMNS];
    for (uint64_t i = 0; i < ROWS * COLUMNS; i++)
        trace[i] = i;

    goldleaf_context *context = NULL;
    goldleaf_commitment *commitment = NULL;
    goldleaf_commit_options options = {.hash = GOLDLEAF_HASH_RP64, .blowup = BLOWUP};
    goldleaf_claim claim = {
        .hash = options.hash, .n_leaves = ROWS * BLOWUP, .index = 5, .columns = COLUMNS};
    uint64_t row[COLUMNS];
    goldleaf_digest path[DEPTH];

    goldleaf_status status = goldleaf_context_create(&context, NULL);
    if (status == GOLDLEAF_OK)
        status = goldleaf_commit(context, &commitment,
                                 goldleaf_matrix_row_major(trace, ROWS, COLUMNS), &options);
    if (status == GOLDLEAF_OK) {
        claim.root = goldleaf_commitment_root(commitment);
        status = goldleaf_commitment_open(commitment, row, path, &claim.index, 1);
    }
    if (status == GOLDLEAF_OK)
        status = goldleaf_verify_row(context, &claim, row, COLUMNS, path, DEPTH);

    if (status == GOLDLEAF_OK) {
        for (size_t i = 0; i < sizeof claim.root; i++)
            printf("%02x", ((const unsigned char *)&claim.root)[i]);
        printf("\n");
    } else {
        fprintf(stderr, "%s\n", goldleaf_context_message(context));
    }
    goldleaf_commitment_destroy(commitment);
    goldleaf_context_destroy(context);
    return status != GOLDLEAF_OK;
}
