//! How the loss of each group changes from one halving of the table to another.

use itertools::izip;
use stabilab_linalg::{dot, max_abs, sum, vectorised};

use crate::interval::mean;

/// How each group's loss in one halving differs from that in the first. Single precision halves the
/// memory, and is ample for a variance.
#[derive(Clone, Debug, Default)]
struct Changes {
    unit: f64,
    /// Empty if nothing has changed.
    multiples: Vec<f32>,
}

/// The losses of the halvings so far. In each, two fits score the groups that the other has.
#[derive(Default)]
pub(crate) struct Collected {
    first: Vec<f64>,
    changes: Vec<Changes>,
    /// For each halving and group, whether the first of the two fits scored it.
    sides: Vec<Vec<bool>>,
}

/// All that an interval needs of the halvings. `docs/proofs/assess.md` has the names.
#[derive(Debug)]
pub(crate) struct Halvings {
    changes: Vec<Changes>,
    /// Each group's mean change.
    usual: Vec<f64>,
    /// f: how much worse than usual each fit does.
    pub(crate) excesses: Vec<f64>,
    /// Cov(f, o) is the inner product of these with the groups' mean losses.
    pub(crate) pulls: Vec<f64>,
    /// I: the variance of a group's loss, on average.
    pub(crate) variance: f64,
}

impl Collected {
    pub(crate) fn push(&mut self, mut losses: Vec<f64>, sides: Vec<bool>) {
        if self.first.is_empty() {
            self.first.clone_from(&losses);
        }
        izip!(&mut losses, &self.first).for_each(|(loss, first)| *loss -= first);

        let unit = max_abs(&losses);
        let inverse = 1.0 / unit;
        let multiples = || losses.iter().map(|change| (change * inverse) as f32).collect();
        self.changes.push(Changes {
            unit,
            multiples: if inverse.is_finite() { multiples() } else { Vec::new() },
        });
        self.sides.push(sides);
    }

    /// With every loss multiplied by `factor`.
    pub(crate) fn finish(self, factor: f64) -> Halvings {
        let Self { first, mut changes, sides } = self;
        changes.iter_mut().for_each(|of| of.unit *= factor);
        let mut usual = vec![0.0; first.len()];
        changes.iter().for_each(|of| of.add_to(&mut usual, 1.0 / changes.len() as f64));

        let mut excesses = Vec::new();
        let mut counts = Vec::new();
        let mut shortfalls = vec![0.0; usual.len()];
        let mut is_first = vec![0.0; usual.len()];
        for (of, sides) in izip!(&changes, &sides) {
            shortfalls.copy_from_slice(&usual);
            of.add_to(&mut shortfalls, -1.0);
            vectorised(
                #[inline(always)]
                || {
                    for (is_first, &side) in izip!(&mut is_first, sides) {
                        *is_first = f64::from(side);
                    }
                },
            );

            let first = sum(&is_first);
            let second = sides.len() as f64 - first;
            let of_first = -dot(&shortfalls, &is_first);
            excesses.extend([of_first / first, (-sum(&shortfalls) - of_first) / second]);
            counts.push([first, second]);
        }

        // A fit's o is the mean over the groups that the other fit scores.
        let centre = mean(excesses.iter().copied());
        let freedom = (excesses.len() - 1) as f64;
        let mut pulls = vec![0.0; usual.len()];
        for (pair, [first, second], sides) in izip!(excesses.chunks(2), counts, &sides) {
            let in_first = (pair[0] - centre) / second / freedom;
            let in_second = (pair[1] - centre) / first / freedom;
            vectorised(
                #[inline(always)]
                || {
                    for (pull, &is_first) in izip!(&mut pulls, sides) {
                        *pull += if is_first { in_second } else { in_first };
                    }
                },
            );
        }

        let halvings = Halvings { changes, usual, excesses, pulls, variance: 0.0 };
        Halvings { variance: halvings.covariance(&halvings), ..halvings }
    }
}

impl Halvings {
    /// That of a group's loss here with its loss under another model, on average.
    pub(crate) fn covariance(&self, other: &Self) -> f64 {
        let count = self.changes.len() as f64;
        let products: f64 = izip!(&self.changes, &other.changes).map(|(a, b)| a.dot(b)).sum();
        let centred = products - count * dot(&self.usual, &other.usual);
        centred / (count - 1.0) / self.usual.len() as f64
    }
}

impl Changes {
    fn add_to(&self, totals: &mut [f64], share: f64) {
        let factor = share * self.unit;
        let groups = izip!(totals, &self.multiples);
        vectorised(
            #[inline(always)]
            || {
                for (total, &own) in groups {
                    *total += factor * f64::from(own);
                }
            },
        );
    }

    fn dot(&self, other: &Self) -> f64 {
        const LANES: usize = 16;
        let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
        let (own_runs, own_rest) = self.multiples.as_chunks::<LANES>();
        let (other_runs, other_rest) = other.multiples.as_chunks::<LANES>();

        let sums = vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for (a, b) in izip!(own_runs, other_runs) {
                    (0..LANES).for_each(|lane| sums[lane] += product((&a[lane], &b[lane])));
                }
                sums
            },
        );
        let rest: f64 = izip!(own_rest, other_rest).map(product).sum();
        self.unit * other.unit * (sum(&sums) + rest)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;
    use stabilab_sampler::{Purpose, stream};

    use super::*;
    use crate::interval::{covariance, variance};

    #[test]
    fn the_summaries_equal_their_plain_definitions_in_any_units() {
        for (seed, unit) in (0..).zip([1.0, 1e-60, 1e60]) {
            let stream = &mut stream(seed, Purpose::Sample, 0, 0);
            let groups = stream.random_range(20..60);
            let mut draw = || (0..groups).map(|_| stream.random::<f64>()).collect_vec();
            let losses = (0..12).map(|_| draw()).collect_vec();
            let sides =
                (0..12).map(|_| draw().iter().map(|&u| u < 0.5).collect_vec()).collect_vec();
            let means = draw();

            let mut collected = Collected::default();
            for (own, sides) in izip!(&losses, &sides) {
                collected.push(own.iter().map(|loss| loss * unit).collect(), sides.clone());
            }
            let found = collected.finish(1.0 / unit);

            let of_group = |group: usize| losses.iter().map(move |own| own[group]);
            let mut excesses = Vec::new();
            let mut hardnesses = Vec::new();
            for ((own, sides), side) in izip!(&losses, &sides).cartesian_product([true, false]) {
                let on = |side: bool| (0..groups).filter(move |&group| sides[group] == side);
                excesses.push(mean(on(side).map(|group| own[group] - mean(of_group(group)))));
                hardnesses.push(mean(on(!side).map(|group| means[group])));
            }

            let is_near = |a: f64, b: f64| (a - b).abs() < 1e-7;
            let plain_variance = mean((0..groups).map(|group| variance(of_group(group))));
            assert!(is_near(found.variance, plain_variance));
            assert!(izip!(&found.excesses, &excesses).all(|(&a, &b)| is_near(a, b)));
            assert!(is_near(dot(&found.pulls, &means), covariance(&excesses, &hardnesses)));
        }
    }
}
