//! E max(0, Ψ_1, …, Ψ_p) over p independent samples, which Lemma 8 is about.

use stabilab_estimator::names;

use crate::Interval;
use crate::observed::{Limits, Observed};

pub(crate) fn expected_max(seen: &Observed<'_>) -> Option<Limits> {
    let p = seen.settings.get("p")?;
    let gaps = seen.values(names::GAP_SUP)?;
    let lows: Vec<f64> = gaps.iter().map(|gap| gap.low.max(0.0)).collect();
    let highs: Vec<f64> = gaps.iter().map(|gap| gap.high.max(0.0)).collect();
    if let Some(probabilities) = seen.evidence.scheme.weights() {
        let exact =
            Interval::new(of_law(&lows, probabilities, p), of_law(&highs, probabilities, p));
        return Some([exact; 3]);
    }

    // Blocks of p trials are independent, which the distribution-free limits need.
    let p = p as usize;
    let largest = |block: &[f64]| block.iter().copied().fold(0.0, f64::max);
    let blocks = lows.chunks_exact(p).zip(highs.chunks_exact(p));
    let maxima = blocks.map(|(lows, highs)| Interval::new(largest(lows), largest(highs)));
    let by_blocks @ [_, _, firm] = seen.mean_limits(maxima, Interval::new(0.0, 1.0))?;

    // The mean over every choice of p trials varies less. The jackknife gives its error.
    let over_choices = |values: &[f64]| {
        seen.mean_limits(pseudo_values(values, p)?.into_iter().map(Interval::point), Interval::ANY)
    };
    let (Some(low), Some(high)) = (over_choices(&lows), over_choices(&highs)) else {
        return Some(by_blocks);
    };
    let [estimate, approximate] = [0, 1].map(|at| Interval::new(low[at].low, high[at].high));
    let is_well_measured = approximate.low.is_finite() && approximate.high.is_finite();
    let firm = firm.hull(estimate);
    Some(if is_well_measured { [estimate, approximate.narrowed_by(firm), firm] } else { by_blocks })
}

/// The expected largest of p draws from these values.
fn of_law(values: &[f64], probabilities: &[f64], p: f64) -> f64 {
    let mut law: Vec<(f64, f64)> =
        values.iter().copied().zip(probabilities.iter().copied()).collect();
    law.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut mean = 0.0;
    let mut below = 0.0f64;
    for (value, probability) in law {
        mean += value * ((below + probability).powf(p) - below.powf(p));
        below += probability;
    }
    mean
}

/// The jackknife's pseudo-values for the mean, over all choices of p values, of the largest chosen.
/// `None` unless there are more than p.
fn pseudo_values(values: &[f64], p: usize) -> Option<Vec<f64>> {
    let n = Some(values.len()).filter(|&n| n > p)?;
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let weighted = |chances: &[f64], values: &[f64]| -> f64 {
        chances.iter().zip(values).map(|(chance, value)| chance * value).sum()
    };
    let whole = weighted(&chances_of_being_largest(n, p), &sorted);

    // Leaving out the next value in place of this one changes a single term.
    let chances = chances_of_being_largest(n - 1, p);
    let mut without = weighted(&chances, &sorted[1..]);
    let mut pseudo = Vec::with_capacity(n);
    for rank in 0..n {
        pseudo.push(n as f64 * whole - (n - 1) as f64 * without);
        if rank + 1 < n {
            without -= chances[rank] * (sorted[rank + 1] - sorted[rank]);
        }
    }
    Some(pseudo)
}

/// For each rank among n, from the least, the chance that it is the largest of p chosen at random.
fn chances_of_being_largest(n: usize, p: usize) -> Vec<f64> {
    let mut chances = vec![0.0; n];
    let mut chance = p as f64 / n as f64;
    for rank in (p..=n).rev() {
        chances[rank - 1] = chance;
        chance *= (rank - p) as f64 / (rank - 1).max(1) as f64;
    }
    chances
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::pseudo_values;

    fn over_all_choices(values: &[f64], p: usize) -> f64 {
        let maxima = values
            .iter()
            .combinations(p)
            .map(|chosen| chosen.into_iter().fold(0.0, |a: f64, b| a.max(*b)));
        let maxima = maxima.collect_vec();
        maxima.iter().sum::<f64>() / maxima.len() as f64
    }

    #[test]
    fn the_pseudo_values_are_those_of_listing_every_choice() {
        let values = [0.0, 0.0, 0.1, 0.25, 0.25, 0.4, 0.9];
        for p in 1..values.len() {
            for (absent, found) in pseudo_values(&values, p).unwrap().into_iter().enumerate() {
                let rest = [&values[..absent], &values[absent + 1..]].concat();
                let expected =
                    7.0 * over_all_choices(&values, p) - 6.0 * over_all_choices(&rest, p);
                assert!((found - expected).abs() < 1e-12, "p = {p}: {found} is not {expected}");
            }
        }
    }
}
