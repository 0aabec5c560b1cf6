//! What can be asked of comparisons, and of the moments within a formula.

use std::fmt;

use crate::{Comparison, Formula, Moment, Relation};

impl Moment {
    /// The formulas within its brackets.
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Mean(of) | Self::Variance(of) => vec![of],
            Self::Probability(event) => vec![&event.left, &event.right],
        }
    }
}

impl Comparison {
    /// Whether it is met, up to rounding, if `side` gives the value of each side.
    pub fn is_met(&self, side: impl Fn(&Formula) -> Option<f64>) -> Option<bool> {
        let left = side(&self.left)?;
        let right = side(&self.right)?;
        let is_tie = (left - right).abs() <= 1e-9 * right.abs();
        Some(match self.relation {
            Relation::AtMost => is_tie || left < right,
            Relation::Below => !is_tie && left < right,
            Relation::Equal => is_tie,
        })
    }

    /// The sides and the sign between them, as they were written. Of the sign there is a plain
    /// spelling, and one for typesetting.
    pub fn as_written(&self) -> (&Formula, [&'static str; 2], &Formula) {
        let Self { left, right, .. } = self;
        match (self.relation, self.is_reversed) {
            (Relation::Equal, _) => (left, ["==", "="], right),
            (Relation::AtMost, false) => (left, ["<=", "≤"], right),
            (Relation::AtMost, true) => (right, [">=", "≥"], left),
            (Relation::Below, false) => (left, ["<", "&lt;"], right),
            (Relation::Below, true) => (right, [">", "&gt;"], left),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, [sign, _], second) = self.as_written();
        write!(formatter, "{first} {sign} {second}")
    }
}

impl Formula {
    /// The moment that one of its names stands for.
    pub fn moment(&self, name: &str) -> Option<&Moment> {
        self.moments.iter().find(|(known, _)| known == name).map(|(_, moment)| moment)
    }

    /// Its moments at any depth, each after those within it.
    pub fn all_moments(&self) -> Vec<(&str, &Moment)> {
        let mut all = Vec::new();
        for (name, moment) in &self.moments {
            all.extend(moment.formulas().into_iter().flat_map(Self::all_moments));
            all.push((name.as_str(), moment));
        }
        all
    }

    /// The names at any depth that are no moments. One may come several times.
    pub fn plain_names(&self) -> Vec<&str> {
        let within = |name| match self.moment(name) {
            Some(moment) => moment.formulas().into_iter().flat_map(Self::plain_names).collect(),
            None => vec![name],
        };
        self.names.iter().map(String::as_str).flat_map(within).collect()
    }
}
