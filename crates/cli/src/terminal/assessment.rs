//! An assessment or a certification on one screen.

use stabilab_assess::{Assessment, Certification, Task};
use stabilab_report::assessment::{Answer, answers, certification, headline, opening};

use super::{BOLD, Grid, printable, wrapped};

pub(crate) fn render(assessment: &Assessment) -> String {
    screen(&assessment.task, &opening(assessment), &answers(assessment), &assessment.cautions)
}

pub(crate) fn render_certification(of: &Certification) -> String {
    screen(&of.task, &certification::opening(of), &[certification::answer(of)], &of.cautions)
}

fn screen(task: &Task, opening: &str, answers: &[Answer], cautions: &[String]) -> String {
    let mut text = format!("{BOLD}{}{BOLD:#}\n", printable(&headline(task)));
    text += &wrapped(opening, "", "");
    for answer in answers {
        text += &format!("\n{BOLD}{}{BOLD:#}\n", answer.question);
        text += &wrapped(&answer.lead, "   ", "   ");
        for table in &answer.tables {
            let mut grid = Grid::default();
            // The empty first column indents the table.
            for row in table {
                grid.row([" "].into_iter().chain(row.iter().map(String::as_str)));
            }
            text += &grid.to_string();
        }
        text.extend(answer.findings.iter().map(|finding| wrapped(finding, "   ", "     ")));
    }

    text.extend(cautions.first().map(|_| "\n"));
    text.extend(cautions.iter().map(|caution| wrapped(caution, "Caution: ", "  ")));
    text
}

/// The screen of an assessment, without styles.
pub fn plain_assessment(assessment: &Assessment) -> String {
    anstream::adapter::strip_str(&render(assessment)).to_string()
}

/// The same of a certification.
pub fn plain_certification(certification: &Certification) -> String {
    anstream::adapter::strip_str(&render_certification(certification)).to_string()
}
