//! Replacements for three types of a Winterfell `Prover`, which give the same proof.
//!
//! | associated type | stock | here |
//! | --- | --- | --- |
//! | `VC` | `MerkleTree<H>` | [`MerkleTree<H>`] |
//! | `TraceLde<E>` | `DefaultTraceLde<E, H, VC>` | [`TraceLde<E, H>`] |
//! | `ConstraintCommitment<E>` | `DefaultConstraintCommitment<E, H, VC>` | [`ConstraintCommitment<E, H>`] |
//!
//! The constructors take the stock arguments, and the work runs on
//! [`Context::shared`](crate::Context::shared). Winterfell's traits cannot return a failure, so
//! one such as a lack of memory is a panic with the library's message.

mod constraints;
mod hasher;
mod merkle;
mod segment;
mod trace;

pub use constraints::ConstraintCommitment;
pub use hasher::Hasher;
pub use merkle::MerkleTree;
pub use trace::TraceLde;
