//! `sampling = "iid"`: independent draws, as the theory has them.

use std::sync::Arc;

use stabilab_sampler::{Population, Row, Stream, Swap};

use crate::{Design, Needs, Refusal, RiskOn, Sampling};

/// Independent draws.
pub const DESIGN: Design = Design {
    name: "iid",
    noun: "independent draws",
    words: "Samples are drawn from these rows with replacement, and true risk is the mean over them.",
    caution: None,
    risk_on: RiskOn::Population,
    is_independent: true,
    sampling: |population, _| match population.groups() {
        None => Ok(Arc::new(WithReplacement)),
        Some(_) => Err(Refusal::new(
            "data",
            "independent draws take no notice of `group`",
            "set sampling = \"holdout\", or put the column under `ignore`",
        )),
    },
};

pub(crate) struct WithReplacement;

impl Sampling for WithReplacement {
    fn draw(
        &self,
        population: &Population,
        m: usize,
        _: &[Row],
        stream: &mut Stream,
        out: &mut Vec<Row>,
    ) {
        population.draw_sample(m, stream, out);
    }

    fn draw_swaps(
        &self,
        population: &Population,
        m: usize,
        _: &[Row],
        count: usize,
        stream: &mut Stream,
        out: &mut Vec<Swap>,
    ) {
        out.extend((0..count).map(|_| population.draw_swap(m, stream)));
    }

    fn offers(&self) -> Needs {
        Needs::Population
    }
}
