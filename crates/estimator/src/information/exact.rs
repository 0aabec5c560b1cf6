//! Every information, from all samples or supersamples. The posterior ignores order, so multisets do.

use std::f64::consts::LN_2;

use itertools::Itertools;
use stabilab_hypothesis_set::gibbs::{Gibbs, Posterior};
use stabilab_linalg::add_scaled;
use stabilab_sampler::{Population, Row, for_each_multiset};
use statrs::function::factorial::{ln_binomial, ln_factorial};

use super::ends::{by_loss_difference, entropy, of_two_laws};

/// What all samples give.
pub struct OfSamples {
    /// Q̄.
    pub mean: Vec<f64>,
    /// I(W;S).
    pub mi: f64,
    /// E KL(Q̄‖Q_S).
    pub lautum: f64,
    /// I(W;Z₁).
    pub mi_one: f64,
}

/// What all supersamples give.
#[derive(Default)]
pub struct OfSupersamples {
    /// I(W;U|Z̃).
    pub cmi: f64,
    /// I(W;U₁|Z̃).
    pub cmi_one: f64,
    /// I(ΔL₁;U₁|Z̃).
    pub cmi_loss: f64,
}

/// Each member's loss, at each row.
fn losses_by_row(gibbs: &Gibbs, population: &Population) -> Vec<Vec<f64>> {
    let at = |row: Row| {
        let mut losses = Vec::new();
        gibbs.class().totals(&[row], &mut losses);
        losses
    };
    population.rows().map(at).collect()
}

/// Shows `visit` each multiset of `m` draws from kinds with these chances, and its probability.
fn for_each_draw(chances: &[f64], m: usize, mut visit: impl FnMut(&[(Row, u32)], f64)) {
    for_each_multiset(chances.len(), m, |runs| {
        let term = |&(kind, count): &(Row, u32)| {
            f64::from(count) * chances[kind.index()].ln() - ln_factorial(count.into())
        };
        visit(runs, (ln_factorial(m as u64) + runs.iter().map(term).sum::<f64>()).exp());
    });
}

/// Shows `visit` the posterior of each sample, with the sample's rows and probability.
pub(crate) fn for_each_posterior(
    gibbs: &Gibbs,
    population: &Population,
    m: usize,
    mut visit: impl FnMut(&Posterior, &[(Row, u32)], f64),
) {
    let losses = losses_by_row(gibbs, population);
    let mut posterior = Posterior::default();

    for_each_draw(population.weights(), m, |runs, probability| {
        posterior.totals.clear();
        posterior.totals.resize(gibbs.class().size(), 0.0);
        for &(row, count) in runs {
            add_scaled(&mut posterior.totals, count.into(), &losses[row.index()]);
        }
        gibbs.fit_totals(&mut posterior);
        visit(&posterior, runs, probability);
    });
}

/// From all samples of size `m`.
pub fn of_samples(gibbs: &Gibbs, population: &Population, m: usize) -> OfSamples {
    let zeros = vec![0.0; gibbs.class().size()];
    // The joint law of the first point and W. A sample has each of its points first equally often.
    let mut joint = vec![zeros.clone(); population.size()];
    let mut mean = zeros.clone();
    let mut mean_logs = zeros;
    let mut mean_entropy = 0.0;
    let mut whole = 0.0;

    for_each_posterior(gibbs, population, m, |posterior, runs, probability| {
        whole += probability;
        mean_entropy += probability * posterior.entropy();
        add_scaled(&mut mean, probability, &posterior.chances);
        // Even a sample too rare for a float can rule a member out.
        add_scaled(&mut mean_logs, probability.max(f64::MIN_POSITIVE), &posterior.ln_chances);
        for &(row, count) in runs {
            let share = probability * f64::from(count) / m as f64;
            add_scaled(&mut joint[row.index()], share, &posterior.chances);
        }
    });

    // At a large m the probabilities share an error of rounding, which their sum shows.
    let laws = joint.iter_mut().chain([&mut mean, &mut mean_logs]);
    laws.flatten().for_each(|value| *value /= whole);

    let drawn = mean.iter().zip(&mean_logs).filter(|(chance, _)| **chance > 0.0);
    let cross_entropy: f64 = drawn.map(|(chance, mean_log)| -chance * mean_log).sum();
    let joint_entropy: f64 = joint.iter().map(|law| entropy(law)).sum();
    let own_entropy = entropy(&mean);

    OfSamples {
        mi: (own_entropy - mean_entropy / whole).max(0.0),
        lautum: (cross_entropy - own_entropy).max(0.0),
        mi_one: (own_entropy + entropy(population.weights()) - joint_entropy).max(0.0),
        mean,
    }
}

