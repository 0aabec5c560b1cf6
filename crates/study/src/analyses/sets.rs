//! Studies of a family of hypothesis sets on a population.

use std::sync::Arc;

use itertools::Itertools;
use rand::Rng;
use stabilab_estimator::designs::INDEPENDENT;
use stabilab_estimator::{
    Constants, Draws, Mode, Pass, Quantity, Setup, Simulation, Trials, names, proof_bytes,
};
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_hypothesis_set::{Family, Loss, Site, localised_gap};
use stabilab_learner::{LEARNERS, SampleSize};
use stabilab_memory::Footprint;
use stabilab_sampler::{Population, Purpose, stream};
use stabilab_settings::{
    Domain, Fault, Key, OwnQuantity, Part, Read, Reader, Scope, Value, keys_by_kind,
};

use crate::analysis::{Analysis, Catalogue, Context, Draft, Runner, Term, named_numbers};
use crate::extensions::{Place, read_kind};
use crate::family_files::FamilyFiles;
use crate::keys::{MODE, POSTERIORS, RANDOMNESS, SIGMAS, SWAPS};
use crate::losses::{LOSS, LOSSES, check_sets, check_signs, loss_keys};
use crate::plan::FRESH;
use crate::sampling::{SAMPLING, SCALING, Scaling, sampling_of};
use crate::spec_at::SpecAt;
use crate::{Nature, Selection, randomness};

pub(super) const ANALYSIS: Analysis = Analysis {
    table: Key::of("family", Domain::Part(|| keys_by_kind(FAMILIES)), "the hypothesis sets"),
    noun: "a study of hypothesis sets",
    subject: "family and loss",
    unused: &[],
    optional: &["mu", "s", names::LOSS_DEGREE, names::LOCALISED_GAP, "hypotheses"],
    kinds: || {
        [Term::all("family", FAMILIES), Term::all("learner", LEARNERS), Term::all("loss", &LOSSES)]
            .concat()
    },
    catalogue: Catalogue::of::<Setup>(),
    build,
};

const MOST_ENUMERATED_SAMPLES: f64 = 2e6;
const MOST_ENUMERATED_LOSSES: f64 = 2e11;
/// The family's own keys come last, so they win over its learner's.
const NAMED_TABLES: &[&str] = &["loss.", "family.learner.", "family."];

fn build(cell: &SpecAt<'_>, context: &mut Context<'_>) -> Read<Draft> {
    let m = cell.m;
    let places = &cell.spec.places;
    let (data, population) =
        context.populations.of_cell(cell, context.folder, context.extensions)?;
    let (family, loss) = build_model(cell, &population, &context.files_of(&population), true)?;
    Footprint::shared(proof_bytes(&*family, &population, m)).check(1).map_err(|shortage| {
        let fix = "use fewer rows or features, or fewer or smaller bags";
        cell.fault("family", format!("at m = {m} the family needs {shortage}"), fix)
    })?;

    let draws = draws(cell, context.mode)?;
    if loss.scores_signs() {
        check_signs(places, &context.populations.plans[data], &population)?;
    }

    let design = cell.spec.design;
    // The default is no part of a cell's id.
    if design.name != INDEPENDENT.name {
        cell.scope.record(SAMPLING, design.name);
    }
    let sampling = sampling_of(places, design, &population, m, context.mode)?;
    let scaling = scaling(cell, &*family, &population);

    let family = scaling.apply(family, &population);
    let mut setup = Setup::new(population, family, loss, m, draws);
    setup.design = design;
    setup.sampling = sampling;
    setup.posteriors = posteriors(cell, &setup)?;
    check_sets(places, &setup)?;

    let custom = randomness::of_custom_family(cell, &setup, scaling, context.extensions);
    setup.custom_reseed = custom.filter(|_| cell.spec.is_reseeded);
    let randomness = randomness::of_cell(cell, &setup, context.mode)?;
    let setup = setup.with_randomness(randomness);

    let mut constants = setup.constants();
    if design.is_independent {
        let gap = localised_gap(&*setup.family, &setup.population, loss, m, cell.delta()?);
        constants.set(names::LOCALISED_GAP, gap);
    }

    let traits = traits(&cell.scope);
    let nature = Nature {
        design,
        offers: setup.sampling.offers(),
        has_two_classes: setup.population.is_binary(),
        is_custom: is_custom(&cell.scope),
        is_scaled_by_table: scaling == Scaling::ByTable,
    };
    let runner = Box::new(setup);
    Ok(Draft { traits, nature, named_tables: NAMED_TABLES, constants, data: Some(data), runner })
}

