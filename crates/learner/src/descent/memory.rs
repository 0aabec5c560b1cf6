//! The paths of one trial, each where its last fit left it.
//!
//! A trial fits the same samples for several quantities and, in a sweep over `steps`, for several
//! lengths. Each path is then followed once. Going on gives the same bits as starting again.

use std::sync::Arc;

use stabilab_sampler::{Population, Row};

use crate::{Extent, FitError, Scratch};

/// A trial's further paths are followed from their start each time.
const MOST_PATHS: usize = 256;
/// The same once their samples and weights hold so many numbers.
const MOST_NUMBERS: usize = 1 << 21;

/// About how many numbers the paths of a trial hold, if each has so many copies of its sample.
pub(crate) fn numbers_kept(extent: Extent, copies: f64) -> f64 {
    // Swaps and sign vectors change the bags of a list, so a trial fits each in about a dozen forms.
    let fits = extent.neighbours + extent.mixed + 12.0 * extent.listed;
    let room = MOST_NUMBERS as f64 / (extent.points + extent.dimension);
    fits.min(room).min(MOST_PATHS as f64) * (copies * extent.points / 2.0 + extent.dimension)
}

/// Which path is wanted.
pub(crate) struct Path<'a> {
    /// Text that two learners share only if they take the same steps, for as long as both go on.
    /// `None` for one whose paths are not worth keeping.
    pub(crate) learner: Option<&'a Arc<str>>,
    pub(crate) population: &'a Population,
    pub(crate) sample: &'a [Row],
    pub(crate) seed: u64,
    /// How many steps it is to have.
    pub(crate) steps: usize,
}

#[derive(Default)]
struct Kept<State> {
    learner: Arc<str>,
    sample: Vec<Row>,
    seed: u64,
    taken: usize,
    state: State,
}

/// Those paths, each with a learner's `State`.
#[derive(Default)]
pub(crate) struct Memory<State> {
    trial: Option<usize>,
    /// The first `count` are of this trial. The rest only keep their allocations.
    paths: Vec<Kept<State>>,
    count: usize,
    /// For a path that is not kept.
    spare: State,
}

impl<State: Default + Send + 'static> Memory<State> {
    /// Calls `advance` with the path's state and the steps that it has taken. At 0, the state
    /// holds nothing of use. `advance` must take the rest.
    pub(crate) fn follow<R>(
        path: &Path<'_>,
        scratch: &mut Scratch,
        advance: impl FnOnce(&mut State, usize, &mut Scratch) -> Result<R, FitError>,
    ) -> Result<R, FitError> {
        scratch.with(|memory: &mut Self, scratch| {
            let Some(index) = memory.place_of(path, scratch.trial) else {
                return advance(&mut memory.spare, 0, scratch);
            };

            // A path that fails on the way has no state to go on from.
            let kept = &mut memory.paths[index];
            let taken = std::mem::take(&mut kept.taken);
            let found =
                advance(&mut kept.state, if taken <= path.steps { taken } else { 0 }, scratch)?;
            kept.taken = path.steps;
            Ok(found)
        })
    }

    /// Where the path is kept, if it can be.
    fn place_of(&mut self, path: &Path<'_>, trial: Option<usize>) -> Option<usize> {
        // Features that a sample has prepared are gone after its fit.
        let is_lasting =
            trial.is_some() && std::ptr::eq(path.population, path.population.original());
        let learner = path.learner.filter(|_| is_lasting)?;
        if self.trial != trial {
            self.trial = trial;
            self.count = 0;
        }

        let is_it = |kept: &Kept<State>| {
            kept.seed == path.seed && kept.sample == path.sample && kept.learner == *learner
        };
        if let Some(index) = self.paths[..self.count].iter().position(is_it) {
            return Some(index);
        }

        let numbers = path.sample.len() + path.population.dimension();
        if self.count >= MOST_PATHS.min(MOST_NUMBERS / numbers) {
            return None;
        } else if self.count == self.paths.len() {
            self.paths.push(Kept::default());
        }

        let kept = &mut self.paths[self.count];
        kept.learner = learner.clone();
        path.sample.clone_into(&mut kept.sample);
        kept.seed = path.seed;
        kept.taken = 0;
        self.count += 1;
        Some(self.count - 1)
    }
}
