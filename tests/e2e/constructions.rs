//! What a theorist builds without Rust: lists of hypotheses, losses and weights; and the risks that
//! theorems compare.

use itertools::Itertools;
use stabilab_findings::CellFindings;

use crate::support::{Sandbox, evaluate, wrongly_refuted};

/// Two rows share their features, and differ in their label.
const NOISY: &str = "x,y,w\n-1,-1,3\n0.5,1,4\n0.5,-1,1\n";

fn value(cell: &CellFindings, quantity: &str) -> f64 {
    cell.estimate(quantity).unwrap().estimate.unwrap()
}

fn exhaustive(sandbox: &Sandbox, keys: &str) -> CellFindings {
    let data = format!(
        "{{ path = {:?}, target = 'y', weight = 'w', scale = 'none' }}",
        sandbox.path("d.csv")
    );
    evaluate(&format!("mode = 'exhaustive'\ndata = {data}\n{keys}"), None)
}

#[test]
fn the_leave_one_out_error_is_on_average_the_risk_with_one_point_less() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", NOISY);
    for family in [
        "kind = 'singleton', learner = { kind = 'ridge', lambda = '1/m' }",
        "kind = 'singleton', learner = { kind = 'knn', k = 1 }",
        "kind = 'singleton', learner = 'sgd'",
        "kind = 'distillation', gamma = '1/m', learner = 'tree'",
        "kind = 'anti-distillation', learner = 'mean'",
        "kind = 'bagging', k = 3, p = 2, cap = 2, learner = 'tree'",
        "kind = 'fixed', class = 'stumps'",
        "kind = 'linear-span'",
        "kind = 'pcr', components = 1",
    ] {
        let at = |m, quantity| {
            value(
                &exhaustive(
                    &sandbox,
                    &format!("m = {m}\nmeasure = ['{quantity}']\nfamily = {{ {family} }}"),
                ),
                quantity,
            )
        };
        assert!((at(5, "risk_loo") - at(4, "risk_erm")).abs() < 1e-10, "{family}");
    }
}

#[test]
fn the_least_risks_match_arithmetic() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", NOISY);
    // At the shared point, the mean label is 0.6.
    let squared = (4.0 * 0.4f64.powi(2) + 1.6f64.powi(2)) / 32.0;
    for (loss, least) in [
        ("'zero-one'", 0.125),
        ("'absolute'", 0.125),
        ("{ kind = 'ramp', margin = 4 }", 0.125),
        ("'squared'", squared),
    ] {
        let keys =
            format!("m = 2\nloss = {loss}\nmeasure = ['bayes_risk']\nfamily = 'linear-span'");
        assert!(
            (value(&exhaustive(&sandbox, &keys), "bayes_risk") - least).abs() < 1e-12,
            "{loss}"
        );
    }
    // The risk of w·x is (1 − w·E[xy])/2, with E[xy] = 4.5/8.
    let cell = exhaustive(
        &sandbox,
        "m = 2\nmeasure = ['risk_best']\nfamily = { kind = 'fixed', radius = 0.5 }",
    );
    assert!((value(&cell, "risk_best") - (1.0 - 0.5 * 4.5 / 8.0) / 2.0).abs() < 1e-12);

    sandbox.run("s", "m = 9\ntrials = 3\nmeasure = ['bayes_risk']\nfamily = 'linear-span'\ndata = { path = 'd.csv', target = 'y', weight = 'w' }");
    let row = sandbox.csv("s/summary.csv").one(&[]);
    assert_eq!(
        [row.text("basis"), row.text("ci_low"), row.text("ci_high")],
        ["exact", "0.125", "0.125"]
    );
}

