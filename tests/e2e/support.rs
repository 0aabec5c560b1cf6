//! Runs the binary in a scratch folder, and reads what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use stabilab_bounds::{Form, Judgement, Verdict};
use stabilab_findings::CellFindings;
use stabilab_sampler::Population;
use stabilab_study::{Extensions, Study};

/// The first cell of a study, computed in memory. Its paths are relative to `tests/exact`.
pub fn evaluate(study: &str, population: Option<Arc<Population>>) -> CellFindings {
    let mut extensions = Extensions::default();
    extensions.data = population.map(|population| (population, None));
    let study = Study::parse(study, &repository("tests/exact/study.toml")).unwrap();
    stabilab_engine::evaluate(&study, &extensions).unwrap().remove(0)
}

/// The refuted claims of the ledger, less the printed forms that have a corrected one.
pub fn wrongly_refuted(cell: &CellFindings) -> Vec<&Judgement> {
    let is_corrected =
        |id: &str| cell.judgements.iter().any(|row| row.claim == id && row.form == Form::Corrected);
    let is_known = |row: &Judgement| row.form == Form::Printed && is_corrected(&row.claim);
    let refuted = cell.judgements.iter().filter(|row| row.verdict == Verdict::Refuted);
    refuted.filter(|row| row.form != Form::User && !is_known(row)).collect()
}

#[track_caller]
pub fn judgement<'a>(cell: &'a CellFindings, claim: &str) -> &'a Judgement {
    cell.judgements.iter().find(|row| row.claim == claim).unwrap()
}

#[track_caller]
pub fn verdict(cell: &CellFindings, claim: &str) -> Verdict {
    judgement(cell, claim).verdict
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// A scratch folder, in which commands run.
pub struct Sandbox(tempfile::TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stabilab"));
        command.args(words).current_dir(self.0.path());
        command
    }

    pub fn stabilab(&self, words: &[&str]) -> Output {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, words: &[&str]) -> Output {
        let output = self.stabilab(words);
        assert_eq!(output.status, 0, "{words:?}: {}", output.stderr);
        output
    }

    /// Runs a command that must be refused as bad input, and returns the message.
    #[track_caller]
    pub fn refused(&self, words: &[&str]) -> String {
        let output = self.stabilab(words);
        assert_eq!(
            (output.status, output.stdout.as_str()),
            (2, ""),
            "{words:?}: {}",
            output.stderr
        );
        output.stderr
    }

    /// Writes `NAME.toml` and runs it into the folder `NAME`.
    #[track_caller]
    pub fn run(&self, name: &str, study: &str) -> Output {
        let file = format!("{name}.toml");
        self.write(&file, study).ok(&["run", &file, "--out", name])
    }

    pub fn csv(&self, name: &str) -> Rows {
        Rows::read(&self.path(name))
    }

    /// The content of every file below a folder, by relative path.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let root = self.path(folder);
        let mut files = BTreeMap::new();
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else {
                files.insert(path.strip_prefix(&root).unwrap().to_owned(), fs::read(path).unwrap());
            }
        }
        files
    }

    #[track_caller]
    pub fn assert_same_bytes(&self, first: &str, second: &str) {
        let a = self.files(first);
        let b = self.files(second);
        let differing: Vec<_> =
            a.keys().chain(b.keys()).filter(|path| a.get(*path) != b.get(*path)).collect();
        assert!(
            a.len() > 5 && differing.is_empty(),
            "{first} and {second} differ in {differing:?}"
        );
    }
}

/// A CSV file.
pub struct Rows(pub Vec<Row>);

#[derive(Clone, Debug)]
pub struct Row(pub BTreeMap<String, String>);

impl Rows {
    pub fn read(path: &Path) -> Self {
        Self(
            csv::Reader::from_path(path)
                .unwrap()
                .deserialize()
                .map(|row| Row(row.unwrap()))
                .collect(),
        )
    }

    /// The rows that have these values in these columns.
    pub fn all(&self, wanted: &[(&str, &str)]) -> Vec<Row> {
        self.0
            .iter()
            .filter(|row| wanted.iter().all(|(column, value)| row.text(column) == *value))
            .cloned()
            .collect()
    }

    /// The only such row.
    #[track_caller]
    pub fn one(&self, wanted: &[(&str, &str)]) -> Row {
        let mut found = self.all(wanted);
        assert_eq!(found.len(), 1, "rows with {wanted:?}");
        found.remove(0)
    }
}

impl Row {
    #[track_caller]
    pub fn text(&self, column: &str) -> &str {
        self.0.get(column).unwrap_or_else(|| panic!("no column {column} in {self:?}"))
    }

    #[track_caller]
    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("no number in {column} of {self:?}"))
    }
}
