//! What is said of the numbers must be true as a reader would take it.

use itertools::Itertools;

use crate::support::{Row, Sandbox, repository};

/// Runs a study of `tests/faults` into the folder `out`, and returns its screen on one line.
fn run_fault(sandbox: &Sandbox, name: &str) -> String {
    let study = repository(&format!("tests/faults/{name}.toml"));
    let shown = sandbox.ok(&["run", study.to_str().unwrap(), "--out", "out"]).stdout;
    shown.split_whitespace().join(" ")
}

fn claim(sandbox: &Sandbox, id: &str) -> Row {
    sandbox.csv("out/claims.csv").one(&[("claim", id)])
}

/// One fixed hypothesis whose loss is a fair coin, so that m·Ψ is a centred binomial.
const COIN: &str = "measure = ['gap_sup']
data = { kind = 'random-labels', size = 2, dimension = 1 }
family = { kind = 'fixed', class = 'constant', value = 1 }\n";

fn with_claims(study: &str, claims: &[(&str, &str)]) -> String {
    let mut tables = claims.iter().map(|(id, claim)| format!("[[claim]]\nid = '{id}'\n{claim}\n"));
    format!("{study}{}", tables.join(""))
}

#[test]
fn a_guarantee_is_about_each_samples_own_training_risk() {
    let sandbox = Sandbox::new();
    let shown = run_fault(&sandbox, "proves");
    let row = claim(&sandbox, "bagging-direct");
    let constant = sandbox.csv("out/cells.csv").one(&[]).number("constant_risk");
    let trials = sandbox.csv("out/trials.csv").0;
    let beats = |trial: &&Row| trial.number("risk_train") + row.number("bound_high") < constant;
    let count = trials.iter().filter(beats).count();

    assert!(0 < count && count < 400);
    let [low, share, high] =
        ["_low", "", "_high"].map(|end| row.number(&format!("informative_share{end}")));
    assert!((share - count as f64 / 400.0).abs() < 1e-12 && low < share && share < high);
    let page = sandbox.read("out/report.html");
    for text in [&shown, &page] {
        assert!(text.contains(&format!("{count} of 400 samples")) && text.contains("typically"));
        assert!(!text.contains("risk ≤") && !text.contains("risk of at most"));
    }
    assert!(page.contains("at most its own training risk plus 0.0477"));
}

#[test]
fn one_constant_serves_every_size_and_a_wrong_rate_leads() {
    let sandbox = Sandbox::new();
    let shown = run_fault(&sandbox, "free-constant");
    assert!(shown.contains("One claim has the wrong rate"), "{shown}");
    assert!(shown.contains("fast-rate has the wrong rate") && shown.contains("set by m = 6400"));
    assert!(shown.contains("lower, a lower bound,") && !shown.contains("not refuted"), "{shown}");
    for row in sandbox.csv("out/claims.csv").all(&[("form", "user")]) {
        let fields = ["verdict", "guarantee", "bound_high"].map(|column| row.text(column));
        assert_eq!(fields, ["fitted", "none", ""]);
    }

    let fits = sandbox.csv("out/free_constants.csv");
    let expected =
        [("fast-rate", "least", 0.5), ("slow-rate", "least", 0.0), ("lower", "greatest", 0.0)];
    for (id, direction, exponent) in expected {
        let fit = fits.one(&[("claim", id), ("direction", direction)]);
        assert!(fit.number("exponent_low") < exponent && exponent < fit.number("exponent_high"));
        assert!(fit.number("exponent_high") - fit.number("exponent_low") < 0.1, "{fit:?}");
        assert_eq!(fit.text("trend") == "wrong-rate", exponent > 0.0);
        let own = sandbox.csv("out/claims.csv").all(&[("claim", id)]);
        let each = own.iter().map(|row| row.number(&format!("{direction}_c")));
        let safest = each.reduce(if direction == "least" { f64::max } else { f64::min });
        assert_eq!(Some(fit.number("c")), safest);
    }
}

