//! The form of an answer, for the terminal and the page alike.

/// One question and its answer. A table's first row is its header.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The question, with its number.
    pub question: &'static str,
    /// What must be known to read the rest.
    pub lead: String,
    /// A table that fits a screen, if any.
    pub table: Vec<Vec<String>>,
    /// The sentences that follow it.
    pub findings: Vec<String>,
    /// The page's table, where that has more.
    pub(super) full_table: Vec<Vec<String>>,
    /// Whether that table says all that the findings do.
    pub(super) is_all_in_table: bool,
    pub(super) method: String,
}
