#include "io/cells.h"

#include <string.h>

/* Pasted and joined files carry these around numbers: a byte-order mark, a no-break space and a
 * zero-width space. They pad a cell, and never separate two. */
static const char *const INVISIBLE[] = {CLI_BYTE_ORDER_MARK, "\xC2\xA0", "\xE2\x80\x8B"};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *find(cli_span text, char c)
{
    return memchr(text.start, c, cli_span_length(text));
}

/* The length of the padding character at one end of the text, or 0. */
static inline size_t padding(cli_span text, bool at_end)
{
    if (text.start == text.end)
        return 0;
    const char edge = *(at_end ? text.end - 1 : text.start);
    if ((unsigned char)edge < 0x80)
        return is_blank(edge);
    for (size_t i = 0; i < sizeof INVISIBLE / sizeof *INVISIBLE; i++) {
        const size_t n = strlen(INVISIBLE[i]);
        if (n <= cli_span_length(text) &&
            !memcmp(at_end ? text.end - n : text.start, INVISIBLE[i], n))
            return n;
    }
    return 0;
}

static inline cli_span trim(cli_span text)
{
    for (size_t n; (n = padding(text, false));)
        text.start += n;
    for (size_t n; (n = padding(text, true));)
        text.end -= n;
    return text;
}

bool cli_is_formula_error(cli_span text)
{
    static const char *const ERRORS[] = {"#N/A",  "#VALUE!", "#REF!",  "#DIV/0!",
                                         "#NUM!", "#NAME?",  "#NULL!", "#SPILL!"};
    for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
        if (cli_starts_with(text, ERRORS[i]))
            return true;
    return false;
}

/* A # starts a comment, except in a failed formula and in a typo such as "12#4". */
static cli_span drop_comment(cli_span line)
{
    const char *mark = find(line, '#');
    if (!mark || cli_is_formula_error((cli_span){mark, line.end}))
        return line;
    const cli_span before = trim((cli_span){line.start, mark});
    if (before.start == before.end || (cli_span_length(before) == 1 && *before.start == '"'))
        return (cli_span){line.start, line.start};
    const bool is_typo = before.end == mark && mark + 1 < line.end && cli_is_digit(mark[1]);
    return is_typo ? line : (cli_span){line.start, mark};
}

static const char *find_unquoted(cli_span text, char c)
{
    const char *first = find(text, c);
    if (!first || !find((cli_span){text.start, first}, '"'))
        return first;
    for (bool is_quoted = false; text.start < text.end; text.start++) {
        is_quoted ^= *text.start == '"';
        if (*text.start == c && !is_quoted)
            return text.start;
    }
    return NULL;
}

static char find_separator(cli_span line)
{
    if (find_unquoted(line, ';'))
        return ';';
    const char *tab = find_unquoted(line, '\t');
    if (!tab)
        return find(line, ',') ? ',' : ' ';
    /* The line is trimmed, so there is text on both sides. Beside a comma, a tab only aligns. */
    const cli_span before = trim((cli_span){line.start, tab}),
                   after = trim((cli_span){tab, line.end});
    const bool aligns = (before.start < before.end && before.end[-1] == ',') ||
                        (after.start < after.end && after.start[0] == ',');
    return aligns ? ',' : '\t';
}

/* The length of the empty quoted cell that ends the line, or 0. */
static size_t empty_quotes(cli_span line, char separator)
{
    const size_t length = cli_span_length(line);
    if (length < 2 || memcmp(line.end - 2, "\"\"", 2) != 0)
        return 0;
    return length == 2 || line.end[-3] == separator || is_blank(line.end[-3]) ? 2 : 0;
}

cli_cells cli_cells_of(cli_span line)
{
    line = drop_comment(line);
    const cli_span trimmed = trim(line);
    cli_cells cells = {.rest = trimmed, .separator = find_separator(trimmed)};
    if (cells.separator == '\t') {
        /* Here a tab at either end stands beside an empty cell. */
        const char *first_tab = find((cli_span){line.start, trimmed.start}, '\t');
        cells.rest = (cli_span){first_tab ? first_tab : trimmed.start, line.end};
    }
    while (cli_cells_left(&cells)) {
        const bool is_separator = cells.rest.end[-1] == cells.separator;
        size_t n = is_separator ? 1 : padding(cells.rest, true);
        /* A lone "" is how pandas writes a missing value in a single column. */
        if (!n && cells.separator != ' ')
            n = empty_quotes(cells.rest, cells.separator);
        if (!n)
            break;
        cells.n_trailing += is_separator && cells.separator != ' ';
        cells.rest.end -= n;
    }
    return cells;
}

/* Spreadsheets keep a long number from being rounded as ="123" or as '123. */
static cli_span unquote(cli_span cell)
{
    if (cli_starts_with(cell, "=\"") && cell.end[-1] == '"')
        cell.start++;
    const bool is_quoted = cli_span_length(cell) >= 2 && cell.start[0] == cell.end[-1] &&
                           (cell.start[0] == '"' || cell.start[0] == '\'');
    if (is_quoted)
        cell = trim((cli_span){cell.start + 1, cell.end - 1});
    cell.start += cli_starts_with(cell, "'");
    return cell;
}

cli_span cli_cells_next(cli_cells *cells)
{
    const char *start = cells->rest.start, *end = cells->rest.end;
    while (start < end && *start == ' ')
        start++;
    const char *closing =
        start < end && *start == '"' ? find((cli_span){start + 1, end}, '"') : NULL;
    const char *stop = find((cli_span){closing ? closing : start, end}, cells->separator);
    cells->rest.start = stop ? stop + 1 : end;
    const cli_span cell = trim((cli_span){start, stop ? stop : end});
    return cell.start < cell.end && cli_is_digit(*cell.start) ? cell : unquote(cell);
}
