//! What is to be predicted, and which rows belong together.

use std::str::FromStr;

use itertools::Itertools;
use stabilab_sampler::{Groups, Row};
use stabilab_study::{Error, csv_number};
use stabilab_table::{Handover, Missing, Scale, Spelling, Structure, Table, TableOptions};

use crate::Features;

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
    /// The class whose label is 1, where the other's is 0; `None` for amounts.
    pub positive: Option<String>,
    /// The label of each row: 0 or 1, or an amount in the user's units.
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
    /// How the rows were grouped or ordered.
    pub structure_notices: Vec<String>,
    /// All that was dropped or recoded in reading it.
    pub notices: Vec<String>,
    /// How its user types a setting.
    pub spelling: Spelling,
}

impl Task {
    /// Reads a data file, and leaves all scaling and filling to each fit.
    pub fn read(
        name: &str,
        bytes: &[u8],
        mut options: TableOptions,
    ) -> Result<(Self, Features), Error> {
        if options.weight.is_some() {
            let cause = "an assessment takes each row for one draw, so it has no use for weights";
            return Err(Error::Input(format!("{cause}; put that column under --ignore")));
        }

        // The table is asked for its features as they are, since each fit prepares its own.
        let standardises = std::mem::replace(&mut options.scale, Scale::Auto) == Scale::Auto;
        if options.missing == Missing::Mean {
            options.missing = Missing::Keep;
        }
        options.handover =
            Some(Handover { is_alone: true, keeps_units: true, ..Handover::default() });
        let (Table { population, report }, given) = Table::read_with_given(bytes, &options)
            .map_err(|error| Error::Input(format!("{name}: {error}")))?;

        let is_yes_no = report.columns.iter().any(|of| of.role == "target" && of.kind == "yes/no");
        let text = |&target: &f64| match given.texts.get(target as usize) {
            Some(text) => text.clone(),
            None if is_yes_no => if target > 0.0 { "yes" } else { "no" }.to_owned(),
            None => csv_number(target),
        };
        let label_texts = given.targets.iter().map(text).collect_vec();

        // Two classes become 0 and 1, and an amount keeps its units.
        let positive = population.labels().iter().position(|&label| label > 0.0);
        let positive = positive.filter(|_| given.has_classes).map(|row| label_texts[row].clone());
        let labels = match positive {
            Some(_) => population.labels().iter().map(|&label| f64::from(label > 0.0)).collect(),
            None => given.targets,
        };

        let features = Features::new(given.features, labels.len(), standardises);
        let mut notices = report.notices;
        if features.has_gaps() {
            notices.push("Each fit fills missing cells with the means of its own rows.".to_owned());
        }

        // What was grouped is said apart, in the first lines.
        let structure = given.structure.unwrap_or_else(|| Structure::independent(labels.len()));
        notices.retain(|notice| !structure.notices.contains(notice));

        let task = Self {
            name: name.to_owned(),
            target: report.target,
            row_noun: "line",
            row_names: given.lines.iter().map(usize::to_string).collect(),
            positive,
            labels,
            label_texts,
            structure_notices: structure.notices,
            groups: structure.groups,
            timeline: structure.timeline,
            average: Average::default(),
            loose_copies: structure.loose_copies,
            notices,
            spelling: options.spelling,
        };
        Ok((task, features))
    }

    /// Whether its labels are two classes.
    pub fn has_classes(&self) -> bool {
        self.positive.is_some()
    }

    pub(crate) fn label(&self, row: Row) -> f64 {
        self.labels[row.index()]
    }

    /// Whether some rows share a group, other than by sharing a time.
    pub fn has_groups(&self) -> bool {
        self.timeline.is_none() && !self.groups.are_single()
    }

    /// What a row counts for in a score.
    pub(crate) fn weight(&self, row: Row) -> f64 {
        if self.has_groups() && self.average == Average::Groups {
            1.0 / self.groups.members(self.groups.of(row)).len() as f64
        } else {
            1.0
        }
    }

    /// The [`mean_label`](Self::mean_label) of the whole table.
    pub(crate) fn mean_of_all_labels(&self) -> f64 {
        self.mean_label(&(0..self.labels.len()).map(Row::new).collect_vec())
    }

    /// With each row counting as it does in a score.
    pub(crate) fn mean_label(&self, rows: &[Row]) -> f64 {
        let total: f64 = rows.iter().map(|&row| self.weight(row) * self.label(row)).sum();
        total / rows.iter().map(|&row| self.weight(row)).sum::<f64>()
    }

    /// The rows of the rarer class.
    pub(crate) fn minority(&self) -> usize {
        let positives = self.labels.iter().filter(|&&label| label > 0.0).count();
        positives.min(self.labels.len() - positives)
    }
}
