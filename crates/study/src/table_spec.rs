//! The keys of `[data]` that say how a table is read.

use stabilab_settings::{Amount, Content, Key, NOT_NEGATIVE, Node, Read, Scope, Section};
use stabilab_table::{Column, Missing, Scale, Stated, TableOptions};

use crate::source::shown;

/// As the `group`, it turns off the search for one.
const NO_GROUP: &str = "none";

const TABLE_KEYS: &[&str] = &[
    "kind",
    "target",
    "weight",
    "weights",
    "group",
    "positive",
    "features",
    "ignore",
    "categorical",
    "as_is",
    "missing",
    "missing_values",
    "scale",
    "separator",
    "decimal",
    "header",
    "one_header",
    "sheet",
    "encoding",
];

/// Those that are among a cell's settings as they were written. Keys that only undo an inference
/// are not, so that a stored run's cells stay the same.
const RECORDED_KEYS: &[&str] = &[
    "target",
    "weight",
    "weights",
    "group",
    "positive",
    "features",
    "ignore",
    "categorical",
    "missing_values",
    "sheet",
];

const WEIGHTS: Key = Key::real("weights", "", NOT_NEGATIVE, "a row's weight");
pub(crate) const SCALE: Key = Key::choice("scale", &["auto", "none"], "the scaling");
const MISSING: Key =
    Key::choice("missing", &["drop", "mean", "error", "keep"], "what to do about a gap");

/// How a table is to be read.
#[derive(Clone, Debug)]
pub struct TableSpec {
    options: TableOptions,
    /// The weight of each row, which may move with m.
    weights: Option<Vec<Amount>>,
    /// Its settings, as a cell records them.
    written: Vec<(&'static str, String)>,
}

impl TableSpec {
    /// Refuses any key but a table's and `other_keys`.
    pub(crate) fn allow(table: &Section<'_>, other_keys: &[&str]) -> Read<()> {
        table.allow([TABLE_KEYS, other_keys].concat())
    }

    /// Parses a table that may have `other_keys` too.
    pub(crate) fn parse(table: &Section<'_>, other_keys: &[&str]) -> Read<Self> {
        Self::allow(table, other_keys)?;
        let options = parse_options(table)?;

        let weights = table.get(WEIGHTS.name).map(|list| match options.weight {
            Some(_) => Err(list.fault("`weight` and `weights` both weigh the rows", "remove one")),
            None => list.items().iter().map(Amount::parse).collect(),
        });

        let mut written = Vec::new();
        for key in [MISSING, SCALE] {
            written.push((key.name, table.choice(key)?.to_owned()));
        }
        for &key in RECORDED_KEYS {
            // Rows without groups are the same population whether or not some were looked for.
            let is_idle = key == "group" && options.group == Stated::None;
            written.extend(table.get(key).filter(|_| !is_idle).map(|node| (key, shown(node))));
        }
        Ok(Self { options, weights: weights.transpose()?, written })
    }

    pub(crate) fn lists_weights(&self) -> bool {
        self.weights.is_some()
    }

    /// The options in one cell, whose scope records them.
    pub(crate) fn options(&self, scope: &Scope) -> Read<TableOptions> {
        for (key, text) in &self.written {
            scope.record(format!("data.{key}"), text);
        }

        let values = |weights: &Vec<Amount>| {
            weights.iter().map(|weight| weight.value(WEIGHTS, scope)).collect::<Read<Vec<f64>>>()
        };
        let mut options = self.options.clone();
        options.weights = self.weights.as_ref().map(values).transpose()?;
        Ok(options)
    }
}

fn parse_options(table: &Section<'_>) -> Read<TableOptions> {
    let column = |key: &str, node: &Node| match node.content {
        Content::Integer(_) | Content::Real(_) => {
            Ok(Column::Number(table.check(Key::count(key, "", [1, 1 << 30], "it"), node)? as usize))
        }
        _ => node.text(key).map(Column::Name),
    };

    let columns = |key: &str| {
        table
            .get(key)
            .map(|list| list.items().iter().map(|node| column(key, node)).collect())
            .transpose()
    };

    let mut options = TableOptions::new(column(
        "target",
        table.require("target", "target = \"quality\", or a column's number")?,
    )?);
    options.weight = table.get("weight").map(|node| column("weight", node)).transpose()?;

    options.group = match table.get("group").map(|node| column("group", node)).transpose()? {
        None => Stated::Nothing,
        Some(Column::Name(name)) if name == NO_GROUP => Stated::None,
        Some(column) => Stated::Is(column),
    };
    options.positive = table.text("positive")?;
    options.features = columns("features")?;
    options.ignore = columns("ignore")?.unwrap_or_default();
    options.categorical = columns("categorical")?.unwrap_or_default();
    options.as_is = columns("as_is")?.unwrap_or_default();

    options.missing = match table.choice(MISSING)? {
        _ if table.get(MISSING.name).is_none() => Missing::Unstated,
        "drop" => Missing::Drop,
        "mean" => Missing::Mean,
        "keep" => Missing::Keep,
        _ => Missing::Error,
    };

    let markers =
        |list: &Node| list.items().iter().map(|node| node.text("missing_values")).collect();
    options.missing_values = table.get("missing_values").map(markers).transpose()?;
    options.scale = if table.choice(SCALE)? == "auto" { Scale::Auto } else { Scale::None };
    options.separator = character(table, "separator")?;
    options.decimal = character(table, "decimal")?;
    options.header = table.flag("header")?;
    options.one_header = table.flag("one_header")?.unwrap_or_default();
    options.sheet = table.text("sheet")?;

    let encoding = |label: String| {
        let unknown = || {
            table.fault(
                "encoding",
                format!("`{label}` is no encoding"),
                "write, say, \"windows-1252\" or \"utf-16le\"",
            )
        };
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
    };

    options.encoding = table.text("encoding")?.map(encoding).transpose()?;
    Ok(options)
}

fn character(table: &Section<'_>, key: &str) -> Read<Option<char>> {
    let read = |text: String| match text.as_str() {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        one => one.parse().map_err(|_| {
            table.fault(
                key,
                format!("`{key}` must be one character"),
                "write, say, \",\" or \";\" or \"tab\"",
            )
        }),
    };
    table.text(key)?.map(read).transpose()
}
