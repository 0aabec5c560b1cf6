//! What is measured of a cell, and how a trial's typed record becomes columns.

use std::ops::RangeInclusive;
use std::sync::Arc;

use stabilab_hypothesis_set::Bracket;
use stabilab_learner::{FitError, Scratch};

use crate::{Column, Constants, Evidence, Layout, Mode, Quantity};

/// The column of an enumerated sample's probability.
pub(crate) const WEIGHT: &str = "weight";

/// One cell of a study, on which numbered trials are run. Each is a pure function of its number.
pub trait Subject: Sync + Sized + 'static {
    /// One thread's buffers, with the trial that they now hold.
    type Trial<'a>;
    /// How a witness of a worst case is found.
    type WorstCase: 'static;
    /// Everything that can be measured of it, in the order of the output.
    const MEASUREMENTS: &'static [Measurement<Self>];

    /// The quantities that its parts measure of themselves. They come last.
    fn declared() -> &'static [Quantity] {
        &[]
    }

    /// The pass of one of those, in a cell with these constants.
    fn declared_pass(_: &Quantity, _: &Constants) -> Option<Pass<Self>> {
        None
    }

    /// Buffers that hold no trial yet.
    fn buffers(&self) -> Self::Trial<'_>;

    /// Lends `work` the buffers on which one trial is to be run.
    fn with_buffers_of<R>(
        buffers: &mut Self::Trial<'_>,
        _number: usize,
        work: impl FnOnce(&mut Self::Trial<'_>) -> R,
    ) -> R {
        work(buffers)
    }

    /// The part of them that fits use, if it has fits.
    fn scratch<'t>(_: &'t mut Self::Trial<'_>) -> Option<&'t mut Scratch> {
        None
    }

    /// Starts a trial, and forgets all that the last one found.
    fn begin(trial: &mut Self::Trial<'_>, number: usize);

    /// Starts a pass, from the function that makes a trial's record. The name must tell the pass,
    /// with its parameters, from every other, and be fit for a file.
    fn pass<R>(
        name: impl Into<String>,
        measure: impl Fn(&mut Self::Trial<'_>) -> Result<R, FitError> + Send + Sync + 'static,
    ) -> Columns<Self, R> {
        let layout = Layout { name: name.into(), columns: Vec::new() };
        Columns { layout, measure: Box::new(measure), fields: Vec::new() }
    }

    /// The passes that measure these quantities in a cell with these constants.
    fn passes(quantities: &[&str], constants: &Constants, mode: Mode) -> Vec<Pass<Self>> {
        let is_asked = |quantity: &&Quantity| quantities.contains(&quantity.name);
        let asked = Self::MEASUREMENTS.iter().flat_map(|of| of.quantities).filter(is_asked);
        let exact: Vec<&str> =
            asked.filter_map(|quantity| quantity.exact_column).chain([WEIGHT]).collect();
        let needed = |measurement: &Measurement<Self>| match measurement.quantities {
            [] if mode == Mode::Exhaustive => Some((measurement.pass)(constants))
                .filter(|pass| exact.contains(&&*pass.layout.columns[0].name)),
            own => own.iter().find(is_asked).map(|_| (measurement.pass)(constants)),
        };
        let declared = Self::declared().iter().filter(is_asked);
        let declared = declared.filter_map(|quantity| Self::declared_pass(quantity, constants));
        Self::MEASUREMENTS.iter().filter_map(needed).chain(declared).collect()
    }
}

/// Some quantities, with all that it takes to measure them.
pub struct Measurement<S: Subject> {
    /// The quantities; none if only an enumeration needs it.
    pub quantities: &'static [Quantity],
    /// How a witness is found of each that is a worst case.
    pub worst_cases: &'static [S::WorstCase],
    /// The pass that fills their columns, in a cell with these constants.
    pub pass: fn(&Constants) -> Pass<S>,
}

type Measure<S, R> = dyn Fn(&mut <S as Subject>::Trial<'_>) -> Result<R, FitError> + Send + Sync;
type Fill<S> =
    dyn Fn(&mut <S as Subject>::Trial<'_>, &mut Vec<f64>) -> Result<(), FitError> + Send + Sync;
type Field<R> = dyn Fn(&R) -> f64 + Send + Sync;

/// A pass in the making. Each column is named beside the field of the record `R` that fills it.
pub struct Columns<S: Subject, R> {
    layout: Layout,
    measure: Box<Measure<S, R>>,
    fields: Vec<Box<Field<R>>>,
}

impl<S: Subject, R: 'static> Columns<S, R> {
    /// Adds a column. The intervals of its mean rest on the range, so no value may leave that.
    pub fn value(
        mut self,
        name: &str,
        range: RangeInclusive<f64>,
        field: impl Fn(&R) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let name = name.to_owned();
        let (least, most) = range.into_inner();
        self.layout.columns.push(Column {
            name,
            least,
            most,
            proved: (least, most),
            slack: None,
            sensitivity: None,
        });
        self.fields.push(Box::new(field));
        self
    }

    /// Adds the two ends of a bracket.
    pub fn bracket(self, name: &str, range: RangeInclusive<f64>, field: fn(&R) -> Bracket) -> Self {
        (self.value(name, range.clone(), move |record| field(record).lower)).value(
            &format!("{name}_upper"),
            range,
            move |record| field(record).upper,
        )
    }

    /// Says what is proved of the last column.
    pub fn proved_within(mut self, least: f64, most: f64) -> Self {
        self.layout.columns.last_mut().into_iter().for_each(|column| column.proved = (least, most));
        self
    }

    /// Says how far a swap can move one of its columns, if that is proved.
    pub fn moved_by_a_swap(mut self, name: &str, at_most: Option<f64>) -> Self {
        let named = self.layout.columns.iter_mut().filter(|column| column.name == name);
        named.for_each(|column| column.sensitivity = at_most);
        self
    }

    /// Names the column that says how far below the last one the truth may be.
    pub fn less_up_to(mut self, slack: &'static str) -> Self {
        self.layout.columns.last_mut().into_iter().for_each(|column| column.slack = Some(slack));
        self
    }

    /// The pass, which uses no randomness of its own and builds one set.
    pub fn finish(self) -> Pass<S> {
        let Self { layout, measure, fields } = self;
        let fill = Arc::new(move |trial: &mut S::Trial<'_>, values: &mut Vec<f64>| {
            let record = measure(trial)?;
            values.extend(fields.iter().map(|field| field(&record)));
            Ok(())
        });
        let sets = Some(Arc::new(|_| 1.0) as _);

        Pass {
            layout,
            fill,
            announce: |_| {},
            sets,
            further_sets: 0,
            free_beside: None,
            curve: None,
            refusal: |_| None,
            needs_smaller_family: false,
            fits_fewer_points: false,
            needs_every_order: false,
            is_by_counts: false,
            buffers: None,
            most_points: |_| usize::MAX,
        }
    }
}

/// What the cost of an enumeration depends on.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The population's N.
    pub rows: usize,
    /// The sample size.
    pub m: usize,
    /// How many positions of a sample must be told apart, at most.
    pub positions: usize,
    /// How many samples are listed.
    pub samples: f64,
    /// Whether they are measured by their counts.
    pub is_counted: bool,
}

/// One part of a trial. Each is stored apart, so a study can add one later.
#[allow(clippy::type_complexity)]
pub struct Pass<S: Subject> {
    /// Its name and columns.
    pub layout: Layout,
    /// Measures a trial, and adds a value for each column.
    pub fill: Arc<Fill<S>>,
    /// Tells a trial that has just begun what it will ask for, so that passes can share work.
    pub announce: fn(&mut S::Trial<'_>),
    /// How many sets it builds for each enumerated sample, at some size. `None` if it draws
    /// at random, and so cannot be enumerated.
    pub sets: Option<Arc<dyn Fn(Size) -> f64 + Send + Sync>>,
    /// How many it builds in a random trial, besides those for the sample's swaps and signs.
    pub further_sets: usize,
    /// The pass, if any, that builds the very same sets.
    pub free_beside: Option<&'static str>,
    /// A table that is made from its columns.
    pub curve: Option<Curve>,
    /// Whether it builds the sets of samples with one point less.
    pub needs_smaller_family: bool,
    /// Whether it fits the family's own learner on fewer than m points.
    pub fits_fewer_points: bool,
    /// Whether it depends on the order of a sample, even if the family does not.
    pub needs_every_order: bool,
    /// Whether it looks only at the counts of a sample that is measured by those.
    pub is_by_counts: bool,
    /// What a thread holds for it, beyond the sets that it builds: a name for those buffers, and
    /// about how many numbers it needs in them. Passes that give one name share them.
    pub buffers: Option<(&'static str, fn(&S) -> f64)>,
    /// At how many rows it wants predictions, at most, in a random trial at this m.
    pub most_points: fn(usize) -> usize,
    /// Why it cannot be measured of a subject, and what to do.
    pub refusal: fn(&S) -> Option<[&'static str; 2]>,
}

impl<S: Subject> Pass<S> {
    /// Sets [`Self::announce`].
    pub fn announcing(self, announce: fn(&mut S::Trial<'_>)) -> Self {
        Self { announce, ..self }
    }

    /// Sets [`Self::most_points`].
    pub fn at_points(self, most_points: fn(usize) -> usize) -> Self {
        Self { most_points, ..self }
    }

    /// Sets [`Self::sets`].
    pub fn building(self, sets: impl Fn(Size) -> f64 + Send + Sync + 'static) -> Self {
        Self { sets: Some(Arc::new(sets)), ..self }
    }

    /// Says that it builds a set for each swap.
    pub fn for_each_swap(self) -> Self {
        self.building(|size| size.positions as f64 * size.rows as f64)
    }

    /// Sets [`Self::free_beside`](field@Self::free_beside).
    pub fn free_beside(self, pass: &'static str) -> Self {
        Self { free_beside: Some(pass), ..self }
    }

    /// Sets [`Self::is_by_counts`].
    pub fn by_counts(self) -> Self {
        Self { is_by_counts: true, ..self }
    }

    /// Says that it draws at random.
    pub fn random(self) -> Self {
        Self { sets: None, ..self }
    }
}

impl<S: Subject> Clone for Pass<S> {
    fn clone(&self) -> Self {
        Self {
            layout: self.layout.clone(),
            fill: self.fill.clone(),
            sets: self.sets.clone(),
            ..*self
        }
    }
}

/// A table of `extras/` with a few rows for each cell.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    /// The stem of its file.
    pub name: &'static str,
    /// Its columns.
    pub columns: [&'static str; 5],
    /// Its rows; none if the cell lacks what it is made from.
    pub rows: fn(&Evidence) -> Vec<[f64; 5]>,
}
