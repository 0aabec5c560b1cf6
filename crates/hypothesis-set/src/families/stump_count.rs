//! How many different functions the decision stumps are on a population.

use std::hash::{DefaultHasher, Hash, Hasher};

use stabilab_sampler::{Population, Row};

/// A stump is known by the rows where it is +1: those at one end of a feature's order. Two features
/// can pick the same rows, so each such set is told by its size and the sum of its rows' hashes.
pub(super) fn count_stumps(population: &Population) -> usize {
    let rows = population.size();
    let hashes: Vec<u64> = population.rows().map(hash).collect();
    let mut sums = vec![[0u64; 2]; population.dimension()];
    let mut sets = Vec::new();

    let constants = 2;
    let mut count = constants;
    for size in 1..rows {
        sets.clear();
        for (feature, ends) in sums.iter_mut().enumerate() {
            let order = population.order_by(feature);
            let cuts = [[size - 1, size], [rows - size, rows - size - 1]];
            for (sum, [inside, outside]) in ends.iter_mut().zip(cuts) {
                *sum = sum.wrapping_add(hashes[order[inside].index()]);
                // No threshold parts two equal values.
                if population.x(order[inside])[feature] != population.x(order[outside])[feature] {
                    sets.push(*sum);
                }
            }
        }
        sets.sort_unstable();
        sets.dedup();
        count += sets.len();
    }
    count
}

fn hash(row: Row) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.index().hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use ndarray::Array1;
    use stabilab_sampler::in_rows;
    use std::collections::BTreeSet;

    use rand::RngExt;
    use stabilab_sampler::{Purpose, stream};

    use super::*;

    #[test]
    fn it_is_the_number_of_different_prediction_vectors() {
        let mut stream = stream(0, Purpose::Population, 0, 0);
        for _ in 0..200 {
            let rows = stream.random_range(1..8);
            let width = stream.random_range(1..4);
            let features =
                (0..rows * width).map(|_| f64::from(stream.random_range(0..4))).collect();
            let population =
                Population::new(in_rows(features, width), Array1::from_vec(vec![1.0; rows]), None)
                    .unwrap();

            let mut seen = BTreeSet::new();
            for feature in 0..width {
                for threshold in [-0.5, 0.5, 1.5, 2.5] {
                    let above = population.rows().map(|row| population.x(row)[feature] > threshold);
                    seen.insert(above.clone().map(|is| !is).collect::<Vec<_>>());
                    seen.insert(above.collect());
                }
            }
            assert_eq!(count_stumps(&population), seen.len());
        }
    }
}
