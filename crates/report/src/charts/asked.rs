//! The figures that a user asks for, each with its table for a paper.

use std::iter::once;

use itertools::Itertools;
use stabilab_bounds::{Formula, Guarantee};
use stabilab_estimator::{Basis, Estimate, QuantityKind};
use stabilab_findings::{Curve, Findings, Plot, Ranged, Shortfall};
use stabilab_study::Named;

use super::parts::level;
use crate::markup::{Row, Table};
use crate::words::{
    at_most, brief, claim_name, counted, fitted_power, one_setting, range, ranged, short_key,
    short_value,
};
use crate::{Axis, Figure, Mark, Point, Series};

/// What a formula is made of, from the most certain to the least. The last of its parts decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nature {
    Constant,
    Mean,
    Bound,
    Bracket,
    Witness,
}

pub(super) fn figures(findings: &Findings) -> Vec<Figure> {
    findings.plots().iter().map(|plot| figure(findings, plot)).collect()
}

/// For each figure that was asked for, its name and what is fitted to each of its curves.
pub fn exponents_in_words(findings: &Findings) -> Vec<(String, Vec<String>)> {
    let of_curve = |curve: &Curve<'_>| {
        let found = if nature(findings, &curve.y.formula) == Nature::Witness {
            ", fitted to the worst cases found"
        } else {
            ""
        };
        match exponent(curve) {
            _ if curve.points.is_empty() => Some(format!("{}: no cell has a value", label(curve))),
            exponent => Some(format!("{}: exponent {}{found}", label(curve), exponent?)),
        }
    };
    let of_plot = |plot: &Plot<'_>| {
        (plot.spec.name.clone(), plot.curves.iter().filter_map(of_curve).collect())
    };
    findings.plots().iter().map(of_plot).collect()
}

fn figure(findings: &Findings, plot: &Plot<'_>) -> Figure {
    let spec = plot.spec;
    let axis = |label: &str, is_log| if is_log { Axis::log(label) } else { Axis::linear(label) };
    let x = match &plot.categories {
        Some(names) => Axis::categories(names.iter().map(|name| short_value(name))),
        None => axis(x_label(plot), spec.is_log[0]),
    };
    let y = axis(if let [only] = &spec.y[..] { &only.text } else { "value" }, spec.is_log[1]);

    let series = |curve: &Curve<'_>| {
        let formula = &curve.y.formula;
        let is_measured = formula.plain_names().iter().any(|name| {
            matches!(named(findings, name), Some(Named::Quantity(_) | Named::GapQuantile))
        });
        let mark = match () {
            _ if plot.categories.is_some() || curve.points.len() == 1 => Mark::Points,
            _ if is_measured => Mark::Line,
            _ => Mark::Bound,
        };

        let is_witness = nature(findings, formula) == Nature::Witness;
        let found = if is_witness { " (worst found)" } else { "" };
        let power = curve.slope.and_then(|slope| fitted_power(slope.exponent, slope.interval));
        let remark =
            format!("{found}{}", power.map_or(String::new(), |of| format!(", slope {of}")));
        let points = curve.points.iter().map(|&(x, y)| Point::ranged(x, y));
        Series::new(label(curve), mark, points).annotated(remark, curve.slope)
    };

    let title = format!("{} against {}", spec.y.iter().map(|y| &y.text).join(", "), x_label(plot));
    let caption = caption(findings, plot);
    Figure::new(&spec.name, title, x, y)
        .with_all(plot.curves.iter().map(series))
        .with_paper_table(table(findings, plot, &caption))
        .with_caption(caption)
}

fn x_label<'a>(plot: &Plot<'a>) -> &'a str {
    if plot.spec.x_formula.is_some() { &plot.spec.x } else { short_key(&plot.spec.x) }
}

fn fixed_in_words(curve: &Curve<'_>) -> String {
    curve.fixed.iter().map(|(key, value)| one_setting(key, value)).join(", ")
}

fn label(curve: &Curve<'_>) -> String {
    match fixed_in_words(curve) {
        fixed if fixed.is_empty() => curve.y.text.clone(),
        fixed => format!("{}, {fixed}", curve.y.text),
    }
}

/// `None` unless both axes are logarithmic.
fn exponent(curve: &Curve<'_>) -> Option<String> {
    let slope = curve.slope?;
    let why = match slope.note {
        Some(Shortfall::OnePoint) => "none, as x has one value",
        Some(Shortfall::Infinite) => "none, as a value is infinite",
        _ => "none, as not every value is well clear of 0",
    };
    Some(fitted_power(slope.exponent, slope.interval).unwrap_or_else(|| why.to_owned()))
}

/// `None` for a number of the cells.
fn named<'a>(findings: &'a Findings, name: &str) -> Option<Named<'a>> {
    let Findings { study, cells, .. } = findings;
    let is_number = cells.iter().any(|cell| study.number_in(&cell.plan, name).is_some());
    study.named(name).filter(|_| !is_number)
}

fn estimates<'a>(findings: &'a Findings, name: &'a str) -> impl Iterator<Item = &'a Estimate> {
    findings.cells.iter().filter_map(move |cell| cell.estimate(name))
}

