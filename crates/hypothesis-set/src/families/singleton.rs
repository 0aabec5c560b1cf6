//! One hypothesis: the classical setting of algorithmic stability.

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Learner, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Population, Swap};
use stabilab_settings::About;

use crate::family::LeftOut;
use crate::kind::{FamilyKind, LEARNER};
use crate::{Body, Bracket, Family, Holdings, Proved, Sets, Visitor};

pub(super) const KIND: FamilyKind = FamilyKind {
    name: "singleton",
    about: About {
        words: "The learner's one fit, as a set. The theory of stable sets then becomes the \
            classical theory of stable algorithms.",
        formula: "H_S = {learner(S)}",
        source: "Foster et al., as a special case",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μs, where s is the learner's \
            sensitivity.",
    },
    keys: &[LEARNER],
    quantities: &[],
    build: |table, site| {
        Ok(Arc::new(Singleton { learner: site.learner(table, site.m)?, seed: site.seed }))
    },
};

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

    fn sole_learner(&self) -> Option<(&dyn Learner, u64)> {
        Some((&*self.learner, self.seed))
    }

    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        Some((vec![&*self.learner], 0.0))
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        Holdings::of_fits(&*self.learner, extent)
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let s = self.learner.sensitivity(m, r);
        Proved::new(s, Some(0.0)).clipped().with("s", s)
    }

    fn reads(&self) -> Reads {
        self.learner.reads()
    }

    fn builds_by_counts(&self) -> bool {
        self.learner.fits_by_counts()
    }

    fn ignores_order(&self) -> bool {
        self.learner.ignores_order()
    }

    fn most_members(&self, _: &Population, _: usize) -> Option<Bracket> {
        Some(Bracket::exact(1.0))
    }

    fn has_one_predictor(&self) -> bool {
        true
    }

    fn leave_out(
        &self,
        request: &LeftOut<'_>,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let LeftOut { population, sample, positions, at } = *request;
        let learner = (&*self.learner, self.seed);
        let last = sample.len() - 1;
        out.reset(1 + positions.len(), at.count());
        request.add_fit(learner, 0..=last, 1.0, out.row_mut(0), scratch)?;

        if last == 0 || !self.learner.ignores_order() {
            for (&absent, index) in positions.iter().zip(1..) {
                let kept = (0..=last).filter(|&position| position != absent);
                request.add_fit(learner, kept, 1.0, out.row_mut(index), scratch)?;
            }
            return Ok(true);
        }

        // Leaving a point out is swapping the last one in for it, and swaps can share their work.
        let swap = |&absent: &usize| {
            if absent == last {
                Swap { position: 0, replacement: sample[0] }
            } else {
                Swap { position: absent, replacement: sample[last] }
            }
        };

        let swaps: Vec<Swap> = positions.iter().map(swap).collect();
        let sets =
            Sets::new(population, Batch::Neighbours { sample: &sample[..last], swaps: &swaps }, at);

        scratch.with(|fitted: &mut Matrix, scratch| {
            sets.predict(&*self.learner, self.seed, fitted, scratch)?;
            (1..out.rows()).for_each(|index| out.row_mut(index).copy_from_slice(fitted.row(index)));
            Ok(true)
        })
    }

    fn listed(&self, m: usize) -> Option<(f64, Box<dyn Family>)> {
        let (outcomes, learner) = self.learner.listed(m)?;
        Some((outcomes, Box::new(Self { learner, seed: 0 })))
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self { learner: self.learner.clone(), seed }))
    }
}
