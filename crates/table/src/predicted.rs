//! A table that holds a model's predictions beside the labels.

use itertools::Itertools;

use crate::classes::Classes;
use crate::draft::Draft;
use crate::error::{Result, lines_at};
use crate::grid::Grid;
use crate::profile::Kind;
use crate::report::{listed, quoted};
use crate::roles::Roles;
use crate::{
    Cells, Column, Missing, Reading, Search, Stated, Structure, TableError, TableOptions, Target,
    evidence, infer, inference, labels, source, unused_columns,
};

/// Copies are looked for only if some column has a value of its own for every so many rows, and
/// more values than [`MOST_CATEGORIES`]. Without features, rows are equal wherever models agree.
const MOST_REPEATS: usize = 10;
const MOST_CATEGORIES: usize = 30;

/// What a model says of each row.
#[derive(Clone, Debug, PartialEq)]
pub enum PredictionColumn {
    /// Its class or amount, in the form of [`Reading::labels`].
    Decisions(Vec<f64>),
    /// The probability of the positive class.
    Probabilities(Vec<f64>),
}

/// The rows that have a label.
#[derive(Debug)]
pub struct Predicted {
    /// The heading of the labels.
    pub target: String,
    /// The labels.
    pub reading: Reading,
    /// The heading of the predictions.
    pub heading: String,
    /// The predictions.
    pub predictions: PredictionColumn,
    /// The line on which each row starts.
    pub lines: Vec<usize>,
    /// How the rows belong together.
    pub structure: Structure,
    /// All that was dropped or recoded.
    pub notices: Vec<String>,
}

/// Reads the target and the column `prediction`. The other columns only tell how rows belong together.
/// If the user has said that the predictions `are_probabilities`, even 0 and 1 are taken for such.
///
/// # Errors
///
/// If the table is malformed, or a prediction is missing or is not of the target's kind.
pub fn read_predicted(
    bytes: &[u8],
    options: &TableOptions,
    prediction: &Column,
    are_probabilities: bool,
) -> Result<Predicted> {
    options.check()?;
    let mut own = options.clone();
    own.features = Some(vec![prediction.clone()]);
    own.as_is.push(prediction.clone());
    own.missing = Missing::Mark;

    let mut notices = Vec::new();
    let source = source::open(bytes, &own, &mut notices)?;
    let mut grid = Grid::find(&source, &own, &mut notices)?;
    check_columns(&grid, options, prediction)?;
    let mut draft = infer::settled(&mut grid, &own)?;
    notices.extend(inference::notices(&draft.inferences, &grid, &own));
    notices.append(&mut draft.notices);

    let search = options.search.clone().unwrap_or(Search { order: Stated::None });
    let mut evidence = evidence::of_draft(&grid, &draft, &own, &search)?;
    evidence.predictions = evidence.features.pop();
    evidence.features = telling_columns(&grid, &draft, options)?;

    Ok(Predicted {
        target: draft.roles.target.name.clone(),
        reading: labels::reading(&draft.rows.target, &draft.roles.target, &own)?,
        heading: draft.roles.features[0].name.clone(),
        predictions: predictions(&grid, &draft, &own, are_probabilities)?,
        lines: lines_at(grid.text, &draft.rows.offsets),
        structure: Structure::find(&evidence)?,
        notices,
    })
}

/// Says what is wrong with `prediction` under that name, since it is then read as a feature.
fn check_columns(grid: &Grid, options: &TableOptions, prediction: &Column) -> Result<()> {
    let column = grid.directory.find(prediction, "prediction")?;
    if column != grid.directory.find(&options.target, "target")? {
        return Ok(());
    }
    let [prediction, target] = ["prediction", "target"].map(|key| grid.say.key(key));
    let cause = format!("{prediction} and {target} are both {}", quoted(&grid.name(column)));
    Err(TableError::new(cause, "name the column of the model's predictions"))
}

