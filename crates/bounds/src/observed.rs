//! The trials of a cell as one claim sees them: means and rates, with limits at its share of the error.

use stabilab_estimator::statistics::Moments;
use stabilab_estimator::{Constants, Evidence, Series, names};
use stabilab_formula::Interval;

/// How much an interval allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Allowance {
    /// Brackets alone: a mean is its estimate, and a worst case its witness.
    Estimate,
    /// Also the way from a witness to a proof, and sampling error by Student's interval where the
    /// spread is well measured.
    Approximate,
    /// The same with distribution-free limits. Nothing is refuted or guaranteed on less.
    DistributionFree,
}

impl Allowance {
    pub(crate) const ALL: [Self; 3] = [Self::Estimate, Self::Approximate, Self::DistributionFree];
}

/// One interval for each [`Allowance`].
pub(crate) type Limits = [Interval; 3];

/// An input that a claim forms from the trials by itself. Its value lies in [0, 1].
#[derive(Clone, Copy, Debug)]
pub(crate) struct OwnInput {
    pub(crate) name: &'static str,
    /// The quantity that it is measured with, if the claim does not name that.
    pub(crate) measured_with: Option<&'static str>,
    /// `None` if the trials are too few.
    pub(crate) limits: fn(&Observed<'_>) -> Option<Limits>,
}

pub(crate) struct Observed<'a> {
    pub(crate) evidence: &'a Evidence,
    pub(crate) settings: &'a Constants,
    /// The error allowed to each one-sided limit.
    pub(crate) alpha: f64,
    /// The trials that have been run.
    pub(crate) trials: Vec<usize>,
    /// The claim's own pass, whose columns come first.
    pub(crate) pass: Option<String>,
    /// A proved value is no evidence for a claim about means, which it may have come from.
    pub(crate) trusts_proofs: bool,
    /// Whether the limits of a mean may rest on how far a swap is proved to move its values.
    pub(crate) trusts_sensitivity: bool,
}

impl<'a> Observed<'a> {
    pub(crate) fn is_enumerated(&self) -> bool {
        self.evidence.scheme.is_exact()
    }

    /// All that a column could be in any family, whatever is proved of this one.
    pub(crate) fn range(&self, column: &str) -> Option<Interval> {
        self.evidence.series(column, self.pass.as_deref()).map(range_of)
    }

    pub(crate) fn series(&self, column: &str) -> Option<Series<'a>> {
        let series = self.evidence.series(column, self.pass.as_deref())?;
        Some(if self.trusts_proofs && self.pass.is_none() { series.as_proved() } else { series })
    }

    /// A column's value in each trial that has been run.
    pub(crate) fn values(&self, column: &str) -> Option<Vec<Interval>> {
        let series = self.series(column)?;
        Some(self.trials.iter().map(|&trial| in_trial(series, trial)).collect())
    }

    pub(crate) fn mean_of(&self, series: Series<'a>) -> Option<Limits> {
        let values = self.trials.iter().map(|&trial| in_trial(series, trial));
        let Some(margin) = self.swap_margin(series, self.alpha / 2.0) else {
            return self.mean_limits(values, range_of(series));
        };
        // Either kind of limit can be the narrower, so they share the error.
        let [estimate, approximate, firm] =
            self.mean_limits_at(values, range_of(series), self.alpha / 2.0)?;
        let concentrated = estimate.widened(margin);
        Some([estimate, approximate.narrowed_by(concentrated), firm.narrowed_by(concentrated)])
    }

    /// The margin that a stable value's mean has by McDiarmid's inequality. `None` if nothing is
    /// proved, or if its range alone says more, which is settled before any trial is looked at.
    fn swap_margin(&self, series: Series<'_>, alpha: f64) -> Option<f64> {
        let m = self.evidence.constants.get(names::M)?;
        let sensitivity = series.sensitivity.filter(|_| self.trusts_sensitivity)?;
        let margin = self.evidence.scheme.swap_margin(sensitivity, m, self.trials.len(), alpha)?;
        (sensitivity * m.sqrt() < series.most - series.least).then_some(margin)
    }

    /// The mean of one interval for each trial, all of which lie within `range`.
    pub(crate) fn mean_limits(
        &self,
        values: impl Iterator<Item = Interval> + Clone,
        range: Interval,
    ) -> Option<Limits> {
        self.mean_limits_at(values, range, self.alpha)
    }

    fn mean_limits_at(
        &self,
        values: impl Iterator<Item = Interval> + Clone,
        range: Interval,
        alpha: f64,
    ) -> Option<Limits> {
        let design = &self.evidence.scheme;
        if !values.clone().all(|value| value.low.is_finite() && value.high.is_finite()) {
            return Some([range; 3]);
        }

        let lower_limits = |drawn: Moments, least: f64| {
            let [approximate, valid] = design.lower_limits(drawn, least, alpha);
            [drawn.mean, approximate, valid]
        };
        let low = design.moments(values.clone().map(|value| value.low))?;
        let high = design.moments(values.map(|value| value.high))?;
        let low = lower_limits(low, range.low);
        let high = lower_limits(high.negated(), -range.high);
        Some(std::array::from_fn(|index| Interval::new(low[index], -high[index])))
    }

    /// How often something happens, given whether it does in each trial.
    pub(crate) fn rate(&self, happens: impl Iterator<Item = bool>) -> Rate {
        let design = &self.evidence.scheme;
        let trials = self.trials.len();
        let hits: Vec<usize> = self
            .trials
            .iter()
            .zip(happens)
            .filter_map(|(&trial, hit)| hit.then_some(trial))
            .collect();
        let share = design.share(&hits, trials);
        let (low, high) = design.rate_limits(share, trials, self.alpha);
        Rate { hits: hits.len(), share, limits: Interval::new(low, high) }
    }
}

/// How often something happened.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    /// In how many trials.
    pub(crate) hits: usize,
    pub(crate) share: f64,
    /// Distribution-free limits for its probability.
    pub(crate) limits: Interval,
}

pub(crate) fn in_trial(series: Series<'_>, trial: usize) -> Interval {
    let (low, high) = series.ends(trial);
    Interval::new(low, high)
}

pub(crate) fn range_of(series: Series<'_>) -> Interval {
    Interval::new(series.least, series.most)
}
