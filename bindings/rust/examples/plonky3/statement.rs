//! The statement: from the row 1, 2, 3 ..., the step x[i] <- x[i]^3 + x[i + 1] (the indices wrap
//! round) ends with the claimed value in column 0.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::PrimeCharacteristicRing;
use p3_goldilocks::Goldilocks;
use p3_matrix::dense::RowMajorMatrix;

pub struct CubesAir {
    pub width: usize,
}

impl CubesAir {
    /// The trace, and the public value.
    pub fn execute(&self, rows: usize) -> (RowMajorMatrix<Goldilocks>, Goldilocks) {
        let width = self.width;
        let mut values: Vec<_> = (1..=width).map(Goldilocks::from_usize).collect();
        for row in (0..rows - 1).map(|row| row * width) {
            for i in 0..width {
                values.push(values[row + i].cube() + values[row + (i + 1) % width]);
            }
        }
        let result = values[(rows - 1) * width];
        (RowMajorMatrix::new(values, width), result)
    }
}

impl<F> BaseAir<F> for CubesAir {
    fn width(&self) -> usize {
        self.width
    }

    fn num_public_values(&self) -> usize {
        1
    }
}

impl<AB: AirBuilder> Air<AB> for CubesAir {
    fn eval(&self, builder: &mut AB) {
        let main = builder.main();
        let (row, next) = (main.current_slice(), main.next_slice());
        for i in 0..self.width {
            builder.when_first_row().assert_eq(row[i], AB::Expr::from_usize(i + 1));
            let step = row[i].into().cube() + row[(i + 1) % self.width];
            builder.when_transition().assert_eq(next[i], step);
        }
        let result = builder.public_values()[0];
        builder.when_last_row().assert_eq(row[0], result);
    }
}
