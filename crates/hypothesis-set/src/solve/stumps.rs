//! The best decision stump, by one sweep along each feature.

use stabilab_sampler::{Points, Population};

use super::problem::TIE;

/// Predicts `below` where the feature is at most the threshold, and its opposite elsewhere.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stump {
    feature: usize,
    threshold: f64,
    below: f64,
}

impl Stump {
    pub(super) fn predict(self, x: &[f64]) -> f64 {
        if x[self.feature] <= self.threshold { self.below } else { -self.below }
    }
}

#[derive(Debug, Default)]
pub(super) struct StumpSolver {
    /// For each row of the population, what predicting +1 gains over −1.
    advantage: Vec<f64>,
}

impl StumpSolver {
    /// The stump with the greatest Σ gain(point, prediction), and that sum. Ties go to a
    /// constant, then to the first feature and the lowest threshold.
    pub(super) fn best(
        &mut self,
        population: &Population,
        at: &Points,
        gain: impl Fn(usize, f64) -> f64,
    ) -> (Stump, f64) {
        self.advantage.clear();
        self.advantage.resize(population.size(), 0.0);
        let mut all_positive = 0.0;
        let mut all_negative = 0.0;

        for (j, row) in at.rows().iter().enumerate() {
            let positive = gain(j, 1.0);
            let negative = gain(j, -1.0);
            self.advantage[row.index()] = positive - negative;
            all_positive += positive;
            all_negative += negative;
        }

        let constant = |below| Stump { feature: 0, threshold: f64::INFINITY, below };
        let mut best = if all_negative > all_positive + TIE {
            (constant(-1.0), all_negative)
        } else {
            (constant(1.0), all_positive)
        };

        for feature in 0..population.dimension() {
            let mut advantage_below = 0.0;
            for pair in population.order_by(feature).windows(2) {
                advantage_below += self.advantage[pair[0].index()];
                let options =
                    [(1.0, all_negative + advantage_below), (-1.0, all_positive - advantage_below)];
                for (below, total) in options {
                    let value = |side: usize| population.x(pair[side])[feature];
                    if total > best.1 + TIE && value(0) < value(1) {
                        best = (Stump { feature, threshold: value(0), below }, total);
                    }
                }
            }
        }
        best
    }
}
