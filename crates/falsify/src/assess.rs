//! Judges one candidate, with the ordinary verdict code.

use stabilab_bounds::{Claim, Context, Direction, Formula, Judgement, Statement, Verdict, judge};
use stabilab_estimator::statistics::ROUNDING;
use stabilab_estimator::tabulate;
use stabilab_hypothesis_set::Uncertified;
use stabilab_learner::FitError;
use stabilab_study::{Error, error_per_verdict};

use crate::candidate::{Candidate, Data, Route};
use crate::template::Template;

/// A find must refute the claim with its bound raised by this, far beyond any rounding.
const MARGIN: f64 = 1e-6;
/// The error of a first look. It only picks the candidates for a second, so it can be large.
const FIRST_ERROR: f64 = 0.5;
/// Sides below this are close to each other for no better reason than that both are small.
pub(crate) const LEAST_SIDE: f64 = 0.01;
/// No free constant is sought below this.
const LEAST_CONSTANT: f64 = 1e-9;

/// A candidate with its verdict.
#[derive(Clone, Debug)]
pub(crate) struct Assessed {
    pub(crate) candidate: Candidate,
    pub(crate) judgement: Judgement,
    /// Whether it refutes the claim in a way that rounding cannot explain.
    pub(crate) is_find: bool,
    is_equality: bool,
}

impl Assessed {
    fn stands(&self) -> bool {
        matches!(self.judgement.verdict, Verdict::Holds | Verdict::Tight | Verdict::Inconclusive)
    }

    /// The left side less the right; for an equality, the size of that.
    pub(crate) fn excess(&self) -> f64 {
        let excess = self.judgement.sides().map_or(0.0, |(left, right)| left - right);
        if self.is_equality { excess.abs() } else { excess }
    }

    /// How much it asks of a free constant: the least that could do, or one over the greatest.
    fn demand(&self) -> Option<f64> {
        let needed = self.judgement.needed_constant?;
        let demand = match needed.direction {
            Direction::Least => needed.possible,
            Direction::Greatest => 1.0 / needed.possible.max(LEAST_CONSTANT),
        };
        (demand > 0.0).then_some(demand)
    }

    /// What grows with m under a wrong rate: the left side over the right, however small both are.
    pub(crate) fn ratio(&self) -> Option<f64> {
        let is_open = self.stands() || self.judgement.verdict == Verdict::Vacuous;
        let sides =
            self.judgement.sides().filter(|(left, right)| is_open && left.min(*right) > ROUNDING);
        self.demand().or(sides.map(|(left, right)| left / right))
    }

    /// The same, where the claim stands and neither side is small.
    pub(crate) fn tightness(&self) -> Option<f64> {
        let is_telling = |(left, right): (f64, f64)| self.stands() && left.min(right) > LEAST_SIDE;
        let counts = self.demand().is_some() || self.judgement.sides().is_some_and(is_telling);
        self.ratio().filter(|_| counts && self.candidate.route() != Route::Sampled)
    }

    /// What the search climbs. Small sides and vacuous bounds come last, since they lead nowhere.
    pub(crate) fn promise(&self) -> Option<f64> {
        if let Some(demand) = self.demand() {
            return Some(demand.ln());
        }
        let (left, right) = self.judgement.sides()?;
        let nearness = self.excess() / (left.abs() + right.abs()).max(LEAST_SIDE);
        let is_telling = self.stands() && left.abs().min(right.abs()) > LEAST_SIDE;
        Some(nearness - if is_telling { 0.0 } else { 2.0 }).filter(|promise| promise.is_finite())
    }
}

/// `None` if the candidate costs more than its route allows, or its settings do not go together. A
/// sampled one gets only a first look.
pub(crate) fn assess(
    template: &Template<'_>,
    candidate: Candidate,
    route: Route,
) -> Result<Option<Assessed>, Error> {
    let (_, budget) = route.budgets();
    assess_within(template, candidate, budget)
}

