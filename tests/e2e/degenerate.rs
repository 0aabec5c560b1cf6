//! Random tiny studies with repeated x, opposite labels, ties, exact zeros and rare rows, where
//! enumeration gives the truth.

use std::collections::BTreeMap;
use std::sync::Arc;

use ndarray::Array1;
use rand::RngExt;
use rand::seq::IndexedRandom;
use stabilab_bounds::{Judgement, Verdict};
use stabilab_estimator::Grounds;
use stabilab_findings::CellFindings;
use stabilab_sampler::{Population, Purpose, Stream, in_rows, stream};

use crate::support::{evaluate, judgement, wrongly_refuted};

const LEARNERS: [&str; 10] = [
    "'mean'",
    "{ kind = 'ridge', lambda = 2 }",
    "{ kind = 'ridge', lambda = 0.01 }",
    "{ kind = 'kernel-ridge', lambda = 3 }",
    "{ kind = 'kernel-ridge', bandwidth = 0.05 }",
    "{ kind = 'logistic', lambda = 0.5 }",
    "'logistic'",
    "{ kind = 'sgd', step = 0.3 }",
    "{ kind = 'knn', k = 2 }",
    "{ kind = 'tree', max_depth = 1 }",
];
const FAMILIES: [&str; 17] = [
    "'singleton', learner = LEARNER",
    "'singleton', learner = LEARNER",
    "'fixed', radius = SIZE",
    "'fixed', class = 'stumps'",
    "'fixed', class = 'all'",
    "'fixed', class = 'constant', value = 0",
    "'linear-span', radius = SIZE",
    "'distillation', gamma = SIZE, learner = LEARNER",
    "'distillation', students = 'linear', gamma = SIZE, learner = LEARNER",
    "'anti-distillation', gamma = SIZE, sample_gamma = 0.1, learner = LEARNER",
    "'bagging', k = 3, p = 2, cap = 1.6, replace = true, learner = LEARNER",
    "'mixture', radius = SIZE, learners = ['mean', LEARNER]",
    "'feature-map', radius = SIZE",
    "'feature-map', map = 'standardise', radius = SIZE",
    "'feature-map', map = 'network', hidden = 2, epochs = 3, radius = SIZE",
    "'pcr', radius = SIZE",
    "'switching'",
];
const LOSSES: [&str; 5] =
    ["'absolute'", "'squared'", "{ kind = 'ramp', margin = 0.5 }", "'zero-one'", "'zero-one'"];

struct Case {
    study: String,
    population: Arc<Population>,
    rng: Stream,
}

impl Case {
    fn new(number: usize) -> Self {
        let mut rng = stream(0, Purpose::Verify, 0, number as u64);
        let (rows, loss): (usize, _) = (rng.random_range(1..4), number % LOSSES.len());
        let binary = rng.random();
        let repeats = rng.random();
        let rarity = *[1.0, 1.0, 0.02, 1e-4].choose(&mut rng).unwrap();
        // Coarse values make ties and predictions of exactly 0 common.
        let mut coarse = || f64::from(rng.random_range(-3..=3)) / 4.0;
        let mut x: Vec<f64> = (0..2 * rows).map(|_| coarse()).collect();
        let needs_sign = |y: f64| binary || (loss >= 2 && y == 0.0);
        let mut y: Vec<f64> = (0..rows)
            .map(|_| coarse())
            .map(|y| if needs_sign(y) { y.signum() } else { y })
            .collect();
        if repeats && rows > 1 {
            (x[2], x[3], y[1]) = (x[0], x[1], -y[0]);
        }
        let mut weights: Vec<f64> = (0..rows).map(|_| 1.0 + 4.0 * coarse().max(0.0)).collect();
        weights[rows - 1] *= rarity;
        let family = FAMILIES[number % FAMILIES.len()]
            .replace("LEARNER", LEARNERS.choose(&mut rng).unwrap())
            .replace("SIZE", ["0.25", "0.7", "2.5"].choose(&mut rng).unwrap());
        let m = rng.random_range(1..5);
        let loss = LOSSES[loss];
        let study =
            format!("m = {m}\ndelta = 0.3\nloss = {loss}\nfamily = {{ kind = {family} }}\n");
        Self {
            study,
            population: Arc::new(
                Population::new(in_rows(x, 2), Array1::from_vec(y), Some(Array1::from(weights)))
                    .unwrap(),
            ),
            rng,
        }
    }

    fn run(&self, head: &str, tail: &str) -> CellFindings {
        evaluate(&format!("{head}\n{}{tail}", self.study), Some(self.population.clone()))
    }
}

#[test]
fn no_theorem_falls_and_no_witness_beats_its_proof() {
    let mut settled = 0;
    for number in 0..1020 {
        let case = Case::new(number);
        let exact = case.run("mode = 'exhaustive'", "");
        let drawn = case.run("trials = 20\nswaps = 3\nsigmas = 1", "");
        let name = format!("case {number}: {}{:?}", case.study, case.population.labels());
        for cell in [&exact, &drawn] {
            assert_eq!(wrongly_refuted(cell), Vec::<&Judgement>::new(), "{name}");
            assert_eq!(cell.unconverged, 0, "{name}");
        }
        for quantity in ["beta", "diameter", "gap_sensitivity"].iter().filter(|_| exact.empty == 0)
        {
            let [truth, witness] = [&exact, &drawn].map(|cell| cell.estimate(quantity).unwrap());
            let proved = exact.plan.constants.get(&format!("{quantity}_proved")).unwrap_or(2.0);
            assert!(truth.estimate.unwrap() <= proved + 1e-9, "{name}: {truth:?}");
            assert!(witness.estimate <= truth.upper.map(|most| most + 1e-9), "{name}: {witness:?}");
        }
        let [truth, witness] = [&exact, &drawn].map(|cell| cell.estimate("chi").unwrap());
        assert!(witness.estimate <= truth.upper.map(|most| most + 1e-9), "{name}: {witness:?}");
        let is_settled = |row: &&Judgement| matches!(row.verdict, Verdict::Holds | Verdict::Tight);
        settled += exact.judgements.iter().filter(is_settled).count();
    }
    assert!(settled > 2000, "only {settled} verdicts were not vacuous");
}

