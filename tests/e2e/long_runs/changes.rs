//! Trials of two studies never meet in one folder.

use super::{STUDY, edit_manifest, edited};
use crate::support::Sandbox;

/// Runs `study` into `kept`, which must refuse it for this reason and stay as it is.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, study: &str, reason: &str) {
    let before = sandbox.files("kept");
    let message = sandbox.write("new.toml", study).refused(&["run", "new.toml", "--out", "kept"]);
    assert!(message.contains(reason), "{message}");
    assert!(before == sandbox.files("kept"));
}

#[test]
fn a_changed_setting_is_named_and_fresh_starts_over() {
    let sandbox = Sandbox::new();
    sandbox.run("kept", STUDY);
    let changes = [
        ("seed = 3", "seed = 4", "changed: seed (3 → 4)."),
        ("lambda = 1", "lambda = 2", "family.learner.lambda (1 → 2)"),
        ("gamma = 0.1", "gamma = \"0.8/m\"", "family.gamma (0.1 → 0.8/m)"),
        ("swaps = 4", "swaps = 5", "swaps (4 → 5)"),
        ("size = 200", "size = 201", "changed: data.size (200 → 201)."),
        ("seed = 3", "seed = 3\nloss = \"ramp\"", "loss (absolute → ramp)"),
    ];
    for (old, new, reason) in changes {
        let study = edited(STUDY, &[(old, new)]);
        assert_refused(&sandbox, &study, reason);
        assert_refused(&sandbox, &edited(&study, &[("[8, 16]", "32")]), reason);
        assert_refused(&sandbox, &format!("{study}[sweep]\nsigmas = [4, 8]"), reason);
    }
    sandbox.run("kept", &edited(STUDY, &[("gamma = 0.1", "gamma = \"1/10\" # the same")]));
    sandbox.run("other", &edited(STUDY, &[("seed = 3", "seed = 4")]));
    sandbox.write("kept/notes.txt", "mine").write("other/notes.txt", "mine");
    sandbox.ok(&["run", "other.toml", "--out", "kept", "--fresh"]);
    sandbox.assert_same_bytes("other", "kept");
    edit_manifest(&sandbox, "kept", "numerics", 0.into());
    assert_refused(&sandbox, &sandbox.read("other.toml"), "the version of the numerics");
}

#[test]
fn a_data_file_is_known_by_its_content() {
    let table = |last: f64| format!("x,y\n0.5,1\n-0.25,-1\n0.75,1\n{last},-1\n");
    let data = "kind = \"gaussian-classes\"\nsize = 200";
    let study = edited(STUDY, &[(data, "path = \"a.csv\"\ntarget = \"y\"")]);
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", table(0.1)).write("b.csv", table(0.2)).write("copy.csv", table(0.1));
    sandbox.run("kept", &study);
    sandbox.run("kept", &study.replace("a.csv", "copy.csv"));
    assert_refused(&sandbox, &study.replace("a.csv", "b.csv"), "the data's content");
    let swept = format!("{study}[sweep]\n\"data.path\" = [\"a.csv\", \"b.csv\"]");
    sandbox.run("kept", &swept);
    assert_refused(sandbox.write("b.csv", table(0.3)), &swept, "the data's content");
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY).write("kept/summary.csv", "mine");
    assert_refused(&sandbox, STUDY, "not a run folder");
    let before = sandbox.write("kept/manifest.json", r#"{"format": 1}"#).files("kept");
    sandbox.refused(&["run", "study.toml", "--out", "kept", "--fresh"]);
    sandbox.refused(&["slurm", "study.toml", "--shards", "2", "--out", "kept", "--fresh"]);
    sandbox.refused(&["report", "kept"]);
    assert_eq!(before, sandbox.files("kept"));
}
