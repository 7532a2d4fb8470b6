#include "poly/extender.h"

#define WORD sizeof(uint64_t)
#define LINE_BYTES 64
/* A smaller matrix is not worth reusing. */
#define LEAST_LENT_BYTES (UINT64_C(1) << 18)
/* A CPU interpolates a row-major trace in runs as long as a tile of this part of its extension
 * allows. */
#define TILE_PARTS 32
#define SPARE_TILE_BYTES (UINT64_C(4) << 20)
/* Runs of kept slots have at least this many rows on a CPU, for its threads' sake. */
#define LOG_RUN_ROWS 14

static bool can_borrow(const goldleaf_polynomials *self, gl_domain domain)
{
    const goldleaf_matrix *in = &self->input;
    bool is_packed = (in->row_stride == in->columns && in->column_stride == 1) ||
                     (in->row_stride == 1 && in->column_stride == in->rows);
    return self->may_overwrite && in->rows >= GL_BLOCK_ROWS && !in->column_data && is_packed &&
           domain.log_blowup > 0 && in->rows * in->columns * WORD >= LEAST_LENT_BYTES;
}

/* Lays aligned columns over the input. Those that then no longer fit follow the pointers. */
static goldleaf_status lay_over_input(gl_extender *self)
{
    const goldleaf_matrix *in = &self->polynomials->input;
    gl_device *device = gl_device_of(self->polynomials);
    uint64_t stride = gl_column_stride(device, in->rows);
    uint64_t skipped = -(uintptr_t)in->data % LINE_BYTES / WORD;
    uint64_t n_fitting = (in->rows * in->columns - skipped) / stride;
    uint64_t pointer_words = gl_round_up(in->columns, LINE_BYTES / WORD);
    uint64_t **pointers =
        gl_pool_take(device, (pointer_words + (in->columns - n_fitting) * stride) * WORD);
    if (!pointers)
        return GOLDLEAF_ERROR_MEMORY;
    for (uint64_t c = 0; c < in->columns; c++)
        pointers[c] = c < n_fitting
                          ? in->data + skipped + c * stride
                          : (uint64_t *)(pointers + pointer_words) + (c - n_fitting) * stride;
    self->lent_coset = (goldleaf_matrix){.column_data = pointers,
                                         .rows = in->rows,
                                         .columns = in->columns,
                                         .row_stride = 1,
                                         .memory = GOLDLEAF_MEMORY_DEVICE};
    return GOLDLEAF_OK;
}

static goldleaf_status take_cosets(gl_extender *self)
{
    const goldleaf_polynomials *of = self->polynomials;
    uint64_t rows = (gl_rows_of(of) << self->domain.log_blowup) - self->lent_coset.rows;
    return gl_take_columns(gl_device_of(of), &self->cosets, rows, of->columns,
                           gl_column_stride(gl_device_of(of), rows));
}

static goldleaf_status take_memory(gl_extender *self, uint64_t reserve)
{
    goldleaf_polynomials *of = self->polynomials;
    goldleaf_scope *scope = of->resident.scope;
    uint64_t rows = gl_rows_of(of), n_bytes = of->columns * rows * WORD << self->domain.log_blowup;
    self->is_roomy = gl_scope_is_roomy(scope, n_bytes);
    bool lacks_coefficients = !of->coefficients && !of->spill.device;
    if (self->is_roomy && lacks_coefficients && !scope->device->is_gpu) {
        /* A batch that names them twice would read the input again. */
        if (can_borrow(of, self->domain) && of->references == 2)
            GL_TRY(lay_over_input(self));
        GL_TRY(take_cosets(self));
        self->coefficients = gl_some_rows(self->cosets, 0, 1, rows);
        return GOLDLEAF_OK;
    }
    if (lacks_coefficients && gl_coefficients_fit(of, 0)) {
        GL_TRY(gl_take_columns(scope->device, &self->coefficients, rows, of->columns, rows));
        self->owns_coefficients = true;
    } else {
        GL_TRY(gl_hold_coefficients(of));
    }
    if (self->is_roomy || gl_scope_can_keep(scope, n_bytes + reserve))
        GL_TRY(take_cosets(self));
    return GOLDLEAF_OK;
}

