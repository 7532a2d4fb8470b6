/* Tables of numbers, and lists of digests, as people and their tools write them. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "io/source.h"
#include "io/store.h"

/* Converts the whole input to packed words in an empty store, and checks its values and shape. */
cli_status cli_text_read(cli_store *store, cli_shape *shape, cli_input *input,
                         const cli_source *source);

#endif
