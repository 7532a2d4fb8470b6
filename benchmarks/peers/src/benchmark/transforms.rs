//! The jobs `ntt` and `lde`, against Plonky3's two fast transforms, and `commit`.

use ::winterfell::math::fields::f64::BaseElement;
use goldleaf_peers::hash::Hash;
use goldleaf_peers::{Matrix, plonky3, winterfell};
use p3_dft::{Radix2DFTSmallBatch, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::PrimeField64;
use p3_goldilocks::Goldilocks;
use p3_matrix::Matrix as _;

use crate::contender::{Contender, fingerprint, timed};
use crate::goldleaf::{Convention, Goldleaf, View};

type DitParallel = Radix2DitParallel<Goldilocks>;
type SmallBatch = Radix2DFTSmallBatch<Goldilocks>;
const DIT_PARALLEL: &str = "Plonky3 Radix2DitParallel";
const SMALL_BATCH: &str = "Plonky3 Radix2DFTSmallBatch";

/// In place, in natural order.
pub fn ntt<'a>(ours: Option<&'a Goldleaf>, input: &'a Matrix) -> Vec<Contender<'a>> {
    fn peer<'a, Dft>(name: &str, input: &'a Matrix) -> Contender<'a>
    where
        Dft: TwoAdicSubgroupDft<Goldilocks> + 'a,
    {
        let dft = Dft::default();
        Contender::new(name, move || {
            let values = plonky3::values(input, 1);
            let (out, time) = timed(|| dft.dft_batch(values).to_row_major_matrix());
            (fingerprint(&out.values, Goldilocks::as_canonical_u64), time)
        })
    }
    let ours = ours.map(|goldleaf| {
        Contender::new(Contender::OURS, move || {
            let mut values = input.values.clone();
            let time = goldleaf.ntt(View::row_major(&mut values, input.columns));
            (fingerprint(&values, |&x| x), time)
        })
    });
    let peers = [peer::<SmallBatch>(SMALL_BATCH, input), peer::<DitParallel>(DIT_PARALLEL, input)];
    ours.into_iter().chain(peers).collect()
}

/// In bit-reversed order. Each side is handed the memory of its last extension, already mapped.
pub fn lde<'a>(ours: Option<&'a Goldleaf>, input: &'a Matrix, blowup: usize) -> Vec<Contender<'a>> {
    fn peer<'a, Dft>(name: &str, input: &'a Matrix, blowup: usize) -> Contender<'a>
    where
        Dft: TwoAdicSubgroupDft<Goldilocks> + 'a,
    {
        let dft = Dft::default();
        let mut memory = Vec::new();
        Contender::new(name, move || {
            memory.clear();
            memory.extend(input.values.iter().map(|&x| Goldilocks::new(x)));
            let values = plonky3::Values::new(std::mem::take(&mut memory), input.columns);
            let (out, time) = timed(|| plonky3::extend(&dft, values, blowup));
            memory = out.values;
            (fingerprint(&memory, Goldilocks::as_canonical_u64), time)
        })
    }
    let ours = ours.map(|goldleaf| {
        let mut out = vec![0; input.values.len() * blowup];
        Contender::new(Contender::OURS, move || {
            let mut values = input.values.clone();
            let view = |words| View::row_major(words, input.columns);
            let time = goldleaf.lde(view(&mut out), view(&mut values));
            (fingerprint(&out, |&x| x), time)
        })
    });
    let peers = [
        peer::<SmallBatch>(SMALL_BATCH, input, blowup),
        peer::<DitParallel>(DIT_PARALLEL, input, blowup),
    ];
    ours.into_iter().chain(peers).collect()
}

pub fn commit_plonky3<'a>(
    ours: Option<&'a Goldleaf>,
    hash: Hash,
    trace: &'a Matrix,
    blowup: usize,
) -> Vec<Contender<'a>> {
    let ours = ours.map(|goldleaf| {
        Contender::new(Contender::OURS, move || {
            let mut values = trace.values.clone();
            let view = View::row_major(&mut values, trace.columns);
            goldleaf.commit(Convention::Plonky3, hash, view, blowup)
        })
    });
    let peers = [
        (SMALL_BATCH, plonky3::prover::<SmallBatch>(hash, blowup)),
        (DIT_PARALLEL, plonky3::prover::<DitParallel>(hash, blowup)),
    ];
    let peers = peers.map(|(name, prover)| Contender::new(name, move || prover(trace)));
    ours.into_iter().chain(peers).collect()
}

/// goldleaf reads the trace as Winterfell holds it: separate columns in Montgomery form.
pub fn commit_winterfell<'a>(
    ours: Option<&'a Goldleaf>,
    hash: Hash,
    trace: &'a Matrix,
    blowup: usize,
) -> Vec<Contender<'a>> {
    let ours = ours.map(|goldleaf| {
        let words = |column: Vec<BaseElement>| column.iter().map(BaseElement::inner).collect();
        let columns: Vec<Vec<u64>> = winterfell::columns(trace).into_iter().map(words).collect();
        Contender::new(Contender::OURS, move || {
            let pointers: Vec<_> = columns.iter().map(Vec::as_ptr).collect();
            let view = View::montgomery_columns(&pointers, trace.rows());
            goldleaf.commit(Convention::Winterfell, hash, view, blowup)
        })
    });
    let prover = winterfell::Prover::new(trace, blowup);
    let peer = Contender::new("Winterfell", move || prover.commit(hash));
    ours.into_iter().chain([Contender { warms_up: false, ..peer }]).collect()
}
