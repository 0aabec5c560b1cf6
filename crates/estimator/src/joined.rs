//! Several cells whose trials are run together, so that they can share work.

use stabilab_learner::{FitError, Scratch};

use crate::{Layout, Outcome, Simulation, Worker};

/// Simulations on one population. A trial runs each in turn, with one set of buffers for their
/// fits, and its passes are all of theirs. Each gives what it would give alone.
pub struct Joined<'a>(pub Vec<Box<dyn Simulation + 'a>>);

impl Simulation for Joined<'_> {
    fn layouts(&self) -> Vec<Layout> {
        self.0.iter().flat_map(|part| part.layouts()).collect()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let parts = self.0.iter().map(|part| (part.worker(), part.layouts().len()));
        Box::new(Relay { parts: parts.collect(), scratch: Scratch::default() })
    }
}

struct Relay<'a> {
    /// Each worker, with the number of its passes.
    parts: Vec<(Box<dyn Worker + 'a>, usize)>,
    scratch: Scratch,
}

impl Worker for Relay<'_> {
    fn run(
        &mut self,
        trial: usize,
        wanted: &[bool],
        outcomes: &mut [Outcome],
    ) -> Result<(), FitError> {
        let mut first = 0;
        for (worker, passes) in &mut self.parts {
            let own = first..first + *passes;
            first = own.end;
            if !wanted[own.clone()].contains(&true) {
                continue;
            }

            worker.scratch().into_iter().for_each(|scratch| scratch.trade(&mut self.scratch));
            let ran = worker.run(trial, &wanted[own.clone()], &mut outcomes[own]);
            worker.scratch().into_iter().for_each(|scratch| scratch.trade(&mut self.scratch));
            ran?;
        }
        Ok(())
    }
}
