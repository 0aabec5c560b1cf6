//! `falsify`.

use stabilab_study::Error;

use crate::Exit;

#[derive(Debug, clap::Args)]
pub(crate) struct Falsify {}

pub(super) fn falsify(_arguments: &Falsify) -> Result<Exit, Error> {
    Err(Error::Input("`falsify` is not available yet".to_owned()))
}
