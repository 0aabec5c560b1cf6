//! Members are listed on a fine grid, straight from each body's definition.

use itertools::Itertools;
use ndarray::Array1;
use rand::RngExt;
use stabilab_hypothesis_set::{Band, Body, Linear, Loss, Ranges, Shape, Solver};
use stabilab_linalg::{Matrix, combine_rows, dot};
use stabilab_sampler::{Population, Stream, in_rows};

use crate::support::*;

/// Checks every answer about `body` against its members. Any member is within `mesh` of a listed
/// one, so a value that is claimed to be attained must nearly be on the list. Returns the width of
/// the bracket.
fn check(
    body: Body<'_>,
    members: &[Vec<f64>],
    mesh: f64,
    population: &Population,
    loss: Loss,
    rng: &mut Stream,
) -> f64 {
    let at = population.points();
    let labels = population.labels();
    let mut solver = Solver::default();
    let c = signed_weights(rng, at.count());
    let total = |c: &[f64], member: &[f64]| {
        (0..c.len()).map(|j| c[j] * loss.value(member[j], labels[j])).sum::<f64>()
    };
    let best = |value: &dyn Fn(&[f64]) -> f64| {
        members.iter().map(|member| value(member)).fold(f64::MIN, f64::max)
    };
    // The zero-one loss jumps, so only a complete list says what it attains.
    let slack = 1e-10 + loss.mu().map_or(f64::from(mesh > 0.0), |mu| mu * mesh);

    let support = solver.support(body, at, &c).unwrap();
    let listed = best(&|member| dot(&c, member));
    assert!(listed <= support + 1e-10 && support <= listed + mesh + 1e-10);

    let found = solver.supremum(body, at, loss, &c).unwrap();
    let listed = best(&|member| total(&c, member));
    assert!(
        listed <= found.upper + 1e-10 && found.lower <= listed + slack,
        "{found:?} against {listed} under {loss:?}"
    );

    let mut ranges = Ranges::default();
    solver.loss_ranges(body, at, loss, &mut ranges).unwrap();
    for (j, &y) in labels.iter().enumerate() {
        let least = -best(&|member| -loss.value(member[j], y));
        let most = best(&|member| loss.value(member[j], y));
        assert!(ranges.low[j] <= least + 1e-10 && least <= ranges.low[j] + slack);
        assert!(most <= ranges.high[j] + 1e-10 && ranges.high[j] <= most + slack);
    }

    let (weights, mut minimiser): (Vec<f64>, _) =
        (c.iter().map(|c| c.max(0.0)).collect(), Vec::new());
    let excess = solver.minimiser(body, at, loss, &weights, &mut minimiser).unwrap();
    let least = -best(&|member| -total(&weights, member));
    assert!(total(&weights, &minimiser) - excess <= least + 1e-10);
    let distance = |member: &[f64]| {
        member.iter().zip(&minimiser).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    };
    assert!(-best(&|member| -distance(member)) <= mesh + 1e-10, "the minimiser is not in the set");
    found.upper - found.lower
}

fn grid(dimension: usize, steps: i32) -> impl Iterator<Item = Vec<f64>> {
    (0..dimension)
        .map(move |_| (-steps..=steps).map(move |step| f64::from(step) / f64::from(steps)))
        .multi_cartesian_product()
}

fn images(basis: &Matrix, coefficients: impl Iterator<Item = Vec<f64>>) -> Vec<Vec<f64>> {
    let image = |w: Vec<f64>| {
        let mut predictions = Vec::new();
        combine_rows(&w, basis, &mut predictions);
        predictions
    };
    coefficients.map(image).collect()
}

/// Each case with its stream, a small population, its loss, and a radius that may leave [-1, 1].
fn cases(count: u64) -> impl Iterator<Item = (Stream, Population, Loss, f64)> {
    (0..count).map(|case| {
        let mut rng = rng(case);
        let population = population(&mut rng, 6, 2);
        (rng, population, LOSSES[case as usize % 4], [0.4, 1.0, 3.0][case as usize % 3])
    })
}

#[test]
fn balls() {
    for (mut rng, population, loss, radius) in cases(96) {
        let basis = population.points().features();
        let disc = grid(2, 40)
            .map(|w| w.iter().map(|entry| radius * entry / dot(&w, &w).sqrt().max(1.0)).collect());
        let body = Body::Linear(Linear::new(basis, Shape::Ball { radius }, radius));
        let width = check(body, &images(basis, disc), radius / 40.0, &population, loss, &mut rng);
        if loss == Loss::Squared && radius <= 1.0 {
            assert!(width < 1e-10, "a trust-region problem is solved exactly, not to {width}");
        }
    }
}

