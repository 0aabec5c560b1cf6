//! Confidence limits for means and rates.

use statrs::function::beta::beta_reg;

/// The mean of some values, and how well they determine it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// Its standard error: 0 for an exact expectation, and infinite for a single draw.
    pub std_error: f64,
    /// The number of values.
    pub count: usize,
}

impl Moments {
    /// Of independent draws; or, with `weights`, of a whole distribution. NaN marks a value that
    /// is absent. Sums run in order, so the result is the same on every run.
    pub fn of(values: impl Iterator<Item = f64> + Clone, weights: Option<&[f64]>) -> Option<Self> {
        let weighted = values.enumerate().filter(|(_, value)| !value.is_nan());
        let weighted = weighted.map(|(index, value)| (value, weights.map_or(1.0, |w| w[index])));
        // Measured from the first value, a constant column has its own value as its mean.
        let (origin, _) = weighted.clone().next()?;
        let (count, total, moment) = (weighted.clone())
            .fold((0, 0.0, 0.0), |(n, total, moment), (value, w)| {
                (n + 1, total + w, moment + w * (value - origin))
            });
        let mean = origin + moment / total;
        let std_error = match (weights, count) {
            (Some(_), _) => 0.0,
            (None, 1) => f64::INFINITY,
            (None, _) => (weighted.map(|(value, _)| (value - mean).powi(2)).sum::<f64>()
                / (total * (total - 1.0)))
                .sqrt(),
        };
        Some(Self { mean, std_error, count })
    }

    /// Student's margin, which the true mean exceeds on one given side with probability `alpha`.
    pub fn margin(&self, alpha: f64) -> f64 {
        if self.std_error == 0.0 || self.count < 2 {
            return self.std_error;
        }
        // Beyond this many degrees of freedom the quantile barely falls, and its inversion slows.
        let freedom = (self.count - 1).min(100_000) as f64;
        // P[T > t] = I_x(ν/2, 1/2)/2 at x = ν/(ν + t²).
        let x = beta_quantile(freedom / 2.0, 0.5, 2.0 * alpha);
        (freedom * (1.0 - x) / x).sqrt() * self.std_error
    }

    /// What an event too rare to have been drawn could add to the mean of values with this range.
    pub fn rare_event_allowance(&self, range: f64, alpha: f64) -> f64 {
        range * (1.0 / alpha).ln() / self.count as f64
    }
}

/// A lower quantile of the beta distribution. Bisecting its logarithm keeps the far tail accurate.
fn beta_quantile(a: f64, b: f64, level: f64) -> f64 {
    let (mut low, mut high) = (-200.0f64, 0.0);
    for _ in 0..56 {
        let middle = (low + high) / 2.0;
        *(if beta_reg(a, b, middle.exp()) < level { &mut low } else { &mut high }) = middle;
    }
    low.exp()
}

/// The Clopper–Pearson limits for a probability, each wrong with probability at most `alpha`.
pub fn rate_limits(hits: usize, draws: usize, alpha: f64) -> (f64, f64) {
    let lower = |hits: usize| {
        if hits == 0 { 0.0 } else { beta_quantile(hits as f64, (draws - hits + 1) as f64, alpha) }
    };
    (lower(hits), 1.0 - lower(draws - hits))
}

/// The least value that a share `level` of the weight is at or below. NaN marks an absent value.
pub fn quantile(
    values: impl Iterator<Item = f64>,
    weights: Option<&[f64]>,
    level: f64,
) -> Option<f64> {
    let present = values.enumerate().filter(|(_, value)| !value.is_nan());
    let mut sorted: Vec<(f64, f64)> =
        present.map(|(index, value)| (value, weights.map_or(1.0, |w| w[index]))).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut wanted = (level - 1e-12) * sorted.iter().map(|entry| entry.1).sum::<f64>();
    let reached = sorted.iter().find(|entry| {
        wanted -= entry.1;
        wanted <= 0.0
    });
    reached.or(sorted.last()).map(|entry| entry.0)
}
