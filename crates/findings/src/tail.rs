//! What is kept of the gap's distribution once a cell's trials have left memory.

use stabilab_bounds::Judgement;
use stabilab_estimator::statistics::ROUNDING;
use stabilab_estimator::{Estimate, Evidence, Series, names};

const STEPS: usize = 24;

/// A value within its 95 % interval and any bracket.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Ranged {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Ranged {
    /// An estimate within all that is open about it: sampling, a bracket, or witness to proof.
    pub fn of_estimate(row: &Estimate) -> Option<Self> {
        let value = row.estimate?;
        let (low, high) = row.reach().unwrap_or((value, row.upper.unwrap_or(value).max(value)));
        Some(Self { value, low, high })
    }

    /// A bound at its upper end, which alone guarantees anything.
    pub fn of_bound(row: &Judgement) -> Option<Self> {
        row.bound.map(|bound| Self { value: bound.high, low: bound.low, high: bound.high })
    }
}

/// The upper tail of Ψ.
#[derive(Clone, Debug)]
pub struct Tail {
    /// Its 1 − δ quantile; `None` if the trials are too few to reach it.
    pub quantile: Option<Ranged>,
    /// Some t, each with P[Ψ − its mean > t].
    pub survival: Vec<(f64, Ranged)>,
}

impl Tail {
    pub(crate) fn of(evidence: &Evidence, delta: f64) -> Option<Self> {
        let gaps = evidence
            .series(names::GAP_SUP, None)
            .filter(|gaps| !gaps.lower.iter().all(|gap| gap.is_nan()))?;
        let [moments, _] = evidence.mean_of(gaps)?;
        let design = &evidence.scheme;
        let trials = evidence.finished_trials();
        let lower: Vec<f64> = trials.into_iter().map(|trial| gaps.ends(trial).0).collect();
        let reach = design.quantile(lower.iter().copied(), 1.0)? - moments.mean;

        let beyond = |step: usize| {
            let t = reach * step as f64 / STEPS as f64;
            let (value, (low, high)) =
                design.rate(lower.iter().map(|gap| gap - moments.mean > t))?;
            Some((t, Ranged { value, low, high }))
        };

        let survival = (0..STEPS).filter(|_| reach > ROUNDING).filter_map(beyond).collect();
        Some(Self { quantile: quantile(evidence, gaps, delta), survival })
    }
}

/// The 1 − δ quantile of a column; `None` if the trials are too few to reach it.
pub(crate) fn quantile(evidence: &Evidence, series: Series<'_>, delta: f64) -> Option<Ranged> {
    let design = &evidence.scheme;
    let ends = evidence.finished_trials().into_iter().map(|trial| series.ends(trial));
    let (lower, upper): (Vec<f64>, Vec<f64>) = ends.unzip();
    let (low, high) = design.quantile_levels(lower.len(), 1.0 - delta);

    let rare = |values: &[f64]| design.rare_quantile(values.iter().copied(), delta);
    let end = |values: &[f64], level: Option<f64>| {
        if design.is_exact() {
            rare(values)
        } else {
            design.quantile(values.iter().copied(), level?)
        }
    };

    let quantile = Ranged {
        value: rare(&lower)?,
        low: end(&lower, low).unwrap_or(series.least),
        high: end(&upper, high).unwrap_or(series.most),
    };
    design.reaches_quantile(lower.len(), delta).then_some(quantile)
}
