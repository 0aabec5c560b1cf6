//! Samples side by side, one in each lane of the processor.

use std::array::from_fn;

use stabilab_linalg::{
    ByColumn, Matrix, add_offsets, least_of_columns, vectorised, weighted_sums_of_columns,
};
use stabilab_sampler::Row;

use super::class::SIDE_BY_SIDE;
use super::posterior::{Gibbs, WHOLE_WEIGHTS};

/// Takes the points of one sample.
pub struct Tally<'a> {
    counts: &'a mut [ByColumn],
    lane: usize,
}

impl Tally<'_> {
    /// Adds a point.
    #[inline]
    pub fn add(&mut self, row: Row) {
        self.counts[row.index()][self.lane % SIDE_BY_SIDE] += 1.0;
    }
}

/// Up to [`SIDE_BY_SIDE`] samples. A lane without one holds the empty sample.
#[derive(Default)]
pub(super) struct Block {
    /// How often each sample has each row, until it is scored.
    pub(super) counts: Matrix,
    /// Each member's total and its weight.
    pub(super) totals: Matrix,
    pub(super) weights: Matrix,
    excesses: Matrix,
}

/// What weighing has found of each sample.
pub(super) struct Weighed {
    /// The least total.
    pub(super) least: ByColumn,
    /// The sum of the weights.
    pub(super) mass: ByColumn,
    /// The sum of each weight times its excess.
    pub(super) excess: ByColumn,
}

impl Block {
    /// Counts the rows of so many samples, which `draw` gives by their lanes.
    pub(super) fn draw(
        &mut self,
        gibbs: &Gibbs,
        samples: usize,
        mut draw: impl FnMut(usize, &mut Tally<'_>),
    ) {
        self.counts.reset(gibbs.class.rows(), SIDE_BY_SIDE);
        let counts = self.counts.as_arrays_mut();
        (0..samples).for_each(|lane| draw(lane, &mut Tally { counts, lane }));
    }

    /// Finds their totals.
    pub(super) fn score(&mut self, gibbs: &Gibbs) {
        gibbs.class.totals_side_by_side(&mut self.counts, &mut self.totals);
    }

    /// Finds the weights that go with the totals.
    pub(super) fn weigh(&mut self, gibbs: &Gibbs) -> Weighed {
        let least = least_of_columns(&self.totals);
        self.weights.reshape(self.totals.rows(), SIDE_BY_SIDE);

        if let Some(table) = gibbs.weights.as_deref() {
            look_up(table, &self.totals, least, &mut self.weights);
            let [mass, total] = weighted_sums_of_columns(&self.weights, &self.totals);
            let excess = from_fn(|lane| total[lane] - least[lane] * mass[lane]);
            return Weighed { least, mass, excess };
        }

        add_offsets(&self.totals, least.map(|least| -least), |_| 0.0, &mut self.excesses);
        let excesses = self.excesses.as_arrays_mut::<SIDE_BY_SIDE>().as_flattened_mut();
        let weights = self.weights.as_arrays_mut::<SIDE_BY_SIDE>().as_flattened_mut();
        vectorised(
            #[inline(always)]
            || {
                for (weight, excess) in weights.iter_mut().zip(excesses) {
                    *excess = gibbs.excess(*excess, 0.0);
                    *weight = gibbs.weight(*excess);
                }
            },
        );

        let [mass, excess] = weighted_sums_of_columns(&self.weights, &self.excesses);
        Weighed { least, mass, excess }
    }
}

/// The weights of whole totals. Plain loads are quicker than a vector's gather on many processors.
fn look_up(table: &[f64; WHOLE_WEIGHTS], totals: &Matrix, least: ByColumn, weights: &mut Matrix) {
    // Adding 2^52 leaves a small whole number in the lowest bits.
    let offsets = least.map(|least| (1_u64 << 52) as f64 - least);
    let totals = totals.as_arrays::<SIDE_BY_SIDE>();

    for (weights, totals) in weights.as_arrays_mut().iter_mut().zip(totals) {
        let excess = |lane: usize| (totals[lane] + offsets[lane]).to_bits() as usize;
        *weights = from_fn::<_, SIDE_BY_SIDE, _>(|lane| table[excess(lane) % WHOLE_WEIGHTS]);
    }
}
