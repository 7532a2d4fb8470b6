//! Proves a statement with stock Winterfell and through goldleaf, and prints both times.
//!
//! RUSTFLAGS="-C target-cpu=native" cargo run --release --example winterfell

mod provers;
#[path = "../race/mod.rs"]
mod race;
mod statement;

use std::error::Error;

use goldleaf::winterfell::Hasher;
use winterfell::crypto::hashers::{Blake3_256, Rp64_256};
use winterfell::math::fields::f64::BaseElement;
use winterfell::{BatchingMethod, FieldExtension, ProofOptions, Prover};

use provers::{GoldleafProver, StockProver, verify};
use race::Race;
use statement::CubesTrace;

/// 28 queries at blowup 8, 12 bits of grinding, and FRI that folds by 8.
const OPTIONS: ProofOptions = ProofOptions::new(
    28,
    8,
    12,
    FieldExtension::Quadratic,
    8,
    31,
    BatchingMethod::Linear,
    BatchingMethod::Linear,
);

fn compare<H: Hasher + Sync>(race: &Race, trace: &CubesTrace) -> Result<(), Box<dyn Error>> {
    let (stock, ours) = race.run(
        &H::HASH.to_string(),
        || trace.clone(),
        |trace| StockProver::<H>::new(&OPTIONS).prove(trace),
        |trace| GoldleafProver::<H>::new(&OPTIONS).prove(trace),
    );
    let (stock, ours) = (stock?, ours?);
    assert_eq!(ours.commitments, stock.commitments);
    // With several threads, grinding may find another nonce.
    assert!(cfg!(feature = "parallel") || ours.to_bytes() == stock.to_bytes());
    Ok(verify::<H>(ours, trace.result(), &OPTIONS)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let race = Race::from_arguments()?;
    let trace = CubesTrace::new(race.rows, race.columns, 0);
    compare::<Rp64_256>(&race, &trace)?;
    compare::<Blake3_256<BaseElement>>(&race, &trace)?;
    println!("The commitments are equal, and Winterfell's verifier accepts the proofs.");
    Ok(())
}
