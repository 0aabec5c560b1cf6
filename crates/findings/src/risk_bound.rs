//! What a proved bound on the gap says of the minimiser's true risk.
//!
//! With probability 1 − δ, that risk is at most the sample's own training risk plus the bound. The
//! sum changes from sample to sample, so its mean is a typical value and bounds nothing.

use stabilab_bounds::{Guarantee, Judgement};
use stabilab_estimator::{Evidence, names};

use crate::Ranged;

/// A sample's training risk plus a proved bound on the gap.
#[derive(Clone, Copy, Debug)]
pub struct RiskBound {
    /// Its mean over samples.
    pub typical: f64,
    /// The true risk of the best constant.
    pub constant: f64,
    /// The share of samples at which it is below the constant's risk, with its 95 % interval.
    pub informative_share: Ranged,
}

impl RiskBound {
    /// `None` unless the row is a proved bound on the gap, and the training risk is measured.
    pub(crate) fn of(row: &Judgement, evidence: &Evidence) -> Option<Self> {
        let bound = row.bound.filter(|_| row.guarantee != Guarantee::None)?.high;
        let constant = evidence.constants.get(names::CONSTANT_RISK)?;
        let training = evidence.series(evidence.quantity(names::RISK_TRAIN)?.column, None)?;
        let [_, upper] = evidence.mean_of(training)?;

        // A trial that failed could have had any training risk, so it shows nothing.
        let trials = evidence.finished_trials();
        let beats = trials.iter().map(|&trial| training.ends(trial).1 + bound < constant);
        let (value, (low, high)) = evidence.scheme.rate(beats)?;
        Some(Self {
            typical: upper.mean + bound,
            constant,
            informative_share: Ranged { value, low, high },
        })
    }

    /// Whether its typical value is below the best constant's risk.
    pub fn is_informative(self) -> bool {
        self.typical < self.constant
    }
}
