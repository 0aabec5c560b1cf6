//! Positive semi-definite kernels.

use stabilab_linalg::{Matrix, dot, exp_of_negative, product, squared_distances, vectorised};

/// At a distance of this many bandwidths, a kernel can be within rounding of 0.
const VANISHING_BANDWIDTHS: f64 = 6.0;

/// Whether a kernel of this bandwidth can vanish between two points with ‖x‖₂ ≤ `r`.
pub fn is_narrow(bandwidth: f64, r: f64) -> bool {
    2.0 * r > VANISHING_BANDWIDTHS * bandwidth
}

/// The similarity k(x, x′) of two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// exp(−‖x − x′‖₂² / 2b²).
    Rbf {
        /// b, above 0.
        bandwidth: f64,
    },
    /// exp(−‖x − x′‖₂ / b).
    Laplace {
        /// b, above 0.
        bandwidth: f64,
    },
    /// (x·x′ + offset)^degree.
    Polynomial {
        /// At least 1.
        degree: u32,
        /// At least 0: otherwise this is no kernel.
        offset: f64,
    },
}

impl Kernel {
    /// The largest √k(x, x) for ‖x‖₂ ≤ `r`; `None` if the kernel is not positive semi-definite.
    pub(crate) fn radius(&self, r: f64) -> Option<f64> {
        match *self {
            Self::Rbf { .. } | Self::Laplace { .. } => Some(1.0),
            Self::Polynomial { degree, offset } => {
                (offset >= 0.0).then(|| (r * r + offset).powf(0.5 * f64::from(degree)))
            }
        }
    }

    /// See [`is_narrow`].
    pub(crate) fn is_narrow(&self, r: f64) -> bool {
        match *self {
            Self::Rbf { bandwidth } | Self::Laplace { bandwidth } => is_narrow(bandwidth, r),
            Self::Polynomial { .. } => false,
        }
    }

    /// −ln k of two points at this squared distance, for a kernel that has a bandwidth.
    pub(crate) fn decay(&self, squared_distance: f64) -> f64 {
        // It is kept finite, so that the nearest of several points stays the nearest.
        const STEEPEST: f64 = 1e200;
        match *self {
            Self::Rbf { bandwidth } => {
                (0.5 / (bandwidth * bandwidth)).min(STEEPEST) * squared_distance
            }
            Self::Laplace { bandwidth } => {
                bandwidth.recip().min(STEEPEST) * squared_distance.sqrt()
            }
            Self::Polynomial { .. } => f64::NAN,
        }
    }

    /// k(x, x).
    pub(crate) fn at_itself(&self, x: &[f64]) -> f64 {
        match *self {
            Self::Rbf { .. } | Self::Laplace { .. } => 1.0,
            Self::Polynomial { degree, offset } => (dot(x, x) + offset).powf(f64::from(degree)),
        }
    }

    /// Sets `out[(i, j)]` to k(row `i` of `left`, column `j` of `right`).
    pub(crate) fn between(&self, left: &Matrix, right: &Matrix, out: &mut Matrix) {
        // A rate is kept finite so that distance 0 gives 1, however narrow the kernel.
        match *self {
            Self::Rbf { bandwidth } => {
                let rate = (0.5 / (bandwidth * bandwidth)).min(f64::MAX);
                squared_distances(left, right, out);
                change_rows(
                    out,
                    #[inline(always)]
                    |row| {
                        for entry in row {
                            *entry = exp_of_negative(-rate * *entry);
                        }
                    },
                );
            }
            Self::Laplace { bandwidth } => {
                let rate = bandwidth.recip().min(f64::MAX);
                squared_distances(left, right, out);
                change_rows(
                    out,
                    #[inline(always)]
                    |row| {
                        for entry in row {
                            *entry = exp_of_negative(-rate * entry.sqrt());
                        }
                    },
                );
            }
            Self::Polynomial { degree, offset } => {
                product(left, right, out);
                change_rows(
                    out,
                    #[inline(always)]
                    |row| raise(row, offset, degree),
                );
            }
        }
    }
}

/// Calls `change` on each row, taken with its padding as far as a multiple of 16 entries.
#[inline(always)]
fn change_rows(matrix: &mut Matrix, change: impl Fn(&mut [f64])) {
    let length = matrix.columns().next_multiple_of(16);
    vectorised(
        #[inline(always)]
        || {
            for i in 0..matrix.rows() {
                change(&mut matrix.padded_row_mut(i)[..length]);
            }
        },
    );
}

/// Replaces each entry with (entry + offset)^degree, by repeated squaring.
#[inline(always)]
fn raise(row: &mut [f64], offset: f64, degree: u32) {
    for block in row.as_chunks_mut::<16>().0 {
        let mut power = [1.0; 16];
        for bit in (0..u32::BITS - degree.leading_zeros()).rev() {
            power.iter_mut().for_each(|power| *power *= *power);
            if degree >> bit & 1 == 1 {
                power.iter_mut().zip(&*block).for_each(|(power, entry)| *power *= entry + offset);
            }
        }
        *block = power;
    }
}
