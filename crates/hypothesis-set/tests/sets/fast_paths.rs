//! Incremental swaps and mixed samples give the sets that plain refits give.

use std::sync::Arc;

use ndarray::Array1;
use rand::RngExt;
use stabilab_hypothesis_set::families::{
    Bagging, Bags, Distillation, LinearSpan, Mixture, Pcr, Singleton,
};
use stabilab_hypothesis_set::{Basis, Body, Family, Loss, Ranges, Sets, Solver};
use stabilab_learner::{FitError, Fits, Learner, Scratch, Tree};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Points, Population, Signs, in_rows};

use crate::support::*;

/// Each set's loss ranges, then its support.
fn fingerprint(family: &dyn Family, sets: &Sets<'_>, c: &[f64], scratch: &mut Scratch) -> Vec<f64> {
    let mut solver = Solver::default();
    let mut ranges = Ranges::default();
    let mut numbers = Vec::new();
    let visited = family.visit_sets(sets, scratch, &mut |_, body| {
        solver.loss_ranges(body, sets.at, Loss::Absolute, &mut ranges)?;
        numbers.extend(ranges.low.iter().chain(&ranges.high));
        numbers.push(solver.support(body, sets.at, c)?);
        Ok(())
    });
    visited.map(|()| numbers).unwrap()
}

#[test]
fn every_batch_agrees_with_its_samples_listed() {
    // One scratch throughout, so that anything left over from an earlier call would show.
    let mut scratch = Scratch::default();
    for case in 0..60 {
        let mut rng = rng(case);
        let rows = rng.random_range(1..200);
        let dimension = rng.random_range(1..12);
        let m = rng.random_range(1..150);
        let population = population(&mut rng, rows, dimension);
        let bags = Bags::Drawn {
            k: rng.random_range(1..40),
            p: rng.random_range(1..=m.min(20)),
            replace: rng.random(),
        };
        let families: [Box<dyn Family>; 6] = [
            Box::new(LinearSpan::new(1.5)),
            Box::new(Bagging::new(
                ridge(0.1),
                case,
                m,
                [2.3, 2.0, 1.2, 9.0][case as usize % 4],
                bags.clone(),
            )),
            Box::new(Bagging::new(
                Arc::new(Tree { max_depth: 2 }),
                case,
                m,
                [1.0, 1.7][case as usize % 2],
                bags,
            )),
            Box::new(Singleton { learner: ridge(0.1), seed: 0 }),
            Box::new(Distillation {
                teacher: ridge(0.1),
                seed: 0,
                gamma: 0.4,
                sample_gamma: Some(0.1),
            }),
            Box::new(Mixture::new(vec![ridge(0.1), ridge(1.0), ridge(0.01)], 0, 0.5)),
        ];
        let own = sample(&mut rng, &population, m);
        let ghost = sample(&mut rng, &population, m);
        let swaps: Vec<_> = (0..8).map(|_| population.draw_swap(m, &mut rng)).collect();
        let mut signs = Signs::default();
        let mut some = Points::default();
        signs.draw([3, 9, 3][case as usize % 3], m, &mut rng);
        population.gather(&ghost, &mut some, &mut Vec::new());
        let batches = [
            Batch::Neighbours { sample: &own, swaps: &swaps },
            Batch::Mixed { sample: &own, ghost: &ghost, signs: &signs },
        ];
        for (batch, at) in
            batches.into_iter().flat_map(|batch| [(batch, population.points()), (batch, &some)])
        {
            let c = signed_weights(&mut rng, at.count());
            let listed = batch.to_list();
            for family in &families {
                let fast = fingerprint(
                    &**family,
                    &Sets::new(&population, batch, at).with_intervals(),
                    &c,
                    &mut scratch,
                );
                let plain = fingerprint(
                    &**family,
                    &Sets::new(&population, Batch::Listed(&listed), at),
                    &c,
                    &mut Scratch::default(),
                );
                assert_eq!(fast.len(), batch.count() * (2 * at.count() + 1));
                fast.iter().zip(&plain).for_each(|(&a, &b)| assert_close(a, b, 1e-10));
            }
        }
    }
}

#[test]
fn components_in_the_span_of_a_sample_are_those_in_all_dimensions() {
    for case in 0..30 {
        let mut rng = rng(case);
        let narrow = population(&mut rng, 20, 6);
        // Features that are always 0 change nothing, but make the sample flat.
        let padded = narrow.rows().flat_map(|row| [narrow.x(row), &[0.0; 64]].concat()).collect();
        let wide =
            Population::new(in_rows(padded, 70), Array1::from_vec(narrow.labels().to_vec()), None)
                .unwrap();
        let m = rng.random_range(1..25);
        let components = rng.random_range(1..=6);
        let sample = sample(&mut rng, &narrow, m);
        let c = signed_weights(&mut rng, 20);
        let swaps: Vec<_> = (0..3).map(|_| narrow.draw_swap(m, &mut rng)).collect();
        let [plain, flat] = [&narrow, &wide].map(|population| {
            let family = Pcr { components, radius: 1.0 };
            let batch = Batch::Neighbours { sample: &sample, swaps: &swaps };
            let sets = Sets::new(population, batch, population.points());
            let (shifts, bound) =
                family.projection_shifts(population, &sample, &swaps).unwrap().unwrap();
            [fingerprint(&family, &sets, &c, &mut Scratch::default()), shifts, vec![bound]].concat()
        });
        plain.iter().zip(flat).for_each(|(&plain, flat)| assert_close(plain, flat, 1e-9));
    }
}

