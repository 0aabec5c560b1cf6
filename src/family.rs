//! A family of hypothesis sets of one's own.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1};
use stabilab_hypothesis_set::{Band, Body, Cover, Linear, Proved, Sets, Shape, Visitor};
use stabilab_learner::{FitError, Scratch};
use stabilab_linalg::Matrix;
use stabilab_study::{ClipCounter, Custom};

use crate::error::fit_error;
use crate::statements::Statements;
use crate::{BoxError, Sample};

/// A map from samples to hypothesis sets, S ↦ H_S.
/// [`Study::with_family`](crate::Study::with_family) adds it to a study.
///
/// A set must depend on nothing but the sample and its [seed](Sample::seed).
///
/// ```
#[doc = include_str!("../examples/own_family.rs")]
/// ```
pub trait Family: Send + Sync + 'static {
    /// Text that differs whenever the sets or the stated bounds do, such as the settings and a
    /// version. A stored run is continued only with the same.
    fn identity(&self) -> String;

    /// The set of a sample.
    ///
    /// # Errors
    ///
    /// Any error stops the run, and is the source of the one that the run returns.
    fn set<'a>(&'a self, sample: &Sample<'a>) -> Result<HypothesisSet<'a>, BoxError>;

    /// A proved distance within which, after one of `m` points is replaced, each member has a
    /// counterpart at every x, if ‖x‖₂ ≤ `r` on every row. It gives β, and is checked against the
    /// witnesses. By default nothing is proved.
    fn sensitivity(&self, m: usize, r: f64) -> Option<f64> {
        let _ = (m, r);
        None
    }

    /// A proved bound on how far two members differ at a point of the sample. It gives Δ, and is
    /// checked against the witnesses. By default nothing is proved.
    fn width(&self, m: usize, r: f64) -> Option<f64> {
        let _ = (m, r);
        None
    }
}

type Function<'a> = Box<dyn Fn(&[f64]) -> f64 + 'a>;

/// A set of predictors, in one of the shapes over which suprema can be solved or bracketed.
///
/// Each function given is clipped to [-1, 1], and clips are counted. NaN stops the run. A trial
/// that meets a set with no member is counted and reported, never scored.
pub struct HypothesisSet<'a> {
    kind: Kind,
    functions: Vec<Function<'a>>,
    /// How many features its members take, if they say.
    dimension: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Finite,
    Hull,
    Band,
}

impl<'a> HypothesisSet<'a> {
    /// These predictors. The first wins a tie for the empirical minimiser.
    pub fn finite(members: impl IntoIterator<Item = impl Fn(&[f64]) -> f64 + 'a>) -> Self {
        let functions = members.into_iter().map(|member| Box::new(member) as _).collect();
        Self { kind: Kind::Finite, functions, dimension: None }
    }

    /// Every convex combination of these predictors.
    pub fn hull(members: impl IntoIterator<Item = impl Fn(&[f64]) -> f64 + 'a>) -> Self {
        Self { kind: Kind::Hull, ..Self::finite(members) }
    }

    /// The linear predictors x ↦ w·x, with a row of `weights` for each w.
    pub fn finite_linear(weights: Array2<f64>) -> Self {
        let member = |w: ArrayView1<'_, f64>| {
            let w = w.to_owned();
            move |x: &[f64]| w.dot(&ArrayView1::from(x))
        };
        Self {
            dimension: Some(weights.ncols()),
            ..Self::finite(weights.rows().into_iter().map(member))
        }
    }

    /// Every convex combination of those predictors, each clipped first.
    pub fn linear_hull(weights: Array2<f64>) -> Self {
        Self { kind: Kind::Hull, ..Self::finite_linear(weights) }
    }

    /// Every function between `low` and `high`. Ties go to the one halfway between them. It is an
    /// error for `low` to be above `high` anywhere.
    pub fn band(low: impl Fn(&[f64]) -> f64 + 'a, high: impl Fn(&[f64]) -> f64 + 'a) -> Self {
        Self { kind: Kind::Band, functions: vec![Box::new(low), Box::new(high)], dimension: None }
    }
}

impl fmt::Debug for HypothesisSet<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} of {} functions", self.kind, self.functions.len())
    }
}

struct Adapter<F> {
    family: Arc<F>,
    seed: u64,
    statements: Statements,
    count: ClipCounter,
}

pub(crate) fn adapt<F: Family>(
    family: Arc<F>,
    statements: Statements,
) -> Custom<dyn stabilab_hypothesis_set::Family> {
    Custom::new(family.identity(), move |place, count| {
        Arc::new(Adapter {
            family: family.clone(),
            seed: place.seed,
            statements: statements.clone(),
            count,
        }) as _
    })
}

impl<F> Adapter<F> {
    /// Makes each row of `values` one function's clipped predictions.
    fn evaluate(
        &self,
        set: &HypothesisSet<'_>,
        sets: &Sets<'_>,
        values: &mut Matrix,
    ) -> Result<(), FitError> {
        let features = sets.population.dimension();
        if let Some(weights) = set.dimension.filter(|&weights| weights != features) {
            return Err(fit_error(format!(
                "a member has {weights} weights, and the data {features} features"
            )));
        }

        values.reshape(set.functions.len(), sets.at.count());
        for (index, function) in set.functions.iter().enumerate() {
            let out = values.row_mut(index);
            for (value, &row) in out.iter_mut().zip(sets.at.rows()) {
                *value = function(sets.population.x(row));
            }
            if out.iter().any(|value| value.is_nan()) {
                return Err(FitError::NotANumber);
            }
            (self.count)(out);
            out.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
        }
        Ok(())
    }
}

/// `buffer` holds a hull's weights or a band's centre.
fn body<'a>(
    kind: Kind,
    values: &'a Matrix,
    buffer: &'a mut Vec<f64>,
) -> Result<Body<'a>, FitError> {
    buffer.clear();
    match (kind, values.rows()) {
        (_, 0) => Err(FitError::EmptySet),
        (_, 1) => Ok(Body::Point(values.row(0))),
        (Kind::Finite, _) => Ok(Body::Finite(values)),
        (Kind::Hull, members) => {
            buffer.resize(members, 0.0);
            buffer[0] = 1.0;
            Ok(Body::Linear(Linear::new(values, Shape::Ranked(buffer), 1.0)))
        }
        (Kind::Band, _) => {
            let low = values.row(0);
            let high = values.row(1);
            if let Some((low, high)) = low.iter().zip(high).find(|(low, high)| low > high) {
                return Err(fit_error(format!(
                    "a band's low end, {low}, is above its high end, {high}"
                )));
            }
            buffer.extend(low.iter().zip(high).map(|(low, high)| low.midpoint(*high)));
            Ok(Body::Band(Band { low, centre: buffer, high, margin: 0.0 }))
        }
    }
}

impl<F: Family> stabilab_hypothesis_set::Family for Adapter<F> {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let mut values = Matrix::default();
        let mut buffer = Vec::new();
        sets.for_each(scratch, |index, rows, _| {
            let sample = Sample { population: sets.population, rows, seed: self.seed };
            let set = self.family.set(&sample).map_err(fit_error)?;
            self.evaluate(&set, sets, &mut values)?;
            visit(index, body(set.kind, &values, &mut buffer)?)
        })
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let shift = self.statements.check("sensitivity", m, self.family.sensitivity(m, r));
        let width = self.statements.check("width", m, self.family.width(m, r));
        let mut proved = Proved::new(shift, width);
        proved.reach = Some(1.0);
        proved.cover = Cover::Clipped;
        proved.constants.extend(shift.map(|shift| ("s", shift)));
        proved
    }
}
