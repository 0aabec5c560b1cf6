//! The gap Ψ, that of the empirical minimiser, and how far a swap moves Ψ.

use crate::Group::{Other, Qualifier, Score};
use crate::neighbourhood::Asked;
use crate::worst_case::Case;
use crate::{Measurement, Needs, Quantity, Setup, Subject, WorstCase, names};

const PROVED_CHI: (&str, &str) = (names::CHI_PROVED, "the proved χ");
pub(super) const SLACK: &str = names::ERM_SLACK;

pub(super) const GAP: Measurement<Setup> = Measurement {
    quantities: &[Quantity::sample(names::GAP_SUP, "Ψ, the largest gap in the set")
        .needing(Needs::UnseenRows)
        .explained(
            "The generalization gap: how much worse a hypothesis does in truth than on the \
                 sample, for the worst hypothesis in the set. The theorems bound this.",
            "Ψ(S) = sup over h in H_S of R(h) − R̂_S(h), where R is the true risk and R̂_S the \
                 sample risk",
            "Foster et al., Theorem 7",
        )
        .shown_as("mean of Ψ", Other)
        .below(PROVED_CHI)],
    worst_cases: &[],
    pass: |known| {
        Setup::pass("gap", |trial| trial.neighbourhood())
            .bracket(names::GAP_SUP, -1.0..=1.0, |found| found.gap)
            .moved_by_a_swap(names::GAP_SUP, known.proved_bound(names::GAP_SENSITIVITY))
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.gap = true)
    },
};

pub(super) const fn of_minimiser(name: &'static str, meaning: &'static str) -> Quantity {
    Quantity { solver_slack: Some(SLACK), ..Quantity::sample(name, meaning) }
}

pub(super) const MINIMISER: Measurement<Setup> = Measurement {
    quantities: &[
        of_minimiser(names::GAP_ERM, "gap of the empirical minimiser")
            .needing(Needs::UnseenRows)
            .explained(
                "The gap of the member of the set that fits the sample best, which is the one that a \
                 practitioner would use.",
                "R(h_S) − R̂_S(h_S), where h_S has the least sample risk in H_S",
                "",
            )
            .shown_as("minimiser's gap", Other)
            .below(PROVED_CHI),
        of_minimiser(names::RISK_ERM, "true risk of the empirical minimiser")
            .needing(Needs::UnseenRows)
            .explained(
                "The true risk of the member that fits the sample best: its mean loss over the whole \
                 population, the sample's rows included.",
                "R(h_S) = E_z L(h_S, z)",
                "",
            ).shown_as("true risk", Score),
        Quantity::sample(names::RISK_TRAIN, "sample risk of the empirical minimiser")
            .needing(Needs::UnseenRows)
            .explained(
                "The training error of the member that fits the sample best.",
                "R̂_S(h_S) = (1/m)·Σ L(h_S, z_i)",
                "",
            ).shown_as("sample risk", Score),
        Quantity::sample(SLACK, "how far the minimiser found may be from the best")
            .needing(Needs::UnseenRows)
            .explained(
                "How much better than the member found some other member might fit the sample. It is \
                 0 where the minimiser is solved.",
                "R̂_S(member found) − a lower bound on R̂_S over H_S",
                "",
            ).shown_as(SLACK, Qualifier),
    ],
    worst_cases: &[],
    pass: |known| {
        // In a set of one, the minimiser's gap is Ψ. In a larger one, the minimiser can jump.
        let is_single = known.get(names::HYPOTHESES) == Some(1.0);
        Setup::pass("minimiser", |trial| trial.neighbourhood())
            .value(names::GAP_ERM, -1.0..=1.0, |found| found.true_risk - found.sample_risk)
            .moved_by_a_swap(names::GAP_ERM, known.proved_bound(names::GAP_SENSITIVITY).filter(|_| is_single))
            .value(names::RISK_ERM, 0.0..=1.0, |found| found.true_risk)
            .value(names::RISK_TRAIN, 0.0..=1.0, |found| found.sample_risk)
            .less_up_to(SLACK)
            .value(SLACK, 0.0..=1.0, |found| found.minimiser_slack)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.minimiser = true)
    },
};

pub(super) const SENSITIVITY: Measurement<Setup> = Measurement {
    quantities: &[Quantity::largest(names::GAP_SENSITIVITY, "largest change of Ψ under a swap")
        .explained(
            "The most that replacing one sample point changes the gap. McDiarmid's inequality \
                 turns this into the tail of Theorem 7.",
            "sup |Ψ(S) − Ψ(S′)|, over samples S and S′ that differ in one point",
            "Foster et al., proof of Theorem 7",
        )
        .shown_as("sensitivity of Ψ", Other)
        .below((names::GAP_SENSITIVITY_PROVED, "1/m + 2β"))],
    worst_cases: &[WorstCase {
        quantity: names::GAP_SENSITIVITY,
        measure: |workspace, witness| {
            witness.at_worst_swap(workspace, |workspace, sample, swaps| {
                let asked = Asked { gap_swaps: true, ..Asked::default() };
                let (change, swap) = workspace.neighbourhood(sample, swaps, asked)?.gap_change;
                Ok((change.lower, swap))
            })
        },
        search: None,
        case: Case::Swap,
    }],
    pass: |_| {
        Setup::pass("gap-swaps", |trial| trial.neighbourhood())
            .bracket(names::GAP_SENSITIVITY, 0.0..=2.0, |found| found.gap_change.0)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.gap_swaps = true)
            .for_each_swap()
    },
};
