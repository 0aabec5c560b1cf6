//! What a user says of a table, and how.

use super::cells::Cells;
use crate::spelling::Spelling;

/// What the user has said of groups, or of time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Stated<T> {
    /// Nothing, so it is looked for.
    #[default]
    Nothing,
    /// That there is none.
    None,
    /// That it is this.
    Is(T),
}

impl<T> Stated<T> {
    /// What was named, if anything.
    pub fn named(&self) -> Option<&T> {
        match self {
            Self::Is(named) => Some(named),
            _ => None,
        }
    }
}

/// What a table's structure is judged by.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The columns that models see.
    pub features: Vec<Cells>,
    /// What a model has made of them, if the table has that. Its rows may be sorted by it.
    pub predictions: Option<Cells>,
    /// The labels.
    pub target: Cells,
    /// Every column of dates, a feature or not.
    pub dates: Vec<Cells>,
    /// The group column that the user has named.
    pub group: Stated<Cells>,
    /// Failing that, the one that `find_identifier` has found.
    pub identifier: Option<Cells>,
    /// The column of times that the user has named.
    pub order: Stated<Cells>,
    /// How to write a remedy.
    pub spelling: Spelling,
}
