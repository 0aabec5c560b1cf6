//! Settles the decimal mark of the file, and the order of day and month in each column.

use crate::error::{Result, line_at};
use crate::grid::Grid;
use crate::profile::{Evidence, Example, Kind, Profile};
use crate::report::quoted;
use crate::roles::Roles;
use crate::{TableError, TableOptions};

const POINT: usize = 0;
const COMMA: usize = 1;

pub(crate) fn settle(
    grid: &Grid,
    profiles: &[Profile],
    roles: &mut Roles,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<()> {
    let numeric = roles.fields_mut().filter(|field| field.kind == Kind::Number);
    let used: Vec<&Evidence> = numeric.map(|field| &profiles[field.column].decimal).collect();
    let decimal = match options.decimal {
        Some(mark) => usize::from(mark == ','),
        None => decimal_mark(grid, &used)?,
    };

    // The reading that is a thousand times the other is worth a word.
    let grouping = if decimal == POINT { ',' } else { '.' };
    let mut ambiguous = used.iter().filter_map(|column| column.ambiguous.as_ref());

    if let Some(cell) = ambiguous.find(|cell| cell.quoted.contains(grouping)) {
        notices.push(format!(
            "Read the mark in numbers like {} as setting apart thousands.",
            cell.quoted
        ));
    }

    for field in roles.fields_mut() {
        field.convention = match field.kind {
            Kind::Date => date_order(grid, &profiles[field.column].date_order, &field.name)?,
            _ => decimal,
        };
    }
    Ok(())
}

/// For each convention, the earliest cell that only it can read.
fn proofs<'a>(columns: &[&'a Evidence]) -> [Option<&'a Example>; 2] {
    [POINT, COMMA].map(|convention| {
        let examples = columns.iter().filter_map(|column| column.only[convention].as_ref());
        examples.min_by_key(|example| example.offset)
    })
}

/// Only the columns in use count: one that is ignored may hold lists such as "1,2".
fn decimal_mark(grid: &Grid, used: &[&Evidence]) -> Result<usize> {
    match proofs(used) {
        [Some(point), Some(comma)] => {
            let [decimal, ignore] = ["decimal", "ignore"].map(|key| grid.say.key(key));
            let fix = format!(
                "set {decimal} and correct the other numbers, or add their column to {ignore}"
            );
            Err(conflict(grid, [point, comma], "decimal mark", &fix))
        }
        [Some(_), None] => Ok(POINT),
        [None, Some(_)] => Ok(COMMA),
        [None, None] => {
            // Programs that separate with commas or spaces do not write 1.234 for 1234.
            let is_doubtful =
                |cell: &&Example| cell.quoted.contains(',') || !b", ".contains(&grid.separator);
            match used.iter().filter_map(|column| column.ambiguous.as_ref()).find(is_doubtful) {
                None => Ok(POINT),
                Some(cell) => {
                    let cause = format!(
                        "the mark in {} could set apart decimals or thousands",
                        cell.quoted
                    );
                    let fix = format!("set {}", grid.say.either("decimal", [".", ","]));
                    Err(TableError::new(cause, fix).at(grid.text, cell.offset))
                }
            }
        }
    }
}

fn date_order(grid: &Grid, evidence: &Evidence, name: &str) -> Result<usize> {
    let fix = format!(
        "write the dates as 2024-01-31, or add {} to {}",
        quoted(name),
        grid.say.key("ignore")
    );

    match (&evidence.only, &evidence.ambiguous) {
        ([Some(one), Some(other)], _) => {
            Err(conflict(grid, [one, other], "order of day and month", &fix))
        }
        ([None, None], Some(cell)) => {
            let cause = format!("{} could have the day or the month first", cell.quoted);
            Err(TableError::new(cause, fix).at(grid.text, cell.offset))
        }
        ([_, month_first], _) => Ok(month_first.is_some().into()),
    }
}

fn conflict(grid: &Grid, mut cells: [&Example; 2], what: &str, fix: &str) -> TableError {
    cells.sort_by_key(|cell| cell.offset);
    let [earlier, later] = cells;
    let line = line_at(grid.text, earlier.offset);
    let cause =
        format!("{} has another {what} than {} on line {line}", later.quoted, earlier.quoted);
    TableError::new(cause, fix).at(grid.text, later.offset)
}
