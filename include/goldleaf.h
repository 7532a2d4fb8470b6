/* goldleaf: STARK kernels over the field p = 2^64 - 2^32 + 1, on vector CPUs and CUDA.
 *
 * Rules for every function:
 *
 * - Values. Any 64-bit word is read as its value mod p. Every word that is written or hashed is
 *   canonical (below p). Verification alone rejects a word >= p. No result depends on the device,
 *   the instruction set, the algorithm or the number of threads.
 * - Options. A NULL options pointer, like a zeroed struct, selects the defaults.
 * - Errors. A fallible call returns a status, and goldleaf_context_message() names the cause.
 *   Arguments are checked before anything is written; after any other failure the outputs are
 *   unspecified. The context stays usable. The library never prints, exits or aborts.
 * - Memory. Pointers need the alignment of their type and no more. Host memory works with every
 *   device. Inputs are never written unless a function says so. An output that overlaps another
 *   operand is refused, except where a function allows the two to be the same.
 * - Threads. One thread at a time may use a context and the objects made from it. Separate
 *   contexts are independent. After fork(), the child may go on using the CPU.
 */
#ifndef GOLDLEAF_H
#define GOLDLEAF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GOLDLEAF_API __attribute__((visibility("default")))

#define GOLDLEAF_VERSION "0.1.0"
#define GOLDLEAF_MODULUS UINT64_C(0xFFFFFFFF00000001)

/* Limits. Anything larger is refused with GOLDLEAF_ERROR_ARGUMENT. */
#define GOLDLEAF_MAX_ROWS (UINT64_C(1) << 32) /* of a transform, an extension or a tree */
#define GOLDLEAF_MAX_COLUMNS (UINT64_C(1) << 24)
#define GOLDLEAF_MAX_DFT_ROWS (UINT64_C(1) << 14) /* of GOLDLEAF_NTT_DFT */
#define GOLDLEAF_MAX_THREADS 1024

typedef enum goldleaf_status {
    GOLDLEAF_OK = 0,
    GOLDLEAF_ERROR_ARGUMENT = 1,
    GOLDLEAF_ERROR_MEMORY = 2,
    GOLDLEAF_ERROR_DEVICE = 3, /* an absent device or instruction set, or a CUDA failure */
    GOLDLEAF_ERROR_IO = 4,     /* the spill file, or a goldleaf_trace_reader */
    GOLDLEAF_ERROR_CANCELLED = 5,
    GOLDLEAF_ERROR_PROOF = 6 /* an opening is not valid */
} goldleaf_status;

/** GOLDLEAF_VERSION of the library that is loaded. */
GOLDLEAF_API const char *goldleaf_version(void);

/** The compiler and the flags that built the library, as one line. */
GOLDLEAF_API const char *goldleaf_build_info(void);

/* ---- Contexts ------------------------------------------------------------------------------ */

typedef struct goldleaf_context goldleaf_context;

typedef enum goldleaf_device {
    /** Chosen for each call: the GPU if an operand is in its memory, or if there is one and the
     *  job repays starting it and the transfers; otherwise the CPU. */
    GOLDLEAF_DEVICE_AUTO = 0,
    GOLDLEAF_DEVICE_CPU = 1,
    GOLDLEAF_DEVICE_CUDA = 2
} goldleaf_device;

typedef enum goldleaf_isa {
    GOLDLEAF_ISA_AUTO = 0, /* the widest that this CPU runs */
    GOLDLEAF_ISA_PORTABLE = 1,
    GOLDLEAF_ISA_AVX2 = 2,   /* with FMA and BMI2 */
    GOLDLEAF_ISA_AVX512 = 3, /* F, DQ, BW and VL */
    GOLDLEAF_ISA_NEON = 4
} goldleaf_isa;

/** Called on the calling thread when work starts, then about every 50 ms, or after each step if
 *  those take longer, with a fraction that rises from 0 to 1. Returning false ends the call with
 *  GOLDLEAF_ERROR_CANCELLED, except at the last report, when the work is done. It must not use the
 *  context. */
typedef bool (*goldleaf_progress)(void *user, double fraction);

