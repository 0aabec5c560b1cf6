//! How the trials of a cell stand for all samples, and what follows for the limits of an estimate.

use crate::Series;
use crate::statistics::{Moments, ROUNDING, quantile, rate_limits, running_rate_limits};

/// The error of each end of a 95 % interval.
const SIDE: f64 = 0.025;

/// Whether a study draws its samples or lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Samples are drawn.
    MonteCarlo,
    /// Every sample is listed.
    Exhaustive,
}

impl Mode {
    /// The word that files use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::MonteCarlo => "monte-carlo",
            Self::Exhaustive => "exhaustive",
        }
    }
}

/// What decided how many trials were drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Nothing that they showed.
    Fixed,
    /// The first of them. Only a limit that holds at every count at once is then valid.
    ByPilot,
}

/// How one cell's trials stand for all of its samples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Scheme {
    /// Each trial is an independent sample of independent points.
    IndependentPoints(Count),
    /// Each trial is an independent sample whose points depend on each other, as in a holdout.
    DependentPoints(Count),
    /// Each sample is one trial, with this probability.
    Enumeration(Vec<f64>),
}

impl Scheme {
    /// The probability of each trial, unless all count alike.
    pub fn weights(&self) -> Option<&[f64]> {
        if let Self::Enumeration(probabilities) = self { Some(probabilities) } else { None }
    }

