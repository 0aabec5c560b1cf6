//! The set of a sample, and the sets one swap away.

use stabilab_hypothesis_set::{Body, Bracket, Loss, LossPolytope, Lottery, Ranges, Sets, Solver};
use stabilab_learner::FitError;
use stabilab_linalg::dot;
use stabilab_sampler::{Batch, Points, Row, Run, Swap};

use crate::workspace::Counted;
use crate::{Setup, WeightedSwaps, Workspace, definitions};

/// The swaps of a batch hold about this many predictions at once.
const PREDICTIONS_IN_A_BATCH: usize = 1 << 22;

/// Which parts of a [`Neighbourhood`] to measure.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Asked {
    pub(crate) gap: bool,
    pub(crate) minimiser: bool,
    pub(crate) unseen_risk: bool,
    pub(crate) error_rate: bool,
    pub(crate) diameter: bool,
    pub(crate) diameter_max: bool,
    pub(crate) swaps: bool,
    pub(crate) gap_swaps: bool,
}

/// What one sample and its swaps show. Parts that were not asked for mean nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Neighbourhood {
    pub(crate) gap: Bracket,
    pub(crate) true_risk: f64,
    pub(crate) sample_risk: f64,
    /// `None` if the sample holds every row.
    pub(crate) unseen_risk: Option<f64>,
    pub(crate) error_rate: f64,
    pub(crate) minimiser_slack: f64,
    pub(crate) diameter: f64,
    pub(crate) diameter_max: f64,
    pub(crate) chi: f64,
    /// The largest shift of a loss range, and the swap that made it.
    pub(crate) beta: (f64, usize),
    pub(crate) beta_mean: f64,
    /// The most that a swap raised the greatest loss at the point that it removed.
    pub(crate) loss_rise: f64,
    /// The largest change of Ψ, and the swap that made its lower end.
    pub(crate) gap_change: (Bracket, usize),
    /// m/2 times the mean square of those changes.
    pub(crate) swap_variance: Bracket,
}

impl Neighbourhood {
    /// Adds the risks of the empirical minimiser, from each row's probability and share of the sample.
    fn add_minimiser(
        &mut self,
        solver: &mut Solver,
        body: Body<'_>,
        Setup { population, loss, .. }: &Setup,
        [probabilities, shares]: [&[f64]; 2],
        asked: Asked,
        values: &mut Vec<f64>,
    ) -> Result<(), FitError> {
        let at = population.points();
        if let Body::Lottery(lottery) = body {
            self.add_lottery(lottery, *loss, [probabilities, shares, at.labels()], values);
            return Ok(());
        }

        self.minimiser_slack = solver.minimiser(body, at, *loss, shares, values)?;
        self.true_risk = loss.weighted_sum(probabilities, values, at.labels());
        self.sample_risk = loss.weighted_sum(shares, values, at.labels());
        if asked.unseen_risk {
            self.unseen_risk = loss.mean_where_unseen([probabilities, shares, values, at.labels()]);
        }
        if asked.error_rate {
            self.error_rate = Loss::ZeroOne.weighted_sum(probabilities, values, at.labels());
        }
        Ok(())
    }

    /// The same of a random hypothesis. Each is a mean over its draw, the error rate too.
    fn add_lottery(
        &mut self,
        lottery: Lottery<'_>,
        loss: Loss,
        [probabilities, shares, labels]: [&[f64]; 3],
        losses: &mut Vec<f64>,
    ) {
        loss.of_lottery(lottery, labels, losses);
        self.true_risk = dot(probabilities, losses);
        self.sample_risk = dot(shares, losses);

        let unseen = || (0..shares.len()).filter(|&row| shares[row] == 0.0);
        let mass: f64 = unseen().map(|row| probabilities[row]).sum();
        let lost: f64 = unseen().map(|row| probabilities[row] * losses[row]).sum();
        self.unseen_risk = (mass > 0.0).then(|| lost / mass);

        Loss::ZeroOne.of_lottery(lottery, labels, losses);
        self.error_rate = dot(probabilities, losses);
    }

