/* What the fuzz targets share. A broken promise aborts, which libFuzzer reports. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "io/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

/* The path of a file in memory that holds the bytes, until the next call. */
const char *fuzz_file(const void *data, size_t size);

/* A refusal is never the machine's fault, and has one line; a success has none. */
void fuzz_check_message(cli_status status);

/* Reads the bytes as a matrix, with options taken from the last byte. */
void fuzz_matrix(const uint8_t *data, size_t size, cli_format format);

#endif
