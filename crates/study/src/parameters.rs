//! `[parameters]`: the numbers that some claims of the ledger leave open.

use std::collections::BTreeMap;

use stabilab_bounds::{Claim, Formula, every_claim};
use stabilab_estimator::Constants;
use stabilab_settings::{
    Amount, Content, Entry, Fault, Key, NOT_NEGATIVE, Node, Read, Scope, Section, Span,
};

const MOST_COUNT: usize = 1_000_000;

/// What a study gives for one claim.
#[derive(Clone, Debug)]
struct OfClaim {
    id: &'static str,
    amounts: Vec<(&'static str, Amount)>,
    span: Span,
}

/// What it gives for all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameters(Vec<OfClaim>);

fn claims_with_parameters() -> impl Iterator<Item = &'static Claim> {
    every_claim().filter(|claim| !claim.parameters.is_empty())
}

impl Parameters {
    pub(crate) fn parse(top: &Section<'_>) -> Read<Self> {
        let mut parameters = Self::default();
        let Some(node) = top.get("parameters") else { return Ok(parameters) };
        let all = top.within("parameters", node)?;
        all.allow(claims_with_parameters().map(|claim| claim.id.as_str()))?;

        for claim in claims_with_parameters() {
            // The forms of a claim share its id and its parameters.
            let is_new = parameters.of(&claim.id).is_none();
            let Some(node) = all.get(&claim.id).filter(|_| is_new) else { continue };
            let table = all.within(&claim.id, node)?;
            let names = || claim.parameters.iter().map(|parameter| parameter.name);
            table.allow(names())?;

            let mut amounts = Vec::new();
            for name in names() {
                amounts.extend(table.amount(name)?.map(|amount| (name, amount)));
            }
            parameters.0.push(OfClaim { id: &claim.id, amounts, span: node.span.clone() });
        }
        Ok(parameters)
    }

    fn of(&self, id: &str) -> Option<&OfClaim> {
        self.0.iter().find(|given| given.id == id)
    }

    pub(crate) fn only_of(&self, id: &str) -> Self {
        Self(self.of(id).into_iter().cloned().collect())
    }

    /// The parameters of each of the `checked` claims that has any, in a cell with this scope.
    pub(crate) fn values(
        &self,
        cell: &Scope,
        checked: &[&Claim],
        verified: &[(String, Span)],
    ) -> Read<BTreeMap<String, Constants>> {
        let mut all = BTreeMap::new();

        for claim in claims_with_parameters() {
            let given = self.of(&claim.id);
            let is_verified = verified.iter().any(|(id, _)| *id == claim.id);
            let same_id = || checked.iter().filter(|checked| checked.id == claim.id);
            if same_id().any(|checked| checked.parameters == claim.parameters) {
                all.insert(claim.id.clone(), values_of(claim, given, cell)?);
            } else if let Some(given) = given.filter(|_| same_id().next().is_some()) {
                let cause = format!("`{}` has no parameters in this study", claim.id);
                let fix = "remove them; the family `gibbs` has `gamma`, which is eta·m".to_owned();
                return Err(Fault { span: given.span.clone(), cause, fix });
            } else if let Some(given) = given.filter(|_| claim.simulation.is_some() && !is_verified)
            {
                let cause = format!("`{}` has parameters but is not checked", claim.id);
                let fix = "list it under `verify`".to_owned();
                return Err(Fault { span: given.span.clone(), cause, fix });
            }
        }
        Ok(all)
    }

    /// As a study file would have them, if there are any.
    pub(crate) fn to_node(&self) -> Option<Node> {
        let of_claim = |given: &OfClaim| {
            let amounts =
                given.amounts.iter().map(|(name, amount)| Entry::new(name, amount.to_node()));
            Entry::new(given.id, Content::Table(amounts.collect()).into())
        };
        (!self.0.is_empty()).then(|| Content::Table(self.0.iter().map(of_claim).collect()).into())
    }
}

fn values_of(claim: &Claim, given: Option<&OfClaim>, cell: &Scope) -> Read<Constants> {
    // A scope of its own, since parameters do not belong to a cell's identity.
    let scope = Scope { variables: cell.variables.clone(), ..Scope::default() };
    let span = given.map_or(0..0, |given| given.span.clone());
    let amounts = given.map_or(&[][..], |given| &given.amounts);
    let mut values = Constants::default();

    for parameter in claim.parameters.iter() {
        let amount = amounts.iter().find(|(name, _)| *name == parameter.name).map(|(_, of)| of);
        if amount.is_none() && parameter.default.is_none() {
            continue;
        }

        let default = parameter.default.as_ref().map_or(String::new(), Formula::to_string);
        let key = match parameter.least_count {
            Some(least) => Key::count(parameter.name, &default, [least, MOST_COUNT], "it"),
            None => Key::real(parameter.name, &default, NOT_NEGATIVE, "it"),
        };
        let value = scope.number("", key, amount, &span)?;
        scope.variables.borrow_mut().push((parameter.name, value));
        values.set(parameter.name, value);
    }
    Ok(values)
}
