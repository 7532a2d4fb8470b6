//! The part of goldleaf.h that the crate uses. `layout` checks it against the header.

#[macro_use]
mod layout;

use std::ffi::{c_char, c_void};

use crate::Digest;

c_enums! {
    /// What went wrong.
    pub enum ErrorKind {
        /// A refused argument.
        Argument = 1 as GOLDLEAF_ERROR_ARGUMENT,
        /// Too little memory.
        Memory = 2 as GOLDLEAF_ERROR_MEMORY,
        /// An absent device or instruction set, or a CUDA failure.
        Device = 3 as GOLDLEAF_ERROR_DEVICE,
        /// The spill file, or the reader of a streamed trace.
        Io = 4 as GOLDLEAF_ERROR_IO,
        /// An opening that is not valid.
        Proof = 6 as GOLDLEAF_ERROR_PROOF,
    }

    /// Where the work runs.
    #[derive(Default)]
    pub enum Device {
        /// The GPU if there is one and the job repays starting it; otherwise the CPU.
        #[default]
        Auto = 0 as GOLDLEAF_DEVICE_AUTO,
        /// The CPU.
        Cpu = 1 as GOLDLEAF_DEVICE_CPU,
        /// An NVIDIA GPU, which needs the feature `cuda`.
        Cuda = 2 as GOLDLEAF_DEVICE_CUDA,
    }

    /// The CPU's instruction set.
    #[derive(Default)]
    pub enum Isa {
        /// The widest that this CPU runs.
        #[default]
        Auto = 0 as GOLDLEAF_ISA_AUTO,
        /// Plain C.
        Portable = 1 as GOLDLEAF_ISA_PORTABLE,
        /// AVX2, with FMA and BMI2.
        Avx2 = 2 as GOLDLEAF_ISA_AVX2,
        /// AVX-512 F, DQ, BW and VL.
        Avx512 = 3 as GOLDLEAF_ISA_AVX512,
        /// NEON.
        Neon = 4 as GOLDLEAF_ISA_NEON,
    }

    /// Whose roots of unity and order of rows to use.
    #[derive(Default)]
    pub enum Convention {
        /// Extensions are in natural order.
        #[default]
        Winterfell = 0 as GOLDLEAF_CONVENTION_WINTERFELL,
        /// Extensions are in bit-reversed order.
        Plonky3 = 1 as GOLDLEAF_CONVENTION_PLONKY3,
    }

    /// The order of a polynomial's values. Coefficients are always in natural order.
    #[derive(Default)]
    pub enum Order {
        /// Natural for an NTT, the convention's for an extension.
        #[default]
        Default = 0 as GOLDLEAF_ORDER_DEFAULT,
        /// Row i is the value at the i-th power of the root.
        Natural = 1 as GOLDLEAF_ORDER_NATURAL,
        /// The bits of each row's index are reversed.
        BitReversed = 2 as GOLDLEAF_ORDER_BIT_REVERSED,
    }

    /// A hash of rows, with the way that it merges two digests.
    #[derive(Default)]
    pub enum Hash {
        /// Winterfell's `Rp64_256`.
        #[default]
        Rp64 = 0 as GOLDLEAF_HASH_RP64,
        /// BLAKE3 of the canonical little-endian words.
        Blake3 = 1 as GOLDLEAF_HASH_BLAKE3,
        /// Miden's `Rpo256`.
        Rpo = 2 as GOLDLEAF_HASH_RPO,
        /// Miden's `Rpx256`.
        Rpx = 3 as GOLDLEAF_HASH_RPX,
        /// Miden's `Poseidon2`.
        Poseidon2Miden = 4 as GOLDLEAF_HASH_POSEIDON2_MIDEN,
        /// Plonky3's padding-free sponge of width 12 and rate 8.
        Poseidon2W12 = 5 as GOLDLEAF_HASH_POSEIDON2_W12,
        /// Plonky3's padding-free sponge of width 8 and rate 4.
        Poseidon2W8 = 6 as GOLDLEAF_HASH_POSEIDON2_W8,
    }

    /// What a commitment holds. The root and the openings are the same in either case.
    #[derive(Default)]
    pub enum Keep {
        /// Coefficients, extension and tree, if they fit the budget: openings are look-ups.
        #[default]
        Everything = 0 as GOLDLEAF_KEEP_EVERYTHING,
        /// Coefficients and the upper levels of the tree: an opening recomputes the rest.
        Coefficients = 1 as GOLDLEAF_KEEP_COEFFICIENTS,
    }
}

