//! The bounds that take a learner as a black box.

use super::{THREE_ROWS, assert_equal, expected, with_the_tables};
use crate::support::Sandbox;

const NEAREST: &str = "family = { kind = 'singleton', learner = { kind = 'knn', k = 1 } }";

#[test]
fn black_box_cmi_is_exact_with_every_mask_and_a_bound_with_one() {
    let sandbox = with_the_tables();
    let study = format!("{THREE_ROWS}\n{NEAREST}\nmeasure = []\nverify = ['black-box-cmi']");
    sandbox.run("exact", &format!("mode = 'exhaustive'\n{study}"));
    sandbox.run(
        "drawn",
        &format!("trials = 4000\nsweep.'parameters.black-box-cmi.masks' = [1, 64]\n{study}"),
    );

    let (_, exact) = expected("knn 1").remove(0);
    let row = sandbox.csv("exact/ranking.csv").one(&[("claim", "black-box-cmi")]);
    assert_equal(row.number("bound"), exact, "black-box-cmi");
    assert_eq!((row.text("verdict"), row.text("one_sample")), ("holds", "FALSE"));

    let drawn = sandbox.csv("drawn/ranking.csv").all(&[("claim", "black-box-cmi")]);
    assert!(drawn[0].number("bound_low") > row.number("truth"), "{drawn:?}");
    let width = drawn[1].number("bound_high") - drawn[1].number("bound_low");
    assert!((drawn[1].number("bound") - exact).abs() < width && width < 0.03, "{drawn:?}");
}

#[test]
fn the_compression_bound_has_its_computed_value() {
    let words = ["bound", "compression", "m=100", "kept=5", "errors=10", "delta=0.05"];
    let shown: f64 = Sandbox::new().ok(&words).stdout.trim().parse().unwrap();
    assert_equal(shown, expected("formulas")[1].1, "compression");
}

/// The nearest neighbour needs one point of each class. Until it has a second, it is a constant.
#[test]
fn compression_keeps_one_point_of_each_of_two_clusters() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", "x,y\n-1,-1\n-0.9,-1\n0.9,1\n1,1\n");
    let data = "data = { kind = 'csv', path = 'table.csv', target = 'y' }";
    sandbox.run(
        "run",
        &format!("m = 100\ntrials = 30\nmeasure = []\nverify = ['compression']\n{data}\n{NEAREST}"),
    );

    let trials = sandbox.csv("run/extras/compression.csv");
    assert_eq!(trials.all(&[("kept", "2"), ("errors", "0"), ("compressed_risk", "0")]).len(), 30);
    // With no error, kl(0‖R) = −ln(1 − R).
    let bound = 1.0 - (0.05 / (100.0 * 4950.0_f64)).powf(1.0 / 98.0);
    let row = sandbox.csv("run/ranking.csv").one(&[("claim", "compression")]);
    assert_equal(row.number("bound"), bound, "compression");
    assert_eq!((row.text("about"), row.text("one_sample")), ("compressed-tail", "TRUE"));
}
