//! The fits that a blend combines, in the form in which their learner gave them.

use stabilab_learner::{FitError, Fits, Learner, Scratch, predict_codes, predict_with_weights};
use stabilab_linalg::{Coded, Matrix, clipped_product, vectorised};
use stabilab_sampler::Points;

use crate::Basis;

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Rows,
    RowsAndWeights,
    Codes,
}

#[derive(Default)]
pub(super) struct Members {
    form: Form,
    rows: Matrix,
    weights: Matrix,
    codes: Coded,
}

impl Members {
    /// Becomes these fits, with their predictions written out.
    pub(super) fn fit(
        &mut self,
        learner: &dyn Learner,
        fits: &Fits<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let out = (&mut self.rows, &mut self.weights);
        let has_weights = predict_with_weights(learner, fits, out, scratch)?;
        self.form = if has_weights { Form::RowsAndWeights } else { Form::Rows };
        Ok(())
    }

    /// Becomes `count` linear fits, of which `weights(i)` is the `i`th.
    pub(super) fn set_weights<'a>(
        &mut self,
        count: usize,
        weights: impl Fn(usize) -> &'a [f64],
        at: &Points,
    ) {
        self.weights.set_rows(count, at.features().rows(), weights);
        clipped_product(&self.weights, at.features(), &mut self.rows);
        self.form = Form::RowsAndWeights;
    }

    /// Becomes these fits on at most `n` points each, as codes if the learner gives them.
    pub(super) fn fit_compactly(
        &mut self,
        learner: &dyn Learner,
        fits: &Fits<'_>,
        n: usize,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        if predict_codes(learner, fits, n, &mut self.codes, scratch) {
            self.form = Form::Codes;
            return Ok(());
        }
        self.fit(learner, fits, scratch)
    }

    /// The predictions, after [`Self::fit`].
    pub(super) fn rows(&self) -> &Matrix {
        &self.rows
    }

    /// The basis, and the weights behind it if there are any.
    pub(super) fn view(&self) -> (Basis<'_>, Option<&Matrix>) {
        let basis = if self.form == Form::Codes {
            Basis::Coded(&self.codes)
        } else {
            Basis::Dense(&self.rows)
        };
        (basis, (self.form == Form::RowsAndWeights).then_some(&self.weights))
    }

    /// Exchanges the listed members with those of `others` from the `first` on. Both come from
    /// [`Self::fit`].
    pub(super) fn exchange(&mut self, listed: &[usize], (others, first): (&mut Self, usize)) {
        exchange_rows(&mut self.rows, listed, &mut others.rows, first);
        if self.form == Form::RowsAndWeights {
            exchange_rows(&mut self.weights, listed, &mut others.weights, first);
        }
    }

    /// Undoes that for these members, and leaves `others` as they are.
    pub(super) fn restore(&mut self, listed: &[usize], (others, first): (&Self, usize)) {
        for (&own, other) in listed.iter().zip(first..) {
            self.rows.row_mut(own).copy_from_slice(others.rows.row(other));
            if self.form == Form::RowsAndWeights {
                self.weights.row_mut(own).copy_from_slice(others.weights.row(other));
            }
        }
    }
}

fn exchange_rows(members: &mut Matrix, rows: &[usize], others: &mut Matrix, first: usize) {
    for (&row, other) in rows.iter().zip(first..) {
        let own = members.row_mut(row);
        let other = others.row_mut(other);
        vectorised(
            #[inline(always)]
            || own.iter_mut().zip(other).for_each(|(a, b)| (*a, *b) = (*b, *a)),
        );
    }
}
