/* Making and describing a program. */
#include "air/program.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static void sum_constraints(goldleaf_program *program, gl_goals *goals, const uint32_t *needs)
{
    gl_algebra algebra = gl_algebra_of(program);
    gl_weighted_list list = {0};
    for (uint32_t i = 0; i < program->n_constraints; i++) {
        uint64_t weight = gl_first_weight(program) + (uint64_t)i * program->field.degree;
        gl_append_weighted(algebra, &list, program->roots[i], gl_wires_argument(algebra, weight),
                           needs[i]);
    }
    gl_choose_tiers(program, &list);
    gl_choose_parts(&program->graph, &list);
    gl_weigh(algebra, goals, &list, gl_last_rows(program, program->exemptions));
    free(list.items);
}

static bool compile(goldleaf_program *program, const goldleaf_program_description *description)
{
    gl_graph *graph = &program->graph;
    gl_graph_start(graph);
    program->traces = gl_zeroed(&graph->failed, program->n_traces, sizeof *program->traces);
    program->roots = gl_zeroed(&graph->failed, program->n_constraints + 2 * program->n_fractions,
                               sizeof *program->roots);
    uint32_t *needs = gl_zeroed(&graph->failed, program->n_constraints, sizeof *needs);
    if (!graph->failed) {
        memcpy(program->traces, description->traces, program->n_traces * sizeof *program->traces);
        gl_lower(program, needs, description);
    }
    gl_goals goals = {0};
    if (!graph->failed && program->lookup_columns) {
        program->n_tiers = 1;
        gl_sum_fractions(program, &goals, description->fractions);
    } else if (!graph->failed) {
        sum_constraints(program, &goals, needs);
    }
    for (uint32_t tier = 0; tier < program->n_tiers; tier++)
        gl_emit(&program->tiers[tier].code, graph, &goals, tier);
    free(goals.items);
    free(needs);
    gl_graph_finish(graph);
    return !graph->failed;
}

static goldleaf_status create(gl_call *call, goldleaf_program **program,
                              const goldleaf_program_description *d)
{
    if (!program)
        return GL_REFUSE(call, "the place for the program is NULL");
    *program = NULL;
    goldleaf_extension_field field;
    GL_TRY(gl_check_description(call, &field, d));
    goldleaf_program *made = malloc(sizeof *made);
    if (made)
        *made = (goldleaf_program){.field = field,
                                   .n_traces = (uint32_t)d->n_traces,
                                   .n_periodic = (uint32_t)d->n_periodic,
                                   .n_publics = (uint32_t)d->n_publics,
                                   .n_challenges = (uint32_t)d->n_challenges,
                                   .n_constraints = (uint32_t)d->n_constraints,
                                   .n_fractions = (uint32_t)d->n_fractions,
                                   .exemptions = (uint32_t)d->exemptions,
                                   .lookup_columns = (uint32_t)d->lookup_columns};
    if (!made || !compile(made, d)) {
        goldleaf_program_destroy(made);
        return GL_FAIL(call, GOLDLEAF_ERROR_MEMORY, "out of memory while compiling a program");
    }
    *program = made;
    return GOLDLEAF_OK;
}

goldleaf_status goldleaf_program_create(goldleaf_program **program,
                                        const goldleaf_program_description *description,
                                        char *message, size_t capacity)
{
    gl_call call = {0};
    goldleaf_status status = create(&call, program, description);
    if (message)
        (void)snprintf(message, capacity, "%s", call.message);
    return status;
}

static void discard(gl_code *code)
{
    if (code)
        gl_code_clear(code);
    free(code);
}

const gl_code *gl_code_for_team(const goldleaf_program *program, uint32_t tier, uint32_t team)
{
    gl_tier *owner = (gl_tier *)&program->tiers[tier];
    gl_code *kept = atomic_load(&owner->for_team);
    if (kept)
        return kept;
    gl_code *made = calloc(1, sizeof *made);
    if (made && gl_share_work(made, &owner->code, team) &&
        atomic_compare_exchange_strong(&owner->for_team, &kept, made))
        return made;
    discard(made);
    return kept;
}

void goldleaf_program_destroy(goldleaf_program *program)
{
    if (!program)
        return;
    for (uint32_t tier = 0; tier < program->n_tiers; tier++) {
        gl_code_clear(&program->tiers[tier].code);
        discard(program->tiers[tier].for_team);
    }
    gl_graph_clear(&program->graph);
    free(program->roots);
    free(program->traces);
    free(program);
}

void goldleaf_program_describe(const goldleaf_program *program, goldleaf_program_info *info)
{
    const gl_code *code = &program->tiers[0].code;
    *info = (goldleaf_program_info){program->degree, code->instructions.count, code->n_slots};
}
