//! An assessment on one screen.

use stabilab_assess::Assessment;
use stabilab_report::assessment::{answers, opening};

use super::{BOLD, Grid, printable, wrapped};

pub(crate) fn render(assessment: &Assessment) -> String {
    let mut text = format!("{BOLD}{}{BOLD:#}\n", printable(&assessment.task.name));
    text += &wrapped(&opening(assessment), "", "");
    for answer in answers(assessment) {
        text += &format!(
            "\n{BOLD}{}{BOLD:#}\n{}",
            answer.question,
            wrapped(&answer.lead, "   ", "   ")
        );
        let mut grid = Grid::default();
        // The empty first column indents the table.
        answer
            .table
            .iter()
            .for_each(|row| grid.row([" "].into_iter().chain(row.iter().map(String::as_str))));
        text += &grid.to_string();
        text.extend(answer.findings.iter().map(|finding| wrapped(finding, "   ", "     ")));
    }

    text.extend(assessment.cautions.first().map(|_| "\n"));
    text.extend(assessment.cautions.iter().map(|caution| wrapped(caution, "Caution: ", "  ")));
    text
}

/// The screen of an assessment, without styles.
pub fn plain_assessment(assessment: &Assessment) -> String {
    anstream::adapter::strip_str(&render(assessment)).to_string()
}
