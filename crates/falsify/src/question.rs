//! From a study and a claim to the templates of a search.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use stabilab_estimator::names;
use stabilab_settings::{Given, Part, Setting, Value};
use stabilab_study::{CellPlan, CellSpec, Cells, Error, ReadyCell, Study, nearest, to_toml};

use crate::bench::{Bench, lists};
use crate::candidate::{Candidate, Data, Point, Rows};
use crate::document::{HYPOTHESES, SETS};
use crate::families;
use crate::template::{Template, Varied};

/// Settings are tried at these values, to learn which go with the rest.
const REAL_LADDER: [f64; 6] = [0.0, 0.001, 0.01, 0.1, 1.0, 10.0];
const COUNT_LADDER: [f64; 5] = [1.0, 2.0, 3.0, 4.0, 8.0];
const DELTA_RANGE: (f64, f64) = (1e-9, 0.99);
/// The m and the dimension at which a family is first built, if the study does not give it.
const USUAL_SIZES: (usize, usize) = (8, 2);

/// How many times the work of a plain fit these take. The search gives them smaller candidates.
const EXPENSES: [(&str, f64); 11] = [
    ("learner=langevin", 30.0),
    ("learner.order=replace", 4.0),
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

/// What a search is about.
pub(crate) struct Question<'a> {
    pub(crate) study: &'a Study,
    pub(crate) bench: &'a Bench<'a>,
    /// The settings that stay as the study has them.
    pub(crate) keep: &'a [String],
}

/// A cell that a template is made from.
#[derive(Clone)]
struct Model {
    spec: CellSpec,
    /// What its keys came to, by dotted key.
    settings: BTreeMap<String, Setting>,
    m: usize,
    dimension: usize,
    binary: bool,
}

impl Model {
    /// Two rows on which it can be built.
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

    /// δ, and the numbers of the family and the loss. A loss's μ is a fact about it, and no choice.
    fn numbers(&self) -> impl Iterator<Item = (&str, &Value)> {
        let is_choice = |key: &str| {
            let is_of_the_model = key.starts_with("family.") || key.starts_with("loss.");
            key == names::DELTA || (is_of_the_model && key != "loss.mu")
        };
        let all = self.settings.iter().map(|(key, setting)| (key.as_str(), &setting.value));
        all.filter(move |(key, value)| is_choice(key) && value.number().is_some())
    }

    /// What it has in common with every model that differs only in the `varied` numbers.
    fn sort(&self, varied: &[(&str, &Value)]) -> (String, bool) {
        let mut spec = self.spec.clone();
        for (key, _) in varied {
            spec.amount_mut(key).into_iter().for_each(|(_, amount)| *amount = 0.0.into());
        }
        (to_toml(&spec.to_node()).to_string(), self.binary)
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
        let models = self.models(all, any_family)?;
        let keys: BTreeSet<&str> =
            models.iter().flat_map(Model::numbers).map(|(key, _)| key).collect();
        if let Some(key) = self.keep.iter().find(|key| !keys.contains(key.as_str())) {
            let advice = nearest(key, keys);
            return Err(Error::Input(format!("`{key}` is no setting that is varied; {advice}")));
        }

        let is_varied = |key: &str| {
            (key != names::DELTA || self.bench.claim.names().contains(&names::DELTA))
                && !self.keep.iter().any(|kept| kept == key)
        };
        let mut seen = BTreeSet::new();
        let mut templates = Vec::new();

        for model in &models {
            let varied = model.numbers().filter(|(key, _)| is_varied(key)).collect_vec();
            if seen.insert(model.sort(&varied)) {
                templates.push(self.template(model, &varied)?);
            }
        }
        Ok(templates)
    }

