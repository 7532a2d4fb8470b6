#include "io/digits.h"

#include <string.h>

enum {
    NOT_A_DIGIT = 16
};

cli_span cli_span_of(const char *string)
{
    return (cli_span){string, string + strlen(string)};
}

static unsigned digit_value(char c)
{
    if (cli_is_digit(c))
        return (unsigned)(c - '0');
    const unsigned letter = (unsigned)((c | 0x20) - 'a');
    return letter < 6 ? 10 + letter : NOT_A_DIGIT;
}

static bool drop_hex_prefix(cli_span *text)
{
    if (cli_span_length(*text) < 2 || text->start[0] != '0' || (text->start[1] | 0x20) != 'x')
        return false;
    text->start += 2;
    return true;
}

/* Eight digits as one little-endian word: joins neighbours into pairs, fours, then the whole. */
static bool parse_eight(uint64_t *value, const char *digits)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = 0;
    memcpy(&word, digits, sizeof word);
    word ^= '0' * ones;
    if ((word | (word + 6 * ones)) & 0xF0 * ones) /* a byte is above 9 */
        return false;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return true;
}

/* Appends the text's digits to `sum`. */
static inline cli_digits parse_in_base(uint64_t *value, uint64_t sum, cli_span text, unsigned base)
{
    bool overflows = false;
    for (const char *c = text.start; c < text.end; c++) {
        const unsigned digit = digit_value(*c);
        if (digit >= base)
            return CLI_DIGITS_MALFORMED;
        overflows |= __builtin_mul_overflow(sum, base, &sum);
        overflows |= __builtin_add_overflow(sum, digit, &sum);
    }
    *value = sum;
    if (text.start == text.end)
        return CLI_DIGITS_MALFORMED;
    return overflows ? CLI_DIGITS_TOO_LARGE : CLI_DIGITS_OK;
}

cli_digits cli_parse_decimal(uint64_t *value, cli_span text)
{
    /* Sixteen digits cannot overflow. The last digit is always left to the general loop. */
    uint64_t sum = 0, eight = 0;
    for (int i = 0; i < 2 && cli_span_length(text) > 8 && parse_eight(&eight, text.start); i++) {
        sum = sum * 100000000 + eight;
        text.start += 8;
    }
    return parse_in_base(value, sum, text, 10);
}

cli_digits cli_parse_integer(uint64_t *value, cli_span text)
{
    return drop_hex_prefix(&text) ? parse_in_base(value, 0, text, 16)
                                  : cli_parse_decimal(value, text);
}

bool cli_parse_digest(goldleaf_digest *digest, cli_span text)
{
    (void)drop_hex_prefix(&text);
    if (cli_span_length(text) != CLI_DIGEST_DIGITS)
        return false;
    unsigned char *bytes = (unsigned char *)digest;
    for (size_t i = 0; i < sizeof *digest; i++) {
        const unsigned high = digit_value(text.start[2 * i]);
        const unsigned low = digit_value(text.start[2 * i + 1]);
        if ((high | low) & NOT_A_DIGIT)
            return false;
        bytes[i] = (unsigned char)(high << 4 | low);
    }
    return true;
}

char *cli_format_decimal(char out[CLI_DECIMAL_DIGITS], uint64_t value)
{
    char digits[CLI_DECIMAL_DIGITS];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    memcpy(out, digits + first, sizeof digits - first);
    return out + (sizeof digits - first);
}

const char *cli_format_digest(char out[CLI_DIGEST_DIGITS + 1], const goldleaf_digest *digest)
{
    static const char HEX[] = "0123456789abcdef";
    const unsigned char *bytes = (const unsigned char *)digest;
    for (size_t i = 0; i < sizeof *digest; i++) {
        out[2 * i] = HEX[bytes[i] >> 4];
        out[2 * i + 1] = HEX[bytes[i] & 15];
    }
    out[CLI_DIGEST_DIGITS] = '\0';
    return out;
}
