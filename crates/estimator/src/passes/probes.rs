//! What a family says of itself at one sample: its seeds, its local stability and its projection.

use std::sync::Arc;

use rand::RngExt;
use stabilab_learner::FitError;
use stabilab_sampler::{Purpose, Row, Swap};

use super::Bench;
use super::neighbourhood::Asked;
use crate::Experiment;
use crate::experiment::WeightedSwaps;

impl Bench<'_> {
    /// With the family's randomness drawn anew: the most bags that hold one position, β from
    /// witness to proof, and Ψ.
    pub(super) fn reseeded(&mut self, trial: usize, sample: &[Row]) -> Result<[f64; 5], FitError> {
        let Experiment { population, family, loss, m, mode, .. } = self.experiment;
        let mut stream = self.experiment.stream(Purpose::Verify, trial);
        let family = family.reseeded(stream.random()).map_or_else(|| family.clone(), Arc::from);
        let experiment = Experiment::new(population.clone(), family, *loss, *m, *mode);
        let mut swaps = WeightedSwaps::default();
        swaps.draw(&experiment, experiment.swaps_in_a_trial(), &mut stream);
        if let Some(busiest) = experiment.family.busiest_position() {
            swaps.swaps.iter_mut().for_each(|swap| swap.position = busiest);
        }
        let mut bench = Bench::new(&experiment);
        std::mem::swap(&mut bench.scratch, &mut self.scratch);
        let found = bench.neighbourhood(
            sample,
            &swaps,
            Asked { gap: true, swaps: true, ..Asked::default() },
        );
        self.scratch = bench.scratch;
        let count = experiment.proved.constants.iter().find(|(name, _)| *name == "bag_count");
        let (found, count) = (found?, count.map_or(0.0, |&(_, count)| count));
        Ok([
            count,
            found.beta.0,
            experiment.beta().max(found.beta.0),
            found.gap.lower,
            found.gap.upper,
        ])
    }
}

/// The proved β at this sample, outward and in both directions.
pub(super) fn local_betas(experiment: &Experiment, sample: &[Row]) -> [f64; 2] {
    let local = experiment.family.local_shift(&experiment.population, sample);
    local
        .map_or([1.0; 2], |shift| shift.betas(experiment.loss))
        .map(|beta| beta.min(experiment.beta()))
}

/// The most that a swap turns the projection, and the bound from the sample's eigengap.
pub(super) fn projection(
    experiment: &Experiment,
    sample: &[Row],
    swaps: &[Swap],
) -> Result<[f64; 2], FitError> {
    let found = experiment.family.projection_shifts(&experiment.population, sample, swaps)?;
    Ok(found.map_or([0.0, 1.0], |(shifts, bound)| [shifts.into_iter().fold(0.0, f64::max), bound]))
}
