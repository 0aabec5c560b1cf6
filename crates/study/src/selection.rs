//! Which quantities, passes and claims a cell has.

use stabilab_bounds::{Claim, STUDY_ERROR};
use stabilab_estimator::{
    Constants, Count, Design, Evidence, Layout, Mode, Pass, Quantity, Records, Scheme, Setup,
    Subject, Witness,
};

/// What one cell measures and judges.
pub struct Selection<'a> {
    /// The rows of its summary.
    pub quantities: Vec<&'static Quantity>,
    /// The layout of each pass of a trial: those of the quantities, then those of single claims.
    pub layouts: Vec<Layout>,
    /// How many belong to the quantities.
    pub main_passes: usize,
    /// The rows of its verdicts.
    pub checks: Vec<Check<'a>>,
    /// Whether quantities that are measured by default are left out, for want of a ghost sample.
    pub lacks_ghost: bool,
    /// The moments that its figures name, each as the left side of a claim whose id is its text.
    pub moments: Vec<&'a Claim>,
    /// The passes of the quantities that the learner reports, and then those of single claims.
    pub(crate) further: Vec<Pass<Setup>>,
    pub(crate) constants: Constants,
    pub(crate) row_weights: Option<Vec<f64>>,
    pub(crate) mode: Mode,
    pub(crate) design: &'static Design,
    pub(crate) count: Count,
}

impl Selection<'_> {
    /// The passes of its quantities.
    pub(crate) fn passes<S: Subject>(&self) -> Vec<Pass<S>> {
        let names: Vec<&str> = self.quantities.iter().map(|quantity| quantity.name).collect();
        S::passes(&names, &self.constants, self.mode)
    }

    /// Every pass, in a cell of hypothesis sets.
    pub fn set_passes(&self) -> Vec<Pass<Setup>> {
        [self.passes(), self.further.clone()].concat()
    }

    /// What these records, one for each layout, and these witnesses show.
    pub fn evidence(&self, tables: Vec<Records>, witnesses: Vec<Witness>) -> Evidence {
        let scheme = match self.mode {
            // The first pass of an enumeration is each sample's probability.
            Mode::Exhaustive => Scheme::Enumeration(tables[0].columns()[0].clone()),
            _ if !self.design.is_independent => Scheme::DependentPoints(self.count),
            _ => Scheme::IndependentPoints(self.count),
        };
        let quantities = self.quantities.clone();
        let constants = self.constants.clone();
        let planned = tables.first().map_or(0, |table| table.statuses().len());
        let row_weights = self.row_weights.clone();
        Evidence { quantities, scheme, planned, tables, witnesses, constants, row_weights }
    }
}

/// A claim with the numbers that it is judged at.
#[derive(Clone, Debug)]
pub struct Check<'a> {
    /// The claim.
    pub claim: &'a Claim,
    /// δ, the family's settings and the claim's parameters.
    pub settings: Constants,
    /// The index of the pass that is run for this claim.
    pub pass: Option<usize>,
}

/// The chance of error that each verdict is allowed: an equal share of the whole study's.
pub fn error_per_verdict(cells: &[Selection<'_>]) -> f64 {
    STUDY_ERROR / cells.iter().map(|cell| cell.checks.len()).sum::<usize>().max(1) as f64
}
