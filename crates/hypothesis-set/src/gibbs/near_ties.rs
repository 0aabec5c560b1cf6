//! Posteriors at a large η, where only the members near the least total can be drawn.

use std::array::from_fn;

use stabilab_linalg::{ByColumn, Matrix, add_offsets, least_of_columns, lesser, vectorised};

use super::class::SIDE_BY_SIDE;
use super::posterior::Gibbs;

/// A chance below e to minus this is lost in rounding.
const NEGLIGIBLE: f64 = 40.0;

#[derive(Default)]
pub(super) struct NearTies {
    /// The members that may be near in some sample, and their totals on the first parts.
    candidates: Vec<usize>,
    on_firsts: Matrix,
    /// Their totals on those with one second part.
    totals: Matrix,
    /// Those that are near in one sample, each with its total.
    near: Vec<(usize, f64)>,
    /// Their totals with each last point, and then their weights.
    weights: Vec<f64>,
}

impl NearTies {
    /// Joins first parts to each of `used` second parts, from their totals. It completes that by each
    /// last point, at which the members have these `losses`, and adds `share` times the mean posterior.
    pub(super) fn add<const LAST: usize>(
        &mut self,
        gibbs: &Gibbs,
        (parts, used): ([&Matrix; 2], usize),
        losses: &[[f64; LAST]],
        share: f64,
        means: &mut [[f64; LAST]],
    ) {
        // A last point has a loss of 1 at most.
        let reach = 1.0 + NEGLIGIBLE / gibbs.eta() + gibbs.tie;
        let [firsts, seconds] = parts.map(Matrix::as_arrays::<SIDE_BY_SIDE>);
        self.find_candidates([firsts, seconds], used, reach);
        self.on_firsts
            .set_rows(self.candidates.len(), SIDE_BY_SIDE, |place| &firsts[self.candidates[place]]);

        for second in 0..used {
            let on_second = |place: usize| parts[1][(self.candidates[place], second)];
            add_offsets(&self.on_firsts, [0.0; SIDE_BY_SIDE], on_second, &mut self.totals);
            let least = least_of_columns(&self.totals);

            let partners = if gibbs.is_whole { 0..used } else { second..second + 1 };
            let share = share / partners.len() as f64;
            for first in partners {
                let totals = self.totals.as_arrays::<SIDE_BY_SIDE>().iter().map(|row| row[first]);
                let all = self.candidates.iter().copied().zip(totals);
                self.near.clear();
                self.near.extend(all.filter(|(_, total)| *total <= least[first] + reach));
                self.add_one(gibbs, losses, share, means);
            }
        }
    }

    /// A member is out of reach of the least total wherever it is out of reach of one good member.
    fn find_candidates(&mut self, parts: [&[ByColumn]; 2], used: usize, reach: f64) {
        let members = 0..parts[0].len();
        let overall =
            |member: usize| parts.iter().map(|part| part[member].iter().sum::<f64>()).sum();
        let by_total = members.clone().map(|member| (member, overall(member)));
        let (good, _) = by_total
            .fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best });

        let least_lead = |member: usize, part: &[ByColumn]| {
            let leads = part[member].iter().zip(&part[good]).take(used);
            leads.map(|(own, of_good)| own - of_good).fold(f64::INFINITY, lesser)
        };
        self.candidates.clear();
        self.candidates.extend(members.filter(|&member| {
            least_lead(member, parts[0]) + least_lead(member, parts[1]) <= reach
        }));
    }

    /// Adds the posteriors of the one sample whose near members are listed.
    fn add_one<const LAST: usize>(
        &mut self,
        gibbs: &Gibbs,
        losses: &[[f64; LAST]],
        share: f64,
        means: &mut [[f64; LAST]],
    ) {
        let Self { near, weights, .. } = self;
        weights.resize(near.len() * LAST, 0.0);

        vectorised(
            #[inline(always)]
            || {
                let (rows, _) = weights.as_chunks_mut::<LAST>();
                let mut least = [f64::INFINITY; LAST];
                for (totals, &(member, total)) in rows.iter_mut().zip(&*near) {
                    *totals = from_fn(|last| total + losses[member][last]);
                    least = from_fn(|last| lesser(totals[last], least[last]));
                }

                let mut mass = [0.0; LAST];
                for values in &mut *rows {
                    for last in 0..LAST {
                        values[last] = gibbs.weight(gibbs.excess(values[last], least[last]));
                        mass[last] += values[last];
                    }
                }

                let scale: [f64; LAST] = from_fn(|last| share / mass[last]);
                for (values, &(member, _)) in rows.iter().zip(&*near) {
                    means[member] =
                        from_fn(|last| means[member][last] + scale[last] * values[last]);
                }
            },
        );
    }
}
