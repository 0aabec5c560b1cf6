//! The family with its own randomness drawn anew in each trial (J.2).

use rand::RngExt;
use stabilab_hypothesis_set::Bracket;
use stabilab_learner::FitError;
use stabilab_sampler::{Purpose, Row, Stream};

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
    let mut stream = trial.stream(Purpose::Verify);
    let seed = stream.random();
    trial.workspace.reseeded(seed, |workspace| measure(workspace, &trial.sample, &mut stream))
}

fn measure(
    workspace: &mut Workspace<'_>,
    sample: &[Row],
    stream: &mut Stream,
) -> Result<Reseeded, FitError> {
    let setup = workspace.setup;
    let mut swaps = WeightedSwaps::default();
    swaps.draw(setup, &[], setup.swaps_in_a_trial(), stream);
    if let Some(busiest) = setup.family.busiest_position() {
        swaps.swaps.iter_mut().for_each(|swap| swap.position = busiest);
    }

    let asked = Asked { gap: true, swaps: true, ..Asked::default() };
    let found = workspace.neighbourhood(sample, &swaps, asked)?;

    let count = setup.proved.constants.iter().find(|(name, _)| *name == "bag_count");
    let count = count.map_or(0.0, |&(_, count)| count);
    let beta = Bracket { lower: found.beta.0, upper: setup.beta().max(found.beta.0) };
    Ok(Reseeded { count, beta, gap: found.gap })
}
