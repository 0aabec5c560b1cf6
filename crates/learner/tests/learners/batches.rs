//! What a result may not depend on: the kind of batch, its other members, the points, the buffers.

use ndarray::Array1;
use rand::seq::SliceRandom;
use stabilab_learner::*;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Points, SampleList, in_rows};

use crate::cases::{Case, SEED, bits, distance, rows, run, run_one, table, try_run};

fn for_every_learner(mut check: impl FnMut(&str, &mut Case, &dyn Learner)) {
    for seed in 1000..1080 {
        let mut case = Case::draw(seed, 120, 70);
        for (name, learner) in case.learners() {
            check(&format!("{name}, case {seed}"), &mut case, &*learner);
        }
    }
}

#[test]
fn related_samples_agree_with_the_same_samples_listed() {
    for_every_learner(|name, case, learner| {
        for batch in [case.neighbours(), case.mixed()] {
            let fast = run(learner, &case.population, batch).concat();
            let plain = run(learner, &case.population, Batch::Listed(&batch.to_list())).concat();
            let error = distance(&fast, &plain);
            assert!(error < 1e-10, "{name}: off by {error:e}");
        }
    });
}

#[test]
fn a_neighbour_has_the_same_bits_whatever_other_swaps_are_listed() {
    for_every_learner(|name, case, learner| {
        let Case { population, sample, swaps, .. } = &*case;
        let together = run(learner, population, case.neighbours());
        assert_eq!(bits(&together[0]), bits(&run_one(learner, population, sample)), "{name}");
        for index in [0, swaps.len() / 2, swaps.len() - 1] {
            let batch = Batch::Neighbours { sample, swaps: &swaps[index..=index] };
            let alone = run(learner, population, batch);
            assert_eq!(bits(&together[1 + index]), bits(&alone[1]), "{name}");
        }
    });
}

#[test]
fn a_listed_sample_has_the_same_bits_whatever_else_is_listed() {
    for_every_learner(|name, case, learner| {
        let together = run(learner, &case.population, Batch::Listed(&case.list));
        for (index, together) in together.iter().enumerate() {
            let mut list = SampleList::default();
            list.push(case.list.get(index).iter().copied());
            let alone = run(learner, &case.population, Batch::Listed(&list));
            assert_eq!(bits(together), bits(&alone[0]), "{name}");
        }
    });
}

#[test]
fn equal_x_get_the_same_bits_among_any_points() {
    let mut at = Points::default();
    let mut predictions = Matrix::default();
    for_every_learner(|name, case, learner| {
        let population = &case.population;
        population.gather(&case.ghost, &mut at, &mut Vec::new());
        for batch in [case.neighbours(), case.mixed(), Batch::Listed(&case.list)] {
            let fits = Fits::new(population, batch, &at, &[SEED]);
            predict(learner, &fits, &mut predictions, &mut Scratch::default()).unwrap();
            for (index, all) in run(learner, population, batch).iter().enumerate() {
                let at_sites: Vec<f64> =
                    at.rows().iter().map(|&row| all[population.site(row).index()]).collect();
                assert_eq!(bits(predictions.row(index)), bits(&at_sites), "{name}");
            }
        }
    });
}

#[test]
fn used_buffers_give_the_same_bits_as_fresh_ones() {
    let mut scratch = Scratch::default();
    for_every_learner(|name, case, learner| {
        for batch in [case.neighbours(), case.mixed(), Batch::Listed(&case.list)] {
            // This overflows, to leave the buffers full of infinities and NaN.
            let _ = try_run(&Ridge { lambda: f64::MAX }, &case.population, batch, &mut scratch);
            let used = try_run(learner, &case.population, batch, &mut scratch).unwrap().concat();
            assert_eq!(
                bits(&used),
                bits(&run(learner, &case.population, batch).concat()),
                "{name}"
            );
        }
    });
}

#[test]
fn order_is_ignored_by_exactly_the_learners_that_say_so() {
    let mut upset = std::collections::BTreeSet::new();
    for_every_learner(|name, case, learner| {
        let before = run_one(learner, &case.population, &case.sample);
        case.sample.shuffle(&mut case.stream);
        let after = run_one(learner, &case.population, &case.sample);
        if distance(&before, &after) > 1e-10 {
            assert!(!learner.ignores_order(), "{name}");
            upset.insert(name[..3].to_owned());
        }
        assert!(!name.starts_with("tree") || bits(&before) == bits(&after), "{name}");
    });
    assert_eq!(Vec::from_iter(upset), ["knn", "sgd"]);
}

#[test]
fn each_sample_takes_its_own_seed() {
    let population = &table(&[[0.5], [-1.0], [0.9]], &[1.0, 0.3, -1.0]);
    let sample = &rows((0..30).map(|position| position % 3));
    let sgd = Sgd::plain(1.0, 2, 10.0);
    let mut list = SampleList::default();
    (0..2).for_each(|_| list.push(sample.iter().copied()));
    let fits = Fits::new(population, Batch::Listed(&list), population.points(), &[SEED + 1, SEED]);
    let mut predictions = Matrix::default();
    predict(&sgd, &fits, &mut predictions, &mut Scratch::default()).unwrap();
    assert_ne!(predictions.row(0), predictions.row(1));
    assert_eq!(predictions.row(1), run_one(&sgd, population, sample));
}

#[test]
fn a_tree_predicts_alike_by_ranks_and_by_values() {
    use rand::{RngExt, SeedableRng};
    use stabilab_sampler::{Points, Population, Ranks, Stream};

    // More than one chunk of ranks, with many ties.
    let rows = Ranks::CHUNK + 3001;
    let mut stream = Stream::seed_from_u64(0);
    let mut draw =
        |count| (0..count).map(|_| f64::from(stream.random_range(-40..40)) / 40.0).collect();
    let population =
        Population::new(in_rows(draw(3 * rows), 3), Array1::from_vec(draw(rows)), None).unwrap();
    let mut gathered = Points::default();
    let mut sample = Vec::new();
    population.gather(population.points().rows(), &mut gathered, &mut Vec::new());
    assert!(gathered.ranks().is_none() && population.points().ranks().is_some());
    for m in [1, 2, 9, 40, 120, 130] {
        population.draw_sample(m, &mut stream, &mut sample);
        let [ranked, plain] = [population.points(), &gathered].map(|at| {
            let fits = Fits::new(&population, Batch::single(&sample), at, &[0]);
            let mut out = Default::default();
            predict(&Tree { max_depth: 30 }, &fits, &mut out, &mut Scratch::default()).unwrap();
            out.row(0).to_vec()
        });
        assert!(ranked == plain, "at m = {m}");
    }
}