    fn add_diameter(&mut self, ranges: &Ranges, counted: Counted<'_>, shares: &[f64]) {
        let Counted { sample, runs } = counted;
        let part = |(row, _): &Run| shares[row.index()] * definitions::width(ranges, row.index());
        self.diameter = if runs.is_empty() {
            definitions::diameter(ranges, sample.iter().map(|row| row.index()))
        } else {
            runs.iter().map(part).sum()
        };
    }

    fn add_gap_change(&mut self, after: Bracket, swap: usize, weight: f64) {
        let before = self.gap;
        let (largest, at) = &mut self.gap_change;
        let least = (after.lower - before.upper).max(before.lower - after.upper);
        if least > largest.lower {
            largest.lower = least;
            *at = swap;
        }
        let most = (after.upper - before.lower).max(before.upper - after.lower);
        largest.upper = largest.upper.max(most);
        self.swap_variance.lower += weight * least.max(0.0).powi(2);
        self.swap_variance.upper += weight * most.powi(2);
    }
}

#[derive(Default)]
struct Buffers {
    /// The share of the sample at each row.
    shares: Vec<f64>,
    /// The weights of R(h) − R̂_S(h).
    gap_weights: Vec<f64>,
    before: Ranges,
    after: Ranges,
    values: Vec<f64>,
}

impl Buffers {
    fn weigh(&mut self, probabilities: &[f64], sample: Counted<'_>) {
        sample.shares(probabilities.len(), &mut self.shares);
        definitions::gap_weights(probabilities, &self.shares, &mut self.gap_weights);
    }
}

pub(crate) fn swaps_in_a_batch(points: usize) -> usize {
    (PREDICTIONS_IN_A_BATCH / points).clamp(1, 64)
}

/// The swaps in batches of bounded size, each with the index of its first; at least one batch.
pub(crate) fn batches(swaps: &[Swap], points: usize) -> impl Iterator<Item = (usize, &[Swap])> {
    let size = swaps_in_a_batch(points);
    (0..swaps.len().max(1))
        .step_by(size)
        .map(move |first| (first, &swaps[first..swaps.len().min(first + size)]))
}

impl Setup {
    /// The mean of some values at a point that is independent of the row that a swap `added`,
    /// from their `whole` mean.
    fn mean_apart_from(
        &self,
        added: Row,
        whole: f64,
        value: impl Fn(usize) -> f64,
        probabilities: &[f64],
    ) -> f64 {
        let spent = self.sampling.spent_by(added);
        if spent.is_empty() {
            return whole;
        }

        let own = spent.iter().map(|row| row.index());
        let share: f64 = own.clone().map(|row| probabilities[row]).sum();
        (whole - own.map(|row| probabilities[row] * value(row)).sum::<f64>()).max(0.0)
            / (1.0 - share)
    }
}

