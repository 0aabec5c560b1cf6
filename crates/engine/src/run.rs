//! Computes what a run folder lacks of a study.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use stabilab_estimator::{Status, run_trials};
use stabilab_study::{
    Appender, Cell, CellPlan, Cells, Error, Extensions, Findings, Journal, RunFolder, Selection,
    Shard, Study,
};

use crate::results::write;

/// A kill loses at most the trials of this long.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);
const MOST_THREADS: usize = 4096;

/// Hears how a run is going.
pub trait Observer: Sync {
    /// Something that the user should know, in a sentence.
    fn notice(&self, _text: &str) {}

    /// The run has this many trials to compute in all. The number can fall as pilots end.
    fn expect(&self, _trials: u64) {}

    /// The run has moved on to this cell or stage.
    fn stage(&self, _text: &str) {}

    /// One more trial is done.
    fn advance(&self) {}
}

/// An observer that hears nothing.
pub struct Silent;

impl Observer for Silent {}

/// How to run a study.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder.
    pub out: PathBuf,
    /// How many threads; by default, one for each core.
    pub threads: Option<usize>,
    /// Compute only this part of the trials.
    pub shard: Option<Shard>,
    /// Delete the stored trials first.
    pub fresh: bool,
    /// Once set, the run ends early with partial results.
    pub stop: Arc<AtomicBool>,
}

impl RunOptions {
    /// A whole run into `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), threads: None, shard: None, fresh: false, stop: Arc::default() }
    }

    pub(crate) fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        if self.threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)) {
            return Err(Error::Input(format!(
                "the number of threads must be from 1 to {MOST_THREADS}"
            )));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        pool.map_err(|error| {
            Error::Failed(format!("cannot start the threads: {error}; ask for fewer"))
        })
    }
}

/// Runs or continues a study. Nothing is written until every cell has been checked.
pub fn run(
    study: &Study,
    extensions: &Extensions,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Findings, Error> {
    let (pool, all) = (options.pool()?, study.cells(extensions)?);
    let mut notices: Vec<&String> = Vec::new();
    for notice in all.plan.data.iter().flat_map(|data| &data.table).flat_map(|table| &table.notices)
    {
        if !notices.contains(&notice) {
            observer.notice(notice);
            notices.push(notice);
        }
    }
    let mut folder = RunFolder::create(&options.out)?;
    if options.fresh {
        folder.clear()?;
    }
    folder.check_continues(study, &all.plan)?;
    folder.begin(study, &all.plan, options.shard)?;
    let mut work = Work { study, all: &all, folder, options, observer };
    pool.install(|| work.compute_cells())?;
    observer.stage("writing the results");
    write(&mut work.folder)
}

/// A study that is being computed into its folder.
pub(crate) struct Work<'a> {
    pub(crate) study: &'a Study,
    pub(crate) all: &'a Cells,
    pub(crate) folder: RunFolder,
    pub(crate) options: &'a RunOptions,
    pub(crate) observer: &'a dyn Observer,
}

/// Which passes of which trials are stored, and which trials this run is to have.
struct Stock {
    stored: Vec<Vec<bool>>,
    pilot: usize,
    shard: Option<Shard>,
}

impl Stock {
    fn lacking(&self) -> impl Iterator<Item = usize> + Send {
        // Every shard computes the pilot, so that all agree on the number of trials.
        let is_ours =
            |trial: usize| trial < self.pilot || self.shard.is_none_or(|shard| shard.holds(trial));
        let trials = self.stored.first().map_or(0, Vec::len);
        (0..trials)
            .filter(move |&trial| is_ours(trial) && self.stored.iter().any(|stored| !stored[trial]))
    }
}

