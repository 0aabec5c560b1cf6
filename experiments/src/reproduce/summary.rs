//! What `reproduce` ends with: each experiment's finding, and a table of verdicts.

use std::iter::once;
use std::path::Path;

use itertools::Itertools;
use stabilab_bounds::Verdict;
use stabilab_cli::terminal::{BOLD, Grid, wrapped};

use super::finished::Finished;

pub(super) const QUICK: &str =
    "This was a quick run, whose few trials leave many verdicts inconclusive.";
/// What a reader of the findings must know first.
pub(super) const KEY: &str = "A learner builds a set of hypotheses from m points, and picks the member that fits them best. Losses run \
    from 0 to 1, and the absolute loss of a prediction is not the error rate of its sign. The gap Ψ is the most that any member's \
    true risk exceeds its training risk, and β is the most that replacing one point moves the set. A guarantee is a proved bound \
    that Ψ stays below with probability 0.95, so it is compared with the measured 0.95 quantile of Ψ; from 1 up it is vacuous. \
    It is informative in a sample whose training risk plus the bound is below the best constant's risk. a ± b and a (b to c) \
    give a 95 % interval, and a … b runs from the worst case found to what is proved.";

/// The whole run in a few sentences.
pub(super) fn overall(finished: &[Finished]) -> String {
    let verdicts = finished.iter().flat_map(Finished::judgements).count();
    let refuted = finished
        .iter()
        .flat_map(Finished::judgements)
        .filter(|row| row.verdict == Verdict::Refuted);
    let is_none_refuted =
        refuted.count() + finished.iter().flat_map(Finished::falsified).count() == 0;
    let surprises = finished.iter().flat_map(Finished::surprises).unique().join(", ");

    match (is_none_refuted, surprises.is_empty()) {
        (true, _) => format!("None of the {verdicts} verdicts is a refutation."),
        (false, true) => format!(
            "Among {verdicts} verdicts, the only refutations are of the printed statements and guesses that the experiments set out to refute."
        ),
        (false, false) => format!(
            "Among {verdicts} verdicts, these are refuted though not known to be false: {surprises}."
        ),
    }
}

pub(super) fn render(finished: &[Finished], index: &Path, quick: bool) -> String {
    let mut text = wrapped(KEY, "", "") + "\n";
    let mut grid = Grid::default();
    grid.heading(once("experiment").chain(Verdict::ALL.map(Verdict::name)));

    for done in finished {
        let name = done.experiment.name;
        text += &format!("{BOLD}{name}{BOLD:#}: {}\n", done.experiment.question);
        text += &wrapped(done.answer(), "  ", "  ");
        let count = |verdict| done.judgements().filter(|row| row.verdict == verdict).count();
        grid.row(
            once(name.to_owned()).chain(Verdict::ALL.map(|verdict| count(verdict).to_string())),
        );
    }

    let closing =
        wrapped(&format!("{} {}", overall(finished), if quick { QUICK } else { "" }), "", "");
    let mut last = Grid::default();
    last.heading([format!("Open {}", index.display())]);
    format!("{text}\n{grid}\n{closing}{last}")
}
