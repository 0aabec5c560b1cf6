//! Makes an instance as small and as round as it can be while it still shows the same.

use rayon::prelude::*;
use stabilab_study::Error;

use crate::assess::{Assessed, assess_within};
use crate::candidate::{Candidate, Data, MOST_TINY_M, Rows, rounded};
use crate::template::Template;

/// The work that may go into neighbours beyond their route's budget, in plain losses.
const DEAR_WORK: f64 = 8e9;

/// Takes the first simpler neighbour that `still_shows` it, until there is none. A sampled
/// instance stays as it is, since each change would need a second look of its own.
pub(crate) fn shrink(
    template: &Template<'_>,
    mut best: Assessed,
    still_shows: impl Fn(&Assessed) -> bool + Sync,
) -> Result<Assessed, Error> {
    // A find that was followed to a large m is beyond its route's budget, and gets a share of work of its own.
    let cost = |candidate: &Candidate| template.cost(&candidate.data, candidate.m);
    let (_, usual) = best.candidate.route().budgets();
    // A cell can turn out dearer than its template foresees.
    let budget =
        if cost(&best.candidate) > usual / 2.0 { 4.0 * cost(&best.candidate) } else { usual };
    let dear = |candidate: &Candidate| Some(cost(candidate)).filter(|&cost| cost > usual);
    let mut credit = DEAR_WORK;

    loop {
        let mut simpler = neighbours(template, &best.candidate);
        let present = size(&best.candidate);
        simpler.retain(|other| size(other) < present && other.rows().is_some_and(Rows::is_sound));
        let mut left = credit;
        simpler.retain(|other| {
            dear(other).is_none_or(|cost| {
                left -= cost;
                left >= 0.0
            })
        });

        let found = simpler.par_iter().enumerate().find_map_first(|(place, other)| {
            let assessed = assess_within(template, other.clone(), budget);
            Some((place, assessed.map(|assessed| assessed.filter(&still_shows)).transpose()?))
        });
        let Some((place, assessed)) = found else { return Ok(best) };
        credit -= simpler[..=place].iter().filter_map(dear).sum::<f64>();
        best = assessed?;
    }
}

/// Falls with every step, so shrinking ends.
pub(crate) fn size(candidate: &Candidate) -> Option<[usize; 6]> {
    let rows = candidate.rows()?;
    let table =
        rows.points.iter().flat_map(|p| p.x.iter().chain(&p.predictions).chain([&p.y, &p.weight]));
    let settings = candidate.settings.iter().flatten().map(|&value| 1 + awkwardness(value));
    let numbers = table.map(|&value| awkwardness(value)).chain(settings).sum();

    Some([
        rows.points.len(),
        candidate.m,
        rows.hypotheses(),
        rows.sets.len(),
        rows.dimension(),
        numbers,
    ])
}

fn awkwardness(value: f64) -> usize {
    let digits = (1..17).find(|&digits| rounded(value, digits) == value).unwrap_or(17);
    match value.abs() {
        0.0 => 0,
        1.0 => 1,
        0.1 | 0.5 | 2.0 | 10.0 => 2,
        _ => 3 * digits,
    }
}

fn rounder(value: f64) -> [f64; 8] {
    let sign = 1f64.copysign(value);
    [
        0.0,
        sign,
        sign * 0.5,
        sign * 0.1,
        sign * 2.0,
        sign * 10.0,
        rounded(value, 1),
        rounded(value, 2),
    ]
}

/// The boldest changes come first.
fn neighbours(template: &Template<'_>, from: &Candidate) -> Vec<Candidate> {
    let Some(rows) = from.rows() else { return Vec::new() };
    let round_sizes = (2..4).flat_map(|power| {
        [10, 15, 20, 30, 40, 50, 60, 70, 80, 90].map(|step| step * 10usize.pow(power - 1))
    });
    let large_sizes = (4..6).flat_map(|power| [1, 2, 5].map(|step| step * 10usize.pow(power)));
    let sizes = (1..=MOST_TINY_M).chain(round_sizes).chain(large_sizes).filter(|&m| m < from.m);
    let mut all: Vec<Candidate> = sizes.map(|m| Candidate { m, ..from.clone() }).collect();

    all.extend(
        simpler_rows(rows, template.binary)
            .into_iter()
            .map(|rows| Candidate { data: Data::Rows(rows), ..from.clone() }),
    );

    for (index, value) in from.settings.iter().enumerate() {
        let simpler =
            value.iter().flat_map(|&value| [None].into_iter().chain(rounder(value).map(Some)));
        all.extend(simpler.map(|simpler| from.changed(|to| to.settings[index] = simpler)));
    }
    all
}

fn simpler_rows(from: &Rows, binary: bool) -> Vec<Rows> {
    let mut all = Vec::new();
    let mut add = |change: &dyn Fn(&mut Rows)| {
        let mut changed = from.clone();
        change(&mut changed);
        if !all.contains(&changed) {
            all.push(changed);
        }
    };

    let if_several = |count: usize| (0..count).filter(move |_| count > 1);
    if_several(from.points.len()).for_each(|row| add(&|to| _ = to.points.remove(row)));
    if_several(from.hypotheses()).for_each(|member| add(&|to| to.remove_hypothesis(member)));
    if_several(from.sets.len()).for_each(|set| add(&|to| to.remove_set(set)));
    for column in if_several(from.dimension()) {
        add(&|to| to.points.iter_mut().for_each(|point| _ = point.x.remove(column)));
    }

    let lightest = from.points.iter().map(|point| point.weight).fold(f64::MAX, f64::min);
    add(&|to| to.points.iter_mut().for_each(|point| point.weight = 1.0));
    for digits in [1, 2] {
        add(&|to| {
            to.points.iter_mut().for_each(|p| p.weight = rounded(p.weight / lightest, digits))
        });
    }

    for (row, point) in from.points.iter().enumerate() {
        for (column, &x) in point.x.iter().enumerate() {
            rounder(x).into_iter().for_each(|x| add(&|to| to.points[row].x[column] = x));
        }
        for (member, &u) in point.predictions.iter().enumerate() {
            rounder(u).into_iter().for_each(|u| add(&|to| to.points[row].predictions[member] = u));
        }
        for y in rounder(point.y).into_iter().filter(|_| !binary) {
            add(&|to| to.points[row].y = y);
        }
        rounder(point.weight).into_iter().for_each(|w| add(&|to| to.points[row].weight = w));
    }
    all
}
