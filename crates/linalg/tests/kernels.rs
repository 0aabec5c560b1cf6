//! Each kernel against the plain loop that defines it.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_linalg::*;

fn random(rng: &mut ChaCha8Rng, rows: usize, columns: usize) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
}

#[test]
fn products_equal_the_triple_loop_at_every_shape() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (mut out, mut turned, mut out_turned) = <(Matrix, Matrix, Matrix)>::default();
    for _ in 0..200 {
        let [rows, depth, columns] = [20, 40, 200].map(|most| rng.random_range(1..most));
        let left = random(&mut rng, rows, depth);
        let right = random(&mut rng, depth, columns);
        product(&left, &right, &mut out);
        turned.transpose_from(&left);
        transposed_product(&turned, &right, &mut out_turned);
        let mut combined = Vec::new();
        let mut clipped = Matrix::default();
        clipped_product(&left, &right, &mut clipped);
        for i in 0..rows {
            assert_eq!(out.row(i), out_turned.row(i));
            assert!(out.row(i).iter().zip(clipped.row(i)).all(|(a, b)| a.clamp(-1.0, 1.0) == *b));
            combine_rows(left.row(i), &right, &mut combined);
            for j in 0..columns {
                let plain: f64 = (0..depth).map(|k| left[(i, k)] * right[(k, j)]).sum();
                assert!((out[(i, j)] - plain).abs() < 1e-12);
                assert!((combined[j] - plain).abs() < 1e-12);
            }
        }
    }
}

#[test]
fn an_entry_does_not_depend_on_the_rest_of_its_batch() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let left = random(&mut rng, 17, 33);
    let right = random(&mut rng, 33, 150);
    let (mut whole, mut one) = <(Matrix, Matrix)>::default();
    product(&left, &right, &mut whole);
    for (i, j) in [(0, 0), (7, 64), (16, 149)] {
        let row = Matrix::from_fn(1, 33, |_, k| left[(i, k)]);
        product(&row, &Matrix::from_fn(33, 1, |k, _| right[(k, j)]), &mut one);
        assert_eq!(one[(0, 0)].to_bits(), whole[(i, j)].to_bits());
    }
}

#[test]
fn reductions_equal_plain_loops_at_every_length() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for length in 0..70 {
        let pair = random(&mut rng, 2, length);
        let a = pair.row(0);
        let b = pair.row(1);
        assert!((dot(a, b) - a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>()).abs() < 1e-13);
        assert!((sum(a) - a.iter().sum::<f64>()).abs() < 1e-13);
        assert_eq!(max_abs(a), a.iter().fold(0.0, |most, x| x.abs().max(most)));
    }
}

#[test]
fn solutions_and_eigenvectors_satisfy_their_equations() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for n in 1..40 {
        let factor = random(&mut rng, n + 5, n);
        let mut gram = Matrix::default();
        transposed_product(&factor, &factor, &mut gram);
        let mut solution = factor.row(0).to_vec();
        solve_positive_definite(&mut gram.clone(), &mut solution).unwrap();
        let eigen = Eigen::of_symmetric(&gram).unwrap();
        assert!(eigen.values.is_sorted_by(|a, b| a >= b) && eigen.residual < 1e-9);
        for i in 0..n {
            assert!((dot(gram.row(i), &solution) - factor[(0, i)]).abs() < 1e-9);
            let top = eigen.vectors.row(0);
            assert!((dot(gram.row(i), top) - eigen.values[0] * top[i]).abs() < 1e-9);
        }
    }
    let singular = solve_positive_definite(&mut Matrix::from_fn(2, 2, |_, _| 1.0), &mut [1.0, 0.0]);
    assert_eq!(singular, Err(NotPositiveDefinite));
}

#[test]
fn row_products_and_short_copies_equal_plain_loops() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..100 {
        let [rows, columns] = [14, 40].map(|most| rng.random_range(1..most));
        let left = random(&mut rng, rows, columns);
        let right = random(&mut rng, rows, columns);
        let before = random(&mut rng, rows, rows);
        let mut after = before.clone();
        add_lower_row_products(&left, &right, &mut after);
        for (i, j) in (0..rows).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let plain: f64 = (0..columns).map(|k| left[(i, k)] * right[(j, k)]).sum();
            assert!((after[(i, j)] - before[(i, j)] - plain).abs() < 1e-12);
        }
        let mut products = vec![f64::NAN; rows];
        products_with(right.row(0), |i| left.row(i), &mut products);
        assert!((0..rows).all(|i| (products[i] - dot(left.row(i), right.row(0))).abs() < 1e-13));
    }
}

