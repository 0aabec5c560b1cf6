//! Lays a figure out and draws it, in one style: title, plot, legend.

use std::error::Error;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::model::{Figure, Mark, Point, Scale, Series};
use super::pen::{Area, Drawing, Pen, Spot, UNITS, stroke, units};
use super::ruler::Ruler;
use super::text::{FAMILY, width, wrap};
use crate::words::escape;

const PAGE_WIDTH: f64 = 500.0;
/// In a column of 3.25 inches, this leaves the text at 7.5 points.
const PAPER_WIDTH: f64 = 390.0;
const COLUMN_INCHES: f64 = 3.25;
const MARGIN: f64 = 10.0;
const RIGHT: f64 = 22.0;
const TEXT: f64 = 12.5;
const TITLE: f64 = 14.0;
const LEADING: f64 = 17.0;
const SWATCH: f64 = 28.0;
const BELOW_PLOT: f64 = 46.0;

const INK: RGBColor = RGBColor(34, 34, 34);
const GRID: RGBColor = RGBColor(230, 230, 230);
const RULE: RGBColor = RGBColor(110, 110, 110);

fn lettering(size: f64, align: HPos) -> TextStyle<'static> {
    // Plotters takes the height of a line, which is 1.24 times the font's size.
    (FAMILY, size * UNITS * 1.24).into_font().color(&INK).pos(Pos::new(align, VPos::Center))
}

/// Writes lines downwards, the first centred on `y`.
fn write(area: &Area<'_>, lines: &[String], (x, y): (f64, f64), style: &TextStyle<'_>) -> Drawing {
    for (index, line) in lines.iter().enumerate() {
        area.draw_text(line, style, (units(x), units(y + index as f64 * (LEADING - 2.0))))?;
    }
    Ok(())
}

/// The corner and the lines of an entry of the legend.
type Entry = ((f64, f64), Vec<String>);

/// Where everything goes, in pixels.
struct Layout {
    /// The width of it all.
    full: f64,
    title: Vec<String>,
    /// The wrapped name of each category.
    rows: Vec<Vec<String>>,
    across: Ruler,
    up: Ruler,
    left: f64,
    top: f64,
    plot_height: f64,
    /// The rule's entry is the last.
    legend: Vec<Entry>,
    height: f64,
}

impl Layout {
    fn of(figure: &Figure) -> Self {
        let (full, title) = if figure.is_for_paper {
            (PAPER_WIDTH, Vec::new())
        } else {
            (PAGE_WIDTH, wrap(&figure.title, TITLE, PAGE_WIDTH - 2.0 * MARGIN, 3))
        };
        let [log_x, log_y] = figure.logarithmic();
        let is_visible = figure.visibility();
        let visible = || figure.points().filter(|point| is_visible(point));
        // On a log axis, a band that nearly reaches 0 would squeeze everything else.
        let floor = visible().map(|point| point.y / 3.0).fold(f64::INFINITY, f64::min);
        let ys = visible()
            .flat_map(|point| {
                [point.y, if log_y { point.low.max(floor) } else { point.low }, point.high]
            })
            .chain(figure.rule.iter().map(|(level, _)| *level));
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| width(text, TEXT)).fold(0.0, f64::max)
        };
        let (rows, mut across, mut up, left, plot_height);
        if let Scale::Categories(names) = &figure.x.scale {
            rows = names.iter().map(|name| wrap(name, TEXT, 0.41 * full, 4)).collect::<Vec<_>>();
            let tallest = rows.iter().map(Vec::len).max().unwrap_or(1) as f64 * (LEADING - 2.0);
            plot_height = rows.len().max(1) as f64
                * (tallest + 10.0).max(figure.series.len() as f64 * 7.0 + 14.0);
            left = MARGIN + widest(&mut rows.iter().flatten()).max(20.0) + 10.0;
            across = Ruler::level(ys, log_y, full - RIGHT - left, TEXT);
            up = Ruler::categories(names.len().max(1));
        } else {
            rows = Vec::new();
            plot_height = if figure.equal_scales { 0.68 * full } else { 0.5 * full.max(440.0) };

            up = Ruler::covering(ys, log_y, 8);
            left = MARGIN + 32.0 + widest(&mut up.ticks.iter().map(|(_, label)| label));
            across = Ruler::level(visible().map(|point| point.x), log_x, full - RIGHT - left, TEXT);
            if figure.equal_scales {
                let sides = [(&mut across, full - RIGHT - left), (&mut up, plot_height)];
                let span = |(ruler, length): &(&mut Ruler, f64)| {
                    (ruler.ends()[1] - ruler.ends()[0]) / length
                };
                let per_pixel = span(&sides[0]).max(span(&sides[1]));
                for (ruler, length) in sides {
                    let middle = ruler.ends().iter().sum::<f64>() / 2.0;
                    let half = per_pixel * length / 2.0;
                    *ruler = Ruler::between([middle - half, middle + half], false, 8);
                }
            }
        }
        let top = MARGIN + title.len() as f64 * LEADING + 8.0;
        let (legend, height) = legend(figure, full, top + plot_height + BELOW_PLOT + 10.0);
        Self { full, title, rows, across, up, left, top, plot_height, legend, height }
    }
}

