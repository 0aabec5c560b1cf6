//! The first answer: how good each model is, and which is the best.

use std::iter::once;

use itertools::Itertools;
use stabilab_assess::{Assessment, Average, Metric, Model, Score, Task};

use super::answer::Answer;
use super::numbers::{difference, gain, is_open, plain, score};

const SHUFFLED: &str = "Cross-validation is repeated five times, and its folds have equal shares of any classes. An \
    interval is for the model's mean score over new tables from the same source, so it allows for this table's luck \
    and not only for the splits. The constant predicts the mean label of the rows that it is given, or the table's \
    commoner class.";
const FORWARD: &str = "The rows are cut into ten periods. Each of the last seven is predicted by a fit on all before \
    it. An interval comes from the differences between those periods, and is too narrow if they are dependent or if \
    the future is unlike them. The constant predicts the mean label, or the commoner class, of the rows that it is given.";
const PAIRED: &str = "Differences are paired, as all models have the same splits; they are not adjusted for the number \
    of models.";
const OPEN_END: &str = "An end is left open (∞) where a few large errors carry the spread, since larger ones may not \
    have been drawn.";
const OPEN_LOG_LOSS: &str = "A log loss has an open end (∞) if the model is ever certain, or nearly so, since one \
    such mistake can make it as large as any number.";

pub(super) fn answer(assessment: &Assessment) -> Answer {
    let Assessment { task, models, .. } = assessment;
    let main = assessment.metric();
    let sign = if main.is_gain() { -1.0 } else { 1.0 };
    let scored = models.iter().filter_map(|model| Some((&model.name, model.final_score(main)?)));
    let loss = |(_, score): &(_, &Score)| sign * score.estimate.value;
    let ranked = scored.sorted_by(|a, b| loss(a).total_cmp(&loss(b))).collect_vec();
    let mut findings = Vec::new();
    if let [(best, best_score), others @ ..] = &ranked[..] {
        for (name, score) in others {
            let lead = gain(main, best_score.less(score, task));
            let verdict = if lead.low > 0.0 { "is better than" } else { "cannot be told from" };
            let side = if main.is_gain() { "higher" } else { "lower" };
            let amount = difference(main, lead);
            findings.push(format!(
                "{best} {verdict} {name}: its {} is {side} by {amount}.",
                main.title()
            ));
        }
    }
    let all = Metric::of(task);
    let others = all.iter().copied().filter(|&metric| metric != main).collect_vec();
    let is_on_screen = |metric: &Metric| [all[0], all[all.len() - 1]].contains(metric);

    let has_open_end = |metric: Metric| {
        let scores = || models.iter().filter_map(move |model| model.final_score(metric));
        scores().any(|of| is_open(of.estimate))
            || scores()
                .tuple_combinations()
                .any(|(a, b)| metric == main && is_open(a.less(b, task)))
    };
    let reason = if task.has_classes() { OPEN_LOG_LOSS } else { OPEN_END };
    let is_open_on_screen =
        all.iter().any(|&metric| (metric == main || is_on_screen(&metric)) && has_open_end(metric));
    findings.extend(is_open_on_screen.then(|| reason.to_owned()));
    let is_open_on_page = !is_open_on_screen && all.iter().copied().any(has_open_end);
    let mut method = vec![if task.timeline.is_some() { FORWARD } else { SHUFFLED }, PAIRED];
    method.extend(is_open_on_page.then_some(reason));

    let n_train =
        models.first().and_then(|model| model.final_score(all[0])).map_or(0, |of| of.n_train);
    Answer {
        question: "1. How good is each model on unseen rows?",
        lead: lead(task, n_train),
        table: table(models, main, &others.iter().copied().filter(is_on_screen).collect_vec()),
        findings,
        full_table: table(models, main, &others),
        is_all_in_table: false,
        method: method.join(" "),
    }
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

fn table(models: &[Model], main: Metric, others: &[Metric]) -> Vec<Vec<String>> {
    let header = ["model", main.title(), "on fitted rows"];
    let header = header.into_iter().chain(others.iter().map(|of| of.title()));
    let row = |model: &Model| {
        let unseen = |&metric: &Metric| {
            model.final_score(metric).map_or("not given".into(), |of| score(metric, of.estimate))
        };
        let train = model.final_score(main).and_then(|of| of.train).map(|value| plain(main, value));
        let start = [model.name.clone(), unseen(&main), train.unwrap_or_default()];
        start.into_iter().chain(others.iter().map(unseen)).collect()
    };
    once(header.map(str::to_owned).collect()).chain(models.iter().map(row)).collect()
}
