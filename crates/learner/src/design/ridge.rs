//! Ridge regression on a design, for several targets at once.

use stabilab_linalg::{Matrix, add_scaled, products_with, solve_factored};

use super::curvature::Curvature;
use super::parts::Design;
use crate::FitError;
use crate::conditioning::{check_finite, is_tiny};

impl Design {
    /// The weights that [`Ridge`](crate::Ridge) finds: a row for each of the `targets`, which hold a
    /// value for each point.
    pub fn ridge(&self, targets: &[Vec<f64>], lambda: f64) -> Result<Matrix, FitError> {
        let system = Curvature::new(self, &vec![1.0; self.points], self.points as f64 * lambda)?;
        if is_tiny(lambda, self.radius()) {
            system.check_condition()?;
        }

        // The weights are (XXᵀ + nλI)⁻¹Xy, which is also X(XᵀX + nλI)⁻¹y.
        let mut weights = Matrix::zeros(targets.len(), self.features);
        for (output, target) in targets.iter().enumerate() {
            let own = weights.row_mut(output);
            if self.is_wide() {
                let mut shares = target.clone();
                solve_factored(&system.factor, &mut shares);
                self.add_points(&shares, own);
            } else {
                self.add_points(target, own);
                solve_factored(&system.factor, own);
            }
        }
        check_finite(&weights).map(|()| weights)
    }

    /// Adds each point, times its share, to `total`.
    fn add_points(&self, shares: &[f64], total: &mut [f64]) {
        let mut of_part = vec![0.0; self.features];
        for (points, part) in self.parts() {
            products_with(&shares[points], |feature| part.row(feature), &mut of_part);
            add_scaled(total, 1.0, &of_part);
        }
    }
}
