//! `--shard` and `merge`.

use std::fs;

use super::{STUDY, edit_manifest, edited, manifest};
use crate::support::Sandbox;

/// Runs `study` into `whole`, and its shards into `0`, `1` and so on.
fn sharded(sandbox: &Sandbox, study: &str, count: usize) {
    sandbox.run("whole", study);
    for index in 0..count {
        let shard = format!("{index}/{count}");
        let out = index.to_string();
        sandbox.ok(&["run", "whole.toml", "--shard", &shard, "--out", &out, "--threads", "3"]);
    }
}

#[test]
fn shards_merge_into_the_single_run() {
    let sandbox = Sandbox::new();
    sharded(&sandbox, STUDY, 3);
    sandbox.ok(&["run", "whole.toml", "--shard", "2/3", "--out", "again"]);
    let notices = sandbox.ok(&["merge", "2", "0", "again", "1", "./0", "--out", "merged"]).stderr;
    assert_eq!(notices.matches("repeats a shard").count(), 2, "{notices}");
    sandbox.assert_same_bytes("whole", "merged");

    let partial = sandbox.stabilab(&["merge", "1", "absent", "--out", "later"]);
    assert!(partial.status == 1 && partial.stderr.contains("shards: 0/3, 2/3."));
    assert_eq!(manifest(&sandbox, "later")["status"], "partial");
    sandbox.ok(&["merge", "2", "0", "--out", "later"]);
    sandbox.assert_same_bytes("whole", "later");

    sandbox.write("other.toml", edited(STUDY, &[("seed = 3", "seed = 4")]));
    sandbox.ok(&["run", "other.toml", "--shard", "1/3", "--out", "other"]);
    assert!(
        sandbox.refused(&["merge", "0", "other", "2", "--out", "no"]).contains("different studies")
    );
    assert!(!sandbox.path("no").exists());
    assert!(sandbox.refused(&["merge", "other", "--out", "merged"]).contains("seed (3 → 4)"));
    assert!(
        sandbox.refused(&["merge", "0", "1", "--out", "1"]).contains("both a shard and the output")
    );

    assert!(!notices.contains("kinds of CPU"));
    edit_manifest(&sandbox, "1", "cpu_kinds", ["riscv64"].as_slice().into());
    assert!(
        sandbox.ok(&["merge", "0", "1", "2", "--out", "mixed"]).stderr.contains("kinds of CPU")
    );
}

#[test]
fn an_exhaustive_study_merges_even_where_its_data_is_not() {
    let study = r#"
        mode = "exhaustive"
        m = 3
        measure = ["gap_sup", "beta"]
        data = { path = "table.csv", target = "y" }
        family = { kind = "singleton", learner = "ridge" }
    "#;
    let sandbox = Sandbox::new();
    let table = "x,y\n0.5,1\n-0.25,-1\n0.75,-1\n";
    sharded(sandbox.write("table.csv", table), study, 2);
    let merge = ["merge", "0", "1", "--out", "merged"];
    sandbox.write("table.csv", table.replace("0.75", "0.7"));
    assert!(sandbox.refused(&merge).contains("the data has changed"));
    fs::remove_file(sandbox.path("table.csv")).unwrap();
    let output = sandbox.stabilab(&merge);
    assert!(output.status == 1 && output.stderr.contains("The trials are merged"));
    assert_eq!(sandbox.read("merged/trials.csv"), sandbox.read("whole/trials.csv"));
    sandbox.write("table.csv", table).ok(&["run", "whole.toml", "--out", "merged"]);
    sandbox.assert_same_bytes("whole", "merged");
}
