//! What such a learner is asked, and what it answers.

use stabilab_learner::Scratch;
use stabilab_linalg::dot;
use stabilab_sampler::{Population, Row, Swap};

use crate::Loss;

/// A sample, with what its hypotheses are scored by.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// Where the rows come from.
    pub population: &'a Population,
    /// L.
    pub loss: Loss,
    /// S.
    pub sample: &'a [Row],
}

/// Some hypotheses of a class. Each list has one entry for each.
#[derive(Clone, Debug, Default)]
pub struct Members {
    /// Q_S(h).
    pub chances: Vec<f64>,
    /// R(h).
    pub risks: Vec<f64>,
    /// m·R̂_S(h).
    pub totals: Vec<f64>,
}

/// Q_S, over a class that is the same at every sample.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// The class, in whatever parts suit its learner. The chances of all add up to 1.
    pub parts: Vec<Members>,
}

impl Distribution {
    /// The true risk of a hypothesis that is drawn from it.
    pub fn risk(&self) -> f64 {
        // Rounding can take the sum just outside.
        self.mean(|members| &members.risks).clamp(0.0, 1.0)
    }

    /// The same on its sample, which has `m` points.
    pub fn sample_risk(&self, m: usize) -> f64 {
        self.mean(|members| &members.totals) / m as f64
    }

    /// The chance of each hypothesis.
    pub fn chances(&self) -> impl Iterator<Item = f64> {
        self.parts.iter().flat_map(|members| members.chances.iter().copied())
    }

    /// Its distance in total variation from another over the same class.
    pub fn distance(&self, other: &Self) -> f64 {
        let changes = self.chances().zip(other.chances()).map(|(own, other)| (own - other).abs());
        (changes.sum::<f64>() / 2.0).min(1.0)
    }

    fn mean(&self, values: fn(&Members) -> &[f64]) -> f64 {
        self.parts.iter().map(|members| dot(&members.chances, values(members))).sum()
    }
}

/// A map from samples to distributions, S ↦ Q_S.
pub trait RandomisedLearner: Send + Sync {
    /// Writes Q_S over whatever `out` held.
    fn fit(&self, problem: Problem<'_>, out: &mut Distribution, scratch: &mut Scratch);

    /// How far each swap moves Q_S, which is `fitted`, in total variation. This is the plain path.
    fn swap_distances(
        &self,
        problem: Problem<'_>,
        fitted: &Distribution,
        swaps: &[Swap],
        scratch: &mut Scratch,
    ) -> Vec<f64> {
        scratch.with(|(sample, refitted): &mut (Vec<Row>, Distribution), scratch| {
            let distance = |swap: &Swap| {
                problem.sample.clone_into(sample);
                sample[swap.position] = swap.replacement;
                self.fit(Problem { sample, ..problem }, refitted, scratch);
                fitted.distance(refitted)
            };
            swaps.iter().map(distance).collect()
        })
    }
}
