//! What happens to a folder that is not empty.

use std::fs::File;

use super::{FEATURES, assess, flat, table};
use crate::support::Sandbox;

const PRICE: [&str; 6] = ["--target", "price", "--learner", "mean", "--out", "o"];

fn refusal(sandbox: &Sandbox, words: &[&str]) -> String {
    let before = sandbox.files(".");
    let message = flat(&sandbox.refused(words));
    assert!(before == sandbox.files("."), "{message}");
    message
}

#[test]
fn only_an_unedited_assessment_of_the_same_table_and_target_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table()).write("u.csv", table().replace("low", "cheap"));
    assess(&sandbox, &[&PRICE[..], &["--learner", "ridge"]].concat());
    assess(sandbox.write("o/notes.txt", "mine"), &PRICE);
    assert!(
        !sandbox.read("o/metrics.csv").contains("ridge") && sandbox.read("o/notes.txt") == "mine"
    );
    assert!(!sandbox.path("o/figures/mape-2.svg").exists());

    let again = [&FEATURES[..], &PRICE].concat();
    let other_target = [&FEATURES[..], &["--target", "class", "--out", "o"]].concat();
    assert!(refusal(&sandbox, &other_target).contains("another target"));
    assert!(
        refusal(&sandbox, &[&["assess", "u.csv"], &again[2..]].concat()).contains("another table")
    );
    for file in ["o/rows.csv", "o/figures/scores.svg", "o/report.html"] {
        let unedited = sandbox.read(file);
        assert!(
            refusal(sandbox.write(file, format!("{unedited}a note")), &again)
                .contains("was edited")
        );
        sandbox.write(file, unedited);
    }
}

#[test]
fn the_assessment_of_an_earlier_version_of_the_file_or_the_program_is_kept() {
    let sandbox = Sandbox::new();
    assess(sandbox.write("t.csv", table()), &PRICE);
    let first = sandbox.read("o/metrics.csv");
    assess(sandbox.write("t.csv", table() + "0.5,0.5,700,low,s1\n"), &PRICE);
    assert!(
        sandbox.read("o/earlier-1/metrics.csv") == first && sandbox.read("o/metrics.csv") != first
    );

    std::fs::remove_file(sandbox.path("o/assessment.json")).unwrap();
    let noted = sandbox.read("o/rows.csv") + "a note";
    assess(sandbox.write("o/rows.csv", &noted), &PRICE);
    assert!(
        sandbox.read("o/earlier-2/rows.csv") == noted
            && sandbox.path("o/earlier-2/figures/scores.png").exists()
    );
}

#[test]
fn a_folder_in_use_or_with_a_file_in_the_way_is_refused_before_any_fit() {
    let sandbox = Sandbox::new();
    let words = [&FEATURES[..], &PRICE].concat();
    for file in
        ["o/predictions.csv", "o/figures/scores.png", "o/figures/mape-1.csv", "o/report.html"]
    {
        sandbox.write("t.csv", table()).write(file, "mine");
        assert!(refusal(&sandbox, &words).contains("left as it is"));
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    let lock = File::create(sandbox.path("o/.lock")).unwrap();
    lock.lock().unwrap();
    assert!(refusal(&sandbox, &words).contains("is using"));
}

/// Slow enough to be stopped midway.
fn long_table() -> String {
    let row = |row: usize| {
        format!("{},{}.5,{}\n", row * 37 % 101, row * 53 % 89, row * 37 % 101 + row * 7 % 31)
    };
    format!("a,b,y\n{}", (0..1500).map(row).collect::<String>())
}

#[cfg(unix)]
#[test]
fn a_stopped_or_killed_assessment_carries_on_to_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", long_table());
    let words = |out| {
        [
            "assess",
            "t.csv",
            "--target",
            "y",
            "--learner",
            "ridge",
            "--learner",
            "bagged-tree",
            "--out",
            out,
        ]
    };
    let stored_bytes = || {
        let journals =
            std::fs::read_dir(sandbox.path("o/unfinished")).into_iter().flatten().flatten();
        journals.map(|file| file.metadata().unwrap().len()).sum::<u64>()
    };

    // The first model's 201 fits take 2.4 MB.
    for (name, bytes) in [("INT", 2_600_000), ("KILL", 2_900_000)] {
        let mut child =
            sandbox.command(&words("o")).stderr(std::process::Stdio::null()).spawn().unwrap();
        while stored_bytes() < bytes && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        crate::support::signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), (name == "INT").then_some(1));
        assert!(!sandbox.path("o/metrics.csv").exists());
    }

    let plan = |more: &[&str]| sandbox.ok(&[&words("o")[..], &["--plan"], more].concat()).stdout;
    assert!(plan(&[]).contains("that are stored"));
    assert!(plan(&["--seed", "1"]).starts_with("fits    402\n"));
    assert!(plan(&["--ignore", "b"]).starts_with("fits    402\n"));

    assert!(sandbox.ok(&words("o")).stderr.contains("Going on from"));
    sandbox.ok(&words("whole"));
    assert!(sandbox.files("o") == sandbox.files("whole") && !sandbox.path("o/unfinished").exists());
}

#[test]
fn a_plan_stores_nothing_and_an_assessment_too_large_for_memory_is_refused_first() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", long_table());
    let words = ["assess", "t.csv", "--target", "y", "--learner", "kernel-ridge", "--out", "o"];
    assert!(
        sandbox
            .ok(&[&words[..5], &["ridge", "--out", "o", "--plan"]].concat())
            .stdout
            .contains("memory")
    );

    let output = sandbox.command(&words).env("STABILAB_MEMORY_GB", "0.03").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && message.contains("the assessment needs"),
        "{message}"
    );
    assert!(!sandbox.path("o").exists());
}
