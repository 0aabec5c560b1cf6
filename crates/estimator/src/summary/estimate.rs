//! The rows of the summary.

use crate::{Evidence, Quantity, QuantityKind};

/// Ends closer than this count as one value.
pub(super) const ROUNDING: f64 = 1e-10;

/// What an estimate's `lower` and `upper` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The value itself, by enumeration.
    Exact,
    /// The mean of values that are exact in each trial.
    Mean,
    /// The lower end of a bracket around a supremum over the set.
    Bracket,
    /// The largest value shown to occur; the upper end is proved.
    Witness,
}

impl Basis {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Mean => "mean",
            Self::Bracket => "bracket",
            Self::Witness => "witness",
        }
    }
}

/// One quantity of one cell, with all that is uncertain about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The quantity's name.
    pub quantity: &'static str,
    /// The estimate; `None` if no trial gave a value.
    pub estimate: Option<f64>,
    /// Its standard error, where sampling has one.
    pub std_error: Option<f64>,
    /// The 95 % sampling interval of the estimate.
    pub interval: Option<(f64, f64)>,
    /// The upper end of what stays open apart from sampling. The lower end is the estimate.
    pub upper: Option<f64>,
    /// What the two ends mean.
    pub basis: Basis,
    /// The number of trials that gave a value.
    pub trials: usize,
}

impl Evidence {
    /// An estimate of each quantity that the study asks for.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.quantities.iter().map(|quantity| self.estimate(quantity)).collect()
    }

    fn estimate(&self, quantity: &Quantity) -> Estimate {
        let series = self.series(quantity.column, None);
        let (lower, upper) =
            series.map_or((&[][..], &[][..]), |series| (series.lower, series.upper));
        let is_mean = quantity.kind == QuantityKind::Mean;
        let mut row = Estimate {
            quantity: quantity.name,
            estimate: None,
            std_error: None,
            interval: None,
            upper: None,
            basis: if is_mean { Basis::Mean } else { Basis::Witness },
            trials: lower.iter().filter(|value| !value.is_nan()).count(),
        };
        if !is_mean {
            if let Some(supremum) = self.supremum(quantity) {
                (row.estimate, row.upper, row.basis) =
                    (Some(supremum.witness), Some(supremum.upper), supremum.basis);
                if supremum.basis != Basis::Witness {
                    (row.std_error, row.interval) =
                        (Some(0.0), Some((supremum.witness, supremum.witness)));
                }
            }
            return row;
        }
        // Part of an enumeration estimates nothing.
        let unfinished = self.probabilities().is_some() && self.count(crate::Status::Missing) > 0;
        let Some(moments) = self.moments(lower.iter().copied()).filter(|_| !unfinished) else {
            return row;
        };
        (row.estimate, row.upper) = (Some(moments.mean), Some(moments.mean));
        if moments.std_error.is_finite() {
            let margin = moments.margin(0.025);
            (row.std_error, row.interval) =
                (Some(moments.std_error), Some((moments.mean - margin, moments.mean + margin)));
        }
        if lower.iter().zip(upper).any(|(lower, upper)| upper - lower > ROUNDING) {
            (row.upper, row.basis) =
                (self.moments(upper.iter().copied()).map(|upper| upper.mean), Basis::Bracket);
        } else if self.probabilities().is_some() {
            row.basis = Basis::Exact;
        }
        row
    }
}
