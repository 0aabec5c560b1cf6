//! The rows that a program brings, and the samples that its learners see.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, AsArray, Ix1, Ix2};
use stabilab_sampler::{Population, Row};

use crate::Error;

/// A finite distribution: rows (x, y) with probabilities.
///
/// Nothing is scaled, as under `scale = "none"`, so labels must lie in [-1, 1]. To have a table
/// read and scaled, name it under `[data]` in the study instead.
#[derive(Clone, Debug)]
pub struct Data(pub(crate) Arc<Population>);

impl Data {
    /// Equally likely rows.
    ///
    /// # Errors
    ///
    /// If there is no row or no feature, the lengths disagree, a feature is not within ±1e50, or a
    /// label is outside [-1, 1].
    pub fn new(features: &[impl AsRef<[f64]>], labels: &[f64]) -> Result<Self, Error> {
        Self::weighted(features, labels, &vec![1.0; features.len()])
    }

    /// Rows whose probabilities are proportional to `weights`.
    ///
    /// # Errors
    ///
    /// As [`Data::new`], and if a weight is not finite and above 0.
    pub fn weighted(
        features: &[impl AsRef<[f64]>],
        labels: &[f64],
        weights: &[f64],
    ) -> Result<Self, Error> {
        let width = features.first().map_or(0, |x| x.as_ref().len());
        if let Some(row) = features.iter().position(|x| x.as_ref().len() != width) {
            let found = features[row].as_ref().len();
            let row = row + 1;
            return Err(Error::input(format!(
                "row {row} has {found} features, and row 1 has {width}; give every row the same"
            )));
        }

        let rows =
            Array2::from_shape_fn((features.len(), width), |(row, at)| features[row].as_ref()[at]);
        Self::from_weighted_arrays(&rows, labels, weights)
    }

    /// Equally likely rows, from arrays or views of any layout.
    ///
    /// ```
    /// use stabilab::ndarray::{array, s};
    ///
    /// let table = array![[0.1, 0.5, -1.0], [0.7, 0.2, 1.0]];
    /// let data = stabilab::Data::from_arrays(table.slice(s![.., ..2]), table.column(2))?;
    /// assert_eq!(data.features().dim(), (2, 2));
    /// # Ok::<(), stabilab::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Data::new`].
    pub fn from_arrays<'a>(
        features: impl AsArray<'a, f64, Ix2>,
        labels: impl AsArray<'a, f64, Ix1>,
    ) -> Result<Self, Error> {
        let features = features.into();
        Self::from_weighted_arrays(
            features.view(),
            labels.into().view(),
            &Array1::ones(features.nrows()),
        )
    }

    /// The same, with probabilities that are proportional to `weights`.
    ///
    /// # Errors
    ///
    /// As [`Data::weighted`].
    pub fn from_weighted_arrays<'a>(
        features: impl AsArray<'a, f64, Ix2>,
        labels: impl AsArray<'a, f64, Ix1>,
        weights: impl AsArray<'a, f64, Ix1>,
    ) -> Result<Self, Error> {
        let weights = Some(weights.into().to_owned());
        let population =
            Population::new(features.into().to_owned(), labels.into().to_owned(), weights);
        Ok(Self(Arc::new(population.map_err(Error::input)?)))
    }

    /// The features, a row for each point.
    pub fn features(&self) -> ArrayView2<'_, f64> {
        self.0.features()
    }

    /// The label of each row.
    pub fn labels(&self) -> ArrayView1<'_, f64> {
        self.0.labels().into()
    }

    /// The probability of each row.
    pub fn weights(&self) -> ArrayView1<'_, f64> {
        self.0.weights().into()
    }
}

/// The points to learn from: at least one, in order, and perhaps with repeats.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub(crate) population: &'a Population,
    pub(crate) rows: &'a [Row],
    pub(crate) seed: u64,
}

impl<'a> Sample<'a> {
    /// The number of points.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        self.population.dimension()
    }

    /// The features and the label of each point. Labels lie in [-1, 1].
    pub fn points(&self) -> impl ExactSizeIterator<Item = (&'a [f64], f64)> + Clone + use<'a> {
        let population = self.population;
        self.rows.iter().map(move |&row| (population.x(row), population.y(row)))
    }

    /// The features, a row for each point.
    pub fn features(&self) -> Array2<f64> {
        let shape = (self.size(), self.dimension());
        Array2::from_shape_fn(shape, |(point, at)| self.population.x(self.rows[point])[at])
    }

    /// The label of each point.
    pub fn labels(&self) -> Array1<f64> {
        self.points().map(|(_, label)| label).collect()
    }

    /// The seed for any randomness in the fit. A swap leaves it alone, so that an algorithm's own
    /// noise is not taken for instability.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl fmt::Debug for Sample<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.points()).finish()
    }
}
