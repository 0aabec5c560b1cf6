//! `ranking.csv`.

use crate::cell_table::{header, leading};
use crate::{CellFindings, CsvRow, CsvTable, Findings, Ranked, csv_row, subject_name};

csv_row! {
    struct RankingRow {
        about: &'static str,
        rank: usize,
        claim: String,
        form: &'static str,
        theory: &'static str,
        one_sample: bool,
        bound: f64,
        bound_low: f64,
        bound_high: f64,
        truth: f64,
        truth_low: f64,
        truth_high: f64,
        ratio: Option<f64>,
        ratio_low: Option<f64>,
        ratio_high: Option<f64>,
        verdict: &'static str,
        partial: bool,
    }
}

impl RankingRow {
    fn new(cell: &CellFindings, ranked: &Ranked) -> Self {
        let Ranked { standing, rank, truth, .. } = *ranked;
        let judged = cell.judgement_of(ranked);
        let ratio = ranked.ratio();
        Self {
            about: subject_name(standing.bounded),
            rank,
            claim: judged.claim.clone(),
            form: judged.form.name(),
            theory: ranked.theory(),
            one_sample: standing.is_from_one_sample,
            bound: standing.value,
            bound_low: standing.interval.low,
            bound_high: standing.interval.high,
            truth: truth.value,
            truth_low: truth.low,
            truth_high: truth.high,
            ratio: ratio.map(|ratio| ratio.value),
            ratio_low: ratio.map(|ratio| ratio.low),
            ratio_high: ratio.map(|ratio| ratio.high),
            verdict: judged.verdict.name(),
            partial: !cell.complete,
        }
    }
}

/// `None` if no cell has a bound on its gap.
pub(crate) fn table(findings: &Findings) -> Option<CsvTable> {
    let mut table = CsvTable::new(header(&findings.swept_keys, RankingRow::COLUMNS));
    for cell in &findings.cells {
        for ranked in &cell.ranking {
            table.push(leading(&cell.plan).chain(RankingRow::new(cell, ranked).fields()));
        }
    }
    (!table.rows.is_empty()).then_some(table)
}
