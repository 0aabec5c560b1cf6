//! Dense `f64` kernels for the trial loop. Internal to stabilab.
//!
//! A [`Matrix`] keeps its allocation when it is reshaped, and pads its rows so that no kernel has
//! a scalar tail. [`product`] does the sample-sized work. It picks its SIMD width at run time, and
//! sums each entry in index order, so an entry has the same bits whatever else is in the batch.
//!
//! ```
//! use stabilab_linalg::{Matrix, product};
//!
//! let weights = Matrix::from_fn(1, 2, |_, j| [2.0, -1.0][j]);
//! let features = Matrix::from_fn(2, 3, |i, j| (i + j) as f64);
//! let mut predictions = Matrix::default();
//! product(&weights, &features, &mut predictions);
//! assert_eq!(predictions.row(0), [-1.0, 0.0, 1.0]);
//! ```

mod aligned;
mod choices;
mod cholesky;
mod coded;
mod columns;
mod distance;
mod eigen;
mod elementary;
mod gram;
mod least_sums;
mod matrix;
mod order;
mod product;
mod row_products;
mod sorting;
mod span;
mod stretches;
mod substitution;
mod systems;
mod triangle;
mod vector;
#[cfg(test)]
mod widths;

pub use aligned::Aligned;
pub use choices::{MOST_PAIRS, solve_choices};
pub use cholesky::{NotPositiveDefinite, factorise, solve_positive_definite};
pub use coded::Coded;
pub use columns::{
    ByColumn, NARROW, add_offsets, add_scaled_columns, least_of_columns, subtract_from_rows,
    weighted_sums_of_columns,
};
pub use distance::squared_distances;
pub use eigen::Eigen;
pub use elementary::{exp_of_negative, ln, sigmoid, tanh};
pub use gram::{OVERHANG, add_lower_gram, lower_gram, lower_moments};
pub use least_sums::LeastSums;
pub use matrix::Matrix;
pub use order::Order;
pub use product::{clipped_product, combine_rows, product, transposed_product};
pub use row_products::{add_lower_row_products, products_with};
pub use sorting::{Lanes, SortingNetwork};
pub use span::orthonormal_span;
pub use stretches::{Edge, Stretches};
pub use substitution::{solve_factored, solve_factored_columns};
pub use systems::solve_systems;
pub use vector::{LANES, add_scaled, clip, dot, greater, lesser, max_abs, norm, sum, vectorised};
