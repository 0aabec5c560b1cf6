//! `stabilab certify`.

use itertools::Itertools;
use statrs::distribution::{Beta, ContinuousCDF};

use super::flat;
use crate::support::{Rows, Sandbox};

/// 50 of 500 rows are ill. The model finds 40 of them, and takes 30 others for ill.
fn table() -> String {
    let row = |place: usize| {
        let row = place * 211 % 500;
        let is_flagged = (10..80).contains(&row);
        let [state, said] =
            [row < 50, is_flagged].map(|is_ill| if is_ill { "ill" } else { "well" });
        let risk = if is_flagged { 0.2 } else { 0.0 } + row as f64 / 5000.0;
        format!(
            "{state},{},{risk},{row}.5,{},w{}\n",
            said.to_uppercase(),
            row + row % 20,
            place / 5
        )
    };
    format!("state,said,risk,size,guess,ward\n{}", (0..500).map(row).join(""))
}

const ILL: [&str; 6] = ["certify", "t.csv", "--target", "state", "--positive", "ill"];

fn certify(sandbox: &Sandbox, words: &[&str]) -> (String, Rows) {
    let screen = sandbox.ok(&[&ILL, words].concat()).stdout;
    (flat(&screen), sandbox.csv("out/t-certificate/certificates.csv"))
}

#[test]
fn classes_or_probabilities_get_clopper_and_pearsons_limits_at_one_joint_delta() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table());
    let upper = |wrong: f64, of: f64, delta: f64| {
        Beta::new(wrong + 1.0, of - wrong).unwrap().inverse_cdf(1.0 - delta)
    };

    for words in [&["--prediction", "said"][..], &["--prediction", "risk", "--threshold", "0.2"]] {
        let (screen, rows) = certify(&sandbox, words);
        assert!(
            screen.contains("cannot be checked") && screen.contains("the constant had"),
            "{screen}"
        );
        for (metric, bound, of_constant) in [
            ("error_rate", upper(40.0, 500.0, 0.025), 0.1),
            ("sensitivity", 1.0 - upper(10.0, 50.0, 0.0125), 0.0),
            ("specificity", 1.0 - upper(30.0, 450.0, 0.0125), 1.0),
        ] {
            let row = rows.one(&[("metric", metric)]);
            assert!((row.number("bound") - bound).abs() < 1e-4, "{row:?}");
            assert_eq!([row.number("of_constant"), row.number("joint_delta")], [of_constant, 0.05]);
        }
    }
    assert!(sandbox.read("out/t-certificate/earlier-1/certificates.csv").contains("said"));

    let (screen, rows) = certify(&sandbox, &["--prediction", "risk"]);
    assert!(
        screen.contains("from a probability of 0.5") && screen.contains("A guess does as well")
    );
    assert_eq!(rows.one(&[("metric", "sensitivity")]).number("bound"), 0.0);
}

#[test]
fn groups_and_copies_count_once() {
    let sandbox = Sandbox::new();
    let bound = |words: &[&str]| {
        let (_, rows) = certify(&sandbox, &[&["--prediction", "said"], words].concat());
        rows.one(&[("metric", "error_rate")]).number("bound")
    };
    sandbox.write("t.csv", table());
    let of_rows = bound(&[]);
    assert!(bound(&["--group", "ward"]) > of_rows);

    let copies = table().lines().skip(1).map(|line| format!("{line}\n{line}\n")).join("");
    sandbox.write("t.csv", table() + &copies);
    assert!(bound(&[]) > of_rows - 0.005 && bound(&["--group", "none"]) < of_rows - 0.01);
}

