//! One reading of the grid's rows, under the inferences that have been made so far.

use crate::error::{Result, line_at};
use crate::grid::Grid;
use crate::inference::{Inference, Inferred};
use crate::profile::{Survey, survey};
use crate::report::counted;
use crate::roles::Roles;
use crate::rows::Rows;
use crate::{Cells, TableOptions, notation, row_reader, unused_columns};

pub(crate) struct Draft {
    pub survey: Survey,
    /// The column that was found to group the rows.
    pub identifier: Option<Cells>,
    pub roles: Roles,
    pub rows: Rows,
    /// Those that it was given, and the classes that it has merged.
    pub inferences: Vec<Inference>,
    pub notices: Vec<String>,
}

impl Draft {
    /// The grid's markers must hold the codes among the `inferences`.
    pub fn read(grid: &Grid, inferences: Vec<Inference>, options: &TableOptions) -> Result<Self> {
        let survey = survey(grid)?;
        let profiles = &survey.profiles;
        let mut notices = notices_of_skipped(grid, &survey);

        let (identifiers, cells): (Vec<_>, Vec<_>) =
            unused_columns::identifiers(grid, profiles, options)?.into_iter().unzip();
        let mut roles = Roles::assign(grid, profiles, &identifiers, &inferences, options)?;
        notation::settle(grid, profiles, &mut roles, options, &mut notices)?;
        let rows = row_reader::read(grid, survey.rows, &roles, options, &mut notices)?;

        let identifier = cells.into_iter().next();
        let mut draft = Self { survey, identifier, roles, rows, inferences, notices };
        if !options.is_verbatim() {
            draft.merge_dotted_classes();
            draft.level_constants();
        }
        Ok(draft)
    }

    fn merge_dotted_classes(&mut self) {
        let Rows { features, levels, target, .. } = &mut self.rows;
        let width = levels.len();
        let mut merged = Vec::new();

        if !self.roles.target.is_as_is {
            let example = target.levels.merge_dotted(target.values.iter_mut());
            merged.push((self.roles.target.column, example));
        }
        for (place, field) in
            self.roles.features.iter().enumerate().filter(|(_, field)| !field.is_as_is)
        {
            let example = levels[place].merge_dotted(features[place..].iter_mut().step_by(width));
            merged.push((field.column, example));
        }

        let inference = |(column, example): (usize, Option<String>)| {
            Some(Inference { column, what: Inferred::Dotted(example?) })
        };
        self.inferences.extend(merged.into_iter().filter_map(inference));
    }

    /// A column that `features` names is never left out, so its roundings are evened out instead.
    fn level_constants(&mut self) {
        for (place, field) in self.roles.features.iter().enumerate() {
            let constant = Inference { column: field.column, what: Inferred::Constant };
            if self.inferences.contains(&constant) {
                let mut known = self.rows.feature_mut(place).filter(|value| !value.is_nan());
                let first = known.next().map_or(0.0, |value| *value);
                known.for_each(|value| *value = first);
            }
        }
    }
}

fn notices_of_skipped(grid: &Grid, Survey { skipped, .. }: &Survey) -> Vec<String> {
    let mut notices = Vec::new();
    if skipped.comments > 0 {
        notices.push(format!("Skipped {} among the rows.", counted(skipped.comments, "comment")));
    }

    if let Some(&first) = skipped.headers.first() {
        notices.push(format!(
            "Skipped {} of headings (first on line {}). If that is data, set {}.",
            counted(skipped.headers.len(), "further row"),
            line_at(grid.text, first),
            grid.say.setting("one_header", true)
        ));
    }
    notices
}
