//! The files that a study reads, and tables that are read as a study would.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_settings::{Given, Read, Scope, Section};
use stabilab_table::{MAX_TABLE_BYTES, TableOptions};

use crate::data::Origin;
use crate::family_files::FILE_KEYS;
use crate::source::Source;
use crate::table_spec::TableSpec;
use crate::{Error, PENGUINS, Study};

/// The options of a `[data]` that holds `keys`, which is TOML.
pub fn table_options(keys: &str) -> Result<TableOptions, Error> {
    let source = Source { text: keys.to_owned(), path: "data".into() };
    let table = source.parse().and_then(|node| TableSpec::parse(&Section::top(&node, &[]), &[]));
    let options = table.and_then(|table| table.options(&Scope::default()));
    options.map_err(|fault| Error::Input(format!("{}; {}", fault.cause, fault.fix)))
}

impl Study {
    /// The bytes and options of each different table that the study reads. Check it first.
    pub fn tables(&self) -> Result<Vec<(Vec<u8>, TableOptions)>, Error> {
        let mut seen = Vec::new();
        let mut tables = Vec::new();
        for origin in self.origins()? {
            let key = format!("{origin:?}");
            match origin {
                _ if seen.contains(&key) => continue,
                Origin::File(path, options) => tables.push((read_again(&path)?, options)),
                Origin::Penguins(options) => tables.push((PENGUINS.into(), options)),
                Origin::Generated(..) => {}
            }
            seen.push(key);
        }
        Ok(tables)
    }

    /// The study's own file, if it has one, and each file of data or hypotheses that it reads.
    pub fn input_files(&self) -> Result<Vec<PathBuf>, Error> {
        let origins = self.origins()?;
        let data = origins.into_iter().filter_map(|origin| match origin {
            Origin::File(path, _) => Some(path),
            _ => None,
        });
        let subjects = self.specs()?.iter().filter_map(|spec| spec.subject.as_ref());
        let given = subjects.flat_map(|subject| FILE_KEYS.map(|key| subject.get(key)));
        let named = given.filter_map(|given| match given {
            Some(Given::Text(name)) => Some(self.source.folder().join(name)),
            _ => None,
        });

        let files = data.chain(named).chain([self.source.path.clone()]).unique();
        Ok(files.filter_map(|path| path.canonicalize().ok()).collect())
    }

    fn origins(&self) -> Result<Vec<Origin>, Error> {
        let data = self.specs()?.iter().filter_map(|spec| spec.data.as_ref());
        let origins = (data.cartesian_product(&self.sizes))
            .map(|(data, &m)| data.origin(&Scope::at(m, &[]), self.source.folder(), 0));
        origins.collect::<Read<_>>().map_err(|fault| self.source.error(fault))
    }
}

/// A pipe gives its bytes once, and opening it again would wait for ever.
fn read_again(path: &Path) -> Result<Vec<u8>, Error> {
    let metadata = path.metadata().map_err(Error::reading(path))?;
    if !metadata.is_file() || metadata.len() > MAX_TABLE_BYTES {
        let cause = "cannot be read twice; save the table as a plain file";
        return Err(Error::Input(format!("{} {cause}", path.display())));
    }
    std::fs::read(path).map_err(Error::reading(path))
}
