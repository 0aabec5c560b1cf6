//! The coverage of every interval, on a grid of made-up tables. The whole grid is a benchmark:
//!
//! `cargo test --release -p stabilab-assess --test assess grid -- --ignored --nocapture`
//!
//! `TABLES` sets how many tables each case gets, `SEED` draws others, and `CASES` keeps those whose
//! name holds it, such as `Lognormal`.

use std::collections::BTreeMap;
use std::f64::consts::{E, TAU};

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use stabilab_assess::{BuiltIn, Features, Metric, Task};
use stabilab_findings::Ranged;
use stabilab_sampler::{Groups, Purpose, Row, Stream, stream};

use crate::coverage::risk;
use crate::{assess, task};

const SLOPES: [f64; 5] = [0.8, 0.8, 0.5, 0.5, 0.4];
/// A true value is the mean over so many fits, each scored on so many fresh groups.
const FRESH_FITS: u64 = 400;
const FRESH_GROUPS: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Labels {
    Balanced,
    Rare,
    Gaussian,
    Lognormal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sizes {
    Single,
    Even,
    /// One group in twenty has 60 rows, and the others 3.
    Dominant,
}

#[derive(Clone, Copy, Debug)]
struct Case(Labels, Sizes, usize);

fn normal(stream: &mut Stream) -> f64 {
    let [a, b]: [f64; 2] = stream.random();
    (-2.0 * (1.0 - a).ln()).sqrt() * (TAU * b).cos()
}

impl Case {
    fn models(self) -> [&'static str; 3] {
        let has_classes = matches!(self.0, Labels::Balanced | Labels::Rare);
        ["tree:max_depth=1", if has_classes { "logistic" } else { "ridge" }, "knn:k=5"]
    }

    /// So many groups, and then `fresh` more of one row each.
    fn draw(self, groups: usize, fresh: usize, stream: &mut Stream) -> (Task, Features) {
        let mut values = Vec::new();
        let mut labels = Vec::new();
        let mut codes = Vec::new();
        for group in 0..groups + fresh {
            let effect = if self.1 == Sizes::Single { 0.0 } else { normal(stream) };
            let rows = match self.1 {
                Sizes::Even if group < groups => 5,
                Sizes::Dominant if group < groups => [3, 60][usize::from(stream.random_bool(0.05))],
                _ => 1,
            };
            for _ in 0..rows {
                let x = SLOPES.map(|_| normal(stream));
                let signal = effect + x.iter().zip(SLOPES).map(|(x, slope)| x * slope).sum::<f64>();
                labels.push(match self.0 {
                    Labels::Balanced => {
                        f64::from(stream.random_bool(1.0 / (1.0 + (-signal).exp())))
                    }
                    Labels::Rare => {
                        f64::from(stream.random_bool(1.0 / (1.0 + (3.8 - signal).exp())))
                    }
                    Labels::Gaussian => signal + 2.0 * normal(stream),
                    Labels::Lognormal => {
                        signal + 2.0 * (normal(stream).exp() - E.sqrt()) / (E * (E - 1.0)).sqrt()
                    }
                });
                values.extend(x);
                codes.push(group);
            }
        }
        let features = Features::new(values, labels.len(), true);
        (
            Task { groups: Groups::new(&codes), ..task(labels, self.models()[1] == "logistic") },
            features,
        )
    }

    /// The mean risk of each model and metric, when it is fitted on so many tenths of the groups.
    fn truths(self, tenths: usize, seed: u64) -> BTreeMap<(usize, &'static str), f64> {
        let of_sample = |trial: u64| {
            let stream = &mut stream(seed, Purpose::Ghost, tenths, trial);
            let (all, features) = self.draw(self.2 * tenths / 10, FRESH_GROUPS, stream);
            let start = all.labels.len() - FRESH_GROUPS;
            let fresh = task(all.labels[start..].to_vec(), all.has_classes());
            let mut risks = Vec::new();
            for (place, name) in self.models().into_iter().enumerate() {
                let model = BuiltIn::named(name, &all, &features).unwrap();
                let mut fit = model.fit(&(0..start).map(Row::new).collect_vec(), trial).unwrap();
                fit.decisions.drain(..start);
                fit.probabilities.iter_mut().for_each(|all| drop(all.drain(..start)));
                for &metric in Metric::of(&fresh) {
                    risks.push((
                        (place, metric.name()),
                        risk(metric, &fresh, &fit, f64::MAX).unwrap(),
                    ));
                }
            }
            risks
        };
        let all: Vec<_> = (0..FRESH_FITS).into_par_iter().flat_map_iter(of_sample).collect();
        let mean = |(key, risks): ((usize, &'static str), Vec<f64>)| {
            let mean = risks.iter().sum::<f64>() / risks.len() as f64;
            (key, if key.1 == "rmse" { mean.sqrt() } else { mean })
        };
        all.into_iter().into_group_map().into_iter().map(mean).collect()
    }

    /// Prints each statement's coverage, share of open ends and median width. Returns the least coverage.
    fn measure(self, tables: u64, seed: u64) -> f64 {
        let sizes = [1, 3, 5, 7, 9];
        let truths = BTreeMap::from(sizes.map(|tenths| (tenths, self.truths(tenths, seed))));
        let names = self.models();
        let of_table = |trial: u64| {
            let (task, features) =
                self.draw(self.2, 0, &mut stream(seed, Purpose::Sample, 0, trial));
            let mut checks: Vec<(String, (Ranged, f64))> = Vec::new();
            // A rare class may not come at all, and such a table is refused.
            if task.labels.iter().all_equal() {
                return checks;
            }
            let found = assess(&task, &features, &names, trial);
            for (place, &metric) in (0..3).cartesian_product(Metric::of(&task)) {
                let next = (place + 1) % 3;
                let model = &found.models[place];
                let truth = |place: usize, tenths: usize| truths[&tenths][&(place, metric.name())];
                let what = format!("{} {}", names[place], metric.name());
                let pairs = model.curve(metric).zip(found.models[next].curve(metric));
                for ((own, other), tenths) in pairs.zip(sizes) {
                    let difference = truth(place, tenths) - truth(next, tenths);
                    checks.push((
                        format!("score {tenths} {what}"),
                        (own.estimate, truth(place, tenths)),
                    ));
                    checks.push((
                        format!("difference {tenths} {what}"),
                        (own.less(other, &task), difference),
                    ));
                }
                let change = model.changes.iter().find(|(of, _)| *of == metric);
                checks.extend(change.map(|of| {
                    (format!("change 9 {what}"), (of.1, truth(place, 9) - truth(place, 5)))
                }));
            }
            checks
        };
        let all: Vec<_> = (0..tables).into_par_iter().flat_map_iter(of_table).collect();
        let mut least: f64 = 1.0;
        for (what, checks) in
            all.into_iter().into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0))
        {
            let share = |count: usize| count as f64 / checks.len() as f64;
            let held = share(
                checks.iter().filter(|(of, truth)| (of.low..=of.high).contains(truth)).count(),
            );
            let widths = checks
                .iter()
                .map(|(of, _)| of.high - of.low)
                .sorted_by(f64::total_cmp)
                .collect_vec();
            let open = share(widths.iter().filter(|width| width.is_infinite()).count());
            println!(
                "{:?} {:?} {} {what} {held:.3} {open:.3} {:.5}",
                self.0,
                self.1,
                self.2,
                widths[widths.len() / 2]
            );
            least = least.min(held);
        }
        least
    }
}

