/* Seeded inputs. Uniform words reach a rare carry once in 2^32 operations, so most are not. */
#include "support/test.h"

#define P GOLDLEAF_MODULUS
#define BIT(n) (UINT64_C(1) << (n))

/* clang-format off */
const uint64_t edge_words[] = {
    0, 1, 2, 7,
    BIT(31) - 1, BIT(31), BIT(32) - 2, BIT(32) - 1, BIT(32), BIT(32) + 1, BIT(33) - 1, BIT(33),
    BIT(48), BIT(52) - 1, BIT(53) + 1, BIT(63) - 1, BIT(63), BIT(63) + BIT(31), BIT(63) + BIT(32),
    P / 2, P / 2 + 1, P - BIT(33), P - BIT(32) - 1, P - BIT(32), P - BIT(32) + 1, P - 2, P - 1,
    P, P + 1, P + BIT(31) - 1, P + 191398863, UINT64_MAX - 16, UINT64_MAX - 1, UINT64_MAX,
};
/* clang-format on */
const size_t n_edge_words = COUNT_OF(edge_words);

uint64_t splitmix64(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

uint64_t random_word(fixture *t)
{
    return splitmix64(&t->random);
}

uint64_t random_below(fixture *t, uint64_t limit)
{
    return random_word(t) % limit;
}

uint64_t random_edge(fixture *t)
{
    uint64_t word = random_word(t);
    uint64_t high_bit = BIT(word >> 8 & 63), low_bit = BIT(word >> 16 & 63);
    switch (word & 7) {
    case 0:
        return high_bit - low_bit; /* a run of ones, or two */
    case 1:
        return high_bit + (word >> 24 & 3) - 1;
    case 2:
        return word >> 32;
    case 3:
        return word << 32;
    case 4:
        return ~(word >> 32); /* at least p - 1 */
    default:
        return edge_words[(word >> 8) % n_edge_words];
    }
}

uint64_t *random_words(fixture *t, uint64_t count)
{
    uint64_t *words = new_words(t, count);
    for (uint64_t i = 0; i < count; i++)
        words[i] = random_word(t) % 2 ? random_word(t) : random_edge(t);
    return words;
}
