//! The paper's statements about particular families.

use stabilab_estimator::measurements::seeds;
use stabilab_estimator::{Constants, Pass, Setup, Subject};

use super::entry::{Part, every_swap, every_trial, gap_bound, mean, tail};
use crate::Claim;
use crate::Form::{Corrected, Derived};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "lemma11",
            "Lemma 11",
            "The span of the sample has a small Rademacher complexity. \
             norm_product is the mean of a product: the root-mean-square length of x in T, times \
             the longest x in both samples.",
        ),
        (
            "lemma12",
            "Lemma 12",
            "Linear predictors of bounded norm have a small Rademacher complexity.",
        ),
        (
            "pcr-projection",
            "Turn of the components",
            "One point turns the top components little, if the sample has a wide eigengap. \
             projection_shift is that turn, and projection_bound what Davis and Kahan's theorem \
             allows.",
        ),
        (
            "fixed-ball",
            "Fixed-ball bound",
            "Every set lies in one ball of linear predictors, so the classical Rademacher bound \
             for that ball applies.",
        ),
        ("mixture-beta", "β of a mixture", "A mixture is as stable as its least stable learner."),
        (
            "mixture-diameter",
            "Δ of a mixture",
            "A mixture is narrow if its weights stay near equal.",
        ),
        (
            "mixture",
            "Mixture bound of §6.1",
            "Theorem 10 for a mixture whose radius shrinks as 1/√m.",
        ),
        (
            "feature-map-beta",
            "β of a feature map",
            "Linear predictors on stable features form a stable set.",
        ),
        (
            "feature-map",
            "Feature-map bound of §6.2",
            "The main bound for linear predictors on stable features. The paper cites Theorem 7, \
             and its formula is the first branch of Theorem 10.",
        ),
        (
            "distillation-beta",
            "β of distillation",
            "The set of students is as stable as their teacher.",
        ),
        (
            "distillation",
            "Distillation bound of §6.3",
            "The main bound for the students of a stable teacher. The paper cites Theorem 7, and \
             its formula is the first branch of Theorem 10.",
        ),
        (
            "bagging-count",
            "Count of bags",
            "No sample point lands in many more bags than the average. \
             seed_count is the largest count in one draw of the bags.",
        ),
        (
            "bagging-beta",
            "β of bagging",
            "Bagging is stable, because one point is in few of the bags. \
             seed_beta is β for one draw of the bags.",
        ),
        (
            "bagging",
            "Bagging bound of §6.4",
            "Theorem 10 for a weighted mean of fits on bags, over both the sample and the draw of the \
             bags. \
             seed_gap is Ψ with both drawn anew.",
        ),
        (
            "bagging-rademacher",
            "Complexity of bagging",
            "Weighted means of fits on small bags have a small Rademacher complexity.",
        ),
        (
            "anti-distillation-beta",
            "β of anti-distillation",
            "As printed, the set is as stable as its teacher. The corrected form adds the change \
             of width when a point leaves the sample.",
        ),
        (
            "anti-distillation",
            "Anti-distillation bound",
            "A bound on the gap of students that are held close to the teacher on the sample.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    [linear(), stable_families(), bagging(), anti_distillation()].concat()
}

/// The first branch of Theorem 10.
fn through_complexity(complexity: &str, beta: &str) -> String {
    format!("2*{complexity} + (1 + 2*{beta}*m)*sqrt(ln(2/delta)/(2*m))")
}

fn about(family: &'static str, claims: Vec<Claim>) -> Vec<Claim> {
    claims.into_iter().map(|claim| claim.about(&[family])).collect()
}

fn linear() -> Vec<Claim> {
    vec![
        mean("lemma11", "Lemma 11", "rademacher_h <= norm_product*radius*sqrt(2*ln(4*m)/m)")
            .about(&["linear-span"]),
        mean("lemma12", "Lemma 12", "rademacher_h <= radius*r/sqrt(m)")
            .about(&["pcr", "fixed class=linear"]),
        every_swap("pcr-projection", "Appendix K.2", "projection_shift <= projection_bound")
            .in_form(Derived)
            .about(&["pcr"])
            .simulating(projection),
        gap_bound(
            "fixed-ball",
            "Appendix K.2",
            "2*mu*ball_radius*r/sqrt(m) + sqrt(ln(1/delta)/(2*m))",
        )
        .in_form(Derived)
        .about(&["pcr", "linear-span", "fixed class=linear"]),
    ]
}