typedef struct goldleaf_context_options {
    goldleaf_device device;
    goldleaf_isa isa;
    uint32_t threads;    /* 0: every core that the process may use */
    uint32_t cuda_index; /* which GPU */
    /** Threads in a CUDA block, for the kernels whose shape is free: a multiple of 32, up to
     *  1024. 0: each kernel's best. */
    uint32_t group_size;
    /** A call whose operands are all in device memory returns once its work is queued on the
     *  stream, and reports no timings. See goldleaf_context_synchronize(). */
    bool asynchronous;
    /** The caller's cudaStream_t, on which all GPU work is ordered; it must outlive the context.
     *  NULL: a stream of the context's own, which waits for the legacy default stream. */
    void *cuda_stream;
} goldleaf_context_options;

/** Makes a context, which owns threads, a stream, twiddles and scratch memory, so that a
 *  repeated call allocates nothing. A device or instruction set that was asked for and is absent
 *  gives GOLDLEAF_ERROR_DEVICE.
 *
 *  On failure *context still holds the message and must be destroyed. It is NULL only when there
 *  was no memory for it. */
GOLDLEAF_API goldleaf_status goldleaf_context_create(goldleaf_context **context,
                                                     const goldleaf_context_options *options);

/** Releases the context; NULL is allowed. Hashers, trees and commitments made from it stay valid,
 *  but report no more progress, and the last of them to be destroyed frees it. Buffers must be
 *  freed first. */
GOLDLEAF_API void goldleaf_context_destroy(goldleaf_context *context);

/** One line on why the last call failed, valid until the next call. For NULL: "out of memory". */
GOLDLEAF_API const char *goldleaf_context_message(const goldleaf_context *context);

/** Sets the progress callback of later calls; NULL removes it. */
GOLDLEAF_API void goldleaf_context_set_progress(goldleaf_context *context,
                                                goldleaf_progress progress, void *user);

/** Waits for the work that asynchronous calls queued, and reports its failure. */
GOLDLEAF_API goldleaf_status goldleaf_context_synchronize(goldleaf_context *context);

/** Returns the scratch memory that the context keeps between calls to the system. */
GOLDLEAF_API void goldleaf_context_trim(goldleaf_context *context);

typedef struct goldleaf_context_info {
    goldleaf_device device; /* that ran the last call, or that is ready; never AUTO */
    goldleaf_isa isa;       /* never AUTO */
    uint32_t threads;
    char device_name[128];
} goldleaf_context_info;

GOLDLEAF_API void goldleaf_context_describe(const goldleaf_context *context,
                                            goldleaf_context_info *info);

/** Seconds that the last call took. On a GPU all but `total` come from device events, and
 *  transfers may overlap kernels. The four phases add up to `kernel` for LDE and commit. */
typedef struct goldleaf_timings {
    double total;
    double upload, kernel, download;
    double interpolate, extend, hash, tree;
    uint64_t peak_bytes; /* the most working memory that the call held on its device */
} goldleaf_timings;

GOLDLEAF_API void goldleaf_context_timings(const goldleaf_context *context,
                                           goldleaf_timings *timings);

typedef struct goldleaf_device_info {
    goldleaf_device device;
    goldleaf_isa isa;    /* of a CPU entry */
    uint32_t cuda_index; /* of a CUDA entry */
    bool available;
    uint64_t memory_bytes;
    char name[128];
    char reason[256]; /* why it is not available */
} goldleaf_device_info;

/** Lists each instruction set, then each GPU (one unavailable entry if there is none). Fills up
 *  to `capacity` entries, and returns how many there are. */
GOLDLEAF_API size_t goldleaf_devices(goldleaf_device_info *devices, size_t capacity);

/* ---- Memory -------------------------------------------------------------------------------- */

typedef enum goldleaf_memory {
    GOLDLEAF_MEMORY_HOST = 0,
    /** Memory of the context's GPU, from goldleaf_buffer_allocate() or the caller's cudaMalloc().
     *  On a context that has no GPU it is host memory, so one program serves both. An AUTO
     *  context may have none, so for memory of your own ask for GOLDLEAF_DEVICE_CUDA. */
    GOLDLEAF_MEMORY_DEVICE = 1,
    /** Host memory that a GPU transfers at full speed. In a view it means the same as HOST. */
    GOLDLEAF_MEMORY_PINNED = 2
} goldleaf_memory;

