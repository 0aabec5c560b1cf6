//! A statement that measurement can bear out or refute.

use std::fmt;

use itertools::Itertools;
use stabilab_estimator::{Constants, Pass, Quantity, Setup, names};
use stabilab_formula::{Comparison, DefinitionError, Definitions, Formula, Moment, Relation, Term};

use crate::observed::OwnInput;

/// The name of the constant that a claim leaves open, and whose value is fitted.
pub const FREE_CONSTANT: &str = "C";

/// Whose statement a claim is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// The source's, as printed.
    Printed,
    /// This project's repair of a printed statement.
    Corrected,
    /// This project's, where the source gives no constants.
    Derived,
    /// The user's.
    User,
}

impl Form {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Printed => "printed",
            Self::Corrected => "corrected",
            Self::Derived => "derived",
            Self::User => "user",
        }
    }
}

/// A family of bounds on the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Theory {
    Stability,
    Privacy,
    Information,
    ConditionalInformation,
    PacBayes,
    Compression,
}

impl Theory {
    /// What files and sentences call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stability => "stability",
            Self::Privacy => "privacy",
            Self::Information => "mutual information",
            Self::ConditionalInformation => "conditional mutual information",
            Self::PacBayes => "PAC-Bayes",
            Self::Compression => "compression",
        }
    }
}

/// In what sense `left ≤ right` is claimed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Statement {
    /// Between the summary's values: means and worst cases.
    Mean,
    /// The same, with = in place of ≤.
    Equality,
    /// For the values of one sample, except with this probability.
    Tail(Formula),
    /// The same, read as a bound on a probability: `P[left > right] ≤ bound`, or with ≥.
    Probability {
        /// The bound on the probability.
        bound: Formula,
        /// Whether equality counts towards the event.
        inclusive: bool,
    },
    /// In every case: for each swap if `per_swap`, and else for each trial.
    Cases {
        /// Whether a trial's value is the worst over its swaps.
        per_swap: bool,
        /// The inequality that is checked in each case, if it is not the claim's own.
        checked_as: Option<(Formula, Formula)>,
    },
}

impl Statement {
    /// Whether a sample quantity in it stands for its mean.
    pub fn is_of_means(&self) -> bool {
        matches!(self, Self::Mean | Self::Equality)
    }
}

/// A free parameter of a claim.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its default, over m and the parameters before it; `None` if the evidence supplies one.
    pub default: Option<Formula>,
    /// If it is a count, the least that it can be. Any other parameter is not negative.
    pub least_count: Option<usize>,
}

/// One statement, in one form.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Claim {
    /// Its name. The forms of one statement share it.
    pub id: String,
    /// Whose statement it is.
    pub form: Form,
    /// What a reader calls it, such as "Theorem 7". A user's claim has its id.
    pub title: String,
    /// What it says, in plain sentences; empty for a user's.
    pub meaning: &'static str,
    /// Where it comes from.
    pub source: &'static str,
    /// The side that is claimed to be smaller.
    pub left: Formula,
    /// The side that is claimed to be larger.
    pub right: Formula,
    /// In what sense.
    pub statement: Statement,
    /// It concerns a cell that has all the traits of any one of these lists.
    pub concerns: Vec<Vec<&'static str>>,
    /// It does not concern a cell that has any of these.
    pub(crate) excepted: &'static [&'static str],
    /// In a cell that has all the traits of one of these lists, a study without `measure` measures
    /// and simulates whatever it needs.
    pub(crate) default_for: Vec<Vec<&'static str>>,
    /// Its family of bounds, if it is a claim of the atlas.
    pub theory: Option<Theory>,
    /// Whether it is about a learner whose noise is drawn anew with each sample.
    pub(crate) needs_fresh_noise: bool,
    /// What it assumes of a cell.
    pub assumptions: Vec<Comparison>,
    /// The named formulas that it is written with. Its own formulas have them in place.
    pub definitions: Definitions,
    /// Its free parameters.
    pub parameters: Vec<Parameter>,
    /// Whether it has a proof and bounds the gap, so that it can be a guarantee.
    pub guarantees: bool,
    /// Whether a trial's own values are only known to within Student's interval.
    pub approximate: bool,
    /// Whether it is McDiarmid's inequality for the gap, which the limits of a mean must then not rest on.
    pub(crate) is_mcdiarmid: bool,
    /// The pass that it needs, given its parameters. Such a claim is checked only on request.
    pub simulation: Option<fn(&Constants) -> Pass<Setup>>,
    pub(crate) own_inputs: Vec<OwnInput>,
}

impl Claim {
    /// The claim that these sides stand so, for any cell.
    pub fn new(id: &str, form: Form, sides: Comparison, statement: Statement) -> Self {
        let Comparison { left, right, relation, .. } = sides;
        Self {
            id: id.to_owned(),
            form,
            title: id.to_owned(),
            meaning: "",
            source: "",
            left,
            right,
            statement: if relation == Relation::Equal { Statement::Equality } else { statement },
            concerns: vec![Vec::new()],
            excepted: &[],
            default_for: Vec::new(),
            theory: None,
            needs_fresh_noise: false,
            assumptions: Vec::new(),
            parameters: Vec::new(),
            guarantees: false,
            approximate: false,
            is_mcdiarmid: false,
            simulation: None,
            definitions: Definitions::default(),
            own_inputs: Vec::new(),
        }
    }

