//! What is asked of Slurm before anything is submitted.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use stabilab_study::Error;

use crate::Observer;

/// The ids of the last submission, as `squeue --jobs` takes them.
pub(super) const JOB_IDS: &str = "job-ids";
/// The cluster that took them, if `sbatch` named one.
pub(super) const CLUSTER: &str = "job-cluster";
/// Slurm's default for MaxArraySize.
const USUAL_ARRAY_SIZE: usize = 1001;

/// What a command prints about a cluster; nothing if it cannot be run.
fn ask(program: &str, cluster: Option<&str>, words: &[&str]) -> String {
    let mut command = Command::new(program);
    // A user's own filters, such as SQUEUE_STATES, would hide jobs.
    let filters = env::vars_os()
        .map(|(name, _)| name)
        .filter(|name| name.to_string_lossy().starts_with("SQUEUE_"));
    filters.for_each(|name| _ = command.env_remove(name));
    command.args(cluster.map(|name| format!("--clusters={name}"))).args(words).stdin(Stdio::null());
    command
        .output()
        .map_or(String::new(), |output| String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(super) fn refuse_while_queued(home: &Path) -> Result<(), Error> {
    let [ids, cluster] =
        [JOB_IDS, CLUSTER].map(|name| fs::read_to_string(home.join(name)).unwrap_or_default());
    let ids = ids.trim();
    let cluster = Some(cluster.trim()).filter(|name| !name.is_empty());
    if ids.is_empty() {
        return Ok(());
    }

    // It fails for jobs that it has forgotten. Should it fail otherwise, the locks still hold.
    let listed =
        ask("squeue", cluster, &["--all", "--noheader", "--format=%i", &format!("--jobs={ids}")]);

    // A cluster's name is printed even without a header.
    if listed
        .lines()
        .any(|line| line.trim_start().starts_with(|first: char| first.is_ascii_digit()))
    {
        let at = cluster.map_or(String::new(), |name| format!("--clusters={name} "));
        return Err(Error::Input(format!(
            "the jobs of {} are still queued or running; wait for them, or `scancel {at}{ids}`",
            home.display()
        )));
    }
    Ok(())
}

/// Task numbers must stay below MaxArraySize.
pub(super) fn check_array_size(
    shards: usize,
    cluster: Option<&str>,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let config = ask("scontrol", cluster, &["show", "config"]);
    let stated = config.lines().find_map(|line| {
        line.strip_prefix("MaxArraySize")?.trim_start_matches([' ', '=']).trim().parse().ok()
    });

    match stated {
        Some(most) if shards > most => {
            let fix = if most == 0 { "it takes no job arrays, so submit each `run --shard` yourself".into() } else { format!("use --shards {most} or fewer") };
            return Err(Error::Input(format!("the cluster's MaxArraySize is {most}; {fix}")));
        }
        None if shards > USUAL_ARRAY_SIZE => observer.warning(&format!(
            "Slurm refuses more shards than its MaxArraySize, which is {USUAL_ARRAY_SIZE} by default and cannot be asked from here."
        )),
        _ => {}
    }
    Ok(())
}
