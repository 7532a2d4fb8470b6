#include "harness.h"

#include "io/digits.h"

#include <errno.h>
#include <stdlib.h>

/* The fast decimal parser agrees with the C library's. */
static void check_decimal(const uint8_t *data, size_t size)
{
    char text[32] = "";
    memcpy(text, data, size < sizeof text ? size : sizeof text - 1);
    text[strcspn(text, ",\n")] = '\0';
    uint64_t value = 0;
    const cli_digits read = cli_parse_decimal(&value, cli_span_of(text));
    if (!*text || text[strspn(text, "0123456789")]) {
        REQUIRE(read == CLI_DIGITS_MALFORMED);
        return;
    }
    errno = 0;
    const uint64_t expected = strtoull(text, NULL, 10);
    REQUIRE(errno ? read == CLI_DIGITS_TOO_LARGE : read == CLI_DIGITS_OK && value == expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_decimal(data, size);
    fuzz_matrix(data, size, CLI_FORMAT_TEXT);
    return 0;
}
