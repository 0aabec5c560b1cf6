//! One posterior at a time: the plain path.

use std::array::from_fn;

use stabilab_linalg::{add_scaled, exp_of_negative, greater, lesser, sum, vectorised};
use stabilab_sampler::{Row, Run};

use super::class::Class;

/// Sample risks this close differ by rounding alone.
const TIE: f64 = 1e-12;
/// A weight below e to this power is taken for 0. Products of the rest are never subnormal, and slow.
const LEAST_EXPONENT: f64 = -600.0;
/// The length of a table of weights. It is a power of two.
pub(super) const WHOLE_WEIGHTS: usize = 2048;

/// The learner, for samples of one size m. At γ = ∞ it picks evenly among the empirical minimisers.
pub struct Gibbs {
    pub(super) class: Box<dyn Class>,
    /// η = γ/m, the inverse temperature for each point.
    eta: f64,
    /// Totals this close are equal.
    pub(super) tie: f64,
    /// Whether every total is whole.
    pub(super) is_whole: bool,
    /// The weight of each excess, if those are whole and few.
    pub(super) weights: Option<Box<[f64; WHOLE_WEIGHTS]>>,
}

impl Gibbs {
    /// At the inverse temperature `gamma`, which is not negative.
    pub fn new(class: impl Class + 'static, gamma: f64, m: usize) -> Self {
        let plain = Self {
            is_whole: class.has_whole_losses(),
            class: Box::new(class),
            eta: gamma / m as f64,
            tie: TIE * m as f64,
            weights: None,
        };
        let has_few = plain.is_whole && m < WHOLE_WEIGHTS;
        let weights = has_few.then(|| Box::new(from_fn(|excess| plain.weight(excess as f64))));
        Self { weights, ..plain }
    }

    /// The same learner over another class.
    pub(crate) fn over(&self, class: impl Class + 'static) -> Self {
        Self { class: Box::new(class), weights: None, ..*self }
    }

    /// Its class.
    pub fn class(&self) -> &dyn Class {
        &*self.class
    }

    /// γ/m.
    pub fn eta(&self) -> f64 {
        self.eta
    }

    /// How far a total is above the `least`. It is 0 at a tie.
    #[inline(always)]
    pub(super) fn excess(&self, total: f64, least: f64) -> f64 {
        if total - least <= self.tie { 0.0 } else { total - least }
    }

    /// η, but finite, so that its product with an excess of 0 is 0.
    #[inline(always)]
    pub(super) fn finite_eta(&self) -> f64 {
        lesser(self.eta, 1e250)
    }

    /// exp(−η·excess).
    #[inline(always)]
    pub(super) fn weight(&self, excess: f64) -> f64 {
        let exponent = -self.finite_eta() * excess;
        let weight = exp_of_negative(greater(exponent, LEAST_EXPONENT));
        if exponent < LEAST_EXPONENT { 0.0 } else { weight }
    }

    /// Makes `out` the posterior of a sample.
    pub fn fit(&self, sample: &[Row], out: &mut Posterior) {
        self.class.totals(sample, &mut out.totals);
        self.fit_totals(out);
    }

    /// The same from the sample's rows with their counts.
    pub(crate) fn fit_runs(&self, runs: &[Run], out: &mut Posterior) {
        let mut losses = Vec::new();
        out.totals.clear();
        for &(row, count) in runs {
            self.class.totals(&[row], &mut losses);
            out.totals.resize(losses.len(), 0.0);
            add_scaled(&mut out.totals, f64::from(count), &losses);
        }
        self.fit_totals(out);
    }

    /// The same from the totals that `posterior` has been given.
    pub fn fit_totals(&self, posterior: &mut Posterior) {
        let Posterior { totals, chances, ln_chances } = posterior;
        chances.resize(totals.len(), 0.0);
        ln_chances.resize(totals.len(), 0.0);
        let least = totals.iter().copied().fold(f64::INFINITY, lesser);

        vectorised(
            #[inline(always)]
            || {
                for (weight, &total) in chances.iter_mut().zip(&*totals) {
                    *weight = self.weight(self.excess(total, least));
                }
                let mass = sum(chances);
                let share = 1.0 / mass;
                chances.iter_mut().for_each(|chance| *chance *= share);

                let ln_mass = mass.ln();
                for (ln_chance, &total) in ln_chances.iter_mut().zip(&*totals) {
                    let excess = self.excess(total, least);
                    *ln_chance =
                        if excess == 0.0 { -ln_mass } else { -self.eta * excess - ln_mass };
                }
            },
        );
    }
}

/// Q_S. Each list has an entry for each member of the class.
#[derive(Clone, Debug, Default)]
pub struct Posterior {
    /// m·R̂_S(h).
    pub totals: Vec<f64>,
    /// Q_S(h).
    pub chances: Vec<f64>,
    /// Its logarithm, which is right even where the chance is too small for a float.
    pub ln_chances: Vec<f64>,
}

impl Posterior {
    /// −Σ Q_S(h)·ln Q_S(h).
    pub fn entropy(&self) -> f64 {
        let members = self.chances.iter().zip(&self.ln_chances);
        let drawn = members.filter(|(chance, _)| **chance > 0.0);
        drawn.map(|(chance, ln_chance)| -chance * ln_chance).sum()
    }

    /// Its distance in total variation from another.
    pub fn distance(&self, other: &Self) -> f64 {
        let changes =
            self.chances.iter().zip(&other.chances).map(|(own, other)| (own - other).abs());
        (changes.sum::<f64>() / 2.0).min(1.0)
    }

    /// The largest |ln(Q(h)/Q′(h))|, over the members that either can draw.
    pub fn largest_log_ratio(&self, other: &Self) -> f64 {
        let pairs = self.ln_chances.iter().zip(&other.ln_chances);
        let differing = pairs.filter(|(own, other)| own != other);
        differing.map(|(own, other)| (own - other).abs()).fold(0.0, greater)
    }
}
