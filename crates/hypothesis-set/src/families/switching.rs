//! A family that is stable at almost every sample, and as unstable as can be at the rest (J.1).

use std::sync::Arc;

use stabilab_learner::{FitError, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Population, Row, Run};
use stabilab_settings::About;

use super::fixed::all_functions;
use crate::FamilyKind;
use crate::{Body, Family, LocalShift, Proved, Sets, Visitor};

pub(super) const KIND: FamilyKind = FamilyKind {
    name: "switching",
    about: About {
        words: "A set that is perfectly stable except when the labels are nearly tied. It is the \
            counterexample to weak-stability.",
        formula: "H_S = all functions if most labels of S are positive, else {0}",
        source: "this project",
        assumes: "",
    },
    keys: &[],
    quantities: &[],
    build: |_, _| Ok(Arc::new(Switching)),
};

/// Every function into [-1, 1] if most labels of S are positive, and else only the zero function.
#[derive(Clone, Copy, Debug)]
pub struct Switching;

fn positives(population: &Population, sample: &[Row]) -> usize {
    sample.iter().filter(|&&row| population.y(row) > 0.0).count()
}

impl Family for Switching {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|levels: &mut Matrix, scratch| {
            let all = all_functions(sets.at.count(), levels);
            sets.for_each_counted(scratch, |index, runs| {
                let vote = |&(row, count): &Run| {
                    if sets.population.y(row) > 0.0 { i64::from(count) } else { -i64::from(count) }
                };
                let rich = runs.iter().map(vote).sum::<i64>() > 0;
                visit(index, if rich { Body::Band(all) } else { Body::Point(all.centre) })
            })
        })
    }

    fn proved(&self, _m: usize, _r: f64) -> Proved {
        Proved::new(Some(1.0), Some(2.0)).clipped()
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn builds_by_counts(&self) -> bool {
        true
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn local_shift(&self, population: &Population, sample: &[Row]) -> Option<LocalShift> {
        let count = positives(population, sample);
        let least_rich = sample.len() / 2 + 1;
        // The zero function is in both sets, so growing moves nothing in the outward direction.
        let can_shrink = count == least_rich;
        let can_grow = count + 1 == least_rich;
        Some(LocalShift { outward: f64::from(can_shrink), both: f64::from(can_shrink || can_grow) })
    }
}
