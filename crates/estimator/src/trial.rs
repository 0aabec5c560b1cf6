//! One trial of a hypothesis set: its draws, and the work that its passes share.

use stabilab_learner::FitError;
use stabilab_sampler::{Purpose, Row, Run, Stream};

use crate::complexity::{AskedComplexities, Complexities};
use crate::enumeration::rewrite;
use crate::neighbourhood::{Asked, Neighbourhood};
use crate::workspace::Counted;
use crate::{Setup, WeightedSwaps, Workspace};

/// A trial that has begun.
pub struct Trial<'a> {
    /// What it is a trial of.
    pub setup: &'a Setup,
    /// Its number.
    pub number: usize,
    /// S.
    pub sample: Vec<Row>,
    /// Its rows with their counts, if it is measured by those. Otherwise there are none.
    pub(crate) runs: &'a [Run],
    /// The replacements that it makes in S.
    pub swaps: WeightedSwaps,
    /// For questions about any set.
    pub workspace: Workspace<'a>,
    pub(crate) shared: Shared,
}

/// What the passes have announced. Each part is done when the first of them needs it.
#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) asked: Asked,
    pub(crate) asked_complexities: AskedComplexities,
    neighbourhood: Option<Result<Neighbourhood, FitError>>,
    complexities: Option<Result<Complexities, FitError>>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(setup: &'a Setup) -> Self {
        Self {
            setup,
            number: 0,
            sample: Vec::new(),
            runs: &[],
            swaps: WeightedSwaps::default(),
            workspace: Workspace::new(setup),
            shared: Shared::default(),
        }
    }

    pub(crate) fn begin(&mut self, number: usize) {
        self.number = number;
        self.workspace.scratch.trial = Some(number);
        self.shared = Shared::default();

        if let Some(runs) = self.setup.runs(number) {
            rewrite(&mut self.sample, self.runs, runs);
            self.runs = runs;
            let lengths = runs.iter().map(|&(_, count)| count as usize);
            self.swaps.enumerate_runs(&self.setup.population, self.setup.m, lengths);
        } else {
            self.setup.sample(number, &mut self.sample);
            self.setup.swaps(number, &self.sample, &mut self.swaps);
        }
    }

    /// Lends `work` a trial of another setup on the same population, with the buffers of this one.
    pub(crate) fn lend_to<R>(
        &mut self,
        setup: &Setup,
        work: impl FnOnce(&mut Trial<'_>) -> R,
    ) -> R {
        let mut other = Trial::new(setup);
        other.workspace.trade(&mut self.workspace);
        let result = work(&mut other);
        other.workspace.trade(&mut self.workspace);
        result
    }

    /// Its random stream for one purpose, from the start.
    pub fn stream(&self, purpose: Purpose) -> Stream {
        self.setup.stream(purpose, self.number)
    }

    pub(crate) fn neighbourhood(&mut self) -> Result<Neighbourhood, FitError> {
        let Shared { asked, neighbourhood, .. } = &mut self.shared;
        let sample = Counted::new(&self.sample, self.runs);
        let measure = || self.workspace.neighbourhood(sample, &self.swaps, *asked);
        neighbourhood.get_or_insert_with(measure).clone()
    }

    pub(crate) fn complexities(&mut self) -> Result<Complexities, FitError> {
        let Shared { asked_complexities, complexities, .. } = &mut self.shared;
        let sample = Counted::new(&self.sample, self.runs);
        let measure = || self.workspace.complexities(self.number, sample, *asked_complexities);
        complexities.get_or_insert_with(measure).clone()
    }
}
