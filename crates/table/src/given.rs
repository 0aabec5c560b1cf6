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
    /// What those are taken for.
    pub reading: Reading,
    /// The target's different texts; empty if it is not text.
    pub texts: Vec<String>,
    /// For each of the table's columns, the numbers that stand for a missing cell there.
    pub codes: Vec<Vec<f64>>,
    /// How the rows belong together, if a [`Search`](crate::Search) asked for that.
    pub structure: Option<Structure>,
}

/// A target as classes, or as amounts in its own units.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The name of each class, or none for amounts. Of two, the second is the positive one.
    pub classes: Vec<String>,
    /// For each row, the place of its class among those, or its amount.
    pub labels: Vec<f64>,
    /// Each row's label as the file has it.
    pub texts: Vec<String>,
    /// How to ask for another reading, if one is likely too.
    pub remark: Option<String>,
}
