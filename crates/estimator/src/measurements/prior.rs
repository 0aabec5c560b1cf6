//! A prior that is learned from the sample (J.3): its gap, and its stability in total variation.

use stabilab_hypothesis_set::randomised::{Distribution, GibbsStumps, Problem, RandomisedLearner};

use crate::{Constants, Pass, Setup, Subject, Trial};

/// The prior's risks, and the largest and the mean distance that the swaps move it.
struct Measured {
    risk: f64,
    sample_risk: f64,
    largest: f64,
    mean: f64,
}

/// The Gibbs prior over the stumps, at the inverse temperature `eta`.
pub fn prior(given: &Constants) -> Pass<Setup> {
    let eta = given.get("eta").unwrap_or(0.0);
    let learner = GibbsStumps { eta };

    Setup::pass(format!("prior-{eta:?}"), move |trial| Ok(measure(&learner, trial)))
        .value("prior_gap", -1.0..=1.0, |found| found.risk - found.sample_risk)
        .value("prior_risk", 0.0..=1.0, |found| found.risk)
        .value("prior_tv_swap", 0.0..=1.0, |found| found.largest)
        .value("prior_tv_mean", 0.0..=1.0, |found| found.mean)
        .finish()
        .for_each_swap()
}

fn measure(learner: &dyn RandomisedLearner, trial: &mut Trial<'_>) -> Measured {
    let Trial { setup, sample, swaps, workspace, .. } = trial;
    let problem = Problem { population: &setup.population, loss: setup.loss, sample };

    workspace.scratch.with(|fitted: &mut Distribution, scratch| {
        learner.fit(problem, fitted, scratch);
        let distances = learner.swap_distances(problem, fitted, &swaps.swaps, scratch);
        let weighted =
            distances.iter().zip(&swaps.weights).map(|(distance, weight)| weight * distance);

        Measured {
            risk: fitted.risk(),
            sample_risk: fitted.sample_risk(sample.len()),
            largest: distances.iter().copied().fold(0.0, f64::max),
            mean: weighted.sum(),
        }
    })
}
