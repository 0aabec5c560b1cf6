//! However a run ends, the same command finishes it with the same bytes.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rand::RngExt;
use stabilab_engine::{Observer, RunOptions};
use stabilab_sampler::{Purpose, stream};
use stabilab_study::{Extensions, Study};

use super::{STUDY, edited, journals, manifest, stored_trials, wait_until};
use crate::support::{Sandbox, signal};

fn start(sandbox: &Sandbox, out: &str, more: &[&str]) -> Child {
    let mut command = sandbox.command(&["run", "whole.toml", "--out", out]);
    command.args(more).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn kills_at_random_moments_end_at_the_same_bytes() {
    let sandbox = Sandbox::new();
    let began = Instant::now();
    sandbox.run("whole", &edited(STUDY, &[("trials = 60", "trials = 1500")]));
    let duration = began.elapsed();
    let mut random = stream(1, Purpose::Verify, 0, 0);
    // Each folder takes five kills, so that the recovery from one is killed in turn.
    let mut kills = 0;
    let mut folders = 0;
    while kills < 20 {
        let out = format!("killed-{folders}");
        for _ in 0..5 {
            let mut child = start(&sandbox, &out, &["--threads", ["1", "3"][kills % 2]]);
            std::thread::sleep(duration.mul_f64(random.random::<f64>().powi(2)));
            child.kill().unwrap();
            let status = child.wait().unwrap();
            assert!(status.code().is_none_or(|code| code == 0), "{status}");
            kills += usize::from(status.code().is_none());
        }
        sandbox.ok(&["run", "whole.toml", "--out", &out]);
        sandbox.assert_same_bytes("whole", &out);
        folders += 1;
    }
}

#[test]
fn a_signal_leaves_partial_results_and_a_second_run_is_kept_out() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", STUDY);
    for name in ["INT", "TERM"] {
        let mut child = start(&sandbox, name, &["--trials", "50000", "--threads", "1"]);
        wait_until(|| stored_trials(&sandbox, name) > 0);
        // Held still, so that it cannot end meanwhile.
        signal(&child, "STOP");
        let intruders = [&["run", "whole.toml", "--out", name, "--fresh"][..], &["report", name]];
        let refusals = intruders.map(|words| sandbox.stabilab(words));
        signal(&child, name);
        signal(&child, "CONT");
        assert_eq!(child.wait().unwrap().code(), Some(1));
        for refusal in refusals {
            assert!(refusal.status == 2 && refusal.stderr.contains("another run is using"));
        }
        assert_eq!(manifest(&sandbox, name)["status"], "partial");
        let summary = sandbox.csv(&format!("{name}/summary.csv"));
        let gap = summary.one(&[("m", "8"), ("quantity", "gap_sup"), ("partial", "TRUE")]);
        assert_eq!(gap.number("trials"), stored_trials(&sandbox, name) as f64);
        sandbox.ok(&["run", "whole.toml", "--out", name]);
        assert_eq!(sandbox.read(&format!("{name}/trials.csv")), sandbox.read("whole/trials.csv"));
    }
}

#[test]
fn a_trial_reaches_the_disk_even_if_no_other_ever_ends() {
    struct Stalling<'a>(&'a Sandbox);
    impl Observer for Stalling<'_> {
        fn advance(&self) {
            wait_until(|| stored_trials(self.0, "slow") > 0);
        }
    }
    let sandbox = Sandbox::new();
    let study = Study::parse(STUDY, "study.toml".as_ref()).unwrap();
    let options = RunOptions::new(sandbox.path("slow"));
    stabilab_engine::run(&study, &Extensions::default(), &options, &Stalling(&sandbox)).unwrap();
    assert_eq!(stored_trials(&sandbox, "slow"), 120);
}

#[test]
fn torn_and_damaged_lines_are_computed_again() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", STUDY);
    sandbox.run("torn", STUDY);
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() - 12),
        // A power cut can leave a block of zeros.
        |bytes| bytes[300..900].fill(0),
        |bytes| bytes.truncate(7),
        // Another digit, which still reads as a number.
        |bytes| {
            let point = bytes.iter().rposition(|&byte| byte == b'.').unwrap();
            bytes[point + 1] ^= 1;
        },
    ];
    let paths = [journals(&sandbox, "torn", "gap"), journals(&sandbox, "torn", "swaps")].concat();
    assert_eq!(paths.len(), damages.len());
    for (path, damage) in paths.iter().zip(damages) {
        let mut bytes = fs::read(path).unwrap();
        damage(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
    fs::write(paths[0].with_file_name("witnesses.json"), "{\"basis\":").unwrap();
    fs::write(paths[0].with_file_name("cell.json.unfinished"), "{").unwrap();
    sandbox.write("torn/store.unfinished/plan.json", "{}").write("torn/study.toml.unfinished", "");
    assert!(sandbox.run("torn", STUDY).stderr.contains("cut short or damaged"));
    sandbox.assert_same_bytes("whole", "torn");
}

#[test]
fn a_full_disk_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", &edited(STUDY, &[("trials = 60", "trials = 400")]));
    // With a limit on the size of files, a write fails part of the way, as on a full disk.
    let mut failed_at = std::collections::BTreeSet::new();
    for blocks in [0, 1, 8, 40, 72, 120] {
        let script =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run whole.toml --out full");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_stabilab")]).current_dir(sandbox.path(""));
        let before = stored_trials(&sandbox, "full");
        let output = shell.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{blocks} blocks: {message}");
        assert!(message.contains("the same command then carries on"), "{message}");
        assert!(stored_trials(&sandbox, "full") >= before);
        failed_at.insert(message.split("cannot write").nth(1).unwrap().to_owned());
    }
    assert!(failed_at.len() >= 3 && stored_trials(&sandbox, "full") > 0, "{failed_at:?}");
    sandbox.ok(&["run", "whole.toml", "--out", "full"]);
    sandbox.assert_same_bytes("whole", "full");
}
