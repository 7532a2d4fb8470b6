use p3_commit::{
    CommitmentOpening, Mmcs, OpenedValues, OpeningRequest, Pcs, PeriodicLdeTable, PolynomialSpace,
    UnivariateStarkPcs,
};
use p3_dft::TwoAdicSubgroupDft;
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{ExtensionField, Field, PrimeField64};
use p3_fri::FriParameters;
use p3_goldilocks::Goldilocks;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;

use super::dft::blowup;
use crate::CommitOptions;

type Dense = RowMajorMatrix<Goldilocks>;
type Coset = TwoAdicMultiplicativeCoset<Goldilocks>;
type Stock<Dft, InputMmcs, FriMmcs> = p3_fri::TwoAdicFriPcs<Goldilocks, Dft, InputMmcs, FriMmcs>;

/// An `Mmcs` that can extend a trace while it commits to it: goldleaf's
/// [`MerkleTreeMmcs`](super::MerkleTreeMmcs).
#[diagnostic::on_unimplemented(
    message = "goldleaf's `TwoAdicFriPcs` needs goldleaf's `MerkleTreeMmcs`"
)]
pub trait CommitTrace: Mmcs<Goldilocks> {
    /// Commits to the extensions of one or more matrices of one shape.
    #[doc(hidden)]
    fn commit_trace(
        &self,
        matrices: &[Dense],
        options: CommitOptions,
    ) -> (Self::Commitment, Self::ProverData<Dense>);
}

/// Plonky3's `TwoAdicFriPcs`, except that matrices of one shape, such as a trace or the chunks of
/// a quotient, are extended and committed in one call. A CPU then hashes each row while it is in
/// cache, and a GPU does not download the extension only to upload it again.
#[derive(Clone, Debug)]
pub struct TwoAdicFriPcs<Val, Dft, InputMmcs, FriMmcs> {
    stock: p3_fri::TwoAdicFriPcs<Val, Dft, InputMmcs, FriMmcs>,
    dft: Dft,
    mmcs: InputMmcs,
    log_blowup: usize,
}

impl<Dft: Clone, InputMmcs: CommitTrace, FriMmcs>
    TwoAdicFriPcs<Goldilocks, Dft, InputMmcs, FriMmcs>
{
    /// Takes the arguments of Plonky3's.
    pub fn new(dft: Dft, mmcs: InputMmcs, fri: FriParameters<FriMmcs>) -> Self {
        let log_blowup = fri.log_blowup;
        Self { stock: Stock::new(dft.clone(), mmcs.clone(), fri), dft, mmcs, log_blowup }
    }
}

impl<Dft, InputMmcs, FriMmcs, Challenge, Challenger> Pcs<Challenge, Challenger>
    for TwoAdicFriPcs<Goldilocks, Dft, InputMmcs, FriMmcs>
