//! `[[figure]]`: the figures that a user asks for.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use stabilab_bounds::{Claim, Comparison, Form, Formula, Statement};
use stabilab_estimator::names;
use stabilab_settings::{Fault, Node, Read, Section, Span, nearest};

pub(crate) const FIGURE: &str = "figure";
/// How a formula names the bound of a claim whose id has dashes.
pub(crate) const BOUND_PREFIX: &str = "bound_";
const LONGEST_NAME: usize = 60;
/// The other files of `figures/` and `paper/`.
const TAKEN_NAMES: [&str; 6] =
    ["captions", "guarantees", "estimates", "verdicts", "exponents", "ranking"];
const LOG_AXES: [&str; 3] = ["x", "y", "xy"];

/// A figure as it is asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureRequest {
    /// The stem of its files.
    pub name: String,
    /// `m`, a swept key or a formula.
    pub x: String,
    /// Formulas.
    pub y: Vec<String>,
    /// `m` or a swept key, each value of which gets its own curves.
    pub series: Option<String>,
    /// The axes that are logarithmic.
    pub log: Option<String>,
}

/// A formula of a figure.
#[derive(Clone, Debug)]
pub struct Plotted {
    /// As it was written.
    pub text: String,
    /// With a name for each claim's id.
    pub formula: Formula,
}

/// A figure that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FigureSpec {
    /// The stem of its files.
    pub name: String,
    /// What is on its x axis, as it was written.
    pub x: String,
    /// Its formula, unless it is `m` or a swept key.
    pub x_formula: Option<Formula>,
    /// What is drawn against it.
    pub y: Vec<Plotted>,
    /// `m` or a swept key, along which no curve runs.
    pub series: Option<String>,
    /// Whether x, and whether y, is logarithmic.
    pub is_log: [bool; 2],
    /// Each moment in its formulas, as the left side of a claim whose id is its text.
    pub(crate) moments: Vec<Claim>,
    /// The places of `x` and of each `y` in the file.
    pub(crate) spans: Vec<Span>,
}

