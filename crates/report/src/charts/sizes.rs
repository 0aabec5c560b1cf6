//! Figures over the sample size.

use itertools::Itertools;
use stabilab_bounds::{Claim, Form, Guarantee, Statement};
use stabilab_estimator::{Group, names};
use stabilab_findings::{CellFindings, FreeConstant, free_constants, rates};

use super::parts::{Line, VACUOUS, bounded, level, quantities, series, with_constant};
use crate::words::{brief, claim_name};
use crate::{Axis, Figure, Mark, Point, Series, tightest_guarantee};

const MOST_CONJECTURES: usize = 6;
const BOUND_COLOURS: [usize; 6] = [2, 3, 4, 5, 8, 9];

fn m_axis() -> Axis {
    Axis::log("sample size m")
}

fn bounds_the_gap(claim: &Claim) -> bool {
    let is_gap =
        matches!(claim.left.names(), [name] if name == names::GAP_SUP || name == "seed_gap");
    // A bound whose constant is fitted to the gap would only trace it.
    is_gap
        && !claim.has_free_constant()
        && matches!(claim.statement, Statement::Tail(_))
        && claim.form != Form::User
}

pub(super) fn figures(line: &Line<'_>) -> Vec<Figure> {
    let cells: Vec<(f64, &CellFindings)> =
        line.cells.iter().map(|cell| (cell.plan.m as f64, cell)).collect();
    let selection = line.findings.study.selection(&line.last().plan);
    let claims = || selection.checks.iter().map(|check| check.claim).enumerate();
    let of = |group: Group| {
        let chosen = quantities(line.last()).filter(move |quantity| quantity.group == group);
        chosen.map(|quantity| series(quantity, Mark::Line, &cells))
    };
    let scores = if line.last().estimate("accuracy_true").is_some() { "Accuracy" } else { "Risk" };
    let of_beta = rates(line.cells).into_iter().find(|rate| rate.quantity.name == names::BETA);
    let proved_rate =
        of_beta.and_then(|rate| rate.theory).map(|(rate, _)| rate).filter(|&rate| rate < -0.05);

    let mut figures = vec![
        gap(line, &cells, &claims().map(|(_, claim)| claim).collect_vec()),
        line.figure("stability", "Stability and diameter", m_axis(), Axis::log("change of the loss"))
            .with_all(of(Group::Stability))
            .with_all(proved_rate.map(|rate| slope(line, last_positive(line, names::BETA), rate, ", as the proved β")))
            .with_caption(
                "A worst case is drawn at its witness, the largest value shown to occur, and its band \
                 reaches up to what is proved. The band of a mean is its 95 % interval.",
            ),
        with_constant(line.figure("risk", scores, m_axis(), Axis::linear("mean over the trials")), line.cells)
            .with_all(of(Group::Score))
            .with_caption("Means over the trials, with their 95 % intervals."),
        line.figure("means", "The other quantities", m_axis(), Axis::log("value"))
            .with_all(of(Group::Other))
            .with_caption(
                "R is the Rademacher complexity. The band of a mean is its 95 % interval, widened by \
                 any bracket; that of a worst case reaches from its witness to what is proved.",
            ),
    ];

    let conjectures = claims().filter(|(_, claim)| claim.form == Form::User).take(MOST_CONJECTURES);
    let fits = free_constants(line.cells);
    for (number, (index, claim)) in conjectures.enumerate() {
        let name = format!("claim-{}", number + 1);
        figures.push(match fits.iter().find(|fit| fit.row.claim == claim.id) {
            Some(fit) => needed_constants(line, &name, claim, fit),
            None => sides(line, &name, claim, index),
        });
    }
    figures
}

/// The two sides of the claim that has this place among each cell's verdicts.
fn sides(line: &Line<'_>, name: &str, claim: &Claim, index: usize) -> Figure {
    let rows = || {
        line.cells.iter().filter_map(|cell| Some((cell.plan.m as f64, cell.judgements.get(index)?)))
    };
    let measured = rows().filter_map(|(m, row)| Some(Point::new(m, row.measured?)));
    line.figure(name, &format!("Claim {}", claim.id), m_axis(), Axis::log("value"))
        .with(Series::new("left side, as measured", Mark::Line, measured))
        .with(Series::new("right side", Mark::Bound, rows().filter_map(|(m, row)| bounded(m, row))))
        .with_caption(format!(
            "{claim}. The band holds all that the right side can be. The verdicts allow for the \
             sampling error of the left side too."
        ))
}

fn needed_constants(line: &Line<'_>, name: &str, claim: &Claim, fit: &FreeConstant<'_>) -> Figure {
    let points = fit.needed.iter().filter_map(|(m, needed)| {
        let value = needed.estimate.filter(|value| value.is_finite())?;
        let limits = needed.likely_limits();
        Some(Point::new(*m as f64, value).within(limits.low, limits.high))
    });
    let direction = fit.direction.name();

    let figure = line
        .figure(name, &format!("The C of claim {}", claim.id), m_axis(), Axis::log("C"))
        .with(Series::new(format!("the {direction} C at each m"), Mark::Line, points))
        .with_caption(format!(
            "{claim}. With the right rate the line levels off. The band holds all that the \
             trials and any worst case leave open."
        ));

    match fit.c.filter(|c| c.is_normal()) {
        Some(c) => figure.with_rule(c, "one C for every size"),
        None => figure,
    }
}

