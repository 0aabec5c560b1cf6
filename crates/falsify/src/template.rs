//! What stays fixed in a search: the claim, the kind of family and the loss.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use stabilab_bounds::Claim;
use stabilab_estimator::{Mode, Pass, Setup, names};
use stabilab_settings::{Node, Value};
use stabilab_study::{CellPlan, Cells, Error, Extensions, ReadyCell, Study, nearest};

use crate::candidate::{Candidate, Data, Generated, Point, Rows};
use crate::document::{HYPOTHESES, SETS, Settings, is_of_the_model, spelled_out, with};
use crate::families;

/// Settings are tried at these values, to learn which go with the rest.
const REAL_LADDER: [f64; 6] = [0.0, 0.001, 0.01, 0.1, 1.0, 10.0];
const COUNT_LADDER: [f64; 5] = [1.0, 2.0, 3.0, 4.0, 8.0];
const DELTA_RANGE: (f64, f64) = (1e-9, 0.99);
/// The m and the dimension at which a family is first read, if the study does not give it.
const USUAL_SIZES: (usize, usize) = (8, 2);
/// The swaps and the sign vectors of a sampled trial.
const DRAWS: f64 = 2.0;

/// How many times the work of a plain fit these take. The search gives them smaller candidates.
const EXPENSES: [(&str, f64); 9] = [
    ("custom", 300.0),
    ("students=linear", 30.0),
    ("map=network", 30.0),
    ("linear-span", 4.0),
    ("feature-map", 4.0),
    ("bagging", 4.0),
    ("learner=logistic", 4.0),
    ("learner=kernel-ridge", 4.0),
    ("learner=knn", 2.0),
];

/// A setting that the search varies.
#[derive(Debug)]
pub(crate) struct Varied {
    pub(crate) key: String,
    /// Its value in the study, at the study's first m.
    pub(crate) own: f64,
    /// Its least and greatest positive value.
    pub(crate) range: (f64, f64),
    pub(crate) is_count: bool,
    pub(crate) takes_zero: bool,
}

/// What a search is about.
pub(crate) struct Question<'a> {
    pub(crate) study: &'a Study,
    pub(crate) claim: &'a Claim,
    /// The settings that stay as the study has them.
    pub(crate) keep: &'a [String],
    pub(crate) extensions: &'a Extensions,
}

/// A study with its data, m and numbers left open.
pub(crate) struct Template<'a> {
    pub(crate) claim: &'a Claim,
    pub(crate) varied: Vec<Varied>,
    pub(crate) binary: bool,
    extensions: &'a Extensions,
    document: Node,
    /// One cell of it, with its passes, which stands for all in what they cost.
    example: ReadyCell,
    passes: Vec<Pass<Setup>>,
    expense: f64,
}

/// A cell that a template is made from.
#[derive(Clone)]
struct Model {
    settings: Settings,
    m: usize,
    dimension: usize,
    binary: bool,
}

impl Model {
    /// Two rows on which a document of it can be read.
    fn pair(&self) -> Candidate {
        let point = |y| Point {
            x: vec![y; self.dimension],
            y,
            weight: 1.0,
            predictions: vec![y],
            parts: vec![1.0],
        };
        let data = Data::Rows(Rows { points: [1.0, -1.0].map(point).into(), sets: vec![1] });
        Candidate { template: 0, data, m: self.m, settings: Vec::new() }
    }
}

impl<'a> Question<'a> {
    /// One template for each kind of cell that the claim is about: in the study, and with
    /// `any_family`, in every family under each of the study's losses.
    pub(crate) fn templates(
        &self,
        all: &mut Cells,
        any_family: bool,
    ) -> Result<Vec<Template<'a>>, Error> {
        let mut models = Vec::new();
        let mut by_loss = BTreeMap::new();
        let whole = all.plan.clone();
        for (index, plan) in whole.cells.iter().enumerate() {
            let Some(data) = plan.data.map(|index| &whole.data[index]) else { continue };
            let cell = all.take(index, self.study, self.extensions)?;
            let settings = cell.settings;
            let dimension = data.dimension;
            let binary = data.binary;
            let m =
                if settings.contains_key("family.sets_content") { USUAL_SIZES.0 } else { plan.m };
            let model = Model { settings, m, dimension, binary };
            let loss = ["loss.kind", "loss.formula"].map(|key| plan.written.get(key));
            by_loss.entry((loss, binary)).or_insert_with(|| model.clone());
            // A cell has nothing to say of a claim that names a number which only others have.
            let has = |plan: &CellPlan, name| {
                plan.settings.get(name).or(plan.constants.get(name)).is_some()
            };
            let lacks = |name| !has(plan, name) && whole.cells.iter().any(|other| has(other, name));
            let applies =
                self.claim.is_about(&plan.traits) && !self.claim.names().into_iter().any(lacks);
            models.extend(applies.then_some(model));
        }
        let families = if any_family { families::all(self.study.analysis) } else { Vec::new() };
        let others = by_loss.values().cartesian_product(families);
        models.extend(others.filter_map(|(base, family)| self.with_family(base, family)));

