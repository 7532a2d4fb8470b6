//! For each hash, two configurations that differ in three imports and nothing else.

use p3_blake3::Blake3;
use p3_challenger::{DuplexChallenger, HashChallenger, SerializingChallenger64};
use p3_commit::ExtensionMmcs;
use p3_field::Field;
use p3_field::extension::BinomialExtensionField;
use p3_fri::FriParameters;
use p3_goldilocks::{
    Goldilocks, Poseidon2Goldilocks, default_goldilocks_poseidon2_8,
    default_goldilocks_poseidon2_12,
};
use p3_symmetric::{
    CompressionFunctionFromHasher, PaddingFreeSponge, SerializingHasher, TruncatedPermutation,
};
use p3_uni_stark::StarkConfig;

pub type Challenge = BinomialExtensionField<Goldilocks, 2>;

macro_rules! config {
    () => {
        pub type Mmcs = MerkleTreeMmcs<Packing, DigestPacking, Hasher, Compressor, 2, DIGEST>;
        pub type Pcs<D = Dft> =
            TwoAdicFriPcs<Goldilocks, D, Mmcs, ExtensionMmcs<Goldilocks, Challenge, Mmcs>>;
        pub type Config<D = Dft> = StarkConfig<Pcs<D>, Challenge, Challenger>;

        pub fn mmcs(cap_height: usize) -> Mmcs {
            let (hasher, compressor, _) = parts();
            Mmcs::new(hasher, compressor, cap_height)
        }

        pub fn config<D: Clone + Default>(cap_height: usize, fri: &FriParameters<()>) -> Config<D> {
            let mmcs = mmcs(cap_height);
            let fri = with_mmcs(fri, ExtensionMmcs::new(mmcs.clone()));
            StarkConfig::new(Pcs::new(D::default(), mmcs, fri), parts().2)
        }
    };
}

macro_rules! configs {
    () => {
        pub mod stock {
            use p3_fri::TwoAdicFriPcs;
            use p3_merkle_tree::MerkleTreeMmcs;
            type Dft = p3_dft::Radix2DitParallel<Goldilocks>;

            use super::*;
            config!();
        }

        pub mod ours {
            use goldleaf::plonky3::{Dft, MerkleTreeMmcs, TwoAdicFriPcs};

            use super::*;
            config!();
        }
    };
}

macro_rules! poseidon2 {
    ($name:ident, $permutation:ident, width $width:literal, rate $rate:literal) => {
        pub mod $name {
            use super::*;

            type Permutation = Poseidon2Goldilocks<$width>;
            type Packing = <Goldilocks as Field>::Packing;
            type DigestPacking = Packing;
            type Hasher = PaddingFreeSponge<Permutation, $width, $rate, 4>;
            type Compressor = TruncatedPermutation<Permutation, 2, 4, $width>;
            pub type Challenger = DuplexChallenger<Goldilocks, Permutation, $width, $rate>;
            const DIGEST: usize = 4;

            fn parts() -> (Hasher, Compressor, Challenger) {
                let permutation = $permutation();
                let hasher = Hasher::new(permutation.clone());
                (hasher, Compressor::new(permutation.clone()), Challenger::new(permutation))
            }

            configs!();
        }
    };
}

poseidon2!(poseidon2_w8, default_goldilocks_poseidon2_8, width 8, rate 4);
poseidon2!(poseidon2_w12, default_goldilocks_poseidon2_12, width 12, rate 8);

pub mod blake3 {
    use super::*;

    type Packing = Goldilocks;
    type DigestPacking = u8;
    type Hasher = SerializingHasher<Blake3>;
    type Compressor = CompressionFunctionFromHasher<Blake3, 2, 32>;
    pub type Challenger = SerializingChallenger64<Goldilocks, HashChallenger<u8, Blake3, 32>>;
    const DIGEST: usize = 32;

    fn parts() -> (Hasher, Compressor, Challenger) {
        (Hasher::new(Blake3), Compressor::new(Blake3), Challenger::from_hasher(vec![], Blake3))
    }

    configs!();
}

pub fn with_mmcs<M>(fri: &FriParameters<()>, mmcs: M) -> FriParameters<M> {
    FriParameters {
        log_blowup: fri.log_blowup,
        log_final_poly_len: fri.log_final_poly_len,
        max_log_arity: fri.max_log_arity,
        num_queries: fri.num_queries,
        batch_proof_of_work_bits: fri.batch_proof_of_work_bits,
        commit_proof_of_work_bits: fri.commit_proof_of_work_bits,
        query_proof_of_work_bits: fri.query_proof_of_work_bits,
        mmcs,
    }
}

/// A proof's type names its configuration, so proofs are compared, and handed to the stock
/// verifier, as bytes.
pub fn bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("postcard can hold it")
}
