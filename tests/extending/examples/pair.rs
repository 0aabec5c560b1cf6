//! A family. Like a learner, it gets a batch of related samples, and may share work between them.
//! A property test holds each such fast path to the same samples listed plainly. One that keeps much
//! in memory says so in `numbers_held` or `holdings`, and `study/tests/memory.rs` holds that to what
//! it allocates.

use std::sync::Arc;

use stabilab_learner::{FitError, Scratch};
use stabilab_linalg::Matrix;
use stabilab_settings::About;

use crate::{Body, Family, FamilyKind, Sets, Visitor};

pub(super) const KIND: FamilyKind = FamilyKind {
    name: "pair",
    about: About {
        words: "The constants at the first and last label.",
        formula: "H_S = {y_1, y_m}",
        ..About::NOTHING
    },
    keys: &[],
    quantities: &[],
    build: |_, _| Ok(Arc::new(Pair)),
};

struct Pair;

impl Family for Pair {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        sets.for_each(scratch, |index, sample, _| {
            let labels = [sample[0], sample[sample.len() - 1]].map(|row| sets.population.y(row));
            visit(
                index,
                Body::Finite(&Matrix::from_fn(2, sets.at.count(), |member, _| labels[member])),
            )
        })
    }
}
