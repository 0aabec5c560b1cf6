//! The finished fits of one model of an assessment that is under way.
//!
//! A fit holds a prediction for every row, which is too much for a line of text. So a record is
//! binary: its length and its checksum, and then the fit's number and its parts, each after its length.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use stabilab_study::Error;

use crate::{Output, remove_file};

const FOLDER: &str = "unfinished";
const MARK: &str = "stabilab fits 1\n";
const ENDING: &str = ".fits";

/// A fit's number, and its parts.
pub type FitRecord = (usize, Vec<Vec<u8>>);

/// A file of fits, open for more.
pub struct FitJournal {
    path: PathBuf,
    file: File,
}

impl FitJournal {
    /// Shows `each` the whole records of the journal of this name, and returns the bytes up to their end.
    pub fn read(folder: &Path, name: &str, each: impl FnMut(FitRecord)) -> Result<u64, Error> {
        let file_name = file_name(name);
        let Some(path) = Output::new(&file_name, MARK).written(folder) else { return Ok(0) };
        read_records(&path, each).map_err(Error::reading(&path))
    }

    /// Opens or makes the journal of this name, and drops whatever a crash has left at its end.
    pub fn open(folder: &Path, name: &str, each: impl FnMut(FitRecord)) -> Result<Self, Error> {
        let path = Output::new(&file_name(name), MARK).check(folder)?;
        let length = Self::read(folder, name, each)?;

        let open = || {
            fs::create_dir_all(folder.join(FOLDER))?;
            let mut file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.set_len(length)?;
            file.seek(SeekFrom::End(0))?;
            if length == 0 {
                file.write_all(MARK.as_bytes())?;
            }
            io::Result::Ok(file)
        };
        let file = open().map_err(Error::writing(&path))?;
        Ok(Self { path, file })
    }

    /// Adds one fit.
    pub fn append(&mut self, number: usize, parts: &[Vec<u8>]) -> Result<(), Error> {
        let mut content = (number as u64).to_le_bytes().to_vec();
        for part in parts {
            content.extend((part.len() as u64).to_le_bytes());
            content.extend(part);
        }

        let head = [content.len() as u64, crc32fast::hash(&content).into()].map(u64::to_le_bytes);
        let written =
            self.file.write_all(head.as_flattened()).and_then(|()| self.file.write_all(&content));
        written.map_err(Error::writing(&self.path))
    }

    /// Deletes the journals whose names start so, and their folder if that leaves it empty.
    pub fn remove_all(folder: &Path, start: &str) -> Result<(), Error> {
        let within = folder.join(FOLDER);
        for entry in fs::read_dir(&within).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_named = name.starts_with(start) && name.ends_with(ENDING);
            if let Some(path) = Output::new(&name, MARK).written(&within).filter(|_| is_named) {
                remove_file(&path)?;
            }
        }
        _ = fs::remove_dir(within);
        Ok(())
    }
}

fn file_name(name: &str) -> String {
    format!("{FOLDER}/{name}{ENDING}")
}

fn read_records(path: &Path, mut each: impl FnMut(FitRecord)) -> io::Result<u64> {
    let mut reader = BufReader::new(File::open(path)?);
    let mut read = |length: u64| {
        let mut bytes = Vec::new();
        reader.by_ref().take(length).read_to_end(&mut bytes).map(|_| bytes)
    };
    if read(MARK.len() as u64)? != MARK.as_bytes() {
        return Ok(0);
    }

    let mut end = MARK.len() as u64;
    loop {
        let head = read(16)?;
        let &[length, checksum] = head.as_chunks().0 else { return Ok(end) };
        let content = read(u64::from_le_bytes(length))?;

        let is_whole = u64::from(crc32fast::hash(&content)) == u64::from_le_bytes(checksum);
        let Some(record) = is_whole.then(|| parse(&content)).flatten() else { return Ok(end) };
        each(record);
        end += (head.len() + content.len()) as u64;
    }
}

fn parse(content: &[u8]) -> Option<FitRecord> {
    let (number, mut rest) = content.split_first_chunk()?;
    let mut parts = Vec::new();
    while let Some((length, after)) = rest.split_first_chunk() {
        let (part, others) =
            after.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        parts.push(part.to_vec());
        rest = others;
    }
    Some((u64::from_le_bytes(*number).try_into().ok()?, parts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_that_is_cut_anywhere_keeps_its_whole_records_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("unfinished/a.fits");
        let records = [(7, vec![vec![1, 2, 3], vec![]]), (2, vec![vec![9]])];
        let mut journal = FitJournal::open(folder.path(), "a", drop).unwrap();
        journal.append(records[0].0, &records[0].1).unwrap();
        let first_end = path.metadata().unwrap().len() as usize;
        journal.append(records[1].0, &records[1].1).unwrap();
        let whole = fs::read(&path).unwrap();

        for cut in MARK.len()..whole.len() {
            fs::write(&path, &whole[..cut]).unwrap();
            let mut reopened = FitJournal::open(folder.path(), "a", drop).unwrap();
            reopened.append(records[1].0, &records[1].1).unwrap();

            let mut found = Vec::new();
            FitJournal::read(folder.path(), "a", |record| found.push(record)).unwrap();
            assert_eq!(found, records[usize::from(cut < first_end)..], "{cut}");
        }
    }

    #[test]
    fn only_our_journals_of_that_name_are_deleted() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a-1", "b-1"] {
            FitJournal::open(folder.path(), name, drop).unwrap();
        }
        fs::write(folder.path().join("unfinished/a-2.fits"), "a sky survey").unwrap();

        assert!(FitJournal::open(folder.path(), "a-2", drop).is_err());
        FitJournal::remove_all(folder.path(), "a-").unwrap();
        let is_left = |name: &str| folder.path().join(file_name(name)).exists();
        assert_eq!(["a-1", "a-2", "b-1"].map(is_left), [false, true, true]);
    }
}
