//! TV stability in closed form. `docs/proofs/lecture.md` has the proofs.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erf;

use crate::binomial::Counts;
use crate::law::normal_cdf;
use crate::{Mechanism, Rules};

/// What is known of the largest distance between the outputs on neighbouring sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Known {
    /// Some neighbours are this far apart.
    pub(crate) attained: f64,
    /// None are farther.
    pub(crate) proved: f64,
}

impl Known {
    fn exact(value: f64) -> Self {
        Self { attained: value, proved: value }
    }
}

/// Of the answer to one query with values in [0, 1].
pub(crate) fn of_query(rules: &Rules) -> Known {
    of_means(rules.mechanism, rules.m, 1, 1.0)
}

/// Of the answers to all the features' queries together.
pub(crate) fn of_answers(rules: &Rules) -> Known {
    if rules.law().signs {
        of_means(rules.mechanism, rules.m, rules.features, 2.0)
    } else {
        // A normal feature is unbounded, so one row can move its mean past any noise.
        Known::exact(1.0)
    }
}

/// Of `queries` answers, for queries whose values span `width` independently of each other.
fn of_means(mechanism: Mechanism, m: usize, queries: usize, width: f64) -> Known {
    let step = width / m as f64;
    let count = queries as f64;

    // 2Φ(distance/2σ) − 1, without the cancellation.
    let gaussian = |count: f64| erf(count.sqrt() * step / (2.0 * SQRT_2 * mechanism.sigma()));
    match mechanism {
        Mechanism::Thresholdout { threshold, .. } if mechanism.sigma() == 0.0 => {
            Known::exact(f64::from(threshold < width))
        }
        _ if mechanism.sigma() == 0.0 => Known::exact(1.0),
        Mechanism::Laplace { sigma } => laplace(step * SQRT_2 / sigma, queries),
        Mechanism::Thresholdout { threshold, sigma } => {
            // With training and holdout at opposite ends, it nearly always answers from the holdout.
            let exceptions = 2.0 * count * normal_cdf((threshold + step - width) / sigma);
            let attained = (gaussian(count) - exceptions).max(0.0);
            Known { attained, proved: gaussian(2.0 * count) }
        }
        _ => Known::exact(gaussian(count)),
    }
}

/// Of `queries` Laplace answers, each shifted by `epsilon` times the scale.
fn laplace(epsilon: f64, queries: usize) -> Known {
    let one = -(-epsilon / 2.0).exp_m1();
    if queries == 1 {
        return Known::exact(one);
    }
    // The distance between as many coins with this bias and with its opposite.
    let coins = |bias: f64| {
        (2.0 * Counts::binomial(queries, (1.0 + bias) / 2.0).majority(queries) - 1.0).max(one)
    };
    let attained = coins(one);
    Known { attained, proved: coins((epsilon / 2.0).tanh()).max(attained) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Half the integral of |p − q| for two answers, each shifted by `step`, on a grid.
    fn integrated(density: impl Fn(f64) -> f64, step: f64, queries: usize) -> f64 {
        let width = 0.02;
        let cell = |i: i32| (f64::from(i) + 0.5) * width;
        let masses: Vec<(f64, f64)> = (-700..700)
            .map(|i| (width * density(cell(i)), width * density(cell(i) - step)))
            .collect();
        let others = if queries == 1 { &[(1.0, 1.0)][..] } else { &masses };
        let terms = masses.iter().flat_map(|a| others.iter().map(move |b| a.0 * b.0 - a.1 * b.1));
        terms.map(f64::abs).sum::<f64>() / 2.0
    }

    #[test]
    fn formulas_match_integration() {
        let normal = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
        let laplace = |x: f64| (-x.abs()).exp() / 2.0;
        for queries in [1, 2] {
            let known = of_means(Mechanism::Gaussian { sigma: 0.1 }, 25, queries, 2.0);
            assert_eq!(known.attained, known.proved);
            assert!((known.proved - integrated(normal, 0.8, queries)).abs() < 1e-4);
            let known = of_means(Mechanism::Laplace { sigma: 0.1 * SQRT_2 }, 25, queries, 2.0);
            let truth = integrated(laplace, 0.8, queries);
            assert!(known.attained - 1e-4 < truth && truth < known.proved + 1e-4, "{known:?}");
            assert_eq!(known.attained == known.proved, queries == 1);
        }
    }
}
