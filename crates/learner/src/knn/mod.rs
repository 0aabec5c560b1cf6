//! Nearest neighbours.

mod listed;
mod ranking;
mod vote;

use std::sync::Arc;

use stabilab_linalg::{Matrix, squared_distances};
use stabilab_sampler::{Batch, Row};
use stabilab_settings::About;
use stabilab_settings::Key;

use self::listed::Listed;
use self::ranking::Ranking;
use self::vote::Vote;
use crate::LearnerKind;
use crate::linear::{gather_columns, gather_rows};
use crate::{Extent, FitError, Fits, Learner, Scratch};

const K: Key = Key::count("k", "5", [1, 10_000_000], "the number of neighbours");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "knn",
    about: About {
        words: "Averages the labels of the k nearest sample points. On n points its sensitivity is \
            s = 2/min(k, n), so it is stable if k grows with m.",
        formula: "h(x) = the mean label of the k points nearest to x",
        source: "",
        assumes: "Distance is Euclidean, and ties go to the earliest position.",
    },
    keys: &[K],
    quantities: &[],
    build: |table, _| Ok(Arc::new(Knn { k: table.count(K)? })),
};

/// Predicts the mean label of the `k` nearest points, or of all if there are fewer.
///
/// Ties go to the earliest position in the sample. Squared Euclidean distances are rounded to
/// about ten digits first, so that the last bits of a scaled table do not decide them.
///
/// One replaced point moves a prediction by at most 2/min(k, n). `docs/proofs/constants.md` has the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knn {
    /// The number of neighbours, at least 1.
    pub k: usize,
}

/// The rows that a batch draws on, each measured once against each point.
#[derive(Default)]
struct Candidates {
    rows: Vec<Row>,
    labels: Vec<f64>,
    features: Matrix,
    points: Matrix,
    distances: Matrix,
}

impl Learner for Knn {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        scratch.with(|(candidates, ranking): &mut (Candidates, Ranking), scratch| {
            match fits.batch {
                Batch::Neighbours { sample, swaps } => {
                    let replacements = swaps.iter().map(|swap| swap.replacement);
                    let rows = sample.iter().copied().chain(replacements);
                    candidates.at_each_point(fits, rows, |point, distances, labels| {
                        let write = |index, value| predictions[(index, point)] = value;
                        Vote::new(self.k, sample.len(), labels)
                            .with_swaps(swaps, distances, ranking, write);
                    });
                }
                Batch::Mixed { sample, ghost, signs } => {
                    let rows = sample.iter().zip(ghost).flat_map(|(&s, &t)| [s, t]);
                    candidates.at_each_point(fits, rows, |point, distances, labels| {
                        let write = |index, value| predictions[(index, point)] = value;
                        Vote::new(self.k, sample.len(), labels)
                            .with_signs(signs, distances, ranking, write);
                    });
                }
                Batch::Listed(samples) if Listed::suits(self.k, samples) => {
                    scratch.with(|listed: &mut Listed, _| {
                        listed.predict(self.k, fits, samples, predictions)
                    });
                }
                _ => fits.for_each(predictions, scratch, |sample, _, out| {
                    let rows = sample.iter().copied();
                    candidates.at_each_point(fits, rows, |point, distances, labels| {
                        let write = |_, value| out[point] = value;
                        Vote::new(self.k, sample.len(), labels).with_swaps(
                            &[],
                            distances,
                            ranking,
                            write,
                        );
                    });
                    Ok(())
                })?,
            }
            Ok(())
        })
    }

    fn stays_within_unit(&self) -> bool {
        true
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        let candidates = extent.points * if extent.mixed > 0.0 { 3.0 } else { 1.0 };
        let in_lists = extent.listed * extent.points;
        if extent.listed > 1.0 && Listed::suits_size(self.k, extent.points as usize) {
            3.0 * in_lists + in_lists.min(extent.rows) * (extent.width() + 16.0)
        } else {
            (candidates + 16.0) * (extent.dimension + 20.0)
        }
    }

    fn sensitivity(&self, n: usize, _r: f64) -> Option<f64> {
        Some(2.0 / self.k.min(n) as f64)
    }
}

impl Candidates {
    /// Calls `visit(point, its squared distances to rows, their labels)` for each point.
    fn at_each_point(
        &mut self,
        fits: &Fits<'_>,
        rows: impl Iterator<Item = Row>,
        mut visit: impl FnMut(usize, &mut [f64], &[f64]),
    ) {
        const BLOCK: usize = 16;
        let population = fits.population;
        self.rows.clear();
        self.rows.extend(rows);
        self.labels.clear();
        self.labels.extend(self.rows.iter().map(|&row| population.y(row)));
        gather_columns(population, &self.rows, &mut self.features);

        for (block, points) in fits.at.rows().chunks(BLOCK).enumerate() {
            gather_rows(population, points, &mut self.points);
            squared_distances(&self.points, &self.features, &mut self.distances);
            for i in 0..points.len() {
                visit(block * BLOCK + i, self.distances.row_mut(i), &self.labels);
            }
        }
    }
}
