//! The kept rows before any scaling, for a learner that does its own.

use crate::Structure;

/// What a table's population was made from, row for row.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Given {
    /// The place of each kept row among the table's rows, counted from 0.
    pub rows: Vec<usize>,
    /// The line of the file, or the row of the sheet, on which each kept row starts.
    pub lines: Vec<usize>,
    /// The place of each of the report's `features` among the table's columns, counted from 0.
    pub columns: Vec<usize>,
    /// The features, row after row: encoded, but not scaled and without the added constant. A
    /// missing cell is filled in, or under `Missing::Keep` is NaN.
    pub features: Vec<f64>,
    /// The target: a number as written, or the place of a text in `texts`.
    pub targets: Vec<f64>,
    /// Whether the population's labels say if a row is of the positive class. Otherwise they are amounts.
    pub has_classes: bool,
    /// The target's different texts; empty if it is not text.
    pub texts: Vec<String>,
    /// For each of the table's columns, the numbers that stand for a missing cell there.
    pub codes: Vec<Vec<f64>>,
    /// How the rows belong together, if a [`Search`](crate::Search) asked for that.
    pub structure: Option<Structure>,
}
