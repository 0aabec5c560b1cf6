//! The steps from a file's bytes to a population.

use stabilab_sampler::{Groups, Population, Preparation};

use crate::error::{Result, lines_at};
use crate::grid::Grid;
use crate::report::counted;
use crate::roles::Roles;
use crate::{
    Given, LabelKind, Missing, Scale, TableError, TableOptions, TableReport, evidence, features,
    labels, notation, profile, rows, source, warnings,
};

/// A table that has been read.
#[derive(Debug)]
pub struct Table {
    /// The rows that were kept, encoded and scaled.
    pub population: Population,
    /// What was understood, and all that was changed.
    pub report: TableReport,
}

/// Reads delimited text, LIBSVM, ARFF or xlsx, gzipped or not. The content tells the format.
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
    read(bytes, options, None)
}

impl Table {
    /// Does as [`read_table`], and also keeps the rows as they were given.
    pub fn read_with_given(bytes: &[u8], options: &TableOptions) -> Result<(Self, Given)> {
        let mut given = Given::default();
        let by_row = |error: TableError| match error.line.and_then(|line| options.row_name(line)) {
            Some(row) => TableError::new(format!("row {row}: {}", error.cause), error.fix),
            None => error,
        };
        Ok((read(bytes, options, Some(&mut given)).map_err(by_row)?, given))
    }
}

fn read(bytes: &[u8], options: &TableOptions, mut given: Option<&mut Given>) -> Result<Table> {
    options.check()?;
    let mut notices = Vec::new();
    let source = source::open(bytes, options, &mut notices)?;
    let grid = Grid::find(&source, options, &mut notices)?;
    let (profiles, row_count) = profile::profile(&grid, &mut notices)?;
    let (identifiers, identifier_cells): (Vec<_>, Vec<_>) =
        evidence::identifiers(&grid, &profiles, options)?.into_iter().unzip();
    let mut roles = Roles::assign(&grid, &profiles, &identifiers, options)?;
    notation::settle(&grid, &profiles, &mut roles, options, &mut notices)?;
    let rows = rows::read(&grid, row_count, &roles, options, &mut notices)?;

    let mut groups = rows.groups.as_deref().map(Groups::new);
    if let Some(search) = &options.search {
        let identifier = identifier_cells.into_iter().next();
        let structure =
            evidence::structure((&grid, &profiles), (&roles, &rows), identifier, options, search)?;
        // A group column that the user has named counts as one even if no two rows share a cell.
        let has_groups = groups.is_some() || !structure.groups.are_single();
        groups = has_groups.then(|| structure.groups.clone());
        notices.splice(0..0, structure.notices.iter().cloned());
        if let Some(given) = &mut given {
            given.structure = Some(structure);
        }
    }

    if let Some(given) = &mut given {
        given.rows =
            (0..row_count).filter(|row| rows.dropped.binary_search(row).is_err()).collect();
        given.lines = lines_at(grid.text, &rows.offsets);
        given.targets = rows.target.values.clone();
        given.texts = rows.target.levels.names.clone();
    }

    let warnings = warnings::find(&grid, &profiles, &roles, &rows, options);
    let labels = labels::encode(rows.target, &mut roles.target, options, &mut notices)?;
    let weights = rows.weights.as_deref();
    let gaps = rows.features.iter().filter(|value| value.is_nan()).count();
    let (mut features, encoded) =
        features::encode(rows.features, &rows.levels, &mut roles, options)?;
    let (is_scaled, width) = (options.scale == Scale::Auto, encoded.len());
    let preparation = Preparation { is_scaled, gaps: features::gaps(&features) };
    let keeps_gaps = matches!(options.missing, Missing::Keep | Missing::Mark);
    if gaps > 0 && !keeps_gaps {
        features::fill(&mut features, width, weights);
    }
    if let Some(given) = given {
        given.columns = roles.features.iter().map(|feature| feature.column).collect();
        let given_width = width - usize::from(is_scaled);
        given.features = features.chunks(width).flat_map(|x| &x[..given_width]).copied().collect();
    }
    if gaps > 0 && keeps_gaps {
        features::fill(&mut features, width, weights);
    }
    if gaps > 0 && !(keeps_gaps && options.is_only_handed_over()) {
        let but = if keeps_gaps { ", except for your own learner" } else { "" };
        notices
            .push(format!("Filled {} with the column's mean{but}.", counted(gaps, "missing cell")));
    }
    if is_scaled {
        let radius = features::scale(&mut features, width, weights)?;
        if !options.is_only_handed_over() {
            let but = if options.handover.is_some() {
                " Your own learner gets them unscaled."
            } else {
                ""
            };
            notices.push(format!(
                "Standardised the features, added a constant one and divided by the largest row norm, {radius:.4}.{but}"
            ));
        }
    }
    let population = Population::new(width, features, labels.values, rows.weights)
        .map_err(|error| TableError::new(error.to_string(), "correct the table"))?
        .with_groups(groups)
        .prepared_by(preparation);

    let columns = roles.describe(&grid, &profiles, options, &mut notices);
    let report = TableReport {
        format: source.describe(grid.separator, grid.has_header),
        rows: population.size(),
        dropped: row_count - population.size(),
        features: roles.features.into_iter().map(|feature| feature.name).collect(),
        labels: if population.is_binary() { LabelKind::Binary } else { LabelKind::Real },
        whole_labels: labels.whole_numbers,
        label_units: labels.units,
        target: roles.target.name,
        encoded,
        columns,
        notices,
        warnings,
    };
    Ok(Table { population, report })
}
