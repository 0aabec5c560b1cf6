//! What any learner's losses tell of the mask that picked its sample from a supersample.

use std::f64::consts::LN_2;
use std::iter::repeat_n;

use itertools::Itertools;
use rand::RngExt;
use stabilab_hypothesis_set::{Ranges, Sets};
use stabilab_learner::FitError;
use stabilab_sampler::{Batch, Points, Purpose, Row, SampleList};

use crate::information::ends::of_two_laws;
use crate::{Constants, Draws, Pass, Setup, Subject, Trial, Workspace};

/// So many masks are fitted at once.
const MASKS_IN_A_BATCH: usize = 32;

/// The pass, with `masks` random masks and their complements. An enumeration has every mask.
pub fn masks(given: &Constants) -> Pass<Setup> {
    let count = given.count("masks");
    let most = (2.0 * LN_2).sqrt();
    let pass = Setup::pass(format!("masks-{count}"), move |trial| measure(trial, count))
        .value("mask_bound", 0.0..=most, move |bound| bound.min(most))
        .finish()
        .at_points(|m| 2 * m)
        .building(|size| (2.0 * size.rows as f64).powf(size.m as f64));
    Pass { further_sets: 2 * count, ..pass }
}

fn measure(trial: &mut Trial<'_>, count: usize) -> Result<f64, FitError> {
    let Setup { population, m, draws, .. } = trial.setup;
    if *draws != Draws::Listed {
        let stream = &mut trial.stream(Purpose::Masks);
        let mut ghost = Vec::new();
        population.draw_sample(*m, stream, &mut ghost);

        let with_complement = |_| {
            let mask: Vec<bool> = (0..*m).map(|_| stream.random()).collect();
            [mask.iter().map(|bit| !bit).collect(), mask]
        };
        let masks = (0..count).flat_map(with_complement);
        return of_supersample(&mut trial.workspace, [&trial.sample, &ghost], masks);
    }

    let mut mean = 0.0;
    for ghost in repeat_n(population.rows(), *m).multi_cartesian_product() {
        let probability: f64 = ghost.iter().map(|row| population.weights()[row.index()]).product();
        let masks = repeat_n([false, true], *m).multi_cartesian_product();
        mean += probability * of_supersample(&mut trial.workspace, [&trial.sample, &ghost], masks)?;
    }
    Ok(mean)
}

/// Fits on each mask, which picks the second point of a pair where it is set.
fn of_supersample(
    workspace: &mut Workspace<'_>,
    points: [&[Row]; 2],
    masks: impl Iterator<Item = Vec<bool>>,
) -> Result<f64, FitError> {
    let Workspace { setup: Setup { population, family, loss, meter, m, .. }, solver, scratch } =
        workspace;
    let mut tables = vec![PairTable::default(); *m];

    scratch.with(
        |(at, point_at, samples, losses): &mut (Points, Vec<usize>, SampleList, Ranges),
         scratch| {
            population.gather(&points.concat(), at, point_at);
            for batch in &masks.chunks(MASKS_IN_A_BATCH) {
                let batch = batch.collect_vec();
                samples.clear();
                for mask in &batch {
                    samples.push(
                        mask.iter().enumerate().map(|(pair, &bit)| points[usize::from(bit)][pair]),
                    );
                }

                let sets = Sets::new(population, Batch::Listed(samples), at);
                meter.visit_sets(&**family, &sets, scratch, &mut |index, body| {
                    // The set has one member, so either end of a range is its loss.
                    solver.loss_ranges(body, at, *loss, losses)?;
                    for (pair, table) in tables.iter_mut().enumerate() {
                        let difference =
                            losses.low[point_at[m + pair]] - losses.low[point_at[pair]];
                        table.add(batch[index][pair], difference);
                    }
                    Ok(())
                })?;
            }
            Ok(mean_root(&tables))
        },
    )
}

/// For one pair and each value of its bit: how often the loss difference was −1, 0 and 1.
#[derive(Clone, Copy, Default)]
struct PairTable([[f64; 3]; 2]);

impl PairTable {
    /// A difference between two of those values is shared out between them, which keeps its mean.
    fn add(&mut self, bit: bool, difference: f64) {
        let counts = &mut self.0[usize::from(bit)];
        counts[if difference < 0.0 { 0 } else { 2 }] += difference.abs();
        counts[1] += 1.0 - difference.abs();
    }

    fn information(self) -> f64 {
        let [first, second] =
            self.0.map(|counts| counts.map(|count| count / counts.iter().sum::<f64>()));
        of_two_laws(first.into_iter().zip(second).map(|(a, b)| [a, b]))
    }
}

fn mean_root(tables: &[PairTable]) -> f64 {
    tables.iter().map(|table| (2.0 * table.information()).sqrt()).sum::<f64>() / tables.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The value is that of `tests/exact/atlas.py`.
    #[test]
    fn four_fits_on_two_pairs_give_the_enumerated_value() {
        let fits = [
            ([false, false], [1.0, 0.0]),
            ([true, true], [-1.0, 0.0]),
            ([false, true], [0.0, -1.0]),
            ([true, false], [0.0, 0.0]),
        ];
        let mut tables = [PairTable::default(); 2];
        for (mask, differences) in fits {
            (0..2).for_each(|pair| tables[pair].add(mask[pair], differences[pair]));
        }
        assert!((mean_root(&tables) - 0.744729398).abs() < 1e-9);
    }
}