/// The most that a swap turns the projection, and the bound from the sample's eigengap (K.2).
fn projection(_: &Constants) -> Pass<Setup> {
    let pass = Setup::pass("projection", |trial| {
        let Setup { population, family, .. } = trial.setup;
        let found = family.projection_shifts(population, &trial.sample, &trial.swaps.swaps)?;
        Ok(found.unwrap_or((Vec::new(), 1.0)))
    });
    pass.value("projection_shift", 0.0..=1.0, |(shifts, _)| {
        shifts.iter().copied().fold(0.0, f64::max)
    })
    .value("projection_bound", 0.0..=1.0, |(_, bound)| *bound)
    .finish()
    .for_each_swap()
}

fn stable_families() -> Vec<Claim> {
    let mixture = vec![
        every_swap("mixture-beta", "§6.1", "beta <= mu*s"),
        every_trial("mixture-diameter", "§6.1", "diameter <= 2*mu*radius"),
        gap_bound(
            "mixture",
            "§6.1",
            "sqrt(e/m) + sqrt(e)*mu*s + 4*sqrt((1/m + 2*mu*s)*ln(6/delta))",
        )
        .assuming("radius <= 1/(2*mu*sqrt(m))"),
    ];

    let feature_map = vec![
        every_swap("feature-map-beta", "§6.2", "beta <= mu*radius*s"),
        gap_bound("feature-map", "§6.2", &through_complexity("rademacher", "mu*radius*s")),
    ];
    let distillation = vec![
        every_swap("distillation-beta", "§6.3", "beta <= mu*s"),
        gap_bound("distillation", "§6.3", &through_complexity("rademacher", "mu*s")),
    ];

    [
        about("mixture", mixture),
        about("feature-map", feature_map),
        about("distillation", distillation),
    ]
    .concat()
}

fn bagging() -> Vec<Claim> {
    const COMPLEXITY: &str = "mu*sqrt(2*p*ln(4*m)/m)";
    const CHERNOFF: &str = "k*p/m + sqrt(2*(k*p/m)*ln(m/delta))";
    const BERNSTEIN: &str = "k*p/m + ln(m/delta)/3 + sqrt(ln(m/delta)^2/9 + 2*(k*p/m)*ln(m/delta))";
    let printed_beta = "(p/m + sqrt(2*p*ln(1/delta)/(k*m)))*cap*mu*s";
    let corrected_beta = &format!("(({BERNSTEIN})/k)*cap*mu*s");
    let count = |most: &str| tail("bagging-count", "§6.4", &format!("seed_count <= {most}"));
    let stability = |beta: &str| tail("bagging-beta", "§6.4", &format!("seed_beta <= {beta}"));

    let gap = |beta: &str| {
        tail(
            "bagging",
            "§6.4, J.2",
            &format!("seed_gap <= {}", through_complexity(COMPLEXITY, beta)),
        )
        .at_level("2*delta")
    };

    let over_seeds = [
        count(CHERNOFF),
        count(BERNSTEIN).in_form(Corrected),
        stability(printed_beta),
        stability(corrected_beta).in_form(Corrected),
        gap(printed_beta),
        Claim { guarantees: true, ..gap(corrected_beta).in_form(Corrected) },
    ];

    let mut claims =
        about("bagging bags=drawn", over_seeds.map(|claim| claim.simulating(seeds)).into());
    claims.push(
        mean("bagging-rademacher", "§6.4", &format!("rademacher <= {COMPLEXITY}"))
            .about(&["bagging"]),
    );
    claims
}

fn anti_distillation() -> Vec<Claim> {
    let stability = |bound: &str| {
        every_swap("anti-distillation-beta", "Appendix K.1", &format!("beta <= {bound}"))
    };
    let gap = |bound: &str| gap_bound("anti-distillation", "Appendix K.1", bound);
    let claims = vec![
        stability("mu*s"),
        stability("mu*(s + max(0, gamma - sample_gamma))").in_form(Corrected),
        gap("sqrt(e)*mu*(sample_gamma + s) + 4*sqrt((1/m + 2*mu*s)*ln(6/delta))").unproved(),
        gap("mu*s + (1 + 2*mu*s*m)*sqrt(ln(1/delta)/(2*m)) + mu*(gamma + sample_gamma)")
            .in_form(Corrected),
    ];
    about("anti-distillation", claims)
}
