//! The words in which the ledger is written.

use stabilab_estimator::{Constants, Pass, Setup};
use stabilab_formula::{Comparison, Definitions, Formula};

use crate::observed::{Limits, Observed, OwnInput};
use crate::{Claim, Form, Parameter, Statement, Theory};

const WELL_FORMED: &str = "the ledger's formulas are fixed, and a test reads them all";

/// Some statements that belong together.
pub(super) struct Part {
    pub(super) claims: fn() -> Vec<Claim>,
    /// For each id, its title and what it says in plain sentences.
    pub(super) words: &'static [(&'static str, &'static str, &'static str)],
}

impl Part {
    pub(super) fn explained(&self) -> impl Iterator<Item = Claim> {
        (self.claims)().into_iter().map(|claim| {
            let words = self.words.iter().find(|(id, ..)| *id == claim.id);
            let &(_, title, meaning) = words.expect("a test reads the words of every claim");
            Claim { title: title.to_owned(), meaning, ..claim }
        })
    }
}

pub(super) fn formula(text: &str) -> Formula {
    Formula::parse(text).expect(WELL_FORMED)
}

pub(super) fn entry(
    id: &str,
    source: &'static str,
    inequality: &str,
    statement: Statement,
) -> Claim {
    let claim =
        Claim::new(id, Form::Printed, Comparison::parse(inequality).expect(WELL_FORMED), statement);
    Claim { source, concerns: vec![vec!["hypothesis-set"]], ..claim }
}

pub(super) fn mean(id: &str, source: &'static str, inequality: &str) -> Claim {
    entry(id, source, inequality, Statement::Mean)
}

pub(super) fn tail(id: &str, source: &'static str, inequality: &str) -> Claim {
    entry(id, source, inequality, Statement::Tail(formula("delta")))
}

/// A proved tail bound on Ψ.
pub(super) fn gap_bound(id: &str, source: &'static str, bound: &str) -> Claim {
    Claim { guarantees: true, ..tail(id, source, &format!("gap_sup <= {bound}")) }
}

/// P[left > threshold] ≤ bound, or with ≥ if `inclusive`.
pub(super) fn probability(
    id: &str,
    source: &'static str,
    [left, threshold]: [&str; 2],
    inclusive: bool,
    bound: &str,
) -> Claim {
    entry(
        id,
        source,
        &format!("{left} <= {threshold}"),
        Statement::Probability { bound: formula(bound), inclusive },
    )
}

pub(super) fn every_swap(id: &str, source: &'static str, inequality: &str) -> Claim {
    entry(id, source, inequality, Statement::Cases { per_swap: true, checked_as: None })
}

pub(super) fn every_trial(id: &str, source: &'static str, inequality: &str) -> Claim {
    entry(id, source, inequality, Statement::Cases { per_swap: false, checked_as: None })
}

fn trait_lists(choices: &[&'static str]) -> Vec<Vec<&'static str>> {
    choices.iter().map(|traits| traits.split(' ').collect()).collect()
}

impl Claim {
    pub(super) fn in_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// A printed bound whose proof has a slip is no guarantee, whatever is measured.
    pub(super) fn unproved(self) -> Self {
        Self { guarantees: false, ..self }
    }

    pub(super) fn approximate(self) -> Self {
        Self { approximate: true, ..self }
    }

    /// Each choice is a list of traits parted by spaces.
    pub(super) fn about(self, choices: &[&'static str]) -> Self {
        Self { concerns: trait_lists(choices), ..self }
    }

    pub(super) fn except(self, excepted: &'static [&'static str]) -> Self {
        Self { excepted, ..self }
    }

    /// Each choice is a list of traits, as for `about`.
    pub(super) fn by_default_for(self, choices: &[&'static str]) -> Self {
        Self { default_for: trait_lists(choices), ..self }
    }

    /// Puts it on the atlas.
    pub(super) fn of_theory(self, theory: Theory) -> Self {
        Self { theory: Some(theory), ..self }
    }

    pub(super) fn at_level(self, level: &str) -> Self {
        Self { statement: Statement::Tail(formula(level)), ..self }
    }

    pub(super) fn assuming(mut self, inequality: &str) -> Self {
        self.assumptions.push(Comparison::parse(inequality).expect(WELL_FORMED));
        self
    }

    pub(super) fn with(
        mut self,
        name: &'static str,
        default: impl Into<Option<&'static str>>,
    ) -> Self {
        self.parameters.push(Parameter {
            name,
            default: default.into().map(formula),
            least_count: None,
        });
        self
    }

    pub(super) fn with_count(mut self, name: &'static str, default: &str, least: usize) -> Self {
        self.parameters.push(Parameter {
            name,
            default: Some(formula(default)),
            least_count: Some(least),
        });
        self
    }

    /// Gives a name that it has, and that `stabilab bound` takes as an input, its formula.
    pub(super) fn letting(self, name: &str, defined: &str) -> Self {
        self.defining(Definitions(vec![(name.to_owned(), formula(defined))])).expect(WELL_FORMED)
    }

    /// Gives it an input that no formula can state.
    pub(super) fn deriving(
        mut self,
        name: &'static str,
        limits: fn(&Observed<'_>) -> Option<Limits>,
    ) -> Self {
        self.own_inputs.push(OwnInput { name, measured_with: None, limits });
        self
    }

    pub(super) fn simulating(self, pass: fn(&Constants) -> Pass<Setup>) -> Self {
        Self { simulation: Some(pass), ..self }
    }
}
