//! The Gibbs posterior as a family. Its one member is a hypothesis that is drawn at random.

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Reads, Scratch};
use stabilab_sampler::Population;
use stabilab_settings::{About, Domain, Key, Range, Reader};

use super::finite::are_functions;
use crate::gibbs::{Gibbs, Listed, LotteryBuffers, Posterior, Stumps};
use crate::kind::{Built, Content, FamilyKind, Site};
use crate::{Body, Bracket, Family, Holdings, Loss, Proved, Sets, Visitor};

const INVERSE_TEMPERATURES: Range = Range("from 0 to 1e30, or \"inf\"", |gamma| {
    (0.0..=1e30).contains(&gamma) || gamma == f64::INFINITY
});
const GAMMA: Key = Key::real("gamma", "sqrt(m)", INVERSE_TEMPERATURES, "the inverse temperature");
const CLASS: Key = Key::choice("class", &["stumps"], "the class, unless `path` lists one");
const CUTS: Key =
    Key::count("cuts", "", [1, 100_000_000], "the most cuts in each feature, if not all");
const PATH: Key =
    Key::of("path", Domain::Text, "a table with a column of predictions for each hypothesis");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "gibbs",
    about: About {
        words: "Draws one hypothesis from a finite class, and prefers those that fit the sample \
            well. Its losses are means over that draw. gamma = \"inf\" draws among the best only.",
        formula: "Q_S(h) ∝ exp(−gamma·R̂_S(h))",
        source: "Foster et al., Appendix J.3",
        assumes: "Nothing of the loss. A swap moves the posterior by at most tanh(gamma/2m) in \
            total variation, and β is no larger.",
    },
    keys: &[GAMMA, CLASS, CUTS, PATH],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let Site { m, population, loss, .. } = *site;
    let gamma = table.real(GAMMA)?;

    if !table.has(PATH.name) {
        table.choice(CLASS)?;
        let most_cuts = if table.has(CUTS.name) { table.count(CUTS)? } else { usize::MAX };
        return Ok(Arc::new(Drawn::of_stumps(population, loss, most_cuts, gamma, m)));
    } else if let Some(key) = [CLASS.name, CUTS.name].into_iter().find(|key| table.has(key)) {
        return Err(table.fault(
            key,
            format!("`{key}` and `path` both give the class"),
            "remove one",
        ));
    }

    let predictions = (site.read_file)(table, PATH.name, Content::Predictions)?;
    let has_only_functions = are_functions(&predictions, population);
    let gibbs = Gibbs::new(Listed::new(predictions, population.labels(), loss), gamma, m);
    Ok(Arc::new(Drawn { gibbs, loss, most_cuts: None, has_only_functions }))
}

/// The family `gibbs`.
pub struct Drawn {
    gibbs: Gibbs,
    loss: Loss,
    /// In each feature, if its class is the stumps.
    most_cuts: Option<usize>,
    has_only_functions: bool,
}

impl Drawn {
    /// Over the stumps at up to so many cuts in each feature, for samples of size `m`.
    pub fn of_stumps(
        population: &Population,
        loss: Loss,
        most_cuts: usize,
        gamma: f64,
        m: usize,
    ) -> Self {
        let gibbs = Gibbs::new(Stumps::new(population, loss, most_cuts), gamma, m);
        Self { gibbs, loss, most_cuts: Some(most_cuts), has_only_functions: true }
    }
}

impl Family for Drawn {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        // A holdout fills the table's gaps by each sample, which moves the cuts.
        let is_refilled = !std::ptr::eq(sets.population, sets.population.original());
        let stumps =
            |most_cuts| self.gibbs.over(Stumps::new(sets.population, self.loss, most_cuts));
        let refilled = self.most_cuts.filter(|_| is_refilled).map(stumps);
        let gibbs = refilled.as_ref().unwrap_or(&self.gibbs);

        scratch.with(|(posterior, buffers): &mut (Posterior, LotteryBuffers), scratch| {
            let mut draw = |index: usize, posterior: &Posterior| {
                let lottery = gibbs.class().lottery(&posterior.chances, sets.at, buffers);
                visit(index, Body::Lottery(lottery))
            };
            if sets.runs.is_empty() {
                return sets.for_each(scratch, |index, sample, _| {
                    gibbs.fit(sample, posterior);
                    draw(index, posterior)
                });
            }
            sets.for_each_counted(scratch, |index, runs| {
                gibbs.fit_runs(runs, posterior);
                draw(index, posterior)
            })
        })
    }

    fn gibbs(&self) -> Option<&Gibbs> {
        Some(&self.gibbs)
    }

    /// A swap multiplies each weight by a factor within e^±η. `docs/proofs/atlas.md` goes on from there.
    fn proved(&self, _m: usize, _r: f64) -> Proved {
        let eta = self.gibbs.eta();
        let tv = (eta / 2.0).tanh();
        let proved = Proved { loss_shift: Some(tv), ..Proved::new(Some(2.0 * tv), Some(0.0)) };
        let proved = if self.has_only_functions { proved.clipped() } else { proved.reaching(1.0) };

        (proved.with("class_size", self.gibbs.class().size() as f64))
            .with("tv_proved", tv)
            .with("privacy_epsilon_proved", 2.0 * eta)
    }

    fn holdings(&self, _: Extent) -> Holdings {
        let class = self.gibbs.class();
        let [shared, lottery] = class.numbers_held();
        Holdings { shared, each_thread: lottery + 3.0 * class.size() as f64, ..Holdings::default() }
    }

    fn most_members(&self, _: &Population, _: usize) -> Option<Bracket> {
        Some(Bracket::exact(1.0))
    }

    fn has_only_functions(&self) -> bool {
        self.has_only_functions
    }

    fn reads(&self) -> Reads {
        if self.most_cuts.is_some() { Reads::Order } else { Reads::Nothing }
    }

    fn builds_by_counts(&self) -> bool {
        true
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
