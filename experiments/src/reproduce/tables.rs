//! The tables of an experiment: those of its studies, one below the other.

use itertools::Itertools;
use stabilab_findings::CsvTable;
use stabilab_store::Output;
use stabilab_study::Error;

use crate::experiment::Outcome;

pub(super) const FILES: [Output<'_>; 8] = [
    Output::SUMMARY,
    Output::CLAIMS,
    Output::CELLS,
    Output::RATES,
    Output::SLACK,
    Output::FREE_CONSTANTS,
    Output::RANKING,
    super::searches::TABLE,
];

/// Each has every key that a study sweeps, and ends with the column `study`.
pub(super) fn joined(outcomes: &[Outcome]) -> Result<Vec<(Output<'static>, CsvTable)>, Error> {
    let swept = outcomes.iter().flat_map(|outcome| &outcome.findings.swept_keys).collect_vec();
    let mut tables = Vec::new();
    for file in FILES {
        let mut parts = Vec::new();
        for outcome in outcomes {
            if let Some(path) = file.written(&outcome.folder) {
                parts.push((outcome.findings.study.name.as_str(), CsvTable::read(&path)?));
            }
        }
        let place =
            |column: &&String| (!["cell", "m"].contains(&column.as_str()), !swept.contains(column));
        let columns = parts.iter().flat_map(|(_, part)| &part.columns).unique();
        let columns = columns.sorted_by_key(place).map(String::as_str).collect_vec();
        let mut table = CsvTable::new(columns.iter().copied().chain(["study"]));
        for (name, part) in &parts {
            for row in &part.rows {
                table.push(columns.iter().map(|column| part.field(row, column)).chain([*name]));
            }
        }
        tables.extend((!parts.is_empty()).then_some((file, table)));
    }
    Ok(tables)
}
