//! Finds a jump of the set by bisection. No climb can, where the set is still until it jumps.

use stabilab_hypothesis_set::Ranges;
use stabilab_learner::FitError;
use stabilab_sampler::{Row, Swap};

use super::climber::{Candidate, Climber};
use crate::{Status, definitions};

impl Climber<'_> {
    /// The largest jump on the way from copies of one row to copies of another, over many such pairs.
    pub(super) fn bisect(&mut self, refits: usize) -> Result<Option<Candidate>, FitError> {
        let mut best: Option<Candidate> = None;
        for _ in 0..refits / (self.workspace.setup.m.ilog2() as usize + 3) {
            let rows = [self.row(), self.row()];
            match self.jump_between(rows) {
                Ok(found) => best = best.filter(|best| best.value >= found.value).or(Some(found)),
                // A sample with no set is no witness; any other error stops the run.
                Err(error) => _ = Status::of_error(error)?,
            }
        }
        Ok(best)
    }

    fn jump_between(&mut self, [from, to]: [Row; 2]) -> Result<Candidate, FitError> {
        let m = self.workspace.setup.m;
        let probes = [&[from, to][..], &self.extremes.strongest].concat();
        let sample = |changed: usize| [vec![to; changed], vec![from; m - changed]].concat();
        let mut at = |changed| {
            Ok::<_, FitError>((changed, self.workspace.ranges_at(&sample(changed), &probes)?))
        };
        let distance = |a: &(usize, Ranges), b: &(usize, Ranges)| {
            (0..a.1.low.len()).map(|z| definitions::shift(&a.1, &b.1, z)).fold(0.0, f64::max)
        };
        let mut low = at(0)?;
        let mut high = at(m)?;

        while high.0 - low.0 > 1 {
            let middle = at(low.0.midpoint(high.0))?;
            if distance(&low, &middle) >= distance(&middle, &high) {
                high = middle
            } else {
                low = middle
            }
        }

        let swap = Swap { position: low.0, replacement: to };
        Ok(Candidate { sample: sample(low.0), swap, value: distance(&low, &high) })
    }
}
