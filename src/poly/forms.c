/* From one form of polynomials to another. */
#include "poly/forms.h"

#include "poly/transform.h"
#include "runtime/view.h"

#define WORD sizeof(uint64_t)
#define LINE_WORDS 8

uint64_t gl_column_stride(const gl_device *device, uint64_t rows)
{
    return device->is_gpu || rows < GL_BLOCK_ROWS ? rows
                                                  : (gl_round_up(rows, LINE_WORDS) | LINE_WORDS);
}

goldleaf_status gl_take_columns(gl_device *device, goldleaf_matrix *view, uint64_t rows,
                                uint64_t columns, uint64_t stride)
{
    uint64_t *block = gl_pool_take(device, columns * stride * WORD);
    *view = gl_column_major(block, block ? rows : 0, columns);
    view->column_stride = stride;
    return block ? GOLDLEAF_OK : GOLDLEAF_ERROR_MEMORY;
}

uint64_t gl_slot_shift(const goldleaf_polynomials *self, gl_domain domain, uint64_t slot)
{
    uint64_t root = goldleaf_field_root(self->convention, self->log_rows + domain.log_blowup);
    return gl_mul(domain.shift,
                  gl_pow(root, domain.reversed ? gl_reverse_bits(slot, domain.log_blowup) : slot));
}

goldleaf_matrix gl_slots_view(const goldleaf_polynomials *self, const goldleaf_matrix *cosets,
                              const goldleaf_matrix *lent_coset, uint64_t first, uint64_t count)
{
    if (first << self->log_rows == cosets->rows)
        return *lent_coset;
    return gl_some_rows(*cosets, first << self->log_rows, 1, count << self->log_rows);
}

bool gl_polynomials_find(goldleaf_polynomials *self, goldleaf_matrix *values, uint64_t shift)
{
    gl_domain domain = self->domain;
    if (self->cosets.rows == 0)
        return false;
    uint64_t root = goldleaf_field_root(self->convention, self->log_rows + domain.log_blowup);
    for (uint64_t coset = 0, first = domain.shift; coset >> domain.log_blowup == 0; coset++) {
        if (first == shift) {
            uint64_t slot = domain.reversed ? gl_reverse_bits(coset, domain.log_blowup) : coset;
            *values = gl_slots_view(self, &self->cosets, &self->lent_coset, slot, 1);
            gl_resident_pin(&self->resident);
            return true;
        }
        first = gl_mul(first, root);
    }
    return false;
}

goldleaf_status gl_transform(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                             goldleaf_ntt_options options)
{
    gl_ntt_job job = gl_resolve_ntt(out, in, options);
    return device->poly->ntt(device, &job);
}

gl_job_size gl_size_job(const goldleaf_polynomials *self, uint64_t n_cosets,
                        const gl_hashing *hashing)
{
    gl_device *device = gl_device_of(self);
    bool uploads = !self->coefficients && self->cosets.rows == 0 && self->input.rows &&
                   !gl_reaches(device, &self->input);
    gl_workload workload = {.log_rows = self->log_rows,
                            .columns = self->columns,
                            .n_cosets = n_cosets,
                            .hashed = hashing != NULL,
                            .hash = hashing ? hashing->hash : GOLDLEAF_HASH_BLAKE3,
                            .uploads = uploads,
                            .uploads_rows = uploads && self->input.column_stride == 1};
    gl_job_size size = device->poly->best_job_size(device, &workload);
    uint64_t tile_bytes = GL_THREAD_CACHE_BYTES * self->resident.scope->context->options.threads;
    for (;;) {
        uint64_t coset_bytes = size.columns * WORD << self->log_rows;
        /* The tile, the values, the coefficients, and the back end's own. */
        bool is_affordable =
            gl_scope_affords(device->pool.owner, (2 * (uint64_t)size.n_cosets + 2) * coset_bytes);
        if (is_affordable && (device->is_gpu || size.n_cosets * coset_bytes <= tile_bytes))
            return size;
        if (size.n_cosets > 1)
            size.n_cosets /= 2;
        else if (size.columns > GL_BLOCK_COLUMNS)
            size.columns = gl_round_up(size.columns / 2, GL_BLOCK_COLUMNS);
        else if (size.columns > 1 && !gl_scope_affords(device->pool.owner, coset_bytes))
            size.columns /= 2;
        else
            return size;
    }
}