fn nature_of_name(findings: &Findings, name: &str) -> Nature {
    let of_row = |row: &Estimate| match row.basis {
        Basis::Witness => Nature::Witness,
        Basis::Bracket => Nature::Bracket,
        _ => Nature::Mean,
    };
    match named(findings, name) {
        Some(Named::Quantity(name)) => {
            estimates(findings, name).map(of_row).fold(Nature::Mean, Ord::max)
        }
        Some(Named::GapQuantile) => Nature::Mean,
        Some(Named::Bound(_)) => Nature::Bound,
        None => Nature::Constant,
    }
}

fn nature(findings: &Findings, formula: &Formula) -> Nature {
    let natures = formula.plain_names().into_iter().map(|name| nature_of_name(findings, name));
    natures.fold(Nature::Constant, Ord::max)
}

/// What a name stands for, and where it is taken.
fn definition(findings: &Findings, plot: &Plot<'_>, name: &str) -> Option<String> {
    Some(match named(findings, name)? {
        Named::GapQuantile => format!("{name} is the {} quantile of Ψ.", level(&findings.cells)),
        Named::Bound(id) => {
            let rows = || findings.cells.iter().filter_map(|cell| cell.drawn_judgement(id));
            let is_proved = rows().any(|row| row.guarantee != Guarantee::None);
            let caveat = if is_proved { "" } else { ", and is no guarantee" };
            let title = claim_name(rows().next()?);
            format!(
                "{id} is the bound of {title}, at the upper end of what its inputs allow{caveat}."
            )
        }
        Named::Quantity(own) => {
            let quantity = estimates(findings, own).next()?.quantity;
            let meaning = quantity.meaning.replace("true risk", findings.risk_name());
            let is_unsolved = estimates(findings, own).any(|row| row.basis == Basis::BestFound);
            let is_outside_moments = plot
                .spec
                .formulas()
                .any(|(_, formula)| formula.names().iter().any(|of| of == name));
            let taken = match nature_of_name(findings, name) {
                Nature::Witness => {
                    "at the worst case found, a lower bound, and ranging up to what is proved"
                }
                Nature::Bracket => "at the low end of a bracket",
                _ if is_unsolved => "for the best member found",
                _ if quantity.kind == QuantityKind::Sample && is_outside_moments => {
                    "as a mean over samples"
                }
                _ => return Some(format!("{own}: {meaning}.")),
            };
            format!("{own}: {meaning}, {taken}.")
        }
    })
}

fn caption(findings: &Findings, plot: &Plot<'_>) -> String {
    let names = plot.spec.formulas().flat_map(|(_, formula)| formula.plain_names()).unique();
    let mut sentences = names.filter_map(|name| definition(findings, plot, name)).collect_vec();
    if let Ok(m) = findings.cells.iter().map(|cell| cell.plan.m).all_equal_value() {
        sentences.push(format!("Here m = {m}."));
    }

    let points = || plot.curves.iter().flat_map(|curve| &curve.points);
    let x_nature = plot.spec.x_formula.as_ref().map(|formula| nature(findings, formula));
    let missing: usize = plot.curves.iter().map(|curve| curve.missing).sum();
    let remarks = [
        (
            points().any(|(_, y)| y.low < y.high),
            "A range holds every value that the 95 % intervals and the brackets of a formula's names allow.".to_owned(),
        ),
        (x_nature > Some(Nature::Constant), "What is uncertain about x is not shown.".to_owned()),
        (
            plot.curves.iter().any(|curve| curve.slope.is_some()),
            "A slope is the least-squares exponent of x, with its 95 % interval.".to_owned(),
        ),
        (missing > 0, format!("There is no value for {}.", counted(missing, "point"))),
        (!findings.is_complete(), "The results are partial.".to_owned()),
    ];
    sentences.extend(remarks.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
    sentences.join(" ")
}

/// A row for each x and a column for each formula, under a heading for each series.
fn table(findings: &Findings, plot: &Plot<'_>, caption: &str) -> Table {
    let mut rows = Vec::new();
    for curves in plot.curves.chunks(plot.spec.y.len()) {
        let heading = Some(fixed_in_words(&curves[0])).filter(|fixed| !fixed.is_empty());
        rows.extend(heading.map(Row::Heading));

        let xs = curves.iter().flat_map(|curve| curve.points.iter().map(|&(x, _)| x));
        for x in xs.sorted_by(f64::total_cmp).dedup() {
            let field = |curve: &Curve<'_>| {
                let here = curve.points.iter().filter(|point| point.0 == x);
                here.map(|&(_, y)| in_words(y, nature(findings, &curve.y.formula))).join("; ")
            };
            let named = plot.categories.as_ref().map(|names| short_value(&names[x as usize]));
            let x = named.unwrap_or_else(|| brief(x));
            rows.push(Row::Fields(once(x).chain(curves.iter().map(field)).collect()));
        }

        if let Some(exponents) = curves.iter().map(exponent).collect::<Option<Vec<_>>>() {
            rows.push(Row::Fields(once("slope".to_owned()).chain(exponents).collect()));
        }
    }

    let header = once(x_label(plot).to_owned()).chain(plot.spec.y.iter().map(|y| y.text.clone()));
    Table { note: caption.to_owned(), header: header.collect(), rows }
}

/// Only sampling error is written with ±.
fn in_words(y: Ranged, nature: Nature) -> String {
    match nature {
        Nature::Bound if y.low == y.high => at_most(y.value),
        Nature::Constant | Nature::Mean if (y.high - y.low).is_finite() => ranged(y),
        _ if y.value == y.low || y.value == y.high => range(y.low, y.high),
        _ => format!("{} ({})", brief(y.value), range(y.low, y.high)),
    }
}
