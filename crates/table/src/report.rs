//! How a table was understood.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What was read from a table, and all that was changed.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableReport {
    /// Such as "semicolon-separated text, UTF-8, with a header".
    pub format: String,
    /// The number of rows kept.
    pub rows: usize,
    /// The number of rows dropped for a missing cell or a weight of 0.
    pub dropped: usize,
    /// The source columns used as features.
    pub features: Vec<String>,
    /// Whether every label is ±1.
    pub labels: LabelKind,
    /// How many different whole numbers were taken as a real label, if the target has no others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_labels: Option<usize>,
    /// How the target became labels, unless it was taken as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_units: Option<LabelUnits>,
    /// The name of the target column.
    pub target: String,
    /// A name for each column of the population.
    pub encoded: Vec<String>,
    /// Every source column, in the file's order.
    pub columns: Vec<ColumnReport>,
    /// One sentence for each thing dropped, left out or recoded.
    pub notices: Vec<String>,
    /// The settings that together turn off all that was inferred about it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undo: Vec<String>,
    /// Where it looked misread to the earlier release that stored this report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

/// A stored sign that a table did not mean what was read.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Warning {
    /// What was seen, and when that is a fault.
    pub sign: String,
    /// The line of `[data]` that then mends it, if one does.
    pub remedy: Option<String>,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.remedy {
            Some(remedy) => write!(formatter, "{}, set {remedy}", self.sign),
            None => write!(formatter, "{}, correct the file.", self.sign),
        }
    }
}

/// What became of one source column.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct ColumnReport {
    /// Its heading, or else "column N".
    pub name: String,
    /// "number", "text", "yes/no", "date" or "empty".
    pub kind: String,
    /// "target", "weight", "group", "feature" or "left out".
    pub role: String,
    /// The number of missing cells, dropped rows included.
    pub missing: usize,
    /// Why it was left out or how it was encoded; empty if there is nothing to say.
    pub note: String,
}

/// How a target became labels.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum LabelUnits {
    /// By the line that takes these two numbers to −1 and +1.
    Line([f64; 2]),
    /// One class became +1, and no line does that.
    Classes,
}

/// The kind of label.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum LabelKind {
    /// Every label is ±1.
    Binary,
    /// Labels lie anywhere in [-1, 1].
    Real,
}

impl fmt::Display for LabelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Binary => "binary",
            Self::Real => "real",
        })
    }
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from the file, made short and safe for a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let start: String = text.chars().take(LONGEST).map(printable).collect();
    format!("\"{start}{}\"", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first few names, quoted.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 12;
    let shown: Vec<String> = names.iter().take(MOST).map(|name| quoted(name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
