//! The value of each name in a claim: as an interval for the cell, and in each trial.

use std::collections::BTreeMap;

use stabilab_estimator::statistics::{Moments, rate_limits};
use stabilab_estimator::{Constants, Evidence, QuantityKind, Series, Status};

use super::{Context, TOLERANCE, derived};
use crate::{Claim, FREE_CONSTANT, Formula, Interval, Statement};

/// Why a claim cannot be judged.
pub(super) enum Unavailable {
    /// It names a constant that this cell lacks.
    Assumption(String),
    /// Too few trials gave a value.
    Evidence(String),
}

/// How much doubt an interval allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// None from sampling: a mean is its estimate, and a worst case its witness.
    Estimate,
    /// Sampling error, brackets, and the way from a witness to a proof.
    Confident,
    /// That, and values too rare to have been drawn. Nothing is refuted on less.
    Widened,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Input<'a> {
    /// By [`Doubt`].
    pub(super) intervals: [Interval; 3],
    /// Its values trial by trial, if it has them.
    pub(super) series: Option<Series<'a>>,
    /// Whether it is the mean of `series`.
    pub(super) is_mean: bool,
    pub(super) is_proved: bool,
}

impl Input<'_> {
    pub(super) fn known(intervals: [Interval; 3]) -> Self {
        Self { intervals, series: None, is_mean: false, is_proved: true }
    }

    pub(super) fn constant(value: f64) -> Self {
        Self::known([Interval::point(value); 3])
    }
}

pub(super) struct Inputs<'a> {
    pub(super) evidence: &'a Evidence,
    pub(super) settings: &'a Constants,
    /// The error allowed to each one-sided limit.
    pub(super) alpha: f64,
    /// The trials that have been run.
    pub(super) trials: Vec<usize>,
    /// The claim's own pass, whose columns come first.
    pass: Option<String>,
    named: BTreeMap<String, Input<'a>>,
}

/// The proved values that also bound a mean.
const CEILINGS: [(&str, &str); 2] =
    [("chi_bar", "chi_proved"), ("diameter_bar", "diameter_proved")];

impl<'a> Inputs<'a> {
    pub(super) fn gather(claim: &Claim, context: &Context<'a>) -> Result<Self, Unavailable> {
        let Context { evidence, settings, .. } = *context;
        let m = evidence.constants.get("m").unwrap_or(1.0) as usize;
        let mut names = claim.names();
        names.extend(claim.parameters.iter().map(|parameter| parameter.name));
        let is_constant = |name: &str| settings.get(name).or(evidence.constants.get(name));
        let uncertain = claim.names().iter().filter(|name| is_constant(name).is_none()).count();
        let mut inputs = Self {
            evidence,
            settings,
            // Two limits for each uncertain input, and two for the test itself.
            alpha: context.alpha / (2 * (uncertain + 1)) as f64,
            trials: (0..evidence.planned_trials())
                .filter(|&trial| evidence.status(trial) != Status::Missing)
                .collect(),
            pass: claim.simulation.map(|pass| pass(settings).layout(m).name),
            named: BTreeMap::new(),
        };
        for name in names {
            let mut input = match is_constant(name) {
                Some(value) => Input::constant(value),
                None if name == FREE_CONSTANT => Input::constant(1.0),
                None => inputs.measure(name)?,
            };
            // A proved value is no evidence for a claim about means, which it may have come from.
            let ceiling = CEILINGS
                .iter()
                .find(|(mean, _)| *mean == name && claim.statement != Statement::Mean);
            if let Some(most) = ceiling.and_then(|(_, proved)| evidence.constants.get(proved)) {
                input.intervals =
                    input.intervals.map(|interval| interval.rising(|end| end.min(most)));
            }
            inputs.named.insert(name.to_owned(), input);
        }
        Ok(inputs)
    }

