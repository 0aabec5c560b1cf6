//! A score's variance from the loss of each group, and from how unstable the fits are.
//!
//! The variance between groups alone misses that another table would give other fits. The fits on
//! halves measure that. `docs/assess.md` has the formula, and its measured coverage.

use std::sync::Arc;

use itertools::{Itertools, izip};

use crate::interval::{Spread, covariance, mean, variance};

/// Student's factor gets no fewer degrees of freedom than this.
const LEAST_FREEDOM: f64 = 3.0;

/// What each group, left out, adds to a score. All is centred, and in the score's own units.
#[derive(Clone, Debug)]
pub(crate) struct Losses {
    /// Each group's mean over the fits that left it out, or NaN if none did.
    pub(crate) means: Vec<f64>,
    pub(crate) halvings: Arc<Vec<Halving>>,
    /// What the losses of the halvings are to be multiplied by, to stand for these fits.
    pub(crate) scale: f64,
    /// Whether they have a longer tail than normal errors give.
    pub(crate) has_long_tail: bool,
    /// How far the errors' skewness exceeds what chance gives.
    pub(crate) lean: f64,
}

/// Two fits, each on the groups that the other leaves out.
#[derive(Clone, Debug)]
pub(crate) struct Halving {
    /// Each group's loss under the fit that left it out.
    pub(crate) losses: Vec<f64>,
    /// Whether that is the first fit.
    pub(crate) is_first: Vec<bool>,
}

impl Losses {
    /// `of_splits` is what other splits of this table would change.
    pub(crate) fn spread(&self, of_splits: Spread) -> Spread {
        let instability = self.instability();
        let known = self.means.iter().copied().filter(|loss| !loss.is_nan()).collect_vec();
        let count = known.len() as f64;
        let centre = mean(known.iter().copied());
        let between = variance(known.iter().copied());
        if between == 0.0 {
            let variance = instability + of_splits.variance;
            return Spread::plain(variance, known.len() - 1);
        }
        let moment =
            |power| mean(known.iter().map(|loss| ((loss - centre) / between.sqrt()).powi(power)));
        let kurtosis = moment(4);
        let freedom = (2.0 * count / (kurtosis - 1.0).max(2.0)).max(LEAST_FREEDOM);

        let of_table = between / count + instability;
        let whole = of_table + of_splits.variance;
        // Satterthwaite's degrees of freedom for a sum.
        let doubt = (of_table / whole).powi(2) / freedom
            + (of_splits.variance / whole).powi(2) / of_splits.freedom as f64;
        Spread {
            variance: whole,
            freedom: (1.0 / doubt).round() as usize,
            skewness: moment(3) / count.sqrt() * (between / count / whole).powf(1.5),
            carriers: count / kurtosis,
            has_long_tail: self.has_long_tail,
            lean: self.lean,
        }
    }

    /// The variance that is due to the fits' own changing from table to table.
    fn instability(&self) -> f64 {
        let groups = 0..self.means.len();
        let over_halvings =
            |group: usize| self.halvings.iter().map(move |of| self.scale * of.losses[group]);
        let usual = groups.clone().map(|group| mean(over_halvings(group))).collect_vec();
        let of_groups = mean(groups.clone().map(|group| variance(over_halvings(group))));
        let unshared = of_groups / groups.len() as f64;

        // How much worse than usual each fit does, and how hard the groups are that it was given.
        let mut excesses = Vec::new();
        let mut hardnesses = Vec::new();
        for (halving, side) in self.halvings.iter().cartesian_product([true, false]) {
            let unseen = groups.clone().filter(|&group| halving.is_first[group] == side);
            let fitted = groups.clone().filter(|&group| halving.is_first[group] != side);
            excesses
                .push(mean(unseen.map(|group| self.scale * halving.losses[group] - usual[group])));
            hardnesses
                .push(mean(fitted.map(|group| self.means[group]).filter(|loss| !loss.is_nan())));
        }
        let shared = covariance(&excesses, &excesses) + 2.0 * covariance(&excesses, &hardnesses);
        (unshared.max(shared - unshared) + unshared) / 2.0
    }

    /// These less another model's on the same fits.
    pub(crate) fn less(&self, other: &Self) -> Self {
        let halving = |(own, others): (&Halving, &Halving)| Halving {
            losses: izip!(&own.losses, &others.losses)
                .map(|(a, b)| self.scale * a - other.scale * b)
                .collect(),
            is_first: own.is_first.clone(),
        };

        let halvings = izip!(&*self.halvings, &*other.halvings).map(halving).collect();
        Self {
            means: differences(&self.means, &other.means),
            halvings: Arc::new(halvings),
            scale: 1.0,
            has_long_tail: self.has_long_tail || other.has_long_tail,
            lean: self.lean.max(other.lean),
        }
    }

    /// These less the same model's from the halves.
    pub(crate) fn change_from(&self, halves: &Self) -> Self {
        Self { means: differences(&self.means, &halves.means), ..halves.clone() }
    }
}

fn differences(own: &[f64], other: &[f64]) -> Vec<f64> {
    izip!(own, other).map(|(own, other)| own - other).collect()
}
