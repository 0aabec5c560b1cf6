//! What a run folder remembers of its study, so that results need neither data nor learners.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stabilab_estimator::{Constants, Witness, names};
use stabilab_learner::{FAINT_SIGNS, is_narrow};
use stabilab_settings::Value;
use stabilab_table::TableReport;

use crate::Nature;

/// The trait of a cell whose trials each draw the family's seed anew.
pub(crate) const FRESH: &str = "randomness=fresh";
/// The setting along which cells can share a training path.
pub const STEPS: &str = "family.learner.steps";

/// Every cell of a study, as checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The populations.
    pub data: Vec<DataPlan>,
    /// The cells: for each combination of swept values, each m in rising order.
    pub cells: Vec<CellPlan>,
    /// For each combination of swept values, the constants that larger samples would have.
    pub outlooks: Vec<Vec<Constants>>,
}

/// One population.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataPlan {
    /// Where it came from, in a few words.
    pub description: String,
    /// The SHA-256 of its content.
    pub hash: String,
    /// N.
    pub rows: usize,
    /// d.
    pub dimension: usize,
    /// Whether its labels are ±1.
    pub binary: bool,
    /// How its table was read.
    pub table: Option<TableReport>,
}

/// One cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellPlan {
    /// A hash of all that its trials depend on, and of nothing else.
    pub id: String,
    /// How many earlier cells have the same id, and so the same trials.
    #[serde(skip)]
    pub(crate) repeat: usize,
    /// The sample size.
    pub m: usize,
    /// Which combination of swept values it has. Cells that share one differ only in m.
    pub line: usize,
    /// The value of each swept key, as written.
    pub swept: Vec<String>,
    /// Which population it has, if any.
    pub data: Option<usize>,
    /// Its trials; with `precision`, the most.
    pub trials: usize,
    /// The relative standard error that its pilot aims for. A plan without one aims for the study's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// Its family and its choices, such as `loss=absolute`, which decide the claims about it.
    pub traits: Vec<String>,
    /// Its design, its labels and whose code it runs.
    #[serde(default)]
    pub nature: Nature,
    /// Each setting that its trials depend on, by dotted key, as written.
    pub written: BTreeMap<String, String>,
    /// The same with formulas evaluated.
    pub resolved: BTreeMap<String, Value>,
    /// δ and the family's numbers, by the names that claims use.
    pub settings: Constants,
    /// r, μ, the proved values and so on.
    pub constants: Constants,
    /// The rows' weights, if some listed sample is too unlikely for a float to hold its probability.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row_weights: Option<Vec<f64>>,
    /// The parameters of each claim that has any.
    pub parameters: BTreeMap<String, Constants>,
}

impl Plan {
    /// Whether a cell takes a table of the user's for the whole population.
    pub fn draws_from_own_table(&self, cell: &CellPlan) -> bool {
        let is_table =
            cell.data.and_then(|data| self.data.get(data)).is_some_and(|data| data.table.is_some());
        let is_shipped = cell.written.get("data.kind").is_some_and(|kind| kind == "penguins");
        is_table && !is_shipped && !cell.nature.scores_rows_left_out()
    }

    /// Numbers the cells that share an id. That is not stored.
    pub fn name_cells(&mut self) {
        let mut seen = BTreeMap::new();
        for cell in &mut self.cells {
            cell.repeat = *seen.entry(cell.id.clone()).and_modify(|count| *count += 1).or_insert(0);
        }
    }
}

impl CellPlan {
    /// What results call it: its id, with a number if an earlier cell has the same.
    pub fn name(&self) -> String {
        if self.repeat == 0 { self.id.clone() } else { format!("{}-{}", self.id, self.repeat + 1) }
    }

    /// Whether it has this trait, such as `loss=zero-one`.
    pub fn has(&self, wanted: &str) -> bool {
        self.traits.iter().any(|had| had == wanted)
    }

    /// Whether each trial draws its family's own randomness anew.
    pub fn is_reseeded(&self) -> bool {
        self.has(FRESH)
    }

    /// Whether its family draws one hypothesis from a posterior, so that its losses are means.
    pub fn draws_its_hypothesis(&self) -> bool {
        self.has("gibbs")
    }

    /// Whether it has a kernel so narrow that a prediction can be taken for 0. One fit keeps its sign
    /// all the same, and a mean of several does not.
    pub fn may_lose_faint_signs(&self) -> bool {
        let width = self.settings.get("bandwidth").zip(self.constants.get(names::R));
        let keeps_them =
            self.written.keys().any(|key| key.ends_with(FAINT_SIGNS)) && self.has("singleton");
        let is_narrow = width.is_some_and(|(bandwidth, r)| is_narrow(bandwidth, r));
        is_narrow && self.has("learner=kernel-ridge") && !keeps_them
    }

    /// Whether its learner follows the same paths as that of another cell, for a different length.
    pub fn is_on_the_path_of(&self, other: &Self) -> bool {
        let is_shared = |(key, value): (&String, &Value)| {
            key == STEPS || other.resolved.get(key) == Some(value)
        };
        let lengths = self.number(STEPS).zip(other.number(STEPS));
        lengths.is_some_and(|(own, other)| own != other)
            && (self.m, self.resolved.len()) == (other.m, other.resolved.len())
            && self.resolved.iter().all(is_shared)
    }

    /// The value of a setting that is a number, by its dotted key.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.resolved.get(key)?.number()
    }

    /// Its seed.
    pub fn seed(&self) -> u64 {
        if let Some(&Value::Whole(seed)) = self.resolved.get("seed") { seed } else { 0 }
    }

    /// The id of one of its witnesses.
    pub fn witness_id(&self, witness: &Witness) -> String {
        format!("{}-{}", self.name(), witness.quantity)
    }
}
