/* Expectations that say what went wrong, and in which case. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

uint64_t by_size(const fixture *t, uint64_t tiny, uint64_t quick, uint64_t normal, uint64_t full)
{
    const uint64_t choices[] = {tiny, quick, normal, full};
    return choices[t->size];
}

void note(fixture *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->note, sizeof t->note, format, arguments);
    va_end(arguments);
}

void skip_because(fixture *t, const char *reason)
{
    note(t, "%s", reason);
    skip();
    abort();
}

void check_status(fixture *t, goldleaf_status got, goldleaf_status want, const char *file, int line)
{
    const char *message = goldleaf_context_message(t->context);
    if (got == want && (got == GOLDLEAF_OK || (message[0] && !strchr(message, '\n'))))
        return;
    print_error("status %d, expected %d; message \"%s\"\n", (int)got, (int)want, message);
    _fail(file, line);
}

void check_words(const void *got, const void *want, uint64_t count, const char *file, int line)
{
    const uint64_t *got_words = got, *want_words = want;
    if (count == 0 || memcmp(got, want, count * sizeof(uint64_t)) == 0)
        return;
    uint64_t first = count, n_wrong = 0;
    for (uint64_t i = count; i-- > 0;) {
        if (got_words[i] != want_words[i]) {
            first = i;
            n_wrong++;
        }
    }
    print_error("%" PRIu64 " of %" PRIu64 " words differ; word %" PRIu64 " is %016" PRIx64
                ", expected %016" PRIx64 "\n",
                n_wrong, count, first, got_words[first], want_words[first]);
    _fail(file, line);
}
