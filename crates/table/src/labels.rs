//! Turns the target into labels in [-1, 1].

use std::collections::BTreeMap;

use crate::cell::Cell;
use crate::error::Result;
use crate::names::{fold, suggest};
use crate::profile::Kind;
use crate::report::{counted, listed, quoted};
use crate::roles::Field;
use crate::rows::TargetCells;
use crate::spelling::Spelling;
use crate::{LabelUnits, NoTarget, Scale, TableError, TableOptions, Target};

/// Up to this many whole numbers are more often classes than amounts.
const MOST_LIKELY_CLASSES: usize = 10;

pub(crate) struct Labels {
    pub(crate) values: Vec<f64>,
    /// How many different whole numbers were taken as a real label, if that is all the target has.
    pub(crate) whole_numbers: Option<usize>,
    pub(crate) units: Option<LabelUnits>,
    /// Whether a label says if its row is of the positive class.
    pub(crate) are_classes: bool,
}

/// Also notes the mapping on `field`.
pub(crate) fn encode(
    cells: TargetCells,
    field: &mut Field,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Labels> {
    let TargetCells { mut values, levels } = cells;
    let classes = match field.kind {
        Kind::Text => Classes::of_text(&mut values, &levels.names),
        kind => Classes::of_numbers(&values, kind),
    };

    let mut labels = match decide(&classes, field, options)? {
        Some(Target::Classes { positive }) => {
            let labels = of_classes(&values, &classes, positive, field);
            if levels.names.len() > classes.values.len() {
                field.note += ", whatever their case";
            }
            return Ok(labels);
        }
        Some(Target::Amount) => of_amounts(&values, &classes, field, options),
        None => {
            let are_classes = values.iter().all(|value| value.abs() == 1.0);
            Labels { values, whole_numbers: None, units: None, are_classes }
        }
    };

    let is_whole =
        field.kind == Kind::Number && classes.values.iter().all(|value| value.fract() == 0.0);
    labels.whole_numbers = (is_whole && !labels.are_classes).then_some(classes.values.len());
    if labels.whole_numbers.is_some_and(|count| (2..=MOST_LIKELY_CLASSES).contains(&count)) {
        notices.push(format!(
            "The target {} has only the whole numbers {}, and is taken as an amount. If they are \
             classes, set {} to the one that is +1.",
            quoted(&field.name),
            listed(&classes.names()),
            options.spelling.key("positive")
        ));
    }
    Ok(labels)
}

/// `None` if the numbers are labels as they stand.
fn decide(classes: &Classes, field: &Field, options: &TableOptions) -> Result<Option<Target>> {
    let say = options.spelling;
    let name = quoted(&field.name);
    let count = classes.values.len();
    let is_numeric = matches!(field.kind, Kind::Number | Kind::Date);
    let is_as_written = is_numeric && options.scale == Scale::None && options.positive.is_none();
    let named =
        options.positive.as_ref().map(|wanted| classes.find(wanted, field, say)).transpose();

    match Target::of(count, is_numeric, *named.as_ref().unwrap_or(&None)) {
        // A counterexample may well have one label.
        Err(NoTarget::Constant)
            if options.is_verbatim() && (is_as_written || options.positive.is_some()) =>
        {
            Ok(named?.map(|positive| Target::Classes { positive }))
        }
        Err(NoTarget::Constant) => {
            let cause =
                format!("the target {name} is {} in every row kept", quoted(&classes.name(0)));
            Err(TableError::new(cause, format!("choose another {}", say.key("target"))))
        }
        Err(NoTarget::ManyClasses) => {
            named?;
            let cause =
                format!("the target {name} has {count} classes: {}", listed(&classes.names()));
            Err(TableError::new(
                cause,
                format!("set {} to the class that is +1", say.key("positive")),
            ))
        }
        Ok(target) => named.map(|_| (!is_as_written).then_some(target)),
    }
}

fn of_amounts(
    values: &[f64],
    classes: &Classes,
    field: &mut Field,
    options: &TableOptions,
) -> Labels {
    let low = classes.values[0];
    let high = classes.values[classes.values.len() - 1];
    let keeps_units = options.handover.as_ref().is_some_and(|handover| handover.keeps_units);
    let unit = if field.kind == Kind::Date { " days since 1970" } else { "" };
    if !keeps_units {
        field.note = format!("its range from {low} to {high}{unit} is mapped onto [-1, 1]");
    } else if !unit.is_empty() {
        field.note = format!("dates are{unit}");
    }

    let values = values.iter().map(|value| 2.0 * ((value - low) / (high - low)) - 1.0).collect();
    Labels {
        values,
        whole_numbers: None,
        units: Some(LabelUnits::Line([low, high])),
        are_classes: false,
    }
}

fn of_classes(values: &[f64], classes: &Classes, positive: usize, field: &mut Field) -> Labels {
    let label = |&value: &f64| if value == classes.values[positive] { 1.0 } else { -1.0 };
    let values: Vec<f64> = values.iter().map(label).collect();

    let mut others = classes.names();
    let chosen = others.remove(positive);
    let positives = values.iter().filter(|&&label| label > 0.0).count();
    field.note = format!("{} is +1 ({})", quoted(&chosen), counted(positives, "row"));
    if !others.is_empty() {
        let verb = if others.len() == 1 { "is" } else { "are" };
        let negatives = counted(values.len() - positives, "row");
        field.note += &format!(" and {} {verb} -1 ({negatives})", listed(&others));
    }

    let units = if others.len() == 1 && field.kind != Kind::Text {
        LabelUnits::Line([classes.values[1 - positive], classes.values[positive]])
    } else {
        LabelUnits::Classes
    };
    Labels { values, whole_numbers: None, units: Some(units), are_classes: true }
}

/// The labels, if the target is two classes or `positive` makes it so.
pub(crate) fn two_classes(
    target: &TargetCells,
    field: &Field,
    options: &TableOptions,
) -> Option<Vec<f64>> {
    let labels = encode(target.clone(), &mut field.clone(), options, &mut Vec::new()).ok()?;
    labels.are_classes.then_some(labels.values)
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
