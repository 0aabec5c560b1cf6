//! The coverage of every interval, on a grid of made-up tables. The whole grid is a benchmark:
//!
//! `cargo test --release -p stabilab-assess --test assess grid -- --ignored --nocapture`
//!
//! `TABLES` sets how many tables each case gets, `SEED` draws others, and `CASES` keeps those whose
//! name holds it, such as `Lognormal` or `Rare|Many`.

use std::collections::BTreeMap;
use std::f64::consts::{E, TAU};

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use stabilab_assess::{Assessment, BuiltIn, Features, Metric, Predictions, Task};
use stabilab_findings::Ranged;
use stabilab_sampler::{Groups, Purpose, Row, Stream, stream};

use crate::risks::{log_odds, risk, slope};
use crate::{assess, task};

const SLOPES: [f64; 5] = [0.8, 0.8, 0.5, 0.5, 0.4];
/// A true value is the mean over so many fits, each scored on so many fresh groups.
const FRESH_FITS: u64 = 400;
const FRESH_GROUPS: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Labels {
    Balanced,
    /// About 5 % are positive.
    Rare,
    /// The same, where a row counts as positive from a probability of 0.05.
    RareAndCut,
    /// About 2 %, from 0.02.
    Rarer,
    /// Four classes, of about 11 to 39 %.
    Many,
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

impl Labels {
    fn classes(self) -> usize {
        match self {
            Self::Gaussian | Self::Lognormal => 0,
            Self::Many => 4,
            _ => 2,
        }
    }

    fn threshold(self) -> Option<f64> {
        [(Self::RareAndCut, 0.05), (Self::Rarer, 0.02)]
            .iter()
            .find(|of| of.0 == self)
            .map(|of| of.1)
    }

    fn draw(self, x: &[f64; 5], effect: f64, stream: &mut Stream) -> f64 {
        let signal = effect + x.iter().zip(SLOPES).map(|(x, slope)| x * slope).sum::<f64>();
        let mut event =
            |shift: f64| f64::from(stream.random_bool(1.0 / (1.0 + (shift - signal).exp())));
        match self {
            Self::Balanced => event(0.0),
            Self::Rare | Self::RareAndCut => event(3.8),
            Self::Rarer => event(4.8),
            Self::Many => {
                // The top score under Gumbel noise has the probabilities of a softmax.
                let scores = [0.5, signal, 1.5 * x[0] - x[1] - 0.5, 1.5 * x[2] - effect - 1.5];
                let noisy = scores.map(|score| score - (-stream.random::<f64>().ln()).ln());
                noisy.into_iter().position_max_by(f64::total_cmp).unwrap() as f64
            }
            Self::Gaussian => signal + 2.0 * normal(stream),
            Self::Lognormal => {
                signal + 2.0 * (normal(stream).exp() - E.sqrt()) / (E * (E - 1.0)).sqrt()
            }
        }
    }
}

/// Of each model and metric.
type Truths = BTreeMap<(usize, &'static str), f64>;

impl Case {
    fn models(self) -> [&'static str; 3] {
        ["tree:max_depth=1", if self.0.classes() > 0 { "logistic" } else { "ridge" }, "knn:k=5"]
    }

    fn draw(self, groups: usize, stream: &mut Stream) -> (Task, Features) {
        let mut values = Vec::new();
        let mut labels = Vec::new();
        let mut codes = Vec::new();
        for group in 0..groups {
            let effect = if self.1 == Sizes::Single { 0.0 } else { normal(stream) };
            let rows = match self.1 {
                Sizes::Single => 1,
                Sizes::Even => 5,
                Sizes::Dominant => [3, 60][usize::from(stream.random_bool(0.05))],
            };
            for _ in 0..rows {
                let x = SLOPES.map(|_| normal(stream));
                labels.push(self.0.draw(&x, effect, stream));
                values.extend(x);
                codes.push(group);
            }
        }

        let features = Features::new(values, labels.len(), true);
        (self.task(labels, &codes), features)
    }

    fn task(self, labels: Vec<f64>, codes: &[usize]) -> Task {
        let threshold = self.0.threshold();
        Task { groups: Groups::new(codes), threshold, ..task(labels, self.0.classes()) }
    }

    /// Fresh groups, and what each model predicts there after a fit on so many tenths of a table.
    fn fresh_fits(self, tenths: usize, stream: &mut Stream) -> (Task, [Predictions; 3]) {
        let fitted = self.2 * tenths / 10;
        let (all, features) = self.draw(fitted + FRESH_GROUPS, stream);
        let start = all.groups.members(fitted)[0].index();
        let codes = (start..all.labels.len()).map(|row| all.groups.of(Row::new(row))).collect_vec();

        let fits = self.models().map(|name| {
            let model = BuiltIn::named(name, &all, &features).unwrap();
            let mut fit = model.fit(&(0..start).map(Row::new).collect_vec(), 0).unwrap();
            for values in [&mut fit.decisions].into_iter().chain(&mut fit.probabilities) {
                values.drain(..start * (values.len() / all.labels.len()));
            }
            fit
        });
        (self.task(all.labels[start..].to_vec(), &codes), fits)
    }

    /// The mean risks over fresh fits. The slope is that of all their predictions together.
    fn truths(self, tenths: usize, seed: u64) -> Truths {
        let fresh =
            |trial| self.fresh_fits(tenths, &mut stream(seed, Purpose::Ghost, tenths, trial));
        let all: Vec<_> = (0..FRESH_FITS).into_par_iter().map(fresh).collect();

        let truth = |(place, &metric): (usize, &Metric)| {
            let fits = || all.iter().map(move |(world, fits)| (world, &fits[place]));
            let mean = || {
                let risks = fits().map(|(world, fit)| risk(metric, world, fit, f64::MAX));
                risks.sum::<f64>() / all.len() as f64
            };
            let value = match metric {
                Metric::Rmse => mean().sqrt(),
                Metric::CalibrationSlope if tenths < 9 => f64::NAN,
                Metric::CalibrationSlope => {
                    slope(&fits().flat_map(|(world, fit)| log_odds(world, fit)).collect_vec())
                }
                _ => mean(),
            };
            ((place, metric.name()), value)
        };
        let wanted = (0..3).cartesian_product(Metric::of(&all[0].0)).collect_vec();
        wanted.into_par_iter().map(truth).collect()
    }

    /// Prints each statement's coverage, share of open ends and median width. Returns the least coverage.
    fn measure(self, tables: u64, seed: u64) -> f64 {
        let sizes = [1, 3, 5, 7, 9];
        let truths = BTreeMap::from(sizes.map(|tenths| (tenths, self.truths(tenths, seed))));
        let names = self.models();
        let of_table = |trial: u64| {
            let (task, features) = self.draw(self.2, &mut stream(seed, Purpose::Sample, 0, trial));
            let mut checks: Vec<(String, (Ranged, f64))> = Vec::new();
            // A class may come too seldom to be split, and such a table is refused.
            if Assessment::new(task.clone(), trial, &["any".into()]).is_err() {
                return checks;
            }
            let found = assess(&task, &features, &names, trial);
            for (place, &metric) in (0..3).cartesian_product(Metric::of(&task)) {
                let next = (place + 1) % 3;
                let model = &found.models[place];
                let truth = |place: usize, tenths: usize| truths[&tenths][&(place, metric.name())];
                let what = format!("{} {}", names[place], metric.name());
                if !metric.ranks() {
                    let found = model.final_score(metric).map(|of| (of.estimate, truth(place, 9)));
                    checks.extend(found.map(|check| (format!("score 9 {what}"), check)));
                    continue;
                }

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
        Case(Labels::RareAndCut, Sizes::Single, 300),
        Case(Labels::Rarer, Sizes::Single, 1000),
        Case(Labels::Many, Sizes::Single, 150),
        Case(Labels::Gaussian, Sizes::Single, 100),
        Case(Labels::Lognormal, Sizes::Single, 100),
        Case(Labels::Lognormal, Sizes::Single, 300),
        Case(Labels::Balanced, Sizes::Even, 40),
        Case(Labels::Balanced, Sizes::Dominant, 40),
        Case(Labels::Many, Sizes::Even, 40),
        Case(Labels::Gaussian, Sizes::Even, 40),
        Case(Labels::Gaussian, Sizes::Dominant, 40),
    ];
    let part = std::env::var("CASES").unwrap_or_default();
    let chosen = cases
        .into_iter()
        .filter(|case| part.split('|').any(|part| format!("{case:?}").contains(part)));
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
