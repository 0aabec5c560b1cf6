//! The AUC: the share of the pairs of a positive and a negative row in which the positive scores
//! higher. A tie counts half.
//!
//! A row's terms are its pairs among the fit's unseen rows, a block's are the pairs within it, and the
//! fitted rows' are those among them. One pass over the rows in the order of their scores finds all.

use itertools::{Itertools, izip};
use stabilab_linalg::Order;

use super::tally::{Tallies, Tally, Terms};
use crate::schedule::{BLOCKS, Split};
use crate::{Predictions, Task};

/// The pool of the fitted rows. Each other block is a pool of its own.
const FITTED: usize = BLOCKS;

pub(super) struct Pairs {
    classes: Vec<u8>,
    weights: Vec<f64>,
    order: Order,
    sorted: Vec<Scored>,
}

/// A row, with all that the pass needs of it.
#[derive(Clone, Copy)]
struct Scored {
    score: f64,
    weight: f64,
    row: u32,
    class: u8,
    pool: u8,
    is_unseen: bool,
}

/// The weight of each class among the rows that have been passed.
#[derive(Default)]
struct Passed {
    of_pools: [[f64; 2]; BLOCKS + 1],
    /// Of the other rows, and of the unseen ones.
    of_sides: [[f64; 2]; 2],
    /// In each pool, twice the weight of the pairs that are in order.
    ordered: [f64; BLOCKS + 1],
}

impl Passed {
    /// Counts the pairs of a row with those passed. Returns the unseen weight of the other class.
    #[inline(always)]
    fn meet(&mut self, of: &Scored) -> f64 {
        let pool = usize::from(of.pool);
        self.ordered[pool] += f64::from(of.class) * of.weight * self.of_pools[pool][0];
        self.of_sides[1][usize::from(of.class == 0)]
    }

    #[inline(always)]
    fn pass(&mut self, of: &Scored) {
        let class = usize::from(of.class != 0);
        self.of_pools[usize::from(of.pool)][class] += of.weight;
        self.of_sides[usize::from(of.is_unseen)][class] += of.weight;
    }

    fn tally(&self, pool: usize) -> Tally {
        let [negatives, positives] = self.of_pools[pool];
        let out_of = negatives * positives;
        Tally { total: (self.ordered[pool] / 2.0).min(out_of), out_of }
    }
}

impl Pairs {
    pub(super) fn new(task: &Task) -> Self {
        Self {
            classes: task.labels.iter().map(|&label| label as u8).collect(),
            weights: task.rows().map(|row| task.weight(row)).collect_vec(),
            order: Order::default(),
            sorted: Vec::new(),
        }
    }

    fn sort(&mut self, split: Split<'_>, scores: &[f64]) {
        let Self { classes, weights, order, sorted } = self;
        let pools: [u8; BLOCKS] =
            std::array::from_fn(|block| if split.fits(block as u8) { FITTED } else { block } as u8);
        let scored = |row: usize, score: f64| Scored {
            score,
            weight: weights[row],
            row: row as u32,
            class: classes[row],
            pool: pools[usize::from(split.block_of[row])],
            is_unseen: split.scores(split.block_of[row]),
        };

        sorted.clear();
        if let [score] = *scores {
            sorted.extend((0..classes.len()).map(|row| scored(row, score)));
        } else {
            order.find(scores);
            sorted.extend(order.places().map(|row| scored(row, scores[row])));
        }
    }
}

impl Terms for Pairs {
    fn out_of(&self) -> Vec<f64> {
        self.weights.clone()
    }

    fn tally(&mut self, split: Split<'_>, of: &Predictions, out: &mut Tallies) -> Option<()> {
        self.sort(split, of.ranks()?);

        // A row meets those below it twice, and those that tie with it once.
        let mut passed = Passed::default();
        for tied in self.sorted.chunk_by(|a, b| a.score == b.score) {
            if let [only] = tied {
                out.totals[only.row as usize] = passed.meet(only) + passed.meet(only);
                passed.pass(only);
                continue;
            }
            tied.iter().for_each(|of| out.totals[of.row as usize] = passed.meet(of));
            tied.iter().for_each(|of| passed.pass(of));
            tied.iter().for_each(|of| out.totals[of.row as usize] += passed.meet(of));
        }

        // A positive is in order with the negatives below it, and a negative with the positives above.
        let [negatives, positives] = passed.of_sides[1];
        for (total, out_of, &class, weight) in
            izip!(&mut out.totals, &mut out.out_of, &self.classes, &self.weights)
        {
            let below = *total / 2.0;
            *total = weight * if class == 1 { below } else { positives - below };
            *out_of = weight * if class == 1 { negatives } else { positives };
        }

        out.blocks = std::array::from_fn(|block| passed.tally(block));
        out.fitted = passed.tally(FITTED);
        Some(())
    }
}
