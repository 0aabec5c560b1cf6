//! What a study can ask for.

use serde::{Deserialize, Serialize};
use stabilab_settings::About;

/// How a quantity follows from its column of trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuantityKind {
    /// A value that each sample has. Its estimate is the mean over S.
    Sample,
    /// An expectation over S, which each trial only estimates or is one term of.
    Mean,
    /// A value of the population, which each trial gives exactly.
    Constant,
    /// The worst case over S, where each trial's value is certain to occur.
    Largest,
    /// The worst case over S of a value that each trial only estimates.
    LargestMean,
}

impl QuantityKind {
    /// Whether it is a supremum over samples, and not a mean.
    pub fn is_worst_case(self) -> bool {
        matches!(self, Self::Largest | Self::LargestMean)
    }
}

/// What must lie outside the sample for a quantity to be measured, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    /// Some rows that were left out of it.
    UnseenRows,
    /// A second sample of such rows.
    GhostSample,
    /// The whole distribution.
    Population,
}

/// What a quantity is shown beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Group {
    /// Risks and accuracies.
    Score,
    /// How far a swap moves a set, and how wide one is.
    Stability,
    /// It qualifies the others of its measurement: it comes with them, and gets no figure.
    Qualifier,
    /// The rest.
    Other,
}

/// What is kept of a variable whose mean a quantity is named after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    /// Nothing but that mean.
    MeanOnly,
    /// Also the share of its values above some steps, in columns named by this prefix and the step.
    Tail(&'static str),
}

/// Something that a study measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// Its name in study files and output.
    pub name: &'static str,
    /// What a legend calls it.
    pub symbol: &'static str,
    /// What it is, in a few words.
    pub meaning: &'static str,
    /// The same at length.
    pub about: About,
    /// The column of trials that it comes from.
    pub column: &'static str,
    /// How it comes from there.
    pub kind: QuantityKind,
    /// What it is shown beside.
    pub group: Group,
    /// What it needs outside the sample.
    pub needs: Needs,
    /// Whether a study measures it unless told otherwise.
    pub is_default: bool,
    /// A column that only an enumeration fills, and that then takes the place of its own.
    pub exact_column: Option<&'static str>,
    /// The constant that is proved to bound it, and that bound in words.
    pub bounded_by: Option<(&'static str, &'static str)>,
    /// If it is of a minimiser: the column that is 0 where that is solved.
    pub solver_slack: Option<&'static str>,
    /// Whether only a population of two classes has it.
    pub needs_two_classes: bool,
    /// Set if its name reads as a variable, so that its mean never stands for it within a moment.
    pub variable: Option<Variable>,
    /// Whether it is an information: it is never negative, and only the means of a trial's two ends
    /// bracket it. Its interval then allows for the sampling error of both.
    pub is_information: bool,
}

impl Quantity {
    /// The mean of the column of the same name.
    pub const fn mean(name: &'static str, meaning: &'static str) -> Self {
        let kind = QuantityKind::Mean;
        let group = Group::Other;
        let exact_column = None;
        let bounded_by = None;
        let solver_slack = None;

        Self {
            name,
            symbol: name,
            meaning,
            about: About::NOTHING,
            column: name,
            kind,
            group,
            needs: Needs::Population,
            is_default: true,
            exact_column,
            bounded_by,
            solver_slack,
            needs_two_classes: false,
            variable: None,
            is_information: false,
        }
    }

    /// The column of the same name, which holds each sample's own value.
    pub const fn sample(name: &'static str, meaning: &'static str) -> Self {
        Self { kind: QuantityKind::Sample, ..Self::mean(name, meaning) }
    }

    /// The worst case of the column of the same name, whose values are certain to occur.
    pub const fn largest(name: &'static str, meaning: &'static str) -> Self {
        Self { kind: QuantityKind::Largest, ..Self::mean(name, meaning) }
    }

    /// The worst case of what a column estimates.
    pub const fn largest_mean(
        name: &'static str,
        column: &'static str,
        meaning: &'static str,
    ) -> Self {
        Self { kind: QuantityKind::LargestMean, column, ..Self::mean(name, meaning) }
    }

    /// Says what it is in plain sentences, as a formula, and where that comes from.
    pub const fn explained(
        self,
        words: &'static str,
        formula: &'static str,
        source: &'static str,
    ) -> Self {
        Self { about: About { words, formula, source, assumes: "" }, ..self }
    }

    /// Sets its symbol and its group.
    pub const fn shown_as(self, symbol: &'static str, group: Group) -> Self {
        Self { symbol, group, ..self }
    }

    /// Sets what is proved to bound it.
    pub const fn below(self, bound: (&'static str, &'static str)) -> Self {
        Self { bounded_by: Some(bound), ..self }
    }

    /// Lets a holdout measure it.
    pub const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    /// Leaves it out of studies that do not name it.
    pub const fn on_request(self) -> Self {
        Self { is_default: false, ..self }
    }
}
