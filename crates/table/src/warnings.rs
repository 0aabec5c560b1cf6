//! Signs that a table was read otherwise than it was meant.

use itertools::{Either, Itertools};

use crate::grid::Grid;
use crate::names::fold;
use crate::profile::{Kind, Profile};
use crate::report::{counted, listed, quoted};
use crate::roles::{Field, Roles};
use crate::rows::Rows;
use crate::signs::{Extreme, FAR, FEWEST_ROWS, is_copy};
use crate::{Column, Missing, Scale, TableOptions, Warning};

const NAMING_WORDS: [&str; 8] = ["index", "number", "no", "nr", "code", "key", "serial", "record"];

struct Reading<'a> {
    grid: &'a Grid<'a>,
    profiles: &'a [Profile],
    roles: &'a Roles,
    rows: &'a Rows,
    options: &'a TableOptions,
}

pub(crate) fn find(
    grid: &Grid,
    profiles: &[Profile],
    roles: &Roles,
    rows: &Rows,
    options: &TableOptions,
) -> Vec<Warning> {
    if options.is_verbatim() {
        return Vec::new();
    }
    let reading = Reading { grid, profiles, roles, rows, options };
    let of_text = [reading.leading_zeros(), reading.dotted_classes(), reading.costly_columns()];
    let of_values = (rows.target.values.len() >= FEWEST_ROWS).then(|| {
        [reading.far_out_codes(), reading.outlying_label(), reading.identifiers(), reading.copies()]
    });
    of_values.into_iter().flatten().chain(of_text).flatten().collect()
}

