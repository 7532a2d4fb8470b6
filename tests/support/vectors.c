#include "support/vectors.h"

#include <stdio.h>
#include <stdlib.h>

void for_each_vector(fixture *t, const char *file_name, bool (*check)(fixture *, const char *line))
{
    char path[4096], line[8192];
    const char *directory = getenv("GOLDLEAF_TEST_VECTORS");
    snprintf(path, sizeof path, "%s/%s", directory ? directory : TEST_VECTORS, file_name);
    note(t, "%s", path);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    int n_lines = 0, n_checked = 0;
    while (fgets(line, sizeof line, file)) {
        struct array *mark = t->arrays;
        note(t, "%s line %d", file_name, ++n_lines);
        n_checked += check(t, line);
        free_arrays_since(t, mark);
    }
    fclose(file);
    assert_true(n_checked > 0);
    if (n_checked < n_lines)
        print_message("skipped the %d largest of %d cases\n", n_lines - n_checked, n_lines);
}

/* Where the key's value starts, past any opening bracket and quote; NULL if it has none. */
static const char *find_value(const char *line, const char *key)
{
    char quoted[32];
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(line, quoted);
    return found ? found + length + strspn(found + length, " [\"") : NULL;
}

static const char *value_of(const char *line, const char *key)
{
    const char *value = find_value(line, key);
    if (!value) {
        fail_msg("the case has no \"%s\"", key);
        abort();
    }
    return value;
}

bool vector_has(const char *line, const char *key)
{
    return find_value(line, key) != NULL;
}

bool vector_says(const char *line, const char *key, const char *text)
{
    const char *value = value_of(line, key);
    return strncmp(value, text, strlen(text)) == 0 && value[strlen(text)] == '"';
}

uint64_t vector_number(const char *line, const char *key)
{
    return strtoull(value_of(line, key), NULL, 10);
}

goldleaf_hash vector_hash(const char *line)
{
    goldleaf_hash hash = 0;
    while (hash < N_HASHES && !vector_says(line, "hash", goldleaf_hash_name(hash)))
        hash++;
    assert_true(hash < N_HASHES);
    return hash;
}

goldleaf_convention vector_convention(const char *line)
{
    return vector_says(line, "convention", "plonky3") ? GOLDLEAF_CONVENTION_PLONKY3
                                                      : GOLDLEAF_CONVENTION_WINTERFELL;
}

goldleaf_digest vector_digest(const char *line, const char *key, uint64_t index)
{
    const char *hex = value_of(line, key);
    for (; index > 0; index--)
        hex += 64 + strspn(hex + 64, "\", ");
    assert_int_equal(strspn(hex, "0123456789abcdef"), 64);
    goldleaf_digest digest;
    for (size_t i = 0; i < sizeof digest; i++) {
        const char pair[3] = {hex[2 * i], hex[2 * i + 1], '\0'};
        ((uint8_t *)&digest)[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return digest;
}

uint64_t *vector_input(fixture *t, const char *line, uint64_t count)
{
    uint64_t state = vector_number(line, "seed"), *words = new_words(t, count);
    for (uint64_t i = 0; i < count; i++)
        words[i] = splitmix64(&state) % GOLDLEAF_MODULUS;
    return words;
}
