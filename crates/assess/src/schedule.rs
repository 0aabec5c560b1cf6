//! The splits on which every model of an assessment is fitted.
//!
//! Each repeat shuffles the groups and cuts them into ten blocks. A fit trains on some blocks that
//! follow each other, round the end, and is scored on the rest. In time order there is one repeat,
//! whose blocks are periods, and a fit is scored on the period after its own.

use itertools::Itertools;
use rand::Rng;
use stabilab_sampler::{Purpose, Row, stream};

use crate::Task;

pub(crate) const BLOCKS: usize = 10;
/// The blocks that a fit has in cross-validation, and in a half.
pub(crate) const MOST: usize = 9;
pub(crate) const HALF: usize = 5;
/// The training sizes in blocks, each with its repeats and the blocks from one fit's start to the next.
const SIZES: [(usize, usize, usize); 5] =
    [(MOST, REPEATS, 1), (HALF, HALVINGS, 5), (7, REPEATS, 5), (3, REPEATS, 5), (1, REPEATS, 5)];
/// The repeats whose blocks are stratified. Later ones are plain: a certificate's proof needs that,
/// and a half then varies as another table would.
const REPEATS: usize = 5;
const HALVINGS: usize = 50;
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

    /// The blocks that it is scored on.
    pub(crate) fn unseen_blocks(&self) -> impl Iterator<Item = usize> + use<> {
        let start = self.start;
        (self.fitted..self.fitted + self.scored).map(move |step| (start + step) % BLOCKS)
    }
}

/// The fits, and the rows of each. It depends on the seed, the groups and the classes.
#[derive(Debug)]
pub struct Schedule {
    fits: Vec<Fit>,
    /// The blocks of each repeat.
    blocks: Vec<[Vec<Row>; BLOCKS]>,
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

        Self { fits: (FIRST_PERIODS..BLOCKS).map(fit).collect(), blocks: vec![cut(task, timeline)] }
    }

    fn shuffled(task: &Task, seed: u64) -> Self {
        let blocks = |repeat: usize| {
            let order = task.groups.shuffled(&mut stream(seed, Purpose::Splits, 0, repeat as u64));
            if task.has_classes() && repeat < REPEATS {
                dealt(task, &order)
            } else {
                cut(task, &order)
            }
        };
        let stages = SIZES
            .map(|(size, repeats, step)| (Role::Scored, size, 0..repeats, step))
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
        Self { fits: numbered.collect(), blocks: (0..=HALVINGS).map(blocks).collect() }
    }

    /// Every fit. The first is essential.
    pub fn fits(&self) -> &[Fit] {
        &self.fits
    }

    /// The rows that a fit is given, with groups together: in time order, or else shuffled.
    pub fn training_rows(&self, fit: &Fit) -> Vec<Row> {
        (0..fit.fitted)
            .flat_map(|step| self.block(fit, (fit.start + step) % BLOCKS))
            .copied()
            .collect()
    }

    /// The rows that it is scored on.
    pub fn unseen_rows(&self, fit: &Fit) -> Vec<Row> {
        fit.unseen_blocks().flat_map(|block| self.block(fit, block)).copied().collect()
    }

    pub(crate) fn block(&self, fit: &Fit, block: usize) -> &[Row] {
        &self.blocks[fit.repeat][block]
    }

    /// The rows of every block of every repeat.
    pub(crate) fn all_rows(&self) -> impl Iterator<Item = Row> {
        self.blocks.iter().flatten().flatten().copied()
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
fn dealt(task: &Task, order: &[usize]) -> [Vec<Row>; BLOCKS] {
    let shares =
        (0..order.len()).map(|group| task.mean_label(task.groups.members(group))).collect_vec();
    let by_class = order.iter().sorted_by(|&&a, &&b| shares[a].total_cmp(&shares[b]));
    let mut block_of = vec![0; order.len()];
    for (&group, &block) in by_class.zip(DEAL.iter().cycle()) {
        block_of[group] = block;
    }
    let mut blocks: [Vec<Row>; BLOCKS] = Default::default();
    for &group in order {
        blocks[block_of[group]].extend(task.groups.members(group));
    }
    blocks
}
