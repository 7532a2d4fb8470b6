/* Where a pass finds its points, in global and in shared memory. For pass.cu alone.
 *
 *   line    the 2^log_points elements of one column and coset that differ only in the pass's digit
 *   tile    the 2^log_lines lines of one block, in shared memory
 *   task    one thread's work in a stage: as many points of a line as the first stage's radix
 *   side    the pass's input, or one of its outputs
 *   slot    where the first stage leaves a frequency: k lands in slot k * turn, modulo its radix
 */
#ifndef GL_PASS_ADDRESSES_CUH
#define GL_PASS_ADDRESSES_CUH

#include "cuda/ntt/pass.cuh"

struct side {
    gl_layout layout;
    uint64_t factor;      /* in Montgomery form; 0 for none */
    uint64_t point_bytes; /* between neighbours in a line */
    bool reversed;        /* a line lies in reversed order */
    uint32_t log_abreast; /* neighbouring threads take the same task of this many lines */
};

#define LOG_WOVEN_LINES 3

/* Where the twists come from. */
typedef enum twist_kind {
    TWIST_NONE,
    TWIST_TABLE,
    TWIST_WOVEN_TABLE, /* with 2^LOG_WOVEN_LINES frequencies side by side, for lines abreast */
    TWIST_SERIES       /* a butterfly's are a geometric series, formed from two of them */
} twist_kind;

/* What a block's last warp fetches for later blocks; see pass_prefetch.cuh. */
struct prefetch_plan {
    uint32_t log_group;       /* tiles that share the work */
    uint32_t tiles_ahead;     /* from the group to the one that it fetches */
    uint32_t log_units;       /* cache lines across a group */
    uint32_t log_unit_lines;  /* lines, */
    uint32_t log_unit_points; /* or else points, in one cache line */
    uint32_t n_steps;         /* of a lane; 0 for no prefetch */
};

struct parameters {
    side in, out[GL_MAX_OUTPUTS];
    uint32_t n_outputs, n_direct; /* the others go through write_tile() */
    uint64_t columns, n_lines;    /* of a coset */
    uint32_t log_cosets, bits_above, bits_below;
    /* Lines are numbered by 2^log_run indices, then by column, then by the rest of the index.
     * The coset's bits are inserted at `coset_at`. */
    uint32_t log_run, coset_at;
    bool lines_reversed;
    uint32_t log_lines, n_tasks; /* of a tile */
    uint32_t line_pitch;         /* words from one line of the tile to the next */
    uint32_t turn;               /* see gl_turn_of() */
    const gl_twiddles *twiddles;
    /* Whole twists by coset, frequency and point; or, for a series, the shift's part of them. */
    const uint64_t *twists;
    twist_kind twist;
    uint64_t scale; /* in Montgomery form */
    prefetch_plan prefetch;
};

#define NO_LINE UINT64_MAX /* as `in`: the last tile reaches past the lines */

struct line {
    uint64_t in, out[GL_MAX_OUTPUTS]; /* byte offsets of its first point */
    uint32_t frequency;               /* what earlier passes left above the digit, reversed */
    uint32_t coset;
};

#define LOG_BANK_WORDS 4 /* shared memory serves this many words at once */
#define BANK_WORDS (1u << LOG_BANK_WORDS)

/* A line's points lie in the tile as a row for each slot of the first stage. The odd pitch of rows,
 * and that of lines, spread every stage's accesses over the banks. With radix 32 the tile is
 * instead *swizzled*: a word's bank is XORed with its row and its line. Three such tiles of 64 KiB
 * leave Hopper 60 KiB of L1 cache for the loads in flight, where padded ones would leave 28. */
static constexpr uint32_t row_pitch(gl_stages stages)
{
    return 1u << stages.log_tasks() | !stages.is_wide();
}

/* A gl_stages, as a template's argument. */
template <uint32_t LOG_LINE_POINTS, bool WIDE> struct fixed_stages {
    static constexpr gl_stages OF = gl_stages_of(LOG_LINE_POINTS, WIDE);
    static constexpr int LOG_POINTS = OF.log_points, LOG_RADIX = OF.log_radix;
    static constexpr int LOG_TASKS = OF.log_tasks(), LOG_LAST_RADIX = OF.log_last_radix();
    static constexpr bool HAS_MIDDLE = OF.has_middle(), IS_SWIZZLED = OF.is_wide();
    static constexpr uint32_t ROW_PITCH = row_pitch(OF), MOST_THREADS = gl_most_pass_threads(OF);
};

/* What starts the lines of a tile evenly over the banks. */
static __host__ __device__ constexpr uint32_t line_skew(uint32_t log_lines)
{
    return log_lines < LOG_BANK_WORDS ? BANK_WORDS >> log_lines : 1;
}

/* A word of the tile, from which others are found by constant steps in one direction. */
template <typename Stages> struct cursor {
    char *tile;
    uint32_t bytes;

    __device__ __forceinline__ cursor(const parameters &p, uint64_t *words, uint32_t line_number,
                                      uint32_t row, uint32_t column)
        : tile((char *)words)
    {
        uint32_t word = line_number * p.line_pitch + row * Stages::ROW_PITCH + column;
        if (Stages::IS_SWIZZLED)
            word ^= (line_number * line_skew(p.log_lines) ^ row) % BANK_WORDS;
        bytes = word * sizeof(uint64_t);
    }

    /* If swizzled, from row 0. */
    __device__ __forceinline__ uint64_t &down(uint32_t rows) const
    {
        uint32_t flip = Stages::IS_SWIZZLED ? rows % BANK_WORDS : 0;
        return ((uint64_t *)(tile + (bytes ^ flip * 8)))[rows * Stages::ROW_PITCH];
    }

    /* If swizzled, from column 0. */
    __device__ __forceinline__ uint64_t &along(uint32_t columns) const
    {
        uint32_t flip = Stages::IS_SWIZZLED ? columns % BANK_WORDS : 0;
        return ((uint64_t *)(tile + (bytes ^ flip * 8)))[columns - flip];
    }
};

