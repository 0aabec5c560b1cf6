//! Solutions from a Cholesky factor, as [`factorise`](crate::factorise) leaves it.

use crate::{Matrix, dot, vectorised};

/// Overwrites `b` with the solution of `factor · factorᵀ · x = b`.
pub fn solve_factored(factor: &Matrix, b: &mut [f64]) {
    for i in 0..b.len() {
        let row = factor.row(i);
        b[i] = (b[i] - dot(&row[..i], &b[..i])) / row[i];
    }

    vectorised(
        #[inline(always)]
        || {
            for i in (0..b.len()).rev() {
                let row = factor.row(i);
                let solved = b[i] / row[i];
                b[i] = solved;
                b[..i].iter_mut().zip(row).for_each(|(rest, entry)| *rest -= entry * solved);
            }
        },
    );
}

/// Solves for every column of `b` at once. A column's bits do not depend on the other columns.
pub fn solve_factored_columns(factor: &Matrix, b: &mut Matrix) {
    const WIDTH: usize = 16;
    vectorised(
        #[inline(always)]
        || {
            for block in 0..b.columns().div_ceil(WIDTH) {
                for i in 0..b.rows() {
                    let row = factor.row(i);
                    let mut rest = b.padded_row(i).as_chunks::<WIDTH>().0[block];
                    for (k, entry) in row[..i].iter().enumerate() {
                        let solved = &b.padded_row(k).as_chunks::<WIDTH>().0[block];
                        (0..WIDTH).for_each(|lane| rest[lane] -= entry * solved[lane]);
                    }
                    rest.iter_mut().for_each(|rest| *rest /= row[i]);
                    b.padded_row_mut(i).as_chunks_mut().0[block] = rest;
                }
                for i in (0..b.rows()).rev() {
                    let row = factor.row(i);
                    let solved = &mut b.padded_row_mut(i).as_chunks_mut::<WIDTH>().0[block];
                    solved.iter_mut().for_each(|rest| *rest /= row[i]);
                    let solved = *solved;
                    for (k, &entry) in row[..i].iter().enumerate() {
                        let rest = &mut b.padded_row_mut(k).as_chunks_mut::<WIDTH>().0[block];
                        (0..WIDTH).for_each(|lane| rest[lane] -= entry * solved[lane]);
                    }
                }
            }
        },
    );
}
