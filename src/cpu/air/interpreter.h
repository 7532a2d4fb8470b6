/* The interpreter runs a part of a routine on a *tile* of rows, so that one decoded instruction
 * serves them all. */
#ifndef GL_INTERPRETER_H
#define GL_INTERPRETER_H

#include "cpu/lanes/weight.h"
#include "cpu/runtime/cpu.h"
#include "device/air.h"

#define GL_TILE_ROWS 64

typedef struct gl_tile {
    const gl_routine_job *job;
    const gl_part *part;
    uint64_t *const *operands; /* GL_TILE_ROWS words for each, even if there are fewer rows */
    uint64_t first_row;
    /* Columns of this tile and the next, which are fetched little by little. */
    const uint64_t *const *ahead;
    uint32_t n_ahead;
    const gl_weight *weights; /* the uniforms, if the interpreter `takes_weights` */
} gl_tile;

typedef struct gl_interpreter {
    void (*run)(const gl_tile *tile);
    bool takes_weights;
} gl_interpreter;

GL_DECLARE_KERNELS(gl_interpreter, gl_interpreter);
extern const gl_interpreter gl_interpreter_avx512_ifma;

#endif
