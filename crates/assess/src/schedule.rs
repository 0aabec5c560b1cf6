//! The splits on which every model of an assessment is fitted.
//!
//! Each repeat shuffles the groups and cuts them into ten blocks. A fit trains on some blocks that
//! follow each other, round the end, and is scored on the rest. In time order there is one repeat,
//! whose blocks are periods, and a fit is scored on the period after its own.

use std::ops::Range;

use itertools::Itertools;
use rand::Rng;
use stabilab_sampler::{Purpose, Row, stream};

use crate::{Predictions, Task};

pub(crate) const BLOCKS: usize = 10;
/// The blocks that a fit has in cross-validation, and in a half.
pub(crate) const MOST: usize = 9;
pub(crate) const HALF: usize = 5;
/// The training sizes in blocks, each with its repeats and the blocks from one fit's start to the next.
const SIZES: [(usize, Range<usize>, usize); 5] = [
    (MOST, 0..REPEATS, 1),
    (HALF, 0..HALVINGS, 5),
    (7, 0..REPEATS, 5),
    (3, REPEATS..2 * REPEATS, 5),
    (1, REPEATS..2 * REPEATS, 5),
];
/// The repeats whose blocks are stratified. Later ones are plain: a certificate's proof needs that,
/// a half then varies as another table would, and a small fit may lack a class as a small table may.
const REPEATS: usize = 5;
pub(crate) const HALVINGS: usize = 50;
const RESEEDED_HALVINGS: usize = 10;
/// The order in which blocks are dealt a class, so that no run of them gets all that is left over.
const DEAL: [usize; BLOCKS] = [0, 5, 2, 7, 4, 9, 1, 6, 3, 8];
/// In time order, the fewest periods that a fit has.
const FIRST_PERIODS: usize = 3;

/// What a fit is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is scored on the rows that it leaves out.
    Scored,
    /// It has the rows of a scored half, and another seed, even if the user has fixed one.
    Reseeded,
    /// The certificate is about it.
    Certified,
}

/// One fit of a schedule.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// Its place among the schedule's fits.
    pub number: usize,
    /// What it is for.
    pub role: Role,
    /// The seed for the learner's own randomness.
    pub seed: u64,
    /// The size that it counts towards. In time order, every fit counts towards the largest.
    pub(crate) size: usize,
    pub(crate) repeat: usize,
    /// Its first block, and how many from there on are fitted and then scored.
    start: usize,
    fitted: usize,
    scored: usize,
}

impl Fit {
    /// Whether a model cannot be assessed if this fit fails.
    pub fn is_essential(&self) -> bool {
        self.size == MOST
    }

    fn fitted_blocks(&self) -> impl Iterator<Item = usize> + use<> {
        let start = self.start;
        (0..self.fitted).map(move |step| (start + step) % BLOCKS)
    }

    /// The blocks that it is scored on.
    pub(crate) fn unseen_blocks(&self) -> impl Iterator<Item = usize> + use<> {
        let start = self.start;
        (self.fitted..self.fitted + self.scored).map(move |step| (start + step) % BLOCKS)
    }
}

/// What one fit does with each row, for passes over the rows in their own order.
#[derive(Clone, Copy)]
pub(crate) struct Split<'a> {
    /// The block of each row.
    pub(crate) block_of: &'a [u8],
    /// A bit for each block.
    fitted: u32,
    unseen: u32,
}

impl Split<'_> {
    #[inline(always)]
    pub(crate) fn fits(&self, block: u8) -> bool {
        self.fitted >> block & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn scores(&self, block: u8) -> bool {
        self.unseen >> block & 1 == 1
    }

    /// For each row, whether it is scored.
    #[inline(always)]
    pub(crate) fn are_unseen(&self) -> impl Iterator<Item = bool> {
        self.block_of.iter().map(|&block| self.scores(block))
    }
}

/// The fits of one size, each with its predictions.
pub(crate) type Stage<'a> = [(&'a Fit, &'a Predictions)];

/// The fits, and the rows of each. It depends on the seed, the groups and the classes.
#[derive(Debug)]
pub struct Schedule {
    fits: Vec<Fit>,
    /// The blocks of each repeat.
    blocks: Vec<[Vec<Row>; BLOCKS]>,
    /// In each repeat, the block of each row.
    block_of: Vec<Vec<u8>>,
}

impl Schedule {
    /// There must be a group for each block.
    pub(crate) fn new(task: &Task, seed: u64) -> Self {
        match &task.timeline {
            Some(timeline) => Self::forward(task, timeline, seed),
            None => Self::shuffled(task, seed),
        }
    }

    fn forward(task: &Task, timeline: &[usize], seed: u64) -> Self {
        let mut seeds = stream(seed, Purpose::Learner, 0, 0);
        let fit = |fitted: usize| {
            let seed = seeds.next_u64();
            Fit {
                number: fitted - FIRST_PERIODS,
                role: Role::Scored,
                seed,
                size: MOST,
                repeat: 0,
                start: 0,
                fitted,
                scored: 1,
            }
        };

        Self::of((FIRST_PERIODS..BLOCKS).map(fit).collect(), vec![cut(task, timeline)])
    }

    fn of(fits: Vec<Fit>, blocks: Vec<[Vec<Row>; BLOCKS]>) -> Self {
        let by_row = |blocks: &[Vec<Row>; BLOCKS]| {
            let mut block_of = vec![0; blocks.iter().map(Vec::len).sum()];
            for (block, rows) in (0..).zip(blocks) {
                rows.iter().for_each(|row| block_of[row.index()] = block);
            }
            block_of
        };
        Self { fits, block_of: blocks.iter().map(by_row).collect(), blocks }
    }

