//! A hypothesis set, seen as the predictions that it allows at some points.

use std::sync::OnceLock;

use stabilab_learner::FitError;
use stabilab_linalg::{Matrix, greater, lesser};
use stabilab_sampler::{Population, Row};

use crate::starts::Starts;
use crate::{Basis, Lottery};

/// The predictions of one hypothesis set at some points.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Body<'a> {
    /// One hypothesis.
    Point(&'a [f64]),
    /// One hypothesis that is drawn at random.
    Lottery(Lottery<'a>),
    /// One hypothesis in each row of the matrix. The first wins ties.
    Finite(&'a Matrix),
    /// Both constants ±1, and each ±sign(x_j − t) for every feature j and threshold t.
    Stumps(&'a Population),
    /// Every function of x between two others.
    Band(Band<'a>),
    /// The linear image of a convex set.
    Linear(Linear<'a>),
}

/// All functions into [-1, 1] with `low − margin ≤ h ≤ high + margin` at each point. `low` and
/// `high` lie in [-1, 1] and depend on x alone.
#[derive(Clone, Copy, Debug)]
pub struct Band<'a> {
    /// The least prediction at each point, before the margin.
    pub low: &'a [f64],
    /// The member that ties go to.
    pub centre: &'a [f64],
    /// The greatest prediction at each point, before the margin.
    pub high: &'a [f64],
    /// With it, a band of one width needs no numbers but its centre.
    pub margin: f64,
}

impl Band<'_> {
    /// The least and greatest prediction at one point.
    pub fn ends(&self, point: usize) -> (f64, f64) {
        widened(self.low[point], self.high[point], self.margin)
    }
}

/// An interval with a margin on each side, as far as it stays in [-1, 1].
#[inline(always)]
pub(crate) fn widened(low: f64, high: f64, margin: f64) -> (f64, f64) {
    (greater(low - margin, -1.0), lesser(high + margin, 1.0))
}

/// The hypotheses Σ_i w_i · basis_i, for w in a convex shape. They are not clipped.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Linear<'a> {
    /// One row for each coordinate of w, one column for each point.
    pub basis: Basis<'a>,
    /// If each row of the basis is a clipped linear function of the features: their weights.
    pub factors: Option<&'a Matrix>,
    /// Where w lies.
    pub shape: Shape<'a>,
    /// A proved bound on every |prediction|. At most 1, it spares a look at the intervals.
    pub reach: f64,
    /// The range of predictions at each point, if the family has a faster way to it.
    pub intervals: Option<&'a Ranges>,
}

impl<'a> Linear<'a> {
    /// A body whose intervals the solver finds.
    pub fn new(basis: &'a Matrix, shape: Shape<'a>, reach: f64) -> Self {
        Self { basis: Basis::Dense(basis), factors: None, shape, reach, intervals: None }
    }

    /// Whether the reach keeps predictions in [-1, 1]. Scaling leaves r within rounding of 1, and
    /// that must not cost the exact methods.
    pub(crate) fn is_within_unit(&self) -> bool {
        self.reach <= 1.0 + 1e-13
    }
}

/// A convex set of coefficient vectors w.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape<'a> {
    /// ‖w‖₂ ≤ radius.
    Ball {
        /// The radius.
        radius: f64,
    },
    /// The hull of ±radius·x over the rows of a sample.
    Span {
        /// Where the rows come from.
        population: &'a Population,
        /// The rows.
        sample: &'a [Row],
        /// The bound on ‖α‖₁.
        radius: f64,
    },
    /// The hull of all orderings of some weights, which are given largest first and sum to 1.
    /// A capped simplex is one, and so is a simplex cut by an ℓ1 ball about its centre.
    Ranked(&'a [f64]),
    /// A polytope given by two-sided constraints.
    Slab(Slab<'a>),
}

/// {w : |w·normal_j − middle_j| ≤ half_width for every j}, known not to be empty.
#[derive(Clone, Copy, Debug)]
pub struct Slab<'a> {
    /// One column for each constraint. The rows are orthonormal.
    pub(crate) normals: &'a Matrix,
    /// As many constraints as w has coordinates, with independent normals.
    pub(crate) independent: &'a [usize],
    /// They depend on the normals alone, and are found when first wanted.
    pub(crate) starts: &'a OnceLock<Result<Starts, FitError>>,
    pub(crate) middle: &'a [f64],
    pub(crate) half_width: f64,
}

/// An interval at each point.
#[derive(Clone, Debug, Default)]
pub struct Ranges {
    /// The lower ends.
    pub low: Vec<f64>,
    /// The upper ends.
    pub high: Vec<f64>,
}

impl Ranges {
    pub(crate) fn resize(&mut self, count: usize) {
        self.low.resize(count, 0.0);
        self.high.resize(count, 0.0);
    }

    #[inline(always)]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&mut f64, &mut f64)> {
        self.low.iter_mut().zip(&mut self.high)
    }

    /// Becomes the ranges of `whole` at the points whose weight is not 0.
    pub(crate) fn select(&mut self, whole: &Self, weights: &[f64]) {
        for (kept, ends) in [(&mut self.low, &whole.low), (&mut self.high, &whole.high)] {
            let weighted = ends.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
            kept.clear();
            kept.extend(weighted.map(|(end, _)| end));
        }
    }

    /// Becomes [−factor·size, factor·size] at each point.
    pub(crate) fn set_symmetric(&mut self, factor: f64, sizes: &[f64]) {
        self.resize(sizes.len());
        for ((low, high), size) in self.iter_mut().zip(sizes) {
            *low = -factor * size;
            *high = factor * size;
        }
    }
}

/// Two certain ends for a supremum: a member attains `lower`, and no member exceeds `upper`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bracket {
    /// The value of the best member found.
    pub lower: f64,
    /// A certified upper bound.
    pub upper: f64,
}

impl Bracket {
    /// Ends closer than this differ by rounding alone.
    const ROUNDING: f64 = 1e-12;

    /// A solved supremum.
    pub fn exact(value: f64) -> Self {
        Self { lower: value, upper: value }
    }

    /// The bracket with these ends, which become one if only rounding parts them.
    pub fn new(lower: f64, upper: f64) -> Self {
        debug_assert!(upper >= lower - 1e-7, "a member at {lower} exceeds the bound {upper}");
        if upper - lower <= Self::ROUNDING { Self::exact(lower) } else { Self { lower, upper } }
    }

    /// Adds `other`, times a weight that is not negative.
    pub fn add_weighted(&mut self, weight: f64, other: Self) {
        self.lower += weight * other.lower;
        self.upper += weight * other.upper;
    }

    /// The bracket of the larger of two values.
    pub fn max(self, other: Self) -> Self {
        Self { lower: self.lower.max(other.lower), upper: self.upper.max(other.upper) }
    }

    /// Whether the ends meet.
    pub fn is_exact(self) -> bool {
        self.lower == self.upper
    }
}
