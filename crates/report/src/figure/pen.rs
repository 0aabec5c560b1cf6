//! The marks of a series, and their colours.

use std::error::Error;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::Mark;

/// Plotters rounds to whole units, so a pixel has several.
pub(super) const UNITS: f64 = 8.0;
/// Okabe and Ito's colours, which stay apart under every common colour blindness, and two of Tol's.
const PALETTE: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(34, 34, 34),
    RGBColor(153, 153, 153),
    RGBColor(136, 34, 85),
    RGBColor(51, 34, 136),
];

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawing = Result<(), Box<dyn Error>>;
pub(super) type Spot = (i32, i32);

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

pub(super) fn stroke(colour: impl Color, pixels: f64) -> ShapeStyle {
    colour.stroke_width(units(pixels) as u32)
}

/// Draws one series.
#[derive(Clone, Copy)]
pub(super) struct Pen<'a, 'b> {
    pub(super) area: &'a Area<'b>,
    pub(super) mark: Mark,
    pub(super) colour: usize,
}

impl Pen<'_, '_> {
    /// Each point is its value, its low end and its high end.
    pub(super) fn draw(self, points: &[[Spot; 3]], is_underlay: bool) -> Drawing {
        let area = self.area;
        let colour = PALETTE[self.colour % PALETTE.len()];
        let along = |end: usize| points.iter().map(move |point| point[end]);

        // A line needs two points.
        let is_line = matches!(self.mark, Mark::Line | Mark::Curve | Mark::Bound);
        let mark = if is_line && points.len() == 1 { Mark::Points } else { self.mark };
        let open = || points.iter().filter(|[_, low, high]| low != high);

        match (mark, is_underlay) {
            _ if points.is_empty() => {}
            (Mark::Line | Mark::Curve | Mark::Bound, true) if open().next().is_some() => {
                let outline: Vec<Spot> = along(1).chain(along(2).rev()).collect();
                area.draw(&Polygon::new(outline, colour.mix(0.14)))?;
            }
            (Mark::Region, true) => {
                area.draw(&Polygon::new(Vec::from_iter(along(0)), colour.mix(0.25)))?
            }
            (Mark::Bars | Mark::Points, true) => {
                let style = if mark == Mark::Bars {
                    stroke(colour.mix(0.6), 12.0)
                } else {
                    stroke(colour, 1.5)
                };
                open().try_for_each(|&[_, low, high]| {
                    area.draw(&PathElement::new([low, high], style))
                })?;
            }
            (_, true) | (Mark::Bars, false) => {}
            (Mark::Region, false) => {
                let outline: Vec<Spot> = along(0).chain(along(0).take(1)).collect();
                area.draw(&PathElement::new(outline, stroke(colour, 1.0)))?;
            }
            (Mark::Bound, false) => {
                // Dashes of different lengths keep two equal bounds both in sight.
                let dash = units([8.0, 13.0, 5.0][self.colour % 3]);
                let dashes =
                    DashedPathElement::new(along(0), dash, units(3.5), stroke(colour, 1.75));
                area.draw(&dashes)?;
            }
            (Mark::Beyond, false) => {
                area.draw(&DashedPathElement::new(
                    along(0),
                    units(1.5),
                    units(4.0),
                    stroke(colour, 1.5),
                ))?;
            }
            (Mark::Guide, false) => {
                area.draw(&PathElement::new(Vec::from_iter(along(0)), stroke(colour, 0.9)))?;
            }
            (Mark::Line | Mark::Curve, false) => {
                area.draw(&PathElement::new(Vec::from_iter(along(0)), stroke(colour, 1.75)))?;
            }
            (Mark::Dots, false) => {
                along(0)
                    .try_for_each(|at| area.draw(&Circle::new(at, units(1.5), colour.filled())))?;
            }
            (Mark::Points, false) => {}
        }

        if !is_underlay && matches!(mark, Mark::Line | Mark::Points) {
            along(0).try_for_each(|at| self.marker(at))?;
        }
        Ok(())
    }

    /// The series' sample in the legend.
    pub(super) fn key(self, spots: &[Spot], is_underlay: bool) -> Drawing {
        match (self.mark, spots) {
            (Mark::Bars, &[left, right]) => self.draw(&[[left, left, right]], is_underlay),
            (Mark::Line, &[left, right]) => {
                Self { mark: Mark::Curve, ..self }.key(spots, is_underlay)?;
                self.draw(&[[((left.0 + right.0) / 2, left.1); 3]], is_underlay)
            }
            _ => self.draw(&spots.iter().map(|&spot| [spot; 3]).collect::<Vec<_>>(), is_underlay),
        }
    }

    /// Shapes repeat what colours say, for print in grey.
    fn marker(self, (x, y): Spot) -> Drawing {
        let fill = PALETTE[self.colour % PALETTE.len()].filled();
        let corners: &[(f64, f64)] = match self.colour % 5 {
            0 => return Ok(self.area.draw(&Circle::new((x, y), units(3.4), fill))?),
            1 => &[(-3.0, -3.0), (3.0, -3.0), (3.0, 3.0), (-3.0, 3.0)],
            2 => &[(0.0, -4.5), (4.0, 3.0), (-4.0, 3.0)],
            3 => &[(0.0, -4.3), (4.3, 0.0), (0.0, 4.3), (-4.3, 0.0)],
            _ => &[(0.0, 4.5), (4.0, -3.0), (-4.0, -3.0)],
        };
        let corners: Vec<Spot> =
            corners.iter().map(|&(dx, dy)| (x + units(dx), y + units(dy))).collect();
        Ok(self.area.draw(&Polygon::new(corners, fill))?)
    }
}
