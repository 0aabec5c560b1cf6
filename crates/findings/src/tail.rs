//! What is kept of the gap's distribution once a cell's trials have left memory.

use stabilab_estimator::statistics::ROUNDING;
use stabilab_estimator::{Evidence, names};

const STEPS: usize = 24;

/// A value within its 95 % interval and any bracket.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Ranged {
    pub value: f64,
    pub low: f64,
    pub high: f64,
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
        let level = 1.0 - delta;
        let ends = evidence.finished_trials().into_iter().map(|trial| gaps.ends(trial));
        let (lower, upper): (Vec<f64>, Vec<f64>) = ends.unzip();
        let at = |values: &[f64], level| design.quantile(values.iter().copied(), level);
        let (low, high) = design.quantile_levels(moments.count, level);
        let rare = |values: &[f64]| design.rare_quantile(values.iter().copied(), delta);
        let end = |values: &[f64], own: Option<f64>| {
            if design.is_exact() { rare(values) } else { at(values, own?) }
        };

        let quantile = Ranged {
            value: rare(&lower)?,
            low: end(&lower, low).unwrap_or(gaps.least),
            high: end(&upper, high).unwrap_or(gaps.most),
        };
        let reach = at(&lower, 1.0)? - moments.mean;

        let beyond = |step: usize| {
            let t = reach * step as f64 / STEPS as f64;
            let (value, (low, high)) =
                design.rate(lower.iter().map(|gap| gap - moments.mean > t))?;
            Some((t, Ranged { value, low, high }))
        };

        let survival = (0..STEPS).filter(|_| reach > ROUNDING).filter_map(beyond).collect();
        Some(Self {
            quantile: design.reaches_quantile(moments.count, delta).then_some(quantile),
            survival,
        })
    }
}
