//! The weights along one fit, against steps taken by hand and against whole fits.

use ndarray::array;
use stabilab_learner::*;
use stabilab_linalg::{Matrix, dot};
use stabilab_sampler::{Batch, Population, Row};

use crate::cases::{Case, SEED};

fn path(
    learner: &dyn Learner,
    population: &Population,
    sample: &[Row],
    steps: &[usize],
) -> Option<Matrix> {
    let mut weights = Matrix::default();
    let checkpoints = Checkpoints { population, sample, seed: SEED, steps };
    learner
        .fit_path(&checkpoints, &mut weights, &mut Scratch::default())
        .unwrap()
        .then_some(weights)
}

/// Every visit is to the same row, so their order cannot matter.
#[test]
fn each_checkpoint_has_the_weight_after_so_many_steps() {
    let population = Population::new(array![[0.5]], array![1.0], None).unwrap();
    let sample = [Row::new(0); 3];
    let steps = [5, 0, 1, 2, 5, 40];
    let found =
        path(&Sgd { step: 1.0, epochs: 1, radius: 2.0 }, &population, &sample, &steps).unwrap();

    let after =
        |count| (0..count).fold(0.0, |w: f64, _| (w + 0.5 / (1.0 + (0.5 * w).exp())).min(2.0));
    assert_eq!(after(40), 2.0);
    for (checkpoint, count) in steps.into_iter().enumerate() {
        assert!((found[(checkpoint, 0)] - after(count)).abs() < 1e-12, "{count}");
    }
    assert!(path(&Ridge { lambda: 0.1 }, &population, &sample, &steps).is_none());
}

#[test]
fn one_path_gives_the_fits_of_every_number_of_epochs() {
    for seed in 0..40 {
        let Case { population, sample, .. } = &Case::draw(seed, 30, 6);
        let sgd = |epochs| Sgd { step: 0.7, epochs, radius: 1.5 };
        let lengths = [1, 2, 5];
        let found = path(&sgd(1), population, sample, &lengths.map(|epochs| epochs * sample.len()))
            .unwrap();

        for (checkpoint, epochs) in lengths.into_iter().enumerate() {
            let mut whole = Matrix::default();
            let fits = Fits::new(population, Batch::single(sample), population.points(), &[SEED]);
            predict(&sgd(epochs), &fits, &mut whole, &mut Scratch::default()).unwrap();

            for row in population.rows() {
                let along = (dot(found.row(checkpoint), population.x(row)) / 2.0).tanh();
                assert!((along - whole[(0, row.index())]).abs() < 1e-12, "{seed} {epochs}");
            }
        }
    }
}
