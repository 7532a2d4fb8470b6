/* The suite's tables as text. */
#ifndef BENCH_TEXT_H
#define BENCH_TEXT_H

#include <stdio.h>

#include "bench/measure.h"
#include "bench/tables.h"

typedef struct bench_text {
    FILE *stream;
    bool on_gpu;
    bench_layout layout;
    size_t n_series; /* of a table that is side by side */
    char cells[BENCH_MAX_SERIES][32];
} bench_text;

void bench_text_banner(const bench_text *text, const bench_workspace *workspace,
                       uint64_t group_size);

/* Starts the table that has these entries. */
void bench_text_table(bench_text *text, const bench_entry *entries, size_t count);

/* `result` is NULL for a row that is left out. */
void bench_text_row(bench_text *text, const bench_entry *entry, const bench_result *result);

#endif
