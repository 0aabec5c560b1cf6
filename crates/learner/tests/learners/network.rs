//! The network against gradient descent by finite differences.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_learner::{FitError, Network, Scratch};
use stabilab_linalg::Matrix;

use crate::cases::{Case, SEED, distance, rows, table};
use crate::naive::dot;

/// Φ(x), for parameters laid out as W, b, v.
fn features(parameters: &[f64], hidden: usize, x: &[f64]) -> Vec<f64> {
    let (input, bias) = parameters.split_at(hidden * x.len());
    let unit = |(w, b): (&[f64], &f64)| (dot(w, x) + b).tanh() / (hidden as f64).sqrt();
    input.chunks(x.len()).zip(bias).map(unit).collect()
}

fn train(case: &Case, Network { hidden, epochs, step }: Network) -> Vec<f64> {
    let Case { population, sample, .. } = case;
    let mut stream = ChaCha8Rng::seed_from_u64(SEED);
    let count = hidden * (population.dimension() + 2);
    let mut parameters: Vec<f64> = (0..count).map(|_| 2.0 * stream.random::<f64>() - 1.0).collect();
    for _ in 0..epochs {
        let nudged_loss = |index: usize, nudge: f64| {
            let mut nudged = parameters.clone();
            nudged[index] += nudge;
            let output = |x| dot(&nudged[count - hidden..], &features(&nudged, hidden, x));
            let losses = sample.iter().map(|&row| output(population.x(row)) - population.y(row));
            losses.map(|error| error * error).sum::<f64>() / sample.len() as f64
        };
        let slope = |index| (nudged_loss(index, 1e-5) - nudged_loss(index, -1e-5)) / 2e-5;
        parameters = (0..count).map(|index| parameters[index] - step * slope(index)).collect();
    }
    parameters
}

#[test]
fn training_follows_the_gradient_by_finite_differences() {
    let mut out = Matrix::default();
    let mut scratch = Scratch::default();
    for seed in 0..60 {
        let mut case = Case::draw(seed, 60, 10);
        let hidden = case.pick(&[1, 3, 8]);
        let epochs = case.pick(&[0, 1, 4]);
        let network = Network { hidden, epochs, step: 0.5 };
        let parameters = train(&case, network);
        let Case { population, sample, .. } = &case;
        let at = population.points();
        network.features(population, sample, SEED, at, &mut out, &mut scratch).unwrap();
        assert_eq!((out.rows(), out.columns()), (hidden, population.size()));
        for row in population.rows() {
            let column = |row: usize| Vec::from_iter((0..hidden).map(|unit| out[(unit, row)]));
            let found = column(row.index());
            let error = distance(&found, &features(&parameters, hidden, population.x(row)));
            assert!(error < 1e-8, "case {seed}: off by {error:e}");
            assert!(dot(&found, &found) <= 1.0);
            assert_eq!(found, column(population.site(row).index()));
        }
    }
}

#[test]
fn overflow_is_no_convergence() {
    let population = table(&[[0.5], [-1.0]], &[1.0, -1.0]);
    let at = population.points();
    let mut out = Matrix::default();
    let network = Network { hidden: 4, epochs: 500, step: 1e6 };
    let result =
        network.features(&population, &rows(0..2), 0, at, &mut out, &mut Scratch::default());
    assert!(matches!(result, Err(FitError::NoConvergence)));
}
