//! What a study says of its cells, parsed. Nothing after this reads the document.

use std::collections::BTreeMap;

use stabilab_estimator::Design;
use stabilab_estimator::designs::INDEPENDENT;
use stabilab_settings::{Amount, Content, Entry, Given, Key, Node, Part, Read, Section, Setting};

use crate::data_spec::DataSpec;
use crate::keys::{DELTA, POSTERIORS, RANDOMNESS, SEED, SIGMAS, SWAPS};
use crate::losses::{LOSS, loss_keys};
use crate::parameters::Parameters;
use crate::places::Places;
use crate::sampling::{SCALING, parse_design};

/// One combination of a study's swept values. Its numbers stay formulas, so it gives the cell of
/// any m. Each `None` stands for the default.
#[derive(Clone, Debug)]
pub struct CellSpec {
    /// Where the population comes from, unless a program passes it.
    pub data: Option<DataSpec>,
    /// How samples are drawn, and which rows a risk is taken on.
    pub design: &'static Design,
    /// Whether a holdout fills and scales by all rows, and not by each sample's.
    pub scales_by_table: bool,
    /// The loss. Its default follows the labels.
    pub loss: Option<Part>,
    /// The family, or what stands in its place in another kind of study.
    pub subject: Option<Part>,
    /// The seed.
    pub seed: Option<Amount>,
    /// δ.
    pub delta: Option<Amount>,
    /// The swaps of a trial.
    pub swaps: Option<Amount>,
    /// The sign vectors of a trial.
    pub sigmas: Option<Amount>,
    /// The posteriors in a bracket of an information.
    pub posteriors: Option<Amount>,
    /// Whether each trial draws the family's own randomness anew.
    pub is_reseeded: bool,
    /// The value of each swept key, as written.
    pub(crate) swept: Vec<String>,
    /// The key of `subject` in a study.
    pub(crate) subject_key: &'static str,
    pub(crate) parameters: Parameters,
    pub(crate) places: Places,
}

impl CellSpec {
    /// Parses a study whose swept values are in place. A table that it has no use for is refused
    /// later as a whole, so only those that it `uses` are parsed.
    pub(crate) fn parse(
        top: &Section<'_>,
        subject: Key<'static>,
        uses: impl Fn(&str) -> bool,
        swept: Vec<String>,
    ) -> Read<Self> {
        let used = |key: &str| top.get(key).filter(|_| uses(key));
        let part = |key: Key<'static>| match used(key.name) {
            Some(node) => Given::parse(top, key, node).map(Given::into_part),
            None => Ok(None),
        };
        let data = used("data").map(|node| DataSpec::parse(&top.within("data", node)?));

        Ok(Self {
            data: data.transpose()?,
            loss: part(LOSS)?,
            subject: part(subject)?,
            design: parse_design(top)?,
            scales_by_table: top.choice(SCALING)? != SCALING.default,
            seed: top.amount(SEED.name)?,
            delta: top.amount(DELTA.name)?,
            swaps: top.amount(SWAPS.name)?,
            sigmas: top.amount(SIGMAS.name)?,
            posteriors: top.amount(POSTERIORS.name)?,
            is_reseeded: top.choice(RANDOMNESS)? != RANDOMNESS.default,
            swept,
            subject_key: subject.name,
            parameters: Parameters::parse(top)?,
            places: Places::of(top),
        })
    }

    /// One cell's subject and loss, free of its data and its design, with the parameters of one
    /// claim. `settings` are those that the cell came to. Every default is spelled out, since
    /// that of the loss would follow other labels.
    pub fn model(&self, settings: &BTreeMap<String, Setting>, claim: &str) -> Self {
        let value = |key: &str| settings.get(key).map(|setting| &setting.value);
        let default_loss =
            || value("loss.kind").map(|kind| Part::of_kind(&kind.to_string(), loss_keys));

        let mut model = Self {
            data: None,
            design: &INDEPENDENT,
            scales_by_table: false,
            loss: self.loss.clone().or_else(default_loss),
            subject: self.subject.clone(),
            seed: value(SEED.name).and_then(|seed| seed.whole()).map(|seed| (seed as i64).into()),
            delta: value(DELTA.name).and_then(|delta| delta.number()).map(Amount::from),
            swaps: None,
            sigmas: None,
            posteriors: None,
            is_reseeded: self.is_reseeded,
            swept: Vec::new(),
            subject_key: self.subject_key,
            parameters: self.parameters.only_of(claim),
            places: Places::default(),
        };

        let is_in_use = |key: &str| settings.contains_key(key);
        for (key, part) in [(LOSS.name, &mut model.loss), (self.subject_key, &mut model.subject)] {
            part.iter_mut().for_each(|part| part.spell_out(key, &is_in_use));
        }
        model
    }

    /// The number that it gives for δ or at a dotted key of its subject or loss, with that key.
    pub fn amount_mut(&mut self, path: &str) -> Option<(Key<'static>, &mut Amount)> {
        match path.split_once('.') {
            None if path == DELTA.name => Some((DELTA, self.delta.as_mut()?)),
            Some((table, rest)) if table == LOSS.name => self.loss.as_mut()?.amount_mut(rest),
            Some((table, rest)) if table == self.subject_key => {
                self.subject.as_mut()?.amount_mut(rest)
            }
            _ => None,
        }
    }

    /// Its numbers, subject, loss, parameters and generator, as the top of a study file has them.
    /// A table and a design are left to the caller.
    pub fn to_node(&self) -> Node {
        let amount = |given: &Option<Amount>| given.as_ref().map(Amount::to_node);
        let values = [
            ("parameters", self.parameters.to_node()),
            (DELTA.name, amount(&self.delta)),
            (SEED.name, amount(&self.seed)),
            (self.subject_key, self.subject.as_ref().map(Part::to_node)),
            (LOSS.name, self.loss.as_ref().map(Part::to_node)),
            ("data", self.data.as_ref().and_then(DataSpec::generator_node)),
            (SWAPS.name, amount(&self.swaps)),
            (SIGMAS.name, amount(&self.sigmas)),
            (POSTERIORS.name, amount(&self.posteriors)),
            (RANDOMNESS.name, self.is_reseeded.then(|| "fresh".into())),
        ];

        let entry = |(key, node): (&str, Option<Node>)| Some(Entry::new(key, node?));
        Content::Table(values.into_iter().filter_map(entry).collect()).into()
    }
}
