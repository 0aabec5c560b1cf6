//! The second pass over the rows, which keeps or drops each one.

use std::collections::HashMap;

use itertools::Itertools;

use crate::cell::{Cell, Written};
use crate::cell_value::{Role, value};
use crate::error::{Result, line_at};
use crate::grid::Grid;
use crate::limits::MAX_LEVELS;
use crate::names::tidy;
use crate::profile::{Kind, total_row};
use crate::report::{counted, listed, quoted};
use crate::roles::{Field, Roles};
use crate::rows::{Levels, Rows};
use crate::spelling::Spelling;
use crate::{Missing, TableError, TableOptions};

/// Reads the grid's `row_count` rows, and adds a notice for each reason that drops some.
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

    let mut reader = RowReader::new(grid, row_count, roles, options);
    grid.for_each_row(|offset, cells| {
        reader.read_row(offset, cells).map_err(|error| error.at(grid.text, offset))
    })?;

    let dropped = reader.describe_dropped();
    let rows = reader.rows;
    let Some(&last_offset) = rows.offsets.last() else {
        return Err(nothing_left(&dropped, options.spelling));
    };
    if !options.is_verbatim() && rows.ends_in_sums(roles) {
        return Err(total_row("holds the sums of the rows above").at(grid.text, last_offset));
    }

    notices.extend(dropped.iter().map(|rows| format!("Dropped {rows}.")));
    Ok(rows)
}

fn nothing_left(dropped: &[String], say: Spelling) -> TableError {
    let cause = format!("no row is left after dropping {}", dropped.join(" and "));
    let [ignore, weight] = ["ignore", "weight"].map(|key| say.key(key));
    let fill = say.setting("missing", "mean");
    TableError::new(cause, format!("set {fill}, add columns to {ignore}, or check {weight}"))
}

struct RowReader<'a> {
    grid: &'a Grid<'a>,
    roles: &'a Roles,
    options: &'a TableOptions,
    rows: Rows,
    /// The rows that lack a cell which cannot be filled in.
    incomplete: Dropped,
    weightless: Dropped,
    /// The rows that have a code in place of every feature.
    unmeasured: Dropped,
    /// For each column, whether it has made a row incomplete.
    has_gap: Vec<bool>,
    group_codes: HashMap<String, usize>,
}

impl<'a> RowReader<'a> {
    fn new(grid: &'a Grid<'a>, count: usize, roles: &'a Roles, options: &'a TableOptions) -> Self {
        let has_weights = roles.weight.is_some() || options.weights.is_some();
        Self {
            grid,
            roles,
            options,
            rows: Rows::with_room_for(count, roles, has_weights),
            incomplete: Dropped::default(),
            weightless: Dropped::default(),
            unmeasured: Dropped::default(),
            has_gap: vec![false; grid.headings.len()],
            group_codes: HashMap::new(),
        }
    }

    fn read_row(&mut self, offset: usize, cells: &[Written]) -> Result<()> {
        let Self { grid, roles, options, .. } = *self;
        let place = self.rows.offsets.len() + self.rows.dropped.len();
        let can_fill = matches!(options.missing, Missing::Mean | Missing::Keep | Missing::Mark);

        let mut is_incomplete = false;
        let mut read = |field: &Field, role: Role| {
            let value = value(cells[field.column], grid, field, role, options)?;
            if value.is_nan() && !(can_fill && role == Role::Feature) {
                is_incomplete = true;
                self.has_gap[field.column] = true;
            }
            Ok::<_, TableError>(value)
        };

        let label = read(&roles.target, Role::Target)?;
        let weight = match &roles.weight {
            Some(field) => read(field, Role::Weight)?,
            None => options.weights.as_ref().and_then(|all| all.get(place)).copied().unwrap_or(1.0),
        };
        let group = roles.group.as_ref().map_or(Ok(0.0), |field| read(field, Role::Group))?;

        // The features are written in place, and taken back if the row is dropped.
        let start = self.rows.features.len();
        for field in &roles.features {
            self.rows.features.push(read(field, Role::Feature)?);
        }
        let features = &self.rows.features[start..];
        if is_incomplete && weight > 0.0 && !label.is_nan() && !group.is_nan() {
            self.rows.gaps.add(features);
        }

        let dropped = if is_incomplete {
            &mut self.incomplete
        } else if weight == 0.0 {
            &mut self.weightless
        } else if options.missing == Missing::Mark && is_placeholder(features, cells, roles) {
            &mut self.unmeasured
        } else {
            return self.keep(offset, cells, label, weight);
        };

        dropped.add(offset);
        self.rows.features.truncate(start);
        self.rows.dropped.push(place);
        Ok(())
    }

    /// Keeps the row whose features were read last. Its texts get their codes only now, so that one
    /// which is seen only in dropped rows gets no level.
    fn keep(&mut self, offset: usize, cells: &[Written], label: f64, weight: f64) -> Result<()> {
        let Self { roles, rows, group_codes, .. } = self;
        let say = self.options.spelling;

        let start = rows.features.len() - roles.features.len();
        let features = rows.features[start..].iter_mut().zip(&mut rows.levels);
        for ((value, levels), field) in features.zip(&roles.features) {
            *value = coded(*value, cells, field, levels, say)?;
        }

        let label = coded(label, cells, &roles.target, &mut rows.target.levels, say)?;
        rows.target.values.push(label);
        rows.weights.iter_mut().for_each(|weights| weights.push(weight));
        rows.offsets.push(offset);

        if let Some((groups, field)) = rows.groups.as_mut().zip(roles.group.as_ref()) {
            let name = tidy(&cells[field.column].text()).into_owned();
            let next = group_codes.len();
            groups.push(*group_codes.entry(name).or_insert(next));
        }
        Ok(())
    }

    /// The rows of each reason that has dropped any, in words.
    fn describe_dropped(&self) -> Vec<String> {
        let Self { grid, options, .. } = *self;
        let with_gaps = self.has_gap.iter().positions(|&has_gap| has_gap);
        let with_gaps = with_gaps.map(|column| grid.name(column)).collect_vec();
        let fill = options.spelling.setting("missing", "mean");

        let incomplete = format!("a missing cell in {}", listed(&with_gaps));
        let unmeasured =
            self.unmeasured.describe(grid, options, "a code in place of every feature");
        let reasons = [
            self.incomplete.describe(grid, options, &incomplete),
            self.weightless.describe(grid, options, "a weight of 0"),
            unmeasured
                .map(|rows| format!("{rows}, as nothing was measured there; {fill} keeps them")),
        ];
        reasons.into_iter().flatten().collect()
    }
}

/// Whether every feature is a code such as -200, as a logger writes for a reading that it never took.
fn is_placeholder(features: &[f64], cells: &[Written], roles: &Roles) -> bool {
    let is_code = |field: &Field| matches!(cells[field.column].parse(), Cell::Number(_));
    features.iter().all(|value| value.is_nan()) && roles.features.iter().all(is_code)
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
