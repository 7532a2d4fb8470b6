/* The number in a cell of text, or why there is none. */
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include "io/digits.h"
#include "io/source.h"

/* The cause for a cell that resembles no number at all. */
extern const char CLI_NOT_A_NUMBER[];

/* Gives NULL and the value, or a cause that completes "CELL ...". The cell is not empty. */
const char *cli_read_number(uint64_t *value, cli_span cell, cli_values values);

/* Whether a cell above the data was meant as a number: it starts with a digit or a sign, or is a
 * number that is missing or mistyped in a way that no heading is. */
bool cli_is_meant_as_number(cli_span cell, bool is_alone);

#endif
