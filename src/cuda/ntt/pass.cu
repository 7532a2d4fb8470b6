/* Turns a pass into the addresses and tables that its kernel needs. */
#include "cuda/ntt/pass_kernel.cuh"

#define FILL_THREADS 256
#define LOG_CACHED_TWISTS 17 /* that stay in any card's L2 cache */

static uint32_t line_pitch(gl_pass_shape shape)
{
    uint32_t padding = shape.stages.is_wide() ? 0 : line_skew(shape.log_lines);
    return (row_pitch(shape.stages) << shape.stages.log_radix) + padding;
}

uint32_t gl_pass_shared_bytes(gl_pass_shape shape)
{
    return (uint32_t)(line_pitch(shape) * sizeof(uint64_t) + sizeof(line)) << shape.log_lines;
}

/* A thread makes the word at its own place, so this undoes gl_factor_place(). */
static __global__ void fill_twists(uint64_t *twists, const gl_twiddles *twiddles, gl_table_key key,
                                   uint32_t log_woven, const uint64_t *shift_powers, uint64_t scale)
{
    uint32_t i = (uint32_t)gl_thread_index(), coset = i >> key.log_order;
    uint32_t log_tasks = key.log_points - key.log_radix, place = cut_out(i, 1, log_woven);
    uint32_t frequency = low_bits(i, key.log_order) >> (key.log_points + log_woven) << log_woven |
                         low_bits(i >> 1, log_woven);
    place = low_bits(place, key.log_points);
    uint32_t point = cut_out(place, 1, log_tasks) << log_tasks | low_bits(place >> 1, log_tasks);
    twists[i] = gl_product(gl_root_power(twiddles, frequency * point, key.log_order),
                           shift_powers ? shift_powers[coset << key.log_points | place] : scale);
}

/* log2 of the rows from one point of a line to the next. */
static uint32_t log_point_rows(const gl_pass *pass, const gl_layout *layout)
{
    return layout->order == GL_ROWS_REVERSED ? pass->bits_above : pass->bits_below;
}

static bool has_contiguous_lines(const gl_pass *pass, const gl_layout *layout)
{
    return !gl_is_row_major(layout, pass->columns) &&
           !gl_interleaves_cosets(layout, pass->columns, pass->log_cosets) &&
           log_point_rows(pass, layout) == 0;
}

/* `reversed`: the line's digit holds a point's number reversed. */
static side side_of(const gl_pass *pass, const gl_layout *layout, bool reversed)
{
    side made = {};
    made.layout = *layout;
    made.factor = layout->factor == 1 ? 0 : gl_to_montgomery(layout->factor);
    made.reversed = reversed;
    made.log_abreast = has_contiguous_lines(pass, layout) ? 0 : pass->shape.log_lines;
    made.point_bytes = sizeof(uint64_t) * layout->row_stride << log_point_rows(pass, layout);
    return made;
}

/* Whether a warp's stores from registers would fill sectors, and need no product. */
static bool is_direct(const side *out)
{
    return !out->factor && !(out->reversed && out->log_abreast == 0);
}

/* Numbers the lines so that those of a tile are neighbours on each side whose points are not. */
static void number_lines(parameters *p, const gl_pass *pass)
{
    const gl_layout *sides[1 + GL_MAX_OUTPUTS] = {&pass->in, &pass->out[0], &pass->out[1]};
    p->log_run = pass->bits_above + pass->bits_below;
    /* Columns close together find a large table of twists in the cache. */
    if (pass->twists &&
        pass->bits_above + pass->shape.stages.log_points + pass->log_cosets > LOG_CACHED_TWISTS)
        p->log_run = (uint32_t)gl_min(p->log_run, pass->shape.log_lines + 2);
    /* Neighbouring blocks take different cosets, and find their common input in the cache. */
    p->coset_at = pass->shape.log_lines;
    for (uint32_t i = 0; i <= pass->n_outputs; i++) {
        if (gl_interleaves_cosets(sides[i], pass->columns, pass->log_cosets))
            p->coset_at = 0;
        if (gl_is_row_major(sides[i], pass->columns))
            p->log_run = 0;
        else if (sides[i]->column_stride < sides[i]->row_stride) /* columns share sectors */
            p->log_run = (uint32_t)gl_min(p->log_run, pass->shape.log_lines);
        if (!has_contiguous_lines(pass, sides[i]))
            p->lines_reversed = sides[i]->order == GL_ROWS_REVERSED;
    }
}

