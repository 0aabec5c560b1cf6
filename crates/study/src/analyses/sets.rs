//! Studies of a family of hypothesis sets on a population.

use std::sync::Arc;

use itertools::Itertools;
use rand::Rng;
use stabilab_estimator::{
    Constants, Draws, Mode, Quantity, Setup, Simulation, Trials, names, proof_bytes,
};
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_hypothesis_set::{Family, Loss, Site, localised_gap};
use stabilab_learner::LEARNERS;
use stabilab_memory::Footprint;
use stabilab_sampler::{Population, Purpose, stream};
use stabilab_settings::{Fault, Node, OwnQuantity, Read, Reader, Scope, Value};

use crate::analysis::{Analysis, Catalogue, Context, Draft, Runner, Term, named_numbers};
use crate::extensions::{Place, read_kind};
use crate::family_files::FamilyFiles;
use crate::keys::{DELTA, MODE, SIGMAS, SWAPS, read_seed};
use crate::losses::{LOSSES, check_sets, check_signs};
use crate::sampling::{Scaling, read_design, sampling_of};
use crate::{Nature, Selection};

pub(super) const ANALYSIS: Analysis = Analysis {
    table: "family",
    noun: "a study of hypothesis sets",
    subject: "family and loss",
    unused: &[],
    optional: &["mu", "s", names::LOSS_DEGREE, names::LOCALISED_GAP, "hypotheses"],
    kinds: || {
        [Term::all("family", FAMILIES), Term::all("learner", LEARNERS), Term::all("loss", &LOSSES)]
            .concat()
    },
    catalogue: Catalogue::of::<Setup>(),
    read,
};

const MOST_ENUMERATED_SAMPLES: f64 = 2e6;
const MOST_ENUMERATED_LOSSES: f64 = 2e11;
/// The family's own keys come last, so they win over its learner's.
const NAMED_TABLES: &[&str] = &["loss.", "family.learner.", "family."];

fn read(top: &Reader<'_>, m: usize, context: &mut Context<'_>) -> Read<Draft> {
    let (data, population) =
        context.populations.of_cell(top, context.folder, context.extensions)?;
    let (family, loss) = read_model(top, m, &population, &context.files_of(&population), true)?;
    Footprint::shared(proof_bytes(&*family, &population, m)).check(1).map_err(|shortage| {
        let fix = "use fewer rows or features, or fewer or smaller bags";
        top.fault("family", format!("at m = {m} the family needs {shortage}"), fix)
    })?;
    let mut draws = Draws::Random {
        seed: read_seed(top)?,
        swaps: top.count(SWAPS)?,
        sigmas: top.count(SIGMAS)?,
    };
    if context.mode == Mode::Exhaustive {
        draws = Draws::Listed;
        top.scope.settings.borrow_mut().retain(|key, _| key != SWAPS.name && key != SIGMAS.name);
    }
    if loss.scores_signs() {
        check_signs(top, &context.populations.plans[data], &population)?;
    }
    top.record(MODE.name, context.mode.name(), None);

    let design = read_design(top)?;
    let sampling = sampling_of(top, design, &population, m, context.mode)?;
    let scaling = Scaling::read(top, design, &*family, &population)?;
    let family = scaling.apply(family, &population);
    let mut setup = Setup::new(population, family, loss, m, draws);
    setup.design = design;
    setup.sampling = sampling;
    check_sets(top, &setup)?;

    let mut constants = setup.constants();
    if design.is_independent {
        let gap = localised_gap(&*setup.family, &setup.population, loss, m, top.real(DELTA)?);
        constants.set(names::LOCALISED_GAP, gap);
    }

    let traits = traits(top);
    let nature = Nature {
        design,
        offers: setup.sampling.offers(),
        has_two_classes: setup.population.is_binary(),
        is_custom: is_custom(top),
        is_scaled_by_table: scaling == Scaling::ByTable,
    };
    let runner = Box::new(setup);
    Ok(Draft { traits, nature, named_tables: NAMED_TABLES, constants, data: Some(data), runner })
}

