//! The learners that follow a training path: against steps taken by hand, against quadrature, and
//! against fits from the start.

use itertools::Itertools;
use ndarray::array;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_learner::*;
use stabilab_sampler::{Batch, Population, Row, Stream, normal};

use crate::cases::{Case, SEED, bits, distance, rows, run_one, try_run};
use crate::naive::dot;

const SLOPES: [Slope; 2] = [Slope::Logistic, Slope::Sigmoid];

/// η_t = first/t.
fn falling(first: f64, steps: usize, slope: Slope) -> Rule {
    let sizes = (1..=steps).map(|t| first / t as f64).collect();
    Rule { schedule: Schedule::Listed { formula: format!("{first}/t").into(), sizes }, slope }
}

/// ∇f at one row, from a central difference of f itself.
fn gradient(population: &Population, row: Row, w: &[f64], slope: Slope) -> Vec<f64> {
    let f = |margin: f64| match slope {
        Slope::Logistic => (1.0 + (-margin).exp()).ln(),
        Slope::Sigmoid => 2.0 / (1.0 + margin.exp()),
    };
    let y = population.y(row);
    let margin = y * dot(w, population.x(row));
    let derivative = (f(margin + 1e-5) - f(margin - 1e-5)) / 2e-5;
    population.x(row).iter().map(|x| derivative * y * x).collect()
}

fn predictions(population: &Population, w: &[f64]) -> Vec<f64> {
    population.rows().map(|row| (dot(w, population.x(row)) / 2.0).tanh()).collect()
}

#[test]
fn sgd_with_replacement_a_schedule_and_a_penalty_takes_the_steps_of_its_definition() {
    for seed in 0..60 {
        let mut case = Case::draw(seed, 30, 6);
        let slope = case.pick(&SLOPES);
        let lambda = case.pick(&[0.0, 0.1]);
        let steps = case.pick(&[1, 7, 90]);
        let Case { population, sample, .. } = &case;

        let mut visits = ChaCha8Rng::seed_from_u64(SEED);
        let mut w = vec![0.0; population.dimension()];
        for t in 1..=steps {
            let row = sample[visits.random_range(0..=sample.len() as u32 - 1) as usize];
            let descent = gradient(population, row, &w, slope);
            for (w, of_loss) in w.iter_mut().zip(descent) {
                *w -= 3.0 / t as f64 * (of_loss + 2.0 * lambda * *w);
            }
        }

        let rule = falling(3.0, steps, slope);
        let sgd = Sgd::new(rule, Length::Steps(steps), Order::Replace, lambda, f64::INFINITY);
        let found = run_one(&sgd, population, sample);
        assert!(distance(&found, &predictions(population, &w)) < 1e-8, "{seed}");
    }
}

#[test]
fn langevin_takes_the_steps_of_its_definition() {
    for seed in 0..60 {
        let mut case = Case::draw(seed, 30, 6);
        let slope = case.pick(&SLOPES);
        let gamma = case.pick(&[2.0, 500.0]);
        let steps = case.pick(&[1, 7, 30]);
        let Case { population, sample, .. } = &case;

        let mut noise = Stream::seed_from_u64(SEED);
        let mut w = vec![0.0; population.dimension()];
        for size in (1..=steps).map(|t| 3.0 / t as f64) {
            let each = sample.iter().map(|&row| gradient(population, row, &w, slope)).collect_vec();
            for (feature, w) in w.iter_mut().enumerate() {
                let mean = each.iter().map(|of| of[feature]).sum::<f64>() / sample.len() as f64;
                *w += -size * mean + (2.0 * size / gamma).sqrt() * normal(&mut noise);
            }
        }

        let langevin = Langevin::new(falling(3.0, steps, slope), steps, gamma);
        let found = run_one(&langevin, population, sample);
        assert!(distance(&found, &predictions(population, &w)) < 1e-8, "{seed}");
    }
}

/// The values are those of `tests/exact/atlas.py`. Here the noise is integrated on an even grid.
#[test]
fn langevin_has_the_mean_gap_and_the_path_kl_of_the_exact_case() {
    let m = 3;
    let gamma = 6.0;
    let features = array![[1.0], [0.5], [0.25]];
    let labels = array![1.0, -1.0, 1.0];
    let population = Population::new(features, labels, Some(array![5.0, 3.0, 2.0])).unwrap();
    let langevin = Langevin::new(falling(1.0, 2, Slope::Logistic), 2, gamma);

    let nodes = (-20..=20).map(|node| 0.4 * f64::from(node));
    let mass = |z: f64| 0.4 * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let mut gap = 0.0;
    let mut spread = 0.0;

    for sample in (0..m).map(|_| 0..3).multi_cartesian_product().map(rows) {
        let chance: f64 = sample.iter().map(|row| population.weights()[row.index()]).product();
        for (first, second) in nodes.clone().cartesian_product(nodes.clone()) {
            let mut draws = [first, second].into_iter();
            let (w, own) = langevin.with_noise(&population, &sample, || draws.next().unwrap());

            let predicted = predictions(&population, &w);
            let loss = |row: Row| (predicted[row.index()] - population.y(row)).abs() / 2.0;
            let risk = dot(population.weights(), &population.rows().map(loss).collect_vec());
            let sample_risk = sample.iter().map(|&row| loss(row)).sum::<f64>() / m as f64;

            let weight = chance * mass(first) * mass(second);
            gap += weight * (risk - sample_risk);
            spread += weight * own;
        }
    }

    assert!((gap - 0.022863628).abs() < 1e-9, "{gap}");
    assert!(((gamma * spread / 8.0).sqrt() / m as f64 - 0.114425277).abs() < 1e-9, "{spread}");
}

fn learners_of_length(steps: usize) -> [Box<dyn Learner>; 3] {
    let rule = || falling(2.0, steps, Slope::Logistic);
    let sgd = |order| Sgd::new(rule(), Length::Steps(steps), order, 0.05, 0.7);
    [
        Box::new(sgd(Order::Replace)),
        Box::new(sgd(Order::Shuffle)),
        Box::new(Langevin::new(rule(), steps, 40.0)),
    ]
}

#[test]
fn going_on_along_a_path_gives_the_bits_of_a_fit_from_its_start() {
    let mut shared = Scratch::default();
    for seed in 0..30 {
        let case = Case::draw(seed, 30, 6);
        shared.trial = Some(seed as usize);

        for learner in [3, 3, 20, 21, 5, 64].into_iter().flat_map(learners_of_length) {
            let fit = |scratch: &mut Scratch| {
                let all = try_run(&*learner, &case.population, case.neighbours(), scratch).unwrap();
                bits(&all.concat())
            };
            assert_eq!(fit(&mut shared), fit(&mut Scratch::default()), "{seed}");
        }
    }
}

#[test]
fn no_swap_moves_a_path_by_more_than_is_proved() {
    for seed in 100..200 {
        let mut case = Case::draw(seed, 100, 6);
        for learner in learners_of_length(case.pick(&[1, 2, 30])) {
            let batch = Batch::Neighbours { sample: &case.sample, swaps: &case.swaps };
            let all = try_run(&*learner, &case.population, batch, &mut Scratch::default()).unwrap();
            let proved = learner.sensitivity(case.sample.len(), case.population.radius()).unwrap();
            assert!(all.iter().all(|moved| distance(moved, &all[0]) <= proved + 1e-12), "{seed}");
        }
    }
}
