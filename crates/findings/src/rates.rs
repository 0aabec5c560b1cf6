//! `rates.csv`: how fast each quantity falls with m.

use stabilab_estimator::{Basis, Estimate, Group, Quantity, names};

use crate::cell_table::over_lines;
use crate::slope::{Shortfall, Slope, fit, standard_error};
use crate::{CellFindings, CsvTable, Findings, csv_row};

/// The a of quantity ∝ mᵃ, over the cells of one line.
pub struct Rate {
    /// The quantity.
    pub quantity: &'static Quantity,
    /// What the fitted values are.
    pub basis: Basis,
    /// a.
    pub exponent: Option<f64>,
    /// Its 95 % interval.
    pub interval: Option<(f64, f64)>,
    /// The exponent of a proved upper bound over the same sizes, and which bound.
    pub theory: Option<(f64, &'static str)>,
    /// Why a number is missing.
    pub note: &'static str,
}

/// The exponent of a value that is known in each cell, if it is positive in all.
fn exponent_of(line: &[CellFindings], value: impl Fn(&CellFindings) -> Option<f64>) -> Option<f64> {
    let point = |cell: &CellFindings| {
        Some((cell.plan.m as f64, value(cell).filter(|&value| value > 0.0)?, 0.0))
    };
    let points: Vec<_> = line.iter().map(point).collect::<Option<_>>()?;
    // Rounding keeps a rate of −1 from printing as −0.9999999999999999.
    (points.len() > 1).then(|| (fit(&points).0 * 1e9).round() / 1e9)
}

/// The fastest fall that is proved of a quantity.
fn theory(line: &[CellFindings], quantity: &Quantity) -> Option<(f64, &'static str)> {
    let proved = quantity.bounded_by.and_then(|(name, source)| {
        Some((exponent_of(line, |cell| cell.plan.constants.get(name))?, source))
    });

    let ball = || {
        let radius = |cell: &CellFindings| cell.plan.constants.get("ball_radius");
        let is_lipschitz =
            quantity.name == names::RADEMACHER_H || line[0].plan.constants.get(names::MU).is_some();
        let exponent = exponent_of(line, |cell| Some(radius(cell)? / (cell.plan.m as f64).sqrt()));
        Some((exponent.filter(|_| is_lipschitz)?, "a fixed ball"))
    };

    let bags = || {
        let bound = |cell: &CellFindings| {
            Some(cell.judgements.iter().find(|row| row.claim == "bagging-rademacher")?.bound?.high)
        };
        Some((exponent_of(line, bound)?, "bagging-rademacher"))
    };

    let candidates = match quantity.name {
        names::GAP_SUP | names::GAP_ERM | names::RADEMACHER => [proved, ball(), bags()],
        names::RADEMACHER_H => [proved, ball(), None],
        _ => [proved, None, None],
    };
    candidates.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The rate of each quantity, over cells that differ only in m.
pub fn rates(line: &[CellFindings]) -> Vec<Rate> {
    let rate = |first: &Estimate| {
        let rows =
            || line.iter().filter_map(|cell| Some((cell, cell.estimate(first.quantity.name)?)));
        let point = |(cell, row): (&CellFindings, &Estimate)| {
            let error = match row.basis {
                Basis::Witness => f64::NAN,
                _ => standard_error(row.margin()?),
            };
            Some((cell.plan.m as f64, row.estimate?, error))
        };
        let Slope { exponent, interval, note } = Slope::of(&rows().map(point).collect::<Vec<_>>());
        let inexact = rows()
            .map(|(_, row)| row.basis)
            .find(|basis| matches!(basis, Basis::Witness | Basis::Bracket | Basis::BestFound));
        Rate {
            quantity: first.quantity,
            basis: inexact.unwrap_or(first.basis),
            exponent,
            interval,
            theory: theory(line, first.quantity),
            note: match note {
                Some(Shortfall::OnePoint) => "it takes two sample sizes",
                Some(Shortfall::Infinite) => "infinite at some m",
                Some(Shortfall::NearZero) => "not well clear of 0 at every m",
                Some(Shortfall::TwoPoints) => "an interval takes three sample sizes",
                None => "",
            },
        }
    };

    line[0]
        .estimates
        .iter()
        .filter(|row| row.quantity.group != Group::Qualifier)
        .map(rate)
        .collect()
}

csv_row! {
    struct RateRow {
        quantity: &'static str,
        exponent: Option<f64>,
        ci_low: Option<f64>,
        ci_high: Option<f64>,
        theory: Option<f64>,
        theory_from: Option<&'static str>,
        basis: &'static str,
        m_least: usize,
        m_most: usize,
        sizes: usize,
        note: &'static str,
    }
}

impl RateRow {
    fn new(line: &[CellFindings], rate: &Rate) -> Self {
        let (ci_low, ci_high) = rate.interval.unzip();
        let (theory, theory_from) = rate.theory.unzip();
        Self {
            quantity: rate.quantity.name,
            exponent: rate.exponent,
            ci_low,
            ci_high,
            theory,
            theory_from,
            basis: rate.basis.name(),
            m_least: line[0].plan.m,
            m_most: line[line.len() - 1].plan.m,
            sizes: line.len(),
            note: rate.note,
        }
    }
}

/// `rates.csv`.
pub(crate) fn table(findings: &Findings) -> CsvTable {
    let rows = findings.lines().into_iter().flat_map(|line| {
        rates(line).into_iter().map(move |rate| (&line[0].plan, RateRow::new(line, &rate)))
    });
    over_lines(&findings.swept_keys, rows)
}
