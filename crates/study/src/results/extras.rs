//! `extras/`: what single claims simulate.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use stabilab_estimator::statistics::{quantile, rate_limits};
use stabilab_estimator::{Evidence, Status, loo_curve};

use super::table::{CellTable, csv_number};
use crate::{CellPlan, Error, Selection};

pub(super) struct Extras<'a> {
    pub(super) folder: PathBuf,
    pub(super) swept: &'a [String],
    pub(super) tables: BTreeMap<String, CellTable>,
}

impl Extras<'_> {
    /// Puts the new files in place, and then removes the CSV files of claims no longer checked.
    pub(super) fn commit(self) -> Result<(), Error> {
        let current: Vec<PathBuf> =
            self.tables.keys().map(|name| self.folder.join(format!("{name}.csv"))).collect();
        self.tables.into_values().try_for_each(CellTable::commit)?;
        for path in std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if path.extension().is_some_and(|extension| extension == "csv")
                && !current.contains(&path)
            {
                std::fs::remove_file(&path).map_err(Error::writing(&path))?;
            }
        }
        Ok(())
    }

    fn table(
        &mut self,
        name: &str,
        columns: &[&str],
        cell: &CellPlan,
    ) -> Result<&mut CellTable, Error> {
        let table = match self.tables.entry(name.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(CellTable::create(
                &self.folder.join(format!("{name}.csv")),
                self.swept,
                columns,
            )?),
        };
        Ok(table.of(cell))
    }

    pub(super) fn add(
        &mut self,
        cell: &CellPlan,
        selection: &Selection<'_>,
        evidence: &Evidence,
    ) -> Result<(), Error> {
        for forms in selection.checks.chunk_by(|a, b| a.claim.id == b.claim.id) {
            let Some(pass) = forms[0].pass.map(|pass| &evidence.tables[pass]) else { continue };
            let names = pass.layout.columns.iter().map(|column| column.name.as_str());
            let table = self.table(
                &forms[0].claim.id,
                &["trial", "status"].into_iter().chain(names).collect::<Vec<_>>(),
                cell,
            )?;
            for (trial, status) in
                pass.statuses().iter().enumerate().filter(|(_, status)| **status != Status::Missing)
            {
                let values = pass.columns().iter().map(|column| csv_number(column[trial]));
                table
                    .row([trial.to_string(), status.name().to_owned()].into_iter().chain(values))?;
            }
        }
        self.add_loo_curve(cell, evidence)?;
        self.add_weak_stability_curve(cell, evidence)
    }

    /// The tail of `loo_change`: the share of cases above each change, with limits at 95 %.
    fn add_loo_curve(&mut self, cell: &CellPlan, evidence: &Evidence) -> Result<(), Error> {
        for (change, column) in loo_curve() {
            let series = evidence.series(&column, None);
            let Some(share) = series.and_then(|of| evidence.moments(of.lower.iter().copied()))
            else {
                continue;
            };
            let std_error = if share.std_error.is_finite() { share.std_error } else { f64::NAN };
            let [low, high] =
                [-1.0, 1.0].map(|side| (share.mean + side * share.margin(0.025)).clamp(0.0, 1.0));
            self.table("loo-curve", &["change", "share", "std_error", "ci_low", "ci_high"], cell)?
                .row([change, share.mean, std_error, low, high].map(csv_number))?;
        }
        Ok(())
    }

    /// δ₀ of Definition 19 against β: at least the share of samples with a witness above β, and at
    /// most the share of which no better is proved. The limits are at 95 %.
    fn add_weak_stability_curve(
        &mut self,
        cell: &CellPlan,
        evidence: &Evidence,
    ) -> Result<(), Error> {
        let column = |name| evidence.series(name, None).map(|series| series.lower);
        let (Some(proved), Some(witnessed)) =
            (column("local_beta_both"), column("set_distance").or(column("beta")))
        else {
            return Ok(());
        };
        let probabilities = evidence.probabilities();
        let levels = (0..=20).map(|step| f64::from(step) / 20.0).chain([0.99, 0.999]);
        let quantiles = levels.flat_map(|level| {
            [witnessed, proved].map(|values| quantile(values.iter().copied(), probabilities, level))
        });
        let mut betas: Vec<f64> = quantiles.flatten().chain([0.0]).collect();
        betas.sort_by(f64::total_cmp);
        betas.dedup();
        let table = self.table(
            "weak-stability-curve",
            &["beta", "delta0_lower", "delta0_upper", "ci_low", "ci_high"],
            cell,
        )?;
        for beta in betas {
            let share = |values: &[f64]| {
                let above = values.iter().map(|&value| {
                    if value.is_nan() { value } else { f64::from(value > beta + 1e-9) }
                });
                evidence.moments(above).map_or((f64::NAN, (f64::NAN, f64::NAN)), |moments| {
                    let hits = (moments.mean * moments.count as f64).round() as usize;
                    let limits = probabilities.map_or_else(
                        || rate_limits(hits, moments.count, 0.025),
                        |_| (moments.mean, moments.mean),
                    );
                    (moments.mean, limits)
                })
            };
            let ((lower, (ci_low, _)), (upper, (_, ci_high))) = (share(witnessed), share(proved));
            table.row([beta, lower, upper, ci_low, ci_high].map(csv_number))?;
        }
        Ok(())
    }
}
