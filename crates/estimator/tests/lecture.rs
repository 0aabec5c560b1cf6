//! Holds the leave-one-out change and the Gibbs prior to their definitions.

use std::sync::Arc;

use itertools::Itertools;
use stabilab_estimator::measurements::{self, loo_curve};
use stabilab_estimator::{Constants, Draws, Mode, Pass, Setup, Subject, Trials, tabulate};
use stabilab_hypothesis_set::families::{Bagging, Bags, Fixed, Singleton};
use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::{Fits, Knn, Learner, Logistic, Mean, Ridge, Scratch, predict};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Generator, GeneratorKind, Population, Row};

const M: usize = 3;

fn population(kind: GeneratorKind) -> Arc<Population> {
    let mut generator = Generator::new(kind);
    generator.size = 5;
    generator.dimension = 2;
    Arc::new(generator.population(3).unwrap())
}

/// Each sample in the order of the trials, with what the pass gave for it.
fn enumerate(
    population: &Arc<Population>,
    family: Arc<dyn Family>,
    loss: Loss,
    pass: Pass<Setup>,
) -> Vec<(Vec<Row>, Vec<f64>)> {
    let setup = Setup::new(population.clone(), family, loss, M, Draws::Listed);
    let trials = setup.enumerated_samples().unwrap();
    let table = tabulate(&Trials { subject: &setup, passes: vec![pass] }, trials).unwrap();
    let found = (0..trials).map(|trial| table[0].columns().iter().map(|of| of[trial]).collect());
    (0..M).map(|_| population.rows()).multi_cartesian_product().zip_eq(found).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let close = found.iter().zip_eq(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close, "{found:?} is not {expected:?}");
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn leaving_out_matches_plain_refits() {
    let population = population(GeneratorKind::GaussianClasses);
    let learners: [Arc<dyn Learner>; 4] = [
        Arc::new(Mean),
        Arc::new(Ridge { lambda: 0.1 }),
        Arc::new(Logistic { lambda: 0.1 }),
        Arc::new(Knn { k: 1 }),
    ];
    // One bag of everything is the learner itself. In the last, every bag holds position 0.
    let layouts =
        [vec![vec![0, 1, 2]], vec![vec![0, 1], vec![1, 2], vec![2]], vec![vec![0], vec![0, 1, 1]]];
    for (learner, bags) in learners.iter().cartesian_product(&layouts) {
        let fit = |rows: Vec<Row>, point: usize| {
            let mut out = Matrix::zeros(1, population.size());
            let fits = Fits::new(&population, Batch::single(&rows), population.points(), &[0]);
            if !rows.is_empty() {
                predict(&**learner, &fits, &mut out, &mut Scratch::default()).unwrap();
            }
            out.row(0)[point]
        };
        let average = |sample: &[Row], absent: usize, point: usize| {
            let some_lack = bags.iter().any(|bag| !bag.contains(&absent));
            let used = bags.iter().filter(|bag| !(some_lack && bag.contains(&absent)));
            let rows =
                |bag: &[usize]| bag.iter().filter(|&&i| i != absent).map(|&i| sample[i]).collect();
            mean(&used.map(|bag| fit(rows(bag), point)).collect_vec())
        };
        let family: Arc<dyn Family> = match bags.len() {
            1 => Arc::new(Singleton { learner: learner.clone(), seed: 0 }),
            _ => Arc::new(Bagging::new(learner.clone(), 0, M, 1.0, Bags::Given(bags.clone()))),
        };
        let pass =
            Setup::passes(&["loo_change"], &Constants::default(), Mode::MonteCarlo).remove(0);
        for (sample, found) in enumerate(&population, family, Loss::Absolute, pass) {
            let change =
                |(i, point)| (average(&sample, i, point) - average(&sample, M, point)).abs() / 2.0;
            let changes = (0..M).cartesian_product(0..population.size()).map(change).collect_vec();
            let share = |step: f64| {
                mean(&changes.iter().map(|&c| f64::from(c > step + 1e-9)).collect_vec())
            };
            let curve = loo_curve().map(|(step, _)| share(step));
            assert_close(&found, &[mean(&changes)].into_iter().chain(curve).collect_vec());
        }
    }
}

#[test]
fn the_prior_matches_a_list_of_the_stumps() {
    // The hypercube's features have ties, and the linear generator's labels are real.
    let cases = [(GeneratorKind::Hypercube, Loss::ZeroOne), (GeneratorKind::Linear, Loss::Squared)];
    for ((kind, loss), eta) in cases.into_iter().cartesian_product([0.0, 0.7, 40.0]) {
        let population = population(kind);
        let mut stumps = vec![(0, f64::INFINITY)];
        for feature in 0..population.dimension() {
            let values = population.rows().map(|row| population.x(row)[feature]);
            let distinct = values.sorted_by(f64::total_cmp).dedup().collect_vec();
            stumps.extend(distinct.iter().dropping_back(1).map(|&value| (feature, value)));
        }
        let loss_at = |&((feature, threshold), sign): &((usize, f64), f64), row: Row| {
            let below = population.x(row)[feature] <= threshold;
            loss.value(if below { sign } else { -sign }, population.y(row))
        };
        let class = stumps.into_iter().cartesian_product([1.0, -1.0]).collect_vec();
        let risks = |rows: &[Row]| {
            let risk = |stump| mean(&rows.iter().map(|&row| loss_at(stump, row)).collect_vec());
            class.iter().map(risk).collect_vec()
        };
        let prior = |sample: &[Row]| {
            let weights = risks(sample).iter().map(|r| (-eta * M as f64 * r).exp()).collect_vec();
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect_vec()
        };
        let mut given = Constants::default();
        given.set("eta", eta);
        let pass = measurements::prior(&given);
        for (sample, found) in enumerate(&population, Arc::new(Fixed::Stumps), loss, pass) {
            let own = prior(&sample);
            let expected =
                |rows: &[Row]| own.iter().zip(risks(rows)).map(|(p, r)| p * r).sum::<f64>();
            let distance = |(position, row): (usize, Row)| {
                let mut neighbour = sample.clone();
                neighbour[position] = row;
                own.iter().zip(prior(&neighbour)).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0
            };
            let distances = (0..M).cartesian_product(population.rows()).map(distance).collect_vec();
            let largest = distances.iter().copied().fold(0.0, f64::max);
            let risk = expected(&population.rows().collect_vec());
            assert_close(&found, &[risk - expected(&sample), risk, largest, mean(&distances)]);
            assert!(largest <= (eta / 2.0).tanh() + 1e-12);
        }
    }
}
