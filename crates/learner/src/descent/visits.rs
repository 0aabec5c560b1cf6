//! The points that stochastic gradient descent steps at.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_sampler::Row;

/// How positions are visited. Only the seed and the sample's size decide which they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// In epochs, each of which has every position once.
    Shuffle,
    /// Each is drawn anew.
    Replace,
}

impl Order {
    /// The equally likely ways in which so many steps can visit `n` positions.
    pub(crate) fn outcomes(self, n: usize, steps: usize) -> f64 {
        match self {
            Self::Replace => (n as f64).powf(steps as f64),
            Self::Shuffle => {
                let orders: f64 = (1..=n).map(|factor| factor as f64).product();
                orders.powf(steps.div_ceil(n) as f64)
            }
        }
    }
}

/// The visits of one fit, as far as it has come.
#[derive(Debug)]
pub(crate) struct Visits {
    /// The sample, in the order of the current epoch.
    rows: Vec<Row>,
    stream: ChaCha8Rng,
    /// If the seed numbers an outcome: its digits that are still to be used.
    digits: Option<u64>,
}

impl Default for Visits {
    fn default() -> Self {
        Self { rows: Vec::new(), stream: ChaCha8Rng::seed_from_u64(0), digits: None }
    }
}

impl Visits {
    /// Starts a fit. If `is_listed`, the seed is the number of one of the [`Order::outcomes`].
    pub(crate) fn begin(&mut self, sample: &[Row], seed: u64, is_listed: bool) {
        sample.clone_into(&mut self.rows);
        self.stream = ChaCha8Rng::seed_from_u64(seed);
        self.digits = is_listed.then_some(seed);
    }

    /// The point of the step that follows so many.
    #[inline]
    pub(crate) fn next(&mut self, order: Order, taken: usize) -> Row {
        let n = self.rows.len();
        if order == Order::Replace {
            let position = self.up_to(n - 1);
            return self.rows[position];
        }

        // Fisher–Yates, spelt out because stored runs depend on it and rand's may change.
        let position = taken % n;
        if position == 0 {
            for last in (1..n).rev() {
                let other = self.up_to(last);
                self.rows.swap(last, other);
            }
        }
        self.rows[position]
    }

    /// One of the numbers from 0 to `last`.
    #[inline]
    fn up_to(&mut self, last: usize) -> usize {
        let Some(digits) = &mut self.digits else {
            return self.stream.random_range(0..=last as u32) as usize;
        };
        let base = last as u64 + 1;
        let digit = *digits % base;
        *digits /= base;
        digit as usize
    }
}
