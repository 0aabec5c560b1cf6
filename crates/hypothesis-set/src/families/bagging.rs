//! Blends of one learner fitted on several bags of the sample (§6.4).

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rand::RngExt;
use stabilab_learner::{Extent, FitError, Fits, Learner, Reads, Scratch};
use stabilab_linalg::{Coded, Matrix, add_scaled};
use stabilab_sampler::{Batch, Population, Purpose, Row, SampleList, Swap, stream};

use super::blend::RankedWeights;
use super::members::Members;
use super::mixed_bags::MixedBags;
use crate::family::LeftOut;
use crate::solve::reranked::Reranked;
use crate::{Bracket, Family, Holdings, Proved, Ranges, Sets, Visitor};

/// The bags of several swaps are refitted together, up to about this many predictions: 1 MB.
const REFITTED_AT_ONCE: usize = 1 << 17;

/// Which positions of the sample each bag holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Bags {
    /// `k` bags of `p` uniform positions, drawn once from the seed.
    Drawn {
        /// The number of bags.
        k: usize,
        /// The size of each; at most m without replacement.
        p: usize,
        /// Whether a bag may hold a position more than once.
        replace: bool,
    },
    /// The positions outright, each below m.
    Given(Vec<Vec<usize>>),
}

impl Bags {
    /// The positions that each bag holds in a sample of size `m`.
    pub fn positions(&self, seed: u64, m: usize) -> Vec<Vec<usize>> {
        let (k, p, replace) = match self {
            Self::Given(given) => return given.clone(),
            &Self::Drawn { k, p, replace } => (k, p, replace),
        };

        let mut stream = stream(seed, Purpose::Bags, m, 0);
        let draw = |_| {
            if replace {
                (0..p).map(|_| stream.random_range(0..m)).sorted_unstable().collect()
            } else {
                rand::seq::index::sample(&mut stream, m, p).into_iter().sorted_unstable().collect()
            }
        };
        (0..k).map(draw).collect()
    }
}

/// Σ w_i learner(B_i), for weights that sum to 1 and are at most cap/k.
pub struct Bagging {
    learner: Arc<dyn Learner>,
    seed: u64,
    m: usize,
    cap: f64,
    bags: Bags,
    weights: RankedWeights,
    layout: OnceLock<Layout>,
}

struct Layout {
    positions: Vec<Vec<usize>>,
    /// For each position, the bags that hold it, each as often as it does.
    holders: Vec<Vec<usize>>,
}

