//! `precision`: a cell's first trials decide how many it gets.
//!
//! Those trials count towards the mean too, so a pilot that happens to be high ends the run early
//! and leaves the mean high. With a relative standard error p as the aim, that bias is about 2p²
//! of the mean, and skewness adds about p times that of the pilot's mean. The
//! distribution-free limits of such a cell hold at every count of trials at once, so they stay valid.

use stabilab_estimator::statistics::Moments;

use crate::{CellPlan, Study};

/// How many trials the pilot has.
const PILOT_TRIALS: usize = 200;
/// A study that asks for less precision gets this, at which the bias is 2 %.
pub(crate) const COARSEST_PRECISION: f64 = 0.1;
/// A bias above this share of the mean gets a caution.
const MOST_BIAS: f64 = 0.03;

/// What a cell's first trials say of its gap.
#[derive(Clone, Copy, Debug)]
pub struct Pilot {
    precision: f64,
    gap: Moments,
}

impl Pilot {
    /// How many trials a cell's pilot has: none without `precision`.
    pub fn size(study: &Study, cell: &CellPlan) -> usize {
        study.precision.map_or(0, |_| PILOT_TRIALS.min(cell.trials))
    }

    /// Whether the cell's own trials have a say in how many it gets.
    pub(crate) fn may_stop_early(study: &Study, cell: &CellPlan) -> bool {
        study.precision.is_some() && cell.trials > PILOT_TRIALS
    }

    /// That of a cell with these first gaps; `None` without `precision`.
    pub fn new(study: &Study, cell: &CellPlan, gaps: &[f64]) -> Option<Self> {
        let precision = cell.precision.or(study.precision)?;
        Some(Self { precision, gap: Moments::of(gaps.iter().copied(), None)? })
    }

    /// How many trials the precision takes.
    pub fn needed_trials(&self) -> usize {
        let Moments { mean, std_error, .. } = self.gap;
        let excess = if std_error == 0.0 { 0.0 } else { std_error / (self.precision * mean) };
        ((PILOT_TRIALS as f64 * excess.powi(2)).ceil() as usize).max(PILOT_TRIALS)
    }

    /// Whether stopping when it says may have biased the estimates.
    pub fn may_bias(&self) -> bool {
        let bias = self.precision * (2.0 * self.precision + self.gap.skewness.abs());
        bias > MOST_BIAS || !self.gap.is_well_measured()
    }
}
