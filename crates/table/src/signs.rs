//! Patterns in the values of a column, wherever they come from.

use std::collections::HashMap;

use itertools::Itertools;

use crate::codes::{self, Codes, Context};
use crate::structure::{names_identifier, words};
use crate::{Cells, Meaning};

/// In fewer rows than this, any pattern may be chance.
pub(crate) const FEWEST_ROWS: usize = 10;
/// A heading that ends in one of these names its rows.
const NAMING_WORDS: [&str; 6] = ["no", "nr", "code", "key", "serial", "record"];
/// One that ends in these may as well measure them, as a price index does.
const DOUBTFUL_WORDS: [&str; 3] = ["index", "number", "num"];

impl Cells {
    /// Whether the target can be read off this column.
    pub fn copies(&self, target: &Self) -> bool {
        let are_amounts = self.meaning != Meaning::Level && target.meaning != Meaning::Level;
        is_copy(&self.values, &target.values, are_amounts, 1)
    }

    /// Whether it only tells the rows apart: it counts them, or its heading makes it an identifier.
    pub fn names_rows(&self) -> bool {
        let counts = self.values.iter().tuple_windows().all(|(above, own)| own - above == 1.0);
        let is_named = names_identifier(&self.name) && self.known().map(f64::to_bits).all_unique();
        (counts && self.meaning == Meaning::Amount) || is_named
    }

    /// A number that stands so far from the others that it may mean a missing value.
    pub fn far_out_code(&self) -> Option<f64> {
        let Codes { sure, doubtful } = codes::find(&self.values, &Context::default());
        let code = sure.first().or(doubtful.first()).map(|code| code.value);
        code.filter(|_| self.meaning == Meaning::Amount)
    }
}

/// What is known of a column of whole numbers, besides the values in the rows kept.
pub(crate) struct WholeNumbers<'a> {
    pub heading: &'a str,
    pub is_first: bool,
    /// Its filled cells, in all rows.
    pub filled: usize,
    /// Whether it may be a design such as the doses 1 to n, so that only a heading can tell.
    pub may_be_design: bool,
}

impl WholeNumbers<'_> {
    /// Whether nearly every row has a number of its own, which is only its name.
    pub fn is_identifier(&self, values: &[f64]) -> bool {
        let known = values.iter().copied().filter(|value| !value.is_nan()).collect_vec();
        let sorted = known.iter().copied().sorted_unstable_by(f64::total_cmp).collect_vec();
        let distinct = sorted.iter().dedup().count();
        if known.len() < FEWEST_ROWS || 10 * distinct < 9 * known.len() {
            return false;
        }

        let least = sorted[0];
        let are_all_distinct = distinct == known.len();
        let fills_its_range = are_all_distinct && sorted[distinct - 1] - least < self.filled as f64;
        let words = words(self.heading);
        let ends_in =
            |endings: &[&str]| words.last().is_some_and(|last| endings.contains(&last.as_str()));
        // Fifty measurements seldom all differ, unless they are huge.
        let looks_assigned = words.len() == 1
            || fills_its_range
            || known.is_sorted()
            || (are_all_distinct && distinct >= 50);

        ends_in(&NAMING_WORDS)
            || names_identifier(self.heading)
            || (ends_in(&DOUBTFUL_WORDS) && looks_assigned)
            || (fills_its_range && (0.0..=1.0).contains(&least) && !self.may_be_design)
            || (self.is_first && self.heading.is_empty() && least >= 1e4)
    }
}

/// Whether the values differ, but by no more than a few roundings of a 64-bit number.
pub(crate) fn differ_by_rounding(values: &[f64]) -> bool {
    let known = values.iter().copied().filter(|value| !value.is_nan());
    let Some((least, most)) = known.minmax().into_option() else { return false };
    // Whole numbers are exact, however large they are.
    let are_whole = least.fract() == 0.0 && most.fract() == 0.0;
    least < most && !are_whole && stabilab_sampler::is_rounding(most - least, most)
}

/// Whether `target` can be read off `values`, which is one of so many `columns` that are tried.
pub(crate) fn is_copy(values: &[f64], target: &[f64], are_amounts: bool, columns: usize) -> bool {
    let pairs = values.iter().copied().zip(target.iter().copied());
    let pairs = pairs.filter(|(value, label)| !value.is_nan() && !label.is_nan());
    pairs.clone().nth(FEWEST_ROWS - 1).is_some()
        && (recodes(pairs.clone(), columns) || (are_amounts && is_linear(pairs)))
}

/// Whether a few values on one side stand one to one for those on the other, and not by chance.
fn recodes(pairs: impl Iterator<Item = (f64, f64)>, columns: usize) -> bool {
    let mut forward = HashMap::new();
    let mut backward = HashMap::new();
    let mut rows = 0;

    // The number of ways to deal the values so far to the rows so far.
    let mut arrangements = 1.0;
    for (value, label) in pairs.map(|(value, label)| (value.to_bits(), label.to_bits())) {
        let (its_label, count) = forward.entry(value).or_insert((label, 0));
        if *its_label != label
            || *backward.entry(label).or_insert(value) != value
            || backward.len() > 100
        {
            return false;
        }
        rows += 1;
        *count += 1;
        arrangements *= rows as f64 / f64::from(*count);
    }

    (2..=rows / 4).contains(&forward.len()) && arrangements >= 100.0 * columns as f64
}

/// Whether the pairs lie on a line, up to the digits that are written. A good predictor does not.
fn is_linear(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> bool {
    let xs = pairs.clone().map(|(x, _)| x);
    let ys = pairs.clone().map(|(_, y)| y);
    let count = pairs.clone().count() as f64;
    let mean_x = xs.clone().sum::<f64>() / count;
    let mean_y = ys.clone().sum::<f64>() / count;

    let centred = pairs.map(|(x, y)| (x - mean_x, y - mean_y));
    let [xx, yy, xy] =
        centred.clone().fold([0.0; 3], |[xx, yy, xy], (x, y)| [xx + x * x, yy + y * y, xy + x * y]);
    // Two values on each side are a line whenever they go together, and `recodes` judges those.
    let is_close = xy.abs() > 0.9999 * xx.sqrt() * yy.sqrt();
    if !is_close || xs.clone().map(f64::to_bits).unique().nth(2).is_none() {
        return false;
    }

    let slope = xy / xx;
    let allowed = 0.5 * (last_digit(ys) + slope.abs() * last_digit(xs));
    let squares: f64 = centred.map(|(x, y)| (y - slope * x).powi(2)).sum();
    (squares / count).sqrt() <= allowed
}

/// The place value of the last digit that any of the numbers has, but at least their sixth.
fn last_digit(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = values.clone().fold(0.0, |largest, value| value.abs().max(largest));
    let sixth = 10_f64.powf(largest.log10().floor() - 5.0);
    let divides_all = |step: &f64| {
        values.clone().all(|value| (value / step - (value / step).round()).abs() < 1e-6)
    };
    [1e4, 1e3, 1e2, 1e1].into_iter().map(|factor| factor * sixth).find(divides_all).unwrap_or(sixth)
}
