//! Rounds of candidates: half drawn afresh, and half near the most promising so far.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use stabilab_bounds::{STUDY_ERROR, Verdict};
use stabilab_engine::Observer;
use stabilab_sampler::{Purpose, stream};
use stabilab_study::Error;

use crate::assess::{Assessed, assess, look_again};
use crate::candidate::{Candidate, Data, Route};
use crate::draw::Draw;
use crate::shrink::size;
use crate::template::Template;

/// Candidates that are judged side by side. It is fixed, so that threads change nothing.
const ROUND: usize = 64;
/// The first candidates are all tiny, since a tiny find is the easiest to understand.
const ONLY_TINY: usize = 4 * ROUND;
/// A second look has this many times the trials of the first.
const SECOND_TRIALS: usize = 5;
/// How many of the best candidates of each route are climbed from.
const LEADERS: usize = 8;
/// A candidate that is too costly, or whose settings clash, is drawn again this often.
const ATTEMPTS: usize = 10;

/// How long a search goes on without a find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// For this many candidates.
    Candidates(usize),
    /// For about this long.
    Time(Duration),
}

/// What became of a search's candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// How many were tried.
    pub candidates: usize,
    /// On how many the claim applied and was not vacuous.
    pub tested: usize,
    /// How many of those were sampled, and not judged exactly.
    pub sampled: usize,
    /// How many of the sampled got a second look.
    pub second_looks: usize,
    /// How many of the others brackets left undecided.
    pub undecided: usize,
    /// How many of those refuted it by too little to count.
    pub marginal: usize,
    /// The largest m among those.
    pub largest_m: usize,
}

pub(crate) struct Search<'a> {
    templates: &'a [Template<'a>],
    /// The templates of each sort of family. Each sort is drawn as often, however many it has.
    sorts: Vec<Vec<usize>>,
    seed: u64,
    /// By route.
    leaders: [Vec<(f64, Candidate)>; 3],
    pub(crate) tally: Tally,
    /// The smallest find of the first round that had any.
    pub(crate) find: Option<Assessed>,
    pub(crate) tightest: Option<Assessed>,
}

fn route(number: usize) -> Route {
    match number % ROUND {
        _ if number < ONLY_TINY => Route::Tiny,
        0..4 => Route::Counts,
        4..12 => Route::Sampled,
        _ => Route::Tiny,
    }
}

