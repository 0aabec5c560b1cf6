//! `--publish`: the small part of the results that is worth keeping under version control.

use std::fs;
use std::iter::once;
use std::path::Path;

use itertools::Itertools;
use stabilab_falsify::check_instance_folder;
use stabilab_report::{Drawn, tally, write_svg_figures};
use stabilab_store::{Output, write_atomically};
use stabilab_study::Error;

use super::finished::Finished;
use super::searches;
use super::summary::{KEY, QUICK, overall};
use crate::stories::families::COMPARISON;

pub(super) const README: &str = "README.md";
pub(super) const HEADING: &str = "# Results of the experiments";
/// The page of one experiment.
pub(super) const PAGE: Output<'_> = Output::new(README, "<!-- Written by stabilab. -->");

pub(super) fn write(
    folder: &Path,
    out: &Path,
    finished: &[Finished],
    quick: bool,
) -> Result<(), Error> {
    for done in finished {
        let own = folder.join(done.experiment.name);
        done.tables.iter().try_for_each(|(output, table)| table.write(&own, *output))?;
        write_svg_figures(&own.join("figures"), &done.figures)?;
        for (_, claim, _) in done.experiment.searches {
            check_instance_folder(&own.join(searches::FOLDER).join(claim))?;
            for file in ["study.toml", "table.csv"] {
                let path =
                    Path::new(done.experiment.name).join(searches::FOLDER).join(claim).join(file);
                let source = out.join(&path);
                if source.exists() {
                    write_atomically(
                        &folder.join(path),
                        fs::read(&source).map_err(Error::reading(&source))?,
                    )?;
                }
            }
        }
        PAGE.write(&own, page(done, quick))?;
    }

    write_atomically(&folder.join(README), overview(finished, quick))
}

/// One answer for each experiment, with the paper's families side by side.
fn overview(finished: &[Finished], quick: bool) -> String {
    let link = |done: &Finished| format!("[{0}]({0}/{README})", done.experiment.name);
    let (families, others): (Vec<_>, Vec<_>) =
        finished.iter().partition(|done| !done.story.families.is_empty());

    let mut parts = vec![HEADING.to_owned(), KEY.to_owned()];
    parts.extend(quick.then(|| QUICK.to_owned()));
    if !families.is_empty() {
        let rows = families.iter().flat_map(|done| {
            done.story
                .families
                .iter()
                .map(|row| once(link(done)).chain(row.iter().map(|field| plain(field))).collect())
        });
        parts.push("## The paper's families".to_owned());
        parts.push("Each at its largest m. Its page has the other sizes, a sweep of its setting, and figures.".to_owned());
        parts.push(table(once("family").chain(COMPARISON), rows));
    }
    for done in others {
        parts.push(format!("## {}", plain(done.experiment.question)));
        parts.push(format!("{} See {}.", plain(done.answer()), link(done)));
    }
    parts.push("## All verdicts".to_owned());
    parts.push(format!(
        "{} In all: {}. `stabilab reproduce --publish DIR` wrote this page and every file below it.",
        overall(finished),
        tally(finished.iter().flat_map(Finished::judgements))
    ));
    parts.join("\n\n") + "\n"
}

fn page(done: &Finished, quick: bool) -> String {
    let mut parts = vec![PAGE.mark.to_owned(), format!("# {}", plain(done.experiment.question))];
    parts.extend(quick.then(|| QUICK.to_owned()));
    parts.extend(done.story.findings.iter().map(|finding| plain(finding)));
    for own in &done.story.tables {
        let rows = own.rows.iter().map(|row| row.iter().map(|field| plain(field)).collect());
        parts.extend([plain(&own.caption), table(own.header.iter().map(String::as_str), rows)]);
    }
    let image =
        |figure: &Drawn| format!("![{}](figures/{}.svg)", plain(&figure.title), figure.name);
    parts.push(done.figures.iter().map(image).join("\n"));

    let files = done.tables.iter().map(|(file, _)| file.name).chain(["figures/captions.csv"]);
    let mut links = files
        .map(|file| format!("[{file}]({file})"))
        .chain([format!("[terms and other results](../{README})")]);
    parts.push(links.join(" · "));
    parts.join("\n\n") + "\n"
}

fn table<'a>(
    header: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let header = header.map(str::to_owned).collect_vec();
    let rule = vec!["---".to_owned(); header.len()];
    [header, rule].into_iter().chain(rows).map(|row| format!("| {} |", row.join(" | "))).join("\n")
}

/// Text that Markdown shows as it is.
fn plain(text: &str) -> String {
    text.replace('*', "\\*").replace('|', "\\|").replace('<', "&lt;")
}
