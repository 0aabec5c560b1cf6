//! The laws of sums of coin tosses.

/// Counts that are less likely than this, relative to the likeliest, are left out.
const NEGLIGIBLE: f64 = 1e-22;

/// How right a vote with this margin is. A tie counts as half.
pub(crate) fn credit(margin: f64) -> f64 {
    (f64::from(margin > 0.0) + f64::from(margin >= 0.0)) / 2.0
}

/// The law of a count.
#[derive(Clone, Debug)]
pub(crate) struct Counts {
    first: usize,
    chances: Vec<f64>,
}

impl Counts {
    /// Successes in `tosses` tosses, each with probability `p`.
    pub(crate) fn binomial(tosses: usize, p: f64) -> Self {
        let mode = (((tosses + 1) as f64 * p) as usize).min(tosses);
        let rise = |count: usize| (tosses - count) as f64 * p / ((count + 1) as f64 * (1.0 - p));
        let step = |chance: &mut f64, factor: f64| {
            *chance *= factor;
            (*chance > NEGLIGIBLE).then_some(*chance)
        };
        let mut chances: Vec<f64> =
            (0..mode).rev().map(|count| 1.0 / rise(count)).scan(1.0, step).collect();
        let first = mode - chances.len();
        chances.reverse();
        chances.push(1.0);
        chances.extend((mode..tosses).map(rise).scan(1.0, step));
        let total: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        Self { first, chances }
    }

    /// The law of the sum of two independent counts.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len() - 1];
        for (offset, &chance) in self.chances.iter().enumerate() {
            for (total, more) in chances[offset..].iter_mut().zip(&other.chances) {
                *total += chance * more;
            }
        }
        Self { first: self.first + other.first, chances }
    }

    /// The chance that the count is a majority of `voters`, with a tie as half.
    pub(crate) fn majority(&self, voters: usize) -> f64 {
        let credit = |count: usize| credit(2.0 * count as f64 - voters as f64);
        let total: f64 = self.chances.iter().zip(self.first..).map(|(p, n)| p * credit(n)).sum();
        total.min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete, DiscreteCDF};

    use super::*;

    #[test]
    fn majorities_match_statrs() {
        for (n, p) in [(1, 0.3), (2, 0.9), (7, 0.0), (8, 1.0), (1000, 0.51), (100_001, 0.499)] {
            let law = Binomial::new(p, n).unwrap();
            let expected = law.sf(n / 2) + if n % 2 == 0 { law.pmf(n / 2) / 2.0 } else { 0.0 };
            let n = n as usize;
            let part = n / 3;
            let found = Counts::binomial(part, p).plus(&Counts::binomial(n - part, p)).majority(n);
            assert!((found - expected).abs() < 1e-9, "{n}, {p}: {found} for {expected}");
        }
    }
}
