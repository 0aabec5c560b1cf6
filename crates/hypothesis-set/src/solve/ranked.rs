//! The range of a blend at each point: its members' predictions, sorted and weighted by rank.

use stabilab_linalg::{Lanes, SortingNetwork, vectorised};

use crate::{Basis, Ranges};

const WIDTH: usize = Lanes::WIDTH;

#[derive(Debug, Default)]
pub(super) struct SortedMembers {
    /// The members' predictions at `WIDTH` points, each point's in rising order.
    sorted: Vec<Lanes>,
    network: SortingNetwork,
}

impl SortedMembers {
    /// About how many numbers it holds for so many members, with its network.
    pub(super) fn numbers_held(members: f64) -> f64 {
        members * (1.5 * WIDTH as f64 + members.log2().powi(2) / 12.0)
    }

    /// The minima and maxima that it takes to sort so many members at one point.
    pub(super) fn cost(&mut self, members: usize) -> usize {
        2 * self.network.comparisons(members)
    }

    /// Writes the ranges of the blend. `each` is shown every block of points in turn: its sorted
    /// predictions, and the two ends of its ranges.
    pub(super) fn sort(
        &mut self,
        members: Basis<'_>,
        weights: &[f64],
        out: &mut Ranges,
        mut each: impl FnMut(&[Lanes], [Lanes; 2]),
    ) {
        let Self { sorted, network } = self;
        let weights = &weights[..weights.partition_point(|&weight| weight > 0.0)];
        sorted.resize(members.rows(), Lanes::default());
        out.resize(members.columns());

        vectorised(
            #[inline(always)]
            || {
                for block in 0..members.columns().div_ceil(WIDTH) {
                    for (member, lanes) in sorted.iter_mut().enumerate() {
                        *lanes = members.lanes(member, block);
                    }
                    network.sort(sorted);
                    let [mut low, mut high] = [Lanes::default(); 2];
                    for (&weight, (&small, &large)) in
                        weights.iter().zip(sorted.iter().zip(sorted.iter().rev()))
                    {
                        low = added(low, weight, small);
                        high = added(high, weight, large);
                    }
                    write(low, block, &mut out.low);
                    write(high, block, &mut out.high);
                    each(sorted, [low, high]);
                }
            },
        );
    }
}

#[inline(always)]
pub(super) fn added(sum: Lanes, weight: f64, term: Lanes) -> Lanes {
    sum.with(term, |sum, term| sum + weight * term)
}

#[inline(always)]
pub(super) fn write(Lanes(found): Lanes, block: usize, ends: &mut [f64]) {
    match ends[block * WIDTH..].as_chunks_mut() {
        ([whole, ..], _) => *whole = found,
        ([], rest) => rest.iter_mut().zip(found).for_each(|(end, found)| *end = found),
    }
}
