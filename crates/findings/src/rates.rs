//! `rates.csv`: how fast each quantity falls with m.

use stabilab_estimator::statistics::student_quantile;
use stabilab_estimator::{Basis, Estimate, Group, Quantity, names};

use crate::cell_table::over_lines;
use crate::{CellFindings, CsvTable, Findings, csv_row};

const NORMAL_QUANTILE: f64 = 1.959964;
/// An estimate is fitted only if it is this many standard errors above 0. Nearer, it would pass
/// mostly when it happens to be high.
const CLEARANCE: f64 = 5.0;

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

/// The least-squares slope of ln y on ln m, and its 95 % margin. Each point is m, y and the standard
/// error of y. The margin is the wider of what those errors and what the residuals give.
fn fit(points: &[(f64, f64, f64)]) -> (f64, Option<f64>) {
    let count = points.len();
    let mean =
        |value: fn(&(f64, f64, f64)) -> f64| points.iter().map(value).sum::<f64>() / count as f64;
    let mean_x = mean(|point| point.0.ln());
    let mean_y = mean(|point| point.1.ln());
    let centred =
        || points.iter().map(|&(m, y, error)| (m.ln() - mean_x, y.ln() - mean_y, error / y));
    let spread: f64 = centred().map(|(x, ..)| x * x).sum();
    let slope = centred().map(|(x, y, _)| x * y).sum::<f64>() / spread;
    let sampling = centred().map(|(x, _, error)| (x * error).powi(2)).sum::<f64>().sqrt() / spread;

    let misfit = (count > 2).then(|| {
        let residual: f64 = centred().map(|(x, y, _)| (y - slope * x).powi(2)).sum();
        let std_error = (residual / (count - 2) as f64 / spread).sqrt();
        student_quantile(count - 2, 0.025) * std_error
    });
    let sampling = Some(NORMAL_QUANTILE * sampling).filter(|margin| margin.is_finite());
    (slope, [sampling, misfit].into_iter().flatten().reduce(f64::max))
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
            // From the interval, which allows for a spread that is poorly measured.
            let error = match (row.basis, row.margin()) {
                (Basis::Witness, _) => f64::NAN,
                (_, margin) => margin? / NORMAL_QUANTILE,
            };
            let is_clear = row.estimate? > (CLEARANCE * error).max(1e-13);
            is_clear.then_some((cell.plan.m as f64, row.estimate?, error))
        };
        // Fitting only the sizes at which it happens to be positive would bias the slope.
        let (fitted, note) = match rows().map(point).collect::<Option<Vec<_>>>() {
            _ if rows().count() < 2 => (None, "it takes two sample sizes"),
            None => (None, "not well clear of 0 at every m"),
            Some(points) => match fit(&points) {
                fitted @ (_, None) => (Some(fitted), "an interval takes three sample sizes"),
                fitted => (Some(fitted), ""),
            },
        };
        let inexact = rows()
            .map(|(_, row)| row.basis)
            .find(|basis| matches!(basis, Basis::Witness | Basis::Bracket | Basis::BestFound));
        Rate {
            quantity: first.quantity,
            basis: inexact.unwrap_or(first.basis),
            exponent: fitted.map(|(slope, _)| slope),
            interval: fitted.and_then(|(slope, margin)| Some((slope - margin?, slope + margin?))),
            theory: theory(line, first.quantity),
            note,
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

#[cfg(test)]
mod tests {
    use super::fit;

    #[test]
    fn the_fit_agrees_with_scipy() {
        // scipy.stats.linregress on the logarithms: the slope, and t(0.975, 2) times its stderr.
        let points = [(10.0, 0.31), (20.0, 0.24), (40.0, 0.15), (80.0, 0.115)];
        let (slope, margin) = fit(&points.map(|(m, y)| (m, y, 0.0)));
        assert!((slope + 0.4969974968).abs() < 1e-9 && (margin.unwrap() - 0.18388588).abs() < 1e-6);
    }

    #[test]
    fn two_sizes_have_an_interval_only_from_their_errors() {
        let (slope, margin) = fit(&[(10.0, 0.1, 0.003), (100.0, 0.01, 0.0004)]);
        assert!((slope + 1.0).abs() < 1e-12);
        assert!((margin.unwrap() - 1.959964 * 0.05 / 10f64.ln()).abs() < 1e-12);
        assert_eq!(fit(&[(10.0, 0.1, f64::NAN), (100.0, 0.01, f64::NAN)]).1, None);
    }
}
