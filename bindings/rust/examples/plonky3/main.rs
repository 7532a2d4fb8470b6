//! Proves a statement with stock Plonky3 and through goldleaf, and prints both times.
//!
//! RUSTFLAGS="-C target-cpu=native" cargo run --release --example plonky3

mod configs;
#[path = "../race/mod.rs"]
mod race;
mod statement;

use std::error::Error;

use p3_fri::FriParameters;
use p3_uni_stark::{prove, verify};

use configs::bytes;
use race::Race;
use statement::CubesAir;

/// 28 queries at blowup 8, 12 bits of grinding, and FRI that folds by 8.
const FRI: FriParameters<()> = FriParameters {
    log_blowup: 3,
    log_final_poly_len: 5,
    max_log_arity: 3,
    num_queries: 28,
    batch_proof_of_work_bits: 0,
    commit_proof_of_work_bits: 0,
    query_proof_of_work_bits: 12,
    mmcs: (),
};

fn main() -> Result<(), Box<dyn Error>> {
    let race = Race::from_arguments()?;
    let air = CubesAir { width: race.columns };
    let (trace, result) = air.execute(race.rows);

    macro_rules! compare {
        ($hash:ident) => {{
            use configs::$hash::{ours, stock};

            let stock_config: stock::Config = stock::config(0, &FRI);
            let our_config: ours::Config = ours::config(0, &FRI);
            let (stock, ours) = race.run(
                &ours::mmcs(0).hash().to_string(),
                || trace.clone(),
                |trace| prove(&stock_config, &air, trace, &[result]),
                |trace| prove(&our_config, &air, trace, &[result]),
            );
            let (stock, ours) = (stock?, ours?);
            assert_eq!(bytes(&ours.commitments), bytes(&stock.commitments));
            // With several threads, grinding may find another nonce.
            assert!(cfg!(feature = "parallel") || bytes(&ours) == bytes(&stock));
            let received = postcard::from_bytes(&bytes(&ours))?;
            verify(&stock_config, &air, &received, &[result])?;
        }};
    }
    compare!(poseidon2_w8);
    compare!(poseidon2_w12);
    compare!(blake3);
    println!("The commitments are equal, and Plonky3's verifier accepts the proofs.");
    Ok(())
}
