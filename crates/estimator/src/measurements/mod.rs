//! Everything that is measured of a hypothesis set: each file declares its quantities, its pass and
//! its witnesses. The passes that only single claims ask for are exported.

// So that a measurement which is missing from the list does not compile.
#![deny(dead_code)]

mod compression;
mod declared;
mod diameter;
mod gap;
mod information;
mod learning;
mod least_risks;
mod leave_one_out;
mod loo_error;
mod masks;
mod mechanism;
mod oracle_prior;
mod pointwise;
mod posterior;
mod prior;
mod rademacher;
mod reported;
mod second_stage;
mod seeds;
mod stability;
mod swap_variance;
mod transductive;

pub use compression::compression;
pub use leave_one_out::loo_curve;
pub use masks::masks;
pub use mechanism::mechanism;
pub use oracle_prior::oracle_prior;
pub use prior::prior;
pub use rademacher::concentration;
pub use reported::Reported;
pub use seeds::seeds;
pub use transductive::{ghost, transductive};

use stabilab_learner::Scratch;
use stabilab_sampler::multisets;

use crate::enumeration::{is_counted, is_unordered};
use crate::measurement::WEIGHT;
use crate::{Constants, Measurement, Pass, Quantity, Setup, Size, Subject, Trial, WorstCase};

/// The work of a set that is built from counts, in losses.
const COUNTED_SET: usize = 512;

const PROBABILITY: Measurement<Setup> = Measurement {
    quantities: &[],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("probability", |trial| Ok(trial.setup.probability(trial.number)))
            .value(WEIGHT, 0.0..=1.0, |probability| *probability)
            .finish()
            .by_counts()
    },
};

impl Subject for Setup {
    type Trial<'a> = Trial<'a>;
    type WorstCase = WorstCase;

    const MEASUREMENTS: &'static [Measurement<Self>] = &[
        PROBABILITY,
        gap::GAP,
        gap::MINIMISER,
        stability::SWAPS,
        stability::DISTANCE,
        diameter::DIAMETER,
        gap::SENSITIVITY,
        rademacher::OF_LOSSES,
        rademacher::OF_PREDICTIONS,
        transductive::TRANSDUCTIVE,
        leave_one_out::LEAVE_ONE_OUT,
        swap_variance::SWAP_VARIANCE,
        second_stage::SECOND_STAGE,
        least_risks::IN_THE_SET,
        least_risks::OF_ANY_FUNCTION,
        loo_error::LOO_ERROR,
        pointwise::POINTWISE,
        learning::UNSEEN,
        learning::ERROR_RATE,
        posterior::TO_THE_PRIOR,
        information::OF_THE_SAMPLE,
        information::OF_ONE_POINT,
        information::OF_THE_MASK,
        information::OF_ONE_BIT,
        posterior::UNDER_A_SWAP,
        diameter::AT_THE_WIDEST_POINT,
    ];

    fn declared() -> &'static [Quantity] {
        &declared::DECLARED
    }

    fn declared_pass(quantity: &Quantity, constants: &Constants) -> Option<Pass<Self>> {
        declared::pass(quantity.name, constants)
    }

    fn buffers(&self) -> Trial<'_> {
        Trial::new(self)
    }

    fn with_buffers_of<R>(
        buffers: &mut Trial<'_>,
        number: usize,
        work: impl FnOnce(&mut Trial<'_>) -> R,
    ) -> R {
        match buffers.setup.of_trial(number) {
            Some(reseeded) => buffers.lend_to(&reseeded, work),
            None => work(buffers),
        }
    }

    fn scratch<'t>(trial: &'t mut Trial<'_>) -> Option<&'t mut Scratch> {
        Some(&mut trial.workspace.scratch)
    }

    fn begin(trial: &mut Trial<'_>, number: usize) {
        trial.begin(number);
    }
}

impl Setup {
    /// How many trials an enumeration would have on so many rows at this m, and roughly how many
    /// losses it would evaluate for these passes.
    pub fn enumeration_cost(&self, rows: usize, m: usize, passes: &[Pass<Self>]) -> (f64, f64) {
        let unordered = is_unordered(rows, m, self.family.ignores_order());
        let (samples, positions) = if unordered {
            (multisets(rows, m), m.min(rows))
        } else {
            ((rows as f64).powf(m as f64), m)
        };
        let size = Size { rows, m, positions, samples, is_counted: is_counted(unordered, m) };

        let is_free = |pass: &Pass<Self>| {
            passes.iter().any(|other| Some(other.layout.name.as_str()) == pass.free_beside)
        };
        let losses = |pass: &Pass<Self>| {
            let is_fixed = size.is_counted && pass.is_by_counts && self.family.builds_by_counts();
            let points = if is_fixed { m.min(COUNTED_SET) } else { m };
            Some(pass.sets.as_ref()?(size) * (rows + points) as f64)
        };
        let in_a_trial: f64 = passes.iter().filter(|pass| !is_free(pass)).filter_map(losses).sum();

        // Each sample comes with each outcome of fresh randomness.
        let listed = || self.family.listed(m).map_or(f64::INFINITY, |(outcomes, _)| outcomes);
        let trials = samples * if self.randomness.is_fixed() { 1.0 } else { listed() };
        (trials, trials * in_a_trial)
    }
}
