//! Moments, equalities, conditions and definitions, against values that follow from the binomial law.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::support::{Row, Sandbox};

/// One hypothesis whose loss is a coin with the chance 0.3, so that m·risk_train is binomial.
const COIN: &str = r#"
    measure = ["gap_sup"]
    data = { path = "two.csv", target = "y", weights = [0.3, 0.7] }
    family = { kind = "fixed", class = "constant" }
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", "x,y\n0,-1\n1,1\n");
    sandbox
}

/// The row of each claim, which is given by the keys after its id.
fn judged(settings: &str, claims: &[&str]) -> Vec<Row> {
    let sandbox = sandbox();
    let listed =
        claims.iter().enumerate().map(|(id, claim)| format!("[[claim]]\nid = 'c{id}'\n{claim}\n"));
    sandbox.run("s", &format!("{settings}\n{COIN}\n{}", listed.collect::<String>()));
    let rows = sandbox.csv("s/claims.csv");
    (0..claims.len()).map(|id| rows.one(&[("claim", &format!("c{id}"))])).collect()
}

fn assert_verdicts(settings: &str, cases: &[(&str, &str)]) {
    let claims: Vec<&str> = cases.iter().map(|case| case.0).collect();
    for (row, (claim, verdict)) in judged(settings, &claims).iter().zip(cases) {
        assert_eq!(row.text("verdict"), *verdict, "{claim}: {row:?}");
    }
}

#[test]
fn an_enumeration_settles_moments_and_equalities() {
    assert_verdicts(
        "m = 40\nmode = 'exhaustive'",
        &[
            ("mean = 'E[gap_sup^2] == 0.21/m'", "holds"),
            ("mean = 'Var[risk_train] == 0.21/m'", "holds"),
            ("mean = 'Var[gap_sup] == swap_variance'", "holds"),
            ("mean = 'E[(risk_train - E[risk_train])^3] == 0.21*0.4/m^2'", "holds"),
            ("mean = 'gap_sup^2 == 0.21/m'", "refuted"),
            ("mean = 'E[gap_sup^2] == 0.21001/m'", "refuted"),
            ("mean = 'E[gap_sup^2] == 0.20999/m'", "refuted"),
            ("mean = 'P[risk_train == 0] == 0.7^m'", "holds"),
            ("mean = 'P[risk_train < 1/m] == P[risk_train <= 0]'", "holds"),
            // Tiny values are not taken for rounding, and huge ones at rare samples do not swamp a mean.
            ("mean = 'P[risk_train >= 1] <= 0.99*0.3^m'", "refuted"),
            ("mean = 'E[gap_sup^40] <= 1e-60'", "refuted"),
            ("mean = 'E[exp(-2*m*risk_train)] <= 0.999*(0.7 + 0.3/e^2)^m'", "refuted"),
            ("mean = 'E[(1/3)^(m - m*risk_train)*3^m] <= 1.001*1.6^m'", "holds"),
            ("mean = 'E[sqrt(gap_sup)] <= 1'", "not-applicable"),
            ("mean = 'E[ln(risk_train)] <= 1'", "not-applicable"),
            ("mean = 'P[gap_sup > 0] <= 1'", "vacuous"),
            ("tail = 'abs(gap_sup - E[gap_sup]) <= sqrt(Var[gap_sup]/delta)'", "holds"),
            ("tail = 'abs(gap_sup - E[gap_sup]) <= sqrt(Var[gap_sup])'", "refuted"),
            ("tail = 'risk_erm <= kl_inverse(risk_train, ln(1/delta)/m)'", "holds"),
            ("tail = 'kl(risk_train, risk_erm) <= ln(1/delta)/(4*m)'", "refuted"),
            (
                "mean = 'v <= 0'\ngiven = 'm > 40'\nlet = { v = 'Var[g]', g = '2*gap_sup' }",
                "not-applicable",
            ),
            (
                "mean = 'v == 0.84/m'\ngiven = ['m >= 40', 'beta == 0']\nlet = { v = 'Var[g]', g = '2*gap_sup' }",
                "holds",
            ),
        ],
    );
}

