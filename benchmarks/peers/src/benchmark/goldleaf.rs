//! The few calls of goldleaf.h that the jobs need. The library is loaded at run time, so that a
//! change to it does not repeat the peers' long build.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use goldleaf_peers::Digest;
use goldleaf_peers::hash::Hash;
use libloading::Library;

type Handle = *mut c_void;
type Status = u32;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Convention {
    Winterfell,
    Plonky3,
}

#[repr(C)]
struct ContextOptions {
    device: u32,
    isa: u32,
    threads: u32,
    cuda_index: u32,
    group_size: u32,
    asynchronous: bool,
    cuda_stream: Handle,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct View {
    data: *mut u64,
    column_data: *const *const u64,
    rows: u64,
    columns: u64,
    row_stride: u64,
    column_stride: u64,
    memory: u32,
    form: u32,
}

impl View {
    /// Plonky3's layout.
    pub fn row_major(values: &mut [u64], columns: usize) -> Self {
        let (rows, columns) = ((values.len() / columns) as u64, columns as u64);
        Self { data: values.as_mut_ptr(), rows, columns, ..Self::default() }
    }

    /// Winterfell's layout.
    pub fn montgomery_columns(columns: &[*const u64], rows: usize) -> Self {
        let (column_data, rows, columns) = (columns.as_ptr(), rows as u64, columns.len() as u64);
        Self { column_data, rows, columns, form: 1, ..Self::default() }
    }
}

#[repr(C)]
struct Digests {
    data: *const Digest,
    count: u64,
    memory: u32,
}

#[derive(Default)]
#[repr(C)]
struct NttOptions {
    convention: u32,
    algorithm: u32,
    order: u32,
    inverse: bool,
    coset_shift: u64,
}

#[derive(Default)]
#[repr(C)]
struct LdeOptions {
    convention: u32,
    order: u32,
    from_coefficients: bool,
    coset_shift: u64,
    coefficients: View,
}

/// `goldleaf_merkle_options`, which begins with `goldleaf_hash_options`.
#[repr(C)]
struct TreeOptions {
    hash: u32,
    constants: u32,
    algorithm: u32,
}

#[derive(Default)]
#[repr(C)]
struct CommitOptions {
    convention: u32,
    hash: u32,
    keep: u32,
    from_coefficients: bool,
    blowup: u64,
    coset_shift: u64,
    memory_budget: u64,
    spill_directory: *const c_char,
    extension: View,
    coefficients: View,
}

#[repr(C)]
struct Words([u64; 4]);

/// Calls a function of the library, given its arguments with their C types.
macro_rules! call {
    ($library:expr, $name:expr, ($($argument:expr => $type:ty),*) -> $result:ty) => {
        // SAFETY: each use repeats the signature in goldleaf.h, and passes live memory.
        unsafe {
            let name: &str = $name;
            let function = $library.get::<unsafe extern "C" fn($($type),*) -> $result>(name.as_bytes());
            function.expect(name)($($argument),*)
        }
    };
}

/// A CPU context. Each operation returns the time that it took, and panics if it fails.
pub struct Goldleaf {
    library: Library,
    context: Handle,
}

impl Goldleaf {
    pub fn load(path: &Path, isa: &str, threads: u32) -> Result<Self, Box<dyn Error>> {
        let isas = ["auto", "portable", "avx2", "avx512", "neon"];
        let isa = isas.iter().position(|&name| name == isa).ok_or("no such --isa")? as u32;
        let options = ContextOptions {
            device: 1,
            isa,
            threads,
            cuda_index: 0,
            group_size: 0,
            asynchronous: false,
            cuda_stream: null_mut(),
        };
        // SAFETY: libgoldleaf runs no code when it is loaded.
        let library = unsafe { Library::new(path)? };
        let mut context = null_mut();
        let status = call!(library, "goldleaf_context_create",
            (&mut context => *mut Handle, &options => &ContextOptions) -> Status);
        let goldleaf = Self { library, context };
        if status == 0 { Ok(goldleaf) } else { Err(goldleaf.message().into()) }
    }

    fn message(&self) -> String {
        let message = call!(self.library, "goldleaf_context_message",
            (self.context => Handle) -> *const c_char);
        // SAFETY: the message is a C string that lasts until the next call.
        unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
    }

    fn run<Out, In, Options>(&self, name: &str, out: Out, input: In, options: Options) -> Duration {
        let start = Instant::now();
        let status = call!(self.library, name,
            (self.context => Handle, out => Out, input => In, &options => &Options) -> Status);
        let time = start.elapsed();
        assert!(status == 0, "{name}: {}", self.message());
        time
    }

    pub fn ntt(&self, in_place: View) -> Duration {
        let options = NttOptions { convention: Convention::Plonky3 as u32, ..Default::default() };
        self.run("goldleaf_ntt", in_place, in_place, options)
    }

    pub fn lde(&self, out: View, input: View) -> Duration {
        let options = LdeOptions { convention: Convention::Plonky3 as u32, ..Default::default() };
        self.run("goldleaf_lde", out, input, options)
    }

    fn fold(&self, name: &str, hash: Hash, out: &mut [Digest], input: &[Digest]) -> Duration {
        let out = Digests { data: out.as_mut_ptr(), count: out.len() as u64, memory: 0 };
        let input = Digests { data: input.as_ptr(), count: input.len() as u64, memory: 0 };
        self.run(name, out, input, TreeOptions { hash: hash as u32, constants: 0, algorithm: 0 })
    }

    pub fn merge(&self, hash: Hash, parents: &mut [Digest], children: &[Digest]) -> Duration {
        self.fold("goldleaf_merge", hash, parents, children)
    }

    pub fn merkle(&self, hash: Hash, nodes: &mut [Digest], leaves: &[Digest]) -> Duration {
        self.fold("goldleaf_merkle", hash, nodes, leaves)
    }

    /// Keeps the coefficients, the extension and the tree, as the provers do.
    pub fn commit(
        &self,
        convention: Convention,
        hash: Hash,
        trace: View,
        blowup: usize,
    ) -> (Digest, Duration) {
        let options = CommitOptions {
            convention: convention as u32,
            hash: hash as u32,
            blowup: blowup as u64,
            ..Default::default()
        };
        let mut commitment: Handle = null_mut();
        let time = self.run("goldleaf_commit", &raw mut commitment, trace, options);
        let root = call!(self.library, "goldleaf_commitment_root", (commitment => Handle) -> Words);
        call!(self.library, "goldleaf_commitment_destroy", (commitment => Handle) -> ());
        (goldleaf_peers::digest_of_words(root.0), time)
    }
}

impl Drop for Goldleaf {
    fn drop(&mut self) {
        call!(self.library, "goldleaf_context_destroy", (self.context => Handle) -> ());
    }
}
