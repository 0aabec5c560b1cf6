//! What the user asks of the jobs.

use std::path::PathBuf;

use stabilab_store::Shard;
use stabilab_study::Error;

/// How to spread a study.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlurmOptions {
    /// The run folder that the merge fills. Scripts, logs and shards go into its `slurm` folder.
    pub out: PathBuf,
    /// How many tasks share the trials.
    pub shards: usize,
    /// The `stabilab` command, as the nodes see it.
    pub program: PathBuf,
    /// More options for both calls of `sbatch`.
    pub sbatch: Vec<String>,
    /// The most tasks that run at a time.
    pub at_once: Option<usize>,
    /// Delete the stored trials and shards first.
    pub fresh: bool,
}

impl SlurmOptions {
    /// This many shards of `program`, merged into `out`.
    pub fn new(out: impl Into<PathBuf>, shards: usize, program: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            shards,
            program: program.into(),
            sbatch: Vec::new(),
            at_once: None,
            fresh: false,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if !(1..=Shard::MOST).contains(&self.shards) {
            return Err(Error::Input(format!("--shards must be from 1 to {}", Shard::MOST)));
        }

        let refusals = [
            (&["-a", "--array", "--wrap"][..], "would replace the jobs that stabilab writes"),
            (&["-Q", "--quiet"], "would hide the id of the array, which the merge must wait for"),
        ];

        for (names, harm) in refusals {
            if let Some(word) =
                self.sbatch.iter().find(|word| names.iter().any(|name| word.starts_with(name)))
            {
                return Err(Error::Input(format!("the sbatch option `{word}` {harm}; remove it")));
            }
        }
        Ok(())
    }

    /// The value of the last such option for `sbatch`.
    pub(super) fn sbatch_value(&self, short: &str, long: &str) -> Option<&str> {
        self.sbatch.iter().enumerate().rev().find_map(|(index, word)| {
            let rest = word.strip_prefix(long).or_else(|| word.strip_prefix(short))?;
            if rest.is_empty() {
                self.sbatch.get(index + 1).map(String::as_str)
            } else {
                Some(rest.trim_start_matches('='))
            }
        })
    }
}