    /// The claim with these formulas in place of their names.
    pub fn defining(mut self, definitions: Definitions) -> Result<Self, DefinitionError> {
        let level = match &mut self.statement {
            Statement::Tail(level) | Statement::Probability { bound: level, .. } => Some(level),
            _ => None,
        };
        for formula in [&mut self.left, &mut self.right].into_iter().chain(level) {
            *formula = definitions.expand(formula)?;
        }
        for assumption in &mut self.assumptions {
            *assumption = definitions.expand_sides(assumption)?;
        }
        Ok(Self { definitions, ..self })
    }

    /// Whether it is about a cell with these traits, such as its family and its loss.
    pub fn is_about(&self, traits: &[String]) -> bool {
        let is_excepted = traits.iter().any(|had| self.excepted.contains(&had.as_str()));
        has_one_list(traits, &self.concerns) && !is_excepted
    }

    /// Whether such a cell checks it in full without being asked.
    pub fn is_default_for(&self, traits: &[String]) -> bool {
        has_one_list(traits, &self.default_for)
    }

    /// When it is checked, if that is not whenever its quantities are measured.
    pub fn occasion_in_words(&self) -> Option<&'static str> {
        self.simulation.map(|_| match self.default_for[..] {
            [] => "listed under `verify`",
            _ => "listed under `verify`, or the study has no `measure`",
        })
    }

    fn formulas(&self) -> Vec<&Formula> {
        let mut formulas = vec![&self.left, &self.right];
        match &self.statement {
            Statement::Tail(level) | Statement::Probability { bound: level, .. } => {
                formulas.push(level)
            }
            Statement::Cases { checked_as: Some((left, right)), .. } => {
                formulas.extend([left, right])
            }
            Statement::Mean | Statement::Equality | Statement::Cases { .. } => {}
        }
        formulas.extend(self.assumptions.iter().flat_map(|of| [&of.left, &of.right]));
        formulas
    }

    /// Every name in its formulas and their moments, each once.
    pub fn names(&self) -> Vec<&str> {
        self.formulas().into_iter().flat_map(Formula::plain_names).unique().collect()
    }

    /// Whether it leaves a constant open.
    pub fn has_free_constant(&self) -> bool {
        self.names().contains(&FREE_CONSTANT)
    }

    /// Its moments with their names, each once and after those within it.
    pub fn moments(&self) -> Vec<(&str, &Moment)> {
        let all = self.formulas().into_iter().flat_map(Formula::all_moments);
        all.unique_by(|(name, _)| *name).collect()
    }

    /// The names of its inputs, with `mean_X` read as X.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.names().into_iter().map(|name| name.strip_prefix("mean_").unwrap_or(name))
    }

    /// Whether it needs the quantity, and does not simulate it by itself.
    pub fn needs(&self, quantity: &Quantity) -> bool {
        let indirect = self.own_inputs.iter().filter_map(|own| own.measured_with);
        let is_simulated = |pass: fn(&Constants) -> Pass<Setup>| {
            pass(&Constants::default()).layout.columns.iter().any(|own| own.name == quantity.name)
        };
        self.inputs().chain(indirect).any(|name| name == quantity.name)
            && !self.simulation.is_some_and(is_simulated)
    }

    /// The terms of left − right, which are the same however the inequality is arranged.
    pub(crate) fn excess_terms(&self) -> impl Iterator<Item = Term> + use<> {
        self.left.terms_less(&self.right).into_iter()
    }

    /// What it assumes beyond losses in [0, 1], independent draws and sets that are not empty.
    pub fn assumptions_in_words(&self) -> Vec<String> {
        let needs = [
            ("mu", "a Lipschitz loss"),
            ("s", "a proved sensitivity s"),
            (names::LOSS_DEGREE, "the squared loss, or the absolute loss with two classes"),
            (
                names::LOCALISED_GAP,
                "a known population, ridge or logistic fits, and a Lipschitz loss",
            ),
        ];
        let needed = needs.into_iter().filter(|(name, _)| self.names().contains(name));
        let stated = self.assumptions.iter().map(Comparison::to_string);
        let fresh = self.needs_fresh_noise.then_some("randomness = \"fresh\"");
        needed.map(|(_, words)| words).chain(fresh).map(str::to_owned).chain(stated).collect()
    }

    /// The families or other cells that it is about, in words.
    pub fn scope_in_words(&self) -> String {
        let choices: Vec<String> =
            self.concerns.iter().map(|traits| traits.join(" with ")).collect();
        let scope = choices.join(", or ").replace("hypothesis-set", "any family");
        match self.excepted {
            [] => scope,
            traits => format!("{scope}, without {}", traits.join(" or ")),
        }
    }

    /// The formula whose value is the bound.
    pub fn bound(&self) -> &Formula {
        if let Statement::Probability { bound, .. } = &self.statement { bound } else { &self.right }
    }
}

fn has_one_list(traits: &[String], lists: &[Vec<&str>]) -> bool {
    lists.iter().any(|all| all.iter().all(|wanted| traits.iter().any(|had| had == wanted)))
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { left, right, .. } = self;
        match &self.statement {
            Statement::Mean => write!(formatter, "{left} <= {right}"),
            Statement::Equality => write!(formatter, "{left} == {right}"),
            Statement::Tail(level) => {
                write!(
                    formatter,
                    "{left} <= {right}, with probability at least {}",
                    level.complement()
                )
            }
            Statement::Probability { bound, inclusive } => {
                write!(
                    formatter,
                    "P[{left} {} {right}] <= {bound}",
                    if *inclusive { ">=" } else { ">" }
                )
            }
            Statement::Cases { .. } => write!(formatter, "{left} <= {right}, in every case"),
        }?;

        let named = self.definitions.0.iter().map(|(name, formula)| format!("{name} = {formula}"));
        if self.definitions.0.is_empty() {
            return Ok(());
        }
        write!(formatter, ", where {}", named.format(" and "))
    }
}
