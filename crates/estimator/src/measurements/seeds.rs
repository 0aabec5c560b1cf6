//! The family with its own randomness drawn anew in each trial (J.2).

use std::sync::Arc;

use rand::RngExt;
use stabilab_hypothesis_set::Bracket;
use stabilab_learner::FitError;
use stabilab_sampler::Purpose;

use crate::neighbourhood::Asked;
use crate::{Constants, Pass, Setup, Subject, Trial, WeightedSwaps, Workspace};

struct Reseeded {
    /// The most bags that hold one position.
    count: f64,
    /// From witness to proof.
    beta: Bracket,
    gap: Bracket,
}

/// The pass of the claims that hold over a family's seeds.
pub fn seeds(_: &Constants) -> Pass<Setup> {
    Setup::pass("seeds", reseeded)
        .value("seed_count", 0.0..=f64::INFINITY, |found| found.count)
        .bracket("seed_beta", 0.0..=1.0, |found| found.beta)
        .bracket("seed_gap", -1.0..=1.0, |found| found.gap)
        .finish()
        .random()
}

fn reseeded(trial: &mut Trial<'_>) -> Result<Reseeded, FitError> {
    let Setup { population, family, loss, m, draws, .. } = trial.setup;
    let mut stream = trial.stream(Purpose::Verify);
    let family = family.reseeded(stream.random()).map_or_else(|| family.clone(), Arc::from);
    let mut setup = Setup::new(population.clone(), family, *loss, *m, *draws);
    setup.meter = trial.setup.meter.clone();
    let mut swaps = WeightedSwaps::default();
    swaps.draw(&setup, &[], setup.swaps_in_a_trial(), &mut stream);
    if let Some(busiest) = setup.family.busiest_position() {
        swaps.swaps.iter_mut().for_each(|swap| swap.position = busiest);
    }

    let mut workspace = Workspace::new(&setup);
    std::mem::swap(&mut workspace.scratch, &mut trial.workspace.scratch);
    let asked = Asked { gap: true, swaps: true, ..Asked::default() };
    let found = workspace.neighbourhood(&trial.sample, &swaps, asked);
    std::mem::swap(&mut workspace.scratch, &mut trial.workspace.scratch);
    let count = setup.proved.constants.iter().find(|(name, _)| *name == "bag_count");
    let found = found?;
    let count = count.map_or(0.0, |&(_, count)| count);
    let beta = Bracket { lower: found.beta.0, upper: setup.beta().max(found.beta.0) };
    Ok(Reseeded { count, beta, gap: found.gap })
}
