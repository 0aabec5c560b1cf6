//! Every bound that applies to a cell, by its ratio to what it bounds.

use stabilab_bounds::{Bounded, Judgement, Standing, Theory};
use stabilab_estimator::{Estimate, Evidence, names};

use crate::Ranged;
use crate::tail::quantile;

/// A truth this small is a zero that has been rounded, and no ratio is taken to it.
const LEAST_TRUTH: f64 = 1e-13;

/// One bound in one cell's ranking.
#[derive(Clone, Debug)]
pub struct Ranked {
    /// Its place among the cell's verdicts.
    pub index: usize,
    /// What it comes to.
    pub standing: Standing,
    /// Its place among the bounds on the same thing, from 1. Equal bounds share one.
    pub rank: usize,
    /// What it bounds, as measured.
    pub truth: Ranged,
}

impl Ranked {
    /// The bound over the truth, with the limits that their two 95 % intervals give.
    pub fn ratio(&self) -> Option<Ranged> {
        let Ranged { value, low, high } = self.truth;
        (value > LEAST_TRUTH).then(|| Ranged {
            value: self.standing.value / value,
            low: self.standing.interval.low / high,
            high: self.standing.interval.high / low.max(0.0),
        })
    }

    /// Whether it allows as much as any loss can be.
    pub fn is_vacuous(&self) -> bool {
        self.standing.value >= 1.0
    }

    /// Whether it is a proved bound, and not the user's.
    pub fn is_proved(&self) -> bool {
        self.standing.theory.is_some()
    }

    /// Its theory, in words.
    pub fn theory(&self) -> &'static str {
        self.standing.theory.map_or("your claim", Theory::name)
    }
}

/// The word that files use for what a bound is on.
pub fn subject_name(bounded: Bounded) -> &'static str {
    match bounded {
        Bounded::MeanGap => "mean",
        Bounded::GapTail => "tail",
        Bounded::CompressedRisk => "compressed-tail",
    }
}

/// The bounds on each subject in turn, the least first.
pub(crate) fn of_cell(
    judgements: &[Judgement],
    estimates: &[Estimate],
    evidence: &Evidence,
    delta: Option<f64>,
) -> Vec<Ranked> {
    let truth = |bounded: Bounded| match bounded {
        Bounded::MeanGap => {
            size_of_mean(estimates.iter().find(|row| row.quantity.name == names::GAP_SUP)?)
        }
        Bounded::GapTail => quantile(evidence, evidence.series(names::GAP_SUP, None)?, delta?),
        Bounded::CompressedRisk => {
            quantile(evidence, evidence.series("compressed_risk", None)?, delta?)
        }
    };

    let mut standings: Vec<(usize, Standing)> = judgements
        .iter()
        .enumerate()
        .filter_map(|(index, row)| Some((index, row.standing?)))
        .collect();
    standings.sort_by(|(_, a), (_, b)| a.bounded.cmp(&b.bounded).then(a.value.total_cmp(&b.value)));

    let mut ranking = Vec::new();
    for rivals in standings.chunk_by(|(_, a), (_, b)| a.bounded == b.bounded) {
        let Some(truth) = truth(rivals[0].1.bounded) else { continue };
        for &(index, standing) in rivals {
            let is_less =
                |(_, rival): &&(usize, Standing)| rival.value < standing.value * (1.0 - 1e-12);
            ranking.push(Ranked {
                index,
                standing,
                rank: 1 + rivals.iter().filter(is_less).count(),
                truth,
            });
        }
    }
    ranking
}

fn size_of_mean(gap: &Estimate) -> Option<Ranged> {
    let (low, high) = gap.reach()?;
    Some(Ranged { value: gap.estimate?.abs(), low: low.max(-high).max(0.0), high: high.max(-low) })
}