#[test]
fn a_list_of_hypotheses_matches_a_count_by_hand() {
    // Two constants, on labels with the chances ½ ± 1/√m. The minimiser errs when the rarer label wins.
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", "x,y\n0,1\n1,0\n").write("h.csv", "one,zero\n1,0\n1,0\n");
    let study = r#"
        m = [9, 25]
        mode = "exhaustive"
        measure = ["risk_erm", "risk_best", "beta", "diameter_bar"]
        data = { path = "d.csv", target = "y", weights = ["1/2 + 1/sqrt(m)", "1/2 - 1/sqrt(m)"] }
        family = { kind = "finite", path = "h.csv" }
        sweep."family.slack" = [0, 1]
    "#;
    sandbox.run("s", study);
    let summary = sandbox.csv("s/summary.csv");
    for m in [9, 25] {
        let at = |slack, quantity| {
            summary.one(&[("m", &m.to_string()), ("family.slack", slack), ("quantity", quantity)])
        };
        let rare = 0.5 - f64::from(m).sqrt().recip();
        let ways =
            |count: i32| (0..count).map(|i| f64::from(m - i) / f64::from(i + 1)).product::<f64>();
        let errs: f64 = (m / 2 + 1..=m)
            .map(|count| ways(count) * rare.powi(count) * (1.0 - rare).powi(m - count))
            .sum();
        let risk = rare + errs * (1.0 - 2.0 * rare);
        for (slack, quantity, expected) in [
            ("0", "risk_erm", risk),
            ("0", "risk_best", risk),
            ("0", "beta", 1.0),
            ("0", "diameter_bar", 0.0),
            ("1", "risk_erm", risk),
            ("1", "risk_best", rare),
            ("1", "beta", 0.0),
            ("1", "diameter_bar", 1.0),
        ] {
            let row = at(slack, quantity);
            assert!(
                (row.number("estimate") - expected).abs() < 1e-12 && row.text("basis") == "exact",
                "{row:?}"
            );
        }
    }
    // The same numbers are the same study however they are saved, and others are another.
    let before = sandbox.read("s/trials.csv");
    for saved in [
        "1,0\n1,0",
        "a,b,\n1,0,\n1,0,\n,,\n",
        ",0,1\n0,1,0\n1,1,0\n",
        "0,1\n1.0,0\n1,0\n",
        "\u{feff}a;b\r\n1,0;0,0\r\n1;0\r\n\r\n",
    ] {
        sandbox.write("h.csv", saved).run("s", study);
        assert_eq!(sandbox.read("s/trials.csv"), before, "{saved}");
    }
    for (saved, words) in [
        ("1,0\n0,1\n", "another"),
        ("1,0\n", "it has 1 rows, and the data has 2"),
        ("1,-1\n1,-1\n", "in the target's units, from 0 to 1"),
        ("a,b\n1,0\n1,NA\n", "line 3"),
        ("", "no rows"),
    ] {
        let message = sandbox.write("h.csv", saved).refused(&["run", "s.toml", "--out", "s"]);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn the_distance_between_finite_sets_is_that_of_definition_1() {
    // The two sets have the same range of losses at each row, and share no member.
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", "x,y,w\n0,1,1\n1,-1,1\n").write("h.csv", "1,-1,1,-1\n1,-1,-1,1\n");
    let study = |sets: &str| {
        sandbox.write("sets.csv", sets);
        format!(
            "m = 1\nfamily = {{ kind = 'finite', path = {:?}, sets = {:?} }}",
            sandbox.path("h.csv"),
            sandbox.path("sets.csv")
        )
    };
    let cell = exhaustive(&sandbox, &study("1,0,1,1,0,0\n0,1,0,0,1,1\n"));
    assert_eq!([value(&cell, "beta"), value(&cell, "beta_mean")], [1.0, 0.0]);
    assert!(wrongly_refuted(&cell).is_empty());
    for (sets, words) in [
        ("1,0,1,1,0,0\n", "1 of the 2 samples"),
        ("1,0,1,1,0,0\n1,0,0,0,1,1\n", "listed twice"),
        ("1,0,0,0,0,0\n0,1,0,0,1,1\n", "name no set"),
        ("1,0,1\n0,1,1\n", "3 columns, not 6"),
    ] {
        sandbox.write(
            "s.toml",
            study(sets) + "\ndata = { path = 'd.csv', target = 'y', weight = 'w' }",
        );
        assert!(sandbox.refused(&["run", "s.toml"]).contains(words), "{words}");
    }
}

#[test]
fn a_formula_gives_what_the_same_built_in_loss_does() {
    let sandbox = Sandbox::new();
    let real = "x,y,w\n-1,-0.7,3\n0.5,0.9,4\n0.5,-0.2,1\n";
    let losses = [
        (NOISY, "{ kind = 'ramp', margin = 0.5 }", "min(1, max(0, 1 - 2*u*y))", 2.0),
        (NOISY, "'squared'", "(y - u)^2/4", 1.0),
        (real, "'squared'", "(u - y)^2/4", 1.0),
        (real, "'absolute'", "abs(u - y)/2", 0.5),
    ];
    let families = [
        "kind = 'distillation', gamma = 0.6, learner = 'ridge'",
        "kind = 'singleton', learner = 'ridge'",
        "kind = 'fixed', class = 'stumps'",
    ];
    for ((table, built_in, formula, mu), family) in losses.into_iter().cartesian_product(families) {
        sandbox.write("d.csv", table);
        let [plain, own] = [
            built_in.to_owned(),
            format!("{{ kind = 'formula', formula = '{formula}', mu = {mu} }}"),
        ]
        .map(|loss| {
            exhaustive(&sandbox, &format!("m = 3\nloss = {loss}\nfamily = {{ {family} }}"))
        });
        for row in &plain.estimates {
            let name = row.quantity.name;
            assert!(
                (value(&own, name) - value(&plain, name)).abs() < 1e-9,
                "{name} of {family} under {formula}"
            );
        }
        let constant = |cell: &CellFindings| cell.plan.constants.get("constant_risk").unwrap();
        assert!(
            (constant(&own) - constant(&plain)).abs() < 1e-9 && wrongly_refuted(&own).is_empty()
        );
    }
}

#[test]
fn the_least_log_loss_is_the_entropy() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", NOISY);
    let loss = "{ kind = 'formula', formula = 'min(1, -ln((1 + u*y)/2)/3)', mu = 'exp(3)/6' }";
    let cell = exhaustive(
        &sandbox,
        &format!("m = 1\nloss = {loss}\nmeasure = ['bayes_risk']\nfamily = 'switching'"),
    );
    let entropy = -(0.8 * 0.8f64.ln() + 0.2 * 0.2f64.ln());
    assert!((value(&cell, "bayes_risk") - 5.0 / 8.0 * entropy / 3.0).abs() < 1e-12);
}

#[test]
fn a_loss_that_is_not_what_was_stated_is_refused() {
    let sandbox = Sandbox::new();
    let one = "{ kind = 'singleton', learner = 'mean' }";
    let band = "{ kind = 'fixed', class = 'all' }";
    for (loss, family, words) in [
        ("formula = 'max(0, 1 - u*y)', mu = 1", one, "this loss is 2"),
        ("formula = 'min(1, max(0, 1 - 2*u*y))', mu = 1.99", one, "which is above 1.99"),
        // A grid would miss this spike, this step and this hole.
        ("formula = 'max(0, 2 - 1e7*abs(u - 0.1234567))', mu = 1e7", one, "stays in [0, 1]"),
        ("formula = '0.5 + 1e-4*floor(u + 0.123)', mu = 1000", one, "larger mu"),
        ("formula = 'min(0.5, sqrt(abs(u - 0.1234567) - 1e-6))', mu = 1e9", one, "has no value"),
        ("formula = 'abs(u - y)/2'", one, "`loss.mu` is missing"),
        ("formula = 'abs(x - y)/2', mu = 1", one, "`x` has no value"),
        ("formula = 'abs(u - y)/2', mu = 0.5", "'linear-span'", "cannot be certified"),
        ("formula = 'u^2', mu = 2", band, "cannot be certified"),
    ] {
        let data = "{ kind = 'gaussian-classes', size = 10 }";
        sandbox.write(
            "s.toml",
            format!(
                "m = 4\ndata = {data}\nfamily = {family}\nloss = {{ kind = 'formula', {loss} }}"
            ),
        );
        let message = sandbox.refused(&["run", "s.toml"]);
        assert!(message.contains(words), "{loss}: {message}");
    }
}