impl Workspace<'_> {
    /// Ψ of any sample.
    pub fn gap(&mut self, sample: &[Row]) -> Result<Bracket, FitError> {
        let asked = Asked { gap: true, ..Asked::default() };
        Ok(self.neighbourhood(sample, &WeightedSwaps::default(), asked)?.gap)
    }

    /// Measures a sample and its swaps at every row.
    pub(crate) fn neighbourhood<'s>(
        &mut self,
        sample: impl Into<Counted<'s>>,
        swaps: &WeightedSwaps,
        asked: Asked,
    ) -> Result<Neighbourhood, FitError> {
        let counted @ Counted { sample, runs } = sample.into();
        let setup @ Setup { population, family, loss, meter, .. } = self.setup;
        let at = population.points();
        let probabilities = &*setup.risk_weights(sample);
        let solver = &mut self.solver;
        let share = 1.0 / sample.len() as f64;
        let ranged = asked.diameter || asked.diameter_max || asked.swaps;
        let made = if asked.swaps || asked.gap_swaps { swaps.swaps.as_slice() } else { &[] };
        let mut found = Neighbourhood { loss_rise: -1.0, ..Neighbourhood::default() };

        self.scratch.with(|buffers: &mut Buffers, scratch| {
            buffers.weigh(probabilities, counted);
            let Buffers { shares, gap_weights, before, after, values } = buffers;
            for (first, batch) in batches(made, at.count()) {
                let neighbours = Batch::Neighbours { sample, swaps: batch };
                let mut sets = Sets::new(population, neighbours, at).with_runs(runs);
                sets.wants_intervals = ranged;
                meter.visit_sets(&**family, &sets, scratch, &mut |index, body| {
                    if let Some(number) = index.checked_sub(1).map(|index| first + index) {
                        let removed = sample[made[number].position].index();
                        let added = made[number].replacement.index();
                        if asked.swaps {
                            solver.loss_ranges(body, at, *loss, after)?;
                            let weight = swaps.weights[number];
                            let [largest, mean] =
                                definitions::largest_and_mean_shift(before, after, probabilities);
                            if largest > found.beta.0 {
                                found.beta = (largest, number);
                            }
                            found.beta_mean += weight
                                * setup.mean_apart_from(
                                    made[number].replacement,
                                    mean,
                                    |row| definitions::shift(before, after, row),
                                    probabilities,
                                );
                            found.chi +=
                                weight * definitions::cross_validation(before, after, removed);
                            found.loss_rise =
                                found.loss_rise.max(after.high[removed] - before.high[removed]);
                        }
                        if asked.gap_swaps {
                            values.clone_from(gap_weights);
                            values[removed] += share;
                            values[added] -= share;
                            let gap = solver.supremum(body, at, *loss, values)?;
                            found.add_gap_change(
                                gap,
                                number,
                                swaps.weights[number] / (2.0 * share),
                            );
                        }
                    } else if first == 0 {
                        if asked.gap || asked.gap_swaps {
                            found.gap = solver.supremum(body, at, *loss, gap_weights)?;
                        }
                        if asked.minimiser || asked.unseen_risk || asked.error_rate {
                            let rows = [probabilities, &**shares];
                            found.add_minimiser(solver, body, setup, rows, asked, values)?;
                        }
                        if ranged {
                            solver.loss_ranges(body, at, *loss, before)?;
                            found.add_diameter(before, counted, shares);
                        }
                        if asked.diameter_max {
                            let drawn = (0..shares.len()).filter(|&row| shares[row] > 0.0);
                            found.diameter_max = definitions::largest_width(before, drawn);
                        }
                    }
                    Ok(())
                })?;
            }
            Ok(found)
        })
    }

    /// Δ at one sample, looking only at its own rows. For each swap, `each` gets its index and
    /// the loss range at the removed point, before and after.
    pub(crate) fn at_own_points(
        &mut self,
        sample: &[Row],
        swaps: &[Swap],
        mut each: impl FnMut(usize, Bracket, Bracket),
    ) -> Result<f64, FitError> {
        let Setup { population, family, loss, meter, .. } = self.setup;
        self.scratch.with(
            |(at, point_at, before, after): &mut (Points, Vec<usize>, Ranges, Ranges), scratch| {
                population.gather(sample, at, point_at);
                for (first, batch) in batches(swaps, at.count()) {
                    let sets =
                        Sets::new(population, Batch::Neighbours { sample, swaps: batch }, at)
                            .with_intervals();
                    meter.visit_sets(&**family, &sets, scratch, &mut |index, body| {
                        let Some(index) = index.checked_sub(1) else {
                            return self.solver.loss_ranges(body, at, *loss, before);
                        };
                        self.solver.loss_ranges(body, at, *loss, after)?;
                        let point = point_at[batch[index].position];
                        let range = |ranges: &Ranges| Bracket {
                            lower: ranges.low[point],
                            upper: ranges.high[point],
                        };
                        each(first + index, range(before), range(after));
                        Ok(())
                    })?;
                }
                Ok(definitions::diameter(before, point_at.iter().copied()))
            },
        )
    }

    /// The loss ranges of a sample's set at some rows, in the order of [`Points`].
    pub(crate) fn ranges_at(&mut self, sample: &[Row], rows: &[Row]) -> Result<Ranges, FitError> {
        let Setup { population, family, loss, meter, .. } = self.setup;
        let mut ranges = Ranges::default();
        self.scratch.with(|(at, point_at): &mut (Points, Vec<usize>), scratch| {
            population.gather(rows, at, point_at);
            let sets = Sets::new(population, Batch::single(sample), at).with_intervals();
            meter.visit_sets(&**family, &sets, scratch, &mut |_, body| {
                self.solver.loss_ranges(body, at, *loss, &mut ranges)
            })
        })?;
        Ok(ranges)
    }

    /// Gives `each` of these rows its greatest loss, and how far one swap shifts its loss range.
    pub(crate) fn shifts_at(
        &mut self,
        sample: &[Row],
        swap: Swap,
        rows: &[Row],
        mut each: impl FnMut(Row, f64, f64),
    ) -> Result<(), FitError> {
        let Setup { population, family, loss, meter, .. } = self.setup;
        self.scratch.with(|(at, point_at, buffers): &mut (Points, Vec<usize>, Buffers), scratch| {
            let Buffers { before, after, .. } = buffers;
            population.gather(rows, at, point_at);
            let swaps = &[swap];
            let sets = Sets::new(population, Batch::Neighbours { sample, swaps }, at);
            meter.visit_sets(&**family, &sets.with_intervals(), scratch, &mut |index, body| {
                self.solver.loss_ranges(body, at, *loss, if index == 0 { before } else { after })
            })?;
            for (point, &row) in at.rows().iter().enumerate() {
                each(row, before.high[point], definitions::shift(before, after, point));
            }
            Ok(())
        })
    }

    /// The distance of Definition 1 to the farthest of these neighbours, and which that is. Where
    /// it cannot be solved, the bracket runs from the largest shift of a range up to the proved β.
    pub(crate) fn set_distance(
        &mut self,
        Counted { sample, runs }: Counted<'_>,
        swaps: &[Swap],
    ) -> Result<(Bracket, usize), FitError> {
        let Setup { population, family, loss, meter, .. } = self.setup;
        let at = population.points();
        let solver = &mut self.solver;
        let mut largest = Bracket::new(0.0, 0.0);
        let mut farthest = 0;
        let mut solved = true;
        let mut ranges_suffice = false;
        let mut polytope: Option<LossPolytope> = None;

        self.scratch.with(|Buffers { before, after, .. }, scratch| {
            batches(swaps, at.count()).try_for_each(|(first, batch)| {
                let sets = Sets::new(population, Batch::Neighbours { sample, swaps: batch }, at)
                    .with_runs(runs)
                    .with_intervals();
                meter.visit_sets(&**family, &sets, scratch, &mut |index, body| {
                    if index == 0 {
                        ranges_suffice = body.ranges_give_distance(at, *loss);
                        polytope = solver.loss_polytope(body, at, *loss)?;
                        return solver.loss_ranges(body, at, *loss, before);
                    }
                    solver.loss_ranges(body, at, *loss, after)?;
                    let [shift, _] =
                        definitions::largest_and_mean_shift(before, after, population.weights());
                    let mut distance =
                        Bracket::new(shift.max(largest.lower), shift.max(largest.upper));
                    if !(ranges_suffice && body.ranges_give_distance(at, *loss)) {
                        match (&polytope, solver.loss_polytope(body, at, *loss)?) {
                            (Some(own), Some(other)) if own.is_comparable(&other) => {
                                distance = own.distance_or(&other, distance)?
                            }
                            _ => solved = false,
                        }
                    }
                    if distance.lower > largest.lower {
                        farthest = first + index - 1;
                    }
                    largest = distance;
                    Ok(())
                })
            })
        })?;

        let upper = if solved { largest.upper } else { self.setup.beta().max(largest.upper) };
        Ok((Bracket::new(largest.lower, upper), farthest))
    }
}
