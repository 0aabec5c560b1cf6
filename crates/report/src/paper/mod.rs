//! `paper/`: figures at column width, and tables for LaTeX and Markdown.

mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_findings::Findings;
use stabilab_store::remove_file;
use stabilab_study::Error;

use self::tables::TABLES;
use crate::figure::figure_files;
use crate::markup::{check_table, table_files, write_table};
use crate::{Drawn, Figure, write_figures};

const PAPER: &str = "paper";

/// Writes `paper/` in a folder, from these figures and the results of one or more studies.
pub fn write_paper(folder: &Path, figures: &[Figure], studies: &[&Findings]) -> Result<(), Error> {
    let folder = &folder.join(PAPER);
    TABLES.iter().try_for_each(|(stem, _)| check_table(folder, stem))?;

    let narrow = figures.iter().cloned().map(Figure::for_paper).collect_vec();
    write_figures(folder, &Drawn::all(&narrow)?)?;
    for (stem, make) in TABLES {
        let table = make(studies);
        write_table(folder, stem, Some(&table).filter(|table| !table.rows.is_empty()))?;
    }
    Ok(())
}

/// The files that [`write_paper`] has left in a folder.
pub(crate) fn paper_files(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.join(PAPER);
    let tables = TABLES.iter().flat_map(|(stem, _)| table_files(&folder, stem));
    tables.chain(figure_files(&folder)).collect()
}

pub(crate) fn remove_paper(folder: &Path) -> Result<(), Error> {
    paper_files(folder).iter().try_for_each(|path| remove_file(path))?;
    // It stays if it holds files of the user's.
    let _ = fs::remove_dir(folder.join(PAPER));
    Ok(())
}
