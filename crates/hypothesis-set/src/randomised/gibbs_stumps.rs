//! The Gibbs distribution over the stumps, Q_S(h) ∝ exp(−η·m·R̂_S(h)) (J.3).
//!
//! For each feature and each gap between its values in the population, the class has the two stumps
//! that change sign there. The two constants come last, as stumps at an infinite threshold. Each
//! feature makes two parts of the distribution: the stumps that predict +1 up to their threshold
//! and −1 above it, and then their opposites.

use stabilab_learner::Scratch;
use stabilab_linalg::sum;
use stabilab_sampler::{Population, Row, Swap};

use super::distribution::{Distribution, Members, Problem, RandomisedLearner};

/// That learner.
#[derive(Clone, Copy, Debug)]
pub struct GibbsStumps {
    /// The inverse temperature η, for each point.
    pub eta: f64,
}

/// What predicting +1, and then −1, at some rows adds to a hypothesis's total and to its risk.
type Costs = [[f64; 2]; 2];

impl RandomisedLearner for GibbsStumps {
    fn fit(&self, problem: Problem<'_>, out: &mut Distribution, _: &mut Scratch) {
        score_stumps(problem, out);

        // Measured from the least total, no weight overflows.
        let totals = out.parts.iter().flat_map(|members| &members.totals);
        let least = totals.copied().fold(f64::INFINITY, f64::min);
        let mut mass = 0.0;
        for Members { chances, totals, .. } in &mut out.parts {
            chances.clear();
            chances.extend(totals.iter().map(|total| (self.eta * (least - total)).exp()));
            mass += sum(chances);
        }

        let chances = out.parts.iter_mut().flat_map(|members| &mut members.chances);
        chances.for_each(|chance| *chance /= mass);
    }

    /// A stump's weight changes by a factor that depends only on its predictions at the two rows,
    /// so four masses stand for the whole class.
    fn swap_distances(
        &self,
        problem: Problem<'_>,
        fitted: &Distribution,
        swaps: &[Swap],
        _: &mut Scratch,
    ) -> Vec<f64> {
        let thresholds = thresholds(problem.population);
        let distance = |swap: &Swap| {
            let rows = [problem.sample[swap.position], swap.replacement];
            let masses = masses_by_prediction(problem.population, fitted, &thresholds, rows);

            let [removed, added] = rows.map(|row| losses(problem, row));
            let exponents = removed.map(|removed| added.map(|added| self.eta * (removed - added)));
            distance_after_tilting(masses.as_flattened(), exponents.as_flattened())
        };
        swaps.iter().map(distance).collect()
    }
}

/// The losses at a row of predicting +1 and −1.
fn losses(problem: Problem<'_>, row: Row) -> [f64; 2] {
    [1.0, -1.0].map(|prediction| problem.loss.value(prediction, problem.population.y(row)))
}

/// Each row in the order of a feature but the last, with whether the next has a larger value.
fn rows_before_gaps(population: &Population, feature: usize) -> impl Iterator<Item = (Row, bool)> {
    let value = move |row: Row| population.x(row)[feature];
    population
        .order_by(feature)
        .windows(2)
        .map(move |pair| (pair[0], value(pair[0]) < value(pair[1])))
}

/// Those of each feature, and then that of the constants.
fn thresholds(population: &Population) -> Vec<Vec<f64>> {
    let of_feature = |feature: usize| {
        let before_gaps = rows_before_gaps(population, feature).filter(|(_, has_gap)| *has_gap);
        before_gaps.map(|(row, _)| population.x(row)[feature]).collect()
    };
    (0..population.dimension()).map(of_feature).chain([vec![f64::INFINITY]]).collect()
}

/// Writes the total and the risk of every stump.
fn score_stumps(problem: Problem<'_>, out: &mut Distribution) {
    let population = problem.population;
    let mut counts = vec![0.0; population.size()];
    problem.sample.iter().for_each(|row| counts[row.index()] += 1.0);

    let cost = |row: Row| {
        let weights = [counts[row.index()], population.weights()[row.index()]];
        losses(problem, row).map(|loss| weights.map(|weight| weight * loss))
    };
    let costs: Vec<Costs> = population.rows().map(cost).collect();
    let whole = [0, 1].map(|sign| [0, 1].map(|of| costs.iter().map(|row| row[sign][of]).sum()));

    out.parts.resize_with(2 * (population.dimension() + 1), Members::default);
    for members in &mut out.parts {
        members.totals.clear();
        members.risks.clear();
    }

    let (of_features, constants) = out.parts.split_at_mut(2 * population.dimension());
    for (feature, sides) in of_features.chunks_mut(2).enumerate() {
        let mut below = Costs::default();
        for (row, has_gap) in rows_before_gaps(population, feature) {
            let added = costs[row.index()].as_flattened();
            below.as_flattened_mut().iter_mut().zip(added).for_each(|(sum, cost)| *sum += cost);
            if has_gap {
                add_stumps(sides, below, whole);
            }
        }
    }
    add_stumps(constants, whole, whole);
}

/// Adds the two stumps of a threshold, given the costs of the rows up to it and of all the rows.
fn add_stumps(sides: &mut [Members], below: Costs, whole: Costs) {
    for (side, members) in sides.iter_mut().enumerate() {
        let cost = |of: usize| below[side][of] + (whole[1 - side][of] - below[1 - side][of]);
        members.totals.push(cost(0));
        members.risks.push(cost(1));
    }
}

/// The chance of each pair of predictions at two rows, with +1 before −1.
fn masses_by_prediction(
    population: &Population,
    fitted: &Distribution,
    thresholds: &[Vec<f64>],
    rows: [Row; 2],
) -> [[f64; 2]; 2] {
    let mut masses = [[0.0; 2]; 2];

    for (index, (sides, thresholds)) in fitted.parts.chunks(2).zip(thresholds).enumerate() {
        // Any feature does for the constants.
        let feature = index % population.dimension();
        let [a, b] = rows.map(|row| {
            let value = population.x(row)[feature];
            thresholds.partition_point(|&threshold| threshold < value)
        });

        // Within a run of thresholds, neither row changes its side.
        for run in [0, a.min(b), a.max(b), thresholds.len()].windows(2) {
            let [first, second] = [a, b].map(|passed| usize::from(run[0] < passed));
            for (side, members) in sides.iter().enumerate() {
                masses[first ^ side][second ^ side] += sum(&members.chances[run[0]..run[1]]);
            }
        }
    }
    masses
}

/// How far a distribution moves in total variation when each mass is multiplied by e to its exponent.
fn distance_after_tilting(masses: &[f64], exponents: &[f64]) -> f64 {
    let logs = || masses.iter().zip(exponents).map(|(mass, exponent)| mass.ln() + exponent);
    let top = logs().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = logs().map(|log| (log - top).exp()).sum();

    let changes = logs().zip(masses).map(|(log, mass)| (log - top).exp() / total - mass);
    (changes.map(f64::abs).sum::<f64>() / 2.0).min(1.0)
}
