//! Ties, degenerate samples and extreme settings.

use stabilab_learner::*;
use stabilab_sampler::{Batch, Swap};

use crate::cases::{Case, distance, rows, run, run_one, table, try_run};

#[test]
fn extreme_settings_give_numbers_or_no_convergence() {
    let mut scratch = Scratch::default();
    for seed in 4000..4150 {
        let mut case = Case::draw(seed, 30, 12);
        let extreme = case.pick(&[5e-324, 1e-300, 1e-30, 1e-14, 1e-9, 1e300, f64::MAX]);
        let lambda = extreme;
        let bandwidth = extreme;
        let learners: [&dyn Learner; 7] = [
            &Ridge { lambda },
            &KernelRidge { lambda, kernel: case.kernel() },
            &KernelRidge { lambda: 0.1, kernel: Kernel::Rbf { bandwidth } },
            &KernelRidge { lambda: 0.1, kernel: Kernel::Laplace { bandwidth } },
            &KernelRidge { lambda, kernel: Kernel::Polynomial { degree: u32::MAX, offset: 1.0 } },
            &Logistic { lambda },
            &Sgd::plain(extreme, 2, case.pick(&[1e-300, 1.0, f64::MAX])),
        ];
        for (index, learner) in learners.into_iter().enumerate() {
            for batch in [case.neighbours(), case.mixed(), Batch::Listed(&case.list)] {
                let result = try_run(learner, &case.population, batch, &mut scratch);
                let expected = matches!(result, Ok(_) | Err(FitError::NoConvergence));
                assert!(expected, "case {seed}, learner {index}: {result:?}");
            }
        }
    }
}

#[test]
fn features_that_are_all_zero_give_zero() {
    let population = table(&[[0.0; 3]; 2], &[1.0, 0.5]);
    let sgd = Sgd::plain(0.1, 1, 1.0);
    for learner in [&Ridge { lambda: 0.1 } as &dyn Learner, &Logistic { lambda: 0.1 }, &sgd] {
        assert_eq!(run_one(learner, &population, &rows([0, 1, 1, 0])), [0.0; 2]);
        assert_eq!(learner.sensitivity(4, 0.0), Some(0.0));
    }
}

#[test]
fn a_tiny_penalty_interpolates_repeated_rows() {
    let features = [[0.3, 0.1, 0.7], [0.3, 0.1, 0.7], [-0.2, 0.9, 0.1], [0.05, 0.5, 0.4]];
    let population = table(&features, &[1.0, -0.5, -0.4, 0.0]);
    let sample = rows([0, 1, 2, 2, 0]);
    let lambda = 1e-20;
    // The last row is the mean of the others' two x, so a linear fit has the mean of their values.
    let linear = run_one(&Ridge { lambda }, &population, &sample);
    assert!(distance(&linear, &[0.5, 0.5, -0.4, 0.05]) < 1e-14);
    let kernel = Kernel::Rbf { bandwidth: 1.0 };
    let smooth = run_one(&KernelRidge { lambda, kernel }, &population, &sample);
    assert!(distance(&smooth[..3], &[0.5, 0.5, -0.4]) < 1e-14);
}

#[test]
fn a_tiny_penalty_on_collinear_features_is_refused() {
    let features = [0.1, 0.37, -0.58, 0.9, -0.21].map(|x| [x, 0.3 * x]);
    let population = table(&features, &[1.0, -1.0, 1.0, 1.0, -1.0]);
    let sample = rows(0..5);
    let kernel = Kernel::Polynomial { degree: 1, offset: 0.0 };
    for lambda in [1e-13, 1e-17, 1e-40] {
        let learners: [&dyn Learner; 3] =
            [&Ridge { lambda }, &KernelRidge { lambda, kernel }, &Logistic { lambda }];
        for learner in learners {
            let result =
                try_run(learner, &population, Batch::single(&sample), &mut Scratch::default());
            assert!(matches!(result, Err(FitError::NoConvergence)));
        }
    }
}

#[test]
fn features_in_very_different_units_are_no_obstacle() {
    let features = [[0.1, 0.5], [0.9, -0.3], [-0.4, 0.2], [0.3, 0.3], [-0.7, -0.6]];
    let labels = [1.0, -1.0, -1.0, -1.0, 1.0];
    let plain = table(&features, &labels);
    let stretched = table(&features.map(|[a, b]| [1e7 * a, b]), &labels);
    for learner in [&Ridge { lambda: 1e-16 } as &dyn Learner, &Logistic { lambda: 1e-16 }] {
        let [a, b] = [&plain, &stretched].map(|table| run_one(learner, table, &rows(0..5)));
        assert!(distance(&a, &b) < 1e-12);
    }
}

