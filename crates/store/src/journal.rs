//! The stored trials of one pass of one cell.
//!
//! Lines are appended as trials finish, and each ends in a checksum. So whatever a crash leaves,
//! a line is either whole or known to be damaged, and a damaged one is simply computed again.

use std::fmt::Write as _;
use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use stabilab_estimator::{Layout, Outcome, Records, Status};
use stabilab_memory::Footprint;

use crate::atomic::Pending;
use stabilab_study::{Error, MOST_TRIALS};

/// A file of trials.
#[derive(Clone, Debug)]
pub struct Journal {
    pub(crate) path: PathBuf,
    pub(crate) layout: Layout,
}

/// What reading a journal showed.
#[derive(Default)]
struct Survey {
    /// One more than the greatest trial number.
    length: usize,
    damaged: usize,
    /// Whether the header is whole, and each trial stands once and in order.
    tidy: bool,
}

impl Journal {
    fn header(&self) -> String {
        let columns: String =
            self.layout.columns.iter().map(|column| format!("{},", column.name)).collect();
        format!("trial,status,{columns}check\n")
    }

    /// Hands each whole line to `each`. A file that does not exist has none.
    fn scan(&self, mut each: impl FnMut(usize, &Outcome)) -> Result<Survey, Error> {
        let mut reader = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Survey::default()),
            file => BufReader::with_capacity(1 << 16, file.map_err(Error::reading(&self.path))?),
        };
        let mut line = Vec::new();
        let mut outcome = Outcome::default();
        let mut survey = Survey::default();
        reader.read_until(b'\n', &mut line).map_err(Error::reading(&self.path))?;
        survey.tidy = line == self.header().as_bytes();

        loop {
            line.clear();
            if reader.read_until(b'\n', &mut line).map_err(Error::reading(&self.path))? == 0 {
                return Ok(survey);
            }
            let Some(trial) = parse_line(&line, self.layout.columns.len(), &mut outcome) else {
                survey.damaged += 1;
                survey.tidy = false;
                continue;
            };
            survey.tidy &= trial >= survey.length;
            survey.length = survey.length.max(trial + 1);
            each(trial, &outcome);
        }
    }

    /// The first `trials` trials; those not stored are missing.
    pub fn read(&self, trials: usize) -> Result<Records, Error> {
        let mut table = Records::new(self.layout.clone(), trials);
        self.scan(|trial, outcome| table.record(trial, outcome))?;
        Ok(table)
    }

    /// One more than the number of the last trial in any of these.
    pub(crate) fn length_of(journals: &[Self]) -> Result<usize, Error> {
        journals.iter().try_fold(0, |most, of| Ok(of.scan(|_, _| {})?.length.max(most)))
    }

    /// Which trials are stored, up to the last.
    pub fn stored(&self) -> Result<Vec<bool>, Error> {
        let mut stored = Vec::new();
        self.scan(|trial, _| {
            stored.resize(stored.len().max(trial + 1), false);
            stored[trial] = true;
        })?;
        Ok(stored)
    }

    /// Puts every stored trial in order, once, and returns how many damaged lines it dropped.
    pub fn tidy(&self) -> Result<usize, Error> {
        self.absorb(&[])
    }

    /// The same, with the trials of other journals of this pass added.
    pub fn absorb(&self, others: &[Self]) -> Result<usize, Error> {
        let own = self.scan(|_, _| {})?;
        if !(own.tidy && others.is_empty()) {
            self.rewrite(own.length, others, |_| true)?;
        }
        Ok(own.damaged)
    }

    pub(crate) fn has_unconverged(&self) -> Result<bool, Error> {
        let mut any = false;
        self.scan(|_, outcome| any |= outcome.status == Status::NoConvergence)?;
        Ok(any)
    }

    pub(crate) fn forget_unconverged(&self) -> Result<(), Error> {
        self.rewrite(self.scan(|_, _| {})?.length, &[], |status| status != Status::NoConvergence)
    }

    /// Writes the trials that it `keeps`, of its own `length` and of the others.
    fn rewrite(
        &self,
        length: usize,
        others: &[Self],
        keeps: impl Fn(Status) -> bool,
    ) -> Result<(), Error> {
        let length = length.max(Self::length_of(others)?);
        check_room(std::slice::from_ref(&self.layout), length)?;
        let mut table = Records::new(self.layout.clone(), length);
        for journal in others.iter().chain([self]) {
            journal.scan(|trial, outcome| table.record(trial, outcome))?;
        }

        let mut file = Pending::create(&self.path)?;
        let mut line = self.header();
        file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;

        for (trial, &status) in table
            .statuses()
            .iter()
            .enumerate()
            .filter(|(_, status)| **status != Status::Missing && keeps(**status))
        {
            format_line(
                trial,
                status,
                table.columns().iter().map(|column| column[trial]),
                &mut line,
            );
            file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        }

        file.commit(length > 0)
    }

    /// Opens the journal for more trials. It must be [tidy](Self::tidy), so that no line is torn.
    pub fn appender(&self) -> Result<Appender<'_>, Error> {
        let file =
            OpenOptions::new().append(true).open(&self.path).map_err(Error::writing(&self.path))?;
        let writer = BufWriter::with_capacity(1 << 16, file);
        let columns = self.layout.columns.len();
        Ok(Appender { path: &self.path, writer, columns, line: String::new() })
    }
}

