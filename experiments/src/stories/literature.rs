//! Well-known results, stated as a user would state them.

use itertools::Itertools;
use stabilab_bounds::{Claim, Form, Verdict};
use stabilab_report::{bound_range, brief, setting, tally};
use stabilab_study::Error;

use crate::experiment::{Outcomes, Story, Table, header};

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let all = &outcomes.of("literature")?.findings;
    let rows = all.cells.iter().flat_map(|cell| cell.judgements.iter().map(move |row| (cell, row)));
    let rows = rows
        .filter(|(_, row)| row.form == Form::User && row.verdict != Verdict::NotApplicable)
        .collect_vec();

    let findings = vec![format!(
        "{} results are checked on nearest neighbours and decision stumps. Where they apply, their verdicts are: {}. Sampling cannot prove an equality, so tight is the best that one can get.",
        all.study.own_claims().count(),
        tally(rows.iter().map(|(_, row)| *row))
    )];

    let row = |claim: &Claim| {
        let own = rows.iter().filter(|(_, row)| row.claim == claim.id).collect_vec();
        let sides = own.last().and_then(|(cell, row)| {
            let left = brief(row.measured?);
            let right = row.bound?;
            // Where the whole bound depends on the sample, the row has moved it to the left.
            let found = match right.as_point() {
                Some(0.0) => format!("left − right has the quantile {left}"),
                _ => format!("{left} against {}", bound_range(right)),
            };
            Some(format!("{found}, at m = {} ({})", cell.plan.m, setting(all, cell)))
        });
        let verdicts = tally(own.iter().map(|(_, row)| *row));
        vec![claim.id.clone(), claim.to_string(), verdicts, sides.unwrap_or_default()]
    };

    let table = Table {
        caption: "Each result, with its two sides in the last cell that it applies to.".to_owned(),
        header: header(["id", "claim", "verdicts", "sides"]),
        rows: all.study.own_claims().map(row).collect(),
    };
    Ok(Story { findings, tables: vec![table], ..Story::default() })
}
