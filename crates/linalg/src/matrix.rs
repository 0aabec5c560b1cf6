//! A reusable row-major matrix.

use crate::aligned::Aligned;

/// Rows are padded to this many entries: two of the widest SIMD registers.
const PADDING: usize = 16;

/// A row-major matrix whose rows are padded for SIMD. The padding holds no meaning.
#[derive(Clone, Debug, Default)]
pub struct Matrix {
    entries: Aligned,
    rows: usize,
    columns: usize,
    stride: usize,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::default();
        matrix.reshape(rows, columns);
        matrix
    }

    /// The matrix with `entry(row, column)` at each place.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for i in 0..rows {
            for (j, value) in matrix.row_mut(i).iter_mut().enumerate() {
                *value = entry(i, j);
            }
        }
        matrix
    }

    /// Changes the shape and keeps the allocation. The entries are unspecified until written.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        let blocks = columns.div_ceil(PADDING);
        // With an even number of blocks, the entries of a column would share few cache sets.
        self.stride = PADDING * if blocks >= 8 { blocks | 1 } else { blocks };
        self.rows = rows;
        self.columns = columns;
        self.entries.make_room(rows * self.stride);
    }

    /// Changes the shape and sets every entry to zero.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.reshape(rows, columns);
        self.entries.part_mut(0, rows * self.stride).fill(0.0);
    }

    /// Becomes a copy of `other`, in this allocation.
    pub fn copy_from(&mut self, other: &Self) {
        self.reshape(other.rows, other.columns);
        let used = self.rows * self.stride;
        self.entries.part_mut(0, used).copy_from_slice(other.entries.part(0, used));
    }

    /// All of its rows, if each is `WIDTH` long with its padding.
    #[inline(always)]
    pub fn as_arrays<const WIDTH: usize>(&self) -> &[[f64; WIDTH]] {
        assert_eq!(self.stride, WIDTH);
        self.entries.part(0, self.rows * WIDTH).as_chunks().0
    }

    /// The same, to write to.
    #[inline(always)]
    pub fn as_arrays_mut<const WIDTH: usize>(&mut self) -> &mut [[f64; WIDTH]] {
        assert_eq!(self.stride, WIDTH);
        self.entries.part_mut(0, self.rows * WIDTH).as_chunks_mut().0
    }

    /// Keeps only the first rows, with their entries.
    pub(crate) fn truncate(&mut self, rows: usize) {
        self.rows = self.rows.min(rows);
    }

    /// Writes one row over another.
    pub(crate) fn copy_row(&mut self, from: usize, to: usize) {
        let stride = self.stride;
        let entries = self.entries.part_mut(0, self.rows * stride);
        entries.copy_within(from * stride..(from + 1) * stride, to * stride);
    }

    /// Becomes the transpose of `other`, in this allocation.
    pub fn transpose_from(&mut self, other: &Self) {
        self.set_columns(other.columns, other.rows, |j| other.row(j));
    }

    /// Becomes the `rows` × `columns` matrix whose row `i` is `row(i)`.
    pub fn set_rows<'a>(&mut self, rows: usize, columns: usize, row: impl Fn(usize) -> &'a [f64]) {
        self.reshape(rows, columns);
        (0..rows).for_each(|i| self.row_mut(i).copy_from_slice(row(i)));
    }

    /// Becomes the `rows` × `columns` matrix whose column `j` is `column(j)`.
    pub fn set_columns<'a>(
        &mut self,
        rows: usize,
        columns: usize,
        column: impl Fn(usize) -> &'a [f64],
    ) {
        // A cache line's worth of columns at a time, so that each line is written once.
        const BLOCK: usize = 8;
        self.reshape(rows, columns);
        for start in (0..columns).step_by(BLOCK) {
            let sources: [&[f64]; BLOCK] =
                std::array::from_fn(|k| &column((start + k).min(columns - 1))[..rows]);
            for i in 0..rows {
                let line = self.entries.part_mut(i * self.stride + start, BLOCK);
                line.copy_from_slice(&sources.map(|source| source[i]));
            }
        }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.padded_row(i)[..self.columns]
    }

    /// One row, to write.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        let columns = self.columns;
        &mut self.padded_row_mut(i)[..columns]
    }

    /// One row with its padding: a whole number of blocks of 16 entries.
    #[inline]
    pub fn padded_row(&self, i: usize) -> &[f64] {
        debug_assert!(i < self.rows);
        self.entries.part(i * self.stride, self.stride)
    }

    /// One row with its padding, to write.
    #[inline]
    pub fn padded_row_mut(&mut self, i: usize) -> &mut [f64] {
        debug_assert!(i < self.rows);
        self.entries.part_mut(i * self.stride, self.stride)
    }

    /// All entries, and the distance between the starts of two rows.
    #[inline]
    pub(crate) fn raw(&self) -> (&[f64], usize) {
        (self.entries.part(0, self.rows * self.stride), self.stride)
    }
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.row(i)[j]
    }
}

impl std::ops::IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(i)[j]
    }
}
