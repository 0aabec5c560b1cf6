//! This project's own bounds on the gap. `docs/proofs/guarantees.md` proves each.

use super::entry::{Part, gap_bound};
use crate::Claim;
use crate::Form::Derived;

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "thm10-sharp",
            "Sharpened Theorem 10",
            "The second branch of Theorem 10, with the constant of Hoeffding's inequality. The rate \
             is Feldman and Vondrák's. The constant and the proof are this project's, and no author \
             of either paper has reviewed them.",
        ),
        (
            "efron-stein",
            "Efron–Stein bound",
            "Bounds the gap by its mean and variance. It pays for the typical swap, where Theorem \
             7 pays for the worst.",
        ),
        (
            "bagging-direct",
            "Direct bagging bound",
            "Bounds the gap of bagging for any learner, however unstable. Each fit has seen only \
             p points, so the rest of the sample is a test set for it. The bags must be of one \
             size. \
             loss_degree is 1 for the absolute loss and 2 for the squared.",
        ),
        (
            "localised",
            "Localised bound",
            "Bounds the gap of ridge or logistic regression, whose fit stays near the fit on the \
             whole population. It is computed from the population, so it is no certificate for \
             one real sample. A mixture needs a loss that is linear in the prediction.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    // The loss of a blend is a blend of k^degree terms, whose range is 1 or 5/4.
    let direct =
        "((3 + loss_degree)/4)*(loss_degree*p/m + sqrt(ln(e*min(cap, k)^loss_degree/delta)/(2*m)))";

    let claims = [
        gap_bound("thm10-sharp", "Theorem 10", "chi + sqrt((1/m + 2*beta)*ln(1/delta)/2)"),
        gap_bound(
            "efron-stein",
            "Efron–Stein and Cantelli",
            "mean_gap_sup + sqrt(swap_variance*(1 - delta)/delta)",
        ),
        gap_bound("bagging-direct", "§6.4", direct).about(&["bagging"]),
        gap_bound("localised", "Bousquet's inequality", "localised_gap").about(&[
            "singleton learner=ridge",
            "singleton learner=logistic",
            "distillation learner=ridge",
            "distillation learner=logistic",
            "mixture",
        ]),
    ];

    claims.map(|claim| claim.in_form(Derived)).into()
}
