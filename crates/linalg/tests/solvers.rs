//! The kernels behind the learners, each against the plain loop that defines it.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_linalg::*;

fn random(rng: &mut ChaCha8Rng, rows: usize, columns: usize) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

/// A well-conditioned symmetric matrix, and its lower triangle with NaN above.
fn positive_definite(rng: &mut ChaCha8Rng, n: usize) -> (Matrix, Matrix) {
    let mut whole = Matrix::default();
    let vectors = random(rng, 2 * n + 3, n);
    transposed_product(&vectors, &vectors, &mut whole);
    let lower = Matrix::from_fn(n, n, |i, j| if j <= i { whole[(i, j)] } else { f64::NAN });
    (whole, lower)
}

#[test]
fn gram_matrices_equal_the_full_product_below_the_diagonal() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (mut whole, mut once) = <(Matrix, Matrix)>::default();
    for size in 1..70 {
        let vectors = random(&mut rng, size * 7 % 150, size);
        lower_gram(&vectors, &mut once);
        let mut twice = once.clone();
        add_lower_gram(&vectors, &mut twice);
        transposed_product(&vectors, &vectors, &mut whole);
        for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            assert_eq!(once[(i, j)], whole[(i, j)]);
            assert!((twice[(i, j)] - 2.0 * whole[(i, j)]).abs() < 1e-12);
        }
    }
}

#[test]
fn sorted_lanes_equal_each_list_sorted_alone() {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let mut network = SortingNetwork::default();
    for length in (0..80).chain([257, 3, 1000]) {
        let mut draw = |_| f64::from(rng.random_range(-40..40));
        let given: Vec<_> = (0..length).map(|_| Lanes(std::array::from_fn(&mut draw))).collect();
        let mut sorted = given.clone();
        network.sort(&mut sorted);
        for lane in 0..Lanes::WIDTH {
            let list = |lists: &[Lanes]| lists.iter().map(|one| one.0[lane]).collect::<Vec<_>>();
            let mut plain = list(&given);
            plain.sort_by(f64::total_cmp);
            assert_eq!(list(&sorted), plain);
        }
    }
}

#[test]
fn distances_equal_the_plain_sum_and_are_zero_between_equal_points() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut right, mut out) = <(Matrix, Matrix)>::default();
    for _ in 0..50 {
        let [count, d] = [150, 20].map(|most| rng.random_range(1..most));
        let points = random(&mut rng, count, d);
        right.transpose_from(&points);
        squared_distances(&points, &right, &mut out);
        for (i, j) in (0..count).flat_map(|i| (0..count).map(move |j| (i, j))) {
            let plain: f64 = (0..d).map(|k| (points[(i, k)] - points[(j, k)]).powi(2)).sum();
            assert!((out[(i, j)] - plain).abs() <= 1e-14 * plain);
        }
    }
}

#[test]
fn a_factor_multiplies_back_and_leaves_the_upper_triangle_alone() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for n in (1..36).chain([129, 150, 281]) {
        let (whole, mut factor) = positive_definite(&mut rng, n);
        factorise(&mut factor, n).unwrap();
        for i in 0..n {
            assert!(factor.row(i)[i + 1..].iter().all(|entry| entry.is_nan()));
            for j in 0..=i {
                let rebuilt = dot(&factor.row(i)[..=j], &factor.row(j)[..=j]);
                assert!((rebuilt - whole[(i, j)]).abs() < 1e-13 * n as f64);
            }
        }
        let mut columns = random(&mut rng, n, 1 + n % 37);
        let before = columns.clone();
        let mut after = Matrix::default();
        solve_factored_columns(&factor, &mut columns);
        product(&whole, &columns, &mut after);
        for i in 0..n {
            assert!(before.row(i).iter().zip(after.row(i)).all(|(a, b)| (a - b).abs() < 1e-12));
        }
    }
}

#[test]
fn systems_side_by_side_are_solved_as_each_alone() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut buffer = Vec::new();
    for count in 1..20 {
        let sizes: Vec<usize> = (0..count).map(|_| rng.random_range(1..60)).collect();
        let systems: Vec<_> = sizes.iter().map(|n| positive_definite(&mut rng, n + 1).1).collect();
        let mut together = systems.clone();
        solve_systems(&mut together, &mut buffer).unwrap();
        for ((mut system, together), n) in systems.into_iter().zip(together).zip(sizes) {
            let mut alone = [system.clone()];
            solve_systems(&mut alone, &mut buffer).unwrap();
            assert_eq!(alone[0].row(n)[..n], together.row(n)[..n]);
            let mut plain = system.row(n)[..n].to_vec();
            solve_positive_definite(&mut system, &mut plain).unwrap();
            assert!(plain.iter().zip(together.row(n)).all(|(a, b)| (a - b).abs() < 1e-12));
        }
    }
    let mut singular = [Matrix::from_fn(3, 3, |_, _| 1.0)];
    assert_eq!(solve_systems(&mut singular, &mut buffer), Err(NotPositiveDefinite));
}

#[test]
fn elementary_functions_match_the_standard_library() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let is_close = |a: f64, b: f64| (a - b).abs() <= 4.0 * f64::EPSILON * b.abs();
    for _ in 0..100_000 {
        let x = 700.0 * rng.random_range(-1.0..1.0_f64).powi(9);
        assert!(is_close(exp_of_negative(-x.abs()), (-x.abs()).exp()), "{x}");
        assert!(is_close(tanh(x), x.tanh()), "{x}");
        assert!(is_close(sigmoid(x), 1.0 / (1.0 + (-x).exp())), "{x}");
    }
    assert_eq!([0.0, -710.0, f64::NEG_INFINITY].map(exp_of_negative), [1.0, 0.0, 0.0]);
    assert_eq!([0.0, 1e300, f64::NEG_INFINITY].map(tanh), [0.0, 1.0, -1.0]);
    assert!([exp_of_negative, tanh, sigmoid].iter().all(|function| function(f64::NAN).is_nan()));
}
