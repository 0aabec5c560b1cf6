//! `claims` and `bound`.

use std::collections::BTreeMap;

use itertools::Itertools;
use stabilab_bounds::{Claim, Formula, ledger};
use stabilab_estimator::names;
use stabilab_findings::{CsvTable, csv_text};
use stabilab_study::{Error, csv_number, nearest};

use crate::pick;
use crate::terminal::{self, BOLD};

#[derive(Debug, clap::Args)]
pub(crate) struct Bound {
    /// An id from `stabilab claims`
    claim: String,
    /// The inputs. A value may be a formula of the others; delta is 0.05 unless given. If one is a list, such as m=100,1000, the output is CSV
    #[arg(value_name = "NAME=VALUE")]
    inputs: Vec<String>,
    /// Which form, where a claim has two [default: corrected]
    #[arg(long, value_name = "FORM")]
    form: Option<String>,
}

pub(super) fn claims() -> String {
    let describe = |claim: &Claim| {
        let mut lines = vec![claim.to_string(), format!("about: {}", claim.scope_in_words())];
        let assumed = claim.assumptions_in_words().join("; ");
        lines.extend((!assumed.is_empty()).then(|| format!("assumes: {assumed}")));
        let default = |formula: &Option<Formula>| {
            formula.as_ref().map_or("from the trials".to_owned(), Formula::to_string)
        };
        let parameters = claim
            .parameters
            .iter()
            .map(|parameter| format!("{} = {}", parameter.name, default(&parameter.default)))
            .join(", ");
        lines.extend((!parameters.is_empty()).then(|| format!("parameters: {parameters}")));
        lines.extend(claim.occasion_in_words().map(|when| format!("checked when {when}")));
        format!(
            "{BOLD}{}{BOLD:#}  ({}; {})\n    {}\n",
            claim.id,
            claim.form.name(),
            claim.source,
            lines.join("\n    ")
        )
    };

    let preface =
        "Every claim assumes losses in [0, 1], independent draws, and sets that are not empty.\n\n";
    preface.to_owned() + &ledger().iter().map(describe).join("\n")
}

