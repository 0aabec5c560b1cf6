//! The figures of an assessment.

use itertools::Itertools;
use stabilab_assess::{Assessment, Bin, Model, RowStability, Score, Stability};

use super::numbers::is_open;
use super::rows::{predicted, refitted};
use crate::{Axis, Figure, Mark, Point, Series};

/// A plot of rows shows at most so many.
const MOST_DRAWN_ROWS: usize = 400;

const OPEN_END: &str = " One that reaches the edge has an open end.";

/// The name of each figure that an assessment of so many models may have.
pub(super) fn possible_names(models: usize) -> Vec<String> {
    let of_models =
        ["instability", "mape", "flips", "calibration"].into_iter().cartesian_product(1..=models);
    let of_models = of_models.map(|(name, number)| format!("{name}-{number}"));
    ["scores", "learning-curves"].map(str::to_owned).into_iter().chain(of_models).collect()
}

/// The figures of each of the five answers.
pub(super) fn figures(assessment: &Assessment) -> [Vec<Figure>; 5] {
    let refitted = refitted(assessment);
    let of_rows = refitted.iter().enumerate().flat_map(|(index, (model, of))| {
        let plots = rows(assessment, index, model, of);
        plots.into_iter().chain(calibration(assessment, index, model))
    });

    [
        vec![scores(assessment)],
        Vec::new(),
        of_rows.collect(),
        Vec::new(),
        assessment
            .task
            .timeline
            .is_none()
            .then(|| learning_curves(assessment))
            .into_iter()
            .collect(),
    ]
}

fn scores(assessment: &Assessment) -> Figure {
    let metric = assessment.metric();
    let models = &assessment.models;
    let placed = || (0..).map(f64::from).zip(models);
    let scores = || placed().filter_map(|(x, model)| Some((x, model.final_score(metric)?)));
    let fitted = scores().filter_map(|(x, score)| Some(Point::new(x, score.train?)));

    let bounds = placed().filter_map(|(x, model)| {
        let mut all = model.certificates.iter();
        let of = all.find(|of| of.certified.metric(&assessment.task) == Some(metric))?;
        Some(Point::new(x, of.bound))
    });

    let caption = format!(
        "{} is better. Bars are approximate 95 % intervals.{}{}",
        if metric.is_gain() { "Higher" } else { "Lower" },
        open_end(scores().map(|(_, score)| score)),
        bounds
            .clone()
            .next()
            .map_or("", |_| " A certified bound is for one fit on half of the rows.")
    );

    let names = Axis::categories(models.iter().map(|model| &model.name));
    Figure::new(
        "scores",
        format!("The {} of each model", metric.title()),
        names,
        Axis::linear(metric.title()),
    )
    .with(Series::new(
        "unseen rows",
        Mark::Points,
        scores().map(|(x, score)| Point::ranged(x, score.estimate)),
    ))
    .with(Series::new("fitted rows", Mark::Points, fitted))
    .with(Series::new("certified bound", Mark::Points, bounds))
    .with_caption(caption)
}

fn open_end<'a>(mut scores: impl Iterator<Item = &'a Score>) -> &'static str {
    if scores.any(|of| is_open(of.estimate)) { OPEN_END } else { "" }
}

fn learning_curves(assessment: &Assessment) -> Figure {
    let metric = assessment.metric();
    let curve = |model: &Model| {
        let points =
            model.curve(metric).map(|score| Point::ranged(score.n_train as f64, score.estimate));
        Series::new(&model.name, Mark::Line, points)
    };
    let axes =
        (Axis::linear("rows fitted"), Axis::linear(format!("{} on unseen rows", metric.title())));

    Figure::new("learning-curves", "Learning curves", axes.0, axes.1)
        .with_all(assessment.models.iter().map(curve))
        .with_caption(format!(
            "From a tenth to nine tenths of the table, with approximate 95 % bands.{}",
            open_end(assessment.models.iter().flat_map(|model| model.curve(metric)))
        ))
}

