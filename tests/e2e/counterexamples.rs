//! The shipped counterexamples, and the claims that need a simulation of their own.

use crate::support::{Rows, Sandbox};

/// Runs a shipped study, in which each of `claims` must fail as printed and not as corrected.
fn refutes(example: &str, claims: &[&str]) -> (Sandbox, Rows) {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.toml",
        sandbox.ok(&["init", "--example", &format!("counterexample-{example}")]).stdout,
    );
    assert_eq!(sandbox.stabilab(&["run", "s.toml", "--out", "s", "--check"]).status, 3);
    let rows = sandbox.csv("s/claims.csv");
    let refuted = rows.all(&[("verdict", "refuted")]);
    assert!(
        refuted
            .iter()
            .all(|row| row.text("form") == "printed" && claims.contains(&row.text("claim"))),
        "{refuted:?}"
    );
    for claim in claims {
        assert!(
            refuted
                .iter()
                .any(|row| row.text("claim") == *claim && row.text("guarantee") == "none"),
            "{claim} stands"
        );
        assert!(!rows.all(&[("claim", claim), ("form", "corrected")]).is_empty());
    }
    (sandbox, rows)
}

#[test]
fn anti_distillation() {
    let (_, rows) = refutes("anti-distillation", &["anti-distillation-beta", "anti-distillation"]);
    for (form, bound) in [("printed", 0.250), ("corrected", 0.565)] {
        assert!(
            (rows.one(&[("claim", "anti-distillation"), ("form", form)]).number("bound_high")
                - bound)
                .abs()
                < 5e-4
        );
    }
}

#[test]
fn bagging() {
    let (sandbox, _) = refutes("bagging", &["bagging-count", "bagging-beta"]);
    // With the mean as the learner, each seed's witness reaches its proof.
    for row in sandbox.csv("s/extras/bagging-beta.csv").0 {
        assert!((row.number("seed_beta") - row.number("seed_beta_upper")).abs() < 1e-12);
    }
}

#[test]
fn theorem_6() {
    let printed = refutes("thm6", &["thm6"]).1.one(&[("claim", "thm6"), ("form", "printed")]);
    assert!(printed.number("measured") == 1.0 && printed.number("bound_high") <= 0.503);
    assert!(printed.text("note").contains("n = 50, epsilon = 0.5"));
}

#[test]
fn weak_stability() {
    let (sandbox, rows) = refutes("weak-stability", &["weak-stability"]);
    assert!(
        rows.one(&[("claim", "weak-stability"), ("form", "printed")]).number("bound_high") < 0.6
    );
    // Bin(1001, 1/2) is 500 or 501 with probability 0.0504.
    let at_zero = sandbox.csv("s/extras/weak-stability-curve.csv").one(&[("beta", "0")]);
    assert!((at_zero.number("delta0_upper") - 0.0504).abs() < 4.0 * (0.05f64 / 2000.0).sqrt());
    assert!(at_zero.number("delta0_lower") <= at_zero.number("delta0_upper"));
}

#[test]
fn proposition_18() {
    let (_, rows) = refutes("prop18", &["prop18"]);
    for (form, right) in [("printed", -0.0473), ("corrected", 0.1816)] {
        let row = rows.one(&[("claim", "prop18"), ("form", form)]);
        assert!(
            (row.number("bound_low")..row.number("bound_high")).contains(&right)
                && (row.number("measured") - 0.0551).abs() < 0.006
        );
    }
}

#[test]
fn lemma_8() {
    refutes("lemma8", &["lemma8"]);
}

