//! Each learner against its naive twin.

use ndarray::Array1;
use rand::RngExt;
use stabilab_learner::*;
use stabilab_sampler::{Batch, Population, Row, in_rows};

use crate::cases::{Case, SEED, distance, run};
use crate::naive;

/// Compares the first and last samples of each kind of batch.
fn check(seed: u64, case: &Case, learner: &dyn Learner, naive: impl Fn(&[Row]) -> Vec<f64>) {
    for batch in [case.neighbours(), case.mixed(), Batch::Listed(&case.list)] {
        let found = run(learner, &case.population, batch);
        for index in [0, batch.count() - 1] {
            let mut expected = naive(batch.sample(index, &mut Vec::new()));
            expected.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
            let error = distance(&found[index], &expected);
            assert!(error < 1e-10, "case {seed}, sample {index}: off by {error:e}");
        }
    }
}

#[test]
fn ridge() {
    for seed in 0..200 {
        let mut case = Case::draw(seed, 150, 90);
        let lambda = case.lambda();
        check(seed, &case, &Ridge { lambda }, |s| naive::ridge(&case.population, s, lambda));
    }
}

#[test]
fn kernel_ridge() {
    for seed in 0..150 {
        let mut case = Case::draw(seed, 120, 20);
        let lambda = case.lambda();
        let kernel = case.kernel();
        let naive = |s: &[Row]| naive::kernel_ridge(&case.population, s, lambda, kernel);
        check(seed, &case, &KernelRidge { lambda, kernel }, naive);
    }
}

#[test]
fn logistic() {
    for seed in 0..150 {
        let mut case = Case::draw(seed, 150, 24);
        let lambda = case.lambda();
        check(seed, &case, &Logistic { lambda }, |s| naive::logistic(&case.population, s, lambda));
    }
}

#[test]
fn linear_learners_in_the_span_of_few_rows() {
    for seed in 0..12 {
        let mut case = Case::wide(seed);
        let lambda = case.lambda();
        check(seed, &case, &Ridge { lambda }, |s| naive::ridge(&case.population, s, lambda));
        check(seed, &case, &Logistic { lambda }, |s| naive::logistic(&case.population, s, lambda));
    }
}

#[test]
fn sgd() {
    for seed in 0..150 {
        let mut case = Case::draw(seed, 150, 40);
        let settings @ (step, epochs, radius) = case.sgd_settings();
        let sgd = Sgd::plain(step, epochs, radius);
        check(seed, &case, &sgd, |s| naive::sgd(&case.population, s, settings, SEED));
    }
}

#[test]
fn knn() {
    for seed in 0..150 {
        let mut case = Case::draw(seed, 300, 10);
        let k = case.pick(&[1, 2, 5, 30, usize::MAX]);
        check(seed, &case, &Knn { k }, |s| naive::knn(&case.population, s, k));
    }
}

#[test]
fn tree() {
    for seed in 0..400 {
        // Long and wide samples take different searches.
        let (most_points, most_features) = [(250, 8), (70, 50)][seed as usize % 2];
        let mut case = Case::draw(seed, most_points, most_features);
        let max_depth = case.pick(&[0, 1, 2, 4, 8, usize::MAX]);
        check(seed, &case, &Tree { max_depth }, |s| naive::tree(&case.population, s, max_depth));
    }
}

/// The random cases are mostly too small for the shortlist, or for it to run short.
#[test]
fn knn_on_large_samples() {
    for seed in 0..12 {
        let mut case = Case::draw(seed, 300, 4);
        let n = 500 + 37 * seed as usize;
        case.population.draw_sample(n, &mut case.stream, &mut case.sample);
        case.population.draw_sample(n, &mut case.stream, &mut case.ghost);
        case.signs.draw(16, n, &mut case.stream);
        let k = case.pick(&[1, 5, 12]);
        check(seed, &case, &Knn { k }, |s| naive::knn(&case.population, s, k));
        let listed = run(&Knn { k }, &case.population, Batch::Listed(&case.mixed().to_list()));
        assert_eq!(run(&Knn { k }, &case.population, case.mixed()), listed);
    }
}

/// The random cases are mostly too small for sign vectors to be taken in large groups.
#[test]
fn ridge_on_large_mixed_samples() {
    for seed in 0..12 {
        let mut case = Case::draw(seed, 300, 40);
        let n = 100 << (seed % 8);
        case.population.draw_sample(n, &mut case.stream, &mut case.sample);
        case.population.draw_sample(n, &mut case.stream, &mut case.ghost);
        case.signs.draw(9 + seed as usize, n, &mut case.stream);
        let ridge = Ridge { lambda: case.lambda() };
        let listed = run(&ridge, &case.population, Batch::Listed(&case.mixed().to_list()));
        let mixed = run(&ridge, &case.population, case.mixed());
        assert!(distance(&mixed.concat(), &listed.concat()) < 1e-10, "case {seed}");
    }
}

/// Mixed samples share a running sum, which also holds the points that a sample lacks.
#[test]
fn ridge_on_a_mixed_sample_ignores_a_huge_point_outside_it() {
    let rows = 60;
    let d = 5;
    let n = 400;
    for seed in 0..12 {
        let mut case = Case::draw(seed, 1, 1);
        let mut x: Vec<f64> =
            (0..rows * d).map(|_| case.stream.random_range(-1e-4..1e-4)).collect();
        // The huge row comes first, and the second alone has the last feature.
        x.chunks_mut(d).for_each(|row| row[d - 1] = 0.0);
        x[..d].fill(0.4);
        x[d..2 * d].copy_from_slice(&[0.0, 0.0, 0.0, 0.0, 0.4]);
        let labels = (0..rows).map(|_| case.stream.random_range(-1.0..1.0)).collect();
        case.population = Population::new(in_rows(x, d), Array1::from_vec(labels), None).unwrap();
        let mut ordinary = || (0..n).map(|_| Row::new(case.stream.random_range(2..rows))).collect();
        case.sample = ordinary();
        case.ghost = ordinary();
        case.ghost[0] = Row::new(0);
        case.signs.draw(16, n, &mut case.stream);
        // Just above the least penalty of any fast path, and just above the least for sharing.
        for ridge in [1e-8, 1e-6].map(|lambda| Ridge { lambda }) {
            let listed = run(&ridge, &case.population, Batch::Listed(&case.mixed().to_list()));
            let mixed = run(&ridge, &case.population, case.mixed());
            for vector in (0..16).filter(|&vector| !case.signs.negative(vector)[0]) {
                assert!(distance(&mixed[vector], &listed[vector]) < 1e-8, "case {seed}");
                assert_eq!(mixed[vector][1], 0.0, "case {seed}");
            }
        }
    }
}
