#include "cuda/ntt/twiddles.cuh"

#define THREADS 256
#define ORDER_OF_TWO 192

uint32_t gl_turn_of(gl_table_key key)
{
    uint32_t log_radix = key.log_radix;
    uint64_t root = gl_pow(key.root, gl_two_to(key.log_order - log_radix));
    uint64_t fixed = gl_pow(2, ORDER_OF_TWO >> log_radix), step = gl_mul(fixed, fixed);
    uint32_t turn = 1;
    for (; fixed != root && turn + 1 < 1u << log_radix; fixed = gl_mul(fixed, step))
        turn += 2;
    return turn;
}

/* Entry i of the table of a stage that ends a transform of 2^log_size points. */
GL_DEVICE void fill_factor(uint64_t *table, uint32_t i, gl_table_key key, uint32_t turn,
                           uint32_t log_size, uint32_t log_radix)
{
    if (i >> log_size)
        return;
    uint32_t log_count = log_size - log_radix;
    uint32_t point = i >> log_count, butterfly = i & ((1u << log_count) - 1);
    uint32_t place = gl_factor_place(point * turn & ((1u << log_radix) - 1), butterfly, log_count);
    uint64_t exponent = (uint64_t)(point * butterfly) << (key.log_order - log_size);
    table[place] = gl_power(gl_to_montgomery(key.root), exponent);
}

static __global__ void fill_twiddles(gl_twiddles *twiddles, gl_table_key key, uint32_t turn)
{
    uint32_t i = (uint32_t)gl_thread_index();
    uint32_t level = i / GL_WINDOW, digit = i % GL_WINDOW;
    twiddles->windows[level][digit] =
        gl_power(gl_to_montgomery(key.root), (uint64_t)digit << (level * GL_WINDOW_BITS));
    gl_stages stages = {key.log_points, key.log_radix};
    if (stages.has_middle())
        fill_factor(twiddles->middle, i, key, turn, 2 * GL_LOG_RADIX, GL_LOG_RADIX);
    fill_factor(twiddles->last, i, key, turn, key.log_points, stages.log_last_radix());
}

goldleaf_status gl_cuda_twiddles(gl_cuda *cuda, const gl_twiddles **twiddles, gl_table_key key)
{
    for (uint32_t i = 0; i < GL_N_TABLES; i++) {
        gl_table_key cached = cuda->table_keys[i];
        *twiddles = &cuda->tables[i];
        if (cached.root == key.root && cached.log_order == key.log_order &&
            cached.log_points == key.log_points && cached.log_radix == key.log_radix)
            return GOLDLEAF_OK;
    }
    static_assert(4 * GL_WINDOW >= 1 << GL_MAX_LOG_POINTS, "a thread for each entry");
    uint64_t oldest = cuda->n_tables_made++ % GL_N_TABLES;
    cuda->table_keys[oldest] = {};
    GL_TRY(gl_cuda_launch(cuda, fill_twiddles, 4 * GL_WINDOW / THREADS, THREADS, 0,
                          &cuda->tables[oldest], key, gl_turn_of(key)));
    cuda->table_keys[oldest] = key;
    *twiddles = &cuda->tables[oldest];
    return GOLDLEAF_OK;
}
