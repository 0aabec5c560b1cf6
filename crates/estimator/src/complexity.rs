//! The Rademacher complexity of Definition 5, whose set moves with the signs.

use stabilab_hypothesis_set::{Body, Bracket, Sets, Solver};
use stabilab_learner::FitError;
use stabilab_linalg::dot;
use stabilab_sampler::{Batch, Points, Population, Purpose, Row, Signs};

use crate::enumeration::Enumeration;
use crate::neighbourhood::Asked;
use crate::signed_counts::signed_counts;
use crate::workspace::{Counted, scatter};
use crate::{Draws, Setup, WeightedSwaps, Workspace, definitions};

/// Sign vectors are drawn and fitted this many at a time.
pub(crate) const SIGNS_IN_A_BATCH: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AskedComplexities {
    pub(crate) losses: bool,
    pub(crate) predictions: bool,
    /// Whether every set is known to have one member.
    pub(crate) are_single: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Complexities {
    pub(crate) losses: Bracket,
    pub(crate) predictions: f64,
    /// r_T·r_{S∪T} of Lemma 11.
    pub(crate) norm_product: f64,
}

#[derive(Default)]
struct Buffers {
    ghost: Vec<Row>,
    signs: Signs,
    at: Points,
    point_at: Vec<usize>,
    c: Vec<f64>,
}

impl Workspace<'_> {
    /// The complexity of the losses, of the predictions, or of both, in one trial.
    pub(crate) fn complexities(
        &mut self,
        trial: usize,
        counted @ Counted { sample, runs }: Counted<'_>,
        asked: AskedComplexities,
    ) -> Result<Complexities, FitError> {
        if asked.are_single && !asked.predictions && !runs.is_empty() {
            return self.complexity_of_one(counted);
        }

        let Setup { population, family, loss, m, draws, meter, .. } = self.setup;
        let mut found = Complexities::default();
        let mut add = |solver: &mut Solver, body: Body<'_>, at: &Points, c: &[f64], weight: f64| {
            if asked.losses {
                found.losses.add_weighted(weight, solver.supremum(body, at, *loss, c)?);
            }
            if asked.predictions {
                found.predictions += weight * solver.support(body, at, c)?;
            }
            Ok(())
        };

        let norm_product = if let Draws::Random { sigmas, .. } = *draws {
            self.visit_mixed_sets(trial, sample, sigmas, |solver, body, at, c| {
                add(solver, body, at, c, 1.0 / sigmas as f64)
            })?;
            self.scratch.with(|Buffers { ghost, .. }, _| {
                if asked.predictions {
                    self.setup.draw(Purpose::Ghost, trial, sample, ghost);
                    norm_product(population, sample, ghost)
                } else {
                    0.0
                }
            })
        } else {
            let at = population.points();
            let law = signed_counts(population.weights(), sample);
            meter.visit_sets(
                &**family,
                &Sets::new(population, Batch::single(sample), at),
                &mut self.scratch,
                &mut |_, body| {
                    let mut c = Vec::new();
                    law.iter().try_for_each(|(counts, probability)| {
                        c.clear();
                        c.extend(counts.iter().map(|&count| f64::from(count) / *m as f64));
                        add(&mut self.solver, body, at, &c, *probability)
                    })
                },
            )?;
            let ghosts = asked.predictions.then(|| Enumeration::new(population.size(), *m, true));
            ghosts
                .iter()
                .flat_map(|ghosts| ghosts.iter(population.weights()))
                .map(|(ghost, p)| p * norm_product(population, sample, &ghost))
                .sum()
        };
        Ok(Complexities { norm_product, ..found })
    }

    /// With one member there is no supremum, so the mean over the signs can be taken first. Half of
    /// the points are then the mixed sample's and half are fresh, which leaves half of its gap.
    fn complexity_of_one(&mut self, mixed: Counted<'_>) -> Result<Complexities, FitError> {
        let asked = Asked { gap: true, ..Asked::default() };
        let gap = self.neighbourhood(mixed, &WeightedSwaps::default(), asked)?.gap;
        let losses = Bracket { lower: gap.lower / 2.0, upper: gap.upper / 2.0 };
        Ok(Complexities { losses, ..Complexities::default() })
    }

    /// For each sign vector, builds the set of S_{T,σ} and visits it at T with the weights σ/m.
    pub(crate) fn visit_mixed_sets(
        &mut self,
        trial: usize,
        sample: &[Row],
        count: usize,
        mut visit: impl FnMut(&mut Solver, Body<'_>, &Points, &[f64]) -> Result<(), FitError>,
    ) -> Result<(), FitError> {
        let setup = self.setup;
        let Setup { population, family, m, meter, .. } = setup;
        self.scratch.with(|Buffers { ghost, signs, at, point_at, c }, scratch| {
            setup.draw(Purpose::Ghost, trial, sample, ghost);
            population.gather(ghost, at, point_at);
            let mut stream = setup.stream(Purpose::Signs, trial);
            (0..count).step_by(SIGNS_IN_A_BATCH).try_for_each(|first| {
                signs.draw(SIGNS_IN_A_BATCH.min(count - first), *m, &mut stream);
                let sets = Sets::new(population, Batch::Mixed { sample, ghost, signs }, at);
                meter.visit_sets(&**family, &sets, scratch, &mut |vector, body| {
                    let weights = definitions::rademacher_weights(signs.negative(vector));
                    scatter(point_at, weights, at.count(), c);
                    visit(&mut self.solver, body, at, c)
                })
            })
        })
    }
}

fn norm_product(population: &Population, sample: &[Row], ghost: &[Row]) -> f64 {
    let squared = |&row: &Row| dot(population.x(row), population.x(row));
    let mean = ghost.iter().map(squared).sum::<f64>() / ghost.len() as f64;
    (mean * sample.iter().chain(ghost).map(squared).fold(0.0, f64::max)).sqrt()
}
