//! The functions that a linear body combines, in the form in which their learner gave them.

use stabilab_linalg::{Coded, Lanes, Matrix, combine_rows, products_with};

/// One row for each coordinate of w, one column for each point.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Basis<'a> {
    /// Every entry, written out.
    Dense(&'a Matrix),
    /// Rows that take few values each, as trees do.
    Coded(&'a Coded),
}

impl<'a> Basis<'a> {
    /// The number of rows.
    pub fn rows(self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.rows(),
            Self::Coded(coded) => coded.rows(),
        }
    }

    /// The number of points.
    pub fn columns(self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.columns(),
            Self::Coded(coded) => coded.columns(),
        }
    }

    /// One block of a row. What lies beyond the last point holds no meaning.
    #[inline(always)]
    pub(crate) fn lanes(self, row: usize, block: usize) -> Lanes {
        match self {
            Self::Dense(matrix) => Lanes::of(matrix, row, block),
            Self::Coded(coded) => {
                let (codes, table) = coded.row(row);
                let mut lanes = Lanes::default();
                for (lane, &code) in lanes.0.iter_mut().zip(&codes[block * Lanes::WIDTH..]) {
                    *lane = table[usize::from(code)];
                }
                lanes
            }
        }
    }

    /// Every entry. `buffer` holds them if they were not written out.
    pub fn dense(self, buffer: &'a mut Matrix) -> &'a Matrix {
        match self {
            Self::Dense(matrix) => matrix,
            Self::Coded(coded) => {
                coded.decode(buffer);
                buffer
            }
        }
    }

    /// Writes the columns of some points.
    pub(crate) fn gather(self, points: &[usize], out: &mut Matrix) {
        out.reshape(self.rows(), points.len());
        for i in 0..self.rows() {
            let entries = out.row_mut(i).iter_mut().zip(points);
            match self {
                Self::Dense(matrix) => {
                    let row = matrix.row(i);
                    entries.for_each(|(entry, &j)| *entry = row[j]);
                }
                Self::Coded(coded) => {
                    let (codes, table) = coded.row(i);
                    entries.for_each(|(entry, &j)| *entry = table[usize::from(codes[j])]);
                }
            }
        }
    }

    /// Writes the predictions of the member `w`.
    pub(crate) fn combine(self, w: &[f64], out: &mut Vec<f64>) {
        match self {
            Self::Dense(matrix) => combine_rows(w, matrix, out),
            Self::Coded(coded) => coded.combine_rows(w, out),
        }
    }

    /// Writes the direction in w that has the same effect as `slopes` on the predictions.
    pub(crate) fn pull_back(self, slopes: &[f64], direction: &mut Vec<f64>) {
        direction.resize(self.rows(), 0.0);
        match self {
            Self::Dense(matrix) => products_with(slopes, |i| matrix.row(i), direction),
            Self::Coded(coded) => coded.products_with(slopes, direction),
        }
    }

    /// The same, for slopes that may be 0 at nearly every point. `points` is only a buffer.
    pub(crate) fn pull_back_sparse(
        self,
        slopes: &[f64],
        points: &mut Vec<usize>,
        direction: &mut Vec<f64>,
    ) {
        list_weighted(slopes, points);
        if 8 * points.len() > slopes.len() {
            return self.pull_back(slopes, direction);
        }

        direction.resize(self.rows(), 0.0);
        match self {
            Self::Dense(matrix) => {
                sum_at(points, slopes, |i| matrix.row(i), |row, j| row[j], direction)
            }
            Self::Coded(coded) => sum_at(
                points,
                slopes,
                |i| coded.row(i),
                |(codes, table), j| table[usize::from(codes[j])],
                direction,
            ),
        }
    }
}

/// Sets `out[i]` to Σ entry(row(i), j)·slopes[j] over the points j. Four sums run side by side.
fn sum_at<R: Copy>(
    points: &[usize],
    slopes: &[f64],
    row: impl Fn(usize) -> R,
    entry: impl Fn(R, usize) -> f64,
    out: &mut [f64],
) {
    for (out, top) in out.chunks_mut(4).zip((0..).step_by(4)) {
        let rows = [0, 1, 2, 3].map(|i| row(top + i.min(out.len() - 1)));
        let mut sums = [0.0; 4];
        for &j in points {
            sums.iter_mut().zip(rows).for_each(|(sum, row)| *sum += entry(row, j) * slopes[j]);
        }
        out.copy_from_slice(&sums[..out.len()]);
    }
}

/// Writes the points whose weight is not 0.
pub(crate) fn list_weighted(weights: &[f64], points: &mut Vec<usize>) {
    points.resize(weights.len(), 0);
    let mut count = 0;
    for (point, &weight) in weights.iter().enumerate() {
        // Always written and seldom kept, so that there is no branch to mispredict.
        points[count] = point;
        count += usize::from(weight != 0.0);
    }
    points.truncate(count);
}