#[test]
fn simulated_claims_are_checked_on_request_and_stand_on_an_ordinary_family() {
    let sandbox = Sandbox::new();
    let study = "m = 40\ntrials = 400\nswaps = 4\nsigmas = 4\nmeasure = ['gap_sup']\nsearch = false\n\
                 data = { kind = 'spiked', size = 200, dimension = 2, eigengap = 20 }\nfamily = { kind = 'pcr', radius = 0.5 }\n";
    sandbox.run("plain", study);
    let claims = [
        "lemma13",
        "lemma15",
        "lemma9",
        "lemma16",
        "pcr-projection",
        "weak-stability-thm10",
        "thm6",
    ];
    sandbox.run("s", &format!("verify = {claims:?}\nparameters.lemma13.signs = 32\n{study}"));
    let rows = sandbox.csv("s/claims.csv");
    assert!(rows.all(&[("verdict", "refuted")]).is_empty());
    for claim in claims {
        assert!(sandbox.csv("plain/claims.csv").all(&[("claim", claim)]).is_empty());
        let expected = if claim.contains("thm") { "vacuous" } else { "holds" };
        assert_eq!(
            rows.all(&[("claim", claim)]).last().unwrap().text("verdict"),
            expected,
            "{:?}",
            rows.all(&[("claim", claim)])
        );
        assert_eq!(sandbox.csv(&format!("s/extras/{claim}.csv")).0.len(), 400);
    }
    sandbox.write("s/extras/notes.txt", "mine").run("s", study);
    assert_eq!(sandbox.files("s/extras").len(), 1, "stale results go, and a user's file stays");
}

#[test]
fn symmetrisation_has_the_binomial_probabilities() {
    let sandbox = Sandbox::new();
    let study = "m = 40\ntrials = 400\nmeasure = []\nverify = ['lemma14']\ndata = { kind = 'random-labels', size = 400 }\n\
                 family = { kind = 'fixed', class = 'constant' }";
    sandbox.run("s", study);
    let row = sandbox.csv("s/claims.csv").one(&[("claim", "lemma14")]);
    // The losses are fair coins, so the sides are P[Bin(40, ½) ≤ 13] and 2·P[Bin(80, ½) ≥ 44].
    assert!((row.number("measured") - 0.0192).abs() < 4.0 * (0.0192f64 / 400.0).sqrt(), "{row:?}");
    assert!((row.number("bound_low")..row.number("bound_high")).contains(&0.434), "{row:?}");
    assert_eq!(row.text("verdict"), "holds");
}

#[test]
fn students_that_are_not_closed_void_the_claims_and_empty_sets_are_counted() {
    let sandbox = Sandbox::new();
    let study = |gamma: f64, teacher: &str| {
        format!(
            "m = 12\ntrials = 30\nswaps = 2\nsigmas = 2\ndata = {{ kind = 'linear', size = 30, dimension = 2 }}\n\
             family = {{ kind = 'distillation', students = 'linear', gamma = {gamma}, learner = {teacher} }}"
        )
    };
    let verdict = |name: &str| {
        sandbox.csv(&format!("{name}/claims.csv")).one(&[("claim", "distillation-beta")])
    };
    sandbox.run("closed", &study(0.3, "{ kind = 'ridge', lambda = 1 }"));
    assert_eq!(verdict("closed").text("verdict"), "holds");
    sandbox.run("open", &study(1.0, "{ kind = 'kernel-ridge' }"));
    assert!(
        verdict("open").text("verdict") == "not-applicable"
            && verdict("open").text("note").contains("sensitivity")
    );
    let output = sandbox.run("empty", &study(0.4, "{ kind = 'tree', max_depth = 1 }"));
    let trials = sandbox.csv("empty/trials.csv");
    let cell = sandbox.csv("empty/cells.csv").one(&[]);
    let empty = trials.all(&[("status", "empty-set")]).len();
    assert!(
        empty > 0
            && cell.number("empty_set") == empty as f64
            && output
                .stderr
                .contains(&format!("{empty} of {} trials met an empty set", trials.0.len()))
    );
    let scored = 30 - trials.all(&[("gap_sup", "")]).len();
    assert!((1..30).contains(&scored));
    assert_eq!(
        sandbox.csv("empty/summary.csv").one(&[("quantity", "gap_sup")]).number("trials"),
        scored as f64
    );
}
