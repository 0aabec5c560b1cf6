//! What a kind of study must say of itself. Running, storing, judging and drawing are then the same
//! for all.

use std::path::Path;
use std::sync::Arc;

use stabilab_estimator::{
    Constants, Curve, Layout, Mode, Quantity, Setup, Simulation, Subject, names,
};
use stabilab_memory::Footprint;
use stabilab_sampler::Population;
use stabilab_settings::{About, Key, Kind, Read, Scope};

use crate::family_files::FamilyFiles;
use crate::populations::Populations;
use crate::reserved::is_reserved;
use crate::spec_at::SpecAt;
use crate::{Extensions, Nature, Selection};

/// A kind of study.
#[derive(Debug)]
pub struct Analysis {
    /// The table that makes a study one of this kind, and is the subject of its specs.
    pub table: Key<'static>,
    /// What a message calls such a study.
    pub noun: &'static str,
    /// What its claims are about.
    pub(crate) subject: &'static str,
    /// The keys that it has no use for, each with the reason.
    pub(crate) unused: &'static [(&'static str, &'static str)],
    /// The constants that only some of its cells have. A claim that names one is not applicable in the rest.
    pub(crate) optional: &'static [&'static str],
    /// What its tables can name by `kind`.
    pub kinds: fn() -> Vec<Term>,
    pub(crate) catalogue: Catalogue,
    /// Builds the cell of one sample size.
    pub(crate) build: fn(&SpecAt<'_>, &mut Context<'_>) -> Read<Draft>,
}

impl Analysis {
    /// Every quantity that it can measure.
    pub fn quantities(&self) -> impl Iterator<Item = &'static Quantity> + use<> {
        (self.catalogue.quantities)().into_iter().flatten()
    }

    /// Whether this key at the top of a study means anything to it.
    pub fn uses(&self, key: &str) -> bool {
        // It says how the data's rows are drawn.
        let key = if key == "sampling" { "data" } else { key };
        self.unused.iter().all(|(unused, _)| *unused != key)
    }
}

/// Something that a study can name by its `kind`, apart from how it is built.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// What sort of thing it is, such as "family".
    pub sort: &'static str,
    /// Its name.
    pub name: &'static str,
    /// What it is.
    pub about: About,
    /// Its keys.
    pub keys: &'static [Key<'static>],
}

impl Term {
    pub(crate) fn all<B>(sort: &'static str, kinds: &[Kind<'static, B>]) -> Vec<Self> {
        kinds
            .iter()
            .map(|&Kind { name, about, keys, .. }| Self { sort, name, about, keys })
            .collect()
    }
}

/// The measurements of a [`Subject`], whatever its type.
#[derive(Debug)]
#[allow(clippy::type_complexity)]
pub(crate) struct Catalogue {
    /// The quantities of each measurement.
    pub(crate) quantities: fn() -> Vec<&'static [Quantity]>,
    pub(crate) layouts: fn(&[&str], &Constants, Mode) -> Vec<Layout>,
    pub(crate) every_pass: fn() -> Vec<(Layout, Option<Curve>)>,
}

impl Catalogue {
    pub(crate) const fn of<S: Subject>() -> Self {
        Self {
            quantities: || {
                let declared = S::declared().iter().map(std::slice::from_ref);
                S::MEASUREMENTS.iter().map(|of| of.quantities).chain(declared).collect()
            },
            layouts: |names, constants, mode| {
                S::passes(names, constants, mode).into_iter().map(|pass| pass.layout).collect()
            },
            every_pass: || {
                let passes = S::MEASUREMENTS.iter().map(|of| (of.pass)(&Constants::default()));
                let declared = S::declared()
                    .iter()
                    .filter_map(|of| S::declared_pass(of, &Constants::default()));
                passes.chain(declared).map(|pass| (pass.layout, pass.curve)).collect()
            },
        }
    }
}

/// What the cells of a study share while they are built.
pub(crate) struct Context<'a> {
    pub(crate) mode: Mode,
    pub(crate) extensions: &'a Extensions,
    /// Where its paths start.
    pub(crate) folder: &'a Path,
    pub(crate) populations: &'a mut Populations,
}

impl Context<'_> {
    /// The files of a family on one of its populations.
    pub(crate) fn files_of(&self, population: &Arc<Population>) -> FamilyFiles<'_> {
        let data = self.populations.plan_of(population);
        FamilyFiles { folder: self.folder, extensions: self.extensions, data }
    }
}

/// A cell as its analysis has built it. The settings that it read make up its id.
pub(crate) struct Draft {
    /// What decides the claims about it, such as `loss=absolute`.
    pub(crate) traits: Vec<String>,
    pub(crate) nature: Nature,
    /// The tables whose numbers a claim may name, such as `family.`. A later one wins.
    pub(crate) named_tables: &'static [&'static str],
    pub(crate) constants: Constants,
    /// The index of its population.
    pub(crate) data: Option<usize>,
    pub(crate) runner: Box<dyn Runner>,
}

/// What runs a cell.
pub(crate) trait Runner: Send + Sync {
    fn simulation(&self, selection: &Selection<'_>) -> Box<dyn Simulation + '_>;

    /// The memory of its trials, if that can be large.
    fn footprint(&self, _: &Selection<'_>) -> Footprint {
        Footprint::default()
    }

    /// Its population, family and loss, if it has them. Only then are worst cases sought.
    fn setup(&self) -> Option<&Setup> {
        None
    }

    /// Gets ready for what is selected, or refuses it. Returns the number of trials, if that is its own to say.
    fn prepare(
        &mut self,
        _: &SpecAt<'_>,
        _: &Selection<'_>,
        _: &Context<'_>,
    ) -> Read<Option<usize>> {
        Ok(None)
    }

    /// The proofs and settings that it would have at another m.
    /// `before` has those of the last size that was projected.
    fn projected(
        &self,
        _: &SpecAt<'_>,
        _: &Context<'_>,
        _before: Option<&Constants>,
    ) -> Option<Constants> {
        None
    }
}

/// δ and the numbers that have been read directly under these tables.
pub(crate) fn named_numbers(scope: &Scope, tables: &[&str]) -> Constants {
    let recorded = scope.settings.borrow();
    let mut numbers = Constants::default();
    for table in tables {
        for (key, setting) in recorded.iter() {
            // A parameter of a user's learner may be called `beta`, and is no stability.
            let is_custom = recorded.contains_key(&format!("{table}identity"));
            let is_free =
                |short: &&str| !(short.contains('.') || (is_custom && is_reserved(short)));
            if let Some(short) = key.strip_prefix(table).filter(is_free) {
                numbers.set_as_given(short, setting.value.number());
            }
        }
    }
    numbers.set(names::DELTA, recorded.get("delta").and_then(|setting| setting.value.number()));
    numbers
}
