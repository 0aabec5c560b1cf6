//! The predictions of a whole batch at one point, from one ranking of its candidates.
//!
//! Labels are always summed nearest first, so every kind of batch gives the same bits.

use stabilab_sampler::{Signs, Swap};

use super::ranking::{Packing, Ranking};

pub(super) struct Vote<'a> {
    k: usize,
    n: usize,
    packing: Packing,
    /// The label of each candidate.
    labels: &'a [f64],
}

impl<'a> Vote<'a> {
    pub fn new(k: usize, n: usize, labels: &'a [f64]) -> Self {
        Self { k: k.min(n), n, packing: Packing::for_sample_of(n), labels }
    }

    /// Predicts for a sample and its swaps. The candidates are the sample, then the replacements.
    pub fn with_swaps(
        &self,
        swaps: &[Swap],
        distances: &mut [f64],
        ranking: &mut Ranking,
        mut write: impl FnMut(usize, f64),
    ) {
        let (keys, replacements) = distances.split_at_mut(self.n);
        self.packing.pack(keys);

        // One more than k, to stand in for a neighbour that is swapped out.
        let nearest = ranking.least(keys, self.k + 1);
        let label = |&key: &u64| self.labels[self.packing.index(key)];
        let unswapped = self.mean(nearest.iter().map(label));
        write(0, unswapped);

        for (index, (swap, &distance)) in swaps.iter().zip(&*replacements).enumerate() {
            let old = keys[swap.position].to_bits();
            let new = self.packing.key(distance, swap.position);
            if old.min(new) > nearest[self.k - 1] {
                write(1 + index, unswapped);
                continue;
            }
            let (nearer, farther) = nearest.split_at(nearest.partition_point(|&key| key < new));
            let [nearer, farther] =
                [nearer, farther].map(|keys| keys.iter().filter(|&&key| key != old).map(label));
            write(1 + index, self.mean(nearer.chain([self.labels[self.n + index]]).chain(farther)));
        }
    }

    /// Predicts for each mixed sample. The candidates are S₀, T₀, S₁, T₁ and so on.
    pub fn with_signs(
        &self,
        signs: &Signs,
        distances: &mut [f64],
        ranking: &mut Ranking,
        mut write: impl FnMut(usize, f64),
    ) {
        self.packing.pack(distances);
        // A mixed sample holds half of the candidates, so these nearly always include k of it.
        let mut nearest = ranking.least(distances, 2 * self.k + (36 * self.k).isqrt());

        for vector in 0..signs.count() {
            let mean = loop {
                match self.mixed_mean(nearest, signs.negative(vector)) {
                    Some(mean) => break mean,
                    None => {
                        let more = 2 * nearest.len();
                        nearest = ranking.least(distances, more);
                    }
                }
            };
            write(vector, mean);
        }
    }

    /// The mean of the first k labels.
    fn mean(&self, labels: impl Iterator<Item = f64>) -> f64 {
        labels.take(self.k).fold(0.0, |total, label| total + label) / self.k as f64
    }

    /// The mean label of the first k of `nearest` that are in the mixed sample, if there are k.
    fn mixed_mean(&self, nearest: &[u64], negative: &[bool]) -> Option<f64> {
        let mut total = 0.0;
        let mut found = 0;
        for &key in nearest {
            let index = self.packing.index(key);
            // Arithmetic, since a branch on a random sign would be mispredicted half the time.
            let present = u8::from(negative[index / 2] == (index % 2 == 1));
            total += f64::from(present) * self.labels[index];
            found += usize::from(present);
            if found == self.k {
                return Some(total / self.k as f64);
            }
        }
        None
    }
}
