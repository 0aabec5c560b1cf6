//! All that the trials of a cell have shown. Nothing here needs the data.

use crate::multinomial::ln_probabilities;
use crate::statistics::{Moments, ROUNDING};
use crate::{
    Constants, Quantity, QuantityKind, Records, Scheme, SecondLook, Series, Status, Witness, names,
};

/// Ends closer than this count as one value.
pub(crate) const SAME: f64 = 1e-10;

/// What an estimate's `lower` and `upper` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The value itself, by enumeration.
    Exact,
    /// The mean of values that are exact in each trial.
    Mean,
    /// The lower end of a bracket, left open by a solver or by trials that failed.
    Bracket,
    /// A mean for the best member found, which is not shown to be the empirical minimiser.
    BestFound,
    /// The largest value shown to occur; the upper end is proved.
    Witness,
}

impl Basis {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Mean => "mean",
            Self::Bracket => "bracket",
            Self::BestFound => "best-found",
            Self::Witness => "witness",
        }
    }
}

/// Everything that is known about one cell.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The quantities that the study asks for.
    pub quantities: Vec<&'static Quantity>,
    /// How its trials stand for all samples.
    pub scheme: Scheme,
    /// The number of trials that the study asks for.
    pub planned: usize,
    /// The records of each pass, all of one length. They may end at a trial that is missing, if
    /// all later ones are too.
    pub tables: Vec<Records>,
    /// The worst cases found.
    pub witnesses: Vec<Witness>,
    /// The cell's constants and proved values.
    pub constants: Constants,
    /// The rows' weights, if some listed sample is too unlikely for a float to hold its probability.
    pub row_weights: Option<Vec<f64>>,
}

/// A minimiser whose sample risk may be further than this above the least is not solved.
pub(crate) const SOLVED_SLACK: f64 = 1e-6;

/// What is known of a worst case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Supremum {
    /// It is at least this.
    pub witness: f64,
    /// The second look that was taken, if the worst case is an average that had to be sampled.
    pub second_look: Option<SecondLook>,
    /// It is at most this. Only a false proof puts it below the witness.
    pub upper: f64,
    /// Whether `upper` comes from a proof or an enumeration, and is not merely the trivial one.
    pub is_proved: bool,
    /// How the two ends came about.
    pub basis: Basis,
}

impl Evidence {
    fn recorded(&self) -> usize {
        self.tables.first().map_or(0, |table| table.statuses().len())
    }

    /// A trial's status: missing if any pass is, else the first failure, else ok.
    pub fn status(&self, trial: usize) -> Status {
        let statuses = || self.tables.iter().map(|table| table.statuses()[trial]);
        let missing = statuses().find(|&status| status == Status::Missing);
        missing.or_else(|| statuses().find(|&status| status != Status::Ok)).unwrap_or(Status::Ok)
    }

    /// How many trials have this status.
    pub fn count(&self, status: Status) -> usize {
        let unrecorded = if status == Status::Missing { self.planned - self.recorded() } else { 0 };
        unrecorded + (0..self.recorded()).filter(|&trial| self.status(trial) == status).count()
    }

    /// The trials that have been run, failed ones included.
    pub fn finished_trials(&self) -> Vec<usize> {
        (0..self.recorded()).filter(|&trial| self.status(trial) != Status::Missing).collect()
    }

    /// Whether the quantity is of the best member found, which is not shown to be the minimiser.
    pub fn is_of_best_found(&self, quantity: &str) -> bool {
        let slack = self.quantity(quantity).and_then(|of| self.series(of.solver_slack?, None));
        slack.is_some_and(|slack| slack.lower.iter().any(|&slack| slack > SOLVED_SLACK))
    }

