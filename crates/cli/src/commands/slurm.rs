//! `slurm`.

use stabilab_study::Error;

use crate::Exit;

#[derive(Debug, clap::Args)]
pub(crate) struct Slurm {}

pub(super) fn slurm(_arguments: &Slurm) -> Result<Exit, Error> {
    Err(Error::Input("`slurm` is not available yet".to_owned()))
}
