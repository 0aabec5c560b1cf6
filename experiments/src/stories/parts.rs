//! What the stories take from a cell.

use stabilab_bounds::{Form, Guarantee, Judgement};
use stabilab_estimator::names;
use stabilab_findings::CellFindings;
use stabilab_report::{
    Point, at_most, brief, claim_name, informative_samples, ranged, tightest_guarantee,
};
use stabilab_study::Error;

use crate::experiment::needed;

pub(super) fn judgement<'a>(
    cell: &'a CellFindings,
    claim: &str,
    form: Form,
) -> Result<&'a Judgement, Error> {
    needed(cell.judgements.iter().find(|row| row.claim == claim && row.form == form), claim)
}

pub(super) fn value(cell: &CellFindings, quantity: &str) -> Result<f64, Error> {
    needed(cell.estimate(quantity).and_then(|row| row.estimate), quantity)
}

/// A quantity in words, with its uncertainty.
pub(super) fn in_words(cell: &CellFindings, quantity: &str) -> Result<String, Error> {
    needed(cell.estimate(quantity), quantity).map(stabilab_report::estimate)
}

/// A mean within its 95 % interval, or a worst case from its witness to its proof.
pub(super) fn point(x: f64, cell: &CellFindings, quantity: &str) -> Option<Point> {
    let row = cell.estimate(quantity)?;
    let (low, high) = row.interval.or(row.estimate.zip(row.upper))?;
    Some(Point::new(x, row.estimate?).within(low, high))
}

/// The name of a cell's loss.
pub(super) fn loss(cell: &CellFindings) -> Result<String, Error> {
    needed(cell.plan.resolved.get("loss.kind"), "loss").map(ToString::to_string)
}

pub(super) fn constant_risk(cell: &CellFindings) -> Result<String, Error> {
    needed(cell.plan.constants.get(names::CONSTANT_RISK), "risk of a constant").map(brief)
}

/// The error rate, or a dash where the labels are amounts.
pub(super) fn error_rate(cell: &CellFindings) -> String {
    in_words(cell, names::ERROR_RATE).unwrap_or_else(|_| "–".to_owned())
}

/// What the best-fitting member has learned, to follow its name in a sentence.
pub(super) fn learning(cell: &CellFindings) -> Result<String, Error> {
    let errors = in_words(cell, names::ERROR_RATE)
        .map(|rate| format!(" Its sign errs at a rate of {rate}."));
    Ok(format!(
        "has a mean {} loss of {} on unseen rows, against {} for the best constant.{}",
        loss(cell)?,
        in_words(cell, names::RISK_UNSEEN)?,
        constant_risk(cell)?,
        errors.unwrap_or_default()
    ))
}

/// Whether a mean is surely lower in the first cell than in the second, by their 95 % intervals.
pub(super) fn is_lower(quantity: &str, first: &CellFindings, second: &CellFindings) -> bool {
    let interval = |cell: &CellFindings| cell.estimate(quantity)?.reach();
    interval(first).zip(interval(second)).is_some_and(|(first, second)| first.1 < second.0)
}

/// How a mean changes from one cell to another, as a verb with the two values.
pub(super) fn change(
    quantity: &str,
    from: &CellFindings,
    to: &CellFindings,
) -> Result<String, Error> {
    let [before, after] = [in_words(from, quantity)?, in_words(to, quantity)?];
    Ok(if is_lower(quantity, to, from) {
        format!("falls from {before} to {after}")
    } else if is_lower(quantity, from, to) {
        format!("rises from {before} to {after}")
    } else if before == after {
        format!("stays at {after}")
    } else {
        format!("is not shown to change, at {before} and {after}")
    })
}

/// The measured quantile of the gap.
pub(super) fn quantile(cell: &CellFindings) -> String {
    cell.tail.as_ref().and_then(|tail| tail.quantile).map_or("not measured".to_owned(), ranged)
}

/// The best guarantee with its name, and the samples in which it is informative.
pub(super) fn best_guarantee(cell: &CellFindings) -> [String; 2] {
    let proved = tightest_guarantee(cell).filter(|(_, row)| row.guarantee == Guarantee::Proved);
    let Some((bound, row)) = proved else { return ["vacuous".to_owned(), "no sample".to_owned()] };
    let samples = cell.risk_bound(row).map(|risk| informative_samples(cell, risk));
    [format!("{}, {}", at_most(bound), claim_name(row)), samples.unwrap_or_default()]
}

/// The upper end of a claim's bound.
pub(super) fn upper_end(cell: &CellFindings, claim: &str, form: Form) -> Result<f64, Error> {
    Ok(needed(judgement(cell, claim, form)?.bound, claim)?.high)
}

/// Which of the experiments' populations a cell is on.
pub(super) fn population(cell: &CellFindings) -> &'static str {
    match cell.plan.number("data.noise") {
        _ if cell.plan.number("data.eigengap").is_some() => {
            "a regression with one strong direction"
        }
        Some(noise) if noise < 0.5 => "well-separated classes",
        _ => "overlapping classes",
    }
}
