//! How often intervals and certificates hold, over tables drawn from a known population.
//! `--nocapture` prints the shares, and `ROWS` sets the size of a table, and `TABLES` their number.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use stabilab_assess::{BuiltIn, Metric, Role};
use stabilab_findings::Ranged;
use stabilab_sampler::{Generator, GeneratorKind, Purpose, Row, stream};

use crate::risks::{holds, risk};
use crate::{assess, table};

/// The fresh samples over which a model's mean risk at one size is taken.
const FRESH_SAMPLES: u64 = 200;

fn check(kind: GeneratorKind, noise: f64, names: [&str; 3]) {
    let rows = std::env::var("ROWS").map_or(100, |rows| rows.parse().unwrap());
    let tables = std::env::var("TABLES").map_or(1000, |tables| tables.parse().unwrap());
    let mut generator = Generator::new(kind);
    generator.size = 40 * rows;
    generator.dimension = 4;
    generator.noise = noise;
    let population = generator.population(0).unwrap();
    let (world, features) = table(&population, &population.rows().collect_vec());
    let models = names.map(|name| BuiltIn::named(name, &world, &features).unwrap());
    let draw = |purpose, size, trial| {
        let mut sample = Vec::new();
        population.draw_sample(size, &mut stream(0, purpose, size, trial), &mut sample);
        sample
    };

    let mut truths = BTreeMap::new();
    for (model, size) in (0..3).cartesian_product([1, 3, 5, 7, 9].map(|tenths| tenths * rows / 10))
    {
        let fit = |trial| models[model].fit(&draw(Purpose::Ghost, size, trial), 0).unwrap();
        let fits: Vec<_> = (0..FRESH_SAMPLES).into_par_iter().map(fit).collect();
        for &metric in Metric::of(&world).iter().filter(|metric| metric.ranks()) {
            let mean = fits.iter().map(|fit| risk(metric, &world, fit, f64::MAX)).sum::<f64>()
                / fits.len() as f64;
            truths.insert(
                (model, metric.name(), size),
                if metric == Metric::Rmse { mean.sqrt() } else { mean },
            );
        }
    }

    let covers = |Ranged { low, high, .. }, truth| (low..=high).contains(&truth);
    let of_table = |trial| {
        let sample = draw(Purpose::Sample, rows, trial);
        let (task, features) = table(&population, &sample);
        let found = assess(&task, &features, &names, trial);
        let mut checks = Vec::new();
        let seed =
            found.schedule.fits().iter().find(|fit| fit.role == Role::Certified).unwrap().seed;
        let mut certificates = Vec::new();
        for (index, model) in found.models[..3].iter().enumerate() {
            let truth = |metric: Metric, size| truths[&(index, metric.name(), size)];
            for score in model.scores.iter().filter(|score| score.metric.ranks()) {
                let metric = score.metric;
                let size = score.n_train;
                checks.push((
                    format!("{} {} at {size}", model.name, metric.name()),
                    covers(score.estimate, truth(metric, size)),
                ));
                let next = found.models[(index + 1) % 3]
                    .curve(metric)
                    .find(|of| of.n_train == size)
                    .unwrap();
                let difference =
                    truth(metric, size) - truths[&((index + 1) % 3, metric.name(), size)];
                checks.push((
                    format!("{} {} at {size}, less the next", model.name, metric.name()),
                    covers(score.less(next, &task), difference),
                ));
            }
            for &(metric, change) in &model.changes {
                let truth = truth(metric, rows * 9 / 10) - truth(metric, rows / 2);
                checks.push((
                    format!("{} {} change", model.name, metric.name()),
                    covers(change, truth),
                ));
            }
            let fitted: Vec<Row> =
                model.certified_rows.iter().map(|row| sample[row.index()]).collect();
            let fit = models[index].fit(&fitted, seed).unwrap();
            for of in &model.certificates {
                certificates.push((of.bound, holds(of, &world, &fit)));
            }
        }
        checks.push((
            "certificates, all at once".into(),
            certificates.iter().all(|(_, holds)| *holds),
        ));
        checks.push((
            "certificate, the best".into(),
            certificates.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1,
        ));
        checks
    };
    let all: Vec<(String, bool)> = (0..tables).into_par_iter().flat_map_iter(of_table).collect();
    let mut short = Vec::new();
    for (what, held) in all.into_iter().into_group_map().into_iter().sorted() {
        let share = held.iter().filter(|&&held| held).count() as f64 / held.len() as f64;
        println!("{share:.3} {what}");
        short.extend(
            (share < if what.starts_with("certificate") { 0.95 } else { 0.9 })
                .then_some((what, share)),
        );
    }
    assert!(short.is_empty(), "{short:?}");
}

#[test]
fn of_two_classes() {
    check(GeneratorKind::GaussianClasses, 1.0, ["logistic", "knn:k=1", "tree"]);
}

#[test]
fn of_amounts() {
    check(GeneratorKind::Linear, 0.2, ["ridge", "knn:k=1", "tree"]);
}