/** Allocates uninitialised memory, aligned to 64 bytes. DEVICE and PINNED start the GPU of an
 *  AUTO context, if there is one. */
GOLDLEAF_API goldleaf_status goldleaf_buffer_allocate(goldleaf_context *context, void **buffer,
                                                      uint64_t n_bytes, goldleaf_memory memory);

/** Frees a buffer of this context; NULL is allowed. */
GOLDLEAF_API void goldleaf_buffer_free(goldleaf_context *context, void *buffer);

/** Uploads, downloads or copies bytes. */
GOLDLEAF_API goldleaf_status goldleaf_buffer_copy(goldleaf_context *context, void *out,
                                                  goldleaf_memory out_memory, const void *in,
                                                  goldleaf_memory in_memory, uint64_t n_bytes);

GOLDLEAF_API goldleaf_status goldleaf_buffer_zero(goldleaf_context *context, void *out,
                                                  goldleaf_memory memory, uint64_t n_bytes);

typedef enum goldleaf_form {
    GOLDLEAF_FORM_PLAIN = 0,
    GOLDLEAF_FORM_MONTGOMERY = 1 /* the word is value * 2^64 mod p, as Winterfell keeps it */
} goldleaf_form;

/** A view of field elements that someone else owns. Strides count words.
 *
 *  Element (r, c) is data[r * row_stride + c * column_stride]; with both strides 0 the rows are
 *  packed one after another, as in Plonky3. If `column_data` is set, it is a host array of
 *  `columns` pointers and the element is column_data[c][r * row_stride] (0 stands for 1), as in
 *  Winterfell: a column of extension degree d is d pointers one word apart, with row_stride d.
 *  The elements of an output must be distinct words. */
typedef struct goldleaf_matrix {
    uint64_t *data;
    uint64_t *const *column_data;
    uint64_t rows, columns;
    uint64_t row_stride, column_stride;
    goldleaf_memory memory;
    goldleaf_form form;
} goldleaf_matrix;

/** A packed row-major view of plain values in host memory. */
GOLDLEAF_API goldleaf_matrix goldleaf_matrix_row_major(const uint64_t *data, uint64_t rows,
                                                       uint64_t columns);

/** The view of `count` columns from `first`. If they are not all in the matrix, an empty view,
 *  which every call refuses. */
GOLDLEAF_API goldleaf_matrix goldleaf_matrix_columns(goldleaf_matrix matrix, uint64_t first,
                                                     uint64_t count);

/** Copies values between views of one shape, and of any layout, memory and form. */
GOLDLEAF_API goldleaf_status goldleaf_matrix_copy(goldleaf_context *context, goldleaf_matrix out,
                                                  goldleaf_matrix in);

/* ---- Field --------------------------------------------------------------------------------- */

typedef enum goldleaf_convention {
    GOLDLEAF_CONVENTION_WINTERFELL = 0, /* its roots of unity; extensions in natural order */
    GOLDLEAF_CONVENTION_PLONKY3 = 1     /* its roots of unity; extensions in bit-reversed order */
} goldleaf_convention;

typedef enum goldleaf_field_operation {
    GOLDLEAF_FIELD_ADD = 0,
    GOLDLEAF_FIELD_SUBTRACT = 1,
    GOLDLEAF_FIELD_MULTIPLY = 2
} goldleaf_field_operation;

/** out[i] = a[i] (operation) b[i] for i < count, all in `memory`. `out` may be `a` or `b`. */
GOLDLEAF_API goldleaf_status goldleaf_field_apply(goldleaf_context *context, uint64_t *out,
                                                  const uint64_t *a, const uint64_t *b,
                                                  uint64_t count, goldleaf_memory memory,
                                                  goldleaf_field_operation operation);

GOLDLEAF_API uint64_t goldleaf_field_add(uint64_t a, uint64_t b);
GOLDLEAF_API uint64_t goldleaf_field_subtract(uint64_t a, uint64_t b);
GOLDLEAF_API uint64_t goldleaf_field_multiply(uint64_t a, uint64_t b);

