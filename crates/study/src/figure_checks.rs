//! What the names in a figure stand for, and whether its study has them.

use itertools::Itertools;
use stabilab_bounds::{Claim, FREE_CONSTANT, Formula, ledger};
use stabilab_estimator::names;
use stabilab_settings::{Fault, Read, nearest};

use crate::claim_checks::Vocabulary;
use crate::figures::{BOUND_PREFIX, Objection, as_name};
use crate::reserved::D;
use crate::{CellPlan, FigureRequest, FigureSpec, GAP_QUANTILE, Study};

/// What a name in a figure stands for, if it is no number of the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named<'a> {
    /// The estimate of the quantity with this name.
    Quantity(&'a str),
    /// The 1 − δ quantile of the gap.
    GapQuantile,
    /// The bound of the claim with this id.
    Bound(&'a str),
}

impl Study {
    /// `None` if the name is neither measured nor a claim's.
    pub fn named(&self, name: &str) -> Option<Named<'_>> {
        let column = name.strip_prefix("mean_").unwrap_or(name);
        let id = name.strip_prefix(BOUND_PREFIX).unwrap_or(name);
        let quantity = self.quantities().find(|quantity| quantity.name == column);
        let claim = || self.every_claim().find(|claim| as_name(&claim.id).eq(id.chars()));

        (quantity.map(|quantity| Named::Quantity(quantity.name)))
            .or((name == GAP_QUANTILE).then_some(Named::GapQuantile))
            .or_else(|| claim().map(|claim| Named::Bound(&claim.id)))
    }

    /// The value in a cell of a constant, of a setting, or of a swept key by its last part.
    pub fn number_in(&self, cell: &CellPlan, name: &str) -> Option<f64> {
        let constant = if name == D { names::DIMENSION } else { name };
        let swept = || {
            let key = self.sweep.keys().find(|key| last_part(key) == name)?;
            self.named(name).is_none().then(|| self.swept_number(cell, key))?
        };
        cell.constants.get(constant).or(cell.settings.get(name)).or_else(swept)
    }

    /// What a swept key came to in a cell, if that is a number.
    pub fn swept_number(&self, cell: &CellPlan, key: &str) -> Option<f64> {
        let parameter = || {
            let (id, name) = key.strip_prefix("parameters.")?.rsplit_once('.')?;
            cell.parameters.get(id)?.get(name)
        };
        let delta = cell.settings.get(names::DELTA).filter(|_| key == names::DELTA);
        cell.number(key).or(delta).or_else(parameter)
    }

    /// Whether one of its `[[figure]]` tables needs this.
    pub(crate) fn draws(&self, wanted: Named<'_>) -> bool {
        let formulas = self.figures.iter().flat_map(FigureSpec::formulas);
        let names = formulas.flat_map(|(_, formula)| formula.plain_names());
        names.filter_map(|name| self.named(name)).any(|named| source(named) == wanted)
    }

    /// Adds a figure to the stored run with these cells, or says why it cannot be drawn from that.
    pub fn add_plot(&mut self, request: &FigureRequest, cells: &[CellPlan]) -> Result<(), String> {
        let swept: Vec<&str> = self.sweep.keys().collect();
        let ids: Vec<&str> = self.every_claim().map(|claim| claim.id.as_str()).collect();
        let others: Vec<FigureSpec> = self.figures().cloned().collect();
        let figure = (request.read(&swept, &ids, &others))
            .map_err(|Objection { cause, fix, .. }| format!("{cause}; {fix}"))?;

        if let Some((_, [cause, fix])) = self.objection_to(&figure, cells) {
            return Err(format!("{cause}; {fix}"));
        }
        self.plots.push(figure);
        Ok(())
    }

    pub(crate) fn check_figures(&self, cells: &[CellPlan]) -> Read<()> {
        self.figures.iter().try_for_each(|figure| match self.objection_to(figure, cells) {
            Some((place, [cause, fix])) => {
                Err(Fault { span: figure.spans[place].clone(), cause, fix })
            }
            None => Ok(()),
        })
    }

    fn every_claim(&self) -> impl Iterator<Item = &Claim> {
        self.own_claims().chain(ledger())
    }

    /// The place of the first formula that no cell could give, with the cause and what to do.
    fn objection_to(
        &self,
        figure: &FigureSpec,
        cells: &[CellPlan],
    ) -> Option<(usize, [String; 2])> {
        let vocabulary = Vocabulary::of(self, cells);
        let to_formula = |formula: &Formula| {
            let moments = figure.moments.iter().filter(|of| formula.names().contains(&of.id));
            // A misspelt id reads as a difference, whose unknown part says most.
            let names = formula.plain_names().into_iter();
            (names.sorted_by_key(|name| self.named(name).is_some()))
                .find_map(|name| self.objection_to_name(name, &vocabulary, cells))
                .or_else(|| moments.into_iter().find_map(|moment| vocabulary.objection(moment)))
        };
        figure.formulas().find_map(|(place, formula)| Some((place, to_formula(formula)?)))
    }

    fn objection_to_name(
        &self,
        name: &str,
        vocabulary: &Vocabulary<'_>,
        cells: &[CellPlan],
    ) -> Option<[String; 2]> {
        if cells.iter().any(|cell| self.number_in(cell, name).is_some()) {
            return None;
        }

        let chosen = || cells.iter().map(|cell| self.choose(&cell.traits, cell.nature));
        match self.named(name).map(source) {
            Some(Named::Bound(id)) => {
                match chosen().flat_map(|(_, claims)| claims).find(|claim| claim.id == id) {
                    Some(claim) if claim.has_free_constant() => Some([
                        format!("`{id}` leaves {FREE_CONSTANT} free, so it has no bound to draw"),
                        "write its formula with a number in that place".into(),
                    ]),
                    Some(_) => None,
                    None => Some([
                        format!("no cell of this study checks `{id}`"),
                        "if `stabilab claims` says that it is about this study, list it under `verify`".into(),
                    ]),
                }
            }
            Some(Named::Quantity(own))
                if !chosen().flat_map(|(all, _)| all).any(|of| of.name == own) =>
            {
                let fix = "list it under `measure`, and run the study into the same folder";
                Some([format!("no cell of this study measures `{own}`"), fix.into()])
            }
            Some(_) if name == GAP_QUANTILE => None,
            Some(_) => vocabulary.objection_to_name(name),
            None if vocabulary.known.contains(&name) => Some([
                format!("`{name}` has no value in any cell of this study"),
                "remove it".into(),
            ]),
            None => {
                let ids = chosen().flat_map(|(_, claims)| claims).map(|claim| claim.id.as_str());
                let known =
                    vocabulary.known.iter().copied().filter(|known| *known != FREE_CONSTANT);
                let choices =
                    known.chain([GAP_QUANTILE, D]).chain(self.sweep.keys().map(last_part));
                Some([
                    format!("`{name}` is no quantity, constant or claim of this study"),
                    nearest(name, choices.chain(ids).unique()),
                ])
            }
        }
    }
}

/// What must be measured or checked for it.
fn source(named: Named<'_>) -> Named<'_> {
    if named == Named::GapQuantile { Named::Quantity(names::GAP_SUP) } else { named }
}

fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}
