//! What a family of data-dependent hypothesis sets is asked, and what it answers.

use stabilab_learner::{Extent, FitError, Fits, Learner, Probe, Reads, Scratch, predict};
use stabilab_linalg::{Matrix, add_scaled};
use stabilab_sampler::{Batch, Points, Population, Row, Run, Swap};
use stabilab_settings::OwnQuantity;

use crate::gibbs::Gibbs;
use crate::{Body, Bracket, Loss};

/// Receives a sample's index in its batch, and the body of its set.
pub type Visitor<'v> = dyn FnMut(usize, Body<'_>) -> Result<(), FitError> + 'v;

/// A map from samples of one size m to hypothesis sets, S ↦ H_S.
pub trait Family: Send + Sync {
    /// Builds the set of each sample and hands it to `visit`, in order.
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError>;

    /// What is proved for samples of size `m` from any population with ‖x‖₂ ≤ `r`.
    fn proved(&self, m: usize, r: f64) -> Proved {
        let _ = (m, r);
        Proved::default()
    }

    /// The same for every seed that [`Self::reseeded`] could be given.
    fn proved_for_any_seed(&self, m: usize, r: f64) -> Proved {
        self.proved(m, r)
    }

    /// About how many numbers it holds for such requests.
    fn holdings(&self, extent: Extent) -> Holdings {
        Holdings { each_thread: 4.0 * extent.rows, ..Holdings::default() }
    }

    /// What can be expected to be proved at an `m` too large to set up.
    fn projected(&self, m: usize, r: f64) -> Proved {
        self.proved(m, r)
    }

    /// If each member is within a distance of a convex blend of some learners' clipped fits on the
    /// whole sample: those learners, and that distance.
    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        None
    }

    /// If the set is built around one learner's fit on the whole sample: that learner and its seed.
    fn sole_learner(&self) -> Option<(&dyn Learner, u64)> {
        None
    }

    /// If its one member is drawn from a posterior over a finite class: that learner.
    fn gibbs(&self) -> Option<&Gibbs> {
        None
    }

    /// The value at one sample of a quantity that its kind declares, or that of its sole learner.
    fn measure(
        &self,
        quantity: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        let (learner, seed) = self.sole_learner().ok_or_else(|| FitError::unmeasured(quantity))?;
        learner.measure(quantity, &Probe { seed, ..*probe }, scratch)
    }

    /// Whether the order of a sample never matters.
    fn ignores_order(&self) -> bool {
        false
    }

    /// Whether a set takes the same time at any sample size, where [`Sets::runs`] are given.
    fn builds_by_counts(&self) -> bool {
        false
    }

    /// What it takes from the features.
    fn reads(&self) -> Reads {
        Reads::Values
    }

    /// The size of its largest set at samples of size `m`, if that is known to be finite. Members
    /// that predict alike at every row count once.
    fn most_members(&self, population: &Population, m: usize) -> Option<Bracket> {
        let _ = (population, m);
        None
    }

    /// Whether each member predicts alike at rows with the same features.
    fn has_only_functions(&self) -> bool {
        true
    }

    /// A proved bound on the shift at this one sample, where that beats the uniform one.
    fn local_shift(&self, population: &Population, sample: &[Row]) -> Option<LocalShift> {
        let _ = (population, sample);
        None
    }

    /// The position whose replacement is likely to move the set most, if they differ.
    fn busiest_position(&self) -> Option<usize> {
        None
    }

    /// The family that this seed would have built, if it takes one: with other bags, and with its
    /// learners' own noise drawn again.
    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        let _ = seed;
        None
    }

    /// If its own randomness has finitely many outcomes at samples of size `m`, all equally likely:
    /// how many, and the family that takes the number of one for its seed.
    fn listed(&self, m: usize) -> Option<(f64, Box<dyn Family>)> {
        let _ = m;
        None
    }

    /// Whether the family has one central predictor.
    fn has_one_predictor(&self) -> bool {
        false
    }

    /// If so, writes its predictions at the points: in row 0 for the sample, and then with each of
    /// `positions` left out in turn. Otherwise returns false.
    /// Fitted on no points at all, a learner is taken to predict 0.
    fn leave_out(
        &self,
        request: &LeftOut<'_>,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let _ = (request, out, scratch);
        Ok(false)
    }

    /// Whether leaving out every position costs hardly more than leaving out one.
    fn leaves_out_cheaply(&self) -> bool {
        false
    }

    /// If the set projects onto a subspace: ‖Π_S − Π_S′‖ for each swap, and a proved bound on it.
    fn projection_shifts(
        &self,
        population: &Population,
        sample: &[Row],
        swaps: &[Swap],
    ) -> Result<Option<(Vec<f64>, f64)>, FitError> {
        let _ = (population, sample, swaps);
        Ok(None)
    }
}