/// Reads the loss, the family and δ.
fn read_model(
    top: &Reader<'_>,
    m: usize,
    population: &Population,
    files: &FamilyFiles<'_>,
    will_run: bool,
) -> Read<(Arc<dyn Family>, Loss)> {
    let extensions = files.extensions;
    let labels = population.labels();
    let study_seed = read_seed(top)?;
    let default = Node::from(if population.is_binary() { "absolute" } else { "squared" });
    let table = top.within("loss", top.get("loss").unwrap_or(&default))?;
    let loss = table.kind(LOSSES)?(&table, if will_run { labels } else { &[] })?;
    top.scope.variables.borrow_mut().extend(loss.mu().map(|mu| ("mu", mu)));

    let read_learner = &|table: &Reader<'_>, points: usize| {
        let distinct = if will_run { points.min(population.size()) } else { 0 };
        read_kind(
            table,
            LEARNERS,
            |build| build(table, distinct),
            &extensions.learners,
            Place { seed: study_seed, loss },
        )
    };

    let seed = stream(study_seed, Purpose::Learner, m, 0).next_u64();
    let read_file = &|table: &Reader<'_>, key: &str, content| files.read(table, key, content);
    let site = Site { m, seed, population, loss, read_file, will_run, read_learner };
    let table =
        &top.within("family", top.require("family", "[family] with kind = \"linear-span\"")?)?;

    let family = read_kind(
        table,
        FAMILIES,
        |build| build(table, &site),
        &extensions.families,
        Place { seed, loss },
    )?;

    top.real(DELTA)?;
    Ok((family, loss))
}

/// The family that the study would have at m − 1.
fn read_smaller_family(
    top: &Reader<'_>,
    setup: &Setup,
    context: &Context<'_>,
) -> Read<Arc<dyn Family>> {
    let Some(m) = Some(setup.m - 1).filter(|&m| m > 0) else {
        return Err(top.fault("m", "at m = 1, leaving a point out leaves none", "use m from 2 up"));
    };
    let scope = Scope::at(m, &[]);
    let top = &Reader::new(top.node, &scope);
    let model = read_model(top, m, &setup.population, &context.files_of(&setup.population), true);
    let (family, _) = model.map_err(|fault| Fault {
        cause: format!("leaving a point out needs the family at m = {m}, where {}", fault.cause),
        ..fault
    })?;
    Ok(Scaling::read(top, setup.design, &*family, &setup.population)?
        .apply(family, &setup.population))
}

/// Refuses a quantity that some learner or family declares, and this cell's do not.
fn check_declared(top: &Reader<'_>, setup: &Setup, selection: &Selection<'_>) -> Read<()> {
    let traits = traits(top);
    let has_learner = |name: &str| {
        setup.family.sole_learner().is_some() && traits.contains(&format!("learner={name}"))
    };
    let declares = |own: &[OwnQuantity], name: &str| own.iter().any(|own| own.name == name);

    for &&Quantity { name, .. } in &selection.quantities {
        let learners =
            LEARNERS.iter().filter(|kind| declares(kind.quantities, name)).map(|kind| kind.name);
        let families =
            FAMILIES.iter().filter(|kind| declares(kind.quantities, name)).map(|kind| kind.name);
        let owners = learners.clone().chain(families.clone()).join(" or ");
        let is_measured = learners.clone().any(has_learner)
            || families.clone().any(|kind| traits.iter().any(|had| had == kind));

        if !owners.is_empty() && !is_measured {
            let how = if learners.count() > 0 {
                ", with a learner as a singleton or a teacher"
            } else {
                ""
            };
            let cause = format!("`{name}` is measured only of {owners}{how}");
            return Err(top.fault("measure", cause, "remove it, or use such a family"));
        }
    }
    Ok(())
}