/// Sets the entries in as many columns as fit, and returns the height that they end at.
fn legend(figure: &Figure, full: f64, top: f64) -> (Vec<Entry>, f64) {
    let is_visible = figure.visibility();
    let room = full - 2.0 * MARGIN;
    let label = |series: &Series| match &series.points {
        points if points.iter().any(&is_visible) => format!("{}{}", series.label, series.remark),
        points if points.iter().all(|point| point.y.abs() < 1e-13) => {
            format!("{} = 0", series.label)
        }
        _ => format!("{} (off the axis)", series.label),
    };

    let labels = figure
        .series
        .iter()
        .filter(|series| series.is_in_legend)
        .map(label)
        .chain(figure.rule.iter().map(|rule| rule.1.clone()));

    let labels: Vec<_> = labels.map(|label| wrap(&label, TEXT, room - SWATCH, 2)).collect();
    let needed = |lines: &Vec<String>| {
        lines.iter().map(|line| width(line, TEXT)).fold(0.0, f64::max) + SWATCH + 8.0
    };

    // An entry that is too wide for half the room takes a row of its own.
    let widest =
        labels.iter().map(needed).filter(|&needed| needed <= room / 2.0).fold(0.0, f64::max);
    let columns = (room / widest).clamp(2.0, 4.0) as usize;
    let mut entries = Vec::new();
    let mut y = top - LEADING;
    let mut column = columns;

    for lines in labels {
        let is_wide = needed(&lines) > room / 2.0;
        if is_wide || column == columns {
            y += LEADING;
            column = 0;
        }
        let corner = (MARGIN + column as f64 * room / columns as f64, y);
        y += LEADING * lines.len().saturating_sub(1) as f64;
        column = if is_wide { columns } else { column + 1 };
        entries.push((corner, lines));
    }

    (entries, y + LEADING)
}

pub(super) fn svg(figure: &Figure) -> Result<String, Box<dyn Error>> {
    let layout = Layout::of(figure);
    let mut text = String::new();
    let size = [layout.full, layout.height].map(|pixels| units(pixels) as u32);
    {
        let area = SVGBackend::with_string(&mut text, (size[0], size[1])).into_drawing_area();
        draw(figure, &layout, &area)?;
        area.present()?;
    }

    let body = text.split_once('>').map_or("", |(_, body)| body).replace(" opacity=\"1\"", "");
    let [width, height] = [layout.full, layout.height].map(|pixels| {
        if figure.is_for_paper {
            format!("{:.3}in", pixels * COLUMN_INCHES / PAPER_WIDTH)
        } else {
            pixels.to_string()
        }
    });

    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {} {}\" \
         role=\"img\" stroke-linejoin=\"round\">\n<title>{}</title>{body}",
        size[0],
        size[1],
        escape(&figure.title),
    ))
}

fn draw(figure: &Figure, layout: &Layout, area: &Area<'_>) -> Drawing {
    let Layout { left, top, plot_height, .. } = *layout;
    area.fill(&WHITE)?;
    write(area, &layout.title, (MARGIN, MARGIN + 7.0), &lettering(TITLE, HPos::Left))?;

    let mut chart = ChartBuilder::on(area)
        .margin_top(units(top))
        .margin_right(units(RIGHT))
        .margin_bottom(units(layout.height - top - plot_height - BELOW_PLOT))
        .x_label_area_size(units(BELOW_PLOT))
        .y_label_area_size(units(left))
        .build_cartesian_2d(layout.across.clone(), layout.up.clone())?;
    chart
        .configure_mesh()
        .bold_line_style(stroke(GRID, 0.75))
        .axis_style(stroke(INK, 0.75))
        .set_all_tick_mark_size(units(4.0))
        .label_style(lettering(TEXT, HPos::Left))
        .draw()?;

    // Categories run down the page, so that their names can be read.
    let is_sideways = matches!(figure.x.scale, Scale::Categories(_));
    let spot = &|x: f64, y: f64| chart.backend_coord(&if is_sideways { (y, x) } else { (x, y) });
    let plot = Plot { figure, layout, area, is_sideways, spot };
    plot.label_axes()?;
    plot.draw_rule()?;

    // Bands go under every line, and not just under their own.
    for is_underlay in [true, false] {
        (0..figure.series.len()).try_for_each(|index| plot.draw_series(index, is_underlay))?;
    }

    for ((x, y), lines) in &layout.legend {
        write(area, lines, (x + SWATCH, *y), &lettering(TEXT, HPos::Left))?;
    }
    Ok(())
}

