//! A finite weighted population: the distribution D and the domain Z.

use std::sync::{Arc, OnceLock};

use ndarray::{Array1, Array2, ArrayView2};
use rand::RngExt;
use sha2::{Digest, Sha256};
use stabilab_linalg::{Aligned, OVERHANG, Order, norm};

use crate::{Groups, Points, Preparation, Row, Stream, Swap};

/// Larger features would overflow in the fourth powers that the solvers form.
const LARGEST_FEATURE: f64 = 1e50;

/// Why some numbers do not make a population. Rows are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum PopulationError {
    #[error("the data needs at least one row and one feature, and fewer than 2³² rows")]
    Shape,
    #[error("there are {rows} rows of features but {found} {what}")]
    Length { rows: usize, found: usize, what: &'static str },
    #[error("row {row} has the feature value {value:e}; features must be finite and within ±1e50")]
    Feature { row: usize, value: f64 },
    #[error("row {row} has the label {value}, which is outside [-1, 1]")]
    Label { row: usize, value: f64 },
    #[error("row {row} has the weight {value}; weights must be finite and above 0")]
    Weight { row: usize, value: f64 },
}

/// Rows (x, y) with probabilities. Labels lie in [-1, 1].
#[derive(Debug)]
pub struct Population {
    dimension: usize,
    /// Row after row, and then some zeros for the kernels to read.
    features: Aligned,
    labels: Vec<f64>,
    weights: Vec<f64>,
    /// Running sums of the weights, unless they are all equal.
    cumulative: Option<Vec<f64>>,
    sites: Vec<Row>,
    radius: f64,
    binary: bool,
    groups: Option<Groups>,
    preparation: Preparation,
    /// The population that this one is, as a sample prepares it.
    original: Option<Arc<Self>>,
    points: OnceLock<Points>,
    orders: OnceLock<Vec<Vec<Row>>>,
}

impl Population {
    /// Checks the rows, and scales the weights to sum to 1. Without weights, rows are equally likely.
    pub fn new(
        features: Array2<f64>,
        labels: Array1<f64>,
        weights: Option<Array1<f64>>,
    ) -> Result<Self, PopulationError> {
        let dimension = features.ncols();
        let mut features = end_to_end(features);
        let labels = labels.to_vec();
        let weights = weights.map_or_else(|| vec![1.0; labels.len()], |weights| weights.to_vec());
        check(dimension, &features, &labels, &weights)?;

        // Adding 0 turns −0 into 0, so that equal rows have equal bits.
        features.iter_mut().for_each(|value| *value += 0.0);

        // Weights that already sum to 1 keep their bits, so that a written population reads back.
        let normalised = (weights.iter().sum::<f64>() - 1.0).abs() < 1e-14;
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let total: f64 = weights.iter().map(|weight| weight / heaviest).sum();
        let weights: Vec<f64> = weights
            .iter()
            .map(|&weight| if normalised { weight } else { weight / heaviest / total })
            .collect();
        let running_sum = |sum: &mut f64, weight: &f64| {
            *sum += weight;
            Some(*sum)
        };

        let mut population = Self {
            cumulative: (weights.iter().any(|&weight| weight != weights[0]))
                .then(|| weights.iter().scan(0.0, running_sum).collect()),
            binary: labels.iter().all(|label| label.abs() == 1.0),
            dimension,
            features: Aligned::new(features, OVERHANG),
            labels,
            weights,
            sites: Vec::new(),
            radius: 0.0,
            groups: None,
            preparation: Preparation::default(),
            original: None,
            points: OnceLock::new(),
            orders: OnceLock::new(),
        };

        population.radius =
            population.rows().map(|row| norm(population.x(row))).fold(0.0, f64::max);
        population.sites = population.find_sites();
        Ok(population)
    }

    /// Gives its rows other labels, in [-1, 1]. All that is known of their features is kept.
    pub fn relabel(&mut self, labels: Vec<f64>) {
        assert!(labels.len() == self.size() && labels.iter().all(|label| label.abs() <= 1.0));
        self.binary = labels.iter().all(|label| label.abs() == 1.0);
        if let Some(points) = self.points.get_mut() {
            points.set_labels(&labels, self.binary);
        }
        self.labels = labels;
    }

