/* Checks a row's result without the kernel that made it.
 *
 * Transforms, sorts and copies are checked whole. Checking every hash would take longer than the
 * benchmark, so digests and paths are sampled, the first and last included, against portable C. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "bench/workspace.h"

/* `commitment` is the result of a commit; the others leave theirs in operands->out. */
cli_status bench_check(bench_workspace *workspace, const bench_row *row,
                       const bench_operands *operands, goldleaf_commitment *commitment);

#endif
