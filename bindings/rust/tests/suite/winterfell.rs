#[path = "../../examples/winterfell/provers.rs"]
mod provers;
#[path = "../../examples/winterfell/statement.rs"]
mod statement;

use fastrand::Rng;
use goldleaf::winterfell::{self as ours, Hasher};
use winter_prover::ConstraintCommitment as _;
use winterfell::crypto::hashers::{Blake3_256, Rp64_256};
use winterfell::crypto::{DefaultRandomCoin, MerkleTree, VectorCommitment};
use winterfell::math::fields::f64::BaseElement;
use winterfell::math::fields::{CubeExtension, QuadExtension};
use winterfell::math::{FieldElement, StarkField, fft};
use winterfell::matrix::ColMatrix;
use winterfell::{
    AcceptableOptions, BatchingMethod, CompositionPolyTrace, DefaultConstraintCommitment,
    DefaultTraceLde, EvaluationFrame, FieldExtension, PartitionOptions, ProofOptions, Prover,
    StarkDomain, TraceInfo, TraceLde,
};

use crate::random::{cases, indices, words};
use crate::{on_one_thread, on_threads};
use provers::{GoldleafProver, StockProver, verify};
use statement::{Claimed, CubesAir, CubesTrace};

type Blake3 = Blake3_256<BaseElement>;
type Quadratic = QuadExtension<BaseElement>;
type Cubic = CubeExtension<BaseElement>;

fn options(extension: FieldExtension) -> ProofOptions {
    ProofOptions::new(12, 8, 5, extension, 4, 3, BatchingMethod::Linear, BatchingMethod::Linear)
}

fn assert_same_proof<H: Hasher + Sync>(trace: &CubesTrace, options: &ProofOptions) {
    let stock = on_one_thread(|| StockProver::<H>::new(options).prove(trace.clone())).unwrap();
    let proof = on_one_thread(|| GoldleafProver::<H>::new(options).prove(trace.clone())).unwrap();
    assert_eq!(proof.to_bytes(), stock.to_bytes(), "{options:?}");
    verify::<H>(proof.clone(), trace.result(), options).unwrap();
    verify::<H>(proof, trace.result() + BaseElement::ONE, options).unwrap_err();
}

#[test]
pub fn proofs_are_identical_in_every_field() {
    for extension in [FieldExtension::None, FieldExtension::Quadratic, FieldExtension::Cubic] {
        for aux_width in [0, 3] {
            let trace = CubesTrace::new(32, 9, aux_width);
            assert_same_proof::<Rp64_256>(&trace, &options(extension));
            assert_same_proof::<Blake3>(&trace, &options(extension));
        }
    }
}

#[test]
pub fn proofs_are_identical_with_partitions() {
    let trace = CubesTrace::new(16, 20, 8);
    for (partitions, rate) in [(1, 8), (2, 8), (4, 8), (4, 1), (16, 1), (2, 64)] {
        let options = options(FieldExtension::Quadratic).with_partitions(partitions, rate);
        assert_same_proof::<Rp64_256>(&trace, &options);
        assert_same_proof::<Blake3>(&trace, &options);
    }
}

#[test]
fn commitments_are_equal_on_several_threads() {
    let (trace, options) = (CubesTrace::new(2048, 4, 1), options(FieldExtension::Quadratic));
    let stock = on_threads(3, || StockProver::<Blake3>::new(&options).prove(trace.clone()));
    let proof = on_threads(3, || GoldleafProver::<Blake3>::new(&options).prove(trace.clone()));
    let proof = proof.unwrap();
    assert_eq!(proof.commitments, stock.unwrap().commitments);
    verify::<Blake3>(proof, trace.result(), &options).unwrap();
}

#[test]
fn our_tree_type_verifies_a_stock_proof() {
    let (trace, options) = (CubesTrace::new(32, 3, 1), options(FieldExtension::None));
    let proof = StockProver::<Blake3>::new(&options).prove(trace.clone()).unwrap();
    let verify =
        winterfell::verify::<CubesAir, Blake3, DefaultRandomCoin<Blake3>, ours::MerkleTree<Blake3>>;
    verify(proof, Claimed(trace.result()), &AcceptableOptions::OptionSet(vec![options])).unwrap();
}

fn elements<E: FieldElement<BaseField = BaseElement>>(rng: &mut Rng, count: usize) -> Vec<E> {
    let base: Vec<_> =
        words(rng, count * E::EXTENSION_DEGREE).into_iter().map(BaseElement::new).collect();
    E::slice_from_base_elements(&base).to_vec()
}

fn matrix<E: FieldElement<BaseField = BaseElement>>(
    rng: &mut Rng,
    rows: usize,
    columns: usize,
) -> ColMatrix<E> {
    ColMatrix::new((0..columns).map(|_| elements(rng, rows)).collect())
}

fn distinct(mut indices: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
    indices.sort_unstable();
    indices.dedup();
    rng.shuffle(&mut indices);
    indices
}

fn frames<E: FieldElement>(width: usize, read: impl Fn(&mut EvaluationFrame<E>)) -> Vec<E> {
    let mut frame = EvaluationFrame::new(width);
    read(&mut frame);
    [frame.current(), frame.next()].concat()
}