/// The numbers that a family keeps in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holdings {
    /// Those that all threads share.
    pub shared: f64,
    /// Those of each thread.
    pub each_thread: f64,
    /// The rows of a basis, if its sets are linear bodies. What a solver holds follows that.
    pub basis: f64,
    /// Those that a solver holds besides, if it has to write out a basis of codes.
    pub decoded: f64,
}

impl Holdings {
    /// Those of a learner with its predictions.
    pub(crate) fn of_fits(learner: &dyn Learner, extent: Extent) -> Self {
        let each_thread = learner.numbers_held(extent) + extent.predictions();
        Self { shared: learner.numbers_shared(extent), each_thread, ..Self::default() }
    }
}

/// A request for the predictions with single points left out of a sample.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LeftOut<'a> {
    /// Where the rows come from.
    pub population: &'a Population,
    /// The whole sample.
    pub sample: &'a [Row],
    /// The positions to leave out, one at a time.
    pub positions: &'a [usize],
    /// Where to predict.
    pub at: &'a Points,
}

impl<'a> LeftOut<'a> {
    /// A request for these positions.
    pub fn new(
        population: &'a Population,
        sample: &'a [Row],
        positions: &'a [usize],
        at: &'a Points,
    ) -> Self {
        Self { population, sample, positions, at }
    }

    /// Adds `weight` times the predictions of the learner, fitted on the points at `kept`, to `out`.
    pub(crate) fn add_fit(
        &self,
        (learner, seed): (&dyn Learner, u64),
        kept: impl Iterator<Item = usize>,
        weight: f64,
        out: &mut [f64],
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        scratch.with(|(rows, fitted): &mut (Vec<Row>, Matrix), scratch| {
            rows.clear();
            rows.extend(kept.map(|position| self.sample[position]));
            if !rows.is_empty() {
                let sets = Sets::new(self.population, Batch::single(rows), self.at);
                sets.predict(learner, seed, fitted, scratch)?;
                add_scaled(out, weight, fitted.row(0));
            }
            Ok(())
        })
    }
}

/// A request for the sets of several samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sets<'a> {
    /// Where the rows come from. A family is only ever used with one population.
    pub population: &'a Population,
    /// The samples.
    pub batch: Batch<'a>,
    /// The points at which the bodies are wanted.
    pub at: &'a Points,
    /// Whether the range of predictions will be asked for at every point.
    pub wants_intervals: bool,
    /// The rows of S with their counts, if it is a long sample of few rows. Otherwise there are none.
    pub runs: &'a [Run],
}

impl<'a> Sets<'a> {
    /// A request that does not announce a need for intervals.
    pub fn new(population: &'a Population, batch: Batch<'a>, at: &'a Points) -> Self {
        Self { population, batch, at, wants_intervals: false, runs: &[] }
    }

    /// The same request, with the counts of S.
    pub fn with_runs(self, runs: &'a [Run]) -> Self {
        Self { runs, ..self }
    }

    /// The same request, announcing that intervals will be asked for.
    pub fn with_intervals(self) -> Self {
        Self { wants_intervals: true, ..self }
    }

    /// Calls `work` with the index and rows of each sample in turn: the plain path.
    pub fn for_each(
        &self,
        scratch: &mut Scratch,
        mut work: impl FnMut(usize, &[Row], &mut Scratch) -> Result<(), FitError>,
    ) -> Result<(), FitError> {
        scratch.with(|rows: &mut Vec<Row>, scratch| {
            (0..self.batch.count()).try_for_each(|i| work(i, self.batch.sample(i, rows), scratch))
        })
    }

