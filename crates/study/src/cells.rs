//! Expands a study into cells, and checks each one before any trial runs.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use stabilab_estimator::{Constants, Mode};
use stabilab_settings::{Read, Value};

use crate::analysis::{Context, Draft, named_numbers};
use crate::keys::DELTA;
use crate::places::Places;
use crate::populations::Populations;
use crate::precision::COARSEST_PRECISION;
use crate::reported::check_reported;
use crate::sampling::{SAMPLING, SCALING};
use crate::{CellPlan, CellSpec, Error, Extensions, Plan, ReadyCell, Study};

/// The outlook stops at 10 to this power.
const OUTLOOK_DECADES: u32 = 12;

/// The cells that are kept from their check to their run hold this many bytes at most.
const MOST_KEPT_BYTES: f64 = 32e6;

/// A study's cells, checked.
pub struct Cells {
    /// What a run folder stores of them.
    pub plan: Plan,
    kept: Vec<Option<ReadyCell>>,
    populations: Populations,
}

impl Cells {
    /// What runs one of the cells of `study`. A large one is set up only now.
    pub fn take(
        &mut self,
        index: usize,
        study: &Study,
        extensions: &Extensions,
    ) -> Result<ReadyCell, Error> {
        if let Some(kept) = self.kept[index].take() {
            return Ok(kept);
        }

        let plan = &self.plan.cells[index];
        let context = &mut study.context(extensions, &mut self.populations);
        let built = study.build_cell(&study.specs()?[plan.line], plan.m, context);
        let (again, cell) = built.map_err(|fault| study.source.error(fault))?;

        // Its files are read again, and may have changed since the check.
        if again.id != plan.id {
            let cause = "a file of the family has changed since the run began; put it back";
            return Err(Error::Input(cause.into()));
        }
        Ok(cell)
    }
}

impl Study {
    /// Loads the data and checks every cell.
    pub fn cells(&self, extensions: &Extensions) -> Result<Cells, Error> {
        self.cells_with(extensions, |_, _| Ok(()))
    }

    /// How many cells it has.
    pub fn cell_count(&self) -> usize {
        self.sweep.line_count() * self.sizes.len()
    }

    /// As [`Self::cells`], and shows each cell to `examine` once it is checked.
    pub fn cells_with(
        &self,
        extensions: &Extensions,
        mut examine: impl FnMut(&CellPlan, &ReadyCell) -> Result<(), Error>,
    ) -> Result<Cells, Error> {
        let mut populations = Populations::default();
        let error = |fault| self.source.error(fault);
        let context = &mut self.context(extensions, &mut populations);
        let mut plan = Plan::default();
        let mut kept = Vec::new();
        let mut bytes = 0.0;

        for (line, spec) in self.specs()?.iter().enumerate() {
            for (place, &m) in self.sizes.iter().enumerate() {
                let (planned, cell) = self.build_cell(spec, m, context).map_err(error)?;
                let planned = CellPlan { line, ..planned };
                examine(&planned, &cell)?;
                if place + 1 == self.sizes.len() {
                    plan.outlooks.push(self.outlook(spec, &cell, context));
                }
                bytes += cell.footprint.shared;
                kept.push((bytes <= MOST_KEPT_BYTES || self.cell_count() == 1).then_some(cell));
                plan.cells.push(planned);
            }
        }

        self.check_claims(&plan.cells).map_err(error)?;
        self.check_figures(&plan.cells).map_err(error)?;
        plan.name_cells();
        Ok(Cells { plan: Plan { data: populations.plans.clone(), ..plan }, kept, populations })
    }

    /// Checks and builds the cell of any spec, at any m.
    pub fn cell(
        &self,
        spec: &CellSpec,
        m: usize,
        extensions: &Extensions,
    ) -> Result<(CellPlan, ReadyCell), Error> {
        let error = |fault| self.source.error(fault);
        let mut populations = Populations::default();
        let context = &mut self.context(extensions, &mut populations);
        let (plan, cell) = self.build_cell(spec, m, context).map_err(error)?;

        self.check_claims(std::slice::from_ref(&plan)).map_err(error)?;
        Ok((plan, cell))
    }