impl Reading<'_> {
    /// The target, or else the feature at this place, in the rows kept.
    fn values(&self, place: Option<usize>) -> impl Iterator<Item = f64> + Clone {
        match place {
            None => Either::Left(self.rows.target.values.iter().copied()),
            Some(place) => Either::Right(
                self.rows.features[place..].iter().copied().step_by(self.roles.features.len()),
            ),
        }
    }

    fn features(&self, is_chosen: impl Fn(usize, &Field) -> bool) -> Vec<&Field> {
        self.roles
            .features
            .iter()
            .enumerate()
            .filter(|(place, field)| is_chosen(*place, field))
            .map(|(_, field)| field)
            .collect()
    }

    /// The key's line, with these columns added to those that it has.
    fn adding(&self, key: &str, given: &[Column], fields: &[&Field]) -> Option<String> {
        let named = |field: &&Field| match self
            .grid
            .headings
            .iter()
            .filter(|heading| **heading == field.name)
            .count()
        {
            1 => Column::Name(field.name.clone()),
            _ => Column::Number(field.column + 1),
        };
        let value = |column: Column| match column {
            Column::Name(name) => toml::Value::from(name).to_string(),
            Column::Number(number) => number.to_string(),
        };
        Some(format!(
            "{key} = [{}]",
            given.iter().cloned().chain(fields.iter().map(named)).map(value).join(", ")
        ))
    }

    /// The line that leaves these features out.
    fn leaving_out(&self, fields: &[&Field]) -> Option<String> {
        match self.options.features {
            None => self.adding("ignore", &self.options.ignore, fields),
            Some(_) => self.adding(
                "features",
                &[],
                &self.features(|_, field| fields.iter().all(|out| out.column != field.column)),
            ),
        }
    }

    /// The line that makes these numbers missing, and all that is missing now.
    fn missing_too(&self, numbers: impl Iterator<Item = f64>) -> Option<String> {
        let in_use = self
            .profiles
            .iter()
            .filter_map(|profile| profile.marker.clone())
            .chain([String::new()]);
        let words = self.options.missing_values.clone().unwrap_or_else(|| in_use.collect());
        let written = |word: String| {
            if word.parse::<i64>().is_ok() { word } else { toml::Value::from(word).to_string() }
        };
        let all = numbers.map(|number| number.to_string()).chain(words).unique();
        Some(format!("missing_values = [{}]", all.map(written).join(", ")))
    }

    fn far_out_codes(&self) -> Option<Warning> {
        let features =
            self.roles.features.iter().enumerate().map(|(place, field)| (Some(place), field));
        let numeric = features
            .chain([(None, &self.roles.target)])
            .filter(|(_, field)| field.kind == Kind::Number);
        let ends = numeric
            .flat_map(|(place, field)| {
                Extreme::both(self.values(place)).into_iter().map(move |end| (field, end))
            })
            .collect_vec();
        let codes = ends
            .iter()
            .filter(|(_, end)| end.is_code())
            .map(|(_, end)| end.value)
            .unique_by(|value| value.to_bits())
            .collect_vec();
        let found = ends.iter().filter(|(_, end)| codes.contains(&end.value));
        let (cells, names) = (
            found.clone().map(|(_, end)| end.count).sum(),
            found.map(|(field, _)| &field.name).collect_vec(),
        );
        let sign = format!(
            "{} stands far from the other values in {} of {}. If it means that a value is missing",
            codes.iter().take(5).join(" or "),
            counted(cells, "cell"),
            listed(&names)
        );
        (!codes.is_empty()).then(|| Warning { sign, remedy: self.missing_too(codes.into_iter()) })
    }

    fn outlying_label(&self) -> Option<Warning> {
        let TableOptions { scale, positive, .. } = self.options;
        let is_mapped =
            self.roles.target.kind == Kind::Number && *scale == Scale::Auto && positive.is_none();
        let ends = Extreme::both(self.values(None));
        let end = ends.iter().find(|end| is_mapped && end.count == 1 && end.distance() > FAR)?;
        let sign = format!(
            "The target {} is {} in one row and from {} to {} in all others, so that row sets the labels' range. If it is an error",
            quoted(&self.roles.target.name),
            end.value,
            end.others.0,
            end.others.1
        );
        Some(Warning { sign, remedy: self.missing_too([end.value].into_iter()) })
    }

    fn identifiers(&self) -> Option<Warning> {
        let is_identifier = |place: usize, field: &Field| {
            let profile = &self.profiles[field.column];
            if field.kind != Kind::Number || !profile.is_whole() || self.options.features.is_some()
            {
                return false;
            }
            let sorted = self
                .values(Some(place))
                .filter(|value| !value.is_nan())
                .sorted_by(f64::total_cmp)
                .collect_vec();
            let (count, distinct) = (sorted.len(), sorted.iter().dedup().count());
            if count < FEWEST_ROWS || 10 * distinct < 9 * count {
                return false;
            }
            let heading = fold(&self.grid.headings[field.column]);
            let is_named = heading
                .rsplit([' ', '_', '.', '-'])
                .find(|word| !word.is_empty())
                .is_some_and(|word| NAMING_WORDS.contains(&word));
            let fills_its_range = distinct == count
                && sorted[count - 1] - sorted[0] < profile.filled() as f64
                && sorted[0] <= 1.0;
            is_named
                || fills_its_range
                || (field.column == 0 && heading.is_empty() && sorted[0] >= 1e4)
        };
        let fields = self.features(is_identifier);
        let sign = format!(
            "Nearly every row has a whole number of its own in {}. If that only names the row",
            names(&fields)?
        );
        Some(Warning { sign, remedy: self.leaving_out(&fields) })
    }

    fn copies(&self) -> Option<Warning> {
        let is_amount = |field: &Field| matches!(field.kind, Kind::Number | Kind::Date);
        let fields = self.features(|place, field| {
            let pairs = self.values(Some(place)).zip(self.values(None));
            is_copy(pairs, is_amount(field) && is_amount(&self.roles.target))
        });
        let sign = format!(
            "The target can be read off {}. If that would not be known in advance",
            names(&fields)?
        );
        Some(Warning { sign, remedy: self.leaving_out(&fields) })
    }

    fn leading_zeros(&self) -> Option<Warning> {
        let padded = |field: &Field| {
            let profile = &self.profiles[field.column];
            profile.padded.as_deref().filter(|_| field.kind == Kind::Number && profile.is_whole())
        };
        let fields = self.features(|_, field| padded(field).is_some());
        let sign = format!(
            "Numbers such as {} in {} are taken as amounts. If they are codes",
            quoted(padded(fields.first()?)?),
            names(&fields)?
        );
        Some(Warning {
            sign,
            remedy: self.adding("categorical", &self.options.categorical, &fields),
        })
    }

    fn dotted_classes(&self) -> Option<Warning> {
        let features = self.roles.features.iter().zip(&self.rows.levels);
        [(&self.roles.target, &self.rows.target.levels)].into_iter().chain(features).find_map(|(field, levels)| {
            let has = |plain: &str| levels.names.iter().any(|name| name == plain);
            let (dotted, plain) = levels.names.iter().find_map(|name| Some((name, name.strip_suffix('.').filter(|plain| has(plain))?)))?;
            let sign = format!(
                "The classes {} and {} of {} differ only by a trailing dot, and are kept apart. If they are the same",
                quoted(plain), quoted(dotted), quoted(&field.name)
            );
            Some(Warning { sign, remedy: None })
        })
    }

    fn costly_columns(&self) -> Option<Warning> {
        let all = self.rows.target.values.len() + self.rows.dropped.len();
        let missing = |field: &Field| self.profiles[field.column].missing;
        let fields = self.features(|_, field| {
            self.options.missing == Missing::Drop && missing(field) > 2 && 4 * missing(field) >= all
        });
        let worst = fields.iter().max_by_key(|field| missing(field))?;
        let cost = format!(
            "Column {} alone costs {} of the {all} rows",
            quoted(&worst.name),
            missing(worst)
        );
        Some(match &self.profiles[worst.column].marker {
            Some(marker) if worst.kind == Kind::Text && self.options.missing_values.is_none() => {
                Warning {
                    sign: format!(
                        "{cost}, as {} is taken for a missing cell. If it is a value",
                        quoted(marker)
                    ),
                    remedy: Some("missing_values = [\"\"]".to_owned()),
                }
            }
            _ => Warning {
                sign: format!("{cost}. To keep them, fill it in with `missing`; to do without it"),
                remedy: self.leaving_out(&fields),
            },
        })
    }
}

/// `None` for no columns.
fn names(fields: &[&Field]) -> Option<String> {
    (!fields.is_empty()).then(|| listed(&fields.iter().map(|field| &field.name).collect_vec()))
}
