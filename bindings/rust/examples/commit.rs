//! Commits to a Fibonacci trace, and verifies one row of its extension.

use goldleaf::{Claim, CommitOptions, Context, Hash, MODULUS, Matrix};

fn main() -> goldleaf::Result<()> {
    let (rows, columns) = (1024, 2);
    let mut trace = vec![1, 1];
    for i in 2..rows * columns {
        let sum = u128::from(trace[i - 2]) + u128::from(trace[i - 1]);
        trace.push((sum % u128::from(MODULUS)) as u64);
    }

    let context = Context::shared();
    let options = CommitOptions { hash: Hash::Rp64, blowup: 8, ..Default::default() };
    let commitment = context.commit(&Matrix::row_major(&trace, columns)?, &options)?;
    let (root, index) = (commitment.root(), 5);

    let opening = &commitment.open(&[index])?[0];
    let claim = Claim { root, hash: Hash::Rp64, n_leaves: rows * 8, index, columns };
    context.verify_row(&claim, &opening.row, &opening.path)?;
    println!("{root}");
    Ok(())
}