    /// The same rows, in these groups.
    pub fn with_groups(self, groups: Option<Groups>) -> Self {
        Self { groups, ..self }
    }

    /// The same rows, whose features came about so.
    pub fn prepared_by(self, preparation: Preparation) -> Self {
        Self { preparation, ..self }
    }

    /// What its features owe to all of its rows.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The same rows, filled and scaled by what `sample` alone shows.
    pub fn as_prepared_on(self: &Arc<Self>, sample: &[Row]) -> Result<Self, PopulationError> {
        let mut features = self.flat_features().to_vec();
        self.preparation.repeat_on(sample, &mut features, self.dimension);
        check(self.dimension, &features, &self.labels, &self.weights)?;

        Ok(Self {
            radius: features.chunks_exact(self.dimension).map(norm).fold(0.0, f64::max),
            features: Aligned::new(features, OVERHANG),
            labels: self.labels.clone(),
            weights: self.weights.clone(),
            cumulative: self.cumulative.clone(),
            sites: self.sites.clone(),
            groups: None,
            preparation: Preparation::default(),
            original: Some(self.clone()),
            points: OnceLock::new(),
            orders: OnceLock::new(),
            ..**self
        })
    }

    /// The population as the study has it, before any sample [prepared](Self::as_prepared_on) it.
    /// Only what is computed from that may be kept from one set to the next.
    pub fn original(&self) -> &Self {
        self.original.as_deref().unwrap_or(self)
    }

    /// Which rows belong together, if that was said.
    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref()
    }

    /// Whether some rows are likelier than others.
    pub fn is_weighted(&self) -> bool {
        self.cumulative.is_some()
    }

    fn find_sites(&self) -> Vec<Row> {
        let bits = |row: Row| self.x(row).iter().map(|value| value.to_bits());
        let mut sites: Vec<Row> = self.rows().collect();
        let mut order = sites.clone();
        order.sort_by(|&a, &b| bits(a).cmp(bits(b)));
        for equal in order.chunk_by(|&a, &b| self.x(a) == self.x(b)) {
            equal.iter().for_each(|row| sites[row.index()] = equal[0]);
        }
        sites
    }

    /// The number of rows, N.
    #[inline]
    pub fn size(&self) -> usize {
        self.labels.len()
    }

    /// The number of features, d.
    #[inline]
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row> + Clone + use<> {
        (0..self.size()).map(Row::new)
    }

    /// The N × d features, followed by [`OVERHANG`] zeros.
    pub fn overhanging_features(&self) -> &[f64] {
        self.features.part(0, self.size() * self.dimension + OVERHANG)
    }

    /// The features of one row.
    #[inline]
    pub fn x(&self, row: Row) -> &[f64] {
        self.features.part(row.index() * self.dimension, self.dimension)
    }

    /// The label of one row.
    #[inline]
    pub fn y(&self, row: Row) -> f64 {
        self.labels[row.index()]
    }

    /// The N × d features.
    pub fn features(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.size(), self.dimension), self.flat_features())
            .expect("it holds d numbers for each row")
    }

    fn flat_features(&self) -> &[f64] {
        self.features.part(0, self.size() * self.dimension)
    }

    /// The label of each row.
    pub fn labels(&self) -> &[f64] {
        &self.labels
    }

    /// The probability of each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The first row with the same features. Rows at one site share every prediction.
    #[inline]
    pub fn site(&self, row: Row) -> Row {
        self.sites[row.index()]
    }

    /// r, the largest ‖x‖₂.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Whether every label is ±1.
    pub fn is_binary(&self) -> bool {
        self.binary
    }

    /// Every row in order, laid out for prediction.
    pub fn points(&self) -> &Points {
        self.points.get_or_init(|| {
            let mut points = Points::default();
            points.rows = self.rows().collect();
            points.ranks.resize_with(self.dimension, OnceLock::new);
            self.lay_out(&mut points);
            points
        })
    }

    /// Makes `points` the distinct rows of `sample`, and lists in `point_at` the point at each position.
    pub fn gather(&self, sample: &[Row], points: &mut Points, point_at: &mut Vec<usize>) {
        points.set_rows(self.size(), sample, point_at);
        self.lay_out(points);
    }

    fn lay_out(&self, points: &mut Points) {
        points.lay_out(self.flat_features(), &self.labels, &self.sites, self.binary);
    }

    /// The rows in rising order of one feature; equal values keep the order of their rows.
    pub fn order_by(&self, feature: usize) -> &[Row] {
        let sorted = |feature: usize| {
            let mut order = Order::default();
            order.find(&self.rows().map(|row| self.x(row)[feature]).collect::<Vec<_>>());
            order.places().map(Row::new).collect()
        };
        &self.orders.get_or_init(|| (0..self.dimension).map(sorted).collect())[feature]
    }

    /// One draw from D.
    #[inline]
    pub fn draw(&self, stream: &mut Stream) -> Row {
        match &self.cumulative {
            None => Row::new(stream.random_range(0..self.size() as u32) as usize),
            Some(cumulative) => {
                let point: f64 = stream.random();
                Row::new(cumulative[..self.size() - 1].partition_point(|&end| end <= point))
            }
        }
    }

    /// Replaces `sample` with `m` independent draws.
    pub fn draw_sample(&self, m: usize, stream: &mut Stream, sample: &mut Vec<Row>) {
        sample.clear();
        sample.extend((0..m).map(|_| self.draw(stream)));
    }

    /// A uniform position among `m`, and a fresh draw to put there.
    pub fn draw_swap(&self, m: usize, stream: &mut Stream) -> Swap {
        let position = stream.random_range(0..m as u32) as usize;
        Swap { position, replacement: self.draw(stream) }
    }

    /// SHA-256 of the shape, features, labels, weights and any groups, in hexadecimal.
    pub fn content_hash(&self) -> String {
        let mut hasher = Sha256::new();
        hasher.update((self.dimension() as u64).to_le_bytes());
        let mut bytes = Vec::new();

        for (row, weight) in self.rows().zip(&self.weights) {
            bytes.clear();
            let values = self.x(row).iter().copied().chain([self.y(row) + 0.0, *weight]);
            values.for_each(|value| bytes.extend(value.to_le_bytes()));
            self.groups
                .iter()
                .for_each(|groups| bytes.extend((groups.of(row) as u64).to_le_bytes()));
            hasher.update(&bytes);
        }

        format!("{:x}", hasher.finalize())
    }
}

