//! Predictors of the form Σ α_i k(c_i, x).

use stabilab_linalg::{Matrix, product, squared_distances};
use stabilab_sampler::{Population, Row};

use super::faint::signed;
use crate::conditioning::check_finite;
use crate::linear::gather_rows;
use crate::{FitError, Fits, Kernel, ZERO};

/// Several predictors over one list of centres, so that each kernel value is found once.
///
/// Terms are summed in order, so centres with coefficient 0 leave a predictor's bits alone.
#[derive(Default)]
pub(super) struct Expansions {
    pub centres: Vec<Row>,
    /// A row for each predictor and a column for each centre.
    pub coefficients: Matrix,
    /// Whether a faint value is raised to one with a sign.
    pub keeps_signs: bool,
    centre_features: Matrix,
    point_features: Matrix,
    kernel_values: Matrix,
    values: Matrix,
}

impl Expansions {
    /// Becomes `count` zero predictors over the sites of `rows`.
    pub fn reset_over<'a>(
        &mut self,
        population: &Population,
        rows: impl Iterator<Item = &'a Row>,
        count: usize,
    ) {
        self.centres.clear();
        self.centres.extend(rows.map(|&row| population.site(row)));
        self.centres.sort_unstable();
        self.centres.dedup();
        self.coefficients.reset(count, self.centres.len());
    }

    /// Sets one predictor from its terms, whose sites come in the order of the centres.
    pub fn set(&mut self, index: usize, terms: impl Iterator<Item = (Row, f64)>) {
        let mut slots = self.centres.iter().zip(self.coefficients.row_mut(index));
        for (site, alpha) in terms {
            *slots.find(|slot| *slot.0 == site).expect("each site is a centre").1 = alpha;
        }
    }

    /// Writes each predictor's values at the points into `predictions`, from row `first` on.
    pub fn evaluate(
        &mut self,
        kernel: Kernel,
        fits: &Fits<'_>,
        first: usize,
        predictions: &mut Matrix,
    ) -> Result<(), FitError> {
        // Few enough points that their kernel values stay in cache.
        const BLOCK: usize = 32;
        check_finite(&self.coefficients)?;
        gather_rows(fits.population, &self.centres, &mut self.centre_features);
        let features = fits.at.features();

        for start in (0..fits.at.count()).step_by(BLOCK) {
            let block = start..fits.at.count().min(start + BLOCK);
            self.point_features.reshape(features.rows(), block.len());
            for k in 0..features.rows() {
                self.point_features.row_mut(k).copy_from_slice(&features.row(k)[block.clone()]);
            }
            kernel.between(&self.centre_features, &self.point_features, &mut self.kernel_values);
            product(&self.coefficients, &self.kernel_values, &mut self.values);
            if self.keeps_signs {
                self.keep_signs(kernel);
            }
            for i in 0..self.values.rows() {
                predictions.row_mut(first + i)[block.clone()].copy_from_slice(self.values.row(i));
            }
        }
        Ok(())
    }

    /// Gives the faint values of the present block of points their signs.
    fn keep_signs(&mut self, kernel: Kernel) {
        let Self { coefficients, centre_features, point_features, values, .. } = self;
        // The kernel values have been used, so their room is free.
        let distances = &mut self.kernel_values;
        squared_distances(centre_features, point_features, distances);

        for i in 0..values.rows() {
            let faint = values.row_mut(i).iter_mut().enumerate();
            for (point, value) in faint.filter(|(_, value)| value.abs() <= ZERO) {
                let terms = coefficients.row(i).iter().enumerate();
                let terms = terms.map(|(centre, &alpha)| (alpha, distances[(centre, point)]));
                *value = signed(kernel, *value, terms);
            }
        }
    }
}
