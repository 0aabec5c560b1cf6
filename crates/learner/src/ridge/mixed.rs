//! Mixed samples, which share their outer products.
//!
//! For a group of sign vectors, each of the 2n points has a *pattern*: the set of the vectors whose
//! samples hold it. The points are listed by pattern, in the order of the Gray code. One sample
//! comes or goes from each pattern to the next, so each sample is a few stretches of the list.

use stabilab_linalg::{Edge, Matrix, Stretches, solve_systems};
use stabilab_sampler::{Row, Signs};

use super::system::Problem;
use crate::FitError;

const LARGEST_GROUP: usize = 8;
/// What one pattern costs in outer products.
const PATTERN_COST: usize = 4;
/// A sample's sums take rounding from points outside it, by up to r²/λ times the precision.
const LEAST_RELATIVE_PENALTY: f64 = 1e-6;

/// How many of `count` sign vectors to take together; `None` if sharing would not pay, or would
/// cost digits.
pub(super) fn group_size(problem: Problem<'_>, n: usize, count: usize) -> Option<usize> {
    if problem.lambda < LEAST_RELATIVE_PENALTY * problem.population.radius().powi(2) {
        return None;
    }
    let cost = |size: usize| count.div_ceil(size) * (2 * n + (PATTERN_COST << size));
    // Sharing also sorts and copies the points, so it must save a third.
    (1..=LARGEST_GROUP)
        .min_by_key(|&size| cost(size))
        .filter(|&size| 3 * cost(size) < 2 * count * n)
}

#[derive(Default)]
pub(super) struct Mixed {
    list: List,
    stretches: Stretches,
    systems: [Matrix; LARGEST_GROUP],
    buffer: Vec<f64>,
}

impl Mixed {
    pub fn fit(
        &mut self,
        problem: Problem<'_>,
        (sample, ghost, signs): (&[Row], &[Row], &Signs),
        group_size: usize,
        weights: &mut Matrix,
    ) -> Result<(), FitError> {
        let d = weights.columns();
        let population = problem.population;
        for first in (0..signs.count()).step_by(group_size) {
            let size = group_size.min(signs.count() - first);
            self.list.fill(sample, ghost, (first..first + size).map(|i| signs.negative(i)));
            let List { rows, edges, .. } = &self.list;
            let systems = &mut self.systems[..size];
            let pair = |place: usize| (population.x(rows[place]), population.y(rows[place]));
            self.stretches.lower_moments((rows.len(), d), pair, edges, systems);
            systems.iter_mut().for_each(|system| problem.penalise(sample.len(), system));
            solve_systems(systems, &mut self.buffer)?;
            for (i, system) in systems.iter().enumerate() {
                weights.row_mut(first + i).copy_from_slice(&system.row(d)[..d]);
            }
        }
        Ok(())
    }
}

/// The pattern at this rank of the Gray code.
fn pattern_at(rank: usize) -> usize {
    rank ^ rank >> 1
}

/// The points of both samples, sorted by the rank of their pattern.
#[derive(Default)]
struct List {
    rows: Vec<Row>,
    edges: Vec<Edge>,
    /// The rank of T_i's pattern. The pattern of S_i is its complement.
    ghost_ranks: Vec<u8>,
    starts: Vec<usize>,
}

impl List {
    fn fill<'a>(
        &mut self,
        sample: &[Row],
        ghost: &[Row],
        vectors: impl ExactSizeIterator<Item = &'a [bool]> + DoubleEndedIterator,
    ) {
        let Self { rows, edges, ghost_ranks, starts } = self;
        let size = vectors.len();
        ghost_ranks.clear();
        ghost_ranks.resize(sample.len(), 0);

        // A bit of a rank is the parity of the pattern's bits from there up.
        let extended = |rank: u8, bit: bool| rank << 1 | (rank & 1) ^ u8::from(bit);
        for negative in vectors.rev() {
            for (rank, &negative) in ghost_ranks.iter_mut().zip(negative) {
                *rank = extended(*rank, negative);
            }
        }

        let complement = usize::from((0..size).fold(0, |rank, _| extended(rank, true)));
        let ranks = ghost_ranks.iter().map(|&rank| usize::from(rank));

        // A counting sort: each rank's end moves down to its start as its points are placed.
        starts.clear();
        starts.resize(1 << size, 0);
        let starts = starts.as_mut_slice();
        for rank in ranks.clone() {
            starts[rank] += 1;
            starts[rank ^ complement] += 1;
        }

        (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        rows.resize(2 * sample.len(), Row::default());
        let rows = rows.as_mut_slice();

        for ((rank, &s), &t) in ranks.zip(sample).zip(ghost) {
            for (rank, row) in [(rank, t), (rank ^ complement, s)] {
                starts[rank] -= 1;
                rows[starts[rank]] = row;
            }
        }

        edges.clear();
        edges.extend((1..starts.len()).map(|rank| {
            let total = rank.trailing_zeros() as usize;
            let begins = pattern_at(rank) >> total & 1 == 1;
            Edge { place: starts[rank], total, sign: if begins { -1.0 } else { 1.0 } }
        }));

        // The last pattern holds the last sample alone.
        edges.push(Edge { place: rows.len(), total: size - 1, sign: 1.0 });
    }
}
