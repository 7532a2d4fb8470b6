#include "air/evaluator.h"

#include "os/os.h"

/* A shorter period is repeated to this length, so that the devices read it in long runs. */
#define LEAST_PERIOD 128

static gl_table *table_of(gl_evaluator *e, uint32_t number)
{
    return &e->tables[e->instance.program->n_traces + number];
}

/* SplitMix64. These weights need only be unrelated to the trace. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

static goldleaf_status set_arguments(gl_evaluator *e, const uint64_t *weights)
{
    const gl_instance *instance = &e->instance;
    const goldleaf_program *program = instance->program;
    uint64_t challenges = gl_first_challenge(program), first_weight = gl_first_weight(program);
    uint64_t end = first_weight + (program->n_constraints + instance->inputs->n_assertions) *
                                      program->field.degree;
    uint64_t *words = e->arguments = gl_new(e->device->call, end, sizeof *words);
    if (!words)
        return GOLDLEAF_ERROR_MEMORY;
    words[GL_ARGUMENT_ROOT] = goldleaf_field_root(instance->convention, instance->log_rows);
    words[GL_ARGUMENT_INVERSE_ROOT] = gl_inverse(words[GL_ARGUMENT_ROOT]);
    words[GL_ARGUMENT_INVERSE_ROWS] = gl_inverse_of_two_to(instance->log_rows);
    uint64_t state = (uint64_t)(gl_os_seconds() * 1e9);
    for (uint64_t i = GL_ARGUMENT_PUBLICS; i < end; i++)
        words[i] = gl_canonical(i < challenges ? instance->inputs->publics[i - GL_ARGUMENT_PUBLICS]
                                : i < first_weight ? instance->inputs->challenges[i - challenges]
                                : weights          ? weights[i - first_weight]
                                                   : next_random(&state));
    return GOLDLEAF_OK;
}

static uint32_t log_period_of(const gl_evaluator *e, uint32_t i)
{
    return gl_log2(
        gl_max(e->instance.inputs->periodic[i].rows, gl_min(LEAST_PERIOD, e->instance.rows)));
}

/* Interpolates the periodic columns of one height. */
static goldleaf_status load_periodic(gl_evaluator *e, uint32_t log_period, uint64_t count)
{
    gl_device *device = e->device;
    goldleaf_matrix *coefficients = &e->periodic_coefficients[log_period];
    goldleaf_matrix *values = &e->periodic_values[log_period];
    uint64_t rows = gl_two_to(log_period);
    GL_TRY(gl_take_columns(device, coefficients, rows, count, rows));
    GL_TRY(gl_take_columns(device, values, rows, count, gl_column_stride(device, rows)));
    goldleaf_matrix host =
        gl_column_major(gl_new(device->call, rows * count, sizeof(uint64_t)), rows, count);
    host.memory = GOLDLEAF_MEMORY_HOST;
    if (!host.data)
        return GOLDLEAF_ERROR_MEMORY;
    for (uint32_t i = 0, column = 0; column < count; i++) {
        if (log_period_of(e, i) != log_period)
            continue;
        goldleaf_matrix given = e->instance.inputs->periodic[i];
        for (uint64_t row = 0; row < rows; row++)
            *gl_element(&host, row, column) = gl_host_value(given, row & (given.rows - 1), 0);
        table_of(e, GL_TABLE_PERIODIC + i)->values = goldleaf_matrix_columns(*values, column++, 1);
    }
    goldleaf_status status = device->backend->copy_matrix(device, *coefficients, host, false);
    free(host.data);
    GL_TRY(status);
    return gl_transform(device, *coefficients, *coefficients,
                        (goldleaf_ntt_options){.convention = e->instance.convention,
                                               .inverse = true,
                                               .coset_shift = 1});
}

static goldleaf_status make_tables(gl_evaluator *e)
{
    const goldleaf_program *program = e->instance.program;
    uint64_t rows = e->instance.rows, counts[GL_N_PERIODS] = {0};
    for (uint32_t i = 0; i < program->n_periodic; i++)
        counts[log_period_of(e, i)]++;
    for (uint32_t log_period = 0; log_period < GL_N_PERIODS; log_period++)
        if (counts[log_period])
            GL_TRY(load_periodic(e, log_period, counts[log_period]));
    if (program->uses_first_row)
        GL_TRY(gl_take_columns(e->device, &table_of(e, GL_TABLE_FIRST_ROW)->values, rows, 1, rows));
    if (!program->uses_powers)
        return GOLDLEAF_OK;
    goldleaf_matrix *powers = &table_of(e, GL_TABLE_POWERS)->values;
    GL_TRY(gl_take_columns(e->device, powers, rows, 1, rows));
    return gl_run_scan(e->device,
                       &(gl_scan){.field = &(goldleaf_extension_field){.degree = 1},
                                  .out = *powers,
                                  .first = gl_ext_of_base(1),
                                  .ratio = gl_ext_of_base(e->arguments[GL_ARGUMENT_ROOT])});
}

