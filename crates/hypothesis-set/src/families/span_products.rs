//! The largest |x·x_i| over a sample at each point, before and after each swap.
//!
//! A swap needs only the two largest: the runner-up takes over where the leader is replaced.
//! Every product comes from one kernel, so all routes to it give the same bits.

use stabilab_linalg::{Matrix, greater, lesser, product, vectorised};
use stabilab_sampler::{Points, Population, Row, Swap};

/// Rows are multiplied this many at a time.
const BLOCK: usize = 24;

/// For each row, the rows with the largest |x·x′|, in falling order. The largest over a sample is
/// then the first listed row that the sample holds.
pub(super) struct Leaders {
    depth: usize,
    rows: Vec<Row>,
    sizes: Vec<f64>,
}

impl Leaders {
    /// Lists long enough to nearly always hold two rows of a sample, if such lists are short.
    pub(super) fn if_worthwhile(population: &Population, m: usize) -> Option<Self> {
        let size = population.size();
        let depth = (12 * size / m + 8).min(size);
        if depth > m / 2 || depth > 256 || depth * size > 1 << 23 {
            return None;
        }
        let mut leaders = Self { depth, rows: Vec::new(), sizes: Vec::new() };
        let (mut block, mut products) = <(Matrix, Matrix)>::default();
        let mut best: Vec<(f64, Row)> = Vec::new();
        let falling = |a: &(f64, Row), b: &(f64, Row)| b.0.total_cmp(&a.0);
        for rows in population.points().rows().chunks(BLOCK) {
            block.set_rows(rows.len(), population.dimension(), |i| population.x(rows[i]));
            product(&block, population.points().features(), &mut products);
            for i in 0..rows.len() {
                best.clear();
                let mut floor = -1.0;
                for (value, row) in products.row(i).iter().zip(population.rows()) {
                    if value.abs() > floor {
                        best.push((value.abs(), row));
                        if best.len() == 3 * depth {
                            floor = best.select_nth_unstable_by(depth - 1, falling).1.0;
                            best.truncate(depth);
                        }
                    }
                }
                best.sort_unstable_by(falling);
                leaders.sizes.extend(best[..depth].iter().map(|entry| entry.0));
                leaders.rows.extend(best[..depth].iter().map(|entry| entry.1));
            }
        }
        Some(leaders)
    }

    /// The two largest products of `row` with distinct rows of the sample, if the list has them.
    fn top_two(&self, row: Row, counts: &[u32]) -> Option<(f64, f64)> {
        let start = row.index() * self.depth;
        // Membership is gathered without branches, a few rows at a time.
        let mut first = None;
        for (rows, offset) in self.rows[start..][..self.depth].chunks(16).zip((start..).step_by(16))
        {
            let held = |(bit, row): (usize, &Row)| u32::from(counts[row.index()] > 0) << bit;
            let mut members: u32 = rows.iter().enumerate().map(held).sum();
            while members != 0 {
                let size = self.sizes[offset + members.trailing_zeros() as usize];
                if let Some(first) = first {
                    return Some((first, size));
                }
                first = Some(size);
                members &= members - 1;
            }
        }
        None
    }
}

#[derive(Default)]
pub(super) struct SpanProducts {
    counts: Vec<u32>,
    distinct: Vec<Row>,
    first: Vec<f64>,
    second: Vec<f64>,
    /// For each swap, its products with the row that leaves and with the row that comes.
    swapped: Matrix,
    /// For each swap, whether the row that leaves has another copy in the sample.
    stays: Vec<bool>,
    after: Vec<f64>,
    block: Matrix,
    columns: Matrix,
    products: Matrix,
    unlisted: Vec<usize>,
    top: Matrix,
}

impl SpanProducts {
    pub(super) fn prepare(
        &mut self,
        population: &Population,
        sample: &[Row],
        swaps: &[Swap],
        at: &Points,
        leaders: Option<&Leaders>,
    ) {
        self.counts.clear();
        self.counts.resize(population.size(), 0);
        self.distinct.clear();
        for &row in sample {
            self.counts[row.index()] += 1;
            if self.counts[row.index()] == 1 {
                self.distinct.push(row);
            }
        }
        self.first.resize(at.count(), 0.0);
        self.second.resize(at.count(), 0.0);
        self.unlisted.clear();
        for (j, &row) in at.rows().iter().enumerate() {
            match leaders.and_then(|leaders| leaders.top_two(row, &self.counts)) {
                Some(two) => (self.first[j], self.second[j]) = two,
                None => self.unlisted.push(j),
            }
        }
        if !self.unlisted.is_empty() {
            self.multiply_unlisted(population, at);
        }
        let moved = |i: usize| [sample[swaps[i / 2].position], swaps[i / 2].replacement][i % 2];
        self.block.set_rows(2 * swaps.len(), population.dimension(), |i| population.x(moved(i)));
        product(&self.block, at.features(), &mut self.swapped);
        self.stays.clear();
        self.stays.extend(swaps.iter().map(|swap| self.counts[sample[swap.position].index()] > 1));
    }

    /// Finds the two largest products by forming them all, in tiles that stay in cache.
    fn multiply_unlisted(&mut self, population: &Population, at: &Points) {
        let dimension = population.dimension();
        for points in self.unlisted.chunks(112) {
            self.columns
                .set_columns(dimension, points.len(), |j| population.x(at.rows()[points[j]]));
            self.top.reset(2, points.len());
            for rows in self.distinct.chunks(BLOCK) {
                self.block.set_rows(rows.len(), dimension, |i| population.x(rows[i]));
                product(&self.block, &self.columns, &mut self.products);
                raise_top_two(&self.products, &mut self.top);
            }
            for (column, &j) in points.iter().enumerate() {
                (self.first[j], self.second[j]) = (self.top[(0, column)], self.top[(1, column)]);
            }
        }
    }

    /// The largest product at each point: for the sample at index 0, then after each swap.
    pub(super) fn largest(&mut self, index: usize) -> &[f64] {
        let Some(swap) = index.checked_sub(1) else { return &self.first };
        let count = self.first.len();
        self.after.resize(count, 0.0);
        let (leaving, coming) =
            (&self.swapped.row(2 * swap)[..count], &self.swapped.row(2 * swap + 1)[..count]);
        let runner_up = &(if self.stays[swap] { &self.first } else { &self.second })[..count];
        let (first, after) = (&self.first[..count], &mut self.after[..count]);
        vectorised(
            #[inline(always)]
            || {
                for j in 0..count {
                    let (leader, next) = (first[j], runner_up[j]);
                    after[j] = greater(
                        if leaving[j].abs() == leader { next } else { leader },
                        coming[j].abs(),
                    );
                }
            },
        );
        &self.after
    }
}

/// Keeps in the two rows of `top` the two largest absolute values seen in each column.
fn raise_top_two(products: &Matrix, top: &mut Matrix) {
    vectorised(
        #[inline(always)]
        || {
            for block in 0..products.columns().div_ceil(16) {
                let lanes =
                    |matrix: &Matrix, row: usize| matrix.padded_row(row).as_chunks::<16>().0[block];
                let (mut first, mut second) = (lanes(top, 0), lanes(top, 1));
                for row in 0..products.rows() {
                    let values = lanes(products, row);
                    for lane in 0..16 {
                        second[lane] =
                            greater(second[lane], lesser(first[lane], values[lane].abs()));
                        first[lane] = greater(first[lane], values[lane].abs());
                    }
                }
                top.padded_row_mut(0).as_chunks_mut::<16>().0[block] = first;
                top.padded_row_mut(1).as_chunks_mut::<16>().0[block] = second;
            }
        },
    );
}
