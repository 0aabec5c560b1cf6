//! A study that grows computes only what it lacks.

use std::sync::atomic::{AtomicUsize, Ordering};

use stabilab_engine::{Observer, RunOptions};
use stabilab_study::{Extensions, Study};

use super::{STUDY, edited, journals, stored_trials};
use crate::support::Sandbox;

#[derive(Default)]
struct Counter(AtomicUsize);

impl Observer for Counter {
    fn advance(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// Runs `study` into the folder `grown`, and counts the trials that it computes.
fn computed(sandbox: &Sandbox, study: &str) -> usize {
    let study = Study::parse(study, "study.toml".as_ref()).unwrap();
    let counter = Counter::default();
    let options = RunOptions::new(sandbox.path("grown"));
    stabilab_engine::run(&study, &Extensions::default(), &options, &counter).unwrap();
    counter.0.into_inner()
}

#[test]
fn growing_step_by_step_equals_one_run() {
    let sandbox = Sandbox::new();
    let mut study = STUDY.to_owned();
    let claim = "[[claim]]\nid = \"mine\"\nmean = \"gap_sup <= 2*chi_bar\"\n[family]";
    let steps = [
        ("trials = 60", "trials = 100", 200),
        ("trials = 100", "trials = 200", 200),
        ("m = [8, 16]", "m = [8, 12, 16]", 200),
        ("[data]", "[sweep]\n\"family.gamma\" = [0.1, 0.2]\n[data]", 600),
        ("seed = 3", "seed = 3\ndelta = 0.2", 0),
        // The swaps that measured beta gave chi_bar too.
        ("[family]", claim, 0),
    ];
    for (old, new, trials) in steps {
        study = edited(&study, &[(old, new)]);
        assert_eq!(computed(&sandbox, &study), trials, "{new}");
    }
    let modified = || {
        let time = |path: std::path::PathBuf| path.metadata().unwrap().modified().unwrap();
        journals(&sandbox, "grown", "swaps").into_iter().map(time).collect::<Vec<_>>()
    };
    let before = modified();
    study = edited(&study, &[("\"beta\"]", "\"beta\", \"rademacher\"]")]);
    assert_eq!((computed(&sandbox, &study), modified()), (1200, before));
    sandbox.run("whole", &study);
    sandbox.assert_same_bytes("whole", "grown");
}

#[test]
fn fewer_trials_delete_nothing() {
    let sandbox = Sandbox::new();
    let fewer = edited(STUDY, &[("trials = 60", "trials = 25")]);
    sandbox.run("fewer", &fewer);
    assert_eq!((computed(&sandbox, STUDY), computed(&sandbox, &fewer)), (120, 0));
    assert_eq!(sandbox.read("grown/summary.csv"), sandbox.read("fewer/summary.csv"));
    assert_eq!(stored_trials(&sandbox, "grown"), 120);
}

#[test]
fn a_new_swept_value_may_bring_other_defaults() {
    let sandbox = Sandbox::new();
    let sweeping = |kinds: &str| format!("{STUDY}[sweep]\n\"data.kind\" = [{kinds}]\n");
    assert_eq!(computed(&sandbox, &sweeping("'gaussian-classes'")), 120);
    // Its dimension, its noise and its default loss all differ.
    assert_eq!(computed(&sandbox, &sweeping("'gaussian-classes', 'sine'")), 120);
}

#[test]
fn precision_picks_the_trials_from_a_pilot_that_all_shards_share() {
    let sandbox = Sandbox::new();
    let edits = [("trials = 60", "trials = 900\nprecision = 0.0025"), ("[8, 16]", "[2, 16]")];
    let notices = sandbox.run("whole", &edited(STUDY, &edits)).stderr;
    let trials = sandbox.csv("whole/trials.csv");
    let mut capped = Vec::new();
    for m in ["2", "16"] {
        let gaps: Vec<f64> =
            trials.all(&[("m", m)]).iter().map(|row| row.number("gap_sup")).collect();
        let mean = gaps[..200].iter().sum::<f64>() / 200.0;
        let variance = gaps[..200].iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / 199.0;
        let needed = (variance / (0.0025 * mean).powi(2)).ceil() as usize;
        assert_eq!(gaps.len(), needed.clamp(200, 900), "m = {m}");
        assert_eq!(notices.contains(&format!("(m = {m}) would need")), needed > 900);
        capped.push(needed.cmp(&900).is_gt() as usize + usize::from(needed > 200));
    }
    assert_eq!(capped, [2, 1], "one cell is to meet the ceiling, and one to lie below it");
    for (shard, out) in [("0/2", "a"), ("1/2", "b")] {
        sandbox.ok(&["run", "whole.toml", "--shard", shard, "--out", out]);
    }
    sandbox.ok(&["merge", "a", "b", "--out", "merged"]);
    sandbox.assert_same_bytes("whole", "merged");
}

#[test]
fn failed_trials_are_counted_and_stored() {
    let sandbox = Sandbox::new();
    // No line through 0 is near a teacher that predicts a constant other than 0.
    let study = r#"
        m = 2
        trials = 40
        measure = ["gap_sup"]
        data = { kind = "hypercube", size = 12, dimension = 1 }
        family = { kind = "distillation", students = "linear", gamma = 0.1, learner = "mean" }
    "#;
    let notices = sandbox.run("grown", study).stderr;
    let empty = sandbox.csv("grown/trials.csv").all(&[("status", "empty-set")]).len();
    assert!((1..40).contains(&empty), "{empty}");
    assert_eq!(sandbox.csv("grown/cells.csv").one(&[]).number("empty_set"), empty as f64);
    assert!(notices.contains(&format!("{empty} of 40 trials met an empty set")), "{notices}");
    assert_eq!(computed(&sandbox, study), 0);
    let shard = sandbox.ok(&["run", "grown.toml", "--shard", "0/2", "--out", "part", "--quiet"]);
    assert!(shard.stderr.contains("met an empty set"));
}
