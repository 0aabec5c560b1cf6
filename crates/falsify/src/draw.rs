//! Random candidates, and random changes to one.

use std::sync::LazyLock;

use rand::RngExt;
use stabilab_sampler::{Generator, Stream};
use stabilab_study::generator_kinds;

use crate::candidate::{
    Candidate, Data, Generated, MOST_TINY_M, Point, Route, Rows, rounded, squared_norm,
};
use crate::template::{Template, Varied};

const MOST_ROWS: usize = 6;
const MOST_DIMENSIONS: usize = 3;
const MOST_HYPOTHESES: usize = 6;
const MOST_SETS: usize = 8;
const MOST_COUNTED_M: f64 = 10_000.0;
/// The ranges of a generated population's size, and of m there.
const GENERATED_ROWS: (f64, f64) = (16.0, 4096.0);
const SAMPLED_M: (f64, f64) = (4.0, 2048.0);
/// The trials of a first look, and the least δ that so few can tell.
const FIRST_TRIALS: usize = 200;
const LEAST_SAMPLED_DELTA: f64 = 0.05;
/// The heaviest row outweighs the lightest by at most this.
const MOST_WEIGHT: f64 = 1000.0;
/// Numbers have this many digits from the start, so that any candidate can be read.
const DIGITS: usize = 3;

/// Each generator, with whether its labels are ±1.
static GENERATORS: LazyLock<Vec<(&str, Generator, bool)>> = LazyLock::new(|| {
    let with_labels = |(kind, mut generator): (_, Generator)| {
        generator.size = 64;
        Some((kind, generator, generator.population(0).ok()?.is_binary()))
    };
    generator_kinds().filter_map(with_labels).collect()
});

impl Route {
    /// The work that a candidate may take, in plain losses. A budget is log-uniform between these.
    pub(crate) fn budgets(self) -> (f64, f64) {
        match self {
            Self::Tiny => (500.0, 2e6),
            Self::Counts => (2e6, 5e7),
            Self::Sampled => (1e6, 1e7),
        }
    }
}

pub(crate) struct Draw<'a> {
    pub(crate) template: &'a Template<'a>,
    pub(crate) stream: &'a mut Stream,
    pub(crate) route: Route,
}

