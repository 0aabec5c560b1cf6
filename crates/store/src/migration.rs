//! All that is known of the folders of earlier releases. No other crate knows that there were any.
//!
//! Their files are never rewritten to suit this release. A plan is brought up to date as it is
//! read, and trials are looked for where they were put.
//!
//! | a stored cell | `report` | `run` |
//! |---|---|---|
//! | under the zero-one loss, where rounding could decide a loss | cautions, and withholds its verdicts | computes it anew in `CELL/numerics-2/` |
//! | with trials in which the eigensolver did not converge | brackets those trials | computes them again |
//! | with a narrow kernel, whose faint predictions lost their signs | cautions under the zero-one loss | is refused |
//! | of a holdout | reads it as `scaling = "table"` | computes new cells, unless the study has that key |
//! | on a table that is now read differently | shows the warnings that it had | is refused, with the line that restores the reading |
//! | of a sweep that lists tables before another key | puts each value under its own key | the same |
//! | with `prior-tv` beside another family than `gibbs` | judges it as the Gibbs posterior over the stumps, at γ = `eta`·m | the same |
//! | without the constant of `localised` | lacks that bound | adds it, and repeats no trial |
//! | generated with the system's sine or logarithm | shows it, but cannot replay it if the last bits now differ | then computes new cells |

use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_estimator::{Evidence, Needs, Status, designs, names};
use stabilab_hypothesis_set::{Bracket, Loss};
use stabilab_study::{CellPlan, Error, Plan, Study};

use crate::atomic::read_json;
use crate::changes::StoredCell;
use crate::contents::{CELL, PLAN, REVISED, STORE};
use crate::manifest::NUMERICS;
use crate::{Flaw, Progress, RunFolder};

/// What the first release measured of hypothesis sets by default.
const FIRST_DEFAULTS: [&str; 14] = [
    "gap_sup",
    "gap_erm",
    "risk_erm",
    "risk_train",
    "erm_slack",
    "beta",
    "beta_mean",
    "chi",
    "chi_bar",
    "diameter",
    "diameter_bar",
    "gap_sensitivity",
    "rademacher",
    "rademacher_h",
];
/// What the second added. Its plans say that they are of edition 2.
const SECOND_DEFAULT: &str = "swap_variance";

pub(crate) const ROUNDED: Flaw = Flaw {
    caution: "was stored by a release in which rounding could decide a zero-one loss, so its verdicts are \
              withheld. Run the study into this folder again to compute it anew; other cells are kept.",
    spoils_verdicts: true,
};
const UNCONVERGED: Flaw = Flaw {
    caution: "was stored by a release whose eigensolver could fail. Run the study into this folder again \
              to retry the trials that did not converge; all others are kept.",
    spoils_verdicts: false,
};

/// What only an earlier release's `plan.json` says, or lacks.
#[derive(serde::Deserialize)]
struct Marks {
    edition: Option<u32>,
    defaults: Option<serde::de::IgnoredAny>,
}

/// The folder's edition, if an earlier release wrote its plan.
fn edition(folder: &Path) -> Option<u32> {
    let marks: Marks = read_json(&folder.join(PLAN)).ok()?;
    marks.defaults.is_none().then_some(marks.edition.unwrap_or(1))
}

/// Makes a stored study and its plan say what this release would say of the same run.
pub(crate) fn update_plan(folder: &Path, study: &mut Study, plan: &mut Plan) {
    restore_sweep_order(folder, study, plan);
    let Some(edition) = edition(folder) else { return };

    if study.analysis.uses("family") {
        let added = (edition > 1).then_some(SECOND_DEFAULT);
        study.defaults = Some(FIRST_DEFAULTS.into_iter().chain(added).map(str::to_owned).collect());
    }
    for cell in &mut plan.cells {
        let data = cell.data.and_then(|data| plan.data.get(data));
        update_cell(cell, data.is_some_and(|data| data.binary));
    }
    if plan.cells.iter().any(|cell| cell.nature.scores_rows_left_out()) {
        spell_out_holdout(study);
    }
}