goldleaf_status gl_evaluator_start(gl_evaluator **evaluator, const gl_instance *instance,
                                   const uint64_t *weights)
{
    const goldleaf_program *program = instance->program;
    gl_call *call = instance->scope->device->call;
    gl_evaluator *e = *evaluator = gl_new(call, 1, sizeof *e);
    if (!e)
        return GOLDLEAF_ERROR_MEMORY;
    e->instance = *instance;
    e->device = instance->scope->device;
    e->values.uniform = gl_new(call, program->graph.uniform.count, sizeof(uint64_t));
    e->tables = gl_new(call, program->n_traces + GL_TABLE_PERIODIC + program->n_periodic,
                       sizeof *e->tables);
    e->blocks = gl_new(call, program->n_traces, sizeof *e->blocks);
    if (!e->values.uniform || !e->tables || !e->blocks)
        return GOLDLEAF_ERROR_MEMORY;
    GL_TRY(set_arguments(e, weights));
    GL_TRY(make_tables(e));
    return gl_prepare_assertions(e);
}

void gl_evaluator_leave(gl_evaluator *e)
{
    for (uint32_t i = 0; e->blocks && i < e->instance.program->n_traces; i++) {
        gl_pool_give(e->device, e->blocks[i]);
        e->blocks[i] = NULL;
    }
    gl_scope_unpin(e->instance.scope);
}

void gl_evaluator_finish(gl_evaluator *e)
{
    if (!e)
        return;
    gl_evaluator_leave(e);
    for (uint32_t i = 0; e->tables && i < GL_TABLE_PERIODIC; i++)
        gl_pool_give(e->device, table_of(e, i)->values.data);
    for (uint32_t i = 0; i < GL_N_PERIODS; i++) {
        gl_pool_give(e->device, e->periodic_coefficients[i].data);
        gl_pool_give(e->device, e->periodic_values[i].data);
    }
    for (uint32_t i = 0; i < e->n_groups; i++)
        gl_pool_give(e->device, e->groups[i].sequence.data);
    free(e->groups);
    free(e->order);
    free(e->blocks);
    free(e->tables);
    free(e->values.uniform);
    free(e->arguments);
    free(e);
}

/* Those that must be recomputed come first, while the others can still make room. */
static goldleaf_status move_traces(gl_evaluator *e)
{
    const goldleaf_program *program = e->instance.program;
    double share = gl_split_step(e->device->call) / program->n_traces;
    for (int keeps = 0; keeps <= 1; keeps++) {
        for (uint32_t i = 0; i < program->n_traces; i++) {
            goldleaf_polynomials *trace = e->instance.inputs->traces[i];
            if (!trace || e->blocks[i] || (!keeps && trace->cosets.rows && e->shift != 1))
                continue;
            gl_coset coset;
            gl_next_step(e->device->call, share);
            GL_TRY(gl_polynomials_coset(trace, &coset, e->shift));
            e->tables[i].values = coset.values;
            e->blocks[i] = coset.block;
        }
    }
    return GOLDLEAF_OK;
}

goldleaf_status gl_evaluator_move(gl_evaluator *e, uint64_t shift)
{
    const gl_instance *instance = &e->instance;
    gl_evaluator_leave(e);
    e->shift = e->arguments[GL_ARGUMENT_SHIFT] = shift;
    gl_evaluate_uniform(&instance->program->graph, &e->values, e->arguments);
    double share = gl_split_step(e->device->call);
    if (instance->program->uses_first_row)
        GL_TRY(gl_fill_selector(e->device, table_of(e, GL_TABLE_FIRST_ROW)->values,
                                instance->convention, shift));
    for (uint32_t i = 0; i < GL_N_PERIODS; i++)
        if (e->periodic_values[i].rows)
            GL_TRY(gl_transform(
                e->device, e->periodic_values[i], e->periodic_coefficients[i],
                (goldleaf_ntt_options){.convention = instance->convention,
                                       .coset_shift = gl_pow(shift, instance->rows >> i)}));
    gl_next_step(e->device->call, share);
    return move_traces(e);
}

goldleaf_status gl_evaluator_run(gl_evaluator *e, uint32_t tier, uint64_t *const *outputs,
                                 uint64_t n_outputs, uint64_t rows)
{
    const goldleaf_program *program = e->instance.program;
    const gl_code *code = &program->tiers[tier].code;
    gl_routine routine = gl_routine_of(code);
    uint32_t team = e->device->air->best_team ? e->device->air->best_team(&routine) : 1;
    if (team > 1)
        code = gl_code_for_team(program, tier, team);
    if (!code)
        return GL_FAIL(e->device->call, GOLDLEAF_ERROR_MEMORY, "out of memory");
    return gl_run_code(e->device, code, e->tables,
                       (gl_routine_job){.uniforms = e->values.uniform,
                                        .n_uniforms = program->graph.uniform.count,
                                        .outputs = outputs,
                                        .n_outputs = n_outputs,
                                        .rows = rows});
}
