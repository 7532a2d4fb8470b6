#include "io/writer.h"

#include "io/digits.h"
#include "io/npy.h"

cli_status cli_writer_open(cli_writer *writer, const cli_arguments *arguments)
{
    const char *path = arguments->output ? arguments->output : "-";
    *writer = (cli_writer){.format = arguments->output_format, .separator = ' '};
    if (cli_has_extension(path, ".csv"))
        writer->separator = ',';
    if (cli_has_extension(path, ".tsv"))
        writer->separator = '\t';
    CLI_TRY(cli_choose_format(&writer->format, path, "--output-format"));
    return cli_output_open(&writer->output, path);
}

cli_status cli_writer_begin(cli_writer *writer, cli_contents contents)
{
    writer->contents = contents;
    if (writer->format != CLI_FORMAT_NPY)
        return CLI_OK;
    char header[CLI_NPY_WRITTEN_BYTES];
    cli_npy_format_header(header, contents.shape, cli_word_bytes(contents.values),
                          contents.is_vector);
    return cli_output_write(writer->output, header, sizeof header);
}

enum {
    TEXT_WORDS = 1 << 12, /* in a write */
    BINARY_WORDS = 1 << 18
};

static cli_status write_text(const cli_writer *writer, const char *words, size_t n_words)
{
    const cli_contents *contents = &writer->contents;
    const unsigned word_bytes = cli_word_bytes(contents->values);
    char text[TEXT_WORDS * (CLI_DECIMAL_DIGITS + 1)], *end = text;
    if (contents->digests) {
        const goldleaf_digest *digests = (const void *)words;
        for (size_t i = 0; i < n_words / contents->shape.columns; i++) {
            (void)cli_format_digest(end, &digests[i]);
            end += CLI_DIGEST_DIGITS;
            *end++ = '\n';
        }
    } else {
        uint64_t column = writer->n_written % contents->shape.columns;
        for (size_t i = 0; i < n_words; i++) {
            uint64_t word = 0;
            memcpy(&word, words + i * word_bytes, word_bytes);
            end = cli_format_decimal(end, word);
            column = column + 1 < contents->shape.columns ? column + 1 : 0;
            *end++ = (char)(column ? writer->separator : '\n');
        }
    }
    return cli_output_write(writer->output, text, (size_t)(end - text));
}

cli_status cli_writer_append(cli_writer *writer, const void *words, uint64_t n_words)
{
    const cli_shape shape = writer->contents.shape;
    const unsigned word_bytes = cli_word_bytes(writer->contents.values);
    const bool is_text = writer->format == CLI_FORMAT_TEXT;
    const size_t most = is_text ? TEXT_WORDS : BINARY_WORDS;
    for (uint64_t done = 0, n; done < n_words; done += n) {
        n = n_words - done < most ? n_words - done : most;
        const char *piece = (const char *)words + done * word_bytes;
        CLI_TRY(is_text ? write_text(writer, piece, n)
                        : cli_output_write(writer->output, piece, n * word_bytes));
        writer->n_written += n;
        if (cli_output_is_file(writer->output)) /* a pipe's reader may be using the terminal */
            cli_progress_show("writing",
                              (double)writer->n_written / (double)(shape.rows * shape.columns));
    }
    return CLI_OK;
}

cli_status cli_writer_end(cli_writer *writer)
{
    return cli_output_end(writer->output);
}

cli_status cli_write_whole(cli_writer *writer, cli_contents contents, const void *words)
{
    CLI_TRY(cli_writer_begin(writer, contents));
    CLI_TRY(cli_writer_append(writer, words, contents.shape.rows * contents.shape.columns));
    return cli_writer_end(writer);
}
