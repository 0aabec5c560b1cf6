//! What is to be predicted, and which rows belong together.

use std::str::FromStr;

use itertools::Itertools;
use stabilab_sampler::{Groups, Row};
use stabilab_study::Error;
use stabilab_table::{Reading, Spelling, Structure};

/// What counts alike in a mean, where groups differ in size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Average {
    /// Each group, as in a certificate.
    #[default]
    Groups,
    /// Each row.
    Rows,
}

impl FromStr for Average {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        match word {
            "groups" => Ok(Self::Groups),
            "rows" => Ok(Self::Rows),
            _ => Err(Error::Input(format!("`average` is `{word}`; choose groups or rows"))),
        }
    }
}

/// All of a table but its features, which only the models see.
#[derive(Clone, Debug)]
pub struct Task {
    /// What the table is called.
    pub name: String,
    /// What its target is called.
    pub target: String,
    /// The name of each class, or none for amounts. Of two, the second is the positive one.
    pub classes: Vec<String>,
    /// The label of each row: the place of its class, or an amount in the user's units.
    pub labels: Vec<f64>,
    /// Each label as the user wrote it.
    pub label_texts: Vec<String>,
    /// The word for what names a row, such as "line".
    pub row_noun: &'static str,
    /// The name of each row.
    pub row_names: Vec<String>,
    /// The rows that stay on one side of a split.
    pub groups: Groups,
    /// If the rows are in time order, each group is one time, and these are all from the earliest.
    pub timeline: Option<Vec<usize>>,
    /// What counts alike in a score.
    pub average: Average,
    /// How many rows are copies that the user keeps apart.
    pub loose_copies: usize,
    /// The probability from which a row counts as positive, in place of each model's own rule.
    pub threshold: Option<f64>,
    /// How the target was read, and how the rows were grouped or ordered, with the ways to undo that.
    pub leading_notices: Vec<String>,
    /// All that was dropped or recoded in reading it.
    pub notices: Vec<String>,
    /// How its user types a setting.
    pub spelling: Spelling,
}

impl Task {
    /// Of a table whose rows are called "row 0" and so on, and of which nothing else is to be said.
    pub fn new(name: &str, target: &str, reading: Reading, structure: Structure) -> Self {
        Self {
            name: name.to_owned(),
            target: target.to_owned(),
            row_noun: "row",
            row_names: (0..reading.labels.len()).map(|row| row.to_string()).collect(),
            classes: reading.classes,
            labels: reading.labels,
            label_texts: reading.texts,
            groups: structure.groups,
            timeline: structure.timeline,
            average: Average::default(),
            loose_copies: structure.loose_copies,
            threshold: None,
            leading_notices: reading.remark.into_iter().chain(structure.notices).collect(),
            notices: Vec::new(),
            spelling: Spelling::default(),
        }
    }

    /// The same with this threshold, if there is one.
    pub fn with_threshold(self, threshold: Option<f64>) -> Result<Self, Error> {
        let key = self.spelling.key("threshold");
        match threshold {
            Some(value) if !(value > 0.0 && value < 1.0) => Err(Error::Input(format!(
                "{key} is {value}; give a probability between 0 and 1, such as 0.05"
            ))),
            Some(_) if self.positive().is_none() => Err(Error::Input(format!(
                "{key} needs two classes; remove it, or take one class against the rest with {}",
                self.spelling.key("positive")
            ))),
            _ => Ok(Self { threshold, ..self }),
        }
    }

    /// Whether its labels are classes.
    pub fn has_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    /// Whether they are more than two.
    pub fn has_many_classes(&self) -> bool {
        self.classes.len() > 2
    }

    /// The class whose label is 1, if there are two.
    pub fn positive(&self) -> Option<&str> {
        match &self.classes[..] {
            [_, positive] => Some(positive),
            _ => None,
        }
    }

    /// How many probabilities a model gives for a row: of two classes, only the positive one's.
    pub(crate) fn chances_of_row(&self) -> usize {
        if self.has_many_classes() { self.classes.len() } else { 1 }
    }

    /// The class of a row with these probabilities.
    #[inline]
    pub(crate) fn decide(&self, chances: &[f64]) -> f64 {
        match (chances, self.threshold) {
            ([chance], Some(threshold)) => f64::from(*chance >= threshold),
            _ => likeliest(chances),
        }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row> + Clone + use<> {
        (0..self.labels.len()).map(Row::new)
    }

    #[inline]
    pub(crate) fn label(&self, row: Row) -> f64 {
        self.labels[row.index()]
    }

    /// Whether some rows share a group, other than by sharing a time.
    #[inline]
    pub fn has_groups(&self) -> bool {
        self.timeline.is_none() && !self.groups.are_single()
    }

    /// What a row counts for in a score.
    #[inline]
    pub(crate) fn weight(&self, row: Row) -> f64 {
        if self.has_groups() && self.average == Average::Groups {
            1.0 / self.groups.members(self.groups.of(row)).len() as f64
        } else {
            1.0
        }
    }

    /// What each row counts for in a score about its own class, in which the groups that have that
    /// class count alike.
    pub(crate) fn weights_within_class(&self) -> Vec<f64> {
        let mut weights = vec![1.0; self.labels.len()];
        if self.has_groups() && self.average == Average::Groups {
            let cell = |row: Row| (self.groups.of(row), self.label(row) as usize);
            let sizes = self.rows().counts_by(cell);
            self.rows().for_each(|row| weights[row.index()] /= sizes[&cell(row)] as f64);
        }
        weights
    }

    /// With each row counting as it does in a score.
    pub(crate) fn mean_label(&self, rows: &[Row]) -> f64 {
        let add = |(total, all), &row: &Row| {
            let weight = self.weight(row);
            (total + weight * self.label(row), all + weight)
        };
        let (total, all) = rows.iter().fold((0.0, 0.0), add);
        total / all
    }

    /// The same in the form of a prediction: for many classes, the share of each.
    pub(crate) fn mean_prediction(&self, rows: &[Row]) -> Vec<f64> {
        if !self.has_many_classes() {
            return vec![self.mean_label(rows)];
        }
        let mut totals = vec![0.0; self.classes.len()];
        rows.iter().for_each(|&row| totals[self.label(row) as usize] += self.weight(row));
        let all: f64 = totals.iter().sum();
        totals.into_iter().map(|total| total / all).collect()
    }

    /// How many rows each class has.
    pub fn rows_of_classes(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.labels.iter().for_each(|&label| counts[label as usize] += 1);
        counts
    }

    /// How many groups have a row of each class.
    pub(crate) fn groups_of_classes(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        let mut latest = vec![usize::MAX; self.classes.len()];
        for group in 0..self.groups.count() {
            for class in self.groups.members(group).iter().map(|&row| self.label(row) as usize) {
                counts[class] += usize::from(latest[class] != group);
                latest[class] = group;
            }
        }
        counts
    }
}

/// The likeliest class. Of equal ones, the first wins.
#[inline]
pub(crate) fn likeliest(chances: &[f64]) -> f64 {
    match chances {
        [chance] => f64::from(*chance > 0.5),
        _ => chances.iter().position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0) as f64,
    }
}
