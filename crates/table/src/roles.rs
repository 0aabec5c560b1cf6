//! Decides which columns are used, and for what.

use crate::error::Result;
use crate::grid::Grid;
use crate::inference::{Inference, Inferred};
use crate::limits::MAX_LEVELS;
use crate::names::fold;
use crate::profile::{Kind, Profile};
use crate::report::quoted;
use crate::spelling::Spelling;
use crate::{Column, ColumnReport, Scale, TableError, TableOptions};

/// In fewer rows than this, 1, 2, 3 may well be measurements.
const SHORTEST_INDEX: usize = 5;

/// A column that is used.
#[derive(Clone)]
pub(crate) struct Field {
    pub column: usize,
    pub name: String,
    pub kind: Kind,
    /// Which of a cell's two readings holds.
    pub convention: usize,
    /// How it is encoded, to follow its name in a sentence.
    pub note: String,
    /// Whether the user has ruled out any inference about it.
    pub is_as_is: bool,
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
        inferences: &[Inference],
        options: &TableOptions,
    ) -> Result<Self> {
        let say = options.spelling;
        let mut claims = Claims {
            grid,
            profiles,
            as_is: grid.directory.find_all(&options.as_is, "as_is")?,
            keys: vec![None; profiles.len()],
        };

        let mut target = claims.claim(&options.target, "target")?;
        // Of two declared classes such as +1 and -1, the larger number is the positive one.
        if profiles[target.column].has_two_numbers() {
            target.kind = Kind::Number;
        }

        let weight =
            options.weight.as_ref().map(|column| claims.claim(column, "weight")).transpose()?;
        // Whatever is no number is then refused at its line.
        let weight = weight.map(|weight| Field { kind: Kind::Number, ..weight });

        let group =
            options.group.named().map(|column| claims.claim(column, "group")).transpose()?;
        let group = group.map(|group| Field { kind: Kind::Text, ..group });

        let named =
            options.features.iter().flatten().map(|column| claims.claim(column, "features"));
        let mut features = named.collect::<Result<Vec<_>>>()?;
        for column in &options.ignore {
            claims.claim(column, "ignore")?;
        }

        let mut categorical = claims.categorical(&options.categorical)?;
        let padded = inferences.iter().filter(|inference| inference.what == Inferred::Classes);
        categorical.extend(padded.map(|inference| inference.column));

        // Each column that no key has claimed is a feature, unless there is a reason against it.
        let mut left_out = Vec::new();
        for (column, &key) in claims.keys.iter().enumerate() {
            let is_wanted = categorical.contains(&column) || claims.as_is.contains(&column);
            let mut of_column = inferences.iter().filter(|inference| inference.column == column);
            let reason = match key {
                Some("ignore") => Some(format!("it is named in {}", say.key("ignore"))),
                Some(_) => continue,
                None if identifiers.contains(&column) => Some("it groups the rows".to_owned()),
                None if options.features.is_some() => {
                    Some(format!("it is not in {}", say.key("features")))
                }
                None if is_wanted && profiles[column].filled() > 0 => None,
                None => of_column
                    .find_map(|inference| inference.reason_to_leave_out(grid, options))
                    .or_else(|| {
                        reason_to_leave_out(grid, column, &profiles[column], options.scale)
                    }),
            };
            match reason {
                Some(reason) => left_out.push((column, reason)),
                None => features.push(claims.field(column)),
            }
        }

        // A table whose only candidate is constant is a construction about its labels alone.
        let mut unclaimed = left_out.iter().filter(|(column, _)| claims.keys[*column].is_none());
        if features.is_empty()
            && let (Some((column, reason)), None) = (unclaimed.next(), unclaimed.next())
            && reason == CONSTANT
        {
            let column = *column;
            features.push(Field { is_as_is: true, ..claims.field(column) });
            left_out.retain(|(other, _)| *other != column);
        }

        for feature in features.iter_mut().filter(|feature| categorical.contains(&feature.column)) {
            feature.kind = Kind::Text;
        }

        let roles = Self { target, weight, group, features, left_out };
        roles.check_features(say)?;
        Ok(roles)
    }

    pub fn check_features(&self, say: Spelling) -> Result<()> {
        if !self.features.is_empty() {
            return Ok(());
        }
        let reason =
            |(column, reason): &(usize, String)| format!(" (column {}: {reason})", column + 1);
        let reasons: String = self.left_out.iter().take(5).map(reason).collect();
        let cause = format!("no column is left as a feature{reasons}");
        Err(TableError::new(cause, format!("name the columns to use in {}", say.key("features"))))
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
            let kind = profile.kind().name().into();
            let role = role.into();
            let note = note.into();
            reports.push(ColumnReport { name, kind, role, missing: profile.missing, note });
        }
        reports
    }
}

