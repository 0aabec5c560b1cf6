//! The paper's two sketches, drawn from the sets of a study's first trial.

use std::sync::Arc;

use itertools::Itertools;
use stabilab_hypothesis_set::families::{LinearSpan, LinearStudents, Singleton};
use stabilab_hypothesis_set::{Body, Family, Loss, Sets, Solver};
use stabilab_learner::{FitError, Kernel, KernelRidge};
use stabilab_report::{Axis, Figure, Mark, Point, Series, brief};
use stabilab_sampler::{Batch, Generator, GeneratorKind, Population, Purpose, Row, stream};
use stabilab_study::Error;

use crate::experiment::{Outcome, Outcomes, Story, needed};

type Plane = [f64; 2];

/// A study's only cell, with the sample of its first trial.
struct Scene {
    population: Population,
    family: Box<dyn Family>,
    loss: Loss,
    sample: Vec<Row>,
}

impl Scene {
    fn of(
        outcome: &Outcome,
        kind: GeneratorKind,
        family: impl Family + 'static,
    ) -> Result<Self, Error> {
        let plan = &outcome.last().plan;
        let data = &outcome.findings.data[0];
        let seed = plan.seed();
        let noise = plan.number("data.noise");
        let mut generator = Generator::new(kind);
        generator.size = data.rows;
        generator.dimension = data.dimension;
        generator.noise = noise.unwrap_or(generator.noise);
        let population =
            generator.population(seed).ok().filter(|drawn| drawn.content_hash() == data.hash);
        let population = needed(population, "population that can be drawn again")?;
        let mut sample = Vec::new();
        population.draw_sample(plan.m, &mut stream(seed, Purpose::Sample, plan.m, 0), &mut sample);
        let loss = if data.binary { Loss::Absolute } else { Loss::Squared };
        Ok(Self { population, family: Box::new(family), loss, sample })
    }