/// Earlier releases stored a study with its swept tables after its other swept keys, and kept each
/// cell's values in the order of the user's file. A cell's own record says which value is whose.
fn restore_sweep_order(folder: &Path, study: &mut Study, plan: &Plan) {
    let keys = study.swept_keys();
    if keys.len() < 2 || plan.cells.iter().any(|cell| cell.swept.len() != keys.len()) {
        return;
    }

    let record =
        |id: &String| read_json::<StoredCell>(&folder.join(STORE).join(id).join(CELL)).ok();
    let by_id = plan.cells.iter().into_group_map_by(|cell| &cell.id);
    let records = by_id.iter().filter_map(|(id, cells)| Some((record(id)?, cells))).collect_vec();

    // Cells that share an id share a record, which is that of one of them. No record has δ.
    let can_be_at = |key: &str, place: usize| {
        let is_delta = |cell: &CellPlan| {
            let value = cell.swept[place].parse::<f64>();
            value.map_or(!cell.swept[place].starts_with('{'), |value| {
                Some(value) == cell.settings.get(names::DELTA)
            })
        };
        let agrees = |(record, cells): &(StoredCell, &Vec<&CellPlan>)| {
            record
                .line
                .get(key)
                .is_none_or(|value| cells.iter().any(|cell| cell.swept[place] == *value))
        };
        if key == names::DELTA {
            plan.cells.iter().all(is_delta)
        } else {
            records.iter().all(agrees)
        }
    };
    let places_of =
        |axis: usize| (0..keys.len()).filter(|&place| can_be_at(&keys[axis], place)).collect_vec();

    // The surest axes choose first, and each stays where it is if it can.
    let mut order = vec![None; keys.len()];
    let axes = (0..keys.len()).map(|axis| (axis, places_of(axis)));
    for (axis, places) in axes.sorted_by_key(|(_, places)| places.len()) {
        let free = places.into_iter().filter(|&place| order[place].is_none());
        let Some(place) = free.min_by_key(|&place| place != axis) else { return };
        order[place] = Some(axis);
    }
    study.reorder_sweep(&order.into_iter().flatten().collect_vec());
}

/// A holdout was scaled by its whole table, and looked for no groups.
fn spell_out_holdout(study: &mut Study) {
    let data = study.document().get("data");
    let lacks_group =
        data.is_some_and(|data| data.get("target").is_some() && data.get("group").is_none());

    // The top of a study is a table, so it can take any key.
    let _ = study.set("scaling", "table".into());
    if lacks_group {
        let _ = study.set("data.group", "none".into());
    }
}

fn update_cell(cell: &mut CellPlan, is_binary: bool) {
    // Its nature was among its traits.
    cell.nature.has_two_classes = is_binary;
    cell.nature.is_custom = cell.has("custom");
    if cell.has("sampling=holdout") {
        cell.nature.design = &designs::HOLDOUT;
        cell.nature.offers =
            if cell.has("ghost=none") { Needs::UnseenRows } else { Needs::GhostSample };
        cell.nature.is_scaled_by_table =
            cell.written.contains_key("data.target") && !cell.nature.is_custom;
    }

    let losses = [("loss=absolute", Loss::Absolute), ("loss=squared", Loss::Squared)];
    let loss = losses.into_iter().find(|(name, _)| cell.has(name));
    cell.constants.set(names::LOSS_DEGREE, loss.and_then(|(_, loss)| loss.degree(is_binary)));

    // Where a set is chosen from a list, `hypotheses` counted the whole list.
    let is_chosen =
        ["family.slack", "family.sets"].iter().any(|key| cell.written.contains_key(*key));
    if let Some(listed) = cell.constants.get(names::HYPOTHESES).filter(|_| is_chosen) {
        cell.constants.set_most_members(Bracket::new(1.0, listed));
    }
}

