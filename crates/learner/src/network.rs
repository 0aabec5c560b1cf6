//! A small network whose hidden layer is a learnt feature map.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_linalg::{Matrix, add_scaled, combine_rows, dot, product, sum, tanh, vectorised};
use stabilab_sampler::{Points, Population, Row};

use crate::conditioning::check_finite;
use crate::linear::{gather_columns, gather_rows};
use crate::{FitError, Scratch};

/// The predictor v·Φ(x), with Φ(x) = tanh(Wx + b)/√hidden, trained by full-batch gradient descent
/// on (1/n) Σ (v·Φ(x) − y)².
///
/// W, b and v start uniform on [-1, 1], drawn from the seed in that order. ‖Φ‖₂ ≤ 1 everywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Network {
    /// The number of hidden units, at least 1.
    pub hidden: usize,
    /// The number of gradient steps.
    pub epochs: usize,
    /// The step size, above 0.
    pub step: f64,
}

impl Network {
    /// Trains on `sample`, and makes `out` Φ at the points: a row for each hidden unit and a
    /// column for each point.
    ///
    /// A step so large that the parameters overflow gives [`FitError::NoConvergence`].
    pub fn features(
        &self,
        population: &Population,
        sample: &[Row],
        seed: u64,
        at: &Points,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        scratch.with(|(parameters, training): &mut (Parameters, Training), _| {
            parameters.draw(self.hidden, population.dimension(), seed);
            training.load(population, sample);
            for _ in 0..self.epochs {
                training.descend(parameters, self.step);
            }
            check_finite(&parameters.input)?;
            if !parameters.bias.iter().chain(&parameters.output).all(|value| value.is_finite()) {
                return Err(FitError::NoConvergence);
            }
            parameters.features(at.features(), out);
            Ok(())
        })
    }
}

/// W, b and v.
#[derive(Default)]
struct Parameters {
    input: Matrix,
    bias: Vec<f64>,
    output: Vec<f64>,
}

impl Parameters {
    fn draw(&mut self, hidden: usize, dimension: usize, seed: u64) {
        let mut stream = ChaCha8Rng::seed_from_u64(seed);
        let mut uniform = || 2.0 * stream.random::<f64>() - 1.0;
        self.input.reshape(hidden, dimension);
        (0..hidden).for_each(|unit| self.input.row_mut(unit).fill_with(&mut uniform));
        for values in [&mut self.bias, &mut self.output] {
            values.clear();
            values.resize_with(hidden, &mut uniform);
        }
    }

    /// 1/√hidden.
    fn scale(&self) -> f64 {
        (self.bias.len() as f64).sqrt().recip()
    }

    /// Sets `out` to Φ at each column of `points`.
    fn features(&self, points: &Matrix, out: &mut Matrix) {
        product(&self.input, points, out);
        let scale = self.scale();
        vectorised(
            #[inline(always)]
            || {
                for (unit, &bias) in self.bias.iter().enumerate() {
                    for value in out.row_mut(unit) {
                        *value = scale * tanh(*value + bias);
                    }
                }
            },
        );
    }
}

/// One sample, and room for its gradient.
#[derive(Default)]
struct Training {
    rows: Matrix,
    columns: Matrix,
    labels: Vec<f64>,
    units: Matrix,
    residuals: Vec<f64>,
    input_gradient: Matrix,
}

impl Training {
    fn load(&mut self, population: &Population, sample: &[Row]) {
        gather_rows(population, sample, &mut self.rows);
        gather_columns(population, sample, &mut self.columns);
        self.labels.clear();
        self.labels.extend(sample.iter().map(|&row| population.y(row)));
    }

    /// Takes one gradient step.
    fn descend(&mut self, parameters: &mut Parameters, step: f64) {
        let Self { rows, columns, labels, units, residuals, input_gradient } = self;
        parameters.features(columns, units);
        combine_rows(&parameters.output, units, residuals);
        add_scaled(residuals, -1.0, labels);
        let rate = 2.0 * step / labels.len() as f64;
        let hidden = units.rows() as f64;
        let scale = parameters.scale();

        for (unit, output) in parameters.output.iter_mut().enumerate() {
            let values = units.row_mut(unit);
            let gain = scale * *output;
            *output -= rate * dot(values, residuals);
            // From here the row holds the derivative by the unit's input; tanh′ = 1 − tanh².
            for (value, residual) in values.iter_mut().zip(&*residuals) {
                *value = gain * residual * (1.0 - hidden * *value * *value);
            }
            parameters.bias[unit] -= rate * sum(values);
        }

        product(units, rows, input_gradient);
        for unit in 0..units.rows() {
            add_scaled(parameters.input.row_mut(unit), -rate, input_gradient.row(unit));
        }
    }
}
