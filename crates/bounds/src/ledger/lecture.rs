//! The lecture's statements, and later bounds for one algorithm. `docs/lecture.md` explains each.

use stabilab_estimator::measurements::loo_curve;
use stabilab_estimator::names;

use super::entry::{Part, every_swap, mean, probability, tail};
use crate::Form::Derived;
use crate::observed::{Limits, Observed, OwnInput};
use crate::{Claim, Interval};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "uco-mean",
            "Mean gap of a stable algorithm",
            "A stable algorithm generalizes on average.",
        ),
        (
            "uco-sensitivity",
            "Sensitivity of an algorithm's gap",
            "Replacing one point changes the gap of a stable algorithm by little.",
        ),
        (
            "bousquet-elisseeff",
            "Bousquet–Elisseeff",
            "The classical bound on the gap of a uniformly stable algorithm.",
        ),
        (
            "mcdiarmid",
            "McDiarmid's inequality",
            "The gap of a stable algorithm is seldom far from its mean.",
        ),
        (
            "hardt-recht-singer",
            "Hardt–Recht–Singer",
            "A few passes of stochastic gradient descent with small steps generalize on average.",
        ),
        (
            "bkz",
            "Bousquet–Klochkov–Zhivotovskiy",
            "A bound for a stable algorithm that pays β·ln m, where the classical one pays β·√m.",
        ),
        (
            "feldman-vondrak",
            "Feldman–Vondrák",
            "A bound for a stable algorithm whose constant C is not published. One C is fitted \
             to all sample sizes, so what can fail is its rate.",
        ),
        (
            "subbagging",
            "Soloff–Barber–Willett",
            "After averaging any learner over random subsamples, few points move a prediction far \
             when left out. \
             loo_quantile is the change that a share 2δ of them exceed.",
        ),
        (
            "gaussian-tv",
            "TV of a Gaussian answer",
            "One answer with Gaussian noise hardly tells neighbouring samples apart.",
        ),
        (
            "gaussian-tv-many",
            "TV of many Gaussian answers",
            "The distance that a test finds between the answers on neighbouring samples is at \
             most its formula.",
        ),
        (
            "post-processing",
            "Post-processing",
            "What is computed from the answers tells samples apart no better than the answers do.",
        ),
        (
            "tv-gap",
            "Gap by TV stability",
            "An algorithm that is stable in total variation generalizes on average.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    [one_algorithm(), later_bounds(), total_variation()].concat()
}

/// The lecture's ε is β.
fn one_algorithm() -> Vec<Claim> {
    let two_sided = "abs(gap_sup) <= beta + (2*beta*m + 1)*sqrt(ln(2/delta)/(2*m))";
    let deviation = ["abs(gap_sup - mean_gap_sup)", "t"];
    let mcdiarmid =
        probability("mcdiarmid", "lecture", deviation, false, "2*exp(-2*t^2/(m*(2*beta + 1/m)^2))");
    let claims = [
        mean("uco-mean", "lecture", "abs(mean_gap_sup) <= beta"),
        every_swap("uco-sensitivity", "lecture", "gap_sensitivity <= 2*beta + 1/m"),
        Claim { guarantees: true, ..tail("bousquet-elisseeff", "lecture", two_sided) },
        Claim { is_mcdiarmid: true, ..mcdiarmid.with("t", "3/sqrt(m)") },
    ];
    claims.map(|claim| claim.about(&["singleton loss=absolute"])).into()
}

fn later_bounds() -> Vec<Claim> {
    const Q: &str = "max(2, ln(1/delta))";
    let moments =
        format!("abs(gap_sup) <= e*(2*beta + 24*sqrt(2)*{Q}*beta*ceil(log2(m)) + 4*sqrt({Q}/m))");
    let open_constant = "abs(gap_sup) <= C*(beta*ln(m)*ln(m/delta) + sqrt(ln(1/delta)/m))";
    let subbagged = "loo_quantile <= sqrt(p/(4*(m - 1)*(m - p)*delta)) + sqrt((2/k)*ln(4/delta))";

    let quantile = OwnInput {
        name: "loo_quantile",
        measured_with: Some(names::LOO_CHANGE),
        limits: loo_quantile,
    };

    let descent = |bound: &str| {
        mean("hardt-recht-singer", "Hardt et al. 2016", &format!("abs(mean_gap_sup) <= {bound}"))
            .assuming("step*r^2 <= 8")
            .about(&["singleton learner=sgd"])
            .except(&["training-path"])
    };

    vec![
        descent("2*r^2*step*epochs").assuming("mu <= 2"),
        descent("mu*r^2*step*epochs").in_form(Derived),
        Claim { guarantees: true, ..tail("bkz", "Bousquet et al. 2020", &moments) }
            .about(&["singleton"]),
        tail("feldman-vondrak", "Feldman and Vondrák 2019", open_constant).about(&["singleton"]),
        Claim { own_inputs: vec![quantile], ..mean("subbagging", "Soloff et al. 2024", subbagged) }
            .assuming("p/m + sqrt(ln(2/delta)/(2*k)) <= 3/4")
            .about(&["bagging bags=drawn replace=false"]),
    ]
}

fn total_variation() -> Vec<Claim> {
    vec![
        mean("gaussian-tv", "lecture", "tv_query <= 1/(2*m*sigma)")
            .assuming("sigma >= 1e-30")
            .about(&["adaptive mechanism=gaussian"]),
        mean("gaussian-tv-many", "lecture", "tv_answers <= tv")
            .in_form(Derived)
            .about(&["adaptive mechanism=gaussian"]),
        mean("post-processing", "lecture", "tv_vote <= tv").about(&["adaptive"]),
        mean("tv-gap", "lecture", "abs(mean_accuracy_guarded - mean_accuracy_true) <= tv")
            .in_form(Derived)
            .about(&["adaptive"]),
    ]
}

/// The change that a share 2δ of the left-out points exceed, between two steps of the tail curve.
fn loo_quantile(seen: &Observed<'_>) -> Option<Limits> {
    let level = 2.0 * seen.settings.get(names::DELTA)?;
    let step =
        |(change, column): (f64, String)| Some((change, seen.mean_of(seen.series(&column)?)?));
    let curve: Vec<(f64, Limits)> = loo_curve().map(step).collect::<Option<_>>()?;
    // Each end moves in from its own side and stops at the first doubt, so it is wrong only if
    // the limit at one step, the first past the truth, is.
    Some([0, 1, 2].map(|allowance| {
        let below = curve.iter().take_while(|step| step.1[allowance].low > level).last();
        let above = curve.iter().rev().take_while(|step| step.1[allowance].high <= level).last();
        Interval::new(below.map_or(0.0, |step| step.0), above.map_or(1.0, |step| step.0))
    }))
}
