//! How the witness of one worst-case quantity is found and measured.

use stabilab_learner::FitError;
use stabilab_sampler::{Row, Swap};

use crate::search::Objective;
use crate::{WeightedSwaps, Witness, Workspace};

/// The method for one quantity of a [`Setup`](crate::Setup).
pub struct WorstCase {
    pub(crate) quantity: &'static str,
    /// Fills in the value at the witness's sample.
    pub(crate) measure: fn(&mut Workspace<'_>, &mut Witness) -> Result<(), FitError>,
    /// What the search beyond the trials climbs, if there is one.
    pub(crate) search: Option<Objective>,
    pub(crate) case: Case,
}

/// What a quantity is the worst case over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Sample,
    /// A sample with one swap.
    Swap,
    /// 2m points, which no enumerated trial is.
    Supersample,
}

impl Witness {
    /// Takes the value and the place of the `worst` swap: among its trial's, or its own if it has one.
    pub(crate) fn at_worst_swap(
        &mut self,
        workspace: &mut Workspace<'_>,
        worst: impl FnOnce(&mut Workspace<'_>, &[Row], &WeightedSwaps) -> Result<(f64, usize), FitError>,
    ) -> Result<(), FitError> {
        let sample = self.rows();
        let mut swaps = WeightedSwaps::default();
        match self.swap {
            Some((position, row)) => {
                swaps.swaps.push(Swap { position, replacement: Row::new(row) });
                swaps.weights.push(1.0);
            }
            None => workspace.setup.swaps(self.trial.unwrap_or(0), &sample, &mut swaps),
        }

        let (value, index) = worst(workspace, &sample, &swaps)?;
        let Swap { position, replacement } = swaps.swaps[index];
        self.value = value;
        self.swap = Some((position, replacement.index()));
        Ok(())
    }
}