c_constants! {
    GOLDLEAF_OK = 0,
    GOLDLEAF_FORM_PLAIN = 0,
    GOLDLEAF_FORM_MONTGOMERY = 1,
    GOLDLEAF_KEEP_TREE = 2,
    GOLDLEAF_SORT_U32 = 0,
    GOLDLEAF_SORT_U64 = 1,
    GOLDLEAF_SORT_PAIRS = 2,
}

pub type Status = u32;

// A C enum is a u32 here, so that no value from C can be invalid.
c_structs! {
    struct ContextOptions as goldleaf_context_options {
        device: u32,
        isa: u32,
        threads: u32,
        cuda_index: u32,
        group_size: u32,
        asynchronous: bool,
        cuda_stream: *mut c_void,
    }

    struct ContextInfo as goldleaf_context_info {
        device: u32,
        isa: u32,
        threads: u32,
        device_name: [c_char; 128],
    }

    struct Timings as goldleaf_timings {
        total: f64,
        upload: f64,
        kernel: f64,
        download: f64,
        interpolate: f64,
        extend: f64,
        hash: f64,
        tree: f64,
        peak_bytes: u64,
    }

    struct Matrix as goldleaf_matrix {
        data: *mut u64,
        column_data: *const *mut u64,
        rows: u64,
        columns: u64,
        row_stride: u64,
        column_stride: u64,
        memory: u32,
        form: u32,
    }

    struct NttOptions as goldleaf_ntt_options {
        convention: u32,
        algorithm: u32,
        order: u32,
        inverse: bool,
        coset_shift: u64,
    }

    struct LdeOptions as goldleaf_lde_options {
        convention: u32,
        order: u32,
        from_coefficients: bool,
        coset_shift: u64,
        coefficients: Matrix,
    }

    struct Digests as goldleaf_digests {
        data: *mut Digest,
        count: u64,
        memory: u32,
    }

    struct HashOptions as goldleaf_hash_options {
        hash: u32,
        constants: u32,
    }

    struct MerkleOptions as goldleaf_merkle_options {
        hash: u32,
        constants: u32,
        algorithm: u32,
    }

    struct Claim as goldleaf_claim {
        root: Digest,
        hash: u32,
        n_leaves: u64,
        index: u64,
        columns: u64,
    }

    struct CommitOptions as goldleaf_commit_options {
        convention: u32,
        hash: u32,
        keep: u32,
        from_coefficients: bool,
        blowup: u64,
        coset_shift: u64,
        memory_budget: u64,
        spill_directory: *const c_char,
        extension: Matrix,
        coefficients: Matrix,
    }

    struct TraceReader as goldleaf_trace_reader {
        rows: u64,
        columns: u64,
        read: Option<unsafe extern "C" fn(*mut c_void, *mut u64, u64, u64) -> bool>,
        user: *mut c_void,
    }

    struct SortOptions as goldleaf_sort_options {
        r#type: u32,
        algorithm: u32,
        bits: u32,
        memory: u32,
    }
}

impl Digests {
    /// The view of an input, which the library does not write.
    pub fn of(digests: &[Digest]) -> Self {
        Self::at(digests.as_ptr().cast_mut(), digests.len())
    }

    pub fn at(data: *mut Digest, count: usize) -> Self {
        Self { data, count: count as u64, ..Self::default() }
    }
}

/// The C options take a shift of 0 for their default. As p, it is refused like any other zero.
pub fn shift(coset_shift: u64) -> u64 {
    if coset_shift == 0 { crate::MODULUS } else { coset_shift }
}

#[repr(C)]
pub struct Context([u8; 0]);
#[repr(C)]
pub struct Hasher([u8; 0]);
#[repr(C)]
pub struct Tree([u8; 0]);
#[repr(C)]
pub struct Commitment([u8; 0]);