/// Refuses to read more trials of these passes than fit in memory.
pub(crate) fn check_room(layouts: &[Layout], trials: usize) -> Result<(), Error> {
    let needed = Footprint::shared(Layout::bytes_for_each_trial(layouts) * trials as f64);
    needed.check(1).map_err(|shortage| {
        Error::Failed(format!(
            "reading {trials} stored trials needs {shortage}; they are safe, so go on where there is more"
        ))
    })
}

/// Adds trials to the end of a journal.
pub struct Appender<'a> {
    path: &'a Path,
    writer: BufWriter<File>,
    columns: usize,
    line: String,
}

impl Appender<'_> {
    /// Adds one trial.
    pub fn append(&mut self, trial: usize, outcome: &Outcome) -> Result<(), Error> {
        let values =
            (0..self.columns).map(|column| outcome.values.get(column).copied().unwrap_or(f64::NAN));
        format_line(trial, outcome.status, values, &mut self.line);
        self.writer.write_all(self.line.as_bytes()).map_err(Error::writing(self.path))
    }

    /// Hands what has been added to the operating system.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::writing(self.path))
    }
}

fn format_line(trial: usize, status: Status, values: impl Iterator<Item = f64>, line: &mut String) {
    line.clear();
    // Writing to a string cannot fail.
    let _ = write!(line, "{trial},{},", status.name());
    for value in values {
        let _ = if status == Status::Ok { write!(line, "{value:?},") } else { write!(line, ",") };
    }
    let _ = writeln!(line, "{:08x}", crc32fast::hash(line.as_bytes()));
}

fn parse_line(line: &[u8], columns: usize, outcome: &mut Outcome) -> Option<usize> {
    let line = std::str::from_utf8(line).ok()?.strip_suffix('\n')?.trim_end_matches('\r');
    let (content, check) = line.split_at_checked(line.len().checked_sub(8)?)?;
    if u32::from_str_radix(check, 16).ok()? != crc32fast::hash(content.as_bytes()) {
        return None;
    }

    let mut fields = content.strip_suffix(',')?.split(',');
    let trial = fields.next()?.parse().ok().filter(|&trial| trial < MOST_TRIALS)?;
    outcome.status = Status::parse(fields.next()?)?;
    outcome.values.clear();
    for field in fields {
        outcome.values.push(if field.is_empty() { f64::NAN } else { field.parse().ok()? });
    }
    (outcome.values.len() == columns).then_some(trial)
}
