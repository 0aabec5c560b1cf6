//! Each experiment's finding, worked out from what its studies measured.

pub(crate) mod families;
pub(crate) mod lecture;
pub(crate) mod sets;
pub(crate) mod statements;
pub(crate) mod theorems;

use stabilab_bounds::{Form, Judgement};
use stabilab_cli::Outcome;
use stabilab_report::{Point, Table};
use stabilab_study::{CellFindings, Error};

/// A story needs what its studies are written to measure; a test runs every one.
fn needed<T>(value: Option<T>, what: &str) -> Result<T, Error> {
    value.ok_or_else(|| Error::Failed(format!("the experiment's studies gave no {what}")))
}

/// A study's last cell, which has its largest m.
fn last(outcome: &Outcome) -> Result<&CellFindings, Error> {
    needed(outcome.findings.cells.last(), "cell")
}

fn judgement<'a>(cell: &'a CellFindings, claim: &str, form: Form) -> Result<&'a Judgement, Error> {
    needed(cell.judgements.iter().find(|row| row.claim == claim && row.form == form), claim)
}

fn value(cell: &CellFindings, quantity: &str) -> Result<f64, Error> {
    needed(cell.estimate(quantity).and_then(|row| row.estimate), quantity)
}

/// A quantity in words, with its uncertainty.
fn told(cell: &CellFindings, quantity: &str) -> Result<String, Error> {
    needed(cell.estimate(quantity), quantity).map(stabilab_report::estimate)
}

/// A mean within its 95 % interval, or a worst case from its witness to its proof.
fn point(x: f64, cell: &CellFindings, quantity: &str) -> Option<Point> {
    let row = cell.estimate(quantity)?;
    let (low, high) = row.interval.or(row.estimate.zip(row.upper))?;
    Some(Point::new(x, row.estimate?).within(low, high))
}

fn number(table: &Table, row: &[String], column: &str) -> Option<f64> {
    table.field(row, column).parse().ok()
}
