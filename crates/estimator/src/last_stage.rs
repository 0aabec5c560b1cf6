//! The last stage of a cell: the worst cases among its trials, and beyond them.

use itertools::Itertools;
use rayon::prelude::*;
use stabilab_learner::FitError;
use stabilab_sampler::{Row, Swap};

use crate::search::{Climber, Extremes, Objective};
use crate::worst_case::Case;
use crate::{Draws, Quantity, QuantityKind, Records, SecondLook, Setup, Status, Subject, names};
use crate::{Witness, Workspace, WorstCase};

/// The budget of the search is the refits that the trials made, but no more than this.
const MOST_SEARCH_REFITS: usize = 8000;
/// Each checkpoint of a training path has a search of its own, which takes about so many steps at
/// most, unless that leaves it fewer refits than the least.
const MOST_SEARCH_STEPS: usize = 800_000;
const LEAST_SEARCH_REFITS: usize = 250;
/// The most fresh swaps or sign vectors for the second look at one sample.
const MOST_FRESH_DRAWS: usize = 1024;

fn method(quantity: &str) -> Option<&'static WorstCase> {
    let mut all = Setup::MEASUREMENTS.iter().flat_map(|measurement| measurement.worst_cases);
    all.find(|method| method.quantity == quantity)
}

/// The work of a last stage. It is counted and never timed, so the result is the same on every run.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The refits of the search, of which each climb gets a part.
    refits: usize,
    /// Fresh draws for each second look.
    draws: usize,
}

impl Budget {
    /// That of a cell with so many trials in these tables.
    pub fn new(setup: &Setup, tables: &[Records], trials: usize, search: bool) -> Self {
        let swapped = tables.iter().any(|table| table.column(names::BETA).is_some());
        let swaps = setup.swaps_in_a_trial();
        let trial_refits = trials.saturating_mul(1 + if swapped { swaps } else { 0 });
        let searches = search && setup.draws != Draws::Listed;

        let steps = setup.family.sole_learner().and_then(|(of, _)| of.path_length(setup.m));
        let affordable = steps.map_or(usize::MAX, |steps| MOST_SEARCH_STEPS / steps);
        let most = affordable.clamp(LEAST_SEARCH_REFITS, MOST_SEARCH_REFITS);
        Self {
            refits: if searches { trial_refits.min(most) } else { 0 },
            draws: (trials.saturating_mul(swaps) / 16).clamp(16, MOST_FRESH_DRAWS),
        }
    }

    /// A share of it, for a rehearsal.
    pub fn reduced(self, share: f64) -> Self {
        let part = |count: usize| (count as f64 * share).ceil() as usize;
        Self { refits: part(self.refits), draws: part(self.draws).max(2) }
    }
}

/// The best witness of each worst-case quantity, from the trials and, by a search, beyond them.
pub fn find_witnesses(
    setup: &Setup,
    quantities: &[&Quantity],
    tables: &[Records],
    budget: Budget,
) -> Result<Vec<Witness>, FitError> {
    let stage = Stage { setup, tables, budget };
    let best = |quantity: &Quantity, lead: Option<&Witness>| {
        stage.best_witness(quantity, method(quantity.name)?, lead).transpose()
    };
    // Where one swap moves the set most, the other worst cases tend to be large too.
    let is_beta = |quantity: &Quantity| quantity.name == names::BETA;
    let beta = quantities.iter().find(|of| is_beta(of)).and_then(|beta| best(beta, None));
    let beta = beta.transpose()?;
    let lead = beta.as_ref().filter(|beta| beta.trial.is_none());
    let each = |of: &&Quantity| if is_beta(of) { beta.clone().map(Ok) } else { best(of, lead) };
    quantities.par_iter().filter_map(each).collect()
}

/// Computes a witness's value again from its sample. `None` unless its rows and positions exist here.
pub fn replay(setup: &Setup, witness: &Witness) -> Option<Result<f64, FitError>> {
    let method = method(&witness.quantity)?;
    let mut again = witness.clone();
    let size = if method.case == Case::Supersample { 2 * setup.m } else { setup.m };
    let rows = witness.sample.iter().copied().chain(witness.swap.map(|(_, row)| row));
    let fits = witness.sample.len() == size
        && rows.max()? < setup.population.size()
        && witness.swap.is_none_or(|(position, _)| position < size);
    let has_replacements =
        witness.second_look.is_none() || (fits && setup.sampling.can_swap(&witness.rows()));
    (fits && has_replacements).then(|| measure(setup, method, &mut again).map(|()| again.value))
}