    fn measure(&self, name: &str) -> Result<Input<'a>, Unavailable> {
        let lacking = || Unavailable::Evidence(format!("too few trials gave a value of {name}"));
        if let Some(quantity) =
            self.evidence.quantity(name).filter(|quantity| quantity.kind != QuantityKind::Mean)
        {
            let found = self.evidence.supremum(quantity).ok_or_else(lacking)?;
            let up_to_proof = |widened: bool| {
                let witness = found
                    .second_look
                    .map_or(found.witness, |look| look.lower_limit(self.alpha, widened));
                // A witness above the proof means a false proof: the bound keeps what was claimed.
                Interval::new(witness.min(found.upper), found.upper)
            };
            let intervals = [Interval::point(found.witness), up_to_proof(false), up_to_proof(true)];
            let series =
                self.series(quantity.column).filter(|_| quantity.kind == QuantityKind::Largest);
            return Ok(Input { series, is_proved: found.is_proved, ..Input::known(intervals) });
        }
        if let Some(series) = self.series(name) {
            return Ok(Input {
                series: Some(series),
                is_mean: true,
                ..Input::known(self.mean_of(series).ok_or_else(lacking)?)
            });
        }
        if let Some(series) = name.strip_prefix("mean_").and_then(|name| self.series(name)) {
            return Ok(Input::known(self.mean_of(series).ok_or_else(lacking)?));
        }
        match derived::input(name, self) {
            Some(found) => found.ok_or_else(lacking),
            None => Err(Unavailable::Assumption(match name {
                "mu" => "it needs a Lipschitz loss".to_owned(),
                "s" => "it needs a proved sensitivity s that carries over to the set".to_owned(),
                _ => format!("this cell has no {name}"),
            })),
        }
    }

    pub(super) fn series(&self, column: &str) -> Option<Series<'a>> {
        self.evidence.series(column, self.pass.as_deref())
    }

    fn mean_of(&self, series: Series<'_>) -> Option<[Interval; 3]> {
        let values = self.trials.iter().map(|&trial| in_trial(series, trial));
        let limits = self.mean_limits(values, series.most - series.least)?;
        Some(limits.map(|limits| limits.rising(|end| end.clamp(series.least, series.most))))
    }

    /// The mean of one interval for each trial, by [`Doubt`]. `range` is the width of their range.
    pub(super) fn mean_limits(
        &self,
        values: impl Iterator<Item = Interval> + Clone,
        range: f64,
    ) -> Option<[Interval; 3]> {
        let probabilities = self.evidence.probabilities();
        let low = Moments::of(values.clone().map(|value| value.low), probabilities)?;
        let high = Moments::of(values.map(|value| value.high), probabilities)?;
        let confident =
            Interval::new(low.mean - low.margin(self.alpha), high.mean + high.margin(self.alpha));
        let rare =
            if probabilities.is_some() { 0.0 } else { low.rare_event_allowance(range, self.alpha) };
        Some([
            Interval::new(low.mean, high.mean),
            confident,
            confident + Interval::new(-rare, rare),
        ])
    }

    /// The share of the trials for which `happens`, its confidence limits, and their number.
    pub(super) fn rate(&self, happens: impl Iterator<Item = bool>) -> (f64, Interval, usize) {
        let hits: Vec<usize> = self
            .trials
            .iter()
            .zip(happens)
            .filter(|(_, hit)| *hit)
            .map(|(&trial, _)| trial)
            .collect();
        if let Some(probabilities) = self.evidence.probabilities() {
            let exact = hits.iter().fold(0.0, |total, &trial| total + probabilities[trial]);
            return (exact, Interval::point(exact), hits.len());
        }
        let (low, high) = rate_limits(hits.len(), self.trials.len(), self.alpha);
        (hits.len() as f64 / self.trials.len() as f64, Interval::new(low, high), hits.len())
    }

    pub(super) fn get(&self, name: &str) -> &Input<'a> {
        &self.named[name]
    }

    pub(super) fn constant(&self, name: &str) -> Option<f64> {
        self.named.get(name)?.intervals[Doubt::Widened as usize].as_point()
    }

    pub(super) fn set_constant(&mut self, name: &str, value: f64) {
        self.named.insert(name.to_owned(), Input::constant(value));
    }

    /// The formula over the cell's summary.
    pub(super) fn value(&self, formula: &Formula, doubt: Doubt) -> Interval {
        formula.evaluate(|name| self.get(name).intervals[doubt as usize])
    }

    /// The formula in each trial. Names with no value of their own there have the cell's.
    pub(super) fn by_trial(
        &self,
        formula: &Formula,
        doubt: Doubt,
        worst_cases_too: bool,
    ) -> Vec<Interval> {
        let inputs: Vec<&Input> = formula.names().iter().map(|name| self.get(name)).collect();
        let mut values: Vec<Interval> =
            inputs.iter().map(|input| input.intervals[doubt as usize]).collect();
        let evaluate = |&trial: &usize| {
            for (value, input) in values.iter_mut().zip(&inputs) {
                if let Some(series) = input.series.filter(|_| input.is_mean || worst_cases_too) {
                    *value = in_trial(series, trial);
                }
            }
            formula.evaluate_at(&values)
        };
        self.trials.iter().map(evaluate).collect()
    }

    /// The most that the formula could be, whatever the trials had given.
    pub(super) fn most(&self, formula: &Formula) -> f64 {
        let range = |name: &str| {
            let input = self.get(name);
            let column = self.evidence.quantity(name).map_or(name, |quantity| quantity.column);
            let series = input.series.or_else(|| self.series(column));
            series.map_or(input.intervals[Doubt::Widened as usize], |series| {
                Interval::new(series.least, series.most)
            })
        };
        formula.evaluate(range).high
    }

    pub(super) fn surely_ordered(&self, left: &Formula, right: &Formula) -> bool {
        let (left, right) = (self.value(left, Doubt::Widened), self.value(right, Doubt::Widened));
        left.high <= right.low + TOLERANCE * right.low.abs()
    }

    pub(super) fn unproved_in<'f>(&self, formula: &'f Formula) -> Option<&'f String> {
        formula.names().iter().find(|name| !self.get(name).is_proved)
    }

    /// The upper end of a bound at a larger m: its proofs as they would be, its means as they are.
    pub(super) fn projected(&self, formula: &Formula, larger: &Constants) -> f64 {
        let value = |name: &str| {
            let input = self.get(name);
            let ceiling = CEILINGS
                .iter()
                .find(|(mean, _)| *mean == name)
                .and_then(|(_, proved)| larger.get(proved));
            let measured = input.intervals[Doubt::Estimate as usize].high;
            match larger.get(name).or(larger.get(&format!("{name}_proved"))) {
                Some(value) => value,
                None if input.is_mean => measured.min(ceiling.unwrap_or(f64::INFINITY)),
                None if self.evidence.quantity(name).is_some() => 1.0,
                None if name == "s" => f64::NAN,
                None => measured,
            }
        };
        formula.evaluate(|name| Interval::point(value(name))).high
    }
}

/// A trial that failed could have had any value.
pub(super) fn in_trial(series: Series<'_>, trial: usize) -> Interval {
    let value = Interval::new(series.lower[trial], series.upper[trial]);
    if value.is_defined() { value } else { Interval::new(series.least, series.most) }
}
