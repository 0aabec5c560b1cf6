//! The numbers of a cell that are known without any trial.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stabilab_hypothesis_set::{Bracket, Loss, Proved};

use crate::names;
use crate::stored_number::StoredNumber;

/// Named numbers: m, r, μ, the family's settings, and `NAME_proved` for each proved upper bound.
/// What is not known, or not proved, is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Constants(BTreeMap<String, StoredNumber>);

impl Constants {
    /// What follows from a family's proofs under a loss.
    pub fn proved(proved: &Proved, loss: Loss, m: usize) -> Self {
        let mut constants = Self::default();
        let beta = proved.beta(loss);
        let diameter = proved.diameter(loss);
        constants.set(names::M, m as f64);
        constants.set(names::MU, loss.mu());
        constants.set(names::REACH, proved.reach);
        constants.set(names::BETA_PROVED, beta);
        constants.set(names::DIAMETER_PROVED, diameter);
        constants
            .set(names::CHI_PROVED, beta.map(|beta| (beta + diameter.unwrap_or(1.0)).min(1.0)));
        let sensitivity = beta.map(|beta| (1.0 / m as f64 + 2.0 * beta).min(2.0));
        constants.set(names::GAP_SENSITIVITY_PROVED, sensitivity);
        constants
            .set(names::SWAP_VARIANCE_PROVED, sensitivity.map(|tau| m as f64 / 2.0 * tau * tau));

        // With losses in [0, 1], the supremum is at most the sum of the positive weights, of mean 1.
        constants.set(names::RADEMACHER_TRANSDUCTIVE_MAX_PROVED, 1.0);
        proved.constants.iter().for_each(|&(name, value)| constants.set(name, value));
        constants
    }

    /// Sets a constant, if it is known and finite.
    pub fn set(&mut self, name: &str, value: impl Into<Option<f64>>) {
        self.set_as_given(name, value.into().filter(|value| value.is_finite()));
    }

    /// Sets one that a study has given, which may be infinite.
    pub fn set_as_given(&mut self, name: &str, value: Option<f64>) {
        self.0.extend(value.map(|value| (name.to_owned(), StoredNumber(value))));
    }

    /// Sets `hypotheses`, the size of the largest set, or the two ends that it is known to lie between.
    pub fn set_most_members(&mut self, most: Bracket) {
        if most.is_exact() {
            self.set(names::HYPOTHESES, most.upper);
        } else {
            self.0.remove("hypotheses");
            self.set(names::HYPOTHESES_FOUND, most.lower);
            self.set(names::HYPOTHESES_PROVED, most.upper);
        }
    }

    /// The ends of a constant that is known only from a witness and a proof.
    pub fn bracket(&self, name: &str) -> Option<Bracket> {
        Some(Bracket {
            lower: self.get(&format!("{name}_found"))?,
            upper: self.proved_bound(name)?,
        })
    }

    /// The constant of this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).map(|value| value.0)
    }

    /// The constant of this name as a count; 1 if it is absent.
    pub fn count(&self, name: &str) -> usize {
        self.get(name).map_or(1, |value| value as usize)
    }

    /// The proved upper bound on a worst case.
    pub fn proved_bound(&self, quantity: &str) -> Option<f64> {
        // The proofs of Δ bound the width at each point of the sample.
        let quantity = if quantity == names::DIAMETER_MAX { names::DIAMETER } else { quantity };
        self.get(&format!("{quantity}_proved"))
    }

    /// These constants with others, which win.
    pub fn with(mut self, others: &Self) -> Self {
        self.0.extend(others.0.clone());
        self
    }

    /// Every constant, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.0))
    }
}
