//! Spreads a study over a Slurm job array, which a merge job follows.

mod cluster;
mod options;
mod scripts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use stabilab_store::{Output, Progress, RunFolder, Shard, write_atomically};
use stabilab_study::{Error, Extensions, Plan, Study};

pub use self::options::SlurmOptions;
use self::scripts::Words;
use crate::backlog::holds_all;
use crate::{Observer, prepare};

const ARRAY: Output<'_> = Output::new("array.sbatch", r#"--shard "$SLURM_ARRAY_TASK_ID/"#);
const MERGE: Output<'_> = Output::new("merge.sbatch", "$(seq -f shards/");
const SUBMIT: Output<'_> = Output::new("submit.sh", "sbatch --parsable --open-mode=append");

/// Scripts that are ready to be submitted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Jobs {
    /// The shell script that submits them.
    pub script: PathBuf,
    /// The shards that lack trials. If there are none, only the merge is left.
    pub unfinished: Vec<usize>,
}

impl Jobs {
    /// Submits them, and returns the jobs' ids.
    pub fn submit(&self) -> Result<String, Error> {
        let failure = |why: &str| {
            let script = self.script.display();
            Error::Failed(format!(
                "cannot submit the jobs: {}; check the sbatch options, and that this machine has \
                 Slurm. The calls are in {script}",
                why.trim()
            ))
        };

        let ran = Command::new("sh").arg(&self.script).stdin(Stdio::null()).output();
        let output = ran.map_err(|error| failure(&error.to_string()))?;
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        } else {
            Err(failure(&String::from_utf8_lossy(&output.stderr)))
        }
    }
}

/// Writes the jobs that compute what `options.out` lacks of the study; `None` if that is nothing.
pub fn write_jobs(
    study: &Study,
    options: &SlurmOptions,
    observer: &dyn Observer,
) -> Result<Option<Jobs>, Error> {
    options.check()?;
    let out = std::path::absolute(&options.out).map_err(Error::reading(&options.out))?;
    let home = out.join("slurm");
    let words = Words::new(options, &out, &home)?;
    cluster::check_array_size(options.shards, options.sbatch_value("-M", "--clusters"), observer)?;
    let plan = study.cells(&Extensions::default())?.plan;
    let mut folder = prepare::open(&options.out, study)?;
    cluster::refuse_while_queued(&home)?;
    let shards = home.join("shards");
    let copy = home.join("study.toml");
    [ARRAY, MERGE, SUBMIT].iter().try_for_each(|script| script.check(&home).map(drop))?;
    if copy.exists() && !fs::read_to_string(&copy).is_ok_and(|text| Study::is_as_resolved(&text)) {
        return Err(Error::in_the_way(&copy));
    }

    if options.fresh {
        // The queue can miss a task, but not its lock. Each is tried before anything is deleted.
        for_each_shard(&shards, |shard| prepare::check_inputs(shard, study))?;
        for_each_shard(&shards, prepare::clear)?;
        prepare::clear(&mut folder)?;
    }

    folder.check_continues(study, &plan)?;
    // The report is drawn last, so a merge can be killed with only that left to do.
    let is_complete = folder.manifest.status == Progress::Complete
        && out.join("report.html").exists()
        && !plan.cells.iter().any(|cell| folder.reported_cell(study, cell).is_flawed());
    if is_complete && folder.check_same_study(study, &plan).is_ok() {
        return Ok(None);
    }

    let mut unfinished = Vec::new();
    for index in 0..options.shards {
        let shard = Shard { index, count: options.shards };
        if !is_finished(&shards.join(index.to_string()), study, &plan, shard)? {
            unfinished.push(index);
        }
    }

    // The jobs read a copy, so that an edit made while they wait cannot reach only some of them.
    write_atomically(&copy, study.resolved())?;
    ARRAY.write(&home, words.array(options, &unfinished))?;
    MERGE.write(&home, words.merge(options.shards))?;
    SUBMIT.write(&home, words.submit(study, &options.sbatch, !unfinished.is_empty()))?;
    Ok(Some(Jobs { script: home.join(SUBMIT.name), unfinished }))
}

/// Visits each task's run folder while holding its lock. One at a time, as they can be many more
/// than a process may have open.
fn for_each_shard(
    shards: &Path,
    mut visit: impl FnMut(&mut RunFolder) -> Result<(), Error>,
) -> Result<(), Error> {
    for entry in fs::read_dir(shards).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.parse::<usize>().is_ok()) {
            visit(&mut RunFolder::create(&entry.path())?)?;
        }
    }
    Ok(())
}

fn is_finished(path: &Path, study: &Study, plan: &Plan, shard: Shard) -> Result<bool, Error> {
    let folder = path.exists().then(|| RunFolder::inspect(path)).transpose()?.flatten();
    let Some(folder) = folder else { return Ok(false) };
    folder.check_continues(study, plan)?;
    Ok(holds_all(&folder, study, &plan.cells, Some(shard))?
        && folder.check_same_study(study, plan).is_ok())
}