impl Bagging {
    /// Bagging for samples of size `m`. The seed draws the bags and seeds the learner.
    pub fn new(learner: Arc<dyn Learner>, seed: u64, m: usize, cap: f64, bags: Bags) -> Self {
        let k = match &bags {
            Bags::Drawn { k, .. } => *k,
            Bags::Given(given) => given.len(),
        };
        let weights = RankedWeights::from_totals(k, |best| best as f64 * cap / k as f64);
        Self { learner, seed, m, cap, bags, weights, layout: OnceLock::new() }
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let positions = self.bags.positions(self.seed, self.m);
            let mut holders = vec![Vec::new(); self.m];
            for (bag, held) in positions.iter().enumerate() {
                held.iter().for_each(|&position| holders[position].push(bag));
            }
            Layout { positions, holders }
        })
    }

    /// The size of the largest bag.
    fn largest_bag(&self) -> usize {
        match &self.bags {
            Bags::Drawn { p, .. } => *p,
            Bags::Given(given) => given.iter().map(Vec::len).max().unwrap_or(0),
        }
    }

    /// Hands `work` the request to fit the listed bags of `sample`, each after its swap if any.
    fn with_fits<T>(
        &self,
        sets: &Sets<'_>,
        sample: &[Row],
        bags: impl Iterator<Item = (usize, Option<Swap>)>,
        scratch: &mut Scratch,
        work: impl FnOnce(&Fits<'_>, &mut Scratch) -> T,
    ) -> T {
        scratch.with(|(list, seeds): &mut (SampleList, Vec<u64>), scratch| {
            list.clear();
            seeds.clear();
            for (bag, swap) in bags {
                list.push(self.layout().positions[bag].iter().map(|&position| match swap {
                    Some(swap) if swap.position == position => swap.replacement,
                    _ => sample[position],
                }));
                seeds.push(self.seed.wrapping_add(bag as u64));
            }
            work(&Fits::new(sets.population, Batch::Listed(list), sets.at, seeds), scratch)
        })
    }

    /// Fits the listed bags of `sample`, one row of `out` for each.
    fn fit_bags(
        &self,
        sets: &Sets<'_>,
        sample: &[Row],
        bags: impl Iterator<Item = (usize, Option<Swap>)>,
        out: &mut Members,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        self.with_fits(sets, sample, bags, scratch, |fits, scratch| {
            out.fit(&*self.learner, fits, scratch)
        })
    }

    fn all_bags(&self) -> impl ExactSizeIterator<Item = (usize, Option<Swap>)> {
        (0..self.weights.as_slice().len()).map(|bag| (bag, None))
    }

    fn touched_by(&self, swap: Swap) -> impl Iterator<Item = usize> {
        self.layout().holders[swap.position].iter().copied().dedup()
    }

    /// Refits only the bags that each swap touches, and updates the ranges.
    fn visit_swaps(
        &self,
        sets: &Sets<'_>,
        (sample, swaps): (&[Row], &[Swap]),
        buffers: &mut Buffers,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let Buffers { members, refits, touched, reranked, intervals, mean, .. } = buffers;
        let weights = self.weights.as_slice();
        let ranked = sets.wants_intervals && !self.weights.is_uniform();
        self.fit_bags(sets, sample, self.all_bags(), members, scratch)?;
        if ranked {
            let changes = swaps.iter().map(|&swap| self.touched_by(swap).count());
            reranked.start(members.rows(), weights, changes, intervals);
        }

        visit(0, self.weights.body(members.view(), ranked.then_some(intervals), mean))?;
        // Refits are never more than the bags, so they need no more of the learner's memory.
        let most = weights.len().min(REFITTED_AT_ONCE / sets.at.count());
        let mut unused = 0..0;

        for (done, &swap) in swaps.iter().enumerate() {
            touched.clear();
            touched.extend(self.touched_by(swap));
            if unused.len() < touched.len() {
                let mut count = 0;
                let together = swaps[done..].iter().take_while(|&&swap| {
                    count += self.touched_by(swap).count();
                    count <= most.max(touched.len())
                });
                let bags = together
                    .flat_map(|&swap| self.touched_by(swap).map(move |bag| (bag, Some(swap))));
                self.fit_bags(sets, sample, bags, refits, scratch)?;
                unused = 0..refits.rows().rows();
            }
            let first = unused.start;
            unused.start += touched.len();
            members.exchange(touched, (refits, first));
            if ranked {
                reranked.update(
                    members.rows(),
                    touched,
                    (refits.rows(), first),
                    weights,
                    intervals,
                );
            }
            visit(done + 1, self.weights.body(members.view(), ranked.then_some(intervals), mean))?;
            members.restore(touched, (refits, first));
        }
        Ok(())
    }

    fn proved_for(&self, total_movement: Option<f64>) -> Proved {
        let shift = total_movement.map(|movement| self.weights.as_slice()[0] * movement);
        Proved::new(shift, Some(self.weights.width())).clipped()
    }

    /// The most that the members, added up, move when one position is replaced.
    fn total_movement(&self, r: f64) -> Option<f64> {
        let Layout { positions, holders } = self.layout();
        let sensitivities: Vec<f64> = positions
            .iter()
            .map(|bag| self.learner.sensitivity(bag.len(), r))
            .collect::<Option<_>>()?;
        let movement = |bags: &Vec<usize>| {
            let repeats = bags.chunk_by(|a, b| a == b);
            repeats.map(|bag| (bag.len() as f64 * sensitivities[bag[0]]).min(2.0)).sum()
        };
        Some(holders.iter().map(movement).fold(0.0, f64::max))
    }
}

#[derive(Default)]
struct Buffers {
    members: Members,
    mixed: MixedBags,
    refits: Members,
    touched: Vec<usize>,
    reranked: Reranked,
    intervals: Ranges,
    mean: Vec<f64>,
}