#[test]
fn spans() {
    for (mut rng, population, loss, radius) in cases(96) {
        let basis = population.points().features();
        let sample = sample(&mut rng, &population, 3);
        let alphas = grid(3, 16).filter(|alpha| alpha.iter().map(|a| a.abs()).sum::<f64>() <= 1.0);
        let spanned = alphas.map(|alpha| {
            (0..2)
                .map(|j| (0..3).map(|i| radius * alpha[i] * population.x(sample[i])[j]).sum())
                .collect()
        });
        let body = Body::Linear(Linear::new(
            basis,
            Shape::Span { population: &population, sample: &sample, radius },
            radius,
        ));
        let width =
            check(body, &images(basis, spanned), radius * 2.0 / 16.0, &population, loss, &mut rng);
        if loss == Loss::Absolute && population.is_binary() && radius <= 1.0 {
            assert_eq!(width, 0.0);
        }
    }
}

#[test]
fn capped_simplices() {
    for (mut rng, population, loss, _) in cases(96) {
        let members = Matrix::from_fn(3, 6, |_, _| rng.random_range(-1.0..1.0));
        let shares =
            (0..=60).cartesian_product(0..=60).filter(|(a, b)| (40..=100).contains(&(a + b)));
        let blends =
            shares.map(|(a, b)| [a, b, 100 - a - b].map(|share| f64::from(share) / 100.0).to_vec());
        let body = Body::Linear(Linear::new(&members, Shape::Ranked(&[0.6, 0.4, 0.0]), 1.0));
        check(body, &images(&members, blends), 0.02, &population, loss, &mut rng);
    }
}

#[test]
fn bands_with_shared_sites() {
    for case in 0..96 {
        let mut rng = rng(case);
        let loss = LOSSES[case as usize % 4];
        let population = population(&mut rng, 3, 1);
        let sites: Vec<usize> = population.rows().map(|row| population.site(row).index()).collect();
        let centre: Vec<f64> =
            sites.iter().map(|&site| 0.7 * population.features()[(site, 0)]).collect();
        let [low, high] =
            [-0.3, 0.3].map(|gamma| centre.iter().map(|u| u + gamma).collect::<Vec<_>>());
        let members: Vec<Vec<f64>> = grid(3, 12)
            .map(|shift| (0..3).map(|j| centre[j] + 0.3 * shift[sites[j]]).collect())
            .collect();
        for (low, high, margin) in [(&low, &high, 0.0), (&centre, &centre, 0.3)] {
            let body = Body::Band(Band { low, centre: &centre, high, margin });
            assert_eq!(check(body, &members, 0.3 / 24.0, &population, loss, &mut rng), 0.0);
        }
    }
}

#[test]
fn stumps_and_finite_sets() {
    for (mut rng, population, loss, _) in cases(48) {
        let x = population.features();
        let thresholds =
            (0..2).flat_map(|feature| (0..6).map(move |row| (feature, x[(row, feature)])));
        let stump = |((feature, threshold), sign): ((usize, f64), f64)| {
            x.column(feature).iter().map(|&v| if v <= threshold { sign } else { -sign }).collect()
        };
        let members: Vec<Vec<f64>> = thresholds.cartesian_product([-1.0, 1.0]).map(stump).collect();
        check(Body::Stumps(&population), &members, 0.0, &population, loss, &mut rng);
        check(
            Body::Finite(&Matrix::from_fn(5, 6, |i, j| members[i][j])),
            &members[..5],
            0.0,
            &population,
            loss,
            &mut rng,
        );
    }
}

#[test]
fn ties_go_to_the_centre() {
    let x = vec![1.0, 0.0, 0.0, 1.0, 0.6, 0.6];
    let population =
        Population::new(in_rows(x, 2), Array1::from_vec(vec![1.0, 1.0, -1.0]), None).unwrap();
    let at = population.points();
    let mut solver = Solver::default();
    let mut found = Vec::new();
    let mut third = |body: Body<'_>, loss| {
        solver.minimiser(body, at, loss, &[0.5, 0.5, 0.0], &mut found).unwrap();
        found[2]
    };
    // Two members that agree on the sample share the weight, and the third gets none.
    let members =
        Matrix::from_fn(3, 3, |i, j| [[0.5, 0.5, 1.0], [0.5, 0.5, 0.0], [-0.5, -0.5, -1.0]][i][j]);
    for loss in [Loss::Absolute, Loss::Squared] {
        assert_close(
            third(Body::Linear(Linear::new(&members, Shape::Ranked(&[1.0, 0.0, 0.0]), 1.0)), loss),
            0.5,
            1e-4,
        );
    }
    // The best face of the span runs from (1, 0) to (0, 1), and its middle is nearest 0.
    let sample = &at.rows()[..2];
    let span = Linear::new(
        at.features(),
        Shape::Span { population: &population, sample, radius: 1.0 },
        1.0,
    );
    solver.minimiser(Body::Linear(span), at, Loss::Absolute, &[0.5, 0.5, 0.0], &mut found).unwrap();
    assert_close(found[0], 0.5, 1e-9);
}
