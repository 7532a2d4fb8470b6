/* The Merkle tree, cut into equal subtrees that the ranks share, under a top that each one has.
 *
 * With b the blowup, the leaf of row k of part q in coset c has the index
 *
 *     (k * P + q) * b + c                    in Winterfell's order, and
 *     (reverse(c) * P + reverse(q)) * m + k  in Plonky3's, where a part's rows are bit-reversed.
 *
 * So in Plonky3's order a part is a subtree, and stays where it was hashed. In Winterfell's, row k
 * of every part and coset is one, and the leaves go back to the strips. */
#ifndef GM_FOREST_H
#define GM_FOREST_H

#include "columns.h"

typedef struct gm_forest {
    gm_split split;
    goldleaf_mpi_options options;
    uint64_t subtrees, subtree_leaves;
    uint64_t own_subtrees;
    goldleaf_digest *leaves; /* of this rank's subtrees, one subtree after another */
    goldleaf_digest *nodes;  /* the levels above them, in the same way, from the lowest */
    goldleaf_tree *top;
} gm_forest;

/* Where a leaf's row is computed. */
typedef struct gm_place {
    uint64_t coset, part, row;
} gm_place;

gm_place gm_forest_place(const gm_forest *forest, uint64_t index);

/* Collective. Extends the columns, a part at a time, and hashes their rows into the leaves. */
void gm_forest_hash_leaves(gm_job *job, gm_forest *forest, gm_columns *columns);

/* Collective. Builds the rest. */
void gm_forest_grow(gm_job *job, gm_forest *forest);

uint32_t gm_forest_depth(const gm_forest *forest);

/* Collective. The indices are in range. */
void gm_forest_paths(gm_job *job, gm_forest *forest, goldleaf_digest *paths,
                     const uint64_t *indices, uint64_t n_indices);

void gm_forest_free(goldleaf_context *context, gm_forest *forest);

#endif
