//! One thread's solver and buffers, for questions about the set of any sample.

use stabilab_hypothesis_set::{Bracket, Family, Loss, Sets, Solver};
use stabilab_learner::{FitError, Scratch};
use stabilab_sampler::{Batch, Points, Row, Run};

use crate::Setup;

/// A sample, with its counts if those are at hand.
#[derive(Clone, Copy)]
pub(crate) struct Counted<'a> {
    pub(crate) sample: &'a [Row],
    /// Its rows with their counts, or none.
    pub(crate) runs: &'a [Run],
}

impl<'a> Counted<'a> {
    pub(crate) fn new(sample: &'a [Row], runs: &'a [Run]) -> Self {
        Self { sample, runs }
    }

    /// Writes the share of the sample at each of so many rows.
    pub(crate) fn shares(self, rows: usize, out: &mut Vec<f64>) {
        let m = self.sample.len() as f64;
        out.clear();
        out.resize(rows, 0.0);
        if self.runs.is_empty() {
            self.sample.iter().for_each(|row| out[row.index()] += 1.0 / m);
        } else {
            self.runs.iter().for_each(|&(row, count)| out[row.index()] = f64::from(count) / m);
        }
    }
}

impl<'a> From<&'a [Row]> for Counted<'a> {
    fn from(sample: &'a [Row]) -> Self {
        Self::new(sample, &[])
    }
}

/// A setup with one thread's solver and buffers.
pub struct Workspace<'a> {
    /// The setup.
    pub setup: &'a Setup,
    pub(crate) solver: Solver,
    pub(crate) scratch: Scratch,
}

impl<'a> Workspace<'a> {
    pub(crate) fn new(setup: &'a Setup) -> Self {
        Self { setup, solver: Solver::default(), scratch: Scratch::default() }
    }

    /// Lends `work` a workspace whose family has its own randomness drawn from `seed`. The
    /// population and the samples stay, so a pass can average over that randomness alone.
    pub fn reseeded<R>(&mut self, seed: u64, work: impl FnOnce(&mut Workspace<'_>) -> R) -> R {
        let setup = self.setup.reseeded(seed);
        let mut other = Workspace::new(&setup);

        other.trade(self);
        let result = work(&mut other);
        other.trade(self);
        result
    }

    /// Exchanges its solver and buffers for those of another.
    pub(crate) fn trade(&mut self, other: &mut Workspace<'_>) {
        std::mem::swap(&mut self.solver, &mut other.solver);
        self.scratch.trade(&mut other.scratch);
    }

    /// The least true risk in the set that a family has for `sample`.
    pub(crate) fn least_risk(
        &mut self,
        family: &dyn Family,
        Counted { sample, runs }: Counted<'_>,
        loss: Loss,
    ) -> Result<Bracket, FitError> {
        let Setup { population, meter, .. } = self.setup;
        let at = population.points();
        let mut found = Bracket::default();
        let c: Vec<f64> = population.weights().iter().map(|weight| -weight).collect();

        meter.visit_sets(
            family,
            &Sets::new(population, Batch::single(sample), at).with_runs(runs),
            &mut self.scratch,
            &mut |_, body| {
                found = self.solver.supremum(body, at, loss, &c)?;
                Ok(())
            },
        )?;
        Ok(Bracket { lower: (-found.upper).max(0.0), upper: (-found.lower).max(0.0) })
    }

    /// The supremum of Σ weights_i·L(h, rows_i) over the set of `sample`.
    pub fn supremum_at(
        &mut self,
        sample: &[Row],
        rows: &[Row],
        weights: impl Iterator<Item = f64>,
    ) -> Result<Bracket, FitError> {
        let Setup { population, family, loss, meter, .. } = self.setup;
        self.scratch.with(|(at, point_at, c): &mut (Points, Vec<usize>, Vec<f64>), scratch| {
            population.gather(rows, at, point_at);
            scatter(point_at, weights, at.count(), c);
            let mut found = Bracket::exact(f64::NAN);
            meter.visit_sets(
                &**family,
                &Sets::new(population, Batch::single(sample), at),
                scratch,
                &mut |_, body| {
                    found = self.solver.supremum(body, at, *loss, c)?;
                    Ok(())
                },
            )?;
            Ok(found)
        })
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        self.setup.meter.take_fits(&mut self.scratch);
    }
}

/// Adds up, at each of `count` points, the weights of the positions that it stands at.
pub(crate) fn scatter(
    point_at: &[usize],
    weights: impl Iterator<Item = f64>,
    count: usize,
    out: &mut Vec<f64>,
) {
    out.clear();
    out.resize(count, 0.0);
    point_at.iter().zip(weights).for_each(|(&point, weight)| out[point] += weight);
}
