//! Decides which columns are used, and for what.

use crate::error::Result;
use crate::grid::Grid;
use crate::limits::MAX_LEVELS;
use crate::names::{Directory, fold};
use crate::profile::{Kind, Profile};
use crate::report::quoted;
use crate::{Column, ColumnReport, Scale, TableError, TableOptions};

/// In fewer rows than this, 1, 2, 3 may well be measurements.
const SHORTEST_INDEX: usize = 5;

/// A column that is used.
pub(crate) struct Field {
    pub column: usize,
    pub name: String,
    pub kind: Kind,
    /// Which of a cell's two readings holds.
    pub convention: usize,
    /// How it is encoded, to follow its name in a sentence.
    pub note: String,
}

pub(crate) struct Roles {
    pub target: Field,
    pub weight: Option<Field>,
    pub group: Option<Field>,
    pub features: Vec<Field>,
    /// Each other column, and why it is left out.
    pub left_out: Vec<(usize, String)>,
}

impl Roles {
    /// The `identifiers` are the columns that were found to group the rows.
    pub fn assign(
        grid: &Grid,
        profiles: &[Profile],
        identifiers: &[usize],
        options: &TableOptions,
    ) -> Result<Self> {
        let directory = directory(grid);
        let mut keys: Vec<Option<&str>> = vec![None; profiles.len()];
        let field = |column: usize| {
            let (name, kind) = (grid.name(column), profiles[column].kind());
            Field { column, name, kind, convention: 0, note: String::new() }
        };
        let mut claim = |column: &Column, key: &'static str| {
            let field = field(directory.find(column, key)?);
            let name = quoted(&field.name);
            match keys[field.column].replace(key) {
                Some(other) if key != "ignore" || other != key => {
                    let cause = format!("column {name} is named in `{other}` and again in `{key}`");
                    Err(TableError::new(cause, format!("remove it from `{key}`")))
                }
                _ if field.kind == Kind::Empty && key != "ignore" => Err(TableError::new(
                    format!("column {name} is empty"),
                    format!("change `{key}`"),
                )),
                _ => Ok(field),
            }
        };
        let mut target = claim(&options.target, "target")?;
        // Of two declared classes such as +1 and -1, the larger number is the positive one.
        if profiles[target.column].has_two_numbers() {
            target.kind = Kind::Number;
        }
        let weight = options.weight.as_ref().map(|column| claim(column, "weight")).transpose()?;
        // Whatever is no number is then refused at its line.
        let weight = weight.map(|weight| Field { kind: Kind::Number, ..weight });
        let group = options.group.named().map(|column| claim(column, "group")).transpose()?;
        let group = group.map(|group| Field { kind: Kind::Text, ..group });
        let named = options.features.iter().flatten().map(|column| claim(column, "features"));
        let mut features = named.collect::<Result<Vec<_>>>()?;
        for column in &options.ignore {
            claim(column, "ignore")?;
        }

        let categorical =
            options.categorical.iter().map(|column| directory.find(column, "categorical"));
        let categorical = categorical.collect::<Result<Vec<usize>>>()?;
        for &column in &categorical {
            if let Some(key @ ("target" | "weight" | "group")) = keys[column] {
                let cause =
                    format!("column {} is the `{key}`, and no feature", quoted(&grid.name(column)));
                return Err(TableError::new(cause, "remove it from `categorical`"));
            }
        }

