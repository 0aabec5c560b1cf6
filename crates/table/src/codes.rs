//! Numbers that stand for a missing cell, such as -999.

use itertools::{Itertools, MinMaxResult};

/// A number is far out if its distance from the others is this many times their range.
const FAR: f64 = 3.0;
/// A column with more different numbers than this measures something, and is no rating.
const MOST_RATINGS: usize = 12;
/// With fewer different numbers than this, a column has no tail to judge by.
const FEWEST_FOR_A_TAIL: usize = 5;
/// A column may have a few codes, such as -7, -8 and -9.
const MOST_CODES: usize = 3;
/// The step to a number lies beyond any tail if its logarithm is this many times the tail's own.
/// The largest of a Pareto sample passes that in 3 long samples of 1000.
const BEYOND_TAIL: f64 = 8.0;

/// One of the different numbers of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tally {
    pub value: f64,
    pub count: usize,
}

impl Tally {
    /// Whether it was meant: it repeats, or it is written as only codes are.
    fn is_deliberate(self) -> bool {
        self.count > 1 || nines(self.value) >= 3
    }
}

/// The numbers of a column that are no measurements.
#[derive(Debug, Default)]
pub(crate) struct Codes {
    /// They plainly mean that a cell is missing.
    pub sure: Vec<Tally>,
    /// They may mean that, or be errors, or be true.
    pub doubtful: Vec<Tally>,
}

/// What else is known of a column.
#[derive(Default)]
pub(crate) struct Context<'a> {
    /// The sure codes of the table's other columns.
    pub known: &'a [f64],
    /// Whether a single far-out number matters, as in a target, whose range it would set.
    pub minds_outliers: bool,
}

pub(crate) fn find(values: &[f64], context: &Context) -> Codes {
    let known = values.iter().copied().filter(|value| !value.is_nan());
    if !context.minds_outliers && !has_notable_end(known.clone(), context.known) {
        return Codes::default();
    }

    let sorted = known.sorted_unstable_by(f64::total_cmp).dedup_with_count();
    let mut tallies = sorted.map(|(count, value)| Tally { value, count }).collect_vec();
    let sure = negative_codes(&tallies, context.known);
    tallies.retain(|tally| !sure.contains(tally));

    let mut doubtful = high_codes(&tallies);
    if doubtful.is_empty() {
        doubtful.extend(far_out(&tallies, context));
        let outlier = far_out(&mirrored(&tallies), context);
        doubtful.extend(outlier.map(|tally| Tally { value: -tally.value, ..tally }));
    }
    Codes { sure, doubtful }
}

/// A quick test that spares most columns their sorting.
fn has_notable_end(values: impl Iterator<Item = f64> + Clone, known: &[f64]) -> bool {
    let MinMaxResult::MinMax(least, most) = values.clone().minmax() else { return false };
    [least, most].into_iter().any(|value| {
        let count = values.clone().filter(|&other| other == value).count();
        Tally { value, count }.is_deliberate() || known.contains(&value)
    })
}

/// How many digits a number such as -99 or 999.9 has, if they are all nines.
fn nines(value: f64) -> usize {
    let digits = value.abs().to_string().replace('.', "");
    if digits.bytes().all(|digit| digit == b'9') { digits.len() } else { 0 }
}

/// Whether a number without its sign is one such as 9, 88 or 998.
fn is_customary(value: f64) -> bool {
    let digits = value.abs().to_string();
    let is_run = |digit: char| digits.len() > 1 && digits.chars().all(|other| other == digit);
    let follows_nines = digits.len() > 1 && ["7", "8"].contains(&digits.trim_start_matches('9'));
    nines(value) > 0 || is_run('7') || is_run('8') || follows_nines
}

fn negative_codes(tallies: &[Tally], known: &[f64]) -> Vec<Tally> {
    let (negatives, others) = tallies.split_at(tallies.partition_point(|tally| tally.value < 0.0));
    let is_usual = |tally: &Tally| {
        let is_large = tally.value <= -99.0 && tally.value.fract() == 0.0;
        [-1.0, -7.0, -8.0].contains(&tally.value) || is_large || is_customary(tally.value)
    };
    // Too many columns hold a true -1 for another's to vouch for it.
    let is_known = |tally: &Tally| tally.value != -1.0 && known.contains(&tally.value);
    let is_meant = |tally: &Tally| tally.is_deliberate() || is_known(tally);

    if negatives.len() <= MOST_CODES && negatives.iter().all(is_usual) && others.len() > 1 {
        let is_code = |tally: &&Tally| is_meant(tally) && !fits_scale(**tally, others);
        return negatives.iter().filter(is_code).copied().collect();
    }

    // Any other number must stand clear of all the rest.
    let [least, rest @ ..] = tallies else { return Vec::new() };
    if least.value >= 0.0 || rest.len() < 2 || !is_meant(least) {
        return Vec::new();
    }
    let distance = distance(least.value, rest);
    let is_code = if is_known(least) {
        distance > 0.5 || negatives.len() == 1
    } else if nines(least.value) > 1 {
        distance > 1.0
    } else if negatives.len() == 1 && least.value.fract() == 0.0 && least.count > 2 {
        rest.len() > MOST_RATINGS && rest[0].value - least.value > 2.0 * widest_low_step(rest)
    } else {
        least.value <= -99.0 && distance > 1.0 && rest.len() > MOST_RATINGS
    };
    if is_code { vec![*least] } else { Vec::new() }
}

