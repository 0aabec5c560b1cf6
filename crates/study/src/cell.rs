//! Expands a study into cells, and checks each one before any trial runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use stabilab_bounds::FREE_CONSTANT;
use stabilab_estimator::{
    Constants, Experiment, Mode, Pass, QUANTITIES, Simulation, Table, Trials, Witness,
    enumeration_cost, find_witnesses,
};
use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::FitError;
use stabilab_sampler::Population;

use crate::file::claims::read_parameters;
use crate::file::data::{Loaded, Origin};
use crate::file::document::{Fault, Node, Read};
use crate::file::family::{self, Site, read_loss};
use crate::file::read_seed;
use crate::file::reader::{PROBABILITY, Reader, Scope, Setting};
use crate::{CellPlan, DataPlan, Error, Extensions, Plan, Selection, Study, nearest};

const MOST_DRAWS_IN_A_TRIAL: usize = 100_000;
const MOST_ENUMERATED_SAMPLES: f64 = 2e6;
const MOST_ENUMERATED_LOSSES: f64 = 2e11;
/// The outlook stops at 10 to this power.
const OUTLOOK_DECADES: u32 = 12;

/// A study's cells, ready to run.
pub struct Cells {
    /// What a run folder stores of them.
    pub plan: Plan,
    /// What runs them, in the same order.
    pub cells: Vec<Cell>,
}

/// What runs one cell.
pub struct Cell {
    /// Its population, family and loss.
    pub experiment: Experiment,
}

impl Cell {
    /// Its trials.
    pub fn simulation<'a>(&'a self, selection: &'a Selection<'_>) -> Box<dyn Simulation + 'a> {
        Box::new(Trials { experiment: &self.experiment, passes: &selection.passes })
    }

    /// Its last stage: the worst cases among the trials and, with `search`, beyond them.
    pub fn witnesses(
        &self,
        selection: &Selection<'_>,
        tables: &[Table],
        search: bool,
    ) -> Result<Vec<Witness>, FitError> {
        find_witnesses(
            &self.experiment,
            &selection.quantities,
            &tables[..selection.main_passes],
            search,
        )
    }
}

impl Study {
    /// Loads the data and checks every cell.
    pub fn cells(&self, extensions: &Extensions) -> Result<Cells, Error> {
        let all = Cells { plan: Plan::default(), cells: Vec::new() };
        let mut builder = Builder { study: self, extensions, populations: Vec::new(), all };
        builder.build().map_err(|fault| self.source.error(fault))?;
        Ok(builder.all)
    }
}

struct Builder<'a> {
    study: &'a Study,
    extensions: &'a Extensions,
    /// Each population of the plan, with the text of its origin.
    populations: Vec<(String, Arc<Population>)>,
    all: Cells,
}

/// The parts of a cell that depend on its settings.
struct Parts {
    family: Arc<dyn Family>,
    loss: Loss,
    mode: Mode,
    /// δ and the family's numbers, by their short names.
    settings: Constants,
}

