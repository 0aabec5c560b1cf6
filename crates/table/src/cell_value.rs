//! The number that one cell stands for, or why it is refused.

use crate::cell::{Cell, Written};
use crate::error::Result;
use crate::grid::Grid;
use crate::profile::Kind;
use crate::report::quoted;
use crate::roles::Field;
use crate::{Missing, Scale, TableError, TableOptions};

/// The population's own limit, checked here so that the line can be named.
const LARGEST_VALUE: f64 = 1e50;

/// What a column is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Target,
    Weight,
    Group,
    Feature,
}

impl Role {
    /// The key that gives a column this role.
    fn key(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Weight => "weight",
            Self::Group => "group",
            Self::Feature => "features",
        }
    }
}

/// NaN if the cell is missing, and 0 for any text.
pub(crate) fn value(
    written: Written,
    grid: &Grid,
    field: &Field,
    role: Role,
    options: &TableOptions,
) -> Result<f64> {
    let say = options.spelling;
    let refuse = |fault: &str, fix: &str| {
        let cause =
            format!("{} in column {} {fault}", quoted(&written.text()), quoted(&field.name));
        let other_fix = match role {
            Role::Feature if options.features.is_none() => {
                format!("add the column to {}", say.key("ignore"))
            }
            _ => format!("change {}", say.key(role.key())),
        };
        Err(TableError::new(cause, format!("{fix}, or {other_fix}")))
    };

    let reading = match (grid.markers.parse(field.column, written), field.kind) {
        (Cell::Unlisted, Kind::Text) => return Ok(0.0),
        // The rows that name no group make one, which cannot leak.
        (Cell::Missing, _) if role == Role::Group && options.missing == Missing::Mark => {
            return Ok(0.0);
        }
        (Cell::Missing | Cell::Unlisted, _) if options.missing == Missing::Error => {
            let mut fix = format!("fill it in, set {}", say.either("missing", ["drop", "mean"]));
            if options.missing_values.is_none() && written.parse().is_value() {
                fix += &format!(", name the column in {} if it is a value", say.key("as_is"));
            }
            return refuse("is a missing value", &fix);
        }
        (Cell::Missing | Cell::Unlisted, _) => return Ok(f64::NAN),
        (_, Kind::Text) => return Ok(0.0),
        (Cell::YesNo(yes), Kind::YesNo) => return Ok(yes.into()),
        (Cell::Number(readings), Kind::Number) if readings != [None; 2] => {
            readings[field.convention]
        }
        (Cell::Date(readings), Kind::Date) if readings != [None; 2] => readings[field.convention],
        (_, Kind::Date) => return refuse("is no full date", "write it as 2024-01-31 or NA"),
        _ => {
            let mut fix =
                format!("correct it, list it in {} if it means none", say.key("missing_values"));
            if role == Role::Feature {
                fix +=
                    &format!(", name the column in {} if it holds classes", say.key("categorical"));
            }
            return refuse("is no plain number", &fix);
        }
    };

    let is_raw_label =
        role == Role::Target && options.scale == Scale::None && options.positive.is_none();
    match reading {
        None => refuse(
            "has the other decimal mark",
            &format!("correct it, change {}", say.key("decimal")),
        ),
        Some(value) if value.is_infinite() => refuse("is infinite", "correct it, write NA"),
        Some(value) if role == Role::Weight && value < 0.0 => {
            refuse("is a negative weight", "correct it")
        }
        Some(value) if value.abs() > LARGEST_VALUE => {
            refuse("is beyond ±1e50", "rescale the column")
        }
        Some(value) if is_raw_label && value.abs() > 1.0 => {
            let fix = format!("set {}, set {}", say.setting("scale", "auto"), say.key("positive"));
            refuse("is a label outside [-1, 1]", &fix)
        }
        Some(value) => Ok(value),
    }
}