#[test]
fn a_rate_is_called_wrong_only_if_the_constant_moves_against_the_claim() {
    // The variance of Ψ is exactly 1/(4m).
    let claims = [
        ("right", "mean = 'Var[gap_sup] <= C/m'"),
        ("too-fast", "mean = 'Var[gap_sup] <= C/m^2'"),
        ("too-slow", "mean = 'Var[gap_sup] <= C'"),
        ("lower-too-slow", "mean = 'Var[gap_sup] >= C/sqrt(m)'"),
        ("levels-off", "mean = 'Var[gap_sup] <= C*(1/m + 100/m^2)'"),
        ("never", "mean = 'Var[gap_sup] >= 1 + C'"),
    ];
    let sandbox = Sandbox::new();
    sandbox.run(
        "out",
        &with_claims(&format!("mode = 'exhaustive'\nm = [4, 1000, 2000]\n{COIN}"), &claims),
    );
    let fits = sandbox.csv("out/free_constants.csv");
    for (id, c, exponent, trend) in [
        ("right", 0.25, Some(0.0), "steady"),
        ("too-fast", 500.0, Some(1.0), "wrong-rate"),
        ("too-slow", 1.0 / 16.0, Some(-1.0), "loose"),
        ("lower-too-slow", 0.25 / 2000f64.sqrt(), Some(-0.5), "wrong-rate"),
        ("levels-off", 0.25 / 1.05, None, "drifts"),
    ] {
        let fit = fits.one(&[("claim", id), ("trend", trend)]);
        assert!((fit.number("c") / c - 1.0).abs() < 1e-5, "{fit:?}");
        assert!(exponent.is_none_or(|exponent| (fit.number("exponent") - exponent).abs() < 1e-5));
    }
    assert!(fits.all(&[("claim", "never")]).is_empty());
    assert_eq!(
        sandbox.csv("out/claims.csv").all(&[("claim", "never"), ("verdict", "refuted")]).len(),
        3
    );
}

#[test]
fn the_mean_of_a_stable_gap_has_mcdiarmids_limit() {
    let claims = [
        ("plain", "mean = 'gap_sup <= 0.002'"),
        ("bracketed", "mean = 'E[2*gap_sup] <= 0.004'"),
        ("false", "mean = 'gap_sup >= 0.002'"),
    ];
    // The margin is √(ln(1/α)/(2·200·100000)), below 0.001, where the range alone leaves 0.05.
    let sandbox = Sandbox::new();
    sandbox.run("out", &with_claims(&format!("m = 100000\ntrials = 200\n{COIN}"), &claims));
    for (id, verdict) in [("plain", "holds"), ("bracketed", "holds"), ("false", "refuted")] {
        let row = claim(&sandbox, id);
        assert_eq!([row.text("verdict"), row.text("evidence")], [verdict, "distribution-free"]);
    }
}

#[test]
fn no_mean_stands_for_a_variable() {
    let sandbox = Sandbox::new();
    run_fault(&sandbox, "mean-inside");
    let share = sandbox.csv("out/extras/loo-curve.csv").one(&[("change", "0.2")]).number("share");
    let row = claim(&sandbox, "rarely-moves");
    assert!(row.text("verdict") == "refuted" && (row.number("measured") - share).abs() < 1e-12);
    assert_eq!(claim(&sandbox, "chi-mean").text("verdict"), "holds");

    let study = "m = 10\ntrials = 50\nmeasure = ['gap_sup']
        data = { kind = 'gaussian-classes', size = 64 }\nfamily = { kind = 'singleton', learner = 'mean' }\n";
    for (formula, fix) in [
        ("E[loo_change^2]", "P[loo_change > t]"),
        ("P[loo_change > gap_sup]", "mean_loo_change"),
        ("Var[chi_bar]", "mean_chi_bar"),
        ("P[beta_mean > 0.1]", "mean_beta_mean"),
        ("E[gap_sup*beta_pointwise]", "mean_beta_pointwise"),
        ("E[beta]", "outside the brackets"),
    ] {
        let text = with_claims(study, &[("a", &format!("mean = '{formula} <= 1'"))]);
        let message = sandbox.write("bad.toml", text).refused(&["run", "bad.toml"]);
        assert!(message.contains(fix), "{message}");
    }
    sandbox
        .run("beside", &with_claims(study, &[("a", "mean = 'P[gap_sup > chi_bar + 0.9] <= 0.5'")]));
}