goldleaf_status gl_recover_coefficients(goldleaf_polynomials *self, goldleaf_matrix out,
                                        uint64_t first, uint64_t *landing)
{
    gl_device *device = gl_device_of(self);
    gl_resident_pin(&self->resident);
    if (self->spill.device)
        return gl_spill_read(&self->spill, out.data, first * out.rows, out.columns * out.rows);

    goldleaf_matrix in = self->input;
    goldleaf_ntt_options inverse = {
        .convention = self->convention, .inverse = true, .coset_shift = self->input_shift};
    if (self->cosets.rows) {
        in = gl_slots_view(self, &self->cosets, &self->lent_coset, 0, 1);
        inverse.coset_shift = self->domain.shift;
    }
    in = goldleaf_matrix_columns(in, first, out.columns);
    if (inverse.coset_shift == 0)
        return device->backend->copy_matrix(device, out, in, false);
    if (!gl_reaches(device, &in)) {
        /* In the caller's orientation and form, it needs no kernel that could wait for a hash. */
        goldleaf_matrix staged = landing ? gl_staging_view(landing, &in) : out;
        GL_TRY(device->backend->copy_matrix(device, staged, in, landing != NULL));
        in = staged;
    }
    gl_ntt_job job = gl_resolve_ntt(out, in, inverse);
    job.spread_words = landing ? self->columns << self->log_rows : 0;
    return device->poly->ntt(device, &job);
}

goldleaf_status gl_move_window(goldleaf_polynomials *self, gl_window *window, uint64_t first,
                               uint64_t most)
{
    gl_resident_pin(&self->resident);
    most = gl_min(most, self->columns - first);
    if (self->coefficients) {
        window->view = goldleaf_matrix_columns(gl_coefficients_of(self), first, most);
        return GOLDLEAF_OK;
    }
    if (!window->block) {
        window->capacity = gl_size_job(self, 1, NULL).columns;
        window->block = gl_pool_take(gl_device_of(self), window->capacity * WORD << self->log_rows);
        if (!window->block)
            return GOLDLEAF_ERROR_MEMORY;
    }
    window->view = gl_column_major(window->block, gl_rows_of(self), gl_min(most, window->capacity));
    return gl_recover_coefficients(self, window->view, first, NULL);
}

static goldleaf_status fill_spill(goldleaf_polynomials *self, const gl_spill *spill,
                                  gl_window *window)
{
    uint64_t rows = gl_rows_of(self);
    for (uint64_t first = 0; first < self->columns; first += window->view.columns) {
        GL_TRY(gl_move_window(self, window, first, self->columns));
        GL_TRY(gl_spill_write(spill, first * rows, window->view.data, window->view.columns * rows));
    }
    return GOLDLEAF_OK;
}

goldleaf_status gl_spill_coefficients(goldleaf_polynomials *self)
{
    goldleaf_scope *scope = self->resident.scope;
    gl_spill spill;
    GL_TRY(gl_spill_create(&spill, scope->context, self->columns << self->log_rows,
                           *scope->spill_directory ? scope->spill_directory : NULL));
    gl_window window = {0};
    goldleaf_status status = fill_spill(self, &spill, &window);
    gl_pool_give(scope->device, window.block);
    if (status != GOLDLEAF_OK) {
        gl_spill_release(&spill);
        return status;
    }
    gl_pool_give(scope->device, self->coefficients);
    self->coefficients = NULL;
    self->spill = spill;
    return GOLDLEAF_OK;
}

bool gl_coefficients_fit(goldleaf_polynomials *self, uint64_t others_bytes)
{
    /* The constraints need a coset beside them. */
    uint64_t n_bytes = self->columns * WORD << self->log_rows;
    return gl_scope_holds_twice(self->resident.scope, others_bytes + n_bytes);
}

