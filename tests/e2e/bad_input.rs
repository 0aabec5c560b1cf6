//! Study files as people write them, and mistakes that are named at their line.

use crate::support::Sandbox;

const STUDY: &str = r#"name = "s"
trials = 4
m = [6, 10]
delta = 0.05
measure = ["gap_sup"]

[data]
kind = "gaussian-classes"
size = 50

[family]
kind = "bagging"
k = 4
p = "ceil(m/2)"
cap = 2.0
learner = { kind = "kernel-ridge", lambda = 1.0 }
"#;

#[test]
fn each_mistake_is_shown_at_its_line_with_a_fix_and_costs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("s", STUDY);
    let before = sandbox.files("s");
    let bagging = &STUDY[STUDY.find("kind = \"bagging\"").unwrap()..];
    let mistakes = [
        ("trials = 4", "trails = 4", 2, "did you mean `trials`"),
        ("trials = 4", "trials = 0", 2, "from 1 to"),
        ("trials = 4", "trials = 2.5", 2, "whole number"),
        ("[6, 10]", "[6, 1e9]", 3, "from 1 to 10000000"),
        ("[6, 10]", "[6, 6]", 3, "once"),
        ("0.05", "1", 4, "above 0 and below 1"),
        ("0.05", "nan", 4, "finite"),
        ("gap_sup", "gap", 5, "did you mean `gap_"),
        ("measure = [\"gap_sup\"]", "verify = [\"lemma11\"]", 5, "not about this family"),
        ("measure = [\"gap_sup\"]", "mode = \"exhaustive\"", 5, "use a smaller m"),
        ("size = 50", "seed = 50", 9, "top of the file"),
        ("size = 50", "size = 1e8", 9, "limit"),
        ("\"bagging\"", "\"baging\"", 12, "did you mean `bagging`"),
        ("\"ceil(m/2)\"", "8", 14, "p = 8 cannot be drawn from m = 6"),
        ("\"ceil(m/2)\"", "\"m/4\"", 14, "1.5 at m = 6"),
        ("\"ceil(m/2)\"", "\"ceil(n/2)\"", 14, "`n` has no value"),
        ("\"ceil(m/2)\"", "\"ceil(m/2\"", 14, "expected `)`"),
        ("\"ceil(m/2)\"", "ceil(m/2)", 14, "quotes"),
        ("cap = 2.0", "cap\u{a0}= 2.0", 15, "not an ordinary one"),
        ("2.0", "0.5", 15, "at least 1"),
        ("2.0", "[1, 2]", 15, "[sweep]"),
        ("lambda = 1.0", "lambda = \"ln(m - 6)\"", 16, "no finite value at m = 6"),
        ("lambda = 1.0", "lamda = 1.0", 16, "did you mean `lambda`"),
        ("1.0 }", "1.0 }\n[sweep]\n\"family.cpa\" = [1, 2]", 18, "did you mean `cap`"),
        ("1.0 }", "1.0 }\n[sweep]\n\"family.cap\" = [1, 0.5]", 18, "at least 1"),
        (
            "1.0 }",
            "1.0 }\n[[claim]]\nid = \"a\"\nmean = \"gap_sup <= betta\"",
            19,
            "did you mean `beta`",
        ),
        (bagging, "kind = \"pcr\"\ncomponents = 9", 13, "at most 8"),
    ];
    for (right, wrong, line, advice) in mistakes {
        let message = sandbox
            .write("bad.toml", STUDY.replace(right, wrong))
            .refused(&["run", "bad.toml", "--out", "s", "--fresh"]);
        assert!(
            message.contains(&format!("bad.toml:{line}")) && message.contains(advice),
            "{wrong}: {message}"
        );
    }
    assert_eq!(sandbox.files("s"), before);
}

#[test]
fn other_spellings_are_the_same_study() {
    let sandbox = Sandbox::new();
    sandbox.run("plain", STUDY);
    let respelled = (STUDY
        .replace("trials = 4", "trials = 4e0")
        .replace("k = 4", "k = 4.0")
        .replace("2.0", "2"))
    .replace("gaussian-classes", "Gaussian_Classes")
    .replace("kernel-ridge", "KERNEL RIDGE");
    let utf16: Vec<u8> =
        format!("\u{feff}{STUDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("windows", format!("\u{feff}{}", respelled.replace('\n', "\r\n")).into_bytes()),
        ("wide", utf16),
    ] {
        sandbox.write("s.toml", bytes).ok(&["run", "s.toml", "--out", name]);
        assert_eq!(sandbox.read(&format!("{name}/trials.csv")), sandbox.read("plain/trials.csv"));
    }
}

#[test]
fn a_bad_table_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.toml",
        "m = 2\ndata = { path = 't.csv', target = 'y', weight = 'w' }\nfamily = 'linear-span'",
    );
    assert!(sandbox.refused(&["run", "s.toml"]).contains("t.csv"));
    for (row, advice) in [("oops,1,1", "line 4"), ("inf,1,1", "line 4"), ("3,1,-1", "weight")] {
        sandbox.write("t.csv", format!("x,y,w\n1.5,0,1\n2.5,1,1\n{row}\n4.5,0,1\n5.5,1,1\n"));
        let message = sandbox.refused(&["run", "s.toml"]);
        assert!(message.contains("t.csv") && message.contains(advice), "{message}");
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_name_cannot_lead_out_of_the_output_folder_and_a_huge_sweep_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in/s.toml", STUDY.replace("\"s\"", "\"../in\"")).ok(&["run", "in/s.toml"]);
    assert!(sandbox.path("out/-in/summary.csv").exists() && sandbox.files("in").len() == 1);
    let values: Vec<u32> = (1..=100).collect();
    sandbox.write(
        "s.toml",
        format!("{STUDY}[sweep]\nseed = {values:?}\nswaps = {values:?}\nsigmas = {values:?}"),
    );
    assert!(sandbox.refused(&["run", "s.toml"]).contains("the limit is 10000"));
}
