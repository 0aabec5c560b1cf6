//! The curves of a figure that a user asks for.

use itertools::Itertools;
use stabilab_estimator::names;
use stabilab_study::{FigureSpec, Plotted};

use crate::{CellFindings, Findings, Ranged, Slope};

/// A figure, as numbers.
pub struct Plot<'a> {
    /// What was asked for.
    pub spec: &'a FigureSpec,
    /// The names of x = 0, 1, …, if x is a swept key whose values are no numbers.
    pub categories: Option<Vec<String>>,
    /// For each combination of the settings that x does not run along, one for each formula.
    pub curves: Vec<Curve<'a>>,
}

/// One formula, over cells that differ in one setting alone.
pub struct Curve<'a> {
    /// The formula.
    pub y: &'a Plotted,
    /// The other settings that the study varies, with their values here.
    pub fixed: Vec<(&'a str, String)>,
    /// In rising order of x.
    pub points: Vec<(f64, Ranged)>,
    /// How many of its cells have no x or no y.
    pub missing: usize,
    /// On two logarithmic axes, its fitted exponent.
    pub slope: Option<Slope>,
}

impl Findings {
    /// The figures that its user has asked for.
    pub fn plots(&self) -> Vec<Plot<'_>> {
        self.study.figures().map(|spec| self.plot(spec)).collect()
    }

    fn plot<'a>(&'a self, spec: &'a FigureSpec) -> Plot<'a> {
        let (xs, categories) = self.abscissas(spec);
        let along = self.along(spec, &xs);
        let mut others = self.varied_keys().filter(|key| Some(*key) != along).collect_vec();
        others.sort_by_key(|&key| Some(key) != spec.series.as_deref());

        let mut curves = Vec::new();
        for (values, members) in self.groups(&others) {
            for y in &spec.y {
                let point = |&index: &usize| {
                    Some((xs[index]?, self.cells[index].value_of(&self.study, &y.formula)?))
                };
                let points = members.iter().map(point).collect_vec();
                let fitted = points.iter().map(|point| {
                    point.map(|(x, value)| (x, value.ranged.value, value.standard_error()))
                });
                let has_slope = spec.is_log == [true; 2] && categories.is_none();

                curves.push(Curve {
                    y,
                    fixed: others.iter().copied().zip(values.clone()).collect(),
                    slope: has_slope.then(|| Slope::of(&fitted.collect_vec())),
                    missing: points.iter().filter(|point| point.is_none()).count(),
                    points: (points.iter().flatten().map(|(x, value)| (*x, value.ranged)))
                        .sorted_by(|a, b| a.0.total_cmp(&b.0))
                        .collect(),
                });
            }
        }
        Plot { spec, categories, curves }
    }

    /// The x of each cell, and the names of the categories if x counts those.
    fn abscissas(&self, spec: &FigureSpec) -> (Vec<Option<f64>>, Option<Vec<String>>) {
        let number = |cell: &CellFindings| match &spec.x_formula {
            Some(formula) => Some(cell.value_of(&self.study, formula)?.ranged.value),
            None if spec.x == names::M => Some(cell.plan.m as f64),
            None => self.study.swept_number(&cell.plan, &spec.x).filter(|x| x.is_finite()),
        };
        let numbers = self.cells.iter().map(number).collect_vec();
        if spec.x_formula.is_some() || numbers.iter().all(Option::is_some) {
            return (numbers, None);
        }

        let written = || self.cells.iter().map(|cell| self.written(cell, &spec.x));
        let categories = written().unique().collect_vec();
        let place = |value| categories.iter().position(|known| *known == value);
        (written().map(|value| Some(place(value)? as f64)).collect(), Some(categories))
    }

    /// The setting that a curve runs along. For a formula, it is that which gives a curve the most
    /// different x.
    fn along<'a>(&'a self, spec: &'a FigureSpec, xs: &[Option<f64>]) -> Option<&'a str> {
        if spec.x_formula.is_none() {
            return Some(&spec.x);
        }

        let most_values = |&key: &&str| {
            let others = self.varied_keys().filter(|other| *other != key).collect_vec();
            let count = |(_, members): (_, Vec<usize>)| {
                members.iter().filter_map(|&index| xs[index].map(f64::to_bits)).unique().count()
            };
            self.groups(&others).into_iter().map(count).max()
        };
        self.varied_keys()
            .filter(|&key| Some(key) != spec.series.as_deref())
            .max_by_key(most_values)
    }

    /// m and the swept keys, where they have several values.
    fn varied_keys(&self) -> impl Iterator<Item = &str> {
        let keys = [names::M].into_iter().chain(self.swept_keys.iter().map(String::as_str));
        keys.filter(|key| !self.cells.iter().map(|cell| self.written(cell, key)).all_equal())
    }

    /// The value of m or of a swept key, as the study has it.
    fn written(&self, cell: &CellFindings, key: &str) -> String {
        let place = self.swept_keys.iter().position(|known| known == key);
        place.map_or_else(|| cell.plan.m.to_string(), |place| cell.plan.swept[place].clone())
    }

    /// Each combination of values of these keys with the places of its cells, in the study's order.
    fn groups(&self, keys: &[&str]) -> Vec<(Vec<String>, Vec<usize>)> {
        let values = |&index: &usize| {
            keys.iter().map(|key| self.written(&self.cells[index], key)).collect_vec()
        };
        let groups = (0..self.cells.len()).into_group_map_by(values);
        groups.into_iter().sorted_by_key(|(_, members)| members[0]).collect()
    }
}
