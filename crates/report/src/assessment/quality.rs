//! The first answer: how good each model is, and which is the best.

use itertools::Itertools;
use stabilab_assess::{Assessment, Average, Metric, Model, Score, Task};

use super::answer::{Answer, Rows, table};
use super::numbers::{difference, gain, is_open, plain, score};

const SHUFFLED: &str = "Cross-validation is repeated five times, and its folds have equal shares of any classes. An \
    interval is for the model's mean score over new tables from the same source, so it allows for this table's luck \
    and not only for the splits. The constant predicts the mean label of the rows that it is given, or the table's \
    commonest class.";
const FORWARD: &str = "The rows are cut into ten periods. Each of the last seven is predicted by a fit on all before \
    it. An interval comes from the differences between those periods, and is too narrow if they are dependent or if \
    the future is unlike them. The constant predicts the mean label, or the commonest class, of the rows that it is given.";
const PAIRED: &str = "Differences are paired, as all models have the same splits; they are not adjusted for the number \
    of models.";
const OPEN_END: &str = "An end is left open (∞) where a few large errors carry the spread, since larger ones may not \
    have been drawn.";
const OPEN_LOG_LOSS: &str = "A log loss has an open end (∞) if the model is ever certain, or nearly so, since one \
    such mistake can make it as large as any number.";
const OF_TWO_CLASSES: &str = "Sensitivity is the share of the positive rows that a model finds, and specificity \
    that of the others. The balanced error is the mean of the two classes' error rates. The calibration slope is 1 \
    for true probabilities, and less for those that are too extreme.";
const OF_MANY_CLASSES: &str = "The balanced error is the mean of the classes' error rates. The Brier score adds up \
    the squared errors of all classes' probabilities, so it runs from 0 to 2.";

/// These stand in a table of their own.
const BY_CLASS: [Metric; 4] =
    [Metric::Sensitivity, Metric::Specificity, Metric::BalancedError, Metric::CalibrationSlope];
/// These are left to the page, unless they rank the models.
const OFF_SCREEN: [Metric; 3] = [Metric::Brier, Metric::LogLoss, Metric::Mae];
/// A class with less than this share of the rows is rare.
const RARE: f64 = 0.25;

pub(super) fn answer(assessment: &Assessment) -> Answer {
    let Assessment { task, models, .. } = assessment;
    let main = assessment.metric();
    let all = Metric::of(task);
    let is_on_screen = |metric: &Metric| *metric == main || !OFF_SCREEN.contains(metric);
    let on_screen = all.iter().copied().filter(is_on_screen).collect_vec();

    let has_open_end = |&metric: &Metric| {
        let scores = || models.iter().filter_map(move |model| model.final_score(metric));
        scores().any(|of| is_open(of.estimate))
            || scores()
                .tuple_combinations()
                .any(|(a, b)| metric == main && is_open(a.less(b, task)))
    };
    let reason = if task.has_classes() { OPEN_LOG_LOSS } else { OPEN_END };
    let is_open_on_screen = on_screen.iter().any(has_open_end);

    let mut findings = comparisons(assessment);
    findings.extend(missed_class(assessment));
    findings.extend(is_open_on_screen.then(|| reason.to_owned()));

    let mut method = vec![if task.timeline.is_some() { FORWARD } else { SHUFFLED }, PAIRED];
    method.extend(task.positive().map(|_| OF_TWO_CLASSES));
    method.extend(task.has_many_classes().then_some(OF_MANY_CLASSES));
    method.extend((!is_open_on_screen && all.iter().any(has_open_end)).then_some(reason));

    let n_train =
        models.first().and_then(|model| model.final_score(all[0])).map_or(0, |of| of.n_train);
    Answer {
        question: "1. How good is each model on unseen rows?",
        lead: lead(task, n_train),
        tables: tables(assessment, &on_screen),
        findings,
        full_tables: tables(assessment, all),
        is_all_in_table: false,
        method: method.join(" "),
    }
}

