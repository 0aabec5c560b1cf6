//! The order of many numbers.

/// Their places from the least to the greatest, with the room to find them.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// A value's leading bits, and then its place.
    keys: Vec<u64>,
}

impl Order {
    /// Sorts whole numbers, which is quicker, and then settles the near ties. No value may be NaN.
    pub fn find(&mut self, values: &[f64]) {
        let leading_bits = |value: f64| {
            let bits = (value.to_bits() >> 32) as u32;
            u64::from(if value < 0.0 { !bits } else { bits | 1 << 31 })
        };
        let keys = &mut self.keys;
        keys.clear();
        keys.extend(values.iter().zip(0..).map(|(&value, at)| leading_bits(value) << 32 | at));
        keys.sort_unstable();

        let value_of = |key: u64| values[key as u32 as usize];
        for close in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|close| close.len() > 1) {
            close.sort_unstable_by(|&a, &b| value_of(a).total_cmp(&value_of(b)).then(a.cmp(&b)));
        }
    }

    /// The places in order. Those of equal values keep their own.
    #[inline]
    pub fn places(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.keys.iter().map(|&key| key as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_order_is_that_of_a_plain_sort_however_close_the_values_are() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut order = Order::default();
        for spread in [1.0, 1e-7, 1e-15, 0.0] {
            let centres = [-1.0, -0.0, 0.0, 3.0, f64::INFINITY];
            let value = |at: usize| centres[at % 5] * (1.0 + spread * rng.random::<f64>());
            let values: Vec<f64> = (0..500).map(value).collect();
            order.find(&values);

            let mut places: Vec<usize> = (0..values.len()).collect();
            places.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            assert!(order.places().eq(places));
        }
    }
}
