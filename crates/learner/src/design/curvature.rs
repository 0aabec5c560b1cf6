//! The matrix Σ c·x·xᵀ + penalty·I over the points of a design, factorised.

use stabilab_linalg::{
    Matrix, add_lower_row_products, add_scaled, combine_rows, factorise, lower_gram, products_with,
    solve_factored, vectorised,
};

use super::parts::Design;
use crate::FitError;
use crate::conditioning::check_condition;

/// It is ZZᵀ + penalty·I, where each column of Z is a point's x times the root of its c.
pub(super) struct Curvature {
    /// The Cholesky factor of that matrix or, for a wide design, of the smaller ZᵀZ + penalty·I.
    pub factor: Matrix,
    /// Z, for a wide design.
    wide: Option<Matrix>,
    penalty: f64,
}

impl Curvature {
    /// `roots` holds the root of each point's c.
    pub fn new(design: &Design, roots: &[f64], penalty: f64) -> Result<Self, FitError> {
        let side = design.features.min(design.points);
        let mut factor = Matrix::zeros(side, side);
        let mut scaled = Matrix::default();

        if design.is_wide() {
            scaled.reshape(design.features, design.points);
            for (points, part) in design.parts() {
                scale_columns(part, &roots[points.clone()], &mut scaled, points.start);
            }
            lower_gram(&scaled, &mut factor);
        } else {
            for (points, part) in design.parts() {
                scaled.reshape(design.features, points.len());
                scale_columns(part, &roots[points], &mut scaled, 0);
                add_lower_row_products(&scaled, &scaled, &mut factor);
            }
        }

        (0..side).for_each(|i| factor[(i, i)] += penalty);
        factorise(&mut factor, side)?;
        Ok(Self { factor, wide: design.is_wide().then_some(scaled), penalty })
    }

    /// Multiplies `vector` by the inverse. For a wide design that is (I − Z(ZᵀZ + pI)⁻¹Zᵀ)/p.
    pub fn solve(&self, vector: &mut [f64]) {
        let Some(scaled) = &self.wide else { return solve_factored(&self.factor, vector) };

        let mut shares = Vec::new();
        combine_rows(vector, scaled, &mut shares);
        solve_factored(&self.factor, &mut shares);

        let mut explained = vec![0.0; vector.len()];
        products_with(&shares, |feature| scaled.row(feature), &mut explained);
        add_scaled(vector, -1.0, &explained);
        vector.iter_mut().for_each(|entry| *entry /= self.penalty);
    }

    pub fn check_condition(&self) -> Result<(), FitError> {
        check_condition(&self.factor, self.factor.rows(), &mut Vec::new())
    }
}

/// Writes the part's columns, each times its factor, into those of `scaled` from `first` on.
fn scale_columns(part: &Matrix, factors: &[f64], scaled: &mut Matrix, first: usize) {
    vectorised(
        #[inline(always)]
        || {
            for feature in 0..part.rows() {
                let products = part.row(feature).iter().zip(factors).map(|(x, by)| x * by);
                scaled.row_mut(feature)[first..]
                    .iter_mut()
                    .zip(products)
                    .for_each(|(to, x)| *to = x);
            }
        },
    );
}
