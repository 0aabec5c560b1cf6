//! The lecture's story, against closed forms and published figures.

use crate::support::{Row, Rows, Sandbox};

const ACCURACIES: &str = r#"measure = ["accuracy_reported", "accuracy_sample", "accuracy_true", "gap", "gap_reported", "query_error"]"#;

/// Runs a study, and returns its summary and its claims.
#[track_caller]
fn results(study: &str) -> (Rows, Rows) {
    let sandbox = Sandbox::new();
    sandbox.run("study", study);
    (sandbox.csv("study/summary.csv"), sandbox.csv("study/claims.csv"))
}

/// The estimate is within four standard errors of a value that has this error of its own.
#[track_caller]
fn assert_near(row: &Row, expected: f64, its_error: f64) {
    let allowed = 4.0 * row.number("std_error").hypot(its_error);
    assert!((row.number("estimate") - expected).abs() <= allowed, "{expected}: {row:?}");
}

fn column(rows: &Rows, quantity: &str, name: &str) -> Vec<f64> {
    rows.all(&[("quantity", quantity)]).iter().map(|row| row.number(name)).collect()
}

#[test]
fn exact_answers_overfit_as_the_closed_form_says() {
    let (summary, _) = results(
        r#"m = 1000
        adaptive = { analyst = "majority-vote" }
        sweep = { "adaptive.features" = [100, 1000] }"#,
    );
    for (features, expected) in [("100", 0.60733), ("1000", 0.80601)] {
        let row = |name| summary.one(&[("adaptive.features", features), ("quantity", name)]);
        assert_near(&row("accuracy_sample"), expected, 3e-6);
        assert_near(&row("accuracy_reported"), expected, 3e-6);
        // Each answer is as stable as can be, and the vote is as unstable.
        let worst =
            ["accuracy_true", "query_beta", "beta", "tv"].map(|name| row(name).number("estimate"));
        assert_eq!(worst, [0.5, 0.001, 1.0, 1.0]);
    }
}

#[test]
fn the_reusable_holdout_matches_its_table() {
    let (summary, _) = results(&format!(
        r#"m = 10000
        trials = 200
        {ACCURACIES}
        adaptive = {{ analyst = "feature-selection", features = 10000, select = 500 }}
        sweep = {{ "adaptive.mechanism" = ["empirical", "thresholdout"], "adaptive.signal" = [0, 20] }}"#
    ));
    // Means of 1000 trials, each with the standard deviation of a trial.
    let table = [
        ("empirical", "0", [(0.6332, 0.0041), (0.6326, 0.0037)], 0.5),
        ("thresholdout", "0", [(0.6942, 0.0035), (0.5131, 0.0114)], 0.5),
        ("empirical", "20", [(0.6502, 0.0040), (0.6483, 0.0034)], 0.5217),
        ("thresholdout", "20", [(0.7068, 0.0034), (0.5352, 0.0112)], 0.5211),
    ];
    for (mechanism, signal, published, truth) in table {
        let cell = [("adaptive.mechanism", mechanism), ("adaptive.signal", signal)];
        let row = |name| summary.one(&[cell[0], cell[1], ("quantity", name)]);
        for (name, (mean, sd)) in
            ["accuracy_sample", "accuracy_reported"].into_iter().zip(published)
        {
            assert_near(&row(name), mean, sd / 1000f64.sqrt());
            // The standard deviation of 200 trials is known to 5 %.
            assert!((row(name).number("std_error") * 200f64.sqrt() / sd - 1.0).abs() < 0.2);
        }
        // The table's true accuracy is scored on 10,000 fresh rows a trial.
        assert_near(&row("accuracy_true"), truth, 0.005 / 1000f64.sqrt());
    }
}

