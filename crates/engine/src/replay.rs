//! Recomputes a stored worst case.

use std::path::Path;

use stabilab_estimator::Witness;
use stabilab_store::RunFolder;
use stabilab_study::{CellPlan, Error, Extensions, nearest};

/// A stored witness, and its value computed again from the data.
#[derive(Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The cell that it belongs to.
    pub cell: CellPlan,
    /// The witness as stored.
    pub witness: Witness,
    /// Its value now.
    pub recomputed: f64,
}

/// Replays the witness with this id. The name of its quantity is enough if only one has it.
pub fn replay(path: &Path, id: &str) -> Result<Replay, Error> {
    let folder = RunFolder::open(path)?;
    let (study, plan) = folder.stored_study()?;
    let mut stored: Vec<(String, usize, Witness)> = Vec::new();

    for (index, cell) in plan.cells.iter().enumerate() {
        let witnesses = folder
            .reported_cell(&study, cell)
            .witnesses(&study.selection(cell))?
            .unwrap_or_default();
        stored.extend(
            witnesses.into_iter().map(|witness| (cell.witness_id(&witness), index, witness)),
        );
    }

    let mut of_quantity = stored.iter().filter(|(_, _, witness)| witness.quantity == id);
    let only = of_quantity.next().filter(|_| of_quantity.next().is_none());
    let Some((_, index, witness)) = stored.iter().find(|(known, ..)| known == id).or(only) else {
        let advice = match stored.len() {
            0 if !study.analysis.uses("search") => format!("{} stores none", study.analysis.noun),
            0 => "the run has none: it is unfinished, or measures no worst case".to_owned(),
            1..=12 => nearest(id, stored.iter().map(|(known, ..)| known.as_str())),
            _ => "take one from the `witness` column of witnesses.csv".to_owned(),
        };
        return Err(Error::Input(format!(
            "`{id}` names no single witness in {}; {advice}",
            path.display()
        )));
    };

    let mut all = study.cells(&Extensions::default())?;
    let unchanged = all.plan.cells.get(*index).is_some_and(|cell| cell.id == plan.cells[*index].id);
    let cell = unchanged.then(|| all.take(*index, &study, &Extensions::default())).transpose()?;
    let setup = cell.as_ref().and_then(|cell| cell.setup());
    let changed = match folder.why_data_may_differ() {
        Some(cause) => format!("the run's data cannot be made again: {cause}; run the study anew"),
        None => "the data has changed since the run; put back the file that it read".to_owned(),
    };
    let recomputed = setup.and_then(|setup| stabilab_estimator::replay(setup, witness));
    let recomputed = recomputed.ok_or(Error::Input(changed))??;
    Ok(Replay { cell: plan.cells[*index].clone(), witness: witness.clone(), recomputed })
}
