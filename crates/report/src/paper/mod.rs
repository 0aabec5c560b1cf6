//! `paper/`: figures at column width, and tables for LaTeX and Markdown.

mod markup;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_findings::Findings;
use stabilab_store::{Output, remove_file};
use stabilab_study::Error;

use self::markup::{LATEX_MARK, MARKDOWN_MARK};
use self::tables::TABLES;
use crate::figure::figure_files;
use crate::{Drawn, Figure, write_figures};

const PAPER: &str = "paper";

/// The name and the mark of a table's two files.
fn files(table: &str) -> [(String, &'static str); 2] {
    [(format!("{table}.tex"), LATEX_MARK), (format!("{table}.md"), MARKDOWN_MARK)]
}

/// Writes `paper/` in a folder, from these figures and the results of one or more studies.
pub fn write_paper(folder: &Path, figures: &[Figure], studies: &[&Findings]) -> Result<(), Error> {
    let folder = &folder.join(PAPER);
    for (name, mark) in TABLES.iter().flat_map(|(table, _)| files(table)) {
        Output::new(&name, mark).check(folder)?;
    }

    let narrow = figures.iter().cloned().map(Figure::for_paper).collect_vec();
    write_figures(folder, &Drawn::all(&narrow)?)?;
    for (stem, make) in TABLES {
        let table = make(studies);
        for ((name, mark), text) in files(stem).into_iter().zip([table.latex(), table.markdown()]) {
            let output = Output::new(&name, mark);
            if table.rows.is_empty() {
                output.remove(folder)?
            } else {
                output.write(folder, text)?
            }
        }
    }
    Ok(())
}

/// The files that [`write_paper`] has left in a folder.
pub(crate) fn paper_files(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.join(PAPER);
    let tables = TABLES.iter().flat_map(|(table, _)| files(table));
    let tables = tables.filter_map(|(name, mark)| Output::new(&name, mark).written(&folder));
    tables.chain(figure_files(&folder)).collect()
}

pub(crate) fn remove_paper(folder: &Path) -> Result<(), Error> {
    paper_files(folder).iter().try_for_each(|path| remove_file(path))?;
    // It stays if it holds files of the user's.
    let _ = fs::remove_dir(folder.join(PAPER));
    Ok(())
}
