//! Patterns in the values of a column, wherever they come from.

use std::collections::HashMap;

use itertools::Itertools;

use crate::structure::names_identifier;
use crate::{Cells, Meaning};

/// In fewer rows than this, any pattern may be chance.
pub(crate) const FEWEST_ROWS: usize = 10;
/// A value is far out if its distance from the others is this many times their range.
pub(crate) const FAR: f64 = 3.0;

impl Cells {
    /// Whether the target can be read off this column.
    pub fn copies(&self, target: &Self) -> bool {
        let pairs = self.values.iter().copied().zip(target.values.iter().copied());
        is_copy(pairs, self.meaning != Meaning::Level && target.meaning != Meaning::Level)
    }

    /// Whether it only tells the rows apart: it counts them, or its heading makes it an identifier.
    pub fn names_rows(&self) -> bool {
        let counts = self.values.iter().tuple_windows().all(|(above, own)| own - above == 1.0);
        let is_named = names_identifier(&self.name) && self.known().map(f64::to_bits).all_unique();
        (counts && self.meaning == Meaning::Amount) || is_named
    }

    /// A repeated number that stands so far from the others that it may mean a missing value.
    pub fn far_out_code(&self) -> Option<f64> {
        let ends = Extreme::both(self.known());
        let code = ends.into_iter().find(Extreme::is_code).map(|end| end.value);
        code.filter(|_| self.meaning == Meaning::Amount)
    }
}

/// The least or greatest value of a column, and how it stands to the others.
pub(crate) struct Extreme {
    pub value: f64,
    pub count: usize,
    /// The least and the greatest of the others.
    pub others: (f64, f64),
}

impl Extreme {
    /// Both ends, if there are enough other values to judge them by.
    pub fn both(values: impl Iterator<Item = f64> + Clone) -> Vec<Self> {
        let known = values.filter(|value| !value.is_nan());
        let is_varied = known.clone().map(f64::to_bits).unique().nth(5).is_some();
        let ends = known.clone().minmax().into_option().filter(|_| is_varied);
        let end = |value: f64| {
            let others = known.clone().filter(|&other| other != value).minmax().into_option()?;
            Some(Self {
                value,
                count: known.clone().filter(|&other| other == value).count(),
                others,
            })
        };
        ends.into_iter().flat_map(<[f64; 2]>::from).filter_map(end).collect()
    }

    /// Its distance from the others, over their range.
    pub fn distance(&self) -> f64 {
        let (least, most) = self.others;
        (least - self.value).max(self.value - most) / (most - least)
    }

    /// Zero is too often a true value.
    pub fn is_code(&self) -> bool {
        let is_nines = [999.0, 9999.0, 99999.0, 999999.0].contains(&self.value.abs());
        let is_below_all = self.value <= -99.0 && self.others.0 >= 0.0;
        let is_far = self.distance() > if is_nines { 1.0 } else { FAR };
        self.count > 1 && self.value != 0.0 && (is_below_all || is_far)
    }
}

/// Whether the second of each pair can be read off the first.
pub(crate) fn is_copy(pairs: impl Iterator<Item = (f64, f64)> + Clone, are_amounts: bool) -> bool {
    let pairs = pairs.filter(|(value, _)| !value.is_nan());
    pairs.clone().nth(FEWEST_ROWS - 1).is_some()
        && (recodes(pairs.clone()) || (are_amounts && is_linear(pairs)))
}

/// Whether a few values on one side stand one to one for those on the other.
fn recodes(pairs: impl Iterator<Item = (f64, f64)>) -> bool {
    let (mut forward, mut backward, mut count) = (HashMap::new(), HashMap::new(), 0);
    for (a, b) in pairs.map(|(a, b)| (a.to_bits(), b.to_bits())) {
        if *forward.entry(a).or_insert(b) != b
            || *backward.entry(b).or_insert(a) != a
            || forward.len() > 100
        {
            return false;
        }
        count += 1;
    }
    (2..=count / 4).contains(&forward.len())
}

/// Whether the pairs lie on a line, up to rounding.
fn is_linear(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> bool {
    let count = pairs.clone().count() as f64;
    let (x, y) = pairs.clone().fold((0.0, 0.0), |(x, y), (a, b)| (x + a / count, y + b / count));
    let [xx, yy, xy] = pairs.fold([0.0; 3], |[xx, yy, xy], (a, b)| {
        [xx + (a - x).powi(2), yy + (b - y).powi(2), xy + (a - x) * (b - y)]
    });
    xy.abs() > 0.99999 * xx.sqrt() * yy.sqrt()
}
