//! The folder of an assessment: its tables, figures and page.

mod answer;
mod answers;
mod bounds;
pub mod certification;
mod charts;
mod folder;
mod guarantees;
mod numbers;
mod quality;
mod rows;
mod subject;

use std::path::PathBuf;

use rayon::prelude::*;
use stabilab_assess::{Assessment, TABLES};
use stabilab_store::Output;
use stabilab_study::Error;

pub use self::answer::Answer;
pub use self::answers::{answers, opening};
pub use self::folder::{Folder, Subject};
pub use self::subject::headline;
use crate::report::FIGURES;
use crate::{Drawn, Field, Page, write_figures};

/// Writes every file. Returns where an earlier assessment has been put, unless it was replaced.
pub fn write(folder: &Folder, assessment: &Assessment) -> Result<Option<PathBuf>, Error> {
    let drawn = charts::figures(assessment).map(|figures| Drawn::all(&figures));
    let drawn = drawn.into_iter().collect::<Result<Vec<_>, _>>()?;
    let aside = folder.clear()?;
    let path = &folder.path;
    write_figures(&path.join(FIGURES), &drawn.concat())?;
    TABLES.par_iter().try_for_each(|(output, content)| {
        output.write(path, content(assessment).map_err(Error::writing(path))?)
    })?;
    Output::PAGE.write(path, page(assessment, &drawn))?;
    folder.seal()?;
    Ok(aside)
}

fn page(assessment: &Assessment, figures: &[Vec<Drawn>]) -> String {
    let mut page = Page::new(&format!("Models on {}", assessment.task.name));
    page.paragraph(opening(assessment));
    assessment
        .cautions
        .iter()
        .for_each(|caution| page.paragraph(Field::bold("Caution: ").then(caution)));

    for (answer, figures) in answers(assessment).into_iter().zip(figures) {
        page.heading(answer.question);
        page.paragraph(&answer.lead);
        let tables =
            if answer.full_tables.is_empty() { &answer.tables } else { &answer.full_tables };
        for (header, rows) in tables.iter().filter_map(|table| table.split_first()) {
            page.table(header, rows.iter().map(|row| row.iter().map(Field::from).collect()));
        }
        page.list(answer.findings.iter().filter(|_| !answer.is_all_in_table));
        page.figures(figures);
        if !answer.method.is_empty() {
            page.paragraph(Field::from("").above(&answer.method));
        }
    }

    page.heading("Data and files");
    page.list(&assessment.task.notices);
    let link = |line: Field, (output, _): &(Output<'_>, _)| {
        line.then(" ").then(Field::link(output.name, output.name))
    };
    page.paragraph(TABLES.iter().fold(
        format!("The splits have the seed {}. Every number is in", assessment.seed).into(),
        link,
    ));
    page.finish()
}
