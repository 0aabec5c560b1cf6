//! A matrix whose rows take few values each, held in a byte for each entry.

use pulp::{Arch, Simd, WithSimd, bytemuck};

use crate::Matrix;

/// Entry (i, j) is the value that its code names in the table of row i. Its sums have the same bits
/// as those of the matrix written out.
#[derive(Clone, Debug, Default)]
pub struct Coded {
    codes: Vec<u8>,
    tables: Vec<[f64; Coded::VALUES]>,
    columns: usize,
}

impl Coded {
    /// The most values in a row.
    pub const VALUES: usize = 256;

    /// Changes the shape and keeps the allocation. The entries are unspecified until written.
    pub fn reshape(&mut self, rows: usize, columns: usize) {
        self.columns = columns;
        self.codes.resize(rows * columns, 0);
        self.tables.resize(rows, [0.0; Self::VALUES]);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.tables.len()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The codes and the table of one row.
    #[inline]
    pub fn row(&self, i: usize) -> (&[u8], &[f64; Self::VALUES]) {
        (&self.codes[i * self.columns..][..self.columns], &self.tables[i])
    }

    /// The same, to write.
    pub fn row_mut(&mut self, i: usize) -> (&mut [u8], &mut [f64; Self::VALUES]) {
        (&mut self.codes[i * self.columns..][..self.columns], &mut self.tables[i])
    }

    /// Writes the entries of one row.
    pub fn decode_row(&self, i: usize, out: &mut [f64]) {
        let (codes, table) = self.row(i);
        look_up(codes, table, out);
    }

    /// Writes every entry.
    pub fn decode(&self, out: &mut Matrix) {
        out.reshape(self.rows(), self.columns);
        (0..self.rows()).for_each(|i| self.decode_row(i, out.row_mut(i)));
    }

    /// Sets `out[i]` to row i times `vector`.
    pub fn products_with(&self, vector: &[f64], out: &mut [f64]) {
        assert_eq!((out.len(), vector.len()), (self.rows(), self.columns));
        Arch::new().dispatch(ProductsWith { coded: self, vector, out });
    }

    /// Sets `out` to `Σ weights[i] · row i`. Rows of weight zero cost nothing.
    pub fn combine_rows(&self, weights: &[f64], out: &mut Vec<f64>) {
        out.clear();
        out.resize(self.columns, 0.0);
        let mut weighted = (0..self.rows()).filter(|&i| weights[i] != 0.0).peekable();

        while let Some(&first) = weighted.peek() {
            // Four rows share each pass over the sums.
            let mut next = || {
                let (i, weight) = weighted.next().map_or((first, 0.0), |i| (i, weights[i]));
                let (codes, table) = self.row(i);
                (&codes[..out.len()], table.map(|value| weight * value))
            };
            let rows = [next(), next(), next(), next()];
            for (j, sum) in out.iter_mut().enumerate() {
                *sum = rows
                    .iter()
                    .fold(*sum, |sum, (codes, terms)| sum + terms[usize::from(codes[j])]);
            }
        }
    }
}

struct ProductsWith<'a> {
    coded: &'a Coded,
    vector: &'a [f64],
    out: &'a mut [f64],
}

impl WithSimd for ProductsWith<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { coded, vector, out } = self;
        let pairs = S::as_simd_f64s(vector).0.as_chunks::<2>().0;
        let step = 2 * S::F64_LANES;
        let done = 2 * S::F64_LANES * pairs.len();

        for (out, top) in out.chunks_mut(2).zip((0..).step_by(2)) {
            // A last odd row is taken twice.
            let rows = [coded.row(top), coded.row(top + out.len() - 1)];
            let mut sums = [[simd.splat_f64s(0.0); 2]; 2];
            let steps = rows[0].0.chunks_exact(step).zip(rows[1].0.chunks_exact(step));
            for (pair, (first, second)) in pairs.iter().zip(steps) {
                for (i, codes) in [first, second].into_iter().enumerate() {
                    let mut entries = sums[i];
                    look_up(codes, rows[i].1, bytemuck::cast_slice_mut(&mut entries));
                    sums[i][0] = simd.mul_add_e_f64s(entries[0], pair[0], sums[i][0]);
                    sums[i][1] = simd.mul_add_e_f64s(entries[1], pair[1], sums[i][1]);
                }
            }
            for ((out, sums), (codes, table)) in out.iter_mut().zip(sums).zip(rows) {
                let whole = simd.reduce_sum_f64s(simd.add_f64s(sums[0], sums[1]));
                let rest = codes[done..].iter().zip(&vector[done..]);
                *out =
                    rest.fold(whole, |sum, (&code, entry)| sum + table[usize::from(code)] * entry);
            }
        }
    }
}

/// Writes the value of each code.
#[inline(always)]
fn look_up(codes: &[u8], table: &[f64; Coded::VALUES], out: &mut [f64]) {
    // In fours, which become one register.
    let (four_codes, rest) = codes.as_chunks::<4>();
    let (fours, others) = out.as_chunks_mut::<4>();
    let value = |code: u8| table[usize::from(code)];
    for (four, &codes) in fours.iter_mut().zip(four_codes) {
        four.iter_mut().zip(codes).for_each(|(one, code)| *one = value(code));
    }
    others.iter_mut().zip(rest).for_each(|(one, &code)| *one = value(code));
}
