#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_matrix(data, size, CLI_FORMAT_TEXT);
    return 0;
}
