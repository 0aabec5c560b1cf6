//! The tables that a paper would print.

use std::iter::once;

use itertools::Itertools;
use stabilab_bounds::Guarantee;
use stabilab_estimator::{Group, names};
use stabilab_findings::{CellFindings, Findings, Ranked, rates};

use crate::markup::{Row, Table};
use crate::words::{
    at_most, bound_range, brief, claim_name, estimate, exponent, hundredths, ranged, setting,
};
use crate::{informative_samples, ratio_in_words, subject_in_words, tightest_guarantee};

/// The stem of each table's files, and what makes it.
#[allow(clippy::type_complexity)]
pub(super) const TABLES: [(&str, fn(&[&Findings]) -> Table); 5] = [
    ("guarantees", guarantees),
    ("estimates", estimates),
    ("verdicts", verdicts),
    ("exponents", exponents),
    ("ranking", ranking),
];

/// The rows of each setting of each study, under a heading wherever there is more than one.
fn table(
    studies: &[&Findings],
    note: &'static str,
    header: &[&str],
    rows_of: impl Fn(&[CellFindings]) -> Vec<Vec<String>>,
) -> Table {
    let mut rows = Vec::new();
    for findings in studies {
        for line in findings.lines() {
            let own = rows_of(line);
            let study = (studies.len() > 1).then(|| findings.study.name.clone());
            let partial = (!findings.is_complete()).then(|| "partial results".to_owned());
            let parts = study.into_iter().chain([setting(findings, &line[0])]).chain(partial);
            let heading = parts.filter(|part| !part.is_empty()).join(": ");
            rows.extend((!heading.is_empty() && !own.is_empty()).then_some(Row::Heading(heading)));
            rows.extend(own.into_iter().map(Row::Fields));
        }
    }

    let header = header.iter().map(|&name| name.to_owned()).collect();
    Table { note: note.to_owned(), header, rows }
}

fn guarantees(studies: &[&Findings]) -> Table {
    let note = "Unseen is the risk of the empirical minimiser on the rows outside its sample, Risk that on all rows, \
                and Constant that of the best constant. Quantile is the measured 1 − δ quantile of the gap Ψ, and Gap bound the \
                least proved bound on it. Informative in gives the samples whose own training risk plus that bound is below \
                the constant's risk. Intervals are at 95 %.";
    let is_true = studies.iter().all(|findings| findings.risk_name() == "true risk");

    let header = [
        "m",
        "Unseen",
        if is_true { "Risk" } else { "Risk on the table" },
        "Constant",
        "Quantile",
        "Gap bound",
        "By",
        "Informative in",
    ];

    let row = |cell: &CellFindings| {
        let (bound, row) = tightest_guarantee(cell)?;
        let quantile = cell.tail.as_ref().and_then(|tail| tail.quantile);
        let informative = match cell.risk_bound(row) {
            _ if row.guarantee != Guarantee::Proved => "none".to_owned(),
            Some(risk) => informative_samples(cell, risk),
            None => "not measured".to_owned(),
        };
        Some(vec![
            cell.plan.m.to_string(),
            cell.unseen_risk().map_or(String::new(), estimate),
            cell.estimate(names::RISK_ERM).map_or(String::new(), estimate),
            cell.plan.constants.get(names::CONSTANT_RISK).map_or(String::new(), brief),
            quantile.map_or(String::new(), ranged),
            at_most(bound),
            claim_name(row),
            informative,
        ])
    };

    table(studies, note, &header, |line| line.iter().filter_map(row).collect())
}

fn estimates(studies: &[&Findings]) -> Table {
    let note = "a ± b is a mean with its 95 % interval. a … b is a bracket or, for a worst case, the range from \
                the worst found to what is proved.";
    table(studies, note, &["Quantity", "m", "Estimate"], |line| {
        let shown = line[0].estimates.iter().filter(|row| row.quantity.group != Group::Qualifier);
        let over_m = shown.flat_map(|first| {
            line.iter().enumerate().filter_map(|(index, cell)| {
                let name = if index == 0 { line[0].symbol(first.quantity) } else { "" };
                let value = estimate(cell.estimate(first.quantity.name)?);
                Some(vec![name.to_owned(), cell.plan.m.to_string(), value])
            })
        });
        over_m.collect()
    })
}

fn verdicts(studies: &[&Findings]) -> Table {
    let note = "Each claim at the largest m. For a tail claim, what is measured is the quantile. A bound runs over \
                all that its inputs allow, and of a proved bound only the upper end is a guarantee.";
    table(studies, note, &["Claim", "m", "Measured", "Bound", "Verdict", "Evidence"], |line| {
        let cell = &line[line.len() - 1];
        let rows = cell.judgements.iter().map(|row| {
            vec![
                claim_name(row),
                cell.plan.m.to_string(),
                row.measured.map_or(String::new(), brief),
                row.bound.map_or(String::new(), bound_range),
                row.verdict.name().to_owned(),
                row.grounds.map_or("", |grounds| grounds.name()).to_owned(),
            ]
        });
        rows.collect()
    })
}

fn exponents(studies: &[&Findings]) -> Table {
    let note = "The fitted a of quantity = c m^a, with its 95 % interval, beside that of the fastest-falling proved \
                bound. A fit to witnesses describes the worst cases found, which are lower bounds.";
    table(studies, note, &["Quantity", "Exponent", "Fitted to", "Proved"], |line| {
        let fitted = rates(line).into_iter().filter(|rate| rate.exponent.is_some());
        let rows = fitted.map(|rate| {
            let theory = rate.theory.map_or(String::new(), |(theory, _)| hundredths(theory));
            let fields = [exponent(&rate), rate.basis.name().to_owned(), theory];
            once(line[0].symbol(rate.quantity).to_owned()).chain(fields).collect()
        });
        rows.collect()
    })
}

fn ranking(studies: &[&Findings]) -> Table {
    let note = "Each bound as its ratio to what it bounds, with a 95 % interval. Brackets are at their high ends, worst \
                cases at their proofs, and a bound that changes with the sample at its mean.";
    table(studies, note, &["m", "On the", "Truth", "Bound", "Ratio", "From one sample"], |line| {
        let row = |cell: &CellFindings, ranked: &Ranked| {
            vec![
                cell.plan.m.to_string(),
                subject_in_words(ranked.standing.bounded).to_owned(),
                ranged(ranked.truth),
                claim_name(cell.judgement_of(ranked)),
                ratio_in_words(ranked),
                if ranked.standing.is_from_one_sample { "yes" } else { "no" }.to_owned(),
            ]
        };
        let cells = line.iter().filter(|cell| cell.is_on_the_atlas());
        cells.flat_map(|cell| cell.ranking.iter().map(move |ranked| row(cell, ranked))).collect()
    })
}
