use winter_prover::proof::Queries;
use winterfell::math::FieldElement;
use winterfell::math::fields::f64::BaseElement;
use winterfell::{CompositionPoly, CompositionPolyTrace, PartitionOptions, StarkDomain};

use super::segment::Segment;
use super::{Hasher, MerkleTree};

/// Replaces `DefaultConstraintCommitment`: the extended composition columns, and their tree.
pub struct ConstraintCommitment<E, H: Hasher>(Segment<E, H>);

impl<E: FieldElement<BaseField = BaseElement>, H: Hasher> ConstraintCommitment<E, H> {
    /// Splits the composition polynomial into columns, extends them and commits to them.
    pub fn new(
        composition_trace: CompositionPolyTrace<E>,
        num_columns: usize,
        domain: &StarkDomain<BaseElement>,
        partitions: PartitionOptions,
    ) -> (Self, CompositionPoly<E>) {
        // Winterfell interpolates this one column: `CompositionPoly` has no other constructor.
        let polynomial = CompositionPoly::new(composition_trace, domain, num_columns);
        (Self(Segment::from_coefficients(polynomial.data(), domain, partitions)), polynomial)
    }
}

impl<E: FieldElement<BaseField = BaseElement>, H: Hasher> winter_prover::ConstraintCommitment<E>
    for ConstraintCommitment<E, H>
{
    type HashFn = H;
    type VC = MerkleTree<H>;

    fn commitment(&self) -> H::Digest {
        self.0.root()
    }

    fn query(self, positions: &[usize]) -> Queries {
        self.0.query(positions)
    }
}
