//! The Gibbs distribution against a list of all stumps, and its fast path against fitting again.

use itertools::Itertools;
use stabilab_hypothesis_set::Loss;
use stabilab_hypothesis_set::randomised::*;
use stabilab_learner::Scratch;
use stabilab_sampler::Row;

use crate::support::*;

/// The same learner with only what a new one must give.
struct Plainly(GibbsStumps);

impl RandomisedLearner for Plainly {
    fn fit(&self, problem: Problem<'_>, out: &mut Distribution, scratch: &mut Scratch) {
        self.0.fit(problem, out, scratch);
    }
}

/// The true and the sample risk of each stump, and of the two constants.
fn risks_of_all(Problem { population, loss, sample }: Problem<'_>) -> Vec<[f64; 2]> {
    let mut cuts = vec![(0, f64::INFINITY)];
    for feature in 0..population.dimension() {
        let values = population.rows().map(|row| population.x(row)[feature]);
        let distinct = values.sorted_by(f64::total_cmp).dedup().collect_vec();
        cuts.extend(distinct[..distinct.len() - 1].iter().map(|&value| (feature, value)));
    }

    let risks = |((feature, threshold), sign): ((usize, f64), f64)| {
        let at = |row: Row| {
            let prediction = if population.x(row)[feature] <= threshold { sign } else { -sign };
            loss.value(prediction, population.y(row))
        };
        let risk = population.rows().map(|row| population.weights()[row.index()] * at(row)).sum();
        [risk, sample.iter().map(|&row| at(row)).sum::<f64>() / sample.len() as f64]
    };
    cuts.into_iter().cartesian_product([1.0, -1.0]).map(risks).collect()
}

#[test]
fn the_distribution_and_its_moves_are_those_of_the_definition() {
    let mut fitted = Distribution::default();
    let scratch = &mut Scratch::default();

    for case in 0..60 {
        let rng = &mut rng(case);
        let m = 1 + case as usize % 7;
        let population = &population(rng, 2 + case as usize % 9, 1 + case as usize % 3);
        let sample = &sample(rng, population, m);
        let loss = [Loss::Absolute, Loss::Squared][case as usize % 2];
        let problem = Problem { population, loss, sample };
        let learner = GibbsStumps { eta: [0.0, 0.3, 1.0, 4.0, 30.0][case as usize % 5] };
        learner.fit(problem, &mut fitted, scratch);

        let all = risks_of_all(problem);
        let weight = |risks: &[f64; 2]| (-learner.eta * m as f64 * risks[1]).exp();
        let mass: f64 = all.iter().map(weight).sum();
        let mean =
            |of: usize| all.iter().map(|risks| weight(risks) * risks[of]).sum::<f64>() / mass;
        assert_eq!(fitted.chances().count(), all.len());
        assert_close(fitted.risk(), mean(0), 1e-10);
        assert_close(fitted.sample_risk(m), mean(1), 1e-10);

        let swaps = (0..8).map(|_| population.draw_swap(m, rng)).collect_vec();
        let fast = learner.swap_distances(problem, &fitted, &swaps, scratch);
        let plain = Plainly(learner).swap_distances(problem, &fitted, &swaps, scratch);
        fast.into_iter().zip_eq(plain).for_each(|(fast, plain)| assert_close(fast, plain, 1e-10));
    }
}
