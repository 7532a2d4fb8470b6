/* The suite's results in Google Benchmark's format: an entry for each repetition, in ns. */
#ifndef BENCH_JSON_H
#define BENCH_JSON_H

#include <jansson.h>

#include "bench/measure.h"
#include "bench/tables.h"

/* Makes a document with no rows, for json_decref(). */
cli_status bench_json_create(json_t **document, const bench_workspace *workspace,
                             uint64_t group_size);

/* `result` is NULL for a row that is left out. */
cli_status bench_json_add(json_t *document, const bench_entry *entry, const bench_result *result);

cli_status bench_json_print(const json_t *document);

#endif
