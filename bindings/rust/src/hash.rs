use std::ffi::CStr;
use std::{array, fmt, ptr};

use crate::memory::reserve;
use crate::{Context, Error, Hash, Matrix, Result, ffi};

/// 32 bytes, as little-endian words: four field elements, except with BLAKE3. It prints as hex.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Digest(pub [u64; 4]);

impl Digest {
    /// The digest of these bytes.
    #[inline]
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(array::from_fn(|i| u64::from_le_bytes(bytes.as_chunks().0[i])))
    }

    /// The bytes, as Winterfell, Plonky3 and Miden serialise them.
    #[inline]
    pub fn to_bytes(self) -> [u8; 32] {
        array::from_fn(|i| self.0[i / 8].to_le_bytes()[i % 8])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_bytes().iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The name that the command takes, such as `poseidon2-w12`.
impl fmt::Display for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: every variant has a name, which is a static string.
        let name = unsafe { CStr::from_ptr(ffi::goldleaf_hash_name(*self as u32)) };
        formatter.pad(&name.to_string_lossy())
    }
}

impl Hash {
    fn options(self) -> ffi::HashOptions {
        ffi::HashOptions { hash: self as u32, ..Default::default() }
    }
}

impl Context {
    /// One digest for each row.
    pub fn hash_rows<T>(&self, matrix: &Matrix<T>, hash: Hash) -> Result<Vec<Digest>> {
        // SAFETY: the views outlive the call, which writes a digest for each row.
        unsafe {
            self.digests(matrix.rows(), |context, out| {
                ffi::goldleaf_hash_rows(context, out, matrix.raw(), &hash.options())
            })
        }
    }

    /// One digest for each row of the matrices put side by side, which are not copied together.
    pub fn hash_joined_rows<T>(&self, matrices: &[Matrix<T>], hash: Hash) -> Result<Vec<Digest>> {
        let rows = match matrices {
            [] => return Err(Error::argument("there is no matrix to hash")),
            [matrix] => return self.hash_rows(matrix, hash),
            [first, ..] => first.rows(),
        };
        let columns = matrices.iter().map(|matrix| matrix.raw().columns).sum();
        // SAFETY: the hasher lives within the closure, and checks each view's shape. If nothing
        // fails, it writes a digest for each row.
        unsafe {
            self.digests(rows, |context, out| {
                let mut hasher = ptr::null_mut();
                let mut status = ffi::goldleaf_hasher_create(
                    context,
                    &mut hasher,
                    rows as u64,
                    columns,
                    &hash.options(),
                );
                for matrix in matrices {
                    if status == ffi::GOLDLEAF_OK {
                        status = ffi::goldleaf_hasher_absorb(hasher, matrix.raw());
                    }
                }
                if status == ffi::GOLDLEAF_OK {
                    status = ffi::goldleaf_hasher_finish(hasher, out);
                }
                if !hasher.is_null() {
                    ffi::goldleaf_hasher_destroy(hasher);
                }
                status
            })
        }
    }

    /// The parent of each consecutive pair.
    pub fn merge(&self, children: &[Digest], hash: Hash) -> Result<Vec<Digest>> {
        // SAFETY: the views outlive the call, which writes a digest for each pair.
        unsafe {
            self.digests(children.len() / 2, |context, out| {
                ffi::goldleaf_merge(context, out, ffi::Digests::of(children), &hash.options())
            })
        }
    }

    /// The `count` digests that `call` writes.
    ///
    /// # Safety
    /// If `call` succeeds, it must have written them all.
    pub(crate) unsafe fn digests(
        &self,
        count: usize,
        call: impl FnOnce(*mut ffi::Context, ffi::Digests) -> ffi::Status,
    ) -> Result<Vec<Digest>> {
        let mut digests = reserve(count, 1)?;
        self.call(|context| call(context, ffi::Digests::at(digests.as_mut_ptr(), count)))?;
        // SAFETY: reserved above, and written by `call`.
        unsafe { digests.set_len(count) };
        Ok(digests)
    }
}