    /// Asks a question about a family's set on a sample, over all the rows.
    fn ask<T: Default>(
        &self,
        family: &dyn Family,
        sample: &[Row],
        question: impl Fn(Body<'_>, &mut T) -> Result<f64, FitError>,
    ) -> Result<T, Error> {
        let sets = Sets::new(&self.population, Batch::single(sample), self.population.points());
        let mut answer = T::default();
        family.visit_sets(&sets, &mut Default::default(), &mut |_, body| {
            question(body, &mut answer).map(drop)
        })?;
        Ok(answer)
    }

    /// The predictions of the set's empirical minimiser.
    fn minimiser(&self, family: &dyn Family, sample: &[Row]) -> Result<Vec<f64>, Error> {
        let mut weights = vec![0.0; self.population.size()];
        sample.iter().for_each(|row| weights[row.index()] += 1.0 / sample.len() as f64);
        self.ask(family, sample, |body, predictions| {
            Solver::default().minimiser(
                body,
                self.population.points(),
                self.loss,
                &weights,
                predictions,
            )
        })
    }

    /// The least and the greatest prediction of H_S at a row.
    fn interval(&self, sample: &[Row], row: Row) -> Result<Plane, Error> {
        let extreme = |sign: f64| {
            let mut direction = vec![0.0; self.population.size()];
            direction[row.index()] = sign;
            self.ask(&*self.family, sample, |body, end: &mut f64| {
                *end =
                    sign * Solver::default().support(body, self.population.points(), &direction)?;
                Ok(*end)
            })
        };
        Ok([extreme(-1.0)?, extreme(1.0)?])
    }
}

fn series(
    label: &str,
    mark: Mark,
    colour: usize,
    points: impl IntoIterator<Item = Plane>,
) -> Series {
    Series::new(label, mark, points.into_iter().map(|[x, y]| Point::new(x, y))).coloured(colour)
}

fn cross(a: Plane, b: Plane) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

/// The corners of the hull of some points and their mirror images, anticlockwise.
fn mirrored_hull(points: impl Iterator<Item = Plane>) -> Vec<Plane> {
    let mut all = points.flat_map(|point| [point, point.map(|x| -x)]).collect_vec();
    all.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let mut lower: Vec<Plane> = Vec::new();

    for c in all {
        while let [.., a, b] = lower[..]
            && cross([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]) <= 0.0
        {
            lower.pop();
        }
        lower.push(c);
    }

    lower.pop();
    lower.iter().copied().chain(lower.iter().map(|corner| corner.map(|x| -x))).collect()
}

fn area(corners: &[Plane]) -> f64 {
    corners.iter().circular_tuple_windows().map(|(&a, &b)| cross(a, b) / 2.0).sum()
}

/// Figure 1.
pub(crate) fn two_stage(outcomes: &Outcomes) -> Result<Story, Error> {
    let cell = outcomes.of("two-stage")?.last();
    let radius = needed(cell.plan.settings.get("radius"), "radius")?;
    let scene = Scene::of(
        outcomes.of("two-stage")?,
        GeneratorKind::GaussianClasses,
        LinearSpan::new(radius),
    )?;
    let x = |row: Row| [0, 1].map(|axis| scene.population.x(row)[axis]);
    let scaled = |row: Row| x(row).map(|x| radius * x);

    // In the plane, any point of a symmetric hull is in the hull of two corners and their images.
    let union = mirrored_hull(scene.population.rows().map(scaled));
    let set = mirrored_hull(scene.sample.iter().copied().map(scaled));

    // Predictions at two rows give the weights.
    let h = scene.minimiser(&*scene.family, &scene.sample)?;
    let [a, b] = [0, 1].map(Row::new);
    let chosen = [h[0] * x(b)[1] - h[1] * x(a)[1], h[1] * x(a)[0] - h[0] * x(b)[0]]
        .map(|w| w / cross(x(a), x(b)));

    let findings = vec![format!(
        "On one sample of {} points, the first stage builds a set of linear predictors that covers {:.0} % of the area that the sets of all samples cover together. The second stage picks the weights ({}, {}) from it.",
        cell.plan.m,
        100.0 * area(&set) / area(&union),
        brief(chosen[0]),
        brief(chosen[1])
    )];

    let figure = Figure::new(
        "two-stage",
        "Two stages: a set from the sample, then a hypothesis from the set",
        Axis::linear("weight w₁"),
        Axis::linear("weight w₂"),
    )
    .with(series("H, the union of all Hₛ", Mark::Region, 7, union))
    .with(series("Hₛ for one sample S", Mark::Region, 0, set))
    .with(series("the sample's points", Mark::Dots, 6, scene.sample.iter().copied().map(scaled)))
    .with(series("hₛ, the empirical minimiser", Mark::Points, 1, [chosen]))
    .with_equal_scales()
    .with_caption(
        "Figure 1 of the paper, computed for the linear span of the first trial's sample. The \
             set is the hull of the sample's points and their mirror images.",
    );
    Ok(Story { findings, figures: vec![figure], ..Story::default() })
}

/// Figure 2.
pub(crate) fn distillation(outcomes: &Outcomes) -> Result<Story, Error> {
    let cell = outcomes.of("distillation-sets")?.last();
    let [gamma, lambda, bandwidth] =
        ["gamma", "lambda", "bandwidth"].map(|name| needed(cell.plan.settings.get(name), name));
    let gamma = gamma?;
    let learner =
        Arc::new(KernelRidge { lambda: lambda?, kernel: Kernel::Rbf { bandwidth: bandwidth? } });
    let scene = Scene::of(
        outcomes.of("distillation-sets")?,
        GeneratorKind::Sine,
        LinearStudents::new(learner.clone(), 0, gamma),
    )?;
    let teacher = Singleton { learner, seed: 0 };
    let population = &scene.population;
    let x = |row: Row| population.x(row)[0];
    // A student is a slope, and each row allows an interval of them. Two rows set the ends.
    let limits = |taught: &[f64]| {
        [-1.0, 1.0].map(|side| {
            let each = population
                .rows()
                .map(|row| (taught[row.index()] / x(row) + side * gamma / x(row).abs(), row));
            each.min_by(|a, b| (side * a.0).total_cmp(&(side * b.0))).unwrap_or((0.0, Row::new(0)))
        })
    };
    let first = scene.minimiser(&teacher, &scene.sample)?;
    let [(least, below), (most, above)] = limits(&first);
    let swapped = |(position, row): (usize, Row)| {
        let mut sample = scene.sample.clone();
        sample[position] = row;
        let taught = scene.minimiser(&teacher, &sample)?;
        let [(low, _), (high, _)] = limits(&taught);
        Ok::<_, Error>((((low - least) + (high - most)).abs(), taught, sample))
    };
    let neighbours: Vec<_> =
        (0..cell.plan.m).cartesian_product(population.rows()).map(swapped).try_collect()?;
    let (_, second, neighbour) =
        needed(neighbours.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)), "swap")?;

    // The solver's own sets are drawn, as slopes.
    let slopes = |sample: &[Row]| {
        let [a, b] = scene.interval(sample, above)?.map(|u| u / x(above));
        Ok::<_, Error>([a.min(b), a.max(b)])
    };
    let set = slopes(&scene.sample)?;
    let other = slopes(&neighbour)?;
    let shared = (set[1].min(other[1]) - set[0].max(other[0])).max(0.0);
    let findings = vec![format!(
        "The teacher fits a curve, so it is not one of its students, which are straight lines. On one sample of {} points, \
         their slopes run from {} to {}. After the swap that moves them most they run from {} to {}, so {:.0} % of the set remains.",
        cell.plan.m,
        brief(set[0]),
        brief(set[1]),
        brief(other[0]),
        brief(other[1]),
        100.0 * shared / (set[1] - set[0]),
    )];
    let axes = [above, below];
    let seen = |predictions: &[f64]| axes.map(|row| predictions[row.index()]);
    let on_class = |slope: f64| axes.map(|row| slope * x(row));
    let ball = |[u, v]: Plane| {
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(a, b)| [u + a * gamma, v + b * gamma])
    };
    let strip = |[low, high]: Plane, side: f64| {
        let out = |[u, v]: Plane| [u - 0.04 * side * x(below), v + 0.04 * side * x(above)];
        [on_class(low), on_class(high), out(on_class(high)), out(on_class(low))]
    };
    let label = |row: Row| Axis::linear(format!("prediction at x = {}", brief(x(row))));
    let class = [set[0].min(other[0]) - gamma, set[1].max(other[1]) + gamma].map(on_class);
    let figure = Figure::new("distillation-sets", "Distillation: each teacher's γ-ball, cut by the student class", label(above), label(below))
        .with(series("γ-ball about fₛ", Mark::Region, 5, ball(seen(&first))))
        .with(series("γ-ball about fₛ′", Mark::Region, 4, ball(seen(&second))))
        .with(series("Hₛ", Mark::Region, 9, strip(set, 1.0)))
        .with(series("Hₛ′", Mark::Region, 8, strip(other, -1.0)))
        .with(series("teacher fₛ", Mark::Points, 0, [seen(&first)]))
        .with(series("teacher fₛ′", Mark::Points, 1, [seen(&second)]))
        .with(series("the student class", Mark::Guide, 6, class))
        .with_equal_scales()
        .with_caption(
            "Figure 2 of the paper, computed for the first trial's sample S and the swap S′ that moves its set most. \
             A function is drawn at its predictions for the two inputs that limit Hₛ, so a ball is a square and the \
             students are a line. The two sets lie on that line, and are drawn as strips on either side of it. The \
             paper's proof also needs fₛ′ − fₛ to be a student, which is not so for this teacher.",
        );
    Ok(Story { findings, figures: vec![figure], ..Story::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hull_of_a_square_drops_its_inner_points() {
        let hull = mirrored_hull([[1.0, 1.0], [0.5, 0.2], [1.0, -1.0], [1.0, 0.0]].into_iter());
        assert_eq!(hull, [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]);
        assert_eq!(area(&hull), 4.0);
    }
}
