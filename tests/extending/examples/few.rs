//! A design, which is a value of `sampling`. It says how a sample and its swaps are drawn, which
//! rows a risk is taken on, and what lies outside the sample. The quantities, claims, limits and
//! sentences that suit it follow from that.
//!
//! - `sampling` can return a `Refusal`, which points at a key of the study.
//! - `offers` is `UnseenRows`, or `GhostSample` if it can draw a second sample too. `Population`
//!   adds the quantities that draw from the population themselves, so it is for independent draws.
//! - `draw_swaps` may get an empty sample. Its swaps must then serve for any sample.
//! - The search for worst cases is over all samples and swaps, as the paper's β is. A design does
//!   not narrow it, so it is off unless a study asks.

use std::sync::Arc;

use rand::RngExt;
use stabilab_sampler::{Population, Row, Stream, Swap};

use crate::{Design, Needs, RiskOn, Sampling};

pub(super) const DESIGN: Design = Design {
    name: "few",
    noun: "a sample of the first rows",
    words: "Samples are drawn from the first half of the rows, and the risk is the mean over all.",
    caution: Some("The sample and the risk have different distributions."),
    risk_on: RiskOn::Population,
    is_independent: false,
    sampling: |population, _| Ok(Arc::new(FirstRows(population.size().div_ceil(2) as u32))),
};

struct FirstRows(u32);

impl FirstRows {
    fn row(&self, stream: &mut Stream) -> Row {
        Row::new(stream.random_range(0..self.0) as usize)
    }
}

impl Sampling for FirstRows {
    fn draw(&self, _: &Population, m: usize, _: &[Row], stream: &mut Stream, out: &mut Vec<Row>) {
        *out = (0..m).map(|_| self.row(stream)).collect();
    }

    fn draw_swaps(
        &self,
        _: &Population,
        m: usize,
        _: &[Row],
        count: usize,
        stream: &mut Stream,
        out: &mut Vec<Swap>,
    ) {
        for _ in 0..count {
            let position = stream.random_range(0..m as u32) as usize;
            out.push(Swap { position, replacement: self.row(stream) });
        }
    }

    fn offers(&self) -> Needs {
        Needs::GhostSample
    }
}