/// The best model against each other.
fn comparisons(assessment: &Assessment) -> Vec<String> {
    let Assessment { task, models, .. } = assessment;
    let main = assessment.metric();
    let sign = if main.is_gain() { -1.0 } else { 1.0 };
    let side = if main.is_gain() { "higher" } else { "lower" };

    let scored = models.iter().filter_map(|model| Some((&model.name, model.final_score(main)?)));
    let loss = |(_, score): &(_, &Score)| sign * score.estimate.value;
    let ranked = scored.sorted_by(|a, b| loss(a).total_cmp(&loss(b))).collect_vec();
    let Some(((best, best_score), others)) = ranked.split_first() else { return Vec::new() };

    let sentence = |(name, score): &(&String, &Score)| {
        let lead = gain(main, best_score.less(score, task));
        let verdict = if lead.low > 0.0 { "is better than" } else { "cannot be told from" };
        let amount = difference(main, lead);
        format!("{best} {verdict} {name}: its {} is {side} by {amount}.", main.title())
    };
    others.iter().map(sentence).collect()
}

/// Says so if a low error rate comes from passing over the rarer of two classes.
fn missed_class(assessment: &Assessment) -> Option<String> {
    let task = &assessment.task;
    task.positive()?;
    let counts = task.rows_of_classes();
    let rare = counts.iter().position(|&count| (count as f64) < RARE * task.labels.len() as f64)?;

    let found = [Metric::Specificity, Metric::Sensitivity][rare];
    let misses =
        |model: &&Model| model.final_score(found).is_some_and(|of| of.estimate.value < 0.5);
    let missing = assessment.assessed().filter(misses).collect_vec();
    let names = missing.iter().map(|model| &model.name).join(" and ");
    let verb = match missing.len() {
        0 => return None,
        1 => "misses",
        _ => "miss",
    };

    let mut sentence = format!(
        "{names} {verb} most of the {} rows of “{}”, which the error rate hides.",
        counts[rare], task.classes[rare]
    );
    if task.threshold.is_none() && missing.iter().all(|model| model.has_probabilities) {
        let setting = task.spelling.setting("threshold", positive_share(&counts));
        sentence += &format!(" To weigh both classes alike, set {setting}.");
    }
    Some(sentence)
}

/// To two digits of the rarer class's share.
fn positive_share(counts: &[usize]) -> f64 {
    let share = counts[1] as f64 / (counts[0] + counts[1]) as f64;
    let scale = 10f64.powi(1 - share.min(1.0 - share).log10().floor() as i32);
    (share * scale).round() / scale
}

fn lead(task: &Task, n_train: usize) -> String {
    if task.timeline.is_some() {
        return format!(
            "By fitting earlier rows, {n_train} on average, and scoring later ones. last-value carries the label \
             of the time just before forward, which the models are not given."
        );
    }
    let mean = match (task.has_groups(), task.average) {
        (false, _) => "",
        (true, Average::Groups) => " Each score is a mean over groups, which count alike.",
        (true, Average::Rows) => " Each score is a mean over rows, so large groups count for more.",
    };
    format!("By tenfold cross-validation, so after fitting {n_train} rows.{mean}")
}

/// The metric that ranks comes first, with its value on the fitted rows.
fn tables(assessment: &Assessment, metrics: &[Metric]) -> Vec<Rows> {
    let main = assessment.metric();
    let has_two_classes = assessment.task.positive().is_some();
    let others = metrics.iter().copied().filter(|&metric| metric != main);
    let (by_class, overall): (Vec<_>, Vec<_>) =
        others.partition(|metric| has_two_classes && BY_CLASS.contains(metric));

    let mut first = columns(assessment.models.iter(), &[&[main], &overall[..]].concat());
    let fitted = assessment.models.iter().map(|model| {
        let train = model.final_score(main).and_then(|of| of.train);
        train.map_or(String::new(), |value| plain(main, value))
    });
    for (row, cell) in
        first.iter_mut().flatten().zip(["on fitted rows".to_owned()].into_iter().chain(fitted))
    {
        row.insert(2, cell);
    }

    if has_two_classes {
        [first, columns(assessment.assessed(), &by_class)].concat()
    } else {
        first
    }
}

fn columns<'a>(models: impl Iterator<Item = &'a Model>, metrics: &[Metric]) -> Vec<Rows> {
    let header = ["model"].into_iter().chain(metrics.iter().map(|of| of.title())).collect_vec();
    let row = |model: &Model| {
        let unseen = |&metric: &Metric| {
            model.final_score(metric).map_or("not given".into(), |of| score(metric, of.estimate))
        };
        [model.name.clone()].into_iter().chain(metrics.iter().map(unseen)).collect()
    };
    table(&header, models.map(row))
}