#[test]
fn swapping_out_the_only_point_in_a_direction_keeps_its_accuracy() {
    let population = table(&[[0.6, 0.8], [0.8, -0.6], [0.4, -0.3]], &[0.9, -0.7, 0.2]);
    let swaps = [Swap { position: 0, replacement: rows([2])[0] }];
    let sample = rows([0, 1, 1]);
    let lambda = 2e-8;
    let kernel = Kernel::Polynomial { degree: 1, offset: 0.0 };
    // Along the one direction that is left, the points are at 0.5, 1 and 1.
    let slope = (0.5 * 0.2 - 1.4) / (2.25 + 3.0 * lambda);
    for learner in [&Ridge { lambda } as &dyn Learner, &KernelRidge { lambda, kernel }] {
        let found = run(learner, &population, Batch::Neighbours { sample: &sample, swaps: &swaps });
        // The condition number is 4e7.
        assert!(distance(&found[1], &[0.0, slope, slope / 2.0]) < 4e7 * f64::EPSILON);
    }
}

#[test]
fn logistic_solves_separable_samples_under_small_penalties() {
    let population = table(&[[1.0], [-1.0], [0.01]], &[1.0, -1.0, 1.0]);
    for lambda in [1e-3, 1e-7, 1e-12, 1e-30] {
        let w = 200.0 * run_one(&Logistic { lambda }, &population, &rows([0, 1]))[2].atanh();
        // The derivative of the objective vanishes.
        assert!((2.0 * lambda * w * (1.0 + w.exp()) - 1.0).abs() < 1e-9, "{lambda:e}");
    }
}

#[test]
fn knn_gives_a_tie_to_the_earliest_position_despite_rounding() {
    // In floating point 0.2 − 0.1 is above 0.3 − 0.2.
    let population = table(&[[0.1], [0.2], [0.3]], &[-1.0, 0.0, 1.0]);
    assert_eq!(run_one(&Knn { k: 1 }, &population, &rows([0, 2]))[1], -1.0);
    assert_eq!(run_one(&Knn { k: 1 }, &population, &rows([2, 0]))[1], 1.0);
}

#[test]
fn a_tree_splits_for_no_gain_and_so_learns_parity() {
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let population = table(&corners, &[1.0, -1.0, -1.0, 1.0]);
    assert_eq!(run_one(&Tree { max_depth: 2 }, &population, &rows(0..4)), population.labels());
}

#[test]
fn a_tree_takes_the_first_feature_and_then_the_lowest_threshold() {
    let stump = Tree { max_depth: 1 };
    let population =
        table(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.5, 1.0]], &[-1.0, 1.0, 0.0, 0.0]);
    assert_eq!(run_one(&stump, &population, &rows(0..2)), [-1.0, 1.0, -1.0, -1.0]);
    // The two gains are equal in decimals but not in floating point, at any scale and either way.
    for scale in [1.0, -1.0, 1e-30] {
        for [a, b, c] in [[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]] {
            let population = table(&[[0.0], [1.0], [2.0]], &[a, b, c].map(|y| scale * y));
            let expected = [a, (b + c) / 2.0, (b + c) / 2.0].map(|y| scale * y);
            for n in [3, 300] {
                let found = run_one(&stump, &population, &rows((0..n).map(|i| i % 3)));
                assert!(distance(&found, &expected) < 1e-15 * scale.abs());
            }
        }
    }
}

#[test]
fn a_tree_parts_adjacent_floats_in_small_and_large_samples() {
    let mut x = -0.3_f64;
    let features = [(); 4].map(|()| {
        x = x.next_up();
        [x]
    });
    let population = table(&features, &[1.0, -1.0, 0.5, -0.5]);
    for n in [4, 400] {
        let sample = rows((0..n).rev().map(|i| i % 4));
        assert_eq!(run_one(&Tree { max_depth: 3 }, &population, &sample), population.labels());
    }
}

#[test]
fn a_tree_sends_a_point_midway_to_the_left_despite_rounding() {
    for start in -50..50 {
        let features = [0, 1, 2].map(|step| [f64::from(start + step) / 37.0]);
        let population = table(&features, &[-1.0, 0.0, 1.0]);
        assert_eq!(run_one(&Tree { max_depth: 1 }, &population, &rows([0, 2]))[1], -1.0);
    }
}