unsafe extern "C" {
    pub fn goldleaf_context_create(context: *mut *mut Context, options: &ContextOptions) -> Status;
    pub fn goldleaf_context_destroy(context: *mut Context);
    pub fn goldleaf_context_message(context: *const Context) -> *const c_char;
    pub fn goldleaf_context_trim(context: *mut Context);
    pub fn goldleaf_context_describe(context: *const Context, info: &mut ContextInfo);
    pub fn goldleaf_context_timings(context: *const Context, timings: &mut Timings);

    pub fn goldleaf_ntt(
        context: *mut Context,
        out: Matrix,
        input: Matrix,
        options: &NttOptions,
    ) -> Status;
    pub fn goldleaf_lde(
        context: *mut Context,
        out: Matrix,
        input: Matrix,
        options: &LdeOptions,
    ) -> Status;

    pub safe fn goldleaf_hash_name(hash: u32) -> *const c_char;
    pub fn goldleaf_hash_rows(
        context: *mut Context,
        out: Digests,
        input: Matrix,
        options: &HashOptions,
    ) -> Status;
    pub fn goldleaf_merge(
        context: *mut Context,
        out: Digests,
        input: Digests,
        options: &HashOptions,
    ) -> Status;
    pub fn goldleaf_hasher_create(
        context: *mut Context,
        hasher: *mut *mut Hasher,
        rows: u64,
        columns: u64,
        options: &HashOptions,
    ) -> Status;
    pub fn goldleaf_hasher_absorb(hasher: *mut Hasher, group: Matrix) -> Status;
    pub fn goldleaf_hasher_finish(hasher: *mut Hasher, out: Digests) -> Status;
    pub fn goldleaf_hasher_destroy(hasher: *mut Hasher);

    pub fn goldleaf_tree_create(
        context: *mut Context,
        tree: *mut *mut Tree,
        leaves: Digests,
        options: &MerkleOptions,
    ) -> Status;
    pub fn goldleaf_tree_root(tree: *const Tree) -> Digest;
    pub fn goldleaf_tree_depth(tree: *const Tree) -> u32;
    pub fn goldleaf_tree_level(tree: *mut Tree, out: Digests) -> Status;
    pub fn goldleaf_tree_open(
        tree: *mut Tree,
        leaves: *mut Digest,
        paths: *mut Digest,
        indices: *const u64,
        n_indices: u64,
    ) -> Status;
    pub fn goldleaf_tree_destroy(tree: *mut Tree);
    pub fn goldleaf_verify_leaf(
        context: *mut Context,
        claim: &Claim,
        leaf: &Digest,
        path: *const Digest,
        n_path: u64,
    ) -> Status;
    pub fn goldleaf_verify_row(
        context: *mut Context,
        claim: &Claim,
        row: *const u64,
        n_row: u64,
        path: *const Digest,
        n_path: u64,
    ) -> Status;

    pub fn goldleaf_commit(
        context: *mut Context,
        commitment: *mut *mut Commitment,
        trace: Matrix,
        options: &CommitOptions,
    ) -> Status;
    pub fn goldleaf_commit_stream(
        context: *mut Context,
        commitment: *mut *mut Commitment,
        reader: &TraceReader,
        options: &CommitOptions,
    ) -> Status;
    pub fn goldleaf_commit_least_memory(
        context: *mut Context,
        n_bytes: &mut u64,
        rows: u64,
        columns: u64,
        options: &CommitOptions,
    ) -> Status;
    pub fn goldleaf_commitment_root(commitment: *const Commitment) -> Digest;
    pub fn goldleaf_commitment_depth(commitment: *const Commitment) -> u32;
    pub fn goldleaf_commitment_open(
        commitment: *mut Commitment,
        rows: *mut u64,
        paths: *mut Digest,
        indices: *const u64,
        n_indices: u64,
    ) -> Status;
    pub fn goldleaf_commitment_coefficients(commitment: *mut Commitment, out: Matrix) -> Status;
    pub fn goldleaf_commitment_tree(commitment: *mut Commitment) -> *mut Tree;
    pub fn goldleaf_commitment_destroy(commitment: *mut Commitment);

    pub fn goldleaf_sort(
        context: *mut Context,
        out: *mut c_void,
        input: *const c_void,
        count: u64,
        options: &SortOptions,
    ) -> Status;
}
