//! A sample with its equal x merged.

use stabilab_sampler::{Population, Row, Run};

/// The distinct x of a sample. Squared loss needs only their counts and mean labels, and a
/// repeated x would make a kernel matrix singular.
#[derive(Default)]
pub(crate) struct Sites {
    /// One row for each distinct x, in rising order.
    pub rows: Vec<Row>,
    pub counts: Vec<f64>,
    pub mean_labels: Vec<f64>,
    /// Each run after its site.
    sorted: Vec<(Row, Run)>,
}

impl Sites {
    pub fn gather(&mut self, population: &Population, sample: &[Row]) {
        self.gather_runs(population, sample.iter().map(|&row| (row, 1)));
    }

    pub fn gather_runs(&mut self, population: &Population, runs: impl Iterator<Item = Run>) {
        self.sorted.clear();
        self.sorted.extend(runs.map(|run| (population.site(run.0), run)));
        self.sorted.sort_unstable();
        self.rows.clear();
        self.counts.clear();
        self.mean_labels.clear();

        for group in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            let runs = || group.iter().map(|&(_, (row, count))| (row, f64::from(count)));
            let total: f64 = runs().map(|(row, count)| population.y(row) * count).sum();
            let count: f64 = runs().map(|(_, count)| count).sum();
            self.rows.push(group[0].0);
            self.counts.push(count);
            self.mean_labels.push(total / count);
        }
    }
}