/// Which key has named each column so far.
struct Claims<'a> {
    grid: &'a Grid<'a>,
    profiles: &'a [Profile],
    as_is: Vec<usize>,
    keys: Vec<Option<&'static str>>,
}

impl Claims<'_> {
    fn field(&self, column: usize) -> Field {
        Field {
            column,
            name: self.grid.name(column),
            kind: self.profiles[column].kind(),
            convention: 0,
            note: String::new(),
            is_as_is: self.as_is.contains(&column),
        }
    }

    /// Refuses a column that another key has named, or that is empty.
    fn claim(&mut self, column: &Column, key: &'static str) -> Result<Field> {
        let field = self.field(self.grid.directory.find(column, key)?);
        let name = quoted(&field.name);
        let spelled = self.grid.say.key(key);

        match self.keys[field.column].replace(key) {
            Some(other) if key != "ignore" || other != key => {
                let other = self.grid.say.key(other);
                let cause = format!("column {name} is named in {other} and again in {spelled}");
                Err(TableError::new(cause, format!("remove it from {spelled}")))
            }
            _ if field.kind == Kind::Empty && key != "ignore" => {
                Err(TableError::new(format!("column {name} is empty"), format!("change {spelled}")))
            }
            _ => Ok(field),
        }
    }

    /// The places of these columns, none of which may have another role than that of a feature.
    fn categorical(&self, columns: &[Column]) -> Result<Vec<usize>> {
        let say = self.grid.say;
        let places = self.grid.directory.find_all(columns, "categorical")?;
        for &column in &places {
            if let Some(key @ ("target" | "weight" | "group")) = self.keys[column] {
                let name = quoted(&self.grid.name(column));
                let cause = format!("column {name} is the {}, and no feature", say.key(key));
                let fix = format!("remove it from {}", say.key("categorical"));
                return Err(TableError::new(cause, fix));
            }
        }
        Ok(places)
    }
}

/// Whether so many `distinct` values among so many cells are too many to be classes.
pub(crate) fn mostly_differ(distinct: usize, cells: usize) -> bool {
    distinct > 20 && 2 * distinct > cells
}

/// Why a column that the user has said nothing of is no feature, if it is none.
fn reason_to_leave_out(
    grid: &Grid,
    column: usize,
    profile: &Profile,
    scale: Scale,
) -> Option<String> {
    let kind = profile.kind();
    let filled = profile.filled();
    let distinct = profile.distinct();

    let heading = grid.headings[column].as_str();
    let folded = fold(heading);
    // These are how pandas and R head their row names.
    let is_unnamed = (grid.has_header && column == 0 && heading.is_empty())
        || folded.starts_with("unnamed: 0")
        || ["rownames", "row.names"].contains(&folded.as_str());
    let is_id = folded.rsplit([' ', '_', '.', '-']).next() == Some("id")
        || heading.ends_with("Id")
        || heading.strip_suffix("ID").is_some_and(|rest| rest.ends_with(char::is_lowercase));
    let is_index = is_id || ["index", "row", "no", "no.", "#"].contains(&folded.as_str());
    let is_varied = (distinct == filled && filled > 2) || mostly_differ(distinct, filled);

    let reason = match () {
        _ if kind == Kind::Empty => "it is empty",
        _ if grid.short_header && column == 0 => {
            "it holds row names, as the header is one cell short"
        }
        _ if is_unnamed || profile.is_row_names() => "it holds row names",
        _ if is_index && profile.counts_rows() => "it numbers the rows",
        _ if profile.is_identifier() => "it says which query a row belongs to",
        _ if profile.mixes_codes() && profile.missing <= filled => {
            "it is an identifier, as it mixes numbers with codes that seldom repeat"
        }
        // Numbers that are not scaled are a construction, and count as they stand.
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
        _ if kind == Kind::Text
            && is_varied
            && let Some(unit) = profile.unit() =>
        {
            return Some(format!(
                "its numbers have the unit {}; remove that to use it",
                quoted(unit)
            ));
        }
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
