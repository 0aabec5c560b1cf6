//! The inputs of Catoni's bound with the best prior that there is, the mean posterior Q̄.
//!
//! That prior and λ come from the population, and from none of the trials' samples.

use std::sync::OnceLock;

use stabilab_hypothesis_set::gibbs::{Gibbs, Groups, Posterior};
use stabilab_linalg::{dot, sum};
use stabilab_sampler::Purpose;

use super::posterior::{gibbs, of_a_posterior};
use crate::information::sampled::{OF_GROUPS, add_draws, grouped};
use crate::information::{PRIOR_SHARE, exact};
use crate::{Constants, Draws, Pass, Setup, Subject, names};

/// The prior is made from so many times a bracket's posteriors, and λ is chosen on so many more.
const ROUNDS_FOR_THE_PRIOR: usize = 16;
const ROUNDS_FOR_LAMBDA: usize = 2;
/// λ is 2^(j/4), for j from minus this to this.
const QUARTER_OCTAVES: i32 = 56;

struct Oracle {
    ln_prior: Vec<f64>,
    lambda: f64,
}

/// A sample's part in the bound.
struct Terms {
    sample_risk: f64,
    divergence: f64,
}

/// The pass. It chooses `lambda` for the level `delta`, unless that is given.
pub fn oracle_prior(given: &Constants) -> Pass<Setup> {
    let delta = given.get(names::DELTA).unwrap_or(0.05);
    let given_lambda = given.get("lambda");
    let name = format!("oracle-prior-{:?}-{delta:?}", given_lambda.unwrap_or(0.0));
    // A pass is made for one cell.
    let oracle = OnceLock::new();

    let pass = Setup::pass(name, move |trial| {
        let setup = trial.setup;
        let Oracle { ln_prior, lambda } = oracle.get_or_init(|| {
            let ln_prior: Vec<f64> = prior(gibbs(setup), setup).into_iter().map(f64::ln).collect();
            let lambda = given_lambda.unwrap_or_else(|| best_lambda(setup, &ln_prior, delta));
            Oracle { ln_prior, lambda }
        });

        trial.workspace.scratch.with(|posterior: &mut Posterior, _| {
            gibbs(setup).fit(&trial.sample, posterior);
            Ok((Terms::of(posterior, ln_prior, setup.m).divergence, *lambda))
        })
    })
    .value("kl_oracle", 0.0..=-f64::MIN_POSITIVE.ln(), |(divergence, _)| *divergence)
    .value("lambda", 0.0..=f64::INFINITY, |(_, lambda)| *lambda);

    // The prior is made in groups of its own.
    let buffers = Some(("oracle", OF_GROUPS.1));
    of_a_posterior(Pass { buffers, ..pass.finish().building(|_| 3.0) })
}

impl Terms {
    fn of(posterior: &Posterior, ln_prior: &[f64], m: usize) -> Self {
        Self {
            sample_risk: dot(&posterior.chances, &posterior.totals) / m as f64,
            divergence: (-dot(&posterior.chances, ln_prior) - posterior.entropy()).max(0.0),
        }
    }
}

/// Q̄ in an enumeration, and else an estimate with a little of the uniform prior.
fn prior(gibbs: &Gibbs, setup: &Setup) -> Vec<f64> {
    let Setup { population, m, posteriors, .. } = setup;
    if setup.draws == Draws::Listed {
        let mean = exact::of_samples(gibbs, population, *m).mean;
        return mean.into_iter().map(|chance| chance.max(f64::MIN_POSITIVE)).collect();
    }

    let members = gibbs.class().size();
    let stream = &mut setup.stream(Purpose::Pilot, 0);
    let mut groups = Groups::default();
    let shape @ [count, _] = grouped(ROUNDS_FOR_THE_PRIOR * posteriors);
    groups.fit(gibbs, shape, |tally| add_draws(population, *m, stream, tally));

    let mean = |member: usize| sum(groups.means.row(member)) / count as f64;
    (0..members)
        .map(|member| (1.0 - PRIOR_SHARE) * mean(member) + PRIOR_SHARE / members as f64)
        .collect()
}

/// The λ with the least mean bound: over all samples in an enumeration, and else over further draws.
fn best_lambda(setup: &Setup, ln_prior: &[f64], delta: f64) -> f64 {
    let Setup { population, m, posteriors, .. } = setup;
    let mut weighted = Vec::new();

    if setup.draws == Draws::Listed {
        exact::for_each_posterior(gibbs(setup), population, *m, |posterior, _, probability| {
            weighted.push((probability, Terms::of(posterior, ln_prior, *m)));
        });
    } else {
        let stream = &mut setup.stream(Purpose::Pilot, 1);
        let mut sample = Vec::new();
        let mut posterior = Posterior::default();
        for _ in 0..ROUNDS_FOR_LAMBDA * posteriors {
            population.draw_sample(*m, stream, &mut sample);
            gibbs(setup).fit(&sample, &mut posterior);
            weighted.push((1.0, Terms::of(&posterior, ln_prior, *m)));
        }
    }

    let total = |lambda: f64| {
        let bound = |(weight, terms): &(f64, Terms)| {
            let exponent = lambda * terms.sample_risk + (terms.divergence - delta.ln()) / *m as f64;
            weight * (-exponent).exp_m1() / (-lambda).exp_m1()
        };
        weighted.iter().map(bound).sum::<f64>()
    };
    let lambdas = (-QUARTER_OCTAVES..=QUARTER_OCTAVES).map(|step| (f64::from(step) / 4.0).exp2());
    let totals = lambdas.map(|lambda| (lambda, total(lambda)));
    totals.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |(lambda, _)| lambda)
}
