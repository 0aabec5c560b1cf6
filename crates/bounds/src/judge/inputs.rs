//! The value of each name in a claim: as an interval for the cell, and in each trial.

use std::collections::BTreeMap;

use stabilab_estimator::statistics::ROUNDING;
use stabilab_estimator::{Constants, Evidence, Grounds, Quantity, QuantityKind, Series};
use stabilab_formula::{Formula, Interval, Term};

use super::Reason;
use super::excess::{ARITHMETIC, Excess};
use crate::observed::{Allowance, Limits, Observed, in_trial, range_of};
use crate::{Claim, FREE_CONSTANT};

/// What a claim is judged on.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The cell's measurements.
    pub evidence: &'a Evidence,
    /// δ, the family's settings and the claim's parameters.
    pub settings: &'a Constants,
    /// This row's share of [`STUDY_ERROR`](crate::STUDY_ERROR).
    pub alpha: f64,
    /// Whether worst cases were searched for beyond the trials.
    pub searched: bool,
    /// Whether its proved values are only what a user's learner or family states of itself.
    pub has_stated_proofs: bool,
    /// Whether each trial drew the family's own randomness anew.
    pub is_reseeded: bool,
    /// The constants and settings that larger samples would have, in rising order of m.
    pub outlook: &'a [Constants],
}

/// What kind of thing a name stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Role<'a> {
    /// A setting, or something proved.
    Constant,
    /// A value that each sample has. Where no one sample is meant, its mean.
    Sample(Series<'a>),
    /// The mean of these values.
    Expectation(Series<'a>),
    /// The mean of this formula of a sample's values.
    MeanOf(&'a Formula),
    /// A supremum over samples.
    WorstCase {
        /// A case from each trial, if each is certain to occur.
        cases: Option<Series<'a>>,
        /// Whether its upper end is better than the trivial one.
        is_proved: bool,
    },
    /// Something else that is formed from the trials.
    Derived,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Input<'a> {
    pub(super) role: Role<'a>,
    pub(super) limits: Limits,
    /// All that it could be, whatever the trials had given.
    pub(super) range: Interval,
    /// How far rounding may have moved it.
    pub(super) rounding: f64,
}

impl<'a> Input<'a> {
    pub(super) fn constant(value: f64) -> Self {
        let point = Interval::point(value);
        // Whole constants are exact, and so is ∞.
        let rounding = if value.round() == value { 0.0 } else { ARITHMETIC * value.abs() };
        Self { role: Role::Constant, limits: [point; 3], range: point, rounding }
    }

    /// A count that is known to lie between a witness and a proof.
    fn bracketed(known: Interval) -> Self {
        let role = Role::WorstCase { cases: None, is_proved: true };
        Self {
            role,
            limits: [Interval::point(known.low), known, known],
            range: known,
            rounding: 0.0,
        }
    }

    fn measured(role: Role<'a>, limits: Limits, range: Interval) -> Self {
        Self { role, limits, range, rounding: ROUNDING }
    }

    pub(super) fn at(&self, allowance: Allowance) -> Interval {
        self.limits[allowance as usize]
    }

    pub(super) fn is_measured(&self) -> bool {
        !matches!(self.role, Role::Constant)
    }

    pub(super) fn is_sample(&self) -> bool {
        matches!(self.role, Role::Sample(_))
    }

    /// The column that it is, or is the mean of.
    pub(super) fn series(&self) -> Option<Series<'a>> {
        match self.role {
            Role::Sample(series) | Role::Expectation(series) => Some(series),
            _ => None,
        }
    }

    /// Whether it is the mean of one value from each trial.
    pub(super) fn is_averaged(&self) -> bool {
        matches!(self.role, Role::Sample(_) | Role::Expectation(_) | Role::MeanOf(_))
    }

    pub(super) fn in_trial(&self, trial: usize, allowance: Allowance) -> Interval {
        if let Role::Sample(series) = self.role {
            in_trial(series, trial)
        } else {
            self.at(allowance)
        }
    }

    /// What it is in a trial, whatever the sample.
    pub(super) fn in_any_trial(&self, allowance: Allowance) -> Interval {
        if self.is_sample() { self.range } else { self.at(allowance) }
    }
}

pub(super) struct Inputs<'a> {
    pub(super) observed: Observed<'a>,
    pub(super) searched: bool,
    named: BTreeMap<String, Input<'a>>,
}

