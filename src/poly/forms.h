/* What the files that keep and convert polynomials share, beyond what every step may use. */
#ifndef GL_FORMS_H
#define GL_FORMS_H

#include "poly/polynomials.h"

static inline gl_device *gl_device_of(const goldleaf_polynomials *self)
{
    return self->resident.scope->device;
}

static inline uint64_t gl_rows_of(const goldleaf_polynomials *self)
{
    return gl_two_to(self->log_rows);
}

/* Where the coefficients are, if they are resident. */
static inline goldleaf_matrix gl_coefficients_of(const goldleaf_polynomials *self)
{
    return gl_column_major(self->coefficients, gl_rows_of(self), self->columns);
}

/* Sets *view to a new block of columns with a row stride of 1, which the caller gives back. */
goldleaf_status gl_take_columns(gl_device *device, goldleaf_matrix *view, uint64_t rows,
                                uint64_t columns, uint64_t stride);

static inline bool gl_keeps_domain(const goldleaf_polynomials *self, gl_domain domain)
{
    return self->cosets.rows && domain.shift == self->domain.shift &&
           domain.log_blowup == self->domain.log_blowup && domain.reversed == self->domain.reversed;
}

uint64_t gl_slot_shift(const goldleaf_polynomials *self, gl_domain domain, uint64_t slot);

/* The view of `count` slots from `first` on, among kept ones. The lent one comes alone. */
goldleaf_matrix gl_slots_view(const goldleaf_polynomials *self, const goldleaf_matrix *cosets,
                              const goldleaf_matrix *lent_coset, uint64_t first, uint64_t count);

/* goldleaf_ntt() within a step, between views that the device reaches. */
goldleaf_status gl_transform(gl_device *device, goldleaf_matrix out, goldleaf_matrix in,
                             goldleaf_ntt_options options);

/* The best job for up to n_cosets cosets of these polynomials, whose scratch the current step's
 * scope can afford. */
gl_job_size gl_size_job(const goldleaf_polynomials *self, uint64_t n_cosets,
                        const gl_hashing *hashing);

/* Computes the coefficients of out.columns columns, from `first` on, from another form. If they
 * come from a spill, `out` is packed. `landing` is NULL, or as many words of the device's that no
 * operation of this call has used, for an upload that overlaps the work before it. */
goldleaf_status gl_recover_coefficients(goldleaf_polynomials *self, goldleaf_matrix out,
                                        uint64_t first, uint64_t *landing);

/* Whether the budget has room for them to stay resident, beside other coefficients. */
bool gl_coefficients_fit(goldleaf_polynomials *self, uint64_t others_bytes);

/* Puts the coefficients, from any form, into a spill and nowhere else. */
goldleaf_status gl_spill_coefficients(goldleaf_polynomials *self);

/* Makes sure that the coefficients are resident or spilled. */
goldleaf_status gl_hold_coefficients(goldleaf_polynomials *self);

/* Some neighbouring columns' coefficients, packed. Start with it zeroed, and in the end give
 * `block` to the pool. */
typedef struct gl_window {
    goldleaf_matrix view;
    uint64_t *block;
    uint64_t capacity; /* in columns */
} gl_window;

/* Moves the window to at least one and at most `most` columns, from `first` on. */
goldleaf_status gl_move_window(goldleaf_polynomials *self, gl_window *window, uint64_t first,
                               uint64_t most);

/* How many of `columns` one job takes. A CPU passes any number through its tile, and shares them
 * among its threads the better for knowing them all. */
static inline uint64_t gl_job_columns(const goldleaf_polynomials *self, uint64_t tile_columns,
                                      uint64_t columns)
{
    return gl_device_of(self)->is_gpu ? gl_min(tile_columns, columns) : columns;
}

/* Runs a job that has its shifts and outputs, for these coefficients, in a tile of its own. */
goldleaf_status gl_evaluate_job(const goldleaf_polynomials *self, gl_coset_job *job,
                                goldleaf_matrix coefficients, uint64_t tile_columns);

/* The rows of `all` that hold the coefficients of a polynomial of so many rows, once lifted. */
static inline goldleaf_matrix gl_lifted(goldleaf_matrix all, uint64_t rows)
{
    return gl_some_rows(all, 0, all.rows / rows, rows);
}

/* The `combine` operation on all the coefficients. */
goldleaf_status gl_combine_coefficients(goldleaf_polynomials *self, goldleaf_matrix out,
                                        const uint64_t *weights, bool adds);

/* The degree * degree weights with which `combine` multiplies an element by `factor`. */
void gl_weights_of(uint64_t *weights, const goldleaf_extension_field *field, gl_ext factor);

/* out += in * factor, for columns that hold one element a row. */
goldleaf_status gl_add_multiple(gl_device *device, const goldleaf_extension_field *field,
                                goldleaf_matrix out, goldleaf_matrix in, gl_ext factor);

/* Checks polynomials that are to be added to `first`, with n_words of weights for each column. */
goldleaf_status gl_check_term(goldleaf_scope *scope, const goldleaf_polynomials *polynomials,
                              const goldleaf_polynomials *first, const uint64_t *weights,
                              uint64_t n_words);

/* gl_scope_ready() for a call that has no scope but theirs. */
goldleaf_status gl_polynomials_ready(const goldleaf_polynomials *self);

/* goldleaf_polynomials_coefficients(), within a step. */
goldleaf_status gl_copy_coefficients(goldleaf_polynomials *self, goldleaf_matrix out);

/* goldleaf_polynomials_values(), within a step. */
goldleaf_status gl_polynomials_values(goldleaf_polynomials *self, goldleaf_matrix out,
                                      uint64_t shift, bool reversed);

#endif
