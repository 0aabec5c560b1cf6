//! A cell that is ready to run.

use std::collections::BTreeMap;

use stabilab_estimator::{Budget, Records, Setup, Simulation, Witness, find_witnesses};
use stabilab_learner::FitError;
use stabilab_memory::Footprint;
use stabilab_settings::Setting;

use crate::Selection;
use crate::analysis::Runner;

/// What runs one cell.
pub struct ReadyCell {
    pub(crate) runner: Box<dyn Runner>,
    /// The memory of its trials.
    pub footprint: Footprint,
    /// Every setting that was read for it, by dotted key.
    pub settings: BTreeMap<String, Setting>,
}

impl ReadyCell {
    /// Its population, family and loss, if its analysis has them.
    pub fn setup(&self) -> Option<&Setup> {
        self.runner.setup()
    }

    /// Its trials.
    pub fn simulation(&self, selection: &Selection<'_>) -> Box<dyn Simulation + '_> {
        self.runner.simulation(selection)
    }

    /// Its last stage: the worst cases among the trials and, with `search`, beyond them.
    pub fn witnesses(
        &self,
        selection: &Selection<'_>,
        tables: &[Records],
        search: bool,
    ) -> Result<Vec<Witness>, FitError> {
        let Some(setup) = self.setup() else { return Ok(Vec::new()) };
        let trials = tables.first().map_or(0, |of| of.statuses().len());
        let tables = &tables[..selection.main_passes];
        find_witnesses(
            setup,
            &selection.quantities,
            tables,
            Budget::new(setup, tables, trials, search),
        )
    }
}
