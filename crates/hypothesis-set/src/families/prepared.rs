//! A family that fills and scales a table by each sample alone, as a pipeline would.

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Reads, Scratch};
use stabilab_sampler::{Batch, Points, Population};

use crate::{Bracket, Cover, Family, Holdings, Proved, Sets, Visitor};

/// Builds each set of another family on the features as that set's own sample prepares them. So no
/// row outside a sample shapes its fit, and a swap moves the scaling too.
pub struct PreparedOnSample {
    family: Arc<dyn Family>,
    population: Arc<Population>,
}

impl PreparedOnSample {
    /// Whether the rows outside a sample would otherwise have a say in the family's sets.
    pub fn is_needed(family: &dyn Family, population: &Population) -> bool {
        let preparation = population.preparation();
        let is_filled = !preparation.gaps.is_empty();
        match family.reads() {
            Reads::Nothing => false,
            Reads::Order => is_filled,
            Reads::Values => is_filled || preparation.is_scaled,
        }
    }

    /// The family, on this population.
    pub fn new(family: Arc<dyn Family>, population: Arc<Population>) -> Self {
        Self { family, population }
    }
}

impl Family for PreparedOnSample {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|(at, point_at): &mut (Points, Vec<usize>), scratch| {
            sets.for_each(scratch, |index, sample, scratch| {
                let prepared = self.population.as_prepared_on(sample);
                let prepared = prepared.map_err(|error| FitError::Other(Arc::new(error)))?;
                prepared.gather(sets.at.rows(), at, point_at);

                let batch = Batch::single(sample);
                let own = Sets { population: &prepared, batch, at, runs: &[], ..*sets };
                self.family.visit_sets(&own, scratch, &mut |_, body| visit(index, body))
            })
        })
    }

    /// The proofs of stability take the features as fixed, and a row outside the sample can now have
    /// any norm. What is proved at the sample's own rows, or follows from clipping, still holds.
    fn proved(&self, m: usize, r: f64) -> Proved {
        // A filled row is no longer than its known part and the mean row together.
        let in_sample = if self.population.preparation().is_scaled { 1.0 } else { 2f64.sqrt() * r };
        let fixed = self.family.proved(m, in_sample);

        let mut proved = Proved::new(None, fixed.width);
        proved.constants = fixed.constants;
        proved.constants.retain(|(name, _)| !["s", "ball_radius"].contains(name));
        if fixed.cover == Cover::Clipped { proved.clipped() } else { proved }
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let own = self.family.holdings(extent);
        // Each thread has a population, its points, and whatever a family adds to a population.
        let rows = self.population.size() as f64;
        let copy = rows * (3.0 * extent.dimension + 6.0) + own.shared;
        Holdings { each_thread: own.each_thread + copy, ..own }
    }

    fn ignores_order(&self) -> bool {
        self.family.ignores_order()
    }

    fn most_members(&self, population: &Population, m: usize) -> Option<Bracket> {
        // Only a count that no filling can change carries over.
        self.family.most_members(population, m).filter(|most| most.upper == 1.0)
    }

    fn has_only_functions(&self) -> bool {
        self.family.has_only_functions()
    }

    fn busiest_position(&self) -> Option<usize> {
        self.family.busiest_position()
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        let family = self.family.reseeded(seed)?.into();
        Some(Box::new(Self::new(family, self.population.clone())))
    }
}