/// Whether a negative number is just the next one down from these others, as in a rating from -1 to 5.
fn fits_scale(negative: Tally, others: &[Tally]) -> bool {
    // Three classes are often written -1, 0, 1 or the like.
    if negative.value == -1.0 && others.len() < 3 {
        return true;
    }
    let step = widest_low_step(others);
    let gap = others[0].value - negative.value;
    if others.len() <= MOST_RATINGS {
        // A short table may lack one level by chance.
        let is_short = rows(others) < 10 * others.len();
        return gap <= if is_short { 2.0 * step } else { step };
    }
    if gap > step {
        return false;
    }

    // A measurement repeats its least value about as often as those next to it.
    let usual_count = others.iter().take(3).map(|tally| tally.count).max().unwrap_or(0);
    let can_repeat =
        usual_count > 1 || (step <= 5.0 && others.iter().all(|tally| tally.value.fract() == 0.0));
    can_repeat && negative.count <= 3 * usual_count
}

fn rows(tallies: &[Tally]) -> usize {
    tallies.iter().map(|tally| tally.count).sum()
}

fn widest_low_step(tallies: &[Tally]) -> f64 {
    let lowest = tallies.iter().take(5).tuple_windows();
    lowest.map(|(below, above)| above.value - below.value).fold(0.0, f64::max)
}

/// The distance of a number from these others, over their range.
fn distance(value: f64, others: &[Tally]) -> f64 {
    let least = others[0].value;
    let most = others[others.len() - 1].value;
    (least - value).max(value - most) / (most - least)
}

/// The greatest numbers, if they are customary codes and stand apart from the rest.
fn high_codes(tallies: &[Tally]) -> Vec<Tally> {
    let is_code = |tally: &&Tally| tally.value > 0.0 && is_customary(tally.value);
    let most = tallies.iter().rev().take(MOST_CODES).take_while(is_code).count();

    for count in (1..=most.min(tallies.len().saturating_sub(2))).rev() {
        let (rest, codes) = tallies.split_at(tallies.len() - count);
        let repeats = codes.iter().any(|code| code.count > 1);
        let least_distance = match () {
            _ if rest.len() <= FEWEST_FOR_A_TAIL => FAR,
            // A top code of 99999 follows a heavy tail at some distance.
            _ if has_heavy_tail(rest) || !repeats => 2.0,
            _ => 0.5,
        };
        let is_meant = codes.iter().any(|code| code.is_deliberate());
        if is_meant && distance(codes[0].value, rest) > least_distance {
            return codes.to_vec();
        }
    }
    Vec::new()
}

/// Whether the mean lies in the lowest seventh of the range.
fn has_heavy_tail(tallies: &[Tally]) -> bool {
    let least = tallies[0].value;
    let excess: f64 = tallies.iter().map(|tally| tally.count as f64 * (tally.value - least)).sum();
    7.0 * excess / (rows(tallies) as f64) < tallies[tallies.len() - 1].value - least
}

/// The greatest number, if it lies far out and no heavy tail leads up to it.
fn far_out(tallies: &[Tally], context: &Context) -> Option<Tally> {
    let (&greatest, rest) = tallies.split_last()?;
    let matters = match greatest.count {
        1 => context.minds_outliers && rest.len() >= FEWEST_FOR_A_TAIL,
        // Zero is too often true, and a few doses may well rise tenfold at each step.
        _ => greatest.value != 0.0 && rest.len() > MOST_RATINGS,
    };
    let is_far = matters && distance(greatest.value, rest) > FAR;
    (is_far && is_beyond_tail(greatest.value, rest)).then_some(greatest)
}

/// Compares the step up to `value` with Hill's estimate of the tail, from the greatest of the others.
fn is_beyond_tail(value: f64, others: &[Tally]) -> bool {
    let falling =
        others.iter().rev().flat_map(|tally| std::iter::repeat_n(tally.value, tally.count));
    let median = falling.clone().nth(rows(others) / 2).unwrap_or(value);
    let above = falling.take((rows(others) / 5).clamp(5, 11)).take_while(|&other| other > median);
    let heights = above.map(|other| (other - median).ln()).collect_vec();

    let [highest, _, .., lowest] = heights[..] else { return true };
    let steps = (heights.len() - 1) as f64;
    let tail = heights.iter().map(|height| height - lowest).sum::<f64>() / steps;
    (value - median).ln() - highest > BEYOND_TAIL * tail
}

fn mirrored(tallies: &[Tally]) -> Vec<Tally> {
    tallies.iter().rev().map(|&tally| Tally { value: -tally.value, ..tally }).collect()
}