/// A witness from a trial has that trial's seed, and one from the search has the fixed seed.
fn measure(setup: &Setup, method: &WorstCase, witness: &mut Witness) -> Result<(), FitError> {
    let reseeded = witness.trial.and_then(|trial| setup.of_trial(trial));
    (method.measure)(&mut Workspace::new(reseeded.as_ref().unwrap_or(setup)), witness)
}

struct Stage<'a> {
    setup: &'a Setup,
    tables: &'a [Records],
    budget: Budget,
}

impl Stage<'_> {
    fn best_witness(
        &self,
        quantity: &Quantity,
        method: &WorstCase,
        lead: Option<&Witness>,
    ) -> Result<Option<Witness>, FitError> {
        let is_listed = self.setup.draws == Draws::Listed;
        let is_noisy = quantity.kind == QuantityKind::LargestMean && !is_listed;
        let column = quantity.exact_column.filter(|_| is_listed).unwrap_or(quantity.column);
        let values = self.tables.iter().find_map(|table| table.column(column));
        let Some(values) = values.filter(|_| !(is_listed && method.case == Case::Supersample))
        else {
            return Ok(None);
        };
        let present = (0..values.len()).filter(|&trial| !values[trial].is_nan());
        let worst = present.k_smallest_by(if is_noisy { 2 } else { 1 }, |&a, &b| {
            values[b].total_cmp(&values[a]).then(a.cmp(&b))
        });
        let mut candidates = worst.map(|trial| self.of_trial(method, trial)).collect_vec();

        // The search makes any sample, and only independent draws have an average at every one.
        let is_searched = !is_noisy || self.setup.design.is_independent;
        if is_searched {
            candidates.extend(self.search(method, candidates.first())?);
        }

        candidates.extend(lead.filter(|_| is_searched && method.case != Case::Supersample).map(
            |lead| Witness {
                quantity: method.quantity.to_owned(),
                swap: lead.swap.filter(|_| method.case == Case::Swap),
                ..lead.clone()
            },
        ));

        let look =
            SecondLook { draws: self.budget.draws, rivals: candidates.len(), ..Default::default() };
        let measured = candidates.into_par_iter().filter_map(|candidate| {
            let mut witness = Witness { second_look: is_noisy.then_some(look), ..candidate };
            match measure(self.setup, method, &mut witness) {
                Ok(()) => Some(Ok(witness)),
                Err(error) => Status::of_error(error).err().map(Err),
            }
        });

        let measured: Vec<Witness> = measured.collect::<Result<_, _>>()?;
        Ok(measured
            .into_iter()
            .reduce(|best, next| if next.value > best.value { next } else { best }))
    }

    fn of_trial(&self, method: &WorstCase, trial: usize) -> Witness {
        let mut sample = Vec::new();
        self.setup.sample(trial, &mut sample);
        if method.case == Case::Supersample {
            sample = self.setup.supersample(trial, &sample, self.setup.m).0;
        }
        unmeasured(method, Some(trial), &sample, None)
    }

    fn search(
        &self,
        method: &WorstCase,
        worst_trial: Option<&Witness>,
    ) -> Result<Vec<Witness>, FitError> {
        let (setup, Some(objective)) = (self.setup, method.search) else { return Ok(Vec::new()) };
        let is_zero =
            objective == Objective::Diameter && setup.proved.diameter(setup.loss) == Some(0.0);
        if self.budget.refits == 0 || is_zero {
            return Ok(Vec::new());
        }

        let extremes = &Extremes::of(&setup.population);
        let found =
            objective.climbs().par_iter().enumerate().filter_map(|(number, &(route, part))| {
                let best = Climber::new(setup, objective, extremes, number)
                    .climb(route, worst_trial.map(Witness::rows), self.budget.refits / part)
                    .transpose()?;
                let swap = |swap: Swap| (method.case == Case::Swap).then_some(swap);
                Some(best.map(|best| unmeasured(method, None, &best.sample, swap(best.swap))))
            });
        found.collect()
    }
}

fn unmeasured(
    method: &WorstCase,
    trial: Option<usize>,
    sample: &[Row],
    swap: Option<Swap>,
) -> Witness {
    Witness {
        quantity: method.quantity.to_owned(),
        value: f64::NAN,
        trial,
        sample: sample.iter().map(|row| row.index()).collect(),
        swap: swap.map(|swap| (swap.position, swap.replacement.index())),
        second_look: None,
    }
}
