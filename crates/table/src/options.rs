//! What the user says about a table.

use crate::error::Result;
use crate::spelling::Spelling;
use crate::{Stated, TableError};

/// A column of the table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// Its heading, in any case. A whole number that is no heading is taken as a `Number`.
    Name(String),
    /// Its position, counted from 1.
    Number(usize),
}

/// What to do about a missing cell in a column that is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Missing {
    /// Drop the row, but ask if one column's gaps would drop over a quarter of them.
    #[default]
    Unstated,
    /// Drop the row.
    Drop,
    /// Put in the column's weighted mean. A row without its target or weight is still dropped.
    Mean,
    /// Refuse the table.
    Error,
    /// As `Mean`, but the cell stays missing in the rows that are [handed over](Handover).
    Keep,
    /// As `Keep`, with a column that marks the gaps. A missing text is a value of its own.
    Mark,
}

/// What gives the time of each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// Its place in the table.
    Rows,
    /// This column of dates or numbers.
    By(Column),
}

/// Says that the rows will be split, so that their [`Structure`](crate::Structure) is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// What the user has said of time.
    pub order: Stated<Order>,
}

/// Says that the rows go, as they were given, to a learner that prepares them itself. The notices
/// then speak only of what it will see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handover {
    /// Whether nothing else reads the population's features.
    pub is_alone: bool,
    /// Whether a real target keeps its units too.
    pub keeps_units: bool,
    /// The headings of columns that the learner gets even if they are left out.
    pub named: Vec<String>,
}

/// Says that the target may be more than two classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ManyClasses {
    /// Whether the user has said that its numbers are classes, or that they are not.
    pub stated: Option<bool>,
}

/// How numbers are scaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Standardise the columns, add a constant one and divide by the largest row norm. Map the
    /// labels onto [-1, 1].
    #[default]
    Auto,
    /// Take features and labels as they are.
    None,
}

/// How to read a table. Each field is named after its study key; `None` leaves it to the reader.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableOptions {
    /// The column of labels.
    pub target: Column,
    /// The column of row weights.
    pub weight: Option<Column>,
    /// In its place, a weight for each row of the file.
    pub weights: Option<Vec<f64>>,
    /// The column whose equal cells mark rows that a holdout keeps together.
    pub group: Stated<Column>,
    /// The class that becomes +1; all others become -1.
    pub positive: Option<String>,
    /// The features, in this order. None of them is left out.
    pub features: Option<Vec<Column>>,
    /// Columns to leave out.
    pub ignore: Vec<Column>,
    /// Features that are one-hot encoded whatever they hold.
    pub categorical: Vec<Column>,
    /// Columns about which nothing is inferred or asked.
    pub as_is: Vec<Column>,
    /// What to do about missing cells.
    pub missing: Missing,
    /// What counts as missing, in place of the usual words.
    pub missing_values: Option<Vec<String>>,
    /// How numbers are scaled.
    pub scale: Scale,
    /// The character between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<char>,
    /// The decimal mark: a point or a comma.
    pub decimal: Option<char>,
    /// Whether the table starts with a row of headings.
    pub header: Option<bool>,
    /// Whether every row below the header is data, however much it looks like headings.
    pub one_header: bool,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The encoding of a text file that has no byte-order mark.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// How the user types a setting. It and the fields below are set by a program, and by no key.
    pub spelling: Spelling,
    /// The command that the user typed, if any. A question repeats it with each answer.
    pub command: Option<String>,
    /// The file's path, for a remedy that names it.
    pub path: Option<String>,
    /// Who gets the rows as they were given.
    pub handover: Option<Handover>,
    /// What to look for, if the rows will be split.
    pub search: Option<Search>,
    /// Without it, more than two classes are refused.
    pub many_classes: Option<ManyClasses>,
    /// The name of each row, if the table is a data frame. That is handed over without encoding.
    pub row_names: Option<Vec<String>>,
}

impl TableOptions {
    /// The defaults, with this target.
    pub fn new(target: Column) -> Self {
        Self {
            target,
            weight: None,
            weights: None,
            group: Stated::Nothing,
            positive: None,
            features: None,
            ignore: Vec::new(),
            categorical: Vec::new(),
            as_is: Vec::new(),
            missing: Missing::default(),
            missing_values: None,
            scale: Scale::default(),
            separator: None,
            decimal: None,
            header: None,
            one_header: false,
            sheet: None,
            encoding: None,
            spelling: Spelling::default(),
            command: None,
            path: None,
            handover: None,
            search: None,
            many_classes: None,
            row_names: None,
        }
    }

    /// Whether the user has spelled everything out, as for a stored counterexample.
    pub(crate) fn is_verbatim(&self) -> bool {
        self.scale == Scale::None && self.features.is_some()
    }

    /// Whether missing cells are still so in the rows that are handed over.
    pub(crate) fn keeps_gaps(&self) -> bool {
        matches!(self.missing, Missing::Keep | Missing::Mark)
    }

    /// Whether no learner will see the features as they are scaled here.
    pub(crate) fn is_only_handed_over(&self) -> bool {
        self.handover.as_ref().is_some_and(|handover| handover.is_alone)
    }

    /// What a data frame calls the row on this line.
    pub(crate) fn row_name(&self, line: usize) -> Option<&str> {
        Some(self.row_names.as_ref()?.get(line.checked_sub(2)?)?)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let say = self.spelling;
        if self.missing == Missing::Keep && self.handover.is_none() {
            let cause = "only a learner of your own, from Python, can be given missing cells";
            return Err(TableError::new(
                cause,
                format!("set {}", say.either("missing", ["drop", "mean"])),
            ));
        }

        if let Some(mark) = self.separator.filter(|&mark| !can_separate(mark)) {
            let fix = format!("set {}", say.either("separator", [",", ";", "tab", "|", "space"]));
            return Err(TableError::new(format!("{mark:?} cannot separate cells"), fix));
        }

        if let Some(mark) = self.decimal.filter(|mark| !matches!(mark, '.' | ',')) {
            let fix = format!("set {}", say.either("decimal", [".", ","]));
            return Err(TableError::new(format!("{mark:?} is no decimal mark"), fix));
        }
        Ok(())
    }
}

pub(crate) fn can_separate(mark: char) -> bool {
    mark.is_ascii() && !mark.is_ascii_alphanumeric() && !"\"\r\n.+-".contains(mark)
}
