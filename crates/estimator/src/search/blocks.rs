//! Climbs by overwriting whole blocks of a sample with one row.

use rand::RngExt;
use rand::seq::IndexedRandom;
use stabilab_learner::FitError;
use stabilab_sampler::{Row, Swap};

use super::climber::{Candidate, Climber, Objective};
use crate::neighbourhood::Asked;
use crate::{Status, WeightedSwaps};

impl Climber<'_> {
    /// Climbs from `start`, or from scratch.
    pub(super) fn climb_blocks(
        &mut self,
        start: Option<Vec<Row>>,
        refits: usize,
    ) -> Result<Option<Candidate>, FitError> {
        let setup = self.workspace.setup;
        let swaps_in_a_step = match self.objective {
            Objective::Beta => 2,
            Objective::Chi => 8,
            Objective::Diameter => 0,
        };

        // χ is compared on the same swaps throughout, so that noise does not decide the steps.
        let mut swaps = WeightedSwaps::default();
        swaps.draw(setup, &[], swaps_in_a_step, &mut self.stream);
        let steps = refits / (1 + swaps_in_a_step);
        let mut best: Option<Candidate> = None;

        for step in 0..steps {
            let mut candidate = match (&best, &start) {
                (None, Some(sample)) if step == 0 => self.candidate(sample.clone()),
                (Some(best), _) if start.is_some() || step > steps / 10 => self.moved(best),
                _ => {
                    let row = self.row();
                    self.candidate(vec![row; setup.m])
                }
            };
            match self.evaluate(&mut candidate, &mut swaps) {
                Ok(()) if best.as_ref().is_none_or(|best| candidate.value >= best.value) => {
                    best = Some(candidate)
                }
                Ok(()) => {}
                // A sample with no set is no witness; any other error stops the run.
                Err(error) => _ = Status::of_error(error)?,
            }
        }
        Ok(best)
    }

    fn candidate(&mut self, sample: Vec<Row>) -> Candidate {
        Candidate {
            sample,
            swap: Swap { position: self.position(), replacement: self.row() },
            value: f64::NAN,
        }
    }

    fn moved(&mut self, from: &Candidate) -> Candidate {
        let mut next = from.clone();
        let m = next.sample.len();
        let held = *from.sample.choose(&mut self.stream).unwrap_or(&from.swap.replacement);
        let row = if self.stream.random_ratio(1, 4) { held } else { self.row() };

        match self.stream.random_range(0..8u32) {
            0 => next
                .sample
                .iter_mut()
                .filter(|entry| **entry == held)
                .for_each(|entry| *entry = row),
            1 | 2 if self.objective == Objective::Beta => next.sample[from.swap.position] = row,
            _ => {
                let length = (m as f64).powf(self.stream.random()).round() as usize;
                let first = self.below(m);
                (first..first + length).for_each(|position| next.sample[position % m] = row);
                if self.objective == Objective::Beta {
                    next.sample[from.swap.position] = from.sample[from.swap.position];
                }
            }
        }
        next
    }

    fn evaluate(
        &mut self,
        candidate: &mut Candidate,
        swaps: &mut WeightedSwaps,
    ) -> Result<(), FitError> {
        if self.objective == Objective::Beta {
            let position = if self.stream.random_ratio(1, 4) {
                self.position()
            } else {
                candidate.swap.position
            };
            swaps
                .swaps
                .copy_from_slice(&[candidate.swap, Swap { position, replacement: self.row() }]);
            let (value, swap) = self
                .workspace
                .neighbourhood(
                    &candidate.sample[..],
                    swaps,
                    Asked { swaps: true, ..Asked::default() },
                )?
                .beta;
            candidate.value = value;
            candidate.swap = swaps.swaps[swap];
            return Ok(());
        }

        let mut rise = 0.0;
        let diameter = self.workspace.at_own_points(
            &candidate.sample,
            &swaps.swaps,
            |swap, before, after| {
                rise += swaps.weights[swap] * (after.upper - before.upper);
            },
        )?;

        candidate.value = diameter + rise;
        Ok(())
    }
}
