/* An instruction goes over its tile in *strips*, each as many vectors as have their totals in
 * registers. Slots and columns are canonical. */
#include "cpu/air/interpreter.h"

#include "cpu/air/kernels/totals.h"
#include "math/bits.h"

#include <stdlib.h>

#define STRIP_ROWS (GL_TOTALS_AT_ONCE * GL_LANES)
#define LINE_WORDS 8
#define PACE_BITS 32

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares v
#define GL_EACH_WAY(v) GL_UNROLL for (unsigned v = 0; (v) < GL_TOTALS_AT_ONCE; (v)++)

typedef struct strip {
    uint64_t *const *operands;
    const uint64_t *uniforms;
    const gl_weight *weights;
    uint64_t offset;
    const gl_term *term; /* the next */
} strip;

GL_INLINE gl_lanes load(const uint64_t *words, unsigned way)
{
    gl_lanes x = gl_lanes_load(words + way * GL_LANES);
#if defined(GL_HAS_MUL52)
    GL_PIN(x); /* or each product would load it again */
#endif
    return x;
}

GL_INLINE void add_term(gl_total *totals, const strip *s, gl_term_kind kind, gl_shape shape,
                        bool is_negative)
{
    const gl_term *term = s->term;
    const uint64_t *a = s->operands[term->a] + s->offset;
    const uint64_t *b = kind <= GL_TERM_SMALL_PRODUCT ? s->operands[term->b] + s->offset : NULL;
    /* Compilers would load the operands before they branch on the factor, and spill the totals. */
    if (shape != GL_UNIT)
        __asm__ volatile("" : "+r"(a), "+r"(b));
    uint64_t size = shape == GL_UNIT ? 1 : (uint64_t)(is_negative ? -term->factor : term->factor);
    gl_small factor = {shape, is_negative, gl_lanes_splat(size), gl_lanes_splat(gl_log2(size))};
    gl_lanes uniform = gl_lanes_splat(kind == GL_TERM_SCALED ? s->uniforms[term->b] : 0);
    GL_EACH_WAY (v) {
        if (kind <= GL_TERM_SCALED)
            gl_total_add_product(&totals[v], load(a, v),
                                 kind == GL_TERM_SCALED ? uniform : load(b, v), factor);
        else
            gl_total_add_small(&totals[v], load(a, v), factor);
    }
}

/* Adds the terms of a kind that has no factor. */
GL_INLINE void add_units(gl_total *totals, strip *s, const uint8_t *counts, gl_term_kind kind)
{
    for (const gl_term *end = s->term + counts[kind]; s->term != end; s->term++)
        add_term(totals, s, kind, GL_UNIT, kind == GL_TERM_MINUS_PRODUCT || kind == GL_TERM_MINUS);
}

GL_INLINE void add_multiples(gl_total *totals, strip *s, const uint8_t *counts, gl_term_kind kind)
{
    for (const gl_term *end = s->term + counts[kind]; s->term != end; s->term++) {
        int32_t factor = s->term->factor;
        bool is_power = gl_is_power_of_two((uint64_t)abs(factor));
        if (is_power && factor > 0)
            add_term(totals, s, kind, GL_POWER_OF_TWO, false);
        else if (is_power)
            add_term(totals, s, kind, GL_POWER_OF_TWO, true);
        else if (factor > 0)
            add_term(totals, s, kind, GL_ANY_SIZE, false);
        else
            add_term(totals, s, kind, GL_ANY_SIZE, true);
    }
}

/* Where the multiples of uniforms have sums of their own, these come first, while there are
 * registers for them. */
GL_INLINE void start_totals(gl_total *totals, const strip *s, const gl_instruction *instruction)
{
    gl_total start = gl_total_of(gl_lanes_splat(s->uniforms[instruction->constant]));
    GL_EACH_WAY (v)
        totals[v] = start;
#if defined(GL_TOTALS_TAKE_SUMS)
    if (!instruction->counts[GL_TERM_SCALED])
        return;
    gl_sum sums[GL_TOTALS_AT_ONCE];
    GL_EACH_WAY (v)
        sums[v] = gl_empty_sum();
    const gl_term *term = s->term + gl_count_terms(instruction, GL_TERM_SCALED);
    for (const gl_term *end = term + instruction->counts[GL_TERM_SCALED]; term != end; term++) {
        const uint64_t *a = s->operands[term->a] + s->offset;
        GL_EACH_WAY (v) {
            const gl_weight *weight = &s->weights[term->b];
            if (GL_TOTALS_AT_ONCE < 8)
                __asm__ volatile("" : "+r"(weight)); /* six more registers would spill the sums */
            gl_sum_add_weighted(&sums[v], load(a, v), weight);
        }
    }
    GL_EACH_WAY (v)
        gl_total_add_sum(&totals[v], sums[v]);
#endif
}

GL_INLINE void add_plain(gl_lanes *results, strip *s, uint32_t count, bool is_negated)
{
    for (const gl_term *end = s->term + count; s->term != end; s->term++) {
        const uint64_t *a = s->operands[s->term->a] + s->offset;
        GL_EACH_WAY (v) {
            gl_lanes x = gl_lanes_load(a + v * GL_LANES);
            results[v] = is_negated ? gl_lanes_sub(results[v], x) : gl_lanes_add(results[v], x);
        }
    }
}

