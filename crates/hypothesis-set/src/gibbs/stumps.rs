//! The decision stumps of a population, as a class.
//!
//! Each gap between two values of a feature is a cut. Cut j has two members: 2j predicts +1 at the
//! rows below it and −1 above, and 2j + 1 the opposite. A last cut has every row below it, and gives
//! the two constants. Where a feature has too many gaps, neighbouring values count as one.

use std::array::from_fn;

use stabilab_linalg::{ByColumn, Matrix, vectorised};
use stabilab_sampler::{Points, Population, Row};

use super::class::{Class, LotteryBuffers, SIDE_BY_SIDE};
use crate::{Loss, Lottery};

/// That class.
pub struct Stumps {
    features: Vec<Feature>,
    /// The cuts of all features, without the last.
    cuts: usize,
    /// At each row, the losses of predicting +1 and −1.
    losses: Vec<[f64; 2]>,
}

struct Feature {
    /// The number of its first cut.
    first_cut: usize,
    /// The rows in its rising order.
    sorted: Vec<Row>,
    /// Where the rows of each of its values begin among those, and then their number.
    starts: Vec<u32>,
    /// For each row, how many smaller values there are. The row is below the cuts from that one on.
    ranks: Vec<u32>,
    /// The rank that most rows have.
    commonest: usize,
}

impl Feature {
    fn new(population: &Population, feature: usize, first_cut: usize, most_cuts: usize) -> Self {
        let sorted = population.order_by(feature).to_vec();
        let is_equal = |a: &Row, b: &Row| population.x(*a)[feature] == population.x(*b)[feature];
        let mut ranks = vec![0; sorted.len()];

        let values = sorted.chunk_by(is_equal).count();
        let kept = values.min(most_cuts.saturating_add(1));
        let mut starts = vec![0; kept + 1];
        let mut passed = 0;

        for (value, rows) in sorted.chunk_by(is_equal).enumerate() {
            let rank = value * kept / values;
            rows.iter().for_each(|row| ranks[row.index()] = rank as u32);
            passed += rows.len() as u32;
            starts[rank + 1] = passed;
        }

        let sizes = starts.windows(2).map(|ends| ends[1] - ends[0]);
        let commonest = sizes.enumerate().max_by_key(|(_, size)| *size).map_or(0, |(rank, _)| rank);
        Self { first_cut, sorted, starts, ranks, commonest }
    }

    fn cuts(&self) -> usize {
        self.starts.len() - 2
    }

    #[inline(always)]
    fn rows_of(&self, rank: usize) -> &[Row] {
        &self.sorted[self.starts[rank] as usize..self.starts[rank + 1] as usize]
    }
}

impl Stumps {
    /// Those of this population, with at most so many cuts in each feature, evenly among its values.
    pub fn new(population: &Population, loss: Loss, most_cuts: usize) -> Self {
        let mut features = Vec::new();
        let mut cuts = 0;
        for index in 0..population.dimension() {
            let feature = Feature::new(population, index, cuts, most_cuts);
            cuts += feature.cuts();
            features.push(feature);
        }

        let of_label = |&y: &f64| [1.0, -1.0].map(|prediction| loss.value(prediction, y));
        Self { features, cuts, losses: population.labels().iter().map(of_label).collect() }
    }

    /// What predicting +1 at a row costs more than predicting −1.
    #[inline(always)]
    fn extra_cost(&self, row: Row) -> f64 {
        let [positive, negative] = self.losses[row.index()];
        positive - negative
    }
}

impl Class for Stumps {
    fn size(&self) -> usize {
        2 * (self.cuts + 1)
    }

    fn rows(&self) -> usize {
        self.losses.len()
    }

    fn has_whole_losses(&self) -> bool {
        self.losses.as_flattened().iter().all(|loss| loss.fract() == 0.0)
    }

    fn totals(&self, sample: &[Row], out: &mut Vec<f64>) {
        let [all_positive, all_negative] =
            [0, 1].map(|sign| sample.iter().map(|row| self.losses[row.index()][sign]).sum::<f64>());
        out.clear();
        out.resize(self.size(), 0.0);
        let (pairs, _) = out.as_chunks_mut::<2>();

        for feature in &self.features {
            // Each cut first holds the extra cost of the rows just below it.
            let own = &mut pairs[feature.first_cut..][..feature.cuts()];
            for &row in sample {
                if let Some([just_below, _]) = own.get_mut(feature.ranks[row.index()] as usize) {
                    *just_below += self.extra_cost(row);
                }
            }

            let mut below = 0.0;
            for pair in own {
                below += pair[0];
                *pair = [all_negative + below, all_positive - below];
            }
        }
        pairs[self.cuts] = [all_positive, all_negative];
    }

