/* Runs a program within a step, on one coset of the rows' subgroup at a time. */
#ifndef GL_EVALUATOR_H
#define GL_EVALUATOR_H

#include "air/program.h"
#include "poly/forms.h"

#define GL_N_PERIODS 33

/* A program and its inputs, checked. */
typedef struct gl_instance {
    goldleaf_scope *scope;
    const goldleaf_program *program;
    const goldleaf_program_inputs *inputs;
    goldleaf_convention convention;
    uint32_t log_rows;
    uint64_t rows;
} gl_instance;

goldleaf_status gl_check_instance(gl_instance *instance, goldleaf_scope *scope,
                                  const goldleaf_program *program,
                                  const goldleaf_program_inputs *inputs, bool is_lookup);

static inline uint64_t gl_stride_of(const gl_instance *instance,
                                    const goldleaf_assertion *assertion)
{
    return assertion->stride ? assertion->stride : instance->rows;
}

/* The columns of an assertion's cell. */
static inline uint32_t gl_cell_words(const goldleaf_program *program, uint32_t trace)
{
    return program->traces[trace].is_extension ? program->field.degree : 1;
}

/* The canonical value of a word of a caller's host view. */
uint64_t gl_host_value(goldleaf_matrix view, uint64_t row, uint64_t column);

/* Row i of a source is row i + rotation of its table, which repeats. */
typedef struct gl_table {
    goldleaf_matrix values;
    uint32_t rotation;
} gl_table;

/* Runs code whose job lacks only the routine and the columns. */
goldleaf_status gl_run_code(gl_device *device, const gl_code *code, const gl_table *tables,
                            gl_routine_job job);

/* Columns of zeros, in a block that the caller gives back, also after a failure. */
goldleaf_status gl_take_zeros(gl_device *device, goldleaf_matrix *view, uint64_t rows,
                              uint64_t columns);

/* Adds a canonical word to every row of a column. */
goldleaf_status gl_add_constant(gl_device *device, uint64_t *column, uint64_t rows, uint64_t word);

/* Fills a column of m rows with (X^m - 1) / (X - 1) on a coset. */
goldleaf_status gl_fill_selector(gl_device *device, goldleaf_matrix column,
                                 goldleaf_convention convention, uint64_t shift);

/* Assertions with one divisor, which either all have one value or all have several. */
typedef struct gl_assertion_group {
    uint64_t stride, first_row;
    bool is_sequence;
    uint32_t first, count; /* in the evaluator's `order` */
    /* If it is a sequence, the coefficients of the weighted sum of the assertions' V. */
    goldleaf_matrix sequence;
} gl_assertion_group;

typedef struct gl_evaluator {
    gl_instance instance;
    gl_device *device;
    uint64_t shift; /* of the current coset */
    uint64_t *arguments;
    gl_values values; /* the uniform ones */
    gl_table *tables;
    uint64_t **blocks; /* of the traces that had to be recomputed */
    /* The periodic columns of each height, by its logarithm. */
    goldleaf_matrix periodic_coefficients[GL_N_PERIODS], periodic_values[GL_N_PERIODS];
    gl_assertion_group *groups, *order;
    uint32_t n_groups;
} gl_evaluator;

/* With no weights, it draws some at random. gl_evaluator_finish() follows even if this fails. */
goldleaf_status gl_evaluator_start(gl_evaluator **evaluator, const gl_instance *instance,
                                   const uint64_t *weights);
void gl_evaluator_finish(gl_evaluator *e);

/* Gives back the cosets that were recomputed, and lets the kept ones yield. */
void gl_evaluator_leave(gl_evaluator *e);
goldleaf_status gl_evaluator_move(gl_evaluator *e, uint64_t shift);

/* Runs the code of the tiers from one up, on the first rows of the coset. */
goldleaf_status gl_evaluator_run(gl_evaluator *e, uint32_t tier, uint64_t *const *outputs,
                                 uint64_t n_outputs, uint64_t rows);

goldleaf_status gl_prepare_assertions(gl_evaluator *e);

/* Adds the weighted assertions, times Z, to the first rows of an element's columns. */
goldleaf_status gl_run_assertions(gl_evaluator *e, uint64_t *const *outputs, uint64_t rows);

/* On the trace itself: if a column that tells the wrong rows is not all zeros, fails with what is
 * wrong in the first. */
goldleaf_status gl_report_violation(gl_evaluator *e, goldleaf_violation *violation,
                                    const uint64_t *alarms);

/* goldleaf_trace_check(), within a step. */
goldleaf_status gl_check_trace(const gl_instance *instance, goldleaf_violation *violation);

#endif
