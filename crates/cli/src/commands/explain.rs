//! `explain`.

use itertools::Itertools;
use stabilab_report::{Explanation, glossary};
use stabilab_study::{Error, canonical, suggestion};

use crate::terminal::{BOLD, wrapped};

#[derive(Debug, clap::Args)]
pub(crate) struct Explain {
    /// A quantity, claim, verdict, family, learner, loss, key or term, which may be several words; without one, all are listed
    #[arg(value_name = "NAME")]
    name: Vec<String>,
}

pub(super) fn explain(arguments: &Explain) -> Result<String, Error> {
    let all = glossary();
    let asked = arguments.name.join(" ").trim().to_owned();
    if asked.is_empty() {
        return Ok(list(&all));
    }

    let named = |by: fn(&Explanation) -> &str| {
        all.iter().filter(|thing| canonical(by(thing)) == canonical(&asked)).collect_vec()
    };
    let lettered = all.iter().filter(|thing| thing.letter() == Some(&asked)).collect_vec();
    let spelled = all.iter().filter(|thing| thing.name == asked).collect_vec();

    let is_part = |thing: &&Explanation| {
        asked.contains(' ')
            && [thing.title, thing.words]
                .iter()
                .any(|text| text.to_lowercase().starts_with(&asked.to_lowercase()))
    };

    let begun = all.iter().filter(is_part).collect_vec();
    let found = [lettered, spelled, named(|thing| thing.name), named(|thing| thing.title), begun];
    let Some(found) = found.into_iter().find(|found| !found.is_empty()) else {
        let near = suggestion(&asked, all.iter().map(|thing| thing.name));
        return Err(Error::Input(format!(
            "nothing is called `{asked}`; {}`stabilab explain` lists every name",
            near.map_or(String::new(), |near| format!("did you mean `{near}`? "))
        )));
    };
    Ok(found.into_iter().map(describe).join("\n"))
}

fn describe(thing: &Explanation) -> String {
    let title = Some(thing.title).filter(|title| !["", thing.name].contains(title));
    let title = title.map_or(String::new(), |title| format!(": {title}"));
    let mut text = format!("{BOLD}{}{BOLD:#}{title} ({})\n", thing.name, thing.sort);
    text += &wrapped(thing.words, "  ", "  ");
    for (label, part) in &thing.parts {
        for (index, line) in part.lines().enumerate() {
            let label = if index == 0 { label } else { "" };
            text += &wrapped(line, &format!("  {label:14}"), &" ".repeat(16));
        }
    }
    text
}

fn list(all: &[Explanation]) -> String {
    let sort = |sort: &String| {
        let names =
            all.iter().filter(|thing| thing.sort == *sort).map(|thing| thing.name).join(", ");
        format!("{BOLD}{sort}{BOLD:#}\n{}", wrapped(&names, "  ", "  "))
    };
    all.iter().map(|thing| &thing.sort).unique().map(sort).collect()
}
