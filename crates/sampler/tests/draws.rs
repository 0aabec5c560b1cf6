//! Streams, draws and generators.

use ndarray::Array1;
use rand::Rng;
use stabilab_sampler::{
    Generator, GeneratorKind, Points, Population, Purpose, Row, Signs, in_rows, stream,
};

fn weighted() -> Population {
    Population::new(
        in_rows(vec![1.0, 2.0, 1.0, -0.0], 1),
        Array1::from_vec(vec![1.0, 0.0, -1.0, 0.5]),
        Some(Array1::from(vec![1.0, 2.0, 3.0, 4.0])),
    )
    .unwrap()
}

/// If this fails, stored runs can no longer be continued: the version of the numerics must rise.
#[test]
fn the_streams_are_those_of_stored_runs() {
    let uniform = Generator::new(GeneratorKind::Hypercube).population(7).unwrap();
    let mut rows = Vec::new();
    let mut signs = Signs::default();
    let mut drawn = |population: &Population| {
        population.draw_sample(6, &mut stream(1, Purpose::Sample, 6, 2), &mut rows);
        rows.iter().map(|row| row.index()).collect::<Vec<_>>()
    };
    signs.draw(1, 6, &mut stream(1, Purpose::Signs, 6, 2));
    let found = format!(
        "{:?} {:?} {:?} {}",
        drawn(&uniform),
        drawn(&weighted()),
        signs.negative(0),
        &uniform.content_hash()[..12]
    );
    assert_eq!(
        found,
        "[1366, 3057, 16153, 7899, 2184, 10720] [1, 2, 3, 3, 1, 2] [true, true, false, true, false, false] c0ccfc12348b"
    );
    assert_ne!(
        stream(1, Purpose::Sample, 6, 2).next_u64(),
        stream(1, Purpose::Ghost, 6, 2).next_u64()
    );
}

#[test]
fn rows_are_drawn_by_weight() {
    let population = weighted();
    let mut rows = Vec::new();
    population.draw_sample(100_000, &mut stream(0, Purpose::Sample, 0, 0), &mut rows);
    for (index, expected) in [0.1, 0.2, 0.3, 0.4].into_iter().enumerate() {
        let share = rows.iter().filter(|row| row.index() == index).count() as f64 / 1e5;
        assert!((share - expected).abs() < 4.0 * (expected * (1.0 - expected) / 1e5f64).sqrt());
    }
}

#[test]
fn points_know_which_of_them_share_an_x() {
    let population = weighted();
    let mut points = Points::default();
    let mut point_at = Vec::new();
    population.gather(&[2, 3, 0, 2].map(Row::new), &mut points, &mut point_at);
    assert_eq!((points.features().row(0), point_at), (&[1.0, 1.0, 0.0][..], vec![1, 2, 0, 1]));
    assert_eq!(points.shared_sites().map(Vec::from_iter).collect::<Vec<_>>(), [[0, 1]]);
}

#[test]
fn generators_follow_their_formulas() {
    // Each ratio of moments is free of the scaling to r = 1.
    let moments = |kind| {
        let population = Generator::new(kind).population(0).unwrap();
        assert!((population.radius() - 1.0).abs() < 1e-12);
        let mean = |value: &dyn Fn(&[f64], f64) -> f64| {
            population.rows().map(|row| value(population.x(row), population.y(row))).sum::<f64>()
                / 16384.0
        };
        let variance = mean(&|x, _| x[0] * x[0]);
        (mean(&|x, y| x[0] * y) / variance.sqrt(), variance / mean(&|x, _| x[x.len() - 1].powi(2)))
    };
    let expected = [
        (GeneratorKind::Linear, 1.0 / (3.0 * 8f64.sqrt()), 1.0),
        (GeneratorKind::GaussianClasses, 1.0 / 3.0, 1.0),
        (GeneratorKind::Spiked { eigengap: 4.0 }, 1.0 / 3.0, 5.0),
        (GeneratorKind::Sine, 3f64.sqrt() / std::f64::consts::PI, 1.0),
        (GeneratorKind::Hypercube, 0.8, 1.0),
        (GeneratorKind::RandomLabels, 0.0, 1.0),
    ];
    for (kind, correlation, spike) in expected {
        let found = moments(kind);
        assert!(
            (found.0 - correlation).abs() < 0.03 && (found.1 / spike - 1.0).abs() < 0.06,
            "{kind:?}: {found:?}"
        );
    }
}
