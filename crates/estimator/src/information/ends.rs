//! From estimated laws to values that are too low or too high on average.

use itertools::Itertools;
use stabilab_hypothesis_set::Bracket;
use stabilab_linalg::{Matrix, dot, greater, ln, sum, vectorised};

/// The prior's share in a reference law, which keeps every KL to it finite.
pub const PRIOR_SHARE: f64 = 1e-3;
/// The share of a decoder's belief that ignores what it sees, which keeps every score finite.
pub(crate) const DECODER_DOUBT: f64 = 0.1;
/// A member with less mass than this over all laws changes no digit of their information.
const NEGLIGIBLE: f64 = 1e-30;

/// x·ln x, which is 0 at 0.
#[inline(always)]
fn x_ln_x(x: f64) -> f64 {
    x * ln(greater(x, f64::MIN_POSITIVE))
}

/// −Σ p·ln p.
pub(crate) fn entropy(law: &[f64]) -> f64 {
    let mut terms = [0.0; 64];
    let of_part = |part: &[f64]| {
        vectorised(
            #[inline(always)]
            || terms.iter_mut().zip(part).for_each(|(term, &chance)| *term = x_ln_x(chance)),
        );
        sum(&terms[..part.len()])
    };
    -law.chunks(64).map(of_part).sum::<f64>()
}

/// The two ends from independent groups of laws. A column of `means` has the mean of a group, and
/// `mean_entropy` is over all the laws.
///
/// The low end is their mean KL to the mean of all, which is the plug-in estimate. The high end is
/// their mean KL to the mean of the other groups, with the uniform prior at `prior_share`.
pub fn of_groups(means: &Matrix, mean_entropy: f64, prior_share: f64) -> Bracket {
    let groups = means.columns() as f64;
    let of_prior = prior_share / means.rows() as f64;
    let of_others = (1.0 - prior_share) / (groups - 1.0);
    let mut logs = vec![0.0; means.columns()];
    let mut pooled_entropy = 0.0;
    let mut cross_entropy = 0.0;

    vectorised(
        #[inline(always)]
        || {
            for member in 0..means.rows() {
                let chances = means.row(member);
                let total = sum(chances);
                if total < NEGLIGIBLE {
                    continue;
                }

                for (log, own) in logs.iter_mut().zip(chances) {
                    *log = ln(of_others * greater(total - own, 0.0) + of_prior);
                }
                cross_entropy -= dot(chances, &logs) / groups;
                pooled_entropy -= x_ln_x(total / groups);
            }
        },
    );

    let lower = (pooled_entropy - mean_entropy).max(0.0);
    Bracket { lower, upper: (cross_entropy - mean_entropy).max(lower) }
}

/// The information in a draw about which of two equally likely laws it is from. Each item has an
/// outcome's chance under both. From unbiased estimates of the laws, it is too high on average.
pub fn of_two_laws(chances: impl Iterator<Item = [f64; 2]>) -> f64 {
    let term = |[a, b]: [f64; 2]| (x_ln_x(a) + x_ln_x(b)) / 2.0 - x_ln_x(a.midpoint(b));
    chances.map(term).sum::<f64>().max(0.0)
}

/// A low end for the information in a draw about which of some equally likely laws it is from. It
/// comes from two independent estimates of them, each with a row for an outcome and a column for a law.
///
/// One estimate makes a decoder, and the other scores it. No decoder scores more than the
/// information, by the inequality of Barber and Agakov.
pub(crate) fn by_decoding<const LAWS: usize>(first: &[[f64; LAWS]], second: &[[f64; LAWS]]) -> f64 {
    let outcomes = first.iter().zip(second).chain(second.iter().zip(first));
    let mut scores = [0.0; LAWS];

    vectorised(
        #[inline(always)]
        || {
            for (decoder, scorer) in outcomes {
                // At an outcome that it has not met, it guesses evenly and scores 0.
                let mean = decoder.iter().sum::<f64>() / LAWS as f64;
                if mean < NEGLIGIBLE {
                    continue;
                }

                let trust = (1.0 - DECODER_DOUBT) / mean;
                for law in 0..LAWS {
                    scores[law] += scorer[law] * ln(trust * decoder[law] + DECODER_DOUBT);
                }
            }
        },
    );
    sum(&scores) / (2 * LAWS) as f64
}

/// Numbers the different values of the members' loss at one point less that at another. It gives
/// each member's number, and how many there are.
pub(crate) fn by_loss_difference(first: &[f64], second: &[f64]) -> (Vec<usize>, usize) {
    // Differences that agree to twelve places are one value.
    let rounded =
        first.iter().zip(second).map(|(a, b)| ((b - a) * 1e12).round() as i64).collect_vec();
    let values = rounded.iter().copied().dedup().sorted_unstable().dedup().collect_vec();
    let number = |value: &i64| values.partition_point(|known| known < value);
    (rounded.iter().map(number).collect(), values.len())
}
