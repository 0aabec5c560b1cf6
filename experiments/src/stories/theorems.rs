//! Where in (m, β) each main theorem says anything.

use itertools::Itertools;
use stabilab_bounds::ledger;
use stabilab_estimator::names;
use stabilab_findings::CellFindings;
use stabilab_report::{Axis, Figure, Mark, Point, Series, brief, setting};
use stabilab_study::Error;

use crate::experiment::{Outcomes, Story, needed};

const LEAST_BETA: f64 = 1e-5;
const DECADES_OF_M: [f64; 2] = [1.0, 7.0];
const STEPS: u32 = 180;

/// The β at which a theorem's bound reaches 1, for a single algorithm at its worst: χ = 2R = β.
fn limit(theorem: &str, m: f64, delta: f64) -> Result<f64, Error> {
    let claim = needed(ledger().iter().find(|claim| claim.id == theorem), theorem)?;
    let mut low = LEAST_BETA;
    let mut high = 1.0;

    for _ in 0..50 {
        let beta = (low + high) / 2.0;
        let bound = claim.right.number(|name| match name {
            "m" => Some(m),
            "delta" => Some(delta),
            names::RADEMACHER => Some(beta / 2.0),
            names::BETA | names::CHI | names::CHI_BAR => Some(beta),
            _ => None,
        });
        *(if needed(bound, "bound")? < 1.0 { &mut low } else { &mut high }) = beta;
    }
    Ok(low)
}

pub(crate) fn map(outcomes: &Outcomes) -> Result<Story, Error> {
    let delta = needed(outcomes.of("theorems")?.last().plan.settings.get(names::DELTA), "δ")?;
    let [first, end] = DECADES_OF_M;
    let limits = |step: u32| {
        let m = 10f64.powf(first + (end - first) * f64::from(step) / f64::from(STEPS));
        Ok::<_, Error>((m, limit("thm7", m, delta)?, limit("thm10", m, delta)?))
    };
    let limits: Vec<(f64, f64, f64)> = (0..=STEPS).map(limits).try_collect()?;

    // Each region lies between two heights, which follow from the limits of the two theorems.
    let region = |label: &str, colour, heights: fn(f64, f64) -> [f64; 2]| {
        let open = limits
            .iter()
            .map(|&(m, seven, ten)| (m, heights(seven, ten)))
            .filter(|(_, [low, high])| low < high);
        let edge = |side: usize| open.clone().map(move |(m, heights)| Point::new(m, heights[side]));
        Series::new(label, Mark::Region, edge(0).chain(edge(1).rev())).coloured(colour)
    };

    let all = &outcomes.of("theorems")?.findings;
    let path = |(line, colour): (&[CellFindings], usize)| {
        let points = line.iter().filter_map(|cell| {
            let beta = cell.estimate(names::BETA)?;
            Some(Point::new(cell.plan.m as f64, beta.upper?).within(beta.estimate?, beta.upper?))
        });
        Series::new(format!("ridge, {}", setting(all, &line[0])), Mark::Line, points)
            .coloured(colour)
    };

    let figure = Figure::new("theorems", format!("Where a bound is below 1, at δ = {delta}"), Axis::log("sample size m"), Axis::log("stability β"))
        .with(region("both theorems", 2, |seven, ten| [LEAST_BETA, seven.min(ten)]))
        .with(region("Theorem 7 alone", 0, |seven, ten| [ten, seven]))
        .with(region("Theorem 10 alone", 4, |seven, ten| [seven, ten]))
        .with(region("neither", 7, |seven, ten| [seven.max(ten), 1.0]))
        .with_all(all.lines().into_iter().zip([6, 3, 5]).map(path))
        .with_caption(
            "For a single algorithm, with χ and 2R at their worst, which is β. Each line is the proved β \
             of ridge under one rule for its penalty, and its band reaches down to the measured β.",
        );

    let &(from, ..) = needed(limits.iter().find(|(_, seven, ten)| ten > seven), "crossing")?;
    let &(m, seven, ten) = needed(limits.last(), "limit")?;
    let findings = vec![format!(
        "A bound says something only while it is below 1. Up to about m = {}, Theorem 7 stays below 1 for a larger β than Theorem 10 does. Beyond that size, Theorem 10 allows the larger β. At m = {}, Theorem 7 needs β < {}, and Theorem 10 only β < {}.",
        brief((from / 1000.0).round() * 1000.0),
        brief(m),
        brief(seven),
        brief(ten)
    )];
    Ok(Story { findings, figures: vec![figure], ..Story::default() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn theorem_7_reaches_1_where_algebra_says() {
        let root = (20f64.ln() / 2000.0).sqrt();
        let expected = (1.0 - root) / (1.0 + 2000.0 * root);
        assert!((super::limit("thm7", 1000.0, 0.05).unwrap() - expected).abs() < 1e-12);
    }
}
