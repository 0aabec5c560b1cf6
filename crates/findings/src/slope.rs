//! The power of x at which some values move.

use itertools::Itertools;
use stabilab_estimator::statistics::student_quantile;

const NORMAL_QUANTILE: f64 = 1.959964;
/// An estimate is fitted only if it is this many standard errors above 0. Nearer, it would pass
/// mostly when it happens to be high.
const CLEARANCE: f64 = 5.0;

/// The a of y ∝ xᵃ.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    /// a.
    pub exponent: Option<f64>,
    /// Its 95 % interval.
    pub interval: Option<(f64, f64)>,
    /// Why one of those is missing.
    pub note: Option<Shortfall>,
}

/// Why there is no exponent, or no interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// x has one value.
    OnePoint,
    /// Some x or y is infinite.
    Infinite,
    /// Some x or y is missing, or not well clear of 0.
    NearZero,
    /// Two points with no standard errors leave no residual to go by.
    TwoPoints,
}

impl Slope {
    /// Each point is x, y and the standard error of y, which is NaN if it has none.
    pub(crate) fn of(points: &[Option<(f64, f64, f64)>]) -> Self {
        let without = |why| Self { exponent: None, interval: None, note: Some(why) };
        let is_clear =
            |&(x, y, error): &(f64, f64, f64)| x > 0.0 && y > (CLEARANCE * error).max(1e-13);

        // Fitting only the points at which it happens to be positive would bias the slope.
        let clear: Option<Vec<_>> = points.iter().map(|point| point.filter(is_clear)).collect();
        let (slope, margin) = match clear {
            _ if points.len() < 2 => return without(Shortfall::OnePoint),
            None => return without(Shortfall::NearZero),
            Some(all) if all.iter().any(|(x, y, _)| (x + y).is_infinite()) => {
                return without(Shortfall::Infinite);
            }
            Some(all) if all.iter().map(|point| point.0).all_equal() => {
                return without(Shortfall::OnePoint);
            }
            Some(all) => fit(&all),
        };

        Self {
            exponent: Some(slope),
            interval: margin.map(|margin| (slope - margin, slope + margin)),
            note: margin.is_none().then_some(Shortfall::TwoPoints),
        }
    }
}

/// From the margin of a 95 % interval, which allows for a spread that is poorly measured.
pub(crate) fn standard_error(margin: f64) -> f64 {
    margin / NORMAL_QUANTILE
}

/// The least-squares slope of ln y on ln x, and its 95 % margin. Each point is x, y and the standard
/// error of y. The margin is the wider of what those errors and what the residuals give.
pub(crate) fn fit(points: &[(f64, f64, f64)]) -> (f64, Option<f64>) {
    let count = points.len();
    let mean =
        |value: fn(&(f64, f64, f64)) -> f64| points.iter().map(value).sum::<f64>() / count as f64;
    let mean_x = mean(|point| point.0.ln());
    let mean_y = mean(|point| point.1.ln());
    let centred =
        || points.iter().map(|&(x, y, error)| (x.ln() - mean_x, y.ln() - mean_y, error / y));
    let spread: f64 = centred().map(|(x, ..)| x * x).sum();
    let slope = centred().map(|(x, y, _)| x * y).sum::<f64>() / spread;
    let sampling = centred().map(|(x, _, error)| (x * error).powi(2)).sum::<f64>().sqrt() / spread;

    let misfit = (count > 2).then(|| {
        let residual: f64 = centred().map(|(x, y, _)| (y - slope * x).powi(2)).sum();
        let std_error = (residual / (count - 2) as f64 / spread).sqrt();
        student_quantile(count - 2, 0.025) * std_error
    });
    let sampling = Some(NORMAL_QUANTILE * sampling).filter(|margin| margin.is_finite());
    (slope, [sampling, misfit].into_iter().flatten().reduce(f64::max))
}

#[cfg(test)]
mod tests {
    use super::fit;

    #[test]
    fn the_fit_agrees_with_scipy() {
        // scipy.stats.linregress on the logarithms: the slope, and t(0.975, 2) times its stderr.
        let points = [(10.0, 0.31), (20.0, 0.24), (40.0, 0.15), (80.0, 0.115)];
        let (slope, margin) = fit(&points.map(|(m, y)| (m, y, 0.0)));
        assert!((slope + 0.4969974968).abs() < 1e-9 && (margin.unwrap() - 0.18388588).abs() < 1e-6);
    }

    #[test]
    fn two_sizes_have_an_interval_only_from_their_errors() {
        let (slope, margin) = fit(&[(10.0, 0.1, 0.003), (100.0, 0.01, 0.0004)]);
        assert!((slope + 1.0).abs() < 1e-12);
        assert!((margin.unwrap() - 1.959964 * 0.05 / 10f64.ln()).abs() < 1e-12);
        assert_eq!(fit(&[(10.0, 0.1, f64::NAN), (100.0, 0.01, f64::NAN)]).1, None);
    }
}
