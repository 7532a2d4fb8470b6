use std::collections::BTreeMap;

use p3_commit::{BatchOpening, BatchOpeningRef, Mmcs};
use p3_field::PackedValue;
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::{Dimensions, Matrix};
use p3_merkle_tree::{MerkleCap, MerkleTreeError, PrunedMerklePaths};
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};

use super::elements::view;
use super::hasher::identify;
use super::layers::Layers;
use super::{CommitTrace, DigestArray};
use crate::error::or_panic;
use crate::{CommitOptions, Context, Convention, Hash, Result};

type Stock<P, PW, H, C, const N: usize, const DIGEST_ELEMS: usize> =
    p3_merkle_tree::MerkleTreeMmcs<P, PW, H, C, N, DIGEST_ELEMS>;

/// An `Mmcs` with the parameters, the commitments and the proofs of Plonky3's `MerkleTreeMmcs`,
/// which also does the verifying. The tree is binary: `N` is 2.
#[derive(Clone, Debug)]
pub struct MerkleTreeMmcs<P, PW, H, C, const N: usize, const DIGEST_ELEMS: usize> {
    stock: Stock<P, PW, H, C, N, DIGEST_ELEMS>,
    hash: Hash,
    context: Context,
}

/// What [`MerkleTreeMmcs`] keeps to open a commitment.
#[derive(Debug)]
pub struct MerkleTree<M> {
    matrices: Vec<M>,
    layers: Layers,
}

impl<P, PW, H, C, const DIGEST_ELEMS: usize> MerkleTreeMmcs<P, PW, H, C, 2, DIGEST_ELEMS>
where
    PW: PackedValue,
    H: CryptographicHasher<Goldilocks, [PW::Value; DIGEST_ELEMS]>,
    C: PseudoCompressionFunction<[PW::Value; DIGEST_ELEMS], 2>,
    [PW::Value; DIGEST_ELEMS]: DigestArray,
{
    /// [`with_context`](Self::with_context), on the shared context.
    ///
    /// # Panics
    /// If goldleaf has no hash that gives the same digests.
    #[track_caller]
    pub fn new(hash: H, compress: C, cap_height: usize) -> Self {
        or_panic(Self::with_context(hash, compress, cap_height, Context::shared()))
    }

    /// Tries `hash` and `compress` on a few inputs, to find which of goldleaf's hashes they are.
    /// It is an error if they are none, as with a permutation whose constants are random.
    pub fn with_context(hash: H, compress: C, cap_height: usize, context: Context) -> Result<Self> {
        let ours = identify(&hash, &compress)?;
        Ok(Self { stock: Stock::new(hash, compress, cap_height), hash: ours, context })
    }

    /// The hash that was found.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// The depth of the layer that is the commitment; 0 is the root.
    pub fn cap_height(&self) -> usize {
        self.stock.cap_height()
    }
}

impl<M: Matrix<Goldilocks>> MerkleTree<M> {
    fn height(&self) -> usize {
        self.matrices.iter().map(Matrix::height).max().unwrap_or(0)
    }

    /// The row of each matrix that a leaf's path goes through.
    fn rows(&self, index: usize) -> Vec<Vec<Goldilocks>> {
        let row = |matrix: &M| {
            let up = self.layers.depth() - matrix.height().next_power_of_two().ilog2() as usize;
            matrix.row(index >> up).expect("the heights were checked").into_iter().collect()
        };
        self.matrices.iter().map(row).collect()
    }

    /// For each index, the siblings from its leaf up to the cap.
    fn paths<D: DigestArray>(&self, indices: &[usize], cap_height: usize) -> Vec<Vec<D>> {
        let height = self.height();
        for &index in indices {
            assert!(index < height, "index {index} out of bounds for height {height}");
        }
        let length = self.layers.depth().saturating_sub(cap_height);
        let paths = or_panic(self.layers.paths(indices)).into_iter();
        paths.map(|path| path.into_iter().take(length).map(D::from_digest).collect()).collect()
    }
}

/// The siblings that a verifier cannot compute: layer by layer, each from left to right.
fn prune<D: Copy>(indices: &[usize], paths: &[Vec<D>]) -> Vec<D> {
    let mut siblings = Vec::new();
    for up in 0..paths.first().map_or(0, Vec::len) {
        let known: BTreeMap<_, _> =
            indices.iter().zip(paths).map(|(index, path)| (index >> up, path[up])).collect();
        let missing = known.iter().filter(|(node, _)| !known.contains_key(&(*node ^ 1)));
        siblings.extend(missing.map(|(_, sibling)| sibling));
    }
    siblings
}

/// Plonky3's tree, with digests of `D` words `W`.
pub trait StockTree<W, const D: usize>:
    Mmcs<
        Goldilocks,
        Commitment = MerkleCap<Goldilocks, [W; D]>,
        Proof = Vec<[W; D]>,
        MultiProof = PrunedMerklePaths<W, D>,
        Error = MerkleTreeError,
    >
{
}

impl<T, W, const D: usize> StockTree<W, D> for T where
    T: Mmcs<
            Goldilocks,
            Commitment = MerkleCap<Goldilocks, [W; D]>,
            Proof = Vec<[W; D]>,
            MultiProof = PrunedMerklePaths<W, D>,
            Error = MerkleTreeError,
        >
{
}

