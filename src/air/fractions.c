/* The gates of a lookup program. The inverse of an element is the product of its other conjugates
 * over its norm, which lies in the base field; and the norms of a row share one inversion. */
#include "air/program.h"

#include "math/bits.h"

/* Fractions that share an inversion, and wait in slots for it. */
#define BATCH 16

typedef struct builder {
    goldleaf_program *program;
    gl_algebra algebra;
    gl_goals *goals;
    uint32_t part;
    gl_wires frobenius[GOLDLEAF_MAX_DEGREE]; /* x^(i p) */
} builder;

static gl_wires conjugate(const builder *b, gl_wires a)
{
    gl_wires sum = {{0}};
    for (uint32_t i = 0; i < b->algebra.field->degree; i++)
        sum = gl_wires_plus(b->algebra, sum,
                            gl_wires_scaled(b->algebra, b->frobenius[i], a.words[i]));
    return sum;
}

/* What to multiply by, for a result in the base field that is zero only if `a` is. */
static gl_wires cofactor(const builder *b, gl_wires a)
{
    if (gl_wires_are_base(a))
        return (gl_wires){{GL_ONE}};
    gl_wires product = conjugate(b, a);
    for (uint32_t i = 2; i < b->algebra.field->degree; i++)
        product = conjugate(b, gl_wires_times(b->algebra, product, a));
    return product;
}

/* a^(2^count) * b. */
static gl_wire square_and_multiply(gl_graph *graph, gl_wire a, uint32_t count, gl_wire b)
{
    while (count--)
        a = gl_times(graph, a, a);
    return gl_times(graph, a, b);
}

/* In binary, p - 2 is 31 ones, a zero and 32 ones. */
static gl_wire inverse(gl_graph *graph, gl_wire a)
{
    gl_wire ones3 = square_and_multiply(graph, square_and_multiply(graph, a, 1, a), 1, a);
    gl_wire ones6 = square_and_multiply(graph, ones3, 3, ones3);
    gl_wire ones12 = square_and_multiply(graph, ones6, 6, ones6);
    gl_wire ones24 = square_and_multiply(graph, ones12, 12, ones12);
    gl_wire ones31 = square_and_multiply(graph, square_and_multiply(graph, ones24, 6, ones6), 1, a);
    return square_and_multiply(graph, square_and_multiply(graph, ones31, 32, ones31), 1, a);
}

static void add_goal(builder *b, gl_wire wire, uint32_t output)
{
    GL_APPEND(&b->algebra.graph->failed, *b->goals,
              (gl_goal){.wire = wire, .output = output, .part = b->part});
}

static void add_to_cell(builder *b, gl_wires wires, uint32_t cell)
{
    uint32_t degree = b->algebra.field->degree;
    for (uint32_t k = 0; k < degree; k++)
        add_goal(b, wires.words[k], cell * degree + k);
}

/* Of so few words that the count cannot wrap around to zero. */
static gl_wire count_nonzero(gl_graph *graph, gl_wires wires)
{
    gl_wire count = GL_ZERO;
    for (uint32_t k = 0; k < GOLDLEAF_MAX_DEGREE; k++)
        count = gl_plus(graph, count, gl_nonzero(graph, wires.words[k]));
    return count;
}

static uint32_t alarm_output(const builder *b)
{
    return b->program->lookup_columns * b->algebra.field->degree;
}

/* A norm of zero is replaced by one, so it does no harm to the others. Its fraction is then zero if
 * the numerator is, and otherwise raises the alarm. */
static void add_batch(builder *b, const goldleaf_fraction *fractions, const gl_wires *roots,
                      uint32_t count)
{
    gl_algebra algebra = b->algebra;
    gl_graph *graph = algebra.graph;
    gl_wires cofactors[BATCH];
    gl_wire norms[BATCH], products[BATCH + 1] = {GL_ONE}, alarm = GL_ZERO;
    for (uint32_t i = 0; i < count; i++) {
        gl_wires numerator = roots[2 * i], denominator = roots[2 * i + 1];
        cofactors[i] = cofactor(b, denominator);
        gl_wire norm = gl_wires_times(algebra, denominator, cofactors[i]).words[0];
        gl_wire is_zero = gl_minus(graph, GL_ONE, gl_nonzero(graph, norm));
        norms[i] = gl_plus(graph, norm, is_zero);
        products[i + 1] = gl_times(graph, products[i], norms[i]);
        alarm = gl_plus(graph, alarm, gl_times(graph, is_zero, count_nonzero(graph, numerator)));
    }
    add_goal(b, alarm, alarm_output(b));

    gl_wire rest = inverse(graph, products[count]);
    gl_wires cell = {{0}}, row = {{0}};
    for (uint32_t i = count; i-- > 0;) {
        gl_wires scaled =
            gl_wires_scaled(algebra, roots[2 * i], gl_times(graph, rest, products[i]));
        rest = gl_times(graph, rest, norms[i]);
        cell = gl_wires_plus(algebra, cell, gl_wires_times(algebra, scaled, cofactors[i]));
        if (i && fractions[i - 1].column == fractions[i].column)
            continue;
        if (fractions[i].column)
            add_to_cell(b, cell, fractions[i].column);
        row = gl_wires_plus(algebra, row, cell);
        cell = (gl_wires){{0}};
    }
    add_to_cell(b, row, 0);
}

/* A batch goes to the part of its first word. */
static void add_batches(builder *b, const goldleaf_fraction *fractions)
{
    const goldleaf_program *program = b->program;
    const gl_wires *roots = program->roots + program->n_constraints;
    const uint32_t degree = program->field.degree, count = program->n_fractions;
    gl_graph *graph = b->algebra.graph;
    gl_weighted_list words = {0};
    for (uint32_t i = 0; i < 2 * count * degree; i++)
        GL_APPEND(&graph->failed, words,
                  (gl_weighted){.wire = roots[i / degree].words[i % degree]});
    if (!graph->failed)
        gl_choose_parts(graph, &words);
    for (uint32_t first = 0; first < count && !graph->failed; first += BATCH) {
        b->part = words.items[2 * first * degree].part;
        add_batch(b, fractions + first, roots + 2 * first, (uint32_t)gl_min(BATCH, count - first));
    }
    free(words.items);
}

void gl_sum_fractions(goldleaf_program *program, gl_goals *goals,
                      const goldleaf_fraction *fractions)
{
    builder b = {.program = program, .algebra = gl_algebra_of(program), .goals = goals};
    const goldleaf_extension_field *field = &program->field;
    gl_ext image = gl_ext_pow(field, (gl_ext){{0, field->degree > 1}}, GL_P);
    for (uint32_t i = 0; i < field->degree; i++)
        b.frobenius[i] = gl_wires_constant(b.algebra, gl_ext_pow(field, image, i));

    gl_graph *graph = &program->graph;
    gl_wire alarm = GL_ZERO;
    for (uint32_t i = 0; i < program->n_constraints; i++)
        alarm = gl_plus(graph, alarm, count_nonzero(graph, program->roots[i]));
    add_goal(&b, alarm, alarm_output(&b));
    add_batches(&b, fractions);
}