goldleaf_status gl_spill_if_crowded(goldleaf_polynomials *polynomials, uint64_t *pinned_bytes)
{
    bool is_resident = polynomials->coefficients != NULL;
    if (!is_resident && (polynomials->spill.device || polynomials->domain.shift))
        return GOLDLEAF_OK; /* the commit makes none resident */
    bool is_alone = is_resident && *pinned_bytes == 0;
    if (!is_alone && !gl_coefficients_fit(polynomials, *pinned_bytes))
        return gl_spill_coefficients(polynomials);
    *pinned_bytes += polynomials->columns * WORD << polynomials->log_rows;
    return GOLDLEAF_OK;
}

goldleaf_status gl_extender_open(gl_extender *self, goldleaf_polynomials *polynomials,
                                 gl_domain domain, const gl_hashing *hashing, uint64_t reserve)
{
    *self = (gl_extender){.polynomials = polynomials, .domain = domain};
    gl_device *device = gl_device_of(polynomials);
    uint64_t n_slots = gl_two_to(domain.log_blowup);
    gl_resident_pin(&polynomials->resident);
    self->is_kept = gl_keeps_domain(polynomials, domain);
    if (self->is_kept) {
        self->cosets = polynomials->cosets;
        self->lent_coset = polynomials->lent_coset;
        if (!device->is_gpu)
            n_slots = gl_min(n_slots, gl_max(gl_two_to(LOG_RUN_ROWS) >> polynomials->log_rows, 1));
        self->job = (gl_job_size){polynomials->columns, (uint32_t)gl_min(n_slots, GL_MAX_COSETS)};
    } else {
        self->job = gl_size_job(polynomials, n_slots, hashing);
    }
    self->is_first = polynomials->domain.shift == 0;
    if (self->is_first) {
        polynomials->domain = domain;
        GL_TRY(take_memory(self, reserve));
    }
    if (self->lent_coset.rows)
        self->job.n_cosets = 1;
    return GOLDLEAF_OK;
}

/* Until they are computed, a group's cosets are free to receive its upload. */
static uint64_t *landing_of(const gl_extender *self, uint64_t first)
{
    return self->cosets.rows ? gl_element(&self->cosets, 0, first) : NULL;
}

/* A GPU interpolates just what the piece needs, so that it uploads the next group meanwhile. */
static goldleaf_status interpolate(gl_extender *self, uint64_t end)
{
    goldleaf_polynomials *of = self->polynomials;
    gl_device *device = gl_device_of(of);
    uint64_t step = self->job.columns;
    if (!device->is_gpu) {
        end = of->columns;
        uint64_t spared = gl_max((end << self->domain.log_blowup) / TILE_PARTS,
                                 SPARE_TILE_BYTES / WORD >> of->log_rows);
        if (!self->owns_coefficients)
            step = gl_max(step, gl_round_up(spared, GL_BLOCK_COLUMNS));
    }
    device->backend->enter_phase(device, GL_PHASE_INTERPOLATE);
    while (self->n_interpolated < end) {
        uint64_t first = self->n_interpolated, count = gl_min(step, of->columns - first);
        GL_TRY(gl_recover_coefficients(of,
                                       goldleaf_matrix_columns(self->coefficients, first, count),
                                       first, landing_of(self, first)));
        self->n_interpolated += count;
    }
    return GOLDLEAF_OK;
}

static goldleaf_status supply(gl_extender *self, goldleaf_matrix *coefficients, uint64_t first,
                              uint64_t most)
{
    if (self->coefficients.rows == 0) {
        GL_TRY(gl_move_window(self->polynomials, &self->window, first, most));
        *coefficients = self->window.view;
        return GOLDLEAF_OK;
    }
    *coefficients = goldleaf_matrix_columns(self->coefficients, first, most);
    return self->n_interpolated < first + most ? interpolate(self, first + most) : GOLDLEAF_OK;
}

static goldleaf_status aim(gl_extender *self, goldleaf_matrix *values, const gl_piece *piece)
{
    const goldleaf_polynomials *of = self->polynomials;
    if (self->cosets.rows) {
        *values = goldleaf_matrix_columns(
            gl_slots_view(of, &self->cosets, &self->lent_coset, piece->first_slot, piece->n_slots),
            piece->first_column, piece->columns);
        return GOLDLEAF_OK;
    }
    uint64_t rows = piece->n_slots << of->log_rows;
    if (self->scratch.rows == 0)
        GL_TRY(gl_take_columns(gl_device_of(of), &self->scratch, rows, self->job.columns,
                               gl_column_stride(gl_device_of(of), rows)));
    *values = goldleaf_matrix_columns(self->scratch, 0, piece->columns);
    return GOLDLEAF_OK;
}

