//! Turns the target into labels in [-1, 1].

use stabilab_settings::csv_number;

use crate::classes::Classes;
use crate::error::Result;
use crate::profile::Kind;
use crate::report::{counted, listed, quoted};
use crate::roles::Field;
use crate::rows::TargetCells;
use crate::target::MOST_LIKELY_CLASSES;
use crate::{LabelUnits, NumericTarget, Reading, Scale, TableError, TableOptions, Target};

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
    mut cells: TargetCells,
    field: &mut Field,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Labels> {
    let classes = Classes::of(&mut cells, field.kind);
    let TargetCells { values, levels } = cells;

    let mut labels = match decide(&classes, values.len(), field, options)? {
        Some(Target::TwoClasses { positive }) => {
            let labels = of_classes(&values, &classes, positive, field);
            if levels.names.len() > classes.values.len() {
                field.note += ", whatever their case";
            }
            return Ok(labels);
        }
        Some(Target::ManyClasses) => {
            if levels.names.len() > classes.values.len() {
                field.note = "its classes are told apart whatever their case".to_owned();
            }
            // A population has no label for these. Their user takes them from the `Reading`.
            let values = vec![0.0; values.len()];
            return Ok(Labels { values, whole_numbers: None, units: None, are_classes: false });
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
    let are_few =
        labels.whole_numbers.is_some_and(|count| (2..=MOST_LIKELY_CLASSES).contains(&count));
    if are_few && options.many_classes.is_none() {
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
pub(crate) fn decide(
    classes: &Classes,
    rows: usize,
    field: &Field,
    options: &TableOptions,
) -> Result<Option<Target>> {
    let say = options.spelling;
    let name = quoted(&field.name);
    let count = classes.values.len();
    let is_numeric = matches!(field.kind, Kind::Number | Kind::Date);
    let is_as_written = is_numeric && options.scale == Scale::None && options.positive.is_none();
    let named =
        options.positive.as_ref().map(|wanted| classes.find(wanted, field, say)).transpose();

    let has_classes = numeric(classes, rows, field, options).is_some_and(|of| of.has_classes());

    match Target::of(count, is_numeric && !has_classes, *named.as_ref().unwrap_or(&None)) {
        // A counterexample may well have one label.
        None if options.is_verbatim() && (is_as_written || options.positive.is_some()) => {
            Ok(named?.map(|positive| Target::TwoClasses { positive }))
        }
        None => {
            let cause =
                format!("the target {name} is {} in every row kept", quoted(&classes.name(0)));
            Err(TableError::new(cause, format!("choose another {}", say.key("target"))))
        }
        Some(Target::ManyClasses) if options.many_classes.is_none() => {
            named?;
            let cause =
                format!("the target {name} has {count} classes: {}", listed(&classes.names()));
            Err(TableError::new(
                cause,
                format!("set {} to the class that is +1", say.key("positive")),
            ))
        }
        Some(target) => named.map(|_| (!is_as_written).then_some(target)),
    }
}

/// The target, if it is numbers that may be taken for many classes.
fn numeric<'a>(
    classes: &'a Classes,
    rows: usize,
    field: &'a Field,
    options: &TableOptions,
) -> Option<NumericTarget<'a>> {
    let stated = options.many_classes?.stated;
    (field.kind == Kind::Number && options.positive.is_none()).then_some(NumericTarget {
        heading: &field.name,
        values: &classes.values,
        rows,
        stated,
    })
}

/// The target for one who keeps its classes and units.
pub(crate) fn reading(
    cells: &TargetCells,
    field: &Field,
    options: &TableOptions,
) -> Result<Reading> {
    let mut coded = cells.clone();
    let classes = Classes::of(&mut coded, field.kind);
    let rows = coded.values.len();
    let target = decide(&classes, rows, field, options)?.unwrap_or(Target::Amount);

    let text = |value: f64| match field.kind {
        Kind::Text => cells.levels.names[value as usize].clone(),
        Kind::YesNo => if value > 0.0 { "yes" } else { "no" }.to_owned(),
        _ => csv_number(value),
    };
    let name = |class: usize| match field.kind {
        Kind::Text => classes.name(class),
        _ => text(classes.values[class]),
    };
    let label = |&value: &f64| classes.place_of(value).and_then(|class| target.label(class));

    Ok(Reading {
        classes: target.class_names(classes.values.len(), name),
        labels: coded.values.iter().map(|value| label(value).unwrap_or(*value)).collect(),
        texts: cells.values.iter().copied().map(text).collect(),
        remark: numeric(&classes, rows, field, options).and_then(|of| of.remark(options.spelling)),
    })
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
