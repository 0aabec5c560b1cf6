//! The second pass over the rows: the values of the columns that are used.

use std::collections::HashMap;

use itertools::Itertools;

use crate::cell::{Cell, Written};
use crate::error::{Result, line_at};
use crate::grid::Grid;
use crate::limits::MAX_LEVELS;
use crate::names::{fold, tidy};
use crate::profile::{Kind, total_row};
use crate::report::{counted, listed, quoted};
use crate::roles::{Field, Roles};
use crate::spelling::Spelling;
use crate::{Missing, Scale, TableError, TableOptions};

/// The population's own limit, checked here so that the line can be named.
const LARGEST_VALUE: f64 = 1e50;

/// The different texts of a column. A text is stored as its position among them.
#[derive(Clone, Default)]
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

    /// Gives each text that ends in a dot the code of its twin without one, among these `values`.
    /// Returns one such text, if there was any.
    pub fn merge_dotted<'a>(
        &mut self,
        values: impl Iterator<Item = &'a mut f64>,
    ) -> Option<String> {
        let twin = |name: &String| {
            let plain = fold(name.strip_suffix('.').filter(|plain| !plain.ends_with('.'))?);
            self.names.iter().find(|other| fold(other) == plain)
        };
        let example = self.names.iter().find(|name| twin(name).is_some())?.clone();

        let mut merged = Self::default();
        let code = |name| merged.code(twin(name).unwrap_or(name));
        let codes: Vec<usize> = self.names.iter().map(code).collect::<Option<_>>()?;
        for value in values.filter(|value| !value.is_nan()) {
            *value = codes[*value as usize] as f64;
        }
        *self = merged;
        Some(example)
    }
}

#[derive(Clone, Default)]
pub(crate) struct TargetCells {
    pub values: Vec<f64>,
    pub levels: Levels,
}

/// The rows that are kept.
pub(crate) struct Rows {
    /// Row after row, with NaN for a cell that is to be filled in.
    pub features: Vec<f64>,
    pub levels: Vec<Levels>,
    pub target: TargetCells,
    pub weights: Option<Vec<f64>>,
    /// Equal for the rows of one group.
    pub groups: Option<Vec<usize>>,
    /// Where each row starts in the text.
    pub offsets: Vec<usize>,
    /// The places of the other rows, in rising order.
    pub dropped: Vec<usize>,
    pub gaps: Gaps,
}

/// What the features' missing cells cost, among the rows that would otherwise be kept.
pub(crate) struct Gaps {
    /// The rows that they drop.
    pub rows: usize,
    /// For each feature, the rows that lack it, and those that lack no other.
    pub lacking: Vec<usize>,
    pub lacking_alone: Vec<usize>,
}

impl Gaps {
    fn add(&mut self, features: &[f64]) {
        let places = features.iter().positions(|value| value.is_nan()).collect_vec();
        self.rows += 1;
        for &place in &places {
            self.lacking[place] += 1;
            self.lacking_alone[place] += usize::from(places.len() == 1);
        }
    }
}

