//! How far a prediction moves when one point is left out of the sample.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::index;
use stabilab_hypothesis_set::families::LeftOut;
use stabilab_learner::FitError;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Points, Purpose, Row};

use crate::statistics::ROUNDING;
use crate::{
    Curve, Draws, Evidence, Group, Measurement, Pass, Quantity, Setup, Subject, Variable,
    Workspace, names,
};

/// The fresh rows at which a Monte Carlo trial compares predictions.
const FRESH_ROWS: usize = 64;
/// How the columns of the tail curve begin.
const ABOVE: &str = "loo_above_";

/// The steps of the tail curve, in rising order: 0, then ten to a decade from 10⁻⁴ to 0.8.
fn steps() -> impl Iterator<Item = f64> {
    let decade = [100.0, 125.0, 160.0, 200.0, 250.0, 315.0, 400.0, 500.0, 630.0, 800.0];
    let scaled = move |unit: f64| decade.map(|step| step / unit);
    std::iter::once(0.0).chain([1e6, 1e5, 1e4, 1e3].into_iter().flat_map(scaled))
}

/// Each step of the tail curve of `loo_change`, with the column that holds the share above it.
pub fn loo_curve() -> impl Iterator<Item = (f64, String)> {
    steps().map(|change| (change, format!("{ABOVE}{change}")))
}

const REFUSAL: [&str; 2] = [
    "`loo_change` follows one predictor, and this family is a set of many",
    "use the family `singleton` or `bagging`, or do without `loo_change`",
];

pub(super) const LEAVE_ONE_OUT: Measurement<Setup> = Measurement {
    quantities: &[Quantity {
        variable: Some(Variable::Tail(ABOVE)),
        ..Quantity::mean(names::LOO_CHANGE, "change of a prediction when a point is left out")
    }
    .explained(
        "How far the prediction at a fresh row moves when one sample point is left out, on a \
                 scale from 0 to 1.",
        "E |h_S(x) − h_{S without i}(x)|/2",
        "Soloff, Barber and Willett 2024",
    )
    .shown_as("leave-one-out change", Group::Other)
    .on_request()],
    worst_cases: &[],
    pass: |_| {
        let mut pass = Setup::pass("leave-one-out", |trial| {
            trial.workspace.leave_one_out(trial.number, &trial.sample)
        })
        .value(names::LOO_CHANGE, 0.0..=1.0, |changes| changes.mean);
        for (step, (_, column)) in loo_curve().enumerate() {
            pass = pass.value(&column, 0.0..=1.0, move |changes| changes.above[step]);
        }
        let columns = ["change", "share", "std_error", "ci_low", "ci_high"];
        Pass {
            curve: Some(Curve { name: "loo-curve", columns, rows }),
            fits_fewer_points: true,
            refusal: |setup| (!setup.family.has_one_predictor()).then_some(REFUSAL),
            ..pass.finish().at_points(|_| FRESH_ROWS).building(|size| size.m as f64)
        }
    },
};

/// The share of cases above each change, with limits at 95 %.
fn rows(evidence: &Evidence) -> Vec<[f64; 5]> {
    let row = |(change, column): (f64, String)| {
        let series = evidence.series(&column, None)?;
        let [share, most] = evidence.mean_of(series)?;
        let std_error = if share.std_error.is_finite() { share.std_error } else { f64::NAN };
        let [(low, _), (_, high)] =
            [share, most].map(|end| evidence.scheme.interval(end, series).0);
        Some([change, share.mean, std_error, low.max(0.0), high.min(1.0)])
    };
    loo_curve().filter_map(row).collect()
}

/// Changes of a prediction, on the [0, 1] scale.
struct Changes {
    mean: f64,
    /// The share above each step.
    above: Vec<f64>,
}

impl Workspace<'_> {
    fn leave_one_out(&mut self, trial: usize, sample: &[Row]) -> Result<Changes, FitError> {
        let Setup { population, family, m, draws, .. } = self.setup;
        let mut family = family.clone();
        let mut positions = (0..*m).collect::<Vec<_>>();
        let mut fresh = Vec::new();

        let weights = if let Draws::Random { swaps, .. } = *draws {
            // What is proved of bagging is a probability over the bags too, so they are drawn anew.
            let stream = &mut self.setup.stream(Purpose::Verify, trial);
            family = family.reseeded(stream.random()).map_or(family, Arc::from);
            population.draw_sample(FRESH_ROWS, stream, &mut fresh);
            if swaps < *m && !family.leaves_out_cheaply() {
                positions = index::sample(stream, *m, swaps).into_vec();
            }
            &[1.0 / FRESH_ROWS as f64; FRESH_ROWS]
        } else {
            fresh.extend(population.rows());
            population.weights()
        };

        let steps: Vec<f64> = steps().collect();
        // At first, the weight of the changes that pass each step and not the next.
        let mut total = 0.0;
        let mut above = vec![0.0; steps.len()];

        self.scratch.with(|(at, point_at, out): &mut (Points, Vec<usize>, Matrix), scratch| {
            population.gather(&fresh, at, point_at);
            if !family.leave_out(&LeftOut::new(population, sample, &positions, at), out, scratch)? {
                return Err(FitError::Other(Arc::new(std::io::Error::other(REFUSAL[0]))));
            }
            for left_out in 1..=positions.len() {
                for (&point, weight) in point_at.iter().zip(weights) {
                    let change = (out.row(left_out)[point] - out.row(0)[point]).abs() / 2.0;
                    total += weight * change;
                    match steps.partition_point(|&step| change > step + ROUNDING) {
                        0 => {}
                        passed => above[passed - 1] += weight,
                    }
                }
            }
            Ok(())
        })?;

        for step in (1..steps.len()).rev() {
            above[step - 1] += above[step];
        }

        let mean = |total: f64| (total / positions.len() as f64).min(1.0);
        Ok(Changes { mean: mean(total), above: above.into_iter().map(mean).collect() })
    }
}
