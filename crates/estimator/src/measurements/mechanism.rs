//! The exponential mechanism that picks one of p samples by its gap (§5, Appendices G and I).

use rand::RngExt;
use stabilab_hypothesis_set::Bracket;
use stabilab_learner::FitError;
use stabilab_sampler::{Purpose, Row, Stream};

use crate::definitions::rademacher_weights;
use crate::{Constants, Pass, Setup, Subject, Workspace, names};

/// Lemma 9's ratio, and four means over the sample that the mechanism picks.
#[derive(Default)]
struct Chosen {
    ratio: Bracket,
    cross_validation: Bracket,
    gap: Bracket,
    tilted: Bracket,
    signed: Bracket,
}

/// The mechanism over `p` samples, with the privacy parameter `epsilon`.
pub fn mechanism(given: &Constants) -> Pass<Setup> {
    let p = given.count("p");
    let epsilon = given.get("epsilon").unwrap_or(1.0).max(1e-9);
    let heaviest = (epsilon * given.count(names::M) as f64).exp();

    Setup::pass(format!("mechanism-{p}-{epsilon:?}"), move |trial| {
        trial.workspace.mechanism(p, epsilon, &mut trial.stream(Purpose::Verify))
    })
    .bracket("mechanism_ratio", 0.0..=f64::INFINITY, |chosen| chosen.ratio)
    .bracket("chosen_cv", -1.0..=1.0, |chosen| chosen.cross_validation)
    .bracket("chosen_gap", -1.0..=1.0, |chosen| chosen.gap)
    .bracket("tilted_rademacher", -heaviest..=heaviest, |chosen| chosen.tilted)
    .bracket("signed_rademacher", -1.0..=heaviest, |chosen| chosen.signed)
    .finish()
    .random()
}

/// The logarithm of each option's chance, proportional to exp(rate·score).
fn log_chances(scores: &[f64], rate: f64) -> Vec<f64> {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let log_total = scores.iter().map(|score| (rate * (score - top)).exp()).sum::<f64>().ln();
    scores.iter().map(|score| rate * (score - top) - log_total).collect()
}

impl Workspace<'_> {
    /// One draw of p samples.
    fn mechanism(
        &mut self,
        p: usize,
        epsilon: f64,
        stream: &mut Stream,
    ) -> Result<Chosen, FitError> {
        let population = &self.setup.population;
        let m = self.setup.m;
        let rate = epsilon / (2.0 * (1.0 / m as f64 + 2.0 * self.setup.beta()));
        let mut samples = vec![Vec::new(); p];
        samples.iter_mut().for_each(|sample| population.draw_sample(m, stream, sample));
        let gaps: Vec<Bracket> =
            samples.iter().map(|sample| self.gap(sample)).collect::<Result<_, _>>()?;
        let swap = population.draw_swap(m, stream);
        let mut neighbour = samples[0].clone();
        neighbour[swap.position] = swap.replacement;
        let moved = self.gap(&neighbour)?;
        // Scores are the lower ends, so the logarithm of each chance is known only to within this.
        let widest =
            gaps.iter().chain([&moved]).map(|gap| gap.upper - gap.lower).fold(0.0, f64::max);
        let uncertainty = rate * widest;

        let mut scores: Vec<f64> = gaps.iter().map(|gap| gap.lower).collect();
        let ratio = lemma9_ratio(&scores, moved.lower, rate, epsilon, uncertainty);
        let mut found = Chosen { ratio, ..Chosen::default() };
        // As in Theorem 10, one more option scores 0 and adds nothing.
        scores.push(0.0);
        for ((sample, &gap), log_chance) in
            samples.iter().zip(&gaps).zip(log_chances(&scores, rate))
        {
            let (tilted, signed) = self.weighted_complexities(sample, epsilon, stream)?;
            let terms = [
                (&mut found.cross_validation, self.cross_validation_range(sample, stream)?),
                (&mut found.gap, gap),
                (&mut found.tilted, tilted),
                (&mut found.signed, signed),
            ];
            let least = (log_chance - uncertainty).exp();
            let most = (log_chance + uncertainty).exp().min(1.0);
            for (total, term) in terms {
                total.lower += (least * term.lower).min(most * term.lower);
                total.upper += (least * term.upper).max(most * term.upper);
            }
        }
        Ok(found)
    }

    /// The range of L(h′, z) − L(h, z) for one swap of z, whichever members h and h′ are chosen.
    fn cross_validation_range(
        &mut self,
        sample: &[Row],
        stream: &mut Stream,
    ) -> Result<Bracket, FitError> {
        let swap = self.setup.population.draw_swap(sample.len(), stream);
        let mut range = Bracket::default();
        self.at_own_points(sample, &[swap], |_, before, after| {
            range =
                Bracket { lower: after.lower - before.upper, upper: after.upper - before.lower };
        })?;
        Ok(range)
    }

    /// For one T and σ, the right side of Proposition 18 as printed and as corrected.
    fn weighted_complexities(
        &mut self,
        sample: &[Row],
        epsilon: f64,
        stream: &mut Stream,
    ) -> Result<(Bracket, Bracket), FitError> {
        let m = sample.len();
        let mut ghost = Vec::new();
        self.setup.population.draw_sample(m, stream, &mut ghost);
        let negative: Vec<bool> = (0..m).map(|_| stream.random()).collect();
        let mixed: Vec<Row> =
            (0..m).map(|i| if negative[i] { ghost[i] } else { sample[i] }).collect();
        let on_ghost = rademacher_weights(&negative);
        let weights = on_ghost.clone().chain(on_ghost.map(|weight| -weight));
        let plain = self.supremum_at(&mixed, &[&ghost, sample].concat(), weights)?;
        let tilt = (epsilon * negative.iter().filter(|&&negative| negative).count() as f64).exp();
        let signed = |value: f64| if value > 0.0 { value * tilt } else { value / tilt };
        Ok((
            Bracket { lower: tilt * plain.lower, upper: tilt * plain.upper },
            Bracket { lower: signed(plain.lower), upper: signed(plain.upper) },
        ))
    }
}

/// The larger of Lemma 9's two left sides, each as a share of its right side: the privacy loss
/// when the first score becomes `moved`, and how far the chosen score falls short of the best.
fn lemma9_ratio(scores: &[f64], moved: f64, rate: f64, epsilon: f64, uncertainty: f64) -> Bracket {
    let chances = log_chances(scores, rate);
    let after = log_chances(&[&[moved], &scores[1..]].concat(), rate);
    let privacy = chances.iter().zip(after).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let shortfall: f64 =
        scores.iter().zip(&chances).map(|(score, chance)| (best - score) * chance.exp()).sum();
    let utility = shortfall * rate / (scores.len() as f64).ln();
    let ratio = |privacy: f64| (privacy / epsilon).max(utility);
    Bracket { lower: ratio(privacy - 2.0 * uncertainty), upper: ratio(privacy + 2.0 * uncertainty) }
}