/// So many pairs of a supersample that have the same two different rows.
struct MixedPairs<'a> {
    count: u32,
    /// The members' losses at those rows.
    losses: [&'a [f64]; 2],
    /// The law of W if the bit of one such pair picks its first row, and its second.
    laws: [Vec<f64>; 2],
}

/// From all supersamples of `m` pairs.
pub fn of_supersamples(gibbs: &Gibbs, population: &Population, m: usize) -> OfSupersamples {
    let losses = losses_by_row(gibbs, population);
    let weights = population.weights();
    let kinds =
        (0..weights.len()).flat_map(|a| (a..weights.len()).map(move |b| [a, b])).collect_vec();
    let chance = |&[a, b]: &[usize; 2]| weights[a] * weights[b] * if a == b { 1.0 } else { 2.0 };
    let zeros = vec![0.0; gibbs.class().size()];
    let mut found = OfSupersamples::default();

    for_each_draw(&kinds.iter().map(chance).collect_vec(), m, |runs, probability| {
        // A pair of two copies gives the same point whatever its bit.
        let mut settled = zeros.clone();
        let mut mixed = Vec::new();
        for &(kind, count) in runs {
            match kinds[kind.index()] {
                [a, b] if a == b => add_scaled(&mut settled, count.into(), &losses[a]),
                [a, b] => {
                    let laws = [zeros.clone(), zeros.clone()];
                    mixed.push(MixedPairs { count, losses: [&losses[a], &losses[b]], laws });
                }
            }
        }
        if mixed.is_empty() {
            return;
        }

        found.cmi += probability * over_masks(gibbs, &settled, &mut mixed);
        for pairs in &mixed {
            let share = probability * f64::from(pairs.count) / m as f64;
            let [in_member, in_losses] = pairs.information();
            found.cmi_one += share * in_member;
            found.cmi_loss += share * in_losses;
        }
    });
    found
}

/// I(W;U) for one supersample. It fills in the laws of its `mixed` pairs.
fn over_masks(gibbs: &Gibbs, settled: &[f64], mixed: &mut [MixedPairs<'_>]) -> f64 {
    let mut posterior = Posterior::default();
    let mut mean = vec![0.0; settled.len()];
    let mut mean_entropy = 0.0;

    // A mask matters only by how many pairs of each kind give their first row.
    let choices = mixed.iter().map(|pairs| 0..=pairs.count).collect_vec();
    for firsts in choices.into_iter().multi_cartesian_product() {
        settled.clone_into(&mut posterior.totals);
        let mut ln_chance = 0.0;
        for (pairs, &first) in mixed.iter().zip(&firsts) {
            add_scaled(&mut posterior.totals, first.into(), pairs.losses[0]);
            add_scaled(&mut posterior.totals, (pairs.count - first).into(), pairs.losses[1]);
            ln_chance +=
                ln_binomial(pairs.count.into(), first.into()) - f64::from(pairs.count) * LN_2;
        }
        gibbs.fit_totals(&mut posterior);

        let chance = ln_chance.exp();
        mean_entropy += chance * posterior.entropy();
        add_scaled(&mut mean, chance, &posterior.chances);
        for (pairs, &first) in mixed.iter_mut().zip(&firsts) {
            let share = f64::from(first) / f64::from(pairs.count);
            add_scaled(&mut pairs.laws[0], 2.0 * chance * share, &posterior.chances);
            add_scaled(&mut pairs.laws[1], 2.0 * chance * (1.0 - share), &posterior.chances);
        }
    }
    (entropy(&mean) - mean_entropy).max(0.0)
}

impl MixedPairs<'_> {
    /// What W tells of one pair's bit, and what the difference of its losses there does.
    fn information(&self) -> [f64; 2] {
        let by_member = || self.laws[0].iter().zip(&self.laws[1]).map(|(&a, &b)| [a, b]);
        let (differences, count) = by_loss_difference(self.losses[0], self.losses[1]);

        let mut by_difference = vec![[0.0; 2]; count];
        for (chances, difference) in by_member().zip(differences) {
            add_scaled(&mut by_difference[difference], 1.0, &chances);
        }
        [of_two_laws(by_member()), of_two_laws(by_difference.into_iter())]
    }
}
