//! Columns that no model gets, but which may tell which rows belong together.

use std::collections::HashMap;

use itertools::Itertools;

use crate::cell::Cell;
use crate::error::Result;
use crate::grid::Grid;
use crate::names::tidy;
use crate::profile::Profile;
use crate::structure::names_identifier;
use crate::{Cells, Meaning, Stated, TableOptions, find_identifier};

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
    let mut cells = coded(grid, &columns, |_| false)?;
    for (cells, &column) in cells.iter_mut().zip(&columns) {
        cells.meaning = if profiles[column].is_whole() { Meaning::Amount } else { Meaning::Level };
    }
    let places = find_identifier(&cells, options.spelling)?;
    Ok(places.into_iter().map(|place| (columns[place], cells[place].clone())).collect())
}

/// Every row of these columns. Where a column `has_amounts`, a cell is its number or missing. In any
/// other, it is the count of different texts before its first row.
pub(crate) fn coded(
    grid: &Grid,
    columns: &[usize],
    has_amounts: impl Fn(usize) -> bool,
) -> Result<Vec<Cells>> {
    let empty = |&column: &usize| Cells {
        name: grid.name(column),
        meaning: if has_amounts(column) { Meaning::Amount } else { Meaning::Level },
        values: Vec::new(),
    };
    let mut all = columns.iter().map(empty).collect_vec();
    let mut codes = vec![HashMap::new(); columns.len()];
    if columns.is_empty() {
        return Ok(all);
    }

    grid.for_each_row(|_, row| {
        for ((cells, codes), &column) in all.iter_mut().zip(&mut codes).zip(columns) {
            let next = codes.len() as f64;
            cells.values.push(match (grid.markers.parse(column, row[column]), cells.meaning) {
                (Cell::Number([one, other]), Meaning::Amount) => one.or(other).unwrap_or(f64::NAN),
                (Cell::Missing, _) | (_, Meaning::Amount) => f64::NAN,
                _ => *codes.entry(tidy(&row[column].text()).into_owned()).or_insert(next),
            });
        }
        Ok(())
    })?;
    Ok(all)
}
