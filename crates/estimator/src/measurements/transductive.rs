//! A sample with n further points: the quantities of Theorem 6 and its lemmas.

use itertools::Itertools;
use rand::RngExt;
use stabilab_hypothesis_set::{Bracket, Union};
use stabilab_learner::FitError;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Purpose, Row, Stream, multisets};

use crate::enumeration::Enumeration;
use crate::worst_case::Case;
use crate::{
    Constants, Draws, Measurement, Pass, Quantity, Setup, Size, Subject, Workspace, WorstCase,
    names,
};

const LARGEST: &str = names::RADEMACHER_TRANSDUCTIVE_MAX;

pub(super) const TRANSDUCTIVE: Measurement<Setup> = Measurement {
    quantities: &[
        Quantity::mean(names::RADEMACHER_TRANSDUCTIVE, "transductive complexity, mean over U")
            .explained(
                "The Rademacher complexity of all the sets that can be built from m of 2m given \
                 points, averaged over those points.",
                "E_U R̂_U, where R̂_U = E_σ sup_h (1/2m)·Σ σ_i·L(h, U_i) over the union of H_S for S \
                 in U, with σ_i = ±2",
                "Foster et al., Theorem 6",
            )
            .on_request(),
        Quantity::largest_mean(
            LARGEST,
            "transductive_peak",
            "transductive complexity at the worst U",
        )
        .explained(
            "The transductive Rademacher complexity at the worst 2m points, which Theorem 6 \
                 needs.",
            "max over U of R̂_U",
            "Foster et al., Theorem 6",
        )
        .on_request(),
    ],
    worst_cases: &[WorstCase {
        quantity: LARGEST,
        measure: |workspace, witness| {
            let stream = &mut workspace.setup.stream(Purpose::SecondLook, 0);
            let draws =
                workspace.transductive_draws(&witness.rows(), witness.fresh_draws(), stream)?;
            witness.look_again(draws.iter().map(|found| found.lower), 4.0);
            Ok(())
        },
        search: None,
        case: Case::Supersample,
    }],
    pass: transductive,
};

#[derive(Default)]
struct Transductive {
    /// R̂_U, averaged over U.
    mean: Bracket,
    /// The gap of the split into S and the rest.
    split_gap: Bracket,
    /// The largest R̂_U.
    peak: Bracket,
}

/// The complexity of Theorem 6 with `n` further points, by default m, and the left side of Lemma 15.
pub fn transductive(given: &Constants) -> Pass<Setup> {
    let n = given.count(if given.get("n").is_some() { "n" } else { "m" });
    let m = given.count(names::M) as f64;
    let rest = n as f64;
    let range = -(m + rest) / m..=(m + rest) / rest;

    Setup::pass(format!("transductive-{n}"), move |trial| {
        trial.workspace.transductive(trial.number, &trial.sample, n)
    })
    .bracket(names::RADEMACHER_TRANSDUCTIVE, range.clone(), |found| found.mean)
    .bracket("split_gap", -1.0..=1.0, |found| found.split_gap)
    .bracket("transductive_peak", range, |found| found.peak)
    .finish()
    .building(move |Size { rows, m: size, .. }| {
        // At another size, n is taken to keep its proportion.
        let n = (rest * size as f64 / m).round();
        multisets(rows, n as usize) * 4f64.powf(size as f64 + n)
    })
}

/// The supremum over H_S of R̂_T(h) − R̂_S(h), for a ghost sample T of size `n` (Lemma 14).
pub fn ghost(given: &Constants) -> Pass<Setup> {
    let n = given.count("n");
    let pass = Setup::pass(format!("ghost-{n}"), move |trial| {
        let m = trial.setup.m;
        let (both, _) = trial.setup.supersample(trial.number, &trial.sample, n);
        trial.workspace.supremum_at(&trial.sample, &both, (0..m + n).map(|i| weight(i >= m, m, n)))
    });
    pass.bracket("ghost_gap", -1.0..=1.0, |gap| *gap).finish().random()
}

/// σ_i/(m + n) for a position that is held out, or is not.
fn weight(held_out: bool, m: usize, n: usize) -> f64 {
    if held_out { 1.0 / n as f64 } else { -1.0 / m as f64 }
}

impl Workspace<'_> {
    fn transductive(
        &mut self,
        trial: usize,
        sample: &[Row],
        n: usize,
    ) -> Result<Transductive, FitError> {
        let m = sample.len();
        let setup = self.setup;
        let split = Matrix::from_fn(1, m + n, |_, i| weight(i >= m, m, n));
        let mut found =
            Transductive { peak: Bracket::exact(f64::NEG_INFINITY), ..Default::default() };

        let mut add =
            |workspace: &mut Self, supersample: &[Row], complexity: Bracket, probability: f64| {
                found.mean.add_weighted(probability, complexity);
                found
                    .split_gap
                    .add_weighted(probability, workspace.over_union(supersample, &split)?[0]);
                found.peak = found.peak.max(complexity);
                Ok::<(), FitError>(())
            };

        if let Draws::Random { sigmas, .. } = setup.draws {
            let (supersample, mut stream) = setup.supersample(trial, sample, n);
            let mut mean = Bracket::default();
            for supremum in self.transductive_draws(&supersample, sigmas, &mut stream)? {
                mean.add_weighted(1.0 / sigmas as f64, supremum);
            }
            add(self, &supersample, mean, 1.0)?;
        } else {
            for (rest, probability) in
                Enumeration::new(setup.population.size(), n, true).iter(setup.population.weights())
            {
                let supersample = [sample, &rest].concat();
                let complexity = self.exact_transductive(&supersample)?;
                add(self, &supersample, complexity, probability)?;
            }
        }
        Ok(found)
    }

    /// The suprema for `count` random weight vectors, whose mean estimates R̂_U.
    fn transductive_draws(
        &mut self,
        supersample: &[Row],
        count: usize,
        stream: &mut Stream,
    ) -> Result<Vec<Bracket>, FitError> {
        let size = supersample.len();
        let m = self.setup.m;
        let weights = Matrix::from_fn(count, size, |_, _| {
            weight(stream.random_range(0..size as u64) >= m as u64, m, size - m)
        });
        self.over_union(supersample, &weights)
    }

    fn exact_transductive(&mut self, supersample: &[Row]) -> Result<Bracket, FitError> {
        let size = supersample.len();
        let m = self.setup.m;
        let patterns: Vec<Vec<bool>> =
            (0..size).map(|_| [false, true]).multi_cartesian_product().collect();
        let weights = Matrix::from_fn(patterns.len(), size, |vector, i| {
            weight(patterns[vector][i], m, size - m)
        });
        let chance = |&held_out: &bool| (if held_out { size - m } else { m }) as f64 / size as f64;
        let mut mean = Bracket::default();
        for (pattern, supremum) in patterns.iter().zip(self.over_union(supersample, &weights)?) {
            mean.add_weighted(pattern.iter().map(chance).product(), supremum);
        }
        Ok(mean)
    }

    fn over_union(
        &mut self,
        supersample: &[Row],
        weights: &Matrix,
    ) -> Result<Vec<Bracket>, FitError> {
        let Setup { population, family, loss, m, proved, .. } = self.setup;
        let union = Union {
            family: &**family,
            cover: proved.cover,
            population,
            supersample,
            m: *m,
            loss: *loss,
        };
        union.suprema(weights, &mut self.solver, &mut self.scratch)
    }
}
