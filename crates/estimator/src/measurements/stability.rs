//! The stability β of Definition 1, and the CV-stability χ of Definition 2.

use stabilab_learner::FitError;
use stabilab_linalg::{dot, max_abs};
use stabilab_sampler::Purpose;

use crate::Group::{Other, Stability};
use crate::neighbourhood::Asked;
use crate::search::Objective;
use crate::workspace::Counted;
use crate::worst_case::Case;
use crate::{
    Draws, Measurement, Needs, Quantity, Setup, Subject, WeightedSwaps, Witness, Workspace,
    WorstCase, names,
};

const BETA: (&str, &str) = (names::BETA_PROVED, "the proved β");
const CHI: (&str, &str) = (names::CHI_PROVED, "the proved χ");

pub(super) const SWAPS: Measurement<Setup> = Measurement {
    quantities: &[
        Quantity {
            exact_column: Some("set_distance"),
            ..Quantity::largest(names::BETA, "β, stability")
            .needing(Needs::UnseenRows)
            .explained(
                "Stability: the most that replacing one sample point moves the set, measured in loss. \
                 Smaller is more stable.",
                "the least β such that, if S and S′ differ in one point, each h in H_S has an h′ in \
                 H_S′ with |L(h, z) − L(h′, z)| ≤ β at every z",
                "Foster et al., Definition 1",
            )
        }
        .shown_as("β", Stability)
        .below(BETA),
        Quantity::mean(names::BETA_MEAN, "typical change under a swap")
            .needing(Needs::UnseenRows)
            .explained(
                "How far replacing a random point moves the set at a random row. It is the average \
                 where β is the worst case, so it ranks algorithms whose β is 1.",
                "E over S, S′ and z of the larger shift of the two ends of {L(h, z) : h in the set}",
                "this project",
            )
            .shown_as("typical change", Stability)
            .below(BETA),
        Quantity::largest_mean(names::CHI, names::CHI_BAR, "χ, CV-stability")
            .needing(Needs::UnseenRows)
            .explained(
                "Cross-validation stability: how much the loss at a sample point can rise when that \
                 point is replaced, with any member before and any after.",
                "χ = sup over S of E_{z in S, z′} sup over h in H_S, h′ in H_S′ of L(h′, z) − L(h, \
                 z), where z′ replaces z",
                "Foster et al., Definition 2",
            )
            .shown_as("χ", Stability)
            .below(CHI),
        Quantity::mean(names::CHI_BAR, "average CV-stability")
            .needing(Needs::UnseenRows)
            .explained(
                "Cross-validation stability at an average sample. It bounds the mean gap.",
                "χ̄ = E_S E_{z in S, z′} sup over h in H_S, h′ in H_S′ of L(h′, z) − L(h, z), where \
                 z′ replaces z",
                "Foster et al., Definition 2",
            ).shown_as("mean χ", Other).below(CHI),
    ],
    worst_cases: &[
        WorstCase {
            quantity: names::BETA,
            measure: beta,
            search: Some(Objective::Beta),
            case: Case::Swap,
        },
        WorstCase {
            quantity: names::CHI,
            measure: chi,
            search: Some(Objective::Chi),
            case: Case::Sample,
        },
    ],
    pass: |known| {
        let [beta, chi] = [names::BETA, names::CHI].map(|name| known.proved_bound(name).unwrap_or(1.0));
        Setup::pass("swaps", |trial| trial.neighbourhood())
            .value(names::CHI_BAR, -1.0..=1.0, |found| found.chi)
            .proved_within(-beta, chi)
            .value(names::BETA, 0.0..=1.0, |found| found.beta.0)
            .value(names::BETA_MEAN, 0.0..=1.0, |found| found.beta_mean)
            .proved_within(0.0, beta)
            .value("loss_rise", -1.0..=1.0, |found| found.loss_rise)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.swaps = true)
            .for_each_swap()
    },
};

/// The very distance of Definition 1 to the farthest neighbour.
pub(super) const DISTANCE: Measurement<Setup> = Measurement {
    quantities: &[],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("distance", |trial| {
            let sample = Counted::new(&trial.sample, trial.runs);
            trial.workspace.set_distance(sample, &trial.swaps.swaps)
        })
        .bracket("set_distance", 0.0..=1.0, |(distance, _)| *distance)
        .finish()
        .by_counts()
        .for_each_swap()
    },
};

fn beta(workspace: &mut Workspace<'_>, witness: &mut Witness) -> Result<(), FitError> {
    witness.at_worst_swap(workspace, |workspace, sample, swaps| {
        if workspace.setup.draws == Draws::Listed {
            let (distance, swap) = workspace.set_distance(sample.into(), &swaps.swaps)?;
            return Ok((distance.lower, swap));
        }
        Ok(workspace.neighbourhood(sample, swaps, Asked { swaps: true, ..Asked::default() })?.beta)
    })
}

/// χ at one sample: over every swap if they are few, and else over fresh ones.
fn chi(workspace: &mut Workspace<'_>, witness: &mut Witness) -> Result<(), FitError> {
    let setup = workspace.setup;
    let sample = witness.rows();
    let mut swaps = WeightedSwaps::default();

    if sample.len() * setup.population.size() <= witness.fresh_draws()
        && setup.design.is_independent
    {
        witness.second_look = None;
        swaps.enumerate(setup, &sample);
    } else {
        swaps.draw(
            setup,
            &sample,
            witness.fresh_draws(),
            &mut setup.stream(Purpose::SecondLook, 0),
        );
    }

    // χ(S) is Δ(S) plus the mean rise of the greatest loss, so only that rise is sampled.
    let mut rises = Vec::new();
    let diameter = workspace.at_own_points(&sample, &swaps.swaps, |_, before, after| {
        rises.push(after.upper - before.upper)
    })?;
    witness.value = diameter + dot(&rises, &swaps.weights);

    // A β that a user has stated may be false.
    let reach = setup.beta().max(max_abs(&rises));
    witness.look_again(rises.iter().map(|rise| diameter + rise), 2.0 * reach);
    Ok(())
}
