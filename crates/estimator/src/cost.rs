//! What the trials of a cell will take: their sets, and their memory.

use itertools::Itertools;
use stabilab_hypothesis_set::{Family, Solver, localised_numbers};
use stabilab_learner::Extent;
use stabilab_memory::{Footprint, NUMBER};
use stabilab_sampler::Population;

use crate::complexity::SIGNS_IN_A_BATCH;
use crate::neighbourhood::swaps_in_a_batch;
use crate::{Draws, Pass, Setup, Trial};

/// The numbers that a population keeps for each row besides its features, with their layout.
const BESIDE_EACH_ROW: f64 = 6.0;

/// The bytes of a population that is ready for predictions, with a second copy of its features.
pub fn population_bytes(rows: usize, dimension: usize) -> f64 {
    let rows = rows as f64;
    let dimension = dimension as f64;
    NUMBER * (rows * BESIDE_EACH_ROW + dimension * (2.0 * rows + 16.0))
}

/// The bytes that a family's proofs take, with its population, before there is a [`Setup`].
pub fn proof_bytes(family: &dyn Family, population: &Population, m: usize) -> f64 {
    let numbers =
        family.holdings(extent_of(population, m)).shared + localised_numbers(family, population);
    NUMBER * numbers + population_bytes(population.size(), population.dimension())
}

impl Setup {
    /// The swaps and the sign vectors for which these passes build a set in a trial.
    fn announced(&self, passes: &[Pass<Self>]) -> (usize, usize) {
        let mut trial = Trial::new(self);
        passes.iter().for_each(|pass| (pass.announce)(&mut trial));
        let asked = trial.shared.asked;
        let complexities = trial.shared.asked_complexities;
        let sigmas = match self.draws {
            Draws::Random { sigmas, .. } if complexities.losses || complexities.predictions => {
                sigmas
            }
            _ => 0,
        };
        (if asked.swaps || asked.gap_swaps { self.swaps_in_a_trial() } else { 0 }, sigmas)
    }

    /// The sets that a trial of these passes builds, at least.
    pub fn sets_in_a_trial(&self, passes: &[Pass<Self>]) -> f64 {
        let (swaps, sigmas) = self.announced(passes);
        (1 + swaps + swaps / swaps_in_a_batch(self.population.size()) + sigmas) as f64
    }

    fn numbers_in_buffers(&self, passes: &[Pass<Self>]) -> f64 {
        let needs = passes.iter().filter_map(|pass| pass.buffers);
        let by_name = needs.map(|(name, numbers)| (name, numbers(self))).into_grouping_map();
        by_name.reduce(|most, _, next| most.max(next)).values().sum()
    }

    /// The memory of these passes, with the population and the family.
    pub fn footprint(&self, passes: &[Pass<Self>]) -> Footprint {
        let population = &self.population;
        let (swaps, sigmas) = self.announced(passes);
        let points = passes.iter().map(|pass| (pass.most_points)(self.m)).max();

        // Passes at a few rows take what they would on a population that just lets samples differ.
        let rows = points
            .filter(|_| self.draws != Draws::Listed)
            .map_or(usize::MAX, |points| points.max(2 * self.m));

        let extent = Extent {
            rows: rows.min(population.size()) as f64,
            neighbours: 1.0 + swaps.min(swaps_in_a_batch(population.size())) as f64,
            mixed: sigmas.min(SIGNS_IN_A_BATCH) as f64,
            ..extent_of(population, self.m)
        };

        let family = self.family.holdings(extent);
        let is_within_unit = self.proved.reach.is_some_and(|reach| reach <= 1.0 + 1e-12);
        let is_straight = self.loss.degree(population.is_binary()) == Some(1.0) && is_within_unit;

        let solver = if family.basis > 0.0 && !is_straight {
            Solver::numbers_held(family.basis, extent, self.loss, is_within_unit) + family.decoded
        } else {
            0.0
        };
        let gathered = (extent.dimension + 4.0) * extent.distinct();

        // A linear body has slopes and intervals too, whatever the loss.
        let each_row = if family.basis > 0.0 { 12.0 } else { 8.0 };
        let own = each_row * extent.rows + gathered + extent.points * (4.0 + extent.mixed / NUMBER);
        let families = if self.smaller_family.is_some() { 2.0 } else { 1.0 };
        let each_thread = own + family.each_thread + solver + self.numbers_in_buffers(passes);

        // The proofs have given their memory back before any trial begins.
        let proofs = (localised_numbers(&*self.family, population) - each_thread).max(0.0);
        Footprint {
            shared: population_bytes(population.size(), population.dimension())
                + NUMBER * (families * family.shared + proofs),
            each_thread: NUMBER * each_thread,
        }
    }
}

/// That of single samples of size `m`.
fn extent_of(population: &Population, m: usize) -> Extent {
    let rows = population.size() as f64;
    let dimension = population.dimension() as f64;
    Extent { rows, dimension, points: m as f64, neighbours: 1.0, mixed: 0.0, listed: 0.0 }
}
