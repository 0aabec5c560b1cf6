//! One posterior against a list of all stumps, and each way to make many against that plain one.

use itertools::{Itertools, izip};
use rand::RngExt;
use stabilab_hypothesis_set::Loss;
use stabilab_hypothesis_set::gibbs::*;
use stabilab_learner::Scratch;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Population, Row, Stream};

use crate::support::*;

/// η = γ/m, on both sides of every change of method.
const ETAS: [f64; 7] = [0.0, 0.3, 4.0, 19.0, 21.0, 900.0, f64::INFINITY];

struct Case {
    population: Population,
    /// With a column for each member, in the class's own order.
    predictions: Matrix,
    loss: Loss,
    gibbs: Gibbs,
    m: usize,
    rng: Stream,
}

/// The predictions of each stump and of the two constants, in a column.
fn all_stumps(population: &Population, most_cuts: usize) -> Matrix {
    let mut cuts = Vec::new();
    for feature in 0..population.dimension() {
        let values = population.rows().map(|row| population.x(row)[feature]);
        let distinct = values.sorted_by(f64::total_cmp).dedup().collect_vec();
        // The values are dealt into equal runs, and each but the last ends at a cut.
        let runs = distinct.len().min(most_cuts + 1);
        let last_of = |run: usize| distinct[(run * distinct.len()).div_ceil(runs) - 1];
        cuts.extend((1..runs).map(|run| (feature, last_of(run))));
    }
    cuts.push((0, f64::INFINITY));

    Matrix::from_fn(population.size(), 2 * cuts.len(), |row, member| {
        let (feature, threshold) = cuts[member / 2];
        let is_below = population.x(Row::new(row))[feature] <= threshold;
        if is_below == (member % 2 == 0) { 1.0 } else { -1.0 }
    })
}

impl Case {
    fn draw(number: u64) -> Self {
        let mut rng = rng(number);
        let [m, rows, features] = [1..30, 2..25, 1..4].map(|range| rng.random_range(range));
        let population = population(&mut rng, rows, features);
        let loss = LOSSES[rng.random_range(0..LOSSES.len())];
        let gamma = m as f64 * ETAS[number as usize % ETAS.len()];

        let (predictions, gibbs) = if rng.random() {
            let most_cuts = rng.random_range(1..40);
            let class = Stumps::new(&population, loss, most_cuts);
            (all_stumps(&population, most_cuts), Gibbs::new(class, gamma, m))
        } else {
            let members = rng.random_range(1..40);
            let halves = |_, _| f64::from(rng.random_range(-2..=2)) / 2.0;
            let predictions = Matrix::from_fn(rows, members, halves);
            let class = Listed::new(predictions.clone(), population.labels(), loss);
            (predictions, Gibbs::new(class, gamma, m))
        };
        Self { population, predictions, loss, gibbs, m, rng }
    }

    fn loss_of(&self, member: usize, row: Row) -> f64 {
        self.loss.value(self.predictions[(row.index(), member)], self.population.y(row))
    }

    fn samples(&mut self, count: usize, size: usize) -> Vec<Vec<Row>> {
        (0..count).map(|_| sample(&mut self.rng, &self.population, size)).collect()
    }

    fn posterior(&self, sample: &[Row]) -> Posterior {
        let mut posterior = Posterior::default();
        self.gibbs.fit(sample, &mut posterior);
        posterior
    }

    #[track_caller]
    fn assert_is_mean(&self, means: &Matrix, column: usize, samples: &[Vec<Row>]) {
        let all = samples.iter().map(|sample| self.posterior(sample)).collect_vec();
        for member in 0..self.predictions.columns() {
            let mean = all.iter().map(|of| of.chances[member]).sum::<f64>() / all.len() as f64;
            assert_close(means[(member, column)], mean, 1e-10);
        }
    }

    /// `samples` has one for each group in turn.
    #[track_caller]
    fn assert_are_groups(&self, groups: &Groups, count: usize, samples: &[Vec<Row>]) {
        for group in 0..count {
            let own = samples.iter().skip(group).step_by(count).cloned().collect_vec();
            self.assert_is_mean(&groups.means, group, &own);
        }
        let entropy: f64 = samples.iter().map(|sample| self.posterior(sample).entropy()).sum();
        assert_close(groups.entropy, entropy / samples.len() as f64, 1e-9);
    }
}

fn add_next<'a>(samples: &mut impl Iterator<Item = &'a Vec<Row>>, tally: &mut Tally<'_>) {
    samples.next().unwrap().iter().for_each(|&row| tally.add(row));
}

