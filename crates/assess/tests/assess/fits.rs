//! What a fit may see, and what follows from its predictions.

use itertools::Itertools;
use stabilab_assess::{Assessment, BuiltIn, Features, Metric, Predictions, Role, Task};
use stabilab_sampler::{Generator, GeneratorKind, Groups, Population, Row};

use crate::{assess, table, task};

fn population(kind: GeneratorKind, size: usize, noise: f64) -> Population {
    let mut generator = Generator::new(kind);
    generator.size = size;
    generator.dimension = 3;
    generator.noise = noise;
    generator.population(0).unwrap()
}

#[test]
fn nothing_of_the_other_rows_touches_a_fit() {
    let population = population(GeneratorKind::Linear, 60, 0.2);
    let (task, _) = table(&population, &population.rows().collect_vec());
    let fitted = (0..30).map(Row::new).collect_vec();
    // The last column is a level that only other rows have, and row 3 has a gap.
    let values = |changed: f64| {
        let row = |row: Row| {
            let x = population.x(row);
            let is_other = row.index() >= 40;
            let first = if row.index() == 3 { f64::NAN } else { x[0] };
            [
                first + if is_other { changed } else { 0.0 },
                x[1],
                x[2],
                f64::from(is_other) * changed,
            ]
        };
        Features::new(population.rows().flat_map(row).collect(), 60, true)
    };
    let mut other = task.clone();
    other.labels[30..].fill(1e6);
    for name in ["ridge", "kernel-ridge", "knn", "tree", "mean", "bagged-tree"] {
        let fit = |task, features| {
            BuiltIn::named(name, task, &features).unwrap().fit(&fitted, 1).unwrap().decisions
        };
        let before = fit(&task, values(0.0));
        let after = fit(&other, values(50.0));
        assert_eq!(before[..40], after[..40], "{name}");
    }
}

#[test]
fn no_class_of_the_other_rows_touches_a_fit() {
    let population = population(GeneratorKind::Linear, 90, 0.2);
    let (_, features) = table(&population, &population.rows().collect_vec());
    let fitted = (0..45).map(Row::new).collect_vec();

    for (classes, name) in
        [2, 3].into_iter().cartesian_product(["logistic", "ridge", "bagged-tree"])
    {
        let fit = |shift: usize| {
            let label = |row: usize| ((row + shift * usize::from(row >= 45)) % classes) as f64;
            let task = task((0..90).map(label).collect(), classes);
            BuiltIn::named(name, &task, &features).unwrap().fit(&fitted, 1).unwrap()
        };
        assert_eq!(fit(0), fit(1), "{name}");
    }
}

#[test]
fn a_group_stays_on_one_side_and_each_row_is_left_out_equally_often() {
    let population = population(GeneratorKind::Linear, 100, 0.2);
    let (mut task, _) = table(&population, &population.rows().collect_vec());
    task.groups = Groups::new(&(0..100).map(|row| row * row % 37).collect_vec());
    let schedule = Assessment::new(task.clone(), 0, &["one".into()]).unwrap().schedule;
    let mut unseen = [0; 100];
    for fit in schedule.fits() {
        let fitted = schedule.training_rows(fit);
        let others = schedule.unseen_rows(fit);
        assert_eq!(
            fitted.iter().chain(&others).copied().sorted().collect_vec(),
            population.rows().collect_vec()
        );
        assert!(
            fitted
                .iter()
                .cartesian_product(&others)
                .all(|(&a, &b)| task.groups.of(a) != task.groups.of(b))
        );
        others.iter().filter(|_| fit.is_essential()).for_each(|row| unseen[row.index()] += 1);
    }
    assert_eq!((unseen, schedule.fits().len()), ([5; 100], 201));
}

#[test]
fn folds_share_each_class_evenly_and_the_certified_split_ignores_the_labels() {
    let schedule = |every: usize| {
        let labels = (0..200).map(|row| f64::from(row % every == 0)).collect();
        Assessment::new(task(labels, 2), 0, &["one".into()]).unwrap().schedule
    };
    let rare = schedule(20);
    let even = schedule(2);
    for (fit, twin) in rare.fits().iter().zip(even.fits()) {
        let positives = rare.unseen_rows(fit).iter().filter(|row| row.index() % 20 == 0).count();
        assert!(positives == 1 || !fit.is_essential());
        assert!(rare.training_rows(fit) == even.training_rows(twin) || fit.role != Role::Certified);
    }
}

/// Group g has g + 1 rows, of which all but one are positive, so no two have the same share.
#[test]
fn fits_on_seven_tenths_are_scored_on_groups_of_every_share_alike() {
    let codes = (0..20).flat_map(|group| vec![group; group + 1]).collect_vec();
    let labels = (0..codes.len()).map(|row| f64::from(row > 0 && codes[row - 1] == codes[row]));
    let task = Task { groups: Groups::new(&codes), ..task(labels.collect(), 2) };
    let schedule = Assessment::new(task, 0, &["one".into()]).unwrap().schedule;

    let groups =
        |fit| schedule.unseen_rows(fit).iter().map(|row| codes[row.index()]).dedup().collect_vec();
    let scored = schedule.fits().iter().map(groups).filter(|groups| groups.len() == 6);
    assert_eq!(scored.flatten().counts().into_values().collect_vec(), [3; 20]);
}