/// Values that stand end to end, as rows of this width.
pub fn in_rows(values: Vec<f64>, width: usize) -> Array2<f64> {
    let rows = values.len().checked_div(width).unwrap_or(0);
    Array2::from_shape_vec((rows, width), values).expect("the values fill whole rows")
}

/// The reverse, which copies nothing if the array is laid out so already.
fn end_to_end(array: Array2<f64>) -> Vec<f64> {
    if !array.is_standard_layout() {
        return array.iter().copied().collect();
    }
    let length = array.len();
    let (mut values, start) = array.into_raw_vec_and_offset();

    // An array that was sliced in place still owns the rest.
    values.drain(..start.unwrap_or(0));
    values.truncate(length);
    values
}

fn check(
    dimension: usize,
    features: &[f64],
    labels: &[f64],
    weights: &[f64],
) -> Result<(), PopulationError> {
    let rows = features.len().checked_div(dimension).unwrap_or(0);
    if rows == 0 || rows * dimension != features.len() || u32::try_from(rows).is_err() {
        return Err(PopulationError::Shape);
    }

    for (what, found) in [("labels", labels.len()), ("weights", weights.len())] {
        if found != rows {
            return Err(PopulationError::Length { rows, found, what });
        }
    }

    for (index, x) in features.chunks(dimension).enumerate() {
        let row = index + 1;
        let label = labels[index];
        let weight = weights[index];
        if let Some(&value) = x.iter().find(|v| v.is_nan() || v.abs() > LARGEST_FEATURE) {
            return Err(PopulationError::Feature { row, value });
        }
        if !(-1.0..=1.0).contains(&label) {
            return Err(PopulationError::Label { row, value: label });
        }
        if !(weight > 0.0 && weight.is_finite()) {
            return Err(PopulationError::Weight { row, value: weight });
        }
    }
    Ok(())
}
