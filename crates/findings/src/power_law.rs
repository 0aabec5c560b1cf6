//! The exponent of a value that is known within an interval at each sample size.

use stabilab_bounds::Interval;

/// The least-squares slope of ln y on ln m, for every choice of each y within its interval. There
/// must be two different sizes. An end at 0 or at infinity leaves that side of the slope open.
pub(crate) fn exponent(points: &[(f64, Interval)]) -> Interval {
    let centre = points.iter().map(|(m, _)| m.ln()).sum::<f64>() / points.len() as f64;
    let spread: f64 = points.iter().map(|(m, _)| (m.ln() - centre).powi(2)).sum();

    let mut slope = Interval::point(0.0);
    for (m, value) in points {
        let weight = (m.ln() - centre) / spread;
        // The middle one of evenly spaced sizes has no say, however little is known of it.
        if weight.abs() > 1e-12 {
            slope = slope + Interval::point(weight) * value.rising(f64::ln);
        }
    }
    slope
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_reaches_as_far_as_the_ends_of_the_intervals_allow() {
        let points = [(1.0, [1.0, 2.0]), (2.0, [0.0, f64::INFINITY]), (4.0, [4.0, 16.0])];
        let slope = exponent(&points.map(|(m, [low, high])| (m, Interval::new(low, high))));
        assert!((slope.low - 0.5).abs() < 1e-12 && (slope.high - 2.0).abs() < 1e-12);
        let open = exponent(&[(1.0, Interval::new(0.0, 1.0)), (4.0, Interval::point(2.0))]);
        assert!((open.low - 0.5).abs() < 1e-12 && open.high == f64::INFINITY);
    }
}