/** base^exponent, with 0^0 = 1. The inverse is the power p - 2. */
GOLDLEAF_API uint64_t goldleaf_field_power(uint64_t base, uint64_t exponent);

/** The convention's root of unity of order 2^log_n, or 0 if there is none. */
GOLDLEAF_API uint64_t goldleaf_field_root(goldleaf_convention convention, uint32_t log_n);

/* ---- Transforms ---------------------------------------------------------------------------- */

typedef enum goldleaf_order {
    GOLDLEAF_ORDER_DEFAULT = 0, /* natural for an NTT, the convention's for an extension */
    GOLDLEAF_ORDER_NATURAL = 1,
    GOLDLEAF_ORDER_BIT_REVERSED = 2
} goldleaf_order;

typedef enum goldleaf_ntt_algorithm {
    GOLDLEAF_NTT_AUTO = 0,
    GOLDLEAF_NTT_DFT = 1, /* the O(n^2) definition */
    GOLDLEAF_NTT_COOLEY_TUKEY = 2,
    GOLDLEAF_NTT_SIX_STEP = 3
} goldleaf_ntt_algorithm;

typedef struct goldleaf_ntt_options {
    goldleaf_convention convention;
    goldleaf_ntt_algorithm algorithm;
    goldleaf_order order; /* of the values; coefficients are always in natural order */
    bool inverse;
    uint64_t coset_shift; /* s; 0 stands for 1, and p is refused */
} goldleaf_ntt_options;

/** Takes each column's coefficients to its values at s * w^0 ... s * w^(n-1), where n, the number
 *  of rows, is a power of two and w is the convention's root of order n. The inverse takes those
 *  values to the coefficients. `out` may be the same view as `in`. */
GOLDLEAF_API goldleaf_status goldleaf_ntt(goldleaf_context *context, goldleaf_matrix out,
                                          goldleaf_matrix in, const goldleaf_ntt_options *options);

typedef struct goldleaf_lde_options {
    goldleaf_convention convention;
    goldleaf_order order;         /* of the output's rows */
    bool from_coefficients;       /* the input is already interpolated */
    uint64_t coset_shift;         /* s; 0 stands for 7, and p is refused */
    goldleaf_matrix coefficients; /* if it has rows, receives the coefficients; may be `in` */
} goldleaf_lde_options;

/** Low-degree extension: interpolates each column of `in` over the powers of the root of order
 *  in.rows, and evaluates it at s * w^i, where w has order out.rows. Both heights are powers of
 *  two, and their ratio is the blowup. */
GOLDLEAF_API goldleaf_status goldleaf_lde(goldleaf_context *context, goldleaf_matrix out,
                                          goldleaf_matrix in, const goldleaf_lde_options *options);

/* ---- Hashes -------------------------------------------------------------------------------- */

typedef enum goldleaf_hash {
    GOLDLEAF_HASH_RP64 = 0,            /* Winterfell's Rp64_256 */
    GOLDLEAF_HASH_BLAKE3 = 1,          /* of the canonical little-endian words */
    GOLDLEAF_HASH_RPO = 2,             /* Miden's Rpo256 */
    GOLDLEAF_HASH_RPX = 3,             /* Miden's Rpx256 */
    GOLDLEAF_HASH_POSEIDON2_MIDEN = 4, /* Miden's Poseidon2 */
    GOLDLEAF_HASH_POSEIDON2_W12 = 5,   /* Plonky3's padding-free sponge, width 12 and rate 8 */
    GOLDLEAF_HASH_POSEIDON2_W8 = 6     /* the same, width 8 and rate 4 */
} goldleaf_hash;

/** "rp64", "blake3", "rpo", "rpx", "poseidon2-miden", "poseidon2-w12" or "poseidon2-w8"; NULL
 *  past the last hash, so counting from 0 lists them all. */
GOLDLEAF_API const char *goldleaf_hash_name(goldleaf_hash hash);

/** 32 bytes, in memory order: four field elements, except with BLAKE3. */
typedef struct goldleaf_digest {
    uint64_t words[4];
} goldleaf_digest;

/** A view of consecutive digests that someone else owns. */
typedef struct goldleaf_digests {
    goldleaf_digest *data;
    uint64_t count;
    goldleaf_memory memory;
} goldleaf_digests;

