//! The steps from a file's bytes to a population.

use ndarray::Array1;
use stabilab_sampler::{Groups, Population, Preparation, in_rows};

use crate::draft::Draft;
use crate::error::{Result, lines_at};
use crate::grid::Grid;
use crate::markers::check_items;
use crate::report::counted;
use crate::source::Source;
use crate::{
    Frame, Given, LabelKind, Scale, Structure, TableError, TableOptions, TableReport, evidence,
    features, infer, inference, labels, source,
};

/// A table that has been read.
#[derive(Debug)]
pub struct Table {
    /// The rows that were kept, encoded and scaled.
    pub population: Population,
    /// What was understood, and all that was changed.
    pub report: TableReport,
}

/// Reads delimited text, LIBSVM, ARFF, Parquet or a workbook, gzipped or not. The content tells the format.
///
/// ```
/// use stabilab_table::{Column, TableOptions, read_table};
///
/// let text = "dose;cured\n0,5;no\n1,5;yes\nNA;yes\n";
/// let table = read_table(text.as_bytes(), &TableOptions::new(Column::Name("cured".into())))?;
/// assert_eq!(table.population.labels(), [-1.0, 1.0]);
/// assert_eq!(table.report.dropped, 1);
/// # Ok::<(), stabilab_table::TableError>(())
/// ```
///
/// # Errors
///
/// If the table is malformed, ambiguous or too large, or does not fit the options.
pub fn read_table(bytes: &[u8], options: &TableOptions) -> Result<Table> {
    read_bytes(bytes, options, None)
}

impl Table {
    /// Does as [`read_table`], and also keeps the rows as they were given.
    pub fn read_with_given(bytes: &[u8], options: &TableOptions) -> Result<(Self, Given)> {
        let mut given = Given::default();
        Ok((read_bytes(bytes, options, Some(&mut given))?, given))
    }

    /// The same of a data frame, whose rows a message calls by `options.row_names`.
    pub fn of_frame(frame: &Frame, options: &TableOptions) -> Result<(Self, Given)> {
        options.check()?;
        let by_row = |error: TableError| match error.line.and_then(|line| options.row_name(line)) {
            Some(row) => TableError::new(format!("row {row}: {}", error.cause), error.fix),
            None => error,
        };

        let mut given = Given::default();
        let table = read(&Source::of_frame(frame)?, Vec::new(), options, Some(&mut given));
        Ok((table.map_err(by_row)?, given))
    }
}

fn read_bytes(bytes: &[u8], options: &TableOptions, given: Option<&mut Given>) -> Result<Table> {
    options.check()?;
    let mut notices = Vec::new();
    let source = source::open(bytes, options, &mut notices)?;
    read(&source, notices, options, given)
}

fn read(
    source: &Source,
    mut notices: Vec<String>,
    options: &TableOptions,
    mut given: Option<&mut Given>,
) -> Result<Table> {
    if let Some(items) = &options.missing_values {
        let example = options.spelling.setting("missing_values", vec!["-999", "NA"]);
        check_items(items, |text| source.holds(text), &example)?;
    }

    // What the columns are, and which rows are kept.
    let mut grid = Grid::find(source, options, &mut notices)?;
    let mut draft = infer::settled(&mut grid, options)?;
    notices.extend(inference::notices(&draft.inferences, &grid, options));
    notices.append(&mut draft.notices);

    // Which rows belong together. That matters most to a reader, so it is said first.
    let structure = structure(&grid, &draft, options)?;
    notices.splice(0..0, structure.iter().flat_map(|found| found.notices.clone()));
    let groups = groups(&draft, structure.as_ref());
    let undo = undoing_all(source, &grid, &draft, groups.is_some(), options);
    if let Some(given) = &mut given {
        note_rows(given, &grid, &draft);
        given.reading = labels::reading(&draft.rows.target, &draft.roles.target, options)?;
        given.structure = structure;
    }

    // The rows as numbers.
    let Draft { survey, mut roles, rows, .. } = draft;
    let labels = labels::encode(rows.target, &mut roles.target, options, &mut notices)?;
    let gap_count = rows.features.iter().filter(|value| value.is_nan()).count();
    let (mut features, encoded) =
        features::encode(rows.features, &rows.levels, &mut roles, options)?;
    if let Some(given) = &mut given {
        given.columns = roles.features.iter().map(|feature| feature.column).collect();
    }

    // The gaps are noted before they are filled, so that a holdout can fill them by each sample.
    let preparation =
        Preparation { is_scaled: options.scale == Scale::Auto, gaps: features::gaps(&features) };
    let width = encoded.len();
    let weights = rows.weights.as_deref();
    complete(&mut features, width, weights, given, options);
    notices.extend(notice_of_filling(gap_count, options));
    if preparation.is_scaled {
        let radius = features::scale(&mut features, width, weights, options.spelling)?;
        notices.extend(notice_of_scaling(radius, options));
    }

    let weights = rows.weights.map(Array1::from);
    let population =
        Population::new(in_rows(features, width), Array1::from_vec(labels.values), weights)
            .map_err(|error| TableError::new(error.to_string(), "correct the table"))?
            .with_groups(groups)
            .prepared_by(preparation);

    let columns = roles.describe(&grid, &survey.profiles, options, &mut notices);
    let report = TableReport {
        format: source.describe(grid.separator, grid.has_header),
        rows: population.size(),
        dropped: survey.rows - population.size(),
        features: roles.features.into_iter().map(|feature| feature.name).collect(),
        labels: if population.is_binary() { LabelKind::Binary } else { LabelKind::Real },
        whole_labels: labels.whole_numbers,
        label_units: labels.units,
        target: roles.target.name,
        encoded,
        columns,
        notices,
        undo,
        warnings: Vec::new(),
    };
    Ok(Table { population, report })
}

