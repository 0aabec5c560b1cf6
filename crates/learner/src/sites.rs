//! A sample with its equal x merged.

use stabilab_sampler::{Population, Row};

/// The distinct x of a sample. Squared loss needs only their counts and mean labels, and a
/// repeated x would make a kernel matrix singular.
#[derive(Default)]
pub(crate) struct Sites {
    /// One row for each distinct x, in rising order.
    pub rows: Vec<Row>,
    pub counts: Vec<f64>,
    pub mean_labels: Vec<f64>,
    sorted: Vec<(Row, Row)>,
}

impl Sites {
    pub fn gather(&mut self, population: &Population, sample: &[Row]) {
        self.sorted.clear();
        self.sorted.extend(sample.iter().map(|&row| (population.site(row), row)));
        self.sorted.sort_unstable();
        self.rows.clear();
        self.counts.clear();
        self.mean_labels.clear();
        for group in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            let total: f64 = group.iter().map(|&(_, row)| population.y(row)).sum();
            self.rows.push(group[0].0);
            self.counts.push(group.len() as f64);
            self.mean_labels.push(total / group.len() as f64);
        }
    }
}
