//! An experiment that has been run and drawn.

use itertools::Itertools;
use stabilab_bounds::{Form, Judgement};
use stabilab_findings::CsvTable;
use stabilab_report::{Drawn, claim_name};
use stabilab_store::Output;

use super::searches;
use crate::experiment::{Experiment, Outcomes, Story};

pub(super) struct Finished {
    pub(super) experiment: &'static Experiment,
    pub(super) outcomes: Outcomes,
    pub(super) story: Story,
    pub(super) figures: Vec<Drawn>,
    /// Each kind of table, joined over the studies, by its file's name.
    pub(super) tables: Vec<(Output<'static>, CsvTable)>,
}

impl Finished {
    /// The finding that stands for it in a list.
    pub(super) fn answer(&self) -> &str {
        self.story.findings.first().map_or("", String::as_str)
    }

    pub(super) fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        self.outcomes.cells().flat_map(|cell| &cell.judgements)
    }

    /// The claims to which a search found a counterexample.
    pub(super) fn falsified(&self) -> impl Iterator<Item = &str> {
        let tables = self.tables.iter().filter(|(file, _)| *file == searches::TABLE);
        tables.flat_map(|(_, table)| {
            let finds = table.rows.iter().filter(|row| table.field(row, "refuted") == "TRUE");
            finds.map(|row| table.field(row, "claim"))
        })
    }

    /// The refuted claims that are not known to be false.
    pub(super) fn surprises(&self) -> Vec<String> {
        let is_known = |row: &Judgement| {
            row.form != Form::Corrected && self.experiment.refutes.contains(&row.claim.as_str())
        };
        let refuted = self.outcomes.all.iter().flat_map(|outcome| outcome.findings.refuted());
        let in_runs = refuted.filter(|(_, row)| !is_known(row)).map(|(_, row)| claim_name(row));
        let by_search = self.falsified().filter(|claim| !self.experiment.refutes.contains(claim));
        in_runs.chain(by_search.map(str::to_owned)).unique().collect()
    }
}
