//! Loads a population: from a table, or from a generator.

use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stabilab_memory::Footprint;
use stabilab_sampler::{Generator, Population};
use stabilab_table::{MAX_TABLE_BYTES, Table, TableOptions, TableReport, read_table};

use crate::Error;

/// The Palmer penguins: see `data/README.md`.
pub const PENGUINS: &str = include_str!("../data/penguins.csv");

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
