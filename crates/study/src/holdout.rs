//! `sampling = "holdout"`: samples without replacement, and risks on the rows left out.

use std::sync::Arc;

use itertools::Itertools;
use stabilab_estimator::{Mode, Needs, Quantity};
use stabilab_hypothesis_set::Family;
use stabilab_hypothesis_set::families::PreparedOnSample;
use stabilab_sampler::{Groups, Population};
use stabilab_settings::{Key, Read, Reader, canonical};
use stabilab_table::{Search, Stated};

use crate::CellPlan;

pub(crate) const SAMPLING: Key =
    Key::choice("sampling", &["iid", "holdout"], "how a sample is drawn");
pub(crate) const SCALING: Key =
    Key::choice("scaling", &["sample", "table"], "the rows by which a holdout fills and scales");

/// The trait of a cell with a holdout, and of one that leaves out too few rows for a ghost sample.
const HOLDOUT: &str = "sampling=holdout";
const NO_GHOST: &str = "ghost=none";
/// The trait of a holdout whose fits see features that all the rows have shaped.
pub(crate) const TABLE_SCALING: &str = "scaling=table";

/// A cell's holdout.
pub(crate) struct Holdout {
    pub(crate) groups: Groups,
    pub(crate) traits: Vec<String>,
    /// How many rows repeat one of another group.
    pub(crate) duplicates: usize,
}

/// Whether the study asks for a holdout. A bad value is refused later, by [`read`].
pub(crate) fn is_asked(top: &Reader<'_>) -> bool {
    let word = top.get(SAMPLING.name).and_then(|node| node.text(SAMPLING.name).ok());
    word.is_some_and(|word| canonical(&word) == canonical("holdout"))
}

/// What a holdout looks for in its table: groups, and no order in time.
pub fn holdout_search() -> Search {
    Search { order: Stated::None }
}

/// `None` for independent draws.
pub(crate) fn read(
    top: &Reader<'_>,
    population: &Population,
    m: usize,
    mode: Mode,
) -> Read<Option<Holdout>> {
    if top.choice(SAMPLING)? == SAMPLING.default {
        // The default is no part of a cell's id.
        top.scope.settings.borrow_mut().remove(SAMPLING.name);
        return match population.groups() {
            None => Ok(None),
            Some(_) => Err(top.fault(
                "data",
                "independent draws take no notice of `group`",
                "set sampling = \"holdout\", or put the column under `ignore`",
            )),
        };
    }
    let refuse = |cause, fix| Err(top.fault(SAMPLING.name, cause, fix));
    if mode == Mode::Exhaustive {
        return refuse(
            "a holdout is drawn, and an exhaustive study draws nothing",
            "remove `mode` or `sampling`",
        );
    } else if population.is_weighted() {
        return refuse(
            "a holdout takes each row for one draw, and these rows have weights",
            "remove the weights or `sampling`",
        );
    }
    let groups = population.groups().cloned().unwrap_or_else(|| Groups::singles(population.size()));
    // A sample uses up the whole of its last group, and a swap and a risk need a group each.
    let (rows, largest) = (groups.rows(), groups.largest());
    let most = rows.saturating_sub(2 * largest);
    if m > most {
        let whose =
            if largest > 1 { format!(", in groups of up to {largest}") } else { String::new() };
        let fix = if most > 0 {
            format!("use m up to {most}")
        } else {
            "use more rows, or smaller groups".into()
        };
        return Err(top.fault(
            "m",
            format!("m = {m} leaves out too few of the {rows} rows{whose}"),
            fix,
        ));
    }
    let lacks_ghost = 2 * m + largest - 1 > rows;
    let traits =
        [HOLDOUT].into_iter().chain(lacks_ghost.then_some(NO_GHOST)).map(str::to_owned).collect();
    let contents = population.rows().map(|row| (population.site(row), population.y(row).to_bits()));
    let contents = contents.collect_vec();
    Ok(Some(Holdout { duplicates: groups.duplicates(&contents), groups, traits }))
}

/// The family as a holdout builds it: on features that its sample alone has filled and scaled,
/// unless the study asks for the table's.
pub(crate) fn prepared(
    top: &Reader<'_>,
    family: Arc<dyn Family>,
    population: &Arc<Population>,
) -> Read<Arc<dyn Family>> {
    let is_by_sample = top.choice(SCALING)? == SCALING.default;
    if is_by_sample && PreparedOnSample::is_needed(&*family, population) {
        return Ok(Arc::new(PreparedOnSample::new(family, population.clone())));
    }
    // Only where it changes the trials is it part of a cell's id.
    top.scope.settings.borrow_mut().remove(SCALING.name);
    Ok(family)
}

/// The trait of a holdout whose family, as it is built, lets the rows left out shape its fits.
pub(crate) fn leak(
    top: &Reader<'_>,
    family: &dyn Family,
    population: &Population,
) -> Option<String> {
    let is_by_sample = top.scope.settings.borrow().contains_key(SCALING.name);
    (!is_by_sample && PreparedOnSample::is_needed(family, population)).then(|| TABLE_SCALING.into())
}

/// What a cell with these traits has outside its sample.
pub(crate) fn offers(traits: &[String]) -> Needs {
    let has = |wanted: &str| traits.iter().any(|had| had == wanted);
    match (has(HOLDOUT), has(NO_GHOST)) {
        (false, _) => Needs::Population,
        (true, false) => Needs::GhostSample,
        (true, true) => Needs::UnseenRows,
    }
}

/// Refuses a quantity that the study names and the cell cannot measure.
pub(crate) fn check(top: &Reader<'_>, traits: &[String], quantity: &Quantity) -> Read<()> {
    let name = quantity.name;
    let (cause, fix) = match quantity.needs {
        needs if needs <= offers(traits) => return Ok(()),
        Needs::Population => {
            ("a known population, which a holdout does not have", "use sampling = \"iid\"")
        }
        _ => ("a second sample of m rows among those left out", "use m up to half of the rows"),
    };
    Err(top.fault("measure", format!("`{name}` needs {cause}"), format!("remove it, or {fix}")))
}

impl CellPlan {
    /// Whether its risks are on the rows that a sample leaves out.
    pub fn is_holdout(&self) -> bool {
        self.has(HOLDOUT)
    }

    /// Whether it is a holdout whose features were filled and scaled by all the rows.
    pub fn is_scaled_by_table(&self) -> bool {
        self.has(TABLE_SCALING)
    }

    /// Whether it is a holdout that leaves out too few rows for a ghost sample.
    pub(crate) fn lacks_ghost(&self) -> bool {
        self.has(NO_GHOST)
    }
}
