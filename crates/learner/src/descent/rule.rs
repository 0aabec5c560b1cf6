//! What a step descends on, and how long it is.

use std::sync::Arc;

use stabilab_linalg::sigmoid;
use stabilab_settings::{Key, Read, Reader};

use crate::SampleSize;

pub(crate) const OBJECTIVE: Key =
    Key::choice("objective", &["logistic", "sigmoid"], "the loss that it descends on");
pub(crate) const MOST_STEPS: usize = 10_000_000;
/// A longer schedule is not worked out for a fit that will never be made.
const MOST_PROJECTED_STEPS: usize = 10_000;

/// A loss f of the margin y·w·x. Both have the slope −1/2 at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slope {
    /// ln(1 + e^−margin), which is convex.
    Logistic,
    /// 2/(1 + e^margin), which is not.
    Sigmoid,
}

impl Slope {
    /// f.
    pub(crate) fn value(self, margin: f64) -> f64 {
        match self {
            Self::Logistic => (-margin).max(0.0) + (-margin.abs()).exp().ln_1p(),
            Self::Sigmoid => 2.0 * sigmoid(-margin),
        }
    }

    /// −f′.
    #[inline(always)]
    pub(crate) fn pull(self, margin: f64) -> f64 {
        let wrong = sigmoid(-margin);
        match self {
            Self::Logistic => wrong,
            Self::Sigmoid => 2.0 * wrong * (1.0 - wrong),
        }
    }

    /// The largest |f′|.
    pub(crate) fn steepest(self) -> f64 {
        match self {
            Self::Logistic => 1.0,
            Self::Sigmoid => 0.5,
        }
    }

    /// The largest |f″|.
    pub(crate) fn curvature(self) -> f64 {
        match self {
            Self::Logistic => 0.25,
            Self::Sigmoid => 1.0 / 27f64.sqrt(),
        }
    }
}

/// The step sizes η_t, all above 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    /// One size.
    Constant(f64),
    /// The values of a formula.
    Listed {
        /// That formula, by which two lengths of one schedule are known.
        formula: Arc<str>,
        /// One for each step that a fit can take.
        sizes: Arc<[f64]>,
    },
}

/// The steps of a descent.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Their sizes.
    pub schedule: Schedule,
    /// What they descend on.
    pub slope: Slope,
}

impl Rule {
    /// Reads the size of so many steps from the key `step`. The caller records the objective.
    pub(crate) fn read(
        table: &Reader<'_>,
        step: Key<'_>,
        steps: usize,
        size: SampleSize,
    ) -> Read<Self> {
        let is_sigmoid = table.word(OBJECTIVE).is_some_and(|word| word != OBJECTIVE.default);
        let slope = if is_sigmoid { Slope::Sigmoid } else { Slope::Logistic };
        let Some(formula) = table.schedule_text(step) else {
            return Ok(Self { schedule: Schedule::Constant(table.real(step)?), slope });
        };

        let most = if size.distinct == 0 { MOST_PROJECTED_STEPS } else { MOST_STEPS };
        if steps > most {
            let cause = format!("this schedule would have {steps} steps, and the limit is {most}");
            return Err(table.fault(step.name, cause, "train for less, or use one step size"));
        }
        let sizes = table.schedule(step, steps)?.into();
        Ok(Self { schedule: Schedule::Listed { formula: formula.into(), sizes }, slope })
    }

    /// The size of the step that follows so many.
    #[inline]
    pub(crate) fn size(&self, taken: usize) -> f64 {
        match &self.schedule {
            Schedule::Constant(size) => *size,
            Schedule::Listed { sizes, .. } => sizes[taken],
        }
    }

    /// The sizes of the first `steps`.
    pub(crate) fn sizes(&self, steps: usize) -> impl DoubleEndedIterator<Item = f64> + Clone {
        (0..steps).map(|taken| self.size(taken))
    }

    /// The largest of them.
    pub(crate) fn largest(&self, steps: usize) -> f64 {
        match self.schedule {
            Schedule::Constant(size) => size,
            Schedule::Listed { .. } => self.sizes(steps).fold(0.0, f64::max),
        }
    }

    /// Their sum.
    pub(crate) fn sum(&self, steps: usize) -> f64 {
        match self.schedule {
            Schedule::Constant(size) => size * steps as f64,
            Schedule::Listed { .. } => self.sizes(steps).sum(),
        }
    }

    /// Whether none of them moves two runs apart, where both step at the same point. That is under
    /// the penalty λ‖w‖², and for ‖x‖₂ ≤ `r`.
    pub(crate) fn never_expands(&self, steps: usize, lambda: f64, r: f64) -> bool {
        self.slope == Slope::Logistic && self.largest(steps) * (r * r + 16.0 * lambda) <= 8.0
    }

    /// Text that two rules share only if the longer goes on where the shorter ends.
    pub(crate) fn identity(&self) -> String {
        match &self.schedule {
            Schedule::Constant(size) => format!("{:?} {size:?}", self.slope),
            Schedule::Listed { formula, .. } => format!("{:?} {formula}", self.slope),
        }
    }
}
