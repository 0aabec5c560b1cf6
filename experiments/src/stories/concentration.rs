//! The steps of the proofs, one by one.

use itertools::Itertools;
use stabilab_bounds::{Form, Verdict};
use stabilab_estimator::names;
use stabilab_report::{at_most, brief, claim_name, tally};
use stabilab_study::Error;

use super::parts::value;
use crate::experiment::{Outcomes, Story, needed};

const STEPS: [&str; 9] = [
    "gap-sensitivity",
    "lemma13",
    "lemma8",
    "lemma9",
    "lemma16",
    "prop18",
    "lemma14",
    "lemma15",
    "thm6",
];

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let rows = outcomes.cells().flat_map(|cell| &cell.judgements).collect_vec();
    let mut holding = Vec::new();
    let mut others = Vec::new();
    for (step, form) in STEPS.into_iter().cartesian_product([Form::Printed, Form::Corrected]) {
        let own =
            rows.iter().copied().filter(|row| row.claim == step && row.form == form).collect_vec();
        let Some(name) = own.first().map(|row| claim_name(row)) else { continue };
        if own.iter().all(|row| row.verdict == Verdict::Holds) {
            holding.push(name);
        } else {
            others.push(format!("{name} ({})", tally(own)));
        }
    }
    let mut verdicts = format!(
        "Of {} steps, {} hold at every sample size on this population.",
        holding.len() + others.len(),
        holding.len()
    );
    if !others.is_empty() {
        verdicts += &format!(" The others are: {}.", others.join("; "));
    }

    let cell = outcomes.of("concentration")?.last();
    let allowed =
        needed(cell.plan.constants.get(names::GAP_SENSITIVITY_PROVED), "proved sensitivity")?;
    let mut findings = vec![verdicts];
    findings.extend(
        (!holding.is_empty()).then(|| format!("Those that hold are: {}.", holding.join("; "))),
    );
    findings.push(format!(
        "The proof of Theorem 7 allows one replaced point to move the gap by 1/m + 2β, which is {} at m = {}. The most that one was found to move it is {}.",
        at_most(allowed),
        cell.plan.m,
        brief(value(cell, names::GAP_SENSITIVITY)?),
    ));
    Ok(Story { findings, ..Story::default() })
}
