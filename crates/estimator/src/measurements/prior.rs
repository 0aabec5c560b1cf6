//! Opens the stored studies of format 1 that verify `prior-tv` beside another family. There it was
//! about the Gibbs posterior over the stumps, at γ = η·m, and had these columns.

use std::sync::OnceLock;

use stabilab_hypothesis_set::gibbs::{Gibbs, Posterior, Stumps};
use stabilab_linalg::dot;

use super::posterior::{Moves, moves};
use crate::{Constants, Pass, Setup, Subject, Trial};

struct Measured {
    risk: f64,
    sample_risk: f64,
    moves: Moves,
}

/// That pass, at the inverse temperature `eta` for each point.
pub fn prior(given: &Constants) -> Pass<Setup> {
    let eta = given.get("eta").unwrap_or(0.0);
    let learner = OnceLock::new();

    Setup::pass(format!("prior-{eta:?}"), move |trial| {
        let Setup { population, loss, m, .. } = trial.setup;
        let build = || Gibbs::new(Stumps::new(population, *loss, usize::MAX), eta * *m as f64, *m);
        Ok(measure(learner.get_or_init(build), trial))
    })
    .value("prior_gap", -1.0..=1.0, |found| found.risk - found.sample_risk)
    .value("prior_risk", 0.0..=1.0, |found| found.risk)
    .value("prior_tv_swap", 0.0..=1.0, |found| found.moves.distance.0)
    .value("prior_tv_mean", 0.0..=1.0, |found| found.moves.mean_distance)
    .finish()
    .for_each_swap()
}

fn measure(gibbs: &Gibbs, trial: &mut Trial<'_>) -> Measured {
    let Setup { population, loss, m, .. } = trial.setup;
    let mut posterior = Posterior::default();
    gibbs.fit(&trial.sample, &mut posterior);

    let mut losses = Vec::new();
    let buffers = &mut Default::default();
    let lottery = gibbs.class().lottery(&posterior.chances, population.points(), buffers);
    loss.of_lottery(lottery, population.labels(), &mut losses);

    Measured {
        risk: dot(population.weights(), &losses).min(1.0),
        sample_risk: dot(&posterior.chances, &posterior.totals) / *m as f64,
        moves: moves(gibbs, &trial.sample, &trial.swaps, &mut trial.workspace.scratch),
    }
}
