//! `sampling = "holdout"`: samples without replacement, and risks on the rows left out.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use stabilab_sampler::{Groups, Population, Row, Stream, Swap};

use crate::{Constants, Design, Needs, Refusal, RiskOn, Sampling, names};

/// A holdout.
pub const DESIGN: Design = Design {
    name: "holdout",
    noun: "a holdout",
    words: "A holdout draws its sample without replacement, and its risk is the mean over the rows left out.",
    caution: Some(
        "Intervals allow for the random splits of this one table, and not for the luck of the table; \
         those of `stabilab assess` allow for both.",
    ),
    risk_on: RiskOn::RowsLeftOut,
    is_independent: false,
    sampling,
};

struct Holdout {
    /// A group is in the sample or left out, and never both.
    groups: Groups,
    has_room_for_ghost: bool,
}

fn sampling(population: &Population, m: usize) -> Result<Arc<dyn Sampling>, Refusal> {
    if population.is_weighted() {
        let cause = "a holdout takes each row for one draw, and these rows have weights";
        return Err(Refusal::new("sampling", cause, "remove the weights or `sampling`"));
    }

    let groups = population.groups().cloned().unwrap_or_else(|| Groups::singles(population.size()));
    let rows = groups.rows();
    let largest = groups.largest();

    // A sample uses up the whole of its last group, and a swap and a risk need a group each.
    let most = rows.saturating_sub(2 * largest);
    if m > most {
        let whose =
            if largest > 1 { format!(", in groups of up to {largest}") } else { String::new() };
        let fix = if most > 0 {
            format!("use m up to {most}")
        } else {
            "use more rows, or smaller groups".into()
        };
        return Err(Refusal::new(
            "m",
            format!("m = {m} leaves out too few of the {rows} rows{whose}"),
            fix,
        ));
    }

    Ok(Arc::new(Holdout { groups, has_room_for_ghost: 2 * m + largest - 1 <= rows }))
}

impl Sampling for Holdout {
    fn draw(
        &self,
        _: &Population,
        m: usize,
        other: &[Row],
        stream: &mut Stream,
        out: &mut Vec<Row>,
    ) {
        self.groups.draw(m, other, stream, out);
    }

    fn draw_swaps(
        &self,
        _: &Population,
        m: usize,
        sample: &[Row],
        count: usize,
        stream: &mut Stream,
        out: &mut Vec<Swap>,
    ) {
        let left_out = self.groups.left_out(sample);
        // As 32-bit numbers, the draws are the same on every platform.
        let mut below = |end: usize| stream.random_range(0..end as u32) as usize;
        out.extend(
            (0..count)
                .map(|_| Swap { position: below(m), replacement: left_out[below(left_out.len())] }),
        );
    }

    fn offers(&self) -> Needs {
        if self.has_room_for_ghost { Needs::GhostSample } else { Needs::UnseenRows }
    }

    fn can_swap(&self, sample: &[Row]) -> bool {
        !self.groups.left_out(sample).is_empty()
    }

    fn risk_weights<'a>(&self, population: &'a Population, seen: &[Row]) -> Cow<'a, [f64]> {
        let left_out = self.groups.left_out(seen);
        let mut weights = vec![0.0; population.size()];
        for row in &left_out {
            weights[row.index()] = 1.0 / left_out.len() as f64;
        }
        weights.into()
    }

    fn spent_by(&self, added: Row) -> &[Row] {
        self.groups.members(self.groups.of(added))
    }

    fn add_constants(&self, population: &Population, constants: &mut Constants) {
        let content = |row: Row| (population.site(row), population.y(row).to_bits());
        let contents = population.rows().map(content).collect_vec();
        constants.set(names::DUPLICATE_ROWS, self.groups.duplicates(&contents) as f64);
    }
}
