//! Large studies under a limit on memory: they run, or are refused at once, and never abort.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use itertools::Itertools;
use stabilab_engine::{Observer, RunOptions};
use stabilab_study::{Extensions, Study};

use crate::support::{Sandbox, signal};

const RIDGE: &str = "family = { kind = 'singleton', learner = 'ridge' }";
const TINY: &str = "data = { kind = 'linear', size = 200, dimension = 3 }";

/// Starts `run` on a study, with 600 MB of addresses.
fn start(sandbox: &Sandbox, study: &str, flags: &[&str]) -> Child {
    sandbox.write("s.toml", study);
    let script = "ulimit -v 600000; exec \"$0\" run s.toml --out s --fresh \"$@\"";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_stabilab")]).args(flags);
    command.current_dir(sandbox.path("")).stdout(Stdio::null()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// Its exit status and standard error.
fn confined(sandbox: &Sandbox, study: &str, flags: &[&str]) -> (Option<i32>, String) {
    let output = start(sandbox, study, flags).wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn memory_follows_the_rank_and_the_cell_in_hand() {
    let sandbox = Sandbox::new();
    let wide = "data = { kind = 'linear', size = 12, dimension = 10000 }";
    let seeds = format!("sweep.seed = {:?}", (0..20).collect_vec());
    let large = "data = { kind = 'hypercube', size = 2000, dimension = 1200 }";
    // Held at once, each would take 750 MB or more.
    for lines in [
        ["m = 8", TINY, "family = { kind = 'bagging', learner = 'mean', k = 10000, cap = 2 }"],
        ["m = 8", wide, "family = { kind = 'fixed' }"],
        ["m = 8", wide, "family = { kind = 'linear-span' }"],
        ["m = 8", wide, "family = { kind = 'pcr', components = 2 }"],
        ["m = 10001", wide, RIDGE],
        [&format!("m = 8\n{seeds}"), large, "family = { kind = 'singleton', learner = 'mean' }"],
    ] {
        let study = format!("trials = 1\nmeasure = ['gap_sup']\n{}", lines.join("\n"));
        let (status, said) = confined(&sandbox, &study, &["--threads", "1"]);
        assert_eq!(status, Some(0), "{study}\n{said}");
    }
}

#[test]
fn what_cannot_fit_is_refused_with_what_to_change() {
    let sandbox = Sandbox::new();
    let rows = "data = { kind = 'linear', size = 5000, dimension = 2 }";
    let bags = "kind = 'bagging', learner = 'mean'";
    sandbox.write("sparse.svm", "1 20000:1\n-1 1:1\n".repeat(1000));
    for (lines, threads, fix) in [
        (format!("m = 8\ndata = {{ kind = 'linear', size = 1e7 }}\n{RIDGE}"), "1", "lower `size`"),
        (
            format!("m = 8\ndata = {{ path = 'sparse.svm', target = 1 }}\n{RIDGE}"),
            "1",
            "fewer columns",
        ),
        (format!("m = 1e6\n{TINY}\nfamily = {{ {bags}, k = 500 }}"), "1", "smaller bags"),
        (format!("m = 8\n{rows}\nfamily = {{ {bags}, k = 20000 }}"), "1", "fewer bags (`k`)"),
        (format!("m = 8\n{rows}\nfamily = {{ {bags}, k = 3000 }}"), "4", "ask for 1 at most"),
    ] {
        let (status, said) = confined(&sandbox, &lines, &["--threads", threads]);
        assert!(
            status == Some(2) && said.contains("`ulimit` leaves") && said.contains(fix),
            "{said}"
        );
        assert!(!sandbox.path("s").exists());
    }
}

#[test]
fn trials_that_are_only_asked_for_take_no_memory_and_ctrl_c_is_answered() {
    let sandbox = Sandbox::new();
    let mut child =
        start(&sandbox, &format!("m = 20\ntrials = 1e8\n{TINY}\n{RIDGE}"), &["--threads", "1"]);
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.next().unwrap().contains("Lower `trials`"));
    let has_trials = || {
        sandbox.path("s/store").read_dir().is_ok_and(|mut cells| {
            cells.any(|cell| {
                cell.unwrap().path().join("gap.csv").metadata().is_ok_and(|file| file.len() > 1000)
            })
        })
    };
    while !has_trials() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    signal(&child, "INT");
    assert!(said.join("\n").contains("A second Ctrl-C ends it"));
    assert_eq!(child.wait().unwrap().code(), Some(1));
    let cell = sandbox.csv("s/cells.csv").one(&[]);
    assert!(cell.number("trials") == 1e8 && cell.number("done") > 0.0);
}

#[test]
fn a_cell_stops_at_the_trials_that_can_be_summed_up_and_goes_on_elsewhere() {
    let sandbox = Sandbox::new();
    let study =
        format!("m = 5\ntrials = 20000\nmeasure = ['gap_sup']\nsearch = false\n{TINY}\n{RIDGE}");
    sandbox.run("whole", &study);
    // The program itself takes 25 MB.
    let mut command = sandbox.command(&["run", "whole.toml", "--out", "cut", "--threads", "1"]);
    let output = command.env("STABILAB_MEMORY_GB", "0.0255").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let done = sandbox.csv("cut/cells.csv").one(&[]).number("done");
    assert!(
        output.status.code() == Some(1) && said.contains(&format!("stops at {done} trials")),
        "{said}"
    );
    assert!(0.0 < done && done < 20000.0);
    sandbox.ok(&["run", "whole.toml", "--out", "cut"]);
    sandbox.assert_same_bytes("whole", "cut");
}

#[test]
fn a_shard_that_stops_for_memory_does_not_report_success() {
    let sandbox = Sandbox::new();
    let study = format!("m = 5\ntrials = 20000\nmeasure = ['gap_sup']\n{TINY}\n{RIDGE}");
    sandbox.write("s.toml", study);
    for (gigabytes, status) in [("0.0255", 1), ("1", 0)] {
        let mut command = sandbox.command(&["run", "s.toml", "--out", "s", "--shard", "1/2"]);
        let output = command.env("STABILAB_MEMORY_GB", gigabytes).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        assert_eq!(said.contains("for want of memory"), status == 1, "{said}");
    }
}

#[test]
fn a_stated_memory_that_is_no_number_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("small", &format!("m = 5\ntrials = 4\nmeasure = ['gap_sup']\n{TINY}\n{RIDGE}"));
    for (stated, status) in [("8G", 2), ("0", 2), ("NaN", 2), ("8", 0), ("", 0)] {
        let mut command = sandbox.command(&["run", "small.toml", "--out", "again"]);
        let output = command.env("STABILAB_MEMORY_GB", stated).output().unwrap();
        let is_named = String::from_utf8(output.stderr).unwrap().contains("STABILAB_MEMORY_GB");
        assert_eq!((output.status.code(), is_named), (Some(status), status == 2), "{stated}");
    }
}

#[test]
fn progress_moves_within_a_trial() {
    struct Watcher(Mutex<Vec<f64>>, RunOptions);
    impl Observer for Watcher {
        fn under_way(&self, trials: f64) {
            self.0.lock().unwrap().push(trials);
            self.1.stop.fetch_or(trials > 0.0, Ordering::Relaxed);
        }
    }
    let text = format!("m = 20\ntrials = 1e5\nswaps = 30000\nmeasure = ['beta']\n{TINY}\n{RIDGE}");
    let sandbox = Sandbox::new();
    let study = Study::parse(&text, "s.toml".as_ref()).unwrap();
    let mut watcher = Watcher(Mutex::default(), RunOptions::new(sandbox.path("s")));
    watcher.1.threads = Some(1);
    stabilab_engine::run(&study, &Extensions::default(), &watcher.1, &watcher).unwrap();
    let seen = watcher.0.lock().unwrap();
    assert!(
        seen.iter().any(|&share| share > 0.0) && seen.iter().all(|&share| share < 1.0),
        "{seen:?}"
    );
}

#[test]
fn a_plan_counts_what_is_left_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let study =
        "m = [10, 20]\ntrials = 100\nswaps = 4\nsearch = false\nmeasure = ['gap_sup', 'chi_bar']";
    sandbox.write("s.toml", [study, TINY, RIDGE].join("\n"));
    let plan = |flags: &[&str]| {
        sandbox.ok(&[&["run", "s.toml", "--out", "s", "--plan"], flags].concat()).stdout
    };
    // Each of 200 trials fits its sample and four neighbours.
    let whole = plan(&[]);
    for line in
        ["cells   2\n", "trials  200\n", "fits    about 1000\n", "time    ", "memory  about "]
    {
        assert!(whole.contains(line), "{whole}");
    }
    assert!(plan(&["--shard", "1/4"]).contains("trials  50\n") && !sandbox.path("s").exists());
    sandbox.ok(&["run", "s.toml", "--out", "s", "--trials", "30"]);
    let before = sandbox.files("s");
    assert!(plan(&[]).contains("trials  140, besides 60 that are stored"));
    assert!(plan(&["--fresh"]).contains("trials  200\n") && sandbox.files("s") == before);
}
