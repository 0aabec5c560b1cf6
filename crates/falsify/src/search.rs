//! Rounds of candidates: half drawn afresh, and half near the most promising so far.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use stabilab_bounds::{STUDY_ERROR, Verdict};
use stabilab_engine::Observer;
use stabilab_estimator::statistics::ROUNDING;
use stabilab_sampler::{Purpose, Stream, stream};
use stabilab_study::Error;

use crate::assess::{Assessed, assess, look_again};
use crate::candidate::{Candidate, Data, Route};
use crate::draw::Draw;
use crate::leads::{FIRST_SIZES, Lead, Leads};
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

/// A candidate as it was judged, and the lead that it gave.
type Attempt = (Assessed, Option<Lead>);

pub(crate) struct Search<'a> {
    templates: &'a [Template<'a>],
    /// The templates of each sort of family. Each sort is drawn as often, however many it has.
    sorts: Vec<Vec<usize>>,
    seed: u64,
    /// By route.
    leaders: [Vec<(f64, Candidate)>; 3],
    leads: Leads,
    pub(crate) tally: Tally,
    /// The smallest find of the first round that had any.
    pub(crate) find: Option<Assessed>,
    pub(crate) tightest: Option<Assessed>,
}

/// Tiny candidates are cheap and exact, so they come first, and make up most of each later round.
fn route(number: usize) -> Route {
    match number % ROUND {
        _ if number < ONLY_TINY => Route::Tiny,
        0..4 => Route::Counts,
        4..12 => Route::Sampled,
        _ => Route::Tiny,
    }
}

/// Whether this candidate is compared at two sizes, to see if its ratio grows.
fn is_probe(number: usize) -> bool {
    number >= ONLY_TINY && (12..20).contains(&(number % ROUND))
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
            leads: Leads::default(),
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

            let (round, leads): (Vec<Assessed>, Vec<_>) = round.into_iter().flatten().unzip();
            round.iter().for_each(|assessed| self.record(assessed));
            for first_look in round.iter().filter(|assessed| assessed.is_find) {
                if self.find.is_none() {
                    self.find =
                        self.second_look(&first_look.candidate)?.filter(|again| again.is_find);
                }
            }
            if self.find.is_none() {
                self.follow(leads.into_iter().flatten())?;
            }
        }
        Ok(())
    }

    /// Takes the best of the old and the `new` leads to larger sizes.
    fn follow(&mut self, new: impl Iterator<Item = Lead>) -> Result<(), Error> {
        // A free constant never meets its bound, so a lead aims for twice the best so far.
        let best = self.tightest.as_ref().filter(|best| best.judgement.needed_constant.is_some());
        let goal = best.and_then(Assessed::ratio).map_or(1.0, |demand| 2.0 * demand);

        for assessed in self.leads.follow(new, self.templates, goal)? {
            self.tally.largest_m = self.tally.largest_m.max(assessed.candidate.m);
            self.keep_if_best(&assessed);
        }
        Ok(())
    }

    fn any_template(&self, stream: &mut Stream) -> usize {
        let sort = &self.sorts[stream.random_range(0..self.sorts.len())];
        sort[stream.random_range(0..sort.len())]
    }

    /// Judges two rows at two sizes: fresh ones, those of a tiny leader, or some near a lead's.
    fn probe(&self, number: usize, stream: &mut Stream) -> Result<Option<Attempt>, Error> {
        let parents = match number % 4 {
            2 => self.leaders[Route::Tiny as usize].iter().map(|(_, leader)| leader).collect(),
            3 => self.leads.candidates().collect(),
            _ => Vec::new(),
        };
        let [small, large] = FIRST_SIZES[usize::from(number % 4 == 1)];
        let route = Route::Counts;

        // Where the set ignores the sample, a bound's terms of stability vanish and leave its rate bare.
        let ignores_sample = |&index: &usize| self.templates[index].ignores_the_sample();
        let stable = (0..self.templates.len()).filter(ignores_sample);
        let stable = if number.is_multiple_of(8) { stable.collect() } else { Vec::new() };

        for attempt in 0..2 * ATTEMPTS {
            // Some parents cannot be afforded at these sizes.
            let parent = parents.choose(stream).filter(|_| attempt < ATTEMPTS);
            let index = match (parent, stable.choose(stream).filter(|_| attempt < ATTEMPTS)) {
                (Some(parent), _) => parent.template,
                (None, Some(&index)) => index,
                (None, None) => self.any_template(stream),
            };
            let template = &self.templates[index];
            if template.lists_sets() || !template.can_be_listed() {
                continue;
            }

            let mut draw = Draw { template, stream, route };
            let parent = parent.map(|&of| if number % 4 == 3 { draw.near(of) } else { of.clone() });
            let Some(candidate) = draw.pair(index, parent, large) else { continue };
            let Some(later) = assess(template, candidate.clone(), route)? else { continue };
            let earlier = match later.ratio() {
                Some(_) => assess(template, Candidate { m: small, ..candidate }, route)?,
                None => None,
            };
            // Without a ratio there, the claim did not yet apply or its left side was still 0.
            let earlier = earlier.and_then(|earlier| earlier.ratio()).unwrap_or(ROUNDING);
            let lead = Lead::of(&later, (small, earlier));
            return Ok(Some((later, lead)));
        }
        Ok(None)
    }

    fn attempt(&self, number: usize) -> Result<Option<Attempt>, Error> {
        // No trial has m = 0, so these streams are the search's own.
        let stream = &mut stream(self.seed, Purpose::Search, 0, number as u64);
        if is_probe(number)
            && let Some(probed) = self.probe(number, stream)?
        {
            return Ok(Some(probed));
        }

        // A family that a route cannot afford gets a tiny candidate in its place, if any can have one.
        let can_list = self.templates.iter().any(Template::can_be_listed);
        let routes = if can_list { [route(number), Route::Tiny] } else { [Route::Sampled; 2] };

        for route in routes.into_iter().dedup().flat_map(|route| [route; ATTEMPTS]) {
            // A tiny candidate that comes near a violation often reaches it at a larger size.
            let leaders = &self.leaders[if number % 4 == 3 { Route::Tiny } else { route } as usize];
            let parent = (number % 2 == 1 && !leaders.is_empty())
                .then(|| &leaders[stream.random_range(0..leaders.len())].1);
            let index = parent.map_or(self.any_template(stream), |parent| parent.template);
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
                return Ok(Some((assessed, None)));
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
        self.keep_if_best(assessed);
    }

    fn keep_if_best(&mut self, assessed: &Assessed) {
        if assessed.is_find && assessed.candidate.route() != Route::Sampled {
            let is_smaller = |find: &Assessed| size(&assessed.candidate) < size(&find.candidate);
            if self.find.as_ref().is_none_or(is_smaller) {
                self.find = Some(assessed.clone());
            }
        } else if assessed.tightness() > self.tightest.as_ref().and_then(Assessed::tightness) {
            self.tightest = Some(assessed.clone());
        }
    }
}
