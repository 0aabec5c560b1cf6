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
    keys: &[GAMMA, CLASS, PATH],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let Site { m, population, loss, .. } = *site;
    let gamma = table.real(GAMMA)?;

    if !table.has(PATH.name) {
        table.choice(CLASS)?;
        return Ok(Arc::new(Drawn::of_stumps(population, loss, gamma, m)));
    } else if table.has(CLASS.name) {
        return Err(table.fault(
            CLASS.name,
            "`class` and `path` both give the class",
            "remove one",
        ));
    }

    let predictions = (site.read_file)(table, PATH.name, Content::Predictions)?;
    let has_only_functions = are_functions(&predictions, population);
    let gibbs = Gibbs::new(Listed::new(predictions, population.labels(), loss), gamma, m);
    Ok(Arc::new(Drawn { gibbs, loss, is_of_stumps: false, has_only_functions }))
}

/// The family `gibbs`.
pub struct Drawn {
    gibbs: Gibbs,
    loss: Loss,
    is_of_stumps: bool,
    has_only_functions: bool,
}

impl Drawn {
    /// Over the stumps of a population, for samples of size `m`.
    pub fn of_stumps(population: &Population, loss: Loss, gamma: f64, m: usize) -> Self {
        let gibbs = Gibbs::new(Stumps::new(population, loss), gamma, m);
        Self { gibbs, loss, is_of_stumps: true, has_only_functions: true }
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
        let is_refilled =
            self.is_of_stumps && !std::ptr::eq(sets.population, sets.population.original());
        let refilled =
            is_refilled.then(|| self.gibbs.over(Stumps::new(sets.population, self.loss)));
        let gibbs = refilled.as_ref().unwrap_or(&self.gibbs);

        scratch.with(|(posterior, buffers): &mut (Posterior, LotteryBuffers), scratch| {
            sets.for_each(scratch, |index, sample, _| {
                gibbs.fit(sample, posterior);
                visit(
                    index,
                    Body::Lottery(gibbs.class().lottery(&posterior.chances, sets.at, buffers)),
                )
            })
        })
    }

    fn gibbs(&self) -> Option<&Gibbs> {
        Some(&self.gibbs)
    }

    /// A swap multiplies each weight by a factor within e^±η. `docs/atlas.md` goes on from there.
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
        if self.is_of_stumps { Reads::Order } else { Reads::Nothing }
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