        let keys: BTreeSet<&str> =
            models.iter().flat_map(|of| numbers(&of.settings)).map(|(key, _)| key).collect();
        if let Some(key) = self.keep.iter().find(|key| !keys.contains(key.as_str())) {
            let advice = nearest(key, keys);
            return Err(Error::Input(format!("`{key}` is no setting that is varied; {advice}")));
        }
        let is_varied = |key: &str| {
            (key != "delta" || self.claim.names().contains(&"delta"))
                && !self.keep.iter().any(|kept| kept == key)
        };
        let mut seen = Vec::new();
        let mut templates = Vec::new();
        for model in &models {
            let varied = numbers(&model.settings).filter(|(key, _)| is_varied(key)).collect_vec();
            let document = spelled_out(self.study, self.claim, &model.settings);
            let fixed =
                varied.iter().fold(document.clone(), |fixed, (key, _)| with(fixed, key, ""));
            let kind = (fixed, model.binary);
            if !seen.contains(&kind) {
                seen.push(kind);
                templates.push(self.template(document, model, &varied)?);
            }
        }
        Ok(templates)
    }

    /// `None` if the claim is not about that family, or its keys do not go together or with the loss.
    fn with_family(&self, base: &Model, family: Node) -> Option<Model> {
        let (m, dimension) = USUAL_SIZES;
        let model = Model { m, dimension, ..base.clone() };
        let document = with(spelled_out(self.study, self.claim, &base.settings), "family", family);
        let (_, _, cell) =
            read(sampled(document, m), self.claim, &model.pair(), self.extensions).ok()?;
        let mut settings = cell.settings;
        for (key, setting) in settings.iter_mut().filter(|(key, _)| self.keep.contains(key)) {
            base.settings.get(key).into_iter().for_each(|own| *setting = own.clone());
        }
        Some(Model { settings, ..model })
    }

    /// Asks the reader of studies what the family takes, so that no list here can fall behind it.
    fn template(
        &self,
        document: Node,
        model: &Model,
        varied: &[(&str, &Value)],
    ) -> Result<Template<'a>, Error> {
        let Self { claim, extensions, .. } = *self;
        let sampled = sampled(document.clone(), model.m);
        let pair = &model.pair();
        let (study, plan, example) = read(sampled.clone(), claim, pair, extensions)?;
        let passes = study.selection(&plan).set_passes();

        if passes.iter().any(|pass| pass.sets.is_none()) {
            return Err(Error::Input(format!(
                "`{}` draws at random, so it cannot be judged by listing every sample; \
                 put it under `verify` and use `stabilab run`",
                claim.id
            )));
        }

        let setting = |&(key, value): &(&str, &Value)| {
            let own = value.number()?;
            let is_count = matches!(value, Value::Whole(_));
            let takes = |value: &f64| {
                read(with(sampled.clone(), key, *value), claim, pair, extensions).is_ok()
            };
            let ladder: &[f64] = if is_count { &COUNT_LADDER } else { &REAL_LADDER };
            let taken: Vec<f64> = ladder.iter().copied().filter(takes).chain([own]).collect();
            let positive = || taken.iter().copied().filter(|&value| value > 0.0);
            let range = (positive().reduce(f64::min)?, positive().reduce(f64::max)?);
            let range = if key == "delta" { DELTA_RANGE } else { range };
            Some(Varied {
                key: key.to_owned(),
                own,
                range,
                is_count,
                takes_zero: taken.contains(&0.0),
            })
        };

        let expenses = EXPENSES.iter().filter(|(of, _)| plan.has(of));
        let expense = expenses.map(|(_, factor)| factor).product();
        let varied = varied.iter().filter_map(setting).collect();

        Ok(Template {
            claim,
            varied,
            binary: model.binary,
            extensions,
            document,
            example,
            passes,
            expense,
        })
    }
}

