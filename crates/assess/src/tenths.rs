//! A score's variance from the differences between tenths of the table.
//!
//! It is Nadeau and Bengio's for tenfold cross-validation, (1/9 + 1/fits)·s², where s² is the
//! variance between tenths. It serves where there are no fits on halves, as in time order, and
//! as a floor for small fits.

use std::collections::HashMap;

use itertools::{Itertools, izip};

use crate::interval::{Spread, mean, variance};

/// For each fit, how far each unseen block would move the estimate if all were like it.
#[derive(Clone, Debug)]
pub(crate) struct Tenths(pub(crate) Vec<Vec<Deviation>>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deviation {
    pub(crate) repeat: usize,
    pub(crate) block: usize,
    pub(crate) value: f64,
}

impl Tenths {
    pub(crate) fn spread(&self) -> Spread {
        let all = || self.0.iter().flatten();
        // Every repeat cuts the same table into the same number of blocks.
        let freedom = all().map(|of| of.block).unique().count() - 1;
        let of_table = variance(all().map(|of| of.value)) / freedom as f64;
        Spread::plain(of_table + self.split_variance(), freedom)
    }

    /// What other splits would change.
    pub(crate) fn split_variance(&self) -> f64 {
        let of_fit = |blocks: &Vec<Deviation>| mean(blocks.iter().map(|of| of.value));
        variance(self.0.iter().map(of_fit)) / self.0.len() as f64
    }

    /// These less another model's on the same fits.
    pub(crate) fn less(&self, other: &Self) -> Self {
        let of_fit = |(own, others): (&Vec<Deviation>, &Vec<Deviation>)| {
            izip!(own, others).map(|(a, b)| Deviation { value: a.value - b.value, ..*a }).collect()
        };
        Self(izip!(&self.0, &other.0).map(of_fit).collect())
    }

    /// Of these, from cross-validation, less the same model's from the halves.
    pub(crate) fn change_from(&self, halves: &Self) -> Spread {
        let before: HashMap<_, _> =
            halves.0.iter().flatten().map(|of| ((of.repeat, of.block), of.value)).collect();
        let paired = |of: &Deviation| {
            vec![Deviation { value: of.value - before[&(of.repeat, of.block)], ..*of }]
        };
        let mut spread = Self(self.0.iter().flatten().map(paired).collect()).spread();
        spread.variance += halves.split_variance();
        spread
    }
}
