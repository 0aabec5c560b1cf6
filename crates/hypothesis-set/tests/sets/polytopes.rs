//! Bodies too large for a grid, against other ways to the same numbers.

use std::sync::Arc;

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use ndarray::Array1;
use rand::RngExt;
use rand::seq::SliceRandom;
use stabilab_hypothesis_set::families::LinearStudents;
use stabilab_hypothesis_set::{Body, Family, Linear, Loss, Ranges, Sets, Shape, Solver};
use stabilab_learner::{FitError, Learner, Ridge, Scratch, Tree};
use stabilab_linalg::{Matrix, combine_rows};
use stabilab_sampler::{Batch, Population, SampleList, in_rows};

use crate::support::*;

/// The maximum of Σ c_j w·x_j over the students within gamma of the teacher, by another solver.
fn linear_program(population: &Population, teacher: &[f64], gamma: f64, c: &[f64]) -> Option<f64> {
    let x = population.features();
    let mut program = Problem::new(OptimizationDirection::Maximize);
    let gain = |feature: usize| x.column(feature).iter().zip(c).map(|(x, c)| x * c).sum();
    let w: Vec<_> =
        (0..x.ncols()).map(|feature| program.add_var(gain(feature), (-1e4, 1e4))).collect();
    for (row, &middle) in x.outer_iter().zip(teacher) {
        program.add_constraint(
            w.iter().copied().zip(row.iter().copied()),
            ComparisonOp::Le,
            middle + gamma,
        );
        program.add_constraint(
            w.iter().copied().zip(row.iter().copied()),
            ComparisonOp::Ge,
            middle - gamma,
        );
    }
    program.solve().ok().map(|outcome| outcome.into_solution().unwrap().objective())
}

#[test]
fn linear_students_agree_with_a_general_solver() {
    let mut empty = 0;
    let mut solved = 0;
    for case in 0..120 {
        let mut rng = rng(case);
        let rows = rng.random_range(2..40);
        let dimension = rng.random_range(1..6);
        let gamma = rng.random_range(0.2..1.2);
        let population = population(&mut rng, rows, dimension);
        let sample = sample(&mut rng, &population, 8);
        let c = signed_weights(&mut rng, rows);
        let sets = Sets::new(&population, Batch::single(&sample), population.points());
        // Around a linear teacher the intervals take a shorter way.
        let learner: Arc<dyn Learner> = match case % 3 {
            0 => Arc::new(Ridge { lambda: 2.0 }),
            _ => Arc::new(Tree { max_depth: 1 }),
        };
        let mut teacher = Matrix::default();
        sets.predict(&*learner, 0, &mut teacher, &mut Scratch::default()).unwrap();
        let expected = |c: &[f64]| linear_program(&population, teacher.row(0), gamma, c);
        let visited = LinearStudents::new(learner, 0, gamma).visit_sets(
            &sets,
            &mut Scratch::default(),
            &mut |_, body| {
                let mut solver = Solver::default();
                let mut ranges = Ranges::default();
                assert_close(solver.support(body, sets.at, &c)?, expected(&c).unwrap(), 1e-7);
                solver.loss_ranges(body, sets.at, Loss::Absolute, &mut ranges)?;
                let end = |sign: f64| {
                    sign * expected(
                        &(0..rows).map(|j| sign * f64::from(j == rows - 1)).collect::<Vec<_>>(),
                    )
                    .unwrap()
                };
                let worst = [-1.0, 1.0]
                    .map(|sign| Loss::Absolute.value(end(sign), population.labels()[rows - 1]));
                assert_close(ranges.high[rows - 1], worst[0].max(worst[1]), 1e-7);
                Ok(())
            },
        );
        match visited {
            Ok(()) => solved += 1,
            Err(FitError::EmptySet) if expected(&c).is_none() => empty += 1,
            Err(error) => panic!("case {case}: {error}"),
        }
    }
    assert!(empty > 10 && solved > 10, "{empty} empty and {solved} solved");
}