#[test]
#[ignore = "a benchmark of some minutes"]
fn every_interval_covers() {
    let number = |name: &str, default: u64| {
        std::env::var(name).map_or(default, |text| text.parse().unwrap())
    };
    let cases = [
        Case(Labels::Balanced, Sizes::Single, 100),
        Case(Labels::Rare, Sizes::Single, 300),
        Case(Labels::Gaussian, Sizes::Single, 100),
        Case(Labels::Lognormal, Sizes::Single, 100),
        Case(Labels::Lognormal, Sizes::Single, 300),
        Case(Labels::Balanced, Sizes::Even, 40),
        Case(Labels::Balanced, Sizes::Dominant, 40),
        Case(Labels::Gaussian, Sizes::Even, 40),
        Case(Labels::Gaussian, Sizes::Dominant, 40),
    ];
    let part = std::env::var("CASES").unwrap_or_default();
    let chosen = cases.into_iter().filter(|case| format!("{case:?}").contains(&part));
    let least =
        chosen.map(|case| case.measure(number("TABLES", 1000), number("SEED", 0))).collect_vec();
    assert!(least.iter().all(|&least| least >= 0.92), "{least:?}");
}

/// Of 150 tables, a coverage of 0.92 falls below 0.85 about once in a thousand.
#[test]
fn stumps_and_long_tails_are_covered_on_a_few_tables() {
    for case in
        [Case(Labels::Balanced, Sizes::Single, 100), Case(Labels::Lognormal, Sizes::Single, 100)]
    {
        assert!(case.measure(150, 0) >= 0.85, "{case:?}");
    }
}