    fn models(&self, all: &mut Cells, any_family: bool) -> Result<Vec<Model>, Error> {
        let claim = self.bench.claim;
        let whole = all.plan.clone();
        let has =
            |plan: &CellPlan, name| plan.settings.get(name).or(plan.constants.get(name)).is_some();
        let mut models = Vec::new();
        let mut by_loss = BTreeMap::new();

        for (index, plan) in whole.cells.iter().enumerate() {
            let Some(data) = plan.data.map(|index| &whole.data[index]) else { continue };
            let settings = all.take(index, self.study, self.bench.extensions)?.settings;
            let spec = with_own_files(self.study.specs()?[plan.line].model(&settings, &claim.id));
            let m = if lists(&spec, "sets") { USUAL_SIZES.0 } else { plan.m };
            let model = Model { spec, settings, m, dimension: data.dimension, binary: data.binary };

            let loss = ["loss.kind", "loss.formula"].map(|key| plan.written.get(key));
            by_loss.entry((loss, data.binary)).or_insert_with(|| model.clone());

            // A cell has nothing to say of a claim that names a number which only others have.
            let lacks = |name| !has(plan, name) && whole.cells.iter().any(|other| has(other, name));
            if claim.is_about(&plan.traits) && !claim.names().into_iter().any(lacks) {
                models.push(model);
            }
        }

        let families = if any_family { families::all(self.study.analysis) } else { Vec::new() };
        let others = by_loss.values().cartesian_product(families);
        models.extend(others.filter_map(|(base, family)| self.with_family(base, family)));
        Ok(models)
    }

    /// `None` if the claim is not about that family, or its keys do not go together or with the loss.
    fn with_family(&self, base: &Model, family: Part) -> Option<Model> {
        let (m, dimension) = USUAL_SIZES;
        let mut model = Model { m, dimension, ..base.clone() };
        model.spec.subject = Some(family);

        let (_, cell) = self.build(&model, &model.spec).ok()?;
        model.spec = model.spec.model(&cell.settings, &self.bench.claim.id);
        model.settings = cell.settings;

        let mut own = base.spec.clone();
        for key in self.keep {
            if let Some(((_, amount), (_, kept))) =
                model.spec.amount_mut(key).zip(own.amount_mut(key))
            {
                amount.clone_from(kept);
            }
        }
        Some(model)
    }

    /// The cell of `spec` on the model's two rows.
    fn build(&self, model: &Model, spec: &CellSpec) -> Result<(CellPlan, ReadyCell), Error> {
        self.bench.cell(&self.bench.sampled, spec, &model.pair())
    }

    fn template(&self, model: &Model, varied: &[(&str, &Value)]) -> Result<Template<'a>, Error> {
        let claim = self.bench.claim;
        let (plan, example) = self.build(model, &model.spec)?;
        let passes = self.bench.sampled.selection(&plan).set_passes();

        if passes.iter().any(|pass| pass.sets.is_none()) {
            return Err(Error::Input(format!(
                "`{}` draws at random, so it cannot be judged by listing every sample; \
                 put it under `verify` and use `stabilab run`",
                claim.id
            )));
        }

        let expenses = EXPENSES.iter().filter(|(of, _)| plan.has(of));
        Ok(Template {
            varied: varied.iter().filter_map(|(key, own)| self.varied(model, key, own)).collect(),
            binary: model.binary,
            bench: self.bench,
            model: model.spec.clone(),
            example,
            passes,
            expense: expenses.map(|(_, factor)| factor).product(),
        })
    }

    /// The range in which the search varies one of the model's numbers, which is `own` there.
    fn varied(&self, model: &Model, key: &str, own: &Value) -> Option<Varied> {
        let is_count = own.whole().is_some();
        let own = own.number()?;
        let ladder: &[f64] = if is_count { &COUNT_LADDER } else { &REAL_LADDER };

        let taken = ladder.iter().copied().filter(|&value| self.takes(model, key, value));
        let taken = taken.chain([own]).collect_vec();
        let positive = taken.iter().copied().filter(|&value| value > 0.0);
        let range = positive.minmax().into_option()?;

        Some(Varied {
            key: key.to_owned(),
            own,
            range: if key == names::DELTA { DELTA_RANGE } else { range },
            is_count,
            takes_zero: taken.contains(&0.0),
        })
    }

    /// Whether the value is in the key's domain, and goes with the rest: a bag must fit in m.
    fn takes(&self, model: &Model, path: &str, value: f64) -> bool {
        let mut spec = model.spec.clone();
        match spec.amount_mut(path) {
            Some((key, amount)) if key.admit(value).is_ok() => *amount = value.into(),
            _ => return false,
        }
        self.build(model, &spec).is_ok()
    }
}

/// The spec with the files of a listed family named as the search names them.
fn with_own_files(mut spec: CellSpec) -> CellSpec {
    if let Some(family) = &mut spec.subject {
        for (key, name) in [("path", HYPOTHESES), ("sets", SETS)] {
            if family.get(key).is_some() {
                family.set(key, Given::Text(name.to_owned()));
            }
        }
    }
    spec
}
