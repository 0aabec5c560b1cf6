//! `sampling` and `scaling`: a cell's design, and the rows by which its fits prepare their features.

use std::sync::{Arc, LazyLock};

use stabilab_estimator::designs::{DESIGNS, named};
use stabilab_estimator::{Design, Mode, RiskOn, Sampling};
use stabilab_hypothesis_set::Family;
use stabilab_hypothesis_set::families::PreparedOnSample;
use stabilab_sampler::Population;
use stabilab_settings::{Key, Read, Scope, Section};
use stabilab_table::{Search, Stated};

use crate::places::Places;

pub(crate) const SAMPLING: &str = "sampling";
pub(crate) const SCALING: Key =
    Key::choice("scaling", &["sample", "table"], "the rows by which a holdout fills and scales");

/// The design that a study names, or the default.
pub(crate) fn parse_design(top: &Section<'_>) -> Read<&'static Design> {
    static NAMES: LazyLock<Vec<&str>> =
        LazyLock::new(|| DESIGNS.iter().map(|design| design.name).collect());
    let name = top.choice(Key::choice(SAMPLING, &NAMES, "how a sample is drawn"))?;
    Ok(named(name).expect("it was chosen from these"))
}

/// What a design looks for in its table: groups if it leaves rows out, and never an order in time.
pub fn search_of(design: &Design) -> Option<Search> {
    (design.risk_on == RiskOn::RowsLeftOut).then_some(Search { order: Stated::None })
}

/// The design's draws in one cell.
pub(crate) fn sampling_of(
    places: &Places,
    design: &Design,
    population: &Population,
    m: usize,
    mode: Mode,
) -> Read<Arc<dyn Sampling>> {
    if mode == Mode::Exhaustive && !design.is_independent {
        let cause = format!("{} is drawn, and an exhaustive study draws nothing", design.noun);
        return Err(places.fault(SAMPLING, cause, "remove `mode` or `sampling`"));
    }
    (design.sampling)(population, m)
        .map_err(|refusal| places.fault(refusal.key, refusal.cause, refusal.fix))
}

/// The rows by which a family's features are filled and scaled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scaling {
    /// It makes no difference, or every row counts in the risk anyway.
    Immaterial,
    /// Each sample's own.
    BySample,
    /// All of them, although the risk is on those left out.
    ByTable,
}

impl Scaling {
    /// That of a cell with this scope, whose study may ask for scaling `by_table`.
    pub(crate) fn choose(
        scope: &Scope,
        by_table: bool,
        design: &Design,
        family: &dyn Family,
        population: &Population,
    ) -> Self {
        if design.risk_on == RiskOn::Population || !PreparedOnSample::is_needed(family, population)
        {
            Self::Immaterial
        } else if by_table {
            Self::ByTable
        } else {
            // Only where it changes the trials is it part of a cell's id.
            scope.record(SCALING.name, SCALING.default);
            Self::BySample
        }
    }

    /// The family as it is built under this scaling.
    pub(crate) fn apply(
        self,
        family: Arc<dyn Family>,
        population: &Arc<Population>,
    ) -> Arc<dyn Family> {
        if self == Self::BySample {
            Arc::new(PreparedOnSample::new(family, population.clone()))
        } else {
            family
        }
    }
}
