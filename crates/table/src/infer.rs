//! Looks at a first reading for what its columns plainly mean, and asks where that is in doubt.

use itertools::Itertools;

use crate::codes::{self, Context, Tally};
use crate::draft::Draft;
use crate::error::Result;
use crate::grid::Grid;
use crate::inference::{Inference, Inferred};
use crate::limits::MAX_LEVELS;
use crate::profile::Kind;
use crate::report::quoted;
use crate::roles::{Field, mostly_differ};
use crate::signs::{FEWEST_ROWS, WholeNumbers, differ_by_rounding, is_copy};
use crate::{Scale, TableError, TableOptions, labels, questions};

/// The reading of the grid once all is inferred. Any codes are added to its markers.
pub(crate) fn settled(grid: &mut Grid, options: &TableOptions) -> Result<Draft> {
    let mut draft = Draft::read(grid, Vec::new(), options)?;
    if options.is_verbatim() {
        return Ok(draft);
    }

    let inferences = Reader { grid, draft: &draft, options }.inferences()?;
    if !inferences.is_empty() {
        for (column, code) in crate::inference::codes(&inferences) {
            grid.markers.add_code(column, code.value);
        }
        // A large table must not be held twice.
        drop(draft);
        draft = Draft::read(grid, inferences, options)?;
    }
    questions::check_cost_of_gaps(grid, &draft, options)?;
    Ok(draft)
}

/// A column that is in use: the feature at some place, or else the target.
#[derive(Clone, Copy)]
struct Used<'a> {
    field: &'a Field,
    place: Option<usize>,
}

/// The codes of a table, each with its column.
#[derive(Default)]
struct TableCodes {
    sure: Vec<(usize, Tally)>,
    doubtful: Vec<(usize, Tally)>,
}

struct Reader<'a> {
    grid: &'a Grid<'a>,
    draft: &'a Draft,
    options: &'a TableOptions,
}

