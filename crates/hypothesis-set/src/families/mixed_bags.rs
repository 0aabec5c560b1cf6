//! Linear fits of the bags of mixed samples, found one bag at a time.
//!
//! Over the sign vectors, one bag's samples are themselves mixed samples, so a learner can share
//! work among them.

use stabilab_learner::{Extent, FitError, Fits, Learner, Objective, Scratch, fit_weights};
use stabilab_linalg::{LANES, Matrix};
use stabilab_sampler::{Batch, Row, Signs};

use crate::Sets;

/// No more weights than this are held at once: 8 MB.
const MOST_WEIGHTS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct MixedBags {
    /// For each bag, a row for each sign vector.
    weights: Vec<Matrix>,
    bag_samples: [Vec<Row>; 2],
    bag_signs: Signs,
}

impl MixedBags {
    /// About how many numbers it holds for so many bags.
    pub(super) fn numbers_held(learner: &dyn Learner, bags: f64, extent: Extent) -> f64 {
        let weights = bags * extent.mixed * extent.width();
        let gives_weights = matches!(learner.objective(), Some(Objective::Ridge { .. }));
        if gives_weights && weights <= MOST_WEIGHTS as f64 { weights } else { 0.0 }
    }

    /// Fits each bag of each sample. It returns false, with nothing fitted, unless the samples are
    /// mixed, the learner gives weights, and their number suits.
    pub(super) fn fit(
        &mut self,
        (learner, seed): (&dyn Learner, u64),
        bags: &[Vec<usize>],
        sets: &Sets<'_>,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let Batch::Mixed { sample, ghost, signs } = sets.batch else { return Ok(false) };
        let vectors = signs.count();
        let d = sets.population.dimension();

        // Fewer vectors would leave lanes idle that a sample's bags fill.
        if vectors < LANES || bags.len() * vectors * d.next_multiple_of(16) > MOST_WEIGHTS {
            return Ok(false);
        }

        let Self { weights, bag_samples, bag_signs } = self;
        weights.resize_with(bags.len(), Matrix::default);
        for (bag, positions) in bags.iter().enumerate() {
            for (own, whole) in bag_samples.iter_mut().zip([sample, ghost]) {
                own.clear();
                own.extend(positions.iter().map(|&position| whole[position]));
            }
            bag_signs.select(signs, positions);
            let [sample, ghost] = &*bag_samples;
            let batch = Batch::Mixed { sample, ghost, signs: bag_signs };
            let seeds = [seed.wrapping_add(bag as u64)];
            let fits = Fits::new(sets.population, batch, sets.at, &seeds);
            if !fit_weights(learner, &fits, &mut weights[bag], scratch)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn weights(&self, bag: usize, vector: usize) -> &[f64] {
        self.weights[bag].row(vector)
    }
}
