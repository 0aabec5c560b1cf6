//! What a reader must know before trusting a cell's numbers.

use stabilab_estimator::{Basis, names};

use crate::CellFindings;

/// What a caution is about. Cells that share a topic need it said only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Topic {
    Partial,
    EmptySets,
    Unconverged,
    Flawed,
    Biased,
    NarrowKernel,
    Drawn,
    Reseeded,
    OwnTable,
    AllSeen,
    TableScaling,
    RepeatedRows,
    OneTable,
    WorstOnUnseen,
    NoGhost,
    DuplicateRows,
    Unsolved,
}

impl Topic {
    /// Whether its caution is the same words in every cell that has it.
    pub fn is_of_the_design(self) -> bool {
        matches!(
            self,
            Self::Drawn
                | Self::Reseeded
                | Self::OwnTable
                | Self::TableScaling
                | Self::OneTable
                | Self::WorstOnUnseen
                | Self::DuplicateRows
        )
    }
}

impl CellFindings {
    /// Its cautions, in sentences.
    pub fn cautions(&self) -> Vec<(Topic, String)> {
        let Self { plan, provenance, done, planned, empty, unconverged, .. } = self;
        let id = &plan.id;
        let m = plan.m;
        let rows = plan.constants.get(names::ROWS).unwrap_or(f64::INFINITY);
        let slack = self.estimate(names::ERM_SLACK).and_then(|slack| slack.upper);
        let is_best_found = self.estimates.iter().any(|row| row.basis == Basis::BestFound);
        let is_unsolved =
            slack.is_some_and(|slack| is_best_found || (slack > 1e-6 && unconverged + empty == 0));
        let bracketed = "so each mean is a bracket that allows them any value";
        let measures = |name: &str| self.estimate(name).is_some();
        let is_single = plan.constants.get(names::DIAMETER_PROVED) == Some(0.0);
        let duplicates = plan.constants.get(names::DUPLICATE_ROWS).unwrap_or(0.0);

        let all_seen = self.estimate(names::RISK_UNSEEN).map_or(0, |row| {
            // A trial that failed has no value either.
            self.estimate(names::ERM_SLACK)
                .map_or(done - empty - unconverged, |slack| slack.trials)
                .saturating_sub(row.trials)
        });

        let all = [
            (!self.complete, Topic::Partial, format!("Partial: {done} of {planned} trials are done, and worst cases are not yet sought.")),
            (*empty > 0, Topic::EmptySets, format!("{empty} of {done} trials met an empty set, {bracketed}.")),
            (*unconverged > 0, Topic::Unconverged, format!("{unconverged} of {done} trials did not converge, {bracketed}.")),
            (provenance.flaw.is_some(), Topic::Flawed, format!("Cell {id} {}", provenance.flaw.map_or("", |flaw| flaw.caution))),
            (provenance.may_be_biased, Topic::Biased,
                "The pilot that ended this cell is too skewed or too coarse to trust, so its means may be \
                 biased by more than 3 %; remove `precision` to run all `trials`.".to_owned()),
            (plan.may_lose_faint_signs() && plan.has("loss=zero-one"), Topic::NarrowKernel,
                "Far from the sample, a kernel this narrow predicts within 1e-9 of 0, which the zero-one \
                 loss counts as an error.".to_owned()),
            (plan.draws_its_hypothesis(), Topic::Drawn,
                "Each risk and gap is a mean over the hypothesis that the posterior draws. The bounds are about \
                 that mean, and not about one draw or the posterior's vote.".to_owned()),
            (plan.is_reseeded(), Topic::Reseeded,
                "Each trial draws the seed anew, so means and probabilities are over the seed too. One seed may \
                 do worse.".to_owned()),
            (self.is_on_own_table && (measures(names::RISK_ERM) || measures(names::GAP_SUP)), Topic::OwnTable,
                "Risk on the table itself includes the rows that were fitted, so it flatters a learner that \
                 memorises. The gap and the guarantees are about that risk. For new data, use `stabilab assess`.".to_owned()),
            (all_seen > 0, Topic::AllSeen, format!(
                "{all_seen} of {done} samples hold every row, so they have no risk on unseen rows. Its mean \
                 allows them any value."
            )),
            (plan.nature.is_scaled_by_table, Topic::TableScaling,
                "The features were filled and scaled by the whole table, so the rows left out have shaped each fit. \
                 A run without scaling = \"table\" takes that from each sample alone.".to_owned()),
            (plan.nature.design.caution.is_some(), Topic::OneTable, plan.nature.design.caution.unwrap_or("").to_owned()),
            (plan.nature.scores_rows_left_out() && measures(names::GAP_SUP) && !is_single, Topic::WorstOnUnseen,
                "Ψ picks the worst member by the rows left out, so its mean is an upper estimate for the world \
                 behind the table. gap_erm has no such bias.".to_owned()),
            (self.lacks_ghost, Topic::NoGhost,
                "Too few rows are left out for a second sample, so Rademacher complexities cannot be measured.".to_owned()),
            (duplicates > 0.0, Topic::DuplicateRows, format!(
                "{duplicates} of the {rows} rows repeat another exactly. If they are copies, a row that is left out \
                 may still have been fitted; remove them, or tie them together with `group`."
            )),
            (!self.is_enumerated && plan.nature.design.is_independent && 4.0 * m as f64 > rows, Topic::RepeatedRows, format!(
                "m = {m} is above a quarter of the {rows} rows, so rows repeat: this describes the table, \
                 not the world behind it."
            )),
            (is_unsolved, Topic::Unsolved, format!(
                "The empirical minimiser is not solved: its gap, risks and error rate are of the best member found, \
                 whose sample risk is on average up to {:.1e} above the least.", slack.unwrap_or(1.0)
            )),
        ];

        all.into_iter()
            .filter_map(|(applies, topic, text)| applies.then_some((topic, text)))
            .collect()
    }
}
