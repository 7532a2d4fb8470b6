/* The header of NumPy's .npy format, versions 1 to 3 (numpy.lib.format). */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "io/input.h"
#include "io/source.h"

#define CLI_NPY_MAGIC "\x93NUMPY"
#define CLI_MAX_NPY_HEADER_BYTES (64 * CLI_KIB)

enum {
    CLI_NPY_WRITTEN_BYTES = 128 /* any two dimensions fit */
};

/* How integers lie in a binary file. */
typedef struct cli_layout {
    unsigned item_bytes; /* 1, 2, 4 or 8 */
    bool is_signed, big_endian;
    bool by_columns; /* Fortran order */
    bool is_vector;  /* one dimension, read as one column */
} cli_layout;

/* Reads up to the first byte of the data. */
cli_status cli_npy_read_header(cli_input *input, cli_layout *layout, cli_shape *shape);

/* The header of little-endian unsigned words, row by row. */
void cli_npy_format_header(char out[CLI_NPY_WRITTEN_BYTES], cli_shape shape, unsigned word_bytes,
                           bool is_vector);

#endif
