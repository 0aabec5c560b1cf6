//! `reproduce`.

use stabilab_study::Error;

use crate::Exit;

#[derive(Debug, clap::Args)]
pub(crate) struct Reproduce {}

pub(super) fn reproduce(
    _arguments: &Reproduce,
    _examples: &[crate::Example],
) -> Result<Exit, Error> {
    Err(Error::Input("`reproduce` is not available yet".to_owned()))
}
