//! The law of Σ_i σ_i·1[T_i = row], given that the mixed sample S_{T,σ} is a certain one.
//!
//! The mixed sample is itself a sample from D, independent of σ. Given it, T_i is its own entry
//! where σ_i = −1, and a fresh draw where σ_i = +1. So one set serves all these weight vectors.

use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use itertools::Itertools;
use stabilab_sampler::Row;
use statrs::function::factorial::{ln_binomial, ln_factorial};

use stabilab_sampler::{for_each_multiset, multisets};

/// [`by_counts`] keeps a probability for each of at most this many vectors.
const MOST_VECTORS: f64 = 1.7e7;

fn is_by_counts(rows: usize, m: usize) -> bool {
    m > 2 * rows && (2.0 * m as f64 + 1.0).powf(rows as f64) <= MOST_VECTORS
}

/// About how many sets take as long to build as one sample's law takes to use.
pub(crate) fn cost(rows: usize, m: usize) -> f64 {
    let vectors = multisets(2 * rows, m).min((2.0 * m as f64 + 1.0).powf(rows as f64));
    if is_by_counts(rows, m) { vectors / 8.0 } else { vectors }
}

/// Each vector of signed counts with its probability, in dictionary order.
pub(crate) fn signed_counts(weights: &[f64], mixed: &[Row]) -> Vec<(Vec<i32>, f64)> {
    if is_by_counts(weights.len(), mixed.len()) {
        by_counts(weights, mixed)
    } else {
        point_by_point(weights, mixed)
    }
}

fn point_by_point(weights: &[f64], mixed: &[Row]) -> Vec<(Vec<i32>, f64)> {
    let mut law = BTreeMap::from([(vec![0; weights.len()], 1.0)]);
    for own in mixed {
        let mut next = BTreeMap::new();
        for (mut counts, probability) in law {
            let fresh = weights.iter().enumerate().map(|(row, &weight)| (row, 1, weight));
            for (row, sign, weight) in fresh.chain([(own.index(), -1, 1.0)]) {
                counts[row] += sign;
                match next.get_mut(&counts) {
                    Some(total) => *total += probability * weight / 2.0,
                    None => _ = next.insert(counts.clone(), probability * weight / 2.0),
                }
                counts[row] -= sign;
            }
        }
        law = next;
    }

    law.into_iter().collect()
}

/// Each row has a binomial number of negative signs, and the fresh draws are multinomial.
fn by_counts(weights: &[f64], mixed: &[Row]) -> Vec<(Vec<i32>, f64)> {
    let m = mixed.len();
    let mut own = vec![0; weights.len()];
    mixed.iter().for_each(|row| own[row.index()] += 1);

    // A vector's place has the digit own + count for each row, the first row leading.
    let spans = || own.iter().map(|count| count + m + 1);
    let strides: Vec<usize> = (1..=own.len()).map(|row| spans().skip(row).product()).collect();
    let factorials: Vec<f64> = (0..=m as u64).map(ln_factorial).collect();
    let logarithms: Vec<f64> = weights.iter().map(|weight| weight.ln()).collect();
    let mut fresh = vec![Vec::new(); m + 1];

    for (size, draws) in fresh.iter_mut().enumerate() {
        for_each_multiset(own.len(), size, |runs| {
            let runs = || runs.iter().map(|&(row, count)| (row.index(), count as usize));
            let chance =
                runs().map(|(row, count)| count as f64 * logarithms[row] - factorials[count]);
            let place: usize = runs().map(|(row, count)| count * strides[row]).sum();
            draws.push((place, (factorials[size] + chance.sum::<f64>()).exp()));
        });
    }

    let mut law = vec![0.0; spans().product()];
    for positive in own.iter().map(|&count| 0..=count).multi_cartesian_product() {
        let ways =
            own.iter().zip(&positive).map(|(&all, &some)| ln_binomial(all as u64, some as u64));
        let probability = (ways.sum::<f64>() - m as f64 * LN_2).exp();
        let start: usize =
            positive.iter().zip(&strides).map(|(count, stride)| count * stride).sum();
        for &(place, chance) in &fresh[positive.iter().sum::<usize>()] {
            law[start + place] += probability * chance;
        }
    }

    let counts = |place: usize| {
        let digits = strides.iter().zip(spans()).map(|(stride, span)| place / stride % span);
        digits.zip(&own).map(|(digit, &own)| digit as i32 - own as i32).collect()
    };
    let possible = law.into_iter().enumerate().filter(|(_, probability)| *probability > 0.0);
    possible.map(|(place, probability)| (counts(place), probability)).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use stabilab_sampler::{Purpose, stream};

    use super::*;

    #[test]
    fn the_law_by_counts_is_the_law_point_by_point() {
        for case in 0..60 {
            let stream = &mut stream(0, Purpose::Sample, 0, case);
            let rows = stream.random_range(1..=4);
            let m = stream.random_range(1..=9);
            let sizes: Vec<f64> = (0..rows).map(|_| stream.random_range(0.01..1.0)).collect();
            let weights = sizes.iter().map(|size| size / sizes.iter().sum::<f64>()).collect_vec();
            let mixed = (0..m).map(|_| Row::new(stream.random_range(0..rows))).collect_vec();
            for (fast, plain) in
                by_counts(&weights, &mixed).into_iter().zip_eq(point_by_point(&weights, &mixed))
            {
                assert!(
                    fast.0 == plain.0 && (fast.1 / plain.1 - 1.0).abs() < 1e-12,
                    "{fast:?} {plain:?}"
                );
            }
        }
    }
}