/// `None` unless the rows will be split.
fn structure(grid: &Grid, draft: &Draft, options: &TableOptions) -> Result<Option<Structure>> {
    let Some(search) = &options.search else { return Ok(None) };
    Structure::find(&evidence::of_draft(grid, draft, options, search)?).map(Some)
}

fn groups(draft: &Draft, structure: Option<&Structure>) -> Option<Groups> {
    let named = draft.rows.groups.as_deref();
    match structure {
        // A group column that the user has named counts as one even if no two rows share a cell.
        Some(found) => {
            (named.is_some() || !found.groups.are_single()).then(|| found.groups.clone())
        }
        None => named.map(Groups::new),
    }
}

/// The settings that together turn off all that was inferred.
fn undoing_all(
    source: &Source,
    grid: &Grid,
    draft: &Draft,
    has_groups: bool,
    options: &TableOptions,
) -> Vec<String> {
    let inferred = draft.inferences.iter().map(|inference| inference.column);
    let columns: Vec<usize> =
        inferred.chain(source.interpreted_columns().iter().copied()).collect();

    let mut settings = Vec::new();
    if !columns.is_empty() {
        settings.push(inference::undoing(grid, columns, options));
    }
    if !draft.survey.skipped.headers.is_empty() {
        settings.push(grid.say.setting("one_header", true));
    }
    if has_groups && draft.roles.group.is_none() {
        settings.push(grid.say.setting("group", "none"));
    }
    settings
}

/// Notes which rows were kept, and their targets.
fn note_rows(given: &mut Given, grid: &Grid, draft: &Draft) {
    let Draft { survey, rows, .. } = draft;
    given.rows = (0..survey.rows).filter(|row| rows.dropped.binary_search(row).is_err()).collect();
    given.lines = lines_at(grid.text, &rows.offsets);
    given.targets = rows.target.values.clone();
    given.texts = rows.target.levels.names.clone();
    given.codes = (0..grid.headings.len()).map(|column| grid.markers.numbers(column)).collect();
}

/// Fills the gaps, and notes the features as they are handed over: before that, or after.
fn complete(
    features: &mut [f64],
    width: usize,
    weights: Option<&[f64]>,
    given: Option<&mut Given>,
    options: &TableOptions,
) {
    let has_gaps = features.iter().any(|value| value.is_nan());
    if has_gaps && !options.keeps_gaps() {
        features::fill(features, width, weights);
    }
    if let Some(given) = given {
        let given_width = width - usize::from(options.scale == Scale::Auto);
        given.features = features.chunks(width).flat_map(|x| &x[..given_width]).copied().collect();
    }
    if has_gaps && options.keeps_gaps() {
        features::fill(features, width, weights);
    }
}

fn notice_of_filling(gaps: usize, options: &TableOptions) -> Option<String> {
    let is_unseen = options.keeps_gaps() && options.is_only_handed_over();
    let but = if options.keeps_gaps() { ", except for your own learner" } else { "" };
    (gaps > 0 && !is_unseen)
        .then(|| format!("Filled {} with the column's mean{but}.", counted(gaps, "missing cell")))
}

fn notice_of_scaling(radius: f64, options: &TableOptions) -> Option<String> {
    let but = if options.handover.is_some() { " Your own learner gets them unscaled." } else { "" };
    (!options.is_only_handed_over()).then(|| {
        format!(
            "Standardised the features, added a constant one and divided by the largest row norm, {radius:.4}.{but}"
        )
    })
}
