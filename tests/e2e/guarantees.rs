//! The project's own bounds: they say something of a learner that learns, and hold of one that cheats.

use std::collections::HashMap;

use stabilab::{BoxError, Learner, Sample, Study, Verdict};

use crate::support::{Sandbox, repository};

/// Recalls the labels that it has seen. Elsewhere it answers by a coin that its seed tosses.
struct Memoriser;

impl Learner for Memoriser {
    type Model = (HashMap<u64, f64>, u64);

    fn identity(&self) -> String {
        "memoriser".into()
    }

    fn fit(&self, sample: &Sample<'_>) -> Result<Self::Model, BoxError> {
        Ok((sample.points().map(|(x, y)| (x[0].to_bits(), y)).collect(), sample.seed()))
    }

    fn predict(&self, (seen, seed): &Self::Model, x: &[f64]) -> f64 {
        let mix = |z: u64| (z ^ (z >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let heads = mix(mix(x[0].to_bits() ^ mix(*seed))) >> 63 == 1;
        seen.get(&x[0].to_bits()).copied().unwrap_or(if heads { 1.0 } else { -1.0 })
    }
}

#[test]
fn bagging_direct_covers_cheats_and_each_of_its_terms_is_needed() {
    // Large bags make the memory count, and many free members make the coins count.
    let without_bags = "(3 + loss_degree)/4*sqrt(ln(e*cap^loss_degree/delta)/(2*m))";
    let without_cap = "p/m + sqrt(ln(e/delta)/(2*m))";
    for (loss, bags, too_small) in [
        ("absolute", "k = 2, p = 50, cap = 2", without_bags),
        ("squared", "k = 1, p = 49, cap = 1", without_bags),
        ("absolute", "k = 400, p = 1, cap = 400", without_cap),
    ] {
        let study = format!(
            "m = 100\ntrials = 300\ndelta = 0.2\nloss = '{loss}'\nmeasure = ['gap_sup']\n\
             data = {{ kind = 'random-labels', size = 1000, dimension = 2 }}\n\
             family = {{ kind = 'bagging', {bags}, learner = 'memoriser' }}\n\
             claim = [{{ id = 'too-small', tail = 'gap_sup <= {too_small}' }}]"
        );
        let study = Study::parse(&study).unwrap().with_learner("memoriser", Memoriser);
        let cell = study.run().unwrap().cells.remove(0);
        let [direct, small] = ["bagging-direct", "too-small"].map(|id| cell.claim(id).unwrap());
        assert!(direct.measured.unwrap() <= direct.bound.unwrap().0, "{bags}: {direct:?}");
        assert_eq!(direct.guarantee.is_some(), loss == "absolute", "{bags}: {direct:?}");
        assert_eq!(small.verdict, Verdict::Refuted, "{bags}: {small:?}");
    }
}

const TREES: &str = r#"
    m = [16, 256]
    trials = 200
    measure = ["gap_sup", "risk_train"]
    data = { kind = "gaussian-classes", size = 2048, dimension = 4, noise = 0.8 }
    family = { kind = "bagging", k = 32, p = "ceil(m^0.45)", cap = 2, learner = { kind = "tree", max_depth = 8 } }
"#;

#[test]
fn bagged_trees_get_an_informative_guarantee_once_m_is_large_enough() {
    let sandbox = Sandbox::new();
    let shown = sandbox.run("trees", TREES).stdout;
    assert!(shown.contains(" 0 of 200 samples") && shown.contains("200 of 200 samples"), "{shown}");
    let claims = sandbox.csv("trees/claims.csv");
    let summary = sandbox.csv("trees/summary.csv");
    for (m, informative) in [("16", "FALSE"), ("256", "TRUE")] {
        let row = claims.one(&[("m", m), ("claim", "bagging-direct")]);
        let train = summary.one(&[("m", m), ("quantity", "risk_train")]).number("estimate");
        assert!((row.number("risk_bound") - train - row.number("bound_high")).abs() < 1e-12);
        assert_eq!(row.text("informative"), informative);
    }
    let row = claims.one(&[("m", "256"), ("claim", "bagging-direct")]);
    let bound = 13.0 / 256.0 + ((1.0 + 40f64.ln()) / 512.0).sqrt();
    assert!(
        (row.number("bound_high") - bound).abs() < 1e-12 && row.number("ratio") < 5.0,
        "{row:?}"
    );
}

#[test]
fn bagging_direct_needs_a_loss_that_is_linear_or_quadratic() {
    let sandbox = Sandbox::new();
    let tiny = TREES.replace("[16, 256]", "8").replace("200", "5");
    let real = tiny.replace("gaussian-classes", "linear");
    for (loss, study) in [("zero-one", &tiny), ("ramp", &tiny), ("absolute", &real)] {
        sandbox.run(loss, &format!("loss = '{loss}'\n{study}"));
        let row = sandbox.csv(&format!("{loss}/claims.csv")).one(&[("claim", "bagging-direct")]);
        assert_eq!([row.text("verdict"), row.text("risk_bound")], ["not-applicable", ""]);
    }
}

#[test]
fn localised_is_the_formula_where_ridge_fits_one_number() {
    // With x = 1 and labels ±1 at even odds, w* = 0, G = −y, and every loss there is ½, so ε₁ is 0.
    let sandbox = Sandbox::new();
    sandbox.write("coin.csv", "x,y\n1,1\n1,-1\n");
    let study = "m = 1000\ntrials = 1\nmeasure = ['gap_sup']\n\
                 data = { path = 'coin.csv', target = 'y', features = ['x'], scale = 'none' }\n\
                 family = { kind = 'distillation', gamma = 0.125, learner = { kind = 'ridge', lambda = 1000 } }";
    sandbox.run("coin", study);
    let m = 1000f64;
    let t = (2.0f64 / (0.7 * 0.05)).ln();
    let bousquet = |mean: f64, v: f64, b: f64| {
        mean + (2.0 * t * (v + 2.0 * b * mean) / m).sqrt() + b * t / (3.0 * m)
    };
    let reach = 0.5 * bousquet(m.sqrt().recip(), 1.0, 1.0) / 1000.0;
    let expected = 0.125 + bousquet(2.0 * reach / m.sqrt(), reach * reach, 2.0 * reach);
    let found = sandbox.csv("coin/claims.csv").one(&[("claim", "localised")]).number("bound_high");
    assert!((found - expected).abs() < 1e-8, "{found} for {expected}");
}

#[test]
fn localised_covers_a_fit_that_learns_within_a_small_factor() {
    let study = "m = 4096\ntrials = 400\nmeasure = ['gap_sup', 'risk_train']\n\
                 data = { kind = 'gaussian-classes', size = 2048, dimension = 4, noise = 0.8 }\n\
                 family = { kind = 'singleton' }\nsweep = { 'family.learner' = ['ridge', 'logistic'] }";
    for cell in Study::parse(study).unwrap().run().unwrap().cells {
        let row = cell.claim("localised").unwrap();
        assert_eq!((row.verdict, row.informative), (Verdict::Holds, Some(true)), "{row:?}");
        assert!(row.guarantee.unwrap() < 5.0 * row.measured.unwrap(), "{row:?}");
    }
}

#[test]
fn localised_agrees_with_a_separate_program() {
    let blend = "kind = 'mixture', learners = [{ kind = 'ridge', lambda = 0.5 }, 'logistic']";
    // From tests/exact/localised.py.
    for (table, family, expected) in [
        ("real.csv", "kind = 'singleton', learner = 'ridge'", 0.02952118),
        ("real.csv", "kind = 'singleton', learner = 'logistic'", 0.05533384),
        ("binary.csv", blend, 0.14640687),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(table, std::fs::read(repository("tests/exact").join(table)).unwrap());
        let study = format!(
            "m = 500\ntrials = 1\nmeasure = ['gap_sup']\nfamily = {{ {family} }}\n\
             data = {{ path = '{table}', target = 'y', weight = 'weight', scale = 'none' }}"
        );
        sandbox.run("out", &study);
        let found = sandbox.csv("out/cells.csv").one(&[("m", "500")]).number("localised_gap");
        // The search for θ is short, which can only raise the bound.
        assert!((-1e-6..1e-3).contains(&(found / expected - 1.0)), "{found} for {expected}");
    }
}

#[test]
fn a_vacuous_localised_bound_names_the_first_size_at_which_it_is_not() {
    let at = |m: f64| {
        let study = format!(
            "m = {m}\ntrials = 1\nmeasure = ['gap_sup']\nfamily = {{ kind = 'singleton', learner = 'ridge' }}\n\
             data = {{ kind = 'gaussian-classes', size = 256, dimension = 4 }}"
        );
        let sandbox = Sandbox::new();
        sandbox.run("out", &study);
        sandbox.csv("out/claims.csv").one(&[("claim", "localised")])
    };
    let from = at(4.0).number("guarantee_from_m");
    assert_eq!(at(from).text("guarantee"), "proved");
    assert_eq!(at((from / 2.0).floor()).text("guarantee"), "vacuous");
}

#[test]
fn the_swap_variance_of_a_coin_is_its_variance() {
    // Ψ is 0.1 less the share of a row with probability 0.1. For a mean, Efron–Stein is an equality.
    let sandbox = Sandbox::new();
    sandbox.write("coin.csv", "x,y,w\n1,1,9\n1,-1,1\n");
    let study = "m = 12\ndelta = 0.2\nmeasure = ['gap_sup', 'swap_variance']\n\
                 data = { path = 'coin.csv', target = 'y', weight = 'w', features = ['x'], scale = 'none' }\n\
                 family = { kind = 'fixed', class = 'constant', value = 1 }\n\
                 claim = [{ id = 'too-small', tail = 'gap_sup <= mean_gap_sup + sqrt(swap_variance)/4' }]";
    let variance = 0.1 * 0.9 / 12.0;
    for mode in ["exhaustive", "monte-carlo"] {
        sandbox.run(mode, &format!("mode = '{mode}'\ntrials = 20000\n{study}"));
        let row = sandbox.csv(&format!("{mode}/summary.csv")).one(&[("quantity", "swap_variance")]);
        let error = (row.number("estimate") - variance).abs();
        assert!(error <= 4.0 * row.number("std_error") + 1e-12, "{row:?}");
        let claims = sandbox.csv(&format!("{mode}/claims.csv"));
        let [bound, small] = ["efron-stein", "too-small"].map(|id| claims.one(&[("claim", id)]));
        assert_eq!([bound.text("verdict"), small.text("verdict")], ["holds", "refuted"]);
        let expected = 2.0 * variance.sqrt();
        assert!(
            bound.number("bound_low") - 1e-9 < expected
                && expected < bound.number("bound_high") + 1e-9
        );
    }
}
