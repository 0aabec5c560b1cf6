//! The mean posterior of some samples, when each is completed by the same last point.

use stabilab_learner::Scratch;
use stabilab_linalg::{Matrix, product, transposed_product, vectorised};
use stabilab_sampler::Row;

use super::block::{Block, Tally};
use super::class::SIDE_BY_SIDE;
use super::near_ties::NearTies;
use super::posterior::Gibbs;

/// Above this η, few members are near enough the least total to be drawn.
const MOST_TILTED_ETA: f64 = 20.0;

/// Which of a sample's points are wanted. The two parts are independent of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Part {
    First,
    Second,
}

const PARTS: [Part; 2] = [Part::First, Part::Second];

#[derive(Default)]
struct Buffers {
    /// Whole samples in the first, or else their two parts.
    blocks: [Block; 2],
    /// Each member's loss at each last point, and the factor that it puts on its weight.
    losses: Matrix,
    factors: Matrix,
    masses: Matrix,
    shares: Matrix,
    sums: Matrix,
    near_ties: NearTies,
}

/// `draw` gives the parts of samples of m − 1 points. Each matrix of `out` gets an unbiased estimate
/// from `count` samples of its own: for each of the `last` rows, a column with the mean posterior once
/// that row is added. `LAST` is a small multiple of [`SIDE_BY_SIDE`].
///
/// At a large η with whole losses, a last point matters only in the rare samples with a near tie, so
/// many are needed. Each first part is then joined to every second part of its block.
pub fn with_each_row<const LAST: usize>(
    gibbs: &Gibbs,
    count: usize,
    mut draw: impl FnMut(Part, &mut Tally<'_>),
    last: &[Row; LAST],
    out: &mut [Matrix],
    scratch: &mut Scratch,
) {
    scratch.with(|buffers: &mut Buffers, _| {
        buffers.score_last(gibbs, last);

        for means in out {
            means.reset(gibbs.class.size(), LAST);
            for first in (0..count).step_by(SIDE_BY_SIDE) {
                let used = SIDE_BY_SIDE.min(count - first);
                if gibbs.eta() <= MOST_TILTED_ETA {
                    let whole = |_, tally: &mut Tally<'_>| {
                        PARTS.into_iter().for_each(|part| draw(part, tally))
                    };
                    buffers.blocks[0].draw(gibbs, used, whole);
                    buffers.add_by_tilting::<LAST>(gibbs, used, 1.0 / count as f64, means);
                    continue;
                }

                let Buffers { blocks, losses, near_ties, .. } = buffers;
                for (block, part) in blocks.iter_mut().zip(PARTS) {
                    block.draw(gibbs, used, |_, tally| draw(part, tally));
                    block.score(gibbs);
                }
                let parts = blocks.each_ref().map(|block| &block.totals);
                let share = 1.0 / count as f64;
                near_ties.add::<LAST>(
                    gibbs,
                    (parts, used),
                    losses.as_arrays(),
                    share,
                    means.as_arrays_mut(),
                );
            }
        }
    });
}

impl Buffers {
    fn score_last(&mut self, gibbs: &Gibbs, last: &[Row]) {
        let Self { blocks: [block, _], losses, factors, .. } = self;
        losses.reshape(gibbs.class.size(), last.len());
        factors.reshape(gibbs.class.size(), last.len());

        // A factor that all members share cancels, so the weights of a sample of one point will do.
        for (rows, first) in last.chunks(SIDE_BY_SIDE).zip((0..).step_by(SIDE_BY_SIDE)) {
            block.draw(gibbs, rows.len(), |lane, tally| tally.add(rows[lane]));
            block.score(gibbs);
            block.weigh(gibbs);

            for (from, to) in [(&block.totals, &mut *losses), (&block.weights, &mut *factors)] {
                for (member, values) in from.as_arrays::<SIDE_BY_SIDE>().iter().enumerate() {
                    to.row_mut(member)[first..][..SIDE_BY_SIDE].copy_from_slice(values);
                }
            }
        }
    }

    /// Adds `share` times the posteriors of the `used` samples that have been drawn. Each is weight ×
    /// factor / mass, so two matrix products serve every sample and last point.
    fn add_by_tilting<const LAST: usize>(
        &mut self,
        gibbs: &Gibbs,
        used: usize,
        share: f64,
        means: &mut Matrix,
    ) {
        let Self { blocks: [block, _], factors, masses, shares, sums, .. } = self;
        block.score(gibbs);
        block.weigh(gibbs);
        transposed_product(&block.weights, factors, masses);

        shares.reset(SIDE_BY_SIDE, LAST);
        for lane in 0..used {
            let pairs = shares.row_mut(lane).iter_mut().zip(masses.row(lane));
            pairs.for_each(|(own, mass)| *own = share / mass);
        }
        product(&block.weights, shares, sums);

        let [sums, factors] = [sums, factors].map(|of| of.as_arrays::<LAST>().as_flattened());
        let means = means.as_arrays_mut::<LAST>().as_flattened_mut();
        vectorised(
            #[inline(always)]
            || {
                for (mean, (sum, factor)) in means.iter_mut().zip(sums.iter().zip(factors)) {
                    *mean += sum * factor;
                }
            },
        );
    }
}