/** Where the Rescue hashes (rp64, rpo, rpx) read their round constants. Others ignore it. */
typedef enum goldleaf_constants {
    GOLDLEAF_CONSTANTS_AUTO = 0,
    GOLDLEAF_CONSTANTS_GLOBAL = 1,
    GOLDLEAF_CONSTANTS_SCRATCH_PAD = 2 /* CUDA shared memory; a CPU thread's own broadcast copy */
} goldleaf_constants;

typedef struct goldleaf_hash_options {
    goldleaf_hash hash;
    goldleaf_constants constants;
} goldleaf_hash_options;

/** One digest for each row of `in`, which may have any number of rows from 1. */
GOLDLEAF_API goldleaf_status goldleaf_hash_rows(goldleaf_context *context, goldleaf_digests out,
                                                goldleaf_matrix in,
                                                const goldleaf_hash_options *options);

/** out[i] = the parent of in[2i] and in[2i + 1]. */
GOLDLEAF_API goldleaf_status goldleaf_merge(goldleaf_context *context, goldleaf_digests out,
                                            goldleaf_digests in,
                                            const goldleaf_hash_options *options);

/** Row hashing that takes the columns in groups, so that they never have to exist together. */
typedef struct goldleaf_hasher goldleaf_hasher;

GOLDLEAF_API goldleaf_status goldleaf_hasher_create(goldleaf_context *context,
                                                    goldleaf_hasher **hasher, uint64_t rows,
                                                    uint64_t columns,
                                                    const goldleaf_hash_options *options);

/** Absorbs the next group of columns, of any width. After a failure other than a refused
 *  argument, the hasher starts again from the first column. */
GOLDLEAF_API goldleaf_status goldleaf_hasher_absorb(goldleaf_hasher *hasher, goldleaf_matrix group);

/** Once every column is absorbed: writes what goldleaf_hash_rows() gives for the whole matrix,
 *  and readies the hasher for another matrix of the same shape. */
GOLDLEAF_API goldleaf_status goldleaf_hasher_finish(goldleaf_hasher *hasher, goldleaf_digests out);

GOLDLEAF_API void goldleaf_hasher_destroy(goldleaf_hasher *hasher);

/* ---- Merkle trees -------------------------------------------------------------------------- */

typedef enum goldleaf_merkle_algorithm {
    GOLDLEAF_MERKLE_AUTO = 0,
    GOLDLEAF_MERKLE_BY_LEVEL = 1,  /* one pass or launch for each level */
    GOLDLEAF_MERKLE_BY_SUBTREE = 2 /* a thread or work-group folds several levels */
} goldleaf_merkle_algorithm;

typedef struct goldleaf_merkle_options {
    goldleaf_hash hash;
    goldleaf_constants constants;
    goldleaf_merkle_algorithm algorithm;
} goldleaf_merkle_options;

/** Writes the tree over n leaves, a power of two, into n nodes: the root is node 1, the children
 *  of node i are 2i and 2i + 1, and nodes n/2 ... n - 1 are the parents of the leaves. Node 0 is
 *  never written, so a single leaf, which is its own root, writes nothing. */
GOLDLEAF_API goldleaf_status goldleaf_merkle(goldleaf_context *context, goldleaf_digests nodes,
                                             goldleaf_digests leaves,
                                             const goldleaf_merkle_options *options);

/** A tree that keeps its leaves and nodes on its device. */
typedef struct goldleaf_tree goldleaf_tree;

/** Builds the tree over a copy of `leaves`, whose count is a power of two. */
GOLDLEAF_API goldleaf_status goldleaf_tree_create(goldleaf_context *context, goldleaf_tree **tree,
                                                  goldleaf_digests leaves,
                                                  const goldleaf_merkle_options *options);

GOLDLEAF_API goldleaf_digest goldleaf_tree_root(const goldleaf_tree *tree);

/** log2 of the number of leaves: the length of a path. */
GOLDLEAF_API uint32_t goldleaf_tree_depth(const goldleaf_tree *tree);

