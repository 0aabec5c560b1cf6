//! What a program can add to a study that no file can hold.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::Learner;
use stabilab_sampler::Population;
use stabilab_settings::{About, Content, Entry, Kind, Read, Reader};
use stabilab_table::{Handover, TableReport};

/// A prediction this little beyond ±1 is there by rounding, and is not counted as clipped.
const ROUNDING: f64 = 1e-12;

const IDENTITY: &str = "identity";

/// Is shown every prediction before it is clipped.
pub type ClipCounter = Box<dyn Fn(&[f64]) + Send + Sync>;

/// Learners, families and data that a program supplies.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Extensions {
    /// Learners, by the `kind` that the study calls them.
    pub learners: BTreeMap<String, Custom<dyn Learner>>,
    /// Families, by the `kind` that the study calls them.
    pub families: BTreeMap<String, Custom<dyn Family>>,
    /// The data of a study that has no `[data]`, and how it was read if it came from a table.
    pub data: Option<(Arc<Population>, Option<TableReport>)>,
    /// Set if its learners or family get a table's rows as they were given.
    pub handover: Option<Handover>,
    /// The text of a family's files by their paths as written, in place of what is on disk.
    pub files: BTreeMap<String, String>,
}

/// What a learner or family from outside is told of its cell.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The seed for its own randomness.
    pub seed: u64,
    /// The loss that will score it.
    pub loss: Loss,
    /// The keys that the study gives it, if it takes any.
    pub parameters: &'a [Entry],
}

impl Place<'_> {
    pub(crate) fn new(seed: u64, loss: Loss) -> Self {
        Self { seed, loss, parameters: &[] }
    }
}

type Build<T> = dyn Fn(Place<'_>) -> Arc<T> + Send + Sync;

/// A learner or family from outside.
pub struct Custom<T: ?Sized> {
    /// Text that differs whenever the behaviour does. A stored run is continued only with the same.
    pub identity: String,
    build: Arc<Build<T>>,
    takes_parameters: bool,
    /// How many predictions it has made, and how many of them were outside [-1, 1].
    counts: Arc<[AtomicU64; 2]>,
}

impl<T: ?Sized> Clone for Custom<T> {
    fn clone(&self) -> Self {
        let Self { identity, build, counts, .. } = self;
        Self { identity: identity.clone(), build: build.clone(), counts: counts.clone(), ..*self }
    }
}

impl<T: ?Sized> Custom<T> {
    /// `build` is given its place, and a function to which it must show every prediction unclipped.
    pub fn new(
        identity: String,
        build: impl Fn(Place<'_>, ClipCounter) -> Arc<T> + Send + Sync + 'static,
    ) -> Self {
        let counts = Arc::<[AtomicU64; 2]>::default();
        let shared = counts.clone();
        let build = move |place: Place<'_>| {
            let counts = shared.clone();
            let count = move |values: &[f64]| {
                let outside = values.iter().filter(|value| value.abs() > 1.0 + ROUNDING).count();
                counts[0].fetch_add(values.len() as u64, Ordering::Relaxed);
                counts[1].fetch_add(outside as u64, Ordering::Relaxed);
            };
            build(place, Box::new(count))
        };
        Self { identity, build: Arc::new(build), takes_parameters: false, counts }
    }

    /// The same, for which a study may set any key. It finds them in its [`Place`].
    pub fn taking_parameters(self) -> Self {
        Self { takes_parameters: true, ..self }
    }

    /// Builds it for one place.
    pub(crate) fn at(&self, place: Place<'_>) -> Arc<T> {
        (self.build)(place)
    }

    /// How many predictions it has made since the last call, and how many of them were clipped.
    pub fn take_counts(&self) -> [u64; 2] {
        self.counts.each_ref().map(|count| count.swap(0, Ordering::Relaxed))
    }
}

/// What a table's `kind` names: one of `custom`, built for its place, or else one of `built_in`.
pub(crate) fn read_kind<T: ?Sized, B: Copy>(
    table: &Reader<'_>,
    built_in: &[Kind<'static, B>],
    build: impl FnOnce(B) -> Read<Arc<T>>,
    custom: &BTreeMap<String, Custom<T>>,
    place: Place<'_>,
) -> Read<Arc<T>> {
    let built_in = built_in.iter().map(|&Kind { name, about, keys, quantities, build }| Kind {
        name,
        about,
        keys,
        quantities,
        build: Ok(build),
    });

    let custom = custom.iter().map(|(name, own)| Kind {
        name,
        about: About::NOTHING,
        keys: &[],
        quantities: &[],
        build: Err(own),
    });

    let kind = table.named_kind(built_in.chain(custom))?;
    if !kind.build.is_err_and(|own| own.takes_parameters) {
        table.allow_only(kind.keys)?;
    }
    kind.build.map_or_else(|own| read_custom(table, own, place), build)
}

fn read_custom<T: ?Sized>(table: &Reader<'_>, own: &Custom<T>, place: Place<'_>) -> Read<Arc<T>> {
    if table.has(IDENTITY) {
        return Err(table.fault(IDENTITY, "a study cannot set `identity`", "remove it"));
    }
    let parameters = &table.any_keys()?;

    // A setting does not tell 1 from 1.0, and an estimator may: one is a count and the other a share.
    let whole = parameters.iter().filter(|entry| matches!(entry.node.content, Content::Integer(_)));
    let whole: String = whole.map(|entry| format!(", whole {}", entry.key)).collect();
    table.record(IDENTITY, format!("{}{whole}", own.identity));
    Ok(own.at(Place { parameters, ..place }))
}