impl Family for Bagging {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|buffers: &mut Buffers, scratch| {
            if let Batch::Neighbours { sample, swaps } = sets.batch
                && !swaps.is_empty()
            {
                return self.visit_swaps(sets, (sample, swaps), buffers, scratch, visit);
            }
            let Buffers { members, mixed, mean, .. } = buffers;
            if mixed.fit((&*self.learner, self.seed), &self.layout().positions, sets, scratch)? {
                return (0..sets.batch.count()).try_for_each(|index| {
                    members.set_weights(
                        self.all_bags().len(),
                        |bag| mixed.weights(bag, index),
                        sets.at,
                    );
                    visit(index, self.weights.body(members.view(), None, mean))
                });
            }
            sets.for_each(scratch, |index, sample, scratch| {
                self.with_fits(sets, sample, self.all_bags(), scratch, |fits, scratch| {
                    members.fit_compactly(&*self.learner, fits, self.largest_bag(), scratch)
                })?;
                visit(index, self.weights.body(members.view(), None, mean))
            })
        })
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let k = self.weights.as_slice().len() as f64;
        let p = self.largest_bag() as f64;
        let bags = Extent { points: p, neighbours: 0.0, mixed: 0.0, listed: k, ..extent };

        // A swap refits the bags that hold its position: their mean number, and some more.
        let mean = if extent.neighbours > 1.0 { k * p / extent.points } else { 0.0 };
        let together = (mean * extent.neighbours).min(REFITTED_AT_ONCE as f64 / extent.rows);
        let changes = [mean - 3.0 * mean.sqrt(), 1.1 * mean + 3.0 * mean.sqrt()];
        let touched = changes[1].max(together).min(k);

        let (basis, reranked) = if self.weights.is_uniform() {
            (0.0, 0.0)
        } else {
            // The ranks beside each cut are kept only for swaps.
            let points = if mean > 0.0 { extent.rows } else { 0.0 };
            (k, Reranked::numbers_held(self.weights.as_slice(), points, changes))
        };

        let is_coded = self.learner.gives_codes(self.largest_bag(), extent.rows as usize);
        let codes = if is_coded {
            k * (extent.rows / 8.0 + Coded::VALUES as f64 + p.min(256.0))
        } else {
            0.0
        };

        // Swaps need the predictions written out, and so do mixed samples at their own rows.
        let (written, decoded) = if is_coded && extent.neighbours <= 1.0 {
            (extent.mixed.min(1.0) * extent.distinct(), extent.rows - extent.distinct())
        } else {
            (extent.rows, 0.0)
        };

        let fits = self.learner.numbers_held(bags) + k * (p + written) + codes;
        let each_thread = fits
            + MixedBags::numbers_held(&*self.learner, k, extent)
            + (touched + 3.0) * extent.rows
            + reranked;
        let shared = 2.5 * k * p + 4.0 * (extent.points + k) + self.learner.numbers_shared(bags);
        Holdings { shared, each_thread, basis, decoded: k * decoded }
    }

    fn reads(&self) -> Reads {
        self.learner.reads()
    }

    fn most_members(&self, _: &Population, _: usize) -> Option<Bracket> {
        self.weights.is_uniform().then(|| Bracket::exact(1.0))
    }

    fn proved(&self, _m: usize, r: f64) -> Proved {
        let Layout { positions, holders } = self.layout();
        let p = positions.iter().map(Vec::len).all_equal_value().ok();
        self.proved_for(self.total_movement(r))
            .with("s", p.and_then(|p| self.learner.sensitivity(p, r)))
            .with("k", positions.len() as f64)
            .with("p", p.map(|p| p as f64))
            .with("bag_count", holders.iter().map(|bags| bags.len() as f64).reduce(f64::max))
    }

    fn proved_for_any_seed(&self, m: usize, r: f64) -> Proved {
        let Bags::Drawn { k, p, replace } = self.bags else { return self.proved(m, r) };
        // Some seed puts one position in every bag, and with replacement fills the bags with it.
        let repeats = if replace { p as f64 } else { 1.0 };
        let s = self.learner.sensitivity(p, r);
        self.proved_for(s.map(|s| k as f64 * (repeats * s).min(2.0)))
            .with("s", s)
            .with("k", k as f64)
            .with("p", p as f64)
    }

    fn projected(&self, m: usize, r: f64) -> Proved {
        let (k, p, replace) = match self.bags {
            Bags::Drawn { k, p, replace } => (k as f64, p, replace),
            Bags::Given(_) => return Proved::default(),
        };
        // By Bernstein's inequality, 19 seeds in 20 put no position in more bags than this.
        let mean = k * p as f64 / m as f64;
        let log = (20.0 * m as f64).ln();
        let count = mean + log / 3.0 + (log * log / 9.0 + 2.0 * mean * log).sqrt();
        let count = if replace { count.floor() } else { count.floor().min(k) };
        let s = self.learner.sensitivity(p, r);
        self.proved_for(s.map(|s| count * s.min(2.0))).with("s", s)
    }

    fn has_one_predictor(&self) -> bool {
        true
    }

    /// The plain average of the bags, and then that of the bags that lack each position. If none
    /// lacks it, it is taken out of each.
    fn leave_out(
        &self,
        request: &LeftOut<'_>,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let Layout { positions: bags, holders } = self.layout();
        let count = request.at.count();
        let k = bags.len();
        let share = 1.0 / bags.len() as f64;
        out.reset(1 + request.positions.len(), count);

        scratch.with(|members: &mut Members, scratch| {
            let sets = Sets::new(request.population, Batch::single(request.sample), request.at);
            self.fit_bags(&sets, request.sample, self.all_bags(), members, scratch)?;
            let members = members.rows();
            (0..k).for_each(|bag| add_scaled(out.row_mut(0), share, members.row(bag)));
            for (&absent, index) in request.positions.iter().zip(1..) {
                let mut lacks = vec![true; k];
                let out = out.row_mut(index);
                holders[absent].iter().for_each(|&bag| lacks[bag] = false);
                let lacking = lacks.iter().filter(|&&lacks| lacks).count();
                for (bag, held) in bags.iter().enumerate() {
                    if lacks[bag] {
                        add_scaled(out, 1.0 / lacking as f64, members.row(bag));
                    } else if lacking == 0 {
                        let learner = (&*self.learner, self.seed.wrapping_add(bag as u64));
                        let kept = held.iter().copied().filter(|&position| position != absent);
                        request.add_fit(learner, kept, share, out, scratch)?;
                    }
                }
            }
            Ok(true)
        })
    }

    fn leaves_out_cheaply(&self) -> bool {
        true
    }

    fn busiest_position(&self) -> Option<usize> {
        self.layout().holders.iter().position_max_by_key(|bags| bags.len())
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        let Self { m, cap, .. } = *self;
        Some(Box::new(Self::new(self.learner.clone(), seed, m, cap, self.bags.clone())))
    }
}
