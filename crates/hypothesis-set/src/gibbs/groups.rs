//! Many posteriors at once, in groups. Each group has a lane to itself.

use stabilab_linalg::{Matrix, add_scaled_columns, subtract_from_rows, sum};
use stabilab_sampler::Row;

use super::block::{Block, Tally, Weighed};
use super::class::SIDE_BY_SIDE;
use super::posterior::Gibbs;

/// What a bracket needs of some groups of posteriors, which are all of one size.
#[derive(Default)]
pub struct Groups {
    /// The mean posterior of each group, in a column.
    pub means: Matrix,
    /// The mean entropy of all the posteriors.
    pub entropy: f64,
    /// How many those are.
    posteriors: f64,
    /// The mean of Σ_h Q(h)·total(h) over them.
    own_total: f64,
    /// The counts of all their samples, still apart by lane.
    pooled: Matrix,
    /// The totals on two complementary samples together.
    of_whole: Vec<f64>,
    block: Block,
}

impl Groups {
    /// Fits `count` groups of `size` samples, which `draw` gives in turn. There are
    /// [`SIDE_BY_SIDE`] groups at most.
    pub fn fit(
        &mut self,
        gibbs: &Gibbs,
        [count, size]: [usize; 2],
        mut draw: impl FnMut(&mut Tally<'_>),
    ) {
        self.begin(gibbs, [count, size]);
        self.pooled.reset(gibbs.class.rows(), SIDE_BY_SIDE);

        for _ in 0..size {
            self.block.draw(gibbs, count, |_, tally| draw(tally));
            add_scaled_columns(&mut self.pooled, [1.0; SIDE_BY_SIDE], &self.block.counts);
            self.block.score(gibbs);
            self.add_block(gibbs, size);
        }
    }

    /// The same, where each sample is half of `whole`, and brings the other half into its group.
    pub fn fit_with_complements(
        &mut self,
        gibbs: &Gibbs,
        [count, size]: [usize; 2],
        whole: &[Row],
        mut draw: impl FnMut(&mut Tally<'_>),
    ) {
        self.begin(gibbs, [count, 2 * size]);
        gibbs.class.totals(whole, &mut self.of_whole);

        for _ in 0..size {
            self.block.draw(gibbs, count, |_, tally| draw(tally));
            self.block.score(gibbs);
            self.add_block(gibbs, 2 * size);

            subtract_from_rows(&self.of_whole, &mut self.block.totals);
            self.add_block(gibbs, 2 * size);
        }
    }

    fn begin(&mut self, gibbs: &Gibbs, [count, size]: [usize; 2]) {
        self.means.reset(gibbs.class.size(), count);
        self.posteriors = (count * size) as f64;
        self.entropy = 0.0;
        self.own_total = 0.0;
    }

    /// Adds the block's posteriors to groups of this size.
    fn add_block(&mut self, gibbs: &Gibbs, size: usize) {
        let Weighed { least, mass, excess } = self.block.weigh(gibbs);
        let shares = mass.map(|mass| 1.0 / (mass * size as f64));
        add_scaled_columns(&mut self.means, shares, &self.block.weights);

        // The entropy of exp(−η·excess)/mass is ln(mass) plus η times the mean excess.
        for group in 0..self.means.columns() {
            let mean_excess = excess[group] / mass[group];
            self.own_total += (least[group] + mean_excess) / self.posteriors;
            self.entropy += (mass[group].ln() + gibbs.finite_eta() * mean_excess) / self.posteriors;
        }
    }

    /// After [`Self::fit`] of independent samples: the mean of KL(Q‖Q′) over the ordered pairs of different ones.
    ///
    /// The normalising masses cancel over both orders. What is left is η times the total that a
    /// posterior has on the other sample, less that on its own.
    pub fn mean_divergence(&mut self, gibbs: &Gibbs) -> f64 {
        self.block.counts.copy_from(&self.pooled);
        self.block.score(gibbs);

        let Self { means, block, posteriors, .. } = &*self;
        let term = |member: usize| sum(means.row(member)) * sum(block.totals.row(member));
        let on_any =
            (0..means.rows()).map(term).sum::<f64>() / (means.columns() as f64 * posteriors);

        let difference = (on_any - self.own_total) * posteriors / (posteriors - 1.0);
        if difference > gibbs.tie { gibbs.eta() * difference } else { 0.0 }
    }
}
