//! The judge on made-up trials, whose right verdicts follow from arithmetic.

use stabilab_bounds::Verdict::{Holds, Inconclusive, NotApplicable, Refuted, Tight, Vacuous};
use stabilab_bounds::{
    Claim, Comparison, Context, Form, Formula, Guarantee, Judgement, Reason, STUDY_ERROR,
    Statement, Verdict, judge, ledger,
};
use stabilab_estimator::{
    Constants, Count, Evidence, Grounds, Mode, Outcome, Records, Scheme, Setup, Status, Subject,
};

/// A cell at m = 100 in which `value(trial, column)` is what was measured. NaN is a failure.
fn cell(scheme: Scheme, trials: usize, value: impl Fn(usize, &str) -> f64) -> Evidence {
    let names = ["gap_sup", "beta", "chi_bar", "rademacher"];
    let mut constants = Constants::default();
    constants.set("m", 100.0);
    let passes = Setup::passes(&names, &constants, Mode::MonteCarlo);
    let mut tables: Vec<_> =
        passes.into_iter().map(|pass| Records::new(pass.layout, trials)).collect();
    for (table, trial) in (0..tables.len()).flat_map(|table| (0..trials).map(move |n| (table, n))) {
        let columns = tables[table].layout.columns.iter();
        let values: Vec<f64> =
            columns.map(|of| value(trial, of.name.trim_end_matches("_upper"))).collect();
        let status = if values[0].is_nan() { Status::NoConvergence } else { Status::Ok };
        tables[table].record(trial, &Outcome { status, values });
    }
    let all = Setup::MEASUREMENTS.iter().flat_map(|measurement| measurement.quantities);
    let quantities = all.filter(|quantity| names.contains(&quantity.name)).collect();
    let witnesses = Vec::new();
    Evidence {
        quantities,
        scheme,
        planned: trials,
        tables,
        witnesses,
        constants,
        row_weights: None,
    }
}

fn drawn(trials: usize, gap: impl Fn(usize) -> f64) -> Evidence {
    cell(Scheme::IndependentPoints(Count::Fixed), trials, |trial, column| {
        if column == "gap_sup" { gap(trial) } else { 0.0 }
    })
}

fn listed(law: &[(f64, f64)]) -> Evidence {
    let scheme = Scheme::Enumeration(law.iter().map(|(_, probability)| *probability).collect());
    cell(scheme, law.len(), |trial, column| if column == "gap_sup" { law[trial].0 } else { 0.0 })
}

/// Spread evenly over [0, 0.2].
fn uniform(trial: usize) -> f64 {
    (trial % 101) as f64 / 500.0
}

fn judged(claim: &Claim, evidence: &Evidence) -> Judgement {
    let mut settings = Constants::default();
    settings.set("delta", 0.05);
    judge(
        claim,
        &Context {
            evidence,
            settings: &settings,
            alpha: STUDY_ERROR,
            searched: false,
            has_stated_proofs: false,
            is_reseeded: false,
            outlook: &[],
        },
    )
}

fn mean(inequality: &str, evidence: &Evidence) -> Judgement {
    judged(
        &Claim::new("a", Form::User, Comparison::parse(inequality).unwrap(), Statement::Mean),
        evidence,
    )
}

fn tail(inequality: &str, evidence: &Evidence) -> Judgement {
    let statement = Statement::Tail(Formula::parse("delta").unwrap());
    judged(
        &Claim::new("a", Form::User, Comparison::parse(inequality).unwrap(), statement),
        evidence,
    )
}

fn outcome(row: Judgement) -> (Verdict, Option<Grounds>) {
    (row.verdict, row.grounds)
}

#[test]
fn an_enumerated_mean_gets_each_verdict_exactly() {
    let evidence = listed(&[(0.1, 0.75), (0.5, 0.25)]);
    for (bound, verdict) in [("0.1999", Refuted), ("0.2", Tight), ("0.2001", Holds), ("1", Vacuous)]
    {
        let row = mean(&format!("gap_sup <= {bound}"), &evidence);
        assert!((row.measured.unwrap() - 0.2).abs() < 1e-15);
        assert_eq!(outcome(row), (verdict, Some(Grounds::Exact)), "{bound}");
    }
    assert_eq!(mean("gap_sup <= mu", &evidence).verdict, NotApplicable);
}

#[test]
fn an_enumerated_tail_turns_at_delta() {
    for (rare, verdict) in [(0.05, Holds), (0.0501, Refuted)] {
        assert_eq!(
            tail("gap_sup <= 0.3", &listed(&[(0.1, 1.0 - rare), (0.5, rare)])).verdict,
            verdict
        );
    }
}

