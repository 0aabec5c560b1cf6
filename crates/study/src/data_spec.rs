//! `[data]`: a table or a generator.

use std::path::Path;

use stabilab_estimator::{names, population_bytes};
use stabilab_memory::Footprint;
use stabilab_sampler::{Generator, GeneratorKind};
use stabilab_settings::{
    Amount, Given, Key, NOT_NEGATIVE, Node, Part, Range, Read, Reader, Scope, Section,
};

use crate::data::Origin;
use crate::table_spec::{SCALE, TableSpec};

const FILE: &str = "csv";
const PENGUINS: &str = "penguins";

const MOST_GENERATED_ENTRIES: f64 = 5e8;

const GENERATORS: [(&str, GeneratorKind); 7] = [
    ("linear", GeneratorKind::Linear),
    ("gaussian-classes", GeneratorKind::GaussianClasses),
    ("spiked", GeneratorKind::Spiked { eigengap: 4.0 }),
    ("sine", GeneratorKind::Sine),
    ("hypercube", GeneratorKind::Hypercube),
    ("random-labels", GeneratorKind::RandomLabels),
    ("logistic", GeneratorKind::Logistic),
];

const SIZE: Key = Key::count("size", "", [1, 100_000_000], "the number of rows");
const DIMENSION: Key = Key::count("dimension", "", [1, 10_000], "the number of features");
const NOISE: Key = Key::real("noise", "", NOT_NEGATIVE, "the noise");
const FLIPS: Key = Key::real(
    "noise",
    "",
    Range("a probability, from 0 to 1", |p| (0.0..=1.0).contains(&p)),
    "the noise",
);
const EIGENGAP: Key = Key::real("eigengap", "", NOT_NEGATIVE, "the eigengap");
const GENERATOR_KEYS: &[Key] = &[SIZE, DIMENSION, NOISE, SCALE];
const SPIKED_KEYS: &[Key] = &[SIZE, DIMENSION, NOISE, SCALE, EIGENGAP];

/// The `kind` of each generator, with its default settings.
pub fn generator_kinds() -> impl Iterator<Item = (&'static str, Generator)> {
    GENERATORS.into_iter().map(|(name, kind)| (name, Generator::new(kind)))
}

/// What a study says of its population.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum DataSpec {
    /// A table, at a path from the study's folder.
    File { path: String, table: TableSpec },
    /// The table that is shipped.
    Penguins(TableSpec),
    /// One of [`generator_kinds`].
    Generated { name: &'static str, kind: GeneratorKind, settings: Part },
}

impl DataSpec {
    pub(crate) fn parse(table: &Section<'_>) -> Read<Self> {
        let kinds: Vec<&str> =
            [FILE, PENGUINS].into_iter().chain(GENERATORS.map(|(name, _)| name)).collect();
        let default = if table.get("path").is_some() { FILE } else { "" };
        let chosen = table.choice(Key { default, ..Key::choice("kind", &kinds, "the source") })?;

        if let Some((name, kind)) = GENERATORS.into_iter().find(|(name, _)| *name == chosen) {
            let settings = Part::parse(table, keys_of(kind), &["kind"])?;
            return Ok(Self::Generated { name, kind, settings });
        } else if chosen == PENGUINS {
            return TableSpec::parse(table, &[]).map(Self::Penguins);
        }

        TableSpec::allow(table, &["path"])?;
        let path = table.require("path", "path = \"data.csv\", relative to this file")?;
        Ok(Self::File { path: path.text("path")?, table: TableSpec::parse(table, &["path"])? })
    }

    /// The generator of this name, with this size, dimension and noise.
    pub fn generated(name: &str, size: usize, dimension: usize, noise: f64) -> Option<Self> {
        let (name, kind) = GENERATORS.into_iter().find(|(known, _)| *known == name)?;
        let mut settings = Part::empty(keys_of(kind));
        for (key, value) in [(SIZE, size as f64), (DIMENSION, dimension as f64), (NOISE, noise)] {
            settings.set(key.name, Given::Amount(value.into()));
        }
        Some(Self::Generated { name, kind, settings })
    }

    /// Whether another m may have another population: by a generator's formulas, by its `seed`, or by
    /// a table's listed weights.
    pub(crate) fn may_move_with_m(&self, seed: Option<&Amount>) -> bool {
        match self {
            Self::File { table, .. } | Self::Penguins(table) => table.lists_weights(),
            Self::Generated { settings, .. } => {
                settings.names(names::M) || seed.is_some_and(|seed| seed.names(names::M))
            }
        }
    }

    /// Where one cell's population comes from. The cell's scope records its settings.
    pub(crate) fn origin(&self, scope: &Scope, folder: &Path, seed: u64) -> Read<Origin> {
        let (name, origin) = match self {
            Self::File { path, table } => {
                (FILE, Origin::File(folder.join(path), table.options(scope)?))
            }
            Self::Penguins(table) => (PENGUINS, Origin::Penguins(table.options(scope)?)),
            Self::Generated { name, kind, settings } => {
                let table = Reader::at("data", settings, scope);
                let generator = read_generator(&table, Generator::new(*kind))?;
                (*name, Origin::Generated(name, generator, seed))
            }
        };
        scope.record("data.kind", name);
        Ok(origin)
    }

    /// As a study file would have it, if it is a generator.
    pub(crate) fn generator_node(&self) -> Option<Node> {
        let Self::Generated { name, settings, .. } = self else { return None };
        let mut named = settings.clone();
        named.set("kind", Given::Word(name));
        Some(named.to_node())
    }
}

fn keys_of(kind: GeneratorKind) -> &'static [Key<'static>] {
    if matches!(kind, GeneratorKind::Spiked { .. }) { SPIKED_KEYS } else { GENERATOR_KEYS }
}

fn read_generator(table: &Reader<'_>, mut generator: Generator) -> Read<Generator> {
    let read =
        |key: Key<'_>, default: f64| table.real(Key { default: &default.to_string(), ..key });
    if let GeneratorKind::Spiked { eigengap } = &mut generator.kind {
        *eigengap = read(EIGENGAP, *eigengap)?;
    }

    generator.size = read(SIZE, generator.size as f64)? as usize;
    generator.dimension = read(DIMENSION, generator.dimension as f64)? as usize;
    let noise = if matches!(generator.kind, GeneratorKind::Hypercube) { FLIPS } else { NOISE };
    generator.noise = read(noise, generator.noise)?;
    generator.scaled = table.choice(SCALE)? == "auto";

    if generator.size as f64 * generator.dimension as f64 > MOST_GENERATED_ENTRIES {
        return Err(table.fault(
            "size",
            format!("size × dimension passes the limit of {MOST_GENERATED_ENTRIES:e}"),
            "lower one of them",
        ));
    }

    let needed = Footprint::shared(population_bytes(generator.size, generator.dimension));
    needed.check(1).map_err(|shortage| {
        table.fault(
            "size",
            format!("the population needs {shortage}"),
            "lower `size` or `dimension`",
        )
    })?;
    Ok(generator)
}