impl Builder<'_> {
    fn build(&mut self) -> Read<()> {
        let study = self.study;
        for (line, swept) in study.sweep.lines(&study.root).enumerate() {
            let (document, swept) = swept?;
            let mut data = 0;
            for &m in &study.sizes {
                let scope = scope_at(m);
                let top = Reader::new(&document, &scope);
                data = self.population(&top)?;
                self.add_cell(&top, m, data, line, &swept)?;
            }
            self.all.plan.outlooks.push(self.outlook(&document, data));
        }
        let is_checked = |id: &str| {
            self.all
                .plan
                .cells
                .iter()
                .any(|cell| study.choose(&cell.traits).1.iter().any(|claim| claim.id == id))
        };
        match study.verify.iter().find(|(id, _)| !is_checked(id)) {
            Some((id, span)) => Err(Fault {
                span: span.clone(),
                cause: format!("`{id}` is not about this family and loss"),
                fix: "`stabilab claims` says what each claim is about".into(),
            }),
            None => Ok(()),
        }
    }

    /// The index of the cell's population, which is loaded if no earlier cell had it.
    fn population(&mut self, top: &Reader<'_>) -> Read<usize> {
        let origin = match (top.get("data"), &self.extensions.data) {
            (None, Some(_)) => None,
            (Some(node), Some(_)) => {
                return Err(node.fault("the data is given twice", "remove [data], or pass no data"));
            }
            _ => {
                let node = top.require("data", "[data] with path = \"table.csv\" and target = \"y\"; `stabilab init` writes one")?;
                Some(Origin::read(
                    &top.within("data", node)?,
                    self.study.source.folder(),
                    read_seed(top)?,
                )?)
            }
        };
        let key = format!("{origin:?}");
        if let Some(index) = self.populations.iter().position(|(known, _)| *known == key) {
            return Ok(index);
        }
        let Loaded { population, description, report } =
            match (origin, self.extensions.data.clone()) {
                (Some(origin), _) => origin.load().map_err(|error| {
                    top.fault(
                        "data",
                        error.to_string(),
                        "`stabilab data FILE --target COLUMN` shows how a table is read",
                    )
                })?,
                (None, given) => {
                    let (population, report) =
                        given.ok_or_else(|| top.node.fault("there is no data", "add [data]"))?;
                    Loaded {
                        population,
                        description: "data from the calling program".into(),
                        report,
                    }
                }
            };
        self.all.plan.data.push(DataPlan {
            description,
            hash: population.content_hash(),
            rows: population.size(),
            dimension: population.dimension(),
            binary: population.is_binary(),
            table: report,
        });
        self.populations.push((key, population));
        Ok(self.populations.len() - 1)
    }

    fn parts(&self, top: &Reader<'_>, m: usize, data: usize, will_run: bool) -> Read<Parts> {
        let (DataPlan { rows, dimension, binary, .. }, seed) =
            (&self.all.plan.data[data], read_seed(top)?);
        let loss = read_loss(top, *binary)?;
        top.scope.variables.borrow_mut().extend(loss.mu().map(|mu| ("mu", mu)));
        let site = Site {
            m,
            seed,
            rows: *rows,
            dimension: *dimension,
            will_run,
            extensions: self.extensions,
        };
        let node = top.require("family", "[family] with kind = \"linear-span\"")?;
        let family = family::read(&top.within("family", node)?, &site)?;
        top.real("delta", "0.05", PROBABILITY)?;
        let [swaps, sigmas] =
            ["swaps", "sigmas"].map(|key| top.count(key, "16", 1, MOST_DRAWS_IN_A_TRIAL));
        let (swaps, sigmas) = (swaps?, sigmas?);
        let mode = if self.study.exhaustive {
            Mode::Exhaustive
        } else {
            Mode::MonteCarlo { seed, swaps, sigmas }
        };
        // The family's own keys come last, so they win over its learner's.
        let mut settings = Constants::default();
        for prefix in ["loss.", "family.learner.", "family.", ""] {
            for (key, setting) in top.scope.settings.borrow().iter() {
                let short = key.strip_prefix(prefix).filter(|short| !short.contains('.'));
                if let Some(short) = short.filter(|&short| short == "delta" || !prefix.is_empty()) {
                    settings.set(short, setting.number);
                }
            }
        }
        Ok(Parts { family, loss, mode, settings })
    }

    fn add_cell(
        &mut self,
        top: &Reader<'_>,
        m: usize,
        data: usize,
        line: usize,
        swept: &[String],
    ) -> Read<()> {
        let Parts { family, loss, mode, settings } = self.parts(top, m, data, true)?;
        top.record("mode", if self.study.exhaustive { "exhaustive" } else { "monte-carlo" });
        top.record("data.content", &self.all.plan.data[data].hash);
        let mut recorded = top.scope.settings.borrow().clone();
        recorded.retain(|key, _| {
            key != "delta" && !(self.study.exhaustive && (key == "swaps" || key == "sigmas"))
        });
        let traits = traits_of(&recorded);
        let ignores_order = family.ignores_order();
        let experiment = Experiment::new(self.populations[data].1.clone(), family, loss, m, mode);
        let texts = |text: fn(&Setting) -> &String| {
            recorded.iter().map(|(key, setting)| (key.clone(), text(setting).clone())).collect()
        };
        let resolved: BTreeMap<String, String> = texts(|setting| &setting.resolved);
        let mut plan = CellPlan {
            id: cell_id(m, &resolved),
            m,
            line,
            swept: swept.to_vec(),
            data: Some(data),
            trials: self.study.trials,
            parameters: read_parameters(top, &self.study.choose(&traits).1)?,
            traits,
            written: texts(|setting| &setting.written),
            resolved,
            settings,
            constants: experiment.constants(),
        };
        self.check_names(&plan)?;
        if self.study.exhaustive {
            check_enumeration(
                top,
                &self.study.selection(&plan),
                self.all.plan.data[data].rows,
                m,
                ignores_order,
            )?;
        }
        plan.trials = experiment.enumerated_samples().unwrap_or(plan.trials);
        self.all.plan.cells.push(plan);
        self.all.cells.push(Cell { experiment });
        Ok(())
    }

    /// Each name in a user's claim must be a quantity or a constant.
    fn check_names(&self, cell: &CellPlan) -> Read<()> {
        let constants = cell.settings.iter().chain(cell.constants.iter()).map(|(name, _)| name);
        let quantities = || QUANTITIES.iter().map(|quantity| quantity.name);
        let known: Vec<&str> =
            quantities().chain(constants).chain(["mu", "s", FREE_CONSTANT]).collect();
        let is_mean_of_one = |name: &str| {
            name.strip_prefix("mean_").is_some_and(|name| quantities().any(|known| known == name))
        };
        for (claim, span) in &self.study.claims {
            if let Some(name) = claim
                .names()
                .into_iter()
                .find(|name| !known.contains(name) && !is_mean_of_one(name))
            {
                let cause = format!("`{name}` is neither a quantity nor a setting of this study");
                return Err(Fault { span: span.clone(), cause, fix: nearest(name, known) });
            }
        }
        Ok(())
    }

    /// The proofs and settings at larger m, for as far as the settings make sense.
    fn outlook(&self, document: &Node, data: usize) -> Vec<Constants> {
        let sizes = (0..=OUTLOOK_DECADES)
            .flat_map(|decade| [10, 15, 20, 30, 50, 70].map(|step| step * 10u64.pow(decade) / 10));
        let sizes =
            sizes.filter(|&m| m > self.study.sizes[0] as u64 && m <= 10u64.pow(OUTLOOK_DECADES));
        let project = |m: u64| {
            let (m, scope) = (usize::try_from(m).ok()?, scope_at(m as usize));
            let parts = self.parts(&Reader::new(document, &scope), m, data, false).ok()?;
            let mut constants = Constants::proved(
                &parts.family.projected(m, self.populations[data].1.radius()),
                parts.loss,
                m,
            );
            parts.settings.iter().for_each(|(name, value)| constants.set(name, value));
            Some(constants)
        };
        if self.study.exhaustive { Vec::new() } else { sizes.filter_map(project).collect() }
    }
}

