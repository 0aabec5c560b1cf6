//! The value of a free constant that one cell needs.
//!
//! A bound that is fitted to a cell cannot fail there, so the cell gets no verdict on its truth
//! and no bound. Whether one constant serves every sample size is asked of the whole line.

use std::collections::BTreeMap;

use super::inputs::{Input, Inputs};
use super::rule::apply_rule;
use super::{Direction, Judgement, NeededConstant, Reason, Verdict, mean, moments, tail};
use crate::observed::Allowance;
use crate::{Claim, FREE_CONSTANT, Formula, Interval, Statement};

/// The constant is sought between 0 and this.
const LARGEST: f64 = 1e9;
/// Each halves the range of its logarithm, which leaves about eight digits.
const BISECTIONS: usize = 32;

pub(super) fn judge<'a>(claim: &'a Claim, inputs: &mut Inputs<'a>) -> Judgement {
    let open = Judgement::open(claim, inputs.observed.trials.len());
    let Some(direction) = direction(claim, inputs) else {
        return open.not_applicable(Reason::MisplacedConstant);
    };
    let mut search = Search { claim, inputs, direction, tried: BTreeMap::new() };

    let is_possible = |found: &Attempt| found.row.verdict != Verdict::Refuted;
    let Some(possible) = search.edge(is_possible) else {
        let row = search.at(direction.easiest()).row.clone();
        return Judgement { bound: None, reasons: vec![Reason::NoConstant(direction)], ..row };
    };
    let found = NeededConstant {
        direction,
        estimate: search.edge(|found| found.is_met),
        sure: search.edge(|found| matches!(found.row.verdict, Verdict::Holds | Verdict::Vacuous)),
        likely: search.edge(|found| is_possible(found) && !found.leans_false).unwrap_or(possible),
        possible,
    };

    let shown = found.sure.or(found.estimate).filter(|constant| constant.is_finite());
    let row = search.at(shown.unwrap_or(1.0)).row.clone();
    if row.verdict == Verdict::NotApplicable {
        return row;
    }
    Judgement {
        verdict: Verdict::Fitted,
        grounds: row.grounds.filter(|_| found.sure.is_some()),
        measured: measured_side(claim, &row, inputs),
        level: row.level,
        needed_constant: Some(found),
        ..open.because(Reason::NeededConstant(found))
    }
}

/// How the claim stands at one value of the constant.
struct Attempt {
    row: Judgement,
    /// Whether the estimates meet it.
    is_met: bool,
    leans_false: bool,
}

struct Search<'s, 'a> {
    claim: &'a Claim,
    inputs: &'s mut Inputs<'a>,
    direction: Direction,
    /// The searches share their first steps, and each step passes over every trial.
    tried: BTreeMap<u64, Attempt>,
}

impl Search<'_, '_> {
    fn at(&mut self, constant: f64) -> &Attempt {
        let Self { claim, inputs, tried, .. } = self;
        tried.entry(constant.to_bits()).or_insert_with(|| {
            set(claim, inputs, constant);
            let row = apply_rule(claim, inputs);
            let (bound, leans_false) = match &claim.statement {
                Statement::Tail(level) => {
                    (tail::shown_sides(claim, inputs).1, tail::leans_false(claim, level, inputs))
                }
                _ => (claim.bound().clone(), mean::leans_false(claim, inputs)),
            };
            let bound = inputs.value(&bound, Allowance::Estimate).low;
            let is_met = row.measured.is_some_and(|measured| measured <= bound);
            Attempt { row, is_met, leans_false: leans_false == Some(true) }
        })
    }

    /// The boldest constant that is `allowed`: the least for an upper bound, and the greatest for a
    /// lower one. `None` if none is.
    fn edge(&mut self, allowed: impl Fn(&Attempt) -> bool) -> Option<f64> {
        let direction = self.direction;
        let (mut bold, mut safe) = match direction {
            Direction::Least if allowed(self.at(0.0)) => return Some(0.0),
            Direction::Greatest if allowed(self.at(LARGEST)) => return Some(f64::INFINITY),
            Direction::Least => (1.0 / LARGEST, LARGEST),
            Direction::Greatest => (LARGEST, 1.0 / LARGEST),
        };

        if !allowed(self.at(safe)) {
            let easiest = direction.easiest();
            return allowed(self.at(easiest)).then_some(easiest);
        }

        for _ in 0..BISECTIONS {
            let middle = (bold * safe).sqrt();
            if allowed(self.at(middle)) { safe = middle } else { bold = middle }
        }
        Some(safe)
    }
}

impl Direction {
    /// The constant with which the claim is easiest to meet.
    fn easiest(self) -> f64 {
        match self {
            Self::Least => LARGEST,
            Self::Greatest => 0.0,
        }
    }
}

fn has_constant(formula: &Formula) -> bool {
    formula.plain_names().contains(&FREE_CONSTANT)
}

/// The value of the side that the constant is fitted to, if it has no part in that.
fn measured_side(claim: &Claim, row: &Judgement, inputs: &Inputs<'_>) -> Option<f64> {
    if matches!(claim.statement, Statement::Tail(_)) {
        return row.measured.filter(|_| !has_constant(&tail::shown_sides(claim, inputs).0));
    }
    let side = [&claim.left, &claim.right].into_iter().find(|side| !has_constant(side))?;
    Some(inputs.value(side, Allowance::Estimate).low).filter(|value| value.is_finite())
}

fn set<'a>(claim: &'a Claim, inputs: &mut Inputs<'a>, constant: f64) {
    inputs.set(FREE_CONSTANT, Input::constant(constant));
    let moments = claim.moments();
    let moved =
        moments.iter().filter(|(_, moment)| moment.formulas().into_iter().any(has_constant));
    if moved.clone().next().is_some() && moments::form(claim, inputs).is_err() {
        // A moment that has no value at this constant shows nothing.
        for (name, _) in moved {
            inputs.set(name, Input { limits: [Interval::UNDEFINED; 3], ..*inputs.get(name) });
        }
    }
}

/// Which way left − right moves with the constant: in the summary or, for a tail, in every trial.
/// `None` if it moves both ways.
fn direction<'a>(claim: &'a Claim, inputs: &mut Inputs<'a>) -> Option<Direction> {
    let excess = Formula::sum(claim.excess_terms());
    let excesses = [0.0, 1e-3, 0.1, 1.0, 10.0, 1e3, LARGEST].map(|constant| {
        set(claim, inputs, constant);
        match claim.statement {
            Statement::Mean => vec![inputs.value(&excess, Allowance::Estimate)],
            _ => inputs.by_trial(&excess, Allowance::Estimate),
        }
    });

    // A formula may have no value at a small constant, as with ln(C) or 1/C. That is neither way.
    let steps = || excesses.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
    let rises = steps().any(|(before, after)| after.low > before.low);
    let falls = steps().any(|(before, after)| after.low < before.low);

    match (rises, falls) {
        (false, _) => Some(Direction::Least),
        (true, false) => Some(Direction::Greatest),
        (true, true) => None,
    }
}
