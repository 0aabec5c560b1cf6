//! Turns the target into labels in [-1, 1].

use std::collections::BTreeMap;

use crate::cell::Cell;
use crate::error::Result;
use crate::names::{fold, suggest};
use crate::profile::Kind;
use crate::report::{counted, listed, quoted};
use crate::roles::Field;
use crate::rows::Target;
use crate::spelling::Spelling;
use crate::{LabelUnits, Scale, TableError, TableOptions};

/// Up to this many whole numbers are more often classes than amounts.
const MOST_LIKELY_CLASSES: usize = 10;

pub(crate) struct Labels {
    pub(crate) values: Vec<f64>,
    /// How many different whole numbers were taken as a real label, if that is all the target has.
    pub(crate) whole_numbers: Option<usize>,
    pub(crate) units: Option<LabelUnits>,
}

/// Also notes the mapping on `field`.
pub(crate) fn encode(
    target: Target,
    field: &mut Field,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Labels> {
    let say = options.spelling;
    let Target { mut values, levels } = target;
    let classes = match field.kind {
        Kind::Text => Classes::of_text(&mut values, &levels.names),
        kind => Classes::of_numbers(&values, kind),
    };
    let count = classes.values.len();
    let name = quoted(&field.name);
    let is_numeric = matches!(field.kind, Kind::Number | Kind::Date);
    let as_written = is_numeric && options.scale == Scale::None && options.positive.is_none();
    if count == 1 && !(options.is_verbatim() && (as_written || options.positive.is_some())) {
        let cause = format!("the target {name} is {} in every row kept", quoted(&classes.name(0)));
        return Err(TableError::new(cause, format!("choose another {}", say.key("target"))));
    }

    let mut real = |values: Vec<f64>, kind: Kind, units| {
        let is_whole = classes.values.iter().all(|value| value.fract() == 0.0);
        let is_binary = values.iter().all(|value| value.abs() == 1.0);
        let whole_numbers = (kind == Kind::Number && is_whole && !is_binary).then_some(count);
        if whole_numbers.is_some_and(|count| (2..=MOST_LIKELY_CLASSES).contains(&count)) {
            notices.push(format!(
                "The target {name} has only the whole numbers {}, and is taken as an amount. If \
                 they are classes, set {} to the one that is +1.",
                listed(&classes.names()),
                say.key("positive")
            ));
        }
        Ok(Labels { values, whole_numbers, units })
    };

    let positive = match &options.positive {
        Some(wanted) => classes.find(wanted, field, say)?,
        None if as_written => return real(values, field.kind, None),
        None if count == 2 => 1,
        None if is_numeric => {
            let low = classes.values[0];
            let high = classes.values[count - 1];
            let unit = if field.kind == Kind::Date { " days since 1970" } else { "" };
            field.note = match options.handover.as_ref().is_some_and(|to| to.keeps_units) {
                true if unit.is_empty() => String::new(),
                true => format!("dates are{unit}"),
                false => format!("its range from {low} to {high}{unit} is mapped onto [-1, 1]"),
            };
            let scaled = values.iter().map(|value| 2.0 * ((value - low) / (high - low)) - 1.0);
            return real(scaled.collect(), field.kind, Some(LabelUnits::Line([low, high])));
        }
        None => {
            let cause =
                format!("the target {name} has {count} classes: {}", listed(&classes.names()));
            let fix = format!("set {} to the class that is +1", say.key("positive"));
            return Err(TableError::new(cause, fix));
        }
    };

    let labels: Vec<f64> = values
        .iter()
        .map(|&value| if value == classes.values[positive] { 1.0 } else { -1.0 })
        .collect();
    let mut others = classes.names();
    let chosen = others.remove(positive);
    let positives = labels.iter().filter(|&&label| label > 0.0).count();
    field.note = format!("{} is +1 ({})", quoted(&chosen), counted(positives, "row"));

    if !others.is_empty() {
        let verb = if count == 2 { "is" } else { "are" };
        let rows = labels.len() - positives;
        field.note += &format!(" and {} {verb} -1 ({})", listed(&others), counted(rows, "row"));
    }

    if levels.names.len() > count {
        field.note += ", whatever their case";
    }

    let units = if count == 2 && field.kind != Kind::Text {
        LabelUnits::Line([classes.values[1 - positive], classes.values[positive]])
    } else {
        LabelUnits::Classes
    };
    Ok(Labels { values: labels, whole_numbers: None, units: Some(units) })
}

/// The labels, if the target is two classes or `positive` makes it so.
pub(crate) fn two_classes(
    target: &Target,
    field: &Field,
    options: &TableOptions,
) -> Option<Vec<f64>> {
    let labels = encode(target.clone(), &mut field.clone(), options, &mut Vec::new()).ok()?.values;
    labels.iter().all(|label| label.abs() == 1.0).then_some(labels)
}

/// The different values of the target, in rising order.
struct Classes {
    values: Vec<f64>,
    /// Their names, unless they are numbers.
    texts: Vec<String>,
}

impl Classes {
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

    fn name(&self, class: usize) -> String {
        self.texts.get(class).cloned().unwrap_or_else(|| self.values[class].to_string())
    }

    fn names(&self) -> Vec<String> {
        (0..self.values.len()).map(|class| self.name(class)).collect()
    }

    fn find(&self, wanted: &str, field: &Field, say: Spelling) -> Result<usize> {
        let with_value = |wanted: f64| self.values.iter().position(|&value| value == wanted);
        let with_text =
            |wanted: &str| self.texts.iter().position(|text| fold(text) == fold(wanted));

        let class = match (Cell::parse(wanted.trim()), field.kind) {
            (Cell::YesNo(yes), Kind::YesNo) => with_value(yes.into()),
            (Cell::Number(readings), Kind::Number) | (Cell::Date(readings), Kind::Date) => {
                readings[field.convention].or(readings[0]).and_then(with_value)
            }
            // A class with a trailing dot may have been merged with the one without.
            _ => with_text(wanted).or_else(|| with_text(wanted.strip_suffix('.')?)),
        };

        class.ok_or_else(|| {
            let name = quoted(&field.name);
            let class = quoted(wanted);
            let fix = suggest(say, "positive", wanted, &self.names());
            TableError::new(format!("the target {name} is {class} in no row kept"), fix)
        })
    }
}
