//! The second pass over the rows: the values of the columns that are used.

use std::collections::HashMap;

use crate::cell::Cell;
use crate::error::{Result, line_at};
use crate::grid::Grid;
use crate::limits::MAX_LEVELS;
use crate::markers::Markers;
use crate::names::tidy;
use crate::profile::{Kind, total_row};
use crate::report::{counted, listed, quoted};
use crate::roles::{Field, Roles};
use crate::{Missing, Scale, TableError, TableOptions};

/// The population's own limit, checked here so that the line can be named.
const LARGEST_VALUE: f64 = 1e50;

/// The different texts of a column. A text is stored as its position among them.
#[derive(Default)]
pub(crate) struct Levels {
    pub names: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Levels {
    fn code(&mut self, text: &str) -> Option<usize> {
        let name = tidy(text);
        if let Some(&code) = self.codes.get(&*name) {
            return Some(code);
        }
        let code = Some(self.names.len()).filter(|&code| code < MAX_LEVELS)?;
        self.codes.insert(name.to_string(), code);
        self.names.push(name.into_owned());
        Some(code)
    }
}

#[derive(Default)]
pub(crate) struct Target {
    pub values: Vec<f64>,
    pub levels: Levels,
}

/// The rows that are kept.
pub(crate) struct Rows {
    /// Row after row, with NaN for a cell that is to be filled in.
    pub features: Vec<f64>,
    pub levels: Vec<Levels>,
    pub target: Target,
    pub weights: Option<Vec<f64>>,
    /// Equal for the rows of one group.
    pub groups: Option<Vec<usize>>,
    /// Where each row starts in the text.
    pub offsets: Vec<usize>,
    /// The places of the other rows, in rising order.
    pub dropped: Vec<usize>,
}

pub(crate) fn read(
    grid: &Grid,
    row_count: usize,
    roles: &Roles,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Rows> {
    if let Some(given) = options.weights.as_ref().filter(|given| given.len() != row_count) {
        let cause = format!(
            "`weights` has {}, and the table {}",
            counted(given.len(), "item"),
            counted(row_count, "row")
        );
        return Err(TableError::new(cause, "give one weight for each row"));
    }
    let mut given_weights = options.weights.iter().flatten().copied();
    let mut rows = Rows {
        // One more column leaves room for the constant.
        features: Vec::with_capacity(row_count * (roles.features.len() + 1)),
        levels: roles.features.iter().map(|_| Levels::default()).collect(),
        target: Target::default(),
        weights: (roles.weight.is_some() || options.weights.is_some()).then(Vec::new),
        groups: roles.group.as_ref().map(|_| Vec::new()),
        offsets: Vec::with_capacity(row_count),
        dropped: Vec::new(),
    };
    let (mut incomplete, mut weightless) = (Dropped::default(), Dropped::default());
    let mut has_gap = vec![false; grid.headings.len()];
    let mut group_codes: HashMap<String, usize> = HashMap::new();
    let can_fill = matches!(options.missing, Missing::Mean | Missing::Keep | Missing::Mark);
    let mut read_row = |offset: usize, cells: &[&str]| {
        let mut is_incomplete = false;
        let mut read = |field: &Field, key: &str, can_fill: bool| {
            let value = value(cells[field.column], &grid.markers, field, key, options)?;
            if value.is_nan() && !can_fill {
                (is_incomplete, has_gap[field.column]) = (true, true);
            }
            Ok::<_, TableError>(value)
        };
        let start = rows.features.len();
        let label = read(&roles.target, "target", false)?;
        let given = given_weights.next().unwrap_or(1.0);
        let weight =
            roles.weight.as_ref().map_or(Ok(given), |field| read(field, "weight", false))?;
        roles.group.as_ref().map(|field| read(field, "group", false)).transpose()?;
        for field in &roles.features {
            rows.features.push(read(field, "features", can_fill)?);
        }
        if is_incomplete || weight == 0.0 {
            rows.features.truncate(start);
            rows.dropped.push(rows.target.values.len() + rows.dropped.len());
            (if is_incomplete { &mut incomplete } else { &mut weightless }).add(offset);
            return Ok(());
        }
        // Only now, so that a text seen only in dropped rows gets no level.
        let features = rows.features[start..].iter_mut().zip(&mut rows.levels);
        for ((value, levels), field) in features.zip(&roles.features) {
            *value = coded(*value, cells, field, levels)?;
        }
        rows.target.values.push(coded(label, cells, &roles.target, &mut rows.target.levels)?);
        rows.weights.iter_mut().for_each(|weights| weights.push(weight));
        if let Some((groups, field)) = rows.groups.as_mut().zip(roles.group.as_ref()) {
            let next = group_codes.len();
            groups.push(*group_codes.entry(tidy(cells[field.column]).into_owned()).or_insert(next));
        }
        rows.offsets.push(offset);
        Ok(())
    };
    grid.for_each_row(|offset, cells| {
        read_row(offset, cells).map_err(|error: TableError| error.at(grid.text, offset))
    })?;

    let gaps: Vec<String> =
        (0..has_gap.len()).filter(|&at| has_gap[at]).map(|at| grid.name(at)).collect();
    let dropped: Vec<String> = [
        incomplete.describe(grid, options, &format!("a missing cell in {}", listed(&gaps))),
        weightless.describe(grid, options, "a weight of 0"),
    ]
    .into_iter()
    .flatten()
    .collect();
    if rows.target.values.is_empty() {
        let cause = format!("no row is left after dropping {}", dropped.join(" and "));
        let fix = r#"set `missing` to "mean", add columns to `ignore`, or check `weight`"#;
        return Err(TableError::new(cause, fix));
    }
    if !options.is_verbatim() && rows.ends_in_sums(roles) {
        let last_offset = rows.offsets[rows.offsets.len() - 1];
        return Err(total_row("holds the sums of the rows above").at(grid.text, last_offset));
    }
    notices.extend(dropped.iter().map(|rows| format!("Dropped {rows}.")));
    Ok(rows)
}

impl Rows {
    /// Small whole numbers can add up by chance, so each sum must exceed all its terms.
    fn ends_in_sums(&self, roles: &Roles) -> bool {
        let is_sum = |values: &mut dyn DoubleEndedIterator<Item = &f64>| {
            let last = *values.next_back().unwrap_or(&0.0);
            let (sum, most) =
                values.fold((0.0, 0.0), |(sum, most), v| (sum + v, v.abs().max(most)));
            ((last - sum).abs() <= 1e-6 * last.abs()).then_some(last.abs() > most)
        };
        let width = roles.features.len();
        let numeric = (0..width).filter(|&at| roles.features[at].kind == Kind::Number);
        let features = numeric.map(|at| is_sum(&mut self.features[at..].iter().step_by(width)));
        let target =
            (roles.target.kind == Kind::Number).then(|| is_sum(&mut self.target.values.iter()));
        let sums: Option<Vec<bool>> = features.chain(target).collect();
        self.target.values.len() > 4
            && sums.is_some_and(|sums| sums.iter().filter(|&&large| large).count() > 1)
    }
}

/// NaN if the cell is missing, and 0 for any text. `key` is the study key of the column's role.
fn value(
    text: &str,
    markers: &Markers,
    field: &Field,
    key: &str,
    options: &TableOptions,
) -> Result<f64> {
    let refuse = |fault: &str, fix: &str| {
        let cause = format!("{} in column {} {fault}", quoted(text), quoted(&field.name));
        let other_fix = match key {
            "features" if options.features.is_none() => "add the column to `ignore`".to_owned(),
            _ => format!("change `{key}`"),
        };
        Err(TableError::new(cause, format!("{fix}, or {other_fix}")))
    };
    let reading = match (markers.parse(text), field.kind) {
        (Cell::Unlisted, Kind::Text) => return Ok(0.0),
        // The rows that name no group make one, which cannot leak.
        (Cell::Missing, _) if key == "group" && options.missing == Missing::Mark => return Ok(0.0),
        (Cell::Missing | Cell::Unlisted, _) if options.missing == Missing::Error => {
            return refuse(
                "is a missing value",
                r#"fill it in, set `missing` to "drop" or "mean""#,
            );
        }
        (Cell::Missing | Cell::Unlisted, _) => return Ok(f64::NAN),
        (_, Kind::Text) => return Ok(0.0),
        (Cell::YesNo(yes), Kind::YesNo) => return Ok(yes.into()),
        (Cell::Number(readings), Kind::Number) if readings != [None; 2] => {
            readings[field.convention]
        }
        (Cell::Date(readings), Kind::Date) if readings != [None; 2] => readings[field.convention],
        (_, Kind::Date) => return refuse("is no full date", "write it as 2024-01-31 or NA"),
        _ => {
            let levels = if key == "features" {
                ", name the column in `categorical` if it holds classes"
            } else {
                ""
            };
            return refuse(
                "is no plain number",
                &format!("correct it, list it in `missing_values` if it means none{levels}"),
            );
        }
    };
    let is_raw_label =
        key == "target" && options.scale == Scale::None && options.positive.is_none();
    match reading {
        None => refuse("has the other decimal mark", "correct it, change `decimal`"),
        Some(value) if value.is_infinite() => refuse("is infinite", "correct it, write NA"),
        Some(value) if key == "weight" && value < 0.0 => {
            refuse("is a negative weight", "correct it")
        }
        Some(value) if value.abs() > LARGEST_VALUE => {
            refuse("is beyond ±1e50", "rescale the column")
        }
        Some(value) if is_raw_label && value.abs() > 1.0 => {
            refuse("is a label outside [-1, 1]", r#"set `scale` to "auto", set `positive`"#)
        }
        Some(value) => Ok(value),
    }
}

/// The value, or for a text the code of its level.
fn coded(value: f64, cells: &[&str], field: &Field, levels: &mut Levels) -> Result<f64> {
    if field.kind != Kind::Text || value.is_nan() {
        return Ok(value);
    }
    levels.code(cells[field.column]).map(|code| code as f64).ok_or_else(|| {
        let cause = format!("column {} has over {MAX_LEVELS} different texts", quoted(&field.name));
        TableError::new(cause, "merge rare ones, or change `target` or `features`")
    })
}

/// The rows dropped for one reason.
#[derive(Default)]
struct Dropped {
    count: usize,
    first_offset: Option<usize>,
}

impl Dropped {
    fn add(&mut self, offset: usize) {
        self.count += 1;
        self.first_offset.get_or_insert(offset);
    }

    fn describe(&self, grid: &Grid, options: &TableOptions, reason: &str) -> Option<String> {
        let line = line_at(grid.text, self.first_offset?);
        let place =
            options.row_name(line).map_or(format!("on line {line}"), |row| format!("in row {row}"));
        Some(format!("{} with {reason} (first {place})", counted(self.count, "row")))
    }
}
