//! One random trial's brackets. Each has draws of its own, and none uses the trial's sample.

use std::ops::Range;

use rand::Rng;
use stabilab_hypothesis_set::Bracket;
use stabilab_hypothesis_set::gibbs::{Gibbs, Groups, Part, SIDE_BY_SIDE, Tally, with_each_row};
use stabilab_linalg::{Matrix, add_scaled};
use stabilab_sampler::{Population, Purpose, Row, Stream};

use super::ends::{self, PRIOR_SHARE};
use crate::{Draws, Setup, Trial};

/// The rows that are tried as the one point. Their number adds a share 1/31 to the high end.
const ROWS: usize = 32;
/// The pairs that are tried as the first of a supersample.
const PAIRS: usize = 8;

/// A pass's buffers, as [`Pass::buffers`](crate::Pass::buffers) names them.
pub(crate) type Buffers = (&'static str, fn(&Setup) -> f64);

/// Four matrices with a column for each group.
pub(crate) const OF_GROUPS: Buffers = ("groups", |setup| numbers_held(setup, 4 * SIDE_BY_SIDE));
/// Two blocks of samples, and six or five matrices with a column for each last point.
pub(crate) const OF_ROWS: Buffers =
    ("last points", |setup| numbers_held(setup, 4 * SIDE_BY_SIDE + 6 * ROWS));
pub(crate) const OF_PAIRS: Buffers =
    ("last points", |setup| numbers_held(setup, 4 * SIDE_BY_SIDE + 5 * 2 * PAIRS));

/// If a random trial holds so many numbers for each member of the class.
fn numbers_held(setup: &Setup, for_each_member: usize) -> f64 {
    let Some(gibbs) = setup.family.gibbs() else { return 0.0 };
    let members = gibbs.class().size() as f64;
    let rows = setup.population.size() as f64;

    match setup.draws {
        Draws::Listed => members * (2.0 * rows + 8.0),
        Draws::Random { .. } => members * for_each_member as f64 + 32.0 * rows + setup.m as f64,
    }
}

/// How many groups so many draws make, and the size of each. It rounds the draws up.
pub(crate) fn grouped(draws: usize) -> [usize; 2] {
    let groups = draws.min(SIDE_BY_SIDE);
    [groups, draws.div_ceil(groups)]
}

/// `mi` and `lautum`.
pub(crate) fn of_sample(gibbs: &Gibbs, trial: &mut Trial<'_>) -> [Bracket; 2] {
    let Setup { population, m, posteriors, .. } = trial.setup;
    let stream = &mut trial.stream(Purpose::Posteriors);

    trial.workspace.scratch.with(|groups: &mut Groups, _| {
        groups.fit(gibbs, grouped(*posteriors), |tally| add_draws(population, *m, stream, tally));
        let mi = ends::of_groups(&groups.means, groups.entropy, PRIOR_SHARE);

        // The mean KL between two posteriors is the sum of the two informations.
        let both = groups.mean_divergence(gibbs);
        [mi, Bracket { lower: both - mi.upper, upper: both - mi.lower }]
    })
}

/// `cmi`. Each mask has its complement in its own group.
pub(crate) fn of_mask(gibbs: &Gibbs, trial: &mut Trial<'_>) -> [Bracket; 1] {
    let Setup { population, m, posteriors, .. } = trial.setup;
    let stream = &mut trial.stream(Purpose::Masks);
    let pairs = draw_pairs(population, *m, stream);

    trial.workspace.scratch.with(|groups: &mut Groups, _| {
        let masked = |tally: &mut Tally<'_>| add_masked(&pairs, stream, tally);
        groups.fit_with_complements(gibbs, grouped(posteriors / 2), pairs.as_flattened(), masked);
        [ends::of_groups(&groups.means, groups.entropy, PRIOR_SHARE)]
    })
}

/// The prior's share in the reference law of `mi_one`. It adds as much to the high end, and the
/// information itself can fall as 1/m².
pub(crate) fn prior_share_for_one_point(m: usize) -> f64 {
    PRIOR_SHARE / (m as f64).powi(2)
}

/// Two independent estimates of the posterior's law given one point, with a column for each point.
#[derive(Default)]
struct Halves {
    halves: [Matrix; 2],
    both: Matrix,
    /// The same for one pair of points, and for the difference of the losses there.
    pair: [Vec<[f64; 2]>; 2],
    losses: [Vec<f64>; 2],
}

/// `mi_one`.
pub(crate) fn of_one_point(gibbs: &Gibbs, trial: &mut Trial<'_>) -> [Bracket; 1] {
    let Setup { population, m, posteriors, .. } = trial.setup;
    let stream = &mut trial.stream(Purpose::OnePoint);
    let rows: [Row; ROWS] = std::array::from_fn(|_| population.draw(stream));

    trial.workspace.scratch.with(|Halves { halves, both, .. }, scratch| {
        let others = |part, tally: &mut Tally<'_>| {
            add_draws(population, positions(part, m - 1).len(), stream, tally)
        };
        with_each_row(gibbs, posteriors / 2, others, &rows, halves, scratch);

        let mean_entropy = average(halves, both);
        let upper = ends::of_groups(both, mean_entropy, prior_share_for_one_point(*m)).upper;
        [Bracket {
            lower: ends::by_decoding::<ROWS>(halves[0].as_arrays(), halves[1].as_arrays())
                .min(upper),
            upper,
        }]
    })
}

