//! The statement: from the row 1, 2, 3 ..., the step x[i] <- x[i]^3 + x[i + 1] (the indices wrap
//! round) ends with the claimed value in column 0.
//!
//! With an auxiliary segment, one more main column holds a permutation of column 0's values
//! (the last row's aside), and each auxiliary column is a running product that checks it.

use winterfell::math::fields::f64::BaseElement;
use winterfell::math::{ExtensionOf, FieldElement};
use winterfell::matrix::ColMatrix;
use winterfell::{
    Air, AirContext, Assertion, AuxRandElements, EvaluationFrame, ProofOptions, Trace, TraceInfo,
    TransitionConstraintDegree,
};

fn step<E: FieldElement>(state: &[E], i: usize) -> E {
    state[i].cube() + state[(i + 1) % state.len()]
}

fn initial(i: usize) -> BaseElement {
    BaseElement::new(i as u64 + 1)
}

#[derive(Clone)]
pub struct CubesTrace {
    info: TraceInfo,
    main: ColMatrix<BaseElement>,
}

impl CubesTrace {
    pub fn new(rows: usize, width: usize, aux_width: usize) -> Self {
        let mut columns = vec![Vec::with_capacity(rows); width];
        let mut state: Vec<_> = (0..width).map(initial).collect();
        for _ in 0..rows {
            columns.iter_mut().zip(&state).for_each(|(column, &x)| column.push(x));
            state = (0..width).map(|i| step(&state, i)).collect();
        }
        if aux_width > 0 {
            let mut permuted = columns[0].clone();
            permuted[..rows - 1].sort_by_key(BaseElement::as_int);
            columns.push(permuted);
        }
        let info = TraceInfo::new_multi_segment(columns.len(), aux_width, aux_width, rows, vec![]);
        Self { info, main: ColMatrix::new(columns) }
    }

    pub fn result(&self) -> BaseElement {
        self.main.get(0, self.length() - 1)
    }

    pub fn running_products<E: FieldElement<BaseField = BaseElement>>(
        &self,
        challenges: &[E],
    ) -> ColMatrix<E> {
        let permuted = self.main.get_column(self.main.num_cols() - 1);
        let products = |&challenge: &E| {
            let pairs = self.main.get_column(0).iter().zip(permuted);
            let next = |product: &mut E, (&x, &y): (&BaseElement, &BaseElement)| {
                let current = *product;
                *product *= (challenge + E::from(x)) / (challenge + E::from(y));
                Some(current)
            };
            pairs.scan(E::ONE, next).collect()
        };
        ColMatrix::new(challenges.iter().map(products).collect())
    }
}

impl Trace for CubesTrace {
    type BaseField = BaseElement;

    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn main_segment(&self) -> &ColMatrix<BaseElement> {
        &self.main
    }

    fn read_main_frame(&self, row: usize, frame: &mut EvaluationFrame<BaseElement>) {
        self.main.read_row_into(row, frame.current_mut());
        self.main.read_row_into((row + 1) % self.length(), frame.next_mut());
    }
}

pub struct CubesAir {
    context: AirContext<BaseElement>,
    width: usize,
    result: BaseElement,
}

/// The public input.
pub struct Claimed(pub BaseElement);

impl winterfell::math::ToElements<BaseElement> for Claimed {
    fn to_elements(&self) -> Vec<BaseElement> {
        vec![self.0]
    }
}

impl Air for CubesAir {
    type BaseField = BaseElement;
    type PublicInputs = Claimed;

    fn new(info: TraceInfo, Claimed(result): Claimed, options: ProofOptions) -> Self {
        let width = info.main_trace_width() - usize::from(info.is_multi_segment());
        let aux_width = info.aux_segment_width();
        let main = vec![TransitionConstraintDegree::new(3); width];
        let aux = vec![TransitionConstraintDegree::new(2); aux_width];
        let context =
            AirContext::new_multi_segment(info, main, aux, width + 1, 2 * aux_width, options);
        Self { context, width, result }
    }

    fn context(&self) -> &AirContext<BaseElement> {
        &self.context
    }

    fn evaluate_transition<E: FieldElement<BaseField = BaseElement>>(
        &self,
        frame: &EvaluationFrame<E>,
        _periodic: &[E],
        result: &mut [E],
    ) {
        for (i, constraint) in result.iter_mut().enumerate() {
            *constraint = frame.next()[i] - step(&frame.current()[..self.width], i);
        }
    }

    fn get_assertions(&self) -> Vec<Assertion<BaseElement>> {
        let first_row = (0..self.width).map(|i| Assertion::single(i, 0, initial(i)));
        first_row.chain([Assertion::single(0, self.trace_length() - 1, self.result)]).collect()
    }

    fn evaluate_aux_transition<F, E>(
        &self,
        main: &EvaluationFrame<F>,
        aux: &EvaluationFrame<E>,
        _periodic: &[F],
        challenges: &AuxRandElements<E>,
        result: &mut [E],
    ) where
        F: FieldElement<BaseField = BaseElement>,
        E: FieldElement<BaseField = BaseElement> + ExtensionOf<F>,
    {
        let (x, y) = (E::from(main.current()[0]), E::from(main.current()[self.width]));
        for (i, &challenge) in challenges.rand_elements().iter().enumerate() {
            result[i] = aux.next()[i] * (challenge + y) - aux.current()[i] * (challenge + x);
        }
    }

    fn get_aux_assertions<E: FieldElement<BaseField = BaseElement>>(
        &self,
        challenges: &AuxRandElements<E>,
    ) -> Vec<Assertion<E>> {
        let ends = |i| [0, self.trace_length() - 1].map(|row| Assertion::single(i, row, E::ONE));
        (0..challenges.rand_elements().len()).flat_map(ends).collect()
    }
}
