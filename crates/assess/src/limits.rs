//! Limits that hold for independent draws from any distribution. `docs/proofs/assess.md` has the proofs.

use stabilab_estimator::statistics::rate_limits;

/// No bet stakes more than this share of the wealth.
const MOST_STAKED: f64 = 0.9;
/// The share of the errors that a bound without a cap is about.
pub(crate) const MOST_ERRORS: f64 = 0.9;

/// The fewest independent errors from which 90 % of errors can be bounded at this `delta`.
pub fn rows_for_most_errors(delta: f64) -> usize {
    (delta.ln() / MOST_ERRORS.ln()).ceil() as usize
}

/// The least k for which the k-th smallest of `count` errors is below their 90 % point with
/// probability at most `delta`. That takes k hits in as many draws that each hit with 90 %.
pub(crate) fn bounding_rank(count: usize, delta: f64) -> Option<usize> {
    let least = (MOST_ERRORS * count as f64) as usize;
    (least.max(1)..=count).find(|&rank| rate_limits(rank, count, delta).0 >= MOST_ERRORS)
}

/// An upper limit, wrong with probability at most `delta`, for the mean of independent losses in
/// [0, 1] (Waudby-Smith and Ramdas). Each stake depends on earlier losses only.
pub(crate) fn betting_limit(losses: &[f64], delta: f64) -> f64 {
    let goal = -delta.ln();
    let n = losses.len() as f64;
    let mut total = 0.5;
    let mut squares = 0.25;
    let mut stakes = Vec::new();

    for (seen, loss) in (1..).map(f64::from).zip(losses) {
        let mean = total / seen;
        let variance = squares / seen;
        stakes.push(((1.0 - mean) * (2.0 * goal / (n * variance)).sqrt()).min(MOST_STAKED));
        total += loss;
        squares += (loss - total / (seen + 1.0)).powi(2);
    }

    let log_wealth = |risk: f64| {
        let gain =
            |(stake, loss): (&f64, &f64)| (stake * ((1.0 - loss) / (1.0 - risk) - 1.0)).ln_1p();
        stakes.iter().zip(losses).map(gain).sum::<f64>()
    };
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if log_wealth(middle) >= goal { &mut high } else { &mut low }) = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Both values are from a separate program.
    #[test]
    fn the_limits_have_their_known_values() {
        let losses = (0..200).map(|t| f64::from(t % 10) / 20.0).collect_vec();
        assert!((betting_limit(&losses, 0.05) - 0.25249).abs() < 5e-6);
        assert!((rate_limits(30, 150, 0.05).1 - 0.261347).abs() < 5e-7);
        assert_eq!(betting_limit(&[1.0; 20], 0.05), 1.0);
    }

    /// 0.9²⁹ is the first power below 0.05. Of 100 draws, 96 or more hit with 0.0237, and 95 with 0.0576.
    #[test]
    fn the_ranks_are_those_of_the_binomial_tail() {
        assert_eq!(
            [28, 29, 100].map(|count| bounding_rank(count, 0.05)),
            [None, Some(29), Some(96)]
        );
        assert_eq!(rows_for_most_errors(0.05), 29);
    }

    #[test]
    fn betting_fails_no_more_often_than_it_may_over_every_sequence() {
        for risk in [0.1f64, 0.3, 0.5, 0.8] {
            let failures = (0..1u32 << 12).filter_map(|bits| {
                let losses = (0..12).map(|place| f64::from(bits >> place & 1)).collect_vec();
                let ones = bits.count_ones() as i32;
                (betting_limit(&losses, 0.2) < risk)
                    .then(|| risk.powi(ones) * (1.0 - risk).powi(12 - ones))
            });
            let chance: f64 = failures.sum();
            assert!(chance <= 0.2 && (chance > 0.0 || risk < 0.2), "{risk}: {chance}");
        }
    }
}