impl<'a> Inputs<'a> {
    pub(super) fn gather(claim: &Claim, context: &Context<'a>) -> Result<Self, Reason> {
        let Context { evidence, settings, searched, .. } = *context;
        let mut names = claim.names();
        let constant = |name: &str| settings.get(name).or(evidence.constants.get(name));
        let uncertain =
            names.iter().filter(|name| constant(name).is_none()).count() + claim.moments().len();
        names.extend(claim.parameters.iter().map(|parameter| parameter.name));

        let observed = Observed {
            evidence,
            settings,
            // Two limits for each uncertain input, and two for the test itself.
            alpha: context.alpha / (2 * (uncertain + 1)) as f64,
            trials: evidence.finished_trials(),
            pass: claim.simulation.map(|pass| pass(settings).layout.name),
            trusts_proofs: !claim.statement.is_of_means(),
            trusts_sensitivity: !(claim.is_mcdiarmid
                || context.has_stated_proofs
                || context.is_reseeded),
        };

        let mut inputs = Self { observed, searched, named: BTreeMap::new() };
        for name in names {
            let input = match constant(name) {
                Some(value) => Input::constant(value),
                None if name == FREE_CONSTANT => Input::constant(1.0),
                None => inputs.measure(claim, name)?,
            };
            inputs.named.insert(name.to_owned(), input);
        }
        Ok(inputs)
    }

    fn measure(&self, claim: &Claim, name: &str) -> Result<Input<'a>, Reason> {
        if let Some(known) = self.observed.evidence.constants.bracket(name) {
            return Ok(Input::bracketed(Interval::new(known.lower, known.upper)));
        }

        let column = name.strip_prefix("mean_").unwrap_or(name);
        let quantity = self.observed.evidence.quantity(column);
        let found = match (quantity.map(|quantity| quantity.kind), self.observed.series(column)) {
            (Some(kind), _) if kind.is_worst_case() => {
                let quantity = quantity.filter(|_| column == name);
                self.worst_case(quantity.ok_or_else(|| Reason::Lacks(name.to_owned()))?)
            }
            (Some(QuantityKind::Constant), Some(series)) => {
                let value = series.lower.iter().find(|value| !value.is_nan());
                value.map(|&value| Input { rounding: ROUNDING, ..Input::constant(value) })
            }
            (kind, Some(series)) => {
                let is_sample = column == name && kind != Some(QuantityKind::Mean);
                let role = if is_sample { Role::Sample(series) } else { Role::Expectation(series) };
                self.observed.mean_of(series).and_then(|limits| {
                    Some(Input::measured(role, limits, self.observed.range(column)?))
                })
            }
            (_, None) => {
                let own = claim.own_inputs.iter().find(|own| own.name == name);
                let limits =
                    (own.ok_or_else(|| Reason::Lacks(name.to_owned()))?.limits)(&self.observed);
                limits.map(|limits| Input::measured(Role::Derived, limits, Interval::new(0.0, 1.0)))
            }
        };