/// The instability plots of one model.
fn rows(
    assessment: &Assessment,
    index: usize,
    model: &Model,
    stability: &Stability,
) -> Vec<Figure> {
    let sorted =
        stability.rows.iter().sorted_by(|a, b| a.prediction.total_cmp(&b.prediction)).collect_vec();
    let count = sorted.len().min(MOST_DRAWN_ROWS);
    let drawn =
        (0..count).map(|place| sorted[place * (sorted.len() - 1) / (count - 1)]).collect_vec();

    let which = if count < sorted.len() {
        format!("{count} of the {} rows are drawn, evenly by rank; rows.csv has all.", sorted.len())
    } else {
        "Each dot is a row.".to_owned()
    };

    let dots = |label: &str, height: &dyn Fn(&RowStability) -> Option<f64>| {
        Series::new(
            label,
            Mark::Dots,
            drawn.iter().filter_map(|row| Some(Point::new(row.prediction, height(row)?))),
        )
    };

    let figure = |name: &str, title: &str, y: &str, caption: &str| {
        let x = Axis::linear(format!("mean predicted {}", predicted(&assessment.task, model)));
        Figure::new(
            format!("{name}-{}", index + 1),
            format!("{title}: {}", model.name),
            x,
            Axis::linear(y),
        )
        .with_caption(format!("{caption} {which}"))
    };

    let diagonal =
        [drawn[0], drawn[count - 1]].map(|row| Point::new(row.prediction, row.prediction));
    let all = [
        figure(
            "instability",
            "Prediction instability",
            "prediction of a refit",
            "The range that holds 95 % of the refits that left a row out.",
        )
        .with(dots("97.5 % point", &|row| Some(row.range[1])))
        .with(dots("2.5 % point", &|row| Some(row.range[0])))
        .with(Series::new("perfectly stable", Mark::Guide, diagonal).coloured(6)),
        figure(
            "mape",
            "Mean absolute prediction error",
            "mean distance from the mean",
            "How far a refit's prediction is from the mean of all, on average.",
        )
        .with(dots("a row", &|row| Some(row.mape))),
        figure(
            "flips",
            "Classification instability",
            "share of refits that flip",
            "How often a refit gives a row another class than most do.",
        )
        .with(dots("a row", &|row| row.flip_rate)),
    ];

    all.into_iter().filter(|figure| !figure.is_empty()).collect()
}

/// The calibration instability plot of one model.
fn calibration(assessment: &Assessment, index: usize, model: &Model) -> Option<Figure> {
    let curves = model.reliability.as_ref()?;
    let class = assessment.task.positive()?;
    let line = |label: String, mark: Mark, bins: &[Bin]| {
        Series::new(label, mark, bins.iter().map(|bin| Point::new(bin.predicted, bin.observed)))
    };

    let refits = curves.refits.iter().enumerate().map(|(place, bins)| match place {
        0 => line("a refit".to_owned(), Mark::Guide, bins).coloured(5),
        _ => line(format!("refit {}", place + 1), Mark::Guide, bins).coloured(5).unlisted(),
    });
    let all = curves.refits.iter().flatten().chain(&curves.tenfold);
    let (least, most) = all.map(|bin| bin.predicted).minmax().into_option()?;
    let diagonal = [least, most].map(|end| Point::new(end, end));

    let figure = Figure::new(
        format!("calibration-{}", index + 1),
        format!("Calibration instability: {}", model.name),
        Axis::linear(format!("predicted probability of {class}")),
        Axis::linear(format!("share of unseen rows that are {class}")),
    );
    let caption = format!(
        "Each thin line is one of {} fits on half of the rows, scored on the others, so their spread holds the \
         luck of both halves. A point stands for the rows with about the same prediction.",
        curves.refits.len()
    );
    Some(
        figure
            .with_all(refits)
            .with(Series::new("perfectly calibrated", Mark::Bound, diagonal).coloured(6))
            .with(line("cross-validation".to_owned(), Mark::Line, &curves.tenfold).coloured(1))
            .with_caption(caption),
    )
}
