//! The stability of the empirical minimiser, which can be poor in a set whose own is good.

use stabilab_hypothesis_set::{Bracket, Sets};
use stabilab_learner::FitError;
use stabilab_sampler::{Batch, Row, Swap};

use crate::Group::Stability;
use crate::evidence::SOLVED_SLACK;
use crate::worst_case::Case;
use crate::{Measurement, Quantity, Setup, Subject, Workspace, WorstCase, names};

pub(super) const SECOND_STAGE: Measurement<Setup> = Measurement {
    quantities: &[Quantity::largest(names::BETA_ERM, "stability of the empirical minimiser")
        .explained(
            "The classical stability of the whole algorithm, which builds the set and then picks \
             the member that fits the sample best. It can be far above the set's β.",
            "sup |L(h_S, z) − L(h_S′, z)|, over every z and samples that differ in one point",
            "Bousquet and Elisseeff 2002",
        )
        .shown_as("β of the minimiser", Stability)
        .on_request()],
    worst_cases: &[WorstCase {
        quantity: names::BETA_ERM,
        measure: |workspace, witness| {
            witness.at_worst_swap(workspace, |workspace, sample, swaps| {
                let (change, swap) = largest_change(workspace, sample, &swaps.swaps)?;
                Ok((change.lower, swap))
            })
        },
        search: None,
        case: Case::Swap,
    }],
    pass: |_| {
        Setup::pass("second-stage", |trial| {
            largest_change(&mut trial.workspace, &trial.sample, &trial.swaps.swaps)
        })
        .bracket(names::BETA_ERM, 0.0..=1.0, |(change, _)| *change)
        .finish()
        .for_each_swap()
    },
};

/// The largest change of the minimiser's loss at any row, and its swap. A minimiser that is not
/// solved shows nothing, and leaves the upper end at 1.
fn largest_change(
    workspace: &mut Workspace<'_>,
    sample: &[Row],
    swaps: &[Swap],
) -> Result<(Bracket, usize), FitError> {
    let Some(before) = losses(workspace, sample)? else { return Ok((Bracket::new(0.0, 1.0), 0)) };
    let mut largest = 0.0;
    let mut worst = 0;
    let mut unsolved = false;
    let mut rows = Vec::new();

    for swap in 0..swaps.len() {
        let neighbour = Batch::Neighbours { sample, swaps }.sample(swap + 1, &mut rows);
        let after = losses(workspace, neighbour)?;
        unsolved |= after.is_none();
        let changes = before.iter().zip(after.iter().flatten()).map(|(a, b)| (a - b).abs());
        let change = changes.fold(0.0, f64::max);
        if change > largest {
            largest = change;
            worst = swap;
        }
    }
    Ok((Bracket::new(largest, if unsolved { 1.0 } else { largest }), worst))
}

/// The minimiser's loss at each row, if it is solved.
fn losses(workspace: &mut Workspace<'_>, sample: &[Row]) -> Result<Option<Vec<f64>>, FitError> {
    let Workspace { setup: Setup { population, family, loss, meter, .. }, solver, scratch } =
        workspace;
    let at = population.points();
    let mut shares = vec![0.0; population.size()];
    sample.iter().for_each(|row| shares[row.index()] += 1.0 / sample.len() as f64);
    let mut losses = Vec::new();
    let mut slack = 0.0;

    meter.visit_sets(
        &**family,
        &Sets::new(population, Batch::single(sample), at),
        scratch,
        &mut |_, body| {
            slack = solver.minimiser_losses(body, at, *loss, &shares, &mut losses)?;
            Ok(())
        },
    )?;

    Ok((slack <= SOLVED_SLACK).then_some(losses))
}
