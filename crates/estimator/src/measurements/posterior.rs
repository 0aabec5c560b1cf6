//! One posterior of the family `gibbs`: how far it is from the prior, and how far a swap moves it.

use stabilab_hypothesis_set::gibbs::{Gibbs, Posterior};
use stabilab_learner::{FitError, Scratch};
use stabilab_linalg::add_scaled;
use stabilab_sampler::{Row, Swap};

use crate::Group::Stability;
use crate::worst_case::Case;
use crate::{Constants, Measurement, Pass, Quantity, Setup, Subject, WeightedSwaps, Witness};
use crate::{Workspace, WorstCase, names};

const REFUSAL: [&str; 2] = [
    "information, `tv` and `privacy_epsilon` are measured of a posterior, and this family has none",
    "use the family `gibbs`; for any other learner, verify \"black-box-cmi\"",
];

/// The posterior of a setup whose passes have not been refused.
pub(super) fn gibbs(setup: &Setup) -> &Gibbs {
    setup.family.gibbs().expect("a pass of a posterior is refused for any other family")
}

/// The pass, for that family alone.
pub(super) fn of_a_posterior(pass: Pass<Setup>) -> Pass<Setup> {
    Pass { refusal: |setup| setup.family.gibbs().is_none().then_some(REFUSAL), ..pass }
}

/// ln |H|, which is the most that any posterior is from the prior.
pub(super) fn ln_class_size(known: &Constants) -> f64 {
    (known.count(names::CLASS_SIZE) as f64).ln()
}

pub(super) const TO_THE_PRIOR: Measurement<Setup> = Measurement {
    quantities: &[Quantity::sample(names::KL_PRIOR, "KL from the posterior to the prior")
        .explained(
            "How far a sample's posterior is from the uniform prior π, in nats. PAC-Bayes bounds \
             pay for this.",
            "KL(Q_S‖π) = Σ Q_S(h)·ln(Q_S(h)/π(h))",
            "",
        )
        .on_request()],
    worst_cases: &[],
    pass: |known| {
        let most = ln_class_size(known);
        let pass = Setup::pass("kl-prior", |trial| {
            trial.workspace.scratch.with(|posterior: &mut Posterior, _| {
                gibbs(trial.setup).fit(&trial.sample, posterior);
                Ok(posterior.entropy())
            })
        });
        let pass = pass
            .value(names::KL_PRIOR, 0.0..=most, move |entropy| (most - entropy).clamp(0.0, most));
        of_a_posterior(pass.finish())
    },
};

pub(super) const UNDER_A_SWAP: Measurement<Setup> = Measurement {
    quantities: &[
        Quantity::largest(names::TV, "TV stability of the posterior")
            .explained(
                "The most that replacing one sample point moves the posterior, in total variation.",
                "sup of ½·Σ |Q_S(h) − Q_S′(h)|, over samples S and S′ that differ in one point",
                "the lecture on stability",
            )
            .shown_as("TV", Stability)
            .below((names::TV_PROVED, "tanh(γ/2m)"))
            .on_request(),
        Quantity::largest(names::PRIVACY_EPSILON, "ε of differential privacy")
            .explained(
                "The most that replacing one sample point changes the logarithm of any \
                 hypothesis's chance. It is infinite if a swap can rule a hypothesis in or out.",
                "sup |ln(Q_S(h)/Q_S′(h))|, over every h and samples that differ in one point",
                "",
            )
            .below((names::PRIVACY_EPSILON_PROVED, "2γ/m"))
            .on_request(),
    ],
    worst_cases: &[
        WorstCase {
            quantity: names::TV,
            measure: |workspace, witness| at_worst_swap(workspace, witness, |moves| moves.distance),
            search: None,
            case: Case::Swap,
        },
        WorstCase {
            quantity: names::PRIVACY_EPSILON,
            measure: |workspace, witness| {
                at_worst_swap(workspace, witness, |moves| moves.log_ratio)
            },
            search: None,
            case: Case::Swap,
        },
    ],
    pass: |_| {
        let pass = Setup::pass("posterior-swaps", |trial| {
            Ok(moves(gibbs(trial.setup), &trial.sample, &trial.swaps, &mut trial.workspace.scratch))
        })
        .value(names::TV, 0.0..=1.0, |moves| moves.distance.0)
        .value(names::PRIVACY_EPSILON, 0.0..=f64::INFINITY, |moves| moves.log_ratio.0);
        of_a_posterior(pass.finish().for_each_swap())
    },
};

/// How far some swaps move a posterior. Each largest move comes with its swap.
#[derive(Clone, Copy, Default)]
pub(super) struct Moves {
    pub(super) distance: (f64, usize),
    pub(super) mean_distance: f64,
    log_ratio: (f64, usize),
}

pub(super) fn moves(
    gibbs: &Gibbs,
    sample: &[Row],
    swaps: &WeightedSwaps,
    scratch: &mut Scratch,
) -> Moves {
    scratch.with(|(own, other, losses): &mut (Posterior, Posterior, Vec<f64>), _| {
        let mut found = Moves::default();
        gibbs.fit(sample, own);

        for (index, &Swap { position, replacement }) in swaps.swaps.iter().enumerate() {
            other.totals.clone_from(&own.totals);
            for (row, sign) in [(sample[position], -1.0), (replacement, 1.0)] {
                gibbs.class().totals(&[row], losses);
                add_scaled(&mut other.totals, sign, losses);
            }
            gibbs.fit_totals(other);

            let distance = own.distance(other);
            found.mean_distance += swaps.weights[index] * distance;
            let log_ratio = own.largest_log_ratio(other);
            for (largest, value) in
                [(&mut found.distance, distance), (&mut found.log_ratio, log_ratio)]
            {
                if value > largest.0 {
                    *largest = (value, index);
                }
            }
        }
        found
    })
}

fn at_worst_swap(
    workspace: &mut Workspace<'_>,
    witness: &mut Witness,
    largest: fn(Moves) -> (f64, usize),
) -> Result<(), FitError> {
    witness.at_worst_swap(workspace, |workspace, sample, swaps| {
        Ok(largest(moves(gibbs(workspace.setup), sample, swaps, &mut workspace.scratch)))
    })
}
