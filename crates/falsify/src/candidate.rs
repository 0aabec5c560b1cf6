//! One instance: a population, m and a value for each setting.

use std::sync::Arc;

use itertools::Itertools;
use stabilab_sampler::for_each_multiset;
use stabilab_sampler::{Population, in_rows};
use stabilab_study::csv_number;

/// Beyond this m, only a family that ignores order can be enumerated, by its counts.
pub(crate) const MOST_TINY_M: usize = 64;

/// A row, with what a listed family needs of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: Vec<f64>,
    pub(crate) y: f64,
    pub(crate) weight: f64,
    /// The prediction of each listed hypothesis.
    pub(crate) predictions: Vec<f64>,
    /// Its part in the anchor of each of [`Rows::sets`].
    pub(crate) parts: Vec<f64>,
}

/// A population of a few rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rows {
    pub(crate) points: Vec<Point>,
    /// Sets of hypotheses, a bit for each. A sample gets the set whose anchor is nearest its shares.
    /// With an anchor at each sample that is any table, and a few anchors serve at any m.
    pub(crate) sets: Vec<u8>,
}

/// A generated population. The seed is its study's, so it also decides the trials.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Generated {
    pub(crate) kind: &'static str,
    pub(crate) size: usize,
    pub(crate) dimension: usize,
    pub(crate) noise: f64,
    pub(crate) seed: u32,
    pub(crate) trials: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Data {
    Rows(Rows),
    Generated(Generated),
}

/// How a candidate is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// Exactly, at a small m.
    Tiny,
    /// Exactly, by the counts of two or three rows.
    Counts,
    /// By Monte Carlo.
    Sampled,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Candidate {
    /// Which of the search's templates it fills in.
    pub(crate) template: usize,
    pub(crate) data: Data,
    pub(crate) m: usize,
    /// One for each of the template's varied; `None` leaves it as the study has it.
    pub(crate) settings: Vec<Option<f64>>,
}

impl Candidate {
    pub(crate) fn changed(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        change(&mut copy);
        copy
    }

    pub(crate) fn rows(&self) -> Option<&Rows> {
        if let Data::Rows(rows) = &self.data { Some(rows) } else { None }
    }

    pub(crate) fn route(&self) -> Route {
        match self.data {
            Data::Generated(_) => Route::Sampled,
            Data::Rows(_) if self.m > MOST_TINY_M => Route::Counts,
            Data::Rows(_) => Route::Tiny,
        }
    }
}

fn headings(stem: &str, count: usize) -> impl Iterator<Item = String> {
    (1..=count).map(move |number| format!("{stem}{number}"))
}

fn line(values: impl IntoIterator<Item = f64>) -> String {
    values.into_iter().map(csv_number).join(",") + "\n"
}

impl Rows {
    pub(crate) fn dimension(&self) -> usize {
        self.points[0].x.len()
    }

    pub(crate) fn hypotheses(&self) -> usize {
        self.points[0].predictions.len()
    }

    pub(crate) fn remove_hypothesis(&mut self, member: usize) {
        self.points.iter_mut().for_each(|point| _ = point.predictions.remove(member));
        let below = (1 << member) - 1;
        self.sets.iter_mut().for_each(|set| *set = *set & below | *set >> 1 & !below);
    }

    pub(crate) fn remove_set(&mut self, index: usize) {
        self.points.iter_mut().for_each(|point| _ = point.parts.remove(index));
        self.sets.remove(index);
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |point: &Point| {
            let mut scaled = point.predictions.iter().chain([&point.y]);
            point.weight > 0.0
                && squared_norm(&point.x) <= 1.0
                && scaled.all(|value| value.abs() <= 1.0)
        };
        self.points.iter().all(is_sound) && !self.sets.contains(&0)
    }

    pub(crate) fn population(&self) -> Option<Arc<Population>> {
        let features = self.points.iter().flat_map(|point| point.x.clone()).collect();
        let labels = self.points.iter().map(|point| point.y).collect();
        let weights = self.points.iter().map(|point| point.weight).collect();
        Population::new(in_rows(features, self.dimension()), labels, Some(weights))
            .ok()
            .map(Arc::new)
    }

    pub(crate) fn feature_names(&self) -> Vec<String> {
        headings("x", self.dimension()).collect()
    }

    /// The population as CSV.
    pub(crate) fn table(&self) -> String {
        let lines = self
            .points
            .iter()
            .map(|point| line(point.x.iter().copied().chain([point.y, point.weight])));
        format!("{},y,weight\n{}", self.feature_names().join(","), lines.format(""))
    }

    /// The hypotheses as CSV.
    pub(crate) fn hypothesis_table(&self) -> String {
        let lines = self.points.iter().map(|point| line(point.predictions.iter().copied()));
        format!("{}\n{}", headings("h", self.hypotheses()).format(","), lines.format(""))
    }

    /// The set of each sample of these sizes, as CSV.
    pub(crate) fn set_table(&self, sizes: impl Iterator<Item = usize>) -> String {
        let rows = self.points.len();
        let mut text =
            headings("count", rows).chain(headings("h", self.hypotheses())).join(",") + "\n";

        for m in sizes {
            for_each_multiset(rows, m, |runs| {
                let mut counts = vec![0.0; rows];
                runs.iter().for_each(|&(row, count)| counts[row.index()] = f64::from(count));
                let set = self.nearest_set(&counts, m as f64);
                let marks = (0..self.hypotheses()).map(|member| f64::from(set >> member & 1));
                text += &line(counts.into_iter().chain(marks));
            });
        }
        text
    }

    fn nearest_set(&self, counts: &[f64], m: f64) -> u8 {
        let distance = |anchor: usize| {
            let parts = || self.points.iter().map(move |point| point.parts[anchor]);
            let whole = parts().sum::<f64>().max(f64::MIN_POSITIVE);
            parts().zip(counts).map(|(part, count)| (part / whole - count / m).powi(2)).sum::<f64>()
        };
        let nearest = (0..self.sets.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        self.sets[nearest.unwrap_or(0)]
    }
}

pub(crate) fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|value| value * value).sum()
}

/// The nearest number with this many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse::<f64>().unwrap_or(value) + 0.0
}