#[test]
fn each_set_of_a_batch_has_the_intervals_of_a_general_solver() {
    for case in 0..25 {
        let mut rng = rng(case);
        let rows = rng.random_range(2..20);
        let dimension = rng.random_range(1..5);
        let population = population(&mut rng, rows, dimension);
        let mut samples = SampleList::default();
        (0..3).for_each(|_| samples.push(sample(&mut rng, &population, 6)));
        let sets = Sets::new(&population, Batch::Listed(&samples), population.points());

        // So light a penalty is often clipped, and the zero function is always a student.
        let learner: Arc<dyn Learner> = Arc::new(Ridge { lambda: 1e-4 });
        let gamma = 1.05;
        let mut teachers = Matrix::default();
        sets.predict(&*learner, 0, &mut teachers, &mut Scratch::default()).unwrap();

        let mut visited = 0;
        let mut check = |index: usize, body: Body<'_>| {
            let mut ranges = Ranges::default();
            Solver::default().loss_ranges(body, sets.at, Loss::Absolute, &mut ranges)?;
            for (row, &label) in population.labels().iter().enumerate() {
                let [low, high] = [-1.0, 1.0].map(|sign| {
                    let c: Vec<f64> = (0..rows).map(|j| sign * f64::from(j == row)).collect();
                    sign * linear_program(&population, teachers.row(index), gamma, &c).unwrap()
                });
                let loss = |prediction: f64| Loss::Absolute.value(prediction, label);
                assert_close(ranges.low[row], loss(label.max(low).min(high)), 1e-7);
                assert_close(ranges.high[row], loss(low).max(loss(high)), 1e-7);
            }
            visited += 1;
            Ok(())
        };
        let family = LinearStudents::new(learner, 0, gamma);
        family.visit_sets(&sets.with_intervals(), &mut Scratch::default(), &mut check).unwrap();
        assert_eq!(visited, 3);
    }
}

#[test]
fn a_blend_with_many_vertices_is_bracketed_under_squared_loss() {
    for case in 0..20 {
        let mut rng = rng(case);
        let population = population(&mut rng, 30, 2);
        let members = Matrix::from_fn(14, 30, |_, _| rng.random_range(-1.0..1.0));
        let c = signed_weights(&mut rng, 30);
        let weights: Vec<f64> =
            (0..14).map(|rank| if rank < 7 { 1.0 / 7.0 } else { 0.0 }).collect();
        let body = Body::Linear(Linear::new(&members, Shape::Ranked(&weights), 1.0));
        let found =
            Solver::default().supremum(body, population.points(), Loss::Squared, &c).unwrap();
        // A random walk towards vertices, which keeps every step that gains.
        let mut w = weights.clone();
        let mut vertex = weights.clone();
        let mut predictions = Vec::new();
        let mut best = f64::MIN;
        for _ in 0..5000 {
            vertex.shuffle(&mut rng);
            let share = rng.random::<f64>().powi(4);
            let next: Vec<f64> = w.iter().zip(&vertex).map(|(w, v)| w + share * (v - w)).collect();
            combine_rows(&next, &members, &mut predictions);
            let value = Loss::Squared.weighted_sum(&c, &predictions, population.labels());
            if value > best {
                w = next;
                best = value;
            }
        }
        assert!(best <= found.upper && best <= found.lower + 1e-3, "{found:?} against {best}");
    }
}