const QUANTITIES: [&str; 10] = [
    "gap_sup",
    "gap_erm",
    "risk_erm",
    "risk_train",
    "chi_bar",
    "diameter_bar",
    "beta_mean",
    "rademacher",
    "beta",
    "mean_gap_sup",
];
const MEASURE: &str = "measure = ['gap_sup', 'gap_erm', 'risk_erm', 'risk_train', 'chi_bar', \
                       'diameter_bar', 'beta_mean', 'rademacher', 'beta']";

/// a ≤ b + c, with c near where it turns from true to false, written in four ways.
fn random_claim(rng: &mut Stream, exact: &CellFindings) -> (&'static str, [String; 4]) {
    let mut term = || {
        let name = QUANTITIES.choose(rng).unwrap();
        let value = exact.estimate(name.trim_start_matches("mean_")).unwrap().estimate.unwrap();
        match rng.random_range(0..6) {
            0 => (format!("2*{name}"), 2.0 * value),
            1 => (format!("{name}^2"), value * value),
            2 => (format!("sqrt(abs({name}))"), value.abs().sqrt()),
            3 => ("1/m".to_owned(), 1.0 / exact.plan.m as f64),
            _ => (name.to_string(), value),
        }
    };
    let (a, left) = term();
    let (b, right) = term();
    let room = [0.0, 1e-5, 1e-3, 0.03, 0.1, 0.3].choose(rng).unwrap();
    let c = left - right + if rng.random() { *room } else { -room };
    let forms = [
        format!("{a} <= {b} + {c:e}"),
        format!("{b} >= {a} - {c:e}"),
        format!("{a} - {b} - {c:e} <= 0"),
        format!("-{b} <= {c:e} - {a}"),
    ];
    (["mean", "tail"].choose(rng).unwrap(), forms)
}

#[test]
fn sampled_verdicts_agree_with_enumeration_however_a_claim_is_arranged() {
    let mut counts: BTreeMap<Option<Grounds>, [usize; 2]> = BTreeMap::new();
    for number in 0..340 {
        let mut case = Case::new(number);
        let listed = format!("mode = 'exhaustive'\n{MEASURE}");
        let values = case.run(&listed, "");
        if values.empty > 0 {
            continue;
        }
        let claims: Vec<_> = (0..5).map(|_| random_claim(&mut case.rng, &values)).collect();
        let mut text = String::new();
        for (index, (kind, forms)) in claims.iter().enumerate() {
            for (form, inequality) in forms.iter().enumerate() {
                text += &format!("[[claim]]\nid = 'c{index}-{form}'\n{kind} = '{inequality}'\n");
            }
        }
        let exact = case.run(&listed, &text);
        let drawn = case.run(&format!("trials = 200\nswaps = 2\nsigmas = 1\n{MEASURE}"), &text);
        for (index, claim) in claims.iter().enumerate() {
            let [truth, found] = [&exact, &drawn].map(|cell| {
                let rows = [0, 1, 2, 3].map(|form| judgement(cell, &format!("c{index}-{form}")));
                let decided = rows.iter().filter(|row| row.verdict != Verdict::Inconclusive);
                let mut verdicts: Vec<_> = decided.map(|row| row.verdict).collect();
                verdicts.dedup();
                assert!(verdicts.len() <= 1, "case {number}, {claim:?}: {rows:?}");
                rows[0]
            });
            let is_true =
                |row: &Judgement| matches!(row.verdict, Verdict::Holds | Verdict::Vacuous);
            let is_wrong = match found.verdict {
                Verdict::Refuted => is_true(truth) || truth.verdict == Verdict::Tight,
                // Tight promises only that the sides are within a tenth of the larger.
                Verdict::Tight => truth.measured.zip(truth.bound).is_some_and(|(left, right)| {
                    let constant = claim.1[0].rsplit(' ').next().unwrap().parse::<f64>().unwrap();
                    let larger = right.high - constant.min(0.0);
                    left - right.high > 0.1 * larger.abs() + 1e-6
                }),
                _ => is_true(found) && truth.verdict == Verdict::Refuted,
            };
            if is_wrong {
                println!("case {number}, {}{claim:?}: {found:?}\nagainst {truth:?}", case.study);
            }
            let [all, wrong] = counts.entry(found.grounds).or_default();
            *all += 1;
            *wrong += usize::from(is_wrong);
        }
    }
    println!("verdicts, and those that were wrong: {counts:?}");
    let total = |index: usize| counts.values().map(|count| count[index]).sum::<usize>();
    assert!(total(0) >= 1000 && counts[&None][0] < total(0) * 2 / 3, "{counts:?}");
    // The manual promises an error of 0.001 for a study, so even one is unlikely in 340.
    assert_eq!(
        [Grounds::Exact, Grounds::DistributionFree].map(|grounds| counts[&Some(grounds)][1]),
        [0, 0]
    );
}
