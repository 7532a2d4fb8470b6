#[path = "../../examples/plonky3/configs.rs"]
mod configs;
#[path = "../../examples/plonky3/statement.rs"]
mod statement;

use fastrand::Rng;
use goldleaf::plonky3::{Dft, MerkleTreeMmcs};
use goldleaf::{Context, Hash};
use p3_commit::{ExtensionMmcs, Mmcs, Pcs, UnivariateStarkPcs};
use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::coset::TwoAdicMultiplicativeCoset;
use p3_field::{BasedVectorSpace, Field, PrimeCharacteristicRing};
use p3_fri::FriParameters;
use p3_goldilocks::{
    Goldilocks, Poseidon2Goldilocks, default_goldilocks_poseidon2_8,
    default_goldilocks_poseidon2_12,
};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixViewMut};
use p3_symmetric::{CryptographicHasher, PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::{StarkConfig, StarkGenericConfig, prove, verify};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::random::{cases, indices, words};
use crate::{on_one_thread, on_threads};
use configs::{Challenge, blake3, bytes, poseidon2_w8, poseidon2_w12, with_mmcs};
use statement::CubesAir;

type Dense = RowMajorMatrix<Goldilocks>;

fn fri(log_blowup: usize, max_log_arity: usize) -> FriParameters<()> {
    FriParameters { log_blowup, max_log_arity, num_queries: 8, ..FriParameters::new_testing((), 0) }
}

fn matrix(rng: &mut Rng, rows: usize, columns: usize) -> Dense {
    Dense::new(words(rng, rows * columns).into_iter().map(Goldilocks::new).collect(), columns)
}

macro_rules! proof_test {
    ($test:ident, $hash:ident, $expected:expr) => {
        #[test]
        pub fn $test() {
            use $hash::{ours, stock};

            assert_eq!(ours::mmcs(0).hash(), $expected);
            for (rows, width, cap_height, fri) in [(32, 9, 0, fri(3, 1)), (64, 2, 3, fri(1, 3))] {
                let air = CubesAir { width };
                let (trace, result) = air.execute(rows);
                let stock_config: stock::Config = stock::config(cap_height, &fri);
                let config: ours::Config = ours::config(cap_height, &fri);
                let stock = on_one_thread(|| prove(&stock_config, &air, trace.clone(), &[result]));
                let proof = on_one_thread(|| prove(&config, &air, trace, &[result])).unwrap();
                assert_eq!(bytes(&proof), bytes(&stock.unwrap()));

                let received = postcard::from_bytes(&bytes(&proof)).unwrap();
                verify(&stock_config, &air, &received, &[result]).unwrap();
                verify(&config, &air, &proof, &[result]).unwrap();
                verify(&config, &air, &proof, &[result + Goldilocks::ONE]).unwrap_err();
            }
        }
    };
}

proof_test!(proofs_are_identical_with_poseidon2_w8, poseidon2_w8, Hash::Poseidon2W8);
proof_test!(proofs_are_identical_with_poseidon2_w12, poseidon2_w12, Hash::Poseidon2W12);
proof_test!(proofs_are_identical_with_blake3, blake3, Hash::Blake3);

#[test]
fn our_transform_and_tree_work_inside_the_stock_scheme() {
    let (air, fri) = (CubesAir { width: 5 }, fri(2, 2));
    let (trace, result) = air.execute(32);
    let stock: blake3::stock::Config = blake3::stock::config(1, &fri);
    let mmcs = blake3::ours::mmcs(1);
    let fri = with_mmcs(&fri, ExtensionMmcs::<_, Challenge, _>::new(mmcs.clone()));
    let pcs = p3_fri::TwoAdicFriPcs::<Goldilocks, _, _, _>::new(Dft::default(), mmcs, fri);
    let mixed = StarkConfig::<_, Challenge, _>::new(pcs, stock.initialise_challenger());
    assert_eq!(
        on_one_thread(|| bytes(&prove(&mixed, &air, trace.clone(), &[result]).unwrap())),
        on_one_thread(|| bytes(&prove(&stock, &air, trace.clone(), &[result]).unwrap()))
    );
}

#[test]
fn commitments_are_equal_on_several_threads() {
    let (air, fri) = (CubesAir { width: 4 }, fri(2, 1));
    let (trace, result) = air.execute(2048);
    let stock_config: blake3::stock::Config = blake3::stock::config(0, &fri);
    let config: blake3::ours::Config = blake3::ours::config(0, &fri);
    let stock = on_threads(3, || prove(&stock_config, &air, trace.clone(), &[result])).unwrap();
    let proof = on_threads(3, || prove(&config, &air, trace, &[result])).unwrap();
    assert_eq!(bytes(&proof.commitments), bytes(&stock.commitments));
    let received = postcard::from_bytes(&bytes(&proof)).unwrap();
    verify(&stock_config, &air, &received, &[result]).unwrap();
}

/// The result of every way of calling a transform.
fn transforms(
    dft: &impl TwoAdicSubgroupDft<Goldilocks>,
    input: &Dense,
    added_bits: usize,
    shift: Goldilocks,
) -> [Vec<Goldilocks>; 10] {
    let (batch, column) = (|| input.clone(), || input.values[..input.height()].to_vec());
    let double = |coefficients: &mut RowMajorMatrixViewMut<Goldilocks>, _| {
        coefficients.scale(Goldilocks::TWO)
    };
    [
        dft.dft(column()),
        dft.coset_dft(column(), shift),
        dft.coset_lde(column(), added_bits, shift),
        dft.dft_batch(batch()).to_row_major_matrix().values,
        dft.coset_dft_batch(batch(), shift).to_row_major_matrix().values,
        dft.idft_batch(batch()).values,
        dft.coset_idft_batch(batch(), shift).values,
        dft.lde_batch(batch(), added_bits).to_row_major_matrix().values,
        dft.coset_lde_batch(batch(), added_bits, shift).to_row_major_matrix().values,
        dft.coset_lde_batch_with_transform(batch(), added_bits, shift, double)
            .to_row_major_matrix()
            .values,
    ]
}

#[test]
pub fn transforms_of_random_shapes_are_equal() {
    for mut rng in cases(40) {
        let (rows, columns, added_bits) = (1 << rng.u32(..8), rng.usize(1..20), rng.usize(..4));
        let (input, shift) = (matrix(&mut rng, rows, columns), Goldilocks::new(rng.u64(1..)));
        assert_eq!(
            transforms(&Dft::default(), &input, added_bits, shift),
            transforms(&Radix2Dit::default(), &input, added_bits, shift)
        );
    }
}

#[test]
#[should_panic(expected = "shift")]
fn a_shift_of_zero_is_not_taken_for_the_default() {
    Dft::default().coset_lde(vec![Goldilocks::ONE; 4], 1, Goldilocks::ZERO);
}

/// The commitment and some openings, as bytes. They are also verified.
fn commit_and_open<T, C, M>(mmcs: &C, matrices: Vec<M>, indices: &[usize]) -> Vec<Vec<u8>>
where
    T: Field,
    C: Mmcs<T>,
    M: Matrix<T>,
{
    let dimensions: Vec<_> = matrices.iter().map(Matrix::dimensions).collect();
    let (cap, data) = mmcs.commit(matrices);
    let one = mmcs.open_batch(indices[0], &data);
    mmcs.verify_batch(&cap, &dimensions, indices[0], (&one).into()).unwrap();
    let (rows, proof) = mmcs.open_multi_batch(indices, &data);
    mmcs.verify_multi_batch(&cap, &dimensions, indices, &rows, &proof).unwrap();
    vec![bytes(&cap), bytes(&one), bytes(&(rows, proof)), bytes(&mmcs.open_multi_batch(&[], &data))]
}

#[test]
pub fn trees_over_matrices_of_several_heights_are_equal() {
    for mut rng in cases(60) {
        let tallest: usize = if rng.bool() { 1 << rng.u32(..7) } else { rng.usize(1..70) };
        let depth = tallest.next_power_of_two().ilog2() as usize;
        let mut heights: Vec<_> =
            (0..rng.usize(..5)).map(|_| tallest.div_ceil(1 << rng.usize(..=depth))).collect();
        heights.push(tallest);
        rng.shuffle(&mut heights);
        let matrices: Vec<_> = heights
            .iter()
            .map(|&rows| {
                let columns = rng.usize(1..20);
                matrix(&mut rng, rows, columns)
            })
            .collect();
        // Plonky3 has no cap of a layer whose padded length is not a power of two.
        let layer_length =
            |cap: usize| tallest.div_ceil(1 << depth.saturating_sub(cap)).next_multiple_of(2);
        let cap = rng
            .choice(
                (0..depth + 2)
                    .filter(|&cap| layer_length(cap).is_power_of_two())
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        let indices = indices(&mut rng, tallest);

        macro_rules! compare {
            ($($hash:ident),*) => {$(assert_eq!(
                commit_and_open(&$hash::ours::mmcs(cap), matrices.clone(), &indices),
                commit_and_open(&$hash::stock::mmcs(cap), matrices.clone(), &indices),
                "heights {heights:?}, cap {cap}"
            );)*};
        }
        compare!(poseidon2_w8, poseidon2_w12, blake3);
    }
}

#[test]
fn trees_over_other_kinds_of_matrix_are_equal() {
    let (ours, stock) = (blake3::ours::mmcs(1), blake3::stock::mmcs(1));
    for mut rng in cases(4) {
        let (dense, indices) = (matrix(&mut rng, 32, 150), indices(&mut rng, 32));
        let views = || vec![dense.split_rows(16).1, dense.as_view()];
        assert_eq!(
            commit_and_open(&ours, views(), &indices),
            commit_and_open(&stock, views(), &indices)
        );
        let reversed = || vec![dense.clone().bit_reverse_rows()];
        assert_eq!(
            commit_and_open(&ours, reversed(), &indices),
            commit_and_open(&stock, reversed(), &indices)
        );
        let pairs = || {
            vec![RowMajorMatrix::new(Challenge::reconstitute_from_base(dense.values.clone()), 75)]
        };
        assert_eq!(
            commit_and_open(
                &ExtensionMmcs::<Goldilocks, Challenge, _>::new(&ours),
                pairs(),
                &indices
            ),
            commit_and_open(
                &ExtensionMmcs::<Goldilocks, Challenge, _>::new(&stock),
                pairs(),
                &indices
            )
        );
    }
}

#[test]
#[should_panic(expected = "height")]
fn heights_that_no_tree_can_hold_are_refused() {
    let rng = &mut Rng::with_seed(0);
    blake3::ours::mmcs(0).commit(vec![matrix(rng, 8, 1), matrix(rng, 3, 1)]);
}

#[test]
#[should_panic(expected = "index 5 out of bounds for height 5")]
fn the_padding_of_a_tree_cannot_be_opened() {
    let mmcs = blake3::ours::mmcs(0);
    let (_, data) = mmcs.commit_matrix(matrix(&mut Rng::with_seed(0), 5, 1));
    mmcs.open_batch(5, &data);
}

type Coset = TwoAdicMultiplicativeCoset<Goldilocks>;

/// The commitment, the first matrix on another domain, and an opening of all, as bytes.
fn commit_and_evaluate<C>(config: &C, batch: &[(Coset, Dense)], elsewhere: Coset) -> Vec<u8>
where
    C: StarkGenericConfig<
            Challenge = Challenge,
            Pcs: Pcs<Challenge, C::Challenger, Domain = Coset>,
        >,
{
    let (commitment, data) = config.pcs().commit(batch.to_vec()).unwrap();
    let values = config.pcs().get_evaluations_on_domain(&data, 0, elsewhere).to_row_major_matrix();
    let points = vec![vec![Challenge::GENERATOR]; batch.len()];
    let opening =
        config.pcs().open(vec![(&data, points).into()], &mut config.initialise_challenger());
    bytes(&(commitment, values.values, opening.unwrap()))
}

#[test]
pub fn batches_of_any_shapes_and_shifts_commit_alike() {
    for (case, mut rng) in cases(24).enumerate() {
        let (same_shape, same_shift) = (case % 3 != 0, case % 2 == 0);
        let mut draw = || (rng.usize(1..6), rng.usize(1..12), Goldilocks::new(rng.u64(1..)));
        let shapes: Vec<_> = (0..=case % 5).map(|_| draw()).collect();
        let batch: Vec<_> = shapes
            .iter()
            .map(|shape| {
                let (log_rows, columns, _) = if same_shape { shapes[0] } else { *shape };
                let shift = if same_shift { shapes[0].2 } else { shape.2 };
                (Coset::new(shift, log_rows).unwrap(), matrix(&mut rng, 1 << log_rows, columns))
            })
            .collect();
        let (cap_height, fri) = (rng.usize(..3), fri(rng.usize(1..4), 1));
        let elsewhere = Coset::new(Goldilocks::new(rng.u64(1..)), 6).unwrap();
        let stock: blake3::stock::Config = blake3::stock::config(cap_height, &fri);
        let ours: blake3::ours::Config = blake3::ours::config(cap_height, &fri);
        assert_eq!(
            on_one_thread(|| commit_and_evaluate(&ours, &batch, elsewhere)),
            on_one_thread(|| commit_and_evaluate(&stock, &batch, elsewhere))
        );
    }
}

type Sponge<const WIDTH: usize, const RATE: usize> =
    PaddingFreeSponge<Poseidon2Goldilocks<WIDTH>, WIDTH, RATE, 4>;
type Truncated<const WIDTH: usize> = TruncatedPermutation<Poseidon2Goldilocks<WIDTH>, 2, 4, WIDTH>;
type ScalarMmcs<H, C> = MerkleTreeMmcs<Goldilocks, Goldilocks, H, C, 2, 4>;

#[test]
fn hashers_that_goldleaf_lacks_are_refused() {
    let (narrow, wide) = (default_goldilocks_poseidon2_8, default_goldilocks_poseidon2_12);
    let context = Context::shared;
    let other_rate = ScalarMmcs::with_context(
        Sponge::<12, 4>::new(wide()),
        Truncated::<12>::new(wide()),
        0,
        context(),
    );
    assert!(other_rate.err().unwrap().to_string().starts_with("no hash matches this hasher"));
    let mixed = ScalarMmcs::with_context(
        Sponge::<12, 8>::new(wide()),
        Truncated::<8>::new(narrow()),
        0,
        context(),
    );
    assert_eq!(
        mixed.err().unwrap().to_string(),
        "the hasher is poseidon2-w12, but the compression function is not"
    );

    let random = Poseidon2Goldilocks::<8>::new_from_rng_128(&mut SmallRng::seed_from_u64(1));
    let other_constants = ScalarMmcs::with_context(
        Sponge::<8, 4>::new(random.clone()),
        Truncated::<8>::new(random),
        0,
        context(),
    );
    assert!(other_constants.err().unwrap().to_string().starts_with("no hash matches this hasher"));
}

#[test]
#[should_panic(expected = "this hasher does not match poseidon2-w8 on these rows")]
fn a_hasher_that_differs_at_one_width_is_caught() {
    #[derive(Clone)]
    struct PadsTriples(Sponge<8, 4>);

    impl CryptographicHasher<Goldilocks, [Goldilocks; 4]> for PadsTriples {
        fn hash_iter<I: IntoIterator<Item = Goldilocks>>(&self, row: I) -> [Goldilocks; 4] {
            let mut row = Vec::from_iter(row);
            row.extend((row.len() == 3).then_some(Goldilocks::ONE));
            self.0.hash_iter(row)
        }
    }

    let permutation = default_goldilocks_poseidon2_8();
    let hasher = PadsTriples(Sponge::new(permutation.clone()));
    let mmcs = ScalarMmcs::new(hasher, Truncated::<8>::new(permutation), 0);
    mmcs.commit_matrix(matrix(&mut Rng::with_seed(0), 4, 3));
}
