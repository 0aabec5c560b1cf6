//! A score's variance from the loss of each group, and from how unstable the fits are.
//!
//! The variance between groups alone misses that another table would give other fits. The fits on
//! halves measure that. `docs/proofs/assess.md` has the formula, and its measured coverage.

use std::sync::Arc;

use itertools::{Itertools, izip};
use stabilab_linalg::{add_scaled, dot, sum};

use crate::halvings::Halvings;
use crate::interval::{Spread, variance};

/// Student's factor gets no fewer degrees of freedom than this.
const LEAST_FREEDOM: f64 = 3.0;

/// What each group, left out, adds to a score. All is centred, and in the score's own units.
#[derive(Clone, Debug)]
pub(crate) struct Losses {
    /// Each group's mean over the fits that left it out, or NaN if none did.
    pub(crate) means: Vec<f64>,
    /// The losses over the halvings are the sum of these, each times its factor.
    pub(crate) halvings: Vec<(f64, Arc<Halvings>)>,
    /// Whether they have a longer tail than normal errors give.
    pub(crate) has_long_tail: bool,
    /// How far the errors' skewness exceeds what chance gives.
    pub(crate) lean: f64,
}

impl Losses {
    /// `of_splits` is what other splits of this table would change.
    pub(crate) fn spread(&self, of_splits: Spread) -> Spread {
        let instability = self.instability();
        let mut known = self.means.iter().copied().filter(|loss| !loss.is_nan()).collect_vec();
        let count = known.len() as f64;
        let centre = sum(&known) / count;
        known.iter_mut().for_each(|loss| *loss -= centre);
        let between = dot(&known, &known) / (count - 1.0);
        if between == 0.0 {
            let variance = instability + of_splits.variance;
            return Spread::plain(variance, known.len() - 1);
        }

        let unit = 1.0 / between.sqrt();
        known.iter_mut().for_each(|loss| *loss *= unit);
        let squares = known.iter().map(|loss| loss * loss).collect_vec();
        let skewness = dot(&squares, &known) / count;
        let kurtosis = dot(&squares, &squares) / count;
        let freedom = (2.0 * count / (kurtosis - 1.0).max(2.0)).max(LEAST_FREEDOM);

        let of_table = between / count + instability;
        let whole = of_table + of_splits.variance;
        // Satterthwaite's degrees of freedom for a sum.
        let doubt = (of_table / whole).powi(2) / freedom
            + (of_splits.variance / whole).powi(2) / of_splits.freedom as f64;
        Spread {
            variance: whole,
            freedom: (1.0 / doubt).round() as usize,
            skewness: skewness / count.sqrt() * (between / count / whole).powf(1.5),
            carriers: count / kurtosis,
            has_long_tail: self.has_long_tail,
            lean: self.lean,
        }
    }

    /// The variance that is due to the fits' own changing from table to table.
    fn instability(&self) -> f64 {
        let mut of_groups = 0.0;
        let mut excesses = vec![0.0; self.halvings[0].1.excesses.len()];
        let mut with_hardness = 0.0;

        for (place, (factor, own)) in self.halvings.iter().enumerate() {
            let earlier =
                self.halvings[..place].iter().map(|(by, other)| by * own.covariance(other));
            of_groups += factor * (factor * own.variance + 2.0 * earlier.sum::<f64>());
            add_scaled(&mut excesses, *factor, &own.excesses);

            // A group that no fit of this size left out is taken to be of the usual hardness.
            let known = izip!(&own.pulls, &self.means).filter(|(_, loss)| !loss.is_nan());
            with_hardness += factor * known.map(|(pull, loss)| pull * loss).sum::<f64>();
        }

        let unshared = of_groups.max(0.0) / self.means.len() as f64;
        let shared = variance(excesses.into_iter()) + 2.0 * with_hardness;
        (unshared.max(shared - unshared) + unshared) / 2.0
    }

    /// These less another model's on the same fits.
    pub(crate) fn less(&self, other: &Self) -> Self {
        let negated = other.halvings.iter().map(|(factor, of)| (-factor, of.clone()));
        Self {
            means: differences(&self.means, &other.means),
            halvings: self.halvings.iter().cloned().chain(negated).collect(),
            has_long_tail: self.has_long_tail || other.has_long_tail,
            lean: self.lean.max(other.lean),
        }
    }

    /// These less the same model's from the halves.
    pub(crate) fn change_from(&self, halves: &Self) -> Self {
        Self { means: differences(&self.means, &halves.means), ..halves.clone() }
    }
}

fn differences(own: &[f64], other: &[f64]) -> Vec<f64> {
    izip!(own, other).map(|(own, other)| own - other).collect()
}
