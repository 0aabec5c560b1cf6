//! Readies a run folder for a study, without harm to anything of the user's.

use std::collections::BTreeSet;
use std::path::Path;

use stabilab_store::{RunFolder, Shard};
use stabilab_study::{Error, Plan, Study};

use crate::Observer;

/// Says how the study's tables were read, each thing once.
pub(crate) fn tell_of_tables(plan: &Plan, observer: &dyn Observer) {
    let mut told = BTreeSet::new();
    let tables = plan.data.iter().flat_map(|data| &data.table);
    let notices = tables.flat_map(|table| &table.notices);
    notices.filter(|&notice| told.insert(notice)).for_each(|notice| observer.notice(notice));
}

/// Opens or makes the folder, unless writing results there would replace an input or another file
/// of the user's.
pub(crate) fn open(path: &Path, study: &Study) -> Result<RunFolder, Error> {
    let folder = RunFolder::create(path)?;
    check_inputs(&folder, study)?;
    folder.check_results()?;
    Ok(folder)
}

/// Refuses a study that reads a file which we replace or delete.
pub(crate) fn check_inputs(folder: &RunFolder, study: &Study) -> Result<(), Error> {
    let inputs = study.input_files()?;
    let own =
        [folder.stored_files()?, folder.result_files(), stabilab_report::figures_in(folder.path())]
            .concat();
    match own.iter().find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
        Some(path) => Err(Error::Input(format!(
            "{} is an input of the study, and a run in this folder would replace it; copy it \
             elsewhere, or choose another --out",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Deletes the folder's trials, and all that was made from them.
pub(crate) fn clear(folder: &mut RunFolder) -> Result<(), Error> {
    stabilab_report::remove(folder.path())?;
    folder.clear()
}

/// Makes it the folder of this study.
pub(crate) fn begin(
    folder: &mut RunFolder,
    (study, plan): (&Study, &Plan),
    shard: Option<Shard>,
    observer: &dyn Observer,
) -> Result<(), Error> {
    if !folder.begin(study, plan, shard)? {
        observer.notice(&format!(
            "{} has been edited, so it is left as it is. The study as it ran is in report.html.",
            folder.path().join("study.toml").display()
        ));
    }
    Ok(())
}