static twist_kind twist_of(const gl_pass *pass)
{
    if (pass->bits_above == 0)
        return pass->shift_powers ? TWIST_TABLE : TWIST_NONE;
    if (!pass->twists)
        return TWIST_SERIES;
    /* Lines that lie side by side in a reversed column have neighbouring frequencies. */
    bool is_woven = pass->in.order == GL_ROWS_REVERSED && pass->bits_above >= LOG_WOVEN_LINES &&
                    !gl_is_row_major(&pass->in, pass->columns);
    return is_woven ? TWIST_WOVEN_TABLE : TWIST_TABLE;
}

typedef void pass_kernel(parameters);

template <typename Limb, uint32_t LOG_POINTS = GL_MAX_LOG_POINTS>
static pass_kernel *kernel_for(gl_stages stages)
{
    if constexpr (LOG_POINTS > 0)
        if (stages.log_points < LOG_POINTS)
            return kernel_for<Limb, LOG_POINTS - 1>(stages);
    if constexpr (gl_may_be_wide(LOG_POINTS))
        if (stages.is_wide())
            return transform_lines<Limb, fixed_stages<LOG_POINTS, true>>;
    return transform_lines<Limb, fixed_stages<LOG_POINTS, false>>;
}

goldleaf_status gl_cuda_run_pass(gl_cuda *cuda, const gl_pass *pass)
{
    gl_pass_shape shape = pass->shape;
    gl_table_key key = {gl_pow(pass->root, gl_two_to(pass->bits_below)),
                        pass->bits_above + shape.stages.log_points, shape.stages.log_points,
                        shape.stages.log_radix};
    parameters p = {};
    GL_TRY(gl_cuda_twiddles(cuda, &p.twiddles, key));
    p.turn = gl_turn_of(key);
    p.in = side_of(pass, &pass->in, pass->in.order == GL_ROWS_REVERSED);
    for (uint32_t i = 0; i < pass->n_outputs; i++)
        p.out[i] = side_of(pass, &pass->out[i], pass->out[i].order == GL_ROWS_STRAIGHT);
    p.n_outputs = pass->n_outputs;
    while (p.n_direct < p.n_outputs && is_direct(&p.out[p.n_direct]))
        p.n_direct++;
    p.columns = pass->columns;
    p.n_lines = pass->columns << (pass->bits_above + pass->bits_below);
    p.log_cosets = pass->log_cosets;
    p.bits_above = pass->bits_above;
    p.bits_below = pass->bits_below;
    number_lines(&p, pass);
    p.log_lines = shape.log_lines;
    p.n_tasks = 1u << (shape.log_lines + shape.stages.log_tasks());
    p.line_pitch = line_pitch(shape);
    p.twists = pass->shift_powers;
    p.twist = twist_of(pass);
    p.prefetch = plan_prefetch(p, shape.stages.log_points);
    p.scale = gl_to_montgomery(pass->scale);
    if (pass->twists) {
        uint32_t log_woven = p.twist == TWIST_WOVEN_TABLE ? LOG_WOVEN_LINES : 0;
        GL_TRY(gl_cuda_launch(
            cuda, fill_twists, gl_two_to(key.log_order + p.log_cosets) / FILL_THREADS, FILL_THREADS,
            0, pass->twists, p.twiddles, key, log_woven, pass->shift_powers, p.scale));
        p.twists = pass->twists;
    }
    uint64_t n_blocks = gl_divide_up(p.n_lines, gl_two_to(p.log_lines)) << p.log_cosets;
    return gl_cuda_launch(cuda, GL_FOR_CARD(cuda, kernel_for)(shape.stages), n_blocks,
                          shape.threads, gl_pass_shared_bytes(shape), p);
}