/// What is wrong with a request.
pub(crate) struct Objection {
    /// The key, and which of its items.
    pub(crate) place: (&'static str, usize),
    pub(crate) cause: String,
    pub(crate) fix: String,
}

fn objection(place: (&'static str, usize), cause: String, fix: impl Into<String>) -> Objection {
    Objection { place, cause, fix: fix.into() }
}

pub(crate) fn read_figures(
    top: &Section<'_>,
    swept: &[&str],
    ids: &[&str],
) -> Read<Vec<FigureSpec>> {
    let mut figures: Vec<FigureSpec> = Vec::new();
    for node in top.get(FIGURE).map_or(&[][..], Node::items) {
        let table = top.within(FIGURE, node)?;
        table.allow(["name", "x", "y", "series", "log"])?;
        let y = table.require("y", "y = [\"gap_sup\", \"beta\"]")?.items();
        let request = FigureRequest {
            name: table.require("name", "name = \"my-figure\"")?.text("name")?,
            x: table.text("x")?.unwrap_or_else(|| names::M.to_owned()),
            y: y.iter().map(|item| item.text("y")).collect::<Read<_>>()?,
            series: table.text("series")?,
            log: table.text("log")?,
        };

        let span_of = |(key, item): (&str, usize)| {
            let found = table.get(key).map(|value| value.items().get(item).unwrap_or(value));
            found.unwrap_or(node).span.clone()
        };
        let mut figure =
            request.read(swept, ids, &figures).map_err(|Objection { place, cause, fix }| {
                Fault { span: span_of(place), cause, fix }
            })?;
        let places = [("x", 0)].into_iter().chain((0..y.len()).map(|item| ("y", item)));
        figure.spans = places.map(span_of).collect();
        figures.push(figure);
    }
    Ok(figures)
}

impl FigureRequest {
    /// Reads it for a study with these swept keys, claims and `other` figures.
    pub(crate) fn read(
        &self,
        swept: &[&str],
        ids: &[&str],
        others: &[FigureSpec],
    ) -> Result<FigureSpec, Objection> {
        self.check_name(others)?;
        let keys = || [names::M].into_iter().chain(swept.iter().copied());
        let x = self.x.trim();
        let x_formula = if keys().contains(x) {
            None
        } else if x.contains('.') && Formula::parse(&with_bound_names(x, ids)).is_err() {
            let cause = format!("`{x}` is neither a swept key nor a formula");
            return Err(objection(("x", 0), cause, nearest(x, keys())));
        } else {
            Some(Plotted::read(x, ids, ("x", 0))?.formula)
        };

        match self.series.as_deref() {
            Some(key) if !keys().contains(key) => {
                let cause = format!("`{key}` is not swept, so it makes no series");
                return Err(objection(("series", 0), cause, nearest(key, keys())));
            }
            Some(key) if key == x => {
                let cause = format!("`{key}` is both the x axis and the series");
                return Err(objection(("series", 0), cause, "remove `series`"));
            }
            _ => {}
        }

        let log = self.log.as_deref().unwrap_or_default();
        if self.log.is_some() && !LOG_AXES.contains(&log) {
            let cause = format!("`{log}` names no axes");
            return Err(objection(("log", 0), cause, nearest(log, LOG_AXES)));
        }
        if self.y.is_empty() || !self.y.iter().all_unique() {
            let cause = "`y` is empty or repeats a formula".to_owned();
            return Err(objection(("y", usize::MAX), cause, "list each formula once"));
        }

        let read = |(item, text): (usize, &String)| Plotted::read(text, ids, ("y", item));
        let mut figure = FigureSpec {
            name: self.name.clone(),
            x: x.to_owned(),
            x_formula,
            y: self.y.iter().enumerate().map(read).collect::<Result<_, _>>()?,
            series: self.series.clone(),
            is_log: ['x', 'y'].map(|axis| log.contains(axis)),
            moments: Vec::new(),
            spans: Vec::new(),
        };
        figure.moments = figure.formulas().flat_map(|(_, formula)| moments(formula)).collect();
        Ok(figure)
    }

    fn check_name(&self, others: &[FigureSpec]) -> Result<(), Objection> {
        let name = &self.name;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
        if !(starts_well && name.chars().all(is_plain) && name.len() <= LONGEST_NAME) {
            let fix = "use up to 60 letters a to z, digits, `-` and `_`, as it names files";
            return Err(objection(("name", 0), format!("`{name}` cannot name a figure"), fix));
        }

        // Some file systems ignore case.
        let mut taken = TAKEN_NAMES.into_iter().chain(others.iter().map(|other| &*other.name));
        if taken.any(|other| other.eq_ignore_ascii_case(name)) {
            let cause = format!("the name `{name}` is taken by another figure or a table");
            return Err(objection(("name", 0), cause, "choose another"));
        }
        Ok(())
    }
}

impl FigureSpec {
    /// Each of its formulas, after its place among x and the items of y.
    pub fn formulas(&self) -> impl Iterator<Item = (usize, &Formula)> {
        let y = (1..).zip(self.y.iter().map(|plotted| &plotted.formula));
        self.x_formula.iter().map(|formula| (0, formula)).chain(y)
    }
}

impl Plotted {
    fn read(text: &str, ids: &[&str], place: (&'static str, usize)) -> Result<Self, Objection> {
        let formula = Formula::parse(&with_bound_names(text, ids)).map_err(|error| {
            let cause = format!("cannot read the formula `{text}`: {}", error.cause);
            objection(place, cause, "write it like \"m*beta\" or \"thm7/gap_sup\"")
        })?;
        Ok(Self { text: text.trim().to_owned(), formula })
    }
}

/// The letters by which a formula spells a claim's id.
pub(crate) fn as_name(id: &str) -> impl Iterator<Item = char> {
    id.chars().map(|c| if c.is_alphanumeric() { c } else { '_' })
}

/// The text with a name in place of each id that is none, such as `thm10-sharp`.
fn with_bound_names(text: &str, ids: &[&str]) -> String {
    let is_within_name = |c: char| c.is_alphanumeric() || c == '_';
    let odd_ids = ids.iter().filter(|id| !as_name(id).eq(id.chars()));
    let mut text = text.to_owned();

    for id in odd_ids.sorted_by_key(|id| Reverse(id.len())) {
        let name: String = BOUND_PREFIX.chars().chain(as_name(id)).collect();
        let is_whole = |&start: &usize| {
            !text[..start].ends_with(is_within_name)
                && !text[start + id.len()..].starts_with(is_within_name)
        };
        let starts = text.match_indices(id).map(|(start, _)| start).filter(is_whole).collect_vec();
        for start in starts.into_iter().rev() {
            text.replace_range(start..start + id.len(), &name);
        }
    }
    text
}

fn moments(formula: &Formula) -> impl Iterator<Item = Claim> {
    let texts = formula.names().iter().filter(|name| formula.moment(name).is_some());
    texts.filter_map(|text| {
        let sides = Comparison::parse(&format!("{text}<=0")).ok()?;
        Some(Claim::new(text, Form::User, sides, Statement::Mean))
    })
}
