//! A learner. A key is declared once: the parser, the cell's id, `cells.csv`, sweeps, claims,
//! `explain` and `falsify` all take it from there. So is a quantity of its own, which a study can
//! then measure of a singleton or a teacher. A family declares one likewise.
//!
//! A learner finds the rows to predict at in `fits.at.rows()`, and their features with
//! `fits.population.x(row)`. To go on where a shorter fit ended, see `descent/memory.rs`.

use std::sync::Arc;

use stabilab_linalg::Matrix;
use stabilab_settings::{About, Key, NOT_NEGATIVE, OwnQuantity};

use crate::{FitError, Fits, Learner, LearnerKind, Probe, Scratch};

const SHRINK: Key = Key::real("shrink", "0.5", NOT_NEGATIVE, "the factor on the first label");
const HEIGHT: OwnQuantity = OwnQuantity {
    name: "height",
    meaning: "size of the prediction",
    about: About {
        words: "How far from 0 it predicts.",
        formula: "|shrink·y_1|",
        ..About::NOTHING
    },
    range: [0.0, f64::INFINITY],
    is_over_swaps: false,
};
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "first",
    about: About {
        words: "Predicts the first label.",
        formula: "h(x) = shrink·y_1",
        ..About::NOTHING
    },
    keys: &[SHRINK],
    quantities: &[HEIGHT],
    build: |table, _| Ok(Arc::new(First(table.real(SHRINK)?))),
};

struct First(f64);

impl Learner for First {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        fits.for_each(out, scratch, |sample, _, predictions| {
            predictions.fill(self.0 * fits.population.y(sample[0]));
            Ok(())
        })
    }

    fn measure(
        &self,
        _: &OwnQuantity,
        probe: &Probe<'_>,
        _: &mut Scratch,
    ) -> Result<f64, FitError> {
        Ok((self.0 * probe.population.y(probe.sample[0])).abs())
    }
}
