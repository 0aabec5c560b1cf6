//! No swap moves a prediction by more than is proved.

use rand::RngExt;
use stabilab_learner::*;
use stabilab_sampler::{Batch, Population, Row, Swap};

use crate::cases::{Case, distance, rows, run, run_one, table};

/// The largest move under the swaps, as a share of the proved sensitivity.
fn share(learner: &dyn Learner, population: &Population, sample: &[Row], swaps: &[Swap]) -> f64 {
    let predictions = run(learner, population, Batch::Neighbours { sample, swaps });
    let moved = predictions.iter().map(|p| distance(p, &predictions[0])).fold(0.0, f64::max);
    let proved = learner.sensitivity(sample.len(), population.radius()).unwrap();
    assert!(proved <= 2.0 && moved <= proved + 1e-11, "moved {moved}, proved {proved}");
    moved / proved
}

/// Points on a circle and halfway in, each with extreme and fractional labels.
fn extremes(r: f64) -> Population {
    let directions = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.6, -0.8], [0.5, 0.0], [0.1, 0.0]];
    let features: Vec<_> = directions.iter().flat_map(|x| [x.map(|x| r * x); 3]).collect();
    table(&features, &[1.0, -1.0, 0.4].repeat(directions.len()))
}

/// Climbs towards the worst sample, trying every replacement at some position at each step.
fn worst_share(learner: &dyn Learner, population: &Population, n: usize, case: &mut Case) -> f64 {
    let mut sample = vec![population.draw(&mut case.stream); n];
    let mut worst = 0.0;
    for _ in 0..40 {
        let mut trial = sample.clone();
        let row = population.draw(&mut case.stream);
        let start = case.stream.random_range(0..n);
        trial[start..case.stream.random_range(start..n) + 1].fill(row);
        let position = case.stream.random_range(0..n);
        let swaps: Vec<Swap> =
            population.rows().map(|replacement| Swap { position, replacement }).collect();
        let share = share(learner, population, &trial, &swaps);
        if share >= worst {
            sample = trial;
            worst = share;
        }
    }
    worst
}

#[test]
fn random_swaps_stay_within_the_sensitivity() {
    for seed in 2000..2150 {
        let mut case = Case::draw(seed, 150, 10);
        for (_, learner) in case.learners() {
            share(&*learner, &case.population, &case.sample, &case.swaps);
        }
    }
}

#[test]
fn adversarial_swaps_stay_within_the_sensitivity_and_come_close() {
    let mut closest = [0.0_f64; 7];
    for seed in 3000..3060 {
        let mut case = Case::draw(seed, 1, 1);
        let population = extremes(case.pick(&[0.3, 1.0, 1.4]));
        let n = case.pick(&[1, 2, 7, 40]);
        for (closest, (_, learner)) in closest.iter_mut().zip(case.learners()) {
            *closest = closest.max(worst_share(&*learner, &population, n, &mut case));
        }
    }
    assert!(closest.iter().all(|&share| share > 0.9), "{closest:?}");
}

#[test]
fn the_constants_are_those_of_the_manual() {
    let polynomial =
        |offset| KernelRidge { lambda: 4.0, kernel: Kernel::Polynomial { degree: 2, offset } };
    let rbf = KernelRidge { lambda: 0.25, kernel: Kernel::Rbf { bandwidth: 1.0 } };
    let sgd = |step| Sgd::plain(step, 3, 1.0);
    let expected: [(&dyn Learner, Option<f64>); 13] = [
        (&Ridge { lambda: 1.0 }, Some(2.0 * 4.0 * (1.0 + 2.0 / 2.0) / 100.0)),
        (&Ridge { lambda: 16.0 }, Some(2.0 * 4.0 * (1.0 + 4.0 / 20.0) / 1600.0)),
        (&Ridge { lambda: 1e-300 }, Some(2.0)),
        (&rbf, Some(2.0 * (1.0 + 1.0) / 25.0)),
        (&polynomial(1.0), Some(2.0 * 25.0 * (1.0 + 5.0 / 4.0) / 400.0)),
        (&polynomial(-1.0), None),
        (&Logistic { lambda: 0.5 }, Some(0.04)),
        (&sgd(0.01), Some(0.12)),
        (&sgd(2.0), Some(2.0)),
        (&sgd(2.1), None),
        (&Knn { k: 5 }, Some(0.4)),
        (&Knn { k: 500 }, Some(0.02)),
        (&Tree { max_depth: 3 }, Some(2.0)),
    ];
    for (index, (learner, expected)) in expected.into_iter().enumerate() {
        let found = learner.sensitivity(100, 2.0);
        assert_eq!(found.is_some(), expected.is_some(), "line {index}");
        assert!(found.zip(expected).is_none_or(|(a, b)| (a - b).abs() < 1e-15), "line {index}");
    }
}

#[test]
fn ridge_attains_its_reach_and_never_exceeds_it() {
    for lambda in [0.01_f64, 0.25, 1.0, 9.0] {
        // The worst sample has ‖x‖ = √λ, if it may.
        let population = table(&[[1.0], [lambda.sqrt().min(1.0)], [0.3], [0.125]], &[1.0; 4]);
        let ridge = Ridge { lambda };
        let scores = [0, 1, 2].map(|row| {
            let sample = rows([row; 4]);
            // The score at 1 may be clipped, so it is read off at an eighth of that.
            8.0 * run_one(&ridge, &population, &sample)[3]
        });
        let largest = scores.into_iter().fold(0.0, f64::max);
        assert!((largest - ridge.linear_reach(1.0).unwrap()).abs() < 1e-12);
    }
}
