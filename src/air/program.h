/* A compiled program, and the stages that make one: lower.c turns nodes into a graph; tiers.c and
 * parts.c group the constraints; weigh.c or fractions.c states the goals; emit.c writes code. */
#ifndef GL_PROGRAM_H
#define GL_PROGRAM_H

#include "air/code.h"
#include "goldleaf/air.h"

#define GL_MAX_TIERS 4

/* A source's table is one of the traces, or comes after them in this order. */
enum {
    GL_TABLE_FIRST_ROW, /* Z / (X - 1) */
    GL_TABLE_POWERS,    /* w^row */
    GL_TABLE_PERIODIC   /* and one more for each further periodic column */
};

/* The arguments of a graph. The challenges follow the public values, and the weights them. */
enum {
    GL_ARGUMENT_SHIFT, /* of the coset */
    GL_ARGUMENT_ROOT,
    GL_ARGUMENT_INVERSE_ROOT,
    GL_ARGUMENT_INVERSE_ROWS,
    GL_ARGUMENT_PUBLICS
};

/* The constraints whose quotients are known from so many cosets. Tier t has the outputs from
 * t * degree on, and its code is that of all tiers from t up. */
typedef struct gl_tier {
    uint32_t cosets;
    gl_code code;
    gl_code *_Atomic for_team; /* NULL until gl_code_for_team() */
} gl_tier;

struct goldleaf_program {
    goldleaf_extension_field field;
    goldleaf_trace_shape *traces;
    uint32_t n_traces, n_periodic, n_publics, n_challenges, n_constraints, n_fractions;
    uint32_t exemptions, lookup_columns;
    uint32_t degree;
    uint64_t least_rows; /* with fewer, the tiers have too few cosets */
    bool uses_first_row, uses_powers;

    gl_graph graph;
    /* Each constraint, then each fraction's numerator and denominator. */
    gl_wires *roots;
    /* A lookup program has one tier. Its outputs are the words of its cells, where cell 0 is the
     * sum of the row, and then a word that is not 0 if the row is wrong. */
    gl_tier tiers[GL_MAX_TIERS];
    uint32_t n_tiers;
};

static inline uint64_t gl_first_challenge(const goldleaf_program *program)
{
    return GL_ARGUMENT_PUBLICS + (uint64_t)program->n_publics;
}

static inline uint64_t gl_first_weight(const goldleaf_program *program)
{
    return gl_first_challenge(program) + (uint64_t)program->n_challenges * program->field.degree;
}

static inline uint64_t gl_trace_columns(const goldleaf_program *program, uint32_t trace)
{
    goldleaf_trace_shape shape = program->traces[trace];
    return (uint64_t)shape.cells * (shape.is_extension ? program->field.degree : 1);
}

static inline gl_algebra gl_algebra_of(goldleaf_program *program)
{
    return (gl_algebra){&program->graph, &program->field};
}

/* A tier's code for a team, or NULL for lack of memory. Planning it takes milliseconds, so the
 * program keeps it, at the size that was asked first. Any number of threads may ask at once. */
const gl_code *gl_code_for_team(const goldleaf_program *program, uint32_t tier, uint32_t team);

/* Refuses a malformed description, and otherwise copies its field with canonical words. */
goldleaf_status gl_check_description(gl_call *call, goldleaf_extension_field *field,
                                     const goldleaf_program_description *description);

/* Each stage reports a lack of memory in the graph. */

/* Fills in the roots, the degree and least_rows, and says how many cosets each constraint needs. */
void gl_lower(goldleaf_program *program, uint32_t *needs,
              const goldleaf_program_description *description);

/* The product of X - w^r over the last rows r. */
gl_wire gl_last_rows(goldleaf_program *program, uint32_t count);

/* A word of a constraint, and what it is multiplied by. */
typedef struct gl_weighted {
    gl_wire wire;
    gl_wires weight;
    uint32_t need, tier, part;
    uint32_t position;
} gl_weighted;

typedef GL_LIST(gl_weighted) gl_weighted_list;

/* Appends the words of value * weight that are not zero. */
void gl_append_weighted(gl_algebra algebra, gl_weighted_list *list, gl_wires value, gl_wires weight,
                        uint32_t need);

/* Roughly the time that a row takes for a gate, in additions. */
static inline uint64_t gl_gate_cost(gl_gate gate)
{
    return gl_is_product(gate) ? 5 : gate.kind == GL_GATE_MULTIPLY ? 2 : 1;
}

/* Sets each item's tier, and the tiers' cosets. */
void gl_choose_tiers(goldleaf_program *program, gl_weighted_list *list);

/* Sets each item's part: as many as can be had without much repeated work. */
void gl_choose_parts(gl_graph *graph, gl_weighted_list *list);

/* Appends the goals that add each tier's weighted sum, times `factor`, to its outputs. */
void gl_weigh(gl_algebra algebra, gl_goals *goals, const gl_weighted_list *list, gl_wire factor);

/* Appends the goals of a lookup program. */
void gl_sum_fractions(goldleaf_program *program, gl_goals *goals,
                      const goldleaf_fraction *fractions);

#endif
