//! Computes what a run folder lacks of a study.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use itertools::Itertools;
use stabilab_estimator::{Joined, Status, run_trials};
use stabilab_findings::Findings;
use stabilab_store::{RunFolder, Shard};
use stabilab_study::{CellPlan, Cells, Error, Extensions, Pilot, ReadyCell, Study};

use crate::backlog::{Backlog, holds_all};
use crate::capacity::{Capacity, pool};
use crate::paths::run_together;
use crate::recorder::record;
use crate::results::write;
use crate::{Observer, prepare};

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
}

/// Runs or continues a study. Nothing is written until every cell has been checked.
pub fn run(
    study: &Study,
    extensions: &Extensions,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Findings, Error> {
    let (capacity, all) = Capacity::of(study, extensions, options.threads, observer)?;
    let pool = pool(capacity.threads)?;
    prepare::tell_of_tables(&all.plan, observer);
    if let Some(asked) = study.precision.filter(|&asked| all.plan.cells[0].precision < Some(asked))
    {
        observer.notice(&format!(
            "A precision of {asked} would bias the estimates, so the run aims for {}.",
            all.plan.cells[0].precision.unwrap_or(asked)
        ));
    }
    let mut folder = prepare::open(&options.out, study)?;
    if options.fresh {
        prepare::clear(&mut folder)?;
    }
    folder.check_continues(study, &all.plan)?;
    for notice in folder.catch_up(study, &all.plan)? {
        observer.notice(&notice);
    }
    prepare::begin(&mut folder, (study, &all.plan), options.shard, observer)?;

    let mut work = Work { study, folder, options, observer };
    pool.install(|| work.compute_cells(all, extensions, &capacity))?;
    observer.stage("writing the results");
    pool.install(|| write(&mut work.folder))
}

/// Whether a [`run`] with these options did all of its own trials. Its findings alone cannot say,
/// since those of one shard are always partial.
pub fn did_its_trials(found: &Findings, options: &RunOptions) -> Result<bool, Error> {
    let Some(folder) = RunFolder::inspect(&options.out)? else { return Ok(false) };
    holds_all(&folder, &found.study, found.cells.iter().map(|cell| &cell.plan), options.shard)
}

/// A study that is being computed into its folder.
pub(crate) struct Work<'a> {
    pub(crate) study: &'a Study,
    pub(crate) folder: RunFolder,
    pub(crate) options: &'a RunOptions,
    pub(crate) observer: &'a dyn Observer,
}

/// A cell, with the trials that it lacks.
struct Job<'a> {
    cell: ReadyCell,
    plan: &'a CellPlan,
    backlog: Backlog,
}

