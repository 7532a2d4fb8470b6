//! Two provers of the statement, which differ in three types and nothing else.

use std::marker::PhantomData;

use goldleaf::winterfell::Hasher;
use winterfell::crypto::{DefaultRandomCoin, MerkleTree};
use winterfell::math::FieldElement;
use winterfell::math::fields::f64::BaseElement;
use winterfell::matrix::ColMatrix;
use winterfell::{
    AcceptableOptions, AuxRandElements, CompositionPoly, CompositionPolyTrace,
    ConstraintCompositionCoefficients, DefaultConstraintCommitment, DefaultConstraintEvaluator,
    DefaultTraceLde, PartitionOptions, Proof, ProofOptions, Prover, StarkDomain, TraceInfo,
    TracePolyTable, VerifierError,
};

use super::statement::{Claimed, CubesAir, CubesTrace};

macro_rules! prover {
    ($name:ident { VC: $vc:ty, TraceLde: $lde:ty, ConstraintCommitment: $commitment:ty, }) => {
        pub struct $name<H>(ProofOptions, PhantomData<H>);

        impl<H> $name<H> {
            pub fn new(options: &ProofOptions) -> Self {
                Self(options.clone(), PhantomData)
            }
        }

        impl<H: Hasher + Sync> Prover for $name<H> {
            type BaseField = BaseElement;
            type Air = CubesAir;
            type Trace = CubesTrace;
            type HashFn = H;
            type RandomCoin = DefaultRandomCoin<H>;
            type VC = $vc;
            type TraceLde<E: FieldElement<BaseField = BaseElement>> = $lde;
            type ConstraintCommitment<E: FieldElement<BaseField = BaseElement>> = $commitment;
            type ConstraintEvaluator<'a, E: FieldElement<BaseField = BaseElement>> =
                DefaultConstraintEvaluator<'a, CubesAir, E>;

            fn get_pub_inputs(&self, trace: &CubesTrace) -> Claimed {
                Claimed(trace.result())
            }

            fn options(&self) -> &ProofOptions {
                &self.0
            }

            fn new_trace_lde<E: FieldElement<BaseField = BaseElement>>(
                &self,
                info: &TraceInfo,
                main: &ColMatrix<BaseElement>,
                domain: &StarkDomain<BaseElement>,
                partitions: PartitionOptions,
            ) -> (Self::TraceLde<E>, TracePolyTable<E>) {
                <$lde>::new(info, main, domain, partitions)
            }

            fn build_constraint_commitment<E: FieldElement<BaseField = BaseElement>>(
                &self,
                trace: CompositionPolyTrace<E>,
                num_columns: usize,
                domain: &StarkDomain<BaseElement>,
                partitions: PartitionOptions,
            ) -> (Self::ConstraintCommitment<E>, CompositionPoly<E>) {
                <$commitment>::new(trace, num_columns, domain, partitions)
            }

            fn new_evaluator<'a, E: FieldElement<BaseField = BaseElement>>(
                &self,
                air: &'a CubesAir,
                challenges: Option<AuxRandElements<E>>,
                coefficients: ConstraintCompositionCoefficients<E>,
            ) -> Self::ConstraintEvaluator<'a, E> {
                DefaultConstraintEvaluator::new(air, challenges, coefficients)
            }

            fn build_aux_trace<E: FieldElement<BaseField = BaseElement>>(
                &self,
                trace: &CubesTrace,
                challenges: &AuxRandElements<E>,
            ) -> ColMatrix<E> {
                trace.running_products(challenges.rand_elements())
            }
        }
    };
}

prover!(StockProver {
    VC: MerkleTree<H>,
    TraceLde: DefaultTraceLde<E, H, MerkleTree<H>>,
    ConstraintCommitment: DefaultConstraintCommitment<E, H, MerkleTree<H>>,
});

prover!(GoldleafProver {
    VC: goldleaf::winterfell::MerkleTree<H>,
    TraceLde: goldleaf::winterfell::TraceLde<E, H>,
    ConstraintCommitment: goldleaf::winterfell::ConstraintCommitment<E, H>,
});

/// Winterfell's verifier, with no type of goldleaf's.
pub fn verify<H: Hasher>(
    proof: Proof,
    result: BaseElement,
    options: &ProofOptions,
) -> Result<(), VerifierError> {
    let options = AcceptableOptions::OptionSet(vec![options.clone()]);
    winterfell::verify::<CubesAir, H, DefaultRandomCoin<H>, MerkleTree<H>>(
        proof,
        Claimed(result),
        &options,
    )
}
