/* The cells of one line of text. */
#ifndef CLI_CELLS_H
#define CLI_CELLS_H

#include "io/digits.h"

/* An iterator; a copy starts again from the same place. */
typedef struct cli_cells {
    cli_span rest;
    char separator;      /* ';', '\t', ',', or ' ' for runs of blanks and for a single cell */
    uint64_t n_trailing; /* separators that were dropped from the end */
} cli_cells;

/* Drops the comment and the trailing separators, and finds the separator. A line has just one, so
 * that "1,5;2,5" and "1 000,2 000" are two bad cells and never four good ones. */
cli_cells cli_cells_of(cli_span line);

static inline bool cli_cells_left(const cli_cells *cells)
{
    return cells->rest.start < cells->rest.end;
}

/* The next cell, without its padding and quotes. There must be one left. */
cli_span cli_cells_next(cli_cells *cells);

/* Whether the text starts with what a spreadsheet writes for a failed formula, such as #N/A. */
bool cli_is_formula_error(cli_span text);

#endif