        let mut left_out = Vec::new();
        for (column, key) in keys.into_iter().enumerate() {
            let reason = match key {
                Some("ignore") => Some("it is named in `ignore`".to_owned()),
                Some(_) => continue,
                None if identifiers.contains(&column) => Some("it groups the rows".to_owned()),
                None if options.features.is_some() => Some("it is not in `features`".to_owned()),
                None if categorical.contains(&column) && profiles[column].filled() > 0 => None,
                None => reason_to_leave_out(grid, column, &profiles[column], options.scale),
            };
            match reason {
                Some(reason) => left_out.push((column, reason)),
                None => features.push(field(column)),
            }
        }
        for feature in features.iter_mut().filter(|feature| categorical.contains(&feature.column)) {
            feature.kind = Kind::Text;
        }
        let roles = Self { target, weight, group, features, left_out };
        roles.check_features()?;
        Ok(roles)
    }

    pub fn check_features(&self) -> Result<()> {
        if !self.features.is_empty() {
            return Ok(());
        }
        let reason =
            |(column, reason): &(usize, String)| format!(" (column {}: {reason})", column + 1);
        let reasons: String = self.left_out.iter().take(5).map(reason).collect();
        let cause = format!("no column is left as a feature{reasons}");
        Err(TableError::new(cause, "name the columns to use in `features`"))
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        std::iter::once(&mut self.target).chain(&mut self.weight).chain(&mut self.features)
    }

    /// Reports on every column, and adds a notice for each that is recoded or left out.
    pub fn describe(
        &self,
        grid: &Grid,
        profiles: &[Profile],
        options: &TableOptions,
        notices: &mut Vec<String>,
    ) -> Vec<ColumnReport> {
        let mut outcomes = vec![("left out", ""); profiles.len()];
        let used = (self.features.iter().map(|field| (field, "feature")))
            .chain(self.weight.iter().map(|field| (field, "weight")))
            .chain(self.group.iter().map(|field| (field, "group")))
            .chain([(&self.target, "target")]);
        used.for_each(|(field, role)| outcomes[field.column] = (role, &field.note));
        self.left_out.iter().for_each(|(column, reason)| outcomes[*column].1 = reason);

        let mut reports = Vec::new();
        for (column, (profile, (role, note))) in profiles.iter().zip(outcomes).enumerate() {
            // Trailing separators make no column that a person would count.
            if profile.kind() == Kind::Empty
                && grid.headings[column].is_empty()
                && column + 1 == profiles.len()
            {
                continue;
            }
            let name = grid.name(column);
            let is_named = options.handover.as_ref().is_some_and(|to| to.named.contains(&name));
            match role {
                "left out" if is_named => {}
                "left out" => notices.push(format!("Left out {}: {note}.", quoted(&name))),
                _ if note.is_empty() => {}
                _ => notices.push(format!("Recoded the {role} {}: {note}.", quoted(&name))),
            }
            let (kind, role, note) = (profile.kind().name().into(), role.into(), note.into());
            reports.push(ColumnReport { name, kind, role, missing: profile.missing, note });
        }
        reports
    }
}

/// Finds the columns of this grid by name or number.
pub(crate) fn directory(grid: &Grid) -> Directory {
    let names = (0..grid.headings.len()).map(|column| grid.name(column)).collect();
    Directory::new(names, grid.has_header || !grid.declared.is_empty())
}

fn reason_to_leave_out(
    grid: &Grid,
    column: usize,
    profile: &Profile,
    scale: Scale,
) -> Option<String> {
    let (kind, filled, distinct) = (profile.kind(), profile.filled(), profile.distinct());
    let heading = grid.headings[column].as_str();
    let folded = fold(heading);
    let is_unnamed = (grid.has_header && column == 0 && heading.is_empty())
        || folded.starts_with("unnamed: 0")
        || ["rownames", "row.names"].contains(&folded.as_str());
    let is_id = folded.rsplit([' ', '_', '.', '-']).next() == Some("id")
        || heading.ends_with("Id")
        || heading.strip_suffix("ID").is_some_and(|rest| rest.ends_with(char::is_lowercase));
    let is_index = is_id || ["index", "row", "no", "no.", "#"].contains(&folded.as_str());
    let is_varied = (distinct == filled && filled > 2) || (distinct > 20 && 2 * distinct > filled);
    let reason = match () {
        _ if kind == Kind::Empty => "it is empty",
        _ if grid.short_header && column == 0 => {
            "it holds row names, as the header is one cell short"
        }
        _ if is_unnamed => "it holds row names",
        _ if is_index && profile.counts_rows() => "it numbers the rows",
        _ if profile.is_identifier() => "it says which query a row belongs to",
        _ if profile.mixes_codes() && profile.missing <= filled => {
            "it is an identifier, as it mixes numbers with codes that seldom repeat"
        }
        _ if scale == Scale::None && kind != Kind::Text => return None,
        _ if profile.missing > filled => {
            return Some(format!(
                "{} of its {} cells are missing",
                profile.missing,
                profile.missing + filled
            ));
        }
        _ if distinct == 1 && scale == Scale::Auto => CONSTANT,
        _ if profile.counts_rows() && filled >= SHORTEST_INDEX => "it numbers the rows",
        _ if is_id && profile.is_whole() => "it is an identifier, by its heading",
        _ if kind == Kind::Text && distinct > MAX_LEVELS => {
            return Some(format!("it is text with over {MAX_LEVELS} different values"));
        }
        _ if kind == Kind::Text && is_varied => {
            "it is an identifier or free text, as most values differ"
        }
        _ => return None,
    };
    Some(reason.to_owned())
}

pub(crate) const CONSTANT: &str = "it is constant";