/// A figure whose axes have been drawn.
struct Plot<'a, 'b> {
    figure: &'a Figure,
    layout: &'a Layout,
    area: &'a Area<'b>,
    is_sideways: bool,
    /// Where the figure's x and y fall on the page.
    spot: &'a dyn Fn(f64, f64) -> Spot,
}

impl Plot<'_, '_> {
    fn label_axes(&self) -> Drawing {
        let Self { figure, layout, area, is_sideways, .. } = *self;
        let Layout { full, left, top, plot_height, .. } = *layout;
        let centred = lettering(TEXT, HPos::Center);

        let middle = (left + full - RIGHT) / 2.0;
        let below = if is_sideways { &figure.y.label } else { &figure.x.label };
        let below = wrap(below, TEXT, 2.0 * (full - middle), 1);
        write(area, &below, (middle, top + plot_height + 32.0), &centred)?;

        if !is_sideways {
            let turned = centred.transform(FontTransform::Rotate270);
            let beside = wrap(&figure.y.label, TEXT, plot_height + 30.0, 1);
            write(area, &beside, (MARGIN + 6.0, top + plot_height / 2.0), &turned)?;
        }

        // Each category's name is centred on its row, however many lines it has.
        for (index, lines) in layout.rows.iter().enumerate() {
            let centre = top + (index as f64 + 0.5) * plot_height / layout.rows.len() as f64;
            let first = centre - (lines.len() as f64 - 1.0) * (LEADING - 2.0) / 2.0;
            write(area, lines, (left - 9.0, first), &lettering(TEXT, HPos::Right))?;
        }
        Ok(())
    }

    /// The line at a level of reference, and its key, which is the legend's last.
    fn draw_rule(&self) -> Drawing {
        let Some((level, _)) = self.figure.rule else { return Ok(()) };
        let line = [f64::MIN, f64::MAX].map(|x| (self.spot)(x, level));
        let key = [0.0, 22.0].map(|along| self.in_legend(self.layout.legend.len() - 1, along, 0.0));

        for ends in [line, key] {
            self.area.draw(&PathElement::new(ends, stroke(RULE, 1.25)))?;
        }
        Ok(())
    }

    /// One layer of a series, and of its key.
    fn draw_series(&self, index: usize, is_underlay: bool) -> Drawing {
        let all = &self.figure.series;
        let series = &all[index];
        let pen =
            Pen { area: self.area, mark: series.mark, colour: series.colour.unwrap_or(index) };

        let shift = self.shift_of(index);
        let spots = |point: &Point| {
            let spots = [point.y, point.low, point.high].map(|y| (self.spot)(point.x, y));
            spots.map(|(x, y)| (x, y + shift))
        };
        // A line breaks where a point has no place.
        let is_visible = self.figure.visibility();
        for run in series.points.split(|point| !is_visible(point)) {
            pen.draw(&run.iter().map(spots).collect::<Vec<_>>(), is_underlay)?;
        }

        let entry = all[..index].iter().filter(|had| had.is_in_legend).count();
        let key: &[_] = match series.mark {
            _ if !series.is_in_legend => &[],
            Mark::Region => &[(2.0, -5.0), (20.0, -5.0), (20.0, 5.0), (2.0, 5.0)],
            Mark::Points | Mark::Dots => &[(11.0, 0.0)],
            _ => &[(0.0, 0.0), (22.0, 0.0)],
        };
        let key: Vec<Spot> =
            key.iter().map(|&(along, down)| self.in_legend(entry, along, down)).collect();
        pen.key(&key, is_underlay)
    }

    /// How far down a series is moved, so that the points of one category do not cover each other.
    fn shift_of(&self, index: usize) -> i32 {
        let all = &self.figure.series;
        if !self.is_sideways || all.iter().any(|series| series.mark == Mark::Bars) {
            return 0;
        }
        units(7.0 * (index as f64 - (all.len() as f64 - 1.0) / 2.0))
    }

    /// A spot near the start of one of the legend's entries.
    fn in_legend(&self, entry: usize, along: f64, down: f64) -> Spot {
        let (x, y) = self.layout.legend[entry].0;
        (units(x + along), units(y + down))
    }
}