impl Runner for Setup {
    fn simulation(&self, selection: &Selection<'_>) -> Box<dyn Simulation + '_> {
        Box::new(Trials { subject: self, passes: selection.set_passes() })
    }

    fn footprint(&self, selection: &Selection<'_>) -> Footprint {
        Setup::footprint(self, &selection.set_passes())
    }

    fn setup(&self) -> Option<&Setup> {
        Some(self)
    }

    fn prepare(
        &mut self,
        top: &Reader<'_>,
        selection: &Selection<'_>,
        context: &Context<'_>,
    ) -> Read<Option<usize>> {
        let passes = selection.set_passes();
        let rows = self.population.size();
        let m = self.m;
        check_declared(top, self, selection)?;
        if passes.iter().any(|pass| pass.needs_smaller_family) {
            self.smaller_family = Some(read_smaller_family(top, self, context)?);
        }

        if let Some([cause, fix]) = passes.iter().find_map(|pass| (pass.refusal)(self)) {
            return Err(top.fault("measure", cause, fix));
        } else if self.draws != Draws::Listed {
            return Ok(None);
        }

        let is_random = |pass: usize| passes[pass].sets.is_none();
        if let Some(check) = selection.checks.iter().find(|check| check.pass.is_some_and(is_random))
        {
            let cause =
                format!("`{}` draws at random, which an exhaustive study does not", check.claim.id);
            return Err(top.fault("verify", cause, "use mode = \"monte-carlo\""));
        }

        let (samples, losses) = self.enumeration_cost(rows, m, &passes);
        if samples > MOST_ENUMERATED_SAMPLES || losses > MOST_ENUMERATED_LOSSES {
            let cause = format!(
                "m = {m} on {rows} rows has {samples:.1e} samples and {losses:.1e} losses to enumerate; \
                 the limits are {MOST_ENUMERATED_SAMPLES:e} and {MOST_ENUMERATED_LOSSES:e}"
            );
            let fix = "use a smaller m, fewer rows or quantities, or mode = \"monte-carlo\"";
            return Err(top.fault("mode", cause, fix));
        }
        Ok(self.enumerated_samples())
    }

    fn projected(
        &self,
        top: &Reader<'_>,
        m: usize,
        context: &Context<'_>,
        before: Option<&Constants>,
    ) -> Option<Constants> {
        // Nothing carries over to a size that has another population, or that a file must cover.
        let has =
            |table: &str, key: &str| top.get(table).is_some_and(|table| table.get(key).is_some());
        if !self.design.is_independent || has("data", "weights") || has("family", "path") {
            return None;
        }

        let (family, loss) =
            read_model(top, m, &self.population, &context.files_of(&self.population), false)
                .ok()?;
        [SWAPS, SIGMAS].into_iter().try_for_each(|key| top.count(key).map(drop)).ok()?;
        let mut proved = Constants::proved(&family.projected(m, self.population.radius()), loss, m);

        // It takes passes over the population, so once below 1 it is followed only by decades.
        let is_decade = m <= 10_000_000 && 10usize.pow(m.ilog10()) == m;
        if is_decade
            || before
                .is_none_or(|before| before.get(names::LOCALISED_GAP).is_some_and(|gap| gap >= 1.0))
        {
            let delta = top.real(DELTA).ok()?;
            proved.set(
                names::LOCALISED_GAP,
                localised_gap(&*family, &self.population, loss, m, delta),
            );
        }
        Some(proved.with(&named_numbers(top, NAMED_TABLES)))
    }
}

/// Whether the family or any learner is the user's.
fn is_custom(top: &Reader<'_>) -> bool {
    top.scope.settings.borrow().keys().any(|key| key.ends_with(".identity"))
}

/// The words by which the ledger says which cells a claim is about.
fn traits(top: &Reader<'_>) -> Vec<String> {
    let recorded = top.scope.settings.borrow();
    // A custom family or learner has none of the claims of a built-in one of the same name.
    let is_built_in = |table: &str| !recorded.contains_key(&format!("{table}.identity"));

    let named = recorded.iter().filter_map(|(key, setting)| {
        let Value::Text(value) = &setting.value else { return None };
        match key.as_str() {
            "family.kind" => is_built_in("family").then(|| value.clone()),
            "family.learner.kind" => {
                is_built_in("family.learner").then(|| format!("learner={value}"))
            }
            "loss.kind" => Some(format!("loss={value}")),
            _ => Some(format!(
                "{}={value}",
                key.strip_prefix("family.").filter(|key| !key.contains('.'))?
            )),
        }
    });

    let custom = is_custom(top).then(|| "custom".to_owned());
    std::iter::once("hypothesis-set".to_owned()).chain(custom).chain(named).collect()
}