#[test]
fn noise_trades_the_gap_for_query_error_and_its_tv_is_found() {
    let (summary, claims) = results(
        r#"m = 200
        swaps = 1
        adaptive = { analyst = "majority-vote", features = 100, mechanism = "gaussian", draws = 128 }
        sweep = { "adaptive.mechanism.sigma" = [0.025, 0.05, 0.1, 0.5] }"#,
    );
    let ends =
        |name| column(&summary, name, "ci_low").into_iter().zip(column(&summary, name, "ci_high"));
    assert!(ends("gap").is_sorted_by(|before, after| before.0 > after.1));
    assert!(ends("query_error").is_sorted_by(|before, after| before.1 < after.0));
    // 2Φ(x) − 1 at x = √100·2/(2mσ), and at 1/(2mσ).
    let tables = [
        ("0.025", 0.954_500, 0.079_656),
        ("0.05", 0.682_689, 0.039_878),
        ("0.1", 0.382_925, 0.019_945),
        ("0.5", 0.079_656, 0.003_989),
    ];
    for (sigma, all, one) in tables {
        let cell = ("adaptive.mechanism.sigma", sigma);
        let row = |name| summary.one(&[cell, ("quantity", name)]);
        for (name, exact) in [("tv", all), ("tv_query", one)] {
            assert!((row(name).number("estimate") - exact).abs() < 1e-6);
            assert_eq!(row(name).text("basis"), "exact");
        }
        assert_near(&row("tv_answers"), all, 0.0);
        assert!(row("tv_vote").number("ci_low") > 0.0);
        for claim in ["gaussian-tv", "post-processing"] {
            assert_eq!(claims.one(&[cell, ("claim", claim)]).text("verdict"), "holds");
        }
    }
    assert!(claims.all(&[("verdict", "refuted")]).is_empty());
}

#[test]
fn laplace_outputs_show_the_distance_of_the_formulas() {
    let (summary, _) = results(
        r#"m = 20
        measure = ["tv", "tv_answers"]
        adaptive = { analyst = "majority-vote", mechanism = { kind = "laplace", sigma = "sqrt(2)/4" } }
        sweep = { "adaptive.features" = [1, 30] }"#,
    );
    let row = |features, name| summary.one(&[("adaptive.features", features), ("quantity", name)]);
    let exact = 1.0 - (-0.2f64).exp();
    assert!((row("1", "tv").number("estimate") - exact).abs() < 1e-12);
    assert_near(&row("1", "tv_answers"), exact, 0.0);
    let known = row("30", "tv");
    let drawn = row("30", "tv_answers");
    assert!(
        known.number("lower") < drawn.number("ci_high")
            && drawn.number("ci_low") < known.number("upper")
    );
}

#[test]
fn fresh_rows_report_the_true_accuracy() {
    let (summary, _) = results(&format!(
        r#"m = 600
        {ACCURACIES}
        adaptive = {{ features = 29, signal = 10, shift = 0.3, mechanism = "sample-splitting" }}
        [sweep]
        "adaptive.analyst" = ["majority-vote", "feature-selection"]
        "adaptive.mechanism.per" = ["query", "round"]"#
    ));
    summary.all(&[("quantity", "gap_reported")]).iter().for_each(|row| assert_near(row, 0.0, 0.0));
    let truths = column(&summary, "accuracy_true", "ci_low");
    assert!(truths.len() == 4 && truths.iter().all(|&accuracy| accuracy > 0.6));
}

#[test]
fn an_adaptive_run_is_the_same_however_it_is_split() {
    let study = r#"m = [40, 80]
        trials = 30
        adaptive = { analyst = "feature-selection", features = 3000, mechanism = "thresholdout" }"#;
    let sandbox = Sandbox::new();
    sandbox.write("all.toml", study).ok(&["run", "all.toml", "--out", "whole", "--threads", "1"]);
    sandbox.ok(&["run", "all.toml", "--out", "first", "--shard", "0/2"]);
    sandbox.ok(&["run", "all.toml", "--out", "second", "--shard", "1/2"]);
    sandbox.ok(&["merge", "first", "second", "--out", "merged"]);
    sandbox.write("part.toml", format!("measure = [\"beta\"]\n{study}"));
    sandbox.ok(&["run", "part.toml", "--out", "grown", "--trials", "11"]);
    sandbox.ok(&["run", "whole/study.toml", "--out", "grown", "--threads", "3"]);
    for file in ["summary.csv", "claims.csv", "trials.csv"] {
        for folder in ["merged", "grown"] {
            assert_eq!(
                sandbox.read(&format!("{folder}/{file}")),
                sandbox.read(&format!("whole/{file}"))
            );
        }
    }
}

