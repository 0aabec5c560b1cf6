//! Encodes, completes and scales the features, in place.
//!
//! Sums run in plain row order, without SIMD, so that every machine gets the same bits.

use std::collections::HashMap;

use crate::error::Result;
use crate::limits::Limits;
use crate::names::fold;
use crate::profile::Kind;
use crate::report::listed;
use crate::roles::{CONSTANT, Field, Roles};
use crate::rows::Levels;
use crate::spelling::Spelling;
use crate::{Missing, Scale, TableError, TableOptions};

/// Where a column of the population comes from.
enum Origin {
    Copy {
        feature: usize,
    },
    /// Where the feature is missing, this is `in_gaps`.
    Level {
        feature: usize,
        code: f64,
        in_gaps: f64,
    },
    /// 1 where the feature is missing.
    Gap {
        feature: usize,
    },
    One,
}

/// The unscaled rows, end to end, and a name for each column. Notes the encodings in `roles`.
pub(crate) fn encode(
    mut values: Vec<f64>,
    levels: &[Levels],
    roles: &mut Roles,
    options: &TableOptions,
) -> Result<(Vec<f64>, Vec<String>)> {
    let (origins, names): (Vec<_>, Vec<_>) =
        plan(&values, levels, roles, options)?.into_iter().unzip();
    rearrange(&mut values, levels.len(), &origins);
    Ok((values, names))
}

/// The places of the missing cells.
pub(crate) fn gaps(values: &[f64]) -> Vec<usize> {
    (0..values.len()).filter(|&place| values[place].is_nan()).collect()
}

/// Puts each column's mean into its missing cells.
pub(crate) fn fill(values: &mut [f64], width: usize, weights: Option<&[f64]>) {
    let weights = weights.map_or_else(|| vec![1.0; values.len() / width], <[f64]>::to_vec);
    let means = column_means(values, &weights, |value| value);
    update(values, &means, |value, mean| if value.is_nan() { mean } else { value });
}

/// Standardises the columns, makes the last one constant, and divides by the largest row norm,
/// which it returns.
pub(crate) fn scale(
    values: &mut [f64],
    width: usize,
    weights: Option<&[f64]>,
    say: Spelling,
) -> Result<f64> {
    let weights = weights.map_or_else(|| vec![1.0; values.len() / width], <[f64]>::to_vec);
    standardise(values, &weights);
    values.chunks_exact_mut(width).for_each(|row| row[width - 1] = 1.0);
    let squared_norm = |row: &[f64]| row.iter().map(|value| value * value).sum::<f64>();
    let radius = values.chunks_exact(width).map(squared_norm).fold(0.0, f64::max).sqrt();
    if radius.is_infinite() {
        let cause = "the weights are too unequal to standardise by";
        let fix = format!("change {}, or set {}", say.key("weight"), say.setting("scale", "none"));
        return Err(TableError::new(cause, fix));
    }
    values.iter_mut().for_each(|value| *value /= radius);
    Ok(radius)
}

/// The origin and the name of each column of the population. Features that dropping rows has made
/// constant are left out.
fn plan(
    values: &[f64],
    levels: &[Levels],
    roles: &mut Roles,
    options: &TableOptions,
) -> Result<Vec<(Origin, String)>> {
    let [ignore, listing] = ["ignore", "features"].map(|key| options.spelling.key(key));
    let limits = Limits::default();
    let mut columns = Vec::new();

    for (feature, mut field) in std::mem::take(&mut roles.features).into_iter().enumerate() {
        let cells = || values[feature..].iter().step_by(levels.len());
        let mut known = cells().filter(|value| !value.is_nan());
        let Some(first) = known.next() else {
            let cause = format!("column {} is empty in every row kept", listed(&[field.name]));
            return Err(TableError::new(cause, format!("leave it out with {ignore} or {listing}")));
        };

        let is_asked_for = options.features.is_some() || field.is_as_is;
        if options.scale == Scale::Auto && !is_asked_for && known.all(|value| value == first) {
            roles.left_out.push((field.column, format!("{CONSTANT} in the rows kept")));
            continue;
        }

        let marks_gaps = options.missing == Missing::Mark && cells().any(|value| value.is_nan());
        columns.extend(columns_of(feature, &field, &levels[feature], marks_gaps));
        let fix = format!("add text columns with many values to {ignore}");
        limits.check_shape(values.len() / levels.len(), columns.len(), &fix)?;

        field.note = encoding_note(field.kind, &levels[feature], marks_gaps, options);
        roles.features.push(field);
    }

    roles.check_features(options.spelling)?;
    if options.scale == Scale::Auto {
        columns.push((Origin::One, "(constant)".to_owned()));
    }
    Ok(columns)
}

