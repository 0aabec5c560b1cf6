//! Writes an instance as a study and its tables, and never over a file of the user's.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use stabilab_store::write_atomically;
use stabilab_study::{Error, Study, to_toml};

use crate::candidate::Candidate;
use crate::document::{HYPOTHESES, SETS, TABLE, document};
use crate::template::Template;

pub(crate) const STUDY: &str = "study.toml";
const TABLES: [&str; 3] = [TABLE, HYPOTHESES, SETS];

/// The study's last line. It stops matching once the study or a table that it names is edited.
fn seal(study: &str, read: impl Fn(&str) -> String) -> String {
    let tables: String = named_tables(study).map(read).collect();
    let checksum = crc32fast::hash([study, &tables].concat().as_bytes());
    format!(
        "# Written by stabilab falsify, which replaces it only while unedited: {checksum:08x}\n"
    )
}

fn named_tables(study: &str) -> impl Iterator<Item = &'static str> {
    TABLES.into_iter().filter(move |name| study.contains(&format!(" = \"{name}\"\n")))
}

/// The files of an earlier search that are still as it wrote them.
fn own_files(folder: &Path) -> Vec<&'static str> {
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap_or_default();
    let study = read(STUDY);
    let body = &study[..study.trim_end().rfind('\n').map_or(0, |newline| newline + 1)];
    let is_sealed = study[body.len()..] == seal(body, read);
    named_tables(body).chain([STUDY]).filter(|_| is_sealed).collect()
}

/// Refuses a folder in which the study's or its table's name is taken, unless by an earlier search.
pub fn check_instance_folder(folder: &Path) -> Result<(), Error> {
    check_names(folder, &[STUDY, TABLE])
}

fn check_names(folder: &Path, names: &[&str]) -> Result<(), Error> {
    let refusal =
        |why: &str| Err(Error::Input(format!("{} {why}; choose another --out", folder.display())));
    if folder.ancestors().any(|path| path.exists() && !path.is_dir()) {
        return refusal("cannot be a folder, as a file is in the way");
    }

    let own = own_files(folder);
    let is_taken =
        |name: &&&str| folder.join(name).symlink_metadata().is_ok() && !own.contains(name);

    match names.iter().filter(is_taken).join(" or ") {
        taken if taken.is_empty() => Ok(()),
        taken => refusal(&format!(
            "has a {taken} that falsify did not write or that was edited, and is left as it is"
        )),
    }
}

/// Refuses a folder that cannot take an instance of each template, or whose files the search itself reads.
pub(crate) fn check(folder: &Path, study: &Study, templates: &[Template<'_>]) -> Result<(), Error> {
    let mut names = vec![STUDY, TABLE];
    names.extend(templates.iter().any(Template::lists_hypotheses).then_some(HYPOTHESES));
    names.extend(templates.iter().any(Template::lists_sets).then_some(SETS));
    check_names(folder, &names)?;
    let inputs = study.input_files()?;
    let is_input =
        |name: &&str| folder.join(name).canonicalize().is_ok_and(|path| inputs.contains(&path));

    match names.into_iter().chain(own_files(folder)).find(is_input) {
        Some(name) => Err(Error::Input(format!(
            "{} is an input of the search, which would replace it; choose another --out",
            folder.join(name).display()
        ))),
        None => Ok(()),
    }
}

pub(crate) fn write(
    folder: &Path,
    template: &Template<'_>,
    candidate: &Candidate,
    what: &str,
) -> Result<(), Error> {
    let name = format!("{}-{what}", template.bench.claim.id);
    let spec = template.spec(candidate);
    let document =
        document(&name, template.study(candidate), template.bench.claim, &spec, candidate);

    let mut tables = template.family_files(candidate);
    tables.extend(candidate.rows().map(|rows| (TABLE.to_owned(), rows.table())));

    let study = format!("{}\n", to_toml(&document).as_table().cloned().unwrap_or_default());
    check_names(folder, &tables.keys().map(String::as_str).chain([STUDY]).collect_vec())?;
    for stale in
        own_files(folder).into_iter().filter(|&name| name != STUDY && !tables.contains_key(name))
    {
        let path = folder.join(stale);
        fs::remove_file(&path).map_err(Error::writing(&path))?;
    }

    tables.iter().try_for_each(|(name, text)| write_atomically(&folder.join(name), text))?;
    let seal = seal(&study, |name| tables.get(name).cloned().unwrap_or_default());
    write_atomically(&folder.join(STUDY), study + &seal)
}
