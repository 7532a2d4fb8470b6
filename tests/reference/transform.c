#include "reference.h"

#include <stdlib.h>
#include <string.h>

static uint64_t *zeros(uint64_t count)
{
    uint64_t *words = calloc(count, sizeof *words);
    if (!words)
        abort();
    return words;
}

uint64_t ref_reverse(uint64_t i, uint64_t n)
{
    uint64_t reversed = 0;
    for (; n > 1; n /= 2, i /= 2)
        reversed = 2 * reversed + i % 2;
    return reversed;
}

uint64_t ref_evaluate(const uint64_t *coefficients, uint64_t count, uint64_t stride, uint64_t x)
{
    uint64_t value = 0;
    while (count-- > 0)
        value = ref_add(ref_mul(value, x), coefficients[count * stride]);
    return value;
}

/* out[k] = f(root^k), from f(x) = even(x^2) + x * odd(x^2). */
static void dft(uint64_t *out, const uint64_t *in, uint64_t n, uint64_t stride, uint64_t root)
{
    if (n == 1) {
        out[0] = in[0] % GOLDLEAF_MODULUS;
        return;
    }
    uint64_t half = n / 2, square = ref_mul(root, root);
    dft(out, in, half, 2 * stride, square);
    dft(out + half, in + stride, half, 2 * stride, square);
    for (uint64_t k = 0, x = 1; k < half; k++, x = ref_mul(x, root)) {
        uint64_t even = out[k], odd = ref_mul(x, out[half + k]);
        out[k] = ref_add(even, odd);
        out[half + k] = ref_sub(even, odd);
    }
}

static void scale(uint64_t *column, uint64_t n, uint64_t factor, uint64_t ratio)
{
    for (uint64_t i = 0; i < n; i++, factor = ref_mul(factor, ratio))
        column[i] = ref_mul(column[i], factor);
}

void ref_ntt(uint64_t *out, const uint64_t *in, uint64_t rows, uint64_t columns,
             goldleaf_ntt_options options)
{
    uint64_t root = ref_root(options.convention, rows);
    uint64_t shift = options.coset_shift ? options.coset_shift : 1;
    uint64_t *coefficients = zeros(rows), *values = zeros(rows), *row_of_value = zeros(rows);
    for (uint64_t i = 0; i < rows; i++)
        row_of_value[i] = options.order == GOLDLEAF_ORDER_BIT_REVERSED ? ref_reverse(i, rows) : i;
    for (uint64_t c = 0; c < columns; c++) {
        if (options.inverse) {
            for (uint64_t i = 0; i < rows; i++)
                values[i] = in[row_of_value[i] * columns + c];
            dft(coefficients, values, rows, 1, ref_inverse(root));
            scale(coefficients, rows, ref_inverse(rows), ref_inverse(shift));
            for (uint64_t i = 0; i < rows; i++)
                out[i * columns + c] = coefficients[i];
        } else {
            for (uint64_t i = 0; i < rows; i++)
                coefficients[i] = in[i * columns + c];
            scale(coefficients, rows, 1, shift);
            dft(values, coefficients, rows, 1, root);
            for (uint64_t i = 0; i < rows; i++)
                out[row_of_value[i] * columns + c] = values[i];
        }
    }
    free(coefficients);
    free(values);
    free(row_of_value);
}

void ref_lde(uint64_t *out, uint64_t *coefficients, const uint64_t *in, uint64_t rows,
             uint64_t columns, uint64_t blowup, goldleaf_lde_options options)
{
    for (uint64_t i = 0; i < rows * columns; i++)
        coefficients[i] = in[i] % GOLDLEAF_MODULUS;
    if (!options.from_coefficients)
        ref_ntt(coefficients, in, rows, columns,
                (goldleaf_ntt_options){.convention = options.convention, .inverse = true});

    goldleaf_ntt_options forward = {.convention = options.convention, .order = options.order};
    forward.coset_shift = options.coset_shift ? options.coset_shift : 7;
    if (forward.order == GOLDLEAF_ORDER_DEFAULT &&
        forward.convention == GOLDLEAF_CONVENTION_PLONKY3)
        forward.order = GOLDLEAF_ORDER_BIT_REVERSED;
    uint64_t *padded = zeros(rows * blowup * columns);
    memcpy(padded, coefficients, rows * columns * sizeof *padded);
    ref_ntt(out, padded, rows * blowup, columns, forward);
    free(padded);
}
