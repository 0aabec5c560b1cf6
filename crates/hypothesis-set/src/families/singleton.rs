//! One hypothesis: the classical setting of algorithmic stability.

use std::sync::Arc;

use stabilab_learner::{FitError, Learner, Scratch};
use stabilab_linalg::Matrix;

use crate::{Body, Family, Proved, Sets, Visitor};

/// H_S = {learner(S)}.
pub struct Singleton {
    /// The algorithm.
    pub learner: Arc<dyn Learner>,
    /// The seed of its own randomness.
    pub seed: u64,
}

impl Family for Singleton {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|predictions: &mut Matrix, scratch| {
            sets.predict(&*self.learner, self.seed, predictions, scratch)?;
            (0..predictions.rows()).try_for_each(|i| visit(i, Body::Point(predictions.row(i))))
        })
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let s = self.learner.sensitivity(m, r);
        Proved::new(s, Some(0.0)).clipped().with("s", s)
    }

    fn ignores_order(&self) -> bool {
        self.learner.ignores_order()
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self { learner: self.learner.clone(), seed }))
    }
}
