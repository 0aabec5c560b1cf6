//! Files that we replace or delete, once we have seen that they are ours.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::write_atomically;
use stabilab_study::Error;

/// A mark stands within this many bytes of a file's start.
const HEAD: u64 = 1 << 16;

/// A file that we write, and how it is told from a user's file of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output<'a> {
    /// Its path within its folder.
    pub name: &'a str,
    /// Text that every release has put near its start, such as some of its columns.
    pub mark: &'a str,
}

impl<'a> Output<'a> {
    /// The file with this name and mark.
    pub const fn new(name: &'a str, mark: &'a str) -> Self {
        Self { name, mark }
    }

    /// Its path, if it is there and we wrote it.
    pub fn written(self, folder: &Path) -> Option<PathBuf> {
        let path = folder.join(self.name);
        let mut head = Vec::new();
        File::open(Some(&path).filter(|path| path.is_file())?)
            .ok()?
            .take(HEAD)
            .read_to_end(&mut head)
            .ok()?;
        // A power cut can leave a file of ours empty, or full of zeros.
        let is_blank = head.iter().all(|&byte| byte == 0);
        (is_blank || String::from_utf8_lossy(&head).contains(self.mark)).then_some(path)
    }

    /// Its path, unless something of the user's is there.
    pub fn check(self, folder: &Path) -> Result<PathBuf, Error> {
        let path = folder.join(self.name);
        if path.symlink_metadata().is_ok() && self.written(folder).is_none() {
            Err(Error::in_the_way(&path))
        } else {
            Ok(path)
        }
    }

    /// Writes it, unless something of the user's is there.
    pub fn write(self, folder: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
        write_atomically(&self.check(folder)?, content)
    }

    /// Deletes it, if we wrote it.
    pub fn remove(self, folder: &Path) -> Result<(), Error> {
        self.written(folder).map_or(Ok(()), |path| remove_file(&path))
    }
}

/// Deletes a file of ours, if it is there.
pub fn remove_file(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}
