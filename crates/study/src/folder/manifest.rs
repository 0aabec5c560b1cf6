//! `manifest.json`: what marks a folder as ours, and all that may differ between equal runs.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(super) const PRODUCT: &str = "stabilab";
/// The version of the folder's layout.
pub(super) const FORMAT: u32 = 1;
/// Rises whenever a stored trial would come out differently, beyond rounding.
pub(super) const NUMERICS: u32 = 1;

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
    pub(super) product: String,
    pub(super) format: u32,
    pub(super) numerics: u32,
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
