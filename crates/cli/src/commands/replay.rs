//! `replay`.

use std::path::Path;

use itertools::Itertools;
use stabilab_engine::Replay;
use stabilab_study::Error;

use crate::Exit;
use crate::terminal::{self, Grid};

pub(super) fn replay(folder: &Path, id: &str) -> Result<Exit, Error> {
    let Replay { cell, witness, recomputed, .. } = stabilab_engine::replay(folder, id)?;
    let runs = witness.sample.iter().dedup_with_count();
    let sample = runs
        .map(|(count, row)| if count > 1 { format!("{row}×{count}") } else { row.to_string() })
        .join(" ");
    let mut grid = Grid::default();
    grid.row(["witness", &format!("{}, at m = {}", cell.witness_id(&witness), cell.m)]);
    grid.row([
        "found by",
        &witness.trial.map_or("the search".to_owned(), |trial| format!("trial {trial}")),
    ]);
    grid.row(["sample", &format!("rows {sample} (counted from 0; ×n repeats a row)")]);

    if let Some((position, row)) = witness.swap {
        grid.row([
            "swap",
            &format!("row {row} replaces row {} at position {position}", witness.sample[position]),
        ]);
    }

    if let Some(look) = witness.second_look {
        let mean = look.mean;
        let error = look.std_error;
        let draws = look.draws;
        grid.row(["second look", &format!("{mean:.6}, standard error {error:.6}, from {draws} fresh draws; the value is its lower limit")]);
    }

    grid.row(["stored", &witness.value.to_string()]);
    grid.row(["recomputed", &recomputed.to_string()]);
    if let Some(proved) = cell.constants.proved_bound(&witness.quantity) {
        grid.row(["proved at most", &proved.to_string()]);
    }

    terminal::print(&grid.to_string())?;
    if (recomputed - witness.value).abs() <= 1e-9 {
        return Ok(Exit::Done);
    }

    Err(Error::Failed(
        "the recomputed value is not the stored one; run the study again with --fresh".to_owned(),
    ))
}
