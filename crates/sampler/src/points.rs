//! The rows at which predictions are wanted.

use std::sync::OnceLock;

use stabilab_linalg::Matrix;

use crate::{Ranks, Row};

/// Up to this many, a pass over the population is quicker than sorting the sample.
const ROWS_FOR_EACH_DRAW: usize = 8;

/// Distinct rows in rising order, with their features laid out for matrix products.
///
/// A *point* is an index into these rows.
#[derive(Clone, Debug, Default)]
pub struct Points {
    pub(crate) rows: Vec<Row>,
    features: Matrix,
    labels: Vec<f64>,
    /// (site, point) for each point whose x another point has too, sorted.
    shared: Vec<(Row, u32)>,
    binary: bool,
    keyed: Vec<u64>,
    marks: Vec<u32>,
    /// One for each feature, if the points last long enough to be worth sorting.
    pub(crate) ranks: Vec<OnceLock<Ranks>>,
}

impl Points {
    /// Takes the distinct rows of a sample from a population of `size` rows.
    pub(crate) fn set_rows(&mut self, size: usize, sample: &[Row], point_at: &mut Vec<usize>) {
        self.ranks.clear();
        point_at.resize(sample.len(), 0);
        self.rows.clear();
        if size <= ROWS_FOR_EACH_DRAW * sample.len() {
            self.set_rows_by_marking(size, sample, point_at)
        } else {
            self.set_rows_by_sorting(sample, point_at)
        }
    }

    fn set_rows_by_marking(&mut self, size: usize, sample: &[Row], point_at: &mut [usize]) {
        let Self { rows, marks, .. } = self;
        marks.clear();
        marks.resize(size, 0);
        sample.iter().for_each(|row| marks[row.index()] = 1);
        // Each mark becomes the number of marks before it, which is its point.
        let mut count = 0;
        marks.iter_mut().for_each(|mark| count += std::mem::replace(mark, count));
        rows.resize(count as usize, Row::default());
        for (point, &row) in point_at.iter_mut().zip(sample) {
            *point = marks[row.index()] as usize;
            rows[*point] = row;
        }
    }

    fn set_rows_by_sorting(&mut self, sample: &[Row], point_at: &mut [usize]) {
        self.keyed.clear();
        let key = |(position, row): (usize, &Row)| (row.index() as u64) << 32 | position as u64;
        self.keyed.extend(sample.iter().enumerate().map(key));
        self.keyed.sort_unstable();
        for &key in &self.keyed {
            let row = Row::new((key >> 32) as usize);
            if self.rows.last() != Some(&row) {
                self.rows.push(row);
            }
            point_at[key as u32 as usize] = self.rows.len() - 1;
        }
    }

    /// Takes what it needs of a population's features, labels and sites.
    pub(crate) fn lay_out(
        &mut self,
        features: &[f64],
        labels: &[f64],
        sites: &[Row],
        binary: bool,
    ) {
        let rows = &self.rows;
        let d = features.len() / labels.len();
        self.features.set_columns(d, rows.len(), |j| &features[rows[j].index() * d..]);
        self.shared.clear();
        if rows.iter().any(|&row| sites[row.index()] != row) {
            self.shared.extend(rows.iter().map(|row| sites[row.index()]).zip(0..));
            self.shared.sort_unstable();
            keep_repeated_sites(&mut self.shared);
        }
        self.set_labels(labels, binary);
    }

    /// Takes its own of a population's labels.
    pub(crate) fn set_labels(&mut self, labels: &[f64], binary: bool) {
        self.labels.clear();
        self.labels.extend(self.rows.iter().map(|row| labels[row.index()]));
        self.binary = binary;
    }

    /// The number of points.
    #[inline]
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The row at each point.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The features, with one row for each feature and one column for each point.
    pub fn features(&self) -> &Matrix {
        &self.features
    }

    /// Gives a feature's ranks, if these points are a whole population's.
    pub fn ranks<'a>(&'a self) -> Option<impl Fn(usize) -> &'a Ranks> {
        let of = |feature: usize| {
            self.ranks[feature].get_or_init(|| Ranks::of(self.features.row(feature)))
        };
        (!self.ranks.is_empty()).then_some(of)
    }

    /// The label at each point.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// Whether every label of the population is ±1.
    pub fn is_binary(&self) -> bool {
        self.binary
    }

    /// Each group of two or more points that have the same x.
    pub fn shared_sites(&self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        (self.shared.chunk_by(|a, b| a.0 == b.0))
            .map(|group| group.iter().map(|&(_, point)| point as usize))
    }
}

fn keep_repeated_sites(sorted: &mut Vec<(Row, u32)>) {
    let mut kept = 0;
    let mut previous = None;
    for index in 0..sorted.len() {
        let entry = sorted[index];
        if previous == Some(entry.0) || sorted.get(index + 1).is_some_and(|next| next.0 == entry.0)
        {
            sorted[kept] = entry;
            kept += 1;
        }
        previous = Some(entry.0);
    }
    sorted.truncate(kept);
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Stream;

    #[test]
    fn the_points_are_the_sorted_distinct_rows_by_either_method() {
        let mut stream = Stream::seed_from_u64(0);
        let mut points = Points::default();
        let mut point_at = Vec::new();
        for _ in 0..300 {
            let size = stream.random_range(1..200);
            let m = stream.random_range(0..30);
            let sample: Vec<_> = (0..m).map(|_| Row::new(stream.random_range(0..size))).collect();
            points.set_rows(size, &sample, &mut point_at);
            assert!(points.rows.iter().eq(std::collections::BTreeSet::from_iter(&sample)));
            assert!(point_at.iter().map(|&point| points.rows[point]).eq(sample));
        }
    }
}