    /// Whether its averages have no sampling error. Then only all of its trials say anything.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Enumeration(_))
    }

    /// What its valid limits rest on.
    pub fn grounds(&self) -> Grounds {
        if self.is_exact() { Grounds::Exact } else { Grounds::DistributionFree }
    }

    /// The mean of some values, one for each trial. NaN marks one that is absent.
    pub fn moments(&self, values: impl Iterator<Item = f64> + Clone) -> Option<Moments> {
        Moments::of(values, self.weights())
    }

    /// An approximate and a valid lower limit for a mean of values that are at least `least`.
    pub fn lower_limits(&self, drawn: Moments, least: f64, alpha: f64) -> [f64; 2] {
        if self.is_exact() {
            return [drawn.mean; 2];
        }
        let valid = drawn.lower_limit(least, alpha).min(drawn.mean);
        [drawn.approximate_lower_limit(alpha).unwrap_or(valid).max(valid), valid]
    }

    /// The 95 % interval for the mean of values from a series, and what it rests on.
    pub fn interval(&self, drawn: Moments, series: Series<'_>) -> ((f64, f64), Grounds) {
        if drawn.is_well_measured() {
            let margin = drawn.margin(SIDE);
            return ((drawn.mean - margin, drawn.mean + margin), Grounds::Approximate);
        }
        let [_, low] = self.lower_limits(drawn, series.least, SIDE);
        let [_, negated_high] = self.lower_limits(drawn.negated(), -series.most, SIDE);
        ((low, -negated_high), self.grounds())
    }

    /// The share of the weight that these trials have, among so many.
    pub fn share(&self, hits: &[usize], trials: usize) -> f64 {
        match self.weights() {
            Some(weights) => hits.iter().fold(0.0, |total, &trial| total + weights[trial]),
            None => hits.len() as f64 / trials as f64,
        }
    }

    /// Limits for a probability that has shown as this share, each with the error `alpha`.
    pub fn rate_limits(&self, share: f64, trials: usize, alpha: f64) -> (f64, f64) {
        let hits = (share * trials as f64).round() as usize;
        match self {
            Self::Enumeration(_) => (share, share),
            Self::IndependentPoints(count) | Self::DependentPoints(count) => match count {
                Count::Fixed => rate_limits(hits, trials, alpha),
                Count::ByPilot => running_rate_limits(hits, trials, alpha),
            },
        }
    }

    /// How far the mean of so many trials can be from its expectation, on one side and except with
    /// probability `alpha`, if each is a function of m independent points that a swap moves by at
    /// most `sensitivity`. This is McDiarmid's inequality for all their points together.
    pub fn swap_margin(&self, sensitivity: f64, m: f64, trials: usize, alpha: f64) -> Option<f64> {
        let trials = trials as f64;
        let alpha = match self {
            Self::IndependentPoints(Count::Fixed) => alpha,
            // These shares add up to `alpha` over all counts.
            Self::IndependentPoints(Count::ByPilot) => alpha / (trials * (trials + 1.0)),
            Self::DependentPoints(_) | Self::Enumeration(_) => return None,
        };
        Some(sensitivity * (m * -alpha.ln() / (2.0 * trials)).sqrt())
    }

    /// The share of the trials in which something happens, with its 95 % interval.
    pub fn rate(&self, happens: impl Iterator<Item = bool> + Clone) -> Option<(f64, (f64, f64))> {
        let Moments { mean, count, .. } = self.moments(happens.map(f64::from))?;
        Some((mean, self.rate_limits(mean, count, SIDE)))
    }

    /// The least value that a share `level` of the weight is at or below.
    pub fn quantile(&self, values: impl Iterator<Item = f64>, level: f64) -> Option<f64> {
        quantile(values, self.weights(), level)
    }

    /// The least value that is exceeded with probability at most `rarity`, however small that is.
    pub fn rare_quantile(&self, values: impl Iterator<Item = f64>, rarity: f64) -> Option<f64> {
        let Some(weights) = self.weights() else { return self.quantile(values, 1.0 - rarity) };
        let mut sorted: Vec<_> = values.zip(weights).filter(|(value, _)| !value.is_nan()).collect();
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut above = 0.0;
        let reached = sorted.iter().find(|(_, weight)| {
            above += **weight;
            above > rarity * (1.0 + ROUNDING)
        });
        reached.or(sorted.last()).map(|(value, _)| *value)
    }

    /// Whether so many trials say anything of the value that is exceeded with probability `rarity`.
    /// With fewer, their largest is only a lower bound on it.
    pub fn reaches_quantile(&self, trials: usize, rarity: f64) -> bool {
        self.is_exact() || trials as f64 * rarity >= 1.0 - ROUNDING
    }

    /// The levels of the trials' quantiles that hold the true one between them with 95 % confidence.
    /// `None` where the trials are too few for that side.
    pub fn quantile_levels(&self, trials: usize, level: f64) -> (Option<f64>, Option<f64>) {
        if self.is_exact() {
            return (Some(level), Some(level));
        }

        // The number of ranks, from 0 up, whose limits are `below` the level.
        let rank = |below: &dyn Fn((f64, f64)) -> bool| {
            let mut low = 0;
            let mut high = trials + 1;
            while low < high {
                let middle = (low + high) / 2;
                if below(self.rate_limits(middle as f64 / trials as f64, trials, SIDE)) {
                    low = middle + 1
                } else {
                    high = middle
                }
            }
            (1..=trials).contains(&low).then(|| low as f64 / trials as f64)
        };

        (rank(&|(_, high)| high < level), rank(&|(low, _)| low <= level))
    }
}

/// What a verdict or an interval rests on, from the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Grounds {
    /// Enumeration, proofs and computed cases. Chance plays no part.
    Exact,
    /// Confidence limits that are valid for any distribution.
    DistributionFree,
    /// Student's interval, which misses what is too rare to have been drawn.
    Approximate,
    /// Only that no case that was tried went against it.
    NoViolation,
}

impl Grounds {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::DistributionFree => "distribution-free",
            Self::Approximate => "approximate",
            Self::NoViolation => "no-violation",
        }
    }

    /// Each kind, from the strongest.
    pub const ALL: [Self; 4] =
        [Self::Exact, Self::DistributionFree, Self::Approximate, Self::NoViolation];

    /// What it promises, in plain sentences.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Exact => {
                "The verdict rests on enumeration, a proof or a computed case. Chance plays no part."
            }
            Self::DistributionFree => {
                "The verdict rests on confidence limits that are valid for any distribution. With \
                 probability at least 0.999, all such verdicts of a study are right."
            }
            Self::Approximate => {
                "The verdict rests on Student's interval, which misses what is too rare to have been drawn."
            }
            Self::NoViolation => {
                "No case that was tried went against the claim. One that was not tried still may."
            }
        }
    }
}
