/* The rows of a batch under some leaves: looked up where they are kept, and otherwise recomputed, a
 * slot at a time. */
#include "commit/batch.h"

#include <string.h>

#define WORD sizeof(uint64_t)

/* One part's share of the rows, with the blocks that finding them holds. */
typedef struct search {
    const goldleaf_batch *batch;
    const gl_part *part;
    const uint64_t *leaves;
    uint64_t n_leaves;
    uint64_t *out; /* the part's first column, in rows of the whole batch */
    uint64_t *offsets, *slots, *gathered;
    goldleaf_matrix scratch;
} search;

/* Lists the leaves whose rows are among `count` stored rows from `first` on, and says how many. */
static uint64_t list_rows(const search *work, uint64_t first, uint64_t count)
{
    uint64_t rows = work->part->shape.rows, n_found = 0;
    for (uint64_t i = 0; i < work->n_leaves; i++) {
        uint64_t row = gl_row_under(&work->batch->levels, rows, work->leaves[i]);
        work->offsets[n_found] = gl_stored_row(work->batch->storage, rows, row) - first;
        work->slots[n_found] = i;
        n_found += work->offsets[n_found] < count;
    }
    return n_found;
}

/* The longest run of columns from `first` on that a stride describes. */
static goldleaf_matrix evenly_spaced(goldleaf_matrix view, uint64_t first)
{
    view = goldleaf_matrix_columns(view, first, view.columns - first);
    if (!view.column_data)
        return view;
    uint64_t *const *tops = view.column_data, count = 1;
    uintptr_t apart = view.columns > 1 ? (uintptr_t)tops[1] - (uintptr_t)tops[0] : 0;
    while (count < view.columns && (intptr_t)apart > 0 &&
           (uintptr_t)tops[count] - (uintptr_t)tops[count - 1] == apart)
        count++;
    goldleaf_matrix run = gl_column_major(tops[0], view.rows, count);
    run.column_stride = apart / WORD;
    return run;
}

/* Copies the listed rows of a view whose row stride is 1, to the output from `column` on. */
static goldleaf_status pick_rows(const search *work, uint64_t n_listed, goldleaf_matrix view,
                                 uint64_t column)
{
    gl_device *device = work->batch->resident.scope->device;
    goldleaf_matrix run;
    for (uint64_t first = 0; n_listed > 0 && first < view.columns; first += run.columns) {
        run = evenly_spaced(view, first);
        GL_TRY(device->backend->gather(device, work->gathered, run.data, work->offsets, n_listed,
                                       run.columns, run.column_stride));
        for (uint64_t i = 0; i < n_listed; i++)
            memcpy(work->out + work->slots[i] * work->batch->levels.row_words + column + first,
                   work->gathered + i * run.columns, run.columns * WORD);
    }
    return GOLDLEAF_OK;
}

static goldleaf_status recompute_rows(search *work, gl_domain domain)
{
    goldleaf_polynomials *of = work->part->polynomials;
    gl_device *device = gl_device_of(of);
    uint64_t rows = gl_rows_of(of), step = gl_size_job(of, 1, NULL).columns;
    double share = gl_split_step(device->call) / (double)(work->n_leaves * of->columns);
    GL_TRY(gl_take_columns(device, &work->scratch, rows, step, gl_column_stride(device, rows)));
    for (uint64_t slot = 0; slot >> domain.log_blowup == 0; slot++) {
        uint64_t n_listed = list_rows(work, slot * rows, rows);
        for (uint64_t first = 0; n_listed > 0 && first < of->columns; first += step) {
            goldleaf_matrix values =
                goldleaf_matrix_columns(work->scratch, 0, gl_min(step, of->columns - first));
            gl_next_step(device->call, share * (double)(n_listed * values.columns));
            GL_TRY(gl_polynomials_evaluate(of, values, first, gl_slot_shift(of, domain, slot)));
            GL_TRY(pick_rows(work, n_listed, values, first));
        }
    }
    return GOLDLEAF_OK;
}

static goldleaf_status find_rows(search *work)
{
    const gl_part *part = work->part;
    goldleaf_polynomials *of = part->polynomials;
    if (!of)
        return pick_rows(work, list_rows(work, 0, part->view.rows), part->view, 0);
    gl_domain domain = gl_part_domain(work->batch, part);
    if (!gl_keeps_domain(of, domain))
        return recompute_rows(work, domain);
    GL_TRY(pick_rows(work, list_rows(work, 0, of->cosets.rows), of->cosets, 0));
    return pick_rows(work, list_rows(work, of->cosets.rows, of->lent_coset.rows), of->lent_coset,
                     0);
}

goldleaf_status gl_batch_rows(const goldleaf_batch *self, uint64_t *out, const uint64_t *leaves,
                              uint64_t n_leaves)
{
    goldleaf_scope *scope = self->resident.scope;
    gl_device *cpu = scope->context->cpu;
    uint64_t *block = gl_pool_take(cpu, n_leaves * (2 + self->levels.row_words) * WORD);
    goldleaf_status status = block ? GOLDLEAF_OK : GOLDLEAF_ERROR_MEMORY;
    double share = gl_split_step(cpu->call) / (double)self->levels.row_words;
    for (uint64_t i = 0; status == GOLDLEAF_OK && i < self->n_parts; i++) {
        search work = {self, &self->parts[i], leaves,           n_leaves,
                       out,  block,           block + n_leaves, block + 2 * n_leaves,
                       {0}};
        gl_scope_unpin(scope);
        gl_next_step(cpu->call, share * (double)work.part->shape.columns);
        status = find_rows(&work);
        gl_pool_give(scope->device, work.scratch.data);
        out += work.part->shape.columns;
    }
    gl_pool_give(cpu, block);
    return status;
}