/** Copies a whole level: the one that has out.count digests, from 1 (the root) to the leaves. */
GOLDLEAF_API goldleaf_status goldleaf_tree_level(goldleaf_tree *tree, goldleaf_digests out);

/** For each index, writes its leaf, and its path of `depth` siblings from the leaf up. All are
 *  host arrays; `leaves` or `paths` may be NULL. Only these digests leave the device. */
GOLDLEAF_API goldleaf_status goldleaf_tree_open(goldleaf_tree *tree, goldleaf_digest *leaves,
                                                goldleaf_digest *paths, const uint64_t *indices,
                                                uint64_t n_indices);

GOLDLEAF_API void goldleaf_tree_destroy(goldleaf_tree *tree);

/** What a verifier knows by itself. None of it may come from the proof: otherwise an inner node
 *  passes for a leaf, or for a row of 8 elements. */
typedef struct goldleaf_claim {
    goldleaf_digest root;
    goldleaf_hash hash;
    uint64_t n_leaves; /* a power of two; rows * blowup for a commitment */
    uint64_t index;    /* below n_leaves */
    uint64_t columns;  /* the width of a row; goldleaf_verify_leaf() ignores it */
} goldleaf_claim;

/** GOLDLEAF_OK if `leaf` and `path` lead to the claimed root. GOLDLEAF_ERROR_PROOF if they do not,
 *  if the path has the wrong length, or if an algebraic digest holds a word >= p.
 *  GOLDLEAF_ERROR_ARGUMENT if the claim is malformed. Always runs on the CPU. */
GOLDLEAF_API goldleaf_status goldleaf_verify_leaf(goldleaf_context *context,
                                                  const goldleaf_claim *claim,
                                                  const goldleaf_digest *leaf,
                                                  const goldleaf_digest *path, uint64_t n_path);

/** The same for a row, which must have claim->columns canonical elements. */
GOLDLEAF_API goldleaf_status goldleaf_verify_row(goldleaf_context *context,
                                                 const goldleaf_claim *claim, const uint64_t *row,
                                                 uint64_t n_row, const goldleaf_digest *path,
                                                 uint64_t n_path);

/* ---- Commit -------------------------------------------------------------------------------- */

/** What a commitment holds. The root and the openings are the same in every case. */
typedef enum goldleaf_keep {
    /** Coefficients, extension and tree: openings are look-ups. If that exceeds the memory
     *  budget, the same as GOLDLEAF_KEEP_COEFFICIENTS. */
    GOLDLEAF_KEEP_EVERYTHING = 0,
    /** Coefficients and the upper levels of the tree: an opening recomputes the rest. */
    GOLDLEAF_KEEP_COEFFICIENTS = 1,
    /** The whole tree and no rows, for a caller that takes the extension itself. */
    GOLDLEAF_KEEP_TREE = 2
} goldleaf_keep;

typedef struct goldleaf_commit_options {
    goldleaf_convention convention;
    goldleaf_hash hash;
    goldleaf_keep keep;
    bool from_coefficients; /* the trace is already interpolated */
    uint64_t blowup;        /* a power of two; 0 stands for 8 */
    uint64_t coset_shift;   /* 0 stands for 7, and p is refused */
    /** Bytes of its device's memory that the commitment may use, while it is made and opened; the
     *  caller's own arrays are not counted. Coefficients that do not fit go to a spill file (CPU)
     *  or to host memory (GPU). A budget that is too small is refused; see
     *  goldleaf_commit_least_memory(). With a budget, an AUTO context uses the GPU only for
     *  operands in its memory. 0: no limit on a CPU, the free memory on a GPU. */
    uint64_t memory_budget;
    /** Where the spill file goes. It has no name there, so no exit leaves it behind.
     *  NULL: $TMPDIR, or /var/tmp. */
    const char *spill_directory;
    goldleaf_matrix extension;    /* if it has rows, receives the extension, in leaf order */
    goldleaf_matrix coefficients; /* if it has rows, receives them; the trace's view is allowed */
} goldleaf_commit_options;

typedef struct goldleaf_commitment goldleaf_commitment;

/** Extends the trace as goldleaf_lde() does, hashes each row of the extension, and builds the
 *  tree. The commitment refers to none of the caller's memory. */
