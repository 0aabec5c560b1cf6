//! Each learner as its definition reads, sharing no code with the crate. Each function returns
//! the unclipped prediction at every row.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_learner::Kernel;
use stabilab_sampler::{Population, Row};

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

fn mean_label(population: &Population, rows: &[Row]) -> f64 {
    rows.iter().map(|&row| population.y(row)).sum::<f64>() / rows.len() as f64
}

/// Gauss–Jordan elimination, which needs no pivoting on a positive definite matrix.
fn solve(entry: impl Fn(usize, usize) -> f64, b: &[f64]) -> Vec<f64> {
    let n = b.len();
    let mut rows: Vec<Vec<f64>> =
        (0..n).map(|i| (0..n).map(|j| entry(i, j)).chain([b[i]]).collect()).collect();
    for i in 0..n {
        let pivot = rows[i].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|&(other, _)| other != i) {
            let factor = row[i] / pivot[i];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    (0..n).map(|i| rows[i][n] / rows[i][i]).collect()
}

pub fn ridge(population: &Population, sample: &[Row], lambda: f64) -> Vec<f64> {
    kernel_ridge(population, sample, lambda, Kernel::Polynomial { degree: 1, offset: 0.0 })
}

pub fn kernel_ridge(
    population: &Population,
    sample: &[Row],
    lambda: f64,
    kernel: Kernel,
) -> Vec<f64> {
    let k = |a: Row, b: Row| {
        let a = population.x(a);
        let b = population.x(b);
        match kernel {
            Kernel::Rbf { bandwidth } => (-squared_distance(a, b) / 2.0 / bandwidth.powi(2)).exp(),
            Kernel::Laplace { bandwidth } => (-squared_distance(a, b).sqrt() / bandwidth).exp(),
            Kernel::Polynomial { degree, offset } => (dot(a, b) + offset).powi(degree as i32),
        }
    };
    let penalty = lambda * sample.len() as f64;
    let labels: Vec<f64> = sample.iter().map(|&row| population.y(row)).collect();
    let alpha = solve(|i, j| k(sample[i], sample[j]) + penalty * f64::from(i == j), &labels);
    let value = |row| sample.iter().zip(&alpha).map(|(&centre, a)| a * k(centre, row)).sum();
    population.rows().map(value).collect()
}

fn expected_labels(population: &Population, w: &[f64]) -> Vec<f64> {
    population.rows().map(|row| (dot(w, population.x(row)) / 2.0).tanh()).collect()
}

/// Sixty Newton steps, the first thirty of them halved.
pub fn logistic(population: &Population, sample: &[Row], lambda: f64) -> Vec<f64> {
    let n = sample.len() as f64;
    let d = population.dimension();
    let mut w = vec![0.0; d];
    for length in [[0.5; 30], [1.0; 30]].concat() {
        let mut gradient: Vec<f64> = w.iter().map(|w| 2.0 * lambda * w).collect();
        let mut hessian = vec![vec![0.0; d]; d];
        for &row in sample {
            let x = population.x(row);
            let y = population.y(row);
            let p = 1.0 / (1.0 + (y * dot(&w, x)).exp());
            for i in 0..d {
                gradient[i] -= p * y * x[i] / n;
                (0..d).for_each(|j| hessian[i][j] += p * (1.0 - p) * y * y * x[i] * x[j] / n);
            }
        }
        let step = solve(|i, j| hessian[i][j] + 2.0 * lambda * f64::from(i == j), &gradient);
        w.iter_mut().zip(step).for_each(|(w, step)| *w -= length * step);
    }
    expected_labels(population, &w)
}

pub fn sgd(
    population: &Population,
    sample: &[Row],
    (step, epochs, radius): (f64, usize, f64),
    seed: u64,
) -> Vec<f64> {
    let mut stream = ChaCha8Rng::seed_from_u64(seed);
    let mut positions: Vec<usize> = (0..sample.len()).collect();
    let mut w = vec![0.0; population.dimension()];
    for _ in 0..epochs {
        for last in (1..sample.len()).rev() {
            positions.swap(last, stream.random_range(0..=last as u32) as usize);
        }
        for &position in &positions {
            let x = population.x(sample[position]);
            let y = population.y(sample[position]);
            let slope = -y / (1.0 + (y * dot(&w, x)).exp());
            w.iter_mut().zip(x).for_each(|(w, x)| *w -= step * slope * x);
            let excess = (dot(&w, &w).sqrt() / radius).max(1.0);
            w.iter_mut().for_each(|w| *w /= excess);
        }
    }
    expected_labels(population, &w)
}

pub fn knn(population: &Population, sample: &[Row], k: usize) -> Vec<f64> {
    let value = |row| {
        let distance = |other: Row| squared_distance(population.x(row), population.x(other));
        let mut sorted = sample.to_vec();
        sorted.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        mean_label(population, &sorted[..k.min(sample.len())])
    };
    population.rows().map(value).collect()
}

pub fn tree(population: &Population, sample: &[Row], max_depth: usize) -> Vec<f64> {
    let mut values = vec![f64::NAN; population.size()];
    let all: Vec<Row> = population.rows().collect();
    grow(population, sample, &all, max_depth, &mut values);
    values
}

fn grow(population: &Population, sample: &[Row], at: &[Row], depth: usize, values: &mut [f64]) {
    let divide = |rows: &[Row], feature: usize, threshold: f64| -> (Vec<Row>, Vec<Row>) {
        rows.iter().partition(|&&row| population.x(row)[feature] <= threshold)
    };
    let error = |rows: &[Row]| -> f64 {
        let mean = mean_label(population, rows);
        rows.iter().map(|&row| (population.y(row) - mean).powi(2)).sum()
    };
    let mut best = None;
    if depth > 0 && sample.iter().any(|&row| population.y(row) != population.y(sample[0])) {
        for feature in 0..population.dimension() {
            let mut levels: Vec<f64> = sample.iter().map(|&r| population.x(r)[feature]).collect();
            levels.sort_by(f64::total_cmp);
            levels.dedup();
            for threshold in levels.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0) {
                let (left, right) = divide(sample, feature, threshold);
                let error = error(&left) + error(&right);
                if best.is_none_or(|(least, _, _)| error < least - 1e-12) {
                    best = Some((error, feature, threshold));
                }
            }
        }
    }
    let Some((_, feature, threshold)) = best else {
        at.iter().for_each(|row| values[row.index()] = mean_label(population, sample));
        return;
    };
    let sample = divide(sample, feature, threshold);
    let at = divide(at, feature, threshold);
    grow(population, &sample.0, &at.0, depth - 1, values);
    grow(population, &sample.1, &at.1, depth - 1, values);
}