#[test]
fn a_clean_tail_takes_the_trials_that_clopper_and_pearson_ask_for() {
    // The error is shared by four limits, and 0.95¹⁶¹ > 0.00025 > 0.95¹⁶².
    let [few, enough] = [161, 162].map(|trials| tail("gap_sup <= 0.3", &drawn(trials, uniform)));
    assert!(few.reasons.contains(&Reason::TakesTrials { needed: 162.0, rate: 0.05 }));
    assert_eq!(outcome(enough), (Holds, Some(Grounds::DistributionFree)));
}

#[test]
fn student_s_interval_supports_a_claim_and_never_refutes_one() {
    // The mean is 0.1 with a standard error of 0.0029, and a value could be anywhere in [-1, 1].
    let evidence = drawn(404, uniform);
    let at = |bound: f64| outcome(mean(&format!("gap_sup <= {bound}"), &evidence));
    assert_eq!(at(0.2), (Holds, Some(Grounds::DistributionFree)));
    assert_eq!(at(0.115), (Holds, Some(Grounds::Approximate)));
    assert_eq!(at(0.085), (Inconclusive, None));
    assert_eq!(at(0.0), (Refuted, Some(Grounds::DistributionFree)));
}

#[test]
fn trials_without_spread_leave_room_for_what_they_missed() {
    // A value of 1 with probability 0.002 is missed by 1000 trials once in 7.4 runs.
    assert_eq!(mean("gap_sup <= 0.001", &drawn(1000, |_| 0.0)).verdict, Inconclusive);
    assert_eq!(mean("gap_sup <= 0.05", &drawn(1000, |_| 0.0)).verdict, Holds);
}

#[test]
fn means_of_the_same_trials_are_subtracted_trial_by_trial() {
    let paired = |sign: f64| {
        cell(Scheme::IndependentPoints(Count::Fixed), 202, move |trial, column| match column {
            "chi_bar" => 0.105 + sign * (uniform(trial) - 0.1) + uniform(trial * 37) / 100.0,
            _ => uniform(trial),
        })
    };
    assert_eq!(mean("gap_sup <= chi_bar", &paired(1.0)).verdict, Holds);
    assert_eq!(mean("gap_sup <= chi_bar", &paired(-1.0)).verdict, Inconclusive);
}

#[test]
fn a_failed_sample_could_have_had_any_value() {
    // The mean lies between 0.09 − 0.1 and 0.09 + 0.1.
    let evidence = listed(&[(0.1, 0.9), (f64::NAN, 0.1)]);
    let verdicts = ["-0.02", "0", "0.18", "0.2"]
        .map(|bound| mean(&format!("gap_sup <= {bound}"), &evidence).verdict);
    assert_eq!(verdicts, [Refuted, Inconclusive, Inconclusive, Holds]);
}

#[test]
fn rounding_refutes_nothing_even_through_a_root() {
    let evidence = listed(&[(1e-17, 1.0)]);
    assert_eq!(mean("gap_sup <= 0", &evidence).verdict, Tight);
    assert!(mean("gap_sup^0.125 <= 0", &evidence).reasons.contains(&Reason::Rounding));
}

#[test]
fn the_least_constant_is_the_quantile_over_its_factor() {
    let row = tail("gap_sup <= C/sqrt(m)", &listed(&[(0.1, 0.9), (0.3, 0.06), (0.9, 0.04)]));
    let least = row.needed_constant.unwrap();
    assert_eq!((row.verdict, row.bound), (Verdict::Fitted, None));
    for found in [least.estimate.unwrap(), least.possible, least.sure.unwrap()] {
        assert!((found - 3.0).abs() < 1e-6, "{least:?}");
    }
}

#[test]
fn theorem_7_guarantees_only_at_a_proved_beta_that_no_witness_exceeds() {
    let theorem = ledger().iter().find(|claim| claim.id == "thm7").unwrap();
    let mut evidence = cell(Scheme::IndependentPoints(Count::Fixed), 2000, |_, column| {
        if column == "beta" { 0.004 } else { 0.0 }
    });
    assert_eq!(judged(theorem, &evidence).guarantee, Guarantee::None);
    evidence.constants.set("beta_proved", 0.005);
    let row = judged(theorem, &evidence);
    let deviation = 2.0 * (20f64.ln() / 200.0).sqrt();
    let room = row.bound.unwrap().high - deviation;
    assert!(row.guarantee == Guarantee::Proved && (0.0..0.01).contains(&room), "{row:?}");
    evidence.constants.set("beta_proved", 0.003);
    assert!(judged(theorem, &evidence).reasons.contains(&Reason::ProofRefuted("beta")));
}

#[test]
fn every_statement_of_the_ledger_reads_back() {
    for claim in ledger() {
        let Comparison { left, right, .. } =
            Comparison::parse(&format!("{} <= {}", claim.left, claim.right)).unwrap();
        assert_eq!((&left, &right), (&claim.left, &claim.right), "{}", claim.id);
    }
}
