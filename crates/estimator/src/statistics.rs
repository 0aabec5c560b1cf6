//! Confidence limits for means and rates. `docs/verdicts.md` says what each kind promises.

use statrs::function::beta::{beta_reg, ln_beta};

/// Measured values this close differ by rounding alone.
pub const ROUNDING: f64 = 1e-9;
/// A spread is well measured if it rests on at least this many draws.
const LEAST_CARRIERS: f64 = 8.0;

/// The mean of some values, and how well they determine it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// Its standard error: 0 for an exact expectation, and infinite for a single draw.
    pub std_error: f64,
    /// The number of values.
    pub count: usize,
    /// The skewness of the mean: that of the values, over the root of their number.
    pub skewness: f64,
    /// How many draws carry the spread, (Σd²)²/Σd⁴: a third of normal draws, and k if all but a
    /// rare k are equal.
    pub carriers: f64,
}

impl Moments {
    /// Of independent draws; or, with `weights`, of a whole distribution. NaN marks a value that
    /// is absent. Sums run in order, so the result is the same on every run.
    pub fn of(values: impl Iterator<Item = f64> + Clone, weights: Option<&[f64]>) -> Option<Self> {
        let weighted = values.enumerate().filter(|(_, value)| !value.is_nan());
        let weighted = weighted.map(|(index, value)| (value, weights.map_or(1.0, |w| w[index])));

        // Measured from one of its values, a constant column has that as its mean. It is the most
        // likely, since a rare and huge one would swamp the sum in rounding.
        let (origin, _) =
            weighted.clone().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        let (count, total, moment) = (weighted.clone())
            .fold((0, 0.0, 0.0), |(n, total, moment), (value, w)| {
                (n + 1, total + w, moment + w * (value - origin))
            });
        let mut moments = Self::stated(origin + moment / total, 0.0, count);
        if weights.is_some() {
            return Some(moments);
        }

        let [squares, cubes, fourths] = weighted.fold([0.0; 3], |sums, (value, _)| {
            let d = value - moments.mean;
            [sums[0] + d * d, sums[1] + d * d * d, sums[2] + d * d * d * d]
        });
        moments.std_error =
            if count == 1 { f64::INFINITY } else { (squares / (total * (total - 1.0))).sqrt() };
        if squares > total * ROUNDING * ROUNDING {
            moments.skewness = cubes / squares.powf(1.5);
            moments.carriers = squares * squares / fourths;
        }
        Some(moments)
    }

    /// Of draws whose shape is not known.
    pub fn stated(mean: f64, std_error: f64, count: usize) -> Self {
        Self { mean, std_error, count, skewness: 0.0, carriers: 0.0 }
    }

    /// The moments of the negated values.
    pub fn negated(self) -> Self {
        Self { mean: -self.mean, skewness: -self.skewness, ..self }
    }

    /// Whether the spread is known well enough for Student's interval.
    pub fn is_well_measured(&self) -> bool {
        self.carriers >= LEAST_CARRIERS
    }

    /// Student's margin, which the true mean of normal draws exceeds on one given side with
    /// probability `alpha`.
    pub fn margin(&self, alpha: f64) -> f64 {
        if self.std_error == 0.0 || self.count < 2 {
            return self.std_error;
        }
        student_quantile(self.count - 1, alpha) * self.std_error
    }

    /// Student's lower limit, moved out by the Cornish–Fisher term if the long tail is on its side.
    /// `None` unless the spread is well measured.
    pub fn approximate_lower_limit(&self, alpha: f64) -> Option<f64> {
        self.is_well_measured().then(|| {
            let t = student_quantile(self.count - 1, alpha);
            let skew = (-self.skewness).max(0.0) * (2.0 * t * t + 1.0) / 6.0;
            self.mean - (t + skew) * self.std_error
        })
    }

    /// A limit that is above the true mean with probability at most `alpha`, for independent draws
    /// from any distribution with no value below `least`. That is so even if the draws decided
    /// when to stop. `docs/proofs/limits.md` has the proof.
    pub fn lower_limit(&self, least: f64, alpha: f64) -> f64 {
        let n = self.count as f64;
        let mean = self.mean - least;
        if !(mean > 0.0 && mean.is_finite()) {
            return least;
        }
        let variance = if self.count < 2 { 0.0 } else { self.std_error.powi(2) * (n - 1.0) };
        // The law on two points, one of them `least`, that has the mean and variance of the draws.
        let top = mean + variance / mean;
        least + top * least_rate_within(mean / top, divergence_budget(n, alpha))
    }
}