/// A line of this slope on log axes, a little below a value at the largest m.
fn slope(line: &Line<'_>, value: Option<f64>, exponent: f64, why: &str) -> Series {
    let sizes @ [_, last] = [&line.cells[0], line.last()].map(|cell| cell.plan.m as f64);
    let through = |end: f64| sizes.map(|m| Point::new(m, 0.5 * end * (m / last).powf(exponent)));
    let label = format!("slope {}{why}", brief((exponent * 100.0).round() / 100.0));
    Series::new(label, Mark::Guide, value.into_iter().flat_map(through)).coloured(7)
}

fn last_positive(line: &Line<'_>, quantity: &str) -> Option<f64> {
    line.last().estimate(quantity)?.estimate.filter(|&value| value > 1e-13)
}

/// The two main theorems, the bounds for this very family, and the best guarantee.
fn leading_bounds(last: &CellFindings, claims: &[&Claim]) -> Vec<usize> {
    let best = tightest_guarantee(last).map(|(_, row)| (&row.claim, row.form));
    let rank = |claim: &Claim| match claim.id.as_str() {
        "thm7" => Some(0),
        _ if best == Some((&claim.id, claim.form)) => Some(1),
        _ if claim.concerns != [["hypothesis-set"]] => Some(2),
        "thm10" => Some(3),
        _ => None,
    };
    let drawable = (0..claims.len())
        .filter(|&index| bounds_the_gap(claims[index]) && last.judgements[index].bound.is_some());
    let ranked = drawable.filter_map(|index| Some((rank(claims[index])?, index)));
    ranked.sorted().take(BOUND_COLOURS.len()).map(|(_, index)| index).sorted().collect()
}

fn gap(line: &Line<'_>, cells: &[(f64, &CellFindings)], claims: &[&Claim]) -> Figure {
    let quantiles =
        cells.iter().filter_map(|&(m, cell)| Some(Point::ranged(m, cell.tail.as_ref()?.quantile?)));
    let bound = |(index, colour): (usize, usize)| {
        let last = &line.last().judgements[index];
        let points = cells.iter().filter_map(|&(m, cell)| {
            let point = bounded(m, cell.judgements.get(index)?)?;
            // More bands than one would hide each other.
            Some(if last.claim == "thm7" { point } else { Point::new(m, point.y) })
        });
        // The β of bagging depends on the bags, which are drawn only at the sizes simulated.
        let is_of_bags =
            line.last().plan.has("bagging") && claims[index].names().contains(&names::BETA);
        let caveat = if last.guarantee == Guarantee::None { ", no guarantee" } else { "" };
        let name = claim_name(last);
        let beyond = last.beyond.iter().map(|&(m, bound)| Point::new(m, bound));
        [
            Series::new(format!("{name}{caveat}"), Mark::Bound, points),
            Series::new(
                format!("{name}, not simulated"),
                Mark::Beyond,
                beyond.filter(|_| last.beyond.len() > 1 && !is_of_bags),
            ),
        ]
        .map(|series| series.coloured(colour))
    };

    let quantile = line
        .last()
        .tail
        .as_ref()
        .and_then(|tail| Some(tail.quantile?.value))
        .filter(|&q| q > 1e-13);

    let room = cells.iter().filter_map(|&(m, cell)| {
        let room = cell.plan.constants.get(names::CONSTANT_RISK)?
            - cell.estimate(names::RISK_TRAIN)?.upper?;
        (room > 0.0).then(|| Point::new(m, room))
    });

    line.figure("gap", "The gap against its bounds", m_axis(), Axis::log("gap Ψ"))
        .with_all(line.last().estimate(names::GAP_SUP).map(|gap| series(gap.quantity, Mark::Line, cells).coloured(0)))
        .with(Series::new(format!("{} quantile of Ψ", level(line.cells)), Mark::Line, quantiles).coloured(1))
        .with_all(leading_bounds(line.last(), claims).into_iter().zip(BOUND_COLOURS).flat_map(bound))
        .with(Series::new("informative below", Mark::Curve, room).coloured(6))
        .with(slope(line, last_positive(line, names::GAP_SUP).or(quantile), -0.5, ""))
        .with_rule(1.0, VACUOUS)
        .with_caption(
            "Ψ is the largest gap between true and sample risk in the hypothesis set, drawn with its \
             95 % interval. Each dashed line is a bound on the quantile; where it needs no measurement, \
             dots carry it past the sizes simulated. The band of Theorem 7 reaches down to its value at \
             the worst β found. The black line is the best constant's risk less the mean training risk: \
             a guarantee below it shows a typical fit to beat that constant. The figure of the claims has the other bounds.",
        )
}