where
    Dft: TwoAdicSubgroupDft<Goldilocks>,
    InputMmcs: CommitTrace,
    Challenge: ExtensionField<Goldilocks>,
    Stock<Dft, InputMmcs, FriMmcs>: Pcs<
            Challenge,
            Challenger,
            Domain = Coset,
            Commitment = InputMmcs::Commitment,
            ProverData = InputMmcs::ProverData<Dense>,
        >,
{
    type Domain = Coset;
    type Commitment = InputMmcs::Commitment;
    type ProverData = InputMmcs::ProverData<Dense>;
    type Proof = <Stock<Dft, InputMmcs, FriMmcs> as Pcs<Challenge, Challenger>>::Proof;
    type Error = <Stock<Dft, InputMmcs, FriMmcs> as Pcs<Challenge, Challenger>>::Error;
    type ProverError = <Stock<Dft, InputMmcs, FriMmcs> as Pcs<Challenge, Challenger>>::ProverError;

    fn natural_domain_for_degree(&self, degree: usize) -> Coset {
        self.stock.natural_domain_for_degree(degree)
    }

    fn commit(
        &self,
        evaluations: impl IntoIterator<Item = (Coset, Dense)>,
    ) -> Result<(Self::Commitment, Self::ProverData), Self::ProverError> {
        let (domains, mut matrices): (Vec<_>, Vec<_>) = evaluations.into_iter().unzip();
        let is_like_first = |(domain, matrix): (&Coset, &Dense)| {
            domain.size() == matrix.height() && matrix.dimensions() == matrices[0].dimensions()
        };
        if matrices.is_empty() || !domains.iter().zip(&matrices).all(is_like_first) {
            return self.stock.commit(domains.into_iter().zip(matrices));
        }

        // Every extension is over the coset of the generator. One call takes one shift, so the
        // chunks of a quotient, which each have their own, are interpolated first.
        let from_coefficients = domains.iter().any(|domain| domain.shift() != domains[0].shift());
        let mut shift = Goldilocks::GENERATOR;
        if from_coefficients {
            let chunks = matrices.into_iter().zip(domains);
            matrices = chunks
                .map(|(chunk, domain)| self.dft.coset_idft_batch(chunk, domain.shift()))
                .collect();
        } else {
            shift /= domains[0].shift();
        }
        let options = CommitOptions {
            from_coefficients,
            blowup: blowup(self.log_blowup),
            coset_shift: shift.as_canonical_u64(),
            ..Default::default()
        };
        Ok(self.mmcs.commit_trace(&matrices, options))
    }

    fn open(
        &self,
        requests: Vec<OpeningRequest<'_, Self::ProverData, Challenge>>,
        challenger: &mut Challenger,
    ) -> Result<(OpenedValues<Challenge>, Self::Proof), Self::ProverError> {
        self.stock.open(requests, challenger)
    }

    fn verify(
        &self,
        claims: Vec<CommitmentOpening<Challenge, Self::Commitment, Coset>>,
        proof: &Self::Proof,
        challenger: &mut Challenger,
    ) -> Result<(), Self::Error> {
        self.stock.verify(claims, proof, challenger)
    }
}

impl<Dft, InputMmcs, FriMmcs, Challenge, Challenger> UnivariateStarkPcs<Challenge, Challenger>
    for TwoAdicFriPcs<Goldilocks, Dft, InputMmcs, FriMmcs>
where
    Dft: TwoAdicSubgroupDft<Goldilocks>,
    InputMmcs: CommitTrace,
    Challenge: ExtensionField<Goldilocks>,
    Stock<Dft, InputMmcs, FriMmcs>: UnivariateStarkPcs<
            Challenge,
            Challenger,
            Domain = Coset,
            Commitment = InputMmcs::Commitment,
            ProverData = InputMmcs::ProverData<Dense>,
        >,
{
    type EvaluationsOnDomain<'a> = <Stock<Dft, InputMmcs, FriMmcs> as UnivariateStarkPcs<
        Challenge,
        Challenger,
    >>::EvaluationsOnDomain<'a>;

    const ZK: bool = false;

    fn log_max_trace_height(&self) -> usize {
        self.stock.log_max_trace_height()
    }

    fn log_min_trace_height(&self) -> usize {
        self.stock.log_min_trace_height()
    }

    fn commit_quotient(
        &self,
        domain: Coset,
        evaluations: Dense,
        num_chunks: usize,
    ) -> Result<(Self::Commitment, Self::ProverData), Self::ProverError> {
        let chunks = domain.split_evals(num_chunks, evaluations);
        self.commit(domain.split_domains(num_chunks).into_iter().zip(chunks))
    }

    fn get_quotient_ldes(
        &self,
        evaluations: impl IntoIterator<Item = (Coset, Dense)>,
        num_chunks: usize,
    ) -> Result<Vec<Dense>, Self::ProverError> {
        self.stock.get_quotient_ldes(evaluations, num_chunks)
    }

    fn commit_ldes(
        &self,
        ldes: Vec<Dense>,
    ) -> Result<(Self::Commitment, Self::ProverData), Self::ProverError> {
        self.stock.commit_ldes(ldes)
    }

    fn get_evaluations_on_domain<'a>(
        &self,
        prover_data: &'a Self::ProverData,
        index: usize,
        domain: Coset,
    ) -> Self::EvaluationsOnDomain<'a> {
        self.stock.get_evaluations_on_domain(prover_data, index, domain)
    }

    fn build_periodic_lde_table(
        &self,
        columns: &[Vec<Goldilocks>],
        trace_domain: Coset,
        quotient_domain: Coset,
    ) -> PeriodicLdeTable<Goldilocks> {
        self.stock.build_periodic_lde_table(columns, trace_domain, quotient_domain)
    }
}
