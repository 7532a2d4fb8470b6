//! The adapters' tests again, on the GPU, which their sizes would never be given by default.

use std::io::{self, Write};

use goldleaf::{Context, ContextOptions, Device};

use crate::{plonky3, winterfell};

#[test]
fn the_adapters_give_the_same_results() {
    match Context::new(&ContextOptions { device: Device::Cuda, ..Default::default() }) {
        // Tests that run meanwhile may get it too, which changes none of their results.
        Ok(context) => Context::set_shared(context),
        // Not `eprintln!`, whose output a test that passes would hide.
        Err(error) => return writeln!(io::stderr(), "skipped the GPU: {error}").unwrap(),
    }
    winterfell::proofs_are_identical_in_every_field();
    winterfell::proofs_are_identical_with_partitions();
    winterfell::segments_of_random_shapes_are_equal();
    winterfell::trees_have_the_same_openings_and_errors();
    plonky3::proofs_are_identical_with_poseidon2_w8();
    plonky3::proofs_are_identical_with_poseidon2_w12();
    plonky3::proofs_are_identical_with_blake3();
    plonky3::transforms_of_random_shapes_are_equal();
    plonky3::trees_over_matrices_of_several_heights_are_equal();
    plonky3::batches_of_any_shapes_and_shifts_commit_alike();
}