template <typename Number> GL_DEVICE Number low_bits(Number number, uint32_t n_bits)
{
    return number & (((Number)1 << n_bits) - 1);
}

/* `number` without the n_bits from bit `at` on, and with the gap closed. */
template <typename Number> GL_DEVICE Number cut_out(Number number, uint32_t at, uint32_t n_bits)
{
    return number >> (at + n_bits) << at | low_bits(number, at);
}

GL_DEVICE uint64_t line_offset(const gl_layout &layout, uint32_t index, uint32_t log_rows,
                               uint64_t column, uint32_t coset)
{
    uint32_t row = layout.order == GL_ROWS_REVERSED ? gl_reversed(index, log_rows) : index;
    return sizeof(uint64_t) *
           (row * layout.row_stride + column * layout.column_stride + coset * layout.coset_stride);
}

GL_DEVICE line locate_line(const parameters &p, uint32_t log_points, uint64_t number)
{
    uint32_t coset = low_bits((uint32_t)(number >> p.coset_at), p.log_cosets);
    uint64_t in_coset = cut_out(number, p.coset_at, p.log_cosets);
    if (in_coset >= p.n_lines)
        return {NO_LINE, {NO_LINE, NO_LINE}, 0, 0};
    uint64_t run = in_coset >> p.log_run, column = run % p.columns;
    /* The bits above the digit and those below it, side by side. */
    uint64_t in_column = run / p.columns << p.log_run | low_bits(in_coset, p.log_run);
    if (p.lines_reversed)
        in_column = gl_reversed((uint32_t)in_column, p.bits_above + p.bits_below);
    uint64_t above = in_column >> p.bits_below;
    /* This moves those above up, past a digit of zero. */
    uint32_t index = (uint32_t)(in_column + (above << p.bits_below) * ((1u << log_points) - 1));
    uint32_t log_rows = p.bits_above + log_points + p.bits_below;
    line located;
    located.in = line_offset(p.in.layout, index, log_rows, column, coset);
    for (uint32_t i = 0; i < GL_MAX_OUTPUTS; i++)
        located.out[i] = line_offset(p.out[i].layout, index, log_rows, column, coset);
    located.frequency = gl_reversed((uint32_t)above, p.bits_above);
    located.coset = coset;
    return located;
}

struct place {
    uint32_t line, task;
};

/* Which task of which line has this number in the tile, if a line has 2^log_count. */
GL_DEVICE place place_of(const side &of, uint32_t number, uint32_t log_count)
{
    return {cut_out(number, of.log_abreast, log_count),
            low_bits(number >> of.log_abreast, log_count)};
}

/* gl_reversed() of up to five bits, in a form that the compiler can fold. */
GL_DEVICE int reversed_constant(int index, int n_bits)
{
    int of_five = (index & 1) << 4 | (index & 2) << 2 | (index & 4) | (index & 8) >> 2 | index >> 4;
    return of_five >> (5 - n_bits);
}

/* visit(e, word) for point task + (e << LOG_TASKS) of a line, for every e. Each branch spends
 * at most an addition on an address. */
template <typename Stages, typename Visit>
GL_DEVICE void for_each_point(const side &of, uint64_t line_bytes, uint32_t task, Visit visit)
{
    constexpr int LOG_TASKS = Stages::LOG_TASKS, LOG_RADIX = Stages::LOG_RADIX;
    char *address = (char *)of.layout.data + line_bytes;
    if (of.reversed) {
        address += (gl_reversed(task, LOG_TASKS) << LOG_RADIX) * of.point_bytes;
#pragma unroll
        for (int i = 0; i < 1 << LOG_RADIX; i++, address += of.point_bytes)
            visit(reversed_constant(i, LOG_RADIX), *(uint64_t *)address);
    } else if (of.point_bytes == sizeof(uint64_t)) {
#pragma unroll
        for (int e = 0; e < 1 << LOG_RADIX; e++)
            visit(e, ((uint64_t *)address + task)[e << LOG_TASKS]);
    } else {
        address += task * of.point_bytes;
#pragma unroll
        for (int e = 0; e < 1 << LOG_RADIX; e++, address += of.point_bytes << LOG_TASKS)
            visit(e, *(uint64_t *)address);
    }
}

/* Where in its row the first stage leaves a task's word. Each later stage finds point j at
 * j * turn, so that its fixed root gives the frequencies in order. */
template <typename Stages> GL_DEVICE uint32_t place_in_row(const parameters &p, uint32_t task)
{
    constexpr uint32_t LAST_RADIX = 1 << Stages::LOG_LAST_RADIX;
    uint32_t for_last = task * p.turn % LAST_RADIX;
    if constexpr (!Stages::HAS_MIDDLE)
        return for_last;
    return task / LAST_RADIX * p.turn % GL_RADIX * LAST_RADIX + for_last;
}

/* Where the last stage's butterfly starts that yields the frequencies whose low bits are `ending`.
 * The first stage chose the row by the lowest of them, and a middle stage the part of the row by
 * the next. */
template <typename Stages>
GL_DEVICE cursor<Stages> butterfly_at(const parameters &p, uint64_t *tile, uint32_t line_number,
                                      uint32_t ending)
{
    constexpr uint32_t ROWS = 1 << Stages::LOG_RADIX;
    uint32_t part = Stages::HAS_MIDDLE ? ending / ROWS : 0;
    return {p, tile, line_number, ending * p.turn % ROWS, part << Stages::LOG_LAST_RADIX};
}

#endif
