//! `manifest.json`: what marks a folder as ours, and all that may differ between equal runs.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::atomic::read_json;
use crate::contents::{STORE, cell_folders};
use stabilab_study::Error;

pub(crate) const MANIFEST: &str = "manifest.json";
const PRODUCT: &str = "stabilab";
/// The version of the folder's layout.
const FORMAT: u32 = 1;
/// Rises whenever a stored trial would come out differently, beyond rounding.
pub(crate) const NUMERICS: u32 = 2;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    /// It is under way, or was killed. The results may be older than the stored trials.
    Running,
    /// The results cover only some of the trials.
    Partial,
    /// The results cover every trial.
    Complete,
}

/// One of several equal parts of a study: the trials whose number is `index` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, counted from 0.
    pub index: usize,
    /// How many there are.
    pub count: usize,
}

impl Shard {
    /// The most shards of a study.
    pub const MOST: usize = 100_000;

    /// Whether the trial is in this part.
    pub fn holds(self, trial: usize) -> bool {
        trial % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('/').and_then(|(index, count)| {
            Some((index.trim().parse().ok()?, count.trim().parse().ok()?))
        });
        match parts {
            Some((index, count)) if index < count && count <= Self::MOST => {
                Ok(Self { index, count })
            }
            _ => Err(format!(
                "write it as I/N, such as 0/8, with I from 0 to N − 1 and N at most {}",
                Self::MOST
            )),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// The content of `manifest.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    pub(crate) product: String,
    pub(crate) format: u32,
    /// The oldest numerics whose failures the folder may hold.
    pub(crate) numerics: u32,
    /// The release that last wrote the folder.
    pub version: String,
    /// How far the run has come.
    pub status: Progress,
    /// The SHA-256 of each population.
    pub data_hashes: Vec<String>,
    /// The shard that the last run computed, if it computed only one.
    pub shard: Option<Shard>,
    /// Each kind of CPU that computed a stored trial. Kinds can differ in the last bits.
    pub cpu_kinds: BTreeSet<String>,
}

impl Manifest {
    /// Whether the folder holds only one shard's part of a study, which is for the merge to analyse.
    pub fn is_one_shard(&self) -> bool {
        self.status != Progress::Complete && self.shard.is_some_and(|shard| shard.count > 1)
    }

    /// Takes on what is known of a shard's trials.
    pub fn absorb(&mut self, shard: &Self) {
        self.cpu_kinds.extend(shard.cpu_kinds.iter().cloned());
        self.numerics = self.numerics.min(shard.numerics);
    }

    pub(crate) fn has_known_numerics(&self) -> bool {
        (1..=NUMERICS).contains(&self.numerics)
    }
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            product: PRODUCT.to_owned(),
            format: FORMAT,
            numerics: NUMERICS,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            status: Progress::Running,
            data_hashes: Vec::new(),
            shard: None,
            cpu_kinds: BTreeSet::new(),
        }
    }
}

/// Refuses a folder that is not ours, or is of a later format. If the manifest is missing or torn
/// beside a store of ours, another is made up.
pub(crate) fn read_manifest(folder: &Path) -> Result<Manifest, Error> {
    let path = folder.join(MANIFEST);
    let found: serde_json::Value = read_json(&path).unwrap_or_default();
    if found.is_null() && !cell_folders(&folder.join(STORE))?.is_empty() {
        return Ok(Manifest { numerics: 1, ..Manifest::default() });
    }

    if found["product"] != PRODUCT {
        let state = if folder.exists() {
            "is not a run folder of stabilab, and is left as it is"
        } else {
            "does not exist"
        };
        return Err(Error::Input(format!(
            "{} {state}; name a run's folder, or for a new run an empty or new one",
            folder.display()
        )));
    }

    if found["format"].as_u64().is_some_and(|format| format > u64::from(FORMAT)) {
        return Err(Error::Input(format!(
            "{} has format {}, from stabilab {}, and this release reads formats up to {FORMAT}; upgrade stabilab",
            folder.display(),
            found["format"],
            found["version"].as_str().unwrap_or("of a later date"),
        )));
    }

    serde_json::from_value(found).map_err(Error::reading(&path))
}
