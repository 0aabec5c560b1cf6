//! The different values of a target, and their names.

use std::collections::BTreeMap;

use crate::TableError;
use crate::cell::Cell;
use crate::error::Result;
use crate::names::{fold, suggest};
use crate::profile::Kind;
use crate::report::quoted;
use crate::roles::Field;
use crate::rows::TargetCells;
use crate::spelling::Spelling;

/// The different values of the target, in rising order.
pub(crate) struct Classes {
    pub values: Vec<f64>,
    /// Their names, unless they are numbers.
    texts: Vec<String>,
}

impl Classes {
    /// Of these cells. Texts get new codes, which are then among the `values`.
    pub fn of(cells: &mut TargetCells, kind: Kind) -> Self {
        match kind {
            Kind::Text => Self::of_text(&mut cells.values, &cells.levels.names),
            kind => Self::of_numbers(&cells.values, kind),
        }
    }

    /// Merges spellings that differ in case, and recodes `values` by alphabetical rank.
    fn of_text(values: &mut [f64], spellings: &[String]) -> Self {
        let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (code, spelling) in spellings.iter().enumerate() {
            groups.entry(fold(spelling)).or_default().push(code);
        }

        let mut ranks = vec![0.0; spellings.len()];
        for (rank, codes) in groups.values().enumerate() {
            codes.iter().for_each(|&code| ranks[code] = rank as f64);
        }

        values.iter_mut().for_each(|value| *value = ranks[*value as usize]);
        Self {
            values: (0..groups.len()).map(|rank| rank as f64).collect(),
            texts: groups.values().map(|codes| spellings[codes[0]].clone()).collect(),
        }
    }

    fn of_numbers(values: &[f64], kind: Kind) -> Self {
        let mut values = values.to_vec();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let word = |&value: &f64| if value == 0.0 { "no/false" } else { "yes/true" }.to_owned();
        let texts =
            if kind == Kind::YesNo { values.iter().map(word).collect() } else { Vec::new() };
        Self { values, texts }
    }

    pub fn name(&self, class: usize) -> String {
        self.texts.get(class).cloned().unwrap_or_else(|| self.values[class].to_string())
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.values.len()).map(|class| self.name(class)).collect()
    }

    /// The place of the class that has this value.
    pub fn place_of(&self, value: f64) -> Option<usize> {
        let place = self.values.partition_point(|&other| other < value);
        (self.values.get(place) == Some(&value)).then_some(place)
    }

    /// The place of the class that a user writes so.
    pub fn written_as(&self, text: &str, field: &Field) -> Option<usize> {
        let with_text = |text: &str| self.texts.iter().position(|own| fold(own) == fold(text));

        match (Cell::parse(text.trim()), field.kind) {
            (Cell::YesNo(yes), Kind::YesNo) => self.place_of(yes.into()),
            (Cell::Number(readings), Kind::Number) | (Cell::Date(readings), Kind::Date) => {
                self.place_of(readings[field.convention].or(readings[0])?)
            }
            // A class with a trailing dot may have been merged with the one without.
            _ => with_text(text).or_else(|| with_text(text.strip_suffix('.')?)),
        }
    }

    /// The place of the class that `positive` names.
    pub fn find(&self, wanted: &str, field: &Field, say: Spelling) -> Result<usize> {
        self.written_as(wanted, field).ok_or_else(|| {
            let name = quoted(&field.name);
            let class = quoted(wanted);
            let fix = suggest(say, "positive", wanted, &self.names());
            TableError::new(format!("the target {name} is {class} in no row kept"), fix)
        })
    }
}
