//! The keys of `bagging`.

use std::sync::Arc;

use stabilab_settings::{About, Amount, Domain, Key, Range, Read, Reader};

use super::{Bagging, Bags};
use crate::kind::{Built, FamilyKind, LEARNER, Site};

/// The most positions in all bags together, and the most predictions that one set holds.
const MOST_ENTRIES: f64 = 5e8;

const K: Key = Key::count("k", "32", [1, 100_000], "the number of bags");
const P: Key = Key::count("p", "ceil(m/2)", [1, 1 << 50], "the size of a bag");
const CAP: Key = Key::real(
    "cap",
    "1",
    Range("at least 1, or no weights can sum to 1", |cap| cap >= 1.0),
    "the cap",
);
const REPLACE: Key = Key::of("replace", Domain::Flag, "whether a bag can hold a position twice");
const BAGS: Key = Key::of(
    "bags",
    Domain::Lists { example: "bags = [[0, 1], [1, 2]]" },
    "the positions of each bag",
);
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "bagging",
    about: About {
        words: "A learner is fitted on each of k random bags of p sample points. The set holds every \
            weighted mean of the predictions in which no fit weighs more than cap/k.",
        formula: "H_S = {Σ w_j·learner(B_j) : 0 ≤ w_j ≤ cap/k, Σ w_j = 1}",
        source: "Foster et al., §6.4",
        assumes: "The bags are drawn without looking at the data, and then held fixed.",
    },
    keys: &[LEARNER, K, P, CAP, REPLACE, BAGS],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let (bags, k, largest) = match table.lists(BAGS) {
        Some(listed) => given_bags(table, listed, site.m)?,
        None => drawn_bags(table, site.m)?,
    };

    if site.will_run && k as f64 * largest.max(site.population.size()) as f64 > MOST_ENTRIES {
        let cause = format!(
            "{k} bags of {largest} on {} rows pass the limit of {MOST_ENTRIES:e} for k·p and k·rows",
            site.population.size()
        );
        return Err(table.fault(K.name, cause, "use fewer bags"));
    }

    let cap = table.real(CAP)?;
    Ok(Arc::new(Bagging::new(site.learner(table, largest)?, site.seed, site.m, cap, bags)))
}

/// The bags, their number and the size of the largest.
fn drawn_bags(table: &Reader<'_>, m: usize) -> Read<(Bags, usize, usize)> {
    let k = table.count(K)?;
    let p = table.count(P)?;
    let replace = table.flag(REPLACE);
    if p > m && !replace {
        let cause = format!("a bag of p = {p} cannot be drawn from m = {m} points");
        let fix = "lower p, say to \"ceil(m/2)\", or set replace = true";
        return Err(table.fault(P.name, cause, fix));
    }
    table.record(BAGS.name, "drawn");
    Ok((Bags::Drawn { k, p, replace }, k, p))
}

fn given_bags(table: &Reader<'_>, listed: &[Vec<Amount>], m: usize) -> Read<(Bags, usize, usize)> {
    if let Some(key) = [K, P, REPLACE].iter().find(|key| table.has(key.name)) {
        let cause = format!("`{}` draws bags, but `bags` gives them outright", key.name);
        return Err(table.fault(key.name, cause, "remove one of the two"));
    }

    let key = Key::count("a position", "", [0, m - 1], "it");
    let position = |amount: &Amount| Ok(amount.value(key, table.scope)? as usize);
    let bag = |positions: &Vec<Amount>| positions.iter().map(position).collect();
    let bags: Vec<Vec<usize>> = listed.iter().map(bag).collect::<Read<_>>()?;

    let k = bags.len();
    let largest = bags.iter().map(Vec::len).max().unwrap_or(0);
    table.record(BAGS.name, format!("{bags:?}"));
    Ok((Bags::Given(bags), k, largest))
}