#[test]
fn a_posterior_and_its_mean_losses_are_those_of_the_definition() {
    for number in 0..140 {
        let mut case = Case::draw(number);
        let sample = case.samples(1, case.m).remove(0);
        let members = 0..case.predictions.columns();
        let total = |member| sample.iter().map(|&row| case.loss_of(member, row)).sum::<f64>();
        let least = members.clone().map(total).fold(f64::INFINITY, f64::min);

        let weight = |member| match total(member) - least {
            excess if excess < 1e-11 => 1.0,
            excess => (-case.gibbs.eta() * excess).exp(),
        };
        let mass: f64 = members.clone().map(weight).sum();
        let chances = case.posterior(&sample).chances;
        for (member, &chance) in members.clone().zip_eq(&chances) {
            assert_close(chance, weight(member) / mass, 1e-10);
        }

        let buffers = &mut LotteryBuffers::default();
        let mut losses = Vec::new();
        let lottery = case.gibbs.class().lottery(&chances, case.population.points(), buffers);
        case.loss.of_lottery(lottery, case.population.labels(), &mut losses);
        for (row, found) in case.population.rows().zip_eq(losses) {
            let mean = members.clone().map(|member| chances[member] * case.loss_of(member, row));
            assert_close(found, mean.sum(), 1e-10);
        }
    }
}

#[test]
fn groups_of_posteriors_are_those_that_are_made_one_at_a_time() {
    let mut groups = Groups::default();
    for number in 0..140 {
        let mut case = Case::draw(number);
        let shape @ [count, size] = [2..17, 1..4].map(|range| case.rng.random_range(range));
        let samples = case.samples(count * size, case.m);

        let next = &mut samples.iter();
        groups.fit(&case.gibbs, shape, |tally| add_next(next, tally));
        case.assert_are_groups(&groups, count, &samples);

        if case.gibbs.eta().is_finite() {
            let all = samples.iter().map(|sample| case.posterior(sample)).collect_vec();
            let divergence = |pair: Vec<&Posterior>| -> f64 {
                let members = izip!(&pair[0].chances, &pair[0].ln_chances, &pair[1].ln_chances);
                members.map(|(chance, own, other)| chance * (own - other)).sum()
            };
            let pairs = (all.len() * (all.len() - 1)) as f64;
            let mean = all.iter().permutations(2).map(divergence).sum::<f64>() / pairs;
            assert_close(groups.mean_divergence(&case.gibbs), mean, 1e-8 * (1.0 + mean));
        }
    }
}

#[test]
fn a_complement_has_the_posterior_of_the_other_half() {
    let mut groups = Groups::default();
    for number in 0..140 {
        let mut case = Case::draw(number);
        let count = case.rng.random_range(2..17);
        let sides = case.samples(2, case.m);
        let masks = (0..count).map(|_| case.rng.random::<u32>()).collect_vec();
        let picked = |mask: u32| (0..case.m).map(|i| sides[(mask >> i & 1) as usize][i]).collect();
        let complements = masks.iter().map(|mask| !mask);
        let samples: Vec<Vec<Row>> = masks.iter().copied().chain(complements).map(picked).collect();

        let next = &mut samples.iter();
        let whole = sides.concat();
        groups.fit_with_complements(&case.gibbs, [count, 1], &whole, |tally| add_next(next, tally));
        case.assert_are_groups(&groups, count, &samples);
    }
}

#[test]
fn adding_a_last_row_gives_the_posteriors_of_the_completed_samples() {
    let scratch = &mut Scratch::default();
    for number in 0..70 {
        let mut case = Case::draw(number);
        let count = case.rng.random_range(1..6);
        let firsts = case.samples(count, (case.m - 1) / 2);
        let seconds = case.samples(count, case.m / 2);
        let last: [Row; SIDE_BY_SIDE] = case.samples(1, SIDE_BY_SIDE).remove(0).try_into().unwrap();

        let mut next = [firsts.iter(), seconds.iter()];
        let draw = |part, tally: &mut Tally<'_>| add_next(&mut next[part as usize], tally);
        let mut means = [Matrix::default()];
        with_each_row(&case.gibbs, count, draw, &last, &mut means, scratch);

        // At a large η with whole losses, every first part is joined to every second.
        let joins_all = case.gibbs.eta() > 20.0 && case.gibbs.class().has_whole_losses();
        let pairs = (0..count).cartesian_product(0..count);
        let joined = pairs.filter(|(first, second)| first == second || joins_all);
        for (column, &row) in last.iter().enumerate() {
            let completed = |(a, b): (usize, usize)| [&firsts[a][..], &seconds[b], &[row]].concat();
            case.assert_is_mean(&means[0], column, &joined.clone().map(completed).collect_vec());
        }
    }
}
