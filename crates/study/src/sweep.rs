//! `[sweep]`: lists of values, crossed with each other and with m.

use itertools::Itertools;
use stabilab_settings::{Content, Fault, Node, Read, Section, Span, nearest};

use crate::source::{shown, to_toml};

pub(crate) const SWEEP: &str = "sweep";
const MOST_CELLS: usize = 10_000;
const MOST_KEY_PARTS: usize = 8;

#[derive(Clone, Debug)]
struct Axis {
    key: String,
    key_span: Span,
    values: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sweep(Vec<Axis>);

impl Sweep {
    pub(crate) fn read(top: &Section<'_>, sizes: usize, keys: &[&str]) -> Read<Self> {
        let mut sweep = Self::default();
        if let Some(table) = top.get(SWEEP) {
            if !matches!(table.content, Content::Table(_)) {
                return Err(table.fault(
                    "`sweep` must be a table",
                    "write [sweep], and under it \"family.radius\" = [0.5, 1]",
                ));
            }
            sweep.add_axes(top, "", table, keys)?;
        }

        let cells =
            sweep.0.iter().map(|axis| axis.values.len() as f64).product::<f64>() * sizes as f64;
        if cells > MOST_CELLS as f64 {
            let cause = format!("the study has {cells} cells, and the limit is {MOST_CELLS}");
            return Err(top.fault(
                if sweep.0.is_empty() { "m" } else { SWEEP },
                cause,
                "list fewer values, or split the study",
            ));
        }
        Ok(sweep)
    }

    /// A dotted key without quotes arrives as nested tables.
    fn add_axes(
        &mut self,
        top: &Section<'_>,
        prefix: &str,
        table: &Node,
        keys: &[&str],
    ) -> Read<()> {
        for entry in table.entries() {
            let key = format!("{prefix}{}", entry.key);
            let fault =
                |cause: String, fix: String| Fault { span: entry.key_span.clone(), cause, fix };
            let first = key.split('.').next().unwrap_or("");
            if !keys.contains(&first) || key.split('.').count() > MOST_KEY_PARTS {
                let fix = match first {
                    "m" => "list the sizes at the top of the file, as in m = [50, 100]".to_owned(),
                    _ if top.top_keys.contains(&first) => {
                        "it belongs at the top of the file, above the first [table]".to_owned()
                    }
                    _ => format!(
                        "give the whole key, as in \"family.radius\"; for its first part, {}",
                        nearest(first, keys.iter().copied())
                    ),
                };
                return Err(fault(format!("`{key}` cannot be swept"), fix));
            }
            if let Content::Table(_) = entry.node.content {
                self.add_axes(top, &format!("{key}."), &entry.node, keys)?;
                continue;
            }
            let values = entry.node.items().to_vec();
            if values.is_empty()
                || !values.iter().map(shown).all_unique()
                || self.keys().contains(key.as_str())
            {
                return Err(fault(
                    format!("the sweep of `{key}` is empty or repeats itself"),
                    "list each value once".into(),
                ));
            }
            self.0.push(Axis { key, key_span: entry.key_span.clone(), values });
        }
        Ok(())
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|axis| axis.key.as_str())
    }

    /// `order` has the present place of each axis.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        self.0 = order.iter().map(|&place| self.0[place].clone()).collect();
    }

    /// A table with each axis under its whole dotted key.
    pub(crate) fn to_toml(&self) -> toml::Value {
        let entry = |axis: &Axis| {
            (axis.key.clone(), toml::Value::Array(axis.values.iter().map(to_toml).collect()))
        };
        toml::Value::Table(self.0.iter().map(entry).collect())
    }

    /// How many combinations of values there are.
    pub(crate) fn line_count(&self) -> usize {
        self.0.iter().map(|axis| axis.values.len()).product()
    }

    /// The document with one combination in place, and its values as shown. The last key moves fastest.
    pub(crate) fn line(&self, root: &Node, line: usize) -> Read<(Node, Vec<String>)> {
        let unswept = root.entries().iter().filter(|entry| entry.key != SWEEP).cloned().collect();
        let mut document = Node { content: Content::Table(unswept), span: root.span.clone() };
        let mut values = Vec::new();
        let mut stride = self.line_count();
        for axis in &self.0 {
            stride /= axis.values.len();
            values.push(&axis.values[line / stride % axis.values.len()]);
        }

        // A whole table goes in before any key inside it.
        for (axis, &value) in self.0.iter().zip(&values).sorted_by_key(|(axis, _)| axis.key.len()) {
            document.set(&axis.key, &axis.key_span, value.clone())?;
        }
        Ok((document, values.into_iter().map(shown).collect()))
    }
}
