//! The atlas's bounds along a training path. `docs/proofs/atlas.md` proves each.

use super::entry::Part;
use super::posterior::mean_gap;
use crate::Claim;
use crate::Form::Derived;
use crate::Theory::{Information, Stability};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "model-stability",
            "Model stability",
            "The mean gap is small if replacing a random point hardly moves the weights.",
        ),
        (
            "gradient-sum",
            "Sum of the gradients",
            "On a convex loss, the weights part by no more than the gradients met on the way.",
        ),
        (
            "lei-ying",
            "Lei–Ying",
            "The same, with each gradient bounded by the training loss at its point.",
        ),
        (
            "hrs",
            "Hardt–Recht–Singer, convex",
            "The same, with every gradient at its largest. step_sum is the sum of the step sizes, \
             each shrunk by the penalty of the steps after it.",
        ),
        (
            "hrs-nonconvex",
            "Hardt–Recht–Singer, non-convex",
            "Without convexity, two runs agree until they first meet the replaced point, and each \
             later step can stretch what parts them. divergence_bound is the least such bound over \
             the time of that meeting.",
        ),
        (
            "path-kl",
            "KL along the path",
            "The noise hides one point's gradient, as far as that is near the population's.",
        ),
        (
            "mou",
            "Mou et al.",
            "The same, with every gradient at its largest. step_sum is the sum of the step sizes.",
        ),
        (
            "pensia",
            "Pensia–Jog–Loh",
            "Each noisy step is a Gaussian channel. path_capacity is the sum of their capacities.",
        ),
    ],
};

const REPLACED: &[&str] = &["singleton learner=sgd learner.order=replace"];
const CONVEX: &[&str] = &["singleton learner=sgd learner.order=replace learner.objective=logistic"];
const LANGEVIN: &[&str] = &["singleton learner=langevin"];

/// The constants are this project's, for a prediction that is (r/2)-Lipschitz in the weights.
fn claims() -> Vec<Claim> {
    const LEI_YING: &str = "Lei and Ying 2020";
    const HARDT: &str = "Hardt et al. 2016";
    let only = |claim: Claim, cells| claim.about(cells).by_default_for(cells);

    let convex = |id, source, bound| {
        let claim = mean_gap(id, source, bound).assuming("step_max*(r^2 + 16*lambda) <= 8");
        only(claim, CONVEX).of_theory(Stability)
    };
    let noisy = |id, source, bound| {
        let claim = Claim { needs_fresh_noise: true, ..mean_gap(id, source, bound) };
        only(claim, LANGEVIN).of_theory(Information)
    };

    let claims = [
        mean_gap("model-stability", LEI_YING, "(mu*r/2)*weight_shift")
            .about(&["singleton learner=sgd", "singleton learner=langevin"])
            .by_default_for(&["singleton training-path"])
            .of_theory(Stability),
        convex("gradient-sum", HARDT, "(mu*r/2)*mean_gradient_sum"),
        convex("lei-ying", LEI_YING, "(mu*r/2)*mean_loss_sum"),
        convex("hrs", HARDT, "mu*r^2*step_sum/m"),
        only(mean_gap("hrs-nonconvex", HARDT, "max(1, 2*mu)*divergence_bound"), REPLACED)
            .of_theory(Stability),
        noisy("path-kl", "Negrea et al. 2019", "sqrt(gamma*mean_gradient_spread/8)/m"),
        noisy("mou", "Mou et al. 2018", "r*sqrt(gamma*step_sum/2)/m"),
        noisy("pensia", "Pensia, Jog and Loh 2018", "sqrt(path_capacity/(2*m))"),
    ];
    claims.map(|claim| claim.in_form(Derived)).into()
}