#[test]
fn sampling_never_proves_an_equality_and_waits_for_a_condition() {
    assert_verdicts(
        "m = 40\ntrials = 20000",
        &[
            ("mean = 'E[gap_sup^2] == 0.21/m'", "tight"),
            ("mean = 'Var[gap_sup] == 0.21/m'", "tight"),
            ("mean = 'E[gap_sup] == 0'", "inconclusive"),
            ("mean = 'Var[gap_sup] == 0.1/m'", "refuted"),
            ("mean = 'P[gap_sup > 0.1] <= 0.01'", "refuted"),
            ("mean = 'E[exp(2*m*gap_sup^2)] <= 0.5'", "refuted"),
            ("mean = 'P[gap_sup > 0.1] <= exp(-2*m*0.1^2)'", "holds"),
            ("mean = 'P[risk_train >= 1] <= 1e-9'", "inconclusive"),
            ("mean = 'm <= 0'\ngiven = 'mean_risk_train <= 0.3'", "inconclusive"),
            ("mean = 'm <= 0'\ngiven = 'mean_risk_train <= 0.2'", "not-applicable"),
            ("mean = 'm <= 0'\ngiven = 'mean_risk_train <= 0.4'", "refuted"),
        ],
    );
}

#[test]
fn the_tail_of_one_hypothesis_is_the_binomials_to_nine_digits() {
    let m = 2000;
    let law = Binomial::new(0.3, 2000).unwrap();
    let rare = (0..m).take_while(|&count| law.cdf(count) <= 1e-9).last().unwrap();
    let gap = 0.3 - rare as f64 / m as f64;
    let claims = [
        &format!("mean = 'P[gap_sup >= {gap}] <= 1e-9'"),
        "tail = 'gap_sup <= 1'",
        "mean = 'P[gap_sup > C/m] <= delta'",
    ];
    let rows = judged(&format!("m = {m}\nmode = 'exhaustive'\ndelta = 1e-9"), &claims);
    assert!((rows[0].number("measured") / law.cdf(rare) - 1.0).abs() < 1e-9, "{rows:?}");
    let quantile = gap - 1.0 / m as f64;
    assert!((rows[1].number("measured") - quantile).abs() < 1e-12, "{rows:?}");
    assert!((rows[2].number("least_c") / (quantile * m as f64) - 1.0).abs() < 1e-6, "{rows:?}");
}

#[test]
fn a_tiny_mean_is_not_taken_for_a_tie() {
    // The minimiser errs with a chance that falls from 1e-5 to 1e-67, so its excess risk is nearly always 0.
    let study = r#"
        m = [17, 41, 101, 301]
        mode = "exhaustive"
        measure = ["risk_erm"]
        data = { path = "two.csv", target = "y", weights = [0.1, 0.9] }
        family = { kind = "finite", path = "h.csv" }
        claim = [
            { id = "markov", mean = "P[x >= 2*E[x]] <= 1/2", let.x = "risk_erm - risk_best" },
            { id = "chebyshev", mean = "P[abs(risk_erm - E[risk_erm]) >= 2*sqrt(Var[risk_erm])] <= 1/4" },
        ]
    "#;
    let sandbox = sandbox();
    sandbox.write("h.csv", "1,-1\n1,-1\n").run("s", study);
    let rows = sandbox.csv("s/claims.csv").all(&[("form", "user")]);
    let verdicts: Vec<_> = rows.iter().map(|row| row.text("verdict")).collect();
    assert!(verdicts.starts_with(&["holds"; 2]) && !verdicts.contains(&"refuted"), "{rows:?}");
}

