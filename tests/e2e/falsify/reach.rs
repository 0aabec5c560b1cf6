//! How far the search reaches: other families, large samples and generated populations.

use super::{STUDY, replayed, search, with_claims};
use crate::support::Sandbox;

const WITHOUT_BETA: &str = "gap_sup <= chi_bar + sqrt(ln(1/delta)/(2*m))";

fn sandbox_of(family: Option<&str>, claims: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let (data, _) = STUDY.split_once("[family]").unwrap();
    let study = family.map_or(STUDY.to_owned(), |family| format!("{data}[family]\n{family}\n"));
    sandbox.write("study.toml", with_claims(&study, claims));
    sandbox
}

#[test]
fn slips_in_theorem_7_are_found_in_other_families() {
    let claims = [
        ("no-log", "tail", "gap_sup <= min(2*rademacher, chi_bar) + (1 + 2*beta*m)*sqrt(1/(2*m))"),
        (
            "one-r",
            "tail",
            "gap_sup <= min(rademacher, chi_bar) + (1 + 2*beta*m)*sqrt(ln(1/delta)/(2*m))",
        ),
        ("equal", "mean", "E[gap_sup] == chi_bar"),
        ("loo", "mean", "E[risk_loo] <= E[risk_erm] + 0.1"),
    ];
    let sandbox = sandbox_of(None, &claims);
    for (claim, ..) in claims {
        search(&sandbox, claim, &["--any-family"], 3);
        let row = replayed(&sandbox, claim);
        assert_eq!([row.text("verdict"), row.text("evidence")], ["refuted", "exact"], "{claim}");
    }
}

#[test]
fn theorems_survive_every_family() {
    let sandbox = sandbox_of(None, &[("variance", "mean", "Var[gap_sup] <= swap_variance")]);
    for claim in ["efron-stein", "variance", "gap-cv"] {
        let shown = search(&sandbox, claim, &["--any-family", "--candidates", "320"], 0).stdout;
        assert!(shown.contains("were sampled") && !shown.contains("not tested"), "{shown}");
    }
}

#[test]
fn kinds_that_do_not_go_with_a_claim_or_a_loss_are_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", sandbox.ok(&["init", "--example", "literature"]).stdout);
    search(&sandbox, "leave-one-out", &["--candidates", "64"], 0);
    let loss = "loss = { kind = 'formula', formula = 'max(0, 1 - u*y)/2', mu = 0.5 }";
    sandbox.write(
        "study.toml",
        with_claims(&format!("{loss}{STUDY}"), &[("bayes", "mean", "bayes_risk <= risk_best")]),
    );
    search(&sandbox, "bayes", &["--any-family", "--candidates", "1000"], 0);
}

#[test]
fn a_fast_rate_fails_only_at_hundreds_of_points() {
    let claim = [("fast", "tail", "gap_sup <= 5*ln(2/delta)/m")];
    let sandbox = sandbox_of(Some("kind = 'fixed'\nclass = 'constant'"), &claim);
    search(&sandbox, "fast", &[], 3);
    let row = replayed(&sandbox, "fast");
    assert_eq!([row.text("verdict"), row.text("evidence")], ["refuted", "exact"]);
    // By Hoeffding's inequality, the claim is true up to m = 50·ln²(2/δ)/ln(1/δ), which is above 138.
    assert!(row.number("m") > 138.0, "{row:?}");
}

#[test]
fn a_sampled_find_is_confirmed_with_a_fresh_seed_on_any_threads() {
    // On six rows or fewer the claim does not apply, so only a generator can refute it.
    let sandbox = sandbox_of(Some("kind = 'switching'"), &[("wide", "tail", WITHOUT_BETA)]);
    sandbox.write("study.toml", sandbox.read("study.toml") + "given = 'rows > 6'");
    let [first, second] = ["1", "2"].map(|threads| {
        assert!(search(&sandbox, "wide", &["--threads", threads], 3).stdout.contains("fresh seed"));
        sandbox.read("wide/study.toml")
    });
    assert_eq!(first, second);
    let row = replayed(&sandbox, "wide");
    assert_eq!([row.text("verdict"), row.text("evidence")], ["refuted", "distribution-free"]);
}

#[test]
fn a_table_of_sets_replays_and_only_the_searchs_own_files_are_replaced() {
    let family = "kind = 'finite'\npath = 'h.csv'\nsets = 'given.csv'";
    let sandbox = Sandbox::new();
    let study = format!("m = 1\ndata = {{ path = 'd.csv', target = 'y' }}\n[family]\n{family}\n");
    sandbox
        .write("d.csv", "x,y\n0,1\n1,-1\n")
        .write("h.csv", "1\n1\n")
        .write("given.csv", "1,0,1\n0,1,1\n");
    sandbox.write("study.toml", with_claims(&study, &[("none", "mean", "E[gap_sup] >= 0")]));
    // Only a set that is chosen to fit badly can have a negative mean gap.
    search(&sandbox, "none", &[], 3);
    assert_eq!(replayed(&sandbox, "none").text("verdict"), "refuted");

    let sets = sandbox.read("none/sets.csv");
    sandbox.write("none/sets.csv", format!("{sets}\n"));
    assert!(search(&sandbox, "none", &[], 2).stderr.contains("was edited"));
    sandbox.write("none/sets.csv", &sets);
    sandbox.write("study.toml", with_claims(STUDY, &[("none", "mean", "E[gap_sup] <= 0")]));
    search(&sandbox, "none", &[], 3);
    assert!(!sandbox.path("none/sets.csv").exists());

    sandbox.write("none/hypotheses.csv", "mine");
    search(&sandbox, "none", &[], 3);
    assert!(search(&sandbox, "none", &["--any-family"], 2).stderr.contains("hypotheses.csv"));
    assert_eq!(sandbox.read("none/hypotheses.csv"), "mine");
}