/// The relative entropy that `n` draws stay within, at every n at once, except with probability `alpha`.
fn divergence_budget(n: f64, alpha: f64) -> f64 {
    (2.0 * (n + 1.0).sqrt() / alpha).ln() / n
}

/// The least p with kl(`rate`, p) ≤ `budget`, rounded down.
fn least_rate_within(rate: f64, budget: f64) -> f64 {
    let term = |a: f64, b: f64| if a == 0.0 { 0.0 } else { a * (a / b).ln() };
    let mut low = 0.0;
    let mut high = rate;
    for _ in 0..60 {
        let p = (low + high) / 2.0;
        let is_too_far = term(rate, p) + term(1.0 - rate, 1.0 - p) > budget;
        *(if is_too_far { &mut low } else { &mut high }) = p;
    }
    low
}

/// The value that Student's t exceeds with probability `alpha`.
pub fn student_quantile(freedom: usize, alpha: f64) -> f64 {
    // Beyond this many degrees of freedom the quantile barely falls, and its inversion slows.
    let freedom = freedom.min(100_000) as f64;
    // P[T > t] = I_x(ν/2, 1/2)/2 at x = ν/(ν + t²).
    let x = beta_quantile(freedom / 2.0, 0.5, 2.0 * alpha);
    (freedom * (1.0 - x) / x).sqrt()
}

/// The beta distribution function. Where a and b are both large they must be whole, and any value
/// above the median may be given as 1.
fn beta_tail(a: f64, b: f64, x: f64) -> f64 {
    // statrs stops its continued fraction after 140 steps, which is too few beyond this.
    const MOST_FOR_STATRS: f64 = 10_000.0;
    let draws = a + b - 1.0;

    if a.min(b) <= MOST_FOR_STATRS {
        return beta_reg(a, b, x);
    } else if x * draws >= a {
        return 1.0;
    }

    // It is the chance of at least a hits in those draws, and its terms fall from the first on.
    let mut hits = a;
    let mut term = 1.0;
    let mut total = 0.0;

    while term > f64::EPSILON * total {
        total += term;
        term *= (draws - hits) / (hits + 1.0) * x / (1.0 - x);
        hits += 1.0;
    }
    total * (a * x.ln() + (b - 1.0) * (-x).ln_1p() - a.ln() - ln_beta(a, b)).exp()
}

/// A lower quantile of the beta distribution. Bisecting its logarithm keeps the far tail accurate.
fn beta_quantile(a: f64, b: f64, level: f64) -> f64 {
    let mut low = -200.0f64;
    let mut high = 0.0;
    for _ in 0..56 {
        let middle = (low + high) / 2.0;
        *(if beta_tail(a, b, middle.exp()) < level { &mut low } else { &mut high }) = middle;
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

/// Wider limits for a probability, which keep that promise even if the draws decided when to stop.
/// They are [`Moments::lower_limit`] for values of 0 and 1.
pub fn running_rate_limits(hits: usize, draws: usize, alpha: f64) -> (f64, f64) {
    let budget = divergence_budget(draws as f64, alpha);
    let lower = |hits: usize| least_rate_within(hits as f64 / draws as f64, budget);
    (lower(hits), 1.0 - lower(draws - hits))
}

/// The least value that a share `level` of the weight is at or below. NaN marks an absent value.
pub fn quantile(
    values: impl Iterator<Item = f64>,
    weights: Option<&[f64]>,
    level: f64,
) -> Option<f64> {
    let level = level - 1e-12;
    let Some(weights) = weights else {
        let mut present: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let below = ((level * present.len() as f64).ceil() as usize).saturating_sub(1);
        let place = below.min(present.len().checked_sub(1)?);
        return Some(*present.select_nth_unstable_by(place, f64::total_cmp).1);
    };

    let present = values.zip(weights.iter().copied()).filter(|(value, _)| !value.is_nan());
    let mut sorted: Vec<(f64, f64)> = present.collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut wanted = level * sorted.iter().map(|entry| entry.1).sum::<f64>();
    let reached = sorted.iter().find(|entry| {
        wanted -= entry.1;
        wanted <= 0.0
    });
    reached.or(sorted.last()).map(|entry| entry.0)
}
