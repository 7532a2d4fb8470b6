#include "commands.h"

#include "io/proof.h"
#include "support/context.h"

#include <inttypes.h>
#include <stdio.h>

/* The proof's own hash and index decide nothing: they only have to agree with the claim. */
static cli_status check_proof(goldleaf_context *context, const goldleaf_claim *claim,
                              const cli_proof *proof)
{
    if (proof->hash != claim->hash)
        return cli_fail(CLI_NOT_VALID, CLI_INVALID "its hash is %s, and --hash is %s",
                        goldleaf_hash_name(proof->hash), goldleaf_hash_name(claim->hash));
    if (proof->index != claim->index)
        return cli_fail(CLI_NOT_VALID,
                        CLI_INVALID "its index is %" PRIu64 ", and --index is %" PRIu64,
                        proof->index, claim->index);
    if (proof->row && !claim->columns)
        return cli_fail(CLI_NOT_VALID,
                        CLI_INVALID "it holds a row, and without --columns it must hold a leaf");
    if (!proof->row && claim->columns)
        return cli_fail(CLI_NOT_VALID,
                        CLI_INVALID "it holds a leaf, and with --columns it must hold a row");
    return cli_check(context, proof->row
                                  ? goldleaf_verify_row(context, claim, proof->row, proof->n_row,
                                                        proof->path, proof->n_path)
                                  : goldleaf_verify_leaf(context, claim, &proof->leaf, proof->path,
                                                         proof->n_path));
}

static cli_status verify(goldleaf_context *context, const cli_arguments *arguments)
{
    const goldleaf_claim claim = {.root = arguments->root,
                                  .hash = arguments->hash,
                                  .n_leaves = arguments->leaves,
                                  .index = arguments->index,
                                  .columns = arguments->columns};
    if (claim.index >= claim.n_leaves)
        return cli_fail(CLI_BAD_INPUT, "--index %" PRIu64 " is out of range for --leaves %" PRIu64,
                        claim.index, claim.n_leaves);
    cli_proof proof;
    cli_status status = cli_proof_read(&proof, arguments->input);
    if (status == CLI_OK)
        status = check_proof(context, &claim, &proof);
    cli_proof_free(&proof);
    if (status == CLI_OK)
        printf("valid\n");
    return status;
}

static cli_status run(const cli_arguments *arguments)
{
    return cli_with_context(arguments, "verifying", verify);
}

const cli_command cli_verify_command = {
    .name = "verify",
    .operand = "PROOF",
    .summary = "Check an opening against a root, and print \"valid\".",
    .details = "With --columns the proof must hold a row of that width, and without it a leaf.\n"
               "Take every option from what you know, never from the proof.",
    .example = "goldleaf verify proof.json --root \"$ROOT\" --leaves 8192 --index 5 --columns 8",
    .options = CLI_WITH(HASH) | CLI_WITH(COLUMNS) | CLI_WITH_CONTEXT,
    .required = CLI_WITH(ROOT) | CLI_WITH(LEAVES) | CLI_WITH(INDEX),
    .run = run,
};
