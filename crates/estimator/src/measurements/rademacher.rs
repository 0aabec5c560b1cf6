//! The Rademacher complexity of Definition 5, and its value at one pair of samples.

use stabilab_hypothesis_set::Bracket;

use crate::signed_counts;
use crate::statistics::Moments;
use crate::{Constants, Group, Measurement, Needs, Pass, Quantity, Setup, Subject, names};

/// The chance that R̂_{S,T} of one trial lies beyond one given end of its bracket.
const CONCENTRATION_ERROR: f64 = 1e-9;

pub(super) const OF_LOSSES: Measurement<Setup> = Measurement {
    quantities: &[Quantity::mean(names::RADEMACHER, "Rademacher complexity of the losses")
            .needing(Needs::GhostSample)
            .explained(
                "How well the set's losses can line up with random signs. The set is rebuilt for each \
                 draw of the signs, so this is not the classical complexity, and it can be negative.",
                "E_{S,T,σ} sup_h (1/m)·Σ σ_i·L(h, T_i), over the set of the sample that has T_i where \
                 σ_i = −1 and S_i elsewhere",
                "Foster et al., Definition 5",
            )
        .shown_as("R of the losses", Group::Other)],
    worst_cases: &[],
    pass: |known| {
        let pass = Setup::pass("rademacher", |trial| trial.complexities())
            .bracket(names::RADEMACHER, -1.0..=1.0, |found| found.losses)
            .finish()
            .announcing(|trial| trial.shared.asked_complexities.losses = true)
            .at_points(|m| m)
            .building(|size| signed_counts::cost(size.rows, size.m));
        if known.get(names::HYPOTHESES) == Some(1.0) { of_single_members(pass) } else { pass }
    },
};

/// Where every set has one member, a sample that is measured by its counts needs no signs.
fn of_single_members(pass: Pass<Setup>) -> Pass<Setup> {
    pass.announcing(|trial| {
        trial.shared.asked_complexities.losses = true;
        trial.shared.asked_complexities.are_single = true;
    })
    .building(|size| if size.is_counted { 1.0 } else { signed_counts::cost(size.rows, size.m) })
    .by_counts()
}

pub(super) const OF_PREDICTIONS: Measurement<Setup> = Measurement {
    quantities: &[Quantity::mean(names::RADEMACHER_H, "Rademacher complexity of the predictions")
        .needing(Needs::GhostSample)
        .explained(
            "The Rademacher complexity of the set's predictions, in place of its losses.",
            "E_{S,T,σ} sup_h (1/m)·Σ σ_i·h(T_i), over the set of the sample that has T_i where \
                 σ_i = −1 and S_i elsewhere",
            "Foster et al., Definition 5",
        )
        .shown_as("R of the predictions", Group::Other)],
    worst_cases: &[],
    pass: |known| {
        let [reach, r] = ["reach", "r"].map(|name| known.get(name).unwrap_or(f64::INFINITY));
        Setup::pass("rademacher-h", |trial| trial.complexities())
            .value(names::RADEMACHER_H, -reach..=reach, |found| found.predictions)
            .value("norm_product", 0.0..=r * r, |found| found.norm_product)
            .finish()
            .announcing(|trial| trial.shared.asked_complexities.predictions = true)
            .at_points(|m| m)
            .building(|size| signed_counts::cost(size.rows, size.m))
    },
};

/// Confidence limits for R̂_{S,T}, from `signs` sign vectors (Lemma 13).
pub fn concentration(given: &Constants) -> Pass<Setup> {
    let signs = given.count("signs");
    let pass = Setup::pass(format!("concentration-{signs}"), move |trial| {
        let loss = trial.setup.loss;
        let mut suprema = Vec::new();
        trial.workspace.visit_mixed_sets(
            trial.number,
            &trial.sample,
            signs,
            |solver, body, at, c| {
                suprema.push(solver.supremum(body, at, loss, c)?);
                Ok(())
            },
        )?;
        let limit = |end: fn(&Bracket) -> f64, side: f64| {
            Moments::of(suprema.iter().map(end), None).map_or(side, |moments| {
                (moments.mean + side * moments.margin(CONCENTRATION_ERROR)).clamp(-1.0, 1.0)
            })
        };
        Ok(Bracket {
            lower: limit(|found| found.lower, -1.0),
            upper: limit(|found| found.upper, 1.0),
        })
    });

    pass.bracket("empirical_rademacher", -1.0..=1.0, |limits| *limits).finish().random()
}