        found.ok_or_else(|| Reason::TooFewValues(name.to_owned()))
    }

    fn worst_case(&self, quantity: &Quantity) -> Option<Input<'a>> {
        let found = self.observed.evidence.supremum(quantity)?;
        let series = self.observed.series(quantity.column)?;
        let witnesses = match found.second_look {
            None => [found.witness; 3],
            Some(look) => {
                let second = look.lower_limit(self.observed.alpha);
                let mean = self.observed.mean_of(series)?;
                let approximate =
                    look.approximate_lower_limit(self.observed.alpha).unwrap_or(second).max(second);
                [found.witness, approximate.max(mean[1].low), second.max(mean[2].low)]
            }
        };

        // A witness above the proof means a false proof: the bound keeps what was claimed.
        let mut limits = witnesses.map(|least| Interval::new(least.min(found.upper), found.upper));
        limits[Allowance::Estimate as usize] = Interval::point(found.witness);
        let cases = (quantity.kind == QuantityKind::Largest).then_some(series);
        let role = Role::WorstCase { cases, is_proved: found.is_proved };
        Some(Input::measured(role, limits, self.observed.range(quantity.column)?))
    }

    /// The strongest grounds on which `is_shown` holds, if any.
    pub(super) fn grounds(&self, is_shown: impl Fn(Allowance) -> bool) -> Option<Grounds> {
        if is_shown(Allowance::DistributionFree) {
            return Some(self.firm_grounds());
        }
        (!self.observed.is_enumerated() && is_shown(Allowance::Approximate))
            .then_some(Grounds::Approximate)
    }

    /// What a conclusion from the distribution-free limits rests on.
    pub(super) fn firm_grounds(&self) -> Grounds {
        let is_certain = |input: &Input<'_>| {
            matches!(input.role, Role::Constant | Role::WorstCase { cases: Some(_), .. })
        };
        if self.observed.is_enumerated() || self.named.values().all(is_certain) {
            Grounds::Exact
        } else {
            Grounds::DistributionFree
        }
    }

    pub(super) fn get(&self, name: &str) -> &Input<'a> {
        &self.named[name]
    }

    /// The input for each name of the formula.
    pub(super) fn of(&self, formula: &Formula) -> impl Iterator<Item = &Input<'a>> {
        formula.names().iter().map(|name| self.get(name))
    }

    /// Whether the term changes from sample to sample.
    pub(super) fn varies(&self, term: &Term) -> bool {
        self.of(&term.size).any(Input::is_sample)
    }

    pub(super) fn constant(&self, name: &str) -> Option<f64> {
        self.named.get(name)?.at(Allowance::DistributionFree).as_point()
    }

    pub(super) fn set(&mut self, name: &str, input: Input<'a>) {
        self.named.insert(name.to_owned(), input);
    }

    /// The formula over the cell's summary.
    pub(super) fn value(&self, formula: &Formula, allowance: Allowance) -> Interval {
        formula.evaluate(|name| self.get(name).at(allowance))
    }

    /// A bound as it is shown. Only its upper end guarantees anything, so only that is
    /// distribution-free.
    pub(super) fn bound(&self, formula: &Formula) -> Option<Interval> {
        let low = self.value(formula, Allowance::Approximate).low;
        let high = self.value(formula, Allowance::DistributionFree).high;
        Some(Interval::new(low, high)).filter(|bound| bound.is_defined())
    }

    /// A sum of terms, with each input of each term as `value` gives it.
    pub(super) fn excess(
        &self,
        terms: &[Term],
        value: impl Fn(&Term, &Input<'a>) -> Interval,
    ) -> Option<Excess> {
        Sum::of(terms, self).excess(value)
    }

    /// A sum of terms at each sample. What has no value of its own there has the cell's.
    pub(super) fn excess_by_trial(
        &self,
        terms: &[Term],
        allowance: Allowance,
    ) -> Option<Vec<Excess>> {
        let (varying, fixed): (Vec<Term>, Vec<Term>) =
            terms.iter().cloned().partition(|term| self.varies(term));
        let fixed = self.excess(&fixed, |_, input| input.at(allowance))?;
        let mut varying = Sum::of(&varying, self);
        let at = |&trial: &usize| {
            varying.excess(|_, input| input.in_trial(trial, allowance))?.plus(fixed)
        };
        self.observed.trials.iter().map(at).collect()
    }

    /// All that the formula could be in a trial.
    pub(super) fn range(&self, formula: &Formula) -> Interval {
        let range =
            formula.evaluate(|name| self.get(name).in_any_trial(Allowance::DistributionFree));
        if range.is_defined() { range } else { Interval::ANY }
    }

    /// What an input is the mean of: a value for each trial, and their range.
    pub(super) fn averaged(
        &self,
        input: &Input<'a>,
        allowance: Allowance,
    ) -> Option<(Vec<Interval>, Interval)> {
        match input.role {
            Role::Sample(series) | Role::Expectation(series) => {
                let values = self.observed.trials.iter().map(|&trial| in_trial(series, trial));
                Some((values.collect(), range_of(series)))
            }
            Role::MeanOf(formula) => Some(self.terms_of_mean(formula, allowance)),
            _ => None,
        }
    }

    /// Whether the formula's mean is what it gives at the means of its names.
    pub(super) fn is_linear(&self, formula: &Formula) -> bool {
        formula.is_linear(|name| self.get(name).series().is_some())
    }

    /// What `E[formula]` is the mean of: a value for each trial, and their range. If the formula
    /// is linear, an expectation in it enters by each trial's own estimate.
    pub(super) fn terms_of_mean(
        &self,
        formula: &Formula,
        allowance: Allowance,
    ) -> (Vec<Interval>, Interval) {
        if !self.is_linear(formula) {
            return (self.by_trial(formula, allowance), self.range(formula));
        }
        let inputs: Vec<&Input<'a>> = self.of(formula).collect();
        let mut values = Vec::new();
        let at = |&trial: &usize| {
            values.clear();
            values.extend(inputs.iter().map(|input| match input.series() {
                Some(series) => in_trial(series, trial),
                None => input.at(allowance),
            }));
            formula.evaluate_at(&values)
        };
        let by_trial = self.observed.trials.iter().map(at).collect();

        let range = formula.evaluate(|name| match self.get(name) {
            input if input.series().is_some() => input.range,
            input => input.at(Allowance::DistributionFree),
        });
        (by_trial, if range.is_defined() { range } else { Interval::ANY })
    }

    /// The formula in each trial.
    pub(super) fn by_trial(&self, formula: &Formula, allowance: Allowance) -> Vec<Interval> {
        let inputs = self.of(formula).collect::<Vec<_>>();
        let mut values = Vec::new();
        let at = |trial| {
            values.clear();
            values.extend(inputs.iter().map(|input| input.in_trial(trial, allowance)));
            formula.evaluate_at(&values)
        };
        self.observed.trials.iter().copied().map(at).collect()
    }

    /// The excess if its subject could be anything. The subject is whatever is measured in the
    /// terms that are added or, if nothing is, in those that are subtracted. `None` without one.
    pub(super) fn excess_of_any_subject(
        &self,
        terms: &[Term],
        allowance: Allowance,
    ) -> Option<Excess> {
        let measured = terms.iter().filter(|term| self.of(&term.size).any(Input::is_measured));
        let side = measured.map(|term| term.subtracted).min()?;
        self.excess(
            terms,
            |term, input| if term.subtracted == side { input.range } else { input.at(allowance) },
        )
    }
}

