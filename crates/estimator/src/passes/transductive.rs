//! A sample with n further points: the quantities of Theorem 6 and its lemmas.

use itertools::Itertools;
use rand::RngExt;
use stabilab_hypothesis_set::{Bracket, Union};
use stabilab_learner::FitError;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Purpose, Row, Stream};

use super::Bench;
use crate::enumeration::Enumeration;
use crate::{Experiment, Mode};

impl Experiment {
    /// The trial's sample followed by `n` further draws, and the stream that goes on from there.
    pub(crate) fn supersample(&self, trial: usize, sample: &[Row], n: usize) -> (Vec<Row>, Stream) {
        let mut stream = self.stream(Purpose::Transductive, trial);
        let further = (0..n).map(|_| self.population.draw(&mut stream));
        (sample.iter().copied().chain(further).collect(), stream)
    }
}

/// σ_i/(m + n) for a position that is held out, or is not.
fn weight(held_out: bool, m: usize, n: usize) -> f64 {
    if held_out { 1.0 / n as f64 } else { -1.0 / m as f64 }
}

impl Bench<'_> {
    /// The mean complexity, the gap of the split into S and the rest, and the largest complexity.
    pub(super) fn transductive(
        &mut self,
        trial: usize,
        sample: &[Row],
        n: usize,
    ) -> Result<[Bracket; 3], FitError> {
        let (m, experiment) = (sample.len(), self.experiment);
        let split = Matrix::from_fn(1, m + n, |_, i| weight(i >= m, m, n));
        let mut found = [Bracket::default(), Bracket::default(), Bracket::exact(f64::NEG_INFINITY)];
        let mut add =
            |bench: &mut Self, supersample: &[Row], complexity: Bracket, probability: f64| {
                found[0].add_weighted(probability, complexity);
                found[1].add_weighted(probability, bench.over_union(supersample, &split)?[0]);
                found[2] = found[2].max(complexity);
                Ok::<(), FitError>(())
            };
        if let Mode::MonteCarlo { sigmas, .. } = experiment.mode {
            let (supersample, mut stream) = experiment.supersample(trial, sample, n);
            let mut mean = Bracket::default();
            for supremum in self.transductive_draws(&supersample, sigmas, &mut stream)? {
                mean.add_weighted(1.0 / sigmas as f64, supremum);
            }
            add(self, &supersample, mean, 1.0)?;
        } else {
            for (rest, probability) in Enumeration::new(&experiment.population, n, true).iter() {
                let supersample = [sample, rest].concat();
                let complexity = self.exact_transductive(&supersample)?;
                add(self, &supersample, complexity, probability)?;
            }
        }
        Ok(found)
    }

    /// The suprema for `count` random weight vectors, whose mean estimates R̂_U.
    pub(crate) fn transductive_draws(
        &mut self,
        supersample: &[Row],
        count: usize,
        stream: &mut Stream,
    ) -> Result<Vec<Bracket>, FitError> {
        let (size, m) = (supersample.len(), self.experiment.m);
        let weights = Matrix::from_fn(count, size, |_, _| {
            weight(stream.random_range(0..size as u64) >= m as u64, m, size - m)
        });
        self.over_union(supersample, &weights)
    }

    fn exact_transductive(&mut self, supersample: &[Row]) -> Result<Bracket, FitError> {
        let (size, m) = (supersample.len(), self.experiment.m);
        let patterns: Vec<Vec<bool>> =
            (0..size).map(|_| [false, true]).multi_cartesian_product().collect();
        let weights = Matrix::from_fn(patterns.len(), size, |vector, i| {
            weight(patterns[vector][i], m, size - m)
        });
        let chance = |&held_out: &bool| (if held_out { size - m } else { m }) as f64 / size as f64;
        let mut mean = Bracket::default();
        for (pattern, supremum) in patterns.iter().zip(self.over_union(supersample, &weights)?) {
            mean.add_weighted(pattern.iter().map(chance).product(), supremum);
        }
        Ok(mean)
    }

    fn over_union(
        &mut self,
        supersample: &[Row],
        weights: &Matrix,
    ) -> Result<Vec<Bracket>, FitError> {
        let Experiment { population, family, loss, m, proved, .. } = self.experiment;
        let union = Union {
            family: &**family,
            cover: proved.cover,
            population,
            supersample,
            m: *m,
            loss: *loss,
        };
        union.suprema(weights, &mut self.solver, &mut self.scratch)
    }

    /// The supremum over H_S of R̂_T(h) − R̂_S(h), for a ghost sample T of size `n`.
    pub(super) fn ghost_gap(
        &mut self,
        trial: usize,
        sample: &[Row],
        n: usize,
    ) -> Result<Bracket, FitError> {
        let (m, (supersample, _)) = (sample.len(), self.experiment.supersample(trial, sample, n));
        self.supremum_at(sample, &supersample, (0..m + n).map(|i| weight(i >= m, m, n)))
    }
}
