#include "harness.h"

#include "io/proof.h"

#include <string.h>

/* Whatever is read is written, and reads back the same. */
static void check_round_trip(const cli_proof *proof)
{
    const char *path = fuzz_file("", 0);
    cli_output *output = NULL;
    REQUIRE(cli_output_open(&output, path) == CLI_OK && cli_proof_write(output, proof) == CLI_OK);
    cli_outputs_discard();

    cli_proof again;
    REQUIRE(cli_proof_read(&again, path) == CLI_OK);
    REQUIRE(again.hash == proof->hash && again.index == proof->index);
    REQUIRE(again.n_path == proof->n_path && again.n_row == proof->n_row);
    REQUIRE(!again.row == !proof->row && !memcmp(&again.leaf, &proof->leaf, sizeof again.leaf));
    REQUIRE(!memcmp(again.path, proof->path, proof->n_path * sizeof *proof->path));
    REQUIRE(!proof->row || !memcmp(again.row, proof->row, proof->n_row * sizeof *proof->row));
    cli_proof_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cli_proof proof;
    const cli_status status = cli_proof_read(&proof, fuzz_file(data, size));
    fuzz_check_message(status);
    if (status == CLI_OK)
        check_round_trip(&proof);
    cli_proof_free(&proof);
    return 0;
}