    fn context<'a>(
        &'a self,
        extensions: &'a Extensions,
        populations: &'a mut Populations,
    ) -> Context<'a> {
        Context { mode: self.mode, extensions, folder: self.source.folder(), populations }
    }

    /// Builds one cell. The caller fills in which line of the sweep it is on.
    fn build_cell(
        &self,
        spec: &CellSpec,
        m: usize,
        context: &mut Context<'_>,
    ) -> Read<(CellPlan, ReadyCell)> {
        self.refuse_unused(&spec.places, context.extensions)?;
        let cell = spec.at(m);
        let Draft { traits, nature, named_tables, constants, data, mut runner } =
            (self.analysis.build)(&cell, context)?;
        for quantity in self.analysis.quantities().filter(|quantity| self.names(quantity)) {
            nature.check(&spec.places, quantity)?;
        }

        let (_, claims) = self.choose(&traits, nature);
        let settings = cell.scope.settings.borrow().clone();
        // Trials do not depend on δ.
        let own = || settings.iter().filter(|(key, _)| *key != DELTA.name);
        let resolved = own().map(|(key, setting)| (key.clone(), setting.value.clone())).collect();

        let mut plan = CellPlan {
            id: cell_id(m, &resolved),
            repeat: 0,
            m,
            line: 0,
            swept: spec.swept.clone(),
            data,
            trials: self.trials,
            precision: self.precision.map(|asked| asked.min(COARSEST_PRECISION)),
            parameters: spec.parameters.values(&cell.scope, &claims, &self.verify)?,
            traits,
            nature,
            written: own().map(|(key, setting)| (key.clone(), setting.written.clone())).collect(),
            resolved,
            settings: named_numbers(&cell.scope, named_tables),
            constants,
            row_weights: (runner.setup())
                .and_then(|setup| Some(setup.weights_behind_rare_samples()?.to_vec())),
        };

        check_reported(&self.reported, &plan, runner.setup())?;
        let selection = self.selection(&plan);
        plan.trials = runner.prepare(&cell, &selection, context)?.unwrap_or(plan.trials);
        let footprint = runner.footprint(&selection);
        Ok((plan, ReadyCell { runner, footprint, settings }))
    }

    fn refuse_unused(&self, places: &Places, extensions: &Extensions) -> Read<()> {
        for key in [SAMPLING, SCALING.name] {
            if !self.analysis.uses(SAMPLING) && places.has(key) {
                let cause = format!("{} has no rows to hold out", self.analysis.noun);
                return Err(places.fault(key, cause, format!("remove `{key}`")));
            }
        }

        for &(key, reason) in self.analysis.unused {
            let cause = || format!("{} {reason}", self.analysis.noun);
            let is_set = match key {
                "mode" => self.mode != Mode::MonteCarlo,
                "search" => self.search,
                _ => places.has(key),
            };
            if is_set {
                return Err(places.fault(key, cause(), format!("remove `{key}`")));
            } else if key == "data" && extensions.data.is_some() {
                return Err(places.fault(self.analysis.table.name, cause(), "pass no data"));
            }
        }
        Ok(())
    }

    /// The proofs and settings at larger m, for as far as the settings make sense.
    fn outlook(&self, spec: &CellSpec, cell: &ReadyCell, context: &Context<'_>) -> Vec<Constants> {
        let sizes = (0..=OUTLOOK_DECADES)
            .flat_map(|decade| [10, 15, 20, 30, 50, 70].map(|step| step * 10u64.pow(decade) / 10));
        let sizes = sizes.filter(|&m| m > self.sizes[0] as u64 && m <= 10u64.pow(OUTLOOK_DECADES));
        let mut outlook = Vec::new();
        if self.mode != Mode::Exhaustive {
            for m in sizes.filter_map(|m| usize::try_from(m).ok()) {
                outlook.extend(cell.runner.projected(&spec.at(m), context, outlook.last()));
            }
        }
        outlook
    }
}

/// How a table was read is left out: its content says all that matters.
fn cell_id(m: usize, resolved: &BTreeMap<String, Value>) -> String {
    let mut hasher = Sha256::new_with_prefix(format!("m={m}\n"));
    for (key, value) in
        resolved.iter().filter(|(key, _)| !key.starts_with("data.") || *key == "data.content")
    {
        hasher.update(format!("{key}={:?}\n", value.to_string()));
    }
    // The letter keeps a CSV reader from taking an id such as 123e45 for a number.
    format!("c{}", &format!("{:x}", hasher.finalize())[..15])
}
