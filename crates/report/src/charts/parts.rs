//! What the figures of a study are made of.

use itertools::Itertools;
use stabilab_bounds::Judgement;
use stabilab_estimator::{Estimate, Group, Quantity, names};
use stabilab_findings::{CellFindings, Findings, Ranged};

use crate::{Axis, Figure, Mark, Point, Series, brief};

pub(super) const VACUOUS: &str = "1: vacuous above";

/// The cells that differ only in m.
pub(super) struct Line<'a> {
    pub(super) findings: &'a Findings,
    pub(super) cells: &'a [CellFindings],
    pub(super) suffix: String,
    /// Its swept values, or else its family.
    pub(super) setting: String,
}

impl Line<'_> {
    pub(super) fn last(&self) -> &CellFindings {
        &self.cells[self.cells.len() - 1]
    }

    pub(super) fn figure(&self, name: &str, title: &str, x: Axis, y: Axis) -> Figure {
        let colon = if self.setting.is_empty() { "" } else { ": " };
        Figure::new(
            format!("{name}{}", self.suffix),
            format!("{title}{colon}{}", self.setting),
            x,
            y,
        )
    }
}

pub(super) fn estimated(x: f64, row: &Estimate) -> Option<Point> {
    Ranged::of_estimate(row).map(|y| Point::ranged(x, y))
}

pub(super) fn bounded(x: f64, row: &Judgement) -> Option<Point> {
    Ranged::of_bound(row).map(|y| Point::ranged(x, y))
}

/// One quantity over some cells, each with its x.
pub(super) fn series(quantity: &Quantity, mark: Mark, cells: &[(f64, &CellFindings)]) -> Series {
    let points = cells.iter().filter_map(|&(x, cell)| estimated(x, cell.estimate(quantity.name)?));
    let symbol = cells.iter().map(|(_, cell)| cell.symbol(quantity)).all_equal_value();
    Series::new(symbol.unwrap_or("risk"), mark, points)
}

/// The quantities of a cell that are drawn.
pub(super) fn quantities(cell: &CellFindings) -> impl Iterator<Item = &'static Quantity> {
    // A holdout's `risk_erm` is on unseen rows already.
    let is_repeated =
        cell.plan.nature.scores_rows_left_out() && cell.estimate(names::RISK_ERM).is_some();
    let all = cell.estimates.iter().map(|row| row.quantity);
    all.filter(move |of| {
        of.group != Group::Qualifier && !(is_repeated && of.name == names::RISK_UNSEEN)
    })
}

/// Marks the risk of the best constant, if the cells share one.
pub(super) fn with_constant<'a>(
    figure: Figure,
    cells: impl IntoIterator<Item = &'a CellFindings>,
) -> Figure {
    let risks = cells.into_iter().map(|cell| cell.plan.constants.get(names::CONSTANT_RISK));
    let risk = risks.into_iter().all_equal_value().ok().flatten();
    risk.into_iter()
        .fold(figure, |figure, risk| figure.with_rule(risk, "risk of the best constant"))
}

/// The level of the cells' quantiles: a number only if they share it.
pub(super) fn level<'a>(cells: impl IntoIterator<Item = &'a CellFindings>) -> String {
    match cells.into_iter().map(|cell| cell.plan.settings.get(names::DELTA)).all_equal_value() {
        Ok(Some(delta)) if delta < 0.001 => format!("1 − {}", brief(delta)),
        Ok(Some(delta)) => brief(1.0 - delta),
        _ => "1 − δ".to_owned(),
    }
}
