//! The ranges of a blend after a few of its members have changed, found without sorting again.
//!
//! An end of the range is a multiple of the sum of all predictions, plus a multiple of the sum of
//! those below each *cut*, a rank at which the weights step.

use stabilab_linalg::{Lanes, LeastSums, Matrix};

use super::ranked::{SortedMembers, added, write};
use crate::{Basis, Ranges};

/// No more numbers than this are kept, so that a large population fits in memory: 32 MB.
const MOST_KEPT: usize = 1 << 22;

/// Each cut, and by how much the weight falls there in the low end and in the high end.
fn cuts(weights: &[f64]) -> impl Iterator<Item = (usize, [f64; 2])> {
    let step = |rank: usize| weights[rank - 1] - weights[rank];
    (1..weights.len())
        .map(move |rank| (rank, [step(rank), -step(weights.len() - rank)]))
        .filter(|(_, steps)| *steps != [0.0; 2])
}

#[derive(Debug, Default)]
pub(crate) struct Reranked {
    sorted: SortedMembers,
    /// The most changes that are updated, if any are.
    reach: Option<usize>,
    /// The two ends of the ranges at the start, for each block of points.
    ends: Vec<[Lanes; 2]>,
    sums: LeastSums,
    /// The multiples of the whole sum in the two ends, and then those of each cut's.
    multiples: Vec<[f64; 2]>,
}

impl Reranked {
    /// About how many numbers it holds for so many points, if `changes` are the fewest and the most
    /// members that change at once.
    pub(crate) fn numbers_held(weights: &[f64], points: f64, changes: [f64; 2]) -> f64 {
        let members = weights.len() as f64;
        let cuts = cuts(weights).count() as f64;
        // Beyond this, c changes at 4c² for each cut cost more than a sort at k·log²(k)/2.
        let worthwhile = members.log2() * (members / (8.0 * cuts)).sqrt();
        let ranks = match changes {
            [fewest, _] if fewest > worthwhile => 0.0,
            [_, most] => 2.0 + 2.0 * cuts * most.min(worthwhile),
        };
        1.5 * (ranks * points).min(MOST_KEPT as f64) + SortedMembers::numbers_held(members)
    }

    /// Writes the ranges of the blend, and prepares for updates of so many `changes` each.
    pub(crate) fn start(
        &mut self,
        members: &Matrix,
        weights: &[f64],
        changes: impl Iterator<Item = usize>,
        out: &mut Ranges,
    ) {
        let Self { sorted, reach, ends, sums, multiples } = self;
        multiples.clear();
        multiples.push([weights[weights.len() - 1], weights[0]]);
        multiples.extend(cuts(weights).map(|(_, steps)| steps));
        let cut_count = multiples.len() - 1;
        let sorting = sorted.cost(members.rows());
        let is_worthwhile = |&changes: &usize| {
            cut_count * LeastSums::cost(changes) <= sorting
                && 2 * (1 + cut_count * changes) * members.columns() <= MOST_KEPT
        };
        *reach = changes.filter(is_worthwhile).max();
        ends.clear();
        sums.reset(cuts(weights).map(|(rank, _)| rank), reach.unwrap_or(0));

        sorted.sort(Basis::Dense(members), weights, out, |sorted, found| {
            if reach.is_some() {
                ends.push(found);
                sums.push(sorted);
            }
        });
    }

    /// Writes the ranges of `members`. At the start, the rows listed in `changed` held those of
    /// `former` from `first_former` on.
    pub(crate) fn update(
        &mut self,
        members: &Matrix,
        changed: &[usize],
        (former, first_former): (&Matrix, usize),
        weights: &[f64],
        out: &mut Ranges,
    ) {
        let Self { sorted, reach, ends, sums, multiples } = self;
        if reach.is_none_or(|reach| changed.len() > reach) {
            return sorted.sort(Basis::Dense(members), weights, out, |_, _| {});
        }

        out.resize(members.columns());
        sums.for_each_shift(
            changed.len(),
            #[inline(always)]
            |i| [former.padded_row(first_former + i), members.padded_row(changed[i])],
            #[inline(always)]
            |block, shifts| {
                let [mut low, mut high] = ends[block];
                for (&shift, &[for_low, for_high]) in shifts.iter().zip(&*multiples) {
                    low = added(low, for_low, shift);
                    high = added(high, for_high, shift);
                }
                write(low, block, &mut out.low);
                write(high, block, &mut out.high);
            },
        );
    }
}