/// One column for a number, or one for each level of a text, and then one that marks the gaps.
fn columns_of(
    feature: usize,
    field: &Field,
    levels: &Levels,
    marks_gaps: bool,
) -> Vec<(Origin, String)> {
    let mut columns = Vec::new();

    if field.kind == Kind::Text {
        // A marked gap is a level of its own, and any other is filled in later.
        let in_gaps = if marks_gaps { 0.0 } else { f64::NAN };
        let mut sorted: Vec<(&String, usize)> = levels.names.iter().zip(0..).collect();
        sorted.sort();
        for (level, code) in sorted {
            let origin = Origin::Level { feature, code: code as f64, in_gaps };
            columns.push((origin, format!("{:.200}={level}", field.name)));
        }
    } else {
        columns.push((Origin::Copy { feature }, field.name.clone()));
    }

    if marks_gaps {
        columns.push((Origin::Gap { feature }, format!("{:.200} is missing", field.name)));
    }
    columns
}

/// How a feature becomes numbers, to follow its name in a sentence.
fn encoding_note(kind: Kind, levels: &Levels, marks_gaps: bool, options: &TableOptions) -> String {
    let is_unencoded = options.is_only_handed_over() && options.row_names.is_some();
    let mut note = match kind {
        _ if is_unencoded => String::new(),
        Kind::Text => one_hot_note(&levels.names),
        Kind::YesNo => "yes or true is 1, no or false is 0".to_owned(),
        Kind::Date => "dates are days since 1970-01-01".to_owned(),
        Kind::Number | Kind::Empty => String::new(),
    };

    if marks_gaps {
        let start = if note.is_empty() { "" } else { "; " };
        note += &format!("{start}a further column marks its missing cells");
    }
    note
}

/// Case can carry meaning, as in the genotypes Aa and aa, so it is pointed out but kept.
fn one_hot_note(levels: &[String]) -> String {
    let mut sorted = levels.to_vec();
    sorted.sort();
    let note = format!("one-hot, with a column for each of {}", listed(&sorted));
    let mut seen = HashMap::new();
    match sorted.iter().find_map(|level| Some([seen.insert(fold(level), level)?, level])) {
        Some(pair) => format!("{note} ({} differ only in case, and are kept apart)", listed(&pair)),
        None => note,
    }
}

fn rearrange(values: &mut Vec<f64>, source_width: usize, origins: &[Origin]) {
    let rows = values.len() / source_width;
    let width = origins.len();
    values.resize(rows * width.max(source_width), 0.0);
    let mut source = vec![0.0; source_width];

    for step in 0..rows {
        // Rows that grow are moved last first, so that none overwrites one still to be read.
        let row = if width > source_width { rows - 1 - step } else { step };
        source.copy_from_slice(&values[row * source_width..][..source_width]);
        for (value, origin) in values[row * width..].iter_mut().zip(origins) {
            *value = match *origin {
                Origin::Copy { feature } => source[feature],
                Origin::Level { feature, in_gaps, .. } if source[feature].is_nan() => in_gaps,
                Origin::Gap { feature } => f64::from(source[feature].is_nan()),
                Origin::Level { feature, code, .. } => f64::from(source[feature] == code),
                Origin::One => 1.0,
            };
        }
    }

    values.truncate(rows * width);
}

/// Gives each column a weighted mean of 0 and, unless it is constant, a variance of 1.
fn standardise(values: &mut [f64], weights: &[f64]) {
    let width = values.len() / weights.len();
    let divide = |value: f64, divisor: f64| if divisor > 0.0 { value / divisor } else { 0.0 };

    // Measured from the first row, a constant column is exactly 0; within ±1, no square underflows.
    let first = values[..width].to_vec();
    update(values, &first, |value, first| value - first);
    let mut largest = vec![0.0; width];
    for row in values.chunks_exact(width) {
        largest.iter_mut().zip(row).for_each(|(most, value)| *most = value.abs().max(*most));
    }

    update(values, &largest, divide);
    let means = column_means(values, weights, |value| value);
    update(values, &means, |value, mean| value - mean);
    let variances = column_means(values, weights, |value| value * value);
    let deviations: Vec<f64> = variances.into_iter().map(f64::sqrt).collect();
    update(values, &deviations, divide);
}

/// The weighted mean of `term` over the known values of each column.
fn column_means(values: &[f64], weights: &[f64], term: impl Fn(f64) -> f64) -> Vec<f64> {
    let width = values.len() / weights.len();
    let heaviest = weights.iter().copied().fold(0.0, f64::max);
    let mut sums = vec![(0.0, 0.0); width];
    for (row, weight) in values.chunks_exact(width).zip(weights) {
        let weight = weight / heaviest;
        for ((sum, mass), &value) in sums.iter_mut().zip(row).filter(|(_, value)| !value.is_nan()) {
            *sum += weight * term(value);
            *mass += weight;
        }
    }
    sums.into_iter().map(|(sum, mass)| sum / mass).collect()
}

/// Replaces each value by a function of it and of its column's entry in `by_column`.
fn update(values: &mut [f64], by_column: &[f64], change: impl Fn(f64, f64) -> f64) {
    for row in values.chunks_exact_mut(by_column.len()) {
        row.iter_mut().zip(by_column).for_each(|(value, &entry)| *value = change(*value, entry));
    }
}
