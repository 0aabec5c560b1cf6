//! A singleton and a fixed set, beside the classical bounds that Theorem 7 generalises.

use stabilab_bounds::Form;
use stabilab_estimator::names;
use stabilab_report::at_most;
use stabilab_study::Error;

use super::parts::{in_words, learning, population, upper_end};
use crate::experiment::{Outcomes, Story};

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let fixed = outcomes.of("fixed-set")?.last();
    let single = outcomes.of("singleton")?.last();
    let bound = |cell, claim, form| upper_end(cell, claim, form).map(at_most);

    let findings = vec![
        format!(
            "For ridge alone at m = {}, it gives Ψ ≤ {}, where the two-sided bound of Bousquet and Elisseeff gives {}. \
             For a fixed ball of linear predictors at m = {}, it gives {}, with room for the sampling error of the \
             measured complexity, where the classical Rademacher bound gives {}.",
            single.plan.m,
            bound(single, "thm7", Form::Printed)?,
            bound(single, "bousquet-elisseeff", Form::Printed)?,
            fixed.plan.m,
            bound(fixed, "thm7", Form::Printed)?,
            bound(fixed, "fixed-ball", Form::Derived)?,
        ),
        format!(
            "Ridge alone is a set of diameter Δ = {}. The sharpened Theorem 10 gives it Ψ ≤ {}. On {}, it {}",
            in_words(single, names::DIAMETER)?,
            bound(single, "thm10-sharp", Form::Derived)?,
            population(single),
            learning(single)?,
        ),
        format!(
            "The fixed ball has β = {}. Its best-fitting member {}",
            in_words(fixed, names::BETA)?,
            learning(fixed)?
        ),
    ];
    Ok(Story { findings, ..Story::default() })
}
