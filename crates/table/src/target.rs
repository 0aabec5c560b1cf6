//! What a table's labels are. A file, a study and Python's `y` are all judged by this one rule.

use crate::Spelling;
use crate::roles::mostly_differ;
use crate::structure::words;

/// Whole numbers are classes under a heading that ends in one of these.
const CLASS_WORDS: [&str; 8] =
    ["class", "classes", "label", "labels", "digit", "category", "species", "type"];
/// Those may be followed by one of these, as in `class_id`.
const CODE_WORDS: [&str; 4] = ["id", "code", "no", "number"];
/// Up to this many whole numbers are more often classes than amounts.
pub(crate) const MOST_LIKELY_CLASSES: usize = 10;

/// What is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// One class against the other, or against the rest.
    TwoClasses {
        /// Its place among the target's different values, in rising order.
        positive: usize,
    },
    /// Each of three or more values is a class.
    ManyClasses,
    /// A number.
    Amount,
}

impl Target {
    /// Of so many different `values`, or `None` if there is nothing to predict. `positive` is the
    /// place of the one that the user has named.
    pub fn of(values: usize, are_amounts: bool, positive: Option<usize>) -> Option<Self> {
        match (values, positive) {
            (..2, _) => None,
            (_, Some(positive)) => Some(Self::TwoClasses { positive }),
            (2, None) => Some(Self::TwoClasses { positive: 1 }),
            (_, None) if are_amounts => Some(Self::Amount),
            (_, None) => Some(Self::ManyClasses),
        }
    }

    /// The class that the value at this place belongs to. Of two, 1 is the positive one.
    pub fn label(self, place: usize) -> Option<f64> {
        match self {
            Self::TwoClasses { positive } => Some(f64::from(place == positive)),
            Self::ManyClasses => Some(place as f64),
            Self::Amount => None,
        }
    }

    /// The name of each class, from the `name` of each of so many `values`.
    pub fn class_names(self, values: usize, name: impl Fn(usize) -> String) -> Vec<String> {
        match self {
            Self::TwoClasses { positive } if values == 2 => {
                vec![name(1 - positive), name(positive)]
            }
            Self::TwoClasses { positive } => {
                vec![format!("not {}", name(positive)), name(positive)]
            }
            Self::ManyClasses => (0..values).map(name).collect(),
            Self::Amount => Vec::new(),
        }
    }
}

/// A target of numbers, where those may as well be many classes.
#[derive(Clone, Copy, Debug)]
pub struct NumericTarget<'a> {
    /// Its heading.
    pub heading: &'a str,
    /// Its different values.
    pub values: &'a [f64],
    /// How many rows have one.
    pub rows: usize,
    /// Whether the user has said that they are classes, or that they are not.
    pub stated: Option<bool>,
}

impl NumericTarget<'_> {
    /// Whether its numbers name classes.
    pub fn has_classes(&self) -> bool {
        let may_be_classes = self.is_whole() && !mostly_differ(self.values.len(), self.rows);
        self.stated.unwrap_or(may_be_classes && self.is_headed_as_classes())
    }

    /// How to ask for the other reading, where we chose between two likely ones.
    pub fn remark(&self, spelling: Spelling) -> Option<String> {
        let count = self.values.len();
        if self.stated.is_some() || count <= 2 {
            return None;
        }

        if self.has_classes() {
            let undo = spelling.switch("classes", false);
            return Some(format!("Its heading makes it classes; if it is an amount, set {undo}."));
        }
        let undo = spelling.switch("classes", true);
        (self.is_whole() && count <= MOST_LIKELY_CLASSES)
            .then(|| format!("If its {count} whole numbers are classes, set {undo}."))
    }

    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    fn is_headed_as_classes(&self) -> bool {
        let words = words(self.heading);
        let last = words.iter().rfind(|word| !CODE_WORDS.contains(&word.as_str()));
        last.is_some_and(|word| CLASS_WORDS.contains(&word.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_makes_classes_of_a_few_whole_numbers_unless_the_user_speaks() {
        let has_classes = |heading, values: &[f64], stated| {
            NumericTarget { heading, values, rows: 100, stated }.has_classes()
        };
        let few = [1.0, 2.0, 3.0];
        let many: Vec<f64> = (0..80).map(f64::from).collect();

        for heading in ["class", "Label", "digit", "Cover_Type", "classId", "true label"] {
            assert!(has_classes(heading, &few, None), "{heading}");
            assert!(!has_classes(heading, &few, Some(false)), "{heading}");
            assert!(!has_classes(heading, &many, None), "{heading}");
            assert!(!has_classes(heading, &[0.5, 1.0, 2.0], None), "{heading}");
        }
        for heading in ["quality", "class size", "y", "id", "subclass"] {
            assert!(!has_classes(heading, &few, None), "{heading}");
            assert!(has_classes(heading, &few, Some(true)), "{heading}");
        }
    }
}