    /// The same, with each sample as rows and their counts. A row may come more than once.
    pub fn for_each_counted(
        &self,
        scratch: &mut Scratch,
        mut work: impl FnMut(usize, &[Run]) -> Result<(), FitError>,
    ) -> Result<(), FitError> {
        scratch.with(|(rows, runs): &mut (Vec<Row>, Vec<Run>), _| {
            (0..self.batch.count()).try_for_each(|index| {
                if self.runs.is_empty() {
                    runs.clear();
                    runs.extend(self.batch.sample(index, rows).iter().map(|&row| (row, 1)));
                } else {
                    self.batch.runs(index, self.runs, runs);
                }
                work(index, runs)
            })
        })
    }

    /// Fills `out` with the learner's clipped predictions, one row for each sample.
    pub fn predict(
        &self,
        learner: &dyn Learner,
        seed: u64,
        out: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let seeds = [seed];
        let mut fits = Fits::new(self.population, self.batch, self.at, &seeds);
        fits.runs = self.runs;
        predict(learner, &fits, out, scratch)
    }
}

/// What is proved of a family, in units of the prediction. `None` means that nothing is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Proved {
    /// After any swap, each member has a counterpart within this at every row.
    pub shift: Option<f64>,
    /// The same in units of any loss, where that is proved directly.
    pub loss_shift: Option<f64>,
    /// The widest range of predictions at a point of the sample.
    pub width: Option<f64>,
    /// The largest |prediction|.
    pub reach: Option<f64>,
    /// A set that holds the sets of all subsamples of a supersample.
    pub cover: Cover,
    /// The constants that the family's own claims name, such as the learner's sensitivity `s`.
    pub constants: Vec<(&'static str, f64)>,
}

impl Proved {
    /// A shift and a width, either of which may be unknown.
    pub fn new(shift: Option<f64>, width: Option<f64>) -> Self {
        Self { shift, width, ..Self::default() }
    }

    /// Adds that every prediction lies in [-1, 1].
    pub(crate) fn clipped(self) -> Self {
        self.reaching(1.0).covered_by(Cover::Clipped)
    }

    pub(crate) fn reaching(self, reach: impl Into<Option<f64>>) -> Self {
        Self { reach: reach.into(), ..self }
    }

    pub(crate) fn covered_by(self, cover: Cover) -> Self {
        Self { cover, ..self }
    }

    /// Adds a named constant, if it is known.
    pub(crate) fn with(mut self, name: &'static str, value: impl Into<Option<f64>>) -> Self {
        self.constants.extend(value.into().map(|value| (name, value)));
        self
    }

    /// The proved β under a loss.
    pub fn beta(&self, loss: Loss) -> Option<f64> {
        self.loss_shift.or_else(|| loss_change(self.shift?, loss))
    }

    /// The proved Δ under a loss.
    pub fn diameter(&self, loss: Loss) -> Option<f64> {
        loss_change(self.width?, loss)
    }
}

/// The most that a loss can change when the prediction moves by `distance`.
fn loss_change(distance: f64, loss: Loss) -> Option<f64> {
    if distance == 0.0 { Some(0.0) } else { Some((loss.mu()? * distance).min(1.0)) }
}

/// A set that holds H_S for every subsample S of a supersample U.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cover {
    /// None is known.
    #[default]
    Unknown,
    /// The set does not depend on the sample.
    Fixed,
    /// H_U, the set that the family builds on all of U.
    Supersample,
    /// The linear functions with ‖w‖₂ at most this.
    Ball(f64),
    /// All functions into [-1, 1].
    Clipped,
}

/// Bounds on how far the set of one sample S is from that of any neighbour S′.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalShift {
    /// Each member of H_S has a counterpart in H_S′ within this: Definition 19 as printed.
    pub outward: f64,
    /// The same in both directions.
    pub both: f64,
}

impl LocalShift {
    /// The two bounds as changes of a loss.
    pub fn betas(self, loss: Loss) -> [f64; 2] {
        [self.outward, self.both].map(|shift| loss_change(shift, loss).unwrap_or(1.0))
    }
}
