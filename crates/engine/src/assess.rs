//! Makes the fits that an assessment lacks, and writes its folder.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use stabilab_assess::{Assessment, Fit, Fitted, Fitter, Role};
use stabilab_estimator::run_jobs;
use stabilab_memory::Footprint;
use stabilab_report::assessment::{Folder, Subject, write};
use stabilab_store::FitJournal;
use stabilab_study::Error;

use crate::capacity::{pool, threads_that_fit};
use crate::{Forecast, Observer, RunOptions};

/// Some models on one table.
pub struct AssessmentJob<'a> {
    /// The table and its splits. Each model that can be fitted is added to it.
    pub assessment: &'a mut Assessment,
    /// Which table that is.
    pub subject: Subject,
    /// The models, by the names that the assessment was made with.
    pub models: &'a [&'a dyn Fitter],
}

/// How an assessment ended.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Assessed {
    /// Whether it was stopped, and so wrote no results.
    pub is_stopped: bool,
    /// Each model that failed, and why. The results cover the others, if there are any.
    pub failures: Vec<(String, Error)>,
    /// Where an earlier assessment has been put, unless it was replaced.
    pub earlier: Option<PathBuf>,
}

impl AssessmentJob<'_> {
    /// Runs or continues it. `options.shard` is not used.
    pub fn run(mut self, options: &RunOptions, observer: &dyn Observer) -> Result<Assessed, Error> {
        let pool = pool(Some(self.threads(options, observer)?))?;
        let folder = Folder::claim(&options.out, self.subject.clone(), self.models.len())?;
        if options.fresh {
            FitJournal::remove_all(&options.out, &self.subject.tag())?;
        }

        let mut assessed = pool.install(|| self.add_models(options, observer))?;
        if assessed.is_stopped {
            return Ok(assessed);
        }

        if self.assessment.assessed().next().is_some() {
            let left_out = assessed
                .failures
                .iter()
                .map(|(_, failure)| format!("{failure}, so it is left out."));
            self.assessment.cautions.extend(left_out);
            observer.stage("writing the results");
            assessed.earlier = pool.install(|| write(&folder, self.assessment))?;
        }
        FitJournal::remove_all(&options.out, &self.subject.tag())?;
        Ok(assessed)
    }

    /// Forecasts [`Self::run`] from the time of a few fits, and refuses what it would refuse.
    pub fn forecast(
        &self,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Forecast, Error> {
        let threads = self.threads(options, observer)?;
        Folder::check(&options.out, &self.subject, self.models.len())?;
        let schedule = &self.assessment.schedule;
        let mut found =
            Forecast { threads, bytes: self.footprint().total(threads), ..Forecast::default() };

        for &model in self.models {
            observer.stage(&format!("timing {}", model.name()));
            let journal = self.journal_name(model);
            let stored = if options.fresh { Vec::new() } else { stored(&journal, options)? };
            let lacking = schedule.fits().iter().filter(|fit| !stored.contains(&fit.number));

            // A half is the commonest size, and a fit's time is taken to follow its rows.
            let usual = &schedule.fits()[1];
            let rows = schedule.training_rows(usual);
            let began = Instant::now();
            model.make(usual, &rows)?;
            let each_row = began.elapsed().as_secs_f64() / rows.len() as f64;
            let all_rows: usize =
                lacking.clone().map(|fit| schedule.training_rows(fit).len()).sum();

            found.seconds += each_row * all_rows as f64 / threads as f64;
            found.fits += lacking.count() as f64;
            found.stored += stored.len();
        }
        Ok(found)
    }

    fn footprint(&self) -> Footprint {
        let of_models = self.models.iter().map(|model| model.footprint());
        let largest = of_models.fold(Footprint::default(), |largest, own| Footprint {
            shared: largest.shared.max(own.shared),
            each_thread: largest.each_thread.max(own.each_thread),
        });
        Footprint {
            shared: largest.shared + self.assessment.bytes_held(self.models.len()),
            ..largest
        }
    }

    fn threads(&self, options: &RunOptions, observer: &dyn Observer) -> Result<usize, Error> {
        let fix = "use fewer rows, features or models";
        threads_that_fit(self.footprint(), options.threads, ("the assessment", fix), observer)
    }

    fn journal_name(&self, model: &dyn Fitter) -> String {
        format!("{}-{:.16}", self.subject.tag(), self.assessment.digest(&model.identity()))
    }

    fn add_models(
        &mut self,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Assessed, Error> {
        let all = self.models.len() * self.assessment.schedule.fits().len();
        let journals: Vec<String> =
            self.models.iter().map(|&model| self.journal_name(model)).collect();
        let stored = journals.iter().map(|journal| Ok(stored(journal, options)?.len()));
        let stored = stored.sum::<Result<usize, Error>>()?;
        if stored > 0 {
            observer.notice(&format!("Going on from {stored} of {all} fits, which are stored."));
        }
        observer.expect(all.saturating_sub(stored) as u64);

        let mut assessed = Assessed::default();
        for (&model, journal) in self.models.iter().zip(&journals) {
            observer.stage(model.name());
            let Some(fits) = self.fits_of(model, journal, options, observer)? else {
                return Ok(Assessed { is_stopped: true, ..assessed });
            };
            if let Err(failure) = self.assessment.add(model.name(), fits) {
                assessed.failures.push((model.name().to_owned(), failure));
            }
        }
        Ok(assessed)
    }

    /// Every fit of one model, stored or made now. `None` if the run is stopped before that.
    fn fits_of(
        &self,
        model: &dyn Fitter,
        journal: &str,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<Fitted>>, Error> {
        let Assessment { task, schedule, .. } = &*self.assessment;
        let mut done: Vec<Option<Fitted>> = vec![None; schedule.fits().len()];
        let journal = FitJournal::open(&options.out, journal, |(number, parts)| {
            done.get_mut(number).into_iter().for_each(|slot| *slot = Fitted::from_parts(&parts));
        })?;
        let lacking: Vec<&Fit> =
            schedule.fits().iter().filter(|fit| done[fit.number].is_none()).collect();

        let progress = Mutex::new((done, journal));
        // A model that fails an essential fit cannot be assessed, so its other fits are spared.
        let is_lost = AtomicBool::new(false);
        let make = |fit: &Fit| {
            let began = Instant::now();
            let fitted = model.make(fit, &schedule.training_rows(fit))?;
            let is_usable = || fitted.outcome.as_ref().is_ok_and(|of| of.check(task).is_ok());
            is_lost.fetch_or(fit.is_essential() && !is_usable(), Ordering::Relaxed);
            let is_kept_apart = fit.role == Role::Certified && model.keeps_certified_fit();
            let is_stored = !is_kept_apart && fitted.is_worth_storing(began.elapsed());
            let parts = is_stored.then(|| fitted.to_parts()).flatten();

            let (done, journal) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            done[fit.number] = Some(fitted);
            observer.advance();
            parts.map_or(Ok(()), |parts| journal.append(fit.number, &parts))
        };
        let jobs = lacking.into_iter().take_while(|_| !is_lost.load(Ordering::Relaxed));
        run_jobs(jobs, &options.stop, || make)?;

        let (done, _) = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Fits begin in order, so the failure that is reported comes before any that was spared.
        let spared =
            is_lost.into_inner().then(|| Fitted::from(Err("an earlier fit failed".to_owned())));
        Ok(done.into_iter().map(|fitted| fitted.or_else(|| spared.clone())).collect())
    }
}

/// The numbers of the fits in this journal.
fn stored(journal: &str, options: &RunOptions) -> Result<Vec<usize>, Error> {
    let mut numbers = Vec::new();
    FitJournal::read(&options.out, journal, |(number, _)| numbers.push(number))?;
    Ok(numbers)
}