pub(crate) fn read(
    grid: &Grid,
    row_count: usize,
    roles: &Roles,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Rows> {
    let say = options.spelling;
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
        target: TargetCells::default(),
        weights: (roles.weight.is_some() || options.weights.is_some()).then(Vec::new),
        groups: roles.group.as_ref().map(|_| Vec::new()),
        offsets: Vec::with_capacity(row_count),
        dropped: Vec::new(),
        gaps: Gaps {
            rows: 0,
            lacking: vec![0; roles.features.len()],
            lacking_alone: vec![0; roles.features.len()],
        },
    };
    let mut incomplete = Dropped::default();
    let mut weightless = Dropped::default();
    let mut unmeasured = Dropped::default();
    let mut has_gap = vec![false; grid.headings.len()];
    let mut group_codes: HashMap<String, usize> = HashMap::new();
    let can_fill = matches!(options.missing, Missing::Mean | Missing::Keep | Missing::Mark);
    let mut read_row = |offset: usize, cells: &[Written]| {
        let mut is_incomplete = false;
        let mut read = |field: &Field, key: &str, can_fill: bool| {
            let value = value(cells[field.column], grid, field, key, options)?;
            if value.is_nan() && !can_fill {
                is_incomplete = true;
                has_gap[field.column] = true;
            }
            Ok::<_, TableError>(value)
        };
        let start = rows.features.len();
        let label = read(&roles.target, "target", false)?;
        let given = given_weights.next().unwrap_or(1.0);
        let weight =
            roles.weight.as_ref().map_or(Ok(given), |field| read(field, "weight", false))?;
        let group = roles.group.as_ref().map_or(Ok(0.0), |field| read(field, "group", false))?;
        for field in &roles.features {
            rows.features.push(read(field, "features", can_fill)?);
        }
        if is_incomplete && weight > 0.0 && !label.is_nan() && !group.is_nan() {
            rows.gaps.add(&rows.features[start..]);
        }

        let reason = if is_incomplete {
            Some(&mut incomplete)
        } else if weight == 0.0 {
            Some(&mut weightless)
        } else if options.missing == Missing::Mark
            && is_placeholder(&rows.features[start..], cells, roles)
        {
            Some(&mut unmeasured)
        } else {
            None
        };
        if let Some(dropped) = reason {
            dropped.add(offset);
            rows.features.truncate(start);
            rows.dropped.push(rows.target.values.len() + rows.dropped.len());
            return Ok(());
        }
        // Only now, so that a text seen only in dropped rows gets no level.
        let features = rows.features[start..].iter_mut().zip(&mut rows.levels);
        for ((value, levels), field) in features.zip(&roles.features) {
            *value = coded(*value, cells, field, levels, say)?;
        }
        rows.target.values.push(coded(label, cells, &roles.target, &mut rows.target.levels, say)?);
        rows.weights.iter_mut().for_each(|weights| weights.push(weight));
        if let Some((groups, field)) = rows.groups.as_mut().zip(roles.group.as_ref()) {
            let next = group_codes.len();
            groups.push(
                *group_codes.entry(tidy(&cells[field.column].text()).into_owned()).or_insert(next),
            );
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
        unmeasured.describe(grid, options, "a code in place of every feature").map(|rows| {
            format!(
                "{rows}, as nothing was measured there; {} keeps them",
                say.setting("missing", "mean")
            )
        }),
    ]
    .into_iter()
    .flatten()
    .collect();
    if rows.target.values.is_empty() {
        let cause = format!("no row is left after dropping {}", dropped.join(" and "));
        let [ignore, weight] = ["ignore", "weight"].map(|key| say.key(key));
        let fill = say.setting("missing", "mean");
        let fix = format!("set {fill}, add columns to {ignore}, or check {weight}");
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
    /// The values of the feature at this place.
    pub fn feature(&self, place: usize) -> impl Iterator<Item = f64> + Clone {
        self.features[place..].iter().copied().step_by(self.levels.len())
    }

    /// Likewise.
    pub fn feature_mut(&mut self, place: usize) -> impl Iterator<Item = &mut f64> {
        self.features[place..].iter_mut().step_by(self.levels.len())
    }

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

/// Whether every feature is a code such as -200, as a logger writes for a reading that it never took.
fn is_placeholder(features: &[f64], cells: &[Written], roles: &Roles) -> bool {
    let is_code = |field: &Field| matches!(cells[field.column].parse(), Cell::Number(_));
    features.iter().all(|value| value.is_nan()) && roles.features.iter().all(is_code)
}

/// NaN if the cell is missing, and 0 for any text. `key` is the study key of the column's role.
fn value(
    written: Written,
    grid: &Grid,
    field: &Field,
    key: &str,
    options: &TableOptions,
) -> Result<f64> {
    let say = options.spelling;
    let refuse = |fault: &str, fix: &str| {
        let cause =
            format!("{} in column {} {fault}", quoted(&written.text()), quoted(&field.name));
        let other_fix = match key {
            "features" if options.features.is_none() => {
                format!("add the column to {}", say.key("ignore"))
            }
            _ => format!("change {}", say.key(key)),
        };
        Err(TableError::new(cause, format!("{fix}, or {other_fix}")))
    };

    let reading = match (grid.markers.parse(field.column, written), field.kind) {
        (Cell::Unlisted, Kind::Text) => return Ok(0.0),
        // The rows that name no group make one, which cannot leak.
        (Cell::Missing, _) if key == "group" && options.missing == Missing::Mark => return Ok(0.0),
        (Cell::Missing | Cell::Unlisted, _) if options.missing == Missing::Error => {
            let mut fix = format!("fill it in, set {}", say.either("missing", ["drop", "mean"]));
            if options.missing_values.is_none() && written.parse().is_value() {
                fix += &format!(", name the column in {} if it is a value", say.key("as_is"));
            }
            return refuse("is a missing value", &fix);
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
            let mut fix =
                format!("correct it, list it in {} if it means none", say.key("missing_values"));
            if key == "features" {
                fix +=
                    &format!(", name the column in {} if it holds classes", say.key("categorical"));
            }
            return refuse("is no plain number", &fix);
        }
    };

    let is_raw_label =
        key == "target" && options.scale == Scale::None && options.positive.is_none();
    match reading {
        None => refuse(
            "has the other decimal mark",
            &format!("correct it, change {}", say.key("decimal")),
        ),
        Some(value) if value.is_infinite() => refuse("is infinite", "correct it, write NA"),
        Some(value) if key == "weight" && value < 0.0 => {
            refuse("is a negative weight", "correct it")
        }
        Some(value) if value.abs() > LARGEST_VALUE => {
            refuse("is beyond ±1e50", "rescale the column")
        }
        Some(value) if is_raw_label && value.abs() > 1.0 => {
            let fix = format!("set {}, set {}", say.setting("scale", "auto"), say.key("positive"));
            refuse("is a label outside [-1, 1]", &fix)
        }
        Some(value) => Ok(value),
    }
}

/// The value, or for a text the code of its level.
fn coded(
    value: f64,
    cells: &[Written],
    field: &Field,
    levels: &mut Levels,
    say: Spelling,
) -> Result<f64> {
    if field.kind != Kind::Text || value.is_nan() {
        return Ok(value);
    }
    levels.code(&cells[field.column].text()).map(|code| code as f64).ok_or_else(|| {
        let cause = format!("column {} has over {MAX_LEVELS} different texts", quoted(&field.name));
        let [target, features] = ["target", "features"].map(|key| say.key(key));
        TableError::new(cause, format!("merge rare ones, or change {target} or {features}"))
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
