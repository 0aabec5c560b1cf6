//! Figures of one cell: a line's largest m.

use stabilab_bounds::{Judgement, Verdict};
use stabilab_estimator::names;

use super::parts::{Line, VACUOUS, bounded, estimated, level, quantities};
use crate::words::{brief, claim_name};
use crate::{Axis, Figure, Mark, Point, Series};

const MOST_CLAIMS: usize = 40;

pub(super) fn figures(line: &Line<'_>) -> Vec<Figure> {
    let claims = claims(line);
    let slack = slack(line);
    let tail = tail(line);
    let is_alone = line.findings.cells.len() == 1 && slack.is_none();
    [Some(claims), slack, tail, is_alone.then(|| estimates(line))].into_iter().flatten().collect()
}

fn claims(line: &Line<'_>) -> Figure {
    let cell = line.last();
    let judged: Vec<_> = cell.judgements.iter().filter(|row| row.bound.is_some()).collect();
    let cut = if judged.len() > MOST_CLAIMS { " Only the first 40 are drawn." } else { "" };
    let rows =
        || judged.iter().take(MOST_CLAIMS).enumerate().map(|(index, row)| (index as f64, *row));
    let measured = |refuted: bool| {
        let chosen = rows().filter(move |(_, row)| (row.verdict == Verdict::Refuted) == refuted);
        chosen.filter_map(|(x, row)| Some(Point::new(x, row.measured?)))
    };

    // A log axis has no place for these, so their rows say it.
    let name = |row: &Judgement| match row.measured.filter(|&measured| measured < 1e-13) {
        Some(measured) => format!("{}: measured {}", claim_name(row), brief(measured)),
        None => claim_name(row),
    };
    let title = format!("Each claim at m = {}", cell.plan.m);

    line.figure(
        "claims",
        &title,
        Axis::categories(rows().map(|(_, row)| name(row))),
        Axis::log("value"),
    )
    .with(Series::new("measured", Mark::Points, measured(false)).coloured(0))
    .with(Series::new("measured: refuted", Mark::Points, measured(true)).coloured(1))
    .with(
        Series::new("bound", Mark::Points, rows().filter_map(|(x, row)| bounded(x, row)))
            .coloured(2),
    )
    .with_caption(format!(
        "The two sides of each claim. A bound is drawn at its upper end, and its bar holds all \
             that its inputs allow. For a tail claim, what is measured is the quantile.{cut}"
    ))
}

fn estimates(line: &Line<'_>) -> Figure {
    let cell = line.last();
    let points = quantities(cell)
        .enumerate()
        .filter_map(|(x, of)| estimated(x as f64, cell.estimate(of.name)?));
    let title = format!("The quantities at m = {}", cell.plan.m);

    line.figure(
        "quantities",
        &title,
        Axis::categories(quantities(cell).map(|of| cell.symbol(of))),
        Axis::linear("value"),
    )
    .with(Series::new("measured", Mark::Points, points))
    .with_caption(
        "The bar of a mean is its 95 % interval, widened by any bracket; that of a worst case \
             reaches from its witness to what is proved.",
    )
}

fn slack(line: &Line<'_>) -> Option<Figure> {
    let cell = line.last();
    let steps = line.last().slack()?;
    let labels = steps.iter().enumerate().map(|(index, step)| match index {
        0 => format!("{} quantile of Ψ: {}", level([cell]), brief(step.value)),
        _ => format!("+ {}: {}", step.meaning, brief(step.value)),
    });
    let points =
        || steps.iter().enumerate().map(|(x, step)| (Point::new(x as f64, step.value), step));

    let bars = |is_lost: bool| {
        let chosen = points().skip(1).filter(move |(_, step)| (step.loss >= 0.0) == is_lost);
        chosen.map(|(point, step)| {
            point.within(step.value - step.loss.max(0.0), step.value - step.loss.min(0.0))
        })
    };

    let levels = points().map(|(point, step)| point.within(step.interval.0, step.interval.1));
    let title = format!("Where Theorem 7 loses, step by step, at m = {}", cell.plan.m);
    let figure = line
        .figure("slack", &title, Axis::categories(labels), Axis::log("bound on Ψ"))
        .with(Series::new("lost in this step", Mark::Bars, bars(true)).coloured(4))
.with(Series::new("gained in this step", Mark::Bars, bars(false)).coloured(2))
        .with(Series::new("bound so far", Mark::Points, levels).coloured(0))
        .with_rule(1.0, VACUOUS)
        .with_caption(
            "From what was measured up to the guarantee, one step of the proof at a time. The step \
             to McDiarmid shows what the worst swap costs over the typical one. Thin bars \
             are what sampling leaves open. A measured sensitivity or β is a witness, so its row is \
             a lower bound unless every sample was enumerated.",
        );
    Some(figure)
}

fn tail(line: &Line<'_>) -> Option<Figure> {
    let cell = line.last();
    let survival = &line.last().tail.as_ref()?.survival;
    let survival: Vec<Point> = survival.iter().map(|&(t, share)| Point::ranged(t, share)).collect();
    let m = cell.plan.m as f64;
    let reach = survival.last()?.x;
    let floor = survival.iter().map(|point| point.y).fold(1.0, f64::min) / 3.0;

    let mcdiarmid = |label: &str, sensitivity: Option<f64>| {
        let at = |t: f64| Some(Point::new(t, (-2.0 * t * t / (m * sensitivity?.powi(2))).exp()));
        let points = (0..=40).filter_map(|step| at(1.5 * reach * f64::from(step) / 40.0));
        Series::new(label, Mark::Bound, points.filter(|point| point.y >= floor))
    };
    let witness = cell.estimate(names::GAP_SENSITIVITY).and_then(|row| row.estimate);
    let title = format!("The gap's tail at m = {}", cell.plan.m);

    let figure = line
        .figure(
            "tail",
            &title,
            Axis::linear("distance t above the mean"),
            Axis::log("P[Ψ − mean > t]"),
        )
        .with(Series::new("measured", Mark::Curve, survival.iter().copied()))
        .with(mcdiarmid(
            "McDiarmid, τ proved",
            cell.plan.constants.get(names::GAP_SENSITIVITY_PROVED),
        ))
        .with(mcdiarmid("McDiarmid, τ measured", witness))
        .with_caption(
            "How often Ψ exceeds its mean by t, with a 95 % band. McDiarmid's inequality allows \
             exp(−2t²/(mτ²)), where τ is the most that one swap moves Ψ. The measured τ is a \
             witness, so its curve is the best that the inequality could give. Where Ψ is only \
             bracketed, its lower end is used.",
        );
    Some(figure)
}
