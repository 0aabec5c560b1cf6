//! The form of an answer, for the terminal and the page alike.

/// Rows of cells. The first is the header.
pub type Rows = Vec<Vec<String>>;

/// One question and its answer.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The question, with any number.
    pub question: &'static str,
    /// What must be known to read the rest.
    pub lead: String,
    /// Tables that fit a screen, if any.
    pub tables: Vec<Rows>,
    /// The sentences that follow them.
    pub findings: Vec<String>,
    /// The page's tables, where those have more.
    pub(super) full_tables: Vec<Rows>,
    /// Whether those say all that the findings do.
    pub(super) is_all_in_table: bool,
    pub(super) method: String,
}

/// A table of these rows, or none if there are none.
pub(super) fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Vec<Rows> {
    let header = header.iter().map(|&title| title.to_owned()).collect();
    let all: Rows = [header].into_iter().chain(rows).collect();
    if all.len() > 1 { vec![all] } else { Vec::new() }
}
