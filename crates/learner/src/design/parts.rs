//! A sample, cut into parts that fit a cache.

use std::ops::Range;

use stabilab_linalg::{Matrix, vectorised};

/// The points of a part. With a few features, a second pass over it finds it in a near cache.
const POINTS_IN_PART: usize = 512;

/// The features of a sample.
#[derive(Debug, Default)]
pub struct Design {
    /// Each has a row for each feature, and a column for each of some points. Any that are left
    /// from a larger sample only keep their memory.
    parts: Vec<Matrix>,
    pub(super) points: usize,
    pub(super) features: usize,
}

impl Design {
    /// Takes a sample. `write` gives a part the features of some points.
    pub fn load(
        &mut self,
        points: usize,
        features: usize,
        write: impl Fn(Range<usize>, &mut Matrix),
    ) {
        self.points = points;
        self.features = features;
        let count = self.parts.len().max(self.ranges().count());
        self.parts.resize_with(count, Matrix::default);
        self.ranges().zip(&mut self.parts).for_each(|(points, part)| write(points, part));
    }

    /// The points of each part.
    fn ranges(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let points = self.points;
        (0..points)
            .step_by(POINTS_IN_PART)
            .map(move |start| start..points.min(start + POINTS_IN_PART))
    }

    /// About how many numbers a fit holds, with its design, for so many outputs.
    pub fn numbers_held(points: usize, features: usize, outputs: usize) -> f64 {
        let side = points.min(features) as f64;
        let sample = points as f64 * features as f64;
        let copies = if points < features { 1 + outputs } else { 1 };
        copies as f64 * sample + outputs as f64 * (side * side + 2.0 * points as f64)
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = (Range<usize>, &Matrix)> {
        self.ranges().zip(&self.parts)
    }

    pub(super) fn is_wide(&self) -> bool {
        self.points < self.features
    }

    /// The largest norm of a point.
    pub(super) fn radius(&self) -> f64 {
        let mut largest: f64 = 0.0;
        for (_, part) in self.parts() {
            let mut squares = vec![0.0; part.columns()];
            vectorised(
                #[inline(always)]
                || {
                    for row in (0..self.features).map(|feature| part.row(feature)) {
                        squares.iter_mut().zip(row).for_each(|(sum, x)| *sum += x * x);
                    }
                },
            );
            largest = squares.into_iter().fold(largest, f64::max);
        }
        largest.sqrt()
    }
}
