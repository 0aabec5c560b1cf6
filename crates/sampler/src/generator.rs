//! Synthetic populations. `docs/data.md` gives the formulas.

use std::f64::consts::PI;

use rand::RngExt;
use stabilab_linalg::{clip, norm};

use crate::normal::normal;
use crate::{Population, PopulationError, Purpose, Stream, in_rows, stream};

/// The law of one row. Below, ε is standard normal and u = (1, …, 1)/√d.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GeneratorKind {
    /// x ~ N(0, I), y = clip(u·x/3 + noise·ε).
    Linear,
    /// y = ±1 at even odds, x = y·u + noise·N(0, I).
    GaussianClasses,
    /// x ~ N(0, I + eigengap·e₁e₁ᵀ), y = clip(x₁/(3√(1 + eigengap)) + noise·ε).
    Spiked {
        /// The first eigenvalue less the second, in units of the second.
        eigengap: f64,
    },
    /// x uniform on [-1, 1]^d, y = clip(sin(π·x₁) + noise·ε).
    Sine,
    /// x uniform on {−1, +1}^d, y = x₁, flipped with probability noise.
    Hypercube,
    /// x ~ N(0, I); labels +1 and −1 in turn, so balanced and unrelated to x.
    RandomLabels,
    /// x ~ N(0, I), and y = +1 with probability sigmoid(u·x/noise), else −1.
    Logistic,
}

/// A recipe for a population of equally likely rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Generator {
    /// The law of a row.
    pub kind: GeneratorKind,
    /// N.
    pub size: usize,
    /// d.
    pub dimension: usize,
    /// The noise level, whose meaning `kind` gives.
    pub noise: f64,
    /// Whether the rows are scaled so that r = 1.
    pub scaled: bool,
}

impl Generator {
    /// The generator with its default settings.
    pub fn new(kind: GeneratorKind) -> Self {
        let dimension = if kind == GeneratorKind::Sine { 1 } else { 8 };
        let noise = match kind {
            GeneratorKind::GaussianClasses | GeneratorKind::Logistic => 1.0,
            GeneratorKind::RandomLabels => 0.0,
            _ => 0.1,
        };
        Self { kind, size: 16384, dimension, noise, scaled: true }
    }

    /// Draws the population.
    pub fn population(&self, seed: u64) -> Result<Population, PopulationError> {
        if self.dimension == 0 {
            return Err(PopulationError::Shape);
        }

        let mut stream = stream(seed, Purpose::Population, 0, 0);
        let mut features = vec![0.0; self.size * self.dimension];
        let labels = (features.chunks_exact_mut(self.dimension).enumerate())
            .map(|(index, x)| self.draw_row(index, x, &mut stream))
            .collect();
        let radius = features.chunks_exact(self.dimension).map(norm).fold(0.0, f64::max);
        if self.scaled {
            features.iter_mut().for_each(|value| *value /= radius);
        }
        Population::new(in_rows(features, self.dimension), labels, None)
    }

    /// Fills `x` and returns y.
    fn draw_row(&self, index: usize, x: &mut [f64], stream: &mut Stream) -> f64 {
        let sign = |positive: bool| if positive { 1.0 } else { -1.0 };
        let root_d = (self.dimension as f64).sqrt();
        match self.kind {
            GeneratorKind::Linear => {
                x.fill_with(|| normal(stream));
                clip(x.iter().sum::<f64>() / (3.0 * root_d) + self.noise * normal(stream))
            }
            GeneratorKind::GaussianClasses => {
                let y = sign(stream.random());
                x.fill_with(|| y / root_d + self.noise * normal(stream));
                y
            }
            GeneratorKind::Spiked { eigengap } => {
                x.fill_with(|| normal(stream));
                let y = clip(x[0] / 3.0 + self.noise * normal(stream));
                x[0] *= (1.0 + eigengap).sqrt();
                y
            }
            GeneratorKind::Sine => {
                x.fill_with(|| stream.random_range(-1.0..=1.0));
                // The system's sine differs between machines in its last bits.
                clip(libm::sin(PI * x[0]) + self.noise * normal(stream))
            }
            GeneratorKind::Hypercube => {
                x.fill_with(|| sign(stream.random()));
                x[0] * sign(stream.random::<f64>() >= self.noise)
            }
            GeneratorKind::RandomLabels => {
                x.fill_with(|| normal(stream));
                sign(index.is_multiple_of(2))
            }
            GeneratorKind::Logistic => {
                x.fill_with(|| normal(stream));
                let odds = libm::exp(x.iter().sum::<f64>() / (root_d * self.noise));
                sign(stream.random::<f64>() >= 1.0 / (1.0 + odds))
            }
        }
    }
}
