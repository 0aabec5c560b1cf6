//! The mean and the spread of one feature over the rows of a fit.

/// Sums and products of a few numbers are off by less than this share.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// Whether a difference between numbers of this size could come from rounding alone.
pub fn is_rounding(difference: f64, size: f64) -> bool {
    difference.abs() <= ROUNDING * size.abs()
}

/// Of the cells that are not missing.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    /// How many there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// The sum of their squared distances from it. It is 0 if they differ by rounding alone, which
    /// standardising would blow up.
    pub squares: f64,
}

impl Moments {
    /// `None` if every cell is NaN.
    pub fn of(cells: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let known = cells.filter(|value| !value.is_nan());
        let first = known.clone().next()?;
        let count = known.clone().count();
        let is_near_first = |value: f64| {
            // Whole numbers are exact, however large they are.
            let are_whole = value.fract() == 0.0 && first.fract() == 0.0;
            value == first || (!are_whole && is_rounding(value - first, first))
        };
        if known.clone().all(is_near_first) {
            return Some(Self { count, mean: first, squares: 0.0 });
        }

        // Measured from one of the values, a small spread about a large mean keeps its digits.
        let offset: f64 = known.clone().map(|value| value - first).sum();
        let mean = first + offset / count as f64;
        Some(Self { count, mean, squares: known.map(|value| (value - mean).powi(2)).sum() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_no_spread_but_tiny_units_and_large_means_are() {
        let squares = |cells: &[f64]| Moments::of(cells.iter().copied()).unwrap().squares;

        assert_eq!(squares(&[0.3, f64::NAN, 0.1 + 0.2]), 0.0);
        assert_eq!(squares(&[1e15, 1e15 + 2.0]), 2.0);
        assert!(squares(&[1e-30, 2e-30]) > 0.0);
        assert!(squares(&[1e9, 1e9 + 1e-3]) > 0.0);
    }
}
