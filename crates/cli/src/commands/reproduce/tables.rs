//! The tables of an experiment: those of its studies, one below the other.

use itertools::Itertools;
use stabilab_report::Table;
use stabilab_study::Error;

use crate::Outcome;

const FILES: [&str; 5] =
    ["summary.csv", "claims.csv", "rates.csv", "slack.csv", super::hunts::TABLE];

/// Each has every key that a study sweeps, and ends with the column `study`.
pub(super) fn joined(outcomes: &[Outcome]) -> Result<Vec<(&'static str, Table)>, Error> {
    let swept = outcomes.iter().flat_map(|outcome| &outcome.findings.swept_keys).collect_vec();
    let mut tables = Vec::new();
    for file in FILES {
        let mut parts = Vec::new();
        for outcome in outcomes {
            let path = outcome.folder.join(file);
            if path.exists() {
                parts.push((outcome.study.name.as_str(), Table::read(&path)?));
            }
        }
        let place =
            |column: &&String| (!["cell", "m"].contains(&column.as_str()), !swept.contains(column));
        let columns = parts.iter().flat_map(|(_, part)| &part.columns).unique();
        let columns = columns.sorted_by_key(place).map(String::as_str).collect_vec();
        let mut table = Table::new(columns.iter().copied().chain(["study"]));
        for (name, part) in &parts {
            for row in &part.rows {
                table.push(columns.iter().map(|column| part.field(row, column)).chain([*name]));
            }
        }
        tables.extend((!parts.is_empty()).then_some((file, table)));
    }
    Ok(tables)
}