impl Template<'_> {
    /// Whether its candidates list their hypotheses.
    pub(crate) fn lists_hypotheses(&self) -> bool {
        names(&self.document, "path")
    }

    /// Whether they also list each sample's set.
    pub(crate) fn lists_sets(&self) -> bool {
        names(&self.document, "sets")
    }

    /// The kind of its family, with arbitrary tables as one of their own.
    pub(crate) fn sort(&self) -> (Option<String>, bool) {
        (
            self.example.settings.get("family.kind").map(|kind| kind.written.clone()),
            self.lists_sets(),
        )
    }

    /// The work of judging a candidate with this data and m, in plain losses.
    pub(crate) fn cost(&self, data: &Data, m: usize) -> f64 {
        match data {
            Data::Rows(rows) => self
                .example
                .setup()
                .map_or(0.0, |setup| self.cost_of(setup, rows.points.len(), m, &self.passes)),
            Data::Generated(of) => of.trials as f64 * self.trial_cost(of.size, m),
        }
    }

    pub(crate) fn cost_of(
        &self,
        setup: &Setup,
        rows: usize,
        m: usize,
        passes: &[Pass<Setup>],
    ) -> f64 {
        self.expense * setup.enumeration_cost(rows, m, passes).1
    }

    /// The work of one sampled trial.
    fn trial_cost(&self, rows: usize, m: usize) -> f64 {
        // Leaving each point out takes a set for each, and a minimiser, which costs more than a supremum.
        let sets = |pass: &Pass<Setup>| {
            if pass.needs_smaller_family { 4.0 * m as f64 } else { 1.0 + DRAWS }
        };
        self.expense * self.passes.iter().map(sets).sum::<f64>() * (rows + m) as f64
    }

    /// The candidate's study, but for a table of rows.
    pub(crate) fn document(&self, candidate: &Candidate) -> Node {
        let changes = self.varied.iter().zip(&candidate.settings);
        let changes =
            changes.filter_map(|(setting, value)| Some((setting.key.as_str(), (*value)?)));
        let set = |document, (key, value): (&str, f64)| with(document, key, value);
        let document = changes.chain([("m", candidate.m as f64)]).fold(self.document.clone(), set);

        let Data::Generated(Generated { kind, size, dimension, noise, seed, trials }) =
            candidate.data
        else {
            return document;
        };

        let numbers = [
            ("data.size", size as f64),
            ("data.dimension", dimension as f64),
            ("data.noise", noise),
            ("seed", seed.into()),
            ("trials", trials as f64),
            ("swaps", DRAWS),
            ("sigmas", DRAWS),
        ];

        numbers.into_iter().fold(with(sampled(document, candidate.m), "data.kind", kind), set)
    }

    pub(crate) fn read(
        &self,
        candidate: &Candidate,
    ) -> Result<(Study, CellPlan, ReadyCell), Error> {
        read(self.document(candidate), self.claim, candidate, self.extensions)
    }

    /// The files of the candidate's family, by name.
    pub(crate) fn family_files(&self, candidate: &Candidate) -> BTreeMap<String, String> {
        family_files(&self.document, self.claim, candidate)
    }
}

fn names(document: &Node, key: &str) -> bool {
    document.get("family").is_some_and(|family| family.get(key).is_some())
}

fn sampled(document: Node, m: usize) -> Node {
    with(with(document, "m", m as f64), "mode", Mode::MonteCarlo.name())
}

fn family_files(document: &Node, claim: &Claim, candidate: &Candidate) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let m = candidate.m;
    if let Some(rows) = candidate.rows() {
        let sizes = m - usize::from(m > 1 && claim.inputs().contains(names::RISK_LOO))..=m;
        files.extend(
            names(document, "path").then(|| (HYPOTHESES.to_owned(), rows.hypothesis_table())),
        );
        files.extend(names(document, "sets").then(|| (SETS.to_owned(), rows.set_table(sizes))));
    }
    files
}

fn read(
    document: Node,
    claim: &Claim,
    candidate: &Candidate,
    extensions: &Extensions,
) -> Result<(Study, CellPlan, ReadyCell), Error> {
    let study = Study::of_document(document)?;
    let mut extensions = extensions.clone();
    extensions.files = family_files(&study.root, claim, candidate);
    extensions.data =
        candidate.rows().and_then(Rows::population).map(|population| (population, None));
    let mut all = study.cells(&extensions)?;
    let cell = all.take(0, &study, &extensions)?;
    Ok((study, all.plan.cells.swap_remove(0), cell))
}

/// δ, and the numbers of the family and the loss. A loss's μ is a fact about it, and no choice.
fn numbers(settings: &Settings) -> impl Iterator<Item = (&str, &Value)> {
    let own = settings
        .iter()
        .filter(|(key, _)| *key == "delta" || (is_of_the_model(key) && *key != "loss.mu"));
    own.map(|(key, setting)| (key.as_str(), &setting.value))
        .filter(|(_, value)| value.number().is_some())
}
