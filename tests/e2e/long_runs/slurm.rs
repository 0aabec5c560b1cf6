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

#[test]
fn the_scripts_cover_what_is_missing_and_keep_paths_whole() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", STUDY);
    let stand_ins = [
        ("bin/sbatch", "printf '%s\\n' \"$@\" >> \"$HERE/calls\"; echo '41;cluster'"),
        ("bin/squeue", "cat \"$HERE/queue\""),
    ];
    for (name, body) in stand_ins {
        sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let slurm = ["slurm", "whole.toml", "--shards", "4", "--out", OUT];
    let submit = || {
        let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = sandbox.command(&slurm);
        command.args(["--submit", "--", "--comment=it's $HOME"]);
        command.env("PATH", path).env("HERE", sandbox.path("")).output().unwrap().status.code()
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
    assert!(calls.ends_with("--dependency=afterany:41\nmerge.sbatch\n"), "{calls}");
    assert!(array().contains("--array=0-3\n"));
    sandbox.write("queue", "41_0\n");
    assert_eq!((submit(), sandbox.read("calls")), (Some(2), calls));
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

    // A backslash changes how Slurm reads the path of a log.
    let odd = r"back\slash %j";
    sandbox.ok(&["slurm", "whole.toml", "--trials=4", "--shards=1", "--out", odd, "--submit"]);
    drain(odd);
    assert_eq!(manifest(&sandbox, odd)["status"], "complete");

    submit();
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
