//! The definitions of Foster et al., each as the step that a trial takes for it.
//!
//! [`Ranges`] hold, for each point z, the least and the greatest L(h, z) over h ∈ H_S. The sample
//! S′ is S with one point replaced by a fresh draw.

use stabilab_hypothesis_set::Ranges;
use stabilab_linalg::{greater, max_abs, sum, vectorised};

/// The gap, Ψ(S) = sup_{h ∈ H_S} R(h) − R̂_S(h).
///
/// That is the supremum of Σ_z c_z·L(h, z), with these c: each row's probability less its share of S.
pub fn gap_weights(probabilities: &[f64], shares: &[f64], c: &mut Vec<f64>) {
    c.clear();
    c.extend(probabilities.iter().zip(shares).map(|(probability, share)| probability - share));
}

/// Definition 1. The sets are β-stable if for every S, S′ and h ∈ H_S, some h′ ∈ H_S′ has
/// |L(h, z) − L(h′, z)| ≤ β at every z.
///
/// Then neither end of the range at any z moves by more than β. This is how far they move at one z.
pub fn shift(of_s: &Ranges, of_s_prime: &Ranges, z: usize) -> f64 {
    farther([of_s.low[z], of_s.high[z]], [of_s_prime.low[z], of_s_prime.high[z]])
}

#[inline(always)]
fn farther([low, high]: [f64; 2], [low_after, high_after]: [f64; 2]) -> f64 {
    greater((low - low_after).abs(), (high - high_after).abs())
}

/// The largest [`shift`] over all z, and its mean under these probabilities.
pub fn largest_and_mean_shift(
    of_s: &Ranges,
    of_s_prime: &Ranges,
    probabilities: &[f64],
) -> [f64; 2] {
    let columns = [&*of_s.low, &of_s.high, &of_s_prime.low, &of_s_prime.high, probabilities];
    let [a, b, c, d, p] = columns.map(|column| column.as_chunks::<16>().0);
    let (mut largest, mut sums) = vectorised(
        #[inline(always)]
        || {
            let mut largest = [0.0; 16];
            let mut sums = [0.0; 16];
            for ((((a, b), c), d), p) in a.iter().zip(b).zip(c).zip(d).zip(p) {
                for k in 0..16 {
                    let shift = farther([a[k], b[k]], [c[k], d[k]]);
                    largest[k] = greater(largest[k], shift);
                    sums[k] += shift * p[k];
                }
            }
            (largest, sums)
        },
    );

    for (z, probability) in probabilities.iter().enumerate().skip(16 * p.len()) {
        let shift = shift(of_s, of_s_prime, z);
        largest[0] = greater(largest[0], shift);
        sums[0] += shift * probability;
    }
    [max_abs(&largest), sum(&sums)]
}

/// Definition 2. CV-stability is χ(S) = E_{z ∈ S, z′ ∼ D} sup_{h ∈ H_S, h′ ∈ H_S′} L(h′, z) − L(h, z),
/// where z′ replaces z. χ is its largest value over S, and χ̄ its mean.
///
/// This is the supremum, for one swap.
pub fn cross_validation(of_s: &Ranges, of_s_prime: &Ranges, z: usize) -> f64 {
    of_s_prime.high[z] - of_s.low[z]
}

/// Definition 3. The diameter is Δ(S) = E_{z ∈ S} sup_{h, h′ ∈ H_S} L(h′, z) − L(h, z). Δ is its
/// largest value over S, and Δ̄ its mean.
pub fn diameter(of_s: &Ranges, sample: impl ExactSizeIterator<Item = usize>) -> f64 {
    let m = sample.len() as f64;
    sample.map(|z| width(of_s, z)).sum::<f64>() / m
}

/// The same with the largest over the sample's points in place of their mean.
pub fn largest_width(of_s: &Ranges, sample: impl Iterator<Item = usize>) -> f64 {
    sample.map(|z| width(of_s, z)).fold(0.0, greater)
}

/// sup_{h, h′ ∈ H_S} L(h′, z) − L(h, z).
pub fn width(of_s: &Ranges, z: usize) -> f64 {
    of_s.high[z] - of_s.low[z]
}

/// Definition 5. The Rademacher complexity is E_{S, T, σ} sup_h (1/m)·Σ_i σ_i·L(h, T_i), where h is
/// in the set of the mixed sample S_{T,σ}, which has T_i where σ_i = −1 and S_i elsewhere.
///
/// That is the supremum of Σ_i c_i·L(h, T_i), with these c: σ_i/m.
pub fn rademacher_weights(is_negative: &[bool]) -> impl Iterator<Item = f64> + Clone {
    let m = is_negative.len() as f64;
    let signed = [1.0 / m, -1.0 / m];
    is_negative.iter().map(move |&is_negative| signed[usize::from(is_negative)])
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use stabilab_sampler::Stream;

    use super::*;

    #[test]
    fn the_shifts_in_one_pass_are_those_of_each_point() {
        let mut stream = Stream::seed_from_u64(0);
        for count in 1..70 {
            let mut column = || (0..count).map(|_| stream.random()).collect::<Vec<f64>>();
            let [before, after] = [(); 2].map(|()| Ranges { low: column(), high: column() });
            let probabilities = column();
            let shifts = || (0..count).map(|z| shift(&before, &after, z));
            let [largest, mean] = largest_and_mean_shift(&before, &after, &probabilities);
            assert_eq!(largest, shifts().fold(0.0, f64::max));
            let plain: f64 = shifts().zip(&probabilities).map(|(shift, p)| shift * p).sum();
            assert!((mean - plain).abs() <= 1e-14 * plain, "{mean} is not {plain}");
        }
    }
}