/// The other columns that would be features, if they tell rows apart well enough to show copies.
fn telling_columns(grid: &Grid, draft: &Draft, options: &TableOptions) -> Result<Vec<Cells>> {
    let profiles = &draft.survey.profiles;
    let features = Roles::assign(grid, profiles, &[], &[], options).map(|roles| roles.features);
    let columns = features.iter().flatten().map(|field| field.column);
    let columns = columns.filter(|&column| column != draft.roles.features[0].column).collect_vec();

    let all = unused_columns::coded(grid, &columns, |at| profiles[at].kind() == Kind::Number)?;
    let all = all.into_iter().map(|cells| draft.rows.kept_of(cells)).collect_vec();
    let fewest = MOST_CATEGORIES.max(draft.rows.offsets.len() / MOST_REPEATS);
    let is_varied = |cells: &Cells| cells.known().map(f64::to_bits).unique().nth(fewest).is_some();
    Ok(if all.iter().any(is_varied) { all } else { Vec::new() })
}

fn predictions(
    grid: &Grid,
    Draft { roles, rows, .. }: &Draft,
    options: &TableOptions,
    are_probabilities: bool,
) -> Result<PredictionColumn> {
    let field = &roles.features[0];
    let values = rows.feature(0).collect_vec();
    let text = |value: f64| match field.kind {
        Kind::Text => rows.levels[0].names[value as usize].clone(),
        Kind::YesNo => if value > 0.0 { "yes" } else { "no" }.to_owned(),
        _ => value.to_string(),
    };
    let refusal = |row: usize, fault: &str, fix: &str| {
        let cause = format!("the prediction {} {fault}", quoted(&text(values[row])));
        TableError::new(cause, fix).at(grid.text, rows.offsets[row])
    };

    // To drop the rows that a model gave up on would flatter it.
    if let Some(row) = values.iter().position(|value| value.is_nan()) {
        let cause = format!("column {} has no prediction", quoted(&field.name));
        let fix = "give one for every row that has a label";
        return Err(TableError::new(cause, fix).at(grid.text, rows.offsets[row]));
    }

    let classes = Classes::of(&mut rows.target.clone(), roles.target.kind);
    let target = labels::decide(&classes, values.len(), &roles.target, options)?;
    let Some(target) = target.filter(|&target| target != Target::Amount) else {
        if field.kind != roles.target.kind {
            let fault = format!("is no amount like those of {}", quoted(&roles.target.name));
            return Err(refusal(0, &fault, "name the column of the model's predictions"));
        }
        return Ok(PredictionColumn::Decisions(values));
    };

    let class = |&value: &f64| {
        let are_both_numbers = field.kind != Kind::Text && roles.target.kind != Kind::Text;
        let place = if are_both_numbers {
            classes.place_of(value)
        } else {
            classes.written_as(&text(value), &roles.target)
        };
        target.label(place?)
    };
    let decisions = values.iter().map(class).collect_vec();
    let stranger = decisions.iter().position(Option::is_none);

    let is_probability = |value: &f64| field.kind == Kind::Number && (0.0..=1.0).contains(value);
    let look_like_probabilities = stranger.is_some()
        && values.iter().all(is_probability)
        && values.iter().any(|value| value.fract() != 0.0);
    if target != Target::ManyClasses && (are_probabilities || look_like_probabilities) {
        let fix = format!("give probabilities, or remove {}", grid.say.key("threshold"));
        return match values.iter().position(|value| !is_probability(value)) {
            Some(row) => Err(refusal(row, "is no probability", &fix)),
            None => Ok(PredictionColumn::Probabilities(values)),
        };
    }

    let Some(row) = stranger else {
        return Ok(PredictionColumn::Decisions(decisions.into_iter().flatten().collect()));
    };
    let name = quoted(&roles.target.name);
    let fault = format!("is none of the classes of {name}, which are {}", listed(&classes.names()));
    Err(refusal(row, &fault, "write the predictions as the target is written"))
}
