/* Runs routines on the CPU. A task takes a run of rows through one part after another, so that few
 * columns are in the caches at a time. */
#include "cpu/air/interpreter.h"

#include "math/bits.h"

#define NANOSECONDS_PER_TERM 0.25 /* of a row */
#define TASK_NANOSECONDS 5e5
#define TASKS_PER_THREAD 8
/* A part numbers its columns as it comes to them, and they are fetched this far before that. */
#define COLUMNS_AHEAD 384
#define OUTPUTS_AHEAD 32
#define TILE_BYTES (GL_TILE_ROWS * sizeof(uint64_t))

typedef struct plan {
    const gl_routine_job *job;
    const gl_interpreter *interpreter;
    uint64_t task_rows;
    gl_weight *weights;
    /* A worker's scratch has tiles for the slots and for the columns that wrap around, then the
     * pointers to the operands and to the columns ahead. */
    char *scratch;
    uint64_t worker_bytes, n_tiles, n_operands;
} plan;

static bool may_wrap(gl_column column)
{
    return column.mask < GL_TILE_ROWS - 1 || column.rotation % GL_TILE_ROWS;
}

static uint64_t start_of(gl_column column, uint64_t row)
{
    return (row + column.rotation) & column.mask;
}

static bool wraps(gl_column column, uint64_t row)
{
    return start_of(column, row) + GL_TILE_ROWS - 1 > column.mask;
}

static void point_at_columns(uint64_t **operands, uint64_t *spare, const gl_column *columns,
                             uint32_t count, uint64_t row)
{
    for (uint32_t c = 0; c < count; c++) {
        gl_column column = columns[c];
        operands[2 * c + 1] = (uint64_t *)column.words + start_of(column, row);
        if (!wraps(column, row))
            continue;
        for (uint64_t i = 0; i < GL_TILE_ROWS; i++)
            spare[i] = column.words[start_of(column, row + i)];
        operands[2 * c + 1] = spare;
        spare += GL_TILE_ROWS;
    }
}

/* Appends to the columns ahead those of a tile that lie in a range. */
static void look_ahead(gl_tile *tile, const uint64_t **ahead, const gl_tile *of, uint64_t first,
                       uint64_t end)
{
    const gl_column *columns = of->job->columns + of->part->first_column;
    for (uint64_t c = first; c < gl_min(end, of->part->n_columns); c++)
        if (columns[c].mask >= GL_TILE_ROWS && !wraps(columns[c], of->first_row))
            ahead[tile->n_ahead++] = columns[c].words + start_of(columns[c], of->first_row);
}

static void run_task(const void *untyped, uint64_t index, uint32_t worker)
{
    const plan *p = untyped;
    const gl_routine *routine = p->job->routine;
    uint64_t *tiles = (uint64_t *)(p->scratch + worker * p->worker_bytes);
    uint64_t **operands = (uint64_t **)(tiles + p->n_tiles * GL_TILE_ROWS);
    const uint64_t **ahead = (const uint64_t **)(operands + p->n_operands);
    for (uint64_t slot = 0; slot < routine->n_slots; slot++)
        operands[2 * slot] = tiles + slot * GL_TILE_ROWS;

    uint64_t first = index * p->task_rows, end = gl_min(first + p->task_rows, p->job->rows);
    gl_tile tile = {p->job, routine->parts, operands, first, ahead, 0, p->weights};
    while (tile.part != routine->parts + routine->n_parts) {
        gl_tile next = tile;
        next.first_row += GL_TILE_ROWS;
        if (next.first_row >= end) {
            next.first_row = first;
            next.part++;
        }
        point_at_columns(operands, tiles + (uint64_t)routine->n_slots * GL_TILE_ROWS,
                         p->job->columns + tile.part->first_column, tile.part->n_columns,
                         tile.first_row);
        tile.n_ahead = 0;
        look_ahead(&tile, ahead, &tile, COLUMNS_AHEAD, UINT64_MAX);
        for (uint64_t i = 0; i < gl_min(p->job->n_outputs, OUTPUTS_AHEAD); i++)
            if (p->job->outputs[i] && p->job->rows >= GL_TILE_ROWS)
                ahead[tile.n_ahead++] = p->job->outputs[i] + tile.first_row;
        if (next.part != routine->parts + routine->n_parts)
            look_ahead(&tile, ahead, &next, 0, COLUMNS_AHEAD);
        p->interpreter->run(&tile);
        tile = next;
    }
}

static void size_scratch(plan *p)
{
    const gl_routine *routine = p->job->routine;
    uint64_t most_columns = 0, most_wrapping = 0;
    for (const gl_part *part = routine->parts; part != routine->parts + routine->n_parts; part++) {
        uint64_t wrapping = 0;
        for (uint32_t c = 0; c < part->n_columns; c++)
            wrapping += may_wrap(p->job->columns[part->first_column + c]);
        most_wrapping = gl_max(most_wrapping, wrapping);
        most_columns = gl_max(most_columns, part->n_columns);
    }
    p->n_tiles = routine->n_slots + most_wrapping;
    p->n_operands = 2 * gl_max(routine->n_slots, most_columns) + 1;
    p->worker_bytes = p->n_tiles * TILE_BYTES +
                      gl_round_up((p->n_operands + most_columns + COLUMNS_AHEAD + OUTPUTS_AHEAD) *
                                      sizeof(uint64_t *),
                                  TILE_BYTES);
}

static const gl_interpreter *interpreter_of(const gl_cpu *cpu)
{
#if defined(__x86_64__)
    if (cpu->uses_ifma)
        return &gl_interpreter_avx512_ifma;
#endif
    return GL_SELECT_KERNELS(cpu->isa, gl_interpreter);
}

static goldleaf_status run(gl_device *device, const gl_routine_job *job)
{
    gl_cpu *cpu = gl_as_cpu(device);
    double row_nanoseconds =
        NANOSECONDS_PER_TERM * ((double)job->routine->n_terms + job->routine->n_instructions);
    uint64_t most_rows = gl_min((uint64_t)(TASK_NANOSECONDS / row_nanoseconds),
                                job->rows / TASKS_PER_THREAD / cpu->threads);
    plan p = {job, interpreter_of(cpu),
              .task_rows = gl_round_up(most_rows + !most_rows, GL_TILE_ROWS)};
    uint64_t n_tasks = gl_divide_up(job->rows, p.task_rows);
    uint32_t n_threads = gl_threads_for(cpu, n_tasks, row_nanoseconds * (double)job->rows);
    size_scratch(&p);
    uint64_t n_weights = p.interpreter->takes_weights ? job->n_uniforms : 0;
    p.scratch = gl_pool_take(device, n_threads * p.worker_bytes + n_weights * sizeof *p.weights);
    if (!p.scratch)
        return GOLDLEAF_ERROR_MEMORY;
    p.weights = (gl_weight *)(p.scratch + n_threads * p.worker_bytes);
    for (uint64_t i = 0; i < n_weights; i++)
        p.weights[i] = gl_weight_of(job->uniforms[i]);
    goldleaf_status status = gl_parallel_for(cpu, n_threads, n_tasks, run_task, &p);
    gl_pool_give(device, p.scratch);
    return status;
}

static goldleaf_status find_nonzero(gl_device *device, uint64_t *index, const uint64_t *words,
                                    uint64_t count)
{
    uint64_t i = 0;
    while (i < count && !words[i])
        i++;
    *index = i;
    return gl_poll(device->call, 0);
}

const gl_air_operations gl_cpu_air_operations = {.run = run, .find_nonzero = find_nonzero};
