//! What a sweep of one setting shows. Learning is judged on unseen rows.

use itertools::Itertools;
use stabilab_estimator::names;
use stabilab_findings::{CellFindings, Findings, RiskBound};
use stabilab_report::{setting, tightest_guarantee};
use stabilab_study::Error;

use super::parts::{
    best_guarantee, change, constant_risk, error_rate, in_words, is_lower, loss, population, value,
};
use crate::experiment::{Outcomes, Story, Table, header};

/// Adds each study that does not have the experiment's name, and so is a sweep.
pub(super) fn add_all(outcomes: &Outcomes, story: &mut Story) -> Result<(), Error> {
    let studies = outcomes.all.iter().map(|outcome| &outcome.findings);
    for sweep in studies.filter(|all| all.study.name != outcomes.experiment.name) {
        story.findings.push(from_end_to_end(sweep)?);
        story.findings.extend(price(sweep)?);
        let first = &sweep.cells[0];
        let caption = format!(
            "On {}, at m = {}, under the {} loss.",
            population(first),
            first.plan.m,
            loss(first)?
        );
        story.tables.push(table(caption, sweep, sweep.cells.iter())?);
    }
    Ok(())
}

/// Some cells of a study, one to a row.
pub(super) fn table<'a>(
    caption: String,
    all: &Findings,
    cells: impl Iterator<Item = &'a CellFindings>,
) -> Result<Table, Error> {
    let header = header([
        "setting",
        "loss on unseen rows",
        "best constant",
        "true risk",
        "error rate",
        "mean Ψ",
        "best guarantee",
        "informative in",
    ]);

    let row = |cell: &CellFindings| {
        let [guarantee, informative] = best_guarantee(cell);
        Ok::<_, Error>(vec![
            setting(all, cell),
            in_words(cell, names::RISK_UNSEEN)?,
            constant_risk(cell)?,
            in_words(cell, names::RISK_ERM)?,
            error_rate(cell),
            in_words(cell, names::GAP_SUP)?,
            guarantee,
            informative,
        ])
    };
    Ok(Table { caption, header, rows: cells.map(row).try_collect()? })
}

fn from_end_to_end(sweep: &Findings) -> Result<String, Error> {
    let first = &sweep.cells[0];
    let last = &sweep.cells[sweep.cells.len() - 1];
    let mut sentence = format!(
        "From {} to {}, the loss on unseen rows {}, and the mean gap {}.",
        setting(sweep, first),
        setting(sweep, last),
        change(names::RISK_UNSEEN, first, last)?,
        change(names::GAP_SUP, first, last)?,
    );

    if is_lower(names::RISK_ERM, last, first) && !is_lower(names::RISK_UNSEEN, last, first) {
        sentence += &format!(
            " The true risk {}, but only on the sample's own rows: that gain is memorisation.",
            change(names::RISK_ERM, first, last)?
        );
    }
    Ok(sentence)
}

/// The best learner with an informative guarantee, if a setting without one surely learns better.
fn price(sweep: &Findings) -> Result<Option<String>, Error> {
    let best = |is_guaranteed: bool| {
        let cells = sweep.cells.iter().filter(|cell| is_informative(cell) == is_guaranteed);
        let risks = cells.filter_map(|cell| Some((value(cell, names::RISK_UNSEEN).ok()?, cell)));
        risks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cell)| cell)
    };
    let pair = best(true).zip(best(false));

    let Some((bound, free)) =
        pair.filter(|(bound, free)| is_lower(names::RISK_UNSEEN, free, bound))
    else {
        return Ok(None);
    };

    Ok(Some(format!(
        "A guarantee has a price here. The best setting whose guarantee is typically informative, {}, loses {} on unseen rows; {} loses {}.",
        setting(sweep, bound),
        in_words(bound, names::RISK_UNSEEN)?,
        setting(sweep, free),
        in_words(free, names::RISK_UNSEEN)?,
    )))
}

fn is_informative(cell: &CellFindings) -> bool {
    let risk = tightest_guarantee(cell).and_then(|(_, row)| cell.risk_bound(row));
    risk.is_some_and(RiskBound::is_informative)
}
