//! Plonky3's hashers take their constants at run time, so a type does not say which hash it is.
//! Their digests do.

use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sealed::Sealed;
use crate::{Context, ContextOptions, Device, Digest, Error, Hash, Matrix, Result};

/// The digests of the hashes that goldleaf matches: `[Goldilocks; 4]` and `[u8; 32]`.
#[diagnostic::on_unimplemented(
    message = "goldleaf has no hash whose digest is `{Self}`",
    note = "its digests are `[Goldilocks; 4]` for Poseidon2 and `[u8; 32]` for BLAKE3"
)]
pub trait DigestArray: Copy + Serialize + DeserializeOwned + Sealed {
    /// A digest of goldleaf's as Plonky3's.
    fn from_digest(digest: Digest) -> Self;

    /// A digest of Plonky3's as goldleaf's.
    fn to_digest(self) -> Digest;
}

impl Sealed for [Goldilocks; 4] {}
impl DigestArray for [Goldilocks; 4] {
    fn from_digest(digest: Digest) -> Self {
        digest.0.map(Goldilocks::new)
    }

    fn to_digest(self) -> Digest {
        Digest(self.map(|element| element.as_canonical_u64()))
    }
}

impl Sealed for [u8; 32] {}
impl DigestArray for [u8; 32] {
    fn from_digest(digest: Digest) -> Self {
        digest.to_bytes()
    }

    fn to_digest(self) -> Digest {
        Digest::from_bytes(self)
    }
}

/// A short block, whole blocks, a partial last block, and more than one BLAKE3 chunk.
const PROBE_WIDTHS: [usize; 4] = [1, 8, 13, 131];

/// The hash that gives the same digests as the two.
pub(super) fn identify<D: DigestArray>(
    hasher: &impl CryptographicHasher<Goldilocks, D>,
    compressor: &impl PseudoCompressionFunction<D, 2>,
) -> Result<Hash> {
    let options = ContextOptions { device: Device::Cpu, threads: 1, ..Default::default() };
    let context = Context::new(&options)?;
    let rows = PROBE_WIDTHS.map(|width| (u64::MAX - width as u64..u64::MAX).collect::<Vec<_>>());
    let digests =
        rows.each_ref().map(|row| hasher.hash_iter(row.iter().copied().map(Goldilocks::new)));
    let parent = compressor.compress([digests[0], digests[1]]).to_digest();
    let digests = digests.map(D::to_digest);

    'hashes: for &hash in Hash::ALL {
        for (row, digest) in rows.iter().zip(digests) {
            if context.hash_rows(&Matrix::row_major(row, row.len())?, hash)? != [digest] {
                continue 'hashes;
            }
        }
        if context.merge(&digests[..2], hash)? == [parent] {
            return Ok(hash);
        }
        return Err(Error::argument(format!(
            "the hasher is {hash}, but the compression function is not"
        )));
    }
    Err(Error::argument(
        "no hash matches this hasher: use a PaddingFreeSponge over default_goldilocks_poseidon2_8() \
         with rate 4 or default_goldilocks_poseidon2_12() with rate 8, or SerializingHasher<Blake3>",
    ))
}