    /// The quantity of this name, if the study measures it.
    pub fn quantity(&self, name: &str) -> Option<&'static Quantity> {
        self.quantities.iter().copied().find(|quantity| quantity.name == name)
    }

    /// A column of the trials. Where two passes have it, the one named `preferred` wins.
    pub fn series(&self, column: &str, preferred: Option<&str>) -> Option<Series<'_>> {
        let first =
            self.tables.iter().filter(|table| Some(table.layout.name.as_str()) == preferred);
        first.chain(&self.tables).find_map(|table| {
            let described =
                table.layout.columns.iter().find(|described| described.name == column)?;
            let lower = table.column(column)?;
            let upper = table.column(&format!("{column}_upper")).unwrap_or(lower);
            let slack = described.slack.and_then(|of| table.column(of));
            let proved = described.proved;
            Some(Series {
                lower,
                upper,
                slack,
                least: described.least,
                most: described.most,
                proved,
                sensitivity: described.sensitivity,
            })
        })
    }

    /// The columns whose names are this prefix and a number, each with that number.
    pub fn numbered_series(&self, prefix: &str) -> Vec<(f64, Series<'_>)> {
        let columns = self.tables.iter().flat_map(|table| &table.layout.columns);
        let numbered = columns.filter_map(|column| {
            let number = column.name.strip_prefix(prefix)?.parse().ok()?;
            Some((number, self.series(&column.name, None)?))
        });
        numbered.collect()
    }

    /// The logarithm of each listed sample's probability, if all of those are known.
    pub fn ln_probabilities(&self) -> Option<Vec<f64>> {
        let probabilities = self.scheme.weights()?;
        let all = match &self.row_weights {
            Some(weights) => ln_probabilities(weights, self.constants.count(names::M)),
            None if probabilities.contains(&0.0) => return None,
            None => probabilities.iter().map(|probability| probability.ln()).collect(),
        };
        (all.len() == probabilities.len()).then_some(all)
    }

    /// Whether the finished trials say anything. Part of an enumeration does not.
    pub fn is_usable(&self) -> bool {
        let missing = self.count(Status::Missing);
        missing < self.planned && !(self.scheme.is_exact() && missing > 0)
    }

    /// The means of the lower and of the upper ends of a series, over the finished trials.
    pub fn mean_of(&self, series: Series<'_>) -> Option<[Moments; 2]> {
        let trials = self.is_usable().then(|| self.finished_trials())?;
        let ends = || trials.iter().map(|&trial| series.ends(trial));
        Some([
            self.scheme.moments(ends().map(|ends| ends.0))?,
            self.scheme.moments(ends().map(|ends| ends.1))?,
        ])
        .filter(|[lower, _]| lower.mean.is_finite())
    }

    /// The worst case of a quantity that has one, once a trial has measured it.
    pub fn supremum(&self, quantity: &Quantity) -> Option<Supremum> {
        let distance = quantity.exact_column.and_then(|column| self.series(column, None));
        let series = distance.or_else(|| self.series(quantity.column, None))?;
        let largest = |values: &[f64]| {
            values.iter().copied().filter(|value| !value.is_nan()).reduce(f64::max)
        };
        let seen = largest(series.lower)?;
        let seen_upper = largest(series.upper)?;
        let proved = self.constants.proved_bound(quantity.name);
        let found = self.witnesses.iter().find(|witness| witness.quantity == quantity.name);

        let mut supremum = Supremum {
            witness: found.map_or(seen, |witness| witness.value.max(seen)),
            second_look: None,
            upper: proved.unwrap_or(series.most),
            is_proved: proved.is_some(),
            basis: Basis::Witness,
        };

        if self.constants.get(quantity.name).is_some() {
            // A formula gives this worst case outright.
            supremum.basis = Basis::Exact;
        } else if !self.scheme.is_exact() {
            if quantity.kind == QuantityKind::LargestMean {
                // The largest of many noisy values overshoots, so only a second look counts; and a
                // worst case is never below the mean.
                let draws = series.as_proved();
                let ((floor, _), _) = self.scheme.interval(self.mean_of(draws)?[0], draws);
                supremum.second_look = found?.second_look;
                supremum.witness = match supremum.second_look {
                    Some(_) => found?.value.max(floor),
                    None => found?.value,
                };
            }
        } else if series.lower.iter().all(|value| !value.is_nan()) {
            supremum.witness = seen;
            if seen_upper <= seen + SAME {
                supremum =
                    Supremum { upper: seen, is_proved: true, basis: Basis::Exact, ..supremum };
            } else if distance.is_none() || seen_upper < supremum.upper {
                supremum = Supremum {
                    upper: seen_upper,
                    is_proved: true,
                    basis: Basis::Bracket,
                    ..supremum
                };
            }
        }

        if supremum.witness == f64::INFINITY {
            supremum.basis = Basis::Exact;
        } else if supremum.witness - supremum.upper <= SAME {
            // A witness that attains its proof must not pass it by a rounding error.
            supremum.witness = supremum.witness.min(supremum.upper);
        }
        Some(supremum)
    }

    /// Each worst case whose witness is above what a learner or family stated of it: the quantity,
    /// what was stated, and the witness.
    pub fn refuted_proofs(&self) -> impl Iterator<Item = (&'static str, f64, f64)> {
        [names::BETA, names::DIAMETER, names::DIAMETER_MAX].into_iter().filter_map(|name| {
            let found = self.supremum(self.quantity(name)?)?;
            let stated = self.constants.proved_bound(name)?;
            (found.witness > stated + ROUNDING).then_some((name, stated, found.witness))
        })
    }
}
