//! Follows an instance along m for as long as its ratio grows.
//!
//! A claim with the wrong power of m can have plenty of room at every small m. What gives it away
//! is the growth of its left side over its right, from which follows where the two will meet.

use itertools::Itertools;
use stabilab_study::Error;

use crate::assess::{Assessed, assess_within};
use crate::candidate::{Candidate, rounded};
use crate::template::Template;

/// The sizes at which an instance is first compared. A tail may be too thin to show at the first pair.
pub(crate) const FIRST_SIZES: [[usize; 2]; 2] = [[96, 384], [768, 3072]];
const MOST_M: f64 = 1e6;
/// A ratio that grows as a smaller power of m than this is taken to be levelling off.
const LEAST_EXPONENT: f64 = 0.05;
/// The next size is this far past the projected meeting, and within these multiples of the last.
const OVERSHOOT: f64 = 1.3;
const STEPS: (f64, f64) = (1.5, 16.0);
/// The work that each round adds for new leads and for those that were borne out, in plain losses.
const ALLOWANCES: [f64; 2] = [5e7, 2e8];
/// No credit is saved up for more than this.
const DEAREST_STEP: f64 = 1.2e10;
const MOST_LEADS: usize = 8;

/// An instance whose ratio has grown up to its present m.
pub(crate) struct Lead {
    candidate: Candidate,
    ratio: f64,
    /// The power of m at which it last grew.
    exponent: f64,
}

impl Lead {
    /// From an instance that had this ratio at a smaller m.
    pub(crate) fn of(now: &Assessed, (earlier_m, earlier): (usize, f64)) -> Option<Self> {
        let ratio = now.ratio()?;
        let exponent = (ratio / earlier).ln() / (now.candidate.m as f64 / earlier_m as f64).ln();
        let candidate = now.candidate.clone();
        (exponent >= LEAST_EXPONENT).then_some(Self { candidate, ratio, exponent })
    }

    /// The m at which its ratio would reach `goal`.
    fn meeting(&self, goal: f64) -> f64 {
        self.candidate.m as f64 * (goal / self.ratio).powf(1.0 / self.exponent)
    }

    /// The instance at its next size. `None` once it is at the largest.
    fn next(&self, goal: f64) -> Option<Candidate> {
        let m = self.candidate.m as f64;
        let wanted = (OVERSHOOT * self.meeting(goal)).clamp(STEPS.0 * m, STEPS.1 * m);
        let next = rounded(wanted, 2).min(MOST_M);
        (next > m).then(|| Candidate { m: next as usize, ..self.candidate.clone() })
    }
}

/// The most promising leads.
#[derive(Default)]
pub(crate) struct Leads {
    /// Those that have been compared at small sizes alone, where growth is often a passing thing.
    new: Queue,
    /// Those that went on growing. They have work of their own, which a stream of new ones cannot use up.
    borne_out: Queue,
}

impl Leads {
    pub(crate) fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.borne_out.all.iter().chain(&self.new.all).map(|lead| &lead.candidate)
    }

    /// Takes in one round's leads, and spends its allowance on the way to `goal`.
    /// It returns all that was judged, and stops at a find.
    pub(crate) fn follow(
        &mut self,
        found: impl Iterator<Item = Lead>,
        templates: &[Template<'_>],
        goal: f64,
    ) -> Result<Vec<Assessed>, Error> {
        found.for_each(|lead| self.new.add(lead, goal));
        self.new.credit += ALLOWANCES[0];
        self.borne_out.credit += ALLOWANCES[1];
        let mut judged: Vec<Assessed> = Vec::new();

        while !judged.iter().any(|assessed| assessed.is_find) {
            let step =
                self.borne_out.take(templates, goal).or_else(|| self.new.take(templates, goal));
            let Some((lead, next, budget)) = step else { break };
            if let Some(assessed) = assess_within(&templates[next.template], next, budget)? {
                let further = Lead::of(&assessed, (lead.candidate.m, lead.ratio));
                further.into_iter().for_each(|further| self.borne_out.add(further, goal));
                judged.push(assessed);
            }
        }
        Ok(judged)
    }
}

/// Some leads, and the work that is still free for them.
#[derive(Default)]
struct Queue {
    all: Vec<Lead>,
    credit: f64,
    /// Every other step goes to the lead with the largest ratio. Growth often slows, so the leads
    /// that have come least far tend to look the most promising.
    is_turn_of_nearest: bool,
}

impl Queue {
    /// Keeps those that would reach `goal` soonest, and that which is nearest to it.
    fn add(&mut self, lead: Lead, goal: f64) {
        // Equal ratios are mostly one instance in several spellings.
        if self.all.iter().all(|had| (had.ratio - lead.ratio).abs() > 1e-9 * lead.ratio) {
            self.all.push(lead);
        }
        // Growth can quicken, so the limit is lenient.
        self.all.retain(|lead| lead.meeting(goal) <= STEPS.1 * MOST_M && lead.next(goal).is_some());
        self.all.sort_by(|a, b| a.meeting(goal).total_cmp(&b.meeting(goal)));
        if let Some(nearest) = self.all.iter().position_max_by(|a, b| a.ratio.total_cmp(&b.ratio)) {
            self.all[..=nearest].rotate_right(1);
        }
        self.all.truncate(MOST_LEADS);
    }

    /// The lead whose turn it is, with its next instance and the budget for that. `None` while the
    /// credit is being saved up for it.
    fn take(&mut self, templates: &[Template<'_>], goal: f64) -> Option<(Lead, Candidate, f64)> {
        let cost = |of: &Candidate, m: usize| templates[of.template].cost(&of.data, m);
        let rank = |lead: &Lead| {
            let at_meeting = cost(&lead.candidate, lead.meeting(goal).min(MOST_M) as usize);
            if self.is_turn_of_nearest { -lead.ratio } else { at_meeting }
        };
        let open = self.all.iter().enumerate().filter_map(|(place, lead)| {
            let next = lead.next(goal).filter(|next| cost(next, next.m) <= DEAREST_STEP)?;
            Some((rank(lead), place, next))
        });
        let (_, place, next) = open.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let budget = self.credit;
        self.credit = Some(budget - cost(&next, next.m)).filter(|&left| left >= 0.0)?;
        self.is_turn_of_nearest = !self.is_turn_of_nearest;
        Some((self.all.remove(place), next, budget))
    }
}