#[test]
fn a_free_constant_may_have_no_value_at_0() {
    let rows = judged(
        "m = 40\nmode = 'exhaustive'",
        &["mean = 'Var[gap_sup] >= 1/(C*m)'", "mean = 'E[gap_sup^2/C] <= 1/m'"],
    );
    assert!((rows[0].number("least_c") * 0.21 - 1.0).abs() < 1e-6, "{rows:?}");
    assert!((rows[1].number("least_c") / 0.21 - 1.0).abs() < 1e-6, "{rows:?}");
}

#[test]
fn a_new_claim_is_judged_from_the_stored_trials() {
    let sandbox = sandbox();
    let study = format!("m = 10\ntrials = 200\n{COIN}");
    sandbox.run("s", &study);
    let trials = sandbox.read("s/trials.csv");
    let shown = sandbox.run(
        "s",
        &format!("{study}claim = [{{ id = 'v', mean = 'Var[g] <= 1/m', let.g = 'gap_sup' }}]"),
    );
    assert_eq!(sandbox.read("s/trials.csv"), trials);
    assert!(
        shown.stdout.contains("g is gap_sup, and gap_sup is each sample's own value"),
        "{}",
        shown.stdout
    );
    let gaps: Vec<f64> =
        sandbox.csv("s/trials.csv").0.iter().map(|row| row.number("gap_sup")).collect();
    let variance = statrs::statistics::Statistics::variance(&gaps);
    assert!(
        (sandbox.csv("s/claims.csv").one(&[("claim", "v")]).number("measured") - variance).abs()
            < 1e-12
    );
}

#[test]
fn a_claim_that_cannot_be_read_says_why() {
    let sandbox = sandbox();
    for (claim, words) in [
        ("tail = 'gap_sup == 0'", "put an equality under `mean`"),
        ("mean = 'gap_sup < 1'", "write `<=`"),
        ("mean = 'E(gap_sup) <= 1'", "square brackets"),
        ("mean = 'P[gap_sup] <= 1'", "expected `<=`"),
        ("mean = 'E[gap] <= 1'", "`gap` is neither"),
        ("mean = 'gap_sup == C'", "cannot be fitted"),
        ("tail = 'gap_sup <= 1', given = 'risk_train <= 0'", "changes from sample to sample"),
        ("mean = 'a <= 1', let = { a = 'b', b = 'a' }", "by way of itself"),
        ("mean = 'beta <= 1', let = { beta = '1' }", "already has a meaning"),
        ("mean = 'e <= 1', let = { e = '1' }", "cannot name a formula"),
        ("mean = 'm <= 1', let = 'a = 1'", "must be a table"),
    ] {
        sandbox.write("s.toml", format!("m = 4\n{COIN}claim = [{{ id = 'c', {claim} }}]"));
        let message = sandbox.refused(&["run", "s.toml"]);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn the_shipped_literature_is_exactly_true_on_a_few_rows() {
    let sandbox = Sandbox::new();
    let shipped = sandbox.ok(&["init", "--example", "literature"]).stdout;
    let tiny = shipped.replace("m = [16, 32, 64]", "m = [2, 5]\nmode = 'exhaustive'");
    sandbox.run("s", &tiny.replace("size = 512", "size = 4"));
    let rows = sandbox.csv("s/claims.csv").all(&[("form", "user")]);
    let applied = || rows.iter().filter(|row| row.text("verdict") != "not-applicable");
    assert!(
        applied().all(|row| row.text("evidence") == "exact" && row.text("verdict") != "refuted"),
        "{rows:?}"
    );
    let verdicts = |claim| {
        applied()
            .filter(|row| row.text("claim") == claim)
            .map(|row| row.text("verdict"))
            .collect::<Vec<_>>()
    };
    assert_eq!(verdicts("on-average"), ["holds"; 4]);
    assert_eq!([verdicts("leave-one-out").len(), verdicts("finite-class").len()], [4, 2]);
}
