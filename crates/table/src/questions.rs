//! Refusals of a table that has two plausible readings. Each gives the settings for both.

use itertools::Itertools;
use toml::Value;

use crate::codes::Tally;
use crate::draft::Draft;
use crate::error::Result;
use crate::grid::Grid;
use crate::inference::{adding, describe_codes, undoing};
use crate::profile::Kind;
use crate::report::quoted;
use crate::spelling::Spelling;
use crate::{Column, Missing, TableError, TableOptions};

/// One way to go on: when to take it, and its settings.
struct Answer(String, Vec<String>);

fn question(cause: String, answers: &[Answer], options: &TableOptions) -> TableError {
    let mut fix = match options.spelling {
        Spelling::Flag => "run one of these.",
        Spelling::Key => "set one of these under [data].",
        Spelling::Keyword => "pass one of these.",
    }
    .to_owned();

    for Answer(condition, settings) in answers {
        let typed = match options.spelling {
            Spelling::Flag => options.command.iter().chain(settings).join(" "),
            Spelling::Key => settings.join("\n    "),
            Spelling::Keyword => settings.join(", "),
        };
        fix += &format!("\n  {condition}:\n    {typed}");
    }
    TableError::new(cause, fix)
}

/// Whether gaps in so many of the rows are too many to drop without asking.
fn is_costly(gaps: usize, rows: usize, options: &TableOptions) -> bool {
    options.missing == Missing::Unstated && gaps > 2 && 4 * gaps > rows
}

/// Asks whether the `doubtful` numbers are missing values, as the `sure` ones are.
pub(crate) fn of_codes(
    grid: &Grid,
    draft: &Draft,
    doubtful: &[(usize, Tally)],
    sure: &[(usize, Tally)],
    options: &TableOptions,
) -> TableError {
    let cause = format!("{} stands far from the other values", describe_codes(doubtful, grid));

    // Setting the key ends the search for codes, so it must list them all.
    let codes = [doubtful, sure].concat();
    let mut as_missing = vec![missing_values(grid, draft, &codes, |_| true)];
    let rows = draft.rows.target.values.len();
    let of_features = codes.iter().filter(|(column, _)| *column != draft.roles.target.column);
    if of_features.into_iter().any(|(_, code)| is_costly(code.count, rows, options)) {
        as_missing.push(grid.say.setting("missing", "mean"));
    }

    let as_values = vec![undoing(grid, doubtful.iter().map(|&(column, _)| column), options)];
    let answers = [
        Answer("If it is an error, or means that a value is missing".to_owned(), as_missing),
        Answer("If it is a true value".to_owned(), as_values),
    ];
    question(cause, &answers, options)
}

/// The setting that lists these codes, and those of the table's words for a missing cell that are kept.
fn missing_values(
    grid: &Grid,
    draft: &Draft,
    codes: &[(usize, Tally)],
    is_kept: impl Fn(&str) -> bool,
) -> String {
    let is_true_somewhere = |code: f64| {
        let features =
            draft.roles.features.iter().enumerate().filter(|(_, field)| field.kind == Kind::Number);
        let holding = features.filter(|&(place, _)| draft.rows.feature(place).contains(&code));
        let target = draft.rows.target.values.contains(&code).then_some(&draft.roles.target);
        let mut holding = holding.map(|(_, field)| field).chain(target);
        holding.any(|field| {
            !codes.iter().any(|&(column, of)| column == field.column && of.value == code)
        })
    };
    let item = |&(column, code): &(usize, Tally)| match grid.directory.naming(column) {
        _ if !is_true_somewhere(code.value) => code.value.to_string(),
        Column::Name(name) => format!("{name}={}", code.value),
        Column::Number(number) => format!("{number}={}", code.value),
    };

    let markers = draft.survey.profiles.iter().flat_map(|profile| &profile.markers);
    let words =
        markers.filter(|marker| is_kept(marker) && marker.parse::<f64>().map_or(true, f64::is_nan));
    let mut items = codes.iter().map(item).chain(words.cloned()).unique().collect_vec();
    if items.is_empty() {
        items.push(String::new());
    }

    let value =
        |item: String| item.parse::<i64>().map_or_else(|_| Value::from(item.clone()), Value::from);
    grid.say.setting("missing_values", items.into_iter().map(value).collect_vec())
}

/// Asks whether to use a copy of the target that the user has named for some other purpose.
pub(crate) fn of_named_copy(grid: &Grid, column: usize, options: &TableOptions) -> TableError {
    let cause = format!("the target can be read off {}", quoted(&grid.name(column)));
    let answers = [
        Answer(
            "To do without it".to_owned(),
            vec![adding(grid, "ignore", &options.ignore, [column])],
        ),
        Answer(
            "If it would be known in advance".to_owned(),
            vec![undoing(grid, [column], options)],
        ),
    ];
    question(cause, &answers, options)
}

/// Asks what to do if one column's gaps would drop over a quarter of the rows.
pub(crate) fn check_cost_of_gaps(grid: &Grid, draft: &Draft, options: &TableOptions) -> Result<()> {
    let gaps = &draft.rows.gaps;
    let features = &draft.roles.features;
    let rows = draft.rows.target.values.len() + gaps.rows;
    let costly =
        gaps.lacking.iter().positions(|&count| is_costly(count, rows, options)).collect_vec();
    let Some(&worst) = costly.iter().max_by_key(|&&place| gaps.lacking[place]) else {
        return Ok(());
    };

    let mut cause = format!(
        "missing cells would drop {} of the {rows} rows: {} is missing in {}",
        gaps.rows,
        quoted(&features[worst].name),
        gaps.lacking[worst]
    );
    if gaps.lacking_alone[worst] < gaps.lacking[worst] {
        cause += &format!(", of which {} lack nothing else", gaps.lacking_alone[worst]);
    }

    let say = grid.say;
    let mut answers = vec![
        Answer(
            "To fill the gaps with each column's mean".to_owned(),
            vec![say.setting("missing", "mean")],
        ),
        Answer("To drop those rows".to_owned(), vec![say.setting("missing", "drop")]),
    ];
    let columns = costly.iter().map(|&place| features[place].column).collect_vec();
    if options.features.is_none() && costly.len() < features.len() {
        let which = if costly.len() == 1 { "that column" } else { "the columns with so many gaps" };
        let ignoring = adding(grid, "ignore", &options.ignore, columns);
        answers.push(Answer(format!("To do without {which}"), vec![ignoring]));
    }

    // NA may be North America, or no answer as an answer.
    let markers = &draft.survey.profiles[features[worst].column].markers;
    let word = markers.iter().find(|marker| !marker.is_empty());
    if let Some(word) =
        word.filter(|_| features[worst].kind == Kind::Text && options.missing_values.is_none())
    {
        let codes = crate::inference::codes(&draft.inferences).collect_vec();
        let listing = missing_values(grid, draft, &codes, |marker| marker != word);
        answers.push(Answer(format!("If {} is a value", quoted(word)), vec![listing]));
    }
    Err(question(cause, &answers, options))
}
