//! Which rows of a table belong together, and whether they follow each other in time.
//!
//! It works on plain [`Cells`], so a file and a data frame are judged by the same rules.
//! `docs/tables.md` outlines them.

mod cells;
mod copies;
mod identifier;
mod stated;
mod time;

use stabilab_sampler::Groups;

use self::cells::groups_of;
pub use self::cells::{Cells, Meaning};
pub use self::identifier::find_identifier;
pub(crate) use self::identifier::{names_identifier, words};
pub use self::stated::{Evidence, Stated};
use crate::TableError;
use crate::error::Result;
use crate::report::{counted, quoted};

/// The rows that stay on one side of every split.
#[derive(Clone, Debug)]
pub struct Structure {
    /// In time order, a group is the rows of one time.
    pub groups: Groups,
    /// The groups from the earliest, if the rows are in time order.
    pub timeline: Option<Vec<usize>>,
    /// What was found, and how to undo it.
    pub notices: Vec<String>,
    /// How many rows are copies that the user keeps apart.
    pub loose_copies: usize,
}

impl Structure {
    /// Rows that have nothing to do with each other.
    pub fn independent(rows: usize) -> Self {
        Self { groups: Groups::singles(rows), timeline: None, notices: Vec::new(), loose_copies: 0 }
    }

    /// Follows what the user has stated, and looks for the rest.
    ///
    /// # Errors
    ///
    /// If the rows have both groups and a time order, or a stated time is missing.
    pub fn find(evidence: &Evidence) -> Result<Self> {
        let Evidence { group, identifier, order, spelling, .. } = evidence;
        if let Some(times) = order.named() {
            if group.named().is_some() {
                let cause = "a split can keep groups apart or run forward in time, but not both";
                let fix = format!("remove {} or {}", spelling.key("group"), spelling.key("order"));
                return Err(TableError::new(cause, fix));
            }
            let notice = format!("Time runs forward by {}.", quoted(&times.name));
            return Ok(Self::in_time(&time::stated(times, *spelling)?, notice));
        }

        let grouped = Self::grouped(evidence);
        if !matches!(order, Stated::Nothing) || group.named().is_some() {
            return Ok(grouped);
        }
        let undo = spelling.setting("order", "none");
        let dated = evidence.dates.iter().find_map(|dates| Some((dates, time::sorted(dates)?)));
        match (dated, identifier) {
            (Some((dates, _)), Some(identifier)) => {
                let cause = format!(
                    "the rows are in the order of {}, and repeat in {}",
                    quoted(&dates.name),
                    quoted(&identifier.name)
                );
                let fix = format!(
                    "to score on new groups, set {}; to score on later rows, set {}",
                    spelling.setting("group", identifier.name.as_str()),
                    spelling.setting("order", dates.name.as_str())
                );
                Err(TableError::new(cause, fix))
            }
            (Some((dates, times)), None) => {
                let name = quoted(&dates.name);
                let notice = format!(
                    "The rows are in the order of {name}, so time runs forward. If they are independent, set {undo}."
                );
                Ok(Self::in_time(&times, notice))
            }
            (None, Some(_)) => Ok(grouped),
            // Whoever denies groups has said that like neighbours are no concern.
            (None, None) if matches!(group, Stated::None) => Ok(grouped),
            (None, None) => match time::dependence(evidence, &grouped.groups) {
                None => Ok(grouped),
                Some(correlation) => {
                    let notice = format!(
                        "The labels of neighbouring rows have a correlation of {correlation:.2}, so the rows are taken \
                         to be in time order. If they are independent, set {undo}."
                    );
                    Ok(Self::in_time(&Cells::row_numbers(grouped.groups.rows()).values, notice))
                }
            },
        }
    }

    fn in_time(times: &[f64], notice: String) -> Self {
        let groups = groups_of(times);
        let time_of = |group: usize| times[groups.members(group)[0].index()];
        let mut timeline: Vec<usize> = (0..groups.count()).collect();
        timeline.sort_by(|&a, &b| time_of(a).total_cmp(&time_of(b)));
        Self { groups, timeline: Some(timeline), notices: vec![notice], loose_copies: 0 }
    }

    fn grouped(evidence: &Evidence) -> Self {
        let mut structure = Self::independent(evidence.target.values.len());
        let undo =
            format!("To keep them apart, set {}.", evidence.spelling.setting("group", "none"));
        if let Some(column) = evidence.group.named().or(evidence.identifier.as_ref()) {
            structure.groups = groups_of(&column.values);
            let count = counted(structure.groups.count(), "group");
            let found = format!("Grouped the rows by {}, into {count}.", quoted(&column.name));
            let is_stated = evidence.group.named().is_some();
            structure.notices.push(if is_stated { found } else { format!("{found} {undo}") });
        }

        let columns: Vec<&Cells> = evidence.features.iter().chain([&evidence.target]).collect();
        let Some(contents) = copies::find(&columns) else { return structure };
        let loose = structure.groups.duplicates(&contents);
        if matches!(evidence.group, Stated::None) {
            structure.loose_copies = loose;
        } else if loose > 0 {
            structure.groups = copies::joined(&structure.groups, &contents);
            structure.notices.push(format!(
                "Grouped {} with the rows that they copy exactly, which leaves {}. {undo}",
                counted(loose, "row"),
                counted(structure.groups.count(), "group")
            ));
        }
        structure
    }
}