/// The same, for any budget.
pub(crate) fn assess_within(
    template: &Template<'_>,
    candidate: Candidate,
    budget: f64,
) -> Result<Option<Assessed>, Error> {
    let cost = template.cost(&candidate.data, candidate.m);
    if cost > budget { Ok(None) } else { measure(template, candidate, budget, |_| FIRST_ERROR) }
}

/// Judges a sampled candidate with at most this chance of refuting a true claim, and as strictly as
/// a run of its study would.
pub(crate) fn look_again(
    template: &Template<'_>,
    candidate: Candidate,
    error: f64,
) -> Result<Option<Assessed>, Error> {
    measure(template, candidate, f64::INFINITY, |in_a_run| in_a_run.min(error))
}

fn measure(
    template: &Template<'_>,
    candidate: Candidate,
    budget: f64,
    error: impl Fn(f64) -> f64,
) -> Result<Option<Assessed>, Error> {
    let Ok((plan, cell)) = template.cell(&candidate) else {
        return Ok(None);
    };
    let plan = &plan;
    let claim = template.bench.claim;
    let selection = template.study(&candidate).selection(plan);

    // A claim's parameters can make its passes dearer than the template foresaw.
    let is_too_dear = candidate.rows().zip(cell.setup()).is_some_and(|(rows, setup)| {
        template.cost_of(setup, rows.points.len(), candidate.m, &selection.set_passes()) > budget
    });
    let check = selection.checks.iter().find(|check| check.claim.id == claim.id);
    let Some(check) = check.filter(|_| !is_too_dear) else { return Ok(None) };

    let tables = match tabulate(&*cell.simulation(&selection), plan.trials) {
        // Some families show only at some samples that they do not go with a formula loss.
        Err(FitError::Other(error)) if error.is::<Uncertified>() => return Ok(None),
        tables => tables?,
    };

    let witnesses = match candidate.data {
        // Every sample is listed, so the worst case is among the trials.
        Data::Rows(_) => Vec::new(),
        Data::Generated(_) => cell.witnesses(&selection, &tables, false)?,
    };

    let context = Context {
        evidence: &selection.evidence(tables, witnesses),
        settings: &check.settings,
        alpha: error(error_per_verdict(std::slice::from_ref(&selection))),
        searched: false,
        has_stated_proofs: plan.nature.is_custom,
        is_reseeded: plan.is_reseeded(),
        outlook: &[],
    };

    let judgement = judge(claim, &context);
    let is_refuted = |claim: &Claim| judge(claim, &context).verdict == Verdict::Refuted;
    let is_find = judgement.verdict == Verdict::Refuted
        && with_margin(claim, &judgement).iter().any(is_refuted);

    Ok(Some(Assessed {
        candidate,
        judgement,
        is_find,
        is_equality: claim.statement == Statement::Equality,
    }))
}

/// Inequalities of which one fails if the claim does by more than the margin.
fn with_margin(claim: &Claim, judgement: &Judgement) -> Vec<Claim> {
    // A probability or a high moment can be tiny, and is computed to as many digits all the same.
    let sides = judgement.measured.into_iter().chain(judgement.bound.map(|bound| bound.high));
    let size = sides.map(f64::abs).reduce(f64::max).filter(|_| !claim.moments().is_empty());
    let raise = |formula: &mut Formula| {
        *formula = formula.plus(MARGIN * size.map_or(1.0, |size| size.min(1.0)))
    };
    let mut claim = claim.clone();
    let mut converse = None;

    match &mut claim.statement {
        Statement::Probability { bound, .. } => raise(bound),
        Statement::Cases { checked_as: Some((_, right)), .. } => {
            [right, &mut claim.right].into_iter().for_each(raise);
        }
        Statement::Equality => {
            claim.statement = Statement::Mean;
            let converse = converse.insert(claim.clone());
            std::mem::swap(&mut converse.left, &mut converse.right);
            [&mut converse.right, &mut claim.right].into_iter().for_each(raise);
        }
        _ => raise(&mut claim.right),
    }

    [claim].into_iter().chain(converse).collect()
}
