//! The Gibbs prior over the stumps, p_S(h) ∝ exp(−η·m·R̂_S(h)) (J.3).
//!
//! The class is the two constants and, for each feature and each gap between its values in the
//! population, the two stumps that change sign there.

use stabilab_hypothesis_set::Loss;
use stabilab_linalg::{dot, sum};
use stabilab_sampler::{Population, Row};

use crate::{Constants, Pass, Setup, Subject, WeightedSwaps, Workspace};

/// The prior's risks, and the largest and the mean distance that the swaps move it.
struct Measured {
    risk: f64,
    sample_risk: f64,
    largest: f64,
    mean: f64,
}

/// The prior at the inverse temperature `eta`.
pub fn prior(given: &Constants) -> Pass<Setup> {
    let eta = given.get("eta").unwrap_or(0.0);
    Setup::pass(format!("prior-{eta:?}"), move |trial| {
        Ok(trial.workspace.prior(eta, &trial.sample, &trial.swaps))
    })
    .value("prior_gap", -1.0..=1.0, |found| found.risk - found.sample_risk)
    .value("prior_risk", 0.0..=1.0, |found| found.risk)
    .value("prior_tv_swap", 0.0..=1.0, |found| found.largest)
    .value("prior_tv_mean", 0.0..=1.0, |found| found.mean)
    .finish()
    .for_each_swap()
}

/// The stumps of one feature. Of each pair of lists, the first is for those that predict +1 up to
/// their threshold and −1 above it, and the second for their opposites.
#[derive(Default)]
struct Stumps {
    feature: usize,
    thresholds: Vec<f64>,
    /// m·R̂_S.
    totals: [Vec<f64>; 2],
    risks: [Vec<f64>; 2],
    chances: [Vec<f64>; 2],
}

#[derive(Default)]
struct Prior {
    /// One entry for each feature, and a last one, with an infinite threshold, for the constants.
    groups: Vec<Stumps>,
    counts: Vec<f64>,
}

/// The losses at a row of predicting +1 and −1.
fn losses(population: &Population, loss: Loss, row: Row) -> [f64; 2] {
    [1.0, -1.0].map(|prediction| loss.value(prediction, population.y(row)))
}

impl Prior {
    fn fit(&mut self, population: &Population, loss: Loss, eta: f64, sample: &[Row]) {
        self.counts.clear();
        self.counts.resize(population.size(), 0.0);
        sample.iter().for_each(|row| self.counts[row.index()] += 1.0);

        // What predicting +1, and −1, at each row adds to the total and to the risk.
        let cost = |row: Row| {
            let weights = [self.counts[row.index()], population.weights()[row.index()]];
            losses(population, loss, row).map(|loss| weights.map(|weight| weight * loss))
        };
        let costs: Vec<[[f64; 2]; 2]> = population.rows().map(cost).collect();
        let whole = [0, 1].map(|sign| [0, 1].map(|of| costs.iter().map(|c| c[sign][of]).sum()));
        self.groups.resize_with(population.dimension() + 1, Stumps::default);

        for (index, group) in self.groups.iter_mut().enumerate() {
            group.feature = index % population.dimension();
            group.thresholds.clear();
            group.totals.iter_mut().chain(&mut group.risks).for_each(Vec::clear);
            if index == population.dimension() {
                group.push(f64::INFINITY, whole, whole);
                continue;
            }
            let mut below = [[0.0; 2]; 2];
            for pair in population.order_by(index).windows(2) {
                let added = costs[pair[0].index()].as_flattened();
                below.as_flattened_mut().iter_mut().zip(added).for_each(|(sum, cost)| *sum += cost);
                let [here, next] = [0, 1].map(|side| population.x(pair[side])[index]);
                if here < next {
                    group.push(here, below, whole);
                }
            }
        }

        let totals = self.groups.iter().flat_map(|group| group.totals.iter().flatten());
        let least = totals.copied().fold(f64::INFINITY, f64::min);
        let mut mass = 0.0;

        for group in &mut self.groups {
            for (chances, totals) in group.chances.iter_mut().zip(&group.totals) {
                chances.clear();
                chances.extend(totals.iter().map(|total| (eta * (least - total)).exp()));
                mass += sum(chances);
            }
        }

        let chances = self.groups.iter_mut().flat_map(|group| group.chances.iter_mut().flatten());
        chances.for_each(|chance| *chance /= mass);
    }

    fn expected(&self, values: fn(&Stumps) -> &[Vec<f64>; 2]) -> f64 {
        let lists = self.groups.iter().flat_map(|group| group.chances.iter().zip(values(group)));
        lists.map(|(chances, values)| dot(chances, values)).sum()
    }

    /// The distance to the prior after a swap. A stump's weight changes by a factor that depends
    /// only on its predictions at the two rows, so four masses stand for the whole class.
    fn distance(&self, population: &Population, loss: Loss, eta: f64, rows: [Row; 2]) -> f64 {
        let mut masses = [[0.0; 2]; 2];
        for group in &self.groups {
            let [a, b] = rows.map(|row| {
                let value = population.x(row)[group.feature];
                group.thresholds.partition_point(|&threshold| threshold < value)
            });
            for run in [0, a.min(b), a.max(b), group.thresholds.len()].windows(2) {
                let [first, second] = [a, b].map(|passed| usize::from(run[0] < passed));
                for (side, chances) in group.chances.iter().enumerate() {
                    masses[first ^ side][second ^ side] += sum(&chances[run[0]..run[1]]);
                }
            }
        }

        let [removed, added] = rows.map(|row| losses(population, loss, row));
        let exponents = removed.map(|removed| added.map(|added| eta * (removed - added)));
        let cases = || masses.as_flattened().iter().zip(exponents.as_flattened());
        let logs = || cases().map(|(mass, exponent)| mass.ln() + exponent);
        let top = logs().fold(f64::NEG_INFINITY, f64::max);
        let total: f64 = logs().map(|log| (log - top).exp()).sum();
        let changes = logs().zip(cases()).map(|(log, (mass, _))| (log - top).exp() / total - mass);
        (changes.map(f64::abs).sum::<f64>() / 2.0).min(1.0)
    }
}

impl Stumps {
    /// Adds a threshold, given the costs of the rows up to it and of all the rows.
    fn push(&mut self, threshold: f64, below: [[f64; 2]; 2], whole: [[f64; 2]; 2]) {
        self.thresholds.push(threshold);
        for side in 0..2 {
            let cost = |of: usize| below[side][of] + (whole[1 - side][of] - below[1 - side][of]);
            self.totals[side].push(cost(0));
            self.risks[side].push(cost(1));
        }
    }
}

impl Workspace<'_> {
    fn prior(&mut self, eta: f64, sample: &[Row], swaps: &WeightedSwaps) -> Measured {
        let population = &*self.setup.population;
        let loss = self.setup.loss;
        self.scratch.with(|prior: &mut Prior, _| {
            prior.fit(population, loss, eta, sample);
            let risk = prior.expected(|group| &group.risks).clamp(0.0, 1.0);
            let sample_risk = prior.expected(|group| &group.totals) / sample.len() as f64;
            let mut largest = 0f64;
            let mut mean = 0.0;
            for (swap, weight) in swaps.swaps.iter().zip(&swaps.weights) {
                let rows = [sample[swap.position], swap.replacement];
                let distance = prior.distance(population, loss, eta, rows);
                largest = largest.max(distance);
                mean += weight * distance;
            }
            Measured { risk, sample_risk, largest, mean }
        })
    }
}
