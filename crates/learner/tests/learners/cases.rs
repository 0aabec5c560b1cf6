//! Random populations, samples and learners, rich in repeats and ties.

use ndarray::{Array1, Array2};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use stabilab_learner::*;
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Population, Row, SampleList, Signs, Stream, Swap, in_rows};

/// The seed of every fit that does not say otherwise.
pub const SEED: u64 = 7;

pub struct Case {
    pub population: Population,
    pub sample: Vec<Row>,
    pub ghost: Vec<Row>,
    pub swaps: Vec<Swap>,
    pub signs: Signs,
    /// Samples of different sizes.
    pub list: SampleList,
    pub stream: Stream,
}

impl Case {
    /// Most cases are small, and a few reach `most_points` and `most_features`.
    pub fn draw(seed: u64, most_points: usize, most_features: usize) -> Self {
        let mut stream = Stream::seed_from_u64(seed);
        let [rows, n, d, swaps, sigmas, listed] =
            [2 * most_points, most_points, most_features, 80, 80, 20]
                .map(|most| 1 + (most as f64 * stream.random::<f64>().powi(3)) as usize);
        Self::of_sizes([rows, n, d, swaps, sigmas, listed], stream)
    }

    /// Few rows of many features, with samples that repeat them.
    pub fn wide(seed: u64) -> Self {
        let mut stream = Stream::seed_from_u64(seed);
        let [rows, n, d] = [1..30, 1..150, 65..90].map(|range| stream.random_range(range));
        Self::of_sizes([rows, n, d, 3, 3, 3], stream)
    }

    fn of_sizes([rows, n, d, swaps, sigmas, listed]: [usize; 6], mut stream: Stream) -> Self {
        let population = random_population(rows, d, &mut stream);
        let (mut sample, mut ghost, mut list, mut signs) = Default::default();
        for _ in 0..listed {
            let size = if stream.random() { n } else { stream.random_range(1..=n) };
            population.draw_sample(size, &mut stream, &mut sample);
            SampleList::push(&mut list, sample.iter().copied());
        }
        population.draw_sample(n, &mut stream, &mut sample);
        population.draw_sample(n, &mut stream, &mut ghost);
        let swaps = (0..swaps).map(|_| population.draw_swap(n, &mut stream)).collect();
        Signs::draw(&mut signs, sigmas, n, &mut stream);
        Self { population, sample, ghost, swaps, signs, list, stream }
    }

    pub fn neighbours(&self) -> Batch<'_> {
        Batch::Neighbours { sample: &self.sample, swaps: &self.swaps }
    }

    pub fn mixed(&self) -> Batch<'_> {
        Batch::Mixed { sample: &self.sample, ghost: &self.ghost, signs: &self.signs }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.stream).unwrap()
    }

    pub fn lambda(&mut self) -> f64 {
        self.pick(&[1e-4, 0.01, 0.3, 5.0])
    }

    pub fn kernel(&mut self) -> Kernel {
        let bandwidth = self.pick(&[0.1, 1.0, 3.0]);
        let degree = self.pick(&[1, 2, 3, 5]);
        let offset = self.pick(&[0.0, 0.5]);
        self.pick(&[
            Kernel::Rbf { bandwidth },
            Kernel::Laplace { bandwidth },
            Kernel::Polynomial { degree, offset },
        ])
    }

    /// The step, epochs and radius of a plain `sgd`.
    pub fn sgd_settings(&mut self) -> (f64, usize, f64) {
        let step = self.pick(&[0.01, 0.3, 4.0]);
        let radius = self.pick(&[0.2, 10.0]);
        (step, self.pick(&[1, 3]), radius)
    }

    pub fn sgd(&mut self) -> Sgd {
        let (step, epochs, radius) = self.sgd_settings();
        Sgd::plain(step, epochs, radius)
    }

    /// One of each learner, by name.
    pub fn learners(&mut self) -> [(&'static str, Box<dyn Learner>); 7] {
        [
            ("mean", Box::new(Mean)),
            ("ridge", Box::new(Ridge { lambda: self.lambda() })),
            ("kernel", Box::new(KernelRidge { lambda: self.lambda(), kernel: self.kernel() })),
            ("logistic", Box::new(Logistic { lambda: self.lambda() })),
            ("sgd", Box::new(self.sgd())),
            ("knn", Box::new(Knn { k: self.pick(&[1, 2, 5, 30]) })),
            ("tree", Box::new(Tree { max_depth: self.pick(&[1, 4, 20]) })),
        ]
    }
}

/// Features with ‖x‖ ≤ 1, continuous or on a binary grid; labels ±1, in tenths or continuous.
fn random_population(rows: usize, d: usize, stream: &mut Stream) -> Population {
    let on_grid = stream.random();
    let label_kind = stream.random_range(0..3);
    let scale = 1.0 / (d.isqrt() + 1).next_power_of_two() as f64;
    let mut features = Array2::from_shape_simple_fn((rows, d), || {
        if on_grid {
            scale * f64::from(stream.random_range(-2..=2)) / 2.0
        } else {
            scale * stream.random_range(-1.0..1.0)
        }
    });
    for _ in 0..rows / 8 {
        let copy = features.row(stream.random_range(0..rows)).to_owned();
        features.row_mut(stream.random_range(0..rows)).assign(&copy);
    }
    let label = |_| match label_kind {
        0 => f64::from(2 * stream.random_range(0..2) - 1),
        1 => f64::from(stream.random_range(-3..=3)) / 10.0,
        _ => stream.random_range(-1.0..1.0),
    };
    Population::new(
        in_rows(features.into_iter().collect(), d),
        Array1::from_vec((0..rows).map(label).collect()),
        None,
    )
    .unwrap()
}

pub fn table<const D: usize>(features: &[[f64; D]], labels: &[f64]) -> Population {
    Population::new(in_rows(features.concat(), D), Array1::from_vec(labels.to_vec()), None).unwrap()
}

pub fn rows(indices: impl IntoIterator<Item = usize>) -> Vec<Row> {
    indices.into_iter().map(Row::new).collect()
}

/// The clipped predictions of each sample at every row.
pub fn try_run(
    learner: &dyn Learner,
    population: &Population,
    batch: Batch<'_>,
    scratch: &mut Scratch,
) -> Result<Vec<Vec<f64>>, FitError> {
    let fits = Fits::new(population, batch, population.points(), &[SEED]);
    let mut predictions = Matrix::from_fn(batch.count(), population.size(), |_, _| f64::NAN);
    predict(learner, &fits, &mut predictions, scratch)?;
    Ok((0..batch.count()).map(|index| predictions.row(index).to_vec()).collect())
}

pub fn run(learner: &dyn Learner, population: &Population, batch: Batch<'_>) -> Vec<Vec<f64>> {
    try_run(learner, population, batch, &mut Scratch::default()).unwrap()
}

pub fn run_one(learner: &dyn Learner, population: &Population, sample: &[Row]) -> Vec<f64> {
    run(learner, population, Batch::single(sample)).remove(0)
}

/// The largest difference, or NaN if there is one.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

pub fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}
