//! `[data]`: a table or a generator.

use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stabilab_estimator::population_bytes;
use stabilab_memory::Footprint;
use stabilab_sampler::{Generator, GeneratorKind, Population};
use stabilab_settings::{Content, Key, NOT_NEGATIVE, Node, Range, Read, Reader};
use stabilab_table::{
    Column, MAX_TABLE_BYTES, Missing, Scale, Stated, Table, TableOptions, TableReport, read_table,
};

use crate::Error;
use crate::source::shown;

/// The Palmer penguins: see `data/README.md`.
pub const PENGUINS: &str = include_str!("../data/penguins.csv");

/// As the `group`, it turns off the search for one.
const NO_GROUP: &str = "none";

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

const TABLE_KEYS: &[&str] = &[
    "kind",
    "target",
    "weight",
    "weights",
    "group",
    "positive",
    "features",
    "ignore",
    "categorical",
    "as_is",
    "missing",
    "missing_values",
    "scale",
    "separator",
    "decimal",
    "header",
    "one_header",
    "sheet",
    "encoding",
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
const WEIGHTS: Key = Key::real("weights", "", NOT_NEGATIVE, "a row's weight");
const SCALE: Key = Key::choice("scale", &["auto", "none"], "the scaling");
const MISSING: Key =
    Key::choice("missing", &["drop", "mean", "error", "keep"], "what to do about a gap");

/// The `kind` of each generator, with its default settings.
pub fn generator_kinds() -> impl Iterator<Item = (&'static str, Generator)> {
    GENERATORS.into_iter().map(|(name, kind)| (name, Generator::new(kind)))
}

/// Where a population comes from.
#[derive(Debug)]
pub(crate) enum Origin {
    File(PathBuf, TableOptions),
    Penguins(TableOptions),
    Generated(&'static str, Generator, u64),
}

/// A population, its description, and how its table was read.
pub(crate) type Loaded = (Arc<Population>, String, Option<TableReport>);

impl Origin {
    pub(crate) fn read(table: &Reader<'_>, folder: &Path, seed: u64) -> Read<Self> {
        let kinds: Vec<&str> =
            ["csv", "penguins"].into_iter().chain(GENERATORS.map(|(name, _)| name)).collect();
        let default = if table.get("path").is_some() { "csv" } else { "" };
        let kind = table.choice(Key { default, ..Key::choice("kind", &kinds, "the source") })?;
        if let Some((name, generator)) = generator_kinds().find(|(name, _)| *name == kind) {
            return Ok(Self::Generated(name, read_generator(table, generator)?, seed));
        }

        if kind == "penguins" {
            return Ok(Self::Penguins(read_options(table, &[])?));
        }

        table.allow([TABLE_KEYS, &["path"]].concat())?;
        let path =
            table.require("path", "path = \"data.csv\", relative to this file")?.text("path")?;
        Ok(Self::File(folder.join(path), read_options(table, &["path"])?))
    }

    pub(crate) fn load(&self) -> Result<Loaded, Error> {
        let from_table = |table: Table, name: &str| {
            (
                Arc::new(table.population),
                format!("{name}, target {}", table.report.target),
                Some(table.report),
            )
        };

        match self {
            Self::File(path, options) => Ok(from_table(
                read_table_file(path, options)?,
                &path.file_name().unwrap_or_default().to_string_lossy(),
            )),
            Self::Penguins(options) => (read_table(PENGUINS.as_bytes(), options))
                .map(|table| from_table(table, "the Palmer penguins"))
                .map_err(|error| Error::Input(format!("the penguins: {error}"))),
            Self::Generated(name, generator, seed) => (generator.population(*seed))
                .map(|population| (Arc::new(population), format!("the {name} generator"), None))
                .map_err(|error| Error::Input(error.to_string())),
        }
    }
}

/// The content of a data file, unless it is too large.
pub fn table_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    read_up_to(path, MAX_TABLE_BYTES, "use a part of the rows")
}

/// Reads the table at `path`.
pub fn read_table_file(path: &Path, options: &TableOptions) -> Result<Table, Error> {
    let mut options = options.clone();
    options.path = Some(path.display().to_string());
    read_table(&table_bytes(path)?, &options)
        .map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

pub(crate) fn read_up_to(path: &Path, most: u64, fix: &str) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();

    if stated <= most {
        Footprint::shared(stated as f64).check(1).map_err(|shortage| {
            Error::Input(format!("{} needs {shortage}; {fix}", path.display()))
        })?;
        bytes.reserve(stated as usize + 1);
        file.take(most + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    }

    if stated.max(bytes.len() as u64) > most {
        return Err(Error::Input(format!(
            "{} is larger than the limit of {} MiB; {fix}",
            path.display(),
            most >> 20
        )));
    }
    Ok(bytes)
}

fn read_generator(table: &Reader<'_>, mut generator: Generator) -> Read<Generator> {
    let read =
        |key: Key<'_>, default: f64| table.real(Key { default: &default.to_string(), ..key });
    if let GeneratorKind::Spiked { eigengap } = &mut generator.kind {
        table.allow_only(&[SIZE, DIMENSION, NOISE, SCALE, EIGENGAP])?;
        *eigengap = read(EIGENGAP, *eigengap)?;
    } else {
        table.allow_only(&[SIZE, DIMENSION, NOISE, SCALE])?;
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

pub(crate) fn read_options(table: &Reader<'_>, other_keys: &[&str]) -> Read<TableOptions> {
    table.allow([TABLE_KEYS, other_keys].concat())?;
    let column = |key: &str, node: &Node| match node.content {
        Content::Integer(_) | Content::Real(_) => {
            Ok(Column::Number(table.check(Key::count(key, "", [1, 1 << 30], "it"), node)? as usize))
        }
        _ => node.text(key).map(Column::Name),
    };

    let columns = |key: &str| {
        table
            .get(key)
            .map(|list| list.items().iter().map(|node| column(key, node)).collect())
            .transpose()
    };

    let mut options = TableOptions::new(column(
        "target",
        table.require("target", "target = \"quality\", or a column's number")?,
    )?);
    options.weight = table.get("weight").map(|node| column("weight", node)).transpose()?;
    let weights = |list: &Node| match options.weight {
        Some(_) => Err(list.fault("`weight` and `weights` both weigh the rows", "remove one")),
        None => list.items().iter().map(|node| table.check(WEIGHTS, node)).collect(),
    };
    options.weights = table.get(WEIGHTS.name).map(weights).transpose()?;

    options.group = match table.get("group").map(|node| column("group", node)).transpose()? {
        None => Stated::Nothing,
        Some(Column::Name(name)) if name == NO_GROUP => Stated::None,
        Some(column) => Stated::Is(column),
    };
    options.positive = table.text("positive")?;
    options.features = columns("features")?;
    options.ignore = columns("ignore")?.unwrap_or_default();
    options.categorical = columns("categorical")?.unwrap_or_default();
    options.as_is = columns("as_is")?.unwrap_or_default();

    options.missing = match table.choice(MISSING)? {
        _ if table.get(MISSING.name).is_none() => Missing::Unstated,
        "drop" => Missing::Drop,
        "mean" => Missing::Mean,
        "keep" => Missing::Keep,
        _ => Missing::Error,
    };

    let markers =
        |list: &Node| list.items().iter().map(|node| node.text("missing_values")).collect();
    options.missing_values = table.get("missing_values").map(markers).transpose()?;
    options.scale = if table.choice(SCALE)? == "auto" { Scale::Auto } else { Scale::None };
    options.separator = character(table, "separator")?;
    options.decimal = character(table, "decimal")?;
    options.header = table.flag("header")?;
    options.one_header = table.flag("one_header")?.unwrap_or_default();
    options.sheet = table.text("sheet")?;

    let encoding = |label: String| {
        let unknown = || {
            table.fault(
                "encoding",
                format!("`{label}` is no encoding"),
                "write, say, \"windows-1252\" or \"utf-16le\"",
            )
        };
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
    };

    options.encoding = table.text("encoding")?.map(encoding).transpose()?;
    // Keys that only undo an inference are not recorded, so that a stored run's cells keep their ids.
    for key in [
        "target",
        "weight",
        "weights",
        "group",
        "positive",
        "features",
        "ignore",
        "categorical",
        "missing_values",
        "sheet",
    ] {
        // Rows without groups are the same population whether or not some were looked for.
        let is_idle = key == "group" && options.group == Stated::None;
        if let Some(node) = table.get(key).filter(|_| !is_idle) {
            table.record(key, shown(node), None);
        }
    }
    Ok(options)
}

fn character(table: &Reader<'_>, key: &str) -> Read<Option<char>> {
    let read = |text: String| match text.as_str() {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        one => one.parse().map_err(|_| {
            table.fault(
                key,
                format!("`{key}` must be one character"),
                "write, say, \",\" or \";\" or \"tab\"",
            )
        }),
    };
    table.text(key)?.map(read).transpose()
}
