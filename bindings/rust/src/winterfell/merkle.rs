use std::collections::BTreeSet;
use std::marker::PhantomData;

use winterfell::crypto::{self as stock, BatchMerkleProof, MerkleTreeError, VectorCommitment};

use super::Hasher;
use crate::error::or_panic;
use crate::{Context, Tree};

/// A `VectorCommitment` with the root, the proofs and the errors of Winterfell's `MerkleTree`,
/// which also does the verifying. Its options are the context to build it on.
#[derive(Debug)]
pub struct MerkleTree<H: Hasher> {
    tree: Tree,
    hasher: PhantomData<fn() -> H>,
}

impl<H: Hasher> MerkleTree<H> {
    pub(super) fn from_tree(tree: Tree) -> Self {
        Self { tree, hasher: PhantomData }
    }

    fn open_each(&self, indexes: &[usize]) -> Result<Vec<Opening<H>>, MerkleTreeError> {
        if let Some(&index) = indexes.iter().find(|&&index| index >= self.domain_len()) {
            return Err(MerkleTreeError::LeafIndexOutOfBounds(self.domain_len(), index));
        }
        let openings = or_panic(self.tree.open(indexes)).into_iter();
        Ok(openings
            .map(|opening| {
                (H::to_stock(opening.leaf), opening.path.into_iter().map(H::to_stock).collect())
            })
            .collect())
    }
}

type Opening<H> = (<H as stock::Hasher>::Digest, Vec<<H as stock::Hasher>::Digest>);

impl<H: Hasher> VectorCommitment<H> for MerkleTree<H> {
    type Options = Context;
    type Proof = Vec<H::Digest>;
    type MultiProof = BatchMerkleProof<H>;
    type Error = MerkleTreeError;

    fn with_options(items: Vec<H::Digest>, context: Context) -> Result<Self, Self::Error> {
        if items.len() < 2 {
            return Err(MerkleTreeError::TooFewLeaves(2, items.len()));
        }
        if !items.len().is_power_of_two() {
            return Err(MerkleTreeError::NumberOfLeavesNotPowerOfTwo(items.len()));
        }
        let leaves: Vec<_> = items.into_iter().map(H::from_stock).collect();
        Ok(Self::from_tree(or_panic(context.merkle(&leaves, H::HASH))))
    }

    fn commitment(&self) -> H::Digest {
        H::to_stock(self.tree.root())
    }

    fn domain_len(&self) -> usize {
        1 << self.tree.depth()
    }

    fn get_proof_domain_len(proof: &Self::Proof) -> usize {
        stock::MerkleTree::<H>::get_proof_domain_len(proof)
    }

    fn get_multiproof_domain_len(proof: &Self::MultiProof) -> usize {
        stock::MerkleTree::<H>::get_multiproof_domain_len(proof)
    }

    fn open(&self, index: usize) -> Result<(H::Digest, Self::Proof), Self::Error> {
        Ok(self.open_each(&[index])?.remove(0))
    }

    fn open_many(
        &self,
        indexes: &[usize],
    ) -> Result<(Vec<H::Digest>, Self::MultiProof), Self::Error> {
        if indexes.is_empty() {
            return Err(MerkleTreeError::TooFewLeafIndexes);
        }
        let openings = self.open_each(indexes)?;
        if BTreeSet::from_iter(indexes).len() != indexes.len() {
            return Err(MerkleTreeError::DuplicateLeafIndex);
        }
        let leaves = openings.iter().map(|(leaf, _)| *leaf).collect();
        Ok((leaves, BatchMerkleProof::from_single_proofs(&openings, indexes)))
    }

    fn verify(
        root: H::Digest,
        index: usize,
        item: H::Digest,
        proof: &Self::Proof,
    ) -> Result<(), Self::Error> {
        stock::MerkleTree::<H>::verify(root, index, item, proof)
    }

    fn verify_many(
        root: H::Digest,
        indexes: &[usize],
        items: &[H::Digest],
        proof: &Self::MultiProof,
    ) -> Result<(), Self::Error> {
        stock::MerkleTree::<H>::verify_batch(&root, indexes, items, proof)
    }
}
