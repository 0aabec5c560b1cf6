//! Several families on a real table.

use itertools::Itertools;
use stabilab_estimator::names;
use stabilab_findings::CellFindings;
use stabilab_report::setting;
use stabilab_study::Error;

use super::parts::{best_guarantee, in_words, is_lower, learning, loss, value};
use super::sweeps;
use crate::experiment::{Outcomes, Story, needed};

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let outcome = outcomes.of("penguins")?;
    let all = &outcome.findings;
    let rows = all.data[0].rows;
    let at = |m: usize| all.cells.iter().filter(move |cell| cell.plan.m == m);

    // A larger sample repeats many rows, and says little of other penguins.
    let sizes = all.cells.iter().map(|cell| cell.plan.m);
    let small = needed(sizes.filter(|m| 4 * m <= rows).max(), "small sample")?;
    let large = outcome.last().plan.m;

    let least = |quantity: &str| {
        let values: Vec<_> =
            at(small).map(|cell| value(cell, quantity).map(|value| (value, cell))).try_collect()?;
        needed(values.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)), "learner")
            .map(|(_, cell)| cell)
    };
    let best = least(names::RISK_UNSEEN)?;
    let beaten = at(small).filter(|other| is_lower(names::RISK_UNSEEN, best, other)).count();
    let mut finding = format!(
        "At m = {small}, one learner ({}) {} That loss is clearly below those of {beaten} of the {} others.",
        setting(all, best),
        learning(best)?,
        at(small).count() - 1,
    );
    let surest = least(names::ERROR_RATE)?;
    if is_lower(names::ERROR_RATE, surest, best) {
        finding += &format!(
            " But another ({}) errs at only {}.",
            setting(all, surest),
            in_words(surest, names::ERROR_RATE)?
        );
    }

    let [guarantee, informative] = best_guarantee(best);
    let findings = vec![
        finding,
        format!(
            "The first learner's best guarantee ({guarantee}) is informative in {informative}."
        ),
        format!(
            "The table has {rows} rows. A sample of {large} repeats most of them, so its true risk and its \
             guarantees are about the table, and not about other penguins."
        ),
    ];
    let table = |m: usize, first: &CellFindings| {
        sweeps::table(format!("At m = {m}, under the {} loss.", loss(first)?), all, at(m))
    };
    Ok(Story {
        findings,
        tables: vec![table(small, best)?, table(large, best)?],
        ..Story::default()
    })
}
