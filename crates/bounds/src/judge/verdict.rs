//! The answers that the judge can give.

use crate::Interval;

/// Whether a statement is true in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// An assumption fails.
    NotApplicable,
    /// It is false.
    Refuted,
    /// It is true whatever value its subject has.
    Vacuous,
    /// Its two sides may be equal, and are within 10 %. Either may be the larger.
    Tight,
    /// It is true.
    Holds,
    /// The evidence does not settle it.
    Inconclusive,
    /// It has a free constant, which is fitted to the cell.
    Fitted,
}

impl Verdict {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotApplicable => "not-applicable",
            Self::Refuted => "refuted",
            Self::Vacuous => "vacuous",
            Self::Tight => "tight",
            Self::Holds => "holds",
            Self::Inconclusive => "inconclusive",
            Self::Fitted => "fitted",
        }
    }

    /// Each verdict, in the order of a tally.
    pub const ALL: [Self; 7] = [
        Self::Holds,
        Self::Tight,
        Self::Vacuous,
        Self::Fitted,
        Self::Inconclusive,
        Self::NotApplicable,
        Self::Refuted,
    ];

    /// What it says, in plain sentences.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::NotApplicable => "An assumption of the claim fails here, so it says nothing.",
            Self::Refuted => {
                "The claim is false here. This verdict never rests on an approximation of the sampling error."
            }
            Self::Vacuous => {
                "The claim would be true whatever had been measured, as a bound of 1 or more on the gap is."
            }
            Self::Tight => "The two sides may be equal, and are surely within 10 % of each other.",
            Self::Holds => {
                "The claim is true here. That is no proof for other data, and no guarantee: it may \
                 hold with β at its witness while the proved β is larger."
            }
            Self::Fitted => {
                "The claim has a free constant C, and some C fits this cell. That is no evidence for \
                 it, and no guarantee. free_constants.csv says whether one C serves every sample size."
            }
            Self::Inconclusive => {
                "The evidence does not settle the claim. Its note in claims.csv says what would."
            }
        }
    }
}

/// Whether the upper end of a bound promises anything about the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guarantee {
    /// It is below 1.
    Proved,
    /// It is not below 1.
    Vacuous,
    /// An input has no proof, or the claim is no proved bound on the gap.
    None,
}

impl Guarantee {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Vacuous => "vacuous",
            Self::None => "none",
        }
    }
}

/// Which value of a free constant makes a claim strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The least, as in an upper bound.
    Least,
    /// The greatest, as in a lower bound.
    Greatest,
}

impl Direction {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Least => "least",
            Self::Greatest => "greatest",
        }
    }
}

/// The strongest constant, from 0 up, with which a claim is true in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NeededConstant {
    /// Whether that is the least or the greatest.
    pub direction: Direction,
    /// Where the bound meets what was measured.
    pub estimate: Option<f64>,
    /// With this constant the claim holds; `None` if the evidence shows that of none.
    pub sure: Option<f64>,
    /// Any stronger constant goes against Student's limits, where those apply.
    pub likely: f64,
    /// Any stronger constant is refuted.
    pub possible: f64,
}

impl NeededConstant {
    /// The constants that are neither refuted nor shown to be more than enough.
    pub fn limits(&self) -> Interval {
        self.reaching(self.possible)
    }

    /// The part of them that Student's limits leave.
    pub fn likely_limits(&self) -> Interval {
        self.reaching(self.likely)
    }

    fn reaching(&self, strongest: f64) -> Interval {
        let limits = match self.direction {
            Direction::Least => {
                Interval::new(strongest, self.sure.unwrap_or(f64::INFINITY).max(strongest))
            }
            Direction::Greatest => {
                Interval::new(self.sure.unwrap_or(0.0).min(strongest), strongest)
            }
        };
        // A verdict allows for rounding, so an exact cell's limits can fall just short of its estimate.
        self.estimate.map_or(limits, |estimate| limits.hull(Interval::point(estimate)))
    }
}
