//! The leave-one-out error of the empirical minimiser.

use itertools::Itertools;
use stabilab_hypothesis_set::Sets;
use stabilab_learner::FitError;
use stabilab_sampler::{Batch, Points, Row, Swap};

use crate::Group::Score;
use crate::neighbourhood::batches;
use crate::workspace::scatter;
use crate::{Measurement, Needs, Pass, Quantity, Setup, Subject, Workspace, names};

const SLACK: &str = "loo_slack";
const REFUSAL: [&str; 2] = [
    "`risk_loo` leaves out one row, and the rest of its group would stay in the fit",
    "use `risk_erm`",
];

pub(super) const LOO_ERROR: Measurement<Setup> = Measurement {
    quantities: &[Quantity {
        solver_slack: Some(SLACK),
        ..Quantity::sample(names::RISK_LOO, "leave-one-out error of the empirical minimiser")
    }
    .needing(Needs::UnseenRows)
    .explained(
        "The mean loss at each sample point of the member that is chosen without that point. The set \
         is built as it is for samples of m − 1 points, so on average this is the true risk there.",
        "(1/m)·Σ L(h_{S without i}, z_i)",
        "",
    )
    .shown_as("leave-one-out error", Score)
    .on_request()],
    worst_cases: &[],
    pass: |_| {
        let pass = Setup::pass("loo-error", |trial| leave_each_out(&mut trial.workspace, &trial.sample))
            .value(names::RISK_LOO, 0.0..=1.0, |found| found.error)
            .value(SLACK, 0.0..=1.0, |found| found.slack)
            .finish();
        let refusal = |setup: &Setup| setup.population.groups().map(|_| REFUSAL);
        Pass { needs_smaller_family: true, refusal, ..pass.building(|size| size.positions as f64) }
    },
};

#[derive(Default)]
struct LeftOut {
    error: f64,
    /// The furthest that any of the minimisers may be from the best.
    slack: f64,
}

#[derive(Default)]
struct Buffers {
    at: Points,
    point_at: Vec<usize>,
    counts: Vec<f64>,
    shares: Vec<f64>,
    losses: Vec<f64>,
}

fn leave_each_out(workspace: &mut Workspace<'_>, sample: &[Row]) -> Result<LeftOut, FitError> {
    let Workspace { setup: Setup { population, smaller_family, loss, meter, .. }, solver, scratch } =
        workspace;
    let family = smaller_family.as_ref().expect("a study sets it for the passes that need it");
    let m = sample.len() as f64;
    let last = sample.len() - 1;
    let mut found = LeftOut::default();

    scratch.with(|Buffers { at, point_at, counts, shares, losses }, scratch| {
        population.gather(sample, at, point_at);
        scatter(point_at, std::iter::repeat(1.0), at.count(), counts);
        let mut score = |body: stabilab_hypothesis_set::Body<'_>, position: usize, times: f64| {
            let point = point_at[position];
            shares.clear();
            shares.extend(
                counts
                    .iter()
                    .enumerate()
                    .map(|(j, count)| (count - f64::from(j == point)) / (m - 1.0)),
            );
            found.slack =
                found.slack.max(solver.minimiser_losses(body, at, *loss, shares, losses)?);
            found.error += times / m * losses[point];
            Ok(())
        };
        if !family.ignores_order() {
            return (0..=last).try_for_each(|absent| {
                let rest = [&sample[..absent], &sample[absent + 1..]].concat();
                let sets = Sets::new(population, Batch::single(&rest), at);
                meter.visit_sets(&**family, &sets, scratch, &mut |_, body| score(body, absent, 1.0))
            });
        }
        // One copy of a row stands for all. Leaving it out is swapping the last point in for it.
        let firsts = (0..last).unique_by(|&position| sample[position]);
        let others = firsts.filter(|&position| sample[position] != sample[last]);
        let swaps =
            others.map(|position| Swap { position, replacement: sample[last] }).collect_vec();
        batches(&swaps, at.count()).try_for_each(|(first, swaps)| {
            let sets =
                Sets::new(population, Batch::Neighbours { sample: &sample[..last], swaps }, at);
            meter.visit_sets(&**family, &sets, scratch, &mut |index, body| {
                let absent = match index.checked_sub(1) {
                    Some(swap) => swaps[swap].position,
                    None if first == 0 => last,
                    None => return Ok(()),
                };
                score(body, absent, counts[point_at[absent]])
            })
        })
    })?;
    Ok(found)
}
