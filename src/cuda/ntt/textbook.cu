/* The named transforms: the definition, radix-2 Cooley-Tukey, and Bailey's six steps. */
#include "cuda/ntt/ntt.cuh"

/* A transform's output, as gl_cuda_scale_rows() sees it: row k is value k. */
static gl_layout destination(const gl_transform *t)
{
    gl_layout out = t->out[0];
    out.order = out.order == GL_ROWS_REVERSED ? GL_ROWS_STRAIGHT : GL_ROWS_REVERSED;
    out.factor = t->scale;
    return out;
}

/* Brings the input, times the powers of the shift, into columns of scratch. */
static goldleaf_status load(gl_cuda *cuda, const gl_transform *t, uint64_t *scratch,
                            gl_row_order order)
{
    return gl_cuda_scale_rows(cuda, gl_columns_layout(scratch, t->log_rows, order), t->in,
                              t->log_rows, t->columns, t->shifts ? t->shifts[0] : 1);
}

static goldleaf_status store(gl_cuda *cuda, const gl_transform *t, uint64_t *scratch)
{
    return gl_cuda_scale_rows(cuda, destination(t),
                              gl_columns_layout(scratch, t->log_rows, GL_ROWS_STRAIGHT),
                              t->log_rows, t->columns, 1);
}

static goldleaf_status root_powers(gl_cuda *cuda, const gl_transform *t,
                                   const gl_twiddles **twiddles)
{
    return gl_cuda_twiddles(cuda, twiddles, {t->root, t->log_rows, 0, 0});
}

/* A thread evaluates one column at one point, by Horner's rule. */
static __global__ void evaluate_directly(uint64_t *out, const uint64_t *in, uint32_t log_rows,
                                         uint64_t count, const gl_twiddles *twiddles)
{
    uint64_t i = gl_thread_index();
    if (i >= count)
        return;
    const uint64_t *coefficients = in + (i >> log_rows << log_rows);
    uint64_t point = gl_root_power(twiddles, (uint32_t)(i % gl_two_to(log_rows)), log_rows);
    uint64_t sum = 0;
#pragma unroll 4
    for (uint32_t j = 1u << log_rows; j-- > 0;)
        sum = gl_add(gl_product(sum, point), coefficients[j]);
    out[i] = sum;
}

goldleaf_status gl_cuda_dft(gl_cuda *cuda, const gl_transform *t, uint64_t *scratch)
{
    uint64_t count = t->columns << t->log_rows;
    uint64_t step = gl_two_to(34 - t->log_rows); /* whole columns, for tens of milliseconds */
    uint32_t threads = gl_cuda_group_size(cuda, 128);
    const gl_twiddles *twiddles;
    GL_TRY(root_powers(cuda, t, &twiddles));
    GL_TRY(load(cuda, t, scratch, GL_ROWS_STRAIGHT));
    for (uint64_t first = 0; first < count; first += step) {
        uint64_t n = gl_min(step, count - first);
        GL_TRY(gl_cuda_launch(cuda, evaluate_directly, gl_divide_up(n, threads), threads, 0,
                              scratch + count + first, scratch + first, t->log_rows, n, twiddles));
        GL_TRY(gl_cuda_poll(cuda, 0));
    }
    return store(cuda, t, scratch + count);
}

/* Joins transforms of 2^level points in pairs, a thread a butterfly. */
static __global__ void radix_2_level(uint64_t *data, uint32_t level, uint32_t log_rows,
                                     uint64_t count, const gl_twiddles *twiddles)
{
    uint64_t i = gl_thread_index();
    if (i >= count)
        return;
    uint64_t half = gl_two_to(level), k = i & (half - 1);
    uint64_t *pair = data + 2 * i - k;
    uint64_t twiddle = gl_root_power(twiddles, (uint32_t)k << (log_rows - 1 - level), log_rows - 1);
    uint64_t even = pair[0], odd = gl_product(pair[half], twiddle);
    pair[0] = gl_add(even, odd);
    pair[half] = gl_sub(even, odd);
}