impl<'a> Search<'a> {
    pub(crate) fn new(templates: &'a [Template<'a>], seed: u64) -> Self {
        let sorted = (0..templates.len()).sorted_by_key(|&index| templates[index].sort());
        let sorts = sorted
            .chunk_by(|&index| templates[index].sort())
            .into_iter()
            .map(|(_, all)| all.collect())
            .collect();

        Self {
            templates,
            sorts,
            seed,
            leaders: Default::default(),
            tally: Tally::default(),
            find: None,
            tightest: None,
        }
    }

    pub(crate) fn run(
        &mut self,
        effort: Effort,
        stop: &AtomicBool,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let start = Instant::now();
        observer.stage("searching");
        while self.find.is_none() && !stop.load(Ordering::Relaxed) {
            let first = self.tally.candidates;
            let most = match effort {
                Effort::Candidates(count) if first < count => count,
                Effort::Time(limit) if first == 0 || start.elapsed() < limit => first + ROUND,
                _ => break,
            };
            observer.expect(most as u64);
            let numbers = (first..most.min(first + ROUND)).into_par_iter().with_max_len(1);
            let round = numbers.map(|number| self.attempt(number).inspect(|_| observer.advance()));
            let round = round.collect::<Result<Vec<_>, _>>()?;
            self.tally.candidates += round.len();
            round.iter().flatten().for_each(|assessed| self.record(assessed));
            for first_look in round.iter().flatten().filter(|assessed| assessed.is_find) {
                if self.find.is_none() {
                    self.find =
                        self.second_look(&first_look.candidate)?.filter(|again| again.is_find);
                }
            }
        }
        Ok(())
    }

    fn attempt(&self, number: usize) -> Result<Option<Assessed>, Error> {
        // No trial has m = 0, so these streams are the search's own.
        let stream = &mut stream(self.seed, Purpose::Search, 0, number as u64);

        // A family that a route cannot afford gets a tiny candidate in its place, if any can have one.
        let can_list = self.templates.iter().any(Template::can_be_listed);
        let routes = if can_list { [route(number), Route::Tiny] } else { [Route::Sampled; 2] };

        for route in routes.into_iter().dedup().flat_map(|route| [route; ATTEMPTS]) {
            // A tiny candidate that comes near a violation often reaches it at a larger size.
            let leaders = &self.leaders[if number % 4 == 3 { Route::Tiny } else { route } as usize];
            let parent = (number % 2 == 1 && !leaders.is_empty())
                .then(|| &leaders[stream.random_range(0..leaders.len())].1);
            let sort = &self.sorts[stream.random_range(0..self.sorts.len())];
            let index =
                parent.map_or(sort[stream.random_range(0..sort.len())], |parent| parent.template);
            let template = &self.templates[index];
            let mut draw = Draw { template, stream, route };
            let candidate = match parent {
                Some(parent) if parent.route() != route => draw.enlarged(parent),
                Some(parent) => Some(draw.near(parent)).filter(|child| child != parent),
                None => draw.fresh(index),
            };
            if let Some(candidate) = candidate
                && let Some(assessed) = assess(template, candidate, route)?
            {
                return Ok(Some(assessed));
            }
        }
        Ok(None)
    }

    /// Judges a sampled candidate again with a fresh seed. The k-th such look may err with a share
    /// 1/(k(k + 1)) of the study's error, so that all of them together stay within it.
    fn second_look(&mut self, first: &Candidate) -> Result<Option<Assessed>, Error> {
        self.tally.second_looks += 1;
        let looks = self.tally.second_looks;
        let fresh = first.changed(|again| {
            if let Data::Generated(generated) = &mut again.data {
                generated.seed = stream(self.seed, Purpose::SecondLook, 0, looks as u64).random();
                generated.trials *= SECOND_TRIALS;
            }
        });

        look_again(
            &self.templates[first.template],
            fresh,
            STUDY_ERROR / (looks * (looks + 1)) as f64,
        )
    }

    fn record(&mut self, assessed: &Assessed) {
        let verdict = assessed.judgement.verdict;
        let tally = &mut self.tally;
        let route = assessed.candidate.route();
        let is_exact = route != Route::Sampled;

        if !matches!(verdict, Verdict::NotApplicable | Verdict::Vacuous) {
            tally.tested += 1;
            tally.sampled += usize::from(!is_exact);
            tally.undecided += usize::from(is_exact && verdict == Verdict::Inconclusive);
            tally.marginal +=
                usize::from(is_exact && verdict == Verdict::Refuted && !assessed.is_find);
            tally.largest_m = tally.largest_m.max(assessed.candidate.m);
        }

        // Equal values are mostly one instance in several spellings, which would crowd out the rest.
        let leaders = &mut self.leaders[route as usize];
        let is_new = |promise: &f64| leaders.iter().all(|(had, _)| (had - promise).abs() > 1e-9);

        if let Some(promise) = assessed.promise().filter(is_new) {
            let place = leaders.partition_point(|(had, _)| *had > promise);
            leaders.insert(place, (promise, assessed.candidate.clone()));
            leaders.truncate(LEADERS);
        }

        if assessed.is_find && is_exact {
            let is_smaller = |find: &Assessed| size(&assessed.candidate) < size(&find.candidate);
            if self.find.as_ref().is_none_or(is_smaller) {
                self.find = Some(assessed.clone());
            }
        } else if assessed.tightness() > self.tightest.as_ref().and_then(Assessed::tightness) {
            self.tightest = Some(assessed.clone());
        }
    }
}
