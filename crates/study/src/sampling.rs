//! `sampling` and `scaling`: a cell's design, and the rows by which its fits prepare their features.

use std::sync::{Arc, LazyLock};

use stabilab_estimator::designs::{DESIGNS, named};
use stabilab_estimator::{Design, Mode, RiskOn, Sampling};
use stabilab_hypothesis_set::Family;
use stabilab_hypothesis_set::families::PreparedOnSample;
use stabilab_sampler::Population;
use stabilab_settings::{Key, Read, Reader};
use stabilab_table::{Search, Stated};

pub(crate) const SAMPLING: &str = "sampling";
pub(crate) const SCALING: Key =
    Key::choice("scaling", &["sample", "table"], "the rows by which a holdout fills and scales");

/// The design that a study names, or the default.
pub(crate) fn read_design(top: &Reader<'_>) -> Read<&'static Design> {
    static NAMES: LazyLock<Vec<&str>> =
        LazyLock::new(|| DESIGNS.iter().map(|design| design.name).collect());
    let key = Key::choice(SAMPLING, &NAMES, "how a sample is drawn");

    let name = top.get(SAMPLING).map_or(Ok(key.default), |node| top.choose(key, node))?;
    // The default is no part of a cell's id.
    if name != key.default {
        top.record(SAMPLING, name, Some(name.into()));
    }
    Ok(named(name).expect("it was chosen from these"))
}

/// What a design looks for in its table: groups if it leaves rows out, and never an order in time.
pub fn search_of(design: &Design) -> Option<Search> {
    (design.risk_on == RiskOn::RowsLeftOut).then_some(Search { order: Stated::None })
}

/// The design's draws in one cell.
pub(crate) fn sampling_of(
    top: &Reader<'_>,
    design: &Design,
    population: &Population,
    m: usize,
    mode: Mode,
) -> Read<Arc<dyn Sampling>> {
    if mode == Mode::Exhaustive && !design.is_independent {
        let cause = format!("{} is drawn, and an exhaustive study draws nothing", design.noun);
        return Err(top.fault(SAMPLING, cause, "remove `mode` or `sampling`"));
    }
    (design.sampling)(population, m)
        .map_err(|refusal| top.fault(refusal.key, refusal.cause, refusal.fix))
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
    pub(crate) fn read(
        top: &Reader<'_>,
        design: &Design,
        family: &dyn Family,
        population: &Population,
    ) -> Read<Self> {
        if design.risk_on == RiskOn::Population {
            return Ok(Self::Immaterial);
        }

        let asked =
            top.get(SCALING.name).map_or(Ok(SCALING.default), |node| top.choose(SCALING, node))?;
        if !PreparedOnSample::is_needed(family, population) {
            return Ok(Self::Immaterial);
        } else if asked != SCALING.default {
            return Ok(Self::ByTable);
        }

        // Only where it changes the trials is it part of a cell's id.
        top.record(SCALING.name, asked, Some(asked.into()));
        Ok(Self::BySample)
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
