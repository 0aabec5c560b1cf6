//! Checks a study's cells, and fits its threads and trials into the memory that there is.

use stabilab_estimator::Layout;
use stabilab_memory::{Footprint, Shortage, cores, stated_gigabytes};
use stabilab_study::{CellPlan, Cells, Error, Extensions, Study};

use crate::{Observer, Silent};

const MOST_THREADS: usize = 4096;

/// So many threads, or one for each core that there is room for.
pub fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    let idle = Footprint::default();
    let threads = threads_that_fit(idle, threads, ("stabilab", "allow it more"), &Silent)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::Failed(format!("cannot start the threads: {error}; ask for fewer")))
}

/// Checks what the user says of the machine: its threads and its memory.
fn check_settings(threads: Option<usize>) -> Result<(), Error> {
    stated_gigabytes().map_err(Error::Input)?;
    if threads.is_none_or(|threads| (1..=MOST_THREADS).contains(&threads)) {
        Ok(())
    } else {
        Err(Error::Input(format!("the number of threads must be from 1 to {MOST_THREADS}")))
    }
}

/// The threads that were asked for, or as many of the cores as there is memory for. `what` names
/// the work, and `fix` says how to make it smaller.
pub(crate) fn threads_that_fit(
    needed: Footprint,
    asked: Option<usize>,
    (what, fix): (&str, &str),
    observer: &dyn Observer,
) -> Result<usize, Error> {
    check_settings(asked)?;
    let wanted = asked.unwrap_or_else(cores);
    let most =
        needed.most_threads(wanted).map_err(|lack| too_large_for_one_thread(what, lack, fix))?;

    match needed.check(wanted) {
        Ok(()) => {}
        Err(lack) if asked.is_some() => {
            return Err(Error::Input(format!(
                "on {wanted} threads, {what} needs {lack}; ask for {most} at most"
            )));
        }
        Err(_) => observer.notice(&format!("There is memory for only {most} of {wanted} threads.")),
    }
    Ok(most)
}

/// How much of a study this machine can take on.
pub(crate) struct Capacity {
    /// As asked, or fewer than the cores if no more fit.
    pub(crate) threads: Option<usize>,
    /// For each cell, the memory of its work and the bytes that each trial adds to its results.
    needs: Vec<(Footprint, f64)>,
}

impl Capacity {
    /// Checks every cell, and refuses the first whose work does not fit.
    pub(crate) fn of(
        study: &Study,
        extensions: &Extensions,
        asked: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<(Self, Cells), Error> {
        check_settings(asked)?;
        let wanted = asked.unwrap_or_else(cores);
        let count = study.cell_count();
        let mut needs = Vec::new();
        let mut threads = wanted;
        observer.stage(&format!("checking cell 1 of {count}"));

        let all = study.cells_with(extensions, |plan, cell| {
            let work = cell.footprint;
            let most = most_threads(work, plan.trials, threads)
                .map_err(|lack| too_large(plan, work, lack))?;
            if let (Some(asked), Err(lack)) = (asked, work.check(busy(wanted, plan.trials))) {
                return Err(Error::Input(format!(
                    "on {asked} threads, the cell with m = {} needs {lack}; ask for {most} at most",
                    plan.m
                )));
            }
            let each_trial = Layout::bytes_for_each_trial(&study.selection(plan).layouts);
            let whole = with_results((work, each_trial), plan.trials);
            threads = most_threads(whole, plan.trials, most)
                .ok()
                .filter(|_| asked.is_none())
                .unwrap_or(most);
            needs.push((work, each_trial));
            observer.stage(&format!("checking cell {} of {count}", count.min(needs.len() + 1)));
            Ok(())
        })?;

        if threads < wanted {
            observer.notice(&format!("There is memory for only {threads} of {wanted} threads."));
        }

        let capacity = Self { threads: asked.or((threads < wanted).then_some(threads)), needs };
        capacity.warn_of_trials(&all.plan.cells, observer);
        Ok((capacity, all))
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(cores)
    }

    /// The size of the process once a cell has so many trials.
    pub(crate) fn bytes(&self, cell: usize, trials: usize) -> f64 {
        with_results(self.needs[cell], trials).total(busy(self.thread_count(), trials))
    }

    fn shortage(&self, cell: usize, trials: usize) -> Option<Shortage> {
        with_results(self.needs[cell], trials).check(busy(self.thread_count(), trials)).err()
    }

    /// How many of a cell's `trials` can be summed up here. They take no memory until then.
    pub(crate) fn most_trials(&self, cell: usize, trials: usize) -> usize {
        let lacking = self.shortage(cell, trials).map_or(0.0, Shortage::excess);
        // One more than those done is read, to stand for the rest.
        trials.saturating_sub(
            (lacking / self.needs[cell].1).ceil() as usize + usize::from(lacking > 0.0),
        )
    }

    fn warn_of_trials(&self, cells: &[CellPlan], observer: &dyn Observer) {
        let short = cells.iter().enumerate().find_map(|(index, cell)| {
            Some((self.most_trials(index, cell.trials), cell, self.shortage(index, cell.trials)?))
        });
        if let Some((most, CellPlan { m, trials, .. }, lack)) = short {
            observer.warning(&format!(
                "The results of {trials} trials at m = {m} would need {lack}. The cell stops at \
                 {most} trials, with partial results. Lower `trials`, measure fewer quantities, or \
                 continue the run where there is more memory."
            ));
        }
    }
}

/// How many of the threads find work: one for each trial, or for each climb of the last stage.
fn busy(threads: usize, trials: usize) -> usize {
    threads.min(trials.max(8))
}

fn most_threads(needed: Footprint, trials: usize, wanted: usize) -> Result<usize, Shortage> {
    let busy = busy(wanted, trials);
    needed.most_threads(busy).map(|most| if most == busy { wanted } else { most })
}

fn with_results((work, each_trial): (Footprint, f64), trials: usize) -> Footprint {
    Footprint { shared: work.shared + each_trial * trials as f64, ..work }
}

fn too_large(plan: &CellPlan, work: Footprint, lack: Shortage) -> Error {
    let has = |key: &str| plan.resolved.contains_key(key);
    let sizes = [
        (has("family.k"), "fewer bags (`k`)"),
        (has("family.hidden"), "fewer `hidden` units"),
        (has("adaptive.features"), "fewer `features`"),
        (plan.data.is_some(), "fewer rows or features"),
    ];

    let mut fixes: Vec<&str> = sizes.iter().filter(|(has, _)| *has).map(|(_, fix)| *fix).collect();
    fixes.extend((work.each_thread > work.shared).then_some("a smaller m"));
    too_large_for_one_thread(
        &format!("the cell with m = {}", plan.m),
        lack,
        &format!("use {}", fixes.join(", or ")),
    )
}

fn too_large_for_one_thread(what: &str, lack: Shortage, fix: &str) -> Error {
    Error::Input(format!(
        "even on one thread, {what} needs {lack}; {fix}. If you know that it fits, set \
         STABILAB_MEMORY_GB to more than that"
    ))
}