    fn shuffled(task: &Task, seed: u64) -> Self {
        let blocks = |repeat: usize| {
            let order = task.groups.shuffled(&mut stream(seed, Purpose::Splits, 0, repeat as u64));
            if task.has_classes() && repeat < REPEATS {
                dealt(task, &order, repeat)
            } else {
                cut(task, &order)
            }
        };
        let stages = SIZES
            .map(|(size, repeats, step)| (Role::Scored, size, repeats, step))
            .into_iter()
            .chain([
                (Role::Reseeded, HALF, 0..RESEEDED_HALVINGS, HALF),
                (Role::Certified, HALF, HALVINGS..HALVINGS + 1, BLOCKS),
            ]);
        let mut seeds = stream(seed, Purpose::Learner, 0, 0);
        let mut fits = Vec::new();
        for (role, size, repeats, step) in stages {
            let places = repeats.cartesian_product((0..BLOCKS).step_by(step)).collect_vec();
            for (index, &(repeat, start)) in places.iter().enumerate() {
                let progress = 1000 * index / places.len();
                let seed = seeds.next_u64();
                let scored = BLOCKS - size;
                fits.push((
                    progress,
                    Fit { number: 0, role, seed, size, repeat, start, fitted: size, scored },
                ));
            }
        }

        // With the sizes interleaved, the first fits tell how long the rest will take.
        fits.sort_by_key(|(progress, _)| *progress);
        let numbered = fits.into_iter().enumerate().map(|(number, (_, fit))| Fit { number, ..fit });
        Self::of(numbered.collect(), (0..=HALVINGS).map(blocks).collect())
    }

    /// Every fit. The first is essential.
    pub fn fits(&self) -> &[Fit] {
        &self.fits
    }

    /// The rows that a fit is given, with groups together: in time order, or else shuffled.
    pub fn training_rows(&self, fit: &Fit) -> Vec<Row> {
        self.rows_of(fit, fit.fitted_blocks())
    }

    /// The rows that it is scored on.
    pub fn unseen_rows(&self, fit: &Fit) -> Vec<Row> {
        self.rows_of(fit, fit.unseen_blocks())
    }

    /// For each row, whether cross-validation scores it. In time order the first periods are not.
    pub fn are_scored(&self) -> Vec<bool> {
        let scored = self.fits.iter().flat_map(Fit::unseen_blocks).collect_vec();
        let is_scored: [bool; BLOCKS] = std::array::from_fn(|block| scored.contains(&block));
        self.block_of[0].iter().map(|&block| is_scored[usize::from(block)]).collect()
    }

    fn rows_of(&self, fit: &Fit, blocks: impl Iterator<Item = usize>) -> Vec<Row> {
        blocks.map(|block| &self.blocks[fit.repeat][block][..]).collect_vec().concat()
    }

    pub(crate) fn split(&self, fit: &Fit) -> Split<'_> {
        Split {
            block_of: self.blocks_in(fit.repeat),
            fitted: fit.fitted_blocks().map(|block| 1 << block).sum(),
            unseen: fit.unseen_blocks().map(|block| 1 << block).sum(),
        }
    }

    /// The block of each row in one repeat.
    pub(crate) fn blocks_in(&self, repeat: usize) -> &[u8] {
        &self.block_of[repeat]
    }

    /// The sizes, in blocks and from the least.
    pub(crate) fn sizes() -> impl Iterator<Item = usize> {
        SIZES.into_iter().map(|(size, ..)| size).sorted()
    }

    /// The rows of a fit of this size, on average.
    pub(crate) fn rows_at(&self, size: usize) -> usize {
        let own = || self.fits.iter().filter(|fit| fit.size == size);
        let blocks = own().map(|fit| fit.fitted).sum::<usize>();
        let fits = own().count();
        let rows = self.blocks[0].iter().map(Vec::len).sum::<usize>();
        (rows * blocks + fits * BLOCKS / 2) / (fits * BLOCKS)
    }
}

/// Ten runs of these groups.
fn cut(task: &Task, order: &[usize]) -> [Vec<Row>; BLOCKS] {
    let end = |block: usize| block * order.len() / BLOCKS;
    std::array::from_fn(|block| {
        let groups = order[end(block)..end(block + 1)].iter();
        groups.flat_map(|&group| task.groups.members(group)).copied().collect()
    })
}

/// Ten blocks with nearly equal shares of each class. Within a block the groups keep their order,
/// so that no learner gets one class after the other.
fn dealt(task: &Task, order: &[usize], repeat: usize) -> [Vec<Row>; BLOCKS] {
    let shares =
        (0..order.len()).map(|group| task.mean_label(task.groups.members(group))).collect_vec();
    let by_class = order.iter().sorted_by(|&&a, &&b| shares[a].total_cmp(&shares[b]));
    let mut block_of = vec![0; order.len()];

    // The block that is dealt first gets the least shares. Some sizes score only some of the blocks,
    // so over the repeats those must have every place in the deal.
    let deal = DEAL.iter().cycle().skip(repeat * BLOCKS / REPEATS);
    for (&group, &block) in by_class.zip(deal) {
        block_of[group] = block;
    }
    let mut blocks: [Vec<Row>; BLOCKS] = Default::default();
    for &group in order {
        blocks[block_of[group]].extend(task.groups.members(group));
    }
    blocks
}
