//! The true value of each metric, from its definition.

use itertools::Itertools;
use stabilab_assess::{Certificate, Certified, Metric, Predictions, Task};

/// One row of each group, so that groups count alike: its first, or its first of this class.
fn firsts(world: &Task, class: Option<usize>) -> Vec<usize> {
    let first = |group: usize| {
        let mut rows = world.groups.members(group).iter().map(|row| row.index());
        rows.find(|&row| class.is_none_or(|class| world.labels[row] == class as f64))
    };
    (0..world.groups.count()).filter_map(first).collect()
}

fn mean(rows: &[usize], loss: impl Fn(usize) -> f64) -> f64 {
    rows.iter().copied().map(loss).sum::<f64>() / rows.len() as f64
}

fn share_found(world: &Task, fit: &Predictions, class: usize) -> f64 {
    mean(&firsts(world, Some(class)), |row| f64::from(fit.decisions[row] == class as f64))
}

/// The probability of each class at a row.
fn chances(world: &Task, fit: &Predictions, row: usize) -> Vec<f64> {
    let all = fit.probabilities.as_ref().unwrap();
    match world.classes.len() {
        2 => vec![1.0 - all[row], all[row]],
        classes => all[row * classes..][..classes].to_vec(),
    }
}

/// A fit's metric on the whole population; for the RMSE, its square. No error counts beyond `cap`.
pub(crate) fn risk(metric: Metric, world: &Task, fit: &Predictions, cap: f64) -> f64 {
    let labels = &world.labels;
    let classes = world.classes.len();
    let rows = &firsts(world, None);
    let error = |row: usize| (fit.decisions[row] - labels[row]).abs();

    match metric {
        Metric::ErrorRate => mean(rows, |row| f64::from(error(row) > 0.0)),
        Metric::Mae => mean(rows, error),
        Metric::Rmse => mean(rows, |row| error(row).min(cap).powi(2)),
        Metric::R2 => {
            let centre = mean(rows, |row| labels[row]);
            let squares = mean(rows, |row| (labels[row] - centre).powi(2));
            1.0 - mean(rows, |row| error(row).powi(2)) / squares
        }
        Metric::Brier => mean(rows, |row| {
            let is_label = |class: usize| f64::from(labels[row] == class as f64);
            let all = chances(world, fit, row).into_iter().enumerate();
            let squares: f64 = all.map(|(class, p)| (p - is_label(class)).powi(2)).sum();
            if classes == 2 { squares / 2.0 } else { squares }
        }),
        Metric::LogLoss => {
            mean(rows, |row| -chances(world, fit, row)[labels[row] as usize].max(f64::EPSILON).ln())
        }
        Metric::Auc => auc(world, fit, rows),
        Metric::Sensitivity => share_found(world, fit, 1),
        Metric::Specificity => share_found(world, fit, 0),
        Metric::BalancedError => {
            1.0 - mean(&(0..classes).collect_vec(), |class| share_found(world, fit, class))
        }
        Metric::CalibrationSlope => slope(&log_odds(world, fit)),
    }
}

fn auc(world: &Task, fit: &Predictions, rows: &[usize]) -> f64 {
    let scores = fit.probabilities.as_ref().unwrap();
    let of_class = |class| rows.iter().filter(move |&&row| world.labels[row] == class);
    let negatives = of_class(0.0).map(|&row| scores[row]).sorted_by(f64::total_cmp).collect_vec();
    let below = |row: usize| {
        let twice = negatives.partition_point(|&of| of < scores[row])
            + negatives.partition_point(|&of| of <= scores[row]);
        twice as f64 / (2 * negatives.len()) as f64
    };
    mean(&of_class(1.0).copied().collect_vec(), below)
}

/// Those of each probability that has any, with the row's label.
pub(crate) fn log_odds(world: &Task, fit: &Predictions) -> Vec<[f64; 2]> {
    let chances = fit.probabilities.as_ref().unwrap();
    let points = firsts(world, None).into_iter().map(|row| [chances[row], world.labels[row]]);
    let finite = points.filter(|[p, _]| p.min(1.0 - p) >= f64::EPSILON);
    finite.map(|[p, label]| [(p / (1.0 - p)).ln(), label]).collect()
}

/// That of a logistic regression, by Newton's method from a level line.
pub(crate) fn slope(points: &[[f64; 2]]) -> f64 {
    let share = points.iter().map(|[_, label]| label).sum::<f64>() / points.len() as f64;
    let mut intercept = (share / (1.0 - share)).ln();
    let mut slope = 0.0;

    for step in 0..16 {
        let [mut g, mut gx, mut h, mut hx, mut hxx] = [0.0; 5];
        for &[x, label] in points {
            let p = 1.0 / (1.0 + (-intercept - slope * x).exp());
            g += label - p;
            gx += (label - p) * x;
            h += p * (1.0 - p);
            hx += p * (1.0 - p) * x;
            hxx += p * (1.0 - p) * x * x;
        }
        let length = if step < 8 { 0.5 } else { 1.0 } / (h * hxx - hx * hx);
        intercept += length * (hxx * g - hx * gx);
        slope += length * (h * gx - hx * g);
    }
    slope
}

/// Whether a certificate is true of a fit on the whole population.
pub(crate) fn holds(of: &Certificate, world: &Task, fit: &Predictions) -> bool {
    match of.certified {
        Certified::ErrorRate => risk(Metric::ErrorRate, world, fit, 1.0) <= of.bound,
        Certified::Found { class } => share_found(world, fit, class) >= of.bound,
        Certified::CappedRmse { cap } => risk(Metric::Rmse, world, fit, cap).sqrt() <= of.bound,
        Certified::MostErrors => {
            let is_within = |row: usize| (fit.decisions[row] - world.labels[row]).abs() <= of.bound;
            mean(&firsts(world, None), |row| f64::from(is_within(row))) >= 0.9
        }
    }
}
