//! The applications: what each family learns, and what is guaranteed of it.

use itertools::Itertools;
use stabilab_bounds::{Form, Guarantee};
use stabilab_estimator::names;
use stabilab_findings::{CellFindings, Findings, RiskBound};
use stabilab_report::{at_most, brief, claim_name, setting};
use stabilab_study::Error;

use super::parts::{
    best_guarantee, constant_risk, error_rate, in_words, judgement, learning, loss, population,
    quantile, upper_end, value,
};
use super::sweeps;
use crate::experiment::{Outcomes, Story, Table, header};

/// The columns of [`Story::families`], after the experiment's name.
pub(crate) const COMPARISON: [&str; 8] = [
    "m",
    "loss",
    "on unseen rows",
    "best constant",
    "error rate",
    "quantile of Ψ",
    "Theorem 7",
    "best guarantee",
];

/// The study of the experiment's name is over m, and the others are sweeps of the family's settings.
pub(crate) fn family(outcomes: &Outcomes) -> Result<Story, Error> {
    let main = outcomes.of(outcomes.experiment.name)?;
    let line = &main.findings.cells;
    let mut story = Story {
        findings: vec![format!("{} {}", learned(main.last())?, theorem_7(line)?)],
        tables: vec![over_sizes("The guarantees at each sample size.".to_owned(), line)?],
        families: vec![comparison(main.last())?],
        ..Story::default()
    };
    story.findings.extend(refutations(&main.findings));
    sweeps::add_all(outcomes, &mut story)?;
    Ok(story)
}

/// Bags smaller than √m, and then larger ones.
pub(crate) fn bagging(outcomes: &Outcomes) -> Result<Story, Error> {
    let all = &outcomes.of("bagging")?.findings;
    let mut story = Story::default();
    for line in all.lines() {
        let last = &line[line.len() - 1];
        let bound = |claim, form| upper_end(last, claim, form).map(at_most);
        story.findings.push(format!(
            "With {}: {} The bound of §6.4 is {} as printed and {} once corrected, where a gap cannot exceed 1. \
             The direct bagging bound is {}. It is about the loss of the mean prediction, and does not cover the \
             error rate of its sign, the majority vote.",
            setting(all, last),
            learned(last)?.replacen("On", "on", 1),
            bound("bagging", Form::Printed)?,
            bound("bagging", Form::Corrected)?,
            bound("bagging-direct", Form::Derived)?,
        ));
        story
            .tables
            .push(over_sizes(format!("The guarantees with {}.", setting(all, last)), line)?);
    }

    story.families.extend(all.lines()[0].last().map(comparison).transpose()?);
    story.findings.extend(refutations(all));
    sweeps::add_all(outcomes, &mut story)?;
    Ok(story)
}

fn learned(cell: &CellFindings) -> Result<String, Error> {
    Ok(format!(
        "On {} at m = {}, the best-fitting member {}",
        population(cell),
        cell.plan.m,
        learning(cell)?
    ))
}

fn refutations(all: &Findings) -> Option<String> {
    let refuted = all.refuted().map(|(_, row)| claim_name(row)).unique().join("; ");
    (!refuted.is_empty()).then(|| format!("Refuted as printed: {refuted}."))
}

/// What the paper's main bound says along a line of sizes.
fn theorem_7(line: &[CellFindings]) -> Result<String, Error> {
    let last = &line[line.len() - 1];
    let theorem = judgement(last, "thm7", Form::Printed)?;
    let is_informative = |cell: &&CellFindings| {
        let risk = judgement(cell, "thm7", Form::Printed).ok().and_then(|row| cell.risk_bound(row));
        risk.is_some_and(RiskBound::is_informative)
    };
    let there = format!("Theorem 7 gives Ψ ≤ {}", at_most(upper_end(last, "thm7", Form::Printed)?));

    Ok(match (line.iter().find(is_informative), theorem.guarantee, theorem.guarantee_from_m) {
        (Some(first), ..) => {
            format!(
                "{there}, and of the sizes tried it is first informative at m = {}.",
                first.plan.m
            )
        }
        (None, Guarantee::Proved, _) => format!("{there}, which is not informative."),
        (None, _, Some(m)) => format!(
            "{there}, which is vacuous. It is projected to fall below 1 by about m = {}.",
            brief(m)
        ),
        (None, _, None) => format!(
            "{there}, which is vacuous and projected to stay so: β is still at least {}.",
            brief(value(last, names::BETA)?)
        ),
    })
}

fn over_sizes(caption: String, line: &[CellFindings]) -> Result<Table, Error> {
    let header = header([
        "m",
        "loss on unseen rows",
        "quantile of Ψ",
        "Theorem 7",
        "best guarantee",
        "informative in",
    ]);

    let row = |cell: &CellFindings| {
        let [guarantee, informative] = best_guarantee(cell);
        Ok::<_, Error>(vec![
            cell.plan.m.to_string(),
            in_words(cell, names::RISK_UNSEEN)?,
            quantile(cell),
            at_most(upper_end(cell, "thm7", Form::Printed)?),
            guarantee,
            informative,
        ])
    };
    Ok(Table { caption, header, rows: line.iter().map(row).try_collect()? })
}

fn comparison(cell: &CellFindings) -> Result<Vec<String>, Error> {
    let [guarantee, _] = best_guarantee(cell);
    Ok(vec![
        cell.plan.m.to_string(),
        loss(cell)?,
        in_words(cell, names::RISK_UNSEEN)?,
        constant_risk(cell)?,
        error_rate(cell),
        quantile(cell),
        at_most(upper_end(cell, "thm7", Form::Printed)?),
        guarantee,
    ])
}
