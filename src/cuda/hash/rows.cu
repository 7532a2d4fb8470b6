/* Row hashing, a thread or a few lanes a row, or a thread for each chunk of a BLAKE3 row. */
#include "cuda/hash/hashers.cuh"

/* Rescue takes under 0.1 s for this many columns, so wider rows are cancelled between steps. */
#define STEP_COLUMNS 1024
#define MOST_CHUNK_THREADS 512

struct row_job {
    gl_row_part part; /* of row 0 */
    uint64_t row_stride, first_row, end_row;
    goldleaf_digest *out;
    gl_tile_order order;
};

/* Undoes gl_cuda_tile_position(), then applies the map. */
GL_DEVICE uint64_t leaf_of(const gl_tile_order &order, uint64_t row)
{
    uint64_t position = row & (gl_two_to(order.log_rows) - 1);
    uint32_t log_lines = order.log_rows - order.log_points;
    uint32_t point = (uint32_t)((position & (gl_two_to(order.log_points) - 1)) << log_lines) |
                     gl_reversed((uint32_t)(position >> order.log_points), log_lines);
    if (order.map.reversed)
        point = gl_reversed(point, order.log_rows);
    return (row >> order.log_rows) * order.map.coset_step + point * order.map.row_step;
}

template <typename Hasher>
static __global__ void __launch_bounds__(Hasher::MOST_THREADS, 1)
    hash_rows(const __grid_constant__ row_job job, const __grid_constant__ gl_hash_choice choice,
              const __grid_constant__ typename Hasher::constants constants)
{
    if constexpr (gl_is_compiled<typename Hasher::limb>) {
        Hasher hasher(choice, constants);
        uint64_t row = job.first_row + gl_thread_index() / Hasher::LANES;
        /* Lanes shuffle, so their warp stays whole. */
        uint32_t in_warp = Hasher::LANES == 1 ? 0 : threadIdx.x % GL_WARP / Hasher::LANES;
        if (row - in_warp >= job.end_row)
            return;
        gl_row_part part = job.part;
        part.words += row * job.row_stride;
        part.state += part.state ? row : 0;
        gl_mode<Hasher>{hasher}.hash_row(job.out + leaf_of(job.order, row), part,
                                         Hasher::LANES == 1 || row < job.end_row);
    }
}

/* A block takes 2^log_rows whole rows, and merges their chunks in pairs, level by level. */
static __global__ void __launch_bounds__(MOST_CHUNK_THREADS)
    hash_chunks(const __grid_constant__ row_job job, uint32_t log_rows)
{
    __shared__ goldleaf_digest rights[MOST_CHUNK_THREADS];
    uint32_t chunk = threadIdx.x >> log_rows, n_chunks = blockDim.x >> log_rows;
    uint64_t row = ((uint64_t)blockIdx.x << log_rows) + (threadIdx.x - (chunk << log_rows));
    gl_row_part part = job.part;
    part.words += min(row, job.end_row - 1) * job.row_stride;
    goldleaf_digest value = gl_blake3_chunk(part, chunk);
#pragma unroll 1
    for (uint32_t span = 1; span < n_chunks; span *= 2) {
        uint32_t in_pair = chunk & (2 * span - 1);
        if (in_pair == span)
            rights[threadIdx.x] = value;
        __syncthreads();
        if (in_pair == 0 && chunk + span < n_chunks)
            value = gl_blake3_hasher::parent(value, rights[threadIdx.x + (span << log_rows)],
                                             2 * span >= n_chunks);
    }
    if (chunk == 0 && row < job.end_row)
        gl_store_digest(job.out + leaf_of(job.order, row), value);
}

/* Whether the rows are whole, have several chunks, and are too few to fill the GPU. */
static bool goes_by_chunks(const gl_cuda *cuda, goldleaf_matrix in, const gl_absorb *step)
{
    return gl_hash_spec_of(step->options.hash).permutation == GL_PERMUTATION_BLAKE3 &&
           in.columns == step->width && in.columns > GL_BLAKE3_CHUNK_WORDS &&
           in.columns <= MOST_CHUNK_THREADS * GL_BLAKE3_CHUNK_WORDS &&
           in.rows <= 2 * gl_few_threads(cuda) && cuda->most_lanes != 1;
}

static goldleaf_status launch_chunks(gl_cuda *cuda, row_job job, goldleaf_matrix in)
{
    job.part.words = in.data;
    job.part.end_column = job.part.width;
    job.end_row = in.rows;
    uint32_t n_chunks = (uint32_t)gl_divide_up(in.columns, GL_BLAKE3_CHUNK_WORDS);
    /* Small blocks spread over the GPU, but four rows fill the sectors of a column. */
    uint32_t log_rows = gl_log2(gl_min(gl_max(128 / n_chunks, 4), MOST_CHUNK_THREADS / n_chunks));
    GL_TRY(gl_cuda_launch(cuda, hash_chunks, gl_divide_up(in.rows, gl_two_to(log_rows)),
                          n_chunks << log_rows, 0, job, log_rows));
    return gl_cuda_poll(cuda, 1);
}

