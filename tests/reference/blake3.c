/* BLAKE3, as the recursion of its specification. */
#include "reference.h"

#include <string.h>

enum {
    CHUNK_START = 1,
    CHUNK_END = 2,
    PARENT = 4,
    ROOT = 8,
    BLOCK_WORDS = 8,
    CHUNK_WORDS = 128
};

static const goldleaf_digest iv = {
    {0xBB67AE856A09E667, 0xA54FF53A3C6EF372, 0x9B05688C510E527F, 0x5BE0CD191F83D9AB}};

static void half_mix(uint32_t *v, const int at[4], uint32_t message, int first, int second)
{
    v[at[0]] += v[at[1]] + message;
    uint32_t d = v[at[3]] ^ v[at[0]];
    v[at[3]] = d >> first | d << (32 - first);
    v[at[2]] += v[at[3]];
    uint32_t b = v[at[1]] ^ v[at[2]];
    v[at[1]] = b >> second | b << (32 - second);
}

static goldleaf_digest compress(goldleaf_digest chain, const void *block, uint64_t n_words,
                                uint64_t counter, uint32_t flags)
{
    static const int schedule[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    static const int quarters[8][4] = {{0, 4, 8, 12},  {1, 5, 9, 13},  {2, 6, 10, 14},
                                       {3, 7, 11, 15}, {0, 5, 10, 15}, {1, 6, 11, 12},
                                       {2, 7, 8, 13},  {3, 4, 9, 14}};
    uint32_t v[16], message[16] = {0}, previous[16];
    memcpy(message, block, 8 * n_words);
    memcpy(v, &chain, 32);
    memcpy(v + 8, &iv, 16);
    memcpy(v + 12, &counter, 8);
    v[14] = 8 * (uint32_t)n_words;
    v[15] = flags;
    for (int round = 0; round < 7; round++) {
        for (size_t i = 0; i < 8; i++) {
            half_mix(v, quarters[i], message[2 * i], 16, 12);
            half_mix(v, quarters[i], message[2 * i + 1], 8, 7);
        }
        memcpy(previous, message, sizeof message);
        for (int i = 0; i < 16; i++)
            message[i] = previous[schedule[i]];
    }
    for (int i = 0; i < 8; i++)
        v[i] ^= v[i + 8];
    memcpy(&chain, v, 32);
    return chain;
}

static goldleaf_digest subtree(const uint64_t *words, uint64_t count, uint64_t chunk, uint32_t root)
{
    if (count > CHUNK_WORDS) {
        uint64_t left = CHUNK_WORDS;
        while (2 * left < count)
            left *= 2;
        goldleaf_digest children[2] = {
            subtree(words, left, chunk, 0),
            subtree(words + left, count - left, chunk + left / CHUNK_WORDS, 0)};
        return compress(iv, children, BLOCK_WORDS, 0, PARENT | root);
    }
    goldleaf_digest chain = iv;
    uint32_t flags = CHUNK_START;
    for (; count > BLOCK_WORDS; words += BLOCK_WORDS, count -= BLOCK_WORDS, flags = 0)
        chain = compress(chain, words, BLOCK_WORDS, chunk, flags);
    return compress(chain, words, count, chunk, flags | CHUNK_END | root);
}

goldleaf_digest ref_blake3(const uint64_t *words, uint64_t count)
{
    return subtree(words, count, 0, ROOT);
}