#[test]
fn the_range_of_a_blend_is_its_sorted_members_weighted_by_rank() {
    for count in 1..70 {
        let mut rng = rng(count as u64);
        let population = population(&mut rng, 21, 1);
        let members = Matrix::from_fn(count, 21, |_, _| f64::from(rng.random_range(-9..9)) / 10.0);
        let weights: Vec<f64> = (0..count)
            .map(|rank| (2 * (count - rank)) as f64 / (count * (count + 1)) as f64)
            .collect();
        let body = Body::Linear(Linear::new(&members, Shape::Ranked(&weights), 1.0));
        let mut ranges = Ranges::default();
        Solver::default()
            .loss_ranges(body, population.points(), Loss::Absolute, &mut ranges)
            .unwrap();
        for (j, &y) in population.labels().iter().enumerate() {
            let mut sorted: Vec<f64> = (0..count).map(|i| members[(i, j)]).collect();
            sorted.sort_by(f64::total_cmp);
            let low: f64 = sorted.iter().zip(&weights).map(|(u, w)| u * w).sum();
            let high: f64 = sorted.iter().rev().zip(&weights).map(|(u, w)| u * w).sum();
            assert_close(ranges.high[j], (low - y).abs().max((high - y).abs()) / 2.0, 1e-12);
            assert_close(ranges.low[j], (y.clamp(low.min(high), high) - y).abs() / 2.0, 1e-12);
        }
    }
}

#[test]
fn fewer_points_than_dimensions_give_what_the_same_points_repeated_give() {
    const POINTS: usize = 5;
    for case in 0..40 {
        let mut rng = rng(case);
        let dimension = rng.random_range(6..12);
        let labels: Vec<f64> = (0..POINTS).map(|_| rng.random_range(-1.0..1.0)).collect();
        let basis = Matrix::from_fn(dimension, POINTS, |_, _| rng.random_range(-0.25..0.25));
        let c = signed_weights(&mut rng, POINTS);
        let weights: Vec<f64> = (0..dimension).map(|rank| f64::from(rank < 2) / 2.0).collect();
        let shape = [Shape::Ball { radius: 1.0 }, Shape::Ranked(&weights)][case as usize % 2];
        // Three copies of each point, each with a third of its weight, outnumber the dimensions.
        let [narrow, repeated] = [1, 3].map(|copies| {
            let count = copies * POINTS;
            let labels = (0..count).map(|j| labels[j % POINTS]).collect();
            let at = Population::new(
                in_rows((0..count).map(|j| j as f64).collect(), 1),
                Array1::from_vec(labels),
                None,
            )
            .unwrap();
            let basis = Matrix::from_fn(dimension, count, |i, j| basis[(i, j % POINTS)]);
            let c: Vec<f64> = (0..count).map(|j| c[j % POINTS] / copies as f64).collect();
            let body = Body::Linear(Linear::new(&basis, shape, 1.0));
            Solver::default().supremum(body, at.points(), Loss::Squared, &c).unwrap()
        });
        assert_close(narrow.lower, repeated.lower, 1e-8);
        assert_close(narrow.upper, repeated.upper, 1e-8);
    }
}

#[test]
fn the_minimiser_of_a_blend_on_a_few_points_has_the_least_risk_there() {
    for case in 0..20 {
        let mut rng = rng(case);
        let labels = (0..200).map(|_| [-1.0, 1.0][rng.random_range(0..2)]).collect();
        let population = Population::new(
            in_rows((0..200).map(f64::from).collect(), 1),
            Array1::from_vec(labels),
            None,
        )
        .unwrap();
        let members = Matrix::from_fn(6, 200, |_, _| rng.random_range(-1.0..1.0));
        let at = population.points();
        let shares: Vec<f64> =
            (0..200).map(|_| f64::from(rng.random_ratio(1, 20)) / 10.0).collect();
        let body = Body::Linear(Linear::new(
            &members,
            Shape::Ranked(&[0.5, 0.5, 0.0, 0.0, 0.0, 0.0]),
            1.0,
        ));
        let mut best = Vec::new();
        Solver::default().minimiser(body, at, Loss::Absolute, &shares, &mut best).unwrap();
        let risk =
            |predictions: &[f64]| Loss::Absolute.weighted_sum(&shares, predictions, at.labels());
        let mut risks: Vec<f64> = (0..6).map(|i| risk(members.row(i))).collect();
        risks.sort_by(f64::total_cmp);
        assert_close(risk(&best), (risks[0] + risks[1]) / 2.0, 1e-12);
    }
}
