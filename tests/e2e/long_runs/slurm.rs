//! `slurm`, against a stand-in for `sbatch` and against a real cluster.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{STUDY, edited, manifest, stored_trials, wait_until};
use crate::support::Sandbox;

/// A folder's name with all that a shell or Slurm could act on.
const OUT: &str = "my run's $(touch hit) `touch hit` \"100%j\" *;&";

#[track_caller]
fn assert_merged_equals_whole(sandbox: &Sandbox) {
    fs::rename(sandbox.path(OUT).join("slurm"), sandbox.path("jobs")).unwrap();
    sandbox.assert_same_bytes("whole", OUT);
    assert!(sandbox.files("").keys().all(|path| !path.ends_with("hit")));
    fs::rename(sandbox.path("jobs"), sandbox.path(OUT).join("slurm")).unwrap();
}

fn install(sandbox: &Sandbox, stand_ins: &[(&str, &str)]) {
    for (name, body) in stand_ins {
        sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

fn with_stand_ins(sandbox: &Sandbox, words: &[&str]) -> Command {
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(words);
    command.env("PATH", path).env("HERE", sandbox.path(""));
    command
}

#[test]
fn what_slurm_would_refuse_or_misread_is_met_first() {
    let sandbox = Sandbox::new();
    let config = "[ \"$1\" = --clusters=small ] && echo 'MaxArraySize            = 8'";
    install(
        sandbox.write("s.toml", STUDY),
        &[("bin/sbatch", "echo called >> \"$HERE/calls\""), ("bin/scontrol", config)],
    );
    let slurm = |words: &str| {
        let words: Vec<&str> = ["slurm", "s.toml"].into_iter().chain(words.split(' ')).collect();
        let output = with_stand_ins(&sandbox, &words).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    for (words, status, expected) in [
        ("--shards 9 --out a -- -M small", 2, "use --shards 8 or fewer"),
        ("--shards 1002 --out b", 0, "1001 by default"),
        ("--shards 2 --out a --submit -- --quiet", 2, "would hide the id"),
        ("--shards 2 --out a\\b", 2, "--output=FILE"),
        ("--shards 2 --out c\\d -- --output=log", 0, ""),
        ("--shards 2 --out e --submit", 1, "no job id"),
        ("--shards 8 --at-once 3 --out f -- --clusters=small", 0, ""),
    ] {
        let (found, message) = slurm(words);
        assert!(found == status && message.contains(expected), "{words}: {message}");
    }
    assert!(!sandbox.path("a").exists() && sandbox.read("calls") == "called\n");
    assert!(sandbox.read("f/slurm/array.sbatch").contains("--array=0-7%3\n"));
}

#[test]
fn the_scripts_cover_what_is_missing_and_keep_paths_whole() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", STUDY);
    let stand_ins = [
        ("bin/sbatch", "printf '%s\\n' \"$@\" >> \"$HERE/calls\"; echo '41;cluster'"),
        // It knows the job only on its cluster, and only without the user's filter.
        (
            "bin/squeue",
            "echo 'CLUSTER: cluster'; [ \"$1${SQUEUE_STATES-}\" = --clusters=cluster ] && cat \"$HERE/queue\"",
        ),
    ];
    install(&sandbox, &stand_ins);
    let slurm = ["slurm", "whole.toml", "--shards", "4", "--out", OUT];
    let submit = || {
        let mut command = with_stand_ins(&sandbox, &slurm);
        command.args(["--submit", "--", "--comment=it's $HOME"]);
        command.env("SQUEUE_STATES", "RUNNING").output().unwrap().status.code()
    };
    let job = |name: &str, task: &str| {
        let mut shell = Command::new("sh");
        shell.arg(sandbox.path(OUT).join("slurm").join(name)).current_dir(sandbox.path(""));
        shell.env("SLURM_ARRAY_TASK_ID", task).output().unwrap().status.code()
    };
    let array = || sandbox.read(&format!("{OUT}/slurm/array.sbatch"));

    assert_eq!(submit(), Some(0));
    let calls = sandbox.read("calls");
    assert_eq!(calls.matches("\n--comment=it's $HOME\n").count(), 2, "{calls}");
    assert!(
        calls.ends_with("--clusters=cluster\n--dependency=afterany:41\nmerge.sbatch\n"),
        "{calls}"
    );
    assert!(array().contains("--array=0-3\n"));
    sandbox.write("queue", "41_0\n");
    assert_eq!((submit(), sandbox.read("calls")), (Some(2), calls));
    sandbox.write("queue", "");
    assert_eq!(submit(), Some(0));
    fs::remove_file(sandbox.path(OUT).join("slurm/job-ids")).unwrap();

    assert_eq!((job("array.sbatch", "1"), job("merge.sbatch", "")), (Some(0), Some(1)));
    sandbox.ok(&slurm);
    assert!(array().contains("--array=0,2-3\n"));
    ["3", "0", "2"].iter().for_each(|task| assert_eq!(job("array.sbatch", task), Some(0)));
    assert!(sandbox.ok(&slurm).stdout.contains("0 of 4 shards"));
    assert_eq!(job("merge.sbatch", ""), Some(0));
    assert_merged_equals_whole(&sandbox);
    assert!(sandbox.ok(&slurm).stdout.contains("nothing to submit"));
    assert!(sandbox.ok(&[&slurm[..], &["--trials", "62"]].concat()).stdout.contains("4 of 4"));

    sandbox.refused(&[&slurm[..], &["--", "--array=1"]].concat());
    sandbox.write("whole.toml", edited(STUDY, &[("seed = 3", "seed = 4")]));
    assert!(sandbox.refused(&slurm).contains("seed (3 → 4)"));
    assert!(sandbox.ok(&[&slurm[..], &["--fresh"]].concat()).stdout.contains("4 of 4"));
}

#[test]
fn a_job_inherits_no_limit_of_the_shell_that_submits_it() {
    let sandbox = Sandbox::new();
    let sbatch = "env >> \"$HERE/inherited\"; echo 41";
    install(sandbox.write("s.toml", STUDY), &[("bin/sbatch", sbatch)]);
    let limits = ["STABILAB_MEMORY_GB", "SLURM_MEM_PER_NODE", "SLURM_CPUS_PER_TASK"];

    let words = ["slurm", "s.toml", "--shards", "2", "--out", "s", "--submit"];
    let mut slurm = with_stand_ins(&sandbox, &words);
    assert!(slurm.envs(limits.map(|name| (name, "4000"))).output().unwrap().status.success());

    let inherited = sandbox.read("inherited");
    assert!(inherited.contains("HERE=") && !limits.iter().any(|name| inherited.contains(name)));
    for script in ["s/slurm/array.sbatch", "s/slurm/merge.sbatch"] {
        let script = sandbox.read(script);
        assert!(script.contains("#SBATCH --propagate=NONE\n") && !script.contains("--threads"));
    }
}

#[test]
#[ignore = "skipped: it needs a Slurm cluster, which .ci/slurm starts"]
fn a_real_array_with_a_killed_task_ends_at_the_single_run() {
    const TRIALS: usize = 60_000;
    let sandbox = Sandbox::new();
    let edits = [("trials = 60", &*format!("trials = {TRIALS}")), ("[8, 16]", "16")];
    sandbox.run("whole", &edited(STUDY, &edits));
    let submit = || sandbox.ok(&["slurm", "whole.toml", "--shards", "3", "--out", OUT, "--submit"]);
    let ids = || sandbox.read(&format!("{OUT}/slurm/job-ids")).trim().to_owned();
    let drain = |out: &str| {
        let ids = sandbox.read(&format!("{out}/slurm/job-ids"));
        wait_until(|| {
            std::thread::sleep(std::time::Duration::from_millis(300));
            let listed = Command::new("squeue").args(["--noheader", "--jobs", ids.trim()]).output();
            listed.unwrap().stdout.is_empty()
        })
    };

    let (odd, log) = (r"back\slash %j", format!("--output={}", sandbox.path("odd.log").display()));
    let small = ["slurm", "whole.toml", "--trials=4", "--shards=2", "--at-once=1", "--out", odd];
    sandbox.ok(&[&small[..], &["--submit", "--", &log]].concat());
    assert!(
        sandbox
            .refused(&["slurm", "whole.toml", "--shards=1002", "--out", "large"])
            .contains("is 1001")
    );
    drain(odd);
    assert_eq!(manifest(&sandbox, odd)["status"], "complete");

    submit();
    let mut again = sandbox.command(&["slurm", "whole.toml", "--shards", "3", "--out", OUT]);
    assert_eq!(again.env("SQUEUE_STATES", "FAILED").output().unwrap().status.code(), Some(2));
    let victim = format!("{OUT}/slurm/shards/1");
    wait_until(|| stored_trials(&sandbox, &victim) > 0);
    let task = format!("{}_1", ids().split(',').next().unwrap());
    assert!(
        Command::new("scancel")
            .args(["--full", "--signal=KILL", &task])
            .status()
            .unwrap()
            .success()
    );
    drain(OUT);
    let kept = stored_trials(&sandbox, &victim);
    assert!((1..TRIALS / 3).contains(&kept), "the task was to die midway, and has {kept} trials");
    assert_eq!(manifest(&sandbox, OUT)["status"], "partial");
    let merge_log = format!("{OUT}/slurm/logs/merge-{}.log", ids().split(',').nth(1).unwrap());
    assert!(sandbox.read(&merge_log).contains("unfinished shards: 1/3."));

    assert!(submit().stdout.contains("Submitted 1 of 3 shards"));
    drain(OUT);
    assert_merged_equals_whole(&sandbox);
}