impl Work<'_> {
    fn backlog(&self, plan: &CellPlan) -> Result<Backlog, Error> {
        Backlog::of(&self.folder, self.study, plan, self.options.shard)
    }

    fn stopped(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
    }

    fn compute_cells(
        &mut self,
        mut all: Cells,
        extensions: &Extensions,
        capacity: &Capacity,
    ) -> Result<(), Error> {
        let plans = all.plan.cells.clone();
        let lacking = |plan: &CellPlan| Ok(self.backlog(plan)?.lacking().count() as u64);
        let mut expected: Vec<u64> = plans.iter().map(lacking).collect::<Result<_, Error>>()?;

        for together in run_together(self.study, &plans) {
            if self.stopped() {
                break;
            }
            let first = together[0];
            let numbers = together.iter().map(|index| index + 1).sorted().join(", ");
            let noun = if together.len() == 1 { "cell" } else { "cells" };
            self.observer.expect(expected.iter().sum());
            self.observer.stage(&format!(
                "{noun} {numbers} of {}, m = {}",
                plans.len(),
                plans[first].m
            ));

            let mut jobs = Vec::new();
            for index in together {
                let cell = all.take(index, self.study, extensions)?;
                let (job, piloted) = self.prepare(
                    cell,
                    &plans[index],
                    capacity.most_trials(index, plans[index].trials),
                )?;
                expected[index] = piloted + job.backlog.lacking().count() as u64;
                jobs.push(job);
            }

            self.observer.expect(expected.iter().sum());
            self.compute(&jobs)?;
            if self.options.shard.is_none_or(|shard| shard.count == 1) {
                jobs.iter().try_for_each(|job| self.last_stage(&job.cell, job.plan))?;
            }
        }
        Ok(())
    }

    /// Readies a cell's journals, and runs any pilot. It returns the job that is left of the cell's
    /// first trials, and how many the pilot took.
    fn prepare<'p>(
        &mut self,
        cell: ReadyCell,
        plan: &'p CellPlan,
        most_trials: usize,
    ) -> Result<(Job<'p>, u64), Error> {
        self.folder.declare(self.study, plan)?;
        let backlog = self.backlog(plan)?;
        backlog.repair(plan, self.observer)?;
        if self.study.precision.is_none() {
            return Ok((Job { cell, plan, backlog: backlog.up_to(most_trials) }, 0));
        }

        let pilot = Job { cell, plan, backlog: backlog.up_to(Pilot::size(self.study, plan)) };
        let piloted = self.compute(std::slice::from_ref(&pilot))?;
        self.warn_of_the_ceiling(plan)?;
        Ok((Job { backlog: self.backlog(plan)?.up_to(most_trials), ..pilot }, piloted))
    }

    fn warn_of_the_ceiling(&self, plan: &CellPlan) -> Result<(), Error> {
        let needed = self.folder.cell(self.study, plan).pilot()?.map(|pilot| pilot.needed_trials());
        if let Some(needed) = needed.filter(|&needed| needed > plan.trials) {
            self.observer.notice(&format!(
                "Cell {} (m = {}) would need about {:.1e} trials for its precision, and stops at {}; \
                 raise `trials` to go on.",
                plan.id, plan.m, needed as f64, plan.trials
            ));
        }
        Ok(())
    }

    /// Records that this machine is about to compute something that will be stored.
    fn note_cpu(&mut self) -> Result<(), Error> {
        if self.folder.manifest.cpu_kinds.insert(crate::cpu::kind()) {
            self.warn_of_mixed_cpus();
            self.folder.save_manifest()?;
        }
        Ok(())
    }

    pub(crate) fn warn_of_mixed_cpus(&self) {
        let kinds: Vec<&str> = self.folder.manifest.cpu_kinds.iter().map(String::as_str).collect();
        if kinds.len() > 1 {
            let kinds = kinds.join(", ");
            self.observer.notice(&format!(
                "The trials come from different kinds of CPU ({kinds}), \
                 so the last digits may differ from a single run's."
            ));
        }
    }

    /// Computes and stores the trials that the jobs lack, and returns how many they lacked. Each
    /// trial is run for all of the jobs in turn.
    fn compute(&mut self, jobs: &[Job<'_>]) -> Result<u64, Error> {
        let lacking: u64 = jobs.iter().map(|job| job.backlog.lacking().count() as u64).sum();
        if lacking == 0 {
            return Ok(0);
        }

        self.note_cpu()?;
        let selections = jobs.iter().map(|job| self.study.selection(job.plan)).collect_vec();
        let simulations = jobs.iter().zip(&selections).map(|(job, of)| job.cell.simulation(of));
        let simulation = Joined(simulations.collect());

        // Each pass of the joined simulation, as its job and its place there.
        let passes_of = |(index, job): (usize, &Job<'_>)| {
            (0..job.backlog.journals.len()).map(move |pass| (index, pass))
        };
        let passes = jobs.iter().enumerate().flat_map(passes_of).collect_vec();
        let journals = jobs.iter().flat_map(|job| &job.backlog.journals).collect_vec();

        let metered = jobs[0].cell.setup().filter(|_| jobs.len() == 1).map(|setup| {
            (&setup.meter, setup.meter.sets(), setup.sets_in_a_trial(&selections[0].set_passes()))
        });
        let done = AtomicU64::new(0);
        let threads = rayon::current_num_threads() as u64;

        let tell_progress = || {
            let Some((meter, before, in_a_trial)) = metered else { return };
            let done = done.load(Ordering::Relaxed);
            let begun = (meter.sets() - before) as f64 / in_a_trial - done as f64;
            self.observer.under_way(begun.clamp(0.0, 0.99 * threads.min(lacking - done) as f64));
        };

        record(&journals, tell_progress, |recorder| {
            run_trials(
                &simulation,
                jobs.iter().map(|job| job.backlog.lacking()).kmerge().dedup(),
                |trial, pass| jobs[passes[pass].0].backlog.lacks(trial, passes[pass].1),
                &self.options.stop,
                |trial, outcomes| {
                    recorder.add(trial, outcomes)?;
                    done.fetch_add(1, Ordering::Relaxed);
                    let finished = jobs.iter().filter(|job| job.backlog.lacks_any(trial));
                    finished.for_each(|_| self.observer.advance());
                    Ok(())
                },
            )
        })?;

        self.observer.under_way(0.0);
        Ok(lacking)
    }

    /// Finds the cell's witnesses, unless they are stored or some trial is not.
    pub(crate) fn last_stage(&mut self, cell: &ReadyCell, plan: &CellPlan) -> Result<(), Error> {
        let selection = self.study.selection(plan);
        let store = self.folder.cell(self.study, plan);
        if self.stopped() || store.witnesses(&selection)?.is_some() {
            return Ok(());
        }

        let (evidence, _) = store.evidence(&selection)?;
        if evidence.count(Status::Missing) > 0 {
            return Ok(());
        }

        self.observer.stage(&format!("worst cases at m = {}", plan.m));
        self.note_cpu()?;
        self.observer.searching(self.study.search);
        let witnesses = cell.witnesses(&selection, &evidence.tables, self.study.search)?;
        self.observer.searching(false);
        self.folder.cell(self.study, plan).save_witnesses(&selection, witnesses)
    }
}
