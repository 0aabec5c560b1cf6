//! The paper's motive: a second stage that is unstable, inside a set that is stable.

use itertools::Itertools;
use stabilab_bounds::{Form, ledger};
use stabilab_estimator::names;
use stabilab_findings::CellFindings;
use stabilab_report::{Axis, Figure, Mark, Point, Series, at_most, brief};
use stabilab_study::Error;

use super::parts::{in_words, learning, population, upper_end, value};
use crate::experiment::{Outcomes, Story, Table, header, needed};

/// One bound beats another if it is below this share of it.
const CLEARLY_BELOW: f64 = 0.9;

/// The classical bound for the whole algorithm. Its β is a witness, so the true bound is no smaller.
fn classical(cell: &CellFindings) -> Result<f64, Error> {
    let claim =
        needed(ledger().iter().find(|claim| claim.id == "bousquet-elisseeff"), "classical bound")?;
    let beta = value(cell, names::BETA_ERM)?;
    let input = |name: &str| match name {
        names::BETA => Some(beta),
        "m" => Some(cell.plan.m as f64),
        _ => cell.plan.settings.get(name),
    };
    needed(claim.right.number(input), "classical bound")
}

/// A bound that needs no stability of the set: the teacher's own classical bound, on one side, and
/// 2μγ, since a student's risk and training risk are each within μγ of the teacher's.
fn by_the_teacher(cell: &CellFindings) -> Result<f64, Error> {
    let number =
        |name| needed(cell.plan.settings.get(name).or(cell.plan.constants.get(name)), name);
    let m = cell.plan.m as f64;
    let mu = number("mu")?;
    let beta = mu * number("s")?;
    let deviation = (1.0 + 2.0 * beta * m) * (-number("delta")?.ln() / (2.0 * m)).sqrt();
    Ok(beta + deviation + 2.0 * mu * number("gamma")?)
}

fn theorem_7(cell: &CellFindings) -> Result<f64, Error> {
    upper_end(cell, "thm7", Form::Printed)
}

fn findings(first: &CellFindings, last: &CellFindings) -> Result<Vec<String>, Error> {
    let proved = needed(last.plan.constants.get(names::BETA_PROVED), "proved β")?;
    let by_the_set = theorem_7(last)?;
    let rival = by_the_teacher(last)?;

    let conclusion = if by_the_set < CLEARLY_BELOW * rival {
        "So the set's stability gives the better bound"
    } else {
        "So the set's stability gains nothing of note here"
    };

    Ok(vec![
        format!(
            "At m = {}, one point moves the set of students by at most {} in loss, and the best-fitting student by at \
             least {}. That student's own classical bound is then above {}, while Theorem 7 gives {by_the_set:.4} for \
             every student. The teacher's classical bound plus 2μγ, which needs no sets, gives {rival:.4}. {conclusion}.",
            last.plan.m,
            at_most(proved),
            brief(value(last, names::BETA_ERM)?),
            classical(last)?.floor(),
        ),
        format!("On {}, that student {}", population(last), learning(last)?),
        format!(
            "From m = {} to {}, the set's β goes from {} to {}. The worst change found of the student goes from {} to {}.",
            first.plan.m,
            last.plan.m,
            in_words(first, names::BETA)?,
            in_words(last, names::BETA)?,
            brief(value(first, names::BETA_ERM)?),
            brief(value(last, names::BETA_ERM)?),
        ),
    ])
}

fn table(cells: &[CellFindings]) -> Result<Table, Error> {
    let row = |cell: &CellFindings| {
        let bounds = [classical(cell)?, by_the_teacher(cell)?, theorem_7(cell)?];
        Ok::<_, Error>(
            [cell.plan.m.to_string()]
                .into_iter()
                .chain(bounds.map(|bound| format!("{bound:.4}")))
                .collect(),
        )
    };

    Ok(Table {
        caption: "Three bounds on the student's gap. The first is taken at a witness, so it is at least this.".to_owned(),
        header: header(["m", "the student's classical bound", "the teacher's, plus 2μγ", "Theorem 7"]),
        rows: cells.iter().map(row).try_collect()?,
    })
}

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let outcome = outcomes.of("second-stage")?;
    let cells = &outcome.findings.cells;
    let bound = |label, mark, of: &dyn Fn(&CellFindings) -> Result<f64, Error>| {
        let points: Vec<Point> = cells
            .iter()
            .map(|cell| Ok::<_, Error>(Point::new(cell.plan.m as f64, of(cell)?)))
            .try_collect()?;
        Ok::<_, Error>(Series::new(label, mark, points))
    };

    let quantiles = cells
        .iter()
        .filter_map(|cell| Some(Point::ranged(cell.plan.m as f64, cell.tail.as_ref()?.quantile?)));

    let figure = Figure::new("second-stage", "Three bounds on the gap of the best-fitting student", Axis::log("sample size m"), Axis::log("gap"))
        .with(Series::new("0.95 quantile of Ψ", Mark::Line, quantiles))
        .with(bound("Bousquet–Elisseeff, for the student", Mark::Bound, &classical)?)
        .with(bound("Theorem 7, for the set", Mark::Bound, &theorem_7)?)
        .with(bound("the teacher's bound + 2μγ", Mark::Points, &by_the_teacher)?)
        .with_rule(1.0, "1: vacuous above")
        .with_caption(
            "Ψ is the largest gap in the set, so it bounds the best-fitting student's. The classical bound is \
             drawn at the worst change of that student that was found, which can only flatter it. The other two are \
             drawn at the proved β.",
        );

    let findings = findings(&cells[0], outcome.last())?;
    Ok(Story { findings, tables: vec![table(cells)?], figures: vec![figure], ..Story::default() })
}