/// What a trial draws beside its sample.
fn draws(cell: &SpecAt<'_>, mode: Mode) -> Read<Draws> {
    cell.scope.record(MODE.name, mode.name());
    let random = Draws::Random { seed: cell.seed()?, swaps: cell.swaps()?, sigmas: cell.sigmas()? };
    if mode != Mode::Exhaustive {
        return Ok(random);
    }

    // They have been checked, and are no part of this cell's id.
    cell.scope.settings.borrow_mut().retain(|key, _| key != SWAPS.name && key != SIGMAS.name);
    Ok(Draws::Listed)
}

/// They are part of a cell's id only where it has a posterior, and draws.
fn posteriors(cell: &SpecAt<'_>, setup: &Setup) -> Read<usize> {
    let count = cell.posteriors()?;
    if setup.family.gibbs().is_none() || setup.draws == Draws::Listed {
        cell.scope.settings.borrow_mut().remove(POSTERIORS.name);
    }
    Ok(count)
}

fn scaling(cell: &SpecAt<'_>, family: &dyn Family, population: &Population) -> Scaling {
    Scaling::choose(&cell.scope, cell.spec.scales_by_table, cell.spec.design, family, population)
}

/// Builds the loss and the family, and checks δ.
fn build_model(
    cell: &SpecAt<'_>,
    population: &Population,
    files: &FamilyFiles<'_>,
    will_run: bool,
) -> Read<(Arc<dyn Family>, Loss)> {
    let m = cell.m;
    let extensions = files.extensions;
    let study_seed = cell.seed()?;

    let default = if population.is_binary() { "absolute" } else { "squared" };
    let part = match &cell.spec.loss {
        Some(part) => part,
        None => &Part::of_kind(default, loss_keys),
    };
    let table = Reader::at(LOSS.name, part, &cell.scope);
    let loss = table.kind(LOSSES)?(&table, if will_run { population.labels() } else { &[] })?;
    cell.scope.variables.borrow_mut().extend(loss.mu().map(|mu| ("mu", mu)));

    let read_learner = &|table: &Reader<'_>, points: usize| {
        let distinct = if will_run { points.min(population.size()) } else { 0 };
        read_kind(
            table,
            LEARNERS,
            |build| {
                build(table, SampleSize { points, distinct, radius: Some(population.radius()) })
            },
            &extensions.learners,
            Place::new(study_seed, loss),
        )
    };

    let seed = stream(study_seed, Purpose::Learner, m, 0).next_u64();
    let read_file = &|table: &Reader<'_>, key: &str, content| files.read(table, key, content);
    let site = Site { m, seed, population, loss, read_file, will_run, read_learner };
    let table = &cell.subject("[family] with kind = \"linear-span\"")?;

    let family = read_kind(
        table,
        FAMILIES,
        |build| build(table, &site),
        &extensions.families,
        Place::new(seed, loss),
    )?;

    cell.delta()?;
    Ok((family, loss))
}

/// The family that the study would have at m − 1.
fn smaller_family(
    cell: &SpecAt<'_>,
    setup: &Setup,
    context: &Context<'_>,
) -> Read<Arc<dyn Family>> {
    let Some(m) = Some(setup.m - 1).filter(|&m| m > 0) else {
        return Err(cell.fault(
            "m",
            "at m = 1, leaving a point out leaves none",
            "use m from 2 up",
        ));
    };
    let smaller = &cell.spec.at(m);
    let model = build_model(smaller, &setup.population, &context.files_of(&setup.population), true);
    let (family, _) = model.map_err(|fault| Fault {
        cause: format!("leaving a point out needs the family at m = {m}, where {}", fault.cause),
        ..fault
    })?;
    Ok(scaling(smaller, &*family, &setup.population).apply(family, &setup.population))
}