impl Work<'_> {
    pub(crate) fn journals(&self, plan: &CellPlan, selection: &Selection<'_>) -> Vec<Journal> {
        selection.layouts.iter().map(|layout| self.folder.journal(plan, layout)).collect()
    }

    fn stock(&self, plan: &CellPlan, trials: usize) -> Result<Stock, Error> {
        let journals = self.journals(plan, &self.study.selection(plan));
        let stored =
            journals.iter().map(|journal| journal.stored(trials)).collect::<Result<_, _>>()?;
        Ok(Stock {
            stored,
            pilot: RunFolder::pilot_trials(self.study, plan),
            shard: self.options.shard,
        })
    }

    fn stopped(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
    }

    fn compute_cells(&mut self) -> Result<(), Error> {
        let (study, all) = (self.study, self.all);
        let lacking = |plan: &CellPlan| {
            Ok(self.stock(plan, self.folder.planned_trials(study, plan)?)?.lacking().count() as u64)
        };
        let mut expected: Vec<u64> =
            all.plan.cells.iter().map(lacking).collect::<Result<_, Error>>()?;
        if expected.iter().any(|&trials| trials > 0) {
            self.note_cpu()?;
        }
        for (index, (cell, plan)) in all.cells.iter().zip(&all.plan.cells).enumerate() {
            if self.stopped() {
                break;
            }
            self.observer.expect(expected.iter().sum());
            self.observer.stage(&format!(
                "cell {} of {}, m = {}",
                index + 1,
                all.cells.len(),
                plan.m
            ));
            self.folder.declare(plan)?;
            let piloted =
                self.compute(cell, plan, &self.stock(plan, RunFolder::pilot_trials(study, plan))?)?;
            let rest = self.stock(plan, self.folder.planned_trials(study, plan)?)?;
            expected[index] = piloted + rest.lacking().count() as u64;
            self.observer.expect(expected.iter().sum());
            self.compute(cell, plan, &rest)?;
            if self.options.shard.is_none_or(|shard| shard.count == 1) {
                self.last_stage(cell, plan)?;
            }
        }
        Ok(())
    }

    fn note_cpu(&mut self) -> Result<(), Error> {
        self.folder.manifest.cpu_kinds.insert(crate::cpu::kind());
        self.warn_of_mixed_cpus();
        self.folder.save_manifest()
    }

    pub(crate) fn warn_of_mixed_cpus(&self) {
        let kinds: Vec<&str> = self.folder.manifest.cpu_kinds.iter().map(String::as_str).collect();
        if kinds.len() > 1 {
            let kinds = kinds.join(", ");
            self.observer.notice(&format!("The trials come from different kinds of CPU ({kinds}), so the last digits may differ from a single run's."));
        }
    }

    /// Computes and stores the trials that `stock` lacks, and returns how many it lacked.
    fn compute(&self, cell: &Cell, plan: &CellPlan, stock: &Stock) -> Result<u64, Error> {
        let selection = self.study.selection(plan);
        let journals = self.journals(plan, &selection);
        let damaged: usize = journals.iter().map(Journal::tidy).sum::<Result<_, _>>()?;
        if damaged > 0 {
            self.observer.notice(&format!("{damaged} stored lines of cell {} were cut short or damaged, and are computed again.", plan.id));
        }
        let lacking = stock.lacking().count() as u64;
        if lacking == 0 {
            return Ok(0);
        }
        let mut appenders: Vec<Appender> =
            journals.iter().map(Journal::appender).collect::<Result<_, _>>()?;
        let mut flushed = Instant::now();
        let lacks = |trial: usize, pass: usize| !stock.stored[pass][trial];
        let ran = run_trials(
            &*cell.simulation(&selection),
            stock.lacking(),
            lacks,
            &self.options.stop,
            |trial, outcomes| {
                for (appender, outcome) in appenders
                    .iter_mut()
                    .zip(outcomes)
                    .filter(|(_, outcome)| outcome.status != Status::Missing)
                {
                    appender.append(trial, outcome)?;
                }
                self.observer.advance();
                if flushed.elapsed() >= FLUSH_INTERVAL {
                    flushed = Instant::now();
                    appenders.iter_mut().try_for_each(Appender::flush)?;
                }
                Ok::<(), Error>(())
            },
        );
        ran.and(appenders.iter_mut().try_for_each(Appender::flush))?;
        drop(appenders);
        journals.iter().try_for_each(|journal| journal.tidy().map(drop))?;
        Ok(lacking)
    }

    /// Finds the cell's witnesses, unless they are stored or some trial is not.
    pub(crate) fn last_stage(&self, cell: &Cell, plan: &CellPlan) -> Result<(), Error> {
        let selection = self.study.selection(plan);
        if self.stopped() || self.folder.witnesses(self.study, plan, &selection)?.is_some() {
            return Ok(());
        }
        let (evidence, _) = self.folder.evidence(self.study, plan, &selection)?;
        if evidence.count(Status::Missing) > 0 {
            return Ok(());
        }
        self.observer.stage(&format!("worst cases at m = {}", plan.m));
        let witnesses = cell.witnesses(&selection, &evidence.tables, self.study.search)?;
        self.folder.save_witnesses(self.study, plan, &selection, witnesses)
    }
}