#[test]
fn a_linear_learner_predicts_beyond_the_labels_that_it_has_seen() {
    let values = (0..40).map(f64::from).collect_vec();
    let task = task(values.clone(), 0);
    let features = Features::new(values, 40, true);
    let fit = BuiltIn::named("ridge", &task, &features)
        .unwrap()
        .fit(&(0..20).map(Row::new).collect_vec(), 0);
    // A penalty of 1 on 20 standardised rows shrinks the slope to 20/21.
    assert!((fit.unwrap().decisions[39] - (9.5 + 29.5 * 20.0 / 21.0)).abs() < 1e-9);
}

#[test]
fn a_nearest_neighbour_learns_nothing_from_random_labels() {
    let population = population(GeneratorKind::RandomLabels, 600, 0.0);
    let (task, features) = table(&population, &population.rows().collect_vec());
    let found = assess(&task, &features, &["knn:k=1"], 0);
    for score in found.models[0].curve(Metric::ErrorRate) {
        assert!(
            score.estimate.low < 0.5 && 0.5 < score.estimate.high && score.train == Some(0.0),
            "{score:?}"
        );
    }
    assert!(found.models[0].certificates[0].bound > 0.5);
}

/// The mean of n labels varies by σ/√n, and one label pulls it by its distance over half of n.
#[test]
fn the_mean_has_the_instability_and_influence_of_the_formulas() {
    let population = population(GeneratorKind::Linear, 400, 0.2);
    let (mut task, features) = table(&population, &population.rows().collect_vec());
    task.labels[7] = 10.0;
    let centre = task.labels.iter().sum::<f64>() / 400.0;
    let deviation =
        (task.labels.iter().map(|label| (label - centre).powi(2)).sum::<f64>() / 399.0).sqrt();
    let found = assess(&task, &features, &["mean"], 0);
    let stability = found.models[0].stability.as_ref().unwrap();
    assert!(
        (stability.instability.low..stability.instability.high).contains(&(deviation / 20.0)),
        "{:?}",
        stability.instability
    );
    let row = &stability.rows[7];
    assert!((row.influence - (10.0 - centre) / 200.0).abs() < 3.0 * row.influence_error);
    assert_eq!((stability.by_influence(&task)[0][0], stability.seed_share.unwrap().high), (7, 0.0));
}

#[test]
fn a_model_of_pure_noise_owes_all_its_variance_to_its_seed() {
    let population = population(GeneratorKind::Linear, 300, 0.2);
    let (task, _) = table(&population, &population.rows().collect_vec());
    let mut found = Assessment::new(task, 0, &["noise".into()]).unwrap();
    let noise = |seed| {
        Generator::new(GeneratorKind::Linear).population(seed).unwrap().labels()[..300].to_vec()
    };
    let outcomes = found
        .schedule
        .fits()
        .iter()
        .map(|fit| Ok(Predictions { decisions: noise(fit.seed), ..Default::default() }));
    found.add("noise", outcomes.map(Into::into).collect()).unwrap();
    let share = found.models[0].stability.as_ref().unwrap().seed_share.unwrap();
    assert!(share.low < 1.0 && 1.0 < share.high && share.high - share.low < 0.2, "{share:?}");
}

#[test]
fn a_size_at_which_a_fit_fails_is_left_out_whole_and_named() {
    let population = population(GeneratorKind::Linear, 100, 0.2);
    let (task, _) = table(&population, &population.rows().collect_vec());
    let mut found = Assessment::new(task, 0, &["fragile".into()]).unwrap();
    let outcomes = |found: &Assessment, fails: &dyn Fn(usize, Role) -> bool| {
        let value = |fit| {
            if fails(found.schedule.training_rows(fit).len(), fit.role) { f64::NAN } else { 0.0 }
        };
        found
            .schedule
            .fits()
            .iter()
            .map(|fit| {
                Ok(Predictions { decisions: vec![value(fit); 100], ..Default::default() }).into()
            })
            .collect_vec()
    };
    assert!(
        found
            .add("fragile", outcomes(&found, &|rows, _| rows == 90))
            .unwrap_err()
            .to_string()
            .contains("NaN")
    );
    found
        .add("fragile", outcomes(&found, &|rows, role| rows == 10 || role == Role::Certified))
        .unwrap();
    assert_eq!(
        found.models[0].curve(Metric::Rmse).map(|of| of.n_train).collect_vec(),
        [30, 50, 70, 90]
    );
    assert!(
        found.cautions[0].contains("failed on 10 rows")
            && found.cautions[1].contains("no certificate")
    );
}
