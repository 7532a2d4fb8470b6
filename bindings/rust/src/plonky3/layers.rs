//! Plonky3's tree over matrices of several heights.
//!
//! The leaves hash the rows of the tallest matrices. A layer of odd length gets a zero digest.
//! Where a layer is as long as some matrices are high, each of its nodes is merged with the hash
//! of their row. Above the last such layer, the tree is an ordinary one.

use p3_goldilocks::Goldilocks;
use p3_matrix::Matrix;

use super::elements::{packed_rows, view};
use crate::{Context, Digest, Hash, Result, Tree};

#[derive(Debug)]
pub(super) struct Layers {
    /// From the leaves up, padded to even lengths. Usually there are none.
    lower: Vec<Vec<Digest>>,
    upper: Tree,
}

impl From<Tree> for Layers {
    fn from(upper: Tree) -> Self {
        Self { lower: Vec::new(), upper }
    }
}

impl Layers {
    /// Each height must be the greatest one halved some number of times, rounding up.
    pub fn new<M: Matrix<Goldilocks>>(
        context: &Context,
        hash: Hash,
        matrices: &[M],
    ) -> Result<Self> {
        let heights = || matrices.iter().map(Matrix::height);
        let (lowest, tallest) = (heights().min().unwrap_or(0), heights().max().unwrap_or(0));
        let mut lower = Vec::new();
        let mut layer = hash_rows(context, hash, matrices, tallest)?;
        while layer.len() > lowest || !layer.len().is_power_of_two() {
            layer.resize(layer.len().next_multiple_of(2), Digest::default());
            let mut parents = context.merge(&layer, hash)?;
            if heights().any(|height| height == parents.len()) {
                let rows = hash_rows(context, hash, matrices, parents.len())?;
                let pairs: Vec<[Digest; 2]> =
                    parents.into_iter().zip(rows).map(Into::into).collect();
                parents = context.merge(pairs.as_flattened(), hash)?;
            }
            lower.push(layer);
            layer = parents;
        }
        Ok(Self { lower, upper: context.merkle(&layer, hash)? })
    }

    /// The number of layers below the root.
    pub fn depth(&self) -> usize {
        self.lower.len() + self.upper.depth()
    }

    /// The layer that is `depth` below the root.
    pub fn level(&self, depth: usize) -> Result<Vec<Digest>> {
        match depth {
            0 => Ok(vec![self.upper.root()]),
            _ if depth <= self.upper.depth() => self.upper.level(depth),
            _ => Ok(self.lower[self.depth() - depth].clone()),
        }
    }

    /// For each index, the siblings from its leaf up to the root.
    pub fn paths(&self, indices: &[usize]) -> Result<Vec<Vec<Digest>>> {
        let upper: Vec<_> = indices.iter().map(|index| index >> self.lower.len()).collect();
        let paths = indices.iter().zip(self.upper.open(&upper)?).map(|(index, opening)| {
            let lower = self.lower.iter().enumerate().map(|(up, layer)| layer[(index >> up) ^ 1]);
            lower.chain(opening.path).collect()
        });
        Ok(paths.collect())
    }
}

/// The digests of the joined rows of the matrices that have this height.
fn hash_rows<M: Matrix<Goldilocks>>(
    context: &Context,
    hash: Hash,
    matrices: &[M],
    height: usize,
) -> Result<Vec<Digest>> {
    let chosen = matrices.iter().filter(|matrix| matrix.height() == height && matrix.width() > 0);
    let packed: Vec<_> = chosen.map(|matrix| (packed_rows(matrix), matrix.width())).collect();
    let views = packed.iter().map(|(values, width)| view(&[values], *width));
    context.hash_joined_rows(&views.collect::<Result<Vec<_>>>()?, hash)
}