/// A learner that offers none of its faster forms.
struct Plain(Arc<dyn Learner>);

impl Learner for Plain {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        out: &mut Matrix,
        s: &mut Scratch,
    ) -> Result<(), FitError> {
        self.0.fit_predict(fits, out, s)
    }
}

#[test]
fn trees_as_codes_give_the_bits_of_trees_written_out() {
    let mut scratch = Scratch::default();
    let mut solver = Solver::default();
    let mut coded = 0;
    for case in 0..30 {
        let mut rng = rng(case);
        let rows = rng.random_range(200..900);
        let m = rng.random_range(1..400);
        let population = population(&mut rng, rows, 3);
        let tree = Arc::new(Tree { max_depth: rng.random_range(1..14) });
        let k = rng.random_range(1..11);
        let p = rng.random_range(1..=m);
        let own = sample(&mut rng, &population, m);
        let at = population.points();
        let c = signed_weights(&mut rng, rows);
        let mut weights = vec![0.0; rows];
        own.iter().for_each(|row| weights[row.index()] += 1.0 / m as f64);
        let loss = [Loss::Absolute, Loss::Squared, Loss::ZeroOne][case as usize % 3];
        let [fast, plain] =
            [tree.clone() as Arc<dyn Learner>, Arc::new(Plain(tree))].map(|learner| {
                let family =
                    Bagging::new(learner, case, m, 1.7, Bags::Drawn { k, p, replace: true });
                let sets = Sets::new(&population, Batch::single(&own), at);
                let mut numbers = fingerprint(&family, &sets, &c, &mut scratch);
                let mut best = vec![];
                let visited = family.visit_sets(&sets, &mut scratch, &mut |_, body| {
                    coded += usize::from(
                        matches!(body, Body::Linear(b) if matches!(b.basis, Basis::Coded(_))),
                    );
                    let found = solver.supremum(body, at, loss, &c)?;
                    let slack = solver.minimiser(body, at, loss, &weights, &mut best)?;
                    numbers.extend([found.lower, found.upper, slack].iter().chain(&best));
                    Ok(())
                });
                visited.map(|()| numbers).unwrap()
            });
        assert_eq!(fast, plain, "case {case}");
    }
    assert!((10..30).contains(&coded), "{coded} cases of 30 were coded");
}

#[test]
fn ridge_bags_in_their_factors_give_the_suprema_of_their_predictions() {
    let mut scratch = Scratch::default();
    let mut solver = Solver::default();
    let mut clipped = 0;
    for case in 0..60 {
        let mut rng = rng(case);
        let rows = rng.random_range(2..120);
        let d = rng.random_range(1..7);
        let m = 40;
        let population = population(&mut rng, rows, d);
        let k = rng.random_range(2..40);
        let p = rng.random_range(1..=m);
        let own = sample(&mut rng, &population, m);
        let at = population.points();
        let swaps: Vec<_> = (0..3).map(|_| population.draw_swap(m, &mut rng)).collect();
        let c = signed_weights(&mut rng, rows);
        let learner = ridge([1e-4, 1e-2][case as usize % 2]);
        let family = Bagging::new(learner, case, m, 1.5, Bags::Drawn { k, p, replace: true });
        let sets = Sets::new(&population, Batch::Neighbours { sample: &own, swaps: &swaps }, at);
        let visited = family.visit_sets(&sets, &mut scratch, &mut |_, body| {
            let Body::Linear(mut plain) = body else { panic!("a blend") };
            let Basis::Dense(basis) = plain.basis else { panic!("written out") };
            let count = (0..rows).filter(|&j| (0..k).any(|i| basis[(i, j)].abs() == 1.0)).count();
            clipped += usize::from(count > 0 && 2 * (d + count) < k.min(rows));
            assert!(plain.factors.take().is_some());
            let fast = solver.supremum(body, at, Loss::Squared, &c)?;
            let plain = solver.supremum(Body::Linear(plain), at, Loss::Squared, &c)?;
            let apart = (fast.lower - plain.lower).abs().max((fast.upper - plain.upper).abs());
            assert!(apart < 1e-9, "case {case}: {fast:?} against {plain:?}");
            Ok(())
        });
        visited.unwrap();
    }
    assert!(clipped > 10, "only {clipped} sets had a few clipped points");
}
