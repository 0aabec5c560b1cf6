use std::sync::Arc;

use ndarray::{Array1, Array2};
use rand::RngExt;
use stabilab_hypothesis_set::Loss;
use stabilab_learner::{Learner, Ridge};
use stabilab_sampler::{Population, Purpose, Row, Stream, in_rows, stream};

pub const LOSSES: [Loss; 4] =
    [Loss::Absolute, Loss::Squared, Loss::Ramp { margin: 0.5 }, Loss::ZeroOne];

pub fn rng(case: u64) -> Stream {
    stream(0, Purpose::Verify, 0, case)
}

pub fn ridge(lambda: f64) -> Arc<dyn Learner> {
    Arc::new(Ridge { lambda })
}

/// Rows within the unit ball, about a quarter of which repeat the x of the one before.
pub fn population(rng: &mut Stream, rows: usize, dimension: usize) -> Population {
    let mut x = Array2::from_shape_fn((rows, dimension), |_| {
        rng.random_range(-1.0..1.0) / (dimension as f64).sqrt()
    });
    for row in (1..rows).filter(|_| rng.random_ratio(1, 4)) {
        let previous = x.row(row - 1).to_owned();
        x.row_mut(row).assign(&previous);
    }
    let binary: bool = rng.random();
    let labels = (0..rows)
        .map(|_| rng.random_range(-1.0..1.0f64))
        .map(|y| if binary { y.signum() } else { y })
        .collect();
    Population::new(in_rows(x.into_iter().collect(), dimension), Array1::from_vec(labels), None)
        .unwrap()
}

pub fn sample(rng: &mut Stream, population: &Population, m: usize) -> Vec<Row> {
    (0..m).map(|_| population.draw(rng)).collect()
}

pub fn signed_weights(rng: &mut Stream, count: usize) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-1.0..1.0) / count as f64).collect()
}

#[track_caller]
pub fn assert_close(a: f64, b: f64, tolerance: f64) {
    assert!((a - b).abs() <= tolerance, "{a} and {b} differ by more than {tolerance}");
}
