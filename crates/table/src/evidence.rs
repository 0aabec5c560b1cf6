//! The columns of a file from which its [`Structure`] is found.

use std::collections::HashMap;

use itertools::Itertools;

use crate::cell::Cell;
use crate::error::Result;
use crate::grid::Grid;
use crate::names::tidy;
use crate::profile::{Kind, Profile};
use crate::report::quoted;
use crate::roles::{Field, Roles};
use crate::rows::Rows;
use crate::structure::names_identifier;
use crate::{
    Cells, Evidence, Meaning, Order, Search, Stated, Structure, TableError, TableOptions,
    find_identifier,
};

/// The columns that are a repeating identifier, unless the user has spoken of groups or of them.
pub(crate) fn identifiers(
    grid: &Grid,
    profiles: &[Profile],
    options: &TableOptions,
) -> Result<Vec<(usize, Cells)>> {
    let Some(search) = options.search.as_ref().filter(|_| options.group == Stated::Nothing) else {
        return Ok(Vec::new());
    };
    if search.order.named().is_some() {
        return Ok(Vec::new());
    }

    let named = options.features.iter().flatten().chain(&options.categorical).chain(&options.as_is);
    let named = named.chain(&options.weight).chain([&options.target]);

    // A name that matches nothing is refused with its own key, later.
    let taken = named.filter_map(|column| grid.directory.find(column, "").ok()).collect_vec();
    let is_candidate = |column: &usize| {
        let is_named = names_identifier(&grid.headings[*column]);
        is_named && !taken.contains(column) && profiles[*column].may_identify()
    };
    let columns = (0..profiles.len()).filter(is_candidate).collect_vec();
    let codes = |&column: &usize| {
        let meaning = if profiles[column].is_whole() { Meaning::Amount } else { Meaning::Level };
        Ok(Cells { meaning, ..levels(grid, column)? })
    };
    let cells = columns.iter().map(codes).collect::<Result<Vec<_>>>()?;
    let places = find_identifier(&cells, options.spelling)?;
    Ok(places.into_iter().map(|place| (columns[place], cells[place].clone())).collect())
}

/// The structure of the rows that are kept.
pub(crate) fn structure(
    (grid, profiles): (&Grid, &[Profile]),
    (roles, rows): (&Roles, &Rows),
    identifier: Option<Cells>,
    options: &TableOptions,
    search: &Search,
) -> Result<Structure> {
    let kept = |cells: Cells| {
        let all = cells.values.iter().enumerate();
        let kept = all.filter(|(row, _)| rows.dropped.binary_search(row).is_err());
        Cells { values: kept.map(|(_, &value)| value).collect(), ..cells }
    };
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
    Structure::find(&Evidence {
        features: roles.features.iter().enumerate().map(feature).collect(),
        target: cells(&roles.target, rows.target.values.clone()),
        dates,
        group,
        identifier: identifier.map(kept),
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

/// A column's texts, each as the count of different ones before its first row.
fn levels(grid: &Grid, column: usize) -> Result<Cells> {
    let mut codes = HashMap::new();
    let mut values = Vec::new();
    grid.for_each_row(|_, cells| {
        let next = codes.len() as f64;
        values.push(match grid.markers.parse(column, cells[column]) {
            Cell::Missing => f64::NAN,
            _ => *codes.entry(tidy(&cells[column].text()).into_owned()).or_insert(next),
        });
        Ok(())
    })?;
    Ok(Cells { name: grid.name(column), meaning: Meaning::Level, values })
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
