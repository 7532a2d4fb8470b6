/* Matrices and digests, written in any format, a piece at a time. */
#ifndef CLI_WRITER_H
#define CLI_WRITER_H

#include "io/output.h"
#include "io/source.h"

/* What a file will hold. */
typedef struct cli_contents {
    cli_shape shape;
    cli_values values;
    bool is_vector; /* one column, which .npy gives one dimension */
    bool digests;   /* a row is four words, or in text 64 hex digits */
} cli_contents;

typedef struct cli_writer {
    cli_output *output;
    cli_format format;
    char separator;
    cli_contents contents;
    uint64_t n_written; /* words */
} cli_writer;

/* Opens -o, or without it standard output. The output owns all that needs releasing. */
cli_status cli_writer_open(cli_writer *writer, const cli_arguments *arguments);

/* Begin, append every word of the shape, row by row, and end. Digests come whole. */
cli_status cli_writer_begin(cli_writer *writer, cli_contents contents);
cli_status cli_writer_append(cli_writer *writer, const void *words, uint64_t n_words);
cli_status cli_writer_end(cli_writer *writer);

/* All three at once. */
cli_status cli_write_whole(cli_writer *writer, cli_contents contents, const void *words);

static inline cli_contents cli_digest_contents(uint64_t count)
{
    return (cli_contents){.shape = {count, sizeof(goldleaf_digest) / sizeof(uint64_t)},
                          .digests = true};
}

#endif
