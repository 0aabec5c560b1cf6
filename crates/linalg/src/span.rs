//! The span of some vectors.

use crate::{Matrix, add_scaled, dot, norm};

/// A remainder this much shorter than the longest vector is rounding.
const NEGLIGIBLE: f64 = 2e-14;

/// An orthonormal basis, one vector a row, for the span of the rows of `vectors`. By Gram–Schmidt
/// with the longest remainder first, so its cost follows the rank.
pub fn orthonormal_span(mut vectors: Matrix) -> Matrix {
    let count = vectors.rows();
    let length = vectors.columns();
    let mut lengths: Vec<f64> = (0..count).map(|i| norm(vectors.row(i))).collect();
    let least = NEGLIGIBLE * lengths.iter().copied().fold(0.0, f64::max);

    // The basis takes the place of the first rows, so that no second matrix is needed.
    let mut rank = 0;
    let mut unit = Vec::new();

    while rank < count.min(length)
        && let Some(longest) = (rank..count).max_by(|&a, &b| lengths[a].total_cmp(&lengths[b]))
        && lengths[longest] > least
    {
        vectors.row(longest).clone_into(&mut unit);
        vectors.copy_row(rank, longest);
        lengths.swap(rank, longest);
        // A short remainder is not quite orthogonal to what was taken out of it.
        for earlier in (0..rank).map(|i| vectors.row(i)) {
            let along = dot(&unit, earlier);
            add_scaled(&mut unit, -along, earlier);
        }
        let size = norm(&unit);
        unit.iter_mut().for_each(|entry| *entry /= size);
        vectors.row_mut(rank).copy_from_slice(&unit);
        rank += 1;
        for (i, remaining) in
            lengths.iter_mut().enumerate().skip(rank).filter(|(_, remaining)| **remaining > least)
        {
            let along = dot(vectors.row(i), &unit);
            add_scaled(vectors.row_mut(i), -along, &unit);
            *remaining = norm(vectors.row(i));
        }
    }

    vectors.truncate(rank);
    vectors
}