    fn totals_side_by_side(&self, counts: &mut Matrix, out: &mut Matrix) {
        out.reshape(self.size(), SIDE_BY_SIDE);
        vectorised(
            #[inline(always)]
            || {
                let mut all_positive = [0.0; SIDE_BY_SIDE];
                let mut all_negative = [0.0; SIDE_BY_SIDE];
                // Each count becomes the extra cost of its row, which every feature then adds up.
                let counts = counts.as_arrays_mut::<SIDE_BY_SIDE>();
                for (count, [positive, negative]) in counts.iter_mut().zip(&self.losses) {
                    all_positive = from_fn(|lane| all_positive[lane] + positive * count[lane]);
                    all_negative = from_fn(|lane| all_negative[lane] + negative * count[lane]);
                    *count = from_fn(|lane| (positive - negative) * count[lane]);
                }
                let (pairs, _) = out.as_arrays_mut().as_chunks_mut::<2>();
                let whole: ByColumn = from_fn(|lane| all_positive[lane] - all_negative[lane]);
                let constants = [all_positive, all_negative];

                // The sums start from both ends, so the rows of the commonest value are never added.
                for feature in &self.features {
                    let own = &mut pairs[feature.first_cut..][..feature.cuts()];
                    let mut below = [0.0; SIDE_BY_SIDE];
                    for (cut, pair) in own.iter_mut().enumerate().take(feature.commonest) {
                        let added = sum_at(counts, feature.rows_of(cut));
                        below = from_fn(|lane| below[lane] + added[lane]);
                        *pair = totals_of_cut(&below, &constants);
                    }

                    below = whole;
                    for (cut, pair) in own.iter_mut().enumerate().skip(feature.commonest).rev() {
                        let removed = sum_at(counts, feature.rows_of(cut + 1));
                        below = from_fn(|lane| below[lane] - removed[lane]);
                        *pair = totals_of_cut(&below, &constants);
                    }
                }
                pairs[self.cuts] = constants;
            },
        );
    }

    fn lottery<'a>(
        &self,
        chances: &'a [f64],
        at: &Points,
        buffers: &'a mut LotteryBuffers,
    ) -> Lottery<'a> {
        let LotteryBuffers { positive, by_rank, .. } = buffers;
        let (pairs, _) = chances.as_chunks::<2>();
        positive.clear();
        positive.resize(at.count(), pairs[self.cuts][0]);

        for feature in &self.features {
            // The least value is below every cut. Each next one has passed one more.
            let own = &pairs[feature.first_cut..][..feature.cuts()];
            let mut chance: f64 = own.iter().map(|[if_below, _]| if_below).sum();
            by_rank.clear();
            by_rank.push(chance);
            for [if_below, if_above] in own {
                chance += if_above - if_below;
                by_rank.push(chance);
            }

            for (sum, row) in positive.iter_mut().zip(at.rows()) {
                *sum += by_rank[feature.ranks[row.index()] as usize];
            }
        }
        Lottery::Signs(positive)
    }

    fn numbers_held(&self) -> [f64; 2] {
        let rows = self.rows() as f64;
        // With the population's own order, each feature has four lists at half a number a row.
        [rows * (2.0 * self.features.len() as f64 + 2.0), 2.0 * rows]
    }
}

/// The sum of some rows' lanes. Two sums run side by side, since each addition waits for the last.
#[inline(always)]
fn sum_at(values: &[ByColumn], rows: &[Row]) -> ByColumn {
    let (pairs, odd) = rows.as_chunks::<2>();
    let mut first = odd.first().map_or([0.0; SIDE_BY_SIDE], |row| values[row.index()]);
    let mut second = [0.0; SIDE_BY_SIDE];
    for [a, b] in pairs {
        let [a, b] = [&values[a.index()], &values[b.index()]];
        first = from_fn(|lane| first[lane] + a[lane]);
        second = from_fn(|lane| second[lane] + b[lane]);
    }
    from_fn(|lane| first[lane] + second[lane])
}

/// The totals of a cut's two stumps, from the extra cost `below` it and those of the constants.
#[inline(always)]
fn totals_of_cut(below: &ByColumn, [positive, negative]: &[ByColumn; 2]) -> [ByColumn; 2] {
    [from_fn(|lane| negative[lane] + below[lane]), from_fn(|lane| positive[lane] - below[lane])]
}
