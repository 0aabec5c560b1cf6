//! The names of the result files, and how each is known to be ours.

use std::sync::LazyLock;

use stabilab_bounds::every_claim;
use stabilab_estimator::Curve;
use stabilab_study::known_passes;

use crate::Output;

#[allow(missing_docs)]
impl Output<'_> {
    pub const SUMMARY: Self = Self::new("summary.csv", ",quantity,estimate,std_error,");
    pub const CLAIMS: Self = Self::new("claims.csv", ",claim,form,verdict,");
    pub const TRIALS: Self = Self::new("trials.csv", ",trial,status,weight");
    pub const CELLS: Self = Self::new("cells.csv", ",partial,trials,done,");
    pub const WITNESSES: Self = Self::new("witnesses.csv", ",witness,quantity,value,");
    pub const RATES: Self = Self::new("rates.csv", "quantity,exponent,ci_low,");
    pub const SLACK: Self = Self::new("slack.csv", ",step,value,ci_low,");
    pub const FREE_CONSTANTS: Self = Self::new("free_constants.csv", "claim,direction,c,c_low,");
    pub const RANKING: Self = Self::new("ranking.csv", ",about,rank,claim,");
    pub const PLOTS: Self = Self::new("plots.json", "\"stabilab plot\"");
    pub const PAGE: Self = Self::new("report.html", " · stabilab</title>");
}

/// The files that every finished run has.
pub(crate) const MAIN: [Output<'_>; 7] = [
    Output::SUMMARY,
    Output::CLAIMS,
    Output::TRIALS,
    Output::CELLS,
    Output::WITNESSES,
    Output::RATES,
    Output::PAGE,
];

/// A table that only some runs have.
pub struct Extra {
    /// The id of the claim whose trials it holds, or the name of its curve.
    pub stem: &'static str,
    /// The curve, if it is one.
    pub curve: Option<Curve>,
    name: String,
    mark: String,
}

impl Extra {
    /// Its file.
    pub fn output(&self) -> Output<'_> {
        Output::new(&self.name, &self.mark)
    }
}

/// Every table of `extras/`.
pub static EXTRAS: LazyLock<Vec<Extra>> = LazyLock::new(|| {
    let extra = |stem: &'static str, curve: Option<Curve>| {
        let [first, second, ..] = curve.map_or(["trial", "status", "", "", ""], |of| of.columns);
        Extra {
            stem,
            curve,
            name: format!("extras/{stem}.csv"),
            mark: format!(",{first},{second},"),
        }
    };
    let simulated = every_claim().filter(|claim| claim.simulation.is_some());
    let curves = known_passes().filter_map(|(_, curve)| Some(extra(curve?.name, curve)));
    let mut all: Vec<_> = simulated.map(|claim| extra(&claim.id, None)).chain(curves).collect();
    all.sort_by_key(|extra| extra.stem);
    all.dedup_by_key(|extra| extra.stem);
    all
});

/// Every result file but the figures.
pub(crate) fn outputs() -> impl Iterator<Item = Output<'static>> {
    MAIN.into_iter()
        .chain([Output::SLACK, Output::FREE_CONSTANTS, Output::RANKING, Output::PLOTS])
        .chain(EXTRAS.iter().map(Extra::output))
}
