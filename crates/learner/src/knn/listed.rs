//! Many small samples that share their rows, as bags do. Each row is measured once against each
//! point, and the points go in SIMD lanes, so that keeping the nearest needs no branch.

use stabilab_linalg::{Matrix, greater, lesser, squared_distances, vectorised};
use stabilab_sampler::{Row, SampleList};

use super::ranking::Packing;
use crate::Fits;
use crate::linear::gather_rows;

/// With more lanes, the nearest five would not stay in registers.
const WIDTH: usize = 8;
/// Beyond these, ranking each point's candidates is quicker.
const MOST_NEIGHBOURS: usize = 12;
const MOST_ROWS: usize = 2048;

#[derive(Default)]
pub(super) struct Listed {
    /// The different rows of all samples, and the place among them of each position of each.
    rows: Vec<Row>,
    places: Vec<usize>,
    labels: Vec<f64>,
    features: Matrix,
    points: Matrix,
    distances: Matrix,
    /// Those distances, rounded to leave room for an index.
    keys: Vec<[u64; WIDTH]>,
}

impl Listed {
    pub fn suits(k: usize, samples: &SampleList) -> bool {
        samples.count() > 1
            && (0..samples.count()).all(|index| Self::suits_size(k, samples.get(index).len()))
    }

    pub fn suits_size(k: usize, points: usize) -> bool {
        k <= MOST_NEIGHBOURS && points <= MOST_ROWS
    }

    pub fn predict(
        &mut self,
        k: usize,
        fits: &Fits<'_>,
        samples: &SampleList,
        predictions: &mut Matrix,
    ) {
        let all = || (0..samples.count()).flat_map(|index| samples.get(index));
        self.rows.clear();
        self.rows.extend(all());
        self.rows.sort_unstable();
        self.rows.dedup();
        self.places.clear();
        self.places.extend(all().map(|row| self.rows.partition_point(|other| other < row)));
        self.labels.clear();
        self.labels.extend(all().map(|&row| fits.population.y(row)));
        gather_rows(fits.population, &self.rows, &mut self.features);

        match k {
            1 => self.vote::<1>(k, fits, samples, predictions),
            2..=3 => self.vote::<3>(k, fits, samples, predictions),
            4..=5 => self.vote::<5>(k, fits, samples, predictions),
            6..=8 => self.vote::<8>(k, fits, samples, predictions),
            _ => self.vote::<MOST_NEIGHBOURS>(k, fits, samples, predictions),
        }
    }

    /// Keeps the `KEPT` nearest, of which the first k vote.
    fn vote<const KEPT: usize>(
        &mut self,
        k: usize,
        fits: &Fits<'_>,
        samples: &SampleList,
        predictions: &mut Matrix,
    ) {
        let Self { places, labels, features, points, distances, keys, .. } = self;
        // Samples of up to that size are all rounded alike.
        let at = fits.at.features();
        let packing = Packing::for_sample_of(MOST_ROWS);

        for block in 0..at.columns().div_ceil(WIDTH) {
            points.set_rows(at.rows(), WIDTH, |i| &at.padded_row(i)[block * WIDTH..][..WIDTH]);
            squared_distances(features, points, distances);
            keys.resize(distances.rows(), [0; WIDTH]);
            vectorised(
                #[inline(always)]
                || {
                    for (row, keys) in keys.iter_mut().enumerate() {
                        let distances = distances.padded_row(row).as_chunks::<WIDTH>().0[0];
                        (0..WIDTH).for_each(|lane| keys[lane] = packing.key(distances[lane], 0));
                    }
                },
            );
            let mut start = 0;
            for index in 0..samples.count() {
                let n = samples.get(index).len();
                let own = start..start + n;
                let nearest = nearest::<KEPT>(&places[own.clone()], keys);
                let labels = &labels[own];
                let k = k.min(n);
                let mut totals = [0.0; WIDTH];
                let out = predictions.row_mut(index)[block * WIDTH..].iter_mut();
                for keys in &nearest[..k] {
                    for (total, key) in totals.iter_mut().zip(keys).take(out.len()) {
                        *total += labels[packing.index(key.to_bits())];
                    }
                }
                out.zip(totals).for_each(|(prediction, total)| *prediction = total / k as f64);
                start += n;
            }
        }
    }
}

/// In each lane, the least keys of a sample in rising order.
fn nearest<const KEPT: usize>(places: &[usize], keys: &[[u64; WIDTH]]) -> [[f64; WIDTH]; KEPT] {
    vectorised(
        #[inline(always)]
        || {
            let mut least = [[f64::INFINITY; WIDTH]; KEPT];
            for (position, &place) in places.iter().enumerate() {
                let mut new = [0.0; WIDTH];
                (0..WIDTH).for_each(|lane| {
                    new[lane] = f64::from_bits(keys[place][lane] | position as u64)
                });
                // From the last to the first, each takes its neighbour, the new key, or stays.
                for rank in (1..KEPT).rev() {
                    for lane in 0..WIDTH {
                        least[rank][lane] =
                            lesser(least[rank][lane], greater(least[rank - 1][lane], new[lane]));
                    }
                }
                (0..WIDTH).for_each(|lane| least[0][lane] = lesser(least[0][lane], new[lane]));
            }
            least
        },
    )
}
