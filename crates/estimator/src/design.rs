//! How samples are drawn from a table, and on which rows a risk is taken. `designs/` has each.

use std::borrow::Cow;
use std::sync::Arc;

use stabilab_sampler::{Population, Row, Stream, Swap};

use crate::{Constants, Needs};

/// A value of a study's `sampling`. All of this is known without the data.
#[derive(Debug)]
pub struct Design {
    /// That value.
    pub name: &'static str,
    /// What a message calls it, such as "a holdout".
    pub noun: &'static str,
    /// How it draws and what its risk is, in a sentence for a report.
    pub words: &'static str,
    /// What a reader must know of its intervals, if anything.
    pub caution: Option<&'static str>,
    /// The rows that a risk is taken on.
    pub risk_on: RiskOn,
    /// Whether a sample is m independent draws from the population. The ledger's claims assume
    /// that, and so do an enumeration, the outlook, `falsify` and McDiarmid's limit for a mean.
    pub is_independent: bool,
    /// Its draws of m points from a population, or why there can be none.
    pub sampling: MakeSampling,
}

type MakeSampling = fn(&Population, usize) -> Result<Arc<dyn Sampling>, Refusal>;

impl PartialEq for Design {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The rows that a risk is taken on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RiskOn {
    /// All of them, the sample's included.
    Population,
    /// Those that the sample leaves out. Groups of rows are then looked for in the table, and each
    /// fit fills and scales the features by its own sample.
    RowsLeftOut,
}

/// Why a design does not go with a cell.
#[derive(Debug)]
pub struct Refusal {
    /// The key of the study that is at fault.
    pub key: &'static str,
    /// What is wrong.
    pub cause: String,
    /// What to change.
    pub fix: String,
}

impl Refusal {
    /// Of this key.
    pub fn new(key: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { key, cause: cause.into(), fix: fix.into() }
    }
}

/// The draws of one design, from the population that it was made for.
pub trait Sampling: Send + Sync {
    /// Makes `out` a sample of m points. It is a ghost sample of `other`, unless that is empty.
    fn draw(
        &self,
        population: &Population,
        m: usize,
        other: &[Row],
        stream: &mut Stream,
        out: &mut Vec<Row>,
    );

    /// Adds so many swaps among m positions. Each turns `sample` into another sample of this design.
    /// If that is empty, they are to serve for any sample.
    fn draw_swaps(
        &self,
        population: &Population,
        m: usize,
        sample: &[Row],
        count: usize,
        stream: &mut Stream,
        out: &mut Vec<Swap>,
    );

    /// What lies outside a sample, which decides the quantities that can be measured.
    fn offers(&self) -> Needs;

    /// Whether any swap of this sample can be drawn.
    fn can_swap(&self, _sample: &[Row]) -> bool {
        true
    }

    /// The weight of each row in the risk of a fit that has seen these rows.
    fn risk_weights<'a>(&self, population: &'a Population, _seen: &[Row]) -> Cow<'a, [f64]> {
        population.weights().into()
    }

    /// The rows that drop out of that risk once the fit has seen `added` too.
    fn spent_by(&self, _added: Row) -> &[Row] {
        &[]
    }

    /// Adds what it knows of the population to a cell's constants.
    fn add_constants(&self, _population: &Population, _constants: &mut Constants) {}
}
