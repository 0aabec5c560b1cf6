//! What the posterior needs of its class.

use stabilab_linalg::{Matrix, NARROW};
use stabilab_sampler::{Points, Row};

use crate::Lottery;

/// How many samples are worked on side by side, one in each column of a matrix.
pub const SIDE_BY_SIDE: usize = NARROW;

/// A finite list of hypotheses, scored on one population under one loss. A member's *total* on a
/// sample is the sum of its losses there, m·R̂_S(h).
pub trait Class: Send + Sync {
    /// How many members it has. Some may predict alike.
    fn size(&self) -> usize;

    /// The population's N.
    fn rows(&self) -> usize;

    /// Whether every loss is 0 or 1, so that totals are whole.
    fn has_whole_losses(&self) -> bool;

    /// Writes each member's total on a sample.
    fn totals(&self, sample: &[Row], out: &mut Vec<f64>);

    /// The same for samples side by side. `counts` has a row for each row of the population, and
    /// may be overwritten. `out` gets a row for each member.
    fn totals_side_by_side(&self, counts: &mut Matrix, out: &mut Matrix);

    /// A member that is drawn with these chances, at some points.
    fn lottery<'a>(
        &self,
        chances: &'a [f64],
        at: &Points,
        buffers: &'a mut LotteryBuffers,
    ) -> Lottery<'a>;

    /// About how many numbers it holds for all threads, and its lottery for each.
    fn numbers_held(&self) -> [f64; 2];
}

/// What a class builds a lottery in.
#[derive(Default)]
pub struct LotteryBuffers {
    pub(super) predictions: Matrix,
    pub(super) positive: Vec<f64>,
    pub(super) by_rank: Vec<f64>,
}