fn scope_at(m: usize) -> Scope {
    Scope { variables: vec![("m", m as f64)].into(), ..Scope::default() }
}

/// How a table was read is left out: its content says all that matters.
fn cell_id(m: usize, resolved: &BTreeMap<String, String>) -> String {
    let mut hasher = Sha256::new_with_prefix(format!("m={m}\n"));
    for (key, value) in
        resolved.iter().filter(|(key, _)| !key.starts_with("data.") || *key == "data.content")
    {
        hasher.update(format!("{key}={value:?}\n"));
    }
    // The letter keeps a CSV reader from taking an id such as 123e45 for a number.
    format!("c{}", &format!("{:x}", hasher.finalize())[..15])
}

fn traits_of(recorded: &BTreeMap<String, Setting>) -> Vec<String> {
    // A custom family or learner has none of the claims of a built-in one of the same name.
    let is_built_in = |table: &str| !recorded.contains_key(&format!("{table}.identity"));
    let named = recorded.iter().filter(|(_, setting)| setting.number.is_none()).filter_map(
        |(key, setting)| {
            let value = &setting.resolved;
            match key.as_str() {
                "family.kind" => is_built_in("family").then(|| value.clone()),
                "family.learner.kind" => {
                    is_built_in("family.learner").then(|| format!("learner={value}"))
                }
                "loss.kind" => Some(format!("loss={value}")),
                _ => key
                    .strip_prefix("family.")
                    .filter(|key| !key.contains('.'))
                    .map(|key| format!("{key}={value}")),
            }
        },
    );
    std::iter::once("hypothesis-set".to_owned()).chain(named).collect()
}

fn check_enumeration(
    top: &Reader<'_>,
    selection: &Selection<'_>,
    rows: usize,
    m: usize,
    ignores_order: bool,
) -> Read<()> {
    let is_random = |pass: &usize| !Pass::can_be_enumerated(selection.passes[*pass]);
    if let Some(check) =
        selection.checks.iter().find(|check| check.pass.as_ref().is_some_and(is_random))
    {
        let cause =
            format!("`{}` draws at random, which an exhaustive study does not", check.claim.id);
        return Err(top.fault("verify", cause, "use mode = \"monte-carlo\""));
    }
    let (samples, losses) = enumeration_cost(rows, m, ignores_order, &selection.passes);
    if samples > MOST_ENUMERATED_SAMPLES
        || samples * m as f64 > 1e8
        || losses > MOST_ENUMERATED_LOSSES
    {
        let cause = format!(
            "m = {m} on {rows} rows has {samples:.1e} samples and {losses:.1e} losses to enumerate; \
             the limits are {MOST_ENUMERATED_SAMPLES:e} and {MOST_ENUMERATED_LOSSES:e}"
        );
        return Err(top.fault(
            "mode",
            cause,
            "use a smaller m, fewer rows or quantities, or mode = \"monte-carlo\"",
        ));
    }
    Ok(())
}
