//! The engine computes what a folder lacks, and nothing twice.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use stabilab_assess::{Assessment, Fit, Fitted, Fitter, Predictions, Task};
use stabilab_engine::{
    Assessed, AssessmentJob, Observer, RunOptions, Silent, evaluate, merge, run,
};
use stabilab_findings::CellFindings;
use stabilab_report::assessment::Subject;
use stabilab_sampler::Row;
use stabilab_study::{Error, Extensions, Study, table_options};

const STUDY: &str = "m = 12\ntrials = 20\nmeasure = ['gap_sup']\n\
                     data = { kind = 'linear', size = 50 }\nfamily = 'linear-span'";

fn study() -> Study {
    Study::parse(STUDY, "study.toml".as_ref()).unwrap()
}

fn gap(cells: &[CellFindings]) -> Option<f64> {
    cells[0].estimate("gap_sup").unwrap().estimate
}

/// Counts what is done, and stops the run once that is so much.
struct Counter {
    options: RunOptions,
    done: AtomicUsize,
    most: usize,
}

impl Counter {
    fn new(out: &Path, most: usize) -> Self {
        let mut options = RunOptions::new(out);
        options.threads = Some(1);
        Self { options, done: AtomicUsize::new(0), most }
    }
}

impl Observer for Counter {
    fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.options.stop.store(done >= self.most, Ordering::Relaxed);
    }
}

#[test]
fn a_stopped_run_goes_on_to_what_one_in_memory_gives() {
    let folder = tempfile::tempdir().unwrap();
    let extensions = Extensions::default();
    let attempt = |most| {
        let counter = Counter::new(folder.path(), most);
        let found = run(&study(), &extensions, &counter.options, &counter).unwrap();
        (counter.done.into_inner(), found.is_complete(), gap(&found.cells))
    };

    let expected = gap(&evaluate(&study(), &extensions).unwrap());
    assert!(matches!(attempt(7), (7, false, _)));
    assert_eq!(attempt(usize::MAX), (13, true, expected));
    assert_eq!(attempt(usize::MAX), (0, true, expected));
}

#[test]
fn shards_merge_in_any_order_and_a_missing_one_leaves_the_results_partial() {
    let folder = tempfile::tempdir().unwrap();
    let shard = |index: usize| folder.path().join(index.to_string());
    for index in 0..3 {
        let mut options = RunOptions::new(shard(index));
        options.shard = format!("{index}/3").parse().ok();
        run(&study(), &Extensions::default(), &options, &Silent).unwrap();
    }

    let options = RunOptions::new(folder.path().join("merged"));
    assert!(!merge(&[2, 0].map(shard), &options, &Silent).unwrap().is_complete());
    let whole = merge(&[1, 2].map(shard), &options, &Silent).unwrap();
    assert!(whole.is_complete());
    assert_eq!(gap(&whole.cells), gap(&evaluate(&study(), &Extensions::default()).unwrap()));
}

/// Predicts its seed's last digit, and may fail every essential fit.
struct Guesser {
    name: &'static str,
    fails: bool,
}

impl Fitter for Guesser {
    fn name(&self) -> &str {
        self.name
    }

    fn identity(&self) -> String {
        self.name.to_owned()
    }

    fn make(&self, fit: &Fit, _: &[Row]) -> Result<Fitted, Error> {
        let predictions =
            Predictions { decisions: vec![(fit.seed % 10) as f64; 30], ..Default::default() };
        let outcome =
            if self.fails && fit.is_essential() { Err("no".to_owned()) } else { Ok(predictions) };
        Ok(Fitted { outcome, remarks: vec!["guessed".to_owned()] })
    }
}

/// How it ended, the fits that it made, and its cautions.
fn assess(models: &[&dyn Fitter], out: &Path, most: usize) -> (Assessed, usize, Vec<String>) {
    let text: String =
        (0..30).map(|row| format!("{}.5,{}\n", row * 7 % 11, row * row % 13)).collect();
    let (task, _) = Task::read("t", text.as_bytes(), table_options("target = 2").unwrap()).unwrap();
    let subject = Subject::new(&task, None, text.as_bytes());
    let names: Vec<String> = models.iter().map(|model| model.name().to_owned()).collect();
    let mut assessment = Assessment::new(task, 0, &names).unwrap();

    let counter = Counter::new(out, most);
    let job = AssessmentJob { assessment: &mut assessment, subject, models };
    let ended = job.run(&counter.options, &counter).unwrap();
    (ended, counter.done.into_inner(), assessment.cautions)
}

#[test]
fn a_stopped_assessment_keeps_its_fits_and_their_remarks() {
    let folder = tempfile::tempdir().unwrap();
    let model = Guesser { name: "a", fails: false };

    assert!(assess(&[&model], folder.path(), 80).0.is_stopped);
    let (ended, made, cautions) = assess(&[&model], folder.path(), usize::MAX);
    assert_eq!((ended.is_stopped, made), (false, 121));
    assert!(cautions.contains(&"In 201 of 201 fits, a guessed.".to_owned()), "{cautions:?}");
}

#[test]
fn a_model_that_fails_is_spared_its_other_fits_and_costs_the_next_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let models = [Guesser { name: "a", fails: true }, Guesser { name: "b", fails: false }];

    let (ended, made, _) = assess(&[&models[0], &models[1]], folder.path(), usize::MAX);
    assert_eq!(made, 1 + 201);
    assert_eq!(ended.failures[0].1.to_string(), "a failed on 27 rows (no)");
    assert!(std::fs::read_to_string(folder.path().join("metrics.csv")).unwrap().contains("\nb,"));
}
