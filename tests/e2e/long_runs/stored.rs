//! Every release opens, reports and extends the runs in `tests/stored`. Never regenerate one.

use super::{edit_manifest, journals, stored_trials};
use crate::support::{Rows, Sandbox, repository};

fn with_a_copy_of_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in sandbox.files(repository("tests/stored/format-1").to_str().unwrap()) {
        sandbox.write(&format!("old/{}", path.display()), bytes);
    }
    sandbox
}

/// Each expected row is there, with its numbers equal up to what another CPU may round otherwise.
#[track_caller]
fn assert_has(found: &Rows, expected: &Rows, keys: &[&str], numbers: &[&str]) {
    assert!(!expected.0.is_empty());
    for row in &expected.0 {
        let twin = found.one(&keys.iter().map(|key| (*key, row.text(key))).collect::<Vec<_>>());
        for column in numbers.iter().filter(|column| row.text(column) != twin.text(column)) {
            assert!((row.number(column) - twin.number(column)).abs() < 1e-9, "{column} of {row:?}");
        }
    }
}

#[test]
fn a_run_of_format_1_is_reported_replayed_and_extended() {
    let sandbox = with_a_copy_of_format_1();
    let [summary, claims, witnesses] =
        ["summary", "claims", "witnesses"].map(|name| sandbox.csv(&format!("old/{name}.csv")));
    let texts = || -> Vec<String> {
        let paths = journals(&sandbox, "old", "gap");
        paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
    };
    let before = texts();
    std::fs::remove_file(sandbox.path("old/summary.csv")).unwrap();
    sandbox.ok(&["report", "old"]);
    let numbers = ["estimate", "ci_low", "ci_high", "upper", "trials"];
    assert_has(
        &sandbox.csv("old/summary.csv"),
        &summary,
        &["cell", "quantity", "partial"],
        &numbers,
    );
    assert_has(&sandbox.csv("old/claims.csv"), &claims, &["cell", "claim", "form"], &["measured"]);
    sandbox.ok(&["replay", "old", "--witness", witnesses.0[0].text("witness")]);

    for out in ["old", "new"] {
        sandbox.ok(&["run", "old/study.toml", "--trials", "20", "--out", out]);
    }
    assert_eq!((before.len(), stored_trials(&sandbox, "old")), (2, 40));
    assert!(texts().iter().zip(&before).all(|(now, then)| now.starts_with(then)));
    let [old, new] = ["old", "new"].map(|out| sandbox.csv(&format!("{out}/trials.csv")));
    let measured = ["gap_sup", "risk_erm", "chi_bar", "beta", "rademacher"];
    assert_has(&old, &new, &["cell", "trial"], &measured);
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let sandbox = with_a_copy_of_format_1();
    edit_manifest(&sandbox, "old", "format", 99.into());
    let before = sandbox.files("old");
    let run = ["run", "old/study.toml", "--out", "old", "--fresh"];
    for words in [&run[..], &["report", "old"], &["merge", "old", "--out", "new"]] {
        let message = sandbox.refused(words);
        assert!(message.contains("format 99") && message.contains("upgrade"), "{message}");
    }
    assert!(before == sandbox.files("old"));
}
