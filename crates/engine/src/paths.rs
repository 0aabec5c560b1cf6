//! Which cells are run together, so that a sweep over `steps` follows each training path once.

use stabilab_estimator::Mode;
use stabilab_study::{CellPlan, STEPS, Study};

/// The cells that run together keep a file open for each of their passes.
const MOST_PASSES: usize = 200;

/// The cells' indices, in the groups and the order in which they are run. Those of a group differ
/// only in their steps, and the shortest comes first.
pub(crate) fn run_together(study: &Study, plans: &[CellPlan]) -> Vec<Vec<usize>> {
    // A pilot gives each cell its own number of trials, and so can an enumeration.
    let can_share = study.precision.is_none() && study.mode == Mode::MonteCarlo;
    let mut paths: Vec<Vec<usize>> = Vec::new();

    for (index, plan) in plans.iter().enumerate() {
        let is_on = |path: &&mut Vec<usize>| {
            path.iter().all(|&other| plan.is_on_the_path_of(&plans[other]))
        };
        let may_join = can_share && plan.number(STEPS).is_some();
        match may_join.then(|| paths.iter_mut().find(is_on)).flatten() {
            Some(path) => path.push(index),
            None => paths.push(vec![index]),
        }
    }

    let mut groups = Vec::new();
    for mut path in paths {
        path.sort_by_key(|&index| plans[index].number(STEPS).map(|steps| steps as u64));
        let passes = study.selection(&plans[path[0]]).layouts.len().max(1);
        groups.extend(path.chunks((MOST_PASSES / passes).max(1)).map(<[usize]>::to_vec));
    }
    groups
}