/// Whether a cell's own folder holds, or may hold, trials in which rounding decided a loss. The
/// sound ones are then in a folder within it.
pub(crate) fn keeps_rounded_trials(cell_folder: &Path, cell: &CellPlan) -> bool {
    // Sets of fixed signs had nothing to round.
    let of_fixed_signs = ["class=stumps", "class=all", "class=constant", "switching"];
    if !cell.has("loss=zero-one") || of_fixed_signs.iter().any(|name| cell.has(name)) {
        return false;
    }
    if cell_folder.join(REVISED).exists() {
        return true;
    }

    let record = read_json::<StoredCell>(&cell_folder.join(CELL));
    let is_vouched_for = record.is_ok_and(|record| record.numerics.is_some());
    let files = std::fs::read_dir(cell_folder).into_iter().flatten().flatten();
    let mut journals = files.filter(|file| file.path().extension().is_some_and(|end| end == "csv"));
    !is_vouched_for && journals.next().is_some()
}

/// Where a cell's sound trials are kept.
pub(crate) fn trials_folder(cell_folder: PathBuf, cell: &CellPlan) -> PathBuf {
    if keeps_rounded_trials(&cell_folder, cell) { cell_folder.join(REVISED) } else { cell_folder }
}

impl RunFolder {
    /// The flaw of trials that did not converge, if they may do so in this release.
    pub(crate) fn flaw_of_failures(&self, evidence: &Evidence) -> Option<Flaw> {
        let may_converge = self.manifest.numerics < NUMERICS;
        (may_converge && evidence.count(Status::NoConvergence) > 0).then_some(UNCONVERGED)
    }

    /// Why its populations may not be made again bit for bit, though nothing of the user's has changed.
    pub fn why_data_may_differ(&self) -> Option<&'static str> {
        let (_, plan) = self.stored_study().ok()?;
        let is_generated = plan.cells.iter().any(|cell| cell.written.contains_key("data.size"));
        (is_generated && edition(&self.path) == Some(1)).then_some(
            "its generator used the system's sine and logarithm, whose last bits differ from this release's",
        )
    }

    /// Arranges that what an earlier release computed wrongly, or failed to, is computed again by a
    /// run of this plan. Returns what the user should hear of that.
    pub fn catch_up(&mut self, study: &Study, plan: &Plan) -> Result<Vec<String>, Error> {
        let mut notices = self.notices_of_new_cells(plan);
        let may_converge = self.manifest.numerics < NUMERICS;
        self.manifest.status = Progress::Running;
        self.save_manifest()?;

        for cell in &plan.cells {
            let CellPlan { id, m, .. } = cell;
            if self.reported_cell(study, cell).is_flawed() {
                notices.push(format!(
                    "Cell {id} (m = {m}) is computed anew: in the release that stored it, rounding could \
                     decide a zero-one loss. Its old trials stay in the store, unused."
                ));
            }
            if may_converge && self.cell(study, cell).forget_unconverged()? {
                notices.push(format!(
                    "The trials of cell {id} (m = {m}) that did not converge in an earlier release are \
                     tried again."
                ));
            }
        }

        self.manifest.numerics = NUMERICS;
        self.save_manifest()?;
        Ok(notices)
    }

    /// Says why, if stored cells give way to new ones of the same study.
    fn notices_of_new_cells(&self, plan: &Plan) -> Vec<String> {
        let Ok((_, stored)) = self.stored_study() else { return Vec::new() };
        let is_kept = |old: &&CellPlan| plan.cells.iter().any(|new| new.id == old.id);
        let mut replaced = stored.cells.iter().filter(|old| !is_kept(old));
        let is_scaled_by_table = |cell: &CellPlan| cell.nature.is_scaled_by_table;
        let mut notices = Vec::new();

        if replaced.clone().any(is_scaled_by_table) && !plan.cells.iter().any(is_scaled_by_table) {
            notices.push(
                "The stored holdout took its scaling from the whole table. It is computed anew, with each \
                 sample's own. The old trials stay in the store; scaling = \"table\" goes on with them."
                    .to_owned(),
            );
        }

        let has_new_data = |old: &CellPlan| {
            let hash = old.data.map(|data| &stored.data[data].hash);
            plan.data.iter().all(|new| Some(&new.hash) != hash)
        };
        if let Some(cause) = self.why_data_may_differ().filter(|_| replaced.any(has_new_data)) {
            notices.push(format!(
                "The stored run is computed anew, since {cause}. The old trials stay in the store."
            ));
        }
        notices
    }
}