#[test]
fn a_low_rank_matrix_has_a_span_and_eigenvalues_of_its_rank() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    for _ in 0..60 {
        let n = rng.random_range(1..30);
        let rank = rng.random_range(0..=n.min(6));
        let factor = random(&mut rng, rank, n);
        // Eigenvalues of both signs, as signed weights give.
        let entry = |i, j, k: usize| (-1f64).powi(k as i32) * factor[(k, i)] * factor[(k, j)];
        let matrix = Matrix::from_fn(n, n, |i, j| (0..rank).map(|k| entry(i, j, k)).sum());
        let span = orthonormal_span(matrix.clone());
        assert_eq!(span.rows(), rank);
        for (i, j) in (0..rank).flat_map(|i| (0..rank).map(move |j| (i, j))) {
            assert!((dot(span.row(i), span.row(j)) - f64::from(i == j)).abs() < 1e-13);
        }
        let low = Eigen::of_low_rank(&matrix).unwrap();
        let full = Eigen::of_symmetric(&matrix);
        let expected: Vec<f64> =
            full.unwrap().values.into_iter().filter(|value| value.abs() > 1e-12).collect();
        assert!(low.values.len() == expected.len() && low.residual < 1e-12);
        assert!(low.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn rows_start_on_a_cache_line_after_growth_and_in_a_clone() {
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    let mut grown = Matrix::default();
    for size in 1..40 {
        let source = random(&mut rng, size, size);
        grown.copy_from(&source);
        for matrix in [&grown, &grown.clone()] {
            assert_eq!(matrix.row(size - 1), source.row(size - 1));
            assert_eq!(matrix.row(size - 1).as_ptr().addr() % 64, 0);
        }
    }
}

#[test]
fn column_kernels_equal_plain_loops() {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    for rows in 1..40 {
        let [a, b] = [0; 2].map(|_| random(&mut rng, rows, NARROW));
        let by_column: ByColumn = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let by_row = random(&mut rng, 1, rows);

        let least = least_of_columns(&a);
        let [sums, products] = weighted_sums_of_columns(&a, &b);
        let mut scaled = a.clone();
        let mut subtracted = a.clone();
        let mut shifted = Matrix::default();
        add_scaled_columns(&mut scaled, by_column, &b);
        subtract_from_rows(by_row.row(0), &mut subtracted);
        add_offsets(&a, by_column, |row| by_row[(0, row)], &mut shifted);

        for j in 0..NARROW {
            let column = || (0..rows).map(|i| a[(i, j)]);
            let inner: f64 = (0..rows).map(|i| a[(i, j)] * b[(i, j)]).sum();
            assert_eq!(least[j], column().fold(f64::INFINITY, f64::min));
            assert!((sums[j] - column().sum::<f64>()).abs() < 1e-13);
            assert!((products[j] - inner).abs() < 1e-13);

            for i in 0..rows {
                assert!((scaled[(i, j)] - a[(i, j)] - by_column[j] * b[(i, j)]).abs() < 1e-15);
                assert_eq!(subtracted[(i, j)], by_row[(0, i)] - a[(i, j)]);
                assert_eq!(shifted[(i, j)], a[(i, j)] + by_column[j] + by_row[(0, i)]);
            }
        }
    }
}

#[test]
fn the_logarithm_is_the_systems_to_a_few_units_in_the_last_place() {
    let mut rng = ChaCha8Rng::seed_from_u64(10);
    let ends = [f64::MIN_POSITIVE, 0.5, 1.0, 2f64.sqrt(), f64::MAX];
    let drawn = (0..20_000).map(|index| {
        let reach = [700.0, 1.0, 1e-6][index % 3];
        f64::exp(rng.random_range(-reach..reach))
    });
    for x in drawn.chain(ends) {
        assert!((ln(x) - x.ln()).abs() <= 4.0 * f64::EPSILON * x.ln().abs(), "{x}");
    }
}
