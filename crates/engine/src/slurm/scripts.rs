//! The text of the job scripts.

use std::path::Path;

use stabilab_settings::shell_word;
use stabilab_study::{Error, Study};

use super::cluster::{CLUSTER, JOB_IDS};
use super::options::SlurmOptions;

fn path_word(path: &Path) -> Result<String, Error> {
    path.to_str().map(shell_word).ok_or_else(|| {
        Error::Input(format!(
            "{} is not UTF-8, which a job script needs; rename it",
            path.display()
        ))
    })
}

/// The paths that the scripts name, each as a shell word.
pub(super) struct Words {
    program: String,
    out: String,
    home: String,
    /// The folder of the logs, as the start of a pattern and not yet as a word.
    logs: String,
}

/// What limits the shell that submits. A job has an allocation of its own, so it must not inherit these.
const OWN_LIMITS: &str = "STABILAB_MEMORY_GB SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE";

impl Words {
    pub(super) fn new(options: &SlurmOptions, out: &Path, home: &Path) -> Result<Self, Error> {
        let logs = home.join("logs").to_string_lossy().replace('%', "%%");
        // Slurm reads a log's whole path as a pattern, and has no way to escape these.
        if logs.contains(['\\', '\n']) && options.sbatch_value("-o", "--output").is_none() {
            return Err(Error::Input(format!(
                "Slurm cannot name a log in {}, as that has a backslash or a line break; choose another --out, or add `-- --output=FILE`",
                home.display()
            )));
        }

        Ok(Self {
            program: path_word(&options.program)?,
            out: path_word(out)?,
            home: path_word(home)?,
            logs,
        })
    }

    /// `exec` lets Slurm's SIGTERM reach the run, which then stores what it has.
    pub(super) fn array(&self, options: &SlurmOptions, unfinished: &[usize]) -> String {
        let Self { program, home, .. } = self;
        let count = options.shards;
        let at_once = options.at_once.map_or(String::new(), |most| format!("%{most}"));
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let ranges: Vec<String> = unfinished.chunk_by(|a, b| a + 1 == *b).map(range).collect();
        let tasks = if ranges.is_empty() { format!("0-{}", count - 1) } else { ranges.join(",") };
        format!(
            r#"#!/bin/sh
#SBATCH --array={tasks}{at_once}
#SBATCH --propagate=NONE
set -eu
cd {home}
exec {program} run study.toml \
    --shard "$SLURM_ARRAY_TASK_ID/{count}" --out "shards/$SLURM_ARRAY_TASK_ID"
"#
        )
    }

    pub(super) fn merge(&self, count: usize) -> String {
        let Self { program, out, home, .. } = self;
        let last = count - 1;
        format!(
            r#"#!/bin/sh
#SBATCH --propagate=NONE
set -eu
cd {home}
exec {program} merge \
    $(seq -f shards/%.0f 0 {last}) --out {out}
"#
        )
    }

    /// `sbatch --parsable` prints `id` or `id;cluster`.
    pub(super) fn submit(&self, study: &Study, options: &[String], with_array: bool) -> String {
        let options: String = options.iter().map(|word| format!(" {}", shell_word(word))).collect();
        let sbatch = |log: &str| {
            let name = shell_word(&format!("--job-name={}", study.folder_name()));
            let log = shell_word(&format!("--output={}/{log}.log", self.logs));
            format!("sbatch --parsable --open-mode=append {name} {log}{options}")
        };
        let mut script = format!(
            r#"#!/bin/sh
set -eu
cd {}
mkdir -p logs
unset {OWN_LIMITS}
ids=
record() {{
    id=${{1%%;*}}
    case $id in '' | *[!0-9]*) echo "sbatch printed no job id, so nothing more is submitted" >&2; exit 1 ;; esac
    case $1 in *\;*) cluster=${{1#*;}} ;; *) cluster= ;; esac
    ids=${{ids:+$ids,}}$id
    echo "$cluster" > {CLUSTER}
    echo "$ids" > {JOB_IDS}
}}
"#,
            self.home
        );
        let mut after = "";
        if with_array {
            script += &format!("job=$({} array.sbatch)\nrecord \"$job\"\n", sbatch("shard-%a-%A"));
            script +=
                "# However the tasks end, the merge reports what there is and names the rest.\n";
            after = r#" ${cluster:+"--clusters=$cluster"} --dependency="afterany:$id""#;
        }
        script
            + &format!(
                "job=$({}{after} merge.sbatch)\nrecord \"$job\"\necho \"$ids\"\n",
                sbatch("merge-%j")
            )
    }
}