goldleaf_status gl_cuda_cooley_tukey(gl_cuda *cuda, const gl_transform *t, uint64_t *scratch)
{
    uint64_t count = (t->columns << t->log_rows) / 2;
    uint32_t threads = gl_cuda_group_size(cuda, 256);
    const gl_twiddles *twiddles;
    GL_TRY(root_powers(cuda, t, &twiddles));
    GL_TRY(load(cuda, t, scratch, GL_ROWS_REVERSED));
    for (uint32_t level = 0; level < t->log_rows; level++)
        GL_TRY(gl_cuda_launch(cuda, radix_2_level, gl_divide_up(count, threads), threads, 0,
                              scratch, level, t->log_rows, count, twiddles));
    return store(cuda, t, scratch);
}

/* Element k of line j, in each column, times root^(j * k). */
static __global__ void twiddle_lines(uint64_t *data, uint32_t log_length, uint32_t log_rows,
                                     uint64_t count, const gl_twiddles *twiddles)
{
    uint64_t i = gl_thread_index();
    if (i >= count)
        return;
    uint64_t row = i & (gl_two_to(log_rows) - 1);
    uint64_t exponent = (row >> log_length) * (row & (gl_two_to(log_length) - 1));
    data[i] = gl_product(data[i], gl_root_power(twiddles, (uint32_t)exponent, log_rows));
}

/* Each column of `in` is a matrix of 2^log_height rows; that of `out` becomes its transpose. */
static goldleaf_status transpose(gl_cuda *cuda, const gl_transform *t, gl_layout out, gl_layout in,
                                 uint32_t log_height)
{
    uint64_t height = gl_two_to(log_height), width = gl_two_to(t->log_rows - log_height);
    GL_TRY(gl_cuda_charge_kernel(cuda));
    return gl_cuda_copy_stack(
        cuda, cuda->stream, {out.data, out.column_stride, out.row_stride, height * out.row_stride},
        {in.data, in.column_stride, width * in.row_stride, in.row_stride}, t->columns, height,
        width, out.factor);
}

/* Transforms every run of 2^log_length words. */
static goldleaf_status transform_runs(gl_cuda *cuda, const gl_transform *t, uint64_t *out,
                                      uint64_t *in, uint32_t log_length)
{
    gl_transform runs = {};
    runs.in = gl_columns_layout(in, log_length, GL_ROWS_STRAIGHT);
    runs.out[0] = gl_columns_layout(out, log_length, GL_ROWS_REVERSED);
    runs.n_outputs = 1;
    runs.columns = t->columns << (t->log_rows - log_length);
    runs.log_rows = log_length;
    runs.root = gl_pow(t->root, gl_two_to(t->log_rows - log_length));
    runs.scale = 1;
    return gl_cuda_transform_columns(cuda, runs);
}

goldleaf_status gl_cuda_six_step(gl_cuda *cuda, const gl_transform *t, uint64_t *scratch)
{
    uint64_t count = t->columns << t->log_rows;
    uint32_t log_first = t->log_rows / 2, log_second = t->log_rows - log_first;
    uint32_t threads = gl_cuda_group_size(cuda, 256);
    gl_layout a = gl_columns_layout(scratch, t->log_rows, GL_ROWS_STRAIGHT);
    gl_layout b = gl_columns_layout(scratch + count, t->log_rows, GL_ROWS_STRAIGHT);
    gl_layout in = t->in, out = destination(t);
    if (t->shifts || in.order == GL_ROWS_REVERSED || gl_is_row_major(&in, t->columns)) {
        GL_TRY(load(cuda, t, a.data, GL_ROWS_STRAIGHT));
        in = a;
    }
    GL_TRY(transpose(cuda, t, b, in, log_first));
    GL_TRY(transform_runs(cuda, t, a.data, b.data, log_first));
    const gl_twiddles *twiddles;
    GL_TRY(root_powers(cuda, t, &twiddles));
    GL_TRY(gl_cuda_launch(cuda, twiddle_lines, gl_divide_up(count, threads), threads, 0, a.data,
                          log_first, t->log_rows, count, twiddles));
    GL_TRY(transpose(cuda, t, b, a, log_second));
    GL_TRY(transform_runs(cuda, t, a.data, b.data, log_second));
    if (out.order == GL_ROWS_STRAIGHT && !gl_is_row_major(&out, t->columns))
        return transpose(cuda, t, out, a, log_first);
    GL_TRY(transpose(cuda, t, b, a, log_first));
    return store(cuda, t, b.data);
}
