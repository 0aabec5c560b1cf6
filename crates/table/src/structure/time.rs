//! Signs that rows follow each other in time, as against being sorted.

use std::ops::Range;

use itertools::Itertools;
use stabilab_sampler::{Groups, Row};

use super::cells::{Cells, Meaning, key};
use super::identifier::words;
use super::stated::Evidence;
use crate::TableError;
use crate::error::Result;
use crate::report::quoted;
use crate::spelling::Spelling;

/// Fewer dates than this are batches, and cannot be cut into ten periods.
const FEWEST_TIMES: usize = 10;
/// Neighbours are plainly dependent from this correlation, if it is so many standard errors.
const PLAIN_CORRELATION: f64 = 0.6;
const STANDARD_ERRORS: f64 = 4.0;
/// Labels that change less often than this come from a few sorted tables, joined.
const FEWEST_CHANGES: usize = 7;
/// A table that is sorted by a column with such a heading is in time order.
const TIME_WORDS: [&str; 12] = [
    "t",
    "time",
    "timestamp",
    "date",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "period",
    "step",
];

/// The times of a column that the user has named.
pub(super) fn stated(times: &Cells, spelling: Spelling) -> Result<Vec<f64>> {
    let by_rows = spelling.setting("order", "rows");
    let name = quoted(&times.name);
    if times.meaning == Meaning::Level {
        let cause = format!("column {name} holds neither dates nor numbers");
        return Err(TableError::new(cause, format!("write dates as 2024-01-31, or set {by_rows}")));
    }

    match times.values.iter().filter(|time| time.is_nan()).count() {
        0 => Ok(times.values.clone()),
        gaps => Err(TableError::new(
            format!("column {name} gives no time for {gaps} of the rows"),
            format!("fill them in, or set {by_rows}"),
        )),
    }
}

/// Each row's time, if these dates only rise or only fall. A gap takes the date above it.
pub(super) fn sorted(dates: &Cells) -> Option<Vec<f64>> {
    if !is_monotone(dates.known()) || dates.known().dedup().count() < FEWEST_TIMES {
        return None;
    }
    let mut latest = dates.known().next()?;
    let filled = dates.values.iter().map(|&date| {
        latest = if date.is_nan() { latest } else { date };
        latest
    });
    Some(filled.collect())
}

fn is_monotone(values: impl Iterator<Item = f64> + Clone) -> bool {
    values.clone().is_sorted() || values.is_sorted_by(|a, b| a >= b)
}

/// The correlation between the labels of neighbours, if it is plain and no sorting explains it.
pub(super) fn dependence(evidence: &Evidence, groups: &Groups) -> Option<f64> {
    let labels = &evidence.target.values;
    let are_apart = |row: usize| groups.of(Row::new(row)) != groups.of(Row::new(row - 1));
    let mut products = 0.0;
    let mut squares = 0.0;
    let mut pairs = 0.0;
    let mut changes = 0;

    for run in sorted_runs(evidence).into_iter().filter(|run| run.len() > 2) {
        let product = centred_product(&labels[run.clone()], evidence.target.meaning);
        for row in run.skip(1).filter(|&row| are_apart(row)) {
            let above = labels[row - 1];
            let own = labels[row];
            products += product(above, own);
            squares += (product(above, above) + product(own, own)) / 2.0;
            pairs += 1.0;
            changes += usize::from(above != own);
        }
    }

    let correlation = products / squares;
    let least = PLAIN_CORRELATION.max(STANDARD_ERRORS / f64::sqrt(pairs));
    (changes >= FEWEST_CHANGES && correlation > least).then_some(correlation)
}

/// Multiplies the distances of two of these labels from their mean. Classes have no order, so each
/// stands for a unit vector of its own.
fn centred_product(labels: &[f64], meaning: Meaning) -> Box<dyn Fn(f64, f64) -> f64> {
    let count = labels.len() as f64;
    if meaning != Meaning::Level {
        let mean = labels.iter().sum::<f64>() / count;
        return Box::new(move |one, other| (one - mean) * (other - mean));
    }

    let counts = labels.iter().copied().map(key).counts();
    let by_chance = counts.values().map(|own| own * own).sum::<usize>() as f64 / (count * count);
    let share = move |label: f64| counts[&key(label)] as f64 / count;
    Box::new(move |one, other| f64::from(one == other) - share(one) - share(other) + by_chance)
}

/// The runs of rows that tie in every column by which the table is sorted, first or among ties.
fn sorted_runs(evidence: &Evidence) -> Vec<Range<usize>> {
    let tells_time = |column: &&Cells| {
        column.meaning == Meaning::Date
            || words(&column.name).iter().any(|word| TIME_WORDS.contains(&word.as_str()))
    };
    let features = evidence.features.iter().filter(|column| !tells_time(column));
    let mut unused = features.chain(&evidence.predictions).chain([&evidence.target]).collect_vec();
    let mut runs = Vec::from_iter(std::iter::once(0..evidence.target.values.len()));

    while let Some(place) =
        unused.iter().position(|column| runs.iter().all(|run| is_sorted_by(column, run)))
    {
        let values = &unused.remove(place).values;
        runs = runs.into_iter().flat_map(|run| ties(values, run)).collect();
    }
    runs
}

fn is_sorted_by(column: &Cells, run: &Range<usize>) -> bool {
    let known = column.values[run.clone()].iter().copied().filter(|value| !value.is_nan());
    match column.meaning {
        Meaning::Level => known.map(key).dedup().all_unique(),
        _ => is_monotone(known),
    }
}

fn ties(values: &[f64], run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut end = run.start;
    values[run].chunk_by(|&a, &b| key(a) == key(b)).map(move |tied| {
        end += tied.len();
        end - tied.len()..end
    })
}