#[test]
fn rows_in_which_models_agree_are_no_copies_and_a_table_sorted_by_risk_is_not_in_time() {
    let sandbox = Sandbox::new();
    let letter = |place: usize| char::from(b'a' + (place % 26) as u8);
    let row = |row: usize| {
        let [one, other] =
            [9, 14].map(|every| letter(row * 7 + usize::from(row.is_multiple_of(every))));
        format!("{},{one},{other}\n", letter(row * 7))
    };
    sandbox.write("u.csv", format!("letter,one,other\n{}", (0..520).map(row).join("")));
    let screen =
        sandbox.ok(&["certify", "u.csv", "--target", "letter", "--prediction", "one"]).stdout;
    assert!(screen.contains("520 rows. ") && screen.contains("12 least bounds of 26"), "{screen}");

    let row =
        |row: usize| format!("{},{}\n", u8::from(row + row * 37 % 40 > 220), row as f64 / 400.0);
    sandbox.write("v.csv", format!("y,risk\n{}", (0..400).map(row).join("")));
    sandbox.ok(&["certify", "v.csv", "--target", "y", "--prediction", "risk"]);
}

/// The errors are 0.5 twice, and then 1.5 to 18.5, each in 25 rows. The bound is the 462nd smallest.
#[test]
fn amounts_get_a_bound_that_needs_no_cap() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table());
    let screen =
        sandbox.ok(&["certify", "t.csv", "--target", "size", "--prediction", "guess"]).stdout;
    assert!(flat(&screen).contains("90 % of errors within 17.5 500 16.5"), "{screen}");
    assert_eq!(sandbox.csv("out/t-certificate/certificates.csv").0.len(), 1);
}

#[test]
fn what_cannot_be_certified_is_refused_and_nothing_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table()).write("mine/certificates.csv", "my own");
    sandbox.write("gap.csv", table().replacen("WELL", "", 1));
    sandbox.write("short.csv", table().lines().take(20).join("\n"));
    sandbox.ok(&[
        "assess",
        "t.csv",
        "--target",
        "state",
        "--positive",
        "ill",
        "--learner",
        "mean",
        "--out",
        "a",
    ]);
    let before = sandbox.files(".");

    for (file, words, expected) in [
        (
            "t.csv",
            &["state", "--prediction", "ward"][..],
            "line 2: the prediction \"w0\" is none of the classes",
        ),
        ("t.csv", &["state", "--prediction", "size"], "is none of the classes"),
        ("t.csv", &["state", "--prediction", "said", "--threshold", "0.1"], "is no probability"),
        ("t.csv", &["state", "--prediction", "sayd"], "--prediction to \"said\""),
        ("t.csv", &["state", "--prediction", "state"], "are both"),
        ("t.csv", &["size", "--prediction", "said"], "is no amount"),
        ("t.csv", &["state", "--prediction", "said", "--order", "rows"], "needs independent rows"),
        ("t.csv", &["state", "--prediction", "said", "--out", "mine"], "left as it is"),
        ("t.csv", &["state", "--prediction", "said", "--out", "a"], "holds an assessment"),
        (
            "gap.csv",
            &["state", "--prediction", "said"],
            "line 2: column \"said\" has no prediction",
        ),
        ("short.csv", &["size", "--prediction", "guess"], "needs at least 29"),
    ] {
        let message = sandbox.refused(&[&["certify", file, "--target"], words].concat());
        assert!(flat(&message).contains(expected), "{message}");
    }
    assert!(before == sandbox.files("."));
}

#[test]
fn a_low_threshold_does_not_make_the_constant_easier_to_beat() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table());

    // One row in ten is ill, which is above the threshold.
    let (screen, rows) = certify(&sandbox, &["--prediction", "risk", "--threshold", "0.05"]);
    assert_eq!(rows.one(&[("metric", "error_rate")]).number("of_constant"), 0.1);
    assert!(screen.contains("does not beat the constant"), "{screen}");

    let words = "assess t.csv --target state --positive ill --features risk --threshold 0.05";
    sandbox.ok(&words.split(' ').collect_vec());
    let metrics = sandbox.csv("out/t-assessment/metrics.csv");
    let of_constant = metrics.all(&[("model", "constant"), ("metric", "error_rate")]);
    assert!((of_constant.last().unwrap().number("estimate") - 0.1).abs() < 1e-9);
}