#[test]
fn users_claims_are_judged_over_adaptive_quantities() {
    let (_, claims) = results(
        r#"m = 200
        measure = []
        adaptive = { analyst = "majority-vote", features = 200, mechanism = { kind = "gaussian", sigma = 0.01 } }
        claim = [
            { id = "honest", mean = "accuracy_reported <= accuracy_true + sigma" },
            { id = "one-query", tail = "gap <= sqrt(ln(1/delta)/(2*m))" },
            { id = "all-queries", tail = "gap <= sqrt(features/m)/2" },
        ]"#,
    );
    let verdicts: Vec<_> = ["honest", "one-query", "all-queries"]
        .map(|id| claims.one(&[("claim", id)]).text("verdict").to_owned())
        .into();
    assert_eq!(verdicts, ["refuted", "refuted", "holds"]);
}

#[test]
fn bad_studies_are_refused() {
    let sandbox = Sandbox::new();
    for (top, table, expected) in [
        ("precision = 0.1", "", "remove `precision`"),
        ("mode = \"exhaustive\"", "", "cannot be enumerated"),
        ("data = \"linear\"", "", "draws its own rows"),
        ("sweep = { loss = [\"ramp\"] }", "", "scores by accuracy"),
        ("measure = [\"gap_sup\"]", "", "`gap_sup` is not a choice"),
        ("verify = [\"thm7\"]", "", "not about this analyst"),
        ("", "select = 3", "unknown key `adaptive.select`"),
        ("", "features = 5\nsignal = 6", "from 0 to 5"),
        ("", "mechanism = \"gausian\"", "gaussian"),
        ("", "mechanism = { kind = \"laplace\", sigma = -1 }", "`sigma` is -1"),
        ("", "mechanism = \"sample-splitting\"", "per = \"round\""),
    ] {
        let study = format!("m = 100\n{top}\n[adaptive]\nanalyst = \"majority-vote\"\n{table}");
        let message = sandbox.write("bad.toml", study).refused(&["run", "bad.toml"]);
        assert!(message.contains(expected), "{message}");
    }
    let study = "m = 9\nmeasure = [\"loo_change\"]\ndata = \"linear\"\nfamily = \"linear-span\"";
    assert!(sandbox.write("bad.toml", study).refused(&["run", "bad.toml"]).contains("`singleton`"));
}

#[test]
fn the_bounds_for_one_algorithm_hold_for_the_mean() {
    let (_, claims) = results(
        r#"m = 400
        trials = 2000
        swaps = 4
        measure = ["gap_sup", "beta", "gap_sensitivity"]
        data = { kind = "random-labels", size = 64, dimension = 1 }
        family = { kind = "singleton", learner = "mean" }
        parameters.mcdiarmid.t = 0.2"#,
    );
    // β = 1/m is attained, so each bound is one number.
    let q = 20f64.ln();
    for (claim, verdict, bound) in [
        ("uco-mean", "holds", 0.0025),
        ("uco-sensitivity", "holds", 0.0075),
        ("bousquet-elisseeff", "holds", 0.0025 + 3.0 * (40f64.ln() / 800.0).sqrt()),
        ("mcdiarmid", "holds", 2.0 * (-32.0f64 / 9.0).exp()),
        ("bkz", "vacuous", 1f64.exp() * (0.005 + 0.54 * 2f64.sqrt() * q + (q / 25.0).sqrt())),
    ] {
        let row = claims.one(&[("claim", claim)]);
        assert_eq!(row.text("verdict"), verdict, "{row:?}");
        assert!(
            ["bound_low", "bound_high"].iter().all(|end| (row.number(end) - bound).abs() < 1e-9),
            "{row:?}"
        );
    }
    // The gap is half the squared mean label, so its 95 % quantile is near 1.96²/2m.
    let least = 1.96 * 1.96 / 800.0 / (400f64.ln() * 8000f64.ln() / 400.0 + (q / 400.0).sqrt());
    let row = claims.one(&[("claim", "feldman-vondrak")]);
    assert!(row.number("least_c_low") < least && least < row.number("least_c_high"), "{row:?}");
}

