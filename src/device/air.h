/* A device's operations for constraint programs. It sees only *routines*: straight code over the
 * base field, in which every instruction is a short sum that is reduced once. */
#ifndef GL_DEVICE_AIR_H
#define GL_DEVICE_AIR_H

#include "device/device.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GL_MAX_WIDE_TERMS 64 /* in one instruction */
#define GL_MAX_TEAM 16
#define GL_SMALL_LIMIT (UINT64_C(1) << 20)

/* An operand is twice the number of a slot, or one more than twice that of a column of its part. */
static inline bool gl_is_column(uint32_t operand)
{
    return operand & 1;
}

/* What a term adds to the sum. Those before GL_TERM_PLUS are *wide*: they need a reduction. */
typedef enum gl_term_kind {
    GL_TERM_PRODUCT,       /* of the operands a and b */
    GL_TERM_MINUS_PRODUCT, /* the same, negated */
    GL_TERM_SMALL_PRODUCT, /* the same, times `factor` */
    GL_TERM_SCALED,        /* operand a, times uniform b */
    GL_TERM_SMALL,         /* operand a, times `factor` */
    GL_TERM_PLUS,          /* operand a */
    GL_TERM_MINUS,
    GL_N_TERM_KINDS
} gl_term_kind;

typedef struct gl_term {
    uint32_t a, b;
    int32_t factor; /* of either sign, and smaller than GL_SMALL_LIMIT */
} gl_term;

typedef enum gl_action {
    GL_ACTION_STORE,   /* the sum, in a slot, which may be one of its operands */
    GL_ACTION_NONZERO, /* the same, but 1 for any sum other than 0 */
    GL_ACTION_OUTPUT   /* adds the sum to an output */
} gl_action;

typedef struct gl_instruction {
    uint8_t counts[GL_N_TERM_KINDS]; /* it takes the next terms, kind by kind */
    uint8_t action;
    uint32_t constant; /* the uniform that the sum starts from; uniform 0 is zero */
    uint32_t target;   /* an operand, or the number of an output */
    /* Its round times the size of the team, plus its worker. Turns never fall. The workers of a
     * round may run at once; only worker 0 has outputs. */
    uint32_t turn;
} gl_instruction;

/* Of the kinds before `end`. Those before GL_TERM_SCALED have two operands. */
static inline uint32_t gl_count_terms(const gl_instruction *instruction, gl_term_kind end)
{
    uint32_t count = 0;
    for (uint32_t kind = 0; kind < (uint32_t)end; kind++)
        count += instruction->counts[kind];
    return count;
}

/* Parts share no slot's value, so they may run in any order, or at once. The lower a slot's number,
 * the more it is used. */
typedef struct gl_part {
    uint32_t first_instruction, n_instructions;
    uint32_t first_term, n_terms;
    uint32_t first_column, n_columns;
    uint32_t n_slots;
} gl_part;

typedef struct gl_routine {
    const gl_part *parts;
    const gl_instruction *instructions;
    const gl_term *terms;
    uint32_t n_parts, n_instructions, n_terms, n_columns;
    uint32_t n_slots; /* the most of any part */
    uint32_t team;    /* a power of two; 1 unless the device asked for more */
} gl_routine;

/* Row i is words[(i + rotation) & mask], and canonical. The mask is a power of two, less one. */
typedef struct gl_column {
    const uint64_t *words;
    uint32_t rotation, mask;
} gl_column;

/* The job's own arrays are in host memory, and may be changed on return. */
typedef struct gl_routine_job {
    const gl_routine *routine;
    const gl_column *columns;
    const uint64_t *uniforms; /* canonical words that no row changes */
    uint64_t n_uniforms;
    uint64_t *const *outputs; /* canonical; several may be the same, but none is a column */
    uint64_t n_outputs;
    uint64_t rows; /* a power of two */
} gl_routine_job;

typedef struct gl_air_operations {
    /* The size of team that would run it best. If NULL, 1. */
    uint32_t (*best_team)(const gl_routine *routine);
    goldleaf_status (*run)(gl_device *device, const gl_routine_job *job);
    /* *index, in host memory, becomes that of the first word that is not 0, or else `count`. */
    goldleaf_status (*find_nonzero)(gl_device *device, uint64_t *index, const uint64_t *words,
                                    uint64_t count);
} gl_air_operations;

extern const gl_air_operations gl_cpu_air_operations, gl_cuda_air_operations;

#ifdef __cplusplus
}
#endif

#endif
