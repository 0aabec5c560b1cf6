//! Tiny studies against values that were enumerated from the definitions by another program.

use std::fs;

use crate::support::{Row, Rows, Sandbox, repository};

/// Each study's name and text, with its expected rows. Its tables are put in the sandbox.
fn studies(sandbox: &Sandbox) -> Vec<(String, String, Vec<Row>)> {
    for table in ["binary.csv", "real.csv"] {
        fs::copy(repository("tests/exact").join(table), sandbox.path(table)).unwrap();
    }
    let expected = Rows::read(&repository("tests/exact/expected.csv"));
    let studies: Vec<_> = (expected.0.chunk_by(|a, b| a.text("study") == b.text("study")))
        .map(|rows| {
            let name = rows[0].text("study").to_owned();
            let text = fs::read_to_string(repository(&format!("tests/exact/{name}.toml"))).unwrap();
            (name, text, rows.to_vec())
        })
        .collect();
    assert_eq!(studies.len(), 14);
    studies
}

#[test]
fn exhaustive_mode_gives_the_enumerated_values() {
    let sandbox = Sandbox::new();
    for (name, text, expected) in studies(&sandbox) {
        sandbox.run(&name, &text);
        let summary = sandbox.csv(&format!("{name}/summary.csv"));
        for row in expected {
            let quantity = row.text("quantity");
            let value = row.number("value");
            let found = summary.one(&[("quantity", quantity)]);
            let lower = found.number("lower");
            let upper = found.number("upper");
            let widest = match (name.as_str(), quantity) {
                ("span-squared", "gap_sup" | "rademacher") => 1e-3,
                ("bagging-squared", "gap_sup" | "rademacher") => 1e-4,
                _ => 0.0,
            };
            assert!(
                lower - 1e-9 <= value && value <= upper + 1e-9 && upper - lower <= widest,
                "{name}: {found:?} against {value}"
            );
            assert_eq!(found.text("basis") == "exact", lower == upper);
        }
    }
}

#[test]
fn monte_carlo_agrees_with_them() {
    let sandbox = Sandbox::new();
    for (name, text, expected) in studies(&sandbox) {
        sandbox.run(
            &name,
            &text.replace("mode = \"exhaustive\"", "trials = 1500\nswaps = 4\nsigmas = 4"),
        );
        let summary = sandbox.csv(&format!("{name}/summary.csv"));
        for row in expected {
            let found = summary.one(&[("quantity", row.text("quantity"))]);
            let value = row.number("value");
            assert!(found.number("lower") <= found.number("upper"), "{name}: {found:?}");
            // Among 120 means, one is beyond 4.5 standard errors with probability 0.001.
            let room = 1e-9
                + if found.text("basis") == "witness" {
                    0.0
                } else {
                    4.5 * found.number("std_error")
                };
            assert!(
                found.number("lower") - room <= value && value <= found.number("upper") + room,
                "{name}: {found:?} against {value}"
            );
        }
    }
}

const TWO_ROWS: &str = "x,y,w\n1,1,0.7\n-1,-1,0.3\n";
const ON_TWO_ROWS: &str =
    "data = { path = 'two.csv', target = 'y', weight = 'w', scale = 'none', features = ['x'] }";

#[test]
fn samples_taken_without_order_give_the_closed_form() {
    // The mean of m labels of mean 0.4 has the gap Var(y)/2m, and a swap moves its loss by 1/m.
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", TWO_ROWS);
    sandbox.run("s", &format!("mode = 'exhaustive'\nm = 30\n{ON_TWO_ROWS}\nfamily = {{ kind = 'singleton', learner = 'mean' }}"));
    let summary = sandbox.csv("s/summary.csv");
    let gap = (1.0 - 0.4 * 0.4) / 60.0;
    for (quantity, value) in
        [("gap_sup", gap), ("chi_bar", gap), ("rademacher", gap / 2.0), ("beta", 1.0 / 30.0)]
    {
        let found = summary.one(&[("quantity", quantity)]);
        assert!(
            (found.number("estimate") - value).abs() < 1e-12 && found.text("trials") == "31",
            "{found:?}"
        );
    }
    assert_eq!(sandbox.csv("s/claims.csv").one(&[("claim", "gap-cv")]).text("verdict"), "tight");
}

#[test]
fn the_transductive_complexity_is_that_of_its_definition() {
    // With the mean as the learner and m = n = 2, the union holds the mean of any two labels of U.
    let bits = |pattern: usize| (0..4).map(move |i| if pattern >> i & 1 == 1 { 1.0 } else { -1.0 });
    let complexity = |labels: &[f64]| {
        let supremum = |signs: usize| {
            let means = (0..4).flat_map(|i| (0..i).map(move |j| (labels[i] + labels[j]) / 2.0));
            means
                .map(|u| bits(signs).zip(labels).map(|(sign, y)| sign * (u - y).abs() / 4.0).sum())
                .fold(f64::MIN, f64::max)
        };
        (0..16).map(supremum).sum::<f64>() / 16.0
    };
    let law = (0..16).map(|u| {
        (bits(u).map(|y| 0.5 + 0.2 * y).product::<f64>(), complexity(&bits(u).collect::<Vec<_>>()))
    });
    let (mean, largest) = law
        .fold((0.0, 0.0f64), |(mean, largest), (p, value)| (mean + p * value, largest.max(value)));

    let sandbox = Sandbox::new();
    sandbox.write("two.csv", TWO_ROWS);
    let study = format!(
        "m = 2\nmeasure = ['rademacher_transductive', 'rademacher_transductive_max']\n{ON_TWO_ROWS}\n\
         family = {{ kind = 'singleton', learner = 'mean' }}"
    );
    sandbox.run("all", &format!("mode = 'exhaustive'\n{study}"));
    sandbox.run("drawn", &study);
    let row = |folder: &str, quantity| {
        sandbox.csv(&format!("{folder}/summary.csv")).one(&[("quantity", quantity)])
    };
    assert!((row("all", "rademacher_transductive").number("estimate") - mean).abs() < 1e-12);
    assert!((row("all", "rademacher_transductive_max").number("upper") - largest).abs() < 1e-12);
    let drawn = row("drawn", "rademacher_transductive");
    assert!((drawn.number("estimate") - mean).abs() < 4.0 * drawn.number("std_error"));
    assert!(
        (0.5 * largest..=largest)
            .contains(&row("drawn", "rademacher_transductive_max").number("estimate"))
    );
}