pub(super) fn bound(arguments: &Bound) -> Result<String, Error> {
    let titled = ledger().iter().find(|claim| claim.title.eq_ignore_ascii_case(&arguments.claim));
    let asked = titled.map_or(&arguments.claim, |claim| &claim.id);
    let id = pick("claim", asked, ledger().iter().map(|claim| claim.id.as_str()))?;
    let forms: Vec<&Claim> = ledger().iter().filter(|claim| claim.id == id).collect();

    let form = arguments
        .form
        .as_deref()
        .map(|form| pick("such form", form, forms.iter().map(|claim| claim.form.name())))
        .transpose()?;
    let claim = forms
        .iter()
        .find(|claim| Some(claim.form.name()) == form)
        .unwrap_or(&forms[forms.len() - 1]);

    if form.is_none() && forms.len() > 1 {
        terminal::note(&format!(
            "This is the corrected form of {id}; --form printed gives the paper's."
        ));
    }

    let inputs = &arguments.inputs;
    let lists =
        inputs.iter().enumerate().filter_map(|(place, input)| Some((place, listed(input)?)));

    let Ok(list) = lists.at_most_one() else {
        return Err(Error::Input(
            "only one input can be a list; give the others one value each".to_owned(),
        ));
    };
    let Some((place, (name, items))) = list else {
        return Ok(csv_number(evaluate(claim, &solve(claim, inputs)?)?) + "\n");
    };
    let is_padded =
        |item: &&str| item.starts_with('0') && item[1..].starts_with(|c: char| c.is_ascii_digit());

    if items.iter().any(is_padded) {
        return Err(Error::Input(format!(
            "in `{}` a comma parts the values of a list; write numbers like 1000 and 0.05",
            inputs[place]
        )));
    }

    let mut table = CsvTable::new([csv_text(name).as_str(), "bound"]);
    for item in items {
        let mut inputs = inputs.clone();
        inputs[place] = format!("{name}={item}");
        let values = solve(claim, &inputs)?;
        let bound = evaluate(claim, &values)
            .map_err(|error| Error::Input(format!("at {name} = {item}, {error}")))?;
        table.push([values[name], bound].map(csv_number));
    }

    let bytes = table.bytes().map_err(|error| Error::Failed(error.to_string()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The name and the items of an input that is a list. A comma within brackets belongs to a formula.
fn listed(input: &str) -> Option<(&str, Vec<&str>)> {
    let (name, text) = input.split_once('=')?;
    let mut depth = 0;
    let is_between_items = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    let items = text.split(is_between_items).map(str::trim).collect_vec();
    (items.len() > 1).then_some((name.trim(), items))
}

fn evaluate(claim: &Claim, values: &BTreeMap<String, f64>) -> Result<f64, Error> {
    let id = &claim.id;
    let value = |formula: &Formula| formula.number(|name| values.get(name).copied());
    if let Some(unmet) = claim.assumptions.iter().find(|of| of.is_met(value) == Some(false)) {
        return Err(Error::Input(format!("{id} needs {unmet}; change the inputs")));
    }

    let missing =
        claim.bound().names().iter().filter(|name| !values.contains_key(*name)).join(", ");
    if !missing.is_empty() {
        return Err(Error::Input(format!(
            "the bound of {id} is {}, so it also needs: {missing}; give each as NAME=VALUE",
            claim.bound()
        )));
    }

    let number = value(claim.bound()).filter(|number| number.is_finite());
    number.ok_or_else(|| {
        Error::Input(format!(
            "{} has no finite value at these inputs; check their ranges",
            claim.bound()
        ))
    })
}

/// The value of each input. They may be given in any order, so long as none depends on itself.
fn solve(claim: &Claim, inputs: &[String]) -> Result<BTreeMap<String, f64>, Error> {
    let mut formulas: BTreeMap<String, Formula> = BTreeMap::new();
    for input in inputs {
        let (name, text) = input.split_once('=').ok_or_else(|| {
            Error::Input(format!("`{input}` is not NAME=VALUE; write it like m=1000"))
        })?;
        let formula = Formula::parse(text).map_err(|error| {
            Error::Input(format!("cannot read the value in `{input}`: {error}"))
        })?;
        if formulas.insert(name.trim().to_owned(), formula).is_some() {
            return Err(Error::Input(format!("`{name}` is given twice; remove one")));
        }
    }

    let defined =
        ledger().iter().flat_map(|claim| &claim.definitions.0).map(|(name, _)| name.as_str());
    let known = || ledger().iter().flat_map(Claim::names).chain(defined.clone());

    if let Some(name) = formulas.keys().find(|&name| {
        !known().any(|known| known == name) && !formulas.values().any(|f| f.names().contains(name))
    }) {
        return Err(Error::Input(format!(
            "no claim has an input `{name}`; {}",
            nearest(name, claim.bound().names().iter().map(String::as_str))
        )));
    }

    let given: Vec<String> = formulas.keys().cloned().collect();
    let defaults = claim
        .parameters
        .iter()
        .filter_map(|parameter| Some((parameter.name, parameter.default.clone()?)));
    for (name, default) in defaults.chain(Formula::parse("0.05").map(|delta| ("delta", delta))) {
        formulas.entry(name.to_owned()).or_insert(default);
    }

    let mut values = BTreeMap::new();
    for _ in 0..formulas.len() {
        for (name, formula) in &formulas {
            let value =
                formula.number(|name| values.get(name).copied()).filter(|value| value.is_finite());
            values.extend(value.map(|value| (name.clone(), value)));
        }
    }

    for name in given {
        let Some(&value) = values.get(&name) else {
            return Err(Error::Input(format!(
                "{name} = {} has no value; give every name in it a number",
                formulas[&name]
            )));
        };
        let (range, allowed) = match name.as_str() {
            "delta" => ("above 0 and below 1", 0.0 < value && value < 1.0),
            "m" | "n" | "k" | "p" | names::CLASS_SIZE => ("at least 1", value >= 1.0),
            names::RADEMACHER
            | names::CHI
            | names::CHI_BAR
            | "mean_gap_sup"
            | names::RADEMACHER_TRANSDUCTIVE => ("from -1 to 1", value.abs() <= 1.0),
            _ => ("at least 0", value >= 0.0),
        };
        if !allowed {
            return Err(Error::Input(format!("{name} is {value}, but it must be {range}")));
        }
    }
    Ok(values)
}