/* Sets values->columns to how many it took, which is at most as many as before. */
static goldleaf_status extend_group(gl_extender *self, goldleaf_matrix *values,
                                    const gl_piece *piece, uint64_t first_column,
                                    double share_of_a_column)
{
    goldleaf_polynomials *of = self->polynomials;
    gl_device *device = gl_device_of(of);
    uint64_t rows = gl_rows_of(of);
    goldleaf_matrix coefficients;
    gl_next_step(device->call, 0);
    GL_TRY(supply(self, &coefficients, first_column,
                  gl_job_columns(of, self->job.columns, values->columns)));
    values->columns = coefficients.columns;
    self->overwrote_input |= values->column_data != NULL;
    gl_next_step(device->call, share_of_a_column * (double)values->columns);
    device->backend->enter_phase(device, GL_PHASE_EXTEND);
    gl_coset_job job = {.n_cosets = rows < GL_BLOCK_ROWS ? 1 : (uint32_t)piece->n_slots,
                        .spread_words = self->cosets.rows * self->cosets.columns};
    for (uint64_t left = piece->n_slots; left > 0;) {
        left -= job.n_cosets;
        for (uint32_t k = 0; k < job.n_cosets; k++)
            job.shifts[k] = gl_slot_shift(of, self->domain, piece->first_slot + left + k);
        job.values = left ? gl_some_rows(*values, left * rows, 1, rows) : *values;
        GL_TRY(gl_evaluate_job(of, &job, coefficients, self->job.columns));
    }
    return GOLDLEAF_OK;
}

uint64_t gl_piece_columns(const gl_extender *self)
{
    /* A CPU streams kept values past its caches, so hashing them early would only add states. */
    bool hashes_whole_rows = self->cosets.rows && !gl_device_of(self->polynomials)->is_gpu;
    return hashes_whole_rows ? self->polynomials->columns : self->job.columns;
}

goldleaf_status gl_extend_piece(gl_extender *self, goldleaf_matrix *values, const gl_piece *piece)
{
    gl_call *call = gl_device_of(self->polynomials)->call;
    GL_TRY(aim(self, values, piece));
    double share = gl_split_step(call) / (double)piece->columns;
    for (uint64_t done = 0; done < piece->columns && !self->is_kept;) {
        goldleaf_matrix group = goldleaf_matrix_columns(*values, done, piece->columns - done);
        GL_TRY(extend_group(self, &group, piece, piece->first_column + done, share));
        done += group.columns;
    }
    return GOLDLEAF_OK;
}

void gl_extender_rest(gl_extender *self)
{
    gl_pool_give(gl_device_of(self->polynomials), self->window.block);
    gl_pool_give(gl_device_of(self->polynomials), self->scratch.data);
    self->window = (gl_window){0};
    self->scratch = (goldleaf_matrix){0};
}

void gl_extender_close(gl_extender *self, bool is_complete)
{
    goldleaf_polynomials *of = self->polynomials;
    if (!of || self->is_kept)
        return;
    goldleaf_scope *scope = of->resident.scope;
    gl_extender_rest(self);
    if (self->overwrote_input)
        of->input_shift = 0; /* it stays on loan, and is read no more */
    if (!is_complete) {
        of->is_spoilt |= self->overwrote_input;
        if (self->is_first)
            of->domain = (gl_domain){0};
        gl_pool_give(scope->device, self->cosets.data);
        gl_pool_give(scope->device, (void *)self->lent_coset.column_data);
        gl_pool_give(scope->device, self->owns_coefficients ? self->coefficients.data : NULL);
        return;
    }
    if (self->owns_coefficients)
        of->coefficients = self->coefficients.data;
    if (self->cosets.rows == 0)
        return;
    of->cosets = self->cosets;
    of->lent_coset = self->lent_coset;
    if (self->is_roomy && !scope->device->is_gpu) {
        gl_pool_give(scope->device, of->coefficients);
        of->coefficients = NULL;
    }
}
