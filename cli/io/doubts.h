/* Ways in which a table of valid numbers can still be the wrong one. No single cell shows them, so
 * the evidence is gathered over the whole file. */
#ifndef CLI_DOUBTS_H
#define CLI_DOUBTS_H

#include "io/digits.h"
#include "io/source.h"

#include <inttypes.h>

/* A cell's line and column, from 1. */
typedef struct cli_place {
    uint64_t line, column;
} cli_place;

/* Starts a message; takes the file's name, the line and the column. */
#define CLI_PLACE "%s: line %" PRIu64 ", column %" PRIu64 ": "

/* Start with zeros. */
typedef struct cli_doubts {
    bool is_not_rounded;
    uint64_t n_lost_digits;
    cli_place first_rounded;

    bool is_not_grouped;
    cli_place first_padded_group;

    bool is_not_counter; /* the first column is not 0, 1, 2 ... or 1, 2, 3 ... */
    uint64_t counter_start;
} cli_doubts;

/* `row` counts the rows of data, from 0. */
void cli_doubts_observe(cli_doubts *doubts, cli_span cell, uint64_t value, cli_place place,
                        uint64_t row);

/* Refuses a file whose numbers were rounded to 15 digits, or split at their thousands. */
cli_status cli_doubts_settle(const cli_doubts *doubts, const cli_source *source, const char *name);

#endif