/// Everything that a prover can see of a `TraceLde` and a `ConstraintCommitment`.
fn assert_same_segments<E: FieldElement<BaseField = BaseElement>, H: Hasher + Sync>(
    rng: &mut Rng,
    (width, aux_width): (usize, usize),
    partitions: PartitionOptions,
) {
    let (rows, blowup) = (1 << rng.u32(3..6), 1 << rng.u32(1..4));
    let offset = if rng.bool() { BaseElement::GENERATOR } else { BaseElement::new(rng.u64(1..)) };
    let domain = StarkDomain::from_twiddles(fft::get_twiddles(rows), blowup, offset);
    let info = TraceInfo::new_multi_segment(width, aux_width, 1, rows, vec![]);
    let (main, aux) = (matrix(rng, rows, width), matrix::<E>(rng, rows, aux_width));
    let positions = distinct(indices(rng, rows * blowup), rng);

    let (mut stock, stock_polys) =
        DefaultTraceLde::<E, H, MerkleTree<H>>::new(&info, &main, &domain, partitions);
    let (mut lde, polys) = ours::TraceLde::<E, H>::new(&info, &main, &domain, partitions);
    assert_eq!(lde.get_main_trace_commitment(), stock.get_main_trace_commitment());
    assert!(polys.main_trace_polys().eq(stock_polys.main_trace_polys()));
    let (stock_polys, stock_root) = stock.set_aux_trace(&aux, &domain);
    let (polys, root) = lde.set_aux_trace(&aux, &domain);
    assert_eq!((polys.into_columns(), root), (stock_polys.into_columns(), stock_root));
    assert_eq!((lde.trace_len(), lde.blowup(), lde.trace_info()), (rows * blowup, blowup, &info));
    assert_eq!(lde.query(&positions), stock.query(&positions));
    for step in 0..rows * blowup {
        assert_eq!(
            frames(width, |frame| lde.read_main_trace_frame_into(step, frame)),
            frames(width, |frame| stock.read_main_trace_frame_into(step, frame))
        );
        assert_eq!(
            frames(aux_width, |frame| lde.read_aux_trace_frame_into(step, frame)),
            frames(aux_width, |frame| stock.read_aux_trace_frame_into(step, frame))
        );
    }

    let values = elements::<E>(rng, rows * blowup);
    let trace = || CompositionPolyTrace::new(values.clone());
    let (stock, _) = DefaultConstraintCommitment::<E, H, MerkleTree<H>>::new(
        trace(),
        blowup,
        &domain,
        partitions,
    );
    let (constraints, _) =
        ours::ConstraintCommitment::<E, H>::new(trace(), blowup, &domain, partitions);
    assert_eq!(constraints.commitment(), stock.commitment());
    assert_eq!(constraints.query(&positions), stock.query(&positions));
}

#[test]
pub fn segments_of_random_shapes_are_equal() {
    for mut rng in cases(12) {
        let partitions = PartitionOptions::new(
            if rng.bool() { 1 } else { rng.usize(2..=16) },
            rng.usize(1..=16),
        );
        let (narrow, wide) =
            ((rng.usize(1..20), rng.usize(1..7)), (rng.usize(1..180), rng.usize(1..70)));
        assert_same_segments::<Quadratic, Rp64_256>(&mut rng, narrow, partitions);
        assert_same_segments::<BaseElement, Blake3>(&mut rng, narrow, partitions);
        assert_same_segments::<Cubic, Blake3>(&mut rng, wide, partitions);
    }
}

#[test]
fn eight_quadratic_columns_in_one_two_and_four_partitions() {
    for (mut rng, partitions) in cases(3).zip([1, 2, 4]) {
        let partitions = PartitionOptions::new(partitions, 1);
        assert_same_segments::<Quadratic, Rp64_256>(&mut rng, (8, 8), partitions);
        assert_same_segments::<Quadratic, Blake3>(&mut rng, (8, 8), partitions);
    }
}

fn leaves<H: Hasher>(rng: &mut Rng, count: usize) -> Vec<H::Digest> {
    let words = words(rng, 4 * count);
    words.as_chunks().0.iter().map(|&words| H::to_stock(goldleaf::Digest(words))).collect()
}

fn assert_same_tree<H: Hasher>(rng: &mut Rng) {
    let count = 1 << rng.u32(1..9);
    let leaves = leaves::<H>(rng, count);
    let (tree, stock) = (
        ours::MerkleTree::<H>::new(leaves.clone()).unwrap(),
        MerkleTree::<H>::new(leaves).unwrap(),
    );
    assert_eq!((tree.commitment(), tree.domain_len()), (stock.commitment(), count));

    let index = rng.usize(..count);
    let (leaf, path) = tree.open(index).unwrap();
    assert_eq!((leaf, path.clone()), stock.open(index).unwrap());
    assert_eq!(ours::MerkleTree::<H>::get_proof_domain_len(&path), count);
    ours::MerkleTree::<H>::verify(tree.commitment(), index, leaf, &path).unwrap();
    ours::MerkleTree::<H>::verify(tree.commitment(), index ^ 1, leaf, &path).unwrap_err();

    let some = distinct(indices(rng, count), rng);
    for indexes in [some, (0..count).collect(), vec![], vec![1, 0, 1], vec![0, count]] {
        let parts = |(leaves, proof): (_, winterfell::crypto::BatchMerkleProof<H>)| {
            (leaves, proof.nodes, proof.depth)
        };
        assert_eq!(tree.open_many(&indexes).map(parts), stock.open_many(&indexes).map(parts));
    }
}

#[test]
pub fn trees_have_the_same_openings_and_errors() {
    for mut rng in cases(24) {
        assert_same_tree::<Rp64_256>(&mut rng);
        assert_same_tree::<Blake3>(&mut rng);
    }
    for count in [0, 1, 3] {
        let leaves = vec![Default::default(); count];
        let error = ours::MerkleTree::<Blake3>::new(leaves.clone()).err().unwrap();
        assert_eq!(error, MerkleTree::<Blake3>::new(leaves).err().unwrap());
    }
}
