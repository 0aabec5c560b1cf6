//! Users' own claims, and the search for counterexamples.

mod claims;
mod rates;
mod reach;

use crate::support::{Output, Row, Sandbox};

const STUDY: &str = r#"
m = [50, 100]

[data]
kind = "gaussian-classes"
size = 500

[family]
kind = "distillation"
gamma = 0.1
learner = { kind = "ridge", lambda = 0.01 }
"#;

fn with_claims(study: &str, claims: &[(&str, &str, &str)]) -> String {
    let entry = |(id, kind, text): &(&str, &str, &str)| {
        format!("\n[[claim]]\nid = \"{id}\"\n{kind} = \"{text}\"\n")
    };
    study.to_owned() + &claims.iter().map(entry).collect::<String>()
}

/// Searches `study.toml` into a folder named after the claim.
#[track_caller]
fn search(sandbox: &Sandbox, claim: &str, more: &[&str], status: i32) -> Output {
    let words = [&["falsify", "study.toml", "--claim", claim, "--out", claim], more].concat();
    let output = sandbox.stabilab(&words);
    assert_eq!(output.status, status, "{claim}: {}{}", output.stdout, output.stderr);
    output
}

/// Runs what the search wrote, and returns the claim's first row.
fn replayed(sandbox: &Sandbox, claim: &str) -> Row {
    let out = format!("{claim}/run");
    sandbox.ok(&["run", &format!("{claim}/study.toml"), "--out", &out, "--fresh"]);
    sandbox.csv(&format!("{out}/claims.csv")).all(&[("claim", claim)]).remove(0)
}

#[track_caller]
fn assert_small_counterexample(sandbox: &Sandbox, claim: &str) {
    search(sandbox, claim, &[], 3);
    let row = replayed(sandbox, claim);
    let table = sandbox.csv(&format!("{claim}/table.csv")).0;
    assert_eq!(row.text("verdict"), "refuted");
    assert!(row.number("measured") > row.number("bound_high") + 1e-3, "{row:?}");
    let is_round = |number: &String| number.trim_matches(['-', '0', '.']).len() <= 1;
    assert!(table.len() <= 3 && table.iter().all(|row| row.0.values().all(is_round)), "{table:?}");
}

#[test]
fn false_claims_get_small_counterexamples_that_replay() {
    let claims = [
        ("contraction", "mean", "rademacher <= mu * rademacher_h"),
        ("no-beta", "mean", "chi <= diameter"),
        ("no-deviation", "tail", "gap_sup <= chi_bar + beta"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", with_claims(STUDY, &claims));
    claims.iter().for_each(|(id, ..)| assert_small_counterexample(&sandbox, id));
    sandbox.write("study.toml", STUDY.replace("distillation", "anti-distillation"));
    assert_small_counterexample(&sandbox, "anti-distillation-beta");
    search(&sandbox, "anti-distillation-beta", &["--form=corrected", "--candidates=200"], 0);
}

#[test]
fn true_claims_stand_and_are_nearly_attained() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    for claim in ["lemma4", "gap-rademacher", "gap-cv"] {
        assert!(
            search(&sandbox, claim, &["--candidates=400"], 0).stdout.contains("were not vacuous")
        );
        let row = replayed(&sandbox, claim);
        let left = row.number("measured");
        let right = row.number("bound_high");
        assert!(left > 0.01 && (0.99..1.0 + 1e-9).contains(&(left / right)), "{row:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_result_and_m_reaches_the_dozens() {
    let sandbox = Sandbox::new();
    let late = ("late", "mean", "gap_sup <= max(0, 30 - m)");
    sandbox.write("study.toml", with_claims(STUDY, &[late]));
    let outcome = |more: &[&str]| (search(&sandbox, "late", more, 3).stdout, sandbox.files("late"));
    let first = outcome(&["--threads=1", "--keep=family.gamma"]);
    assert_eq!(first, outcome(&["--threads=3", "--keep=family.gamma", "--seed=0"]));
    let study = sandbox.read("late/study.toml");
    assert!(study.contains("\nm = 30\n") && study.contains("\ngamma = 0.1\n"), "{study}");
}

#[test]
fn neither_rounding_nor_a_vacuous_bound_passes_for_a_result() {
    let claims =
        [("hair", "mean", "gap_sup <= gap_sup - 1e-8"), ("empty", "mean", "gap_sup <= 1 + beta")];
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", with_claims(STUDY, &claims));
    assert!(
        search(&sandbox, "hair", &["--candidates=20"], 0).stderr.contains("too little to count")
    );
    assert!(search(&sandbox, "empty", &["--seconds=0.01"], 0).stdout.contains("not tested"));
    assert!(!sandbox.path("empty").exists());
}

#[test]
fn a_prediction_of_zero_is_an_error_and_breaks_no_theorem() {
    // A mean label other than 0 is right on at least half of its sample. At 0 it is always wrong.
    let study = r#"
        m = 4
        loss = "zero-one"
        data = { kind = "random-labels", size = 4 }
        family = { kind = "singleton", learner = "mean" }
        claim = [{ id = "half", tail = "risk_train <= 1/2" }]
    "#;
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", study);
    assert!(
        search(&sandbox, "half", &["--candidates=100"], 3).stdout.contains("quantile 1.000000")
    );
    sandbox.write("study.toml", study.replace("\"mean\"", "\"ridge\""));
    search(&sandbox, "gap-cv", &["--candidates=200"], 0);
}

#[test]
fn every_family_can_be_searched_and_keeps_its_loss() {
    let families = [
        "kind = 'mixture', learners = ['ridge', { kind = 'knn', k = 2 }]",
        "kind = 'bagging', learner = 'mean', k = 3",
        "kind = 'bagging', learner = 'tree', bags = [[0, 1], [1]]",
        "kind = 'pcr'",
        "kind = 'fixed', class = 'stumps'",
    ];
    for family in families {
        let study =
            format!("m = 9\ndata = {{ kind = 'linear', size = 50 }}\nfamily = {{ {family} }}");
        let sandbox = Sandbox::new();
        sandbox.write("study.toml", with_claims(&study, &[("none", "mean", "gap_sup <= 0")]));
        search(&sandbox, "none", &["--candidates=16"], 3);
        assert!(sandbox.read("none/study.toml").contains("kind = \"squared\""), "{family}");
    }
}

#[test]
fn bad_requests_are_refused_and_nobody_else_s_files_are_replaced() {
    let claims = [("false", "mean", "chi <= diameter")];
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", with_claims(STUDY, &claims));
    let refusals: [(&[&str], &str); 7] = [
        (&["--claim=lemma44"], "did you mean `lemma4`"),
        (&["--claim=lemma4", "--form=corrected"], "has no form"),
        (&["--claim=lemma11"], "not about this study"),
        (&["--claim=lemma13"], "draws at random"),
        (&["--claim=false", "--keep=gamma"], "family.gamma"),
        (&["--claim=false", "--out=."], "is left as it is"),
        (&["--claim=false", "--out=study.toml/x"], "a file is in the way"),
    ];
    for (words, reason) in refusals {
        let message = sandbox.refused(&[&["falsify", "study.toml"], words].concat());
        assert!(message.contains(reason), "{message}");
    }
    assert_eq!(sandbox.files("").len(), 1);
    search(&sandbox, "false", &[], 3);
    let before =
        sandbox.write("false/table.csv", sandbox.read("false/table.csv") + "1,1,1\n").files("");
    search(&sandbox, "false", &[], 2);
    assert_eq!(before, sandbox.files(""));
}
