//! Intervals cover as often as they say, true claims stand, and false ones fall.

use std::sync::Arc;

use ndarray::Array1;
use stabilab_bounds::{Judgement, Verdict};
use stabilab_estimator::Basis;
use stabilab_sampler::{Population, in_rows};

use crate::support::{evaluate, verdict, wrongly_refuted};

const TINY: &str =
    "m = 3\ndata = { path = 'binary.csv', target = 'y', weight = 'weight', scale = 'none' }\n";
const RIDGE: &str = "family = { kind = 'singleton', learner = { kind = 'ridge', lambda = 0.5 } }\n";

#[test]
fn intervals_cover_the_exact_values_95_times_in_100() {
    // For a singleton two of the claims are equalities, the hardest case for a verdict.
    let exact = evaluate(&format!("mode = 'exhaustive'\n{TINY}{RIDGE}"), None);
    let quantities =
        ["gap_sup", "chi_bar", "rademacher", "rademacher_h", "beta_mean", "risk_erm", "risk_train"];
    let mut covered = [0; 7];
    let mut refuting_seeds = 0;
    for seed in 0..400 {
        let drawn = evaluate(
            &format!(
                "seed = {seed}\ntrials = 150\nswaps = 2\nsigmas = 2\nsearch = false\n{TINY}{RIDGE}"
            ),
            None,
        );
        refuting_seeds += usize::from(!wrongly_refuted(&drawn).is_empty());
        for (count, quantity) in covered.iter_mut().zip(quantities) {
            let (low, high) = drawn.estimate(quantity).unwrap().interval.unwrap();
            *count += usize::from(
                (low..=high).contains(&exact.estimate(quantity).unwrap().estimate.unwrap()),
            );
        }
    }
    // Bin(400, 0.95) is 380 ± 4.4, and Bin(400, 0.001) is above 3 with probability 0.0008.
    assert!(covered.iter().all(|count| (365..=395).contains(count)), "{covered:?}");
    assert!(refuting_seeds <= 3);
    println!("covered in {covered:?} of 400 seeds; {refuting_seeds} seeds refuted a true claim");
}

#[test]
fn one_unseen_outlier_refutes_nothing() {
    // One row in 16384 has the loss 1. A run that misses it sees Ψ = 1/16384 > χ̄ = 0 in every trial.
    let labels = (0..16384).map(|row| if row == 0 { -1.0 } else { 1.0 }).collect();
    let population = Arc::new(
        Population::new(
            in_rows((0..16384).map(f64::from).collect(), 1),
            Array1::from_vec(labels),
            None,
        )
        .unwrap(),
    );
    let mut would_mislead = 0;
    for seed in 0..10 {
        let study = format!(
            "seed = {seed}\nm = 20\ntrials = 200\nswaps = 1\nsigmas = 1\nmeasure = ['gap_sup', 'chi_bar', 'rademacher']\n\
             family = {{ kind = 'fixed', class = 'constant' }}"
        );
        let cell = evaluate(&study, Some(population.clone()));
        let [gap, chi] = ["gap_sup", "chi_bar"].map(|quantity| cell.estimate(quantity).unwrap());
        would_mislead += usize::from(gap.std_error == Some(0.0) && gap.estimate > chi.estimate);
        assert_eq!(wrongly_refuted(&cell), Vec::<&Judgement>::new());
    }
    assert!(would_mislead >= 3, "the case no longer tempts a plain t test");
}

#[test]
fn a_bound_made_wrong_on_purpose_is_refuted() {
    let claims = "claim = [{ id = 'no-two', mean = 'gap_sup <= rademacher' }, { id = 'no-spread', tail = 'gap_sup <= chi_bar' },\n\
                  { id = 'true', tail = 'gap_sup <= 0.9' }]";
    for mode in ["mode = 'exhaustive'", "trials = 4000\nswaps = 2\nsigmas = 2"] {
        let cell = evaluate(&format!("{mode}\n{TINY}{RIDGE}{claims}"), None);
        assert_eq!(
            ["no-two", "no-spread", "true"].map(|claim| verdict(&cell, claim)),
            [Verdict::Refuted, Verdict::Refuted, Verdict::Holds]
        );
    }
}

#[test]
fn a_linear_family_that_leaves_the_unit_interval_gets_a_bracket() {
    // The losses of the rows are no longer linear in w, so Ψ is found on a grid over the disc.
    let x = [[0.8, 0.3], [0.8, 0.3], [-0.5, 0.6], [0.1, -0.9]];
    let y = [1.0, -1.0, -1.0, 1.0];
    let p = [0.4, 0.1, 0.3, 0.2];
    let disc = (0..=60).flat_map(|ring| {
        (0..360).map(move |step| (f64::from(ring) / 20.0, f64::from(step).to_radians()))
    });
    let loss = |(length, angle): (f64, f64), j: usize| {
        ((length * (angle.cos() * x[j][0] + angle.sin() * x[j][1]) - y[j]).abs() / 2.0).min(1.0)
    };
    let losses: Vec<[f64; 4]> = disc.map(|w| [0, 1, 2, 3].map(|j| loss(w, j))).collect();
    let gap = |sample: [usize; 3]| {
        let gaps = losses.iter().map(|loss| {
            (0..4).map(|j| p[j] * loss[j]).sum::<f64>()
                - sample.iter().map(|&j| loss[j] / 3.0).sum::<f64>()
        });
        gaps.fold(f64::MIN, f64::max) * sample.iter().map(|&j| p[j]).product::<f64>()
    };
    let on_grid: f64 = (0..64).map(|index| gap([index % 4, index / 4 % 4, index / 16])).sum();
    let cell = evaluate(
        &format!("mode = 'exhaustive'\n{TINY}family = {{ kind = 'fixed', radius = 3 }}"),
        None,
    );
    let found = cell.estimate("gap_sup").unwrap();
    assert_eq!(found.basis, Basis::Bracket);
    assert!(
        (found.estimate.unwrap() - on_grid).abs() < 0.02 && on_grid <= found.upper.unwrap(),
        "{found:?} against {on_grid}"
    );
    assert_eq!(wrongly_refuted(&cell), Vec::<&Judgement>::new());
}
