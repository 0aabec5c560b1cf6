//! A table's features, and how one fit prepares them from its own rows alone.

use std::ops::Range;

use itertools::{Itertools, izip};
use sha2::{Digest, Sha256};
use stabilab_linalg::{Matrix, dot, max_abs, sum, vectorised};
use stabilab_sampler::{Moments, Row, is_rounding};

/// Encoded features in the user's units. A missing cell is NaN.
#[derive(Clone, Debug)]
pub struct Features {
    columns: Vec<Cells>,
    standardises: bool,
}

#[derive(Clone, Debug)]
struct Cells {
    values: Vec<f64>,
    has_gaps: bool,
}

/// The features as one fit sees them. The d columns that vary among its rows are filled in,
/// standardised and divided by √d, and a constant 1 follows them.
pub(crate) struct Prepared<'a> {
    columns: Vec<Column<'a>>,
}

/// A cell becomes (its value − `origin`) · `factor`.
struct Column<'a> {
    values: &'a [f64],
    mean: f64,
    origin: f64,
    factor: f64,
}

impl Features {
    /// Of so many rows, whose `values` stand end to end.
    pub fn new(values: Vec<f64>, rows: usize, standardises: bool) -> Self {
        let width = values.len() / rows;
        let column = |index: usize| {
            let values = values[index..].iter().copied().step_by(width).collect_vec();
            Cells { has_gaps: values.iter().any(|value| value.is_nan()), values }
        };
        Self { columns: (0..width).map(column).collect(), standardises }
    }

    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    /// The SHA-256 of all that a fit sees of them.
    pub(crate) fn digest(&self) -> String {
        let mut hasher =
            Sha256::new_with_prefix(format!("{} {}\n", self.width(), self.standardises));
        for cells in &self.columns {
            hasher.update(
                cells.values.iter().map(|value| value.to_le_bytes()).collect_vec().as_flattened(),
            );
        }
        format!("{:x}", hasher.finalize())
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.columns.iter().any(|cells| cells.has_gaps)
    }

    /// As a fit on these rows sees them.
    pub(crate) fn prepared(&self, fitted: &[Row]) -> Prepared<'_> {
        let mut buffer = Vec::new();
        let moments = |cells: &Cells| cells.moments(fitted, &mut buffer);
        let all = izip!(&self.columns, self.columns.iter().map(moments));
        let varying =
            all.filter_map(|(cells, of)| Some((cells, of.filter(|of| of.squares > 0.0)?)));
        let varying = varying.collect_vec();

        let d = varying.len() as f64;
        let columns = varying.into_iter().map(|(cells, Moments { count, mean, squares })| {
            let as_given = Column { values: &cells.values, mean, origin: 0.0, factor: 1.0 };
            let factor = 1.0 / (squares.sqrt() * (d / count as f64).sqrt());
            if self.standardises { Column { origin: mean, factor, ..as_given } } else { as_given }
        });
        Prepared { columns: columns.collect() }
    }
}

impl Cells {
    /// As [`Moments::of`] finds them, but in SIMD.
    fn moments(&self, rows: &[Row], distances: &mut Vec<f64>) -> Option<Moments> {
        let cells = rows.iter().map(|row| self.values[row.index()]);
        let first = cells.clone().find(|value| !value.is_nan())?;
        distances.resize(rows.len(), 0.0);
        izip!(&mut *distances, cells.clone())
            .for_each(|(distance, value)| *distance = value - first);
        if self.has_gaps {
            distances.retain(|distance| !distance.is_nan());
        }
        if is_rounding(max_abs(distances), first) {
            return Moments::of(cells);
        }

        let count = distances.len();
        let offset = sum(distances) / count as f64;
        vectorised(
            #[inline(always)]
            || distances.iter_mut().for_each(|distance| *distance -= offset),
        );
        Some(Moments { count, mean: first + offset, squares: dot(distances, distances) })
    }
}

impl Prepared<'_> {
    /// d.
    pub(crate) fn varying(&self) -> usize {
        self.columns.len()
    }

    /// Gives `matrix` a row for each feature, and a column for each of these rows.
    pub(crate) fn gather(&self, rows: &[Row], matrix: &mut Matrix) {
        self.write(rows.len(), matrix, |values| rows.iter().map(|row| values[row.index()]));
    }

    /// The same for rows that follow each other.
    pub(crate) fn copy(&self, rows: Range<usize>, matrix: &mut Matrix) {
        self.write(rows.len(), matrix, |values| values[rows.clone()].iter().copied());
    }

    #[inline(always)]
    fn write<'a, Values: Iterator<Item = f64>>(
        &'a self,
        count: usize,
        matrix: &mut Matrix,
        fetch: impl Fn(&'a [f64]) -> Values,
    ) {
        matrix.reshape(self.varying() + 1, count);
        matrix.row_mut(self.varying()).fill(1.0);
        vectorised(
            #[inline(always)]
            || {
                for (feature, column) in self.columns.iter().enumerate() {
                    let Column { values, mean, origin, factor } = *column;
                    for (entry, value) in matrix.row_mut(feature).iter_mut().zip(fetch(values)) {
                        *entry = (if value.is_nan() { mean } else { value } - origin) * factor;
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use stabilab_sampler::{Purpose, stream};

    use super::*;

    #[test]
    fn the_moments_are_the_plain_ones() {
        let stream = &mut stream(0, Purpose::Sample, 0, 0);
        let rows = (0..70).map(Row::new).collect_vec();
        for (centre, spread, gaps) in
            itertools::iproduct!([0.0, 0.3, 1e9], [0.0, 1e-16, 1.0], [0.0, 0.3])
        {
            let mut cell = |_| {
                if stream.random_bool(gaps) {
                    f64::NAN
                } else {
                    centre + spread * stream.random::<f64>()
                }
            };
            let cells = &Features::new(rows.iter().map(&mut cell).collect(), 70, true).columns[0];

            let found = cells.moments(&rows, &mut Vec::new()).unwrap();
            let plain = Moments::of(cells.values.iter().copied()).unwrap();
            assert_eq!(found.count, plain.count);
            assert!((found.mean - plain.mean).abs() <= 1e-14 * plain.mean.abs());
            assert!((found.squares - plain.squares).abs() <= 1e-9 * plain.squares);
        }
    }
}
