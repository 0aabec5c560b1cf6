//! The largest |x·x_i| over a sample at each point, before and after each swap.
//!
//! A swap needs only the two largest: the runner-up takes over where the leader is replaced.
//! Every product comes from one kernel, so all routes to it give the same bits.

use stabilab_linalg::{Matrix, greater, lesser, product, vectorised};
use stabilab_sampler::{Points, Population, Row, Swap};

/// Rows are multiplied this many at a time.
const BLOCK: usize = 24;
/// A list of leaders is read this many at a time.
const PAGE: usize = 16;

/// For each row, the rows with the largest |x·x′|, in falling order. The largest over a sample is
/// then the first listed row that the sample holds.
pub(super) struct Leaders {
    /// The first page of every row's list, then every second page, and so on. Most lookups end on
    /// the first, so they read memory in order.
    pages: Vec<Vec<Page>>,
}

#[derive(Clone, Copy)]
struct Page {
    rows: [Row; PAGE],
    sizes: [f64; PAGE],
}

impl Leaders {
    /// The length of a list that nearly always holds two rows of a sample, if that is short.
    pub(super) fn depth(rows: usize, m: usize) -> Option<usize> {
        Some((12 * rows / m + 8).next_multiple_of(PAGE))
            .filter(|&depth| depth <= rows.min(m / 2).min(256) && depth * rows <= 1 << 23)
    }

    pub(super) fn if_worthwhile(population: &Population, m: usize) -> Option<Self> {
        let depth = Self::depth(population.size(), m)?;
        let mut leaders = Self { pages: vec![Vec::new(); depth / PAGE] };
        let mut block = Matrix::default();
        let mut products = Matrix::default();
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
                for (pages, entries) in leaders.pages.iter_mut().zip(best.as_chunks::<PAGE>().0) {
                    pages.push(Page {
                        rows: entries.map(|entry| entry.1),
                        sizes: entries.map(|entry| entry.0),
                    });
                }
            }
        }
        Some(leaders)
    }

    /// The row of the sample with the largest product with `row`, that product and the next
    /// largest, if the list has them.
    fn top_two(&self, row: Row, counts: &[u32]) -> Option<(Row, f64, f64)> {
        let mut first = None;
        for page in self.pages.iter().map(|pages| &pages[row.index()]) {
            // Membership is gathered without branches.
            let mut members = 0u32;
            for bit in 0..PAGE {
                members |= u32::from(counts[page.rows[bit].index()] > 0) << bit;
            }
            while members != 0 {
                let place = members.trailing_zeros() as usize;
                if let Some((leader, size)) = first {
                    return Some((leader, size, page.sizes[place]));
                }
                first = Some((page.rows[place], page.sizes[place]));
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
    /// The row behind `first`, as a float so that it sits in the same SIMD lanes.
    leader: Vec<f64>,
    /// For each swap, the products with the row that comes.
    coming: Matrix,
    /// For each swap, the row that leaves; −1 if another copy of it stays.
    leaving: Vec<f64>,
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
        self.leader.resize(at.count(), 0.0);
        self.unlisted.clear();

        for (j, &row) in at.rows().iter().enumerate() {
            match leaders.and_then(|leaders| leaders.top_two(row, &self.counts)) {
                Some((leader, first, second)) => {
                    (self.leader[j], self.first[j], self.second[j]) =
                        (leader.index() as f64, first, second)
                }
                None => self.unlisted.push(j),
            }
        }

        if !self.unlisted.is_empty() {
            self.multiply_unlisted(population, at);
        }

        self.block
            .set_rows(swaps.len(), population.dimension(), |i| population.x(swaps[i].replacement));
        product(&self.block, at.features(), &mut self.coming);
        let leaving = swaps.iter().map(|swap| sample[swap.position].index());
        self.leaving.clear();
        self.leaving
            .extend(leaving.map(|row| if self.counts[row] > 1 { -1.0 } else { row as f64 }));
    }

    /// Finds the two largest products by forming them all, in tiles that stay in cache.
    fn multiply_unlisted(&mut self, population: &Population, at: &Points) {
        let dimension = population.dimension();
        for points in self.unlisted.chunks(112) {
            self.columns
                .set_columns(dimension, points.len(), |j| population.x(at.rows()[points[j]]));
            self.top.reset(3, points.len());
            for rows in self.distinct.chunks(BLOCK) {
                self.block.set_rows(rows.len(), dimension, |i| population.x(rows[i]));
                product(&self.block, &self.columns, &mut self.products);
                raise_top_two(rows, &self.products, &mut self.top);
            }
            for (column, &j) in points.iter().enumerate() {
                self.first[j] = self.top[(0, column)];
                self.second[j] = self.top[(1, column)];
                self.leader[j] = self.top[(2, column)];
            }
        }
    }

    /// The largest product at each point: for the sample at index 0, then after each swap.
    pub(super) fn largest(&mut self, index: usize) -> &[f64] {
        let Some(swap) = index.checked_sub(1) else { return &self.first };
        let count = self.first.len();
        self.after.resize(count, 0.0);
        let leaving = self.leaving[swap];
        let coming = &self.coming.row(swap)[..count];
        let first = &self.first[..count];
        let second = &self.second[..count];
        let leader = &self.leader[..count];
        let after = &mut self.after[..count];

        vectorised(
            #[inline(always)]
            || {
                for j in 0..count {
                    let largest = first[j];
                    let next = second[j];
                    after[j] =
                        greater(if leader[j] == leaving { next } else { largest }, coming[j].abs());
                }
            },
        );
        &self.after
    }
}

/// Keeps in the rows of `top`, for each column, the two largest absolute values seen and the row
/// that gave the first.
fn raise_top_two(rows: &[Row], products: &Matrix, top: &mut Matrix) {
    vectorised(
        #[inline(always)]
        || {
            for block in 0..products.columns().div_ceil(8) {
                let lanes =
                    |matrix: &Matrix, row: usize| matrix.padded_row(row).as_chunks::<8>().0[block];
                let mut first = lanes(top, 0);
                let mut second = lanes(top, 1);
                let mut leader = lanes(top, 2);
                for (i, row) in rows.iter().enumerate() {
                    let values = lanes(products, i);
                    let row = row.index() as f64;
                    for lane in 0..8 {
                        let size = values[lane].abs();
                        leader[lane] = if size > first[lane] { row } else { leader[lane] };
                        second[lane] = greater(second[lane], lesser(first[lane], size));
                        first[lane] = greater(first[lane], size);
                    }
                }
                for (i, kept) in [first, second, leader].into_iter().enumerate() {
                    top.padded_row_mut(i).as_chunks_mut::<8>().0[block] = kept;
                }
            }
        },
    );
}