/// Refuses a quantity that some learner or family declares, and this cell's do not.
fn check_declared(cell: &SpecAt<'_>, setup: &Setup, selection: &Selection<'_>) -> Read<()> {
    let traits = traits(&cell.scope);
    let has_learner = |name: &str| {
        setup.family.sole_learner().is_some() && traits.contains(&format!("learner={name}"))
    };
    let is_scaled_by_sample = cell.scope.settings.borrow().contains_key(SCALING.name);
    let declares = |own: &[OwnQuantity], name: &str| own.iter().any(|own| own.name == name);

    for &&Quantity { name, .. } in &selection.quantities {
        let learners =
            LEARNERS.iter().filter(|kind| declares(kind.quantities, name)).map(|kind| kind.name);
        let families =
            FAMILIES.iter().filter(|kind| declares(kind.quantities, name)).map(|kind| kind.name);
        let owners = learners.clone().chain(families.clone()).join(" or ");
        let is_measured = learners.clone().any(has_learner)
            || families.clone().any(|kind| traits.iter().any(|had| had == kind));

        if !owners.is_empty() && is_scaled_by_sample {
            let cause = format!(
                "`{name}` is measured on features that are the same in every fit, and these are scaled by each sample"
            );
            return Err(cell.fault("measure", cause, "remove it, or set scaling = \"table\""));
        } else if !owners.is_empty() && !is_measured {
            let how = if learners.count() > 0 {
                ", with a learner as a singleton or a teacher"
            } else {
                ""
            };
            let cause = format!("`{name}` is measured only of {owners}{how}");
            return Err(cell.fault("measure", cause, "remove it, or use such a family"));
        }
    }
    Ok(())
}