/// Terms whose inputs are looked up once, to be evaluated in many trials.
struct Sum<'s, 'a> {
    terms: Vec<(&'s Term, Vec<&'s Input<'a>>)>,
    values: Vec<Interval>,
}

impl<'s, 'a> Sum<'s, 'a> {
    fn of(terms: &'s [Term], inputs: &'s Inputs<'a>) -> Self {
        let terms = terms.iter().map(|term| (term, inputs.of(&term.size).collect()));
        Self { terms: terms.collect(), values: Vec::new() }
    }

    fn excess(&mut self, value: impl Fn(&Term, &Input<'a>) -> Interval) -> Option<Excess> {
        let Self { terms, values } = self;
        let mut plain = Interval::point(0.0);
        let mut rounded = Interval::point(0.0);

        for (term, inputs) in &*terms {
            let signed = |size: Interval| if term.subtracted { -size } else { size };
            values.clear();
            values.extend(inputs.iter().map(|input| value(term, input)));
            let size = term.size.evaluate_at(values);
            for (value, input) in values.iter_mut().zip(inputs) {
                *value = value.widened(input.rounding);
            }
            let loose = term.size.evaluate_at(values);
            let lost = |end: f64| if end.is_finite() { ARITHMETIC * end.abs() } else { 0.0 };
            let loose = Interval::new(loose.low - lost(loose.low), loose.high + lost(loose.high));
            plain = plain + signed(size);
            rounded = rounded + signed(loose);
        }

        Excess::new(plain, rounded)
    }
}
