//! Everything that is measured of a hypothesis set: each file declares its quantities, its pass and
//! its witnesses. The passes that only single claims ask for are exported.

// So that a measurement which is missing from the list does not compile.
#![deny(dead_code)]

mod declared;
mod diameter;
mod gap;
mod learning;
mod least_risks;
mod leave_one_out;
mod loo_error;
mod mechanism;
mod pointwise;
mod prior;
mod rademacher;
mod second_stage;
mod seeds;
mod stability;
mod swap_variance;
mod transductive;

pub use leave_one_out::loo_curve;
pub use mechanism::mechanism;
pub use prior::prior;
pub use rademacher::concentration;
pub use seeds::seeds;
pub use transductive::{ghost, transductive};

use stabilab_sampler::multisets;

use crate::enumeration::is_unordered;
use crate::measurement::WEIGHT;
use crate::{Measurement, Pass, Quantity, Setup, Size, Subject, Trial, WorstCase};

const PROBABILITY: Measurement<Setup> = Measurement {
    quantities: &[],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("probability", |trial| {
            Ok(trial
                .setup
                .enumeration()
                .probability(trial.number, trial.setup.population.weights()))
        })
        .value(WEIGHT, 0.0..=1.0, |probability| *probability)
        .finish()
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
    ];

    fn declared() -> &'static [(Quantity, Pass<Self>)] {
        &declared::DECLARED
    }

    fn buffers(&self) -> Trial<'_> {
        Trial::new(self)
    }

    fn begin(trial: &mut Trial<'_>, number: usize) {
        trial.begin(number);
    }
}

impl Setup {
    /// How many samples an enumeration would list on so many rows at this m, and roughly how many
    /// losses it would evaluate for these passes.
    pub fn enumeration_cost(&self, rows: usize, m: usize, passes: &[Pass<Self>]) -> (f64, f64) {
        let (samples, positions) = if is_unordered(rows, m, self.family.ignores_order()) {
            (multisets(rows, m), m.min(rows))
        } else {
            ((rows as f64).powf(m as f64), m)
        };
        let is_free = |pass: &Pass<Self>| {
            passes.iter().any(|other| Some(other.layout.name.as_str()) == pass.free_beside)
        };

        let sets: f64 = passes
            .iter()
            .filter(|pass| !is_free(pass))
            .filter_map(|pass| Some(pass.sets.as_ref()?(Size { rows, m, positions })))
            .sum();
        (samples, samples * sets * (rows + m) as f64)
    }
}