impl<P, PW, H, C, const D: usize> MerkleTreeMmcs<P, PW, H, C, 2, D>
where
    P: PackedValue,
    PW: PackedValue,
    [PW::Value; D]: DigestArray,
    Stock<P, PW, H, C, 2, D>: StockTree<PW::Value, D>,
{
    /// The commitment to a finished tree. Plonky3 checks one opening of it, so that a hasher which
    /// differs from goldleaf's only at these widths stops here, and not in the verifier.
    fn finish<M: Matrix<Goldilocks>>(
        &self,
        matrices: Vec<M>,
        layers: Layers,
    ) -> (MerkleCap<Goldilocks, [PW::Value; D]>, MerkleTree<M>) {
        let cap_height = self.stock.cap_height();
        let cap = or_panic(layers.level(cap_height.min(layers.depth())));
        let cap = MerkleCap::new(cap.into_iter().map(DigestArray::from_digest).collect());
        let tree = MerkleTree { matrices, layers };

        let last = tree.height() - 1;
        let (rows, path) = (tree.rows(last), tree.paths(&[last], cap_height).remove(0));
        let opening = BatchOpeningRef::new(&rows, &path);
        if let Err(error) =
            self.stock.verify_batch(&cap, &dimensions(&tree.matrices), last, opening)
        {
            panic!("goldleaf: this hasher does not match {} on these rows: {error}", self.hash);
        }
        (cap, tree)
    }
}

fn dimensions(matrices: &[impl Matrix<Goldilocks>]) -> Vec<Dimensions> {
    matrices.iter().map(Matrix::dimensions).collect()
}

impl<P, PW, H: Clone, C: Clone, const D: usize> Mmcs<Goldilocks>
    for MerkleTreeMmcs<P, PW, H, C, 2, D>
where
    P: PackedValue,
    PW: PackedValue,
    [PW::Value; D]: DigestArray,
    Stock<P, PW, H, C, 2, D>: StockTree<PW::Value, D>,
{
    type ProverData<M> = MerkleTree<M>;
    type Commitment = MerkleCap<Goldilocks, [PW::Value; D]>;
    type Proof = Vec<[PW::Value; D]>;
    type MultiProof = PrunedMerklePaths<PW::Value, D>;
    type Error = MerkleTreeError;

    fn commit<M: Matrix<Goldilocks>>(&self, inputs: Vec<M>) -> (Self::Commitment, MerkleTree<M>) {
        if let Err(error) = self.stock.proof_arity_schedule(&dimensions(&inputs)) {
            panic!("{error}"); // heights that no tree can hold
        }
        let layers = or_panic(Layers::new(&self.context, self.hash, &inputs));
        self.finish(inputs, layers)
    }

    fn open_batch<M: Matrix<Goldilocks>>(
        &self,
        index: usize,
        tree: &MerkleTree<M>,
    ) -> BatchOpening<Goldilocks, Self> {
        let path = tree.paths(&[index], self.stock.cap_height()).remove(0);
        BatchOpening::new(tree.rows(index), path)
    }

    fn open_multi_batch<M: Matrix<Goldilocks>>(
        &self,
        indices: &[usize],
        tree: &MerkleTree<M>,
    ) -> (Vec<Vec<Vec<Goldilocks>>>, Self::MultiProof) {
        let sibling_hashes = prune(indices, &tree.paths(indices, self.stock.cap_height()));
        let rows = indices.iter().map(|&index| tree.rows(index)).collect();
        (rows, PrunedMerklePaths { sibling_hashes })
    }

    fn get_matrices<'a, M: Matrix<Goldilocks>>(&self, tree: &'a MerkleTree<M>) -> Vec<&'a M> {
        tree.matrices.iter().collect()
    }

    fn verify_batch(
        &self,
        commit: &Self::Commitment,
        dimensions: &[Dimensions],
        index: usize,
        opening: BatchOpeningRef<'_, Goldilocks, Self>,
    ) -> std::result::Result<(), MerkleTreeError> {
        let opening = BatchOpeningRef::new(opening.opened_values, opening.opening_proof);
        self.stock.verify_batch(commit, dimensions, index, opening)
    }

    fn verify_multi_batch<R: AsRef<[Goldilocks]> + PartialEq>(
        &self,
        commit: &Self::Commitment,
        dimensions: &[Dimensions],
        indices: &[usize],
        opened_values: &[Vec<R>],
        proof: &Self::MultiProof,
    ) -> std::result::Result<(), MerkleTreeError> {
        self.stock.verify_multi_batch(commit, dimensions, indices, opened_values, proof)
    }
}

impl<P, PW, H: Clone, C: Clone, const D: usize> CommitTrace for MerkleTreeMmcs<P, PW, H, C, 2, D>
where
    P: PackedValue,
    PW: PackedValue,
    [PW::Value; D]: DigestArray,
    Stock<P, PW, H, C, 2, D>: StockTree<PW::Value, D>,
{
    fn commit_trace(
        &self,
        matrices: &[RowMajorMatrix<Goldilocks>],
        options: CommitOptions,
    ) -> (Self::Commitment, MerkleTree<RowMajorMatrix<Goldilocks>>) {
        let options = CommitOptions { convention: Convention::Plonky3, hash: self.hash, ..options };
        let width = matrices[0].width;
        let blocks: Vec<_> = matrices.iter().map(|matrix| matrix.values.as_slice()).collect();
        let trace = or_panic(view(&blocks, width));
        let (extended, tree) =
            or_panic(self.context.commit_extended(&trace, &options, blocks.len(), false));
        let extensions =
            extended.extension.into_iter().map(|values| RowMajorMatrix::new(values, width));
        self.finish(extensions.collect(), tree.into())
    }
}