/// Refuses a pass that an enumeration cannot have.
fn check_listable(
    cell: &SpecAt<'_>,
    setup: &Setup,
    selection: &Selection<'_>,
    passes: &[Pass<Setup>],
) -> Read<()> {
    const SAMPLE: &str = "use mode = \"monte-carlo\"";
    for check in &selection.checks {
        let Some(pass) = check.pass.map(|pass| &passes[pass]) else { continue };
        let id = &check.claim.id;
        if pass.sets.is_none() {
            let cause = format!("`{id}` draws at random, which an exhaustive study does not");
            return Err(cell.fault("verify", cause, SAMPLE));
        } else if pass.needs_every_order && setup.lists_multisets() {
            let cause = format!(
                "`{id}` depends on a sample's order, and these samples are too many to list in each"
            );
            return Err(cell.fault("verify", cause, format!("use a smaller m, or {SAMPLE}")));
        }
    }

    let has_fewer = passes.iter().any(|pass| pass.needs_smaller_family || pass.fits_fewer_points);
    if has_fewer && !setup.randomness.is_fixed() {
        let cause = "the visits are listed for m points, and this study also fits on fewer";
        return Err(cell.fault(RANDOMNESS.name, cause, SAMPLE));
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
        cell: &SpecAt<'_>,
        selection: &Selection<'_>,
        context: &Context<'_>,
    ) -> Read<Option<usize>> {
        let passes = selection.set_passes();
        let rows = self.population.size();
        let m = self.m;
        check_declared(cell, self, selection)?;
        if passes.iter().any(|pass| pass.needs_smaller_family) {
            self.smaller_family = Some(smaller_family(cell, self, context)?);
        }

        for (index, pass) in passes.iter().enumerate() {
            let key = if index < selection.main_passes { "measure" } else { "verify" };
            if let Some([cause, fix]) = (pass.refusal)(self) {
                return Err(cell.fault(key, cause, fix));
            }
        }
        if self.draws != Draws::Listed {
            return Ok(None);
        }
        check_listable(cell, self, selection, &passes)?;

        let (samples, losses) = self.enumeration_cost(rows, m, &passes);
        if samples > MOST_ENUMERATED_SAMPLES || losses > MOST_ENUMERATED_LOSSES {
            let cause = format!(
                "m = {m} on {rows} rows has {samples:.1e} samples and {losses:.1e} losses to enumerate; \
                 the limits are {MOST_ENUMERATED_SAMPLES:e} and {MOST_ENUMERATED_LOSSES:e}"
            );
            let fix = "use a smaller m, fewer rows or quantities, or mode = \"monte-carlo\"";
            return Err(cell.fault("mode", cause, fix));
        }
        Ok(self.enumerated_samples())
    }

    fn projected(
        &self,
        cell: &SpecAt<'_>,
        context: &Context<'_>,
        before: Option<&Constants>,
    ) -> Option<Constants> {
        // Nothing carries over to a size that has another population, or that a file must cover.
        let seed = cell.spec.seed.as_ref();
        let moves = cell.spec.data.as_ref().is_some_and(|data| data.may_move_with_m(seed));
        let has_file =
            cell.spec.subject.as_ref().is_some_and(|family| family.get("path").is_some());
        if !self.design.is_independent || moves || has_file {
            return None;
        }

        let m = cell.m;
        let files = context.files_of(&self.population);
        let (family, loss) = build_model(cell, &self.population, &files, false).ok()?;
        cell.swaps().and(cell.sigmas()).ok()?;
        let r = self.population.radius();
        let is_fixed = self.randomness.is_fixed();
        let proved =
            if is_fixed { family.projected(m, r) } else { family.proved_for_any_seed(m, r) };
        let mut proved = Constants::proved(&proved, loss, m);

        // It takes passes over the population, so once below 1 it is followed only by decades.
        let is_decade = m <= 10_000_000 && 10usize.pow(m.ilog10()) == m;
        if is_decade
            || before
                .is_none_or(|before| before.get(names::LOCALISED_GAP).is_some_and(|gap| gap >= 1.0))
        {
            let delta = cell.delta().ok()?;
            proved.set(
                names::LOCALISED_GAP,
                localised_gap(&*family, &self.population, loss, m, delta),
            );
        }
        Some(proved.with(&named_numbers(&cell.scope, NAMED_TABLES)))
    }
}

/// Whether the family or any learner is the user's.
fn is_custom(scope: &Scope) -> bool {
    scope.settings.borrow().keys().any(|key| key.ends_with(".identity"))
}

/// The words by which the ledger says which cells a claim is about.
fn traits(scope: &Scope) -> Vec<String> {
    let recorded = scope.settings.borrow();
    // A custom family or learner has none of the claims of a built-in one of the same name.
    let is_built_in = |table: &str| !recorded.contains_key(&format!("{table}.identity"));

    let named = recorded.iter().filter_map(|(key, setting)| {
        let Value::Text(value) = &setting.value else { return None };
        match key.as_str() {
            "family.kind" => is_built_in("family").then(|| value.clone()),
            "family.learner.kind" => {
                is_built_in("family.learner").then(|| format!("learner={value}"))
            }
            "family.learner.order" | "family.learner.objective" => is_built_in("family.learner")
                .then(|| format!("{}={value}", key.trim_start_matches("family."))),
            "randomness" => Some(FRESH.to_owned()),
            "loss.kind" => Some(format!("loss={value}")),
            _ => Some(format!(
                "{}={value}",
                key.strip_prefix("family.").filter(|key| !key.contains('.'))?
            )),
        }
    });

    let custom = is_custom(scope).then(|| "custom".to_owned());
    // Of the learners that train in steps, only plain epochs of `sgd` record no objective.
    let has_path =
        recorded.contains_key("family.learner.objective") && is_built_in("family.learner");
    let path = has_path.then(|| "training-path".to_owned());
    std::iter::once("hypothesis-set".to_owned()).chain(custom).chain(named).chain(path).collect()
}
