//! `risk_unseen` and `error_rate`, and what a holdout may take from the rows that it leaves out.

use itertools::Itertools;

use crate::support::{Row, Sandbox};

fn estimate(sandbox: &Sandbox, run: &str, quantity: &str) -> Row {
    sandbox.csv(&format!("{run}/summary.csv")).one(&[("quantity", quantity)])
}

#[test]
fn the_unseen_risk_and_the_error_rate_are_those_of_counting() {
    // The mean of one label is that label. It is wrong at the other class, and at no row that it has seen.
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "x,y\n1,1\n2,1\n3,0\n").run(
        "one",
        "m = 1\nmode = 'exhaustive'\nfamily = { kind = 'singleton', learner = 'mean' }
         data = { path = 't.csv', target = 'y', weights = [0.5, 0.3, 0.2] }",
    );
    let unseen = 0.5 * (0.2 / 0.5) + 0.3 * (0.2 / 0.7) + 0.2;
    for (quantity, expected) in [("risk_unseen", unseen), ("error_rate", 2.0 * 0.8 * 0.2)] {
        assert!((estimate(&sandbox, "one", quantity).number("estimate") - expected).abs() < 1e-12);
    }
}

#[test]
fn a_wider_band_only_memorises() {
    let sandbox = Sandbox::new();
    let study = "m = 100\ntrials = 20\nsearch = false\ndata = { kind = 'gaussian-classes', size = 400 }
        family = { kind = 'distillation', learner = 'ridge' }\nsweep = { 'family.gamma' = [0.01, 1] }";
    let shown = sandbox.run("out", study).stdout;
    assert!(shown.contains("risk on unseen rows") && shown.contains("error rate"), "{shown}");
    let gain = |quantity| {
        let rows = sandbox.csv("out/summary.csv").all(&[("quantity", quantity)]);
        rows[0].number("estimate") - rows[1].number("estimate")
    };
    assert!(gain("risk_erm") > 0.03 && gain("risk_unseen").abs() < 1e-12);
}

#[test]
fn a_sample_with_every_row_has_no_unseen_risk_and_amounts_have_no_error_rate() {
    let sandbox = Sandbox::new();
    let study = "m = [2, 200]\ntrials = 40\ndata = { kind = 'linear', size = 2 }
        family = { kind = 'singleton', learner = 'mean' }";
    assert!(sandbox.run("out", study).stdout.contains("samples hold every row"));
    let summary = sandbox.csv("out/summary.csv");
    let unseen = summary.all(&[("quantity", "risk_unseen")]);
    assert_eq!([unseen[0].text("basis"), unseen[1].text("estimate")], ["bracket", ""]);
    assert!(summary.all(&[("quantity", "error_rate")]).is_empty());
    sandbox.write("bad.toml", format!("measure = ['error_rate']\n{study}"));
    assert!(sandbox.refused(&["run", "bad.toml"]).contains("needs two classes"));
}

/// Thirty rows of which the last has `last` as its first feature. The second feature has gaps.
fn table(last: f64) -> String {
    let row = |row: i32| {
        let a = if row == 29 { last } else { f64::from(row * 7 % 11) };
        let b = if row % 6 == 0 { String::new() } else { (row * 5 % 13).to_string() };
        format!("{a},{b},{}\n", i32::from(row * 7 % 11 > 5))
    };
    format!("a,b,y\n{}", (0..30).map(row).join(""))
}

