//! The best cut of a node, from running sums of its labels in each feature's order.

use stabilab_linalg::{greater, vectorised};

use super::grow::{Labels, Open};

/// A way to divide a node's points in order, whatever the feature.
#[derive(Clone, Copy, Default)]
struct Cut {
    /// The sum of labels on the left that would gain nothing.
    neutral_sum: f64,
    /// The merit of each unit that the sum differs from that.
    weight: f64,
}

/// A cut that was the best, or tied with the best, when it was met.
#[derive(Clone, Copy)]
struct Contender {
    merit: f64,
    feature: usize,
    left_size: usize,
}

/// A node's points, as one feature orders them.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub feature: usize,
    /// Their positions in the sample, at which the other two are read.
    pub order: &'a [u32],
    pub values: &'a [f64],
    pub labels: &'a [i64],
}

#[derive(Default)]
pub(super) struct Scan {
    cuts: Vec<Cut>,
    contenders: Vec<Contender>,
    tolerance: f64,
    least_tied: f64,
}

impl Scan {
    pub fn begin(&mut self, node: Open, labels: &Labels) {
        find_cuts(node, &mut self.cuts);
        self.contenders.clear();
        self.tolerance = node.tolerance() * labels.largest;
        self.least_tied = -self.tolerance;
    }

    /// Tries every cut of one feature.
    pub fn add(&mut self, Column { feature, order, values, labels }: Column<'_>) {
        let mut least_tied = self.least_tied;
        let mut left_sum = 0;

        for (index, (&position, cut)) in order.iter().zip(&self.cuts).enumerate() {
            left_sum += labels[position as usize];
            let merit = (left_sum as f64 - cut.neutral_sum).abs() * cut.weight;

            // Few cuts come near the best, so this branch is well predicted.
            if merit >= least_tied && values[position as usize] != values[order[index + 1] as usize]
            {
                self.contenders.push(Contender { merit, feature, left_size: index + 1 });
                least_tied = greater(least_tied, merit - self.tolerance);
            }
        }
        self.least_tied = least_tied;
    }

    /// Whether a cut of this merit would at least tie with the best so far.
    pub fn would_contend(&self, merit: f64) -> bool {
        merit >= self.least_tied
    }

    /// The feature of the best cut, and the number of points on its left.
    pub fn best(&self) -> Option<(usize, usize)> {
        let tied = self.contenders.iter().filter(|of| self.would_contend(of.merit));
        tied.map(|of| (of.feature, of.left_size)).min()
    }
}

fn find_cuts(node: Open, cuts: &mut Vec<Cut>) {
    let size = node.size as f64;
    let mean = node.label_sum as f64 / size;
    cuts.resize(node.size - 1, Cut::default());

    vectorised(
        #[inline(always)]
        || {
            for (cut, left) in cuts.iter_mut().zip(1..node.size as i32) {
                let left = f64::from(left);
                let weight = (size / (left * (size - left))).sqrt();
                *cut = Cut { neutral_sum: left * mean, weight };
            }
        },
    );
}
