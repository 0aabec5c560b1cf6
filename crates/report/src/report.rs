//! Gathers what a study's report needs, and writes its files.

use std::collections::BTreeMap;
use std::path::Path;

use stabilab_estimator::Evidence;
use stabilab_study::{CellFindings, Error, Findings, Study, write_atomically};

use crate::charts::{self, MOST_LINES};
use crate::figure::remove_figures;
use crate::slack::{self, Step};
use crate::table::remove;
use crate::tail::Tail;
use crate::{Drawn, page, rates, write_figures};

const FIGURES: &str = "figures";
const PAGE: &str = "report.html";
const RATES: &str = "rates.csv";
const SLACK: &str = "slack.csv";

/// The report of one study.
#[derive(Default)]
pub struct Report {
    /// By line and m.
    tails: BTreeMap<(usize, usize), Tail>,
}

impl Report {
    /// Keeps the little that the report needs of a cell's trials.
    pub fn add(&mut self, cell: &CellFindings, evidence: &Evidence) {
        let (line, m) = (cell.plan.line, cell.plan.m);
        let delta = cell.plan.settings.get("delta");
        let tail = delta.and_then(|delta| Tail::of(evidence, m, delta, line < MOST_LINES));
        self.tails.extend(tail.map(|tail| ((line, m), tail)));
    }

    /// Writes the rates, the slack, the figures and the page into a run folder.
    pub fn write(&self, folder: &Path, study: &Study, findings: &Findings) -> Result<(), Error> {
        let run = Run { study, findings, report: self };
        rates::table(findings).write(&folder.join(RATES))?;
        match slack::table(&run) {
            Some(table) => table.write(&folder.join(SLACK))?,
            None => remove(&folder.join(SLACK))?,
        }
        let figures = Drawn::all(&charts::all(&run))?;
        write_figures(&folder.join(FIGURES), &figures)?;
        write_atomically(&folder.join(PAGE), page::of_study(&run, &figures))
    }

    /// Deletes what [`write`](Self::write) wrote.
    pub fn remove(folder: &Path) -> Result<(), Error> {
        [PAGE, RATES, SLACK].iter().try_for_each(|name| remove(&folder.join(name)))?;
        remove_figures(&folder.join(FIGURES))
    }
}

/// All that a report is made from.
pub(crate) struct Run<'a> {
    pub(crate) study: &'a Study,
    pub(crate) findings: &'a Findings,
    report: &'a Report,
}

impl Run<'_> {
    pub(crate) fn tail(&self, cell: &CellFindings) -> Option<&Tail> {
        self.report.tails.get(&(cell.plan.line, cell.plan.m))
    }

    pub(crate) fn steps(&self, cell: &CellFindings) -> Option<Vec<Step>> {
        slack::steps(cell, self.tail(cell)?.quantile)
    }
}