/* The job's columns, in launches that are short enough to cancel between. */
template <typename Hasher>
static goldleaf_status launch_step(const gl_launcher<Hasher> &launcher, row_job job, uint64_t rows,
                                   double done, double share)
{
    uint64_t n_blocks =
        gl_divide_up(job.part.end_column - job.part.first_column, launcher.choice.spec.rate);
    uint64_t full_wave = 8 * gl_few_threads(launcher.cuda);
    uint64_t step = gl_round_up(gl_divide_up(launcher.most_a_launch(), n_blocks), full_wave);
    for (; job.first_row < rows; job.first_row = job.end_row) {
        job.end_row = gl_min(job.first_row + step, rows);
        uint64_t n_threads = (job.end_row - job.first_row) * Hasher::LANES;
        GL_TRY(
            launcher.launch(hash_rows<Hasher>, gl_divide_up(n_threads, launcher.threads()), job));
        GL_TRY(gl_cuda_poll(launcher.cuda, done + share * (double)job.end_row / (double)rows));
    }
    return GOLDLEAF_OK;
}

static goldleaf_status absorb(gl_cuda *cuda, goldleaf_digest *out, goldleaf_matrix in,
                              const gl_absorb *step, gl_tile_order order, gl_word_kind kind)
{
    row_job job = {};
    gl_row_part *part = &job.part;
    part->column_stride = in.column_stride;
    part->kind = kind;
    part->width = (uint32_t)step->width;
    part->state = step->states;
    part->state_stride = step->state_stride;
    part->pending_at = (uint32_t)gl_state_words(step->options.hash, step->width, false);
    job.row_stride = in.row_stride;
    job.out = out;
    job.order = order;
    if (goes_by_chunks(cuda, in, step))
        return launch_chunks(cuda, job, in);

    /* Steps need states. The staging buffer holds them, since so wide a matrix has few rows. */
    bool in_steps = in.columns > STEP_COLUMNS && cuda->device.call->progress;
    if (in_steps && !part->state) {
        in_steps = in.rows <= GL_SLOT_BYTES / sizeof(uint64_t) / part->pending_at;
        part->state = in_steps ? (uint64_t *)cuda->staging : NULL;
        part->state_stride = in.rows;
        cuda->uploads_ordered = false;
    }
    return gl_with_hasher(cuda, step->options, in.rows, [&](const auto &launcher) {
        uint64_t end = step->first_column + in.columns;
        for (uint64_t first = step->first_column; first < end; first = part->end_column) {
            uint64_t done = first - step->first_column;
            part->words = in.data + done * in.column_stride;
            part->first_column = (uint32_t)first;
            /* Steps of this loop's own end between blocks, where no words are pending. */
            part->end_column =
                (uint32_t)(in_steps ? gl_min(gl_round_up(first + 1, STEP_COLUMNS), end) : end);
            GL_TRY(launch_step(launcher, job, in.rows, (double)done / (double)in.columns,
                               (double)(part->end_column - first) / (double)in.columns));
        }
        return GOLDLEAF_OK;
    });
}

static const gl_tile_order own_order = {0, 0, {0, 1, false}};

goldleaf_status gl_cuda_hash_rows(gl_cuda *cuda, goldleaf_digest *out, goldleaf_matrix in,
                                  const gl_absorb *step, const gl_tile_order *order)
{
    return absorb(cuda, out, in, step, *order, GL_WORDS_AS_THEY_ARE);
}

goldleaf_status gl_cuda_absorb(gl_device *device, goldleaf_digest *out, goldleaf_matrix in,
                               const gl_absorb *step, const gl_leaf_order *order)
{
    gl_cuda *cuda = gl_cuda_of(device);
    GL_TRY(gl_cuda_check_address(cuda, in.data));
    if (step->first_column + in.columns == step->width)
        GL_TRY(gl_cuda_check_address(cuda, out));
    gl_word_kind kind = in.form == GOLDLEAF_FORM_PLAIN ? GL_WORDS_LAZY : GL_WORDS_MONTGOMERY;
    if (step->raw && !gl_hash_spec_of(step->options.hash).has_element_digests)
        kind = GL_WORDS_AS_THEY_ARE;
    return absorb(cuda, out, in, step,
                  order ? gl_tile_order{order->log_rows, order->log_rows, order->map} : own_order,
                  kind);
}
