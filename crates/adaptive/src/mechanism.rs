//! The ways to answer a statistical query.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use rand::RngExt;
use rand::distr::Open01;
use stabilab_sampler::Stream;

use crate::law::{LARGEST_NORMAL, normal};

/// No Laplace draw of scale 1 is larger: it is the logarithm of a uniform number of 53 bits.
const LARGEST_LAPLACE: f64 = 37.0;

/// Answers a query about the rows that it guards.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mechanism {
    /// The exact mean.
    Empirical,
    /// The mean plus normal noise.
    Gaussian {
        /// The noise's standard deviation.
        sigma: f64,
    },
    /// The mean plus Laplace noise of scale σ/√2.
    Laplace {
        /// The noise's standard deviation.
        sigma: f64,
    },
    /// The exact mean over a part of the rows.
    SampleSplitting(Split),
    /// The training set's mean, unless that is farther than threshold + N(0, σ²) from the
    /// holdout's; then the holdout's mean plus N(0, σ²).
    Thresholdout {
        /// The distance that is tolerated.
        threshold: f64,
        /// The standard deviation of both noises.
        sigma: f64,
    },
}

/// What gets rows of its own under sample splitting. The last query has the rows left over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// Each query.
    Query,
    /// Each round: the features' queries, which depend on no answer, share half the rows.
    Round,
}

/// The random part of one answer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Noise {
    answer: f64,
    threshold: f64,
}

/// Which rows answer which query.
#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    pub(crate) m: usize,
    pub(crate) features: usize,
    /// The rows that answer one feature's query.
    pub(crate) size: usize,
    /// The features that share those rows.
    sharing: usize,
    /// The rows that answer the query for the vote's accuracy.
    pub(crate) last: Range<usize>,
}

impl Blocks {
    pub(crate) fn new(m: usize, features: usize, split: Option<Split>) -> Self {
        let (size, sharing, start) = match split {
            None => (m, features, 0),
            Some(Split::Round) => (m / 2, features, m / 2),
            Some(Split::Query) => (m / (features + 1), 1, m / (features + 1) * features),
        };
        Self { m, features, size, sharing, last: start..m }
    }

    /// Each run of rows with the features that it answers for. Together they are all the rows.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
        let Self { m, features, size, sharing, .. } = *self;
        let count = features / sharing;
        let block = move |i: usize| (i * size..(i + 1) * size, i * sharing..(i + 1) * sharing);
        (0..count).map(block).chain((count * size < m).then_some((count * size..m, 0..0)))
    }

    /// The features whose answers depend on this row.
    pub(crate) fn features_at(&self, row: usize) -> Range<usize> {
        let first = (row / self.size * self.sharing).min(self.features);
        first..(first + self.sharing).min(self.features)
    }
}

impl Mechanism {
    pub(crate) fn split(self) -> Option<Split> {
        if let Self::SampleSplitting(split) = self { Some(split) } else { None }
    }

    /// The standard deviation of its noise.
    pub(crate) fn sigma(self) -> f64 {
        match self {
            Self::Empirical | Self::SampleSplitting(_) => 0.0,
            Self::Gaussian { sigma } | Self::Laplace { sigma } => sigma,
            Self::Thresholdout { sigma, .. } => sigma,
        }
    }

    /// The largest noise that can be drawn.
    pub(crate) fn reach(self) -> f64 {
        match self {
            Self::Laplace { sigma } => LARGEST_LAPLACE * sigma / SQRT_2,
            _ => LARGEST_NORMAL * self.sigma(),
        }
    }

    /// Draws the noise of each query. Without any, `noises` keeps its zeros.
    pub(crate) fn draw(self, stream: &mut Stream, noises: &mut [Noise]) {
        match self {
            Self::Empirical | Self::SampleSplitting(_) => {}
            Self::Gaussian { sigma } => {
                noises.iter_mut().for_each(|noise| noise.answer = sigma * normal(stream))
            }
            Self::Laplace { sigma } => noises.iter_mut().for_each(|noise| {
                let size = stream.sample::<f64, _>(Open01).ln() * sigma / SQRT_2;
                noise.answer = if stream.random() { size } else { -size };
            }),
            Self::Thresholdout { sigma, .. } => noises.fill_with(|| Noise {
                answer: sigma * normal(stream),
                threshold: sigma * normal(stream),
            }),
        }
    }

    /// The answer, given the query's exact means on the guarded rows and on the training set.
    #[inline]
    pub(crate) fn answer(self, guarded: f64, training: f64, noise: Noise) -> f64 {
        match self {
            Self::Thresholdout { threshold, .. }
                if (training - guarded).abs() <= threshold + noise.threshold =>
            {
                training
            }
            _ => guarded + noise.answer,
        }
    }
}
