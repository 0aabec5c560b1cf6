//! A bound on the gap, in the form in which rival bounds can be ranked.

use crate::{Interval, Theory};

/// What a bound is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bounded {
    /// The size of the mean gap.
    MeanGap,
    /// The gap, except with probability δ.
    GapTail,
    /// The error rate of a fit on some of the sample, except with probability δ.
    CompressedRisk,
}

/// One bound in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// What it is on.
    pub bounded: Bounded,
    /// Its family, unless it is the user's.
    pub theory: Option<Theory>,
    /// Whether it is a claim of the atlas.
    pub is_of_the_atlas: bool,
    /// The bound, or its mean if each sample has its own.
    pub value: f64,
    /// The 95 % interval of that.
    pub interval: Interval,
    /// Whether one real sample could compute it, without the population.
    pub is_from_one_sample: bool,
}
