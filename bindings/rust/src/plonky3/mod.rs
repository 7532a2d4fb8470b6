//! Replacements for the types of a Plonky3 configuration over Goldilocks, which give the same
//! proof.
//!
//! | stock | here |
//! | --- | --- |
//! | `Radix2DitParallel`, or any other transform | [`Dft`] |
//! | `p3_merkle_tree::MerkleTreeMmcs` | [`MerkleTreeMmcs`], with the same parameters |
//! | `p3_fri::TwoAdicFriPcs` | [`TwoAdicFriPcs`], with the same parameters |
//!
//! The first two also work inside Plonky3's own commitment schemes. The work runs on
//! [`Context::shared`](crate::Context::shared), unless a type is given another context. Plonky3's
//! traits cannot return a failure, so one such as a lack of memory is a panic with the library's
//! message.

mod dft;
mod elements;
mod hasher;
mod layers;
mod mmcs;
mod pcs;

pub use dft::Dft;
pub use hasher::DigestArray;
pub use mmcs::{MerkleTree, MerkleTreeMmcs};
pub use pcs::{CommitTrace, TwoAdicFriPcs};
