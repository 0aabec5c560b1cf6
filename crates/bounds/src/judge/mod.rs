//! Sets a claim against the evidence of one cell. `docs/verdicts.md` gives the rules.

mod cases;
mod event;
mod excess;
mod free_constant;
mod guarantee;
mod high_end;
mod inputs;
mod judgement;
mod mean;
mod moments;
mod reading;
mod reason;
mod rule;
mod standing;
mod tail;
mod verdict;
mod wide_moments;

use stabilab_estimator::{Grounds, QuantityKind, Scheme, Status};

use self::event::Event;
pub use self::guarantee::reconcile_outlooks;
pub use self::inputs::Context;
use self::inputs::{Inputs, Role};
pub use self::judgement::Judgement;
pub use self::reason::{Reason, Remedy};
use self::rule::apply_rule;
pub use self::standing::{Bounded, Standing};
pub use self::verdict::{Direction, Guarantee, NeededConstant, Verdict};
use crate::observed::Allowance;
use crate::{Claim, Comparison, Form, Formula, Interval, Statement};

/// The chance that sampling error makes any distribution-free verdict of a whole study wrong.
pub const STUDY_ERROR: f64 = 0.001;

/// Judges one claim in one cell. Nothing here knows what the verdict ought to be.
pub fn judge(claim: &Claim, context: &Context<'_>) -> Judgement {
    let mut row = weigh(claim, context);
    let evidence = context.evidence;
    if let Some(name) = claim.inputs().find(|name| evidence.is_of_best_found(name)) {
        row.withdraw(|verdict| Reason::BestFound { quantity: name.to_owned(), verdict });
    }

    if claim.approximate {
        row.grounds = row.grounds.max(row.grounds.and(Some(Grounds::Approximate)));
    }

    let failed = evidence.count(Status::NoConvergence);
    row.reasons.extend((failed > 0).then_some(Reason::Unconverged(failed)));
    let is_over_splits = needs_population(claim, context) && row.verdict != Verdict::NotApplicable;
    row.reasons.extend(is_over_splits.then_some(Reason::OverSplits));
    row.reasons.extend((claim.form == Form::User).then(|| reading::of(claim, context)));
    row
}

/// The estimate and the 95 % interval of the left side of a claim, which may have moments.
pub fn estimate_left(claim: &Claim, context: &Context<'_>) -> Option<[Interval; 2]> {
    let mut inputs =
        Inputs::gather(claim, context).ok().filter(|_| context.evidence.is_usable())?;
    inputs.observed.alpha = 0.025;
    moments::form(claim, &mut inputs).ok()?;
    Some([Allowance::Estimate, Allowance::Approximate].map(|of| inputs.value(&claim.left, of)))
}

/// Whether the points depend on each other, and the claim is about more than worst cases, which do not depend
/// on how samples are drawn.
fn needs_population(claim: &Claim, context: &Context<'_>) -> bool {
    let Context { evidence, settings, .. } = *context;
    let is_of_any_sample = |name: &str| match evidence.quantity(name) {
        Some(quantity) => quantity.kind == QuantityKind::Largest,
        None => settings.get(name).or(evidence.constants.get(name)).is_some(),
    };
    matches!(evidence.scheme, Scheme::DependentPoints(_))
        && (claim.simulation.is_some() || !claim.inputs().all(is_of_any_sample))
}

/// Whether it is a tail bound of the ledger with a mean in it. Its proof fixes the seed and takes
/// that seed's mean, which the mean over all seeds does not stand for.
fn is_proved_for_one_seed(claim: &Claim, inputs: &Inputs<'_>) -> bool {
    let is_mean =
        |name: &str| matches!(inputs.get(name).role, Role::Expectation(_) | Role::Derived);
    claim.form != Form::User
        && matches!(claim.statement, Statement::Tail(_) | Statement::Probability { .. })
        && (claim.names().into_iter().any(is_mean) || !claim.moments().is_empty())
}

/// An assumption that stands in the way of a verdict, in words.
enum Doubt {
    Unmet(String),
    /// The measurements cannot tell whether it is met.
    Unsettled(String),
}

/// The first assumption that is not met, or else the first that is unsettled.
fn doubtful_assumption(claim: &Claim, inputs: &Inputs<'_>) -> Option<Doubt> {
    // One of constants alone is plain arithmetic. Any other is an event with limits.
    let constant = |name: &str| inputs.constant(name).filter(|_| !inputs.get(name).is_measured());
    let is_met = |assumption: &Comparison| {
        let by_constants = assumption.is_met(|side: &Formula| side.number(constant));
        by_constants.or_else(|| Event::of(assumption, inputs).is_true_of_the_cell())
    };

    let first_with = |answer: Option<bool>| {
        claim.assumptions.iter().find(|of| is_met(of) == answer).map(Comparison::to_string)
    };
    first_with(Some(false)).map(Doubt::Unmet).or_else(|| first_with(None).map(Doubt::Unsettled))
}

/// The verdict by the claim's own rule, unless the evidence or an assumption rules one out.
fn weigh(claim: &Claim, context: &Context<'_>) -> Judgement {
    let evidence = context.evidence;
    let trials = evidence.planned - evidence.count(Status::Missing);
    let open = Judgement::open(claim, trials);

    if claim.form != Form::User && needs_population(claim, context) {
        return open.not_applicable(Reason::NeedsPopulation);
    } else if claim.needs_fresh_noise && !context.is_reseeded {
        return open.not_applicable(Reason::NeedsFreshNoise);
    } else if !evidence.is_usable() {
        return open.because(Reason::Unfinished);
    }

    let empty = evidence.count(Status::EmptySet);
    if empty > 0 {
        return open.not_applicable(Reason::EmptySets(empty));
    }

    if let Some(misuse) = claim.misused_mean(|name| evidence.quantity(name))
        && claim.form == Form::User
    {
        return open.not_applicable(Reason::MisusedMean(misuse));
    }

    let gathered = Inputs::gather(claim, context);
    let mut inputs =
        match gathered.and_then(|mut inputs| moments::form(claim, &mut inputs).map(|()| inputs)) {
            Ok(inputs) => inputs,
            Err(reason @ Reason::TooFewValues(_)) => return open.because(reason),
            Err(reason) => return open.not_applicable(reason),
        };

    if context.is_reseeded && is_proved_for_one_seed(claim, &inputs) {
        return open.not_applicable(Reason::NeedsFixedSeed);
    }

    let mut row = match doubtful_assumption(claim, &inputs) {
        Some(Doubt::Unmet(assumption)) => open.not_applicable(Reason::Assumes(assumption)),
        Some(Doubt::Unsettled(assumption)) => open.because(Reason::MayNotApply(assumption)),
        None if claim.has_free_constant() => free_constant::judge(claim, &mut inputs),
        None => apply_rule(claim, &inputs),
    };

    if claim.guarantees && row.verdict != Verdict::Refuted {
        guarantee::assess(claim, &inputs, context.outlook, &mut row);
    }

    row.standing = high_end::standing(claim, &inputs, &row);
    row.beyond = guarantee::beyond(claim, &inputs, context, &row);
    let value = |name| Some((name, inputs.constant(name)?));
    let parameters: Vec<_> = claim.parameters.iter().filter_map(|p| value(p.name)).collect();
    row.reasons.extend((!parameters.is_empty()).then_some(Reason::Parameters(parameters)));
    row
}