#[test]
fn the_tail_of_a_leave_one_out_change_is_bracketed_between_its_steps() {
    // Leaving out one of two labels moves their mean by 1 if they differ, which is a change of ½.
    let claims = [
        ("above", "mean = 'P[loo_change > 0.3] == 1/2'"),
        ("tie", "mean = 'P[loo_change > 0.5] == 0'"),
        ("below", "mean = 'P[loo_change < 0.7] == 1'"),
        ("with-tie", "mean = 'P[loo_change >= 0.5] <= 0.1'"),
    ];
    let study = "m = 2\nmode = 'exhaustive'\nmeasure = ['loo_change']
        data = { kind = 'random-labels', size = 2 }\nfamily = { kind = 'singleton', learner = 'mean' }\n";
    let sandbox = Sandbox::new();
    sandbox.run("out", &with_claims(study, &claims));
    let verdicts = claims.map(|(id, _)| claim(&sandbox, id).text("verdict").to_owned());
    assert_eq!(verdicts, ["holds", "holds", "holds", "inconclusive"]);
}

#[test]
fn listing_a_worst_case_keeps_its_search() {
    let sandbox = Sandbox::new();
    run_fault(&sandbox, "search-off");
    assert!(sandbox.csv("out/summary.csv").one(&[("quantity", "beta")]).number("estimate") > 0.3);
}

#[test]
fn hypotheses_is_the_size_of_a_set() {
    let sandbox = Sandbox::new();
    run_fault(&sandbox, "one-member");
    assert_eq!(claim(&sandbox, "single").text("verdict"), "refuted");
    let study = repository("tests/faults/one-member.toml");
    assert_eq!(
        sandbox.stabilab(&["falsify", study.to_str().unwrap(), "--claim", "single"]).status,
        3
    );

    // The two constants tie only at an even m. Too many samples to list leave the size open.
    let labels = (0..40).map(|row| format!("{}.5,{}\n", row % 7, row % 2)).join("");
    sandbox
        .write("t.csv", format!("x,y\n{labels}"))
        .write("h.csv", format!("a,b\n{}", "1,0\n".repeat(40)));
    let study = "m = [2, 3, 50]\ntrials = 20\nmeasure = ['gap_sup']
        data = { path = 't.csv', target = 'y' }\nfamily = { kind = 'finite', path = 'h.csv', slack = 0 }\n";
    sandbox.run(
        "sizes",
        &with_claims(study, &[("a", "given = 'hypotheses == 1'\nmean = 'gap_sup <= 2'")]),
    );
    let rows = sandbox.csv("sizes/claims.csv").all(&[("claim", "a")]);
    assert!(rows.iter().map(|row| row.text("verdict")).eq([
        "not-applicable",
        "vacuous",
        "inconclusive"
    ]));

    // On three bits there are two constants, and two stumps for each bit.
    let stumps = "m = 2\ntrials = 1\ndata = { kind = 'hypercube', size = 99, dimension = 3 }
        family = { kind = 'fixed', class = 'stumps' }";
    sandbox.run("stumps", stumps);
    assert_eq!(sandbox.csv("stumps/cells.csv").one(&[]).text("hypotheses"), "8");
}

#[test]
fn a_claim_that_applies_nowhere_is_not_called_unrefuted() {
    let study = with_claims(
        &format!("m = 4\ntrials = 5\n{COIN}"),
        &[("a", "given = 'm >= 5'\nmean = 'gap_sup <= 0'")],
    );
    assert!(Sandbox::new().run("out", &study).stdout.contains("a is not tested"));
}

#[test]
fn the_sharpened_theorem_is_hoeffdings_inequality_for_a_fixed_hypothesis() {
    let sandbox = Sandbox::new();
    let study = COIN.replace("'gap_sup'", "'gap_sup', 'beta', 'chi'");
    sandbox.run("out", &format!("mode = 'exhaustive'\nm = 1000\ndelta = 1e-6\n{study}"));
    let row = claim(&sandbox, "thm10-sharp");
    assert!((row.number("bound_high") - (1e6f64.ln() / 2000.0).sqrt()).abs() < 1e-12);
    // scipy.stats.binom.isf(1e-6, 1000, 0.5) is 575.
    assert!(row.text("verdict") == "holds" && (row.number("measured") - 0.075).abs() < 1e-12);
}