impl Draw<'_> {
    fn chance(&mut self, probability: f64) -> bool {
        self.stream.random_bool(probability)
    }

    fn index(&mut self, count: usize) -> usize {
        self.stream.random_range(0..count)
    }

    fn log_uniform(&mut self, (low, high): (f64, f64)) -> f64 {
        low * (high / low).powf(self.stream.random())
    }

    /// A step of either sign, as often fine as coarse.
    fn step(&mut self) -> f64 {
        self.log_uniform((0.02, 2.0)) * if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// A number in [-1, 1]. Extremes and ties break more claims than typical values do.
    fn coordinate(&mut self) -> f64 {
        if self.chance(0.4) {
            [-1.0, 1.0, -1.0, 1.0, 0.0][self.index(5)]
        } else {
            rounded(self.stream.random_range(-1.0..=1.0), DIGITS)
        }
    }

    fn prediction(&mut self) -> f64 {
        if self.chance(0.7) { [-1.0, 1.0][self.index(2)] } else { self.coordinate() }
    }

    fn set(&mut self, hypotheses: usize) -> u8 {
        if self.chance(0.5) {
            1 << self.index(hypotheses)
        } else {
            self.stream.random_range(1..1 << hypotheses)
        }
    }

    fn point(&mut self, [dimension, hypotheses, sets]: [usize; 3], spread: f64) -> Point {
        let x = in_the_unit_ball((0..dimension).map(|_| self.coordinate()).collect());
        let y = if self.template.binary { [-1.0, 1.0][self.index(2)] } else { self.coordinate() };
        let predictions = (0..hypotheses).map(|_| self.prediction()).collect();
        let parts = (0..sets).map(|_| self.coordinate().abs()).collect();
        Point { x, y, weight: rounded(self.log_uniform((1.0, spread)), DIGITS), predictions, parts }
    }

    fn rows(&mut self) -> Rows {
        let most = if self.route == Route::Counts { 3 } else { MOST_ROWS };
        let count = (self.log_uniform((2.0, most as f64 + 1.0)) as usize).min(most);
        let dimension = 1 + self.index(MOST_DIMENSIONS);
        let spread = self.log_uniform((1.0, MOST_WEIGHT));
        let hypotheses =
            if self.template.lists_hypotheses() { 1 + self.index(MOST_HYPOTHESES) } else { 0 };
        let sets = if self.template.lists_sets() { 2 + self.index(MOST_SETS - 1) } else { 0 };
        Rows {
            points: (0..count).map(|_| self.point([dimension, hypotheses, sets], spread)).collect(),
            sets: (0..sets).map(|_| self.set(hypotheses)).collect(),
        }
    }

    fn generated(&mut self) -> Generated {
        let alike: Vec<_> =
            GENERATORS.iter().filter(|(.., binary)| *binary == self.template.binary).collect();
        let &(kind, generator, _) = alike[self.index(alike.len())];
        Generated {
            kind,
            size: rounded(self.log_uniform(GENERATED_ROWS), 2) as usize,
            dimension: 1 + self.index(2 * MOST_DIMENSIONS),
            noise: rounded(generator.noise * self.log_uniform((0.1, 3.0)), 2),
            seed: self.stream.random(),
            trials: FIRST_TRIALS,
        }
    }

    /// A size within a random budget; `None` if the route has none.
    fn m(&mut self, data: &Data) -> Option<usize> {
        let budget = self.log_uniform(self.route.budgets());
        let template = self.template;
        let ladder = |(low, high): (f64, f64)| {
            (0..=40).map(move |step| {
                rounded(low * (high / low).powf(f64::from(step) / 40.0), 2) as usize
            })
        };
        let is_affordable = |&m: &usize| template.cost(data, m) <= budget;

        let sizes: Vec<usize> = match self.route {
            Route::Sampled => ladder(SAMPLED_M).filter(is_affordable).collect(),
            Route::Counts => {
                ladder((MOST_TINY_M as f64 + 6.0, MOST_COUNTED_M)).filter(is_affordable).collect()
            }
            // The cost falls where multisets take over, so the sizes need not be a range.
            Route::Tiny => (1..=MOST_TINY_M).filter(|m| *m == 1 || is_affordable(m)).collect(),
        };

        // What only counts can reach lies at the far end.
        let draws = if self.route == Route::Counts { 3 } else { 1 };
        (0..draws).filter(|_| !sizes.is_empty()).map(|_| sizes[self.index(sizes.len())]).max()
    }

    fn setting(&mut self, setting: &Varied) -> Option<f64> {
        if self.chance(0.25) {
            return None;
        } else if setting.takes_zero && self.chance(0.1) {
            return Some(0.0);
        }
        let (low, high) = setting.range;
        let value = match setting.key.as_str() {
            // Bounds depend on δ through ln(1/δ).
            "delta" => (-self.log_uniform((-high.ln(), -low.ln()))).exp(),
            _ => self.log_uniform(setting.range),
        };
        Some(self.within(setting, value))
    }

    fn within(&self, setting: &Varied, value: f64) -> f64 {
        let is_sampled_delta = self.route == Route::Sampled && setting.key == "delta";
        let value = value.clamp(
            if is_sampled_delta { LEAST_SAMPLED_DELTA } else { setting.range.0 },
            setting.range.1,
        );
        if setting.is_count { value.round() } else { rounded(value, DIGITS) }
    }

    /// `None` if the route has no size for what was drawn.
    pub(crate) fn fresh(&mut self, template: usize) -> Option<Candidate> {
        let data = match self.route {
            Route::Sampled if self.template.lists_hypotheses() => return None,
            Route::Sampled => Data::Generated(self.generated()),
            Route::Tiny | Route::Counts => Data::Rows(self.rows()),
        };
        let settings = self.template.varied.iter().map(|setting| self.setting(setting)).collect();
        Some(Candidate { template, m: self.m(&data)?, data, settings })
    }

    /// A candidate on two rows at this m: that of `parent` with its heaviest rows, or a fresh one.
    pub(crate) fn pair(
        &mut self,
        template: usize,
        parent: Option<Candidate>,
        m: usize,
    ) -> Option<Candidate> {
        let is_coin = parent.is_none() && self.chance(0.5);
        let mut candidate = parent.unwrap_or_else(|| Candidate {
            template,
            m,
            data: Data::Rows(self.rows()),
            settings: self.template.varied.iter().map(|setting| self.setting(setting)).collect(),
        });

        let Data::Rows(Rows { points, .. }) = &mut candidate.data else { return None };
        points.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        points.truncate(2);
        if is_coin {
            // Nothing varies more than a fair coin, and nothing is harder to learn than one that is nearly so.
            let bias = if self.chance(0.5) { self.log_uniform((0.01, 0.3)) } else { 0.0 };
            let sides = [(1.0, rounded(1.0 + bias, DIGITS)), (-1.0, 1.0)];
            for (point, (y, weight)) in points.iter_mut().zip(sides) {
                point.y = y;
                point.weight = weight;
            }
        }
        Some(Candidate { m, ..candidate })
    }

    /// A tiny candidate's family and settings, at a size of this route.
    pub(crate) fn enlarged(&mut self, tiny: &Candidate) -> Option<Candidate> {
        let mut rows = tiny.rows()?.clone();
        let data = if self.route == Route::Sampled {
            self.fresh(tiny.template)?.data
        } else {
            rows.points.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            rows.points.truncate(2 + self.index(2));
            Data::Rows(rows)
        };

        let within = |(setting, value): (_, &Option<f64>)| {
            value.map(|value| if value == 0.0 { value } else { self.within(setting, value) })
        };
        let settings = self.template.varied.iter().zip(&tiny.settings).map(within).collect();
        Some(Candidate { m: self.m(&data)?, data, settings, ..*tiny })
    }

    pub(crate) fn near(&mut self, parent: &Candidate) -> Candidate {
        parent.changed(|child| (0..=self.index(3)).for_each(|_| self.change(child)))
    }

    fn change(&mut self, child: &mut Candidate) {
        let varied = &self.template.varied;
        match (self.index(12), &mut child.data) {
            (0..4, _) if !varied.is_empty() => {
                let index = self.index(varied.len());
                let setting = &varied[index];
                let value = &mut child.settings[index];
                let nudged = value.unwrap_or(setting.own) * self.step().exp();
                *value = if self.chance(0.25) {
                    self.setting(setting)
                } else {
                    Some(self.within(setting, nudged))
                };
            }
            (4, _) if self.route == Route::Tiny && self.chance(0.5) => {
                child.m = (child.m + 2 * self.index(2)).saturating_sub(1).clamp(1, MOST_TINY_M);
            }
            (4, data) => child.m = self.m(data).unwrap_or(child.m),
            (5 | 6, data) if self.route != Route::Tiny => child.m = self.m(data).unwrap_or(child.m),
            (_, Data::Generated(generated)) => *generated = self.generated(),
            (_, Data::Rows(rows)) if rows.hypotheses() > 0 && self.chance(0.5) => {
                self.change_family(rows)
            }
            (_, Data::Rows(rows)) => self.change_rows(rows),
        }
    }

    fn nudged(&mut self, value: f64) -> f64 {
        rounded((value + self.step() / 2.0).clamp(-1.0, 1.0), DIGITS)
    }

    fn change_rows(&mut self, rows: &mut Rows) {
        let shape = [rows.dimension(), rows.hypotheses(), rows.sets.len()];
        let count = rows.points.len();
        let row = self.index(count);
        let points = &mut rows.points;

        match self.index(7) {
            0 if count > 2 && self.chance(0.5) => _ = points.remove(row),
            0 if count < MOST_ROWS => points.push(self.point(shape, MOST_WEIGHT)),
            1 => points[row] = self.point(shape, MOST_WEIGHT),
            2 if self.template.binary => points[row].y *= -1.0,
            2 => points[row].y = self.nudged(points[row].y),
            // Listed hypotheses do not look at the features.
            3 | 4 if !self.template.lists_hypotheses() => {
                let column = self.index(shape[0]);
                let mut x = points[row].x.clone();
                x[column] = self.nudged(x[column]);
                points[row].x = in_the_unit_ball(x);
            }
            _ => {
                let weight = &mut points[row].weight;
                *weight = rounded((*weight * self.step().exp()).clamp(1.0, MOST_WEIGHT), DIGITS);
            }
        }
    }

    fn change_family(&mut self, rows: &mut Rows) {
        let hypotheses = rows.hypotheses();
        let sets = rows.sets.len();
        let row = self.index(rows.points.len());
        let member = self.index(hypotheses);

        match self.index(if sets > 0 { 6 } else { 3 }) {
            0 if hypotheses < MOST_HYPOTHESES => {
                rows.points.iter_mut().for_each(|point| point.predictions.push(self.prediction()))
            }
            0..3 => rows.points[row].predictions[member] = self.prediction(),
            3 if sets < MOST_SETS => {
                rows.sets.push(self.set(hypotheses));
                rows.points.iter_mut().for_each(|point| point.parts.push(self.coordinate().abs()));
            }
            3 | 4 => rows.sets[self.index(sets)] = self.set(hypotheses),
            _ => {
                let part = &mut rows.points[row].parts[self.index(sets)];
                *part = self.nudged(*part).abs();
            }
        }
    }
}

fn in_the_unit_ball(x: Vec<f64>) -> Vec<f64> {
    match squared_norm(&x).sqrt() {
        // Rounded towards 0, so that it stays inside.
        norm if norm > 1.0 => x.iter().map(|v| (v / norm * 1e3).trunc() / 1e3 + 0.0).collect(),
        _ => x,
    }
}