#[test]
fn the_bound_for_sgd_needs_a_small_step() {
    let (_, claims) = results(
        r#"m = 50
        trials = 300
        measure = ["gap_sup"]
        data = { kind = "random-labels", size = 512, dimension = 50 }
        family = { kind = "singleton", learner = { kind = "sgd", epochs = 2 } }
        sweep = { "family.learner.step" = [0.1, 9] }"#,
    );
    let rows = claims.all(&[("claim", "hardt-recht-singer")]);
    let verdicts: Vec<&str> = rows.iter().map(|row| row.text("verdict")).collect();
    assert_eq!(verdicts, ["holds", "holds", "not-applicable", "not-applicable"]);
    for (row, bound) in rows.iter().zip([0.4, 0.1]) {
        assert!((row.number("bound_high") - bound).abs() < 1e-12 && row.number("measured") > 0.0);
    }
}

#[test]
fn the_priors_gap_is_within_its_tv_stability() {
    let study = r#"m = 4
        measure = []
        verify = ["prior-tv"]
        data = { kind = "random-labels", size = 6, dimension = 2 }
        family = { kind = "gibbs", gamma = "m" }"#;
    let [exact, drawn] = ["exhaustive", "monte-carlo"].map(|mode| {
        results(&format!("mode = \"{mode}\"\n{study}")).1.one(&[("claim", "prior-tv")])
    });
    assert_eq!([exact.text("verdict"), drawn.text("verdict")], ["holds"; 2]);
    let stability = exact.number("bound_low");
    assert_eq!(exact.number("bound_high"), stability);
    assert!(
        drawn.number("bound_low") <= stability + 1e-12 && stability < drawn.number("bound_high")
    );
    assert!((drawn.number("bound_high") - 0.5f64.tanh()).abs() < 1e-12);
}

#[test]
fn the_subbagging_guarantee_has_its_published_values() {
    let sandbox = Sandbox::new();
    for (delta, published) in [(0.05, 0.100), (0.1, 0.071), (0.2, 0.050), (0.4, 0.035)] {
        let level = format!("delta={delta}");
        let shown = sandbox.ok(&["bound", "subbagging", "m=500", "p=250", "k=1e30", &level]).stdout;
        assert!((shown.trim().parse::<f64>().unwrap() - published).abs() < 5e-4, "{shown}");
    }
}

#[test]
fn subbagging_cuts_off_the_tail_of_the_nearest_neighbour() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "study",
        r#"m = 40
        trials = 250 # With no spread, it takes about 200 to show a share below 2δ.
        swaps = 40
        measure = ["loo_change"]
        data = { kind = "random-labels", size = 8192, dimension = 2 }
        sweep.family = [
            { kind = "singleton", learner = { kind = "knn", k = 1 } },
            { kind = "bagging", k = 400, p = 10, learner = { kind = "knn", k = 1 } },
        ]"#,
    );
    // One point of the m is the nearest, and the next has the other label half the time.
    assert_near(&sandbox.csv("study/summary.csv").0[0], 0.5 / 40.0, 0.0);
    let large = sandbox.csv("study/extras/loo-curve.csv").all(&[("change", "0.5")]);
    assert!((large[0].number("share") - 0.5 / 40.0).abs() < 4.0 * large[0].number("std_error"));
    assert_eq!(large[1].number("share"), 0.0);
    assert_eq!(
        sandbox.csv("study/claims.csv").one(&[("claim", "subbagging")]).text("verdict"),
        "holds"
    );
}

#[test]
fn the_plain_logistic_change_matches_numpy_at_the_published_size() {
    let study = include_str!("../../experiments/studies/subbagging-plain.toml");
    let (summary, _) = results(&study.replace("trials = 30", "trials = 8"));
    // From Newton's method in NumPy, on 150 left-out points of each of 12 fresh data sets.
    assert_near(&summary.one(&[("quantity", "loo_change")]), 0.0110, 0.0004);
}
