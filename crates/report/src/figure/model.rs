//! A figure as data, apart from how it is drawn.

use stabilab_findings::{CsvTable, Ranged, Slope, csv_text, optional};
use stabilab_study::{Error, csv_number};

use crate::markup::Table;
use crate::words::counted;

/// One plot.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) caption: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    /// A level of y that is marked by a line, with its entry in the legend.
    pub(super) rule: Option<(f64, String)>,
    pub(super) equal_scales: bool,
    pub(super) is_for_paper: bool,
    /// Its numbers as a table for a paper, if it comes with one.
    pub(super) paper_table: Option<Table>,
}

/// An axis with its label.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    pub(super) scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Scale {
    Linear,
    Log,
    Categories(Vec<String>),
}

/// Points that share a colour and an entry in the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(super) label: String,
    pub(super) mark: Mark,
    pub(super) points: Vec<Point>,
    pub(super) colour: Option<usize>,
    /// What follows the label in the legend.
    pub(super) remark: String,
    pub(super) slope: Option<Slope>,
    pub(super) is_in_legend: bool,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// What was measured: a line with markers, in a band.
    Line,
    /// A line without markers, in a band.
    Curve,
    /// What theory gives: a dashed line, in a band.
    Bound,
    /// A bound past what was simulated: a dotted line, with no entry in the legend.
    Beyond,
    /// A thin line to compare with.
    Guide,
    /// Markers with error bars.
    Points,
    /// Small markers, for many points.
    Dots,
    /// A thick bar from `low` to `high`.
    Bars,
    /// The polygon that the points outline.
    Region,
}

/// A value, and the range of y that is open around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Point {
    /// A point that is certain.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, low: y, high: y }
    }

    /// A point at an uncertain height.
    pub fn ranged(x: f64, Ranged { value, low, high }: Ranged) -> Self {
        Self { x, y: value, low, high }
    }

    /// The same point with a range.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { low, high, ..self }
    }
}

impl Axis {
    /// An evenly divided axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Linear }
    }

    /// A logarithmic axis. It turns linear if half of the values or more are not positive.
    pub fn log(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Log }
    }

    /// An x axis whose values 0, 1, … have names. It is drawn down the left side.
    pub fn categories(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        Self { label: String::new(), scale: Scale::Categories(names) }
    }
}

impl Series {
    /// A series, which takes the next colour.
    pub fn new(
        label: impl Into<String>,
        mark: Mark,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points = points.into_iter().collect();
        Self {
            label: label.into(),
            mark,
            points,
            colour: None,
            remark: String::new(),
            slope: None,
            // What lies beyond the data continues another series.
            is_in_legend: mark != Mark::Beyond,
        }
    }

    /// The same series without an entry in the legend, where another stands for it.
    pub(crate) fn unlisted(self) -> Self {
        Self { is_in_legend: false, ..self }
    }

    /// The same series with a `remark` in the legend, and any fitted exponent in the CSV file.
    pub(crate) fn annotated(self, remark: String, slope: Option<Slope>) -> Self {
        Self { remark, slope, ..self }
    }

    /// The same series in this colour of the palette.
    pub fn coloured(self, colour: usize) -> Self {
        Self { colour: Some(colour), ..self }
    }
}

/// Below this, a value is a zero that has been rounded.
pub(super) const LEAST_POSITIVE: f64 = 1e-13;

impl Figure {
    /// An empty figure. Its files are named `name`.
    pub fn new(name: impl Into<String>, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let name = name.into();
        let title = title.into();
        let caption = String::new();

        Self {
            name,
            title,
            caption,
            x,
            y,
            series: Vec::new(),
            rule: None,
            equal_scales: false,
            is_for_paper: false,
            paper_table: None,
        }
    }

    /// Adds a series, unless it has no points.
    pub fn with(self, series: Series) -> Self {
        self.with_all([series])
    }

    /// Adds each series that has points.
    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series.into_iter().filter(|series| !series.points.is_empty()));
        self
    }

    /// Marks a level of y with a line.
    pub fn with_rule(self, level: f64, label: &str) -> Self {
        Self { rule: Some((level, label.to_owned())), ..self }
    }

    /// Gives a unit the same length on both axes.
    pub fn with_equal_scales(self) -> Self {
        Self { equal_scales: true, ..self }
    }

    /// Says how to read it.
    pub fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub(crate) fn with_paper_table(self, table: Table) -> Self {
        Self { paper_table: Some(table), ..self }
    }

    /// The same figure at the width of a column, and without its title.
    pub(crate) fn for_paper(self) -> Self {
        Self { is_for_paper: true, ..self }
    }

    /// The stem of its files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same figure, as one of several studies'.
    pub fn from_study(self, study: &str) -> Self {
        let caption = format!("From the study {study}. {}", self.caption);
        Self { name: format!("{study}-{}", self.name), caption, ..self }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    pub(super) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!("cannot draw the figure `{}`: {cause}", self.name))
    }

    pub(super) fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.series.iter().flat_map(|series| &series.points)
    }

    /// Whether each axis is logarithmic as drawn.
    pub(super) fn logarithmic(&self) -> [bool; 2] {
        let decide = |axis: &Axis, value: fn(&Point) -> f64| {
            let positive = self.points().filter(|point| value(point) >= LEAST_POSITIVE).count();
            axis.scale == Scale::Log && 2 * positive > self.points().count()
        };
        [decide(&self.x, |point| point.x), decide(&self.y, |point| point.y)]
    }

    /// Whether a point has a place on the axes.
    pub(super) fn visibility(&self) -> impl Fn(&Point) -> bool + use<> {
        let [log_x, log_y] = self.logarithmic();
        let fits = |value: f64, log: bool| value.abs() < 1e100 && !(log && value < LEAST_POSITIVE);
        move |point| fits(point.x, log_x) && fits(point.y, log_y)
    }

    /// The caption, with a word on any point that the axes cannot show.
    pub(super) fn full_caption(&self) -> String {
        let is_visible = self.visibility();
        match self.points().filter(|point| !is_visible(point)).count() {
            0 => self.caption.clone(),
            hidden => format!(
                "{} The axes have no place for {} (zero, negative or unbounded), which the CSV file has.",
                self.caption,
                counted(hidden, "value")
            ),
        }
    }

    /// Every point, drawn or not.
    pub(super) fn table(&self) -> CsvTable {
        let has_slopes = self.series.iter().any(|series| series.slope.is_some());
        let of_slopes = ["exponent", "exponent_low", "exponent_high"].into_iter();
        let columns = ["series", "x", "y", "low", "high"].into_iter();
        let mut table = CsvTable::new(columns.chain(of_slopes.filter(|_| has_slopes)));

        for series in &self.series {
            let slope =
                series.slope.into_iter().flat_map(|Slope { exponent, interval, .. }| {
                    let (low, high) = interval.unzip();
                    [exponent, low, high].map(optional)
                });
            for point in &series.points {
                let x = match &self.x.scale {
                    Scale::Categories(names) => csv_text(&names[point.x as usize]),
                    _ => csv_number(point.x),
                };
                let numbers = [point.y, point.low, point.high].map(csv_number);
                table.push(
                    [csv_text(&series.label), x].into_iter().chain(numbers).chain(slope.clone()),
                );
            }
        }
        table
    }
}
