/* boojum-cuda's kernels, launched as its Rust does. Matrices are columns of 2^BOOJUM_LOG_ROWS
 * words, one after another, and an output may hold words of p or more. */
#ifndef BOOJUM_CUH
#define BOOJUM_CUH

#include "harness.cuh"

constexpr uint32_t BOOJUM_LOG_ROWS = 20, BOOJUM_LOG_BLOWUP = 3;

/* In place, to bit-reversed order. */
std::vector<work> boojum_ntt(const harness &bench, const device_words &words);

/* Each column of `out` has its cosets one after another. They and the input are all in natural
 * order, or all bit-reversed. */
std::vector<work> boojum_lde(const harness &bench, const device_words &out, const device_words &in,
                             bool is_reversed);

/* Makes canonical words in natural order, of cosets as above. */
void boojum_normalise(const harness &bench, const device_words &out, const device_words &in,
                      uint32_t log_cosets, bool is_reversed);

/* Its Poseidon2 has the width and rounds of poseidon2-w12, and other constants and matrices. Hashes
 * the rows of `matrix` into the first half of `tree`, unless it is null, and builds the rest. */
work boojum_tree(const harness &bench, const device_words &tree, const device_words *matrix);

#endif