GL_INLINE void compute_wide(gl_lanes *results, strip *s, const gl_instruction *instruction)
{
    const uint8_t *counts = instruction->counts;
    gl_total totals[GL_TOTALS_AT_ONCE];
    start_totals(totals, s, instruction);
    add_units(totals, s, counts, GL_TERM_PRODUCT);
    add_units(totals, s, counts, GL_TERM_MINUS_PRODUCT);
    add_multiples(totals, s, counts, GL_TERM_SMALL_PRODUCT);
#if defined(GL_TOTALS_TAKE_SUMS)
    s->term += counts[GL_TERM_SCALED];
#else
    add_units(totals, s, counts, GL_TERM_SCALED);
#endif
    add_multiples(totals, s, counts, GL_TERM_SMALL);
#if defined(GL_TOTALS_TAKE_PLAIN_TERMS)
    add_units(totals, s, counts, GL_TERM_PLUS);
    add_units(totals, s, counts, GL_TERM_MINUS);
#endif
    GL_EACH_WAY (v)
        results[v] = gl_total_reduce(totals[v]);
#if !defined(GL_TOTALS_TAKE_PLAIN_TERMS)
    add_plain(results, s, counts[GL_TERM_PLUS], false);
    add_plain(results, s, counts[GL_TERM_MINUS], true);
#endif
}

GL_INLINE void compute(gl_lanes *results, strip *s, const gl_instruction *instruction)
{
    const uint8_t *counts = instruction->counts;
    uint32_t n_plus = counts[GL_TERM_PLUS];
    if (memcmp(counts, (uint8_t[GL_TERM_PLUS]){0}, GL_TERM_PLUS) != 0) {
        compute_wide(results, s, instruction);
        return;
    }
    if (!instruction->constant && n_plus) {
        const uint64_t *a = s->operands[s->term++->a] + s->offset;
        n_plus--;
        GL_EACH_WAY (v)
            results[v] = gl_lanes_load(a + v * GL_LANES);
    } else {
        GL_EACH_WAY (v)
            results[v] = gl_lanes_splat(s->uniforms[instruction->constant]);
    }
    add_plain(results, s, n_plus, false);
    add_plain(results, s, counts[GL_TERM_MINUS], true);
}

/* The rare actions, from a strip of results in memory. */
static __attribute__((noinline)) void act(const gl_tile *tile, const gl_instruction *instruction,
                                          const uint64_t *results, uint64_t offset)
{
    uint64_t rows = gl_min(STRIP_ROWS, tile->job->rows - offset);
    for (uint64_t i = 0; i < STRIP_ROWS; i += GL_LANES) {
        gl_lanes x = gl_lanes_load(results + i), zero = gl_lanes_splat(0);
        if (instruction->action == GL_ACTION_NONZERO) {
            gl_lanes_store(tile->operands[instruction->target] + offset + i,
                           gl_lanes_add_if_less(zero, gl_lanes_splat(1), zero, x));
        } else if (i < rows) {
            uint64_t *out = tile->job->outputs[instruction->target] + tile->first_row + offset + i;
            uint64_t some = gl_min(GL_LANES, rows - i);
            if (some == GL_LANES)
                gl_lanes_store(out, gl_lanes_add(gl_lanes_load(out), x));
            else
                gl_lanes_store_some(out, gl_lanes_add(gl_lanes_load_some(out, some), x), some);
        }
    }
}

GL_INLINE void fetch(const uint64_t *column)
{
    GL_UNROLL
    for (unsigned i = 0; i < GL_TILE_ROWS; i += LINE_WORDS)
        __builtin_prefetch(column + i, 0, 2);
}

static void run(const gl_tile *tile)
{
    const gl_routine *routine = tile->job->routine;
    const gl_instruction *instruction = routine->instructions + tile->part->first_instruction;
    const gl_instruction *end = instruction + tile->part->n_instructions;
    uint64_t rows = gl_min(GL_TILE_ROWS, tile->job->rows);
    strip s = {tile->operands, tile->job->uniforms, tile->weights, 0,
               routine->terms + tile->part->first_term};
    /* The columns ahead keep pace with the terms. */
    const gl_term *first_term = s.term;
    uint64_t n_fetched = 0,
             pace = ((uint64_t)tile->n_ahead << PACE_BITS) / (tile->part->n_terms + 1);
    _Alignas(64) uint64_t spare[STRIP_ROWS];
    for (; instruction != end; instruction++) {
        for (; n_fetched << PACE_BITS < (uint64_t)(s.term - first_term + 1) * pace; n_fetched++)
            fetch(tile->ahead[n_fetched]);
        const gl_term *first = s.term;
        s.offset = 0;
        do {
            gl_lanes results[GL_TOTALS_AT_ONCE];
            s.term = first;
            compute(results, &s, instruction);
            bool stores = instruction->action == GL_ACTION_STORE;
            uint64_t *out = stores ? s.operands[instruction->target] + s.offset : spare;
            GL_EACH_WAY (v)
                gl_lanes_store(out + v * GL_LANES, results[v]);
            if (!stores)
                act(tile, instruction, spare, s.offset);
            s.offset += STRIP_ROWS;
        } while (STRIP_ROWS < GL_TILE_ROWS && s.offset < rows);
    }
}

#if defined(GL_TOTALS_TAKE_SUMS)
const gl_interpreter GL_KERNELS(gl_interpreter) = {run, .takes_weights = true};
#else
const gl_interpreter GL_KERNELS(gl_interpreter) = {run, .takes_weights = false};
#endif
