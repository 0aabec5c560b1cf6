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
    for file in ["o/figures/scores.png", "o/figures/mape-1.csv", "o/report.html"] {
        sandbox.write("t.csv", table()).write(file, "mine");
        assert!(refusal(&sandbox, &words).contains("left as it is"));
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    let lock = File::create(sandbox.path("o/.lock")).unwrap();
    lock.lock().unwrap();
    assert!(refusal(&sandbox, &words).contains("is using"));
}
