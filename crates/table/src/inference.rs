//! A reading of a column that is plainly right, though its cells do not say so. `as_is` undoes any.

use itertools::Itertools;
use toml::Value;

use crate::codes::Tally;
use crate::grid::Grid;
use crate::report::{counted, listed, quoted};
use crate::{Column, TableOptions};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inference {
    pub column: usize,
    pub what: Inferred,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Inferred {
    /// This number means that a cell is missing.
    Code(Tally),
    /// The target can be read off it.
    Copy,
    /// Its numbers only name the rows.
    Identifier,
    /// Its numbers have leading zeros, and name classes.
    Classes,
    /// Its numbers differ by rounding alone.
    Constant,
    /// Texts such as this one are those without the dot.
    Dotted(String),
}

impl Inference {
    /// To follow "Left out COLUMN:".
    pub fn reason_to_leave_out(&self, grid: &Grid, options: &TableOptions) -> Option<String> {
        let reason = match self.what {
            Inferred::Copy => "the target can be read off it",
            Inferred::Identifier => {
                "it is an identifier, as nearly every row has a whole number of its own"
            }
            Inferred::Constant => "it is constant, up to rounding",
            _ => return None,
        };
        Some(format!("{reason}; to use it, set {}", undoing(grid, [self.column], options)))
    }
}

/// A notice for each inference that leaves its column in use.
pub(crate) fn notices(all: &[Inference], grid: &Grid, options: &TableOptions) -> Vec<String> {
    let mut notices = Vec::from_iter(notice_of_codes(all, grid, options));
    for Inference { column, what } in all {
        let name = quoted(&grid.name(*column));
        let undo = undoing(grid, [*column], options);
        notices.push(match what {
            Inferred::Classes => format!(
                "Took the numbers of {name} for codes, as they have leading zeros. If they are amounts, set {undo}."
            ),
            Inferred::Dotted(text) => format!(
                "Took classes such as {} in {name} for those without the dot. If they differ, set {undo}.",
                quoted(text)
            ),
            Inferred::Constant if options.features.is_some() => format!(
                "Took {name} for constant, as its numbers differ by rounding alone. If they mean more, set {undo}."
            ),
            _ => continue,
        });
    }
    notices
}

fn notice_of_codes(all: &[Inference], grid: &Grid, options: &TableOptions) -> Option<String> {
    let codes = codes(all).collect_vec();
    let columns = codes.iter().map(|&(column, _)| column).unique().collect_vec();
    (!codes.is_empty()).then(|| {
        format!(
            "Took {} for a missing value. If it is a true one, set {}.",
            describe_codes(&codes, grid),
            undoing(grid, columns, options)
        )
    })
}

/// Each code among these inferences, with its column.
pub(crate) fn codes(all: &[Inference]) -> impl Iterator<Item = (usize, Tally)> {
    all.iter().filter_map(|inference| match inference.what {
        Inferred::Code(code) => Some((inference.column, code)),
        _ => None,
    })
}

/// Such as `-200 in 10 cells of "level"`.
pub(crate) fn describe_codes(codes: &[(usize, Tally)], grid: &Grid) -> String {
    let numbers = codes.iter().map(|(_, code)| code.value.to_string()).unique().join(" or ");
    let cells = codes.iter().map(|(_, code)| code.count).sum();
    let names = codes.iter().map(|&(column, _)| grid.name(column)).unique().collect_vec();
    format!("{numbers} in {} of {}", counted(cells, "cell"), listed(&names))
}

/// The setting that rules out any inference about these columns.
pub(crate) fn undoing(
    grid: &Grid,
    columns: impl IntoIterator<Item = usize>,
    options: &TableOptions,
) -> String {
    adding(grid, "as_is", &options.as_is, columns)
}

/// The setting of a key that lists columns: those that it has, and these.
pub(crate) fn adding(
    grid: &Grid,
    key: &str,
    listed: &[Column],
    columns: impl IntoIterator<Item = usize>,
) -> String {
    let added = columns.into_iter().unique().map(|column| grid.directory.naming(column));
    let value = |column: Column| match column {
        Column::Name(name) => Value::from(name),
        Column::Number(number) => Value::from(number as i64),
    };
    grid.say.setting(key, listed.iter().cloned().chain(added).map(value).collect_vec())
}