GOLDLEAF_API goldleaf_status goldleaf_commit(goldleaf_context *context,
                                             goldleaf_commitment **commitment,
                                             goldleaf_matrix trace,
                                             const goldleaf_commit_options *options);

/** A trace that need not be in memory. `read` writes n_rows packed rows of plain values, and is
 *  called on the calling thread for each row once, in order. Returning false ends the commit
 *  with GOLDLEAF_ERROR_IO. It must not use the context. */
typedef struct goldleaf_trace_reader {
    uint64_t rows, columns;
    bool (*read)(void *user, uint64_t *out, uint64_t first_row, uint64_t n_rows);
    void *user;
} goldleaf_trace_reader;

GOLDLEAF_API goldleaf_status goldleaf_commit_stream(goldleaf_context *context,
                                                    goldleaf_commitment **commitment,
                                                    const goldleaf_trace_reader *reader,
                                                    const goldleaf_commit_options *options);

/** The smallest memory_budget with which this context commits to a trace of this shape. */
GOLDLEAF_API goldleaf_status goldleaf_commit_least_memory(goldleaf_context *context,
                                                          uint64_t *n_bytes, uint64_t rows,
                                                          uint64_t columns,
                                                          const goldleaf_commit_options *options);

GOLDLEAF_API goldleaf_digest goldleaf_commitment_root(const goldleaf_commitment *commitment);

/** log2(rows * blowup): the length of a path. */
GOLDLEAF_API uint32_t goldleaf_commitment_depth(const goldleaf_commitment *commitment);

/** For each index, writes that row of the extension (packed, plain), and its path of `depth`
 *  siblings from the leaf up. All are host arrays; `rows` or `paths` may be NULL, and `rows` must
 *  be with GOLDLEAF_KEEP_TREE. Ask for many indices in one call: they share the recomputation. */
GOLDLEAF_API goldleaf_status goldleaf_commitment_open(goldleaf_commitment *commitment,
                                                      uint64_t *rows, goldleaf_digest *paths,
                                                      const uint64_t *indices, uint64_t n_indices);

/** Copies the coefficients into a view of the trace's shape. Not with GOLDLEAF_KEEP_TREE. */
GOLDLEAF_API goldleaf_status goldleaf_commitment_coefficients(goldleaf_commitment *commitment,
                                                              goldleaf_matrix out);

/** The tree, owned by the commitment; NULL if only its upper levels were kept. */
GOLDLEAF_API goldleaf_tree *goldleaf_commitment_tree(goldleaf_commitment *commitment);

GOLDLEAF_API void goldleaf_commitment_destroy(goldleaf_commitment *commitment);

/* ---- Sort ---------------------------------------------------------------------------------- */

typedef enum goldleaf_sort_type {
    GOLDLEAF_SORT_U32 = 0,
    GOLDLEAF_SORT_U64 = 1,
    GOLDLEAF_SORT_PAIRS = 2 /* a uint32_t key, then a uint32_t value; aligned to 4 bytes */
} goldleaf_sort_type;

typedef enum goldleaf_sort_algorithm {
    GOLDLEAF_SORT_AUTO = 0,
    GOLDLEAF_SORT_SIMPLE = 1,   /* count, scan, scatter */
    GOLDLEAF_SORT_STANDARD = 2, /* staged in local memory, so that writes are contiguous */
    GOLDLEAF_SORT_ADVANCED = 3  /* Onesweep on CUDA; cache-sized buckets on a CPU */
} goldleaf_sort_algorithm;

typedef struct goldleaf_sort_options {
    goldleaf_sort_type type;
    goldleaf_sort_algorithm algorithm;
    uint32_t bits;          /* sort by this many low bits of the key; 0: all of them */
    goldleaf_memory memory; /* of both arrays */
} goldleaf_sort_options;

/** Stable ascending radix sort of `count` items, from 0. `out` may be `in`. The workspace, about
 *  the size of the items, stays in the context for the next call. */
GOLDLEAF_API goldleaf_status goldleaf_sort(goldleaf_context *context, void *out, const void *in,
                                           uint64_t count, const goldleaf_sort_options *options);

#ifdef __cplusplus
}
#endif

#endif