#[test]
fn no_row_that_is_left_out_shapes_a_fit() {
    let families = [
        "{ kind = 'singleton', learner = 'ridge' }",
        "{ kind = 'bagging', k = 3, p = 4, learner = 'logistic' }",
        "{ kind = 'linear-span', radius = 1 }",
        "{ kind = 'pcr', components = 1, radius = 1 }",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("near.csv", table(3.0)).write("far.csv", table(1e4));
    for (family, (scaling, is_apart)) in
        families.into_iter().cartesian_product([("sample", true), ("table", false)])
    {
        let trained = |file: &str| {
            let study = format!(
                "m = 6\ntrials = 60\nsampling = 'holdout'\nscaling = '{scaling}'\nmeasure = ['risk_train']
                 data = {{ path = '{file}.csv', target = 'y', missing = 'mean' }}\nfamily = {family}"
            );
            let shown = sandbox
                .write("s.toml", study)
                .ok(&["run", "s.toml", "--out", file, "--fresh"])
                .stdout;
            assert_eq!(shown.contains("scaled by the whole table"), !is_apart);
            sandbox
                .csv(&format!("{file}/trials.csv"))
                .0
                .into_iter()
                .map(|row| row.number("risk_train"))
        };
        // A fifth of the samples hold the row that differs. In the others it is left out.
        let same =
            trained("near").zip(trained("far")).filter(|(a, b)| (a - b).abs() < 1e-7).count();
        assert!(
            if is_apart { (36..60).contains(&same) } else { same < 10 },
            "{family}, {scaling}: {same}"
        );
    }
}

#[test]
fn a_holdout_that_scales_by_its_sample_is_the_same_on_any_threads_and_proves_no_stability() {
    let sandbox = Sandbox::new();
    let study = "m = 8\ntrials = 12\nswaps = 2\nsigmas = 2\nsampling = 'holdout'
        data = { path = 't.csv', target = 'y', missing = 'mean' }\n[sweep]\nfamily = [
            { kind = 'distillation', students = 'linear', gamma = 1, learner = 'ridge' },
            { kind = 'singleton', learner = { kind = 'knn', k = 3 } },
            { kind = 'linear-span', radius = 1 },
            { kind = 'feature-map', map = 'centre', radius = 1 },
            { kind = 'fixed', class = 'stumps' },
        ]";
    sandbox.write("t.csv", table(3.0)).write("s.toml", study);
    for threads in ["1", "3"] {
        sandbox.ok(&["run", "s.toml", "--out", threads, "--threads", threads]);
    }
    sandbox.assert_same_bytes("1", "3");
    assert!(sandbox.csv("1/cells.csv").0.iter().all(|cell| cell.text("beta_proved").is_empty()));
}

/// On one feature, ridge has w = Σ x·y / (Σ x² + λm).
#[test]
fn a_learners_own_quantity_equals_its_enumeration_and_is_refused_of_another_learner() {
    let rows = [(1.0, 1.0), (0.5, -1.0), (-0.25, 0.5)];
    let expected_at = |lambda: f64| {
        let fit = |sample: [usize; 2]| {
            let [(x, y), (u, v)]: [(f64, f64); 2] = sample.map(|row| rows[row]);
            (x * y + u * v) / (x * x + u * u + lambda * 2.0)
        };
        let shifts = itertools::iproduct!(0..3, 0..3, 0..3)
            .map(|(a, b, c)| (fit([a, b]) - fit([c, b])).abs());
        shifts.sum::<f64>() / 27.0
    };
    let expected = expected_at(0.1);

    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "x,y\n1,1\n0.5,-1\n-0.25,0.5\n");
    let study = |learner: &str| {
        format!(
            "m = 2\nmode = 'exhaustive'\nmeasure = []\ndata = {{ path = 't.csv', target = 'y', scale = 'none' }}\n\
             family = {{ kind = 'singleton', learner = {learner} }}\n[[claim]]\nid = 'small'\nmean = 'weight_shift <= 1'\n"
        )
    };
    sandbox.run("ridge", &study("{ kind = 'ridge', lambda = 0.1 }"));
    let found = sandbox.csv("ridge/summary.csv").one(&[("quantity", "weight_shift")]);
    assert!((found.number("estimate") - expected).abs() < 1e-12, "{found:?} {expected}");
    assert_eq!(sandbox.csv("ridge/claims.csv").one(&[("claim", "small")]).text("verdict"), "holds");

    // Under so tiny a penalty, ridge is solved in another way.
    sandbox.run("tiny", &study("{ kind = 'ridge', lambda = 1e-10 }"));
    let found = sandbox.csv("tiny/summary.csv").one(&[("quantity", "weight_shift")]);
    assert!((found.number("estimate") - expected_at(1e-10)).abs() < 1e-8, "{found:?}");

    // Whichever position comes first, each is swapped equally often.
    sandbox.run("sgd", &study("{ kind = 'sgd', step = 1 }"));
    let visit = |w: f64, row: usize| {
        let pull: f64 = rows[row].0 * rows[row].1;
        w + pull / (1.0 + (pull * w).exp())
    };
    let trained = |first, second| visit(visit(0.0, first), second);
    let moves = itertools::iproduct!(0..3, 0..3, 0..3).map(|(a, b, c)| {
        (trained(a, b) - trained(c, b)).abs() + (trained(a, b) - trained(a, c)).abs()
    });
    let found = sandbox.csv("sgd/summary.csv").one(&[("quantity", "weight_shift")]);
    assert!((found.number("estimate") - moves.sum::<f64>() / 54.0).abs() < 1e-12, "{found:?}");

    // A holdout of one row swaps it for one of the two others.
    let holdout = |keys: &str| {
        format!(
            "m = 1\ntrials = 2000\nsampling = 'holdout'\nmeasure = ['weight_shift']\n\
             data = {{ path = 't.csv', target = 'y'{keys} }}\n\
             family = {{ kind = 'singleton', learner = {{ kind = 'ridge', lambda = 0.1 }} }}"
        )
    };
    sandbox.run("holdout", &holdout(", scale = 'none'"));
    let [a, b, c] = rows.map(|(x, y)| x * y / (x * x + 0.1));
    let expected = ((a - b).abs() + (a - c).abs() + (b - c).abs()) / 3.0;
    let found = sandbox.csv("holdout/summary.csv").one(&[("quantity", "weight_shift")]);
    assert!(
        (found.number("estimate") - expected).abs() < 5.0 * found.number("std_error"),
        "{found:?}"
    );

    sandbox.write("scaled.toml", holdout(""));
    assert!(sandbox.refused(&["run", "scaled.toml"]).contains("scaling = \"table\""));

    sandbox.write("tree.toml", study("'tree'"));
    assert!(sandbox.refused(&["run", "tree.toml"]).contains("only of ridge"));
}