goldleaf_status gl_hold_coefficients(goldleaf_polynomials *self)
{
    if (self->coefficients || self->spill.device)
        return GOLDLEAF_OK;
    if (!gl_coefficients_fit(self, 0))
        return gl_spill_coefficients(self);
    gl_device *device = gl_device_of(self);
    goldleaf_matrix all;
    GL_TRY(gl_take_columns(device, &all, gl_rows_of(self), self->columns, gl_rows_of(self)));
    uint64_t step = gl_size_job(self, 1, NULL).columns;
    double share = gl_split_step(device->call) / (double)self->columns;
    goldleaf_status status = GOLDLEAF_OK;
    for (uint64_t first = 0; status == GOLDLEAF_OK && first < self->columns; first += step) {
        uint64_t count = gl_min(step, self->columns - first);
        gl_next_step(device->call, share * (double)count);
        status =
            gl_recover_coefficients(self, goldleaf_matrix_columns(all, first, count), first, NULL);
    }
    if (status == GOLDLEAF_OK)
        self->coefficients = all.data;
    else
        gl_pool_give(device, all.data);
    return status;
}

goldleaf_status gl_evaluate_job(const goldleaf_polynomials *self, gl_coset_job *job,
                                goldleaf_matrix coefficients, uint64_t tile_columns)
{
    gl_device *device = gl_device_of(self);
    job->coefficients = coefficients.data;
    job->coefficient_stride = coefficients.column_stride;
    job->columns = coefficients.columns;
    job->log_rows = self->log_rows;
    job->root = goldleaf_field_root(self->convention, self->log_rows);
    job->value_map = (gl_row_map){1, gl_rows_of(self), false};
    job->tile_cosets = job->n_cosets;
    job->tile_columns = gl_min(tile_columns, job->columns);
    job->tile = gl_pool_take(device, job->n_cosets * job->tile_columns * WORD << self->log_rows);
    goldleaf_status status =
        job->tile ? device->poly->evaluate(device, job) : GOLDLEAF_ERROR_MEMORY;
    gl_pool_give(device, job->tile);
    return status;
}

static goldleaf_status evaluate_in_groups(goldleaf_polynomials *self, gl_window *window,
                                          goldleaf_matrix out, uint64_t first, uint64_t shift)
{
    gl_call *call = gl_device_of(self)->call;
    uint64_t step = gl_size_job(self, 1, NULL).columns;
    double share = gl_split_step(call) / (double)out.columns;
    gl_coset_job job = {.n_cosets = 1, .shifts = {shift}, .spread_words = out.rows * out.columns};
    for (uint64_t done = 0; done < out.columns; done += window->view.columns) {
        GL_TRY(gl_move_window(self, window, first + done,
                              gl_job_columns(self, step, out.columns - done)));
        job.values = goldleaf_matrix_columns(out, done, window->view.columns);
        gl_next_step(call, share * (double)window->view.columns);
        GL_TRY(gl_evaluate_job(self, &job, window->view, step));
    }
    return GOLDLEAF_OK;
}

goldleaf_status gl_polynomials_evaluate(goldleaf_polynomials *self, goldleaf_matrix out,
                                        uint64_t first_column, uint64_t shift)
{
    gl_device *device = gl_device_of(self);
    goldleaf_matrix known = self->input;
    bool is_input = known.rows && shift == self->input_shift && gl_reaches(device, &known);
    if (is_input || gl_polynomials_find(self, &known, shift))
        return device->backend->copy_matrix(
            device, out, goldleaf_matrix_columns(known, first_column, out.columns), false);
    gl_window window = {0};
    goldleaf_status status = evaluate_in_groups(self, &window, out, first_column, shift);
    gl_pool_give(device, window.block);
    return status;
}

goldleaf_status gl_polynomials_coset(goldleaf_polynomials *self, gl_coset *coset, uint64_t shift)
{
    gl_device *device = gl_device_of(self);
    coset->block = NULL;
    if (gl_polynomials_find(self, &coset->values, shift))
        return GOLDLEAF_OK;
    uint64_t rows = gl_rows_of(self), pinned_at = self->resident.pinned_at;
    GL_TRY(gl_take_columns(device, &coset->values, rows, self->columns,
                           gl_column_stride(device, rows)));
    goldleaf_status status = gl_polynomials_evaluate(self, coset->values, 0, shift);
    self->resident.pinned_at = pinned_at; /* the copy does not depend on them */
    if (status == GOLDLEAF_OK)
        coset->block = coset->values.data;
    else
        gl_pool_give(device, coset->values.data);
    return status;
}
