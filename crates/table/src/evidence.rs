//! The columns of a file from which its [`Structure`](crate::Structure) is found.

use itertools::Itertools;

use crate::cell::Cell;
use crate::classes::Classes;
use crate::draft::Draft;
use crate::error::Result;
use crate::grid::Grid;
use crate::profile::Kind;
use crate::report::quoted;
use crate::roles::Field;
use crate::{
    Cells, Evidence, Meaning, Order, Search, Stated, TableError, TableOptions, Target, labels,
};

/// That of the rows which are kept.
pub(crate) fn of_draft(
    grid: &Grid,
    draft: &Draft,
    options: &TableOptions,
    search: &Search,
) -> Result<Evidence> {
    let Draft { survey, roles, rows, .. } = draft;
    let profiles = &survey.profiles;
    let kept = |cells: Cells| rows.kept_of(cells);
    let cells = |field: &Field, values: Vec<f64>| Cells {
        name: field.name.clone(),
        meaning: meaning(field.kind),
        values,
    };
    let feature = |(place, field): (usize, &Field)| cells(field, rows.feature(place).collect());
    let group = match (&options.group, roles.group.as_ref().zip(rows.groups.as_ref())) {
        (_, Some((field, codes))) => {
            Stated::Is(cells(field, codes.iter().map(|&code| code as f64).collect()))
        }
        (Stated::None, _) => Stated::None,
        _ => Stated::Nothing,
    };

    let mut dates = Vec::new();
    let order = match &search.order {
        Stated::None => Stated::None,
        Stated::Is(Order::Rows) => Stated::Is(Cells::row_numbers(rows.target.values.len())),
        Stated::Is(Order::By(column)) => {
            let column = grid.directory.find(column, "order")?;
            Stated::Is(kept(stated_times(grid, column, profiles[column].kind())?))
        }
        Stated::Nothing => {
            let dated = profiles.iter().positions(|profile| profile.kind() == Kind::Date);
            for column in dated.filter(|&column| column != roles.target.column) {
                dates.extend(readings(grid, column, Kind::Date)?.into_iter().map(kept));
            }
            Stated::Nothing
        }
    };

    let mut target = cells(&roles.target, rows.target.values.clone());
    let classes = Classes::of(&mut rows.target.clone(), roles.target.kind);
    let reading = labels::decide(&classes, target.values.len(), &roles.target, options);
    if reading == Ok(Some(Target::ManyClasses)) {
        target.meaning = Meaning::Level;
    }

    Ok(Evidence {
        features: roles.features.iter().enumerate().map(feature).collect(),
        predictions: None,
        target,
        dates,
        group,
        identifier: draft.identifier.clone().map(kept),
        order,
        spelling: options.spelling,
    })
}

fn meaning(kind: Kind) -> Meaning {
    match kind {
        Kind::Number | Kind::YesNo => Meaning::Amount,
        Kind::Date => Meaning::Date,
        Kind::Text | Kind::Empty => Meaning::Level,
    }
}

/// A column of numbers or dates, under each convention that reads the most of it.
fn readings(grid: &Grid, column: usize, kind: Kind) -> Result<Vec<Cells>> {
    let mut both = [Vec::new(), Vec::new()];
    grid.for_each_row(|_, cells| {
        let readings = match (grid.markers.parse(column, cells[column]), kind) {
            (Cell::Date(readings), Kind::Date) | (Cell::Number(readings), Kind::Number) => readings,
            _ => [None; 2],
        };
        for (values, reading) in both.iter_mut().zip(readings) {
            values.push(reading.unwrap_or(f64::NAN));
        }
        Ok(())
    })?;

    let all = both.map(|values| Cells { name: grid.name(column), meaning: meaning(kind), values });
    Ok(all.into_iter().max_set_by_key(|cells| cells.known().count()))
}

/// The column that `order` names. Its two readings must put the rows in the same order.
fn stated_times(grid: &Grid, column: usize, kind: Kind) -> Result<Cells> {
    let mut readings = readings(grid, column, kind)?;
    let order = |cells: &Cells| {
        let rows = 0..cells.values.len();
        rows.sorted_by(|&a, &b| cells.values[a].total_cmp(&cells.values[b])).collect_vec()
    };
    if !readings.iter().map(order).all_equal() {
        let cause = format!("column {} can be read in two orders", quoted(&grid.name(column)));
        let by_rows = grid.say.setting("order", "rows");
        let fix = format!("write dates as 2024-01-31 and numbers plainly, or set {by_rows}");
        return Err(TableError::new(cause, fix));
    }
    Ok(readings.swap_remove(0))
}
