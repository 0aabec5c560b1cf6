//! The exact maximum of any quadratic over a Euclidean ball.

use stabilab_linalg::{Eigen, combine_rows, dot, max_abs, norm};

/// Writes the maximiser of slope·w + wᵀQw over ‖w‖ ≤ radius that has the least norm, and returns
/// the dual bound, which the maximum equals.
///
/// For ν ≥ max(0, λ₁), the maximum is at most ν·radius² + Σ b_i²/4(ν − λ_i), where b is the slope
/// in Q's eigenbasis, whose span must hold it. The best ν is the least whose stationary point lies
/// in the ball.
pub(super) fn maximise(eigen: &Eigen, slope: &[f64], radius: f64, w: &mut Vec<f64>) -> f64 {
    let b: Vec<f64> = (0..eigen.values.len()).map(|i| dot(eigen.vectors.row(i), slope)).collect();
    let pole = eigen.values.first().map_or(0.0, |value| value.max(0.0));

    // Directions that only rounding makes curved or sloped must stay at 0.
    let noise = 1e-13 * (max_abs(&eigen.values) + norm(&b) / radius) + 1e-150;
    let coordinate = |i: usize, lift: f64| b[i] / (2.0 * (pole - eigen.values[i] + lift));
    let length_squared = |lift: f64| (0..b.len()).map(|i| coordinate(i, lift).powi(2)).sum::<f64>();
    let mut outside = noise;
    let mut inside = norm(&b) / radius + noise;
    if length_squared(outside) <= radius * radius {
        inside = outside;
    }

    for _ in 0..70 {
        let middle = (outside * inside).sqrt();
        *(if length_squared(middle) > radius * radius { &mut outside } else { &mut inside }) =
            middle;
    }

    let flat = |i: usize| eigen.values[i].abs() <= noise && b[i].abs() <= noise * radius;
    let mut coordinates: Vec<f64> =
        (0..b.len()).map(|i| if flat(i) { 0.0 } else { coordinate(i, inside) }).collect();

    if pole > noise {
        // Convex along the top eigenvector, so the maximum is on the sphere: go the rest of the way.
        let others = dot(&coordinates[1..], &coordinates[1..]);
        coordinates[0] = (radius * radius - others).max(0.0).sqrt().copysign(b[0]);
    }

    combine_rows(&coordinates, &eigen.vectors, w);
    let stationary: f64 = (0..b.len()).map(|i| b[i] * coordinate(i, inside) / 2.0).sum();
    (pole + inside + eigen.residual) * radius * radius + stationary
}