/// Makes `both` the mean of the halves, and returns the mean entropy of its columns.
fn average([first, second]: &[Matrix; 2], both: &mut Matrix) -> f64 {
    both.reset(first.rows(), ROWS);
    let means = both.as_arrays_mut::<ROWS>().as_flattened_mut();
    for half in [first, second] {
        add_scaled(means, 0.5, half.as_arrays::<ROWS>().as_flattened());
    }
    ends::entropy(means) / ROWS as f64
}

/// `cmi_one` and `cmi_loss`. The first pair is independent of the others, so several can share
/// the others' masks.
pub(crate) fn of_one_bit(gibbs: &Gibbs, trial: &mut Trial<'_>) -> [Bracket; 2] {
    let Setup { population, m, posteriors, .. } = trial.setup;
    let stream = &mut trial.stream(Purpose::OnePair);
    let others = draw_pairs(population, m - 1, stream);
    let firsts: [Row; 2 * PAIRS] = std::array::from_fn(|_| population.draw(stream));

    trial.workspace.scratch.with(|Halves { halves, pair, losses, .. }, scratch| {
        let masked = |part, tally: &mut Tally<'_>| {
            add_masked(&others[positions(part, m - 1)], stream, tally);
        };
        with_each_row(gibbs, posteriors / 2, masked, &firsts, halves, scratch);

        let members = gibbs.class().size();
        let mut found = [Bracket::default(); 2];
        for (index, rows) in firsts.chunks(2).enumerate() {
            gather_pair(halves, index, 0..members, members, pair);
            found[0].add_weighted(1.0 / PAIRS as f64, about_one_bit(pair));

            rows.iter().zip(&mut *losses).for_each(|(&row, out)| gibbs.class().totals(&[row], out));
            let (differences, count) = ends::by_loss_difference(&losses[0], &losses[1]);
            gather_pair(halves, index, differences.into_iter(), count, pair);
            found[1].add_weighted(1.0 / PAIRS as f64, about_one_bit(pair));
        }
        found
    })
}

/// Takes the two laws of one pair from each half. `outcomes` says which of `count` each member gives.
fn gather_pair(
    halves: &[Matrix; 2],
    pair: usize,
    outcomes: impl Iterator<Item = usize> + Clone,
    count: usize,
    out: &mut [Vec<[f64; 2]>; 2],
) {
    for (half, out) in halves.iter().zip(out) {
        out.clear();
        out.resize(count, [0.0; 2]);
        for (chances, outcome) in half.as_arrays::<{ 2 * PAIRS }>().iter().zip(outcomes.clone()) {
            out[outcome] = [0, 1].map(|bit| out[outcome][bit] + chances[2 * pair + bit]);
        }
    }
}

fn about_one_bit([first, second]: &[Vec<[f64; 2]>; 2]) -> Bracket {
    let means = first.iter().zip(second).map(|(a, b)| [0, 1].map(|bit| a[bit].midpoint(b[bit])));
    let upper = ends::of_two_laws(means.filter(|chances| *chances != [0.0; 2]));
    Bracket { lower: ends::by_decoding(first, second).min(upper), upper }
}

/// The positions of one part of so many points.
fn positions(part: Part, count: usize) -> Range<usize> {
    if part == Part::First { 0..count / 2 } else { count / 2..count }
}

fn draw_pairs(population: &Population, count: usize, stream: &mut Stream) -> Vec<[Row; 2]> {
    (0..count).map(|_| [population.draw(stream), population.draw(stream)]).collect()
}

pub(crate) fn add_draws(
    population: &Population,
    count: usize,
    stream: &mut Stream,
    tally: &mut Tally<'_>,
) {
    (0..count).for_each(|_| tally.add(population.draw(stream)));
}

/// Adds one point of each pair, by a fair bit.
fn add_masked(pairs: &[[Row; 2]], stream: &mut Stream, tally: &mut Tally<'_>) {
    for pairs in pairs.chunks(u64::BITS as usize) {
        let bits = stream.next_u64();
        for (place, pair) in pairs.iter().enumerate() {
            tally.add(pair[(bits >> place & 1) as usize]);
        }
    }
}