impl Reader<'_> {
    fn inferences(&self) -> Result<Vec<Inference>> {
        let target = Used { field: &self.draft.roles.target, place: None };
        self.check_target_varies(target)?;

        let mut found = Vec::new();
        let mut features = Vec::new();
        for (place, field) in self.draft.roles.features.iter().enumerate() {
            let feature = Used { field, place: Some(place) };
            match self.meaning_of_numbers(feature) {
                _ if field.is_as_is => {}
                Some(what) => found.push(Inference { column: field.column, what }),
                None => features.push(feature),
            }
        }
        if self.draft.rows.target.values.len() < FEWEST_ROWS {
            return Ok(found);
        }

        let TableCodes { mut sure, mut doubtful } =
            self.codes(&[&features[..], &[target]].concat());
        let copies = self.copies(&features, target, &sure)?;
        sure.retain(|(column, _)| !copies.contains(column));
        doubtful.retain(|(column, _)| !copies.contains(column));
        if !doubtful.is_empty() {
            return Err(questions::of_codes(self.grid, self.draft, &doubtful, &sure, self.options));
        }

        found.extend(copies.into_iter().map(|column| Inference { column, what: Inferred::Copy }));
        found.extend(
            sure.into_iter().map(|(column, code)| Inference { column, what: Inferred::Code(code) }),
        );
        Ok(found)
    }

    fn values(&self, used: Used) -> Vec<f64> {
        match used.place {
            Some(place) => self.draft.rows.feature(place).collect(),
            None => self.draft.rows.target.values.clone(),
        }
    }

    /// With NaN for each of the column's own codes.
    fn values_without(&self, used: Used, codes: &[(usize, Tally)]) -> Vec<f64> {
        let mut values = self.values(used);
        for (_, code) in codes.iter().filter(|(column, _)| *column == used.field.column) {
            values
                .iter_mut()
                .filter(|value| **value == code.value)
                .for_each(|value| *value = f64::NAN);
        }
        values
    }

    fn check_target_varies(&self, target: Used) -> Result<()> {
        let is_scaled = self.options.scale == Scale::Auto && !target.field.is_as_is;
        if is_scaled && differ_by_rounding(&self.draft.rows.target.values) {
            let cause =
                format!("the target {} is constant, up to rounding", quoted(&target.field.name));
            let fix = format!("choose another {}", self.grid.say.key("target"));
            return Err(TableError::new(cause, fix));
        }
        Ok(())
    }

    /// What a feature's numbers are, if they are no amounts.
    fn meaning_of_numbers(&self, feature: Used) -> Option<Inferred> {
        let column = feature.field.column;
        let profile = &self.draft.survey.profiles[column];
        let is_chosen = self.options.features.is_some();
        if feature.field.kind != Kind::Number {
            return None;
        }

        let values = self.values(feature);
        if !profile.is_whole() {
            let is_scaled = self.options.scale == Scale::Auto;
            return (is_scaled && differ_by_rounding(&values)).then_some(Inferred::Constant);
        }
        if profile.is_padded() {
            // The limits are those of any other text.
            let distinct = values.iter().map(|value| value.to_bits()).unique().count();
            let is_varied = distinct > MAX_LEVELS || mostly_differ(distinct, values.len());
            return Some(if is_varied && !is_chosen {
                Inferred::Identifier
            } else {
                Inferred::Classes
            });
        }
        let numbers = WholeNumbers {
            heading: &self.grid.headings[column],
            is_first: column == 0,
            filled: profile.filled(),
            may_be_design: self.options.scale == Scale::None
                || self.draft.roles.features.len() == 1,
        };
        (!is_chosen && numbers.is_identifier(&values)).then_some(Inferred::Identifier)
    }

    fn codes(&self, columns: &[Used]) -> TableCodes {
        if self.options.missing_values.is_some() {
            return TableCodes::default();
        }
        let first_look = self.codes_given(columns, &[]);
        // A code that is plain in one column gives itself away in the others.
        let known = first_look.sure.iter().map(|(_, code)| code.value).collect_vec();
        if known.is_empty() { first_look } else { self.codes_given(columns, &known) }
    }

    fn codes_given(&self, columns: &[Used], known: &[f64]) -> TableCodes {
        let TableOptions { scale, positive, .. } = self.options;
        let positive = positive.as_ref().map(|class| class.trim().parse::<f64>().ok());
        let mut all = TableCodes::default();

        for &used in
            columns.iter().filter(|used| used.field.kind == Kind::Number && !used.field.is_as_is)
        {
            let is_target = used.place.is_none();
            // Labels that are taken as they are lie in [-1, 1], where -1 is no code.
            if is_target && *scale == Scale::None && positive.is_none() {
                continue;
            }
            let context = Context { known, minds_outliers: is_target && positive.is_none() };
            let found = codes::find(&self.values(used), &context);

            let is_no_class = |code: &Tally| !is_target || positive != Some(Some(code.value));
            let of_column = |codes: Vec<Tally>| {
                codes
                    .into_iter()
                    .filter(is_no_class)
                    .map(|code| (used.field.column, code))
                    .collect_vec()
            };
            all.sure.extend(of_column(found.sure));
            all.doubtful.extend(of_column(found.doubtful));
        }
        all
    }

    /// The columns from which the target can be read off.
    fn copies(
        &self,
        features: &[Used],
        target: Used,
        codes: &[(usize, Tally)],
    ) -> Result<Vec<usize>> {
        if self.options.features.is_some() {
            return Ok(Vec::new());
        }
        let categorical = self.grid.directory.find_all(&self.options.categorical, "categorical")?;
        let labels = self.values_without(target, codes);
        let classes = labels::two_classes(&self.draft.rows.target, target.field, self.options);
        let is_amount = |used: Used| matches!(used.field.kind, Kind::Number | Kind::Date);

        let mut copies = Vec::new();
        for &feature in features {
            let values = self.values_without(feature, codes);
            let reads_off =
                |labels: &[f64], are_amounts| is_copy(&values, labels, are_amounts, features.len());
            let of_labels = reads_off(&labels, is_amount(feature) && is_amount(target));
            if of_labels || classes.as_ref().is_some_and(|classes| reads_off(classes, false)) {
                copies.push(feature.field);
            }
        }

        // A key that says how to encode a column, or a pipeline that names it, counts on its being there.
        let named = self.options.handover.as_ref().map_or(&[][..], |handover| &handover.named);
        match copies
            .iter()
            .find(|field| named.contains(&field.name) || categorical.contains(&field.column))
        {
            Some(field) => Err(questions::of_named_copy(self.grid, field.column, self.options)),
            None => Ok(copies.iter().map(|field| field.column).collect()),
        }
    }
}
