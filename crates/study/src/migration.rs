//! Brings what an earlier release stored of a study up to date, without changing its trials.

use stabilab_hypothesis_set::{Bracket, Loss};

use crate::data::NO_GROUP;
use crate::holdout::{SCALING, TABLE_SCALING};
use crate::labels::TWO_CLASSES;
use crate::{CellPlan, Plan, Study};

/// The default quantities that those releases did not have.
const LATER_DEFAULTS: [&str; 2] = ["risk_unseen", "error_rate"];

/// Makes a stored study and its plan say what this release would say of the same run.
pub fn migrate(study: &mut Study, plan: &mut Plan) {
    study.absent_defaults = LATER_DEFAULTS.map(str::to_owned).into();
    if plan.cells.iter().any(CellPlan::is_holdout) {
        // The top of a study is a table, so it can take any key.
        let _ = study.root.set(SCALING.name, &(0..0), "table".into());
        let data = study.root.get("data");
        if data.is_some_and(|data| data.get("target").is_some() && data.get("group").is_none()) {
            let _ = study.root.set("data.group", &(0..0), NO_GROUP.into());
        }
    }
    for cell in &mut plan.cells {
        let data = cell.data.and_then(|data| plan.data.get(data));
        migrate_cell(cell, data.is_some_and(|data| data.binary));
    }
}

fn migrate_cell(cell: &mut CellPlan, is_binary: bool) {
    cell.traits.extend(is_binary.then(|| TWO_CLASSES.to_owned()));
    let is_scaled = cell.written.contains_key("data.target") && !cell.has("custom");
    if cell.is_holdout() && is_scaled {
        cell.traits.push(TABLE_SCALING.to_owned());
    }

    let losses = [("loss=absolute", Loss::Absolute), ("loss=squared", Loss::Squared)];
    let loss = losses.into_iter().find(|(name, _)| cell.has(name));
    cell.constants.set("loss_degree", loss.and_then(|(_, loss)| loss.degree(is_binary)));

    // Where a set is chosen from a list, `hypotheses` counted the whole list.
    let is_chosen =
        ["family.slack", "family.sets"].iter().any(|key| cell.written.contains_key(*key));
    if let Some(listed) = cell.constants.get("hypotheses").filter(|_| is_chosen) {
        cell.constants.set_most_members(Bracket::new(1.0, listed));
    }
}
